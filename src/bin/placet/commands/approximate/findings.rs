//! Sizes and findings, as JSON and as text.

use placet::Result;
use placet::rewrite::{Derivation, Finding, Hypergraph, Report, System};
use serde_json::{Value, json};

use super::Section;

const SIZES: [&str; 3] = ["nodes", "places", "transitions"];

pub(super) fn section(
    system: &System,
    start: usize,
    patterns: &[Hypergraph],
    report: &Report,
) -> Result<Section> {
    let initial = &system.initial_graphs()[start];
    let mut json =
        json!({ "outcome": if report.stop().is_none() { "complete" } else { "stopped" } });
    let mut text = String::new();
    if system.initial_graphs().len() > 1 {
        let name = if initial.name().is_empty() {
            (start + 1).to_string()
        } else {
            initial.name().to_owned()
        };
        text += &format!("initial graph {name}\n");
        json["initial"] = name.into();
    }
    if let Some(stop) = report.stop() {
        json["reason"] = stop.to_string().into();
    }
    if let Some(graph) = report.petri_graph() {
        let sizes = [
            graph.node_count(),
            graph.net().place_count(),
            graph.net().transition_count(),
        ];
        json["depth"] = graph.depth().into();
        let words = SIZES.iter().zip(sizes).map(|(key, size)| {
            json[key] = size.into();
            format!(
                "{size} {}",
                if size == 1 {
                    key.trim_end_matches('s')
                } else {
                    key
                }
            )
        });
        text += &format!(
            "depth {}: {}\n",
            graph.depth(),
            words.collect::<Vec<_>>().join(", ")
        );
    } else if let Some(stop) = report.stop() {
        text += &format!("no Petri graph was finished: {stop}\n");
    }
    json["patterns"] = json!({});
    let mut is_answered = report.stop().is_none();
    for (pattern, finding) in patterns.iter().zip(report.findings()) {
        let name = pattern.name();
        json["patterns"][name] = finding.to_string().into();
        text += &format!("{name}: {finding}");
        match finding {
            Finding::Absent => text += "\n",
            Finding::Occurs(derivation) => {
                let witness = witness(system, initial, derivation)?;
                text += &witness_text(&witness);
                json["witnesses"][name] = witness;
            }
            Finding::Unknown(reason) => {
                text += &format!(" ({reason})\n");
                json["reasons"][name] = reason.to_string().into();
                is_answered = false;
            }
        }
    }
    Ok(Section {
        json,
        text,
        is_answered,
    })
}

fn witness(system: &System, initial: &Hypergraph, derivation: &Derivation) -> Result<Value> {
    let listed = |graph: &Hypergraph, positions: &[usize]| {
        let edges = positions
            .iter()
            .filter_map(|&position| graph.edge(position));
        edges
            .map(|edge| edge.to_string())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let (mut graph, mut steps) = (initial.clone(), Vec::new());
    for step in derivation.steps() {
        let (rule, next) = (
            system.rule(step.rule),
            system.rewrite(&graph, step.rule, &step.edges)?,
        );
        let added: Vec<usize> =
            (graph.edges().len() - step.edges.len()..next.edges().len()).collect();
        steps.push(json!({
            "rule": rule.name(),
            "deletes": listed(&graph, &step.edges),
            "adds": listed(&next, &added),
        }));
        graph = next;
    }
    Ok(
        json!({ "steps": steps, "found": listed(&graph, derivation.found()), "graph": graph.to_string() }),
    )
}

fn witness_text(witness: &Value) -> String {
    let field = |object: &Value, key: &str| object[key].as_str().unwrap_or_default().to_owned();
    let steps = witness["steps"]
        .as_array()
        .into_iter()
        .flatten()
        .zip(1..)
        .map(|(step, number): (_, usize)| {
            let [rule, deletes, adds] = ["rule", "deletes", "adds"].map(|key| field(step, key));
            format!("  {number}. {rule}: {deletes} -> {adds}\n")
        });
    format!(
        " as {}\n{}",
        field(witness, "found"),
        steps.collect::<String>()
    )
}

/// Over several initial graphs sizes add up, and a pattern is absent only if it is from each.
pub(super) fn combined(mut sections: Vec<Section>, patterns: &[Hypergraph]) -> Section {
    if sections.len() == 1 {
        return sections.remove(0);
    }
    let parts = || sections.iter().map(|section| &section.json);
    let is_stopped = parts().any(|part| part["outcome"] == "stopped");
    let mut json = json!({ "outcome": if is_stopped { "stopped" } else { "complete" } });
    for key in SIZES {
        if let Some(total) = parts().map(|part| part[key].as_u64()).sum::<Option<u64>>() {
            json[key] = total.into();
        }
    }
    json["patterns"] = json!({});
    for name in patterns.iter().map(Hypergraph::name) {
        let is_said = |word: &&str| parts().any(|part| part["patterns"][name] == *word);
        json["patterns"][name] = ["occurs", "unknown"]
            .into_iter()
            .find(is_said)
            .unwrap_or("absent")
            .into();
    }
    json["initial_graphs"] = parts().cloned().collect();
    let texts: Vec<&str> = sections
        .iter()
        .map(|section| section.text.as_str())
        .collect();
    Section {
        json,
        text: texts.join("\n"),
        is_answered: sections.iter().all(|section| section.is_answered),
    }
}
