//! Reads a run as Karp and Miller would, to see whether it shows that a sum has no bound.

use crate::TransitionId;
use crate::base::{Meter, Stop};
use crate::logic::{Answer, Pump, Sum, Technique};
use crate::net::Net;

/// How many moves of a run are read, and the most in one round of a pump.
const MOVES: usize = 2048;
const ROUND: usize = 256;
/// So many firings take about a slice to replay.
pub(super) const LONG_RUN: u64 = 1 << 16;

/// For a net in which more tokens never hinder, and nothing is reset.
///
/// A stretch of the run that takes only from places which are known to have no bound can be
/// repeated, so the places that it adds to have none either.
pub(super) fn unbounded(
    net: &Net,
    sum: &Sum,
    steps: &[TransitionId],
    meter: &Meter,
) -> Result<Option<Answer>, Stop> {
    let moves: Vec<&[TransitionId]> = steps.chunk_by(|a, b| a == b).take(MOVES).collect();
    let (mut is_endless, mut gains) = (
        vec![false; net.place_count()],
        vec![0i128; net.place_count()],
    );
    let mut touched = Vec::new();
    for end in 1..=moves.len() {
        let (mut losing, mut gaining) = (0, 0);
        for start in (end.saturating_sub(ROUND)..end).rev() {
            let effects = net.effects(moves[start][0]);
            meter.spend(1 + effects.len() / 4)?;
            for effect in effects
                .iter()
                .filter(|effect| !is_endless[effect.place.index()])
            {
                let gain = &mut gains[effect.place.index()];
                let more = i128::from(effect.delta()) * moves[start].len() as i128;
                let old = std::mem::replace(gain, *gain + more);
                losing += i32::from(*gain < 0) - i32::from(old < 0);
                gaining += i32::from(*gain > 0) - i32::from(old > 0);
                touched.push(effect.place.index());
            }
            if losing > 0 || gaining == 0 {
                continue;
            }
            touched
                .iter()
                .for_each(|&place| is_endless[place] |= gains[place] > 0);
            if sum.terms().iter().any(|term| is_endless[term.0.index()]) {
                // A transition that pumps by itself need fire only once in a round.
                let round = match moves[start..end] {
                    [only] => only[..1].to_vec(),
                    ref several => several.concat(),
                };
                let stem = moves[..start].concat();
                let is_short = ((stem.len() + round.len()) as u64) < LONG_RUN;
                let pump = is_short
                    .then(|| Pump::confirm(net, &stem, &round))
                    .flatten();
                let answer = Answer::bound(None, Technique::UNBOUNDEDNESS);
                let lasso = pump.map(|pump| pump.trace().clone());
                return Ok(Some(lasso.into_iter().fold(answer, Answer::with_witness)));
            }
            break;
        }
        touched.drain(..).for_each(|place| gains[place] = 0);
    }
    Ok(None)
}
