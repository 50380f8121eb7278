//! Short runs that bring a marking nearer to the initial one.
//!
//! A marking is nearer if it has fewer tokens *abroad*, in the places that start empty. Among those
//! with none abroad, it is nearer if it differs by fewer tokens. No marking gets nearer for ever.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::collections::BinaryHeap;
use std::sync::Arc;

use foldhash::HashSet;

use crate::base::Meter;
use crate::engines::tracker::{Thresholds, Tracker};
use crate::logic::{Formula, Sum};
use crate::net::Net;
use crate::solve::sparse::{SparseVector, combine};
use crate::{PlaceId, Result, TransitionId};

/// The most markings that a search for one shortcut makes.
const MOST_MARKINGS: usize = 1 << 17;

pub(super) struct Shortcuts {
    net: Net,
    tracker: Tracker,
}

/// A marking of the search, as its change from the first, and the step that led to it.
struct Visit {
    change: SparseVector,
    origin: Option<(usize, TransitionId)>,
    depth: i128,
}

fn change_of(net: &Net, transition: TransitionId) -> SparseVector {
    let changes = net
        .effects(transition)
        .iter()
        .filter(|effect| effect.changes());
    changes
        .map(|effect| (effect.place.index() as u32, effect.delta()))
        .collect()
}

impl Shortcuts {
    /// For a net with no reset arc.
    pub(super) fn new(net: &Net, meter: &Meter) -> Result<Self> {
        let thresholds = Arc::new(Thresholds::new(net, meter)?);
        Ok(Self {
            tracker: Tracker::new(net, thresholds, &[], meter)?,
            net: net.clone(),
        })
    }

    fn home(&self, place: u32) -> i128 {
        self.net.initial_marking()[place as usize].into()
    }

    fn gain_abroad(&self, change: &SparseVector) -> i128 {
        let abroad = change.iter().filter(|term| self.home(term.0) == 0);
        abroad.map(|term| i128::from(term.1)).sum()
    }

    /// For each transition that takes tokens home by itself, that it is enabled.
    pub(super) fn single_steps(&self) -> impl Iterator<Item = Formula> {
        let is_homeward = |&one: &TransitionId| self.gain_abroad(&change_of(&self.net, one)) < 0;
        (self.net.transitions().filter(is_homeward)).map(|one| Formula::enabled([one]))
    }

    /// A predicate that `marking` satisfies, and from whose markings one run leads nearer home.
    pub(super) fn from(&mut self, marking: &[u64], meter: &Meter) -> Result<Option<Formula>> {
        let pairs = marking.iter().zip(self.net.initial_marking());
        let has_abroad = pairs
            .clone()
            .any(|(&tokens, &home)| tokens > 0 && home == 0);
        let Some(steps) = self.search(marking, has_abroad, &meter.scoped())? else {
            return Ok(None);
        };
        // By place: the least and the most tokens that it may have at first, and its change.
        let mut ranges = BTreeMap::<PlaceId, (i128, i128, i128)>::new();
        for effect in steps.iter().flat_map(|&step| self.net.effects(step)) {
            let (least, most, change) = ranges.entry(effect.place).or_insert((0, i128::MAX, 0));
            *least = (i128::from(effect.at_least) - *change).max(*least);
            if effect.at_most != u64::MAX {
                *most = (i128::from(effect.at_most) - *change).min(*most);
            }
            *change += i128::from(effect.delta());
        }
        let mut conditions = Vec::new();
        for (place, (mut least, mut most, change)) in ranges {
            let (tokens, home) = (
                marking[place.index()].into(),
                self.home(place.index() as u32),
            );
            // Where a place gets nearer, it does so by no less if it starts further away.
            if !has_abroad && change < 0 && tokens > home {
                least = least.max((home - change).min(tokens));
            } else if !has_abroad && change > 0 && tokens < home {
                most = most.min((home - change).max(tokens));
            }
            conditions.extend((least > 0).then(|| Sum::of([place]).at_least_wide(least)));
            conditions.extend((most < i128::MAX).then(|| Sum::of([place]).at_most_wide(most)));
        }
        Ok(Some(Formula::all(conditions)))
    }

    /// Best first, by how few tokens have moved, so that it follows one token at a time.
    fn search(
        &mut self,
        start: &[u64],
        has_abroad: bool,
        meter: &Meter,
    ) -> Result<Option<Vec<TransitionId>>> {
        self.tracker.move_to(start);
        let mut visits = vec![Visit {
            change: Vec::new(),
            origin: None,
            depth: 0,
        }];
        let mut seen = HashSet::from_iter([Vec::new()]);
        let mut waiting = BinaryHeap::from([Reverse((0, 0))]);
        while let Some(Reverse((_, number))) = waiting.pop().filter(|_| seen.len() < MOST_MARKINGS)
        {
            for transition in self.enabled_after(start, &visits[number].change) {
                let Visit { change, depth, .. } = &visits[number];
                meter.spend(8 + change.len() + self.tracker.take_work())?;
                let next = combine(change, 1, &change_of(&self.net, transition), 1);
                let Some(change) = next.filter(|next| seen.insert(next.clone())) else {
                    continue;
                };
                let drift = |&(place, by): &(u32, i64)| {
                    let off = i128::from(start[place as usize]) - self.home(place);
                    (off + i128::from(by)).abs() - off.abs()
                };
                let (abroad, drift) = (
                    self.gain_abroad(&change),
                    change.iter().map(drift).sum::<i128>(),
                );
                let moved: i128 = change.iter().map(|term| i128::from(term.1).abs()).sum();
                let depth = depth + 1;
                meter.charge(160 + 2 * size_of_val(change.as_slice()))?;
                visits.push(Visit {
                    change,
                    origin: Some((number, transition)),
                    depth,
                });
                if abroad < 0 || !has_abroad && abroad == 0 && drift < 0 {
                    let last = visits[visits.len() - 1].origin;
                    let back = std::iter::successors(last, |origin| visits[origin.0].origin);
                    let mut steps: Vec<_> = back.map(|origin| origin.1).collect();
                    steps.reverse();
                    return Ok(Some(steps));
                }
                waiting.push(Reverse((4 * (moved + drift) + depth, visits.len() - 1)));
            }
        }
        Ok(None)
    }

    fn enabled_after(&mut self, start: &[u64], change: &SparseVector) -> Vec<TransitionId> {
        for &(place, by) in change {
            let place = place as usize;
            self.tracker
                .set(place, start[place].saturating_add_signed(by));
        }
        let enabled = self.tracker.enabled().iter();
        let enabled = enabled
            .map(|&one| TransitionId::new(one as usize))
            .collect();
        for &(place, _) in change {
            self.tracker.set(place as usize, start[place as usize]);
        }
        enabled
    }
}
