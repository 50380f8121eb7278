//! Building a plain net from some colours and bindings of a coloured one.

use std::sync::Arc;

use super::evaluate::{Rows, Tokens};
use super::origin::Instances;
use super::relation::Relation;
use super::{Colouring, Merging, Model, Origin};
use crate::base::{Meter, Stop};
use crate::net::{ArcKind, Fairness, Net};
use crate::{PlaceId, Result};

/// About the least that a node costs in all, with its name and its arcs.
pub(super) const NODE_BYTES: usize = 160;
/// What a node and an arc cost in a builder that is growing, apart from the name.
const BUILT_NODE_BYTES: usize = 48;
const BUILT_ARC_BYTES: usize = 24;

/// The rows in ascending order, and where each was.
fn sorted(rows: Rows, width: usize, meter: &Meter) -> Result<(Rows, Vec<u32>), Stop> {
    let (order, mut sorted) = (rows.order(meter)?, Rows::new(width));
    order
        .iter()
        .try_for_each(|&row| sorted.push(rows.get(row as usize), meter))?;
    rows.free(meter);
    Ok((sorted, order))
}

fn shown<'a>(label: &'a Option<String>, name: &str) -> Option<&'a str> {
    label.as_deref().filter(|&label| label != name)
}

/// The net of the colours in `relations` and of `bindings`, whose inputs and outputs are among them.
pub(super) fn assemble(
    folded: &Net,
    model: &Model,
    relations: &[Relation],
    bindings: Vec<Rows>,
    merging: Option<Merging>,
    meter: &Meter,
) -> Result<Net> {
    let (mut builder, mut tokens, mut text) = (model.builder(), Tokens::default(), String::new());

    let (mut places, mut ids) = (Instances::default(), Vec::new());
    for (place, relation) in model.places.iter().zip(relations) {
        let width = place.sort.len();
        let mut colours = Rows::new(width);
        // A place without colours is kept even if it stays empty: it is the user's own.
        let count = if width == 0 { 1 } else { relation.len() };
        for number in 0..count as u32 {
            colours.push(
                if width == 0 {
                    &[]
                } else {
                    relation.colour(number)
                },
                meter,
            )?;
        }
        let (colours, order) = sorted(colours, width, meter)?;
        let mut id_of = meter.filled(count, PlaceId::new(0))?;
        for (colour, number) in colours.iter().zip(order) {
            text.clone_from(&place.name);
            place.write_suffix(colour, &mut text);
            meter.spend(4)?;
            meter.charge(BUILT_NODE_BYTES + 2 * text.len())?;
            id_of[number as usize] = builder.place(&text, 0);
            if let Some(label) = shown(&place.label, &place.name) {
                text.replace_range(..place.name.len(), label);
                builder.place_label(id_of[number as usize], &text);
            }
        }
        let initial = tokens
            .evaluate(&place.initial, width, &[], meter)
            .and_then(|()| tokens.gather(meter));
        initial.map_err(|error| place.blame(error))?;
        for (colour, count) in tokens.iter() {
            let number = relation.find(colour).expect("initial colours are listed");
            builder.tokens(id_of[number as usize], count);
        }
        places.push(colours);
        ids.push(id_of);
    }

    let mut transitions = Instances::default();
    for ((transition, bindings), whole) in model
        .transitions
        .iter()
        .zip(bindings)
        .zip(folded.transitions())
    {
        let fairness = folded.fairness(whole);
        let (bindings, _) = sorted(bindings, transition.domains.len(), meter)?;
        for binding in bindings.iter() {
            text.clone_from(&transition.name);
            transition.write_suffix(binding, &mut text);
            let (id, mut arcs) = (builder.transition(&text), 0);
            if fairness != Fairness::None {
                builder.fairness(id, fairness);
            }
            if let Some(label) = shown(&transition.label, &transition.name) {
                text.replace_range(..transition.name.len(), label);
                builder.transition_label(id, &text);
            }
            for arc in &transition.arcs {
                let width = model.places[arc.place].sort.len();
                tokens
                    .evaluate(&arc.bag, width, binding, meter)
                    .map_err(|error| transition.blame(error))?;
                if arc.kind == ArcKind::Inhibitor {
                    tokens.gather(meter)?;
                }
                for (colour, count) in tokens.iter() {
                    // Only an inhibitor can name a colour that never occurs.
                    if let Some(number) = relations[arc.place].find(colour) {
                        builder.arc(arc.kind, ids[arc.place][number as usize], id, count);
                        arcs += 1;
                    }
                }
            }
            meter.spend(4 + arcs)?;
            meter.charge(BUILT_NODE_BYTES + 2 * text.len() + arcs * BUILT_ARC_BYTES)?;
        }
        transitions.push(bindings);
    }
    let origin = Origin {
        folded: folded.clone(),
        places,
        transitions,
        merging,
    };
    let mut net = builder.build()?;
    if let Some(placement) = folded.placement() {
        let places = Vec::from_iter(net.places().map(|id| origin.place(id).index()));
        let transitions = Vec::from_iter(net.transitions().map(|id| origin.transition(id).index()));
        net = net.with_found_placement(placement.shared_out(&places, &transitions))?;
    }
    Ok(net.with_colouring(Colouring::Unfolded(Arc::new(origin))))
}
