//! Kept state graphs.

use std::path::PathBuf;
use std::sync::Arc;

use placet::ErrorKind;
use placet::explore::{self, Coverability, Explorer, GraphKind, Outcome, StateId};
use placet::logic::Formula;
use placet::render::{Picture, Printer};
use placet::timed::TimedExplorer;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::call::{Limits, raise, run, run_on, stop_name};
use crate::checking::{Answered, Question, answered, properties};
use crate::names::{self, choice, marking_dict, values_dict, written};
use crate::net::Net;
use crate::pictures::Look;

#[pyclass(frozen, module = "placet._native")]
pub(crate) struct Graph(pub(crate) Arc<explore::Graph>);

/// The source, transition, target, delay and probability.
pub(crate) type Edge = (usize, Option<String>, usize, Option<String>, Option<String>);

/// The components, the terminal ones, the home states, and whether each transition is live.
type Components = (
    Vec<Vec<usize>>,
    Vec<usize>,
    Option<Vec<usize>>,
    Vec<Option<bool>>,
);

pub(crate) fn edge(graph: &explore::Graph, edge: explore::Edge) -> Edge {
    (
        edge.source.index(),
        (edge.transition).map(|id| graph.net().transition_name(id).to_owned()),
        edge.target.index(),
        graph.delay(edge).map(|delay| delay.to_string()),
        graph.probability(edge).map(|chance| chance.to_string()),
    )
}

fn numbers(states: &[StateId]) -> Vec<usize> {
    states.iter().map(|state| state.index()).collect()
}

impl Graph {
    fn state(&self, number: usize) -> PyResult<StateId> {
        match number < self.0.state_count() {
            true => Ok(StateId::new(number)),
            false => Err(PyIndexError::new_err(format!(
                "the graph has no state {number}"
            ))),
        }
    }
}

#[pymethods]
impl Graph {
    #[new]
    fn new(net: &Net, kind: Option<&str>, threads: usize, limits: &Limits<'_>) -> PyResult<Self> {
        let net = net.plain()?;
        let kinds = [
            ("reachability", GraphKind::Reachability),
            ("coverability", GraphKind::Coverability),
            ("timed", GraphKind::Timed),
            ("interpreted", GraphKind::Interpreted),
        ];
        let kind = kind.map(|kind| choice("kind of graph", kind, &kinds).map_err(raise));
        let (kind, explorer) = (kind.transpose()?, Explorer::new(net).threads(threads));
        let graph = run_on(net, limits, |call| match kind {
            Some(GraphKind::Timed) => TimedExplorer::new(net).graph(call),
            Some(GraphKind::Interpreted) => TimedExplorer::new(net).interpreted_graph(call),
            Some(GraphKind::Coverability) => Coverability::new(net).graph(call),
            Some(_) => Ok(explorer.assume_bounded(true).graph(call)?.0),
            None => {
                let (graph, summary) = explorer.graph(call)?;
                if !matches!(summary.outcome, Outcome::Unbounded(_)) {
                    return Ok(graph);
                }
                match Coverability::new(net).graph(call) {
                    Err(error) if error.kind() == ErrorKind::Unsupported => Ok(graph),
                    built => built,
                }
            }
        })?;
        Ok(Self(graph.into()))
    }

    #[staticmethod]
    fn read_file(path: PathBuf, limits: &Limits<'_>) -> PyResult<Self> {
        run(limits, |call| {
            Ok(Self(explore::Graph::read_file(&path, call)?.into()))
        })
    }

    #[staticmethod]
    fn from_bytes(data: &[u8], limits: &Limits<'_>) -> PyResult<Self> {
        run(limits, |call| {
            Ok(Self(explore::Graph::read_from(data, call)?.into()))
        })
    }

    fn write_file(&self, path: PathBuf, limits: &Limits<'_>) -> PyResult<()> {
        run(limits, |call| self.0.write_file(&path, call))
    }

    fn to_bytes(&self, limits: &Limits<'_>) -> PyResult<Vec<u8>> {
        let mut bytes = Vec::new();
        run(limits, |call| self.0.write_to(&mut bytes, call))?;
        Ok(bytes)
    }

    fn to_aut(&self, limits: &Limits<'_>) -> PyResult<String> {
        run(limits, |call| written(|out| self.0.write_aut(out, call)))
    }

    fn net(&self) -> Net {
        Net(self.0.net().clone())
    }

    fn kind(&self) -> String {
        self.0.kind().to_string()
    }

    fn size(&self) -> (usize, usize) {
        (self.0.state_count(), self.0.edge_count())
    }

    fn is_complete(&self) -> bool {
        self.0.is_complete()
    }

