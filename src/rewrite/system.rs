//! Graph transformation systems and their builder.

use std::fmt;
use std::sync::Arc;

use super::hypergraph::{Hypergraph, Names};
use super::matching::Pattern;
use super::read::spelled;
use super::skeleton::{Edge, Skeleton};
use crate::base::id::define_id;
use crate::{Error, Result};

/// The most edges of a rule's left side or of a pattern. It bounds the recursion of matching.
pub(super) const MOST_MATCHED_EDGES: usize = 256;

define_id! {
    /// A rule of a [`System`].
    RuleId
}

/// A rule `left -> right`. Nodes of the same name are the same node, and no node is ever deleted.
#[derive(Clone, Debug)]
pub struct Rule {
    name: String,
    left: Hypergraph,
    right: Hypergraph,
    pub(super) needs: Pattern,
    /// The right side, whose nodes are the left side's and then the fresh ones.
    pub(super) makes: Skeleton,
}

impl Rule {
    /// The rule's name, which need not be unique.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The edges that the rule deletes.
    pub fn left(&self) -> &Hypergraph {
        &self.left
    }

    /// The edges that the rule adds. Nodes that only this side has are fresh.
    pub fn right(&self) -> &Hypergraph {
        &self.right
    }
}

/// The labels of a system, each with the number of nodes that its edges have.
#[derive(Clone, Debug, Default)]
pub(super) struct Labels {
    pub(super) names: Names,
    arities: Vec<usize>,
}

impl Labels {
    /// The graph's skeleton, in terms of these labels. `whose` names it in an error.
    fn adopt(&mut self, graph: &Hypergraph, whose: &str) -> Result<Skeleton> {
        let mut skeleton = graph.skeleton.clone();
        for (edge, named) in skeleton.edges.iter_mut().zip(graph.edges()) {
            let Edge { label, nodes } = edge;
            *label = self.names.number(named.label());
            self.arities.resize(self.names.list().len(), nodes.len());
            let (here, before) = (nodes.len(), self.arities[*label as usize]);
            if here != before {
                return Err(Error::invalid(format!(
                    "{whose}: `{}` has {here} nodes here but {before} elsewhere, \
                     and a label fixes the number of nodes",
                    named.label()
                )));
            }
        }
        Ok(skeleton)
    }

    fn pattern(&mut self, graph: &Hypergraph, whose: &str) -> Result<Pattern> {
        if graph.edges().len() > MOST_MATCHED_EDGES {
            return Err(Error::too_large(format!(
                "{whose} has more than {MOST_MATCHED_EDGES} edges to match"
            )));
        }
        Ok(Pattern::new(self.adopt(graph, whose)?))
    }

    fn error_pattern(&mut self, graph: &Hypergraph) -> Result<Pattern> {
        let whose = format!("pattern `{}`", graph.name());
        // Beside an attached node an isolated one asks for nothing, as the two may coincide.
        if !graph.nodes().is_empty() && graph.edges().all(|edge| edge.nodes().len() == 0) {
            return Err(Error::unsupported(format!(
                "{whose} has only isolated nodes, which the approximation does not see"
            )));
        }
        self.pattern(graph, &whose)
    }
}

#[derive(Clone, Debug, Default)]
struct Parts {
    name: String,
    labels: Labels,
    initial: Vec<Hypergraph>,
    starts: Vec<Skeleton>,
    rules: Vec<Rule>,
    patterns: Vec<Hypergraph>,
}

/// Initial graphs and rules, with any error patterns that came with them. Clones are cheap.
///
/// It prints in the text syntax that [`Reader`](super::Reader) reads.
#[derive(Clone, Debug)]
pub struct System(Arc<Parts>);

impl System {
    /// The system's name, which may be empty.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// One graph or more, each of which is analysed by itself.
    pub fn initial_graphs(&self) -> &[Hypergraph] {
        &self.0.initial
    }

    /// The rules, in the order of their ids.
    pub fn rules(&self) -> &[Rule] {
        &self.0.rules
    }

    /// The rule with an id. Panics if the system has none.
    pub fn rule(&self, rule: RuleId) -> &Rule {
        &self.0.rules[rule.index()]
    }

    /// The error patterns that were declared with the system.
    pub fn patterns(&self) -> &[Hypergraph] {
        &self.0.patterns
    }

    /// The labels of the initial graphs and the rules, in order of appearance.
    pub fn labels(&self) -> &[String] {
        self.0.labels.names.list()
    }

    pub(super) fn label_number(&self, label: &str) -> Result<u32> {
        let number = self.0.labels.names.find(label);
        number.ok_or_else(|| Error::invalid(format!("the system has no label `{label}`")))
    }

    pub(super) fn start(&self, position: usize) -> Result<&Skeleton> {
        let start = self.0.starts.get(position);
        start.ok_or_else(|| Error::invalid(format!("the system has no initial graph {position}")))
    }

