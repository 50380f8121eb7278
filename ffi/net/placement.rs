//! Where a net's nodes and arcs are drawn.

use std::mem::MaybeUninit;

use crate::ffi::base::boundary::{guard, offer, required};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::net::builder::{arc_kind, placet_builder};
use crate::ffi::net::placet_net;
use crate::net::{Position, Spot};

/// A point of a drawing, or an offset. `x` grows to the right and `y` downward.
#[repr(C)]
pub struct placet_position {
    /// How far to the right.
    pub x: f64,
    /// How far down.
    pub y: f64,
}

/// Where a place or a transition is drawn.
#[repr(C)]
pub struct placet_spot {
    /// The middle of the node.
    pub centre: placet_position,
    /// From there to its name. Zero leaves that to whoever draws.
    pub label: placet_position,
}

fn position_for_c(Position { x, y }: Position) -> placet_position {
    placet_position { x, y }
}

fn spot_for_c(spot: Spot) -> placet_spot {
    placet_spot {
        centre: position_for_c(spot.centre),
        label: position_for_c(spot.label),
    }
}

/// The diameter of a place in the net's drawing, or 0 if the net has none.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_node_size(net: Option<&placet_net>) -> f64 {
    let placement = net.and_then(|net| net.0.placement());
    placement.map_or(0.0, |placement| placement.node_size())
}

/// Whether the net has a drawing and the place. If so, its spot is stored in `spot`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_place_spot(
    net: Option<&placet_net>,
    place: usize,
    spot: Option<&mut MaybeUninit<placet_spot>>,
) -> bool {
    let found = net.and_then(|net| net.0.placement()?.place(net.place(place).ok()?));
    offer(found.map(spot_for_c), spot)
}

/// Whether the net has a drawing and the transition. If so, its spot is stored in `spot`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_transition_spot(
    net: Option<&placet_net>,
    transition: usize,
    spot: Option<&mut MaybeUninit<placet_spot>>,
) -> bool {
    let find = |net: &placet_net| (net.0.placement()?).transition(net.transition(transition).ok()?);
    offer(net.and_then(find).map(spot_for_c), spot)
}

/// Whether the arc of one of the kinds `PLACET_ARC_*` has a bend number `index`, which is then stored
/// in `bend`. Bends count from the transition for an output, and from the place for other kinds.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_bend(
    net: Option<&placet_net>,
    kind: u32,
    place: usize,
    transition: usize,
    index: usize,
    bend: Option<&mut MaybeUninit<placet_position>>,
) -> bool {
    let found = net.and_then(|net| {
        let (place, transition) = (net.place(place).ok()?, net.transition(transition).ok()?);
        let bends = (net.0.placement()?).bends(arc_kind(kind).ok()?, place, transition);
        bends.get(index).copied()
    });
    offer(found.map(position_for_c), bend)
}

/// Draws the place around `x` and `y`, with its name at an offset, which may be zero. Once one
/// node has a spot, those without go in rows under the others.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_set_place_spot(
    builder: Option<&mut placet_builder>,
    place: usize,
    x: f64,
    y: f64,
    label_x: f64,
    label_y: f64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(builder)?;
        let spot = Spot::at(Position::new(x, y)).labelled_at(Position::new(label_x, label_y));
        let place = own.place(place)?;
        own.builder.placement().set_place(place, spot);
        Ok(())
    })
}

/// Draws the transition around `x` and `y`, with its name at an offset, which may be zero.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_set_transition_spot(
    builder: Option<&mut placet_builder>,
    transition: usize,
    x: f64,
    y: f64,
    label_x: f64,
    label_y: f64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(builder)?;
        let spot = Spot::at(Position::new(x, y)).labelled_at(Position::new(label_x, label_y));
        let transition = own.transition(transition)?;
        own.builder.placement().set_transition(transition, spot);
        Ok(())
    })
}

/// Gives the arc of one of the kinds `PLACET_ARC_*` a bend after those that it has.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_add_bend(
    builder: Option<&mut placet_builder>,
    kind: u32,
    place: usize,
    transition: usize,
    x: f64,
    y: f64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let (own, kind) = (required(builder)?, arc_kind(kind)?);
        let (place, transition) = (own.place(place)?, own.transition(transition)?);
        let placement = own.builder.placement();
        let bends = [
            placement.bends(kind, place, transition),
            &[Position::new(x, y)],
        ]
        .concat();
        placement.set_bends(kind, place, transition, bends);
        Ok(())
    })
}
