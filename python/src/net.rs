//! A net: what it consists of, its firing rule, and the nets that are derived from it.

use placet::net::{ArcKind, ColourUnfolder, Trace};
use placet::report::{Report, StepTable};
use placet::{Error, ErrorKind, Result};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::call::{Limits, Shown, exception, raise, run, run_on, shown};
use crate::names::{self, ARC_KINDS, Steps, marking_dict, values_dict};

#[pyclass(frozen, module = "placet._native")]
pub(crate) struct Net(pub(crate) placet::net::Net);

impl From<placet::net::Net> for Net {
    fn from(net: placet::net::Net) -> Self {
        Self(net)
    }
}

/// The name, label, tokens, capacity and sort.
type Place<'a> = (&'a str, Option<&'a str>, u64, Option<u64>, Option<&'a str>);

/// The name, label, silence, guard, action, delay, priority, fairness, and the three times.
type Transition<'a> = (
    &'a str,
    Option<&'a str>,
    bool,
    Option<String>,
    Option<String>,
    Option<String>,
    u32,
    &'static str,
    [String; 3],
);

/// The name of a place or variable, whether it is a place, and its value before and after.
type Change = (String, bool, i64, i64);

impl Net {
    /// The net, for an analysis that would mistake a folded one for its skeleton.
    pub(crate) fn plain(&self) -> PyResult<&placet::net::Net> {
        const MESSAGE: &str = "this needs a plain net; call `unfold_colours` on the folded one";
        match self.0.coloured() {
            Some(_) => Err(raise(Error::new(ErrorKind::Unsupported, MESSAGE))),
            None => Ok(&self.0),
        }
    }

    /// The marking and the values after `steps`.
    fn play(&self, steps: &[String]) -> PyResult<(Vec<u64>, Vec<i64>)> {
        let net = self.plain()?;
        let play = || -> Result<_> {
            let steps = names::each(steps, |name| names::transition(net, name))?;
            let (mut marking, mut values) = (net.replay(&steps)?, net.initial_values().to_vec());
            if !values.is_empty() {
                marking.copy_from_slice(net.initial_marking());
                for &step in &steps {
                    net.fire_with(step, &mut marking, &mut values)?;
                }
            }
            Ok((marking, values))
        };
        play().map_err(|error| exception(&error, Some(net)))
    }
}

#[pymethods]
impl Net {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn size(&self) -> (usize, usize) {
        (self.0.place_count(), self.0.transition_count())
    }

