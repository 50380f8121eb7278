//! The obligation of a run in SMT-LIB: it fires, goes on as it says, and shows its parts.

use std::cell::Cell;

use super::smt::{Marking, Script, join, times};
use crate::base::stack;
use crate::logic::{Formula, Modality, Node, Paths};
use crate::net::{ArcKind, Fairness, Trace};
use crate::proof::{Ending, Part, Replay, Statement};
use crate::{Error, PlaceId, Result, TransitionId};

struct Run<'a, 'b> {
    script: &'a mut Script<'b>,
    steps: &'a [TransitionId],
    /// Proposed by our replay, and part of the obligation.
    ending: Ending,
    growth: Option<Vec<u64>>,
    /// By place, the numbers of steps after which it has a new value.
    changes: Vec<Vec<usize>>,
    /// How many names have been made up.
    names: usize,
}

pub(super) fn write_run(
    script: &mut Script<'_>,
    statement: &Statement,
    trace: &Trace,
    marks: &[(usize, usize)],
) -> Result<()> {
    let (net, steps) = (script.net, trace.steps());
    let Replay { ending, growth, .. } = Replay::new(net, trace, script.meter)?;
    script.meter.spend(net.place_count())?;
    script.line("(push 1)\n; pP.N is what place P holds after N steps.")?;
    let mut run = Run {
        script,
        steps,
        ending,
        growth,
        changes: vec![Vec::new(); net.place_count()],
        names: 0,
    };
    let mut facts = run.fire()?;
    for &(position, part) in marks {
        facts.push(match statement.parts.get(part) {
            Some(Part::Reach(goal)) => run
                .script
                .predicate(goal, &|place| run.tokens(place, position))?,
            Some(Part::Path(formula, value)) => run.sure(formula, *value)?.swap_remove(0),
            Some(Part::Counterexample(formula)) => {
                let broken = run.sure(formula, false)?.swap_remove(0);
                join("and", run.fairness()?.into_iter().chain([broken]))
            }
            Some(Part::Unbounded(sum)) => {
                let gain =
                    |&(place, weight): &(PlaceId, i64)| times(weight, run.gain(place).to_string());
                format!("(> {} 0)", join("+", sum.terms().iter().map(gain)))
            }
            _ => return Err(Error::invalid(format!("no run can show part {part}"))),
        });
    }
    let denial = format!("(not {})", join("and", facts));
    script.refute("The run fires, and shows what it is said to.", &denial)?;
    script.line("(pop 1)")
}

impl Run<'_, '_> {
    fn tokens(&self, place: PlaceId, position: usize) -> String {
        let changes = &self.changes[place.index()];
        match changes[..changes.partition_point(|&change| change <= position)].last() {
            Some(last) => format!("p{}.{last}", place.index()),
            None => self.script.net.initial_marking()[place.index()].to_string(),
        }
    }

    fn gain(&self, place: PlaceId) -> u64 {
        self.growth
            .as_ref()
            .map_or(0, |growth| growth[place.index()])
    }

    fn name(&mut self, body: &str) -> Result<String> {
        self.names += 1;
        let name = format!("b{}", self.names);
        self.script.define(&name, "Bool", body).map(|()| name)
    }

    /// Names what `say` says of the marking at a position, in any round of a loop that adds tokens.
    fn at(
        &mut self,
        position: usize,
        say: impl FnOnce(&Script<'_>, Marking<'_>) -> Result<String>,
    ) -> Result<String> {
        let repeats = matches!(self.ending, Ending::Loop(start) if position >= start);
        let (rounds, is_needed) = (format!("rounds{}", self.names), Cell::new(false));
        let body = say(self.script, &|place| match self.gain(place) {
            gain if repeats && gain > 0 => {
                is_needed.set(true);
                format!(
                    "(+ {} {})",
                    self.tokens(place, position),
                    times(gain, rounds.clone())
                )
            }
            _ => self.tokens(place, position),
        })?;
        if is_needed.get() {
            (self.script).line(&format!(
                "(declare-const {rounds} Int) (assert (>= {rounds} 0))"
            ))?;
        }
        self.name(&body)
    }

    /// Defines the markings, and gives the conditions for this to be a run with its ending.
    fn fire(&mut self) -> Result<Vec<String>> {
        let (net, end, mut facts) = (self.script.net, self.steps.len(), Vec::new());
        for (position, &step) in self.steps.iter().enumerate() {
            facts.push(self.at(position, |script, tokens| script.enabled(step, tokens))?);
            let kinds = [ArcKind::Input, ArcKind::Output, ArcKind::Reset];
            for place in kinds
                .iter()
                .flat_map(|&kind| net.arcs(step, kind))
                .map(|arc| arc.place)
            {
                if self.changes[place.index()].last() != Some(&(position + 1)) {
                    let after = self
                        .script
                        .after(step, place, &self.tokens(place, position));
                    (self.script).define(
                        &format!("p{}.{}", place.index(), position + 1),
                        "Int",
                        &after,
                    )?;
                    self.changes[place.index()].push(position + 1);
                }
            }
        }
        match self.ending {
            Ending::Loop(start) => {
                facts.extend(net.places().map(|place| {
                    let (early, late) = (self.tokens(place, start), self.tokens(place, end));
                    format!("(= {late} (+ {early} {}))", self.gain(place))
                }));
                let resets = self.steps[start..]
                    .iter()
                    .flat_map(|&step| net.arcs(step, ArcKind::Reset));
                facts.extend(resets.map(|arc| format!("(= {} 0)", self.gain(arc.place))));
            }
            Ending::Dead => {
                facts.push(self.at(end, |script, tokens| {
                    script.predicate(&Formula::deadlock(), tokens)
                })?);
            }
            Ending::Open => {}
        }
        Ok(facts)
    }

