//! Counting a state space, by turns between the explorer and decision diagrams.

use std::time::Duration;

use super::GROWTH;
use crate::base::{Meter, Stop};
use crate::engines::diagram::Symbolic;
use crate::engines::explicit::Explorer;
use crate::logic::{Outcome, Summary};
use crate::net::Net;
use crate::{ErrorKind, Result};

/// Enough states to show nearly any pump, and to finish a small net.
const GLANCE: u64 = 200_000;
const FIRST_TURN: Duration = Duration::from_millis(500);

pub(super) fn is_unbounded(net: &Net, meter: &Meter) -> bool {
    let summary = Explorer::new(net).count(&meter.remaining().state_limit(GLANCE));
    summary.is_ok_and(|summary| matches!(summary.outcome, Outcome::Unbounded(_)))
}

pub(super) fn count(net: &Net, threads: usize, meter: &Meter) -> Result<Summary> {
    let explorer = Explorer::new(net).threads(threads);
    let mut best = explorer.count(
        &meter
            .share(0.1, 1.0)
            .state_limit(GLANCE.min(meter.state_limit())),
    )?;
    let (mut turn, mut listing, mut diagrams) = (FIRST_TURN, true, true);
    while matches!(best.outcome, Outcome::Stopped(_)) && (listing || diagrams) {
        if let Err(stop) = meter.poll() {
            best.outcome = Outcome::Stopped(stop);
            break;
        }
        // An engine that is alone, or has its last turn, need not stop early.
        let last = meter
            .time_left()
            .is_some_and(|left| left < turn * GROWTH * 2);
        if diagrams {
            let budget = if !listing {
                meter.remaining()
            } else if last {
                meter.share(0.7, 1.0)
            } else {
                meter.remaining().time_limit(turn)
            };
            match Symbolic::new(net).count(&budget) {
                Ok(summary) => return Ok(summary),
                Err(error) => diagrams = error.kind() == ErrorKind::Stopped(Stop::Time),
            }
        }
        if listing {
            let budget = if last || !diagrams {
                meter.remaining()
            } else {
                meter.remaining().time_limit(turn)
            };
            let summary = explorer.count(&budget)?;
            listing = summary.outcome == Outcome::Stopped(Stop::Time);
            if summary.states >= best.states || !matches!(summary.outcome, Outcome::Stopped(_)) {
                best = summary;
            } else {
                best.outcome = summary.outcome;
            }
        }
        turn = turn.saturating_mul(GROWTH);
    }
    Ok(best)
}
