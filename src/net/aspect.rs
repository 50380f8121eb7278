//! The parts of a model that can be left out, and the record of those that were.

use std::fmt;
use std::sync::Arc;

use super::{Net, NetBuilder};

/// How many names of skipped elements a net keeps.
const MOST_SKIPPED: usize = 20;

/// Something in a model, beyond its arcs and capacities, that can change an answer.
///
/// Time, guards and priorities change which transitions fire. Leaving one out can both hide and
/// invent behaviour, so an engine that cannot heed it gives no verdict: see [`Net::without`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Aspect {
    /// Enabling times, firing times and frequencies, and those [delays](super::Delay) that can rule
    /// out an order of firings, such as a constant one.
    Time,
    /// Predicates, and the variables and actions that they depend on.
    Guards,
    /// Priorities among transitions.
    Priorities,
    /// Rates, weights and [delays](super::Delay). They change performance figures and no reachable
    /// marking, so a reader leaves out those that it cannot use without being asked.
    Rates,
    /// Weak and strong [`Fairness`](super::Fairness), which changes LTL verdicts only.
    Fairness,
    /// Elements of a file whose meaning the reader does not know. [`Net::skipped`] names them.
    Extensions,
    /// The colours of a [folded](crate::formats::Reader::folded) net. Without them it is its
    /// skeleton, which only counts tokens and can do more.
    Colours,
}

impl Aspect {
    /// Every aspect.
    pub const ALL: &'static [Self] = &[
        Self::Time,
        Self::Guards,
        Self::Priorities,
        Self::Rates,
        Self::Fairness,
        Self::Extensions,
        Self::Colours,
    ];

    /// What the engines that work through the next-state interface heed.
    pub(crate) const HOSTED: &'static [Self] = &[Self::Guards, Self::Priorities];

    /// The name in results and in `--ignore`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Guards => "guards",
            Self::Priorities => "priorities",
            Self::Rates => "rates",
            Self::Fairness => "fairness",
            Self::Extensions => "extensions",
            Self::Colours => "colours",
        }
    }
}

impl fmt::Display for Aspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl NetBuilder {
    /// Records that the model had `aspect`, and that some or all of it is left out.
    pub(crate) fn dropped(&mut self, aspect: Aspect) -> &mut Self {
        self.parts.note_dropped(aspect);
        self
    }

    /// Takes out all of `aspect` that has been added, and records that.
    pub(crate) fn remove(&mut self, aspect: Aspect) -> &mut Self {
        self.parts.drop_aspect(aspect);
        self
    }

    /// Records that a reader passed over `element`, without knowing what it means.
    pub(crate) fn skipped(&mut self, element: &str) -> &mut Self {
        let skipped = &mut self.parts.skipped;
        if skipped.len() < MOST_SKIPPED && skipped.iter().all(|known| known != element) {
            skipped.push(element.to_owned());
        }
        self.dropped(Aspect::Extensions)
    }
}

impl Net {
    /// The aspects that this net has and that change which transitions fire.
    pub fn aspects(&self) -> Vec<Aspect> {
        let parts = &self.structure.parts;
        let time = parts.has_time().then_some(Aspect::Time);
        let guards = (!parts.interpretation.is_empty()).then_some(Aspect::Guards);
        let colours = self.coloured().map(|_| Aspect::Colours);
        let priorities = self.has_priorities().then_some(Aspect::Priorities);
        let all = [time, guards, priorities, colours];
        all.into_iter().flatten().collect()
    }

    /// Whether the net has an aspect that only the hosted engines heed.
    pub(crate) fn is_hosted(&self) -> bool {
        self.has_priorities() || !self.interpretation().is_empty()
    }

    /// The same net without the aspects that a search of markings alone cannot heed. Priorities
    /// stay.
    #[must_use]
    pub fn with_markings_only(&self) -> Self {
        self.without(&[Aspect::Time, Aspect::Guards, Aspect::Colours])
    }

    /// The aspects that the model had and this net lacks: those dropped on request, and those that
    /// its reader does not use. Results list them under `ignored`.
    pub fn dropped(&self) -> &[Aspect] {
        &self.structure.parts.dropped
    }

    /// The first 20 kinds of element behind [`Aspect::Extensions`], such as `<x:colour> in <place>`.
    pub fn skipped(&self) -> impl ExactSizeIterator<Item = &str> {
        self.structure.parts.skipped.iter().map(String::as_str)
    }

    /// The same net without `aspects`. Those that it had are then listed by [`Self::dropped`].
    ///
    /// Rates mean nothing without the time or the priorities that they came with, and go with them.
    #[must_use]
    pub fn without(&self, aspects: &[Aspect]) -> Self {
        let mut net = self.clone();
        let fairness = self.has_fairness().then_some(Aspect::Fairness);
        let rates = self.is_stochastic().then_some(Aspect::Rates);
        let present = self.aspects().into_iter().chain(fairness).chain(rates);
        for aspect in present.filter(|aspect| aspects.contains(aspect)) {
            Arc::make_mut(&mut net.structure).parts.drop_aspect(aspect);
            if aspect == Aspect::Fairness {
                net.fairness = Arc::default();
            }
        }
        net
    }
}
