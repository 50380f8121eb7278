//! Firing sequences into a set of reachable markings.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use foldhash::HashSet;

use super::forest::{EMPTY, Outcome, Set};
use super::space::Space;
use crate::TransitionId;

/// The most token counts that the search over single markings stores.
const GREEDY_CELLS: u64 = 1 << 23;

/// A firing, and the number of the marking that it leads to.
type Onward = (TransitionId, usize);

impl Space {
    /// Firings from the initial marking into `goal`, which is pinned and not empty.
    pub(super) fn run_into(&mut self, goal: Set) -> Outcome<Vec<TransitionId>> {
        let initial = self.layout.encode(self.net.initial_marking())?;
        let nearness = |level: u32, value: u32| {
            let start = initial[level as usize - 1];
            -i128::from(match start.abs_diff(value) {
                1.. if self.layout.is_shared(level) => start.min(1) + value.min(1),
                distance => distance,
            })
        };
        let nearest = self.layout.decode(&self.layers(goal)?.best(nearness)?.1);
        match self.retrace(nearest)? {
            Some(steps) => Ok(steps),
            None => self.descend_rings(goal),
        }
    }

    /// Searches backwards from one marking, nearest to the initial one first. Since it keeps to
    /// reachable markings, it meets no dead ends.
    fn retrace(&self, goal: Vec<u64>) -> Outcome<Option<Vec<TransitionId>>> {
        let initial = self.net.initial_marking();
        let distance = |marking: &[u64]| -> u64 {
            marking
                .iter()
                .zip(initial)
                .map(|(&now, &start)| now.abs_diff(start))
                .sum()
        };
        let most =
            GREEDY_CELLS.min(self.forest.meter.memory_left() / 16) as usize / (initial.len() + 12);
        let goal: Rc<[u64]> = goal.into();
        let mut seen = HashSet::from_iter([Rc::clone(&goal)]);
        let mut open = BinaryHeap::from([(Reverse(distance(&goal)), 0)]);
        // Each marking, with the firing and the marking that come next on the way to the goal.
        let mut found = vec![(goal, None::<Onward>)];
        while let Some((Reverse(away), number)) = open.pop().filter(|_| found.len() <= most) {
            if away == 0 {
                let path = std::iter::successors(found[number].1, |&(_, next)| found[next].1);
                return Ok(Some(path.map(|(transition, _)| transition).collect()));
            }
            let marking = Rc::clone(&found[number].0);
            for transition in self.net.transitions() {
                self.forest.meter.tick()?;
                let Some(before) = self.undo(transition, &marking) else {
                    continue;
                };
                self.forest.meter.spend(before.len())?;
                if self.contains(self.reachable, &before) && seen.insert(Rc::clone(&before)) {
                    open.push((Reverse(distance(&before)), found.len()));
                    found.push((before, Some((transition, number))));
                }
            }
        }
        Ok(None)
    }

    /// A marking from which the transition leads to `marking`. A reset is taken to have wiped nothing.
    fn undo(&self, transition: TransitionId, marking: &[u64]) -> Option<Rc<[u64]>> {
        let effects = self.net.effects(transition);
        let earlier = |effect: &crate::net::Effect| {
            let now = marking[effect.place.index()];
            let tokens = now.checked_sub(effect.produce)? + effect.consume;
            (effect.allows(tokens) && effect.apply(tokens) == now).then_some(tokens)
        };
        if !effects.iter().all(|effect| earlier(effect).is_some()) {
            return None;
        }
        let mut before = marking.to_vec();
        for effect in effects {
            before[effect.place.index()] = earlier(effect)?;
        }
        Some(before.into())
    }

    /// Widens the goal by one firing at a time until it has the initial marking, and walks inwards.
    fn descend_rings(&mut self, goal: Set) -> Outcome<Vec<TransitionId>> {
        let (net, any_move) = (self.net.clone(), self.any_move()?);
        let mut marking = net.initial_marking().to_vec();
        let (mut rings, mut outer) = (Vec::new(), goal);
        while outer != EMPTY && !self.contains(outer, &marking) {
            rings.push(outer);
            let before = self.before(self.reachable, outer, any_move)?;
            outer = self.forest.union(outer, before)?;
            self.forest.pin(outer);
        }
        let mut steps = Vec::new();
        for ring in rings.into_iter().rev() {
            self.forest
                .meter
                .spend(net.transition_count() + net.place_count())?;
            let inwards = net.enabled(&marking).find_map(|transition| {
                let mut next = marking.clone();
                net.fire(transition, &mut next).ok()?;
                self.contains(ring, &next).then_some((transition, next))
            });
            if let Some((transition, next)) = inwards {
                steps.push(transition);
                marking = next;
            }
        }
        Ok(steps)
    }
}
