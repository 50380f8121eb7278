//! Explicit search behind the engine interface.

use std::sync::Arc;

use super::Explorer;
use super::driver::{Exploration, Goal};
use super::record::GraphExploration;
use super::watch::{Watcher, endless};
use crate::Result;
use crate::base::{Budget, Meter};
use crate::engines::coverability::Coverability;
use crate::engines::{Counting, Flow, Plan, Row, Run, Scope, Sink, Task};
use crate::graph::{Graph, Judge};
use crate::logic::{Answer, Ltl, Outcome, Property, Reason, Summary, Verdict};

pub(crate) const ROW: Row = Row {
    name: "explicit",
    summary: "List the markings one by one",
    accepts: |_, property| property.as_ltl().map_or(Ok(()), |_| Err(Ltl::refusal())),
    start: |task| Box::new(ExplicitRun::new(explorer_for(&task), task)),
    count: Some(|task| match task.keeps_space {
        true => Box::new(KeptCount(GraphExploration::new(&explorer_for(&task)), task)),
        false => Box::new(Exploration::new(&explorer_for(&task), Goal::Count)),
    }),
    plans: &[
        Plan::new(Scope::Glance, 1),
        Plan::new(Scope::Reduced, 3),
        Plan::new(Scope::EachReduced, 1).only(|net, property| property.is_branching(net)),
    ],
};

/// The most states of a coverability graph that is tried on an unbounded net.
const MODEST: u64 = 100_000;

fn explorer_for(task: &Task) -> Explorer {
    Explorer::new(&task.net).threads(task.threads)
}

impl Explorer {
    /// Answers each property, in order.
    ///
    /// Reachability, invariance, bounds and the like share one search, which ends as soon as all are
    /// decided. The rest are checked on the [graph](Self::graph). On a net that proves unbounded the
    /// search goes on for two million states, in case a witness is near, and what is still open
    /// is then tried on the [coverability graph](Coverability).
    pub fn check(&self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        ROW.check_alone(&self.net, properties, budget, |task| {
            Box::new(ExplicitRun::new(self.clone(), task))
        })
    }
}

struct ExplicitRun {
    task: Task,
    explorer: Explorer,
    phase: Phase,
    /// The positions of the properties that need a graph.
    on_graph: Vec<usize>,
    /// The positions that a search left open although it ended, as on an unbounded net.
    left_open: Vec<usize>,
}

enum Phase {
    Starting,
    Watching(Box<(Exploration, Watcher)>),
    Recording(Box<(GraphExploration, Meter)>),
    Covering,
}

impl ExplicitRun {
    fn new(explorer: Explorer, task: Task) -> Self {
        Self {
            explorer,
            phase: Phase::Starting,
            on_graph: (0..task.properties.len()).collect(),
            left_open: Vec::new(),
            task,
        }
    }

    fn start(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Phase {
        if let Some(graph) = self.task.knowledge.get::<Arc<Graph>>() {
            self.judge(&graph, &Outcome::Complete, sink, meter);
            return Phase::Covering;
        }
        let watcher = Watcher::new(&self.task.net, &self.task.properties);
        let watched: Vec<usize> = watcher.positions().collect();
        self.on_graph
            .retain(|position| watched.binary_search(position).is_err());
        if watched.is_empty() {
            return self.after_watching(sink, meter);
        }
        Phase::Watching(Box::new((
            Exploration::new(&self.explorer, Goal::Check),
            watcher,
        )))
    }

    fn after_watching(&mut self, sink: &dyn Sink, meter: &Meter) -> Phase {
        self.on_graph.retain(|&position| sink.is_open(position));
        if self.on_graph.is_empty() {
            return Phase::Covering;
        }
        // A partial graph can still decide much, if some of the budget is left to check it.
        let meter = meter.part(meter.share(0.7, 0.6));
        Phase::Recording(Box::new((GraphExploration::new(&self.explorer), meter)))
    }

    fn judge(&mut self, graph: &Graph, outcome: &Outcome, sink: &mut dyn Sink, meter: &Meter) {
        let meter = meter.scoped();
        let mut judge = Judge::new(graph, &meter);
        for position in std::mem::take(&mut self.on_graph) {
            if sink.is_open(position) {
                let answer = match (judge.answer(&self.task.properties[position]), outcome) {
                    (answer, Outcome::Unbounded(pump)) if !answer.is_final() => {
                        endless(pump, &self.task.net)
                    }
                    (answer, _) => answer,
                };
                self.report(position, answer, sink);
            }
        }
    }

    fn report(&mut self, position: usize, answer: Answer, sink: &mut dyn Sink) {
        if matches!(answer.verdict(), Verdict::Unknown(Reason::Inconclusive(_))) {
            self.left_open.push(position);
        }
        sink.report(position, answer);
    }

    /// Settles what an unbounded net left open, as far as a modest coverability graph can.
    fn cover(&mut self, sink: &mut dyn Sink, meter: &Meter) {
        self.left_open.retain(|&position| sink.is_open(position));
        if self.left_open.is_empty() {
            return;
        }
        let budget = meter
            .share(0.7, 0.6)
            .state_limit(meter.state_limit().min(MODEST));
        let built = Coverability::new(&self.task.net).graph(&budget);
        let Some(graph) = built.ok().filter(Graph::has_omega) else {
            return;
        };
        let mut judge = Judge::new(&graph, meter);
        for &position in &self.left_open {
            let answer = judge.answer(&self.task.properties[position]);
            if answer.is_final() {
                sink.report(position, answer);
            }
        }
    }
}

impl Run for ExplicitRun {
    fn advance(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        loop {
            self.phase = match &mut self.phase {
                Phase::Starting => self.start(sink, meter),
                Phase::Watching(watching) => {
                    let (exploration, watcher) = &mut **watching;
                    let ending = exploration.advance(watcher, meter).transpose();
                    for (position, answer) in
                        watcher.collect(ending.as_ref(), |position| sink.is_open(position))
                    {
                        self.report(position, answer, sink);
                    }
                    if ending.is_none() {
                        return Ok(Flow::Paused);
                    }
                    self.after_watching(sink, meter)
                }
                Phase::Recording(recording) => {
                    let (exploration, share) = &mut **recording;
                    let Some((graph, summary)) = exploration.advance(share)? else {
                        return Ok(Flow::Paused);
                    };
                    self.judge(&graph, &summary.outcome, sink, meter);
                    Phase::Covering
                }
                Phase::Covering => {
                    self.cover(sink, meter);
                    return Ok(Flow::Finished);
                }
            };
        }
    }
}

/// A count that leaves the whole graph for later questions.
struct KeptCount(GraphExploration, Task);

impl Counting for KeptCount {
    fn advance(&mut self, meter: &Meter) -> Result<Option<Summary>> {
        Ok(self.0.advance(meter)?.map(|(graph, summary)| {
            if summary.outcome == Outcome::Complete {
                self.1.knowledge.put(Arc::new(graph));
            }
            summary
        }))
    }
}
