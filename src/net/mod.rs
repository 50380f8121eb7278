//! The immutable net, its builder, the firing rule and traces.
//!
//! A marking is a slice with one `u64` for each place, in the order of their ids.
//!
//! ```
//! use placet::net::NetBuilder;
//!
//! let mut builder = NetBuilder::new();
//! let (idle, busy) = (builder.place("idle", 2), builder.place("busy", 0));
//! let start = builder.transition("start");
//! builder.input(idle, start, 1).output(start, busy, 1).inhibitor(busy, start, 1);
//! let net = builder.build()?;
//!
//! let mut marking = net.initial_marking().to_vec();
//! net.fire(start, &mut marking)?;
//! assert_eq!(marking, [1, 1]);
//! assert!(net.is_dead(&marking));
//! # Ok::<(), placet::Error>(())
//! ```

mod aspect;
mod builder;
mod clauses;
pub(crate) mod colour;
mod delay;
mod distribution;
mod effect;
mod fairness;
mod firing;
mod interpretation;
mod model;
pub(crate) mod next_state;
mod nodes;
mod placement;
mod priority;
mod rate;
pub(crate) mod room;
mod state;
mod timing;
mod trace;
mod triggers;

pub(crate) use crate::base::Lists;
pub use aspect::Aspect;
pub use builder::NetBuilder;
pub(crate) use clauses::{Clauses, Scope};
pub use colour::{ColourUnfolder, ColouredNet, Origin, UnfoldedSize};
pub use delay::{Delay, Servers};
pub use distribution::Distribution;
pub(crate) use effect::Effect;
pub use fairness::Fairness;
pub use model::{ArcKind, Net, NetArc, Unit};
pub(crate) use next_state::{Model, ModelPath, NetModel};
pub use placement::{Placement, Position, Spot};
pub(crate) use priority::PAIR_LIMIT;
pub use rate::Rate;
pub(crate) use timing::Timing;
pub use trace::Trace;
pub(crate) use triggers::Triggers;

pub use crate::base::expr::Variable;

/// The most tokens that a place can hold, and the heaviest arc.
pub const MAX_TOKENS: u64 = i64::MAX as u64;

/// Stands for ω, "any number of tokens", in the markings of a coverability graph.
pub const OMEGA: u64 = u64::MAX;
