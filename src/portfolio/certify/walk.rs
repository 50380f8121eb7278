//! Runs that fire as many different transitions as they can.

use crate::base::Meter;
use crate::net::{Net, Trace};
use crate::{Result, TransitionId};

/// How many transitions a run may look at: some tens of milliseconds.
const WORK: usize = 1 << 21;
/// How many enabled transitions a step chooses among.
const CHOICES: usize = 8;

#[derive(Default)]
pub(super) struct Wanderer {
    /// By transition, in all runs so far.
    firings: Vec<u32>,
    runs: u64,
    pub(super) idle_runs: u32,
}

impl Wanderer {
    /// A run of a net that has only arcs, which prefers what has fired least.
    pub(super) fn run(&mut self, net: &Net, meter: &Meter) -> Result<Trace> {
        let (count, meter) = (net.transition_count(), meter.scoped());
        self.firings.resize(count, 0);
        self.runs += 1;
        let (mut rng, mut marking) = (
            fastrand::Rng::with_seed(self.runs),
            net.initial_marking().to_vec(),
        );
        // All that are enabled, and some that were.
        let mut listed: Vec<TransitionId> = net.enabled(&marking).collect();
        let mut is_listed = meter.filled(count, false)?;
        listed.iter().for_each(|one| is_listed[one.index()] = true);
        let (mut steps, mut work) = (Vec::new(), 0);
        while !listed.is_empty() && steps.len() < 100 + 2 * count && work < WORK {
            let choices = (0..CHOICES).map(|_| rng.usize(..listed.len()));
            let at = choices
                .min_by_key(|&at| self.firings[listed[at].index()])
                .unwrap_or(0);
            let step = listed[at];
            meter.spend(CHOICES)?;
            if !net.allows(step, &marking) {
                is_listed[listed.swap_remove(at).index()] = false;
                continue;
            }
            net.apply(step, &mut marking)?;
            meter.push(&mut steps, step)?;
            self.firings[step.index()] = self.firings[step.index()].saturating_add(1);
            for effect in net.effects(step).iter().filter(|effect| effect.changes()) {
                let neighbours = net.neighbours(effect.place);
                work += neighbours.len();
                meter.spend(neighbours.len() / 4)?;
                for &other in neighbours {
                    if !is_listed[other.index()] && net.allows(other, &marking) {
                        is_listed[other.index()] = true;
                        listed.push(other);
                    }
                }
            }
        }
        Ok(Trace::new(steps))
    }
}
