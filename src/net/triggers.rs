//! Finding the transitions that a marking may enable, without trying all of them.

use super::Net;
use crate::TransitionId;
use crate::base::{Lists, Meter, Stop};

/// Files each transition under one place that it needs: the one that the fewest others need.
pub(crate) struct Triggers {
    /// By place, and last the transitions that need no token.
    filed: Lists<TransitionId>,
}

impl Triggers {
    pub(crate) fn new(net: &Net, meter: &Meter) -> Result<Self, Stop> {
        let needed = |transition| {
            let needs = net.effects(transition).iter();
            needs.filter_map(|effect| (effect.at_least > 0).then_some(effect.place.index()))
        };
        meter.charge(8 * net.place_count() + 32 * net.transition_count())?;
        let mut uses = meter.filled(net.place_count(), 0_u32)?;
        for place in net.transitions().flat_map(needed) {
            meter.tick()?;
            uses[place] += 1;
        }
        let rarest = |transition| needed(transition).min_by_key(|&place| uses[place]);
        let keyed = net
            .transitions()
            .map(|transition| (rarest(transition).unwrap_or(uses.len()), transition));
        let filed = Lists::grouped(uses.len() + 1, keyed);
        meter.free(uses);
        Ok(Self { filed })
    }

    /// The transitions filed under each place, and last those that need no token.
    pub(crate) fn lists(&self) -> impl Iterator<Item = &[TransitionId]> {
        self.filed.iter()
    }

    /// Replaces `found` by transitions, in order, among which are all that are enabled when only
    /// the `marked` places have tokens.
    pub(crate) fn candidates(
        &self,
        marked: impl Iterator<Item = usize>,
        found: &mut Vec<TransitionId>,
    ) {
        found.clear();
        for place in marked.chain([self.filed.len() - 1]) {
            found.extend_from_slice(&self.filed[place]);
        }
        found.sort_unstable();
    }
}