    /// The limit that was met, and the same in words.
    fn stop(&self) -> Option<(&'static str, String)> {
        let stop = self.0.stop()?;
        let hinted = self.0.growth_hint().map(|hint| format!("{stop}; {hint}"));
        Some((stop_name(stop), hinted.unwrap_or_else(|| stop.to_string())))
    }

    fn ignored(&self) -> Vec<&'static str> {
        names::aspect_names(&self.0.ignored())
    }

    fn summary(&self) -> String {
        self.0.to_string()
    }

    fn is_expanded(&self, state: usize) -> PyResult<bool> {
        Ok(self.0.is_expanded(self.state(state)?))
    }

    fn marking<'py>(&self, py: Python<'py>, state: usize) -> PyResult<Bound<'py, PyDict>> {
        marking_dict(py, self.0.net(), self.0.marked_places(self.state(state)?))
    }

    fn values<'py>(&self, py: Python<'py>, state: usize) -> PyResult<Bound<'py, PyDict>> {
        values_dict(py, self.0.net(), &self.0.values(self.state(state)?))
    }

    fn clocks(&self, state: usize) -> PyResult<Vec<(&str, String)>> {
        let (net, clocks) = (self.0.net(), self.0.clocks(self.state(state)?).into_iter());
        Ok(Vec::from_iter(clocks.map(|(id, left)| {
            (net.transition_name(id), left.to_string())
        })))
    }

    fn firings(&self, state: usize) -> PyResult<Vec<(&str, String, u64)>> {
        let (net, all) = (self.0.net(), self.0.firings(self.state(state)?).into_iter());
        Ok(Vec::from_iter(all.map(|some| {
            (
                net.transition_name(some.transition),
                some.remaining.to_string(),
                some.count,
            )
        })))
    }

    fn successors(&self, state: usize) -> PyResult<Vec<Edge>> {
        let edges = self.0.successors(self.state(state)?);
        Ok(edges.map(|one| edge(&self.0, one)).collect())
    }

    fn predecessors(&self, py: Python<'_>, state: usize) -> PyResult<Vec<Edge>> {
        let state = self.state(state)?;
        Ok(py.detach(|| {
            self.0
                .predecessors(state)
                .map(|one| edge(&self.0, one))
                .collect()
        }))
    }

    fn path(&self, py: Python<'_>, source: usize, target: usize) -> PyResult<Option<Vec<Edge>>> {
        let (source, target) = (self.state(source)?, self.state(target)?);
        let path = py.detach(|| self.0.shortest_path_between(source, target));
        Ok(path.map(|path| path.into_iter().map(|one| edge(&self.0, one)).collect()))
    }

    fn deadlocks(&self, py: Python<'_>) -> Vec<usize> {
        py.detach(|| self.0.deadlocks().map(StateId::index).collect())
    }

    fn dead_transitions(&self, py: Python<'_>) -> Option<Vec<&str>> {
        let dead = py.detach(|| self.0.dead_transitions())?;
        Some(Vec::from_iter(
            dead.into_iter().map(|id| self.0.net().transition_name(id)),
        ))
    }

    fn components(&self, limits: &Limits<'_>) -> PyResult<Components> {
        run(limits, |call| {
            let found = self.0.components(call)?;
            let live = self
                .0
                .net()
                .transitions()
                .map(|id| found.is_live(id).to_bool());
            Ok((
                Vec::from_iter((0..found.count()).map(|index| numbers(found.states(index)))),
                found.terminal().collect(),
                found.home_states().map(numbers),
                live.collect(),
            ))
        })
    }

    fn satisfying(&self, formula: &str, limits: &Limits<'_>) -> PyResult<Vec<usize>> {
        run(limits, |call| {
            Ok(numbers(&self.0.satisfying(
                &Formula::parse(formula, self.0.net())?,
                call,
            )?))
        })
    }

    fn check(&self, questions: Vec<Question>, limits: &Limits<'_>) -> PyResult<Vec<Answered>> {
        let net = self.0.net();
        run_on(net, limits, |call| {
            let properties = properties(net, &questions, call)?;
            Ok(answered(net, &properties, &self.0.check(&properties, call)))
        })
    }

    fn tree(
        &self,
        start: usize,
        depth: Option<usize>,
        backward: bool,
        width: usize,
        labels: bool,
        limits: &Limits<'_>,
    ) -> PyResult<String> {
        let printer = Printer::new(&self.0)
            .start(self.state(start)?)
            .backward(backward);
        let printer = depth.into_iter().fold(printer, Printer::depth);
        run(limits, |call| {
            printer.width(width).labels(labels).text(call)
        })
    }

    fn draw(&self, look: Look, limits: &Limits<'_>) -> PyResult<String> {
        let net = self.0.net();
        run_on(net, limits, |call| {
            look.render(Picture::graph(&self.0), net, call)
        })
    }
}
