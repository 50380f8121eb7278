//! How the markings of a net follow from those of a smaller one.
//!
//! Each place of the smaller net is the root of a tree of terms, whose leaves are places of the
//! larger. Every way to give values to the terms is a reachable marking, and a different one.

use std::collections::BTreeSet;

use dashu_int::UBig;
use foldhash::HashMap;

use super::series::Series;
use crate::PlaceId;
use crate::base::{Meter, Stop};
use crate::net::Effect;

/// The first terms are the net's places. Each other one comes after its parts.
#[derive(Clone, Copy)]
pub(super) enum Term {
    Place,
    /// A place with at most so many tokens. It is in a sum with a term that has no such limit.
    Limited(u64),
    /// A place that holds what a limited one has room for. It is in no tree.
    Room(usize, u64),
    Sum(usize, usize),
    /// Both have this term's value.
    Both(usize, usize),
    /// The part has so much more than this term.
    Below(usize, u64),
}

/// A leaf, and the least and the most tokens that it may have.
pub(super) type Bound = (usize, u64, u64);

pub(super) struct Equations {
    terms: Vec<Term>,
    /// By place of the smaller net.
    roots: Vec<usize>,
    /// By term, the term that it is a part of, and the place that its tree belongs to.
    parents: Vec<Option<usize>>,
    owners: Vec<PlaceId>,
}

impl Equations {
    pub(super) fn new(terms: Vec<Term>, roots: Vec<usize>) -> Self {
        let (mut parents, mut owners) =
            (vec![None; terms.len()], vec![PlaceId::new(0); terms.len()]);
        for (place, &root) in roots.iter().enumerate() {
            owners[root] = PlaceId::new(place);
        }
        for (whole, term) in terms.iter().enumerate().rev() {
            let parts = match *term {
                Term::Sum(one, other) | Term::Both(one, other) => [one, other],
                Term::Below(part, _) => [part; 2],
                _ => continue,
            };
            for part in parts {
                (parents[part], owners[part]) = (Some(whole), owners[whole]);
            }
        }
        Self {
            terms,
            roots,
            parents,
            owners,
        }
    }

    /// For a net that stands for itself.
    pub(super) fn none(places: usize) -> Self {
        Self::new(vec![Term::Place; places], (0..places).collect())
    }

    pub(super) fn owner(&self, leaf: usize) -> PlaceId {
        self.owners[leaf]
    }

    /// Whether a place of the smaller net is simply one of the larger.
    pub(super) fn is_plain(&self, place: PlaceId) -> bool {
        matches!(self.terms[self.roots[place.index()]], Term::Place)
    }

    /// What a transition of the larger net asks of the leaves, in their order and once each.
    pub(super) fn guard(&self, effects: &[Effect]) -> Vec<Bound> {
        let bound = |effect: &Effect| match self.terms[effect.place.index()] {
            Term::Room(leaf, total) => match total.checked_sub(effect.at_least) {
                Some(most) => (leaf, 0, most),
                None => (leaf, 1, 0),
            },
            _ => (effect.place.index(), effect.at_least, effect.at_most),
        };
        let tests = effects
            .iter()
            .filter(|effect| effect.at_least > 0 || effect.at_most < u64::MAX);
        let mut bounds: Vec<Bound> = tests.map(bound).collect();
        bounds.sort_unstable();
        bounds.dedup_by(|later, kept| {
            if later.0 == kept.0 {
                *kept = (kept.0, kept.1.max(later.1), kept.2.min(later.2));
            }
            later.0 == kept.0
        });
        bounds
    }

    /// By place of the smaller net, the most tokens in its leaves: so many for each of its own, and
    /// so many more.
    pub(super) fn fullest(&self) -> Vec<(i128, i128)> {
        let mut lines: Vec<(i128, i128)> = Vec::new();
        for term in &self.terms {
            lines.push(match *term {
                Term::Place => (1, 0),
                Term::Limited(total) => (0, total.into()),
                Term::Room(..) => (0, 0),
                Term::Sum(a, b) => (lines[a].0.max(lines[b].0), lines[a].1 + lines[b].1),
                Term::Both(a, b) => (lines[a].0 + lines[b].0, lines[a].1 + lines[b].1),
                Term::Below(a, more) => (lines[a].0, lines[a].1 + lines[a].0 * i128::from(more)),
            });
        }
        self.roots.iter().map(|&root| lines[root]).collect()
    }
}

