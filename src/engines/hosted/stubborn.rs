//! Stubborn sets from a model's declared dependencies.
//!
//! A set holds a group that every run to a goal must fire, and is closed so that its steps commute
//! with all that can happen outside it. It also holds an enabled group, so that no fault is missed.

use super::subject::Subject;
use crate::base::{Lists, Meter};
use crate::logic::{Formula, Node};
use crate::net::next_state::Dependencies;
use crate::{Result, TransitionId};

/// What the closure needs to know of the state.
pub(super) struct Situation<'a> {
    pub(super) subject: &'a Subject<'a>,
    pub(super) state: &'a [u64],
    /// The group of each step.
    pub(super) enabled: &'a [TransitionId],
}

pub(super) struct StubbornSets {
    dependencies: Dependencies,
    /// The groups that write each slot, and then those that read or write each.
    users: Lists<usize>,
    /// A list or a group is in the current set, or enabled, if its stamp is `round`.
    round: u64,
    list_stamps: Vec<u64>,
    stamps: Vec<u64>,
    enabled_stamps: Vec<u64>,
    pending: Vec<usize>,
    has_step: bool,
}

impl StubbornSets {
    pub(super) fn new(subject: &Subject, meter: &Meter) -> Result<Self> {
        let model = subject.model();
        let dependencies = Dependencies::new(model, meter)?;
        let (slots, groups) = (model.slot_count(), model.group_count());
        let uses = (0..groups).flat_map(|group| {
            let (reads, writes) = (&dependencies.reads[group], &dependencies.writes[group]);
            let touched = reads.iter().chain(writes).map(move |slot| slots + slot);
            writes
                .iter()
                .copied()
                .chain(touched)
                .map(move |list| (list, group))
        });
        Ok(Self {
            users: Lists::grouped(2 * slots, uses),
            dependencies,
            round: 0,
            list_stamps: meter.filled(2 * slots, 0)?,
            stamps: meter.filled(groups, 0)?,
            enabled_stamps: meter.filled(groups, 0)?,
            pending: Vec::new(),
            has_step: false,
        })
    }

    pub(super) fn contains(&self, group: TransitionId) -> bool {
        self.stamps[group.index()] == self.round
    }

    /// Chooses a set for a state in which every one of `goals` is false.
    pub(super) fn choose<'a>(
        &mut self,
        goals: impl Iterator<Item = &'a Formula>,
        here: &Situation,
        meter: &Meter,
    ) -> Result<()> {
        (self.round, self.has_step) = (self.round + 1, false);
        for group in here.enabled {
            self.enabled_stamps[group.index()] = self.round;
        }
        for goal in goals {
            meter.spend(goal.size())?;
            self.add_needed(goal, true, here)?;
        }
        self.close(here, meter)?;
        if let Some(first) = here.enabled.first().filter(|_| !self.has_step) {
            self.add_group(first.index());
            self.close(here, meter)?;
        }
        Ok(())
    }

    fn close(&mut self, here: &Situation, meter: &Meter) -> Result<()> {
        while let Some(group) = self.pending.pop() {
            meter.spend(4)?;
            if self.enabled_stamps[group] != self.round {
                self.add_enablers(group, here)?;
                continue;
            }
            self.has_step = true;
            self.add_writers(|known| &known.reads[group]);
            for position in 0..self.dependencies.writes[group].len() {
                self.add_list(here.state.len() + self.dependencies.writes[group][position]);
            }
        }
        Ok(())
    }

    fn add_group(&mut self, group: usize) {
        if std::mem::replace(&mut self.stamps[group], self.round) != self.round {
            self.pending.push(group);
        }
    }

    fn add_list(&mut self, list: usize) {
        if std::mem::replace(&mut self.list_stamps[list], self.round) != self.round {
            (0..self.users[list].len()).for_each(|user| self.add_group(self.users[list][user]));
        }
    }

    fn add_writers(&mut self, slots: impl Fn(&Dependencies) -> &[usize]) {
        for position in 0..slots(&self.dependencies).len() {
            self.add_list(slots(&self.dependencies)[position]);
        }
    }

    /// Adds groups of which one must fire before a disabled one can.
    fn add_enablers(&mut self, group: usize, here: &Situation) -> Result<()> {
        let known = &self.dependencies;
        let (mut cheapest, mut least) = (None, usize::MAX);
        for &guard in &known.guards[group] {
            let writers = known.label_reads[guard]
                .iter()
                .flat_map(|&slot| &self.users[slot]);
            let added = writers.filter(|&&writer| self.stamps[writer] != self.round);
            // An enabled group costs states, and a disabled one only what it brings along.
            let price =
                |&writer: &usize| 1 + 8 * usize::from(self.enabled_stamps[writer] == self.round);
            let cost = added.map(price).sum();
            if cost < least && !here.subject.model().label(guard, here.state)? {
                (cheapest, least) = (Some(guard), cost);
            }
        }
        match cheapest {
            Some(guard) => self.add_writers(|known| &known.label_reads[guard]),
            None => self.add_writers(|known| &known.reads[group]),
        }
        Ok(())
    }

    /// Adds groups of which one must fire before the predicate has the `wanted` value.
    fn add_needed(&mut self, predicate: &Formula, wanted: bool, here: &Situation) -> Result<()> {
        match predicate.node() {
            Node::AtMost(sum, _) => {
                for (place, _) in sum.terms() {
                    match place.index().checked_sub(here.state.len()) {
                        Some(label) => self.add_writers(|known| &known.label_reads[label]),
                        None => self.add_list(place.index()),
                    }
                }
                for (slot, _) in sum.variable_terms() {
                    self.add_list(here.subject.net.place_count() + slot);
                }
            }
            Node::Enabled(groups) if wanted => {
                for group in groups {
                    self.add_enablers(group.index(), here)?;
                }
            }
            Node::Enabled(groups) => {
                let is_enabled =
                    |group: &&TransitionId| self.enabled_stamps[group.index()] == self.round;
                if let Some(group) = groups.iter().find(is_enabled) {
                    self.add_writers(|known| &known.reads[group.index()]);
                }
            }
            Node::Deadlock if wanted => {
                here.enabled
                    .iter()
                    .take(1)
                    .for_each(|group| self.add_group(group.index()));
            }
            Node::Not(inner) => predicate.descend(|| self.add_needed(inner, !wanted, here))?,
            Node::And(parts) | Node::Or(parts) => {
                let needs_all = matches!(predicate.node(), Node::And(_)) == wanted;
                for part in parts {
                    // If every part is needed, then following one that is missing is enough.
                    if !needs_all || here.subject.holds(part, here.state)? != wanted {
                        predicate.descend(|| self.add_needed(part, wanted, here))?;
                        if needs_all {
                            break;
                        }
                    }
                }
            }
            // A constant never changes, and nothing leaves a deadlock.
            _ => {}
        }
        Ok(())
    }
}
