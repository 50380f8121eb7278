//! The way back from an unfolded net to the coloured one.

use std::fmt;
use std::ops::Range;

use super::evaluate::Rows;
use super::sort::write_colour;
use super::{ColouredNet, Instance, Merging};
use crate::net::Net;
use crate::{PlaceId, TransitionId};

/// For each coloured node, its colours or bindings in ascending order, numbered one after another.
#[derive(Default)]
pub(super) struct Instances {
    rows: Vec<Rows>,
    ends: Vec<usize>,
}

impl Instances {
    pub(super) fn push(&mut self, rows: Rows) {
        self.ends.push(self.ends.last().unwrap_or(&0) + rows.len());
        self.rows.push(rows);
    }

    fn all_of(&self, node: usize) -> Range<usize> {
        self.ends[node] - self.rows[node].len()..self.ends[node]
    }

    /// The number of `instance`, as a range that is empty if it is left out.
    pub(super) fn find(&self, instance: &Instance) -> Range<usize> {
        let first = self.all_of(instance.node).start;
        self.rows[instance.node]
            .search(&instance.values)
            .map_or(0..0, |row| first + row..first + row + 1)
    }

    pub(super) fn get(&self, number: usize) -> (usize, &[u64]) {
        let node = self.ends.partition_point(|&end| end <= number);
        (node, self.rows[node].get(number - self.all_of(node).start))
    }
}

/// Which coloured node, and which colour or binding, each node of an unfolded net stands for: see
/// [`Net::origin`]. Methods panic on an id of another net.
pub struct Origin {
    pub(super) folded: Net,
    pub(super) places: Instances,
    pub(super) transitions: Instances,
    pub(super) merging: Option<Merging>,
}

impl Origin {
    /// The net that was unfolded.
    pub fn folded(&self) -> &Net {
        &self.folded
    }

    pub(super) fn coloured(&self) -> &ColouredNet {
        self.folded
            .coloured()
            .expect("only folded nets are unfolded")
    }

    /// The place of the folded net that `place` is a colour of.
    pub fn place(&self, place: PlaceId) -> PlaceId {
        PlaceId::new(self.places.get(place.index()).0)
    }

    /// The transition of the folded net that `transition` is a binding of.
    pub fn transition(&self, transition: TransitionId) -> TransitionId {
        TransitionId::new(self.transitions.get(transition.index()).0)
    }

    /// The colour of `place`, with one name for each component of a tuple and none for a dot.
    pub fn colour(&self, place: PlaceId) -> Vec<String> {
        let (node, colour) = self.places.get(place.index());
        let columns = self.coloured().model.places[node].sort.iter().zip(colour);
        let name = |(column, &position): (&std::sync::Arc<super::Column>, _)| {
            let mut text = String::new();
            column.write(position, &mut text);
            text
        };
        columns.map(name).collect()
    }

    /// The variables of `transition`, each with its colour. Commas part the components of a tuple.
    pub fn binding(&self, transition: TransitionId) -> Vec<(&str, String)> {
        let (node, binding) = self.transitions.get(transition.index());
        let transition = &self.coloured().model.transitions[node];
        let variables = transition.variables.iter().map(|(name, slots)| {
            let mut text = String::new();
            write_colour(
                &transition.domains[slots.clone()],
                &binding[slots.clone()],
                &mut text,
            );
            (name.as_str(), text)
        });
        variables.collect()
    }

    /// The places that a place of the folded net became.
    pub fn places_of(&self, folded: PlaceId) -> impl ExactSizeIterator<Item = PlaceId> + use<> {
        let named = self.coloured().named_colour(folded);
        named
            .map_or_else(
                || self.places.all_of(folded.index()),
                |colour| self.places.find(colour),
            )
            .map(PlaceId::new)
    }

    /// The transitions that a transition of the folded net became.
    pub fn transitions_of(
        &self,
        folded: TransitionId,
    ) -> impl ExactSizeIterator<Item = TransitionId> + use<> {
        let named = self.coloured().named_binding(folded);
        let numbers = named.map_or_else(
            || self.transitions.all_of(folded.index()),
            |binding| self.transitions.find(binding),
        );
        numbers.map(TransitionId::new)
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Origin")
            .field("folded", &self.folded.name())
            .finish_non_exhaustive()
    }
}
