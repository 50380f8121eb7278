//! The C ABI. Its conventions are stated once, at the top of the header: see `cbindgen.toml`.
//!
//! The caller promises that each pointer is null or valid for what its type says. Handles arrive
//! as `Option<&T>` or `Option<Box<T>>`, which are such pointers; `boundary` does the rest, so most
//! functions need no unsafe code.
#![allow(
    unsafe_code,
    non_camel_case_types,
    unreachable_pub,
    clippy::missing_safety_doc
)]
// Some constants exist for the header alone.
#![allow(dead_code)]

mod base;
mod certificate;
mod cluster;
mod counters;
mod diagnosis;
mod engines;
mod formats;
mod graph;
mod logic;
mod net;
mod portfolio;
mod query;
mod render;
mod report;
mod rewrite;
mod structure;
mod timed;
mod workflow;

use base::boundary::placet_str;

/// The library's version, as `major.minor.patch`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_version() -> placet_str {
    placet_str::new(env!("CARGO_PKG_VERSION"))
}
