//! The checker of certificates. It searches for nothing, and reads only the net's arcs, its plain
//! firing rule and the tree of a formula. `tests/layers.rs` holds it to that.
//!
//! In the order to read them:
//!
//! |File|Job|
//! |-|-|
//! |`evidence`|What a certificate holds|
//! |`claim`|The check of a whole certificate|
//! |`statement`|What has to be shown for a verdict: runs that exist, and goals that are never met|
//! |`run`|Replaying a run, and what it shows|
//! |`system`|The transitions as tests and changes of counters, and their image when places are fused|
//! |`terms`, `goal`|Sums and conjunctions, and a goal in those terms|
//! |`invariant`|That an invariant holds at first, is kept by every transition, and excludes a goal|
//! |`facts`|Drawing conclusions from clauses over bounds|
//! |`diagram`|The same three obligations for a decision diagram|
//! |`words`|Names for messages. No verdict depends on it|

mod claim;
mod diagram;
mod evidence;
mod facts;
mod goal;
mod invariant;
mod run;
mod statement;
mod system;
mod terms;
mod words;

pub use claim::Claim;
pub(crate) use claim::check;
pub(crate) use evidence::{
    Clause, Evidence, Invariant, Lemma, Level, Literal, Proof, Step, Term, Weights,
};
pub(crate) use facts::Facts;
pub(crate) use goal::word_goal;
pub(crate) use invariant::{Confirmed, threats};
pub(crate) use run::{Ending, Replay};
pub(crate) use statement::{Part, Statement};
pub(crate) use system::{NO_LIMIT, System, Touch};
pub(crate) use terms::Terms;
pub(crate) use words::Words;

use std::hash::Hash;

use foldhash::HashMap;

use crate::base::{Meter, Stop};
use crate::{Error, Result};

/// A number in the range in which the checker works, or a refusal. Nothing ever wraps.
pub(crate) fn exact(number: Option<i128>) -> Result<i128> {
    let fitting = number.filter(|number| number.unsigned_abs() < 1 << 120);
    fitting.ok_or_else(|| Error::overflow("a number in the proof is past 2^120"))
}

/// `total + weight * value`.
pub(crate) fn plus(total: i128, weight: impl Into<i128>, value: impl Into<i128>) -> Result<i128> {
    let product = weight.into().checked_mul(value.into());
    exact(product.and_then(|product| product.checked_add(total)))
}

/// Adds to a table within the budget.
fn enter<K: Hash + Eq, V>(
    table: &mut HashMap<K, V>,
    key: K,
    value: V,
    meter: &Meter,
) -> Result<(), Stop> {
    if table.len() == table.capacity() {
        let more = table.len().max(8);
        meter.charge(2 * more * size_of::<(K, V)>())?;
        table.try_reserve(more).map_err(|_| Stop::Memory)?;
    }
    table.insert(key, value);
    meter.tick()
}
