//! Liveness, and the markings that a net can always return to.

use super::forest::{EMPTY, Outcome, Set};
use super::space::Space;
use crate::TransitionId;
use crate::logic::Formula;

/// A net with more final components than this is asked about one transition at a time.
const MOST_ENDINGS: usize = 16;

impl Space {
    pub(super) fn enables_all(&self, set: Set) -> Outcome<bool> {
        let layers = self.layers(set)?;
        for transition in self.net.transitions() {
            if !layers.any_passes(&self.guards(transition))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether `marking` can be reached from every reachable one.
    pub(super) fn is_home(&mut self, marking: &[u64]) -> Outcome<bool> {
        let target = self.singleton(marking)?;
        Ok(self.until(self.reachable, target)? == self.reachable)
    }

    /// Looks for markings that can always be reached. `EF` of any set that has one is then trivial.
    pub(super) fn seek_home(&mut self) -> Outcome<()> {
        if self.findings.has_sought_home {
            return Ok(());
        }
        let late = self.walk(self.net.initial_marking().to_vec())?;
        let dead = self.dead()?;
        if (dead == EMPTY || dead == self.singleton(&late)?) && self.is_home(&late)? {
            let home = self.reach(&late)?;
            self.forest.kept.push(home);
            self.findings.home = Some(home);
        }
        self.findings.has_sought_home = true;
        Ok(())
    }

    pub(super) fn is_live(&mut self) -> Outcome<bool> {
        if self.net.transition_count() == 0 {
            return Ok(true);
        }
        if self.dead()? != EMPTY {
            return Ok(false);
        }
        // Every transition can be enabled from the markings that are no longer in doubt.
        let (mut doubtful, mut start) = (self.reachable, self.net.initial_marking().to_vec());
        for _ in 0..MOST_ENDINGS.min(self.net.transition_count()) {
            let late = self.walk(start)?;
            let future = self.reach(&late)?;
            if !self.enables_all(future)? {
                return Ok(false);
            }
            let target = self.singleton(&late)?;
            let cleared = self.until(doubtful, target)?;
            doubtful = self.forest.difference(doubtful, cleared)?;
            if self.forest.pin(doubtful) == EMPTY {
                return Ok(true);
            }
            start = self
                .layout
                .decode(&self.layers(doubtful)?.best(|_, _| 0)?.1);
        }
        for transition in self.net.clone().transitions() {
            self.tidy()?;
            let can_fire = Formula::enabled([transition]).ef();
            if self.select(&can_fire, false, self.reachable)? != EMPTY {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A long walk usually ends among the markings that a net keeps returning to.
    fn walk(&self, mut marking: Vec<u64>) -> Outcome<Vec<u64>> {
        let (mut random, transitions) = (fastrand::Rng::with_seed(1), self.net.transition_count());
        for _ in 0..(256 * transitions).min(1 << 20) {
            self.forest.meter.tick()?;
            let transition = TransitionId::new(random.usize(..transitions));
            if self.net.allows(transition, &marking)
                && self.net.fire(transition, &mut marking).is_err()
            {
                break;
            }
        }
        Ok(marking)
    }
}
