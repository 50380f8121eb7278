//! A net's reachable markings under one layout of its places.

use super::check::Findings;
use super::context::Contexts;
use super::forest::{EMPTY, FULL, Forest, Halt, Outcome, Set};
use super::layout::Layout;
use super::relation::{Moves, Relation, Step};
use super::saturation::Saturation;
use super::sieve::Sieve;
use super::skeleton::Skeleton;
use crate::base::Meter;
use crate::net::{Lists, Net};
use crate::{Error, TransitionId};

pub(super) struct Space {
    pub(super) net: Net,
    pub(super) forest: Forest,
    pub(super) moves: Moves,
    contexts: Contexts,
    sieve: Option<Sieve>,
    pub(super) layout: Layout,
    /// By transition, from the top down. They are right for reachable markings only.
    pub(super) steps: Lists<Step>,
    /// Empty until [`Self::explore`] has finished.
    pub(super) reachable: Set,
    pub(super) findings: Findings,
    any_move: Option<Relation>,
}

impl Space {
    pub(super) fn new(skeleton: &Skeleton, layout: Layout, meter: &Meter) -> Outcome<Self> {
        meter.spend(4 * skeleton.effects.items().len())?;
        let effects = skeleton.effects.iter();
        let steps: Lists<Step> = effects.map(|effects| layout.steps(effects)).collect();
        let moves = Moves::new(layout.top(), &steps)?;
        let mut forest = Forest::new(layout.top() as usize, meter)?;
        Ok(Self {
            net: skeleton.net.clone(),
            contexts: Contexts::new(&moves, &mut forest)?,
            sieve: None,
            forest,
            moves,
            layout,
            steps,
            reachable: EMPTY,
            findings: Findings::default(),
            any_move: None,
        })
    }

    pub(super) fn with_sieve(mut self) -> Outcome<Self> {
        self.sieve = Some(Sieve::new(&self.steps, &self.moves, &self.forest.meter)?);
        Ok(self)
    }

    pub(super) fn top(&self) -> u32 {
        self.layout.top()
    }

    /// Finds the reachable markings, or pauses after `work` more steps.
    pub(super) fn explore(&mut self, work: u64) -> Outcome<()> {
        self.forest.allow(work);
        let reachable = self.reach(self.net.clone().initial_marking());
        self.forest.allow(u64::MAX);
        self.reachable = self.forest.pin(reachable?);
        Ok(())
    }

    pub(super) fn reach(&mut self, marking: &[u64]) -> Outcome {
        let mut saturation = Saturation {
            forest: &mut self.forest,
            moves: &self.moves,
            contexts: &mut self.contexts,
            sieve: self.sieve.as_ref(),
        };
        saturation.reach(&self.layout.encode(marking)?)
    }

    pub(super) fn singleton(&mut self, marking: &[u64]) -> Outcome {
        let start = self.forest.stack.len();
        let mut values = self.layout.encode(marking)?.into_iter();
        let set = values.try_fold(FULL, |child, value| {
            self.forest.push_edge(value, child);
            self.forest.finish(start)
        })?;
        Ok(self.forest.pin(set))
    }

    pub(super) fn contains(&self, set: Set, marking: &[u64]) -> bool {
        let descend = |set, level| {
            let value = self.layout.value(level, marking)?;
            Some(self.forest.child(set, value.into())).filter(|&child| child != EMPTY)
        };
        (1..=self.top()).rev().try_fold(set, descend) == Some(FULL)
    }

    pub(super) fn guards(&self, transition: TransitionId) -> Vec<Step> {
        self.steps[transition.index()]
            .iter()
            .filter_map(|step| step.guard())
            .collect()
    }

    /// Every transition in one relation.
    pub(super) fn any_move(&mut self) -> Outcome<Option<Relation>> {
        if self.any_move.is_none() {
            self.any_move = self.moves.relations.union(self.steps.iter().collect())?;
        }
        Ok(self.any_move)
    }

    /// The markings of `within` that have a successor in `target`. Both must be pinned.
    pub(super) fn before(
        &mut self,
        within: Set,
        target: Set,
        any_move: Option<Relation>,
    ) -> Outcome {
        let Some(relation) = any_move else {
            return Ok(EMPTY);
        };
        let before =
            self.forest
                .before::<false>(self.top(), within, target, relation, &self.moves)?;
        Ok(self.forest.pin(before))
    }

    /// The markings that reach `target` through `through`.
    pub(super) fn until(&mut self, through: Set, target: Set) -> Outcome {
        let within = self.forest.union(through, target)?;
        if within == self.reachable
            && let Some(home) = self.findings.home
            && self.forest.intersection(home, target)? != EMPTY
        {
            return Ok(within);
        }
        self.forest.pinned.extend([within, target]);
        let closed = self.forest.close(self.top(), within, target, &self.moves)?;
        Ok(self.forest.pin(closed))
    }

    pub(super) fn explain(&self, halt: Halt) -> Error {
        match halt {
            Halt::Stopped(stop) => stop.into(),
            Halt::Paused => Error::internal("a diagram was left unfinished"),
            Halt::Overflow(level) => {
                let place = self.layout.places(level)[0];
                let name = self.net.place_name(place);
                Error::unsupported(format!("place `{name}` can hold more than {} tokens, which is the most for decision diagrams", u32::MAX)).with_place(place)
            }
        }
    }
}
