//! The `placet` command once more, as a library that the extension module can hold.

#[path = "../../../src/bin/placet/main.rs"]
#[allow(dead_code, reason = "`main` is not called")]
mod program;

pub use program::run;
// Its modules find each other at the crate's root.
use program::*;
