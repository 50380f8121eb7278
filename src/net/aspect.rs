use std::fmt;

use super::Net;

/// Something in a model, beyond its arcs and capacities, that changes which transitions fire.
///
/// The untimed engines look at arcs and capacities only. Leaving an aspect out can both hide and
/// invent behaviour, so they give no verdict on a net that has one: see [`Net::without`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Aspect {
    /// Enabling times, firing times and frequencies.
    Time,
    /// Predicates, and the variables and actions that they depend on.
    Guards,
    /// Priorities among transitions.
    Priorities,
}

impl fmt::Display for Aspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Time => "time",
            Self::Guards => "guards",
            Self::Priorities => "priorities",
        })
    }
}

impl Net {
    /// The aspects that this net has.
    pub fn aspects(&self) -> Vec<Aspect> {
        let parts = &self.structure.parts;
        let time = (!parts.timings.is_empty()).then_some(Aspect::Time);
        let guards = (!parts.interpretation.is_empty()).then_some(Aspect::Guards);
        time.into_iter().chain(guards).collect()
    }

    /// The aspects that the model had, and that were dropped on request.
    pub fn dropped(&self) -> &[Aspect] {
        &self.structure.parts.dropped
    }

    /// The same net without `aspects`. Those that it had are then listed by [`Self::dropped`].
    #[must_use]
    pub fn without(&self, aspects: &[Aspect]) -> Self {
        let mut net = self.clone();
        for aspect in self
            .aspects()
            .into_iter()
            .filter(|had| aspects.contains(had))
        {
            std::sync::Arc::make_mut(&mut net.structure)
                .parts
                .drop_aspect(aspect);
        }
        net
    }
}
