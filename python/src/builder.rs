//! Building a net by names.

use placet::net::{Fairness, NetBuilder};
use placet::{Fraction, PlaceId, Result, TransitionId};
use pyo3::prelude::*;

use crate::call::{invalid, raise};
use crate::names::{self, ARC_KINDS, choice, missing};
use crate::net::Net;

#[pyclass(module = "placet._native")]
pub(crate) struct Builder(NetBuilder);

impl Builder {
    fn place_id(&self, name: &str) -> PyResult<PlaceId> {
        (self.0.find_place(name)).ok_or_else(|| raise(missing("place", name)))
    }

    fn transition_id(&self, name: &str) -> PyResult<TransitionId> {
        (self.0.find_transition(name)).ok_or_else(|| raise(missing("transition", name)))
    }
}

/// What a transition can have beside its arcs.
enum Note<'a> {
    Guard(&'a str),
    Action(&'a str),
    Delay(&'a str),
    EnablingTime(Fraction),
    FiringTime(Fraction),
    Frequency(Fraction),
    Fairness(Fairness),
    Priority(u32),
}

impl<'a> Note<'a> {
    fn new(key: &str, text: &'a str) -> Result<Self> {
        Ok(match (key, text.parse()) {
            ("guard", _) => Self::Guard(text),
            ("action", _) => Self::Action(text),
            ("delay", _) => Self::Delay(text),
            ("enabling_time", _) => Self::EnablingTime(Fraction::parse_time(text)?),
            ("firing_time", _) => Self::FiringTime(Fraction::parse_time(text)?),
            ("frequency", _) => Self::Frequency(text.parse()?),
            ("fairness", _) => Self::Fairness(names::fairness(text)?),
            ("priority", Ok(priority)) => Self::Priority(priority),
            _ => return Err(invalid(format!("a transition has no {key} `{text}`"))),
        })
    }
}

fn taken(what: &str, name: &str) -> PyErr {
    raise(invalid(format!("the net already has a {what} `{name}`")))
}

#[pymethods]
impl Builder {
    #[new]
    fn new(name: &str) -> Self {
        let mut builder = NetBuilder::new();
        builder.name(name);
        Self(builder)
    }

    #[staticmethod]
    fn of(net: &Net) -> PyResult<Self> {
        Ok(Self(net.plain()?.to_builder()))
    }

    fn require_place(&self, name: &str) -> PyResult<()> {
        self.place_id(name).map(drop)
    }

    fn place(
        &mut self,
        name: &str,
        tokens: u64,
        label: Option<&str>,
        capacity: Option<u64>,
    ) -> PyResult<()> {
        if self.0.find_place(name).is_some() {
            return Err(taken("place", name));
        }
        let place = self.0.place(name, tokens);
        if let Some(label) = label {
            self.0.place_label(place, label);
        }
        if let Some(capacity) = capacity {
            self.0.capacity(place, capacity);
        }
        Ok(())
    }

    fn transition(
        &mut self,
        name: &str,
        label: Option<&str>,
        silent: bool,
        notes: Vec<(String, String)>,
    ) -> PyResult<()> {
        if self.0.find_transition(name).is_some() {
            return Err(taken("transition", name));
        }
        // All is read first, so that a mistake adds nothing.
        let notes = notes.iter().map(|(key, text)| Note::new(key, text));
        let notes = notes.collect::<Result<Vec<_>>>().map_err(raise)?;
        let id = self.0.transition(name);
        if let Some(label) = label {
            self.0.transition_label(id, label);
        }
        if silent {
            self.0.silent(id);
        }
        for note in notes {
            match note {
                Note::Guard(text) => self.0.guard(id, text),
                Note::Action(text) => self.0.action(id, text),
                Note::Delay(text) => self.0.delay(id, text),
                Note::EnablingTime(time) => self.0.enabling_time(id, time),
                Note::FiringTime(time) => self.0.firing_time(id, time),
                Note::Frequency(weight) => self.0.frequency(id, weight),
                Note::Fairness(fairness) => self.0.fairness(id, fairness),
                Note::Priority(priority) => self.0.priority(id, priority),
            };
        }
        Ok(())
    }

    fn arc(&mut self, kind: &str, place: &str, transition: &str, weight: u64) -> PyResult<()> {
        let kind = choice("kind of arc", kind, &ARC_KINDS).map_err(raise)?;
        let (place, transition) = (self.place_id(place)?, self.transition_id(transition)?);
        self.0.arc(kind, place, transition, weight);
        Ok(())
    }

    fn priority_over(&mut self, high: &str, low: &str) -> PyResult<()> {
        let (high, low) = (self.transition_id(high)?, self.transition_id(low)?);
        self.0.priority_over(high, low);
        Ok(())
    }

    fn variable(&mut self, name: &str, initial: i64) {
        self.0.variable(name, initial);
    }

    fn array(&mut self, name: &str, initial: Vec<i64>) {
        self.0.array(name, &initial);
    }

    fn final_marking(&mut self, tokens: Vec<(String, u64)>) -> PyResult<()> {
        let tokens = tokens
            .iter()
            .map(|(name, count)| Ok((self.place_id(name)?, *count)));
        let tokens = tokens.collect::<PyResult<Vec<_>>>()?;
        self.0.final_marking(&tokens);
        Ok(())
    }

    fn group(&mut self, name: &str, places: Vec<String>) -> PyResult<()> {
        let places = places.iter().map(|name| self.place_id(name));
        let places = places.collect::<PyResult<Vec<_>>>()?;
        self.0.place_group(name, &places);
        Ok(())
    }

    fn build(&self, py: Python<'_>) -> PyResult<Net> {
        let builder = self.0.clone();
        py.detach(|| builder.build()).map(Net).map_err(raise)
    }
}
