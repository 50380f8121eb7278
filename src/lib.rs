//! Petri-net analysis. Every verdict is true, false or unknown with a reason, and every witness is
//! replayed before it is returned.
//!
//! ```
//! use placet::logic::{Formula, Property, Verdict};
//! use placet::{check::Checker, net::NetBuilder, run::Budget};
//!
//! let mut builder = NetBuilder::new();
//! let (idle, busy) = (builder.place("idle", 2), builder.place("busy", 0));
//! let (start, end) = (builder.transition("start"), builder.transition("end"));
//! builder.input(idle, start, 1).output(start, busy, 1);
//! builder.input(busy, end, 1).output(end, idle, 1);
//! let net = builder.build()?;
//!
//! let exclusive = Property::holds(Formula::parse("AG busy <= 1", &net)?);
//! let answers = Checker::new(&net).check(&[exclusive], &Budget::new());
//! assert_eq!(answers[0].verdict(), &Verdict::False);
//! assert_eq!(answers[0].witness().unwrap().steps(), [start, start]);
//! # Ok::<(), placet::Error>(())
//! ```
//!
//! Every engine has that shape: `new` with a model, then options, then a verb that takes a
//! [`Budget`](run::Budget). Nothing here has global state, prints, or starts a thread unless asked.
//!
//! |To|Start at|
//! |-|-|
//! |Build or read a net|[`net::NetBuilder`], [`formats::Reader`]|
//! |Check or count, with any engine|[`check::Checker`]|
//! |Prove verdicts so that others can check them|[`check::Checker::certify`], [`certificate::Certificate`]|
//! |Visit each state, or keep the graph|[`explore::Explorer`]|
//! |Search a model of your own, or lend a net to your own search|[`explore::Model`]|
//! |Search on several machines|`cluster::Cluster`, with the feature `cluster`|
//! |Use one engine|[`diagram::Symbolic`], [`unfold::Unfolder`], [`backward::Backward`], [`explore::GuidedSearch`], [`structure::StateEquation`]|
//! |Find invariants, siphons and traps|[`structure::Structure`]|
//! |Prove any number of processes safe|[`backward::Verifier`]|
//! |Check a workflow net|[`check::Soundness`]|
//! |Tell from labels which faults have happened|[`diagnosis::Diagnoser`]|
//! |Measure or simulate a timed net|[`timed::TimedExplorer`], [`timed::Simulator`]|
//! |Solve a net with rates|[`timed::MarkovAnalyser`]|
//! |Verify a graph transformation system|[`rewrite::Approximator`]|
//! |Question or draw a result|[`query::Session`], [`render::Picture`]|
//! |Show a result as text or JSON|[`report::Report`]|

mod base;
mod counters;
mod engines;
mod graph;
mod portfolio;
mod proof;
mod provers;
mod public;
mod solve;
mod workflow;

pub mod certificate;
#[cfg(feature = "cluster")]
pub mod cluster;
pub mod diagnosis;
pub mod formats;
pub mod logic;
pub mod net;
pub mod query;
pub mod render;
pub mod report;
pub mod rewrite;
pub mod structure;
pub mod timed;

pub use base::id::{PlaceId, TransitionId};
pub use base::{Count, Error, ErrorKind, Fraction, Location, Result};
pub use public::{backward, check, diagram, explore, run, unfold};

#[cfg(feature = "capi")]
#[path = "../ffi/mod.rs"]
mod ffi;
