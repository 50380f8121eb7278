//! What a query gives back.

use super::Value;
use super::machine::Evidence;
use crate::base::Meter;
use crate::graph::{Edge, Graph, GraphKind};
use crate::net::Trace;
use crate::{ErrorKind, Result};

/// The value of one expression, and what decided it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Reply {
    text: String,
    value: Value,
    evidence: Evidence,
    path: Option<Vec<Edge>>,
    witness: Option<Trace>,
}

impl Reply {
    pub(super) fn new(
        text: &str,
        value: Value,
        mut evidence: Evidence,
        graph: &Graph,
        meter: &Meter,
    ) -> Result<Self> {
        evidence.reverse();
        let elements = evidence.iter().map(|(_, element)| element);
        let end = elements.chain([&value]).find_map(|element| match *element {
            Value::State(state) => Some((state, None)),
            Value::Edge(index) => Some(graph.edge(index)).map(|edge| (edge.source, Some(edge))),
            _ => None,
        });
        let mut path = None;
        if let Some((state, last)) = end {
            path = graph.path_to_any(&|other| other == state, meter)?;
            path.iter_mut().for_each(|path| path.extend(last));
        }
        let witness = path.as_ref().map(|path| witness(graph, path, meter));
        Ok(Self {
            text: text.to_owned(),
            value,
            evidence,
            witness: witness.transpose()?.flatten(),
            path,
        })
    }

    /// The expression as it was written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its value.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The variables and elements, outermost first, for which a `forall` failed, an `exists`
    /// succeeded, or a `min` or `max` was reached.
    pub fn bindings(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.evidence
            .iter()
            .map(|(name, element)| (&**name, element))
    }

    /// A shortest path to the first state or edge among the bindings, or else to the value.
    pub fn path(&self) -> Option<&[Edge]> {
        self.path.as_deref()
    }

    /// Replayed firings for [`Self::path`]. In a coverability graph they repeat the loops that
    /// supply the tokens which the path takes from ω. A timed graph gives none.
    pub fn witness(&self) -> Option<&Trace> {
        self.witness.as_ref()
    }
}

fn witness(graph: &Graph, path: &[Edge], meter: &Meter) -> Result<Option<Trace>> {
    match graph.kind() {
        GraphKind::Timed => Ok(None),
        GraphKind::Coverability => match graph.pumped_steps(path, 1, meter) {
            Err(error) if error.kind() == ErrorKind::TooLarge => Ok(None),
            steps => graph.net().witness(steps?, |_| true).map(Some),
        },
        _ => graph.replayed(path, None).map(Some),
    }
}
