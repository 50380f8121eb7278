//! Puts firings in an order in which they can happen.

use crate::base::Meter;
use crate::logic::Formula;
use crate::net::Net;
use crate::{Error, Result, TransitionId};

/// The most steps in a run that is spelled out.
pub(super) const MOST_STEPS: usize = 1 << 22;

pub(super) fn push_step(
    steps: &mut Vec<TransitionId>,
    step: TransitionId,
    meter: &Meter,
) -> Result<()> {
    if steps.len() == MOST_STEPS {
        return Err(Error::too_large(format!(
            "the witness has over {MOST_STEPS} steps"
        )));
    }
    meter.tick()?;
    Ok(meter.push(steps, step)?)
}

/// A transition that has firings left.
struct Owed {
    transition: TransitionId,
    count: u64,
    /// The effect that last held it back, which is tested first.
    obstacle: usize,
}

/// Fires each transition up to its count, at most `burst` times in a row, until none can go on.
///
/// A transition that is held back waits at the place that does so, and costs nothing until that
/// place changes.
pub(super) fn fire_all(
    net: &Net,
    marking: &mut [u64],
    counts: impl Iterator<Item = (TransitionId, u64)>,
    burst: u64,
    random: &mut fastrand::Rng,
    steps: &mut Vec<TransitionId>,
    meter: &Meter,
) -> Result<()> {
    let owed = |(transition, count)| Owed {
        transition,
        count,
        obstacle: 0,
    };
    let (mut ready, mut next): (Vec<Owed>, _) = (counts.map(owed).collect(), Vec::new());
    let mut waiting = foldhash::HashMap::<_, Vec<Owed>>::default();
    while !ready.is_empty() {
        random.shuffle(&mut ready);
        'turns: for mut owed in ready.drain(..) {
            let effects = net.effects(owed.transition);
            for _ in 0..burst.min(owed.count) {
                meter.spend(4)?;
                let blocks = |&at: &usize| !effects[at].allows(marking[effects[at].place.index()]);
                if let Some(at) = (owed.obstacle..effects.len())
                    .chain(0..owed.obstacle)
                    .find(blocks)
                {
                    owed.obstacle = at;
                    waiting.entry(effects[at].place).or_default().push(owed);
                    continue 'turns;
                }
                net.fire(owed.transition, marking)?;
                push_step(steps, owed.transition, meter)?;
                owed.count -= 1;
                for effect in effects.iter().filter(|effect| effect.changes()) {
                    next.extend(waiting.remove(&effect.place).into_iter().flatten());
                }
            }
            next.extend((owed.count > 0).then_some(owed));
        }
        std::mem::swap(&mut ready, &mut next);
    }
    Ok(())
}

/// An order in which some of `firings` reach the goal, if a few random tries find one.
pub(crate) fn schedule(
    net: &Net,
    firings: &[(TransitionId, u64)],
    goal: &Formula,
    meter: &Meter,
) -> Result<Option<Vec<TransitionId>>> {
    const MOST_TRIED: u64 = 1 << 20;
    const ATTEMPTS: usize = 16;
    let total = firings
        .iter()
        .fold(0, |total: u64, &(_, count)| total.saturating_add(count));
    let (mut random, mut steps, meter) =
        (fastrand::Rng::with_seed(1984), Vec::new(), meter.scoped());
    for attempt in (0..ATTEMPTS).filter(|_| total <= MOST_TRIED) {
        // Some nets need transitions to take turns, and others each to fire while it can.
        let burst = if attempt % 2 == 0 { u64::MAX } else { 1 };
        let (mut marking, counts) = (net.initial_marking().to_vec(), firings.iter().copied());
        steps.clear();
        fire_all(
            net,
            &mut marking,
            counts,
            burst,
            &mut random,
            &mut steps,
            &meter,
        )?;
        if goal.holds(net, &marking) {
            return Ok(Some(steps));
        }
    }
    Ok(None)
}
