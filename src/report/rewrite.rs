//! Findings on a graph transformation system, and what is read off its Petri graph.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::Report;
use super::text::columns;
use crate::Result;
use crate::graph::Graph;
use crate::rewrite::{
    self, Bounds, Certificate, Derivation, Finding, Hypergraph, PetriGraph, ProofKind, System,
};

const SIZES: [&str; 3] = ["nodes", "places", "transitions"];

impl Report {
    /// What was `found` about `patterns` from the initial graph at position `start`, as
    /// `placet approximate` prints it.
    pub fn findings(
        system: &System,
        start: usize,
        patterns: &[Hypergraph],
        found: &rewrite::Report,
    ) -> Result<Self> {
        let (mut report, initial) = (Self::complete(), &system.initial_graphs()[start]);
        if system.initial_graphs().len() > 1 {
            let name = initial_name(system, start);
            report.text += &format!("initial graph {name}\n");
            report.json["initial"] = name.into();
        }
        report.set_stop(found.stop());
        report.fields.clear();
        if let Some(graph) = found.petri_graph() {
            let net = graph.net();
            let sizes = [
                graph.node_count(),
                net.place_count(),
                net.transition_count(),
            ];
            report.json["depth"] = graph.depth().into();
            let words = SIZES.iter().zip(sizes).map(|(&key, size)| {
                report.json[key] = size.into();
                format!("{size} {}", &key[..key.len() - usize::from(size == 1)])
            });
            let sizes = Vec::from_iter(words).join(", ");
            let kept = match graph.kept_nodes() {
                0 => String::new(),
                kept => format!(", refined to keep {kept} apart"),
            };
            report.text += &format!("depth {}{kept}: {sizes}\n", graph.depth());
        } else if let Some(stop) = found.stop().filter(|_| !found.is_backward_only) {
            report.text += &format!("no Petri graph was finished: {stop}\n");
        }
        report.json["patterns"] = json!({});
        let names = patterns.iter().map(Hypergraph::name);
        for (position, (name, finding)) in names.zip(found.findings()).enumerate() {
            if let Some(proof) = found.proof(position) {
                report.json["proofs"][name] = proof.to_string().into();
            }
            report.json["patterns"][name] = finding.to_string().into();
            report.text += &format!("{name}: {finding}");
            match finding {
                Finding::Absent => {
                    report.text += match found.proof(position) {
                        Some(ProofKind::Backward) => " (by backward search)\n",
                        Some(ProofKind::Exhaustive) => " (every reachable graph was seen)\n",
                        _ => "\n",
                    }
                }
                Finding::Occurs(derivation) => {
                    let (json, text) = witness(system, initial, derivation)?;
                    report.json["witnesses"][name] = json;
                    report.text += &text;
                }
                Finding::Unknown(reason) => {
                    report.json["reasons"][name] = reason.to_string().into();
                    report.text += &format!(" ({reason})\n");
                    report.is_answered = false;
                }
            }
        }
        Ok(report)
    }

    /// The [`Self::findings`] from several initial graphs together. Sizes add up, and a pattern is
    /// absent only if it is from each.
    ///
    /// For the command, and no part of the API.
    #[doc(hidden)]
    pub fn combined_findings(mut parts: Vec<Self>, patterns: &[Hypergraph]) -> Self {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let objects = || parts.iter().map(|part| &part.json);
        let is_stopped = objects().any(|part| part["outcome"] == "stopped");
        let mut report = Self::new();
        report.json["outcome"] = if is_stopped { "stopped" } else { "complete" }.into();
        for key in SIZES {
            if let Some(total) = objects()
                .map(|part| part[key].as_u64())
                .sum::<Option<u64>>()
            {
                report.json[key] = total.into();
            }
        }
        report.json["patterns"] = json!({});
        for name in patterns.iter().map(Hypergraph::name) {
            let is_said = |word: &&str| objects().any(|part| part["patterns"][name] == *word);
            let worst = ["occurs", "unknown"].into_iter().find(is_said);
            report.json["patterns"][name] = worst.unwrap_or("absent").into();
        }
        report.json["initial_graphs"] = objects().cloned().collect();
        report.text = Vec::from_iter(parts.iter().map(Self::to_string)).join("\n\n");
        report.is_answered = parts.iter().all(Self::is_answered);
        report
    }

