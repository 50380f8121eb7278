//! Questions about a net, and their answers.

mod answer;
mod coloured;
pub(crate) mod evidence;
mod formula;
mod goals;
mod kind;
mod ltl;
pub(crate) mod model_evidence;
mod property;
pub(crate) mod pump;
pub(crate) mod shorten;
mod substitute;
mod sum;
pub(crate) mod summary;
mod syntax;
mod technique;
mod valuation;
mod view;

pub use answer::{Answer, Reason, Verdict};
pub use formula::Formula;
pub(crate) use formula::{Node, Paths};
pub(crate) use goals::Goals;
pub use kind::PropertyKind;
pub(crate) use ltl::{Atom, Edge, Ending, Literal, Modality};
pub use ltl::{Automaton, Ltl, LtlView};
pub use property::Property;
pub(crate) use property::{Question, Reachability};
pub(crate) use pump::Pump;
pub use sum::Sum;
pub(crate) use summary::{Outcome, Summary};
pub(crate) use syntax::{Cursor, Linear, Names, Relation};
pub use technique::Technique;
pub(crate) use valuation::{Valuation, Valuations};
pub use view::FormulaView;
