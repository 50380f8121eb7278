//! Python knows places, transitions and options by name, and numbers of any size as text.

use placet::net::{ArcKind, Aspect, Fairness, Net, OMEGA, Trace};
use placet::{Fraction, PlaceId, Result, TransitionId};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::call::invalid;

/// The names of a trace's steps, and where its loop starts.
pub(crate) type Steps = (Vec<String>, Option<usize>);

/// Steps, after the net that they belong to if that is not the one that was asked about.
pub(crate) type Witness = (Option<crate::net::Net>, Steps);

pub(crate) const ARC_KINDS: [(&str, ArcKind); 5] = [
    ("input", ArcKind::Input),
    ("output", ArcKind::Output),
    ("read", ArcKind::Read),
    ("inhibitor", ArcKind::Inhibitor),
    ("reset", ArcKind::Reset),
];

pub(crate) fn choice<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|(known, _)| *known == name);
    found.map(|&(_, value)| value).ok_or_else(|| {
        let known = Vec::from_iter(choices.iter().map(|(known, _)| *known)).join(", ");
        invalid(format!("`{name}` is no {what}; there are {known}"))
    })
}

pub(crate) fn aspects(names: &[String]) -> Result<Vec<Aspect>> {
    let known = Vec::from_iter(Aspect::ALL.iter().map(|&aspect| (aspect.name(), aspect)));
    each(names, |name| choice("aspect", name, &known))
}

pub(crate) fn aspect_names(aspects: &[Aspect]) -> Vec<&'static str> {
    aspects.iter().map(|aspect| aspect.name()).collect()
}

pub(crate) fn fairness(name: &str) -> Result<Fairness> {
    let known = [Fairness::None, Fairness::Weak, Fairness::Strong].map(|one| (one.name(), one));
    choice("fairness", name, &known)
}

pub(crate) fn missing(what: &str, name: &str) -> placet::Error {
    invalid(format!("the net has no {what} `{name}`"))
}

pub(crate) fn place(net: &Net, name: &str) -> Result<PlaceId> {
    net.find_place(name).ok_or_else(|| missing("place", name))
}

pub(crate) fn transition(net: &Net, name: &str) -> Result<TransitionId> {
    (net.find_transition(name)).ok_or_else(|| missing("transition", name))
}

pub(crate) fn each<T>(names: &[String], find: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
    names.iter().map(|name| find(name)).collect()
}

pub(crate) fn place_names(net: &Net, places: impl IntoIterator<Item = PlaceId>) -> Vec<String> {
    let name = |place| net.place_name(place).to_owned();
    places.into_iter().map(name).collect()
}

pub(crate) fn time(text: Option<&str>) -> Result<Option<Fraction>> {
    text.map(Fraction::parse_time).transpose()
}

pub(crate) fn steps(net: &Net, trace: &Trace) -> Steps {
    let names = trace.names(net).map(str::to_owned);
    (names.collect(), trace.loop_start())
}

pub(crate) fn witness(net: &Net, trace: &Trace) -> Witness {
    let unfolded = trace.unfolded().map(|(net, _)| net.clone().into());
    (unfolded, steps(net, trace))
}

pub(crate) fn trace(net: &Net, (names, loop_start): &Steps) -> Result<Trace> {
    let steps = each(names, |name| transition(net, name))?;
    match loop_start.map(|start| steps.split_at_checked(start)) {
        None => Ok(Trace::new(steps)),
        Some(Some((stem, cycle))) => Ok(Trace::lasso(stem.to_vec(), cycle)),
        Some(None) => Err(invalid("the loop starts after the last step")),
    }
}

pub(crate) fn marking(net: &Net, tokens: &[(String, u64)]) -> Result<Vec<u64>> {
    let mut marking = vec![0; net.place_count()];
    for (name, count) in tokens {
        marking[place(net, name)?.index()] = *count;
    }
    Ok(marking)
}

/// The marked places with their tokens, where ω is infinity.
pub(crate) fn marking_dict<'py>(
    py: Python<'py>,
    net: &Net,
    tokens: impl IntoIterator<Item = (PlaceId, u64)>,
) -> PyResult<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    for (place, count) in tokens {
        match count {
            0 => {}
            OMEGA => dict.set_item(net.place_name(place), f64::INFINITY)?,
            _ => dict.set_item(net.place_name(place), count)?,
        }
    }
    Ok(dict)
}

/// The variables with their values, where that of an array is a list.
pub(crate) fn values_dict<'py>(
    py: Python<'py>,
    net: &Net,
    values: &[i64],
) -> PyResult<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    for variable in net.variables() {
        match values.get(variable.slots()) {
            Some([value]) if !variable.is_array() => dict.set_item(variable.name(), value)?,
            Some(array) => dict.set_item(variable.name(), array)?,
            None => {}
        }
    }
    Ok(dict)
}

/// What `write` writes.
pub(crate) fn written(write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<String> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
