//! LTL on the reachable markings: Emerson and Lei's fixpoint for fair cycles, with one set of
//! markings for each state of the automaton.

use super::forest::{EMPTY, Outcome, Set};
use super::relation::Relation;
use super::space::Space;
use crate::TransitionId;
use crate::engines::ltl::lasso_within;
use crate::logic::{Automaton, Edge, Ltl};
use crate::net::{Fairness, Trace};

/// An edge of the automaton, as a step of the product.
#[derive(Clone, Copy)]
struct Passage<'a> {
    source: usize,
    edge: &'a Edge,
    /// The markings that its guard allows, and those of them that are dead and may repeat.
    markings: Set,
    dead: Set,
    /// The transitions that its guard allows, and whether that is all of them.
    relation: Option<Relation>,
    allows_any: bool,
}

/// By state of the automaton.
pub(super) type Sets = Vec<Set>;

/// The work on one strongly connected component of the automaton.
struct Component<'a> {
    space: &'a mut Space,
    automaton: &'a Automaton,
    inner: Vec<Passage<'a>>,
}

impl Space {
    /// By state of the automaton, the markings from which it accepts some fair run.
    pub(super) fn accepting(&mut self, automaton: &Automaton) -> Outcome<Sets> {
        let any_move = self.any_move()?;
        let dead = self.dead()?;
        let pins = self.forest.pinned.len();
        let mut accepting = vec![EMPTY; automaton.state_count()];
        let mut order: Vec<usize> = (0..accepting.len()).collect();
        let component_of = |state: usize| automaton.states[state].component;
        order.sort_by_key(|&state| component_of(state));
        for members in order.chunk_by(|&one, &other| component_of(one) == component_of(other)) {
            if automaton.accepts_all(members[0] as u32) && members.len() == 1 {
                accepting[members[0]] = self.reachable;
                continue;
            }
            self.keep(pins, &accepting);
            let (mut inner, mut leaving) = (Vec::new(), vec![EMPTY; accepting.len()]);
            for &source in members {
                for edge in &automaton.states[source].edges {
                    let passage = self.passage(automaton, source, edge, dead, any_move)?;
                    if component_of(edge.target as usize) == component_of(source) {
                        inner.push(passage);
                    } else {
                        let found = self.through(&passage, self.reachable, &accepting)?;
                        leaving[source] = self.joined(leaving[source], found)?;
                    }
                }
            }
            let mut component = Component {
                space: self,
                automaton,
                inner,
            };
            if automaton.states[members[0]].may_accept {
                for (set, staying) in leaving.iter_mut().zip(component.fair_cycles()?) {
                    *set = component.space.joined(*set, staying)?;
                }
            }
            let anywhere = vec![component.space.reachable; accepting.len()];
            let found = component.reaching(&anywhere, leaving)?;
            members
                .iter()
                .for_each(|&state| accepting[state] = found[state]);
        }
        Ok(accepting)
    }

    /// A run that breaks the formula, from a search that stays where there is one to be had.
    pub(super) fn counterexample(&mut self, formula: &Ltl) -> Option<Trace> {
        let automaton = Automaton::of_counterexamples(formula, &self.forest.meter).ok()?;
        let accepting = self.tidy().and_then(|()| self.accepting(&automaton)).ok()?;
        let is_viable =
            |phase: u32, marking: &[u64]| self.contains(accepting[phase as usize], marking);
        lasso_within(
            &self.net,
            automaton,
            &is_viable,
            &self.forest.meter.scoped(),
        )
        .ok()?
    }

    fn passage<'a>(
        &mut self,
        automaton: &Automaton,
        source: usize,
        edge: &'a Edge,
        dead: Set,
        any_move: Option<Relation>,
    ) -> Outcome<Passage<'a>> {
        let markings = self.select(&automaton.predicate(&edge.guard), true, self.reachable)?;
        let may_fire = |step: &TransitionId| automaton.allows(edge, Some(*step));
        let allows_any =
            !automaton.reads_steps() || self.net.transitions().all(|step| may_fire(&step));
        let relation = if allows_any {
            any_move
        } else {
            let allowed = self.net.transitions().filter(may_fire);
            (self.moves.relations).union(allowed.map(|step| &self.steps[step.index()]).collect())?
        };
        let dead = self.common(
            if automaton.allows(edge, None) {
                dead
            } else {
                EMPTY
            },
            markings,
        )?;
        Ok(Passage {
            source,
            edge,
            markings,
            dead,
            relation,
            allows_any,
        })
    }

    /// The markings of `within` from which the passage leads into `targets`.
    fn through(&mut self, passage: &Passage<'_>, within: Set, targets: &Sets) -> Outcome {
        let (within, target) = (
            self.common(within, passage.markings)?,
            targets[passage.edge.target as usize],
        );
        let moving = self.before(within, target, passage.relation)?;
        let dead = self.common(passage.dead, within)?;
        let resting = self.common(dead, target)?;
        self.joined(moving, resting)
    }

    fn joined(&mut self, one: Set, other: Set) -> Outcome {
        let set = self.forest.union(one, other)?;
        Ok(self.forest.pin(set))
    }

    fn common(&mut self, one: Set, other: Set) -> Outcome {
        let set = self.forest.intersection(one, other)?;
        Ok(self.forest.pin(set))
    }

    /// Lets go of all that was pinned after the first `pins`, except `sets`.
    fn keep(&mut self, pins: usize, sets: &Sets) {
        self.forest.pinned.truncate(pins);
        self.forest
            .pinned
            .extend(sets.iter().filter(|&&set| set != EMPTY));
    }
}

