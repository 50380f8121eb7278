//! Holes: regions of unreachable markings.

use std::cmp::Reverse;

use super::region::{ANY, Region};
use super::system::{Link, System};

/// The most regions that one search may open.
const MOST_OPENED: usize = 128;

pub(super) struct Digger<'a> {
    pub(super) system: &'a System,
    pub(super) known: &'a [Region],
    pub(super) work: usize,
}

impl Digger<'_> {
    /// Holes that are as large as it can make them, one of which has the marking.
    pub(super) fn around(&mut self, marking: &[i64]) -> Option<Vec<Region>> {
        let System {
            initial,
            first_quotient,
            ..
        } = self.system;
        // Counts past `few` lose their upper end. A lower end is just past the initial count.
        let opened = |few: i64, has_lower_ends: bool| {
            let range = |(&tokens, &initial): (&i64, &i64)| {
                let least = if has_lower_ends && tokens > initial {
                    initial + 1
                } else {
                    0
                };
                (least, if tokens > few { ANY } else { tokens })
            };
            let mut region = Region(marking.iter().zip(initial).map(range).collect());
            region.0[*first_quotient..].fill((0, ANY));
            region
        };
        let both = |few| [opened(few, false), opened(few, true)];
        let mut starts = [0, 1, 2, 4, 16, ANY].map(both).concat();
        starts.dedup();
        let closed = |start: Region| self.closure(&start).map(|holes| (start, holes));
        let (mut start, mut holes) = starts.into_iter().find_map(closed)?;
        let mut places = Vec::from_iter(0..marking.len());
        places.sort_by_key(|&place| Reverse(marking[place]));
        let mut ends = Vec::from_iter(
            [-1, 1]
                .iter()
                .flat_map(|&way| places.iter().map(move |&place| (place, way))),
        );
        // Tells whether the start is still a hole with this end moved outwards.
        let mut widen = |(place, way): (usize, i64), more: i64| {
            let mut larger = start.clone();
            let (least, most) = &mut larger.0[place];
            match way {
                -1 => *least = (*least - more).max(0),
                _ => *most = most.saturating_add(more),
            }
            let closed = (larger != start).then(|| self.closure(&larger)).flatten();
            closed
                .map(|closed| (start, holes) = (larger, closed))
                .is_some()
        };
        ends.retain(|&end| !widen(end, ANY));
        for end in ends {
            let mut more = 1;
            while more < 1 << 32 && widen(end, more) {
                more *= 2;
            }
            while more > 1 {
                more /= 2;
                widen(end, more);
            }
        }
        Some(holes)
    }

    /// Holes that have all markings from which `start` can be reached, and not the initial one.
    /// This is much like Karp and Miller's tree, for the net run backwards.
    fn closure(&mut self, start: &Region) -> Option<Vec<Region>> {
        // Each comes with the one that it leads to, and whether a larger one has replaced it.
        let mut found = vec![(start.clone(), None::<usize>, false)];
        let mut open = vec![0];
        while let Some(index) = open.pop() {
            if found.len() > MOST_OPENED || found[index].0.contains(&self.system.initial) {
                return None;
            }
            for links in &self.system.moves {
                self.work += 1;
                let (hole, _, is_replaced) = &found[index];
                let Some(mut earlier) =
                    before(hole, links, &self.system.initial).filter(|_| !is_replaced)
                else {
                    continue;
                };
                self.work += 4 + found.len() + self.known.len();
                let mut all = found.iter().map(|entry| &entry.0).chain(self.known);
                if all.any(|hole| hole.includes(&earlier)) {
                    continue;
                }
                for later in std::iter::successors(Some(index), |&later| found[later].1) {
                    accelerate(&mut earlier, &found[later].0);
                }
                (found.iter_mut()).for_each(|entry| entry.2 |= earlier.includes(&entry.0));
                open.push(found.len());
                found.push((earlier, Some(index), false));
            }
        }
        let largest = found.into_iter().filter(|entry| !entry.2);
        Some(largest.map(|entry| entry.0).collect())
    }
}

/// A region with every marking from which the move leads into this one. New lower ends would make
/// many regions, so it gets them only in return for an old one, and where they keep `initial` out.
fn before(region: &Region, links: &[Link], initial: &[i64]) -> Option<Region> {
    let is_possible = (links.iter()).all(|link| region.0[link.place].1 >= link.after);
    let mut earlier = is_possible.then(|| region.clone())?;
    let lowers = (links.iter()).any(|link| link.change > 0 && region.0[link.place].0 > 0);
    for link in links {
        let (least, most) = &mut earlier.0[link.place];
        if *least > 0 || lowers && link.after - link.change > initial[link.place] {
            *least = link.after.max(*least) - link.change;
        }
        if *most < ANY {
            *most -= link.change;
        }
    }
    Some(earlier)
}

/// Drops the ends that have moved outwards since `later`, if none has moved inwards.
fn accelerate(earlier: &mut Region, later: &Region) {
    if earlier.includes(later) {
        for (new, old) in earlier.0.iter_mut().zip(&later.0) {
            let least = if new.0 < old.0 { 0 } else { new.0 };
            *new = (least, if new.1 > old.1 { ANY } else { new.1 });
        }
    }
}
