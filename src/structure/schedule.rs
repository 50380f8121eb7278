//! Puts firings in an order in which they can happen.

use crate::base::Meter;
use crate::logic::Formula;
use crate::net::Net;
use crate::{Error, Result, TransitionId};

/// The most steps in a run that is spelled out.
pub(crate) const MOST_STEPS: usize = 1 << 22;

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

/// How the next transition is chosen.
pub(super) struct Policy {
    /// The most firings of one transition in a row.
    pub(super) burst: u64,
    /// Whether a transition that a firing has freed comes next, or waits for the next round.
    pub(super) follows_tokens: bool,
    pub(super) random: fastrand::Rng,
}

impl Policy {
    pub(super) fn new() -> Self {
        Self {
            burst: u64::MAX,
            follows_tokens: false,
            random: fastrand::Rng::with_seed(1984),
        }
    }
}

/// Fires each transition up to its count, until none can go on.
///
/// A transition that is held back waits at the place that does so, and costs nothing until that
/// place changes.
pub(super) fn fire_all(
    net: &Net,
    marking: &mut [u64],
    counts: impl Iterator<Item = (TransitionId, u64)>,
    policy: &mut Policy,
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
        policy.random.shuffle(&mut ready);
        'turns: while let Some(mut owed) = ready.pop() {
            let effects = net.effects(owed.transition);
            for _ in 0..policy.burst.min(owed.count) {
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
                    let mut freed = waiting.remove(&effect.place).unwrap_or_default();
                    if policy.follows_tokens {
                        policy.random.shuffle(&mut freed);
                        ready.append(&mut freed);
                    }
                    next.append(&mut freed);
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

    let total = firings
        .iter()
        .fold(0, |total: u64, &(_, count)| total.saturating_add(count));
    let (mut policy, mut steps, meter) = (Policy::new(), Vec::new(), meter.scoped());
    // Short runs are cheap to try again.
    let attempts = if total <= 1024 { 32 } else { 16 };
    for attempt in (0..attempts).filter(|_| total <= MOST_TRIED) {
        // Some nets need transitions to take turns, and others each to fire while it can.
        policy.burst = if attempt % 2 == 0 { u64::MAX } else { 1 };
        policy.follows_tokens = attempt % 4 < 2;
        let (mut marking, counts) = (net.initial_marking().to_vec(), firings.iter().copied());
        steps.clear();
        fire_all(net, &mut marking, counts, &mut policy, &mut steps, &meter)?;
        if goal.holds(net, &marking) {
            return Ok(Some(steps));
        }
    }
    Ok(None)
}
