//! The nets that the page has had built, and the token game on them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use placet::logic::Property;
use placet::net::{Aspect, ColourUnfolder, Net};
use placet::run::Budget;
use placet::{PlaceId, Result};
use serde_json::{Value, json};

use super::lock;
use crate::input::{invalid, transition_named};

/// How many nets are kept. The page asks about its newest only.
const KEPT: usize = 8;
const UNFOLDING_TIME: Duration = Duration::from_secs(5);
const MOST_UNFOLDED: u64 = 200_000;
/// How many colours of one place are named.
const COLOURS_LISTED: usize = 12;

pub(super) struct Model {
    pub(super) shown: Net,
    /// The same net, or the unfolding of a coloured one.
    played: Result<Net>,
}

#[derive(Default)]
pub(super) struct Models(Mutex<VecDeque<(u64, Arc<Model>)>>);

impl Models {
    /// Keeps the model, and describes it to the page.
    pub(super) fn add(&self, model: Model) -> Value {
        let mut kept = lock(&self.0);
        let id = kept.front().map_or(1, |newest| newest.0 + 1);
        let timed = model.shown.aspects().contains(&Aspect::Time);
        let json = json!({ "id": id, "timed": timed, "stochastic": model.shown.is_stochastic() });
        kept.push_front((id, Arc::new(model)));
        kept.truncate(KEPT);
        json
    }

    pub(super) fn get(&self, id: u64) -> Result<Arc<Model>> {
        let found = lock(&self.0)
            .iter()
            .find(|it| it.0 == id)
            .map(|it| it.1.clone());
        found.ok_or_else(|| invalid("another page has replaced this net; reload this one"))
    }
}

impl Model {
    pub(super) fn new(net: Net, budget: &Budget) -> Self {
        let budget = (budget.clone().time_limit(UNFOLDING_TIME)).state_limit(MOST_UNFOLDED);
        let played = match net.coloured() {
            Some(_) => ColourUnfolder::new(&net).unfold(&budget).map_err(|error| {
                invalid(format!("the net's unfolding is too large to play: {error}"))
            }),
            None => Ok(net.clone()),
        };
        Self { shown: net, played }
    }

    pub(super) fn played(&self) -> Result<&Net> {
        self.played.as_ref().map_err(Clone::clone)
    }

    /// The net that questions go to, which is folded only if it is too large to unfold.
    pub(super) fn asked(&self) -> &Net {
        self.played.as_ref().unwrap_or(&self.shown)
    }

    /// The formula `text`, and the net whose nodes it names.
    pub(super) fn property(&self, text: &str) -> Result<(Net, Property)> {
        let net = match self.asked() {
            net if net.coloured().is_some() => net.naming(text)?,
            net => net.clone(),
        };
        let property = Property::parse(text, &net)?.named(text);
        Ok((net, property))
    }

    /// The places of [`Self::asked`] that one of the shown net stands for.
    pub(super) fn places_of(&self, shown: PlaceId) -> Vec<PlaceId> {
        match self.asked().origin() {
            Some(origin) if self.shown.coloured().is_some() => origin.places_of(shown).collect(),
            _ => vec![shown],
        }
    }

    /// Fires `steps` from `state`, which an earlier reply gave, or else from the start.
    pub(super) fn play(&self, state: Option<&[String]>, steps: &[String]) -> Result<Value> {
        let net = self.played()?;
        let (mut marking, mut values) = match state {
            None => (
                net.initial_marking().to_vec(),
                net.initial_values().to_vec(),
            ),
            Some(state) => {
                parse_state(net, state).ok_or_else(|| invalid("the state is not of this net"))?
            }
        };
        for step in steps {
            net.fire_with(transition_named(net, step)?, &mut marking, &mut values)?;
        }
        let mut enabled = Vec::new();
        for transition in net.transitions() {
            // A guard with a fault tells of it when the transition is fired.
            if net
                .is_enabled_with(transition, &marking, &values)
                .unwrap_or(true)
            {
                enabled.push(net.transition_name(transition));
            }
        }
        let counts = marking.iter().map(u64::to_string);
        let variables = net.variables().iter().map(|variable| {
            let own = Vec::from_iter(values[variable.slots()].iter().map(i64::to_string));
            (variable.name(), own.join(", "))
        });
        let places = self
            .shown
            .places()
            .map(|place| self.contents(net, place, &marking));
        Ok(json!({
            "state": Vec::from_iter(counts.chain(values.iter().map(i64::to_string))),
            "enabled": enabled,
            "places": Vec::from_iter(places),
            "variables": Vec::from_iter(variables),
        }))
    }

    /// How many tokens a place of the shown net has, and their colours.
    fn contents(&self, net: &Net, shown: PlaceId, marking: &[u64]) -> (String, String) {
        let mut places = self.places_of(shown);
        places.retain(|place| marking[place.index()] > 0);
        let total: u128 = places
            .iter()
            .map(|it| u128::from(marking[it.index()]))
            .sum();
        let colours = places.iter().take(COLOURS_LISTED).filter_map(|&place| {
            let colour = match &net.origin()?.colour(place)[..] {
                [] => return None,
                [single] => single.clone(),
                tuple => format!("({})", tuple.join(",")),
            };
            Some(match marking[place.index()] {
                1 => colour,
                count => format!("{count}×{colour}"),
            })
        });
        let more = (places.len() > COLOURS_LISTED).then(|| "…".to_owned());
        (
            total.to_string(),
            Vec::from_iter(colours.chain(more)).join(", "),
        )
    }
}

fn parse_state(net: &Net, state: &[String]) -> Option<(Vec<u64>, Vec<i64>)> {
    let (marking, values) = state.split_at_checked(net.place_count())?;
    let marking: Option<Vec<u64>> = marking.iter().map(|it| it.parse().ok()).collect();
    let values: Option<Vec<i64>> = values.iter().map(|it| it.parse().ok()).collect();
    let marking = marking.filter(|it| net.with_initial_marking(it).is_ok());
    marking.zip(values.filter(|it| it.len() == net.initial_values().len()))
}
