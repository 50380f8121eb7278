//! Witnesses and counterexamples: the one path that shows as much of a verdict as a path can.

use super::states::States;
use super::{Checker, predicates_first};
use crate::graph::{Edge, StateId};
use crate::logic::{Formula, Node, Paths};
use crate::net::Trace;
use crate::{Error, Result};

#[derive(Default)]
struct Run {
    edges: Vec<Edge>,
    loop_start: Option<usize>,
    /// Whether an operator that asks for a path was met.
    begun: bool,
}

impl Run {
    fn end(&self) -> StateId {
        self.edges
            .last()
            .map_or(StateId::new(0), |edge| edge.target)
    }
}

fn lost() -> Error {
    Error::internal("no path shows the verdict")
}

impl<'a> Checker<'a> {
    /// A replayed run that shows that `formula` has `value` in the initial state, unless the
    /// verdict rests on all paths.
    pub(in crate::graph) fn witness(
        &mut self,
        formula: &'a Formula,
        value: bool,
    ) -> Result<Option<Trace>> {
        let run = self.telling_run(formula, value)?;
        run.map(|(edges, loop_start)| self.graph.replayed(&edges, loop_start))
            .transpose()
    }

    /// The edges of [`Self::witness`], and where their loop begins.
    pub(in crate::graph) fn telling_run(
        &mut self,
        formula: &'a Formula,
        value: bool,
    ) -> Result<Option<(Vec<Edge>, Option<usize>)>> {
        let mut run = Run::default();
        self.explain(formula, value, &mut run)?;
        Ok(run.begun.then_some((run.edges, run.loop_start)))
    }

    /// Extends a run, at whose end the formula has `value`, by what shows that.
    fn explain(&mut self, formula: &'a Formula, value: bool, run: &mut Run) -> Result<()> {
        formula.descend(|| match formula.node() {
            _ if !formula.is_temporal() => Ok(()),
            Node::Not(inner) => self.explain(inner, !value, run),
            Node::And(parts) | Node::Or(parts) => {
                let one_suffices = matches!(formula.node(), Node::Or(_)) == value;
                match self.telling_part(parts, one_suffices, value, run.end())? {
                    Some(part) => self.explain(part, value, run),
                    None => Ok(()),
                }
            }
            Node::Next(paths, _)
            | Node::Finally(paths, _)
            | Node::Globally(paths, _)
            | Node::Until(paths, ..)
                if (*paths == Paths::Some) == value =>
            {
                run.begun = true;
                match self.follow(formula, value, run)? {
                    Some(inner) => self.explain(inner, value, run),
                    None => Ok(()),
                }
            }
            _ => Ok(()),
        })
    }

    /// The one part of a conjunction or a disjunction that is left to show.
    fn telling_part(
        &mut self,
        parts: &'a [Formula],
        one_suffices: bool,
        value: bool,
        state: StateId,
    ) -> Result<Option<&'a Formula>> {
        if !one_suffices {
            let mut temporal = parts.iter().filter(|part| part.is_temporal());
            return Ok(temporal.next().filter(|_| temporal.next().is_none()));
        }
        for part in predicates_first(parts) {
            if self.has_value(part, value, state)? {
                return Ok(Some(part));
            }
        }
        Err(lost())
    }

    /// Extends the run for one temporal operator, and gives the operand to show at its new end.
    fn follow(
        &mut self,
        formula: &'a Formula,
        value: bool,
        run: &mut Run,
    ) -> Result<Option<&'a Formula>> {
        let within = self.with_value(formula, value)?;
        match (formula.node(), value) {
            (Node::Next(_, inner), _) => {
                let goal = self.with_value(inner, value)?;
                let edge = self
                    .graph
                    .successors(run.end())
                    .find(|edge| goal(edge.target));
                run.edges.push(edge.ok_or_else(lost)?);
                Ok(Some(inner))
            }
            (Node::Finally(_, inner) | Node::Until(_, _, inner), true)
            | (Node::Globally(_, inner), false) => {
                let goal = self.with_value(inner, value)?;
                self.reach(run, &within, &goal)?
                    .then_some(Some(inner))
                    .ok_or_else(lost)
            }
            (node, _) => {
                if let Node::Until(_, before, _) = node {
                    let broken = self.with_value(before, false)?;
                    if self.reach(run, &within, &broken)? {
                        return Ok(Some(before));
                    }
                }
                self.stay_forever(run, &within).map(|()| None)
            }
        }
    }

    /// Extends the run by a shortest path to a goal, if there is one.
    fn reach(
        &self,
        run: &mut Run,
        within: &dyn Fn(StateId) -> bool,
        goal: &dyn Fn(StateId) -> bool,
    ) -> Result<bool> {
        if goal(run.end()) {
            return Ok(true);
        }
        let path = self.graph.search(run.end(), within, goal, self.meter)?;
        Ok(path.map(|path| run.edges.extend(path)).is_some())
    }

    /// Extends the run to a deadlock or round a cycle.
    fn stay_forever(&self, run: &mut Run, within: &dyn Fn(StateId) -> bool) -> Result<()> {
        let mut seen = States::none(self.graph.state_count(), self.meter)?;
        let mut last = run.end();
        while !seen.contains(last) {
            seen.insert(last);
            self.meter.tick()?;
            let onward = self
                .graph
                .targets(last)
                .iter()
                .copied()
                .filter(|&target| within(target));
            // Low states lie near the start, so heading for them closes a cycle soon.
            last = onward
                .min_by_key(|&target| (!seen.contains(target), target))
                .unwrap_or(last);
        }
        let is_last = |state| state == last;
        self.reach(run, within, &is_last)?
            .then_some(())
            .ok_or_else(lost)?;
        if !self.graph.targets(last).is_empty() {
            run.loop_start = Some(run.edges.len());
            let cycle = self.graph.search(last, within, &is_last, self.meter)?;
            run.edges.extend(cycle.ok_or_else(lost)?);
        }
        Ok(())
    }
}
