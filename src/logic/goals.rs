//! Properties that come down to whether each of many predicates is reachable.

use std::collections::VecDeque;

use super::{Formula, Question, Sum};
use crate::net::Net;
use crate::{PlaceId, TransitionId};

/// That each transition can be enabled, or that each place can change. One goal that is out of
/// reach decides the property.
pub(crate) struct Goals {
    of_transitions: bool,
    /// The transitions or places whose goals are not known to be met.
    unmet: VecDeque<usize>,
}

impl Goals {
    /// The goals of quasi-liveness, or of whether there is a stable place.
    pub(crate) fn of(net: &Net, question: &Question) -> Option<Self> {
        let of_transitions = *question == Question::QuasiLive;
        let count = if of_transitions {
            net.transition_count()
        } else {
            net.place_count()
        };
        (of_transitions || *question == Question::StablePlace).then(|| Self {
            of_transitions,
            unmet: (0..count).collect(),
        })
    }

    pub(crate) fn verdict_if_all_met(&self) -> bool {
        self.of_transitions
    }

    /// The indexes of the transitions or places whose goals are left, the most urgent first.
    pub(crate) fn unmet(&self) -> impl ExactSizeIterator<Item = usize> {
        self.unmet.iter().copied()
    }

    pub(crate) fn goal(&self, net: &Net, index: usize) -> Formula {
        if self.of_transitions {
            return Formula::enabled([TransitionId::new(index)]);
        }
        !Sum::of([PlaceId::new(index)]).equals(net.initial_marking()[index] as i64)
    }

    /// Strikes off the first goal.
    pub(crate) fn pop(&mut self) {
        self.unmet.pop_front();
    }

    pub(crate) fn retain(&mut self, mut is_unmet: impl FnMut(usize) -> bool) {
        self.unmet.retain(|&index| is_unmet(index));
    }

    /// Moves the first `count` goals behind the others.
    pub(crate) fn postpone(&mut self, count: usize) {
        self.unmet.rotate_left(count.min(self.unmet.len()));
    }

    /// Strikes off the goals that a run from the initial marking shows to be met.
    pub(crate) fn note_run(&mut self, net: &Net, steps: &[TransitionId]) {
        if steps.is_empty() {
            return;
        }
        let mut met = vec![false; net.transition_count().max(net.place_count())];
        for &step in steps {
            if self.of_transitions {
                met[step.index()] = true;
                continue;
            }
            for effect in net.effects(step) {
                let initial = net.initial_marking()[effect.place.index()];
                met[effect.place.index()] |=
                    effect.changes() && !(effect.reset && effect.produce == initial);
            }
        }
        self.retain(|index| !met[index]);
    }
}
impl Sum {
    /// The goal by which a bound is shown to be at least `value`.
    pub(crate) fn at_least_wide(self, value: i128) -> Formula {
        self.negated().at_most_wide(-value)
    }
}
