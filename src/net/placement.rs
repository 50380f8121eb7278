//! Where a net's nodes and arcs are drawn.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;

use super::model::Parts;
use super::nodes::grown_to;
use super::{ArcKind, Net, NetBuilder};
use crate::{Error, PlaceId, Result, TransitionId};

/// A point of a drawing, or an offset. `x` grows to the right and `y` downward.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Position {
    /// How far to the right.
    pub x: f64,
    /// How far down.
    pub y: f64,
}

impl Position {
    /// No coordinate of a net's drawing is further from 0.
    const LIMIT: f64 = 1e9;

    /// The point at `x` and `y`.
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    /// The point that two texts of a file give, unless one is no number, or far out of sight.
    pub(crate) fn parse(x: &str, y: &str) -> Option<Self> {
        let point = Self::new(x.trim().parse().ok()?, y.trim().parse().ok()?);
        point.is_within(Self::LIMIT / 100.0).then_some(point)
    }

    pub(crate) fn moved(self, x: f64, y: f64) -> Self {
        Self::new(self.x + x, self.y + y)
    }

    pub(crate) fn scaled(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }

    fn is_within(self, limit: f64) -> bool {
        self.x.abs() <= limit && self.y.abs() <= limit
    }
}

/// Where a place or a transition is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Spot {
    /// The middle of the node.
    pub centre: Position,
    /// From there to its name. Zero leaves that to whoever draws.
    pub label: Position,
}

impl Spot {
    /// A node around `centre`.
    pub fn at(centre: Position) -> Self {
        Self {
            centre,
            label: Position::default(),
        }
    }

    /// The same, with its name at `offset` from the centre.
    #[must_use]
    pub fn labelled_at(mut self, offset: Position) -> Self {
        self.label = offset;
        self
    }
}

/// A net's drawing: the spots of its nodes, and the bends of its arcs.
///
/// It changes no answer, and two nets that differ only in it are equal. One comes from
/// [`Reader::placed`](crate::formats::Reader::placed), from [`lay_out`](crate::render::lay_out), or
/// from the setters here. Writers and pictures keep it.
///
/// ```
/// use placet::net::{NetBuilder, Placement, Position, Spot};
///
/// let mut builder = NetBuilder::new();
/// let idle = builder.place("idle", 1);
/// let mut placement = Placement::new();
/// placement.set_place(idle, Spot::at(Position::new(40.0, 80.0)));
/// let net = builder.build()?.with_placement(placement)?;
/// assert_eq!(net.placement().unwrap().place(idle).unwrap().centre.y, 80.0);
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    places: Vec<Option<Spot>>,
    transitions: Vec<Option<Spot>>,
    bends: BTreeMap<(TransitionId, ArcKind, PlaceId), Vec<Position>>,
    node_size: f64,
}

impl Default for Placement {
    fn default() -> Self {
        Self::new()
    }
}

impl Placement {
    /// A drawing in which nothing has a spot yet, and nodes are 30 across.
    pub fn new() -> Self {
        Self {
            places: Vec::new(),
            transitions: Vec::new(),
            bends: BTreeMap::new(),
            node_size: 30.0,
        }
    }

    /// Where the place is. In a net's own placement, every node has a spot.
    pub fn place(&self, place: PlaceId) -> Option<Spot> {
        *self.places.get(place.index())?
    }

    /// Where the transition is.
    pub fn transition(&self, transition: TransitionId) -> Option<Spot> {
        *self.transitions.get(transition.index())?
    }

    /// The points that an arc passes: from the transition on for an output, and from the place on
    /// for the other kinds.
    pub fn bends(&self, kind: ArcKind, place: PlaceId, transition: TransitionId) -> &[Position] {
        let bends = self.bends.get(&(transition, kind, place));
        bends.map_or(&[], Vec::as_slice)
    }

    /// The diameter of a place, which gives the coordinates their scale.
    pub fn node_size(&self) -> f64 {
        self.node_size
    }

    /// Puts the place at `spot`.
    pub fn set_place(&mut self, place: PlaceId, spot: Spot) -> &mut Self {
        *grown_to(&mut self.places, place.index(), None) = Some(spot);
        self
    }

    /// Puts the transition at `spot`.
    pub fn set_transition(&mut self, transition: TransitionId, spot: Spot) -> &mut Self {
        *grown_to(&mut self.transitions, transition.index(), None) = Some(spot);
        self
    }

    /// Replaces the [bends](Self::bends) of an arc.
    pub fn set_bends(
        &mut self,
        kind: ArcKind,
        place: PlaceId,
        transition: TransitionId,
        bends: Vec<Position>,
    ) -> &mut Self {
        match bends.is_empty() {
            true => self.bends.remove(&(transition, kind, place)),
            false => self.bends.insert((transition, kind, place), bends),
        };
        self
    }

    /// Sets the diameter of a place, which is kept between 8 and 200.
    pub fn set_node_size(&mut self, size: f64) -> &mut Self {
        if !size.is_nan() {
            self.node_size = size.clamp(8.0, 200.0);
        }
        self
    }

    fn spots(&self) -> impl Iterator<Item = &Spot> + Clone {
        self.places.iter().chain(&self.transitions).flatten()
    }