    /// A graph of the system's labels, with numbered names for its nodes.
    pub(super) fn named(&self, skeleton: &Skeleton) -> Hypergraph {
        let mut graph = Hypergraph::new();
        for Edge { label, nodes } in &skeleton.edges {
            let names = nodes.iter().map(|node| format!("n{node}"));
            graph.add_edge(&self.labels()[*label as usize], names);
        }
        graph
    }

    /// Error patterns in terms of the system's labels. Other labels get numbers that no edge has.
    pub(super) fn compile(&self, patterns: &[Hypergraph]) -> Result<Vec<Pattern>> {
        let mut labels = self.0.labels.clone();
        patterns
            .iter()
            .map(|pattern| labels.error_pattern(pattern))
            .collect()
    }
}

impl fmt::Display for System {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |words: &[&str]| {
            let words: Vec<&str> = words
                .iter()
                .copied()
                .filter(|word| !word.is_empty())
                .collect();
            writeln!(f, "{}", words.join(" "))
        };
        line(&["version 1"])?;
        for graph in self.initial_graphs() {
            let name = (!graph.name().is_empty()).then(|| format!("{}:", spelled(graph.name())));
            line(&["initial", &name.unwrap_or_default(), &graph.to_string()])?;
        }
        for rule in self.rules() {
            line(&[
                &spelled(&rule.name),
                &rule.left.to_string(),
                "->",
                &rule.right.to_string(),
            ])?;
        }
        for pattern in self.patterns() {
            line(&["error", &spelled(pattern.name()), &pattern.to_string()])?;
        }
        Ok(())
    }
}

/// Collects the parts of a [`System`]. The first mistake is reported by [`Self::build`].
#[derive(Clone, Debug, Default)]
pub struct SystemBuilder {
    parts: Parts,
    mistake: Option<Error>,
}

impl SystemBuilder {
    /// A builder without graphs or rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the system.
    pub fn name(&mut self, name: &str) -> &mut Self {
        name.clone_into(&mut self.parts.name);
        self
    }

    /// Adds an initial graph.
    pub fn initial(&mut self, graph: &Hypergraph) -> &mut Self {
        let added = self.try_initial(graph);
        self.note(added)
    }

    /// Adds a rule. Its left side needs an edge, and an edge at each of its nodes.
    pub fn rule(&mut self, name: &str, left: &Hypergraph, right: &Hypergraph) -> &mut Self {
        let added = self.try_rule(name, left, right);
        self.note(added)
    }

    /// Adds an error pattern: a graph that should never be part of a reachable one.
    pub fn pattern(&mut self, pattern: &Hypergraph) -> &mut Self {
        self.parts.patterns.push(pattern.clone());
        self
    }

    /// The finished system.
    pub fn build(self) -> Result<System> {
        if let Some(mistake) = self.mistake {
            return Err(mistake);
        }
        if self.parts.initial.is_empty() {
            return Err(Error::unsupported(
                "the system has no initial graph, which the unfolding must start from",
            ));
        }
        let system = System(Arc::new(self.parts));
        system.compile(system.patterns())?;
        Ok(system)
    }

    fn note(&mut self, outcome: Result<()>) -> &mut Self {
        self.mistake = self.mistake.take().or(outcome.err());
        self
    }

    pub(super) fn try_initial(&mut self, graph: &Hypergraph) -> Result<()> {
        let start = self.parts.labels.adopt(graph, "the initial graph")?;
        self.parts.starts.push(start);
        self.parts.initial.push(graph.clone());
        Ok(())
    }

    pub(super) fn try_rule(
        &mut self,
        name: &str,
        left: &Hypergraph,
        right: &Hypergraph,
    ) -> Result<()> {
        if left.edges().len() == 0 {
            return Err(outside_the_theory(name, "its left side has no edge"));
        }
        if let Some(node) = left.skeleton.isolated_node() {
            let why = format!(
                "no edge of its left side is attached to node `{}`",
                left.nodes()[node]
            );
            return Err(outside_the_theory(name, &why));
        }
        let whose = format!("rule `{name}`");
        let needs = self.parts.labels.pattern(left, &whose)?;
        let made = self.parts.labels.adopt(right, &whose)?;
        let mut nodes = left.nodes.clone();
        let images: Vec<u32> = right
            .nodes()
            .iter()
            .map(|node| nodes.number(node))
            .collect();
        self.parts.rules.push(Rule {
            name: name.to_owned(),
            left: left.clone(),
            right: right.clone(),
            needs,
            makes: Skeleton {
                node_count: nodes.list().len(),
                edges: made.edges.iter().map(|edge| edge.mapped(&images)).collect(),
            },
        });
        Ok(())
    }
}

/// The refusal of a rule that the approximated unfolding is not defined for.
pub(super) fn outside_the_theory(rule: &str, why: &str) -> Error {
    Error::unsupported(format!("rule `{rule}` cannot be approximated: {why}"))
}
