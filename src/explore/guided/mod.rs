//! Searches that head for one marking, and leave most of the state space unseen.

mod distance;
mod seen;
mod stubborn;
mod walk;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub use walk::Walker;

use crate::logic::{Answer, Formula, Property, Reason};
use crate::net::{MAX_TOKENS, Net};
use crate::run::{Budget, Meter};
use crate::{Result, TransitionId};
use distance::distance;
use seen::Seen;
use stubborn::Stubborn;

const TECHNIQUE: &str = "stubborn sets";

/// Decides reachability and invariance by a best-first search that fires only stubborn sets.
///
/// It skips orders of firing that cannot matter to the property, and expands first the markings
/// that look nearest to the goal. Witnesses need not be shortest.
#[derive(Clone, Debug)]
#[must_use]
pub struct GuidedSearch {
    net: Net,
}

impl GuidedSearch {
    /// The engine for `net`.
    pub fn new(net: &Net) -> Self {
        Self { net: net.clone() }
    }

    /// One answer for each property. Each gets its own search, and an equal share of the time.
    pub fn check(&self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        let meter = Meter::new(budget);
        let answer = |(index, property): (usize, &Property)| {
            let meter = Meter::new(&meter.share(1.0 / (properties.len() - index) as f64, 1.0));
            property.screen(&self.net).unwrap_or_else(|| {
                self.answer(property, &meter)
                    .unwrap_or_else(Answer::unknown)
            })
        };
        properties.iter().enumerate().map(answer).collect()
    }

    fn answer(&self, property: &Property, meter: &Meter) -> Result<Answer> {
        let Some(search) = property.as_reachability(&self.net) else {
            return Ok(not_reachability());
        };
        match self.find(&search.goal, meter)? {
            Some(steps) => search.found(&self.net, steps, TECHNIQUE),
            None => Ok(search.absent(TECHNIQUE)),
        }
    }

    fn find(&self, goal: &Formula, meter: &Meter) -> Result<Option<Vec<TransitionId>>> {
        let (net, mut stubborn, mut seen) =
            (&self.net, Stubborn::new(&self.net, meter)?, Seen::default());
        let mut marking = net.initial_marking().to_vec();
        let mut next = marking.clone();
        seen.add(&marking, (0, TransitionId::new(0)), meter)?;
        // Among equally near markings the newest goes first, which reaches deep goals sooner.
        let mut waiting = BinaryHeap::from([(Reverse(0), 0)]);
        let cost = 1 + (net.place_count() + goal.size()) / 8;
        while let Some((_, state)) = waiting.pop() {
            seen.read(state, &mut marking);
            if goal.holds(net, &marking) {
                return Ok(Some(seen.path(state)));
            }
            for &transition in stubborn.enabled(goal, &marking, meter)? {
                meter.spend(cost)?;
                next.copy_from_slice(&marking);
                for effect in net.effects(transition) {
                    let tokens = &mut next[effect.place.index()];
                    *tokens = effect.apply(*tokens);
                    if *tokens > MAX_TOKENS {
                        return Err(net.too_many_tokens(effect.place));
                    }
                }
                if let Some(added) = seen.add(&next, (state, transition), meter)? {
                    waiting.push((Reverse(distance(net, goal, true, &next)), added));
                }
            }
        }
        Ok(None)
    }
}

fn not_reachability() -> Answer {
    Answer::unknown(Reason::Unsupported(
        "this engine only looks for one marking".to_owned(),
    ))
}