    fn places(&self) -> Vec<Place<'_>> {
        let net = &self.0;
        let describe = |place: placet::PlaceId| {
            (
                net.place_name(place),
                net.place_label(place),
                net.initial_marking()[place.index()],
                net.capacity(place),
                net.coloured().map(|coloured| coloured.sort(place)),
            )
        };
        net.places().map(describe).collect()
    }

    fn transitions(&self) -> Vec<Transition<'_>> {
        let net = &self.0;
        let describe = |id| {
            let coloured = net.coloured().map(|coloured| coloured.guard(id).to_owned());
            let times = [
                net.enabling_time(id),
                net.firing_time(id),
                net.frequency(id),
            ];
            (
                net.transition_name(id),
                net.transition_label(id),
                net.is_silent(id),
                (coloured.filter(|guard| !guard.is_empty())).or_else(|| net.guard(id)),
                net.action(id),
                net.delay_text(id),
                net.priority(id),
                net.fairness(id).name(),
                times.map(ToString::to_string),
            )
        };
        net.transitions().map(describe).collect()
    }

    fn arcs(&self) -> PyResult<Vec<(&'static str, &str, &str, u64)>> {
        let (net, mut arcs) = (self.plain()?, Vec::new());
        for transition in net.transitions() {
            for (word, kind) in ARC_KINDS {
                arcs.extend(net.arcs(transition, kind).iter().map(|arc| {
                    let weight = if kind == ArcKind::Reset {
                        1
                    } else {
                        arc.weight
                    };
                    let place = net.place_name(arc.place);
                    (word, place, net.transition_name(transition), weight)
                }));
            }
        }
        Ok(arcs)
    }

    fn final_markings<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let markings = self.0.final_markings();
        markings
            .map(|tokens| marking_dict(py, &self.0, tokens.iter().copied()))
            .collect()
    }

    fn variables<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        values_dict(py, &self.0, self.0.initial_values())
    }

    fn aspects(&self) -> Vec<&'static str> {
        names::aspect_names(&self.0.aspects())
    }

    fn dropped(&self) -> Vec<&'static str> {
        names::aspect_names(self.0.dropped())
    }

    fn skipped(&self) -> Vec<&str> {
        self.0.skipped().collect()
    }

    fn is_stochastic(&self) -> bool {
        self.0.is_stochastic()
    }

    fn has_colours(&self) -> bool {
        self.0.coloured().is_some() || self.0.origin().is_some()
    }

    fn info(&self, limits: &Limits<'_>) -> PyResult<Shown> {
        run(limits, |_| Ok(shown(&Report::net(&self.0))))
    }

    fn after<'py>(
        &self,
        py: Python<'py>,
        steps: Vec<String>,
    ) -> PyResult<(Bound<'py, PyDict>, Bound<'py, PyDict>)> {
        let (net, (marking, values)) = (&self.0, self.play(&steps)?);
        let marking = marking_dict(py, net, net.places().zip(marking))?;
        Ok((marking, values_dict(py, net, &values)?))
    }

    fn enabled_after(&self, steps: Vec<String>) -> PyResult<Vec<&str>> {
        let (net, (marking, values), mut enabled) = (&self.0, self.play(&steps)?, Vec::new());
        for id in net.transitions() {
            if net.is_enabled_with(id, &marking, &values).map_err(raise)? {
                enabled.push(net.transition_name(id));
            }
        }
        Ok(enabled)
    }

    fn parse_trace(&self, text: &str) -> PyResult<Steps> {
        let trace = Trace::parse(text, &self.0).map_err(raise)?;
        Ok(names::steps(&self.0, &trace))
    }

    fn trace_text(&self, steps: Steps) -> PyResult<String> {
        Ok(names::trace(&self.0, &steps).map_err(raise)?.text(&self.0))
    }

    fn step_table(
        &self,
        steps: Steps,
        limits: &Limits<'_>,
    ) -> PyResult<(String, Vec<Vec<Change>>)> {
        let net = self.plain()?;
        run_on(net, limits, |_| {
            let table = StepTable::of_trace(net, &names::trace(net, &steps)?)?;
            let rows = table.steps().iter().map(|step| {
                let changes = step.changes.iter();
                Vec::from_iter(
                    changes.map(|one| (one.name.clone(), one.is_place, one.before, one.after)),
                )
            });
            Ok((table.to_string(), rows.collect()))
        })
    }

    fn with_initial_marking(&self, tokens: Vec<(String, u64)>) -> PyResult<Self> {
        let marking = names::marking(&self.0, &tokens).map_err(raise)?;
        (self.0.with_initial_marking(&marking))
            .map(Self)
            .map_err(raise)
    }

    fn with_fairness(&self, changes: Vec<(String, String)>) -> PyResult<Self> {
        let change = || {
            let mut all = Vec::new();
            for (name, fairness) in &changes {
                let (fairness, found) =
                    (names::fairness(fairness)?, self.0.transitions_called(name)?);
                all.extend(found.into_iter().map(|one| (one, fairness)));
            }
            self.0.with_fairness(all)
        };
        change().map(Self).map_err(raise)
    }

    fn without(&self, aspects: Vec<String>) -> PyResult<Self> {
        Ok(Self(
            self.0.without(&names::aspects(&aspects).map_err(raise)?),
        ))
    }

    fn unfold_colours(
        &self,
        merge: bool,
        possible_only: bool,
        limits: &Limits<'_>,
    ) -> PyResult<Self> {
        let unfolder = ColourUnfolder::new(&self.0).merge(merge);
        run(limits, |call| {
            unfolder.possible_only(possible_only).unfold(call)
        })
        .map(Self)
    }
}
