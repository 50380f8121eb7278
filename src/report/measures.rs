//! The long-run measures of a timed net, exact or estimated.

use serde_json::{Value, json};

use super::Report;
use super::states::stop_with_hint;
use super::text::{marking_json, marking_text, section, significant};
use crate::graph::Graph;
use crate::net::Net;
use crate::timed::{DecisionGraph, Estimate, Measure, Performance, Statistics};
use crate::{PlaceId, Result, TransitionId};

/// Longer fractions are left to the JSON.
const LONGEST_FRACTION: usize = 24;

impl Report {
    /// The start of what `placet timed` prints: the size of the net's timed graph, if one was
    /// built. Go on with [`Self::add_decisions`].
    pub fn timed(net: &Net, graph: Option<&Graph>) -> Self {
        let mut report = Self::complete();
        report.add_ignored(net);
        if let Some(graph) = graph {
            report.set_size(graph);
            report.set_stop(stop_with_hint(graph));
            if graph.is_complete() {
                report.set("deadlocks", graph.deadlocks().count().to_string());
            }
        }
        report
    }

    /// Adds the size of a decision graph, its measures if they were computed, and on request its
    /// edges.
    pub fn add_decisions(
        &mut self,
        graph: &DecisionGraph,
        performance: Option<&Performance>,
        with_edges: bool,
    ) -> Result<()> {
        self.set("decisions", graph.decision_count());
        if let Some(performance) = performance {
            self.set("exact", performance.is_exact());
            if let Some(residual) = performance.residual() {
                self.set("residual", residual);
            }
            self.add_measures(
                graph.net(),
                "ms",
                |id| Ok([performance.throughput(id)?, performance.utilisation(id)?]),
                |id| performance.mean_tokens(id),
                |measure| measure.to_string().into(),
                cell,
            )?;
            self.add_dead_states(graph, performance);
        }
        if with_edges {
            self.add_edges(graph, performance);
        }
        Ok(())
    }

    /// The statistics of random runs, as `placet simulate` prints them. `confidence` is the level
    /// that the simulator was given. If the runs were too short to measure, a note says so.
    pub fn statistics(net: &Net, statistics: &Statistics, confidence: f64) -> Self {
        let mut report = Self::complete();
        let unit = if statistics.is_by_steps() {
            "step"
        } else {
            "ms"
        };
        let duration = statistics.duration();
        report.set("runs", statistics.runs());
        report.set("dead_runs", statistics.dead_runs());
        report.set("firings", statistics.firings());
        report.set("unit", unit);
        report.set_shown("duration", estimate_json(duration), estimate_cell(duration));
        if statistics.runs() > 1 {
            report.set("confidence", confidence);
        }
        report.set_stop(statistics.stop());
        report.add_ignored(net);
        let measured = report.add_measures(
            net,
            unit,
            |id| Ok([statistics.throughput(id)?, statistics.utilisation(id)?]),
            |id| statistics.mean_tokens(id),
            estimate_json,
            estimate_cell,
        );
        report
            .notes
            .extend(measured.err().map(|error| error.message().to_owned()));
        report
    }

    fn add_measures<T: Copy>(
        &mut self,
        net: &Net,
        unit: &str,
        throughput_and_utilisation: impl Fn(TransitionId) -> Result<[T; 2]>,
        mean_tokens: impl Fn(PlaceId) -> Result<T>,
        to_json: impl Fn(T) -> Value,
        to_cell: impl Fn(T) -> String,
    ) -> Result<()> {
        let transitions = net.transitions().map(throughput_and_utilisation);
        let transitions: Vec<[T; 2]> = transitions.collect::<Result<_>>()?;
        let places: Vec<T> = net.places().map(mean_tokens).collect::<Result<_>>()?;
        for (column, key) in ["throughput", "utilisation"].into_iter().enumerate() {
            let named = net.transitions().map(|id| net.transition_name(id));
            let figures = transitions.iter().map(|figures| to_json(figures[column]));
            self.add_object(key, named.zip(figures));
        }
        let named = net.places().map(|id| net.place_name(id));
        self.add_object(
            "mean_tokens",
            named.zip(places.iter().copied().map(to_json)),
        );
        let rate = format!("throughput (per {unit})");
        let row = |(id, [rate, busy]): (_, [T; 2])| {
            vec![
                net.transition_name(id).to_owned(),
                to_cell(rate),
                to_cell(busy),
            ]
        };
        let rows = net.transitions().zip(transitions).map(row).collect();
        self.text += &section(&["transition", &rate, "utilisation"], rows);
        let row = |(id, tokens)| vec![net.place_name(id).to_owned(), to_cell(tokens)];
        let rows = net.places().zip(places).map(row).collect();
        self.text += &section(&["place", "mean tokens"], rows);
        Ok(())
    }

    fn add_dead_states(&mut self, graph: &DecisionGraph, performance: &Performance) {
        let mut rows = Vec::new();
        let list = performance.dead_states().iter().map(|dead| {
            let marked = || graph.marked_places(dead.node);
            rows.push(vec![
                dead.node.index().to_string(),
                cell(&dead.probability),
                cell(&dead.mean_time),
                marking_text(graph.net(), marked()),
            ]);
            json!({
                "node": dead.node.index(),
                "marking": marking_json(graph.net(), marked()),
                "probability": dead.probability.to_string(),
                "mean_time": dead.mean_time.to_string(),
            })
        });
        self.add_list("dead_states", list);
        self.text += &section(
            &["dead state", "probability", "mean time (ms)", "marking"],
            rows,
        );
    }

    fn add_edges(&mut self, graph: &DecisionGraph, performance: Option<&Performance>) {
        let (mut rows, net) = (Vec::new(), graph.net());
        let list = graph.edges().map(|edge| {
            let fires = crate::net::Trace::new(edge.firings().to_vec());
            let share = performance.and_then(|known| known.time_share(edge.index()).ok());
            let (from, to) = (edge.source().index(), edge.target().index());
            let (probability, delay) = (edge.probability(), edge.delay());
            rows.push(vec![
                from.to_string(),
                to.to_string(),
                probability.to_decimal(),
                delay.to_decimal(),
                share.map_or("-".to_owned(), |share| significant(share.value())),
                fires.text(net),
            ]);
            json!({
                "from": from,
                "to": to,
                "probability": probability.to_string(),
                "delay": delay.to_string(),
                "time_share": share.map(ToString::to_string),
                "fires": Value::from_iter(fires.names(net)),
            })
        });
        self.add_list("decision_edges", list);
        let header = [
            "from",
            "to",
            "probability",
            "delay (ms)",
            "share of time",
            "fires",
        ];
        self.text += &section(&header, rows);
    }
}

/// A decimal, followed by the fraction if that is short and says more.
fn cell(measure: &Measure) -> String {
    let decimal = significant(measure.value());
    let exact = measure
        .exact()
        .filter(|exact| exact.to_decimal() != decimal);
    match exact.map(ToString::to_string) {
        Some(fraction) if fraction.len() <= LONGEST_FRACTION => format!("{decimal} ({fraction})"),
        _ => decimal,
    }
}

fn estimate_json(Estimate { mean, margin, .. }: Estimate) -> Value {
    json!({ "mean": mean, "margin": margin })
}

fn estimate_cell(Estimate { mean, margin, .. }: Estimate) -> String {
    let two_digits = |margin: f64| significant(format!("{margin:.1e}").parse().unwrap_or(margin));
    let mut shown = significant(mean);
    shown.extend(margin.map(|margin| format!(" ± {}", two_digits(margin))));
    shown
}
