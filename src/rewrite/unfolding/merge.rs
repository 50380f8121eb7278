//! Merging places, with all that follows from it.

use foldhash::HashMap;

use super::{Occurrence, Unfolding};
use crate::base::{Meter, Stop};
use crate::rewrite::skeleton::{Few, Skeleton};

/// Classes of items, each led by its oldest.
struct Classes(Vec<u32>);

impl Classes {
    fn new(items: usize) -> Self {
        Self((0..items as u32).collect())
    }

    fn leader(&mut self, mut item: u32) -> u32 {
        while self.0[item as usize] != item {
            self.0[item as usize] = self.0[self.0[item as usize] as usize];
            item = self.0[item as usize];
        }
        item
    }

    /// Whether the two were apart.
    fn join(&mut self, a: u32, b: u32) -> bool {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[a.max(b) as usize] = a.min(b);
        a != b
    }

    /// By item the number of its class, and by class the least of its `depths`.
    fn renumber(mut self, depths: &[usize]) -> (Vec<u32>, Vec<usize>) {
        let (mut numbers, mut least) = (Vec::new(), Vec::new());
        for (item, &depth) in depths.iter().enumerate() {
            let leader = self.leader(item as u32) as usize;
            if leader == item {
                numbers.push(least.len() as u32);
                least.push(depth);
            } else {
                numbers.push(numbers[leader]);
                let kept = &mut least[numbers[leader] as usize];
                *kept = depth.min(*kept);
            }
        }
        (numbers, least)
    }
}

/// Merges the `pairs` of places, then their nodes and the transitions that have become equal.
/// The `pending` matches follow, and those that now have a transition or a twin are dropped.
pub(super) fn merge(
    unfolding: &mut Unfolding,
    pending: &mut Vec<Occurrence>,
    pairs: &[(u32, u32)],
    meter: &Meter,
) -> Result<(), Stop> {
    let mut places = Classes::new(unfolding.tokens.len());
    for &(a, b) in pairs {
        places.join(a, b);
    }
    while drop_redundant(unfolding, &mut places, meter)? {}

    let edges = std::mem::take(&mut unfolding.graph.edges);
    let mut nodes = Classes::new(unfolding.graph.node_count);
    for (edge, place) in edges.iter().zip(0..) {
        for (&a, &b) in edge
            .nodes
            .iter()
            .zip(&edges[places.leader(place) as usize].nodes)
        {
            nodes.join(a, b);
        }
    }
    let (node_numbers, node_depths) = nodes.renumber(&unfolding.node_depths);
    let (place_numbers, place_depths) = places.renumber(&unfolding.place_depths);
    let mut lineages = vec![0; node_depths.len()];
    for (&number, &lineage) in node_numbers.iter().zip(&unfolding.lineages) {
        lineages[number as usize] = lineage;
    }
    unfolding.lineages = lineages;
    let mut graph = Skeleton {
        node_count: node_depths.len(),
        edges: Vec::new(),
    };
    let mut tokens = vec![0; place_depths.len()];
    for ((edge, &number), &count) in edges.iter().zip(&place_numbers).zip(&unfolding.tokens) {
        if number as usize == graph.edges.len() {
            graph.edges.push(edge.mapped(&node_numbers));
        }
        tokens[number as usize] += count;
    }
    let arcs = (unfolding.transitions.iter_mut()).flat_map(|transition| {
        transition
            .occurrence
            .inputs
            .iter_mut()
            .chain(&mut transition.outputs)
    });
    let pending_places = pending.iter_mut().flat_map(|found| &mut found.inputs);
    for place in arcs
        .chain(&mut unfolding.initial_places)
        .chain(pending_places)
    {
        *place = place_numbers[*place as usize];
    }
    meter.spend(pending.len())?;
    let mut known = unfolding.index();
    pending.retain(|found| known.insert(found.clone(), 0).is_none());
    (unfolding.graph, unfolding.tokens) = (graph, tokens);
    (unfolding.node_depths, unfolding.place_depths) = (node_depths, place_depths);
    Ok(())
}

/// Keeps one transition for each rule and list of inputs. Tells whether that merged more places.
fn drop_redundant(
    unfolding: &mut Unfolding,
    places: &mut Classes,
    meter: &Meter,
) -> Result<bool, Stop> {
    meter.spend(2 * unfolding.transitions.len())?;
    let mut outputs: HashMap<Occurrence, Few> = HashMap::default();
    let mut merged = false;
    unfolding.transitions.retain_mut(|transition| {
        for place in &mut transition.occurrence.inputs {
            *place = places.leader(*place);
        }
        let Some(kept) = outputs.insert(transition.occurrence.clone(), transition.outputs.clone())
        else {
            return true;
        };
        for (&a, &b) in kept.iter().zip(&transition.outputs) {
            merged |= places.join(a, b);
        }
        false
    });
    Ok(merged)
}