    /// What [`Certificate::check`] said, as `placet certify` prints it. The system's own patterns
    /// that are not claimed absent from every initial graph are listed as `unclaimed`.
    pub fn graph_certificate(certificate: &Certificate, checked: &Result<()>) -> Self {
        let (mut report, system) = (Self::new(), certificate.system());
        let starts = system.initial_graphs().len();
        report.json["verdict"] = "valid".into();
        report.text = "valid\n".to_owned();
        let claims = certificate.claims().map(|(start, pattern)| {
            let (name, initial) = (pattern.name(), initial_name(system, start));
            let from = match starts {
                1 => String::new(),
                _ => format!(" from initial graph {initial}"),
            };
            report.text += &format!("{name}: {pattern} is absent{from}\n");
            json!({ "name": name, "pattern": pattern.to_string(), "initial": initial })
        });
        report.json["claims"] = claims.collect();
        let claimed = HashSet::<_>::from_iter(
            (certificate.claims()).map(|(start, pattern)| (start, pattern.to_string())),
        );
        let unclaimed = (system.patterns().iter()).filter(|pattern| {
            (0..starts).any(|start| !claimed.contains(&(start, pattern.to_string())))
        });
        let unclaimed = Vec::from_iter(unclaimed.map(Hypergraph::name));
        if !unclaimed.is_empty() {
            report.text += &format!("not claimed: {}\n", unclaimed.join(", "));
        }
        report.json["unclaimed"] = unclaimed.into();
        report.set_rejection(checked);
        report
    }

    /// Adds for each label those that it may share a node with. With `as_recipients`, only the
    /// nodes at position 0 count.
    ///
    /// For the command, and no part of the API.
    #[doc(hidden)]
    pub fn add_meetings(&mut self, graph: &PetriGraph, as_recipients: bool) -> Result<()> {
        let (key, heading) = match as_recipients {
            false => ("meetings", "may share a node with"),
            true => ("recipients", "may share node 0 with"),
        };
        let rows = graph.system().labels().iter().map(|label| {
            let met = match as_recipients {
                false => graph.labels_meeting(label)?,
                true => graph.labels_meeting_at(label, 0)?,
            };
            let shown = if met.is_empty() {
                "(none)".to_owned()
            } else {
                met.join(", ")
            };
            Ok((label.as_str(), met.into(), shown))
        });
        self.add_rows(key, heading, rows)
    }

    /// Adds a bound on the number of edges for each of `sums`: a name, and the labels to count.
    ///
    /// For the command, and no part of the API.
    #[doc(hidden)]
    pub fn add_bounds(&mut self, bounds: &Bounds, sums: &[(&str, Vec<&str>)]) -> Result<()> {
        let rows = sums.iter().map(|(name, labels)| {
            let bound = bounds.of(labels.iter().copied())?;
            let bound = bound.map_or("unknown".to_owned(), |bound| bound.to_string());
            Ok((*name, bound.as_str().into(), bound))
        });
        self.add_rows("bounds", "edges at most", rows)
    }

    /// Adds the size of the coverability graph of a Petri graph's net.
    ///
    /// For the command, and no part of the API.
    #[doc(hidden)]
    pub fn add_coverability(&mut self, graph: &Graph) {
        self.json["coverability"] = Self::outline(graph).json;
        self.text += &format!("\n{graph}\n");
        self.is_answered &= graph.is_complete();
    }

    /// Each row is a name, with its value as JSON and as text.
    fn add_rows<'a>(
        &mut self,
        key: &str,
        heading: &str,
        rows: impl Iterator<Item = Result<(&'a str, Value, String)>>,
    ) -> Result<()> {
        let (mut object, mut lines) = (json!({}), Vec::new());
        for row in rows {
            let (name, value, shown) = row?;
            object[name] = value;
            lines.push(vec![format!("  {name}"), shown]);
        }
        self.json[key] = object;
        self.text += &format!("\n{heading}\n{}", columns(&lines));
        Ok(())
    }
}

/// The name of an initial graph, or else its position from 1.
fn initial_name(system: &System, start: usize) -> String {
    match system.initial_graphs().get(start).map(Hypergraph::name) {
        None | Some("") => start.saturating_add(1).to_string(),
        Some(name) => name.to_owned(),
    }
}

fn witness(
    system: &System,
    initial: &Hypergraph,
    derivation: &Derivation,
) -> Result<(Value, String)> {
    let listed = |graph: &Hypergraph, positions: &[usize]| {
        let edges = positions
            .iter()
            .filter_map(|&position| graph.edge(position));
        Vec::from_iter(edges.map(|edge| edge.to_string())).join(" ")
    };
    let (mut graph, mut steps, mut lines) = (initial.clone(), Vec::new(), String::new());
    for (number, step) in (1..).zip(derivation.steps()) {
        let next = system.rewrite(&graph, step.rule, &step.edges)?;
        let added = Vec::from_iter(graph.edges().len() - step.edges.len()..next.edges().len());
        let (deletes, adds) = (listed(&graph, &step.edges), listed(&next, &added));
        let rule = system.rule(step.rule).name();
        lines += &format!("  {number}. {rule}: {deletes} -> {adds}\n");
        steps.push(json!({ "rule": rule, "deletes": deletes, "adds": adds }));
        graph = next;
    }
    let found = listed(&graph, derivation.found());
    let text = format!(" as {found}\n{lines}");
    Ok((
        json!({ "steps": steps, "found": found, "graph": graph.to_string() }),
        text,
    ))
}
