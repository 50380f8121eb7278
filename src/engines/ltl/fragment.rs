//! A part of a product, copied out as a graph: its fair cycles, and short lassos through them.

use foldhash::{HashMap, HashSet};

use super::product::{Pair, Product};
use super::system::{Dues, IDLE, Lasso, Step, System};
use crate::Result;
use crate::base::{Lists, Meter, Partition, Stop};
use crate::logic::Ending;
use crate::net::Fairness;

const OUTSIDE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Link {
    transition: u32,
    node: u32,
    pending: u64,
}

/// Runs start at node 0.
#[derive(Default)]
pub(super) struct Fragment {
    /// By node: the system's state, the edges that stay inside, and the fair transitions enabled.
    states: Vec<u32>,
    links: Lists<Link>,
    enabled: Lists<u32>,
}

impl Fragment {
    /// The part that `pairs` span, whose positions `position` knows. The system's tables are
    /// charged to `meter`, and the copy to `scope`.
    pub(super) fn of<S: System>(
        product: &mut Product<S>,
        pairs: &[Pair],
        position: impl Fn(Pair) -> Option<u32>,
        meter: &Meter,
        scope: &Meter,
    ) -> Result<Self> {
        let (mut fragment, mut links) = (Self::default(), Vec::new());
        for &pair in pairs {
            product.expand(pair, false, meter)?;
            let inside = |pair| position(pair).filter(|&node| (node as usize) < pairs.len());
            fragment.add(product, pair, inside, &mut links, scope)?;
        }
        Ok(fragment)
    }

    /// Adds the pair that was expanded last.
    fn add<S: System>(
        &mut self,
        product: &Product<S>,
        pair: Pair,
        mut position: impl FnMut(Pair) -> Option<u32>,
        links: &mut Vec<Link>,
        meter: &Meter,
    ) -> Result<(), Stop> {
        links.clear();
        product.for_each_move(|transition, target, pending| match position(target) {
            Some(node) => meter.push(
                links,
                Link {
                    transition,
                    node,
                    pending,
                },
            ),
            None => Ok(()),
        })?;
        let enabled = product.steps.iter().map(|step| step.transition);
        let fair = enabled.filter(|&one| product.dues.to(one) != Fairness::None);
        self.enabled.try_push(fair, meter)?;
        self.links.try_push_slice(links, meter)?;
        meter.push(&mut self.states, pair.state)
    }

    fn links(&self, node: u32) -> impl Iterator<Item = &Link> + Clone {
        let links = self.links[node as usize].iter();
        links.filter(|link| (link.node as usize) < self.states.len())
    }

    pub(super) fn size(&self) -> usize {
        self.states.len() + self.links.items().len()
    }

    pub(super) fn has_fair_cycle(&self, dues: &Dues, meter: &Meter) -> Result<bool, Stop> {
        let regions = self.fair_regions(dues, meter)?;
        Ok(regions.iter().any(|&region| region != OUTSIDE))
    }

