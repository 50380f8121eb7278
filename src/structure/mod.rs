//! What follows from a net's arcs alone.

mod analysis;
pub(crate) mod bounds;
mod farkas;
pub(crate) mod firable;
mod flows;
mod implied;
mod reduce;
pub(crate) mod schedule;
pub(crate) mod siphons;
mod ties;

pub use crate::engines::equation::StateEquation;
pub use analysis::{Invariant, Structure};
pub(crate) use bounds::{PlaceBounds, semiflow_supports};
pub(crate) use flows::flow_basis;
pub(crate) use implied::{MODULUS, implied_places};
pub use reduce::Reduction;
pub(crate) use reduce::{Facts, Pairs};

use crate::base::{Meter, Stop};
use crate::net::{ArcKind, Net};

/// The number of the net's nodes and arcs.
pub(crate) fn size_of_net(net: &Net) -> usize {
    let arcs: usize = ArcKind::ALL.iter().map(|&kind| net.arc_count(kind)).sum();
    net.place_count() + net.transition_count() + arcs
}

/// Stops unless the process has room for tables of `bytes` for each node and arc, which are about
/// to be built in one go.
pub(crate) fn room_for(net: &Net, bytes: usize, meter: &Meter) -> Result<(), Stop> {
    let fits = meter.process_has_room(size_of_net(net).saturating_mul(bytes));
    fits.then_some(()).ok_or(Stop::Memory)
}
