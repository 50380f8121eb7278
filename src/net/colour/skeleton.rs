//! The folded net: one node for each coloured node, with arcs that count tokens of any colour.
//!
//! Every run of the coloured net is a run of this skeleton. A place whose count depends on the
//! colours in a binding is left empty and without arcs.

use std::sync::Arc;

use dashu_int::UBig;
use foldhash::HashSet;

use super::evaluate::Tokens;
use super::{Bag, ColouredNet, Colouring, Model, Value, with_stack};
use crate::base::{Budget, Meter};
use crate::net::{ArcKind, MAX_TOKENS, Net};
use crate::{PlaceId, Result};

/// A difference without variables is counted by listing it, if it has no more colours than this.
const MOST_LISTED: u64 = 1 << 20;

impl Bag {
    /// The number of tokens, if it is seen to be the same under every binding.
    pub(crate) fn cardinality(&self, width: usize, meter: &Meter) -> Option<UBig> {
        match self {
            Self::Token(_) => Some(UBig::ONE),
            &Self::Every(size) => Some((size as u64).into()),
            Self::Product(factors) => factors
                .iter()
                .map(|(width, bag)| bag.cardinality(*width, meter))
                .product(),
            Self::Sum(parts) => parts
                .iter()
                .map(|part| part.cardinality(width, meter))
                .sum(),
            Self::Scaled(Value::Constant(factor @ 0..), bag) => {
                Some(bag.cardinality(width, meter)? * *factor as u64)
            }
            Self::Scaled(..) => None,
            Self::Difference(_)
                if self.extent() <= MOST_LISTED && !self.has_variable(&mut |_| true) =>
            {
                Tokens::with(self, width, &[], meter, |tokens| tokens.total(|_| true))
                    .ok()
                    .map(UBig::from)
            }
            Self::Difference(sides) => {
                let (whole, taken) = (
                    sides[0].cardinality(width, meter)?,
                    sides[1].cardinality(width, meter)?,
                );
                (taken <= sides[0].least_of_each()).then(|| whole - taken)
            }
        }
    }

    /// A count that every colour of the sort reaches.
    fn least_of_each(&self) -> UBig {
        match self {
            Self::Every(_) => UBig::ONE,
            Self::Product(factors) => factors.iter().map(|(_, bag)| bag.least_of_each()).product(),
            Self::Sum(parts) => parts.iter().map(Self::least_of_each).sum(),
            Self::Scaled(Value::Constant(factor @ 0..), bag) => {
                bag.least_of_each() * *factor as u64
            }
            _ => UBig::ZERO,
        }
    }
}

/// What the skeleton tells exactly.
#[derive(Debug)]
pub(crate) struct Fidelity {
    /// By place of the folded net, whether it counts the tokens of the coloured place.
    pub(crate) counts: Vec<bool>,
    /// By transition of the folded net, whether some binding is enabled whenever it is.
    pub(crate) enables: Vec<bool>,
}

impl Model {
    pub(crate) fn fold(self, meter: &Meter) -> Result<Net> {
        ColouredNet {
            model: Arc::new(self),
            named_colours: Vec::new(),
            named_bindings: Vec::new(),
        }
        .fold(meter)
    }
}

