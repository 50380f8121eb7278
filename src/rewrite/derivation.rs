//! The plain rewriting step, written from the named graphs alone so that it can check the search.

use super::{Hypergraph, RuleId, System};
use crate::{Error, ErrorKind, Result};

/// One application of a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The rule.
    pub rule: RuleId,
    /// For each edge of the rule's left side, the position of its image in the graph before.
    pub edges: Vec<usize>,
}

/// A replayed rewriting sequence from an initial graph to a graph that contains a pattern.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Derivation {
    steps: Vec<Step>,
    result: Hypergraph,
    found: Vec<usize>,
}

impl Derivation {
    /// A search's claim, once plain rewriting confirms it.
    pub(super) fn replay(
        system: &System,
        initial: usize,
        steps: Vec<Step>,
        pattern: &Hypergraph,
        found: Vec<usize>,
    ) -> Result<Self> {
        let start = system.initial_graphs()[initial].clone();
        let rewrite = |graph, step: &Step| system.rewrite(&graph, step.rule, &step.edges);
        match steps.iter().try_fold(start, rewrite) {
            Ok(result) if node_images(pattern, &result, &found).is_some() => Ok(Self {
                steps,
                result,
                found,
            }),
            _ => Err(Error::internal("a rewriting sequence did not replay")),
        }
    }

    /// The steps in order. [`System::rewrite`] gives the graphs between them.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The graph that the steps lead to.
    pub fn result(&self) -> &Hypergraph {
        &self.result
    }

    /// For each edge of the pattern, the position of its image in [`Self::result`].
    pub fn found(&self) -> &[usize] {
        &self.found
    }
}

impl System {
    /// Applies a rule to `graph`, with the rule's left edges matched to those at positions `edges`.
    ///
    /// The edges that stay keep their order, and the new ones follow. Fresh nodes get numbered names.
    pub fn rewrite(&self, graph: &Hypergraph, rule: RuleId, edges: &[usize]) -> Result<Hypergraph> {
        let Some(rule) = self.rules().get(rule.index()) else {
            return Err(Error::invalid(format!(
                "the system has no rule {}",
                rule.index()
            )));
        };
        let Some(images) = node_images(rule.left(), graph, edges) else {
            let message = format!("rule `{}` does not match these edges", rule.name());
            return Err(Error::new(ErrorKind::NotEnabled, message));
        };
        let mut result = Hypergraph::new();
        for node in graph.nodes() {
            result.add_node(node);
        }
        for (_, edge) in graph
            .edges()
            .enumerate()
            .filter(|(at, _)| !edges.contains(at))
        {
            result.add_edge(edge.label(), edge.node_names());
        }
        let mut names = Vec::new();
        for node in rule.right().nodes() {
            let kept = rule
                .left()
                .nodes
                .find(node)
                .and_then(|left| images[left as usize]);
            let name = kept.map_or_else(
                || fresh_name(&result, node),
                |image| graph.nodes()[image].clone(),
            );
            result.add_node(&name);
            names.push(name);
        }
        for edge in rule.right().edges() {
            result.add_edge(edge.label(), edge.nodes().map(|node| &names[node]));
        }
        Ok(result)
    }
}

fn fresh_name(graph: &Hypergraph, stem: &str) -> String {
    let mut name = format!("{stem}{}", graph.nodes().len());
    while graph.nodes.find(&name).is_some() {
        name.push('\'');
    }
    name
}

/// Where the attached nodes of `part` go, if sending its edges to `edges` of `graph` is a match.
fn node_images(
    part: &Hypergraph,
    graph: &Hypergraph,
    edges: &[usize],
) -> Option<Vec<Option<usize>>> {
    if edges.len() != part.edges().len() {
        return None;
    }
    let mut images = vec![None; part.nodes().len()];
    for (position, edge) in part.edges().enumerate() {
        let image = graph.edge(edges[position])?;
        let fits = !edges[..position].contains(&edges[position])
            && (edge.label(), edge.nodes().len()) == (image.label(), image.nodes().len())
            && (edge.nodes().zip(image.nodes()))
                .all(|(node, image)| *images[node].get_or_insert(image) == image);
        if !fits {
            return None;
        }
    }
    Some(images)
}
