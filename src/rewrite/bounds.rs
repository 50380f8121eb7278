//! How many edges of some labels a reachable graph can have.

use super::PetriGraph;
use crate::base::Budget;
use crate::engines::coverability::Coverability;
use crate::net::OMEGA;
use crate::{Count, Result};

/// The largest numbers of edges, by label, that a Petri graph allows together.
#[derive(Clone, Debug)]
pub struct Bounds {
    graph: PetriGraph,
    /// For each maximal ω-marking, the tokens of each label, or `None` for ω.
    totals: Vec<Vec<Option<u128>>>,
}

impl PetriGraph {
    /// Computes the minimal coverability set of the net, from which all bounds follow.
    pub fn bounds(&self, budget: &Budget) -> Result<Bounds> {
        let by_label = |marking: Vec<u64>| {
            let mut totals = vec![Some(0); self.system().labels().len()];
            for (edge, tokens) in self.unfolding().graph.edges.iter().zip(marking) {
                let total = &mut totals[edge.label as usize];
                *total = total
                    .filter(|_| tokens != OMEGA)
                    .map(|sum| sum + u128::from(tokens));
            }
            totals
        };
        let maximal = Coverability::new(self.net()).minimal_set(budget)?;
        let mut totals: Vec<_> = maximal.into_iter().map(by_label).collect();
        totals.sort_unstable();
        totals.dedup();
        Ok(Bounds {
            graph: self.clone(),
            totals,
        })
    }
}

impl Bounds {
    /// No reachable graph has more edges with any of `labels`, all counted together.
    ///
    /// `None` means that the approximation gives no bound, not that the system has none.
    pub fn of<S: AsRef<str>>(&self, labels: impl IntoIterator<Item = S>) -> Result<Option<Count>> {
        let number = |label: S| self.graph.system().label_number(label.as_ref());
        let mut labels: Vec<u32> = labels.into_iter().map(number).collect::<Result<_>>()?;
        labels.sort_unstable();
        labels.dedup();
        let larger = |most: u128, totals: &Vec<Option<u128>>| {
            let sum: Option<u128> = labels.iter().map(|&label| totals[label as usize]).sum();
            Some(most.max(sum?))
        };
        Ok(self.totals.iter().try_fold(0, larger).map(Count::from))
    }
}
