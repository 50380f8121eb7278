//! State spaces: their figures, kept graphs, coverability sets and prefixes.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::{Value, json};

use super::text::{marking_json, marking_text};
use super::{Report, add_witness, count_json};
use crate::base::Budget;
use crate::engines::unfold::{MergedProcess, Prefix};
use crate::graph::{Components, Graph, GraphKind};
use crate::logic::summary::{Outcome, Summary};
use crate::net::{Aspect, Net, OMEGA};
use crate::render::Printer;
use crate::{PlaceId, Result, TransitionId};

impl Report {
    /// The figures of a state space, as `placet states` prints them.
    pub fn states(net: &Net, summary: &Summary) -> Self {
        let mut report = Self::complete();
        report.set("states", summary.states.to_string());
        report.set("edges", summary.edges.to_string());
        report.set("deadlocks", summary.deadlocks.to_string());
        report.set("max_in_place", summary.max_in_place);
        report.set("max_per_marking", count_json(&summary.max_per_marking));
        if let Some(nodes) = summary.nodes {
            report.set("nodes", nodes);
        }
        match &summary.outcome {
            Outcome::Complete => {}
            Outcome::Stopped(stop) => report.set_stop(Some(stop)),
            Outcome::Unbounded(pump) => {
                let growing = pump.places().iter().map(|&place| net.place_name(place));
                report.set("outcome", "unbounded");
                report.set("growing", Value::from_iter(growing));
                report.set("witness", pump.trace().text(net));
                add_witness(&mut report.json, pump.trace(), net);
            }
        }
        report.add_ignored(net);
        report
    }

    /// The same figures for the states of a graph, as `placet states --variables` prints them.
    pub fn states_of_graph(graph: &Graph) -> Self {
        let (mut report, mut in_place, mut per_marking) = (Self::complete(), 0, 0);
        for state in graph.states() {
            let mut total = 0;
            for (_, tokens) in graph.marked(state) {
                (in_place, total) = (tokens.max(in_place), total + u128::from(tokens));
            }
            per_marking = total.max(per_marking);
        }
        report.set_size(graph);
        report.set("deadlocks", graph.deadlocks().count().to_string());
        report.set("max_in_place", in_place);
        report.set("max_per_marking", count_json(&per_marking.into()));
        report.set_stop(stop_with_hint(graph));
        report.add_ignored_by(graph);
        report
    }

    /// A graph's kind and size, as `placet graph` prints them.
    pub fn graph(graph: &Graph) -> Self {
        let mut report = Self::outline(graph);
        report.set("deadlocks", graph.deadlocks().count().to_string());
        report.add_ignored_by(graph);
        report
    }

    /// A graph's kind and size with the text of `printer`, as `placet print` prints them.
    pub fn printout(printer: &Printer<'_>, budget: &Budget) -> Result<Self> {
        let mut report = Self::outline(printer.graph);
        report.is_answered = printer.is_covered(budget)?;
        report.text = printer.text(budget)?;
        report.json["text"] = report.text.as_str().into();
        report.add_ignored_by(printer.graph);
        report.fields.clear();
        Ok(report)
    }

    /// Adds the components of `graph`, its home states, and its dead and its live transitions.
    pub fn add_components(&mut self, graph: &Graph, components: &Components) {
        let net = graph.net();
        let names = |transitions: Option<Vec<TransitionId>>| match transitions {
            Some(known) => known.iter().map(|&id| net.transition_name(id)).collect(),
            None => json!("unknown"),
        };
        let verdict = |id| Some(components.is_live(id).to_bool()?.then_some(id));
        let live: Option<Vec<_>> = net.transitions().map(verdict).collect();
        let live = live.map(|live| live.into_iter().flatten().collect());
        let home = components.home_states().map(|home| home.len().to_string());
        self.set("components", components.count().to_string());
        self.set(
            "terminal_components",
            components.terminal().len().to_string(),
        );
        self.set("home_states", home.as_deref().unwrap_or("unknown"));
        self.set("dead_transitions", names(graph.dead_transitions()));
        self.set("live_transitions", names(live));
    }

