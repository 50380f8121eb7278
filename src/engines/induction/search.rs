//! Property-directed reachability, after Bradley's IC3.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cube::{Cube, Limit, contains, predecessors, tidied};
use super::frames::{Entry, Frames};
use super::markings::Markings;
use crate::base::{Meter, Stop};
use crate::logic::{Formula, Node, Sum};
use crate::net::Net;
use crate::solve::Literal;
use crate::{Error, Result, TransitionId};

/// The solver's work on the goal between two looks at the slice.
const GOAL_WORK: usize = 1 << 18;
/// Steps in all, when the budget has no limit on time or states.
const DEFAULT_STEPS: u64 = 20_000;
/// A search that needs more levels is counting tokens one by one, and may never end.
const MOST_LEVELS: usize = 96;

pub(crate) enum Conclusion {
    /// The cubes above this level are out of reach, and the goal with them.
    Closed(usize),
    Reached(Vec<TransitionId>),
}

/// A cube from which the goal is reached: by this transition into that obligation, and so on.
struct Obligation {
    cube: Cube,
    onward: Option<(TransitionId, usize)>,
}

pub(crate) struct Induction {
    frames: Frames,
    /// In terms of tokens alone, and a literal that implies it.
    goal: (Formula, Literal),
    obligations: Vec<Obligation>,
    /// Those that are to be shown out of reach within so many steps, the fewest first.
    due: BinaryHeap<(Reverse<usize>, usize)>,
    /// While cubes move up after a new level is added: the level, and those that are left to try.
    pushing: Option<(usize, Vec<Cube>)>,
    steps: u64,
}

impl Induction {
    pub(crate) fn new(net: &Net, goal: &Formula, meter: &Meter) -> Result<Self> {
        // Its steps are short, and cannot pause.
        let mut markings = Markings::new(net, Meter::new(&meter.remaining()).worker())?;
        let goal = goal.substitute(&mut |part| match part.node() {
            Node::Enabled(named) => Some(Formula::enabling(net, named.iter().copied())),
            Node::Deadlock => Some(!Formula::enabling(net, net.transitions())),
            _ => None,
        });
        let literal = markings.encode(&goal, true)?;
        Ok(Self {
            frames: Frames::new(markings)?,
            goal: (goal, literal),
            obligations: Vec::new(),
            due: BinaryHeap::new(),
            pushing: None,
            steps: 0,
        })
    }

    /// `None` if the slice ends first.
    pub(crate) fn advance(&mut self, meter: &Meter) -> Result<Option<Conclusion>> {
        let net = &self.frames.markings.net;
        if self.goal.0.holds(net, net.initial_marking()) {
            return Ok(Some(Conclusion::Reached(Vec::new())));
        }
        loop {
            self.steps += 1;
            meter.count("cubes", self.steps)?;
            if self.steps > DEFAULT_STEPS
                && meter.time_left().is_none()
                && meter.state_limit() == u64::MAX
            {
                return Err(Stop::States.into());
            }
            let conclusion = match (self.due.pop(), self.pushing.take()) {
                (Some((Reverse(level), number)), _) => self.discharge(number, level)?,
                (None, Some((level, cubes))) => self.push(level, cubes)?,
                (None, None) => self.look_for_goal()?,
            };
            meter.poll()?;
            if conclusion.is_some() || meter.slice_is_over() {
                return Ok(conclusion);
            }
        }
    }

