//! Chooses the fields of a packed marking, and widens them when a guess fails.

use std::cmp::Reverse;

use super::{Field, Layout, Scheme, WORD_BITS};
use crate::PlaceId;
use crate::base::{Meter, Stop};
use crate::net::{ArcKind, Net};
use crate::structure::{MODULUS, PlaceBounds, implied_places};

/// Steps spent on invariants: some tens of milliseconds.
const INVARIANT_WORK: usize = 3_000_000;

fn bits_for(value: u64) -> u32 {
    (u64::BITS - value.leading_zeros()).clamp(1, WORD_BITS)
}

pub(in crate::engines::explicit) struct Sizing {
    net: Net,
    fixed: bool,
    bounds: PlaceBounds,
    bits: Vec<u32>,
    /// Whether the file's units may share fields. They are a hint, dropped if it proves false.
    trust_units: bool,
    widenings: u32,
}

impl Sizing {
    pub(in crate::engines::explicit) fn new(
        net: &Net,
        scheme: Scheme,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let bounds = PlaceBounds::of(net, INVARIANT_WORK, meter)?;
        let mut sizing = Self {
            net: net.clone(),
            fixed: false,
            bounds,
            bits: Vec::new(),
            trust_units: true,
            widenings: 0,
        };
        let weights = net
            .transitions()
            .flat_map(|t| net.arcs(t, ArcKind::Output))
            .map(|arc| arc.weight);
        let guess = bits_for(
            weights
                .chain(net.initial_marking().iter().copied())
                .max()
                .unwrap_or(1),
        );
        sizing.fixed = scheme.fixed_bits().is_some();
        let width = |place| {
            scheme
                .fixed_bits()
                .unwrap_or_else(|| sizing.safe_bits(place).min(guess))
        };
        sizing.bits = net.places().map(width).collect();
        Ok(sizing)
    }

    /// A width that cannot overflow before the tokens themselves do.
    fn safe_bits(&self, place: PlaceId) -> u32 {
        self.bounds.most[place.index()].map_or(WORD_BITS, bits_for)
    }

    fn unproven(&self) -> impl Iterator<Item = PlaceId> {
        self.net
            .places()
            .filter(|place| self.bounds.most[place.index()].is_none())
    }

    pub(in crate::engines::explicit) fn is_proven_bounded(&self) -> bool {
        self.unproven().next().is_none()
    }

    /// Whether a second token in any place that may be unbounded would overflow its field.
    pub(in crate::engines::explicit) fn guesses_safe(&self) -> bool {
        self.unproven().all(|place| self.bits[place.index()] == 1)
    }

    /// Gives up every guess, for a search that cannot start again.
    pub(in crate::engines::explicit) fn stop_guessing(&mut self) {
        if !self.fixed {
            self.bits = self
                .net
                .places()
                .map(|place| self.safe_bits(place))
                .collect();
            self.trust_units = false;
        }
    }

    /// Goes on from the widths in `layout`, which an earlier run may have chosen.
    #[cfg(feature = "cluster")]
    pub(in crate::engines::explicit) fn adopt(&mut self, layout: &Layout) {
        for field in layout.fields.iter().filter(|field| !field.is_shared()) {
            self.bits[field.places[0].index()] = field.bits;
        }
    }

    /// Makes more room after `place` overflowed in `layout`, if that is allowed and possible.
    ///
    /// The search then starts again, so one that was `costly`, or one of many, widens all guesses.
    pub(in crate::engines::explicit) fn widen(
        &mut self,
        layout: &Layout,
        place: PlaceId,
        costly: bool,
    ) -> bool {
        if layout.home(place).0.is_shared() {
            return std::mem::take(&mut self.trust_units);
        }
        let old = self.bits[place.index()];
        if self.fixed || old >= self.safe_bits(place) {
            return false;
        }
        self.widenings += 1;
        self.trust_units = false;
        let everywhere = costly || self.widenings > 3;
        for other in self
            .net
            .places()
            .filter(|&other| everywhere || other == place)
        {
            let wider = self.bits[other.index()].max(old + (old / 2).max(2));
            self.bits[other.index()] = wider.min(self.safe_bits(other));
        }
        true
    }

    pub(in crate::engines::explicit) fn layout(&self, meter: &Meter) -> Result<Layout, Stop> {
        let places = self.net.place_count();
        let own_field = |place: PlaceId| Field::new(vec![place], self.bits[place.index()]);
        if self.fixed {
            return Ok(Layout::new(
                places,
                self.net.places().map(own_field).collect(),
                Vec::new(),
            ));
        }
        let mut taken = vec![false; places];
        let mut fields = self.shared_fields(&mut taken);
        let mut alone: Vec<PlaceId> = self
            .net
            .places()
            .filter(|place| !taken[place.index()])
            .collect();
        // The last places are the ones found to be implied, so the widest go last.
        alone.sort_by_key(|place| self.bits[place.index()]);
        let order: Vec<PlaceId> = fields
            .iter()
            .flat_map(|field| &field.places)
            .chain(&alone)
            .copied()
            .collect();
        fields.extend(alone.into_iter().map(own_field));
        // Places that are near in the file tend to change together, which suits tree compression.
        fields.sort_by_key(|field| field.places[0]);
        let implied = match fields
            .iter()
            .map(|field| field.bits as usize)
            .sum::<usize>()
            > WORD_BITS as usize
        {
            true => implied_places(&self.net, &order, INVARIANT_WORK / 4, meter)?,
            false => vec![false; places],
        };
        let (key, rest) = fields.into_iter().partition(|field| {
            field.is_shared() || field.most() >= MODULUS || !implied[field.places[0].index()]
        });
        Ok(Layout::new(places, key, rest))
    }

    /// One field for each large set of places that share a token, with no place in two.
    fn shared_fields(&self, taken: &mut [bool]) -> Vec<Field> {
        let units = self
            .net
            .units()
            .iter()
            .filter(|_| self.trust_units)
            .map(|unit| &unit.places);
        let mut sets: Vec<&Vec<PlaceId>> = self.bounds.exclusive.iter().chain(units).collect();
        sets.sort_by_key(|set| Reverse(set.len()));
        let mut fields = Vec::new();
        // A set that has lost most of its places to others waits for a later pass.
        for least in [32, 16, 8, 3] {
            for set in &sets {
                let mut free: Vec<PlaceId> = set
                    .iter()
                    .copied()
                    .filter(|place| !taken[place.index()])
                    .collect();
                free.sort_unstable();
                free.dedup();
                if free.len() >= least {
                    free.iter().for_each(|place| taken[place.index()] = true);
                    let bits = bits_for(free.len() as u64);
                    fields.push(Field::new(free, bits));
                }
            }
        }
        fields
    }
}
