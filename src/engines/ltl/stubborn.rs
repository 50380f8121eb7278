//! Stubborn sets that keep every run up to the repetition of atoms' values, after Valmari.
//!
//! A transition is visible if it can change an atom. A small set enables no visible transition. A
//! wide one contains them all, and each cycle has a state with a wide set, so that none is put off
//! for ever. Either has an invisible key, which nothing outside the set can disable.
//!
//! The choice belongs to the marking alone. One that varied with the automaton's state would lose
//! runs: see Siegel, "What's wrong with on-the-fly partial order reduction" (CAV 2019).

use super::system::Step;
use crate::TransitionId;
use crate::base::{Lists, Meter, Stop};
use crate::engines::guided::Stubborn;
use crate::engines::tracker::Tracker;
use crate::logic::{Atom, Node};
use crate::net::Net;

/// The keys that are tried for a small set.
const KEYS: usize = 3;
/// The steps that each state earns for the search for cycles of small sets.
const ALLOWANCE: usize = 16;

/// By transition, whether it can change one of the atoms.
pub(super) fn visible(net: &Net, atoms: &[Atom], meter: &Meter) -> Result<Vec<bool>, Stop> {
    let mut visible = meter.filled(net.transition_count(), false)?;
    let mut is_tested = vec![false; net.place_count()];
    let mut changes = vec![0i128; net.transition_count()];
    for atom in atoms {
        let Atom::Holds(predicate) = atom else {
            visible.fill(true);
            continue;
        };
        meter.spend(predicate.size())?;
        predicate.for_each_node(&mut |node| match node {
            Node::AtMost(sum, _) => {
                let uses = || {
                    sum.terms().iter().flat_map(|&(place, weight)| {
                        let users = net.neighbours(place).iter();
                        users.filter_map(move |&user| {
                            Some((user.index(), net.effect(user, place)?, weight))
                        })
                    })
                };
                for (user, effect, weight) in uses() {
                    changes[user] += i128::from(weight) * i128::from(effect.delta());
                    visible[user] |= effect.reset;
                }
                uses().for_each(|(user, ..)| {
                    visible[user] |= std::mem::take(&mut changes[user]) != 0
                });
            }
            Node::Enabled(named) => {
                for effect in named.iter().flat_map(|&one| net.effects(one)) {
                    is_tested[effect.place.index()] |=
                        effect.at_least > 0 || effect.at_most < u64::MAX;
                }
            }
            Node::Deadlock => visible.fill(true),
            _ => {}
        });
    }
    for transition in net.transitions() {
        let mut effects = net.effects(transition).iter();
        visible[transition.index()] |=
            effects.any(|effect| effect.changes() && is_tested[effect.place.index()]);
    }
    Ok(visible)
}

/// What a state fires.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Choice {
    Unmade,
    All,
    /// The steps of a small set, at this position of the lists.
    Small(u32),
    /// Those of a wide set, or of a small one from which no path of small ones leads to a new cycle.
    Safe(u32),
}

/// The choices made so far, which must stay as they are.
pub(super) struct Choices {
    visible: Vec<bool>,
    all_visible: Vec<TransitionId>,
    made: Vec<Choice>,
    lists: Lists<Step>,
    allowance: usize,
    /// Lately: the work on sets, and the firings that they saved.
    cost: usize,
    saving: usize,
}

impl Choices {
    pub(super) fn new(visible: Vec<bool>) -> Self {
        let numbers = (0..visible.len()).filter(|&number| visible[number]);
        Self {
            all_visible: numbers.map(TransitionId::new).collect(),
            visible,
            made: Vec::new(),
            lists: Lists::default(),
            allowance: 0,
            cost: 0,
            saving: 0,
        }
    }

    pub(super) fn of(&self, state: u32) -> Choice {
        self.made
            .get(state as usize)
            .copied()
            .unwrap_or(Choice::Unmade)
    }

    pub(super) fn steps(&self, list: u32) -> &[Step] {
        &self.lists[list as usize]
    }

    /// Notes the steps of a small or a wide set, or that `state` fires all.
    pub(super) fn record(
        &mut self,
        state: u32,
        set: Option<(&[Step], bool)>,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let missing = (state as usize + 1).saturating_sub(self.made.len());
        meter.reserve(&mut self.made, missing)?;
        self.made.resize(self.made.len() + missing, Choice::Unmade);
        let list = self.lists.len() as u32;
        self.made[state as usize] = match set {
            None => Choice::All,
            Some((steps, is_wide)) => {
                self.lists.try_push_slice(steps, meter)?;
                if is_wide {
                    Choice::Safe(list)
                } else {
                    Choice::Small(list)
                }
            }
        };
        Ok(())
    }

