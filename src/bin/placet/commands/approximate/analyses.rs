//! What is read off the Petri graph on request.

use placet::Result;
use placet::explore::Coverability;
use placet::report::Report;
use placet::rewrite::{PetriGraph, System};
use placet::run::Budget;

use crate::input::invalid;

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
        report: &mut Report,
        graph: &PetriGraph,
        budget: &Budget,
    ) -> Result<()> {
        if self.meetings {
            report.add_meetings(graph, false)?;
        }
        if self.recipients {
            report.add_meetings(graph, true)?;
        }
        if self.bounds || !self.bound.is_empty() {
            let labels = graph.system().labels().iter().filter(|_| self.bounds);
            let singles = labels.map(|label| (label.as_str(), vec![label.as_str()]));
            let sums = self
                .bound
                .iter()
                .map(|list| (list.as_str(), split(list).collect()));
            report.add_bounds(&graph.bounds(budget)?, &Vec::from_iter(singles.chain(sums)))?;
        }
        if self.coverability {
            report.add_coverability(&Coverability::new(graph.net()).graph(budget)?);
        }
        Ok(())
    }
}
