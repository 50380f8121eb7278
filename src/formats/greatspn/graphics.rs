//! The drawing of a page.

use foldhash::HashMap;

use super::given;
use crate::formats::xml::Element;
use crate::net::{ArcKind, Net, Placement, Position, Spot};
use crate::{PlaceId, Result, TransitionId};

/// Our units in one of GreatSPN's, of which a place is two across.
const UNIT: f64 = 15.0;

fn point(element: Element<'_>) -> Option<Position> {
    let at = Position::parse(given(element, "x")?, given(element, "y")?)?;
    Some(at.scaled(UNIT))
}

/// The file has the upper left corner of each node.
fn spot(node: Element<'_>) -> Option<Spot> {
    let width: f64 = match (node.name(), given(node, "type")) {
        ("place", _) => 2.0,
        (_, Some("IMM")) => 0.3,
        _ => 0.9,
    };
    let centre = point(node)?.moved(width * UNIT / 2.0, UNIT);
    let offset = |name, usual| given(node, name).unwrap_or(usual);
    let label = given(node, "label-x")
        .or(given(node, "label-y"))
        .and_then(|_| Position::parse(offset("label-x", "0"), offset("label-y", "0")));
    Some(Spot::at(centre).labelled_at(label.unwrap_or_default().scaled(UNIT)))
}

/// `net`, which is the unfolding of `page`, with its drawing.
pub(super) fn read(net: Net, page: Element<'_>) -> Result<Net> {
    let items = |kind| {
        page.children()
            .flat_map(move |list| list.children_named(kind))
    };
    let numbers = |kind| -> HashMap<&str, usize> {
        let names = items(kind).map(|node| given(node, "name").unwrap_or_default());
        names.zip(0..).collect()
    };
    let (places, transitions) = (numbers("place"), numbers("transition"));
    let mut folded = Placement::new();
    for (number, spot) in items("place").map(spot).enumerate() {
        spot.map(|spot| folded.set_place(PlaceId::new(number), spot));
    }
    for (number, spot) in items("transition").map(spot).enumerate() {
        spot.map(|spot| folded.set_transition(TransitionId::new(number), spot));
    }
    for arc in items("arc") {
        let [tail, head] = ["tail", "head"].map(|end| given(arc, end).unwrap_or_default());
        let (kind, place, transition) = match given(arc, "kind").or(given(arc, "type")) {
            Some("INHIBITOR") => (ArcKind::Inhibitor, tail, head),
            _ if places.contains_key(tail) => (ArcKind::Input, tail, head),
            _ => (ArcKind::Output, head, tail),
        };
        if let (Some(&place), Some(&transition)) = (places.get(place), transitions.get(transition))
        {
            let bends = arc.children_named("point").filter_map(point).collect();
            let (place, transition) = (PlaceId::new(place), TransitionId::new(transition));
            folded.set_bends(kind, place, transition, bends);
        }
    }
    let owner = |numbers: &HashMap<&str, usize>, name: &str| {
        let stem = || numbers.get(name.split_once('[')?.0);
        numbers.get(name).or_else(stem).map_or(usize::MAX, |&at| at)
    };
    let of_places = net.places().map(|id| owner(&places, net.place_name(id)));
    let of_transitions = (net.transitions()).map(|id| owner(&transitions, net.transition_name(id)));
    let placement = folded.shared_out(&Vec::from_iter(of_places), &Vec::from_iter(of_transitions));
    net.with_found_placement(placement)
}
