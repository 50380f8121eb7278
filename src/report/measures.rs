//! The measures of a timed or stochastic net, exact or estimated.

use serde_json::{Value, json};

use super::Report;
use super::figures::{Column, DIGITS, Digits, Figure};
use super::states::stop_with_hint;
use super::text::{marking_json, marking_text, section, significant};
use crate::graph::Graph;
use crate::net::Net;
use crate::timed::{DecisionGraph, MarkovMeasures, Measure, Performance, Statistics};
use crate::{Error, Result};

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
            let (net, shown) = (graph.net(), |measure| Digits(measure, DIGITS));
            let columns = [
                Column::new(
                    "throughput",
                    "throughput (per ms)",
                    net.transitions()
                        .map(|id| performance.throughput(id).map(shown)),
                )?,
                Column::new(
                    "utilisation",
                    "utilisation",
                    net.transitions()
                        .map(|id| performance.utilisation(id).map(shown)),
                )?,
            ];
            let tokens = Column::new(
                "mean_tokens",
                "mean tokens",
                net.places()
                    .map(|id| performance.mean_tokens(id).map(shown)),
            )?;
            self.add_columns(net, &columns, &[tokens]);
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
        report.set_figure("duration", &duration);
        if statistics.runs() > 1 {
            report.set("confidence", confidence);
        }
        report.set_stop(statistics.stop());
        report.add_ignored(net);
        if let Some(reached) = statistics.reach_probability() {
            if statistics.predicate_count() == 0 {
                report.set_figure("probability", &reached);
            }
            report.json["reach_probability"] = reached.json();
            report.set_figure("mean_time", &statistics.mean_time());
        }
        let measured = report.add_estimates(net, statistics, unit);
        report
            .notes
            .extend(measured.err().map(|error| error.message().to_owned()));
        report
    }

    fn add_estimates(&mut self, net: &Net, statistics: &Statistics, unit: &str) -> Result<()> {
        let mut watched = statistics.watched_places().iter();
        if watched.any(|place| place.index() >= net.place_count()) {
            return Err(Error::invalid("the statistics are of another net"));
        }
        let heading = match net.is_stochastic() {
            true => "throughput".to_owned(),
            false => format!("throughput (per {unit})"),
        };
        let transitions = [
            Column::new(
                "throughput",
                &heading,
                net.transitions()
                    .map(|id| Ok(statistics.throughput(id).ok())),
            )?,
            Column::new(
                "utilisation",
                "utilisation",
                net.transitions()
                    .map(|id| statistics.utilisation(id).map(Some)),
            )?,
        ];
        let mut places = vec![Column::new(
            "mean_tokens",
            "mean tokens",
            net.places().map(|id| statistics.mean_tokens(id).map(Some)),
        )?];
        if !statistics.is_instant() {
            places.push(Column::new(
                "waiting_time",
                "waiting time",
                net.places().map(|id| statistics.waiting_time(id)),
            )?);
        }
        let probabilities =
            (0..statistics.predicate_count()).map(|index| statistics.probability(index));
        self.set_probabilities(&probabilities.collect::<Result<Vec<_>>>()?);
        self.add_columns(net, &transitions, &places);
        let distributions = statistics
            .watched_places()
            .iter()
            .map(|&place| Ok((place, statistics.distribution(place)?)));
        self.add_distributions(net, &distributions.collect::<Result<Vec<_>>>()?);
        Ok(())
    }

    /// The measures of a net with rates, as `placet timed` prints them.
    pub fn markov(measures: &MarkovMeasures) -> Self {
        let (mut report, asked) = (Self::complete(), measures.asked());
        report.set("states", measures.tangible_count().to_string());
        report.set("vanishing", measures.vanishing_count().to_string());
        report.set("edges", measures.edge_count().to_string());
        report.add_ignored(&asked.net);
        if !measures.has_figures() {
            return report;
        }
        if let Some(time) = &asked.time {
            report.set_shown("time", time.to_string(), time.to_decimal());
        }
        report.set("exact", measures.is_exact());
        let (error, digits) = (measures.relative_error(), asked.digits.unwrap_or(DIGITS));
        if !measures.is_exact() {
            // Rounded up, so that it stays a bound.
            let bound = format!("{:.1e}", error * 1.06);
            report.set_shown("relative_error", bound.parse().unwrap_or(error), bound);
        }
        if error > 0.5 / 10_f64.powi(digits as i32) {
            report.notes.push(format!(
                "some figures have fewer than {digits} digits, since no more could be proved"
            ));
        }
        match (measures.reach_probability(), measures.mean_time()) {
            (Ok(probability), Ok(time)) => {
                report.set_figure("probability", &Digits(probability, digits));
                report.set_figure("mean_time", &time.map(|time| Digits(time, digits)));
            }
            _ => report
                .add_occupancy(measures, digits)
                .unwrap_or_else(|error| report.add_error(&error)),
        }
        report
    }

    fn add_occupancy<'a>(&mut self, measures: &'a MarkovMeasures, digits: u32) -> Result<()> {
        let (asked, net) = (measures.asked(), &measures.asked().net);
        let shown = |measure: &'a Measure| Some(Digits(measure, digits));
        let transitions = [
            Column::new(
                "throughput",
                "throughput",
                net.transitions()
                    .map(|id| measures.throughput(id).map(shown)),
            )?,
            Column::new(
                "utilisation",
                "utilisation",
                net.transitions()
                    .map(|id| measures.utilisation(id).map(shown)),
            )?,
        ];
        let mut places = vec![Column::new(
            "mean_tokens",
            "mean tokens",
            net.places().map(|id| measures.mean_tokens(id).map(shown)),
        )?];
        if asked.time.is_none() {
            let times = net
                .places()
                .map(|id| Ok(measures.waiting_time(id)?.and_then(shown)));
            places.push(Column::new("waiting_time", "waiting time", times)?);
        }
        let probabilities =
            (0..asked.predicates.len()).map(|index| measures.probability(index).map(shown));
        self.set_probabilities(&probabilities.collect::<Result<Vec<_>>>()?);
        self.add_columns(net, &transitions, &places);
        let distributions = asked.distributions.iter().map(|&place| {
            let shares = measures.distribution(place)?.iter();
            Ok((
                place,
                shares
                    .map(|(tokens, share)| (*tokens, shown(share)))
                    .collect(),
            ))
        });
        self.add_distributions(net, &distributions.collect::<Result<Vec<_>>>()?);
        Ok(())
    }

    fn add_dead_states(&mut self, graph: &DecisionGraph, performance: &Performance) {
        let mut rows = Vec::new();
        let list = performance.dead_states().iter().map(|dead| {
            let marked = || graph.marked_places(dead.node);
            rows.push(vec![
                dead.node.index().to_string(),
                Digits(&dead.probability, DIGITS).cell(),
                Digits(&dead.mean_time, DIGITS).cell(),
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
