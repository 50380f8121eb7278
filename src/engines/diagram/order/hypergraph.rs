//! The sets of levels that ought to be close to each other.

use super::sifting::positions;
use crate::PlaceId;
use crate::base::{Meter, Stop};
use crate::engines::diagram::layout::Layout;
use crate::net::{Effect, Lists, Net};

pub(super) struct Hypergraph {
    /// Each has at least two vertices.
    pub(super) edges: Lists<u32>,
    pub(super) weights: Vec<i64>,
    /// By vertex.
    pub(super) incident: Lists<u32>,
}

impl Hypergraph {
    /// Of equal edges the heaviest is kept.
    fn new(vertices: usize, edges: impl Iterator<Item = (Vec<u32>, i64)>) -> Self {
        let tidy = |(mut members, weight): (Vec<u32>, i64)| {
            members.sort_unstable();
            members.dedup();
            (members.len() > 1).then_some((members, -weight))
        };
        let mut edges: Vec<_> = edges.filter_map(tidy).collect();
        edges.sort_unstable();
        edges.dedup_by(|later, kept| later.0 == kept.0);
        let pins = (0..).zip(&edges).flat_map(|(edge, (members, _))| {
            members.iter().map(move |&vertex| (vertex as usize, edge))
        });
        Self {
            incident: Lists::grouped(vertices, pins),
            weights: edges.iter().map(|(_, weight)| -weight).collect(),
            edges: edges.into_iter().map(|(members, _)| members).collect(),
        }
    }

    /// An edge for each transition that changes something, over the levels that can change.
    pub(super) fn of_transitions<'a>(
        transitions: impl Iterator<Item = &'a [Effect]>,
        layout: &Layout,
    ) -> Self {
        let vertex = |effect: &Effect| layout.level(effect.place) - 1;
        let changing = transitions.filter(|effects| effects.iter().any(Effect::changes));
        let (changing, mut varies) = (Vec::from_iter(changing), vec![false; layout.top() as usize]);
        for effect in changing.iter().copied().flatten() {
            varies[vertex(effect) as usize] |= effect.changes();
        }
        let edge = |effects: &[Effect]| {
            let members = effects.iter().map(vertex);
            (
                members.filter(|&vertex| varies[vertex as usize]).collect(),
                1,
            )
        };
        Self::new(varies.len(), changing.into_iter().map(edge))
    }

    fn weighted_edges(&self) -> impl Iterator<Item = (Vec<u32>, i64)> {
        self.edges
            .iter()
            .map(<[u32]>::to_vec)
            .zip(self.weights.iter().copied())
    }

    /// Adds the net's units and invariants. A diagram has to remember a partial sum at each level
    /// that such a set spans, so together they weigh as much as all the transitions.
    pub(super) fn with_invariants(
        &self,
        net: &Net,
        semiflows: &[Vec<u32>],
        layout: &Layout,
    ) -> Self {
        const SCALE: i64 = 8;
        let vertex = |place: PlaceId| layout.level(place) - 1;
        let spreads = |set: &Vec<u32>| set.iter().any(|&member| member != set[0]);
        let units =
            (net.units().iter()).map(|unit| unit.places.iter().copied().map(vertex).collect());
        let mut sets: Vec<Vec<u32>> = units.filter(spreads).collect();
        let levels = |flow: &Vec<u32>| {
            let places = flow.iter().map(|&place| PlaceId::new(place as usize));
            places.map(vertex).collect()
        };
        let mut flows: Vec<Vec<u32>> = semiflows.iter().map(levels).filter(spreads).collect();
        flows.sort_by_key(Vec::len);
        sets.extend(flows.into_iter().take(net.place_count()));
        let weight =
            (SCALE * self.edges.len() as i64 / sets.len().max(1) as i64).clamp(SCALE, 8 * SCALE);
        let transitions = self
            .weighted_edges()
            .map(|(members, weight)| (members, weight * SCALE));
        Self::new(
            self.incident.len(),
            transitions.chain(sets.into_iter().map(|set| (set, weight))),
        )
    }

    /// The weight of each edge, and its lowest and highest position.
    fn extents(&self, order: &[u32]) -> impl Iterator<Item = (i64, i64, i64)> {
        let positions = positions(order);
        self.edges
            .iter()
            .zip(&self.weights)
            .map(move |(members, &weight)| {
                let at = members
                    .iter()
                    .map(|&vertex| i64::from(positions[vertex as usize]));
                at.fold((weight, i64::MAX, 0), |(weight, low, high), at| {
                    (weight, low.min(at), high.max(at))
                })
            })
    }

    pub(super) fn span(&self, order: &[u32]) -> i64 {
        self.extents(order)
            .map(|(weight, low, high)| weight * (high - low))
            .sum()
    }

    /// The order and its reverse. The first has its edges lower, where saturation is cheaper.
    pub(super) fn directions(&self, order: Vec<u32>) -> [Vec<u32>; 2] {
        let last = order.len() as i64 - 1;
        let excess: i64 = self
            .extents(&order)
            .map(|(weight, low, high)| weight * (high - (last - low)))
            .sum();
        let reverse = order.iter().rev().copied().collect();
        if excess <= 0 {
            [order, reverse]
        } else {
            [reverse, order]
        }
    }

    /// The FORCE heuristic: each vertex moves to the mean centre of its edges, again and again.
    pub(super) fn force(&self, mut order: Vec<u32>, meter: &Meter) -> Result<Vec<u32>, Stop> {
        let mut best = (self.span(&order), order.clone());
        for _ in 0..4 * order.len().max(2).ilog2() {
            meter.spend(self.edges.items().len() + order.len())?;
            let positions = positions(&order);
            let centre = |members: &[u32]| {
                members
                    .iter()
                    .map(|&vertex| f64::from(positions[vertex as usize]))
                    .sum::<f64>()
                    / members.len() as f64
            };
            let centres: Vec<f64> = self.edges.iter().map(centre).collect();
            let pulled = |(edges, &own): (&[u32], &u32)| {
                let pulls = edges
                    .iter()
                    .map(|&edge| (self.weights[edge as usize] as f64, centres[edge as usize]));
                let (total, moment) = pulls
                    .fold((1.0, f64::from(own)), |sums, (weight, centre)| {
                        (sums.0 + weight, sums.1 + weight * centre)
                    });
                moment / total
            };
            let targets: Vec<f64> = self.incident.iter().zip(&positions).map(pulled).collect();
            order.sort_by(|&one, &other| targets[one as usize].total_cmp(&targets[other as usize]));
            best = best.min((self.span(&order), order.clone()));
        }
        Ok(best.1)
    }
}

/// The places as a walk through the tree of units meets them, and then all again in the file's order.
pub(super) fn unit_order(net: &Net) -> Vec<PlaceId> {
    let units = net.units();
    let mut is_nested = vec![false; units.len()];
    units
        .iter()
        .flat_map(|unit| &unit.children)
        .for_each(|&child| is_nested[child] = true);
    let mut open: Vec<usize> = (0..units.len())
        .rev()
        .filter(|&unit| !is_nested[unit])
        .collect();
    let (mut visited, mut places) = (vec![false; units.len()], Vec::new());
    while let Some(unit) = open.pop() {
        if !std::mem::replace(&mut visited[unit], true) {
            places.extend(&units[unit].places);
            open.extend(units[unit].children.iter().rev());
        }
    }
    places.extend(net.places());
    places
}
