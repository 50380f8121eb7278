//! Why a timed or interpreted graph may have no end.

use std::collections::BTreeMap;

use crate::graph::Graph;
use crate::net::Net;
use crate::{Fraction, PlaceId, TransitionId};

/// A count this far above where it began is worth naming.
const NOTABLE: u64 = 3;

impl Graph {
    /// What had grown most in the last state of a timed or interpreted graph that was cut short: the
    /// firings of a transition, the tokens of a place, or a variable. It is a hint, not a proof.
    pub fn growth_hint(&self) -> Option<String> {
        let (_, last, details) = (self.stop()?, self.states().next_back()?, self.details()?);
        let firings = self
            .firings(last)
            .into_iter()
            .map(|group| (group.transition, group.count));
        let tick = self.timed_details().map(|_| &details.tick);
        describe(
            self.net(),
            self.marked(last),
            &self.values(last),
            firings,
            tick,
        )
    }
}

/// [`describe`] for a state that has no clocks and no firings in progress.
pub(super) fn describe_state(
    net: &Net,
    marked: impl Iterator<Item = (usize, u64)>,
    values: &[i64],
) -> Option<String> {
    describe(net, marked, values, std::iter::empty(), None)
}

pub(super) fn describe(
    net: &Net,
    marked: impl Iterator<Item = (usize, u64)>,
    values: &[i64],
    firings: impl Iterator<Item = (TransitionId, u64)>,
    tick: Option<&Fraction>,
) -> Option<String> {
    let mut in_progress = BTreeMap::new();
    firings.for_each(|(id, count)| *in_progress.entry(id).or_insert(0u64) += count);
    let most_initial = net.initial_marking().iter().copied().max().unwrap_or(0);
    let busiest = in_progress.into_iter().max_by_key(|&(_, count)| count);
    let busiest = busiest.filter(|&(_, count)| count >= most_initial + NOTABLE);
    let fullest = marked.max_by_key(|&(_, tokens)| tokens);
    let fullest = fullest.filter(|&(_, tokens)| tokens >= most_initial + NOTABLE);
    let change = |&slot: &usize| values[slot].abs_diff(net.initial_values()[slot]);
    let furthest = (0..values.len())
        .max_by_key(change)
        .filter(|slot| change(slot) >= NOTABLE);
    let facts = [
        busiest.map(|(id, count)| {
            format!(
                "transition `{}` has {count} firings in progress",
                net.transition_name(id)
            )
        }),
        fullest.map(|(id, tokens)| {
            format!(
                "place `{}` holds {tokens} tokens",
                net.place_name(PlaceId::new(id))
            )
        }),
        furthest.and_then(|slot| {
            let variable = net
                .variables()
                .iter()
                .find(|variable| variable.slots().contains(&slot))?;
            Some(format!(
                "variable `{}` has reached {}",
                variable.name(),
                values[slot]
            ))
        }),
    ];
    let facts: Vec<String> = facts.into_iter().flatten().collect();
    if facts.is_empty() {
        let tick = tick?.to_decimal();
        return Some(format!(
            "clocks differ in steps of {tick} ms: rounder times give fewer states"
        ));
    }
    Some(format!(
        "in the last state {}, which may grow without bound",
        facts.join(" and ")
    ))
}
