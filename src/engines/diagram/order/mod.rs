//! Layouts that are likely to give small diagrams.

mod groups;
mod hypergraph;
mod launch;
mod ranks;
mod sifting;
mod sloan;
mod tuner;

use self::groups::Groups;
use self::hypergraph::Hypergraph;
use self::ranks::Ranks;
pub(super) use self::tuner::Tuner;
use super::layout::Layout;
use super::skeleton::Skeleton;
use crate::PlaceId;
use crate::base::{Meter, Stop};
use crate::net::{Effect, Net};
use crate::structure::{Invariant, PlaceBounds, semiflow_supports, size_of_net};

/// Which places share a level.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Grouping {
    /// The file's units, or else as `Largest`.
    Units,
    Largest,
    Smallest,
    Apart,
}

/// Where the places go that [start the processes](launch).
#[derive(Clone, Copy, PartialEq, Eq)]
enum Launch {
    Anywhere,
    OnTop,
}

/// How the levels are put in order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    /// Takes next to no time, and is enough for an easy net.
    Quick,
    File,
    Sloan,
    RefinedSloan,
    RefinedForce,
    /// As `RefinedForce`, from a random order with this seed.
    Shuffled(u64),
    /// By [`Ranks`], for 2 to this power of steps, from its own last order or that of `RefinedForce`.
    Ranked(u32),
}

/// The cheapest and most promising first.
const RECIPES: [(Grouping, Launch, Method); 18] = [
    (Grouping::Units, Launch::Anywhere, Method::Quick),
    (Grouping::Units, Launch::OnTop, Method::Quick),
    (Grouping::Largest, Launch::Anywhere, Method::RefinedForce),
    (Grouping::Units, Launch::Anywhere, Method::File),
    (Grouping::Largest, Launch::Anywhere, Method::Ranked(20)),
    (Grouping::Units, Launch::Anywhere, Method::Sloan),
    (Grouping::Apart, Launch::Anywhere, Method::Sloan),
    (Grouping::Units, Launch::OnTop, Method::Ranked(21)),
    (Grouping::Smallest, Launch::OnTop, Method::RefinedSloan),
    (Grouping::Units, Launch::Anywhere, Method::RefinedForce),
    (Grouping::Largest, Launch::Anywhere, Method::Ranked(22)),
    (Grouping::Units, Launch::OnTop, Method::RefinedForce),
    (Grouping::Apart, Launch::Anywhere, Method::RefinedForce),
    (Grouping::Apart, Launch::Anywhere, Method::File),
    (Grouping::Largest, Launch::OnTop, Method::Shuffled(1)),
    (Grouping::Smallest, Launch::OnTop, Method::Ranked(23)),
    (Grouping::Units, Launch::OnTop, Method::Shuffled(2)),
    (Grouping::Units, Launch::OnTop, Method::Ranked(24)),
];

/// How far a level may move in one step of refinement.
const REACH: usize = 64;

/// The places from the lowest level up, each on its own, by the quickest method.
pub(super) fn quick(net: &Net, meter: &Meter) -> Result<Vec<PlaceId>, Stop> {
    let transitions = net.transitions().map(|transition| net.effects(transition));
    let graph = Hypergraph::of_transitions(transitions, &Layout::apart(net.places()));
    let [order, _] = graph.directions(quick_order(&graph, meter)?);
    Ok(order
        .iter()
        .map(|&vertex| PlaceId::new(vertex as usize))
        .collect())
}

fn quick_order(graph: &Hypergraph, meter: &Meter) -> Result<Vec<u32>, Stop> {
    sifting::improve(graph, sloan::order(graph, 2, meter)?, 4, meter)
}

/// One way to group the places. The vertices of its graphs are the levels of `layout`.
struct Grouped {
    made_by: Vec<(Grouping, Launch)>,
    layout: Layout,
    /// The groups that go on top, from the top down. They are in no edge.
    on_top: Vec<Vec<PlaceId>>,
    /// By place, whether it is in none of those.
    is_ordered: Vec<bool>,
    plain: Hypergraph,
    with_invariants: Option<Hypergraph>,
    used: Vec<Method>,
    ranked: Option<Vec<u32>>,
}

