//! Heads for a predicate by working backwards from it: to what would bring it nearer, to what that
//! lacks, and so on until something is enabled. Parts of the net that cannot help stay still.

use super::cursor::{Cursor, Noted};
use super::roles::{Role, Roles};
use crate::TransitionId;
use crate::base::{Meter, Stop};
use crate::logic::{Formula, Node, Sum};
use crate::net::Effect;

/// Marks the transitions that a search starts from.
const FIRST: u32 = u32::MAX;

/// How far back a search looks for the lack that a transition would both mend and need mended.
const MOST_ANCESTORS: usize = 6;

/// A transition that a search has met.
#[derive(Clone, Copy)]
struct Means {
    transition: TransitionId,
    /// The list that it is from, and the position of the means that lacks one of that list.
    list: usize,
    served: u32,
}

/// A transition that is to fire.
struct Errand {
    transition: TransitionId,
    /// None at all if it is only to be enabled.
    times: u64,
    has_fired: bool,
}

pub(super) struct Pull {
    roles: Roles,
    /// Each errand serves the one before it.
    errands: Vec<Errand>,
    queue: Vec<Means>,
    queued: Noted,
    opened_lists: Noted,
    /// What a search must leave out.
    barred: Vec<TransitionId>,
    /// Chooses among alternatives, the same way all through one pull.
    seed: u64,
    /// Whether to move at once all the tokens that are missing.
    in_bulk: bool,
    /// Whether to spare the tokens that a waiting errand has already.
    is_careful: bool,
}

impl Pull {
    pub(super) fn new(cursor: &Cursor, roles: &Roles, meter: &Meter) -> Result<Self, Stop> {
        meter.charge(64 * cursor.net.transition_count())?;
        Ok(Self {
            roles: roles.clone(),
            errands: Vec::new(),
            queue: Vec::new(),
            queued: Noted::new(cursor.net.transition_count(), meter)?,
            opened_lists: Noted::new(roles.len(), meter)?,
            barred: Vec::new(),
            seed: 0,
            in_bulk: false,
            is_careful: false,
        })
    }

    pub(super) fn begin(&mut self, random: &mut fastrand::Rng) {
        self.errands.clear();
        self.barred.clear();
        (self.seed, self.in_bulk, self.is_careful) =
            (random.u64(..), random.u8(..4) > 0, random.bool());
    }

    /// Does without a transition that has led astray.
    pub(super) fn bar(&mut self, transition: TransitionId) {
        self.errands.clear();
        self.barred.push(transition);
    }

    /// What to fire next, and how often, up to `most`. `None` if the aim is met or out of sight.
    pub(super) fn next(
        &mut self,
        cursor: &mut Cursor,
        aim: &Formula,
        most: u64,
    ) -> Option<(TransitionId, u64)> {
        // Errands that undo each other would pile up.
        if self.errands.len() > 16 + 2 * cursor.net.transition_count() {
            self.errands.clear();
        }
        loop {
            let Some(errand) = self.errands.last_mut() else {
                (!cursor.satisfies(aim)).then_some(())?;
                self.approach(cursor, aim, true, self.seed)?;
                continue;
            };
            let (transition, times) = (errand.transition, errand.times);
            match cursor.allows(transition) {
                true if times > 0 => {
                    let times = cursor.most_firings(transition, times.min(most));
                    (errand.times, errand.has_fired) = (errand.times - times, true);
                    return Some((transition, times));
                }
                false if !errand.has_fired => self.enable(cursor, transition, times)?,
                _ => drop(self.errands.pop()),
            }
        }
    }

    /// Adds errands for one part of a predicate that lacks the `wanted` value.
    fn approach(
        &mut self,
        cursor: &mut Cursor,
        aim: &Formula,
        wanted: bool,
        seed: u64,
    ) -> Option<()> {
        let mut steady = fastrand::Rng::with_seed(seed);
        aim.descend(|| match aim.node() {
            Node::Not(inner) => self.approach(cursor, inner, !wanted, seed),
            Node::And(parts) | Node::Or(parts) => {
                let first = steady.usize(..parts.len());
                let mut order = (first..parts.len()).chain(0..first);
                let missing = order.find(|&at| cursor.satisfies(&parts[at]) != wanted)?;
                self.approach(
                    cursor,
                    &parts[missing],
                    wanted,
                    steady.u64(..) ^ missing as u64,
                )
            }
            Node::AtMost(sum, bound) => self.shift(cursor, sum, *bound, wanted, &mut steady),
            Node::Enabled(transitions) if wanted => {
                self.add(*steady.choice(transitions)?, 0);
                Some(())
            }
            Node::Enabled(transitions) => {
                let (early, late) = transitions.split_at(cursor.random.usize(..=transitions.len()));
                let enabled = late.iter().chain(early).find(|&&one| cursor.allows(one))?;
                self.disable(cursor, *enabled)
            }
            Node::Deadlock if wanted => {
                let enabled = cursor.any_enabled()?;
                self.disable(cursor, enabled)
            }
            _ => None,
        })
    }

