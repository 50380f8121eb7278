//! Finite pictures of unbounded nets, after Karp and Miller.

mod marking;
mod minimal;
mod tree;
mod witness;

use tree::{Successor, Tree};

use crate::base::{Budget, Meter};
use crate::graph::{Graph, GraphBuilder, GraphKind, StateId};
use crate::net::Net;
use crate::{Error, ErrorKind, PlaceId, Result};

/// Builds the coverability graph or the minimal coverability set of a net.
///
/// In their markings [`OMEGA`](crate::net::OMEGA) stands for any number of tokens: for every `n`, some reachable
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
        let mut graph = GraphBuilder::new(&self.net, GraphKind::Coverability);
        graph.add_state(self.net.initial_marking(), &meter)?;
        let Err(error) = expand_all(&mut tree, &mut graph, &meter) else {
            return Ok(graph.finish(None));
        };
        match error.kind() {
            ErrorKind::Stopped(stop) => Ok(graph.finish(Some(stop))),
            _ => Err(error),
        }
    }

    /// The fewest markings that cover exactly what reachable markings cover, in ascending order.
    ///
    /// This is often much quicker than the graph. A part of the set means nothing, so the end of
    /// the budget is an error.
    pub fn minimal_set(&self, budget: &Budget) -> Result<Vec<Vec<u64>>> {
        let meter = Meter::new(budget);
        let mut set = Vec::new();
        for marked in minimal::search(self.tree(&meter)?, &meter)? {
            meter.spend(1 + self.net.place_count() / 32)?;
            let mut marking = meter.filled(self.net.place_count(), 0)?;
            for (place, tokens) in marked {
                marking[place.index()] = tokens;
            }
            meter.push(&mut set, marking)?;
        }
        Ok(set)
    }

    /// [`Self::minimal_set`] with each marking as its marked places, in order, and their tokens.
    /// On a large net that takes much less memory.
    pub fn minimal_markings(&self, budget: &Budget) -> Result<Vec<Vec<(PlaceId, u64)>>> {
        let meter = Meter::new(budget);
        minimal::search(self.tree(&meter)?, &meter)
    }

    fn tree(&self, meter: &Meter) -> Result<Tree> {
        if self.net.has_priorities() {
            return Err(Error::unsupported(
                "coverability analysis does not handle priorities, unless asked to ignore them",
            ));
        }
        if !self.net.is_monotonic() {
            return Err(Error::unsupported(
                "coverability analysis does not apply to inhibitor arcs, reset arcs or capacities",
            ));
        }
        Ok(Tree::new(&self.net, meter)?)
    }
}

fn expand_all(tree: &mut Tree, graph: &mut GraphBuilder, meter: &Meter) -> Result<()> {
    let (mut candidates, mut state) = (Vec::new(), 0);
    while (state as usize) < tree.len() {
        tree.go_to(state, &mut candidates, meter)?;
        for &transition in &candidates {
            let target = match tree.fire(transition, meter)? {
                Successor::Disabled => continue,
                Successor::Known(known) => StateId::new(known as usize),
                Successor::New => {
                    tree.keep_next(meter)?;
                    graph.add_marked(tree.next.iter().copied(), meter)?
                }
            };
            graph.add_edge(Some(transition), target, meter)?;
        }
        graph.close_state(meter)?;
        state += 1;
    }
    Ok(())
}
