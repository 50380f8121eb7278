//! Improves an order by how many independent place invariants span each level.
//!
//! A node has to remember a partial sum for each of them, so a level's width is about exponential
//! in their number (Amparore, Ciardo, Donatelli and Miner's iRank). Times the transitions that pass
//! through the level, that estimates the work there.

use super::hypergraph::Hypergraph;
use super::sifting::positions;
use crate::base::{Meter, Stop};
use crate::engines::diagram::layout::Layout;
use crate::net::{Lists, Net};
use crate::structure::{Invariant, Structure, size_of_net};
use crate::{ErrorKind, PlaceId};

const WORDS: usize = 4;
/// On a larger net, the invariants alone could take longer than the whole search.
const LARGEST_NET: usize = 1 << 16;
/// A place that can hold so many tokens widens a diagram more than others.
const MANY_TOKENS: u64 = 4;

/// The invariants that a place is in. Ranks are taken modulo 2, which is right for most nets.
type Column = [u64; WORDS];

struct Basis {
    /// By their lowest bit.
    vectors: Vec<Column>,
    rank: usize,
}

impl Basis {
    fn new(invariants: usize) -> Self {
        Self {
            vectors: vec![[0; WORDS]; invariants],
            rank: 0,
        }
    }

    /// Tells whether the rank grew.
    #[inline]
    fn add(&mut self, mut column: Column) -> bool {
        while let Some(word) = column.iter().position(|&bits| bits != 0) {
            let known = &mut self.vectors[64 * word + column[word].trailing_zeros() as usize];
            if known[word] == 0 {
                *known = column;
                self.rank += 1;
                return true;
            }
            column = std::array::from_fn(|word| column[word] ^ known[word]);
        }
        false
    }
}

/// Some of the places, as the invariants see them.
struct Dimensions {
    invariants: usize,
    /// By vertex, independent columns.
    columns: Lists<Column>,
    rank: usize,
    /// By number of dimensions, the width.
    widths: Vec<f64>,
}

impl Dimensions {
    /// The rank of `first` and of each start of `vertices`, the empty one included.
    fn ranks<'a>(&self, first: Option<u32>, vertices: impl Iterator<Item = &'a u32>) -> Vec<usize> {
        let mut basis = Basis::new(self.invariants);
        let add = |vertex: Option<u32>| {
            let columns = vertex.map_or(&[][..], |vertex| &self.columns[vertex as usize]);
            columns.iter().for_each(|&column| _ = basis.add(column));
            basis.rank
        };
        let vertices = vertices.map(|&vertex| Some(vertex));
        [first].into_iter().chain(vertices).map(add).collect()
    }

    fn width(&self, before: usize, vertex: u32, after: usize) -> f64 {
        self.widths[before + self.columns[vertex as usize].len() + after - self.rank]
    }
}

/// A basis of the place invariants, or none if the net is too large for ranks.
pub(super) fn flows(net: &Net, meter: &Meter) -> Result<Vec<Invariant<PlaceId>>, Stop> {
    if size_of_net(net) > LARGEST_NET {
        return Ok(Vec::new());
    }
    let flows = Structure::new(net).place_flows(&meter.remaining());
    flows.or_else(|error| match error.kind() {
        ErrorKind::Stopped(stop) => Err(stop),
        _ => Ok(Vec::new()),
    })
}

pub(super) struct Ranks(Vec<Dimensions>);

impl Ranks {
    /// `most` bounds the tokens of each place. There is nothing if the invariants are too many.
    pub(super) fn new(
        net: &Net,
        flows: &[Invariant<PlaceId>],
        most: &[Option<u64>],
        layout: &Layout,
        is_ordered: &[bool],
    ) -> Option<Self> {
        let mut flows = Vec::from_iter(flows);
        flows.retain(|flow| {
            let mut levels = (flow.terms().iter())
                .filter(|term| is_ordered[term.0.index()])
                .map(|term| layout.level(term.0));
            levels
                .next()
                .is_some_and(|first| levels.any(|level| level != first))
        });
        if flows.is_empty() || flows.len() > 64 * WORDS {
            return None;
        }
        let mut columns = vec![[0; WORDS]; net.place_count()];
        for (bit, flow) in flows.iter().enumerate() {
            (flow.terms().iter())
                .for_each(|term| columns[term.0.index()][bit / 64] |= 1 << (bit % 64));
        }
        let dimensions = |base: f64, counts: &dyn Fn(PlaceId) -> bool| {
            let independent = |level: u32| {
                let mut basis = Basis::new(flows.len());
                let places = layout
                    .places(level)
                    .iter()
                    .filter(|&&place| is_ordered[place.index()] && counts(place));
                Vec::from_iter(
                    places
                        .map(|place| columns[place.index()])
                        .filter(|&column| basis.add(column)),
                )
            };
            let columns: Lists<Column> = (1..=layout.top()).map(independent).collect();
            let mut all = Basis::new(flows.len());
            columns
                .items()
                .iter()
                .for_each(|&column| _ = all.add(column));
            Dimensions {
                invariants: flows.len(),
                columns,
                rank: all.rank,
                widths: (0..=2 * all.rank)
                    .map(|power| base.powi(power as i32))
                    .collect(),
            }
        };
        let mut large: Vec<u64> = most
            .iter()
            .flatten()
            .copied()
            .filter(|&most| most >= MANY_TOKENS)
            .collect();
        large.sort_unstable();
        let typical = large.get(large.len() / 2).map(|&typical| {
            let is_large =
                |place: PlaceId| most[place.index()].is_none_or(|most| most >= MANY_TOKENS);
            dimensions((typical as f64 / 4.0).clamp(1.5, 8.0), &is_large)
        });
        Some(Self(
            [dimensions(1.5, &|_| true)]
                .into_iter()
                .chain(typical)
                .collect(),
        ))
    }

