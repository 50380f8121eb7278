//! `placet timed`: the exact measures of a timed net.

use std::fmt::Write;
use std::path::PathBuf;

use placet::explore::Graph;
use placet::net::Net;
use placet::render::Picture;
use placet::timed::{Analyser, DecisionGraph, Measure, Performance, Precision, TimedExplorer};
use placet::{Error, ErrorKind, Result};
use serde_json::{Map, Value, json};

use super::sweep::Sweep;
use crate::graphs::{marking_json, marking_text};
use crate::input::{Model, NetInput, add_ignored};
use crate::limits::{DEFAULT_TIMED_STATES, Run};
use crate::measures::{Table, significant};
use crate::output::{Status, fields_text, with_named_trace};
use crate::pictures::PictureFormat;

/// Longer fractions are left to `--json`.
const LONGEST_FRACTION: usize = 24;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    net: NetInput,
    /// Build the decision graph without keeping, or counting, the states between its nodes
    #[arg(long)]
    direct: bool,
    /// Compute exact fractions at any cost
    #[arg(long, conflicts_with = "approximate")]
    exact: bool,
    /// Compute in floating point
    #[arg(long)]
    approximate: bool,
    /// Build the graphs, and compute no measure
    #[arg(long, conflicts_with = "sweep")]
    graph_only: bool,
    /// List the edges of the decision graph
    #[arg(long, conflicts_with = "sweep")]
    edges: bool,
    /// Draw the decision graph as SVG, or as DOT if the name ends in .dot
    #[arg(long, value_name = "FILE", conflicts_with = "sweep")]
    picture: Option<PathBuf>,
    #[command(flatten)]
    sweep: Sweep,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let precision = match (self.exact, self.approximate) {
            (true, _) => Precision::Exact,
            (_, true) => Precision::Approximate,
            _ => Precision::Automatic,
        };
        if let Some(status) = self.sweep.run(&self.net, precision, run)? {
            return Ok(status);
        }
        let (net, saved) = match self.net.read_model(run)? {
            Model::Net(net) => (net, None),
            Model::Graph(graph) => (graph.net().clone(), Some(*graph)),
        };
        let (mut json, mut tables) = (json!({ "outcome": "complete" }), String::new());
        add_ignored(&mut json, net.dropped());
        let decisions = self.decision_graph(&net, saved, run, &mut json);
        let status = match decisions
            .and_then(|graph| self.analyse(&graph, precision, run, &mut json, &mut tables))
        {
            Ok(()) => Status::Answered,
            Err(error) if matches!(error.kind(), ErrorKind::Stopped(_)) => {
                (json["outcome"], json["reason"]) = ("stopped".into(), error.to_string().into());
                Status::Unknown
            }
            Err(error) => return Err(with_named_trace(error, &net)),
        };
        let is_flat = |value: &Value| {
            !value.is_object() && value.get(0).is_none_or(Value::is_string) && *value != json!([])
        };
        let summary = json
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, value)| is_flat(value));
        let summary = Map::from_iter(summary.map(|(key, value)| (key.clone(), value.clone())));
        run.print(&json, &(fields_text(&summary.into()) + &tables))?;
        Ok(status)
    }

    fn analyse(
        &self,
        decisions: &DecisionGraph,
        precision: Precision,
        run: &Run,
        json: &mut Value,
        text: &mut String,
    ) -> Result<()> {
        json["decisions"] = decisions.decision_count().into();
        if let Some(path) = &self.picture {
            let format = PictureFormat::of(path).unwrap_or(PictureFormat::Svg);
            format.save(&Picture::decision_graph(decisions), path, &run.budget)?;
        }
        let analyser = Analyser::new(decisions).precision(precision);
        let performance = (!self.graph_only)
            .then(|| analyser.solve(&run.budget))
            .transpose()?;
        if let Some(performance) = &performance {
            add_measures(decisions.net(), performance, json, text)?;
            add_dead_states(decisions, performance, json, text);
        }
        if self.edges {
            add_edges(decisions, performance.as_ref(), json, text);
        }
        Ok(())
    }

    fn decision_graph(
        &self,
        net: &Net,
        saved: Option<Graph>,
        run: &Run,
        json: &mut Value,
    ) -> Result<DecisionGraph> {
        let (explorer, budget) = (
            TimedExplorer::new(net),
            run.budget_or_states(DEFAULT_TIMED_STATES),
        );
        if self.direct && saved.is_none() {
            return explorer.decision_graph(&budget);
        }
        let graph = saved.map_or_else(|| explorer.graph(&budget), Ok)?;
        json["states"] = graph.state_count().to_string().into();
        json["edges"] = graph.edge_count().to_string().into();
        if let Some(stop) = graph.stop() {
            let message = format!("{stop}; {}", graph.growth_hint().unwrap_or_default());
            return Err(Error::new(ErrorKind::Stopped(stop), message));
        }
        json["deadlocks"] = graph.deadlocks().count().to_string().into();
        DecisionGraph::new(&graph, &run.budget)
    }
}

