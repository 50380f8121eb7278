//! What a Petri graph knows about the way to a pattern.

use std::ops::ControlFlow;

use crate::Result;
use crate::base::Meter;
use crate::rewrite::matching::{Host, Pattern};
use crate::rewrite::skeleton::Few;
use crate::rewrite::unfolding::{Cover, Multiset, Witness, includes, multiset};

/// How many of a pattern's matches have their witnesses followed.
const MOST_WITNESSES: usize = 16;
const EFFORT: usize = 256;

#[derive(Clone, Debug, Default)]
pub(in crate::rewrite) struct Guide {
    /// Multisets of places from which a match is coverable, each with the firings that it then takes.
    milestones: Vec<(usize, Multiset)>,
    /// The shortest of those runs.
    witness: Witness,
}

impl Guide {
    /// `None` if no match of the pattern is coverable, which proves that it never occurs.
    pub(in crate::rewrite) fn new(
        pattern: &Pattern,
        host: &Host<'_>,
        cover: &mut Cover<'_>,
        meter: &Meter,
    ) -> Result<Option<Self>> {
        let mut targets = Vec::new();

        let _ = host.visit_matches(pattern, meter, &cover.concurrency, |found| {
            meter.push(&mut targets, multiset(found.edges))?;
            Ok(ControlFlow::Continue(()))
        })?;
        // The oldest places are the least folded, so their witnesses are the likeliest to be real.
        targets.sort_unstable();
        targets.dedup();
        let covered = cover.some_of(&targets, EFFORT, MOST_WITNESSES)?;
        let runs = covered
            .iter()
            .map(|&position| cover.milestones(&targets[position]));
        let mut milestones: Vec<_> = runs.flat_map(|run| run.into_iter().enumerate()).collect();
        milestones.sort_unstable();
        milestones.dedup();
        let runs = covered.iter().map(|&at| (cover.run_to(&targets[at]), at));
        let Some((transitions, shortest)) = runs.min_by_key(|run| run.0.len()) else {
            meter.free(targets);
            return Ok(None);
        };
        let mut places = Few::new();
        let _ = host.visit_matches(pattern, meter, &cover.concurrency, |found| {
            places = found.edges.into();
            Ok(match multiset(found.edges) == targets[shortest] {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            })
        })?;
        meter.free(targets);
        let witness = Witness {
            transitions,
            places,
        };
        Ok(Some(Self {
            milestones,
            witness,
        }))
    }

    pub(in crate::rewrite) fn witness(&self) -> &Witness {
        &self.witness
    }

    /// The firings that one of the witnesses still needs from a marking, given as its tokens.
    pub(super) fn distance(&self, tokens: &[u32]) -> usize {
        let marking = multiset(tokens);
        let nearest = self
            .milestones
            .iter()
            .find(|(_, milestone)| includes(&marking, milestone));
        nearest.map_or(usize::MAX, |&(distance, _)| distance)
    }

    pub(super) fn len(&self) -> usize {
        self.milestones.len()
    }
}
