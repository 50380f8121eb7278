//! The rules: merging twin steps and twin places, dropping idle loops, and fusing steps.

use std::collections::{BTreeSet, VecDeque};

use foldhash::{HashMap, HashSet};

use super::{Origin, Reduction, Workflow};
use crate::base::{Meter, Stop};
use crate::net::{ArcKind, Lists, Net, NetBuilder};
use crate::structure::room_for;
use crate::{PlaceId, Result};

/// About what the tables of the reduction spend on one arc.
const ARC_BYTES: usize = 96;
/// A change to a step copies all its arcs, so steps with more outputs than this are changed last.
const WIDE: usize = 16;

/// The places before and after a step, each in order.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Arcs {
    inputs: Vec<PlaceId>,
    outputs: Vec<PlaceId>,
}

/// The steps before and after a place.
#[derive(Clone, Default, PartialEq)]
struct Around {
    producers: BTreeSet<usize>,
    consumers: BTreeSet<usize>,
}

pub(super) fn reduce<'a>(original: &'a Workflow, meter: &Meter) -> Result<Reduction<'a>> {
    let mut reducer = Reducer::new(&original.net, meter)?;
    loop {
        if let Some(place) = reducer.waiting.pop_front() {
            reducer.is_waiting[place.index()] = false;
            if place == original.source || place == original.sink {
                continue;
            }
            if !reducer.is_beside_wide_step(place)? {
                reducer.simplify(place)?;
            } else if !std::mem::replace(&mut reducer.is_deferred[place.index()], true) {
                reducer.deferred.push_back(place);
            }
        } else if let Some(place) = reducer.deferred.pop_front() {
            reducer.is_deferred[place.index()] = false;
            reducer.simplify(place)?;
        } else {
            break;
        }
    }
    reducer.finish(original)
}

struct Reducer<'a> {
    meter: &'a Meter,
    /// Empty for a step that was removed.
    arcs: Vec<Arcs>,
    origins: Vec<Origin>,
    implications: Vec<(usize, usize)>,
    /// The steps that are left, no two of which have the same arcs.
    steps: HashMap<Arcs, usize>,
    places: Vec<Around>,
    waiting: VecDeque<PlaceId>,
    is_waiting: Vec<bool>,
    /// The places beside wide steps, which wait for all others.
    deferred: VecDeque<PlaceId>,
    is_deferred: Vec<bool>,
}

impl<'a> Reducer<'a> {
    fn new(net: &Net, meter: &'a Meter) -> Result<Self> {
        room_for(net, 2 * ARC_BYTES, meter)?;
        let mut reducer = Self {
            meter,
            arcs: Vec::new(),
            origins: Vec::new(),
            implications: Vec::new(),
            steps: HashMap::default(),
            places: meter.filled(net.place_count(), Around::default())?,
            waiting: VecDeque::new(),
            is_waiting: vec![false; net.place_count()],
            deferred: VecDeque::new(),
            is_deferred: vec![false; net.place_count()],
        };
        for transition in net.transitions() {
            let places = |kind| {
                net.arcs(transition, kind)
                    .iter()
                    .map(|arc| arc.place)
                    .collect()
            };
            reducer.add(
                Arcs {
                    inputs: places(ArcKind::Input),
                    outputs: places(ArcKind::Output),
                },
                Origin::Original,
            )?;
        }
        Ok(reducer)
    }

    /// Numbers a step that has no arcs yet.
    fn number(&mut self, origin: Origin) -> Result<usize> {
        let step = self.arcs.len();
        self.meter.push(&mut self.origins, origin)?;
        self.meter.push(&mut self.arcs, Arcs::default())?;
        self.meter.reserve(&mut self.implications, 3)?;
        match origin {
            Origin::Original => {}
            Origin::Fused(first, second) => {
                self.implications.extend([(step, first), (step, second)])
            }
            Origin::Narrowed(wider) => self.implications.push((step, wider)),
        }
        Ok(step)
    }

