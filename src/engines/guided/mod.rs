//! Searches that head for one marking, and leave most of the state space unseen.

mod ctl;
mod distance;
mod stubborn;
mod walk;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub use walk::Walker;

use crate::base::{Budget, Markings, Meter};
use crate::logic::{Answer, Formula, Property, Question, Reason, Technique};
use crate::net::{MAX_TOKENS, Net};
use crate::{Result, TransitionId};
use distance::distance;
use stubborn::Stubborn;

const TECHNIQUE: Technique = Technique::STUBBORN_SETS;

/// Decides formulas by searches that head for one marking or one path.
///
/// For reachability and invariance it fires only stubborn sets, which skips orders of firing that
/// cannot matter, and expands first the markings that look nearest to the goal. Other CTL formulas
/// are checked on the fly, which often decides them on nets that are far too large to list.
/// Witnesses need not be shortest.
///
/// ```
/// use placet::logic::{Formula, Property, Verdict};
/// use placet::{explore::GuidedSearch, formats::Reader, run::Budget};
///
/// let budget = Budget::new();
/// let net = Reader::new().define("n", 100).read_file("examples/nets/philosophers.pn", &budget)?;
/// let fed = Formula::parse("AF philosopher_eating0", &net)?;
/// let answers = GuidedSearch::new(&net).check(&[Property::holds(fed)], &budget);
/// assert_eq!(answers[0].verdict(), &Verdict::False);
/// # Ok::<(), placet::Error>(())
/// ```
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
            return match property.question() {
                Question::Holds(formula) => ctl::check(&self.net, formula, meter),
                _ => Ok(not_reachability()),
            };
        };
        match self.find(&search.goal, meter)? {
            Some(steps) => search.found(&self.net, steps, TECHNIQUE),
            None => Ok(search.absent(TECHNIQUE)),
        }
    }

    fn find(&self, goal: &Formula, meter: &Meter) -> Result<Option<Vec<TransitionId>>> {
        let (net, mut stubborn) = (&self.net, Stubborn::new(&self.net, meter)?);
        let mut seen = Markings::of_states(net.place_count());
        let mut marking = net.initial_marking().to_vec();
        let mut next = marking.clone();
        seen.insert(&marking, meter)?;
        let mut origins: Vec<Option<(u32, TransitionId)>> = vec![None];
        // Among equally near markings the newest goes first, which reaches deep goals sooner.
        let mut waiting = BinaryHeap::from([(Reverse(0), 0)]);
        let cost = 1 + (net.place_count() + goal.size()) / 8;
        while let Some((_, state)) = waiting.pop() {
            seen.read(state, &mut marking);
            if goal.holds(net, &marking) {
                let back =
                    std::iter::successors(origins[state as usize], |it| origins[it.0 as usize]);
                let mut steps: Vec<_> = back.map(|(_, transition)| transition).collect();
                steps.reverse();
                return Ok(Some(steps));
            }
            for &transition in stubborn.enabled(goal, &marking, meter)? {
                meter.spend(cost)?;
                next.copy_from_slice(&marking);
                fire(net, transition, &mut next)?;
                if let (added, true) = seen.insert(&next, meter)? {
                    meter.push(&mut origins, Some((state, transition)))?;
                    // The queue doubles.
                    meter.charge(2 * size_of::<(u64, u32)>())?;
                    waiting.push((Reverse(distance(net, goal, true, &next)), added));
                }
            }
        }
        Ok(None)
    }
}

/// Fires a transition that is known to be enabled.
fn fire(net: &Net, transition: TransitionId, marking: &mut [u64]) -> Result<()> {
    for effect in net.effects(transition) {
        let tokens = &mut marking[effect.place.index()];
        *tokens = effect.apply(*tokens);
        if *tokens > MAX_TOKENS {
            return Err(net.too_many_tokens(effect.place));
        }
    }
    Ok(())
}

fn not_reachability() -> Answer {
    Answer::unknown(Reason::Unsupported(
        "this engine only looks for one marking".to_owned(),
    ))
}
