//! The part of a state graph that is shown, and the words for its states and edges.

use super::witness::marking_items;
use crate::base::Meter;
use crate::graph::{Edge, Graph, GraphKind, StateId};
use crate::net::Net;
use crate::{Error, Fraction, PlaceId, Result, TransitionId};

/// Where a view of a graph starts, which way it goes, and how far.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reach {
    pub(crate) start: Option<StateId>,
    pub(crate) depth: Option<usize>,
    pub(crate) backward: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub(crate) state: StateId,
    pub(crate) depth: usize,
    /// The position of the edge by which the state was first met.
    pub(crate) entry: Option<usize>,
}

/// The states within a [`Reach`], in breadth-first order.
pub(crate) struct Part<'a> {
    graph: &'a Graph,
    reach: Reach,
    pub(crate) members: Vec<Member>,
    /// By state, its position among the members.
    positions: Vec<u32>,
}

const OUTSIDE: u32 = u32::MAX;

impl<'a> Part<'a> {
    /// Stops early once it has more than `most` members.
    pub(crate) fn new(graph: &'a Graph, reach: Reach, most: usize, meter: &Meter) -> Result<Self> {
        let start = reach.start.unwrap_or(graph.initial());
        if start.index() >= graph.state_count() {
            let (start, count) = (start.index(), graph.state_count());
            return Err(Error::invalid(format!(
                "there is no state {start}: the graph has {count}, numbered from 0"
            )));
        }
        if reach.backward {
            graph.index_predecessors(meter)?;
        }
        let mut part = Self {
            graph,
            reach,
            members: vec![Member {
                state: start,
                depth: 0,
                entry: None,
            }],
            positions: meter.filled(graph.state_count(), OUTSIDE)?,
        };
        part.positions[start.index()] = 0;
        let mut next = 0;
        while let Some(&member) = part.members.get(next)
            && !part.is_at_rim(member)
            && part.members.len() <= most
        {
            for (edge, state) in part.links(member.state) {
                meter.tick()?;
                if part.position(state).is_none() {
                    part.positions[state.index()] = part.members.len() as u32;
                    let (depth, entry) = (member.depth + 1, Some(edge.index));
                    meter.push(
                        &mut part.members,
                        Member {
                            state,
                            depth,
                            entry,
                        },
                    )?;
                }
            }
            next += 1;
        }
        Ok(part)
    }

    /// The edges that are followed from a state, each with its other end.
    pub(crate) fn links(&self, state: StateId) -> Vec<(Edge, StateId)> {
        if self.reach.backward {
            self.graph
                .predecessors(state)
                .map(|edge| (edge, edge.source))
                .collect()
        } else {
            self.graph
                .successors(state)
                .map(|edge| (edge, edge.target))
                .collect()
        }
    }

    pub(crate) fn position(&self, state: StateId) -> Option<usize> {
        Some(self.positions[state.index()])
            .filter(|&at| at != OUTSIDE)
            .map(|at| at as usize)
    }

    /// Whether the depth ends at this member.
    pub(crate) fn is_at_rim(&self, member: Member) -> bool {
        Some(member.depth) == self.reach.depth
    }

    /// Whether no state or edge of it can be missing from the graph.
    pub(crate) fn is_whole(&self) -> bool {
        let is_known =
            |&member: &Member| self.is_at_rim(member) || self.graph.is_expanded(member.state);
        self.graph.is_complete() || !self.reach.backward && self.members.iter().all(is_known)
    }

    /// Such as `Partial timed graph: 12 of 80 states`.
    pub(crate) fn title(&self) -> String {
        let kind = match self.graph.kind() {
            GraphKind::Reachability => "Reachability graph",
            GraphKind::Coverability => "Coverability graph",
            GraphKind::Timed => "Timed graph",
            GraphKind::Interpreted => "Interpreted graph",
        };
        let partial = if self.graph.is_complete() {
            ""
        } else {
            " (partial)"
        };
        let size = match (self.members.len(), self.graph.state_count()) {
            (1, 1) => "1 state".to_owned(),
            (shown, all) if shown == all => format!("{all} states"),
            (shown, all) => format!("{shown} of {all} states"),
        };
        format!("{kind}{partial}: {size}")
    }
}

pub(crate) fn is_dead_end(graph: &Graph, state: StateId) -> bool {
    graph.is_expanded(state) && graph.successors(state).len() == 0
}

/// Whether places and transitions go by their unique names or by the labels for people.
#[derive(Clone, Copy)]
pub(crate) struct Naming {
    pub(crate) place: fn(&Net, PlaceId) -> &str,
    pub(crate) transition: fn(&Net, TransitionId) -> &str,
}

impl Naming {
    /// The marked places, then any variables, firings in progress and running clocks.
    pub(crate) fn state(self, graph: &Graph, state: StateId) -> Vec<String> {
        let net = graph.net();
        let mut items = marking_items(graph.marked_places(state), |place| (self.place)(net, place));
        let values = graph.values(state);
        for variable in net.variables().iter().filter(|_| !values.is_empty()) {
            let (name, values) = (variable.name(), &values[variable.slots()]);
            items.push(match values {
                [value] => format!("{name}={value}"),
                _ => format!("{name}={values:?}"),
            });
        }
        for firings in graph.firings(state) {
            let name = (self.transition)(net, firings.transition);
            let count = if firings.count > 1 {
                format!("({})", firings.count)
            } else {
                String::new()
            };
            items.push(format!(
                "{name}{count} ends in {} ms",
                firings.remaining.to_decimal()
            ));
        }
        for (transition, wait) in graph.clocks(state) {
            if wait > Fraction::default() {
                items.push(format!(
                    "{} ready in {} ms",
                    (self.transition)(net, transition),
                    wait.to_decimal()
                ));
            }
        }
        if items.is_empty() {
            items.push("no tokens".to_owned());
        }
        items
    }

    /// The transition with its probability if it is a choice, or the time that passes.
    pub(crate) fn edge(self, graph: &Graph, edge: Edge) -> String {
        let Some(transition) = edge.transition else {
            return format!("{} ms", graph.delay(edge).unwrap_or_default().to_decimal());
        };
        let name = (self.transition)(graph.net(), transition);
        match graph.probability(edge) {
            Some(probability) if probability < 1.into() => {
                format!("{name} p={}", probability.to_decimal())
            }
            _ => name.to_owned(),
        }
    }
}
