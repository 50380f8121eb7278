//! Graph transformation systems and their Petri graphs.

use std::path::PathBuf;

use placet::render::Picture;
use placet::report::Report;
use placet::rewrite::{self, Approximator, Certificate, Hypergraph, Method, Reader, SystemBuilder};
use pyo3::prelude::*;

use crate::call::{Limits, Shown, raise, run, shown};
use crate::names::{choice, written};
use crate::net::Net;
use crate::pictures::Look;

/// A hypergraph's name, its nodes, and its edges with their labels and nodes.
type Plain = (String, Vec<String>, Vec<(String, Vec<String>)>);

fn plain(graph: &Hypergraph) -> Plain {
    let edges = graph.edges().map(|edge| {
        (
            edge.label().to_owned(),
            edge.node_names().map(str::to_owned).collect(),
        )
    });
    (
        graph.name().to_owned(),
        graph.nodes().to_vec(),
        edges.collect(),
    )
}

fn hypergraph((name, nodes, edges): &Plain) -> Hypergraph {
    let mut graph = Hypergraph::named(name);
    for node in nodes {
        graph.add_node(node);
    }
    for (label, nodes) in edges {
        graph.add_edge(label, nodes);
    }
    graph
}

#[pyfunction]
pub(crate) fn parse_hypergraph(text: &str) -> PyResult<Plain> {
    Ok(plain(&text.parse().map_err(raise)?))
}

#[pyfunction]
pub(crate) fn hypergraph_text(graph: Plain) -> String {
    hypergraph(&graph).to_string()
}

#[pyfunction]
pub(crate) fn read_patterns(path: PathBuf, limits: &Limits<'_>) -> PyResult<Vec<Plain>> {
    run(limits, |call| {
        Ok(Reader::new()
            .read_patterns_file(&path, call)?
            .iter()
            .map(plain)
            .collect())
    })
}

#[pyclass(frozen, module = "placet._native")]
pub(crate) struct System(rewrite::System);

#[pymethods]
impl System {
    #[new]
    fn new(
        name: &str,
        initial: Vec<Plain>,
        rules: Vec<(String, Plain, Plain)>,
        patterns: Vec<Plain>,
    ) -> PyResult<Self> {
        let mut builder = SystemBuilder::new();
        builder.name(name);
        for graph in &initial {
            builder.initial(&hypergraph(graph));
        }
        for (name, left, right) in &rules {
            builder.rule(name, &hypergraph(left), &hypergraph(right));
        }
        for pattern in &patterns {
            builder.pattern(&hypergraph(pattern));
        }
        builder.build().map(Self).map_err(raise)
    }

    #[staticmethod]
    fn read_file(path: PathBuf, limits: &Limits<'_>) -> PyResult<Self> {
        run(limits, |call| Reader::new().read_file(&path, call)).map(Self)
    }

    #[staticmethod]
    fn read_bytes(data: &[u8], limits: &Limits<'_>) -> PyResult<Self> {
        run(limits, |call| Reader::new().read_bytes(data, call)).map(Self)
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    fn labels(&self) -> Vec<String> {
        self.0.labels().to_vec()
    }

    fn initial_graphs(&self) -> Vec<Plain> {
        self.0.initial_graphs().iter().map(plain).collect()
    }

    fn rules(&self) -> Vec<(&str, Plain, Plain)> {
        let rules = self.0.rules().iter();
        Vec::from_iter(rules.map(|rule| (rule.name(), plain(rule.left()), plain(rule.right()))))
    }

    fn patterns(&self) -> Vec<Plain> {
        self.0.patterns().iter().map(plain).collect()
    }

    fn check(
        &self,
        start: usize,
        patterns: Vec<Plain>,
        method: &str,
        depth: Option<usize>,
        search_effort: Option<usize>,
        limits: &Limits<'_>,
    ) -> PyResult<(Shown, Findings)> {
        let methods = [
            ("automatic", Method::Automatic),
            ("deepen", Method::Deepen),
            ("refine", Method::Refine),
            ("backward", Method::Backward),
        ];
        run(limits, |call| {
            let method = choice("method", method, &methods)?;
            let mut approximator = Approximator::new(&self.0).initial(start).method(method);
            approximator = depth.into_iter().fold(approximator, Approximator::depth);
            approximator = search_effort
                .into_iter()
                .fold(approximator, Approximator::search_effort);
            let patterns = Vec::from_iter(patterns.iter().map(hypergraph));
            let found = approximator.check(&patterns, call)?;
            let report = Report::findings(&self.0, start, &patterns, &found)?;
            Ok((shown(&report), Findings(found)))
        })
    }

    fn certify(&self, text: &str, limits: &Limits<'_>) -> PyResult<Shown> {
        run(limits, |call| {
            let certificate = Certificate::parse(text, &self.0, call)?;
            Ok(shown(&Report::graph_certificate(
                &certificate,
                &certificate.check(call),
            )))
        })
    }

    fn unfold(&self, start: usize, depth: usize, limits: &Limits<'_>) -> PyResult<PetriGraph> {
        let approximator = Approximator::new(&self.0).initial(start).depth(depth);
        run(limits, |call| approximator.unfold(call)).map(PetriGraph)
    }
}

#[pyclass(frozen, module = "placet._native")]
pub(crate) struct Findings(rewrite::Report);

#[pymethods]
impl Findings {
    /// There is none if it would make no claim.
    fn certificate(&self, limits: &Limits<'_>) -> PyResult<Option<String>> {
        run(limits, |call| {
            let certificate = self.0.certificate(call)?;
            let has_claims = certificate.claims().next().is_some();
            Ok(has_claims.then(|| certificate.to_string()))
        })
    }
}

#[pyclass(frozen, module = "placet._native")]
pub(crate) struct PetriGraph(rewrite::PetriGraph);

#[pymethods]
impl PetriGraph {
    fn net(&self) -> Net {
        Net(self.0.net().clone())
    }

    /// The label and the nodes of each place.
    fn edges(&self) -> Vec<(&str, Vec<usize>)> {
        let describe = |place| (self.0.label(place), self.0.nodes(place).collect());
        self.0.net().places().map(describe).collect()
    }

    fn node_count(&self) -> usize {
        self.0.node_count()
    }

    fn bounds(&self, sums: Vec<Vec<String>>, limits: &Limits<'_>) -> PyResult<Vec<Option<String>>> {
        run(limits, |call| {
            let bounds = self.0.bounds(call)?;
            call.map("bounds", &sums, |labels| {
                Ok(bounds.of(labels)?.map(|bound| bound.to_string()))
            })
        })
    }

    fn meetings(&self, label: &str, position: Option<usize>) -> PyResult<Vec<&str>> {
        let labels = match position {
            Some(position) => self.0.labels_meeting_at(label, position),
            None => self.0.labels_meeting(label),
        };
        labels.map_err(raise)
    }

    fn to_gxl(&self, limits: &Limits<'_>) -> PyResult<String> {
        run(limits, |call| written(|out| self.0.write_gxl(out, call)))
    }

    fn draw(&self, transitions: bool, look: Look, limits: &Limits<'_>) -> PyResult<String> {
        run(limits, |call| {
            let picture = match transitions {
                true => Picture::petri_graph(&self.0),
                false => Picture::hypergraph(&self.0),
            };
            look.render(picture, self.0.net(), call)
        })
    }
}
