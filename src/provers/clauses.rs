//! Searches that give inductive clauses. They also end on many unbounded nets.

use std::sync::Arc;

use super::image::Image;
use crate::base::Meter;
use crate::counters::{Bound, Certificate, CounterMachine, Inequality, Verification};
use crate::engines::induction::{Conclusion, Induction};
use crate::logic::{Formula, Sum};
use crate::{Error, PlaceId, Result};

/// More take too long to be made into steps.
const MOST_CLAUSES: usize = 20_000;

pub(super) enum Search {
    Backward(Box<Verification>),
    Induction(Box<Induction>),
}

/// Starts a search for a goal of the image, unless the slice is too short for that.
pub(super) type Start = fn(&Image, &Formula, &Meter) -> Result<Search>;

impl Search {
    pub(super) fn backward(image: &Image, goal: &Formula, meter: &Meter) -> Result<Self> {
        let machine = CounterMachine::from_net(&image.net, goal, &[], &meter.within_slice())?;
        meter.charge(machine.bytes())?;
        let search = Verification::start(Arc::new(machine), meter)?;
        Ok(Self::Backward(Box::new(search)))
    }

    pub(super) fn induction(image: &Image, goal: &Formula, meter: &Meter) -> Result<Self> {
        let search = Induction::new(&image.net, goal, meter)?;
        Ok(Self::Induction(Box::new(search)))
    }

    /// The clauses, unless the slice ends first. It is an error if there are none.
    pub(super) fn advance(&mut self, meter: &Meter) -> Result<Option<Vec<Formula>>> {
        let found = loop {
            meter.poll()?;
            match self {
                Self::Backward(search) => {
                    if let Some(report) = search.advance(meter)? {
                        break report.certificate().and_then(clauses);
                    }
                }
                Self::Induction(search) => match search.advance(meter)? {
                    Some(Conclusion::Closed(level)) => break Some(search.invariant(level)),
                    Some(Conclusion::Reached(_)) => break None,
                    None => {}
                },
            }
            if meter.slice_is_over() {
                return Ok(None);
            }
        };
        let found = found.filter(|clauses| clauses.len() <= MOST_CLAUSES);
        found
            .map(Some)
            .ok_or_else(|| Error::unsupported("the search gives no clauses"))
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
    let regions = certificate.regions();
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