    /// Moves a vertex to its best position, and gives the estimate for the order then.
    fn sift(&self, graph: &Hypergraph, order: &mut Vec<u32>, vertex: u32) -> f64 {
        order.retain(|&other| other != vertex);
        let count = order.len();
        // By position, the cost of the vertex there if `vertex` comes later, or earlier; and that of
        // `vertex` itself just before it.
        let [mut early, mut late, mut own] = passing(graph, order, vertex);
        for dimensions in &self.0 {
            let [before, before_with] =
                [None, Some(vertex)].map(|first| dimensions.ranks(first, order.iter()));
            let [after, after_with] =
                [None, Some(vertex)].map(|first| dimensions.ranks(first, order.iter().rev()));
            for (at, &other) in order.iter().enumerate() {
                early[at] *= dimensions.width(before[at], other, after_with[count - at - 1]);
                late[at] *= dimensions.width(before_with[at], other, after[count - at - 1]);
            }
            for (at, own) in own.iter_mut().enumerate() {
                *own *= dimensions.width(before[at], vertex, after[count - at]);
            }
        }
        let (mut below, mut above) = (0.0, 0.0);
        for at in 0..count {
            (below, above) = (below + early[at], above + late[count - 1 - at]);
            own[at + 1] += below;
            own[count - 1 - at] += above;
        }
        let best = (0..=count)
            .min_by(|&one, &other| own[one].total_cmp(&own[other]))
            .unwrap_or(0);
        order.insert(best, vertex);
        own[best]
    }

    /// The best order that sifting finds in about `work` steps, from `order` and from variations.
    pub(super) fn improve(
        &self,
        graph: &Hypergraph,
        mut order: Vec<u32>,
        work: usize,
        meter: &Meter,
    ) -> Result<Vec<u32>, Stop> {
        let columns: usize = self
            .0
            .iter()
            .map(|one| one.columns.items().len() + one.invariants / 4)
            .sum();
        let round = order.len() * (64 + order.len() + graph.edges.items().len() / 4 + 2 * columns);
        let (mut best, mut last) = ((f64::INFINITY, order.clone()), f64::INFINITY);
        let mut random = fastrand::Rng::with_seed(work as u64);
        for _ in 0..(work / round).min(16 * order.len()) {
            let (mut vertices, mut cost) = (order.clone(), last);
            random.shuffle(&mut vertices);
            for vertex in vertices {
                meter.spend(round / order.len() / 2)?;
                cost = self.sift(graph, &mut order, vertex);
            }
            if cost < best.0 {
                best = (cost, order.clone());
            }
            if cost < 0.98 * std::mem::replace(&mut last, cost) {
                continue;
            }
            (order, last) = (best.1.clone(), f64::INFINITY);
            super::vary(&mut order, false, &mut random);
        }
        Ok(best.1)
    }
}

/// One more than the edges that pass through each position, in the three cases of [`Ranks::sift`].
fn passing(graph: &Hypergraph, order: &[u32], vertex: u32) -> [Vec<f64>; 3] {
    let positions = positions(&[order, &[vertex]].concat());
    let mut changes = [(); 3].map(|()| vec![0.0; order.len() + 1]);
    for members in graph.edges.iter() {
        let others = members.iter().filter(|&&member| member != vertex);
        let at = others.map(|&member| positions[member as usize] as usize);
        let (low, high) = at.fold((usize::MAX, 0), |(low, high), at| {
            (low.min(at), high.max(at))
        });
        let end = order.len() + 1;
        let spans = match members.contains(&vertex) {
            true => [low..end, 0..high + 1, 0..end],
            false => [low..high + 1, low..high + 1, low + 1..high + 1],
        };
        for (changes, span) in changes.iter_mut().zip(spans) {
            changes[span.start] += 1.0;
            changes
                .get_mut(span.end)
                .into_iter()
                .for_each(|change| *change -= 1.0);
        }
    }
    for changes in &mut changes {
        let mut sum = 1.0;
        for change in changes {
            sum += *change;
            *change = sum;
        }
    }
    changes
}
