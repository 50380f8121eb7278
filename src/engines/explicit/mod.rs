//! Explicit search: lists every reachable marking, packed in a hash table, on one thread or several.

mod driver;
mod encoding;
mod explorer;
mod model;
mod predicate;
mod record;
mod run;
mod search;
mod visit;
mod watch;

pub use encoding::{Encoding, Scheme, check_encoding};
pub use explorer::{Explorer, Order};
pub use model::{ModelExplorer, ModelState, check_model};
pub(crate) use run::ROW;
pub use visit::State;
#[cfg(feature = "cluster")]
pub(crate) use {
    driver::GRACE, driver::look_for_pump, search::Tally, search::shard, watch::after_pump,
};