    /// Whether sets are worth working out in this marking. Where they have saved next to nothing,
    /// they are only tried now and then.
    pub(super) fn is_worthwhile(&mut self, state: u32, tracker: &Tracker) -> bool {
        let enabled = tracker.enabled();
        let pays = self.cost < 2048 || 8 * self.saving > self.cost;
        enabled.len() > 1
            && (pays || state.is_multiple_of(64))
            && enabled.iter().any(|&one| !self.visible[one as usize])
    }

    pub(super) fn note_saving(&mut self, enabled: usize, fired: usize) {
        (self.cost, self.saving) = (self.cost + enabled, self.saving + enabled - fired);
        if self.cost > 1 << 14 {
            (self.cost, self.saving) = (self.cost / 2, self.saving / 2);
        }
    }

    fn keys<'a>(&'a self, tracker: &'a Tracker) -> impl Iterator<Item = TransitionId> + 'a {
        let newest = tracker
            .enabled()
            .iter()
            .rev()
            .map(|&one| TransitionId::new(one as usize));
        newest.filter(|one| !self.visible[one.index()])
    }

    /// Fills `chosen` with what a small set enables, or leaves it empty.
    pub(super) fn small(
        &self,
        net: &Net,
        stubborn: &mut Stubborn,
        tracker: &Tracker,
        chosen: &mut Vec<u32>,
        meter: &Meter,
    ) -> Result<(), Stop> {
        chosen.clear();
        for key in self.keys(tracker).take(KEYS) {
            let mut room = if chosen.is_empty() {
                tracker.enabled().len()
            } else {
                chosen.len()
            };
            stubborn.begin();
            stubborn.add_key(net, key, tracker.marking());
            let fits = |one: TransitionId| {
                room -= 1;
                room > 0 && !self.visible[one.index()]
            };
            if let Some(enabled) = stubborn.close(net, tracker.marking(), fits, meter)? {
                chosen.clear();
                chosen.extend(enabled.iter().map(|one| one.index() as u32));
            }
            if chosen.len() == 1 {
                break;
            }
        }
        Ok(())
    }

    /// Fills `chosen` with what a wide set enables, or leaves it empty if that is everything.
    pub(super) fn wide(
        &self,
        net: &Net,
        stubborn: &mut Stubborn,
        tracker: &Tracker,
        chosen: &mut Vec<u32>,
        meter: &Meter,
    ) -> Result<(), Stop> {
        chosen.clear();
        let mut room = tracker.enabled().len();
        let mut fits = |_| {
            room -= 1;
            room > 0
        };
        stubborn.begin();
        self.all_visible
            .iter()
            .for_each(|&one| stubborn.add_transition(one));
        let Some(enabled) = stubborn.close(net, tracker.marking(), &mut fits, meter)? else {
            return Ok(());
        };
        let inside = enabled
            .iter()
            .copied()
            .find(|one| !self.visible[one.index()]);
        if let Some(key) = inside.or_else(|| self.keys(tracker).next()) {
            stubborn.add_key(net, key, tracker.marking());
            let enabled = stubborn.close(net, tracker.marking(), fits, meter)?;
            chosen.extend(enabled.into_iter().flatten().map(|one| one.index() as u32));
        }
        Ok(())
    }

    /// Whether small sets may lead from these `steps` back to `state`, which has no choice yet. A
    /// search that takes too long counts as a yes.
    pub(super) fn may_return(&mut self, state: u32, steps: &[Step]) -> bool {
        self.allowance = (self.allowance + ALLOWANCE * steps.len()).min(1 << 20);
        // Each state on the path with its list, its steps done, and whether all of those were safe.
        let mut path: Vec<(u32, u32, usize, bool)> = Vec::new();
        let mut first = steps.iter();
        loop {
            let step = match path.last_mut() {
                None => first.next(),
                Some((_, list, done, _)) => {
                    self.lists[*list as usize].get(std::mem::replace(done, *done + 1))
                }
            };
            let is_safe = match step.map(|step| (step.target, self.of(step.target))) {
                Some((target, _)) if target == state => return true,
                Some((_, Choice::Small(_))) if self.allowance == 0 => return true,
                Some((target, Choice::Small(list))) => {
                    self.allowance -= 1;
                    path.push((target, list, 0, true));
                    continue;
                }
                Some((_, choice)) => choice != Choice::Unmade,
                None => {
                    let Some((finished, list, _, is_safe)) = path.pop() else {
                        return false;
                    };
                    if is_safe {
                        self.made[finished as usize] = Choice::Safe(list);
                    }
                    is_safe
                }
            };
            if let Some((.., all_safe)) = path.last_mut() {
                *all_safe &= is_safe;
            }
        }
    }
}