/// A decimal, followed by the fraction if that is short and says more.
fn cell(measure: &Measure) -> String {
    let decimal = significant(measure.value());
    match measure
        .exact()
        .filter(|exact| exact.to_decimal() != decimal)
        .map(ToString::to_string)
    {
        Some(fraction) if fraction.len() <= LONGEST_FRACTION => format!("{decimal} ({fraction})"),
        _ => decimal,
    }
}

fn add_measures(
    net: &Net,
    performance: &Performance,
    json: &mut Value,
    text: &mut String,
) -> Result<()> {
    json["exact"] = performance.is_exact().into();
    if let Some(residual) = performance.residual() {
        json["residual"] = residual.into();
    }
    let measures = crate::measures::Measures {
        throughput: &|id| performance.throughput(id),
        utilisation: &|id| performance.utilisation(id),
        mean_tokens: &|id| performance.mean_tokens(id),
    };
    measures.add(
        net,
        "ms",
        (json, |measure| measure.to_string().into()),
        (text, |measure| cell(measure)),
    )
}

fn add_dead_states(
    graph: &DecisionGraph,
    performance: &Performance,
    json: &mut Value,
    text: &mut String,
) {
    let (mut list, mut table) = (
        Vec::new(),
        Table::new(&["dead state", "probability", "mean time (ms)", "marking"]),
    );
    for dead in performance.dead_states() {
        let marking = graph.marking(dead.node);
        table.row([
            dead.node.index().to_string(),
            cell(&dead.probability),
            cell(&dead.mean_time),
            marking_text(&marking, graph.net()),
        ]);
        list.push(json!({
            "node": dead.node.index(),
            "marking": marking_json(&marking, graph.net()),
            "probability": dead.probability.to_string(),
            "mean_time": dead.mean_time.to_string(),
        }));
    }
    json["dead_states"] = list.into();
    let _ = write!(text, "{table}");
}

fn add_edges(
    graph: &DecisionGraph,
    performance: Option<&Performance>,
    json: &mut Value,
    text: &mut String,
) {
    let (mut list, mut table) = (
        Vec::new(),
        Table::new(&[
            "from",
            "to",
            "probability",
            "delay (ms)",
            "share of time",
            "fires",
        ]),
    );
    for edge in graph.edges() {
        let fires: Vec<&str> = edge
            .firings()
            .iter()
            .map(|&id| graph.net().transition_name(id))
            .collect();
        let share = performance.and_then(|performance| performance.time_share(edge.index()).ok());
        let (from, to, probability, delay) = (
            edge.source().index(),
            edge.target().index(),
            edge.probability(),
            edge.delay(),
        );
        let share_text = share.map_or("-".to_owned(), |share| significant(share.value()));
        table.row([
            from.to_string(),
            to.to_string(),
            probability.to_decimal(),
            delay.to_decimal(),
            share_text,
            fires.join(" "),
        ]);
        list.push(json!({
            "from": from,
            "to": to,
            "probability": probability.to_string(),
            "delay": delay.to_string(),
            "time_share": share.map(ToString::to_string),
            "fires": fires,
        }));
    }
    json["decision_edges"] = list.into();
    let _ = write!(text, "{table}");
}
