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

mod answer;
mod approximate;
mod boundary;
mod budget;
mod builder;
mod checker;
mod components;
mod cover;
mod diagram;
mod encoding;
mod engines;
mod error;
mod explorer;
mod formats;
mod formula;
mod graph;
mod graph_files;
mod hypergraph;
mod labels;
mod machine;
mod machine_builder;
mod model;
mod model_callbacks;
mod model_explorer;
mod net;
mod omega;
mod output;
mod petri_graph;
mod picture;
mod plot;
mod prefix;
mod printer;
mod query;
mod reduction;
mod region;
mod sets;
mod simulate;
mod structure;
mod summary;
mod syntax;
mod system;
mod timed;
mod timing;
mod trace;
mod unfold;
mod workflow;

use boundary::placet_str;

/// The library's version, as `major.minor.patch`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_version() -> placet_str {
    placet_str::new(env!("CARGO_PKG_VERSION"))
}