    /// By node, a number that it shares with the rest of its region, or [`OUTSIDE`]. A region is
    /// strongly connected, and a cycle through all of it is accepting and fair.
    fn fair_regions(&self, dues: &Dues, meter: &Meter) -> Result<Vec<u32>, Stop> {
        let mut is_ruled_out = meter.filled(self.states.len(), false)?;
        // By transition: in how many nodes of a component it is enabled, and the last of those.
        let mut counts = meter.filled(dues.len(), (0, OUTSIDE))?;
        loop {
            let targets = |node: u32| {
                let is_in = !is_ruled_out[node as usize];
                self.links(node)
                    .filter(move |_| is_in)
                    .map(|link| link.node)
            };
            let partition = Partition::new(self.states.len(), targets, meter)?;
            let mut is_stable = true;
            for (members, component) in partition.components().zip(0..) {
                let links = members.iter().flat_map(|&node| self.links(node));
                let inner = links.filter(|link| partition.numbers[link.node as usize] == component);
                let enabled = |node: u32| self.enabled[node as usize].iter().copied();
                let all_enabled = || members.iter().flat_map(|&node| enabled(node));
                meter.spend(members.len())?;
                for (&node, one) in members
                    .iter()
                    .flat_map(|node| enabled(*node).map(move |one| (node, one)))
                {
                    let (count, last) = &mut counts[one as usize];
                    *count += usize::from(std::mem::replace(last, node) != node);
                }
                let mut pending = u64::MAX;
                for link in inner {
                    pending &= link.pending;
                    if let Some(fired) = counts.get_mut(link.transition as usize) {
                        *fired = (0, OUTSIDE);
                    }
                }
                let is_starved = |one: u32| counts[one as usize].0 == members.len();
                let is_denied =
                    |one: u32| dues.to(one) == Fairness::Strong && counts[one as usize].0 > 0;
                let is_lost = pending != 0 || enabled(members[0]).any(is_starved);
                for &node in members {
                    if !is_ruled_out[node as usize] && (is_lost || enabled(node).any(is_denied)) {
                        is_ruled_out[node as usize] = true;
                        is_stable &= is_lost;
                    }
                }
                all_enabled().for_each(|one| counts[one as usize] = (0, OUTSIDE));
            }
            meter.free(partition.members);
            meter.free(partition.starts);
            let mut regions = partition.numbers;
            if is_stable {
                let marked = regions.iter_mut().zip(is_ruled_out);
                marked
                    .filter(|(_, is_out)| *is_out)
                    .for_each(|(region, _)| *region = OUTSIDE);
                return Ok(regions);
            }
            meter.free(regions);
        }
    }

    /// A shortest path of at least one link from `start`, along links that are `allowed`, whose
    /// last link is `wanted`.
    fn shortest(
        &self,
        start: u32,
        allowed: impl Fn(&Link) -> bool,
        wanted: impl Fn(&Link) -> bool,
        meter: &Meter,
    ) -> Result<Option<Vec<Link>>, Stop> {
        let mut seen = HashSet::from_iter([start]);
        // Each node with the position of the one before it, and the link between them.
        let mut queue: Vec<(u32, Option<(usize, Link)>)> = vec![(start, None)];
        let mut done = 0;
        while let Some(&(node, _)) = queue.get(done) {
            meter.spend(1 + self.links[node as usize].len())?;
            for &link in self.links(node).filter(|link| allowed(link)) {
                if wanted(&link) {
                    let back = std::iter::successors(Some((done, link)), |came| queue[came.0].1);
                    let mut path: Vec<Link> = back.map(|(_, link)| link).collect();
                    path.reverse();
                    return Ok(Some(path));
                }
                if seen.insert(link.node) {
                    queue.push((link.node, Some((done, link))));
                }
            }
            done += 1;
        }
        Ok(None)
    }

    fn stem(&self, is_end: impl Fn(u32) -> bool, meter: &Meter) -> Result<Option<Vec<Link>>, Stop> {
        match is_end(0) {
            true => Ok(Some(Vec::new())),
            false => self.shortest(0, |_| true, |link| is_end(link.node), meter),
        }
    }

    fn steps(&self, links: &[Link]) -> Vec<Step> {
        let step = |link: &Link| Step {
            transition: link.transition,
            target: self.states[link.node as usize],
        };
        links
            .iter()
            .filter(|link| link.transition != IDLE)
            .map(step)
            .collect()
    }

    pub(super) fn path_to(&self, end: u32, meter: &Meter) -> Result<Option<Lasso>, Stop> {
        Ok(self.stem(|node| node == end, meter)?.map(|stem| Lasso {
            steps: self.steps(&stem),
            ending: Ending::Open,
        }))
    }

    /// A lasso whose loop is in the nearest fair region.
    pub(super) fn lasso(&self, dues: &Dues, meter: &Meter) -> Result<Option<Lasso>, Stop> {
        let regions = self.fair_regions(dues, meter)?;
        let Some(stem) = self.stem(|node| regions[node as usize] != OUTSIDE, meter)? else {
            return Ok(None);
        };
        let entry = stem.last().map_or(0, |link| link.node);
        let is_inside = |link: &Link| regions[link.node as usize] == regions[entry as usize];
        let cycle = self.fair_cycle(entry, is_inside, dues, meter)?;
        Ok(cycle.map(|cycle| Lasso::new(self.steps(&stem), self.steps(&cycle))))
    }