    fn look_for_goal(&mut self) -> Result<Option<Conclusion>> {
        let (top, mut work) = (self.frames.top(), GOAL_WORK);
        let (switch, markings) = (self.frames.levels[top].0, &mut self.frames.markings);
        let kept = self.obligations.drain(..).map(|old| old.bytes());
        markings.meter.release(kept.sum());
        match markings.solve(&[self.goal.1, switch], &mut work)? {
            None => {}
            Some(Some(marking)) => {
                let mut limits = Vec::new();
                markings.reasons(&self.goal.0, true, &marking, &mut limits);
                self.oblige(tidied(limits), None, top)?;
            }
            Some(None) if !markings.sat.blames(switch) => return Ok(Some(Conclusion::Closed(top))),
            Some(None) if top == MOST_LEVELS => {
                return Err(Error::unsupported(
                    "no invariant of a few clauses was found",
                ));
            }
            Some(None) => {
                self.frames.add_level()?;
                self.pushing = Some((1, self.frames.levels[1].1.clone()));
            }
        }
        Ok(None)
    }

    fn oblige(
        &mut self,
        cube: Cube,
        onward: Option<(TransitionId, usize)>,
        level: usize,
    ) -> Result<()> {
        let obligation = Obligation { cube, onward };
        self.frames.markings.meter.charge(obligation.bytes())?;
        self.due.push((Reverse(level), self.obligations.len()));
        self.obligations.push(obligation);
        Ok(())
    }

    fn discharge(&mut self, number: usize, level: usize) -> Result<Option<Conclusion>> {
        let (net, Obligation { cube, onward }) =
            (self.frames.markings.net.clone(), &self.obligations[number]);
        if contains(cube, net.initial_marking()) {
            let run = std::iter::successors(*onward, |step| self.obligations[step.1].onward);
            return Ok(Some(Conclusion::Reached(run.map(|step| step.0).collect())));
        }
        let blocked = match self.frames.refutes(cube, level)? {
            Some(_) => level,
            None => match self.frames.entry(cube, level)? {
                Entry::Closed(larger) => self.frames.generalise(larger, level)?,
                Entry::Open(transition) => {
                    self.due.push((Reverse(level), number));
                    let earlier = predecessors(&net, cube, transition);
                    self.oblige(earlier, Some((transition, number)), level - 1)?;
                    return Ok(None);
                }
            },
        };
        // It leads to the goal however late it is reached, so this finds runs longer than the frames.
        self.due
            .extend((blocked < self.frames.top()).then_some((Reverse(blocked + 1), number)));
        Ok(None)
    }

    /// Moves a cube up a level if it can. Once a level has none of its own, it is closed.
    fn push(&mut self, level: usize, mut cubes: Vec<Cube>) -> Result<Option<Conclusion>> {
        if let Some(cube) = cubes.pop() {
            if self.frames.levels[level].1.contains(&cube)
                && let Entry::Closed(larger) = self.frames.entry(&cube, level + 1)?
            {
                self.frames.block(larger, level + 1)?;
            }
            self.pushing = Some((level, cubes));
        } else if self.frames.levels[level].1.is_empty() {
            return Ok(Some(Conclusion::Closed(level)));
        } else if level + 1 < self.frames.top() {
            self.pushing = Some((level + 1, self.frames.levels[level + 1].1.clone()));
        }
        Ok(None)
    }

    /// For the level at which the search has closed: predicates that hold at the start, that
    /// together every firing keeps, and that rule out the goal. Some need the net's other
    /// invariants for that.
    pub(crate) fn invariant(&self, level: usize) -> Vec<Formula> {
        let markings = &self.frames.markings;
        let bounds = markings.net.places().zip(&markings.most);
        let bounds =
            bounds.filter_map(|(place, most)| Some(Limit::new(place, false, (*most)?).formula()));
        let exclusive =
            (markings.exclusive.iter()).map(|set| Sum::of(set.iter().copied()).at_most(1));
        let cubes = self.frames.levels[level + 1..]
            .iter()
            .flat_map(|level| &level.1);
        let outside =
            |cube: &Cube| Formula::any(cube.iter().map(|limit| limit.negated().formula()));
        let clauses = markings.excluded.iter().chain(cubes).map(outside);
        bounds.chain(exclusive).chain(clauses).collect()
    }
}

impl Obligation {
    fn bytes(&self) -> usize {
        128 + size_of_val(self.cube.as_slice())
    }
}
