//! `placet structure`: invariants, siphons and traps.

use placet::net::Net;
use placet::run::Budget;
use placet::structure::{Invariant, Structure};
use placet::{ErrorKind, PlaceId, Result, TransitionId};
use serde_json::{Value, json};

use crate::input::NetInput;
use crate::limits::Run;
use crate::output::Status;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to find. Except for flows, there can be exponentially many
    #[arg(
        long,
        value_enum,
        value_delimiter = ',',
        value_name = "KINDS",
        default_value = "place-semiflows,transition-semiflows"
    )]
    find: Vec<Kind>,
    #[command(flatten)]
    net: NetInput,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// A basis of the place invariants, whose weights may be negative
    PlaceFlows,
    /// The minimal place invariants with positive weights
    PlaceSemiflows,
    /// A basis of the transition invariants
    TransitionFlows,
    /// The minimal transition invariants with positive weights
    TransitionSemiflows,
    /// The minimal sets of places that stay empty
    Siphons,
    /// The minimal sets of places that stay marked
    Traps,
}

/// One invariant, siphon or trap, as JSON and as a line of text.
type Entry = (Value, String);

fn weighted<Id: Copy>(invariant: &Invariant<Id>, name: impl Fn(Id) -> String) -> Entry {
    let term = |&(id, weight): &(Id, i64)| {
        let factor = if weight.abs() == 1 {
            String::new()
        } else {
            format!("{}*", weight.abs())
        };
        format!(
            " {} {factor}{}",
            if weight < 0 { '-' } else { '+' },
            name(id)
        )
    };
    let text: String = invariant.terms().iter().map(term).collect();
    let weights: Value = invariant
        .terms()
        .iter()
        .map(|&(id, weight)| (name(id), weight))
        .collect();
    (
        json!({ "weights": weights }),
        text[" + ".len()..].to_owned(),
    )
}

fn of_places(invariant: &Invariant<PlaceId>, net: &Net) -> Entry {
    let (mut json, mut text) = weighted(invariant, |place| net.place_name(place).to_owned());
    if let Some(value) = invariant.value(net.initial_marking()) {
        json["value"] = value.to_string().into();
        text += &format!(" = {value}");
    }
    (json, text)
}

fn of_set(places: &[PlaceId], net: &Net) -> Entry {
    let names: Vec<&str> = places.iter().map(|&place| net.place_name(place)).collect();
    let marked = places
        .iter()
        .any(|place| net.initial_marking()[place.index()] > 0);
    let text = format!(
        "{{{}}} {}",
        names.join(", "),
        if marked { "marked" } else { "empty" }
    );
    (json!({ "places": names, "marked": marked }), text)
}

impl Kind {
    fn find(self, net: &Net, budget: &Budget) -> (&'static str, Result<Vec<Entry>>) {
        let structure = Structure::new(net);
        let name = |id: TransitionId| net.transition_name(id).to_owned();
        let places = |all: Vec<_>| {
            all.iter()
                .map(|invariant| of_places(invariant, net))
                .collect()
        };
        let transitions = |all: Vec<_>| {
            all.iter()
                .map(|invariant| weighted(invariant, name))
                .collect()
        };
        let sets = |all: Vec<Vec<_>>| all.iter().map(|set| of_set(set, net)).collect();
        match self {
            Self::PlaceFlows => ("place_flows", structure.place_flows(budget).map(places)),
            Self::PlaceSemiflows => (
                "place_semiflows",
                structure.place_semiflows(budget).map(places),
            ),
            Self::TransitionFlows => (
                "transition_flows",
                structure.transition_flows(budget).map(transitions),
            ),
            Self::TransitionSemiflows => (
                "transition_semiflows",
                structure.transition_semiflows(budget).map(transitions),
            ),
            Self::Siphons => ("siphons", structure.minimal_siphons(budget).map(sets)),
            Self::Traps => ("traps", structure.minimal_traps(budget).map(sets)),
        }
    }
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let net = self.net.read(run)?;
        let (mut json, mut text) = (json!({ "outcome": "complete" }), String::new());
        for kind in &self.find {
            let (key, found) = kind.find(&net, &run.budget);
            text += &key.replace('_', " ");
            match found {
                Ok(entries) => {
                    text += &format!(": {}\n", entries.len());
                    text.extend(entries.iter().map(|(_, line)| format!("  {line}\n")));
                    json[key] = entries.into_iter().map(|(json, _)| json).collect();
                }
                Err(error)
                    if matches!(error.kind(), ErrorKind::Stopped(_) | ErrorKind::Overflow) =>
                {
                    text += &format!(": unknown, because {error}\n");
                    (json["outcome"], json["reason"]) =
                        ("stopped".into(), error.to_string().into());
                }
                Err(error) => return Err(error),
            }
        }
        run.print(&json, &text)?;
        Ok(Status::answered_if(json["outcome"] == "complete"))
    }
}