    /// Adds a step, unless one with the same arcs can stand for it.
    fn add(&mut self, arcs: Arcs, origin: Origin) -> Result<()> {
        let step = self.number(origin)?;
        if let Some(&twin) = self.steps.get(&arcs) {
            self.implications.push((twin, step));
            return Ok(());
        }
        self.meter
            .charge(ARC_BYTES * (arcs.inputs.len() + arcs.outputs.len()))?;
        self.touch(&arcs, |steps| steps.insert(step))?;
        self.steps.try_reserve(1).map_err(|_| Stop::Memory)?;
        self.steps.insert(arcs.clone(), step);
        self.arcs[step] = arcs;
        Ok(())
    }

    fn remove(&mut self, step: usize) -> Result<Arcs> {
        let arcs = std::mem::take(&mut self.arcs[step]);
        self.meter
            .release(ARC_BYTES * (arcs.inputs.len() + arcs.outputs.len()));
        self.steps.remove(&arcs);
        self.touch(&arcs, |steps| steps.remove(&step))?;
        Ok(arcs)
    }

    /// Edits the sets of steps at the end of each arc, and has those places looked at again.
    fn touch(&mut self, arcs: &Arcs, edit: impl Fn(&mut BTreeSet<usize>) -> bool) -> Result<()> {
        for (position, &place) in arcs.inputs.iter().chain(&arcs.outputs).enumerate() {
            self.meter.spend(2)?;
            let Around {
                producers,
                consumers,
            } = &mut self.places[place.index()];
            edit(if position < arcs.inputs.len() {
                consumers
            } else {
                producers
            });
            if !std::mem::replace(&mut self.is_waiting[place.index()], true) {
                self.waiting.push_back(place);
            }
        }
        Ok(())
    }

    fn is_beside_wide_step(&self, place: PlaceId) -> Result<bool> {
        let Around {
            producers,
            consumers,
        } = &self.places[place.index()];
        self.meter.spend(1 + producers.len() + consumers.len())?;
        Ok(producers
            .iter()
            .chain(consumers)
            .any(|&step| self.arcs[step].outputs.len() > WIDE))
    }

    /// Applies the first rule that fits an inner place.
    fn simplify(&mut self, place: PlaceId) -> Result<()> {
        let around = self.places[place.index()].clone();
        let Around {
            producers,
            consumers,
        } = &around;
        self.meter.spend(1 + producers.len() + consumers.len())?;
        let Some(&producer) = producers.first() else {
            return Ok(());
        };
        let is_idle = |step: &usize| {
            self.arcs[*step].inputs == [place] && self.arcs[*step].outputs == [place]
        };
        if let Some(idle) = consumers.iter().copied().find(is_idle) {
            self.implications
                .extend(producers.iter().map(|&producer| (producer, idle)));
            return self.remove(idle).map(drop);
        }
        let mut siblings = &self.arcs[producer].outputs;
        if let Some(&consumer) = consumers.first() {
            siblings =
                std::cmp::min_by_key(siblings, &self.arcs[consumer].inputs, |places| places.len());
        }
        self.meter.spend(siblings.len())?;
        let twins: Vec<_> = siblings
            .iter()
            .copied()
            .filter(|&other| other != place && self.places[other.index()] == around)
            .collect();
        if !twins.is_empty() {
            return producers
                .union(consumers)
                .try_for_each(|&step| self.narrow(step, &twins));
        }
        match (self.can_fuse(&around)?, producers.len() + consumers.len()) {
            (false, _) => Ok(()),
            (true, 2) => self.absorb_sequels(producer),
            (true, _) => self.fuse(place, &around),
        }
    }

