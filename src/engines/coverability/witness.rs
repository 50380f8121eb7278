//! Turns a path of a coverability graph into firings, by repeating the loops that brought in ω.

use super::marking::{accelerate, fire};
use crate::base::Meter;
use crate::graph::{Edge, Graph};
use crate::net::{Net, OMEGA};
use crate::{Error, Result, TransitionId};

const MAX_STEPS: usize = 1 << 22;

/// Firings that are collected from the last to the first.
struct Backwards<'a> {
    net: &'a Net,
    meter: &'a Meter,
    reversed: Vec<TransitionId>,
    /// The least marking from which they can fire and reach the goal.
    needed: Vec<u64>,
}

impl Backwards<'_> {
    fn prepend(&mut self, path: &[Edge]) -> Result<()> {
        for transition in path.iter().rev().filter_map(|edge| edge.transition) {
            if self.reversed.len() == MAX_STEPS {
                return Err(Error::too_large(format!(
                    "the witness has over {MAX_STEPS} steps"
                )));
            }
            self.meter.tick()?;
            self.meter.push(&mut self.reversed, transition)?;
            for effect in self.net.effects(transition) {
                let needed = &mut self.needed[effect.place.index()];
                let before = needed
                    .saturating_sub(effect.produce)
                    .saturating_add(effect.consume);
                *needed = before.max(effect.at_least);
            }
        }
        Ok(())
    }
}

impl Graph {
    /// Firings that reach the marking at the end of `path`, with at least `floor` tokens where it
    /// has ω. Each edge of the path but the last must be the one by which its target was found.
    pub(crate) fn pumped_steps(
        &self,
        path: &[Edge],
        floor: u64,
        meter: &Meter,
    ) -> Result<Vec<TransitionId>> {
        let state = path.last().map_or(self.initial(), |edge| edge.target);
        let finite = |tokens| if tokens == OMEGA { floor } else { tokens };
        let mut run = Backwards {
            net: self.net(),
            meter,
            reversed: Vec::new(),
            needed: self.marking(state).into_iter().map(finite).collect(),
        };
        for last in (0..path.len()).rev() {
            for (first, available) in self.loops(&path[..=last])?.into_iter().rev() {
                while run
                    .needed
                    .iter()
                    .zip(&available)
                    .any(|(needed, has)| needed > has)
                {
                    run.prepend(&path[first..=last])?;
                }
            }
            run.prepend(&path[last..=last])?;
        }
        run.reversed.reverse();
        Ok(run.reversed)
    }

    /// The loops that gave the end of `path` its new ω, in the order in which the graph was built:
    /// where in the path each begins, and the marking before it is repeated.
    fn loops(&self, path: &[Edge]) -> Result<Vec<(usize, Vec<u64>)>> {
        let (mut loops, last) = (Vec::new(), path[path.len() - 1]);
        let (source, target) = (self.marked(last.source), self.marked(last.target));
        let (source, target) = (Vec::from_iter(source), Vec::from_iter(target));
        let mut marking = source.clone();
        if let Some(transition) = last.transition {
            fire(self.net(), transition, &source, &mut marking)?;
        }
        for (first, edge) in path.iter().enumerate().rev() {
            if marking == target {
                break;
            }
            let before = marking.clone();
            if accelerate(self.marked(edge.source), &mut marking) {
                let mut available = vec![0; self.net().place_count()];
                for (place, tokens) in before {
                    available[place] = tokens;
                }
                loops.push((first, available));
            }
        }
        Ok(loops)
    }
}