impl ColouredNet {
    fn fold(self, meter: &Meter) -> Result<Net> {
        let model = &*self.model;
        let weight = |bag: &Bag, place: usize| {
            let count = bag.cardinality(model.places[place].sort.len(), meter)?;
            u64::try_from(count)
                .ok()
                .filter(|&count| count <= MAX_TOKENS)
        };
        let mut initial: Vec<_> = model
            .places
            .iter()
            .enumerate()
            .map(|(number, place)| weight(&place.initial, number))
            .collect();
        let mut arcs = vec![Vec::new(); model.transitions.len()];
        for (transition, arcs) in model.transitions.iter().zip(&mut arcs) {
            for arc in transition
                .arcs
                .iter()
                .filter(|arc| arc.kind != ArcKind::Inhibitor)
            {
                match weight(&arc.bag, arc.place) {
                    Some(weight) => arcs.push((arc.kind, PlaceId::new(arc.place), weight)),
                    None => initial[arc.place] = None,
                }
            }
        }
        meter.poll()?;

        let mut builder = model.builder();
        let mut counts: Vec<bool> = initial.iter().map(Option::is_some).collect();
        for (place, tokens) in model.places.iter().zip(&initial) {
            let id = builder.place(&place.name, tokens.unwrap_or(0));
            place
                .label
                .iter()
                .for_each(|label| _ = builder.place_label(id, label));
        }
        for colour in &self.named_colours {
            let mut name = model.places[colour.node].name.clone();
            model.places[colour.node].write_suffix(&colour.values, &mut name);
            builder.place(&name, 0);
            counts.push(false);
        }
        let whole = (0..model.transitions.len()).map(|node| (node, None));
        let named = self
            .named_bindings
            .iter()
            .map(|binding| (binding.node, Some(&binding.values)));
        let mut enables = Vec::new();
        for (node, binding) in whole.chain(named) {
            let transition = &model.transitions[node];
            let mut name = transition.name.clone();
            binding
                .iter()
                .for_each(|binding| transition.write_suffix(binding, &mut name));
            let id = builder.transition(&name);
            transition
                .label
                .iter()
                .filter(|_| binding.is_none())
                .for_each(|label| _ = builder.transition_label(id, label));
            for &(kind, place, weight) in arcs[node]
                .iter()
                .filter(|(_, place, _)| counts[place.index()])
            {
                builder.arc(kind, place, id, weight);
            }
            let is_counted = transition
                .arcs_of(ArcKind::Input)
                .all(|arc| counts[arc.place]);
            enables.push(binding.is_none() && is_counted && takes_any_colours(transition));
        }
        Ok(builder.build()?.with_colouring(Colouring::Folded(Arc::new((
            self,
            Fidelity { counts, enables },
        )))))
    }
}

/// Whether enough tokens enable the transition, whatever their colours.
fn takes_any_colours(transition: &super::Transition) -> bool {
    let mut used = HashSet::default();
    let mut is_fresh = |value: &Value| {
        value
            .as_turned_variable()
            .is_some_and(|(slot, _)| used.insert(slot))
    };
    let mut summands = transition
        .arcs_of(ArcKind::Input)
        .flat_map(|arc| arc.bag.summands());
    transition.guard.is_empty()
        && transition.arcs_of(ArcKind::Inhibitor).next().is_none()
        && summands.all(|summand| {
            summand.as_tokens().is_some_and(|(count, colour)| {
                colour.iter().all(|value| count == 1 && is_fresh(value))
            })
        })
}

impl Net {
    /// A folded net with one more node for each single colour or binding that `text` names, such as
    /// `p[a]` or `t[x=a]`, so that formulas can speak of them. Any other net is given back as it is.
    pub fn naming(&self, text: &str) -> Result<Self> {
        let Some(mut coloured) = self.coloured().cloned() else {
            return Ok(self.clone());
        };
        let model = Arc::clone(&coloured.model);
        let places = model.places.iter().map(|place| (&place.name, &place.label));
        let nodes = places.chain(
            model
                .transitions
                .iter()
                .map(|transition| (&transition.name, &transition.label)),
        );
        let names: Vec<&String> = nodes
            .flat_map(|(name, label)| std::iter::once(name).chain(label))
            .collect();
        for (open, _) in text.match_indices('[') {
            let Some(close) = text[open + 1..].find(['[', ']']) else {
                break;
            };
            for name in names
                .iter()
                .filter(|name| text[..open].ends_with(name.as_str()))
            {
                let whole = &text[open - name.len()..open + close + 2];
                let lists = [
                    (model.find_colour(whole), &mut coloured.named_colours),
                    (model.find_binding(whole), &mut coloured.named_bindings),
                ];
                for (found, named) in lists {
                    let found = found.and_then(Result::ok);
                    named.extend(
                        found.filter(|found| !found.values.is_empty() && !named.contains(found)),
                    );
                }
            }
        }
        with_stack(|| coloured.fold(&Meter::new(&Budget::new())))
    }
}
