//! What is read off a net without firing it: its size, invariants, siphons and traps.

use serde_json::{Value, json};

use super::{Report, aspect_names, count_json};
use crate::base::Budget;
use crate::net::{ArcKind, ColouredNet, Delay, Net};
use crate::structure::{Invariant, Structure};
use crate::{ErrorKind, PlaceId, Result};

/// A list that [`Report::structure`] can find, with the [`Structure`] method of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Listing {
    /// A basis of the place invariants, whose weights may be negative.
    PlaceFlows,
    /// The minimal place invariants with positive weights.
    PlaceSemiflows,
    /// A basis of the transition invariants.
    TransitionFlows,
    /// The minimal transition invariants with positive weights.
    TransitionSemiflows,
    /// The minimal sets of places that stay empty.
    Siphons,
    /// The minimal sets of places that stay marked.
    Traps,
}

impl Report {
    /// A net's size and features, as `placet info` prints them.
    pub fn net(net: &Net) -> Self {
        let mut report = Self::new();
        let tokens: u128 = net.initial_marking().iter().copied().map(u128::from).sum();
        match net.name() {
            "" => report.json["name"] = "".into(),
            name => report.set("name", name),
        }
        report.set("places", net.place_count());
        report.set("transitions", net.transition_count());
        let size = net
            .coloured()
            .and_then(|coloured| coloured.unfolded_size(&Budget::new()).ok());
        report.set(
            "tokens",
            count_json(
                &size
                    .as_ref()
                    .map_or(tokens.into(), |size| size.tokens.clone()),
            ),
        );
        if let Some(size) = size {
            report.set("unfolded_places", count_json(&size.places));
            let key = if size.is_exact {
                "unfolded_transitions"
            } else {
                "unfolded_transitions_at_most"
            };
            report.set(key, count_json(&size.transitions));
        }
        for (key, kind) in [
            ("input_arcs", ArcKind::Input),
            ("output_arcs", ArcKind::Output),
            ("read_arcs", ArcKind::Read),
            ("inhibitor_arcs", ArcKind::Inhibitor),
            ("reset_arcs", ArcKind::Reset),
        ] {
            let of_kind = |coloured: &ColouredNet| {
                net.transitions()
                    .flat_map(|id| coloured.arcs(id))
                    .filter(|arc| arc.0 == kind)
                    .count()
            };
            report.set(key, net.coloured().map_or(net.arc_count(kind), of_kind));
        }
        let capacities = net.places().filter_map(|place| net.capacity(place));
        report.set("capacities", capacities.count());
        report.add_delays(net);
        if !net.aspects().is_empty() {
            report.set("aspects", aspect_names(&net.aspects()));
        }
        report.add_ignored(net);
        report
    }

    /// How many transitions have each kind of delay, and the delay of each.
    fn add_delays(&mut self, net: &Net) {
        /// How many the text lists. JSON has all.
        const LISTED: usize = 40;
        if !net.is_stochastic() {
            return;
        }
        let delays = net
            .transitions()
            .filter_map(|transition| net.delay(transition));
        let count = |is_meant: fn(&&Delay) -> bool| delays.clone().filter(is_meant).count();
        self.set(
            "exponential",
            count(|delay| matches!(delay, Delay::Exponential { .. })),
        );
        self.set(
            "immediate",
            count(|delay| matches!(delay, Delay::Immediate { .. })),
        );
        self.set(
            "other_delays",
            count(|delay| matches!(delay, Delay::Drawn { .. })),
        );
        let texts = net
            .transitions()
            .filter_map(|id| Some((net.transition_name(id), net.delay_text(id)?)));
        let lines = texts
            .clone()
            .take(LISTED)
            .map(|(name, text)| format!("{name}: {text}\n"));
        self.text.extend(lines);
        if let more @ 1.. = delays.count().saturating_sub(LISTED) {
            self.text += &format!("and {more} more, which `--json` lists\n");
        }
        self.add_object("delays", texts.map(|(name, text)| (name, text.into())));
    }

