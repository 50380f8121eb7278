//! Questions about the nodes of a coloured net, put as formulas.

use std::borrow::Cow;

use super::{Formula, Ltl, Node, Property, Question, Sum};
use crate::net::{Net, Origin};
use crate::{PlaceId, TransitionId};

impl Property {
    /// The properties as the engines must take them. Liveness, quasi-liveness, one-safety and
    /// stability speak of coloured nodes, so on a coloured net they become formulas.
    pub(crate) fn worded_for<'a>(properties: &'a [Self], net: &Net) -> Cow<'a, [Self]> {
        let folded = net.origin().map_or(net, Origin::folded);
        let Some(coloured) = folded.coloured() else {
            return properties.into();
        };
        let word = |property: &Self| {
            let tokens = |place| match net.origin() {
                Some(origin) => Sum::of(origin.places_of(place)),
                None => Sum::of([place]),
            };
            let enabled = |transition| match net.origin() {
                Some(origin) => Formula::enabled(origin.transitions_of(transition)),
                None => Formula::enabled([transition]),
            };
            let places = (0..coloured.model.places.len()).map(PlaceId::new);
            let firings = (0..coloured.model.transitions.len())
                .map(|number| enabled(TransitionId::new(number)).ef());
            let formula = match property.question() {
                Question::OneSafe => {
                    Formula::all(places.map(|place| tokens(place).at_most(1))).ag()
                }
                Question::QuasiLive => Formula::all(firings),
                // The first two parts follow from the third, and are quicker to refute.
                Question::Live if firings.len() > 0 => {
                    let firings: Vec<_> = firings.collect();
                    let again = firings.iter().map(|firing| firing.clone().ag());
                    Formula::all(
                        [!Formula::deadlock().ef()]
                            .into_iter()
                            .chain(firings.iter().cloned())
                            .chain(again),
                    )
                }
                Question::StablePlace => {
                    let stable = |place: PlaceId| {
                        let sum = tokens(place);
                        let start = match net.origin() {
                            Some(_) => sum.value(net.initial_marking()),
                            None => coloured.initial_tokens(place)?,
                        };
                        Some(
                            (sum.clone().at_most_wide(start) & sum.negated().at_most_wide(-start))
                                .ag(),
                        )
                    };
                    match places.map(stable).collect::<Option<Vec<_>>>() {
                        Some(parts) => Formula::any(parts),
                        None => return property.clone(),
                    }
                }
                _ => return property.clone(),
            };
            Self::holds(formula).named(property.name())
        };
        properties.iter().map(word).collect()
    }

    /// A valid property of a folded net, as one of its unfolding.
    pub(crate) fn unfolded(&self, origin: &Origin) -> Self {
        let sum = |sum: &Sum| {
            let terms = sum.terms().iter();
            Sum::new(terms.flat_map(|&(place, weight)| {
                origin.places_of(place).map(move |place| (place, weight))
            }))
        };
        let all = |folded: &[TransitionId]| {
            Vec::from_iter(
                folded
                    .iter()
                    .flat_map(|&transition| origin.transitions_of(transition)),
            )
        };
        let formula = |formula: &Formula| {
            formula.substitute(&mut |part| match part.node() {
                Node::AtMost(folded, bound) => Some(sum(folded).at_most_wide(*bound)),
                Node::Enabled(folded) => Some(match all(folded) {
                    none if none.is_empty() => Formula::constant(false),
                    some => Formula::enabled(some),
                }),
                Node::Fires(folded) => Some(Ltl::fires(all(folded)).0),
                _ => None,
            })
        };
        let question = match self.question() {
            Question::Holds(holds) => Question::Holds(formula(holds)),
            Question::Ltl(ltl) => Question::Ltl(Ltl(formula(&ltl.0))),
            Question::Bound(bound) => Question::Bound(sum(bound)),
            Question::Live
            | Question::QuasiLive
            | Question::OneSafe
            | Question::StablePlace
            | Question::Reversible
            | Question::Faulty(_) => self.question().clone(),
        };
        Self::new(self.name(), question)
    }
}
