//! Verdicts that rest on the edges alone, for a search whose states are more than markings.

use super::ctl::Checker;
use super::{Edge, Graph, GraphBuilder, StateId};
use crate::base::{Meter, Stop};
use crate::logic::Question;
use crate::{Result, TransitionId};

pub(crate) struct Ruling {
    pub(crate) holds: bool,
    /// A run that shows it, as each step's transition and the number of its target.
    pub(crate) path: Option<Vec<(TransitionId, u32)>>,
    pub(crate) loop_start: Option<usize>,
}

impl Ruling {
    fn new(holds: bool, run: Option<(Vec<Edge>, Option<usize>)>) -> Self {
        let step = |edge: &Edge| Some((edge.transition?, edge.target.index() as u32));
        Self {
            holds,
            loop_start: run.as_ref().and_then(|run| run.1),
            path: run.map(|run| run.0.iter().filter_map(step).collect()),
        }
    }
}

impl Graph {
    /// Decides a formula, liveness or reversibility, if this much of the graph can. The run is not
    /// replayed.
    pub(crate) fn rule_on(&self, question: &Question, meter: &Meter) -> Result<Option<Ruling>> {
        if let Question::Holds(formula) = question {
            let mut checker = Checker::new(self, meter);
            for value in [true, false] {
                if checker.has_value(formula, value, self.initial())? {
                    return Ok(Some(Ruling::new(
                        value,
                        checker.telling_run(formula, value)?,
                    )));
                }
            }
            return Ok(None);
        }
        let components = self.find_components(meter)?;
        let home = components.of(self.initial());
        let trap = match question {
            Question::Live => components.starving(),
            _ => components.terminal().find(|&component| component != home),
        };
        let Some(trap) = trap else {
            return Ok(self.is_complete().then(|| Ruling::new(true, None)));
        };
        let way_in = self.path_to_any(&|state| components.of(state) == trap, meter)?;
        Ok(Some(Ruling::new(false, way_in.map(|edges| (edges, None)))))
    }
}

impl GraphBuilder {
    /// A copy of the graph so far, in which only the first few states are `expanded`.
    pub(crate) fn part(&self, expanded: usize, meter: &Meter) -> Result<Graph, Stop> {
        let whole = self.graph();
        let mut part = Self::new(&whole.net, whole.kind);
        for state in whole.states() {
            meter.tick()?;
            part.add_marked(whole.marked(state), meter)?;
        }
        for state in (0..expanded).map(StateId::new) {
            meter.tick()?;
            for edge in whole.successors(state) {
                part.add_edge(edge.transition, edge.target, meter)?;
            }
            part.close_state(meter)?;
        }
        Ok(part.finish(None))
    }
}
