//! Stubborn sets that keep a goal reachable.
//!
//! Every run to the goal fires a transition of the set, and the first such firing can be moved to
//! the front of the run. So it is enough to fire the set's enabled transitions.

use super::roles::{Role, Roles};
use crate::TransitionId;
use crate::base::{Meter, Stop};
use crate::logic::{Formula, Node};
use crate::net::Net;

pub(crate) struct Stubborn {
    lists: Roles,
    /// Lists and transitions belong to the current set if their stamp is `round`.
    round: u64,
    list_stamps: Vec<u64>,
    stamps: Vec<u64>,
    pending: Vec<TransitionId>,
    enabled: Vec<TransitionId>,
    /// How many transitions have been looked at.
    pub(super) looks: u64,
}

impl Stubborn {
    pub(crate) fn new(net: &Net, meter: &Meter) -> Result<Self, Stop> {
        Self::with_roles(net, Roles::new(net, meter)?, meter)
    }

    pub(super) fn with_roles(net: &Net, lists: Roles, meter: &Meter) -> Result<Self, Stop> {
        let (list_stamps, stamps) = (
            meter.filled(lists.len(), 0)?,
            meter.filled(net.transition_count(), 0)?,
        );
        Ok(Self {
            lists,
            round: 0,
            list_stamps,
            stamps,
            pending: Vec::new(),
            enabled: Vec::new(),
            looks: 0,
        })
    }

    /// The enabled transitions of a stubborn set, in a `marking` where `goal` is false.
    pub(crate) fn enabled(
        &mut self,
        net: &Net,
        goal: &Formula,
        marking: &[u64],
        meter: &Meter,
    ) -> Result<&[TransitionId], Stop> {
        self.begin();
        meter.spend(goal.size() / 4)?;
        self.add_needed(net, goal, true, marking);
        Ok(self
            .close(net, marking, |_| true, meter)?
            .unwrap_or_default())
    }

    /// Starts an empty set.
    pub(crate) fn begin(&mut self) {
        self.round += 1;
        self.pending.clear();
        self.enabled.clear();
    }

    pub(crate) fn add_transition(&mut self, transition: TransitionId) {
        if std::mem::replace(&mut self.stamps[transition.index()], self.round) != self.round {
            self.pending.push(transition);
        }
    }

    /// Adds an enabled transition, and all that can disable it.
    pub(crate) fn add_key(&mut self, net: &Net, key: TransitionId, marking: &[u64]) {
        self.add_transition(key);
        self.add_disablers(net, [key].into_iter(), marking);
    }

    /// Makes the set stubborn and gives its enabled transitions, unless one of them is not `allowed`.
    pub(crate) fn close(
        &mut self,
        net: &Net,
        marking: &[u64],
        mut allowed: impl FnMut(TransitionId) -> bool,
        meter: &Meter,
    ) -> Result<Option<&[TransitionId]>, Stop> {
        while let Some(transition) = self.pending.pop() {
            meter.tick()?;
            self.looks += 1;
            if !net.allows(transition, marking) {
                self.add_enablers(net, transition, marking);
                continue;
            }
            if !allowed(transition) {
                return Ok(None);
            }
            self.enabled.push(transition);
            for effect in net
                .effects(transition)
                .iter()
                .filter(|effect| effect.changes())
            {
                let affected = if effect.reset {
                    Role::Touches
                } else if effect.delta() < 0 {
                    Role::NeedsTokens
                } else {
                    Role::NeedsRoom
                };
                self.add(affected.list(effect.place));
                self.add(Role::Resets.list(effect.place));
            }
        }
        Ok(Some(&self.enabled))
    }

    pub(super) fn add(&mut self, list: usize) {
        if std::mem::replace(&mut self.list_stamps[list], self.round) != self.round {
            let is_new = |transition: &&TransitionId| {
                std::mem::replace(&mut self.stamps[transition.index()], self.round) != self.round
            };
            self.pending.extend(self.lists[list].iter().filter(is_new));
        }
    }

    /// Adds transitions of which one must fire before the predicate has the `wanted` value.
    pub(super) fn add_needed(
        &mut self,
        net: &Net,
        predicate: &Formula,
        wanted: bool,
        marking: &[u64],
    ) {
        predicate.descend(|| match predicate.node() {
            Node::AtMost(sum, _) => {
                for &(place, weight) in sum.terms() {
                    self.add(
                        if (weight > 0) == wanted {
                            Role::Lowers
                        } else {
                            Role::Raises
                        }
                        .list(place),
                    );
                }
            }
            Node::Enabled(transitions) if wanted => transitions
                .iter()
                .for_each(|&transition| self.add_enablers(net, transition, marking)),
            Node::Enabled(transitions) => {
                self.add_disablers(net, transitions.iter().copied(), marking)
            }
            Node::Deadlock if wanted => self.add_disablers(net, net.transitions(), marking),
            Node::Not(inner) => self.add_needed(net, inner, !wanted, marking),
            Node::And(parts) | Node::Or(parts) => {
                // If every part is needed, then following one that is missing is enough.
                let enough = if matches!(predicate.node(), Node::And(_)) == wanted {
                    1
                } else {
                    parts.len()
                };
                let missing = parts
                    .iter()
                    .filter(|part| part.holds(net, marking) != wanted);
                missing
                    .take(enough)
                    .for_each(|part| self.add_needed(net, part, wanted, marking));
            }
            // A constant never changes, and nothing leaves a deadlock.
            _ => {}
        });
    }

    /// Adds the transitions that can mend one reason why `transition` is disabled.
    fn add_enablers(&mut self, net: &Net, transition: TransitionId, marking: &[u64]) {
        let cost = |&list: &usize| {
            if self.list_stamps[list] == self.round {
                0
            } else {
                self.lists[list].len()
            }
        };
        if let Some(list) = net
            .effects(transition)
            .iter()
            .filter_map(|effect| Role::remedy(effect, marking))
            .min_by_key(cost)
        {
            self.add(list);
        }
    }

    /// Adds the transitions that can disable one of the enabled ones `among` these.
    fn add_disablers(
        &mut self,
        net: &Net,
        among: impl Iterator<Item = TransitionId>,
        marking: &[u64],
    ) {
        let threats = |transition| net.effects(transition).iter().flat_map(Role::threats);
        let cost = |&transition: &TransitionId| {
            threats(transition)
                .map(|list| self.lists[list].len())
                .sum::<usize>()
        };
        let chosen = among
            .filter(|&transition| net.allows(transition, marking))
            .min_by_key(cost);
        chosen
            .into_iter()
            .flat_map(threats)
            .for_each(|list| self.add(list));
    }
}
