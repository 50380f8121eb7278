//! A net's reachable markings under one order of its places.

use super::forest::{EMPTY, FULL, Forest, Halt, Outcome, Set};
use super::relation::{Relation, Relations, Step};
use super::saturation::Moves;
use crate::base::Meter;
use crate::net::{Lists, Net};
use crate::{Error, PlaceId, TransitionId};

pub(super) struct Space {
    pub(super) net: Net,
    pub(super) forest: Forest,
    pub(super) moves: Moves,
    /// The places from level 1 up.
    pub(super) order: Vec<PlaceId>,
    /// By place.
    pub(super) levels: Vec<u32>,
    /// By transition, from the top down.
    pub(super) steps: Lists<Step>,
    /// Empty until [`Self::explore`] has finished.
    pub(super) reachable: Set,
}

impl Space {
    pub(super) fn new(net: &Net, order: Vec<PlaceId>, meter: &Meter) -> Outcome<Self> {
        let mut levels = vec![0; order.len()];
        (1..)
            .zip(&order)
            .for_each(|(level, place)| levels[place.index()] = level);
        let steps_of = |transition| {
            let mut steps: Vec<Step> = net
                .effects(transition)
                .iter()
                .map(|effect| Step::new(levels[effect.place.index()], effect))
                .collect();
            steps.sort_unstable_by(|one, other| other.cmp(one));
            steps
        };
        let steps: Lists<Step> = net.transitions().map(steps_of).collect();
        meter.spend(4 * steps.items().len())?;
        let changing = steps.iter().filter(|steps| steps.iter().any(Step::changes));
        let by_top = Lists::grouped(
            order.len() + 1,
            changing.map(|steps| (steps[0].level as usize, steps)),
        );
        let mut moves = Moves {
            relations: Relations::new(),
            by_top: Vec::new(),
        };
        for (level, transitions) in (0..).zip(by_top.iter()) {
            let relation = moves.relations.union(transitions.to_vec())?;
            moves.by_top.push(
                relation
                    .into_iter()
                    .flat_map(|relation| moves.relations.branches(relation, level))
                    .collect(),
            );
        }
        Ok(Self {
            net: net.clone(),
            forest: Forest::new(order.len(), meter)?,
            moves,
            order,
            levels,
            steps,
            reachable: EMPTY,
        })
    }

    pub(super) fn top(&self) -> u32 {
        self.order.len() as u32
    }

    /// Finds the reachable markings, or pauses after `work` more steps.
    pub(super) fn explore(&mut self, work: u64) -> Outcome<()> {
        self.forest.allow(work);
        let reachable = self.reach(self.net.clone().initial_marking());
        self.forest.allow(u64::MAX);
        self.reachable = self.forest.pin(reachable?);
        Ok(())
    }

    fn by_level(&self, marking: &[u64]) -> Outcome<Vec<u32>> {
        let narrow = |place: &PlaceId| {
            u32::try_from(marking[place.index()])
                .map_err(|_| Halt::Overflow(self.levels[place.index()]))
        };
        self.order.iter().map(narrow).collect()
    }

    pub(super) fn reach(&mut self, marking: &[u64]) -> Outcome {
        self.forest.reach(&self.by_level(marking)?, &self.moves)
    }

    pub(super) fn singleton(&mut self, marking: &[u64]) -> Outcome {
        let start = self.forest.stack.len();
        let set = self
            .by_level(marking)?
            .into_iter()
            .try_fold(FULL, |child, tokens| {
                self.forest.push_edge(tokens, child);
                self.forest.finish(start)
            })?;
        Ok(self.forest.pin(set))
    }

    pub(super) fn contains(&self, set: Set, marking: &[u64]) -> bool {
        let descend = |set, place: &PlaceId| {
            Some(self.forest.child(set, marking[place.index()])).filter(|&child| child != EMPTY)
        };
        self.order.iter().rev().try_fold(set, descend) == Some(FULL)
    }

    pub(super) fn guards(&self, transition: TransitionId) -> Vec<Step> {
        self.steps[transition.index()]
            .iter()
            .filter_map(|step| step.guard())
            .collect()
    }

    /// Every transition in one relation.
    pub(super) fn any_move(&mut self) -> Outcome<Option<Relation>> {
        self.moves.relations.union(self.steps.iter().collect())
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
        self.forest.pinned.extend([within, target]);
        let closed = self.forest.close(self.top(), within, target, &self.moves)?;
        Ok(self.forest.pin(closed))
    }

    pub(super) fn explain(&self, halt: Halt) -> Error {
        match halt {
            Halt::Stopped(stop) => stop.into(),
            Halt::Paused => Error::internal("a diagram was left unfinished"),
            Halt::Overflow(level) => {
                let place = self.order[level as usize - 1];
                let name = self.net.place_name(place);
                Error::unsupported(format!("place `{name}` can hold more than {} tokens, which is the most for decision diagrams", u32::MAX)).with_place(place)
            }
        }
    }
}
