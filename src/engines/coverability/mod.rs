//! Finite pictures of unbounded nets, after Karp and Miller.

mod minimal;
mod tree;
mod witness;

use tree::Tree;

use crate::base::{Budget, Meter};
use crate::graph::{Graph, StateId};
use crate::net::{Net, OMEGA};
use crate::{Error, ErrorKind, Result, TransitionId};

/// Builds the coverability graph or the minimal coverability set of a net.
///
/// In their markings [`OMEGA`] stands for any number of tokens: for every `n`, some reachable
/// marking has at least `n` tokens in each such place, and exactly the given tokens in the others.
/// Every reachable marking is covered. Nets with inhibitor arcs, reset arcs or capacities are
/// refused.
///
/// ```
/// use placet::{explore::Coverability, net::{NetBuilder, OMEGA}, run::Budget};
///
/// let mut builder = NetBuilder::new();
/// let (running, made) = (builder.place("running", 1), builder.place("made", 0));
/// let make = builder.transition("make");
/// builder.read(running, make, 1).output(make, made, 1);
/// let net = builder.build()?;
///
/// assert_eq!(Coverability::new(&net).graph(&Budget::new())?.state_count(), 2);
/// assert_eq!(Coverability::new(&net).minimal_set(&Budget::new())?, [[1, OMEGA]]);
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Coverability {
    net: Net,
}

impl Coverability {
    /// An analysis of `net`.
    pub fn new(net: &Net) -> Self {
        Self { net: net.clone() }
    }

    /// The coverability graph, which is partial if the budget ends first.
    pub fn graph(&self, budget: &Budget) -> Result<Graph> {
        let meter = Meter::new(budget);
        let mut tree = self.tree(&meter)?;
        let stop = match self
            .expand_all(&mut tree, &meter)
            .map_err(|it| (it.kind(), it))
        {
            Ok(()) => None,
            Err((ErrorKind::Stopped(stop), _)) => Some(stop),
            Err((_, error)) => return Err(error),
        };
        Ok(tree.builder.finish(stop))
    }

    /// The fewest markings that cover exactly what reachable markings cover, in ascending order.
    ///
    /// This is often much quicker than the graph. A part of the set means nothing, so the end of
    /// the budget is an error.
    pub fn minimal_set(&self, budget: &Budget) -> Result<Vec<Vec<u64>>> {
        let meter = Meter::new(budget);
        minimal::search(&self.net, self.tree(&meter)?, &meter)
    }

    fn tree(&self, meter: &Meter) -> Result<Tree> {
        if !self.net.is_monotonic() {
            return Err(Error::unsupported(
                "coverability analysis does not apply to inhibitor arcs, reset arcs or capacities",
            ));
        }
        Ok(Tree::new(&self.net, meter)?)
    }

    fn expand_all(&self, tree: &mut Tree, meter: &Meter) -> Result<()> {
        let mut marking = self.net.initial_marking().to_vec();
        let mut next = marking.clone();
        while !tree.graph().is_complete() {
            let state = StateId::new(tree.graph().expanded_count());
            tree.graph().read_marking(state, &mut marking);
            meter.spend(self.net.transition_count())?;
            for transition in self.net.transitions() {
                if fire(&self.net, transition, &marking, &mut next)? {
                    let target = match tree.find_or_accelerate(&mut next, state, meter)? {
                        Some(known) => known,
                        None => tree.add(&next, Some(state), meter)?,
                    };
                    tree.builder.add_edge(Some(transition), target, meter)?;
                }
            }
            tree.builder.close_state(meter)?;
        }
        Ok(())
    }
}

/// Leaves in `next` what firing makes of a marking with ω, if the transition is enabled.
fn fire(net: &Net, transition: TransitionId, marking: &[u64], next: &mut [u64]) -> Result<bool> {
    let is_enabled = net.allows(transition, marking);
    if is_enabled {
        next.copy_from_slice(marking);
        net.apply(transition, next)?;
    }
    Ok(is_enabled)
}

/// If `marking` covers that of `ancestor`, sets the places that grew to ω and tells whether any did.
fn accelerate(graph: &Graph, ancestor: StateId, marking: &mut [u64]) -> bool {
    let earlier = || graph.net().places().map(|it| graph.tokens(ancestor, it));
    let mut grew = false;
    if earlier().zip(&*marking).all(|(before, &now)| before <= now) {
        for (before, now) in earlier().zip(marking) {
            if before < *now && *now != OMEGA {
                (*now, grew) = (OMEGA, true);
            }
        }
    }
    grew
}
