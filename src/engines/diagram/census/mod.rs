//! The figures of a state space, from the diagram of the net or of a reduced one.

mod deadlocks;
mod equations;
mod rules;
mod series;
mod tally;

use self::equations::{Bound, Equations, Ways};
use self::tally::Tally;
use super::forest::{EMPTY, Outcome};
use super::layout::Layout;
use super::run::DiagramRun;
use super::space::Space;
use crate::base::Meter;
use crate::engines::{Counting, Headway, Task};
use crate::logic::summary::{self, Summary};
use crate::net::{Effect, Net};
use crate::{Count, ErrorKind, Result};

pub(super) struct Census {
    net: Net,
    should_reduce: bool,
    reduced: Option<(DiagramRun, Equations)>,
    whole: DiagramRun,
}

impl Census {
    pub(super) fn new(task: Task, layout: Option<Layout>) -> Self {
        // With single tokens, shared levels gain as much, and deadlocks are easier to count.
        let has_many_tokens = task.net.initial_marking().iter().any(|&tokens| tokens > 1);
        Self {
            net: task.net.clone(),
            should_reduce: has_many_tokens && layout.is_none() && !task.keeps_space,
            reduced: None,
            whole: DiagramRun::new(task, layout),
        }
    }
}

impl Counting for Census {
    fn advance(&mut self, meter: &Meter) -> Result<Option<Summary>> {
        if std::mem::take(&mut self.should_reduce) {
            self.reduced = rules::reduce(&self.net, meter)?.map(|(net, equations)| {
                (
                    DiagramRun::new(Task::new(&net, Vec::new()), None),
                    equations,
                )
            });
        }
        let count = |run: &mut DiagramRun, equations: Option<&Equations>| {
            run.with_space(meter, |_, space| {
                let none = || Equations::none(self.net.place_count());
                match equations {
                    Some(equations) => figures(space, &self.net, equations),
                    None => figures(space, &self.net, &none()),
                }
                .map_err(|halt| space.explain(halt))
            })
        };
        if let Some((run, equations)) = &mut self.reduced {
            match count(run, Some(equations)) {
                Ok(None) => return Ok(None),
                Ok(Some(Some(summary))) => return Ok(Some(summary)),
                Err(error) if error.kind() != ErrorKind::Unsupported => return Err(error),
                // A sum had too many tokens, or the deadlocks too many cases.
                _ => self.reduced = None,
            }
        }
        Ok(count(&mut self.whole, None)?.flatten())
    }

    fn headway(&self) -> Headway {
        let run = self.reduced.as_ref().map_or(&self.whole, |(run, _)| run);
        Headway::Found(run.race.found())
    }
}

/// The figures of `net`, for whose markings those of `space` stand. Only if there are equations can
/// the deadlocks be too hard to count.
fn figures(space: &mut Space, net: &Net, equations: &Equations) -> Outcome<Option<Summary>> {
    space.forest.allow(u64::MAX);
    let meter = &space.forest.meter.scoped();
    let guard = |transition| equations.guard(net.effects(transition));
    let guards: Vec<Vec<Bound>> = net.transitions().map(guard).collect();
    let (plain, merged): (Vec<&Vec<Bound>>, Vec<_>) = (guards.iter()).partition(|guard| {
        guard
            .iter()
            .all(|bound| equations.is_plain(equations.owner(bound.0)))
    });
    let test = |&(leaf, least, most): &Bound| Effect::test(equations.owner(leaf), least, most);
    let steps = |guard: &Vec<Bound>| space.layout.steps(&Vec::from_iter(guard.iter().map(test)));
    let quiet = space.failing(
        space.reachable,
        &Vec::from_iter(plain.into_iter().map(steps)),
    )?;

    let most = space.ranges()?.into_iter().map(|(_, most)| most);
    let ways = Ways::new(equations, most, meter)?;
    let deadlocks = match quiet {
        EMPTY => Some(0u8.into()),
        _ => deadlocks::count(
            Tally::new(space, quiet, &ways, meter)?,
            &merged,
            space.forest.work,
        )?,
    };
    let Some(deadlocks) = deadlocks else {
        return Ok(None);
    };
    let (mut tally, lines) = (
        Tally::new(space, space.reachable, &ways, meter)?,
        equations.fullest(),
    );
    let (fullest, _) = tally.layers().best(|level, value| {
        let marked = space.layout.marked(level, value);
        marked.map_or(0, |(place, tokens)| {
            lines[place.index()].0 * i128::from(tokens)
        })
    })?;
    let always: i128 = lines.iter().map(|line| line.1).sum();
    Ok(Some(Summary {
        outcome: summary::Outcome::Complete,
        states: Count(tally.total()),
        edges: Count(tally.passing(&guards)?),
        deadlocks: Count(deadlocks),
        max_in_place: ways.most_in_a_place(),
        max_per_marking: (fullest + always).unsigned_abs().into(),
        nodes: Some(tally.layers().node_count()),
    }))
}