    /// Finds each of `listings`, as `placet structure` does. One that the budget stops is unknown.
    pub fn structure(net: &Net, listings: &[Listing], budget: &Budget) -> Result<Self> {
        let mut report = Self::complete();
        for listing in listings {
            let (key, found) = listing.find(net, budget);
            report.text += &key.replace('_', " ");
            match found {
                Ok(entries) => {
                    report.text += &format!(": {}\n", entries.len());
                    let lines = entries.iter().map(|(_, line)| format!("  {line}\n"));
                    report.text.extend(lines);
                    report.json[key] = entries.into_iter().map(|(json, _)| json).collect();
                }
                Err(error) => {
                    let (ErrorKind::Stopped(_) | ErrorKind::Overflow) = error.kind() else {
                        return Err(error);
                    };
                    report.text += &format!(": unknown, because {error}\n");
                    report.set_stop(Some(error));
                }
            }
        }
        report.fields.clear();
        report.add_ignored(net);
        Ok(report)
    }
}

/// One invariant, siphon or trap, as JSON and as a line of text.
type Entry = (Value, String);

impl Listing {
    fn find(self, net: &Net, budget: &Budget) -> (&'static str, Result<Vec<Entry>>) {
        let structure = Structure::new(net);
        let of_transitions = |flow| weighted(&flow, |id| net.transition_name(id));
        let transitions = |all: Vec<_>| all.into_iter().map(of_transitions).collect();
        let places = |all: Vec<_>| all.iter().map(|flow| of_places(net, flow)).collect();
        let sets = |all: Vec<Vec<_>>| all.iter().map(|set| of_set(net, set)).collect();
        let of_places =
            |all| printable(all, |flow: &Invariant<_>| flow.terms().len(), budget).map(places);
        let of_steps =
            |all| printable(all, |flow: &Invariant<_>| flow.terms().len(), budget).map(transitions);
        let of_sets = |all| printable(all, Vec::len, budget).map(sets);
        match self {
            Self::PlaceFlows => ("place_flows", of_places(structure.place_flows(budget))),
            Self::PlaceSemiflows => (
                "place_semiflows",
                of_places(structure.place_semiflows(budget)),
            ),
            Self::TransitionFlows => (
                "transition_flows",
                of_steps(structure.transition_flows(budget)),
            ),
            Self::TransitionSemiflows => (
                "transition_semiflows",
                of_steps(structure.transition_semiflows(budget)),
            ),
            Self::Siphons => ("siphons", of_sets(structure.minimal_siphons(budget))),
            Self::Traps => ("traps", of_sets(structure.minimal_traps(budget))),
        }
    }
}

/// The list, if there is room for it as text and JSON, which are many times larger.
fn printable<T>(
    found: Result<Vec<T>>,
    terms: impl Fn(&T) -> usize,
    budget: &Budget,
) -> Result<Vec<T>> {
    let all = found?;
    let bytes = all.iter().map(|entry| 512 + 192 * terms(entry)).sum();
    crate::base::Meter::new(budget).charge(bytes)?;
    Ok(all)
}

fn weighted<'a, Id: Copy>(invariant: &Invariant<Id>, name: impl Fn(Id) -> &'a str) -> Entry {
    let terms = invariant
        .terms()
        .iter()
        .map(|&(id, weight)| (name(id), weight));
    let term = |(name, weight): (&str, i64)| {
        let sign = if weight < 0 { '-' } else { '+' };
        match weight.unsigned_abs() {
            1 => format!(" {sign} {name}"),
            factor => format!(" {sign} {factor}*{name}"),
        }
    };
    let text: String = terms.clone().map(term).collect();
    let text = text.strip_prefix(" + ").unwrap_or(text.trim_start());
    (
        json!({ "weights": Value::from_iter(terms) }),
        text.to_owned(),
    )
}

fn of_places(net: &Net, invariant: &Invariant<PlaceId>) -> Entry {
    let (mut json, mut text) = weighted(invariant, |place| net.place_name(place));
    if let Some(value) = invariant.value(net.initial_marking()) {
        json["value"] = value.to_string().into();
        text += &format!(" = {value}");
    }
    (json, text)
}

fn of_set(net: &Net, places: &[PlaceId]) -> Entry {
    let names: Vec<&str> = places.iter().map(|&place| net.place_name(place)).collect();
    let marked = places
        .iter()
        .any(|place| net.initial_marking()[place.index()] > 0);
    let state = if marked { "marked" } else { "empty" };
    let text = format!("{{{}}} {state}", names.join(", "));
    (json!({ "places": names, "marked": marked }), text)
}