    fn shift(
        &mut self,
        cursor: &mut Cursor,
        sum: &Sum,
        bound: i128,
        down: bool,
        steady: &mut fastrand::Rng,
    ) -> Option<()> {
        let (terms, marking) = (sum.terms(), cursor.marking());
        let gap = sum.value(marking).abs_diff(bound) + u128::from(!down);
        let (early, late) = terms.split_at(steady.usize(..terms.len()));
        let lists =
            late.iter()
                .chain(early)
                .filter_map(|&(place, weight)| match (weight > 0) == down {
                    true => (marking[place.index()] > 0).then(|| Role::Lowers.list(place)),
                    false => Some(Role::Raises.list(place)),
                });
        let lists: Vec<_> = lists.take(1 << (3 * steady.u8(..3))).collect();
        cursor.work += terms.len() as u64 / 4;
        let helps = |effects: &[Effect]| {
            let change = sum.change(effects);
            change.is_none_or(|change| change != 0 && (change < 0) == down)
        };
        self.search(cursor, &lists, helps, gap.min(u64::MAX.into()) as u64)
    }

    fn disable(&mut self, cursor: &mut Cursor, transition: TransitionId) -> Option<()> {
        let effects = cursor.net.effects(transition);
        let lists: Vec<_> = effects.iter().flat_map(Role::threats).collect();
        let times = cursor.most_firings(transition, 1 << 20);
        self.search(cursor, &lists, |_| true, times)
    }

    fn enable(&mut self, cursor: &mut Cursor, transition: TransitionId, times: u64) -> Option<()> {
        let effects = cursor.net.effects(transition);
        let (early, late) = effects.split_at(cursor.random.usize(..effects.len()));
        let marking = cursor.marking();
        let lack = |effect: &'_ Effect| Some((*effect, Role::remedy(effect, marking)?));
        let (effect, list) = late.iter().chain(early).find_map(lack)?;
        let tokens = marking[effect.place.index()];
        let missing = (effect.at_least.saturating_sub(tokens))
            .max(tokens.saturating_sub(effect.at_most))
            .saturating_add(times.saturating_sub(1).saturating_mul(effect.consume));
        let is_scarce = |effect: &&Effect| {
            self.is_careful && effect.at_least.max(1) == marking[effect.place.index()]
        };
        let spared = effects.iter().filter(is_scarce).map(|effect| effect.place);
        let spared: Vec<_> = spared.take(8).collect();
        let is_harmless = |effects: &[Effect]| {
            let takes = |effect: &Effect| effect.delta() < 0 && spared.contains(&effect.place);
            spared.is_empty() || !effects.iter().any(takes)
        };
        self.search(cursor, &[list], is_harmless, missing)
    }

    /// Adds a shortest chain of errands from an enabled transition to one in `lists` that `suits`.
    fn search(
        &mut self,
        cursor: &mut Cursor,
        lists: &[usize],
        suits: impl Fn(&[Effect]) -> bool,
        times: u64,
    ) -> Option<()> {
        self.queue.clear();
        self.queued.clear();
        self.opened_lists.clear();
        for barred in &self.barred {
            self.queued.insert(barred.index());
        }
        let mut found = (lists.iter()).any(|&list| self.open(cursor, list, FIRST, &suits));
        let mut position = 0;
        while !found {
            let transition = self.queue.get(position)?.transition;
            let count = cursor.net.effects(transition).len();
            found = !self.is_circular(cursor, position)
                && (0..count).any(|at| {
                    Role::remedy(&cursor.net.effects(transition)[at], cursor.marking())
                        .is_some_and(|list| self.open(cursor, list, position as u32, &|_| true))
                });
            cursor.work += 2 + count as u64 / 2;
            position += 1;
        }
        let (start, mut link) = (self.errands.len(), self.queue.len() as u32 - 1);
        while link != FIRST {
            let Means {
                transition, served, ..
            } = self.queue[link as usize];
            self.add(transition, if self.in_bulk { times.max(1) } else { 1 });
            link = served;
        }
        self.errands[start..].reverse();
        Some(())
    }

    /// Whether the means at this position lacks the very thing that it is meant to lead to.
    fn is_circular(&self, cursor: &Cursor, position: usize) -> bool {
        let first = &self.queue[position];
        let served = |means: &&Means| self.queue.get(means.served as usize);
        let ends = || std::iter::successors(Some(first), served).take(MOST_ANCESTORS);
        let effects = cursor.net.effects(first.transition).iter();
        let mut lacks = effects.filter_map(|effect| Role::remedy(effect, cursor.marking()));
        lacks.any(|list| ends().any(|means| means.list == list))
    }

    /// Queues the transitions of a list, up to the first that is enabled, if there is one.
    fn open(
        &mut self,
        cursor: &mut Cursor,
        list: usize,
        served: u32,
        suits: &impl Fn(&[Effect]) -> bool,
    ) -> bool {
        if !self.opened_lists.insert(list) {
            return false;
        }
        let all = &self.roles[list];
        let (early, late) = all.split_at(cursor.random.usize(..=all.len()));
        cursor.work += 1;
        late.iter().chain(early).any(|&transition| {
            self.queued.insert(transition.index()) && suits(cursor.net.effects(transition)) && {
                self.queue.push(Means {
                    transition,
                    list,
                    served,
                });
                cursor.allows(transition)
            }
        })
    }

    fn add(&mut self, transition: TransitionId, times: u64) {
        self.errands.push(Errand {
            transition,
            times,
            has_fired: false,
        });
    }
}
