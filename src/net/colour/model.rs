//! A coloured net as it was read.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::{Bag, Sort, Value};
use crate::net::{ArcKind, Aspect, Net, NetBuilder};
use crate::{PlaceId, TransitionId};

#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) name: String,
    pub(crate) label: Option<String>,
    pub(crate) sort: Sort,
    pub(crate) initial: Bag,
    /// The sort and the initial marking, for people to read.
    pub(crate) sort_text: String,
    pub(crate) initial_text: String,
}

#[derive(Clone)]
pub(crate) struct Inscription {
    pub(crate) place: usize,
    /// Input, output or inhibitor. An inhibitor sets a limit for each colour that it has.
    pub(crate) kind: ArcKind,
    pub(crate) bag: Bag,
    pub(crate) text: String,
}

#[derive(Clone, Default)]
pub(crate) struct Transition {
    pub(crate) name: String,
    pub(crate) label: Option<String>,
    /// Each variable's name, and its columns in a binding.
    pub(crate) variables: Vec<(String, Range<usize>)>,
    /// The columns of a binding.
    pub(crate) domains: Sort,
    /// Conditions that must all hold.
    pub(crate) guard: Vec<Value>,
    pub(crate) guard_text: String,
    /// With at most one input and one output for a place.
    pub(crate) arcs: Vec<Inscription>,
}

impl Transition {
    pub(super) fn arcs_of(&self, kind: ArcKind) -> impl Iterator<Item = &Inscription> {
        self.arcs.iter().filter(move |arc| arc.kind == kind)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Model {
    pub(crate) name: String,
    pub(crate) places: Vec<Place>,
    pub(crate) transitions: Vec<Transition>,
    pub(crate) dropped: Vec<Aspect>,
    pub(crate) skipped: Vec<String>,
}

impl Model {
    /// A model without nodes, with the name of `net` and with what that has left out.
    pub(crate) fn like(net: &Net) -> Self {
        Self {
            name: net.name().to_owned(),
            dropped: net.dropped().to_vec(),
            skipped: net.skipped().map(str::to_owned).collect(),
            ..Self::default()
        }
    }

    /// The other way round.
    pub(super) fn builder(&self) -> NetBuilder {
        let mut builder = NetBuilder::new();
        builder.name(&self.name);
        self.dropped
            .iter()
            .for_each(|&aspect| _ = builder.dropped(aspect));
        self.skipped
            .iter()
            .for_each(|element| _ = builder.skipped(element));
        builder
    }
}

/// A place with one of its colours, or a transition with one of its bindings.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Instance {
    pub(crate) node: usize,
    pub(crate) values: Vec<u64>,
}

/// The sorts, terms and guards behind a folded net: see [`Net::coloured`](crate::net::Net::coloured).
///
/// Its methods take the ids of that net. Their texts are for people, and long ones are cut short.
#[derive(Clone)]
pub struct ColouredNet {
    pub(crate) model: Arc<Model>,
    /// The single colours and bindings that the folded net has as its last nodes.
    pub(crate) named_colours: Vec<Instance>,
    pub(crate) named_bindings: Vec<Instance>,
}

impl ColouredNet {
    /// The single colour that `place` of the folded net stands for, unless it stands for all.
    pub(crate) fn named_colour(&self, place: PlaceId) -> Option<&Instance> {
        self.named_colours
            .get(place.index().checked_sub(self.model.places.len())?)
    }

    /// The single binding that `transition` of the folded net stands for, unless it stands for all.
    pub(crate) fn named_binding(&self, transition: TransitionId) -> Option<&Instance> {
        self.named_bindings.get(
            transition
                .index()
                .checked_sub(self.model.transitions.len())?,
        )
    }

    /// The name of the place's sort.
    pub fn sort(&self, place: PlaceId) -> &str {
        self.model
            .places
            .get(place.index())
            .map_or("", |place| &place.sort_text)
    }

    /// The term for the tokens that the place starts with, which is empty if it has none.
    pub fn initial_marking(&self, place: PlaceId) -> &str {
        self.model
            .places
            .get(place.index())
            .map_or("", |place| &place.initial_text)
    }

    /// The transition's guard, which is empty if it has none.
    pub fn guard(&self, transition: TransitionId) -> &str {
        self.model
            .transitions
            .get(transition.index())
            .map_or("", |transition| &transition.guard_text)
    }

    /// The transition's arcs, each with its term.
    pub fn arcs(&self, transition: TransitionId) -> impl Iterator<Item = (ArcKind, PlaceId, &str)> {
        let arcs = self
            .model
            .transitions
            .get(transition.index())
            .into_iter()
            .flat_map(|transition| &transition.arcs);
        arcs.map(|arc| (arc.kind, PlaceId::new(arc.place), arc.text.as_str()))
    }
}

impl fmt::Debug for ColouredNet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ColouredNet")
            .field("name", &self.model.name)
            .finish_non_exhaustive()
    }
}
