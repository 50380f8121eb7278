//! Random runs of the coloured net itself, which find witnesses without any unfolding.

use std::time::Duration;

use foldhash::HashMap;

use super::path::Path;
use super::walk::{Walk, holds};
use super::{Inquiry, Open, bound, predicates};
use crate::base::Stop;
use crate::logic::{Answer, Ending, Formula, Ltl, Node, Question, Technique};
use crate::net::Trace;
use crate::net::colour::{ColouredRun, Game, Instance};
use crate::{Error, ErrorKind, Result, TransitionId};

const SHORTEST: usize = 64;
/// A walk is at most two to this power times as long as the shortest.
const MOST_DOUBLINGS: u32 = 16;

/// How many temporal operators `formula` has.
fn operators(formula: &Formula) -> usize {
    let mut count = 0;
    formula.for_each_node(&mut |node| count += usize::from(node.is_quantified()));
    count
}

impl Inquiry<'_> {
    /// The predicate that one marking must satisfy to settle the property, and the answer then.
    fn goal(&self, open: &Open) -> Option<(Formula, Answer)> {
        if let (Question::Bound(sum), Some(most)) = (open.property.question(), open.at_most) {
            return Some((
                sum.clone().negated().at_most_wide(-most),
                bound(most, Technique::COLOURED_WALKS),
            ));
        }
        let search = open.property.as_reachability(&self.checker.net)?;
        Some((
            search.goal,
            Answer::decided(search.verdict_if_found, Technique::COLOURED_WALKS),
        ))
    }

    /// Walks for `time`. Tells whether more time could help.
    pub(super) fn walk(&mut self, time: Duration) -> Result<bool> {
        let turn = self.meter.part(self.meter.remaining().time_limit(time));
        while turn.poll().is_ok() {
            let (mut watched, mut seeks_loops) = (HashMap::default(), false);
            for open in &self.open {
                let goal = self.goal(open).map(|(goal, _)| vec![goal]);
                seeks_loops |= goal.is_none() && open.formula().is_some();
                let all = goal
                    .or_else(|| open.formula().map(predicates))
                    .into_iter()
                    .flatten();
                watched.extend(all.map(|predicate| (predicate, Vec::new())));
            }
            if watched.is_empty() {
                return Ok(false);
            }
            self.walks += 1;
            let (hint, meter) = (self.hints.pop().unwrap_or_default(), turn.scoped());
            let mut walk = Walk {
                values: watched.into_iter().collect(),
                ..Walk::default()
            };
            let ending = Game::new(self.coloured, self.walks, &meter).and_then(|mut game| {
                // Setting a game up takes as long as some of its steps.
                let least = SHORTEST + game.colours() / 8;
                let length = least << (2 * self.walks.trailing_zeros()).min(MOST_DOUBLINGS);
                walk.take(
                    &mut game,
                    self.coloured.model.transitions.len(),
                    &hint,
                    length,
                    seeks_loops,
                    &meter,
                )
            });
            match ending.err().map(|error| (error.kind(), error)) {
                Some((ErrorKind::Stopped(Stop::Time), _)) if walk.markings == 0 => break,
                Some((ErrorKind::Stopped(_) | ErrorKind::Overflow, _)) if walk.markings == 0 => {
                    return Ok(false);
                }
                None | Some((ErrorKind::Stopped(_) | ErrorKind::Overflow, _)) => {
                    self.learn_from(walk)?
                }
                Some((_, error)) => return Err(error),
            }
        }
        Ok(true)
    }

    fn learn_from(&mut self, walk: Walk) -> Result<()> {
        let values: HashMap<_, _> = walk.values.into_iter().collect();
        let whole = Path {
            values: &values,
            markings: walk.markings,
            end: if walk.is_dead {
                Ending::Dead
            } else {
                Ending::Open
            },
        };
        let goals = Vec::from_iter(
            self.open
                .iter()
                .filter_map(|open| Some((open.position, self.goal(open)?))),
        );
        for (position, (goal, answer)) in goals {
            if let Some(length) = values[&goal][..walk.markings]
                .iter()
                .position(|&holds| holds)
            {
                let witness = self.replay(&walk.steps[..length], None, &goal)?;
                self.settle(position, answer, Ok(witness));
            }
        }
        let fired: Vec<_> = walk
            .steps
            .iter()
            .map(|step| TransitionId::new(step.node))
            .collect();
        // A loop may be unfair.
        let repeat = walk.repeat.filter(|_| !self.checker.net.has_fairness());
        let lasso = repeat.map(|(start, end)| Path {
            markings: end + 1,
            end: Ending::Loop(start),
            ..whole
        });
        for path in lasso.into_iter().chain([whole]) {
            let (mut simpler, mut refuted) = (Vec::new(), Vec::new());
            for (index, open) in self.open.iter().enumerate() {
                match open.property.question() {
                    Question::Holds(formula) => simpler.extend(
                        Some((index, path.simplify(formula))).filter(|(_, new)| new != formula),
                    ),
                    Question::Ltl(ltl) if self.names_no_firing_binding(ltl) => {
                        let start = Path {
                            markings: 1,
                            end: Ending::Open,
                            ..path
                        };
                        if start.refutes(&!ltl.clone(), &[], self.meter)? {
                            simpler.push((index, Formula::constant(true)));
                        } else if path.refutes(ltl, &fired, self.meter)? {
                            refuted.push((open.position, ltl.clone()));
                        }
                    }
                    _ => {}
                }
            }
            // A fingerprint only suggests a loop.
            if let Ending::Loop(start) = path.end
                && simpler.len() + refuted.len() > 0
                && !self.closes(&walk.steps[..path.markings - 1], start)?
            {
                continue;
            }
            for (index, formula) in simpler {
                let open = &mut self.open[index];
                if open
                    .formula()
                    .is_some_and(|old| operators(&formula) < operators(old))
                {
                    self.split.insert(open.position);
                }
                open.replace_formula(formula);
            }
            for (position, ltl) in refuted {
                let mut path = path;
                while let half = (Path {
                    markings: path.markings.div_ceil(2),
                    end: Ending::Open,
                    ..path
                }) && path.markings > 1
                    && half.refutes(&ltl, &fired, self.meter)?
                {
                    path = half;
                }
                let steps = &walk.steps[..path.markings - 1];
                let loop_start = match path.end {
                    Ending::Loop(start) => Some(start),
                    Ending::Dead => Some(steps.len()),
                    Ending::Open => None,
                };
                let witness = self.replay(steps, loop_start, &Formula::constant(true))?;
                self.settle(
                    position,
                    Answer::decided(false, Technique::COLOURED_WALKS),
                    Ok(witness),
                );
            }
        }
        self.settle_constants(Technique::COLOURED_WALKS);
        Ok(())
    }

    /// A walk records which transition fires, and a formula may ask for more.
    fn names_no_firing_binding(&self, ltl: &Ltl) -> bool {
        let is_single =
            |&transition: &TransitionId| self.coloured.named_binding(transition).is_some();
        !ltl.0.has_node(
            |node| matches!(node, Node::Fires(transitions) if transitions.iter().any(is_single)),
        )
    }

    fn closes(&self, steps: &[Instance], start: usize) -> Result<bool> {
        let meter = self.meter.scoped();
        let mut game = Game::new(self.coloured, 0, &meter)?;
        game.replay(&steps[..start])?;
        let before = game.snapshot()?;
        game.replay(&steps[start..])?;
        Ok(game.snapshot()? == before)
    }

    /// Confirms on a new game that `steps` reach `goal`, and gives them as a witness if one is wanted.
    fn replay(
        &self,
        steps: &[Instance],
        loop_start: Option<usize>,
        goal: &Formula,
    ) -> Result<Option<Trace>> {
        let meter = self.meter.scoped();
        let mut game = Game::new(self.coloured, 0, &meter)?;
        game.replay(steps)?;
        if !holds(goal, &mut game)? {
            return Err(Error::internal("a walk did not reach its goal"));
        }
        let run = ColouredRun { steps, loop_start };
        match self
            .checker
            .witnesses
            .then(|| run.to_trace(&self.checker.net, &meter))
        {
            Some(Err(error)) if matches!(error.kind(), ErrorKind::Stopped(_)) => Ok(None),
            witness => witness.transpose(),
        }
    }
}
