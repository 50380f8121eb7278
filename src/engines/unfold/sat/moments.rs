//! Forbids the cycles of a merged process, by ordering the moments that they pass.
//!
//! Many events join the same two moments, so a clause for each cycle of events would never end.
//! Here a variable says which of two moments is first. A cycle is cut into triangles of those,
//! always at its lowest moments first, so that cycles share them.

use foldhash::{HashMap, HashSet};

use super::encoder::Encoder;
use crate::base::{Meter, Partition, Stop};
use crate::engines::unfold::EventId;
use crate::net::Lists;
use crate::solve::{FALSE, Literal};

const UNSEEN: u32 = u32::MAX;
/// What a table takes for an entry, with room to grow.
const ENTRY_BYTES: usize = 32;

#[derive(Default)]
pub(super) struct Moments {
    /// By a moment and one with a lower number, whether it comes before that one.
    order: HashMap<[u32; 2], Literal>,
    /// The pairs whose events imply their order, and the triples whose order is transitive.
    linked: HashSet<[u32; 2]>,
    triangles: HashSet<[u32; 3]>,
}

impl Moments {
    /// Forbids some short cycles of the last model, which has one.
    pub(super) fn forbid_cycles(
        &mut self,
        graph: &Lists<u32>,
        encoder: &mut Encoder,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let occurs = encoder
            .occurs
            .iter()
            .map(|&literal| encoder.sat.holds(literal));
        for cycle in short_cycles(graph, &Vec::from_iter(occurs), &meter.scoped())? {
            self.forbid(cycle, graph, encoder, meter)?;
        }
        Ok(())
    }

    /// Each moment of the `cycle` has to come before the next.
    fn forbid(
        &mut self,
        cycle: Vec<u32>,
        graph: &Lists<u32>,
        encoder: &mut Encoder,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let length = cycle.len();
        let mut next = Vec::from_iter((1..length).chain([0]));
        let mut previous = Vec::from_iter([length - 1].into_iter().chain(0..length - 1));
        for position in 0..length {
            let pair = [cycle[position], cycle[next[position]]];
            if !self.linked.contains(&pair) {
                let before = self.before(pair, encoder, meter)?;
                for &event in &graph[pair[1] as usize] {
                    if graph[event as usize].contains(&pair[0]) {
                        let occurs = encoder.occurs(EventId::new(event as usize));
                        encoder.sat.add(&[-occurs, before], meter)?;
                    }
                }
                meter.charge(ENTRY_BYTES)?;
                self.linked.insert(pair);
            }
        }
        let mut cuts = Vec::from_iter(0..length);
        cuts.sort_unstable_by_key(|&position| cycle[position]);
        for &middle in &cuts[..length.saturating_sub(2)] {
            let (first, last) = (previous[middle], next[middle]);
            (next[first], previous[last]) = (last, first);
            let [first, middle, last] = [first, middle, last].map(|position| cycle[position]);
            if !self.triangles.contains(&[first, middle, last]) {
                let clause = [
                    -self.before([first, middle], encoder, meter)?,
                    -self.before([middle, last], encoder, meter)?,
                    self.before([first, last], encoder, meter)?,
                ];
                encoder.sat.add(&clause, meter)?;
                meter.charge(ENTRY_BYTES)?;
                self.triangles.insert([first, middle, last]);
            }
        }
        Ok(())
    }

    fn before(
        &mut self,
        pair: [u32; 2],
        encoder: &mut Encoder,
        meter: &Meter,
    ) -> Result<Literal, Stop> {
        if pair[0] == pair[1] {
            return Ok(FALSE);
        } else if pair[0] < pair[1] {
            return self
                .before([pair[1], pair[0]], encoder, meter)
                .map(|after| -after);
        } else if let Some(&known) = self.order.get(&pair) {
            return Ok(known);
        }
        let before = encoder.sat.fresh()?;
        meter.charge(ENTRY_BYTES)?;
        self.order.insert(pair, before);
        Ok(before)
    }
}

/// For some of the moments on a cycle of the events that occur, a shortest cycle through it.
fn short_cycles(graph: &Lists<u32>, occurs: &[bool], meter: &Meter) -> Result<Vec<Vec<u32>>, Stop> {
    let earlier = |moment: u32| {
        let events = graph[moment as usize]
            .iter()
            .filter(move |_| moment as usize >= occurs.len());
        let events = events.filter(|&&event| occurs[event as usize]);
        events.flat_map(|&event| graph[event as usize].iter().copied())
    };
    let edges: Lists<u32> = (0..graph.len() as u32).map(earlier).collect();
    let earlier = |moment: u32| edges[moment as usize].iter().copied();
    let partition = Partition::new(graph.len(), earlier, meter)?;
    let (mut cycles, mut allowance) = (Vec::new(), 4 * graph.items().len());
    let mut is_covered = meter.filled(graph.len(), false)?;
    let mut later = meter.filled(graph.len(), UNSEEN)?;
    for start in partition
        .components()
        .filter(|part| part.len() > 1)
        .flatten()
        .copied()
    {
        if is_covered[start as usize] {
            continue;
        }
        let (mut queue, mut done) = (vec![start], 0);
        while later[start as usize] == UNSEEN {
            let moment = queue[done];
            done += 1;
            for other in earlier(moment) {
                let is_within =
                    partition.numbers[other as usize] == partition.numbers[start as usize];
                if is_within && later[other as usize] == UNSEEN {
                    later[other as usize] = moment;
                    queue.push(other);
                }
            }
        }
        let after = |&moment: &u32| Some(later[moment as usize]).filter(|&next| next != start);
        let cycle = Vec::from_iter(std::iter::successors(Some(start), after));
        cycle
            .iter()
            .for_each(|&moment| is_covered[moment as usize] = true);
        cycles.push(cycle);
        queue
            .iter()
            .for_each(|&moment| later[moment as usize] = UNSEEN);
        meter.spend(queue.len())?;
        match allowance.checked_sub(queue.len()) {
            Some(left) => allowance = left,
            None => break,
        }
    }
    Ok(cycles)
}
