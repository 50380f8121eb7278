//! Sets of transitions that cannot fire for ever, as proofs that a goal stays within reach.
//!
//! If such a set always has an enabled transition while the goal is false, then firing only these
//! leads to the goal from every marking. That turns `AG EF goal` into a question of reachability.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::roles::{Role, Roles};
use crate::base::{Meter, Stop, stack};
use crate::engines::Knowledge;
use crate::logic::{Formula, Node};
use crate::net::{Effect, Net};
use crate::{PlaceId, TransitionId};

/// The most transitions in a set, and the most that are looked at to admit one more.
const MOST_MEMBERS: usize = 2048;
const MOST_LOOKS: usize = 96;

/// Makes predicates that are out of reach only if something stays within reach.
pub(crate) struct Progress {
    net: Net,
    roles: Roles,
}

impl Progress {
    pub(crate) fn new(net: &Net, knowledge: &Knowledge, meter: &Meter) -> Result<Self, Stop> {
        Ok(Self {
            net: net.clone(),
            roles: Roles::shared(net, knowledge, meter)?,
        })
    }

    /// If one of these is out of reach, `goal` can be reached from every reachable marking. The
    /// likeliest come first.
    pub(crate) fn stalls_before(
        &self,
        goal: &Formula,
        meter: &Meter,
    ) -> Result<Vec<Formula>, Stop> {
        let mut stalls = Vec::new();
        let mut aims = vec![(goal, true)];
        match goal.node() {
            Node::Or(parts) => aims.extend(parts.iter().take(2).map(|part| (part, true))),
            Node::Not(inner) => {
                if let Node::And(parts) = inner.node() {
                    aims.extend(parts.iter().take(2).map(|part| (part, false)));
                }
            }
            _ => {}
        }
        for (number, (aim, wanted)) in aims.into_iter().enumerate() {
            let mut first = Vec::new();
            self.helpers(aim, wanted, &mut first);
            let (members, layers) = self.ending_set(first, meter)?;
            let sizes = (0..layers.len()).rev().filter(|&layer| {
                layer + 1 == layers.len() || number == 0 && [1, 5].contains(&layer)
            });
            for size in sizes.map(|layer| layers[layer]).filter(|&size| size > 0) {
                let stall = !goal.clone() & !Formula::enabled(members[..size].iter().copied());
                stalls.extend((!stalls.contains(&stall)).then_some(stall));
            }
        }
        Ok(stalls)
    }

    /// Whether every run of the net ends, as each transition drains a place that only such fill.
    pub(crate) fn always_ends(&self, meter: &Meter) -> Result<bool, Stop> {
        let (net, meter) = (&self.net, meter.scoped());
        let count = |place| self.roles[Role::Raises.list(place)].len();
        let mut fillers: Vec<usize> = net.places().map(count).collect();
        let mut spent: Vec<_> = net.places().filter(|&place| count(place) == 0).collect();
        let mut has_ended = meter.filled(net.transition_count(), false)?;
        while let Some(place) = spent.pop() {
            for &transition in &self.roles[Role::Lowers.list(place)] {
                meter.tick()?;
                if !net.effect(transition, place).is_some_and(drains)
                    || std::mem::replace(&mut has_ended[transition.index()], true)
                {
                    continue;
                }
                for filled in self.filled_by(transition) {
                    fillers[filled.index()] -= 1;
                    spent.extend((fillers[filled.index()] == 0).then_some(filled));
                }
            }
        }
        Ok(has_ended.into_iter().all(|has_ended| has_ended))
    }

    fn filled_by(&self, transition: TransitionId) -> impl Iterator<Item = PlaceId> {
        let effects = self.net.effects(transition).iter();
        effects
            .filter(|effect| Role::Raises.fits(effect))
            .map(|effect| effect.place)
    }

