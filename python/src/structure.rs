//! Invariants, siphons, traps and the minimal coverability set.

use placet::explore::Coverability;
use placet::structure::{Invariant, Structure};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::call::{Limits, raise, run_on};
use crate::names::{self, marking_dict, place_names};
use crate::net::Net;

type Weights<'a> = Vec<(&'a str, i64)>;

fn named<'a, Id: Copy>(all: &[Invariant<Id>], name: impl Fn(Id) -> &'a str) -> Vec<Weights<'a>> {
    let weights = |invariant: &Invariant<Id>| {
        Vec::from_iter(
            invariant
                .terms()
                .iter()
                .map(|&(id, weight)| (name(id), weight)),
        )
    };
    all.iter().map(weights).collect()
}

#[pyfunction]
pub(crate) fn invariants<'a>(
    net: &'a Net,
    of_places: bool,
    positive: bool,
    limits: &Limits<'_>,
) -> PyResult<Vec<Weights<'a>>> {
    let net = net.plain()?;
    let (place, transition) = (|id| net.place_name(id), |id| net.transition_name(id));
    run_on(net, limits, |call| {
        let structure = Structure::new(net);
        Ok(match (of_places, positive) {
            (true, true) => named(&structure.place_semiflows(call)?, place),
            (true, false) => named(&structure.place_flows(call)?, place),
            (false, true) => named(&structure.transition_semiflows(call)?, transition),
            (false, false) => named(&structure.transition_flows(call)?, transition),
        })
    })
}

#[pyfunction]
pub(crate) fn minimal_sets(
    net: &Net,
    traps: bool,
    limits: &Limits<'_>,
) -> PyResult<Vec<Vec<String>>> {
    let net = net.plain()?;
    run_on(net, limits, |call| {
        let sets = match traps {
            true => Structure::new(net).minimal_traps(call)?,
            false => Structure::new(net).minimal_siphons(call)?,
        };
        call.map("sets", sets, |set| Ok(place_names(net, set)))
    })
}

#[pyfunction]
pub(crate) fn largest_set(net: &Net, trap: bool, places: Vec<String>) -> PyResult<Vec<String>> {
    let net = net.plain()?;
    let places = names::each(&places, |name| names::place(net, name)).map_err(raise)?;
    let set = match trap {
        true => Structure::new(net).largest_trap(&places),
        false => Structure::new(net).largest_siphon(&places),
    };
    Ok(place_names(net, set.map_err(raise)?))
}

#[pyfunction]
pub(crate) fn coverability_set<'py>(
    net: &Net,
    limits: &Limits<'py>,
) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let net = net.plain()?;
    let set = run_on(net, limits, |call| {
        Coverability::new(net).minimal_markings(call)
    })?;
    let dict = |tokens| marking_dict(limits.py(), net, tokens);
    set.into_iter().map(dict).collect()
}