impl Component<'_> {
    /// The part of `within` that reaches its subset `found` inside it.
    fn reaching(&mut self, within: &Sets, mut found: Sets) -> Outcome<Sets> {
        let space = &mut *self.space;
        let (loops, others): (Vec<Passage<'_>>, Vec<_>) =
            (self.inner.iter()).partition(|passage| {
                passage.allows_any && passage.source == passage.edge.target as usize
            });
        let mut staying = vec![EMPTY; found.len()];
        for passage in &loops {
            let more = space.common(within[passage.source], passage.markings)?;
            staying[passage.source] = space.joined(staying[passage.source], more)?;
        }
        let pins = space.forest.pinned.len();
        loop {
            for (set, &through) in found
                .iter_mut()
                .zip(&staying)
                .filter(|(_, through)| **through != EMPTY)
            {
                *set = space.until(through, *set)?;
            }
            let before = found.clone();
            for passage in &others {
                let more = space.through(passage, within[passage.source], &found)?;
                found[passage.source] = space.joined(found[passage.source], more)?;
            }
            space.keep(pins, &found);
            if found == before {
                return Ok(found);
            }
        }
    }

    /// The part of `within` that has a step inside it by one of `passages`.
    fn stepping(&mut self, within: &Sets, passages: &[Passage<'_>]) -> Outcome<Sets> {
        let mut found = vec![EMPTY; within.len()];
        for passage in passages {
            let more = self
                .space
                .through(passage, within[passage.source], within)?;
            found[passage.source] = self.space.joined(found[passage.source], more)?;
        }
        Ok(found)
    }

    /// A set that holds every accepting fair cycle, and from which one can be reached.
    fn fair_cycles(&mut self) -> Outcome<Sets> {
        let (net, inner) = (self.space.net.clone(), self.inner.clone());
        let sets = inner
            .iter()
            .fold(0, |any, passage| any | passage.edge.pending);
        let mut kept = vec![self.space.reachable; self.automaton.state_count()];
        let pins = self.space.forest.pinned.len();
        loop {
            let before = kept.clone();
            kept = self.stepping(&kept, &inner)?;
            for set in (0..64).filter(|set| sets >> set & 1 == 1) {
                let mut visiting = inner.clone();
                visiting.retain(|passage| passage.edge.pending >> set & 1 == 0);
                let goal = self.stepping(&kept, &visiting)?;
                kept = self.reaching(&kept, goal)?;
            }
            for transition in net
                .transitions()
                .filter(|&one| net.fairness(one) != Fairness::None)
            {
                kept = self.fair_to(transition, &kept)?;
                self.space.keep(pins, &[&before[..], &kept].concat());
            }
            if kept == before {
                return Ok(kept);
            }
            self.space.keep(pins, &kept);
        }
    }

    /// Drops from `kept` what can never pay its debt to `transition`.
    fn fair_to(&mut self, transition: TransitionId, kept: &Sets) -> Outcome<Sets> {
        let space = &mut *self.space;
        let relation = (space.moves.relations).union(vec![&space.steps[transition.index()]])?;
        let disabled = space.disabled(space.reachable, [transition].into_iter())?;
        space.forest.pin(disabled);
        let allowed = self
            .inner
            .iter()
            .filter(|passage| self.automaton.allows(passage.edge, Some(transition)));
        let firing: Vec<_> = allowed
            .map(|&passage| Passage {
                relation,
                dead: EMPTY,
                ..passage
            })
            .collect();
        let mut paid = self.stepping(kept, &firing)?;
        let is_strong = self.space.net.fairness(transition) == Fairness::Strong;
        if is_strong {
            paid = self.reaching(kept, paid)?;
        }
        for (set, &within) in paid.iter_mut().zip(kept) {
            let excused = self.space.common(within, disabled)?;
            *set = self.space.joined(*set, excused)?;
        }
        if is_strong {
            Ok(paid)
        } else {
            self.reaching(kept, paid)
        }
    }
}