impl Grouped {
    fn new(skeleton: &Skeleton, layout: Layout, on_top: Vec<Vec<PlaceId>>) -> Self {
        let mut is_ordered = vec![true; skeleton.net.place_count()];
        (on_top.iter().flatten()).for_each(|place| is_ordered[place.index()] = false);
        let counts = |effects: &&[Effect]| {
            effects
                .iter()
                .all(|effect| is_ordered[effect.place.index()])
        };
        Self {
            made_by: Vec::new(),
            plain: Hypergraph::of_transitions(skeleton.changing().filter(counts), &layout),
            layout,
            on_top,
            is_ordered,
            with_invariants: None,
            used: Vec::new(),
            ranked: None,
        }
    }

    /// The direction can matter as much as the order. The more promising one comes first.
    fn both_ways(&self, order: Vec<u32>) -> [Layout; 2] {
        self.plain.directions(order).map(|mut order| {
            order.retain(|&vertex| self.is_ordered[self.layout.places(vertex + 1)[0].index()]);
            order.extend((self.on_top.iter().rev()).map(|group| self.layout.level(group[0]) - 1));
            self.layout.permuted(&order)
        })
    }
}

/// Hands out different layouts. Each is worked out when it is asked for.
#[derive(Default)]
pub(super) struct Candidates {
    recipes_used: usize,
    bounds: Option<PlaceBounds>,
    semiflows: Option<Vec<Vec<u32>>>,
    flows: Option<Vec<Invariant<PlaceId>>>,
    grouped: Vec<Grouped>,
    /// Last first.
    waiting: Vec<Layout>,
    given: Vec<Layout>,
}

impl Candidates {
    /// There is none while the next would cost much more than `work`. After a stop it can be asked again.
    pub(super) fn next(
        &mut self,
        skeleton: &Skeleton,
        work: u64,
        meter: &Meter,
    ) -> Result<Option<Layout>, Stop> {
        loop {
            while let Some(layout) = self.waiting.pop() {
                if !self.given.contains(&layout) {
                    self.given.push(layout.clone());
                    return Ok(Some(layout));
                }
            }
            let (grouping, launch, method) = match RECIPES.get(self.recipes_used) {
                Some(&(.., Method::Ranked(power))) if work < 1 << (power - 2) => return Ok(None),
                Some(&recipe) => recipe,
                None => return Ok(None),
            };
            let index = self.group(grouping, launch, skeleton, meter)?;
            if !self.grouped[index].used.contains(&method) {
                let order = self.order(index, method, &skeleton.net, meter)?;
                let grouped = &mut self.grouped[index];
                grouped.used.push(method);
                self.waiting
                    .extend(grouped.both_ways(order).into_iter().rev());
            }
            self.recipes_used += 1;
        }
    }

    /// The position of the grouping in `self.grouped`.
    fn group(
        &mut self,
        grouping: Grouping,
        launch: Launch,
        skeleton: &Skeleton,
        meter: &Meter,
    ) -> Result<usize, Stop> {
        let is_known = |grouped: &Grouped| grouped.made_by.contains(&(grouping, launch));
        if let Some(index) = self.grouped.iter().position(is_known) {
            return Ok(index);
        }
        let on_top = match launch {
            Launch::OnTop => launch::launchers(skeleton),
            Launch::Anywhere => Vec::new(),
        };
        let (net, groups) = (&skeleton.net, Groups::new(skeleton).exactly(&on_top));
        let groups = match grouping {
            Grouping::Apart => groups,
            Grouping::Units if net.units().len() > 1 => groups.units(),
            Grouping::Units | Grouping::Largest => {
                groups.largest(self.exclusive(net, meter)?).units()
            }
            Grouping::Smallest => {
                let sets = self.exclusive(net, meter)?;
                groups.smallest(sets).largest(sets).units()
            }
        };
        let layout = groups.layout();
        meter.spend(4 * size_of_net(net))?;
        let is_same = |grouped: &Grouped| grouped.layout == layout && grouped.on_top == on_top;
        let index = self
            .grouped
            .iter()
            .position(is_same)
            .unwrap_or(self.grouped.len());
        if index == self.grouped.len() {
            self.grouped.push(Grouped::new(skeleton, layout, on_top));
        }
        self.grouped[index].made_by.push((grouping, launch));
        Ok(index)
    }

