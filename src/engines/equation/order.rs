//! Solutions whose firings can be put in no order, and the constraints that rule them out.
//!
//! These are the siphons and the traps of the part of the net that a solution fires.

use foldhash::HashSet;

use super::query::Firings;
use super::system::{System, narrow};
use crate::base::Meter;
use crate::logic::Sum;
use crate::net::{Effect, Net};
use crate::solve::{Side, Variable};
use crate::structure::firable::may_fire;
use crate::structure::siphons::Closure;
use crate::{PlaceId, Result, TransitionId};

/// Bounds of which every run meets one.
pub(super) type Lemma = Vec<(Variable, Side, i64)>;

/// A lemma that the system's solution does not meet.
pub(super) fn broken_lemma(
    system: &mut System,
    firings: &Firings,
    meter: &Meter,
) -> Result<Option<Lemma>> {
    meter.spend(firings.len() + system.net.place_count())?;
    match unfed(system, firings, meter)? {
        None => undrained(system, firings, meter),
        lemma => Ok(lemma),
    }
}

/// That a place has gained tokens, or else lost some.
type Shift = (PlaceId, bool);

fn shifts(net: &Net, transition: TransitionId) -> impl Iterator<Item = Shift> {
    let shift = |effect: &Effect| {
        let rise = (effect.delta() > 0).then_some((effect.place, true));
        let fall = (effect.reset || effect.delta() < 0).then_some((effect.place, false));
        rise.into_iter().chain(fall)
    };
    net.effects(transition).iter().flat_map(shift)
}

/// What must happen before the transition first fires.
fn needs(net: &Net, transition: TransitionId) -> impl Iterator<Item = Shift> + Clone {
    net.effects(transition).iter().filter_map(|effect| {
        let tokens = net.initial_marking()[effect.place.index()];
        (!effect.allows(tokens)).then_some((effect.place, tokens < effect.at_least))
    })
}

/// Of the transitions that wait for some shifts, none fires unless another makes one of those.
fn unfed(system: &mut System, firings: &Firings, meter: &Meter) -> Result<Option<Lemma>> {
    let net = &system.net.clone();
    let fired = || firings.iter().map(|&(transition, _)| transition);
    let starts = may_fire(net.initial_marking(), fired().map(|one| net.effects(one)));
    let Some(stuck) = starts.iter().position(|starts| !starts) else {
        return Ok(None);
    };
    let started = fired().zip(&starts).filter(|(_, starts)| **starts);
    let made: HashSet<Shift> = started.flat_map(|(one, _)| shifts(net, one)).collect();
    let (mut lacking, mut waiting) = (HashSet::default(), vec![firings[stuck].0]);
    while let Some(transition) = waiting.pop() {
        let mut unmet = needs(net, transition).filter(|shift| !made.contains(shift));
        if !unmet.clone().any(|shift| lacking.contains(&shift))
            && let Some(shift) = unmet.next()
        {
            lacking.insert(shift);
            meter.spend(net.neighbours(shift.0).len())?;
            let helps = |&&other: &&TransitionId| {
                firings
                    .binary_search_by_key(&other, |fired| fired.0)
                    .is_ok()
                    && shifts(net, other).any(|own| own == shift)
            };
            waiting.extend(net.neighbours(shift.0).iter().filter(helps));
        }
    }
    let (blocked, mut feeders): (Vec<_>, Vec<_>) =
        around(net, lacking.iter().map(|shift| shift.0), meter)?
            .into_iter()
            .partition(|&one| needs(net, one).any(|shift| lacking.contains(&shift)));
    feeders.retain(|&one| shifts(net, one).any(|shift| lacking.contains(&shift)));
    if blocked.is_empty() {
        return Ok(None);
    }
    let mut lemma = vec![(system.total(&blocked, meter)?, Side::Upper, 0)];
    if !feeders.is_empty() {
        lemma.push((system.total(&feeders, meter)?, Side::Lower, 1));
    }
    Ok(Some(lemma))
}

/// Places that have held a token still do, unless some transition could take the last one.
fn undrained(system: &mut System, firings: &Firings, meter: &Meter) -> Result<Option<Lemma>> {
    let net = &system.net.clone();
    let (initial, fired) = (net.initial_marking(), firings.iter().map(|fired| fired.0));
    let traps = Closure::traps_among(net, fired.clone());
    let largest = traps.largest(&system.empty_places(), meter)?;
    let fed = fired
        .flat_map(|one| net.effects(one))
        .filter(|effect| effect.leaves_token());
    let marked = largest
        .iter()
        .copied()
        .filter(|place| initial[place.index()] > 0);
    let is_trapped = |place: &PlaceId| largest.binary_search(place).is_ok();
    let Some(seed) = marked
        .chain(fed.map(|effect| effect.place))
        .find(is_trapped)
    else {
        return Ok(None);
    };
    let trap = traps.around(seed, &largest);
    let touches = |one, how: fn(&Effect) -> bool| {
        let mut effects = net.effects(one).iter();
        effects.any(|effect| how(effect) && trap.binary_search(&effect.place).is_ok())
    };
    let (feeders, mut drains): (Vec<_>, Vec<_>) = around(net, trap.iter().copied(), meter)?
        .into_iter()
        .partition(|&one| touches(one, Effect::leaves_token));
    drains.retain(|&one| touches(one, Effect::takes));
    let tokens = Sum::of(trap.iter().copied());
    let at_first = tokens.value(initial);
    let mut lemma = vec![(
        system.gain(&tokens, meter)?,
        Side::Lower,
        narrow(1 - at_first)?,
    )];
    if !drains.is_empty() {
        lemma.push((system.total(&drains, meter)?, Side::Lower, 1));
    }
    if at_first == 0 {
        lemma.push((system.total(&feeders, meter)?, Side::Upper, 0));
    }
    Ok(Some(lemma))
}

/// The transitions that touch one of `places`, in order.
fn around(
    net: &Net,
    places: impl Iterator<Item = PlaceId>,
    meter: &Meter,
) -> Result<Vec<TransitionId>> {
    let mut all: Vec<_> = places
        .flat_map(|place| net.neighbours(place))
        .copied()
        .collect();
    meter.spend(2 * all.len())?;
    all.sort_unstable();
    all.dedup();
    Ok(all)
}
