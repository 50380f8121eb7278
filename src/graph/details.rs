//! What timed and interpreted graphs have beyond markings: clocks, variables, delays and
//! probabilities.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use dashu_ratio::RBig;

use super::{Edge, Graph, GraphKind, StateId};
use crate::net::Lists;
use crate::{Fraction, TransitionId};

/// Gives for each state a row of words: the value of each variable; the number of enabled
/// transitions; for each of those its id and remaining enabling ticks; and then for each group of
/// firings in progress its transition, remaining ticks and count.
pub(crate) trait StateRows: Debug + Send + Sync + RefUnwindSafe {
    fn row(&self, state: StateId) -> Vec<u64>;
}

impl StateRows for Lists<u64> {
    fn row(&self, state: StateId) -> Vec<u64> {
        self[state.index()].to_vec()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Details {
    /// A tick in milliseconds.
    pub(crate) tick: Fraction,
    /// By edge: the ticks that pass, or the positive weight of the transition that starts.
    pub(crate) amounts: Vec<u64>,
    pub(crate) rows: Arc<dyn StateRows>,
}

/// Firings of one transition that are in progress, and end together.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Firings {
    /// The transition.
    pub transition: TransitionId,
    /// The milliseconds until they end.
    pub remaining: Fraction,
    /// How many there are.
    pub count: u64,
}

impl Graph {
    /// The milliseconds that pass along an edge. `None` unless the graph is timed.
    pub fn delay(&self, edge: Edge) -> Option<Fraction> {
        let details = self.timed_details()?;
        let ticks = if edge.transition.is_some() {
            0
        } else {
            details.amounts[edge.index]
        };
        Some(details.milliseconds(ticks))
    }

    /// The probability that an edge is taken from its source. `None` unless the graph is timed.
    pub fn probability(&self, edge: Edge) -> Option<Fraction> {
        let amounts = &self.timed_details()?.amounts;
        let sum = |state| {
            let all = amounts[self.edge_range(state)].iter();
            all.map(|&amount| u128::from(amount)).sum()
        };
        let kept = self.if_wide(edge.source, &self.indexes.totals, sum);
        let total = kept.copied().unwrap_or_else(|| sum(edge.source));
        Some(Fraction(match edge.transition {
            Some(_) if total > 0 => RBig::from_parts(amounts[edge.index].into(), total.into()),
            _ => RBig::ONE,
        }))
    }

    /// The values of the net's variables in a state. Empty unless the graph is timed or
    /// interpreted.
    pub fn values(&self, state: StateId) -> Vec<i64> {
        let row = self
            .details()
            .map(|details| details.rows.row(state))
            .unwrap_or_default();
        let values = row.into_iter().take(self.net.initial_values().len());
        values.map(u64::cast_signed).collect()
    }

    /// Each transition that is enabled in a state, with the milliseconds until it is ready. Empty
    /// unless the graph is timed or interpreted.
    pub fn clocks(&self, state: StateId) -> Vec<(TransitionId, Fraction)> {
        self.read_row(state, |details, clocks, _| {
            let clock = |&[id, ticks]: &[u64; 2]| {
                (TransitionId::new(id as usize), details.milliseconds(ticks))
            };
            clocks.iter().map(clock).collect()
        })
    }

    /// The firings in progress in a state, the soonest first. Empty unless the graph is timed.
    pub fn firings(&self, state: StateId) -> Vec<Firings> {
        self.read_row(state, |details, _, firings| {
            let group = |&[id, ticks, count]: &[u64; 3]| Firings {
                transition: TransitionId::new(id as usize),
                remaining: details.milliseconds(ticks),
                count,
            };
            firings.iter().map(group).collect()
        })
    }

    fn read_row<T>(
        &self,
        state: StateId,
        read: impl FnOnce(&Details, &[[u64; 2]], &[[u64; 3]]) -> Vec<T>,
    ) -> Vec<T> {
        let Some(details) = self.details() else {
            return Vec::new();
        };
        let row = details.rows.row(state);
        let rest = &row[self.net.initial_values().len()..];
        let (clocks, firings) = rest[1..].split_at(2 * rest[0] as usize);
        read(details, clocks.as_chunks().0, firings.as_chunks().0)
    }

    pub(crate) fn details(&self) -> Option<&Details> {
        self.details.as_ref()
    }

    pub(crate) fn timed_details(&self) -> Option<&Details> {
        self.details().filter(|_| self.kind == GraphKind::Timed)
    }

    pub(crate) fn with_details(self, details: Details) -> Self {
        Self {
            details: Some(details),
            ..self
        }
    }
}

impl Details {
    fn milliseconds(&self, ticks: u64) -> Fraction {
        Fraction(RBig::from(ticks) * &self.tick.0)
    }
}
