//! A chain's strongly connected components, and the linear system of each.

use super::eliminate::{Effort, Row, System, Unsolved};
use super::scalar::Scalar;
use crate::base::{Lists, Meter, Partition, Stop};

/// The strongly connected components, each before those that it leads to.
pub(crate) struct Components {
    /// Each in the order in which its nodes were found, which suits Gauss–Seidel.
    pub(crate) members: Lists<u32>,
    /// By node: its component, and its position there. It may be empty if there is one component.
    places: Vec<(u32, u32)>,
    /// By component: whether no edge leaves it.
    pub(crate) is_closed: Vec<bool>,
}

impl Components {
    pub(crate) fn new<Targets: Iterator<Item = u32>>(
        nodes: usize,
        targets: impl Fn(u32) -> Targets,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let found = Partition::new(nodes, &targets, meter)?;
        let (numbers, mut members, count) = (found.numbers, found.members, found.starts.len() - 1);
        meter.charge(9 * count)?;
        let starts = Vec::from_iter(found.starts.iter().rev().map(|&end| nodes - end as usize));
        let (mut sizes, mut places) = (meter.filled(count, 0)?, meter.filled(nodes, (0, 0))?);
        for (node, number) in numbers.iter().enumerate() {
            let component = count - 1 - *number as usize;
            places[node] = (component as u32, sizes[component]);
            members[starts[component] + sizes[component] as usize] = node as u32;
            sizes[component] += 1;
        }
        meter.free(numbers);
        meter.free(sizes);
        let mut is_closed = vec![true; count];
        for (node, &(component, _)) in (0..).zip(&places).filter(|_| count > 1) {
            meter.tick()?;
            let is_closed = &mut is_closed[component as usize];
            *is_closed = *is_closed && targets(node).all(|to| places[to as usize].0 == component);
        }
        Ok(Self {
            members: Lists::from_parts(starts, members),
            places,
            is_closed,
        })
    }

    /// Those of a chain in which every node leads to every other.
    pub(super) fn single(nodes: usize, meter: &Meter) -> Result<Self, Stop> {
        meter.charge(4 * nodes)?;
        Ok(Self {
            members: Lists::from_parts(vec![0, nodes], Vec::from_iter(0..nodes as u32)),
            places: Vec::new(),
            is_closed: vec![true],
        })
    }

    #[inline]
    pub(crate) fn component(&self, node: u32) -> usize {
        self.places
            .get(node as usize)
            .map_or(0, |place| place.0 as usize)
    }

    /// Where `node` stands among the members of `component`, if it is one.
    #[inline]
    pub(super) fn position(&self, component: usize, node: u32) -> Option<u32> {
        let (own, position) = self.places.get(node as usize).copied().unwrap_or((0, node));
        (own as usize == component).then_some(position)
    }

    /// `moves` gives the targets of a node, each with its probability or rate.
    pub(crate) fn system<'a, S: Scalar, Moves: Iterator<Item = (u32, S)>>(
        &self,
        component: usize,
        moves: impl Fn(u32) -> Moves,
        effort: &Effort<'a>,
    ) -> Result<System<'a, S>, Unsolved> {
        let nodes = &self.members[component];
        effort
            .meter
            .expect(nodes.len() * size_of::<(Row<S>, S)>())?;
        let mut rows = Vec::with_capacity(nodes.len());
        let mut exits = Vec::with_capacity(nodes.len());
        for &node in nodes {
            let (mut row, mut exit): (Row<S>, S) = Default::default();
            for (target, amount) in moves(node).filter(|(target, _)| *target != node) {
                effort.spend(exit.cost())?;
                match self.position(component, target) {
                    Some(position) => row.push((position, amount)),
                    None => exit = exit + &amount,
                }
            }
            row.sort_by_key(|entry| entry.0);
            row.dedup_by(|later, kept| {
                let is_parallel = later.0 == kept.0;
                if is_parallel {
                    kept.1 = std::mem::take(&mut kept.1) + &later.1;
                }
                is_parallel
            });
            rows.push(row);
            exits.push(exit);
        }
        Ok(System::new(rows, exits, effort.meter)?)
    }
}