/// For each term and value, the number of ways to give values to its leaves.
pub(super) struct Ways<'a> {
    pub(super) equations: &'a Equations,
    /// By term, the greatest value that it takes.
    limits: Vec<u64>,
    series: Vec<Series>,
}

impl<'a> Ways<'a> {
    /// `most` gives the most tokens in each place of the smaller net.
    pub(super) fn new(
        equations: &'a Equations,
        most: impl Iterator<Item = u32>,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let mut limits = vec![0; equations.terms.len()];
        (equations.roots.iter().zip(most)).for_each(|(&root, most)| limits[root] = most.into());
        for (whole, term) in equations.terms.iter().enumerate().rev() {
            let limit = limits[whole];
            match *term {
                Term::Place => {}
                Term::Limited(total) => limits[whole] = limit.min(total),
                Term::Room(_, total) => limits[whole] = total,
                Term::Sum(a, b) | Term::Both(a, b) => (limits[a], limits[b]) = (limit, limit),
                Term::Below(part, more) => limits[part] = limit + more,
            }
        }
        let mut ways = Self {
            equations,
            limits,
            series: Vec::new(),
        };
        for term in 0..equations.terms.len() {
            let series = ways.work_out(term, &[], &HashMap::default(), meter)?;
            ways.series.push(series);
        }
        Ok(ways)
    }

    /// The most tokens in a place of the larger net. No term takes more than one of its leaves.
    pub(super) fn most_in_a_place(&self) -> u64 {
        self.limits.iter().copied().max().unwrap_or(0)
    }

    fn work_out(
        &self,
        term: usize,
        bounds: &[Bound],
        changed: &HashMap<usize, Series>,
        meter: &Meter,
    ) -> Result<Series, Stop> {
        let part = |part: usize| changed.get(&part).unwrap_or_else(|| &self.series[part]);
        let (_, least, most) = (bounds.binary_search_by_key(&term, |bound| bound.0))
            .map_or((term, 0, u64::MAX), |index| bounds[index]);
        let limit = self.limits[term];
        meter.spend(8)?;
        match self.equations.terms[term] {
            Term::Place | Term::Room(..) => Ok(Series::between(least, most, limit)),
            Term::Limited(total) => Ok(Series::between(least, most.min(total), total + 1)),
            Term::Sum(a, b) => part(a).convolved(part(b), limit, meter),
            Term::Both(a, b) => part(a).times(part(b), limit, meter),
            Term::Below(a, more) => part(a).skipping(more, limit, meter),
        }
    }

    /// For each count of `tokens` in a place of the smaller net, the ways that keep within sorted
    /// `bounds` on its leaves.
    pub(super) fn within(
        &self,
        place: PlaceId,
        bounds: &[Bound],
        tokens: impl Iterator<Item = u32>,
        meter: &Meter,
    ) -> Result<Vec<UBig>, Stop> {
        if self.equations.is_plain(place) {
            let fits = |n: u64| bounds.iter().all(|bound| (bound.1..=bound.2).contains(&n));
            return Ok(tokens.map(|n| u8::from(fits(n.into())).into()).collect());
        }
        let mut stale: BTreeSet<usize> = bounds.iter().map(|bound| bound.0).collect();
        let mut changed = HashMap::default();
        while let Some(term) = stale.pop_first() {
            changed.insert(term, self.work_out(term, bounds, &changed, meter)?);
            stale.extend(self.equations.parents[term]);
        }
        let root = self.equations.roots[place.index()];
        let series = changed.get(&root).unwrap_or(&self.series[root]);
        tokens.map(|n| series.at(n.into(), meter)).collect()
    }
}