    /// A minimal coverability set, as `placet coverability` prints it.
    pub fn coverability_set(net: &Net, markings: &[Vec<(PlaceId, u64)>]) -> Self {
        let mut report = Self::new();
        let entries = markings.iter().flatten();
        let unbounded = entries.filter(|&&(_, tokens)| tokens == OMEGA);
        let unbounded = BTreeSet::from_iter(unbounded.map(|&(place, _)| place));
        report.json["unbounded"] = unbounded
            .iter()
            .map(|&place| net.place_name(place))
            .collect();
        for marking in markings {
            report.text += &(marking_text(net, marking.iter().copied()) + "\n");
        }
        report.add_ignored(net);
        let listed = markings
            .iter()
            .map(|marking| marking_json(net, marking.iter().copied()));
        report.add_list("markings", listed);
        report
    }

    /// The size of an unfolding's prefix, as `placet unfold` prints it.
    pub fn prefix(net: &Net, prefix: &Prefix) -> Self {
        let mut report = Self::complete();
        report.set("events", prefix.events().len());
        report.set("conditions", prefix.conditions().len());
        report.set("histories", prefix.histories().len());
        report.set("cutoffs", prefix.cutoff_count());
        report.set_stop(prefix.stop());
        report.add_ignored(net);
        report
    }

    /// The size of a merged process, and that of its prefix if it has one, as `placet unfold --merge`
    /// prints them.
    pub fn merged(net: &Net, process: &MergedProcess) -> Self {
        let mut report = Self::complete();
        let method = if process.is_direct() {
            "direct"
        } else {
            "prefix"
        };
        report.set("method", method);
        let keys = ["events", "conditions", "histories", "cutoffs"];
        for (key, count) in keys
            .into_iter()
            .zip(process.prefix_size().into_iter().flatten())
        {
            report.set(key, count);
        }
        report.set("merged_events", process.events().len());
        report.set("merged_conditions", process.conditions().len());
        report.set("merged_cutoffs", process.cutoff_count());
        report.set_stop(process.stop());
        report.add_ignored(net);
        report
    }

    /// What every result that rests on a graph says of it.
    pub(super) fn outline(graph: &Graph) -> Self {
        let mut report = Self::new();
        report.is_answered = graph.is_complete();
        report.set("kind", graph.kind().to_string());
        report.set("extent", extent(graph));
        report.set_size(graph);
        if let Some(stop) = graph.stop() {
            report.set("reason", stop.to_string());
        }
        report
    }

    pub(super) fn add_ignored_by(&mut self, graph: &Graph) {
        self.add_ignored(&graph.net().without(&graph.ignored()));
    }

    pub(super) fn set_size(&mut self, graph: &Graph) {
        self.set("states", graph.state_count().to_string());
        self.set("edges", graph.edge_count().to_string());
    }
}

/// Why a graph is partial, and what grew in it.
pub(super) fn stop_with_hint(graph: &Graph) -> Option<String> {
    let stop = graph.stop()?;
    let hinted = graph.growth_hint().map(|hint| format!("{stop}; {hint}"));
    Some(hinted.unwrap_or_else(|| stop.to_string()))
}

fn extent(graph: &Graph) -> &'static str {
    if graph.is_complete() {
        "complete"
    } else {
        "partial"
    }
}

impl Graph {
    /// What the model has, and the graph leaves out.
    pub fn ignored(&self) -> Vec<Aspect> {
        let net = self.net();
        match self.kind() {
            GraphKind::Timed | GraphKind::Interpreted => net.dropped().to_vec(),
            _ => net.with_markings_only().dropped().to_vec(),
        }
    }
}

/// The graph's kind and size in one line, with what it ignores and why it is partial.
impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (extent, kind) = (extent(self), self.kind());
        let (states, edges) = (self.state_count(), self.edge_count());
        write!(
            f,
            "{extent} {kind} graph of {states} states and {edges} edges"
        )?;
        for aspect in self.ignored() {
            write!(f, ", ignoring {aspect}")?;
        }
        self.stop().map_or(Ok(()), |stop| write!(f, "; {stop}"))
    }
}
