//! Integer variables, and the expressions and statements of guards and actions.
//!
//! Guards and actions are given as text, in the syntax that `docs/pnut.md` describes. Values are
//! 64-bit integers; overflow, division by zero and an index out of range are errors.

mod code;
mod compile;
mod exact;
mod parser;
mod print;
mod program;
mod tokens;
mod tree;
mod variables;

pub(crate) use super::lexer::Kind;
pub(crate) use code::{Code, Values};
pub(crate) use exact::Quantity;
pub(crate) use parser::{Cursor, NESTING_LIMIT, Name, Syntax, Written, decimal};
pub(crate) use print::integer_text;
pub(crate) use program::{Action, Footprint, Guard, Resolver};
pub(crate) use tokens::{Parsed, SyntaxError, number_length, quote};
pub(crate) use tree::{Expression, Fault, Operator, Statement};
pub use variables::Variable;
pub(crate) use variables::{VALUE_LIMIT, Variables};
