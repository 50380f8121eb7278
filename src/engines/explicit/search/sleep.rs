//! The firings that a search can leave out and still reach every state, at the same depth.
//!
//! Transitions are ranked. Suppose that `t` first reached a state, and that `u` ranks lower and
//! could have fired before `t` with the same result. Then `u` sleeps there: its successor is also
//! reached by `u` and then `t`. By induction from the highest rank down, no state is lost in any
//! order of search. A `u` that undoes `t`, or changes nothing, sleeps too.

use hashbrown::HashMap;

use crate::TransitionId;
use crate::base::{Meter, Stop};
use crate::net::{Effect, Net};

/// The table has a bit for each pair of transitions, and should stay in the cache.
const MOST_TRANSITIONS: usize = 4096;

pub(super) struct Sleep {
    /// By the transition that reached a state, and last for the initial state: those to fire.
    awake: Vec<u64>,
    row_words: usize,
}

impl Sleep {
    /// The steps that [`Self::new`] takes, unless the net is too large for it.
    pub(super) fn cost(net: &Net) -> Option<u64> {
        let transitions = net.transition_count();
        (transitions <= MOST_TRANSITIONS).then(|| {
            let pairs = net.places().map(|place| net.neighbours(place).len().pow(2));
            (pairs.sum::<usize>() + transitions.pow(2) / 64) as u64
        })
    }

    /// Rows are padded to at least `row_words`.
    pub(super) fn new(
        net: &Net,
        ranking: &[TransitionId],
        row_words: usize,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let row_words = row_words.max(net.transition_count().div_ceil(64));
        let mut sleep = Self {
            awake: meter.filled((net.transition_count() + 1) * row_words, u64::MAX)?,
            row_words,
        };
        let mut from_here = vec![u64::MAX; row_words];
        for &transition in ranking {
            sleep.row_mut(transition).copy_from_slice(&from_here);
            set(&mut from_here, transition, false);
        }
        sleep.wake_dependents(net, meter)?;
        sleep.drop_returns(net, meter)?;
        Ok(sleep)
    }

    /// The transitions to fire in a state that `last` reached. The initial state's `last` is the
    /// number of transitions.
    #[inline(always)]
    pub(super) fn awake(&self, last: u64) -> &[u64] {
        &self.awake[last as usize * self.row_words..][..self.row_words]
    }

    fn row_mut(&mut self, last: TransitionId) -> &mut [u64] {
        &mut self.awake[last.index() * self.row_words..][..self.row_words]
    }

    fn wake_dependents(&mut self, net: &Net, meter: &Meter) -> Result<(), Stop> {
        for place in net.places() {
            let neighbours = net.neighbours(place).iter();
            let effects: Vec<(TransitionId, &Effect)> = neighbours
                .filter_map(|&transition| Some((transition, net.effect(transition, place)?)))
                .collect();
            for &(first, first_effect) in &effects {
                meter.spend(effects.len())?;
                for &(second, second_effect) in &effects {
                    if !can_overtake(first_effect, second_effect) {
                        set(self.row_mut(first), second, true);
                    }
                }
            }
        }
        Ok(())
    }

    /// Leaves out the firings that lead to the state itself or back to its parent.
    fn drop_returns(&mut self, net: &Net, meter: &Meter) -> Result<(), Stop> {
        let change = |transition: TransitionId, sign: i64| -> Option<Vec<_>> {
            let changing = net
                .effects(transition)
                .iter()
                .filter(|effect| effect.changes());
            changing
                .map(|effect| (!effect.reset).then(|| (effect.place, sign * effect.delta())))
                .collect()
        };
        let mut by_change = HashMap::<_, Vec<TransitionId>>::new();
        for transition in net.transitions() {
            let same = by_change.entry(change(transition, 1)).or_default();
            same.push(transition);
        }
        by_change.remove(&None);
        for last in net.transitions() {
            for returning in [change(last, -1), Some(Vec::new())] {
                let returning = by_change.get(&returning).map_or(&[][..], Vec::as_slice);
                meter.spend(returning.len())?;
                for &transition in returning {
                    set(self.row_mut(last), transition, false);
                }
            }
        }
        Ok(())
    }
}

#[inline(always)]
pub(super) fn is_awake(row: &[u64], transition: u32) -> bool {
    row[transition as usize / 64] >> (transition % 64) & 1 == 1
}

fn set(row: &mut [u64], transition: TransitionId, awake: bool) {
    let (word, bit) = (transition.index() / 64, transition.index() % 64);
    row[word] = row[word] & !(1 << bit) | u64::from(awake) << bit;
}

/// Whether any tokens of one place that allow `first` and then `second` allow the other order.
fn can_overtake(first: &Effect, second: &Effect) -> bool {
    let (least, most) = allowing_both(first, second);
    let (swapped_least, swapped_most) = allowing_both(second, first);
    !first.reset && !second.reset && swapped_least <= least && most <= swapped_most
}

/// The fewest and the most tokens with which `first` and then `second` can fire.
fn allowing_both(first: &Effect, second: &Effect) -> (i128, i128) {
    let limit = |effect: &Effect, gained: i128| match effect.at_most {
        u64::MAX => i128::MAX,
        most => i128::from(most) - gained,
    };
    let gained = i128::from(first.delta());
    (
        i128::from(first.at_least).max(i128::from(second.at_least) - gained),
        limit(first, 0).min(limit(second, gained)),
    )
}

/// The transitions from the lowest rank up. The order follows the tokens depth first, because
/// whatever a firing enables must stay awake anyway.
pub(super) fn ranking(net: &Net) -> Vec<TransitionId> {
    let mut stack: Vec<TransitionId> = net.transitions().rev().collect();
    stack.sort_by_key(|&transition| net.allows(transition, net.initial_marking()));
    let mut ranked = vec![false; net.transition_count()];
    let mut fed = vec![false; net.place_count()];
    let mut order = Vec::new();
    while let Some(transition) = stack.pop() {
        if std::mem::replace(&mut ranked[transition.index()], true) {
            continue;
        }
        order.push(transition);
        let effects = net.effects(transition).iter();
        let mut places: Vec<_> = effects
            .filter(|effect| effect.delta() > 0)
            .map(|effect| effect.place)
            .collect();
        // A place of few transitions, taken first, tends to belong to the same process.
        places.sort_by_key(|&place| std::cmp::Reverse(net.neighbours(place).len()));
        for place in places {
            if !std::mem::replace(&mut fed[place.index()], true) {
                stack.extend(net.neighbours(place).iter().rev().filter(|&&next| {
                    net.effect(next, place)
                        .is_some_and(|effect| effect.delta() < 0)
                }));
            }
        }
    }
    order
}
