//! Trying to fire a solution of the state equation.

use crate::base::Meter;
use crate::logic::Formula;
use crate::net::Net;
use crate::{Result, TransitionId};

const MOST_STEPS: u64 = 1 << 20;
const ATTEMPTS: usize = 16;

/// An order in which some of `firings` reach the goal, if a few random tries find one.
pub(super) fn schedule(
    net: &Net,
    firings: &[(TransitionId, u64)],
    goal: &Formula,
    meter: &Meter,
) -> Result<Option<Vec<TransitionId>>> {
    let total = firings
        .iter()
        .fold(0, |total: u64, it| total.saturating_add(it.1));
    let mut random = fastrand::Rng::with_seed(1984);
    for attempt in (0..ATTEMPTS).filter(|_| total <= MOST_STEPS) {
        let (mut marking, mut left, mut steps) =
            (net.initial_marking().to_vec(), firings.to_vec(), Vec::new());
        loop {
            let before = steps.len();
            random.shuffle(&mut left);
            for (transition, count) in &mut left {
                // Some nets need transitions to take turns, and others each to fire while it can.
                let burst = if attempt % 2 == 0 { *count } else { 1 };
                for _ in 0..burst {
                    meter.spend(4)?;
                    if !net.is_enabled(*transition, &marking) {
                        break;
                    }
                    net.fire(*transition, &mut marking)?;
                    steps.push(*transition);
                    *count -= 1;
                }
            }
            left.retain(|&(_, count)| count > 0);
            if steps.len() == before {
                break;
            }
        }
        if goal.holds(net, &marking) {
            return Ok(Some(steps));
        }
    }
    Ok(None)
}