    /// Adds the transitions whose firing brings the predicate nearer to the `wanted` value.
    fn helpers(&self, predicate: &Formula, wanted: bool, found: &mut Vec<TransitionId>) {
        predicate.descend(|| match predicate.node() {
            _ if found.len() > MOST_MEMBERS => {}
            Node::AtMost(sum, _) => {
                let helps = |&&transition: &&TransitionId| {
                    let change = sum.change(self.net.effects(transition));
                    change.is_some_and(|change| change != 0 && (change < 0) == wanted)
                };
                for &(place, weight) in sum.terms() {
                    let way = if (weight > 0) == wanted {
                        Role::Lowers
                    } else {
                        Role::Raises
                    };
                    found.extend(self.roles[way.list(place)].iter().filter(helps));
                }
            }
            Node::Enabled(transitions) if wanted => {
                for &transition in transitions.iter().take(MOST_MEMBERS) {
                    let all = self.supplies(transition).flat_map(|list| &self.roles[list]);
                    found.extend(all.filter(|&&other| other != transition).take(MOST_MEMBERS));
                }
            }
            Node::Enabled(transitions) => found.extend(transitions),
            Node::Not(inner) => self.helpers(inner, !wanted, found),
            node => (node.children()).for_each(|part| self.helpers(part, wanted, found)),
        });
    }

    /// The lists of the transitions that can help to enable this one.
    fn supplies(&self, transition: TransitionId) -> impl Iterator<Item = usize> {
        self.net.effects(transition).iter().flat_map(|effect| {
            [
                (Role::NeedsTokens, Role::Raises),
                (Role::NeedsRoom, Role::Lowers),
            ]
            .into_iter()
            .filter(|(need, _)| need.fits(effect))
            .map(|(_, way)| way.list(effect.place))
        })
    }

    /// Works backwards from the `first` transitions, and takes each one that leaves the
    /// set unable to fire for ever. Gives the members, and how many there are after each layer.
    fn ending_set(
        &self,
        first: Vec<TransitionId>,
        meter: &Meter,
    ) -> Result<(Vec<TransitionId>, Vec<usize>), Stop> {
        let mut queue: VecDeque<_> = first.into_iter().map(|one| (one, 0)).collect();
        let (mut members, mut layers) = (Vec::new(), Vec::new());
        let (mut seen, mut opened) = (HashSet::default(), HashSet::default());
        let mut trial = Trial::default();
        while let Some((transition, layer)) = queue.pop_front()
            && members.len() < MOST_MEMBERS
            && seen.len() < 2 * MOST_MEMBERS
        {
            if !seen.insert(transition) {
                continue;
            }
            for place in self.filled_by(transition) {
                trial.fillers.entry(place).or_default().push(transition);
            }
            // The others end once this one has.
            trial.verdicts.clear();
            let ends = self.ends(transition, &mut trial);
            meter.spend(4 + 2 * trial.verdicts.len())?;
            if !ends {
                for place in self.filled_by(transition) {
                    trial.fillers.entry(place).or_default().pop();
                }
                continue;
            }
            members.push(transition);
            layers.resize(layer + 1, 0);
            layers[layer] = members.len();
            for list in self
                .supplies(transition)
                .filter(|&list| opened.insert(list))
            {
                queue.extend(self.roles[list].iter().map(|&other| (other, layer + 1)));
            }
        }
        Ok((members, layers))
    }

    /// Whether the transition drains a place that only members which end can fill.
    fn ends(&self, transition: TransitionId, trial: &mut Trial) -> bool {
        if let Some(&known) = trial.verdicts.get(&transition) {
            return known;
        }
        if trial.verdicts.len() == MOST_LOOKS {
            return false;
        }
        trial.verdicts.insert(transition, false);
        let drained = || {
            self.net
                .effects(transition)
                .iter()
                .filter(|effect| drains(effect))
        };
        let count = |place, trial: &Trial| trial.fillers.get(&place).map_or(0, Vec::len);
        let ends = drained().any(|effect| count(effect.place, trial) == 0)
            || drained().any(|effect| {
                (0..count(effect.place, trial)).rev().all(|at| {
                    let filler = trial.fillers[&effect.place][at];
                    stack::deeper(|| self.ends(filler, trial))
                })
            });
        trial.verdicts.insert(transition, ends);
        ends
    }
}

/// The test of whether a set still ends with one more member.
#[derive(Default)]
struct Trial {
    /// By place, the members that fill it.
    fillers: HashMap<PlaceId, Vec<TransitionId>>,
    /// A member whose test is under way counts as not ending.
    verdicts: HashMap<TransitionId, bool>,
}

/// Whether every firing leaves fewer tokens, and never any that it has not found.
fn drains(effect: &Effect) -> bool {
    effect.consume > effect.produce && !Role::Raises.fits(effect)
}
