//! The engine as a caller sees it.

use super::ROW;
use super::census::Census;
use super::layout::Layout;
use super::run::DiagramRun;
use crate::base::{Budget, Meter};
use crate::engines::{Counting, Task};
use crate::logic::{Answer, Property, Summary};
use crate::net::Net;
use crate::{Error, PlaceId, Result};

/// Counts and checks a bounded net on a decision diagram of its reachable markings.
///
/// It takes every kind of arc, and capacities. On an unbounded net it runs until its budget ends.
/// The budget's state limit counts nodes.
#[derive(Clone, Debug)]
#[must_use]
pub struct Symbolic {
    net: Net,
    order: Option<Vec<PlaceId>>,
    witnesses: bool,
}

impl Symbolic {
    /// An engine that tries several orders of the places, and finds witnesses.
    pub fn new(net: &Net) -> Self {
        Self {
            net: net.clone(),
            order: None,
            witnesses: true,
        }
    }

    /// Uses only this order, from the root of the diagram down. It must list each place once.
    pub fn order(mut self, places: impl IntoIterator<Item = PlaceId>) -> Self {
        self.order = Some(places.into_iter().collect());
        self
    }

    /// Whether to look for witnesses, which can take longer than the verdicts.
    pub fn witnesses(mut self, wanted: bool) -> Self {
        self.witnesses = wanted;
        self
    }

    /// Counts the state space exactly. There is no partial result, so a stop is an error.
    pub fn count(&self, budget: &Budget) -> Result<Summary> {
        if let Some(aspect) = self.net.aspects().first() {
            return Err(Error::unsupported(format!(
                "decision diagrams do not handle {aspect}, unless asked to ignore that"
            )));
        }
        let task = Task::new(&self.net, Vec::new());
        Census::new(task, self.levels()?).finish(&Meter::new(budget))
    }

    /// One answer for each property, of any kind.
    ///
    /// Bounds and reachability properties get witnesses once all verdicts are known. If the budget
    /// ends then, the verdicts stand without them.
    pub fn check(&self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        let witnesses = self.witnesses;
        match self.levels() {
            Ok(order) => ROW.check_alone(&self.net, properties, budget, |task| {
                Box::new(DiagramRun::new(Task { witnesses, ..task }, order))
            }),
            Err(error) => vec![Answer::unknown(error); properties.len()],
        }
    }

    fn levels(&self) -> Result<Option<Layout>> {
        let Some(places) = &self.order else {
            return Ok(None);
        };
        let mut sorted = places.clone();
        sorted.sort_unstable();
        if !sorted.into_iter().eq(self.net.places()) {
            return Err(Error::invalid("an order has to list each place once"));
        }
        Ok(Some(Layout::apart(places.iter().rev().copied())))
    }
}