    fn exclusive(&mut self, net: &Net, meter: &Meter) -> Result<&[Vec<PlaceId>], Stop> {
        if !net.initial_marking().contains(&1) {
            return Ok(&[]);
        }
        Ok(&self.bounds(net, meter)?.exclusive)
    }

    fn bounds(&mut self, net: &Net, meter: &Meter) -> Result<&PlaceBounds, Stop> {
        let bounds = match self.bounds.take() {
            Some(bounds) => bounds,
            None => PlaceBounds::of(net, invariant_work(net), meter)?,
        };
        Ok(self.bounds.insert(bounds))
    }

    fn order(
        &mut self,
        index: usize,
        method: Method,
        net: &Net,
        meter: &Meter,
    ) -> Result<Vec<u32>, Stop> {
        let grouped = &mut self.grouped[index];
        let mut order: Vec<u32> = (0..grouped.layout.top()).collect();
        match method {
            Method::Quick => return quick_order(&grouped.plain, meter),
            Method::File => return Ok(order),
            Method::Sloan => return sloan::order(&grouped.plain, 16, meter),
            Method::Ranked(power) => return self.ranked(index, 1 << power, net, meter),
            Method::RefinedSloan => order = sloan::order(&grouped.plain, 16, meter)?,
            Method::Shuffled(seed) => fastrand::Rng::with_seed(seed).shuffle(&mut order),
            Method::RefinedForce => {}
        }
        if self.semiflows.is_none() {
            self.semiflows = Some(semiflow_supports(net, invariant_work(net), meter)?);
        }
        let graph = grouped.with_invariants.get_or_insert_with(|| {
            let mut semiflows = self.semiflows.clone().unwrap_or_default();
            (semiflows.iter_mut())
                .for_each(|flow| flow.retain(|&place| grouped.is_ordered[place as usize]));
            (grouped.plain).with_invariants(net, &semiflows, &grouped.layout)
        });
        if method != Method::RefinedSloan {
            order = graph.force(order, meter)?;
        }
        sifting::improve(graph, order, REACH, meter)
    }

    fn ranked(
        &mut self,
        index: usize,
        work: usize,
        net: &Net,
        meter: &Meter,
    ) -> Result<Vec<u32>, Stop> {
        let start = match self.grouped[index].ranked.clone() {
            Some(order) => order,
            None => self.order(index, Method::RefinedForce, net, meter)?,
        };
        let most = self.bounds(net, meter)?.most.clone();
        let grouped = &mut self.grouped[index];
        let flows = match &mut self.flows {
            Some(flows) => flows,
            none => none.insert(ranks::flows(net, meter)?),
        };
        let order = match Ranks::new(net, flows, &most, &grouped.layout, &grouped.is_ordered) {
            Some(ranks) => ranks.improve(&grouped.plain, start, work, meter)?,
            None => start,
        };
        Ok(grouped.ranked.insert(order).clone())
    }
}

fn invariant_work(net: &Net) -> usize {
    (1 << 20) + 16 * size_of_net(net)
}

/// Reverses or rotates one stretch of an order of two vertices or more.
fn vary(order: &mut [u32], slightly: bool, random: &mut fastrand::Rng) {
    let length = random.usize(2..=order.len().min(if slightly { 5 } else { usize::MAX }));
    let start = random.usize(..=order.len() - length);
    let stretch = &mut order[start..start + length];
    match random.u8(..4) {
        0 => stretch.reverse(),
        1 => stretch.rotate_left(1),
        2 => stretch.rotate_right(1),
        _ => stretch.rotate_left(random.usize(1..length)),
    }
}