    fn fairness(&mut self) -> Result<Vec<String>> {
        let (Ending::Loop(start), net) = (self.ending, self.script.net) else {
            return Ok(Vec::new());
        };
        let mut fired = self.steps[start..].to_vec();
        fired.sort_unstable();
        let mut facts = Vec::new();
        for transition in net
            .transitions()
            .filter(|one| fired.binary_search(one).is_err())
        {
            let operator = match net.fairness(transition) {
                Fairness::None => continue,
                Fairness::Weak => "or",
                Fairness::Strong => "and",
            };
            let disabled = self.sure(&Formula::enabled([transition]), false)?;
            facts.push(join(operator, disabled.into_iter().skip(start)));
        }
        Ok(facts)
    }

    /// For each position, a term that holds only if the formula has `value` there.
    fn sure(&mut self, formula: &Formula, value: bool) -> Result<Vec<String>> {
        let count = self.steps.len() + usize::from(!matches!(self.ending, Ending::Loop(_)));
        let node = formula.node();
        if !formula.is_temporal() {
            let wanted = if value {
                formula.clone()
            } else {
                formula.complement()
            };
            let at =
                |position| self.at(position, |script, tokens| script.predicate(&wanted, tokens));
            return (0..count).map(at).collect();
        }
        let inner_value = value != matches!(node, Node::Not(_));
        let operands = node
            .children()
            .map(|part| stack::try_deeper(|| self.sure(part, inner_value)));
        let mut operands: Vec<Vec<String>> = operands.collect::<Result<_>>()?;
        let is_dead = self.ending == Ending::Dead;
        match node {
            Node::Not(_) => Ok(operands.remove(0)),
            Node::Fires(some) => {
                let fired = self.steps.iter().map(|step| some.contains(step) == value);
                let all = fired.chain([!value && is_dead]).take(count);
                Ok(all.map(|sure| sure.to_string()).collect())
            }
            Node::And(_) | Node::Or(_) => {
                let operator = if matches!(node, Node::And(_)) == value {
                    "and"
                } else {
                    "or"
                };
                let here =
                    |at: usize| join(operator, operands.iter().map(|along| along[at].clone()));
                (0..count).map(|at| self.name(&here(at))).collect()
            }
            _ => {
                let (modality, paths) = Replay::operator(node)?;
                let mut along = self.modal(modality, operands, value)?;
                let is_universal = paths.is_some_and(|paths| (paths == Paths::All) == value);
                if is_universal {
                    along[..count - usize::from(is_dead)].fill("false".to_owned());
                }
                if is_dead && paths.is_some() && modality == Modality::Next {
                    along[count - 1] = is_universal.to_string();
                }
                Ok(along)
            }
        }
    }

    fn after_last(&self, along: &[String]) -> String {
        match self.ending {
            Ending::Loop(start) => along[start].clone(),
            Ending::Dead => along[along.len() - 1].clone(),
            Ending::Open => "false".to_owned(),
        }
    }

    /// An operator's fixed point on a lasso takes two sweeps backwards.
    fn modal(
        &mut self,
        modality: Modality,
        mut operands: Vec<Vec<String>>,
        value: bool,
    ) -> Result<Vec<String>> {
        let second = operands.pop().unwrap_or_default();
        if modality == Modality::Next {
            return Ok([&second[1..], &[self.after_last(&second)]].concat());
        }
        let constant = ((modality == Modality::Finally) == value).to_string();
        let first = operands
            .pop()
            .unwrap_or_else(|| vec![constant; second.len()]);
        let (outer, inner) =
            match matches!(modality, Modality::Globally | Modality::Release) == value {
                true => ("and", "or"),
                false => ("or", "and"),
            };
        let must_end = matches!(modality, Modality::Finally | Modality::Until) == value;
        let (mut along, mut later) = (second.clone(), (!must_end).to_string());
        for _ in 0..2 {
            for at in (0..second.len()).rev() {
                later = self.name(&format!(
                    "({outer} {} ({inner} {} {later}))",
                    second[at], first[at]
                ))?;
                along[at].clone_from(&later);
            }
            later = self.after_last(&along);
        }
        Ok(along)
    }
}
