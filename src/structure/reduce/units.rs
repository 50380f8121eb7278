//! Bounds from the nested units that a file declares, which are checked and never trusted.
//!
//! A process is a unit with no children, together with all units around it. If no transition adds
//! to the tokens of a process, its initial tokens bound each of its places.

use std::ops::Range;

use crate::base::{Meter, Stop};
use crate::net::Net;

/// Lowers each place's entry in `most` to the bound that its unit gives.
pub(super) fn bound_by_units(net: &Net, most: &mut [u64], meter: &Meter) -> Result<(), Stop> {
    let units = net.units();
    let (spans, order) = spans(net);
    let processes = spans.iter().map(|span| span.end).max().unwrap_or(0);
    let mut owners = vec![None; net.place_count()];
    for (number, unit) in units.iter().enumerate() {
        unit.places
            .iter()
            .for_each(|place| owners[place.index()] = Some(number));
    }
    let span_of = |place: usize| owners[place].map_or(0..0, |unit: usize| spans[unit].clone());
    // Each entry is the step from one process to the next: in tokens, and in transitions that add some.
    let (mut tokens, mut gains) = (vec![0_i128; processes + 1], vec![0_i64; processes + 1]);
    for (place, &count) in net.initial_marking().iter().enumerate() {
        tokens[span_of(place).start] += i128::from(count);
        tokens[span_of(place).end] -= i128::from(count);
    }
    let mut steps = Vec::new();
    for transition in net.transitions().filter(|_| processes > 0) {
        steps.clear();
        for effect in net
            .effects(transition)
            .iter()
            .filter(|effect| effect.changes())
        {
            let (span, change) = (span_of(effect.place.index()), i128::from(effect.delta()));
            steps.extend([(span.start, change), (span.end, -change)]);
        }
        meter.spend(steps.len())?;
        steps.sort_unstable_by_key(|step| step.0);
        let mut gain = 0;
        for pair in steps.windows(2) {
            gain += pair[0].1;
            gains[pair[0].0] += i64::from(gain > 0);
            gains[pair[1].0] -= i64::from(gain > 0);
        }
    }
    for process in 1..processes {
        tokens[process] += tokens[process - 1];
        gains[process] += gains[process - 1];
    }
    let mut bounds = vec![u64::MAX; units.len()];
    for &(unit, parent) in order.iter().rev() {
        let first = spans[unit].start;
        if !spans[unit].is_empty() && gains[first] == 0 {
            bounds[unit] = bounds[unit].min(tokens[first].try_into().unwrap_or(u64::MAX));
        }
        if let Some(parent) = parent {
            bounds[parent] = bounds[parent].min(bounds[unit]);
        }
    }
    for (most, owner) in most.iter_mut().zip(&owners) {
        *most = owner.map_or(*most, |unit| bounds[unit].min(*most));
    }
    Ok(())
}

/// A unit, and the one around it.
type Nesting = (usize, Option<usize>);

/// For each unit, the processes that it is a part of. And the units from the outside in.
fn spans(net: &Net) -> (Vec<Range<usize>>, Vec<Nesting>) {
    let units = net.units();
    let mut is_taken = vec![false; units.len()];
    let children = |unit: usize| {
        units[unit]
            .children
            .iter()
            .copied()
            .filter(|&child| child < units.len())
    };
    (0..units.len())
        .flat_map(children)
        .for_each(|child| is_taken[child] = true);
    let roots = (0..units.len()).filter(|&unit| !is_taken[unit]);
    let mut waiting: Vec<_> = roots.map(|root| (root, None)).collect();
    is_taken.fill(false);
    let (mut spans, mut order, mut processes) = (vec![0..0; units.len()], Vec::new(), 0);
    while let Some((unit, parent)) = waiting.pop() {
        let (first, before) = (processes, waiting.len());
        let own = children(unit).filter(|&child| !std::mem::replace(&mut is_taken[child], true));
        waiting.extend(own.map(|child| (child, Some(unit))));
        processes += usize::from(waiting.len() == before);
        spans[unit] = first..processes;
        order.push((unit, parent));
    }
    for &(unit, parent) in order.iter().rev() {
        if let Some(parent) = parent {
            spans[parent].end = spans[parent].end.max(spans[unit].end);
        }
    }
    (spans, order)
}