    /// Heads for the nearest link that pays some debt, until none is left, and then for home.
    fn fair_cycle(
        &self,
        entry: u32,
        is_inside: impl Fn(&Link) -> bool,
        dues: &Dues,
        meter: &Meter,
    ) -> Result<Option<Vec<Link>>, Stop> {
        let enabled = |node: u32| &self.enabled[node as usize];
        let (mut cycle, mut pending, mut here) = (Vec::new(), u64::MAX, entry);
        let mut fired = HashSet::default();
        let mut owed: HashSet<u32> = enabled(entry).iter().copied().collect();
        while pending != 0 || !owed.is_empty() || here != entry {
            let weak: Vec<u32> = (owed.iter().copied())
                .filter(|&one| dues.to(one) == Fairness::Weak)
                .collect();
            let pays = |link: &Link| match pending == 0 && owed.is_empty() {
                true => link.node == entry,
                false => {
                    pending & !link.pending != 0
                        || owed.contains(&link.transition)
                        || weak.iter().any(|one| !enabled(link.node).contains(one))
                }
            };
            let Some(leg) = self.shortest(here, &is_inside, pays, meter)? else {
                return Ok(None);
            };
            for link in leg {
                (pending, here) = (pending & link.pending, link.node);
                fired.insert(link.transition);
                owed.extend(
                    enabled(here)
                        .iter()
                        .filter(|&&one| dues.to(one) == Fairness::Strong),
                );
                owed.retain(|one| {
                    !fired.contains(one)
                        && (dues.to(*one) == Fairness::Strong || enabled(here).contains(one))
                });
                cycle.push(link);
            }
        }
        Ok(Some(cycle))
    }
}

impl Lasso {
    /// Stays in a dead state if `cycle` is empty. The automaton may need several rounds of a loop,
    /// or enter it late, and the run is written without those.
    pub(super) fn new(mut stem: Vec<Step>, mut cycle: Vec<Step>) -> Self {
        if cycle.is_empty() {
            return Self {
                steps: stem,
                ending: Ending::Dead,
            };
        }
        let repeats = |&period: &usize| {
            cycle.len().is_multiple_of(period) && cycle[period..] == cycle[..cycle.len() - period]
        };
        let period = (1..cycle.len()).find(repeats).unwrap_or(cycle.len());
        cycle.truncate(period);
        let mut start = stem.len();
        stem.append(&mut cycle);
        let state_before =
            |position: usize| position.checked_sub(1).map_or(0, |last| stem[last].target);
        while start > 0
            && stem[start - 1] == stem[start - 1 + period]
            && state_before(start - 1) == state_before(start - 1 + period)
        {
            start -= 1;
        }
        stem.truncate(start + period);
        Self {
            steps: stem,
            ending: Ending::Loop(start),
        }
    }
}

impl<S: System> Product<S> {
    /// Searches breadth first for about `effort` steps, and looks for a lasso each time that the
    /// part it has seen has doubled.
    pub(super) fn nearest_lasso(
        &mut self,
        mut effort: usize,
        meter: &Meter,
    ) -> Result<Option<Lasso>> {
        let (mut fragment, mut links, scope) = (Fragment::default(), Vec::new(), meter.scoped());
        let mut pairs = vec![Pair::default()];
        let mut positions = HashMap::from_iter([(Pair::default(), 0)]);
        while let Some(&pair) = pairs.get(fragment.states.len()).filter(|_| effort > 0) {
            self.expand(pair, true, meter)?;
            let position = |target| {
                Some(*positions.entry(target).or_insert_with(|| {
                    pairs.push(target);
                    pairs.len() as u32 - 1
                }))
            };
            fragment.add(self, pair, position, &mut links, &scope)?;
            effort = effort.saturating_sub(1 + links.len());
            let done = fragment.states.len();
            if (done.is_power_of_two() || done == pairs.len() || effort == 0)
                && let Some(lasso) = fragment.lasso(&self.dues, &scope)?
            {
                return Ok(Some(lasso));
            }
        }
        Ok(None)
    }
}
