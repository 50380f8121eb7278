//! A first-order language for questioning a built graph, after P-NUT's Reachability Graph Analyzer.
//!
//! Queries speak of the graph, whatever its kind. `docs/queries.md` describes the language.
//!
//! ```
//! use placet::{explore::Coverability, net::NetBuilder, query::{Session, Value}, run::Budget};
//!
//! let mut builder = NetBuilder::new();
//! let (work, finish) = (builder.place("work", 2), builder.transition("finish"));
//! builder.input(work, finish, 1);
//! let graph = Coverability::new(&builder.build()?).graph(&Budget::new())?;
//!
//! let replies = Session::new(&graph).run("forall s in S [work(s) > 0]", &Budget::new())?;
//! assert_eq!(replies[0].value(), &Value::Truth(false));
//! assert_eq!(replies[0].witness().unwrap().steps(), [finish, finish]);
//! # Ok::<(), placet::Error>(())
//! ```

mod builtin;
mod code;
mod compile;
mod context;
mod lines;
mod machine;
mod operator;
mod reply;
mod session;
mod set;
mod value;

pub use reply::Reply;
pub use session::Session;
pub use set::Set;
pub use value::Value;
