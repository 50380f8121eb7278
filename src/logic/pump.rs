//! Proof that a net is unbounded: a sequence that can be repeated forever, and adds tokens.

use foldhash::HashMap;

use crate::base::{Meter, Stop};
use crate::net::{Effect, Net, Trace};
use crate::{PlaceId, TransitionId};

/// A run that makes some places grow without bound.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pump {
    places: Vec<PlaceId>,
    trace: Trace,
}

impl Pump {
    /// The places that gain tokens in each round, in order. No place loses any.
    pub fn places(&self) -> &[PlaceId] {
        &self.places
    }

    /// The firings, whose repeating part is one round.
    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    /// The pump that fires `stem` and then repeats `cycle`, if the plain firing rule confirms it.
    ///
    /// A round must take from no place more than it gives, and no step of it may mind or remove the
    /// extra tokens, as an inhibitor arc, a capacity, a reset or a rival with priority would.
    pub(crate) fn confirm(
        net: &Net,
        stem: &[TransitionId],
        cycle: &[TransitionId],
    ) -> Option<Self> {
        let before = net.replay_arcs(stem).ok()?;
        let mut after = before.clone();
        cycle
            .iter()
            .try_for_each(|&step| net.fire(step, &mut after))
            .ok()?;
        let grows = |place: &PlaceId| after[place.index()] > before[place.index()];
        let places: Vec<PlaceId> = net.places().filter(grows).collect();
        let mut effects = cycle.iter().flat_map(|&step| net.effects(step));
        let sound = !places.is_empty()
            && before
                .iter()
                .zip(&after)
                .all(|(before, after)| before <= after)
            && !effects
                .any(|effect| grows(&effect.place) && (effect.reset || effect.at_most != u64::MAX));
        let sound = sound && stays_unopposed(net, cycle, before.clone(), &grows);
        sound.then(|| Self {
            places,
            trace: Trace::lasso(stem.to_vec(), cycle),
        })
    }

    /// Looks for a pump among the stretches of `path`, taking the steps that it uses from `work`.
    pub(crate) fn find(
        net: &Net,
        path: &[TransitionId],
        work: &mut usize,
        meter: &Meter,
    ) -> Result<Option<Self>, Stop> {
        *work = work.saturating_sub(path.len());
        let mut gains: HashMap<PlaceId, i128> = HashMap::default();
        // Early ends give short pumps; the last end finds one that follows a long run-up.
        let early = (*work / 8).isqrt().min(path.len());
        let ends = (1..=early).chain((early + 1..=path.len()).rev());
        for end in ends {
            gains.clear();
            let (mut losing, mut gaining) = (0, 0);
            for start in (0..end).rev() {
                let effects = net.effects(path[start]);
                meter.spend(effects.len())?;
                *work = work.saturating_sub(1 + effects.len());
                // A reset is taken to leave the place as it was. `confirm` has the last word.
                for effect in effects.iter().filter(|effect| !effect.reset) {
                    let gain = gains.entry(effect.place).or_default();
                    let old = std::mem::replace(gain, *gain + i128::from(effect.delta()));
                    losing += i32::from(*gain < 0) - i32::from(old < 0);
                    gaining += i32::from(*gain > 0) - i32::from(old > 0);
                }
                if losing == 0 && gaining > 0 {
                    meter.spend(end + net.place_count() / 8)?;
                    *work = work.saturating_sub(end + net.place_count() / 8);
                    match Self::confirm(net, &path[..start], &path[start..end]) {
                        None if *work > 0 => {}
                        found => return Ok(found),
                    }
                }
            }
            if *work == 0 {
                break;
            }
        }
        Ok(None)
    }
}

/// Whether all that has priority over a step of `cycle` stays disabled, however the places grow.
fn stays_unopposed(
    net: &Net,
    cycle: &[TransitionId],
    mut marking: Vec<u64>,
    grows: &dyn Fn(&PlaceId) -> bool,
) -> bool {
    !net.has_priorities()
        || cycle.iter().all(|&step| {
            let blocks = |effect: &Effect| match marking[effect.place.index()] {
                tokens if grows(&effect.place) => tokens > effect.at_most,
                tokens => !effect.allows(tokens),
            };
            let may_wake = |high| (!net.effects(high).iter().any(blocks)).then_some(());
            net.find_above(step, may_wake).is_none() && net.apply(step, &mut marking).is_ok()
        })
}
