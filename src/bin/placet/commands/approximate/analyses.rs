//! What is read off the Petri graph on request.

use placet::explore::Coverability;
use placet::rewrite::{PetriGraph, System};
use placet::run::Budget;
use placet::{ErrorKind, Result};
use serde_json::{Value, json};

use super::{Section, invalid};
use crate::graphs::{graph_json, graph_text};

#[derive(clap::Args)]
#[command(next_help_heading = "Analyses of the Petri graph")]
pub(super) struct Analyses {
    /// Bound the number of edges with each label
    #[arg(long)]
    bounds: bool,
    /// Bound the number of edges with these labels together
    #[arg(long, value_name = "LABEL,...")]
    bound: Vec<String>,
    /// List for each label those that it may share a node with
    #[arg(long)]
    meetings: bool,
    /// The same for nodes at position 0: the messages that each class may receive
    #[arg(long)]
    recipients: bool,
    /// Count the states and edges of the net's coverability graph
    #[arg(long)]
    coverability: bool,
}

fn split(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim)
}

impl Analyses {
    pub(super) fn are_wanted(&self) -> bool {
        self.bounds
            || !self.bound.is_empty()
            || self.meetings
            || self.recipients
            || self.coverability
    }

    /// Finds a mistyped label before the long work, not after it.
    pub(super) fn check_labels(&self, system: &System) -> Result<()> {
        let mut labels = self.bound.iter().flat_map(|list| split(list));
        match labels.find(|label| !system.labels().iter().any(|known| known == label)) {
            Some(label) => Err(invalid(format!("the system has no label `{label}`"))),
            None => Ok(()),
        }
    }

    pub(super) fn add(
        &self,
        section: &mut Section,
        graph: &PetriGraph,
        budget: &Budget,
    ) -> Result<()> {
        let labels = || graph.system().labels().iter();
        if self.meetings {
            let rows =
                labels().map(|label| Ok((label.clone(), json!(graph.labels_meeting(label)?))));
            section.add_table(
                "meetings",
                "may share a node with",
                rows.collect::<Result<_>>()?,
            );
        }
        if self.recipients {
            let rows = labels()
                .map(|label| Ok((label.clone(), json!(graph.labels_meeting_at(label, 0)?))));
            section.add_table(
                "recipients",
                "may share node 0 with",
                rows.collect::<Result<_>>()?,
            );
        }
        if self.bounds || !self.bound.is_empty() {
            self.add_bounds(section, graph, budget)?;
        }
        if self.coverability {
            let states = Coverability::new(graph.net()).graph(budget)?;
            section.json["coverability"] = graph_json(&states);
            section.text += &format!("\n{}\n", graph_text(&states));
            section.is_answered &= states.is_complete();
        }
        Ok(())
    }

    fn add_bounds(&self, section: &mut Section, graph: &PetriGraph, budget: &Budget) -> Result<()> {
        let bounds = match graph.bounds(budget) {
            Err(error) if matches!(error.kind(), ErrorKind::Stopped(_)) => {
                section.text += &format!("\nno bounds were found: {error}\n");
                section.json["outcome"] = "stopped".into();
                section.json["reason"] = error.to_string().into();
                section.is_answered = false;
                return Ok(());
            }
            bounds => bounds?,
        };
        let singles = graph
            .system()
            .labels()
            .iter()
            .filter(|_| self.bounds)
            .map(|label| (label, vec![label.as_str()]));
        let sums = self.bound.iter().map(|list| (list, split(list).collect()));
        let row = |(name, labels): (&String, Vec<&str>)| {
            let bound = bounds
                .of(labels)?
                .map_or_else(|| "unknown".to_owned(), |bound| bound.to_string());
            Ok((name.clone(), bound.into()))
        };
        section.add_table(
            "bounds",
            "edges at most",
            singles.chain(sums).map(row).collect::<Result<_>>()?,
        );
        Ok(())
    }
}

impl Section {
    fn add_table(&mut self, key: &str, heading: &str, rows: Vec<(String, Value)>) {
        let width = rows
            .iter()
            .map(|(name, _)| name.chars().count())
            .max()
            .unwrap_or(0);
        self.text += &format!("\n{heading}\n");
        for (name, value) in &rows {
            let items = value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice);
            let words: Vec<&str> = items.iter().filter_map(Value::as_str).collect();
            let words = if words.is_empty() {
                "(none)".to_owned()
            } else {
                words.join(", ")
            };
            self.text += &format!("  {name:width$}  {words}\n");
        }
        self.json[key] = rows.into_iter().collect();
    }
}