    /// Fuses `step` with every step that waits for nothing but one of its outputs, and has that
    /// place to itself; then with those that follow these, and so on.
    fn absorb_sequels(&mut self, step: usize) -> Result<()> {
        let mut candidates = self.arcs[step].outputs.clone();
        let mut outputs: HashSet<PlaceId> = candidates.iter().copied().collect();
        let mut sequels = Vec::new();
        while let Some(place) = candidates.pop() {
            self.meter.spend(4)?;
            let Around {
                producers,
                consumers,
            } = &self.places[place.index()];
            let Some(&next) = consumers
                .first()
                .filter(|_| producers.len() == 1 && consumers.len() == 1)
            else {
                continue;
            };
            let arcs = &self.arcs[next];
            if next != step
                && arcs.inputs.len() == 1
                && !arcs.outputs.iter().any(|output| outputs.contains(output))
            {
                outputs.remove(&place);
                outputs.extend(&arcs.outputs);
                candidates.extend(&arcs.outputs);
                sequels.push(next);
            }
        }
        let Some(last) = sequels.pop() else {
            return Ok(());
        };
        let (mut arcs, mut fused) = (self.remove(step)?, step);
        for sequel in sequels {
            self.remove(sequel)?;
            fused = self.number(Origin::Fused(fused, sequel))?;
        }
        self.remove(last)?;
        arcs.outputs = outputs.into_iter().collect();
        arcs.outputs.sort_unstable();
        self.add(arcs, Origin::Fused(fused, last))
    }

    /// Takes out `twins`, which always hold as many tokens as a place that stays.
    fn narrow(&mut self, step: usize, twins: &[PlaceId]) -> Result<()> {
        let mut arcs = self.remove(step)?;
        for places in [&mut arcs.inputs, &mut arcs.outputs] {
            places.retain(|place| twins.binary_search(place).is_err());
        }
        self.add(arcs, Origin::Narrowed(step))
    }

    /// Whether a token in the place can move on at once, and fusing adds no step and no weight.
    fn can_fuse(
        &self,
        Around {
            producers,
            consumers,
        }: &Around,
    ) -> Result<bool> {
        let is_free = consumers
            .iter()
            .all(|&step| self.arcs[step].inputs.len() == 1);
        if !is_free
            || producers.len().min(consumers.len()) != 1
            || !producers.is_disjoint(consumers)
        {
            return Ok(false);
        }
        for (&first, &second) in producers
            .iter()
            .flat_map(|first| consumers.iter().map(move |second| (first, second)))
        {
            let (before, after) = (&self.arcs[first].outputs, &self.arcs[second].outputs);
            self.meter.spend(after.len())?;
            if after
                .iter()
                .any(|place| before.binary_search(place).is_ok())
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Replaces the place by a step for each way through it.
    fn fuse(&mut self, place: PlaceId, around: &Around) -> Result<()> {
        let mut removed = |steps: &BTreeSet<usize>| -> Result<Vec<_>> {
            steps
                .iter()
                .map(|&step| Ok((step, self.remove(step)?)))
                .collect()
        };
        let (producers, consumers) = (removed(&around.producers)?, removed(&around.consumers)?);
        for (first, before) in &producers {
            for (second, after) in &consumers {
                let mut arcs = before.clone();
                arcs.outputs.retain(|&output| output != place);
                arcs.outputs.extend(&after.outputs);
                arcs.outputs.sort();
                self.add(arcs, Origin::Fused(*first, *second))?;
            }
        }
        Ok(())
    }

    fn finish(self, original: &Workflow) -> Result<Reduction<'_>> {
        room_for(&original.net, ARC_BYTES, self.meter)?;
        let mut builder = NetBuilder::new();
        let mut kept = HashMap::default();
        let mut keep = |builder: &mut NetBuilder, place: PlaceId| {
            let tokens = u64::from(place == original.source);
            *kept
                .entry(place)
                .or_insert_with(|| builder.place(original.net.place_name(place), tokens))
        };
        let (source, sink) = (
            keep(&mut builder, original.source),
            keep(&mut builder, original.sink),
        );
        let steps: Vec<_> = (0..self.arcs.len())
            .filter(|&step| !self.arcs[step].inputs.is_empty())
            .collect();
        for &step in &steps {
            let transition = builder.transition(&step.to_string());
            for (kind, places) in [
                (ArcKind::Input, &self.arcs[step].inputs),
                (ArcKind::Output, &self.arcs[step].outputs),
            ] {
                for &place in places {
                    let place = keep(&mut builder, place);
                    builder.arc(kind, place, transition, 1);
                }
            }
        }
        Ok(Reduction {
            original,
            reduced: Workflow {
                net: builder.build()?,
                source,
                sink,
            },
            steps,
            implied: Lists::grouped(self.origins.len(), self.implications),
            origins: self.origins,
        })
    }
}
