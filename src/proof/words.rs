//! The facts of a proof in the names of the net.

use std::collections::BTreeMap;

use super::{Literal, Terms, Weights};
use crate::PlaceId;
use crate::net::Net;

/// A longer sum, or clause, is cut short.
const MOST_NAMES: usize = 24;

#[derive(Clone, Copy)]
pub(crate) struct Words<'a> {
    pub(crate) net: &'a Net,
    pub(crate) fusion: Option<&'a [Weights]>,
}

impl Words<'_> {
    /// A sum of the proof's places, as one of the net's.
    pub(crate) fn unfused(&self, sum: &[(u32, i64)]) -> Vec<(u32, i128)> {
        let mut total = BTreeMap::<u32, i128>::new();
        for &(place, weight) in sum {
            let itself = [(place, 1)];
            for &(place, factor) in self
                .fusion
                .map_or(&itself[..], |sums| &sums[place as usize])
            {
                let entry = total.entry(place).or_default();
                *entry = entry.saturating_add(i128::from(weight) * i128::from(factor));
            }
        }
        total.into_iter().filter(|term| term.1 != 0).collect()
    }

    /// Such as `idle + 2*busy - done`.
    pub(crate) fn sum(&self, sum: &[(u32, i64)]) -> String {
        let (mut terms, mut text) = (self.unfused(sum), String::new());
        terms.sort_by_key(|term| term.1 < 0);
        for &(place, weight) in terms.iter().take(MOST_NAMES) {
            text += match (text.is_empty(), weight < 0) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            if weight.unsigned_abs() != 1 {
                text += &format!("{}*", weight.unsigned_abs());
            }
            text += self.net.place_name(PlaceId::new(place as usize));
        }
        match terms.len() {
            0 => "0".to_owned(),
            1..=MOST_NAMES => text,
            _ => text + " + …",
        }
    }

    pub(crate) fn congruence(&self, sum: &[(u32, i64)], remainder: i128, modulus: i128) -> String {
        format!("{} = {remainder} mod {modulus}", self.sum(sum))
    }

    /// A clause over sums.
    pub(crate) fn clause(&self, clause: &[Literal], terms: &Terms) -> String {
        let literal = |literal: &Literal| {
            let sum = self.sum(&terms.weights(literal.term()).unwrap_or_default());
            match literal.sign() {
                1 => format!("{sum} <= {}", literal.bound),
                _ => format!("{sum} >= {}", -literal.bound),
            }
        };
        let text = Vec::from_iter(clause.iter().take(MOST_NAMES).map(literal)).join(" || ");
        match clause.len() {
            0 => "false".to_owned(),
            1..=MOST_NAMES => text,
            _ => text + " || …",
        }
    }
}
