//! Pooling the colours that a place starts with, and that no binding ever touches.

use super::evaluate::{Rows, Tokens};
use super::relation::Relation;
use super::{Bag, Instance, Model, Value};
use crate::Result;
use crate::base::Meter;

/// Gives the idle tokens of each place the first of their colours, unless a colour is `named`.
pub(super) fn pool_idle_colours(
    model: &mut Model,
    named: &[Instance],
    relations: &mut [Relation],
    bindings: &[Rows],
    meter: &Meter,
) -> Result<()> {
    let mut tokens = Tokens::default();
    let mut arcs = vec![Vec::new(); relations.len()];
    for (transition, bindings) in model.transitions.iter().zip(bindings) {
        transition
            .arcs
            .iter()
            .for_each(|arc| arcs[arc.place].push((&arc.bag, bindings)));
    }
    for (number, (place, relation)) in model.places.iter_mut().zip(relations).enumerate() {
        let (width, mut is_idle) = (place.sort.len(), meter.filled(relation.len(), false)?);
        let mut mark = |colour: &[u64], value: bool| {
            relation.find(colour).is_some_and(|found| {
                std::mem::replace(&mut is_idle[found as usize], value) != value
            })
        };
        tokens.evaluate(&place.initial, width, &[], meter)?;
        let mut idle = tokens
            .iter()
            .filter(|(colour, _)| mark(colour, true))
            .count();
        idle -= named
            .iter()
            .filter(|colour| colour.node == number && mark(&colour.values, false))
            .count();
        let mut uses = arcs[number]
            .iter()
            .flat_map(|&(bag, bindings)| bindings.iter().map(move |binding| (bag, binding)));
        while idle > 1
            && let Some((bag, binding)) = uses.next()
        {
            tokens.evaluate(bag, width, binding, meter)?;
            idle -= tokens
                .iter()
                .filter(|(colour, _)| mark(colour, false))
                .count();
        }
        if idle <= 1 {
            continue;
        }

        tokens.evaluate(&place.initial, width, &[], meter)?;
        tokens.gather(meter)?;
        let is_pooled = |colour: &[u64]| {
            relation
                .find(colour)
                .is_some_and(|found| is_idle[found as usize])
        };
        let (first, _) = tokens
            .iter()
            .find(|(colour, _)| is_pooled(colour))
            .expect("some colours are idle");
        let pool = (first, tokens.total(is_pooled)?);
        meter.charge(relation.len() * (size_of::<Bag>() + width * size_of::<Value>()))?;
        let kept = tokens
            .iter()
            .filter(|(colour, _)| !is_pooled(colour))
            .chain([pool]);
        place.initial = Bag::sum(kept.map(|(colour, count)| {
            let columns = colour
                .iter()
                .map(|&position| Value::Constant(position as i64));
            Bag::Token(columns.collect()).scaled(Value::Constant(count as i64))
        }));
        let mut smaller = Relation::default();
        for colour in (0..relation.len() as u32).map(|found| relation.colour(found)) {
            if colour == first || !is_pooled(colour) {
                smaller.add(colour, meter)?;
            }
        }
        *relation = smaller;
    }
    Ok(())
}
