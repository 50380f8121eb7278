//! Inductive clauses from a backward search, which also ends on many unbounded nets.

use std::sync::Arc;

use super::image::Image;
use crate::base::Meter;
use crate::counters::{Bound, Certificate, CounterMachine, Inequality, Verification};
use crate::logic::{Formula, Sum};
use crate::{Error, PlaceId, Result};

/// More take too long to be made into steps.
const MOST_CLAUSES: usize = 20_000;

pub(super) struct Backward(Verification);

impl Backward {
    /// For a `goal` of the image.
    pub(super) fn new(image: &Image, goal: &Formula, meter: &Meter) -> Result<Self> {
        let machine = CounterMachine::from_net(&image.net, goal, &[], &meter.within_slice())?;
        meter.charge(machine.bytes())?;
        Verification::start(Arc::new(machine), meter).map(Self)
    }

    /// The clauses, unless the slice ends first. It is an error if there are none.
    pub(super) fn advance(&mut self, meter: &Meter) -> Result<Option<Vec<Formula>>> {
        while !meter.slice_is_over() {
            meter.poll()?;
            if let Some(report) = self.0.advance(meter)? {
                let found = report.certificate().and_then(clauses);
                let nothing = || Error::unsupported("the backward search gives no clauses");
                return found.map(Some).ok_or_else(nothing);
            }
        }
        Ok(None)
    }
}

fn clauses(certificate: &Certificate) -> Option<Vec<Formula>> {
    let within = |inequality: &Inequality| {
        let terms = inequality.terms().iter();
        let terms =
            terms.map(|&(id, weight)| Some((PlaceId::new(id.index()), weight.try_into().ok()?)));
        Some(Sum::new(terms.collect::<Option<Vec<_>>>()?).at_most_wide(inequality.limit().into()))
    };
    let outside = |bound: &Bound| {
        let at_most = |most| Sum::of([PlaceId::new(bound.variable().index())]).at_most_wide(most);
        let below = (bound.at_least() > 0).then(|| at_most(i128::from(bound.at_least()) - 1));
        (below.into_iter()).chain(bound.at_most().map(|most| !at_most(most.into())))
    };
    let regions = Some(certificate.regions()).filter(|regions| regions.len() <= MOST_CLAUSES)?;
    let regions = regions
        .iter()
        .map(|region| Some(Formula::any(region.bounds().iter().flat_map(outside))));
    certificate
        .inequalities()
        .iter()
        .map(within)
        .chain(regions)
        .collect()
}
