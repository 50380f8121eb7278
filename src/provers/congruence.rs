//! Sums of tokens whose remainder no transition changes.

use std::collections::BTreeMap;

use super::image::Image;
use crate::Result;
use crate::base::Meter;
use crate::proof::Weights;
use crate::solve::sparse::combine;

const PRIMES: [i64; 8] = [2, 3, 5, 7, 11, 13, 17, 19];
/// Elimination cannot pause, so it gives up after this many steps.
const MOST_WORK: usize = 1 << 23;

/// The changes that firings can add up to, modulo a prime.
struct Span {
    prime: i64,
    /// By their first place, whose weight is 1.
    basis: BTreeMap<u32, Weights>,
}

impl Span {
    fn reduced(&self, mut vector: Weights) -> Weights {
        vector
            .iter_mut()
            .for_each(|term| term.1 = term.1.rem_euclid(self.prime));
        vector.retain(|term| term.1 != 0);
        vector
    }

    /// What is left of `vector` once no vector of the basis has its first place.
    fn remainder(&self, vector: Weights, work: &mut usize) -> Option<Weights> {
        let mut vector = self.reduced(vector);
        while let Some(row) = vector.first().and_then(|first| self.basis.get(&first.0)) {
            *work = work.checked_sub(vector.len() + row.len())?;
            vector = self.reduced(combine(&vector, 1, row, -vector[0].1)?);
        }
        Some(vector)
    }

    fn add(&mut self, vector: Weights, work: &mut usize) -> Option<()> {
        let vector = self.remainder(vector, work)?;
        if let Some(&(first, weight)) = vector.first() {
            let inverse = (1..self.prime).find(|factor| factor * weight % self.prime == 1)?;
            let row = self.reduced(combine(&vector, inverse, &[], 0)?);
            self.basis.insert(first, row);
        }
        Some(())
    }

    /// Weights that give 0 for every vector of the span, and not for `vector`.
    fn separating(&self, vector: Weights, work: &mut usize) -> Option<Weights> {
        let free = self.remainder(vector, work)?.first()?.0;
        let mut weights = BTreeMap::from([(free, 1)]);
        for (&first, row) in self.basis.range(..free).rev() {
            let share = |term: &(u32, i64)| term.1 * weights.get(&term.0).unwrap_or(&0);
            let total: i64 = row.iter().map(share).sum();
            weights.insert(first, (-total).rem_euclid(self.prime));
        }
        Some(self.reduced(weights.into_iter().collect()))
    }
}

/// The spans of one net, built as they are needed.
#[derive(Default)]
pub(super) struct Congruences(Vec<Option<Span>>);

impl Congruences {
    /// A sum and a modulus by which no whole firings can give the places these `gains`.
    pub(super) fn broken_by(
        &mut self,
        mut gains: Weights,
        image: &Image,
        meter: &Meter,
    ) -> Result<Option<(Weights, i64)>> {
        let net = &image.net;
        let is_reset = Vec::from_iter((0..net.place_count() as u32).map(|at| image.is_reset(at)));
        gains.retain(|gain| !is_reset[gain.0 as usize]);
        for (number, prime) in PRIMES.into_iter().enumerate() {
            let mut work = MOST_WORK;
            if number == self.0.len() {
                let basis = BTreeMap::new();
                let mut span = Span { prime, basis };
                let built = net.transitions().try_for_each(|transition| {
                    let effects = net.effects(transition).iter();
                    let kept = effects.filter(|effect| !is_reset[effect.place.index()]);
                    let changes = kept.map(|effect| (effect.place.index() as u32, effect.delta()));
                    span.add(changes.collect(), &mut work)
                });
                meter.charge(
                    span.basis
                        .values()
                        .map(|row| 64 + size_of_val(&row[..]))
                        .sum(),
                )?;
                self.0.push(built.map(|()| span));
            }
            meter.poll()?;
            let Some(span) = &self.0[number] else {
                break;
            };
            if let Some(sum) = span.separating(gains.clone(), &mut work) {
                return Ok(Some((sum, prime)));
            }
        }
        Ok(None)
    }
}
