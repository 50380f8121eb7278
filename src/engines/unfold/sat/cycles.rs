//! Cycles of asymmetric conflict: sets of events in which each has to fire before the next.
//!
//! The graph has a node for each event and each condition. A condition's node stands for the moment
//! at which it is consumed, which keeps the edges from its readers to its consumers linear.

use super::encoder::Encoder;
use crate::base::{Meter, Partition, Stop};
use crate::engines::unfold::{EventId, Prefix};
use crate::net::Lists;
use crate::solve::{FALSE, Literal};

/// For each node, those that come before it if both occur. Cut-offs have no edges.
pub(super) fn precedence(prefix: &Prefix) -> Lists<u32> {
    let events = prefix.events().len();
    let of_event = |event| {
        let needs = if prefix.is_cutoff(event) {
            &[]
        } else {
            prefix.needs(event)
        };
        let causes = needs
            .iter()
            .filter_map(|&condition| prefix.producer(condition))
            .map(|cause| cause.index() as u32);
        let read = needs
            .iter()
            .take(prefix.preset(event).len())
            .filter(|&&condition| !prefix.readers(condition).is_empty());
        causes.chain(read.map(move |condition| (events + condition.index()) as u32))
    };
    let mut graph: Lists<u32> = prefix.events().map(of_event).collect();
    for condition in prefix.conditions() {
        let readers = prefix
            .readers(condition)
            .iter()
            .filter(|&&reader| !prefix.is_cutoff(reader));
        graph.push(readers.map(|reader| reader.index() as u32));
    }
    graph
}

/// The nodes that `roots` reach through `present` ones, each after those that it points to.
/// `on_cycle` gets the nodes of each cycle that an edge closes.
fn postorder(
    graph: &Lists<u32>,
    roots: usize,
    present: impl Fn(usize) -> bool,
    mut on_cycle: impl FnMut(&[(usize, usize)]),
) -> Vec<usize> {
    const NEW: u32 = u32::MAX;
    const DONE: u32 = u32::MAX - 1;
    let mut position = vec![NEW; graph.len()];
    let (mut order, mut path) = (Vec::new(), Vec::new());
    for root in (0..roots).filter(|&root| present(root)) {
        if position[root] == NEW {
            position[root] = 0;
            path.push((root, 0));
        }
        while let Some((node, edge)) = path.last_mut() {
            let Some(next) = graph[*node].get(*edge).map(|&next| next as usize) else {
                position[*node] = DONE;
                order.extend(path.pop().map(|(node, _)| node));
                continue;
            };
            *edge += 1;
            match position[next] {
                NEW if present(next) => {
                    position[next] = path.len() as u32;
                    path.push((next, 0));
                }
                NEW | DONE => {}
                start => on_cycle(&path[start as usize..]),
            }
        }
    }
    order
}

/// The events that occur in a firing order, or else sets of them that cannot all occur.
pub(super) fn schedule(
    graph: &Lists<u32>,
    events: usize,
    occurs: impl Fn(EventId) -> bool,
) -> Result<Vec<EventId>, Vec<Vec<EventId>>> {
    let mut cycles = Vec::new();
    let mut allowance = 4 * graph.len();
    let present = |node| node >= events || occurs(EventId::new(node));
    let order = postorder(graph, events, present, |cycle| {
        if let Some(left) = allowance.checked_sub(cycle.len()) {
            allowance = left;
            // An event that is left out is a cause of one that is not.
            let after = cycle.iter().cycle().skip(1);
            let readers = cycle
                .iter()
                .zip(after)
                .filter(|(before, _)| before.0 >= events);
            cycles.push(readers.map(|(_, reader)| EventId::new(reader.0)).collect());
        }
    });
    if !cycles.is_empty() {
        return Err(cycles);
    }
    Ok(order
        .into_iter()
        .filter(|&node| node < events)
        .map(EventId::new)
        .collect())
}

/// Forbids every cycle at once, by ranking the nodes of each strongly connected component.
pub(super) fn forbid_all(
    encoder: &mut Encoder,
    graph: &Lists<u32>,
    meter: &Meter,
) -> Result<(), Stop> {
    let events = encoder.occurs.len();
    let mut rank: Vec<Option<usize>> = vec![None; graph.len()];
    let earlier = |node: u32| graph[node as usize].iter().copied();
    let partition = Partition::new(graph.len(), earlier, meter)?;
    for component in partition.components().filter(|nodes| nodes.len() > 1) {
        let component: Vec<usize> = component.iter().map(|&node| node as usize).collect();
        let width = component.len().next_power_of_two().ilog2() as usize;
        let bits = (0..width * component.len())
            .map(|_| encoder.sat.fresh())
            .collect::<Result<Vec<Literal>, _>>()?;
        for (position, &node) in component.iter().enumerate() {
            rank[node] = Some(position * width);
        }
        for &later in &component {
            for earlier in graph[later].iter().map(|&node| node as usize) {
                let guard =
                    encoder.occurs(EventId::new(if later < events { later } else { earlier }));
                if let (Some(low), Some(high), true) = (rank[earlier], rank[later], guard != FALSE)
                {
                    encoder.sat.below(
                        guard,
                        &bits[low..][..width],
                        &bits[high..][..width],
                        meter,
                    )?;
                }
            }
        }
        component.iter().for_each(|&node| rank[node] = None);
    }
    Ok(())
}