    /// The drawing of an unfolding, whose nodes stand in a square around those that they come from.
    /// The arguments give, for each new node, the old one.
    pub(crate) fn shared_out(&self, places: &[usize], transitions: &[usize]) -> Self {
        let side = |group: &[usize]| (group.len() as f64).sqrt().ceil();
        let groups = (places.chunk_by(usize::eq)).chain(transitions.chunk_by(usize::eq));
        let (widest, pitch) = (groups.map(side).fold(1.0, f64::max), 2.5 * self.node_size);
        let share = |old: &[Option<Spot>], owners: &[usize]| {
            let mut spots = Vec::with_capacity(owners.len());
            for group in owners.chunk_by(usize::eq) {
                let (spot, side) = (old.get(group[0]).copied().flatten(), side(group));
                spots.extend((0..group.len()).map(|number| {
                    let step = |count: f64| (count.floor() - (side - 1.0) / 2.0) * pitch;
                    let (x, y) = (step(number as f64 % side), step(number as f64 / side));
                    let centre = spot?.centre.scaled(widest).moved(x, y);
                    Some(Spot { centre, ..spot? })
                }));
            }
            spots
        };
        let mut bends = BTreeMap::new();
        if widest == 1.0 {
            bends.extend(
                self.bends
                    .iter()
                    .filter_map(|(&(old, kind, place), bends)| {
                        let transition =
                            TransitionId::new(transitions.binary_search(&old.index()).ok()?);
                        let place = PlaceId::new(places.binary_search(&place.index()).ok()?);
                        Some(((transition, kind, place), bends.clone()))
                    }),
            );
        }
        Self {
            places: share(&self.places, places),
            transitions: share(&self.transitions, transitions),
            bends,
            node_size: self.node_size,
        }
    }

    fn is_in_range(&self) -> bool {
        let of_nodes = self.spots().flat_map(|spot| [&spot.centre, &spot.label]);
        let mut points = of_nodes.chain(self.bends.values().flatten());
        points.all(|point| point.is_within(Position::LIMIT))
    }

    /// Programs that must write coordinates and have none put every node at one point.
    fn is_a_heap(&self) -> bool {
        let bits = |spot: &Spot| (spot.centre.x.to_bits(), spot.centre.y.to_bits());
        let distinct = self.spots().map(bits).collect::<HashSet<_>>().len();
        distinct <= 1 && self.spots().count() != 1
    }

    /// Puts the nodes that have no spot in rows under the others.
    fn fill(&mut self, places: usize, transitions: usize) {
        let centres = self.spots().map(|spot| spot.centre);
        let left = centres.clone().map(|at| at.x).reduce(f64::min);
        let bottom = centres.map(|at| at.y).reduce(f64::max);
        let corner = Position::new(left.unwrap_or(self.node_size), bottom.unwrap_or(0.0));
        self.places.resize(places, None);
        self.transitions.resize(transitions, None);
        let missing = places + transitions - self.spots().count();
        let (row, pitch) = (missing.isqrt().max(8), 3.0 * self.node_size);
        let all = self.places.iter_mut().chain(&mut self.transitions);
        for (number, spot) in all.filter(|spot| spot.is_none()).enumerate() {
            let (x, y) = ((number % row) as f64, (number / row + 1) as f64);
            *spot = Some(Spot::at(corner.moved(x * pitch, y * pitch)));
        }
    }
}

/// A net's placement, which comparisons of nets pass over.
#[derive(Clone, Debug, Default)]
pub(super) struct Drawn(Option<Arc<Placement>>);

impl PartialEq for Drawn {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Drawn {}

impl Parts {
    pub(super) fn settle_placement(&mut self) -> Result<()> {
        let (places, transitions) = (self.places.len(), self.transitions.len());
        let Some(placement) = &mut self.drawn.0 else {
            return Ok(());
        };
        if placement.places.len() > places || placement.transitions.len() > transitions {
            return Err(Error::invalid("the placement is of a larger net"));
        }
        if !placement.is_in_range() {
            let message = format!("a coordinate is not within ±{}", Position::LIMIT);
            return Err(Error::invalid(message));
        }
        if placement.spots().count() < places + transitions {
            Arc::make_mut(placement).fill(places, transitions);
        }
        Ok(())
    }
}

impl NetBuilder {
    /// The drawing that the net will have. Nodes that get no spot go in rows under the others.
    pub fn placement(&mut self) -> &mut Placement {
        Arc::make_mut(self.parts.drawn.0.get_or_insert_default())
    }
}

impl Net {
    /// The net's drawing, if it has one.
    pub fn placement(&self) -> Option<&Placement> {
        self.structure.parts.drawn.0.as_deref()
    }

    /// The same net with another drawing. Nodes that have no spot go in rows under the others.
    pub fn with_placement(mut self, placement: Placement) -> Result<Self> {
        let parts = &mut Arc::make_mut(&mut self.structure).parts;
        parts.drawn = Drawn(Some(Arc::new(placement)));
        parts.settle_placement()?;
        Ok(self)
    }

    /// [`Self::with_placement`] for what a file gave, which may be no drawing at all.
    pub(crate) fn with_found_placement(self, placement: Placement) -> Result<Self> {
        match placement.is_a_heap() || !placement.is_in_range() {
            true => Ok(self),
            false => self.with_placement(placement),
        }
    }
}
