//! The `.spec` language of counter machines.

mod read;
mod write;

pub(super) use read::{region, sum};
pub(super) use write::Shown;

const KEYWORDS: &[&str] = &["vars", "rules", "init", "target", "invariants", "true"];
