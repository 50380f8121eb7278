//! The states found so far, numbered in order of arrival, and the ways to them.

use std::ops::Range;

use super::compiled::Compiled;
use super::memo::Memo;
use super::packing::Packing;
use super::steps::{Setback, Steps};
use super::subject::{Failure, Subject};
use crate::base::{Meter, Stop, Table};
use crate::logic::Valuation;
use crate::net::{ModelPath, next_state};
use crate::{Error, PlaceId, Result, TransitionId};

/// States whose successors are looked up together, so that their waits for memory overlap.
pub(super) const BATCH: u32 = 64;

pub(super) struct Space<'a> {
    pub(super) subject: Subject<'a>,
    packing: Packing,
    /// Absent if the model is a host's.
    compiled: Option<Compiled>,
    memo: Memo,
    table: Table<u64>,
    /// By state, the one whose successor it first was.
    pub(super) parents: Vec<u32>,
    /// The steps of the last batch, and once they are stored the number of each one's target.
    pub(super) steps: Steps,
    pub(super) targets: Vec<u32>,
    hashes: Vec<u32>,
    unpacked: Vec<u64>,
}

impl<'a> Space<'a> {
    /// The initial state alone, as number 0.
    pub(super) fn new(subject: &Subject<'a>, meter: &Meter) -> Result<Self> {
        let initial = next_state::initial_state(subject.model())?;
        let packing = Packing::new(&initial);
        let (mut words, mut table) = (vec![0; packing.words], Table::of_states());
        packing.pack(&initial, &mut words);
        table.insert(&words, meter)?;
        Ok(Self {
            compiled: (subject.host().is_none()).then(|| Compiled::new(&subject.net, &packing)),
            subject: subject.clone(),
            packing,
            memo: Memo::new(meter)?,
            table,
            parents: meter.filled(1, 0)?,
            steps: Steps::default(),
            targets: Vec::new(),
            hashes: Vec::new(),
            unpacked: initial,
        })
    }

    pub(super) fn len(&self) -> u32 {
        self.parents.len() as u32
    }

    pub(super) fn state(&self, number: u32) -> Vec<u64> {
        let mut state = vec![0; self.unpacked.len()];
        self.packing.unpack(self.table.get(number), &mut state);
        state
    }

    /// The most tokens in one place of a state, and those in all.
    pub(super) fn tokens(&self, number: u32) -> (u64, u128) {
        let words = self.table.get(number);
        if let Some(compiled) = &self.compiled {
            return compiled.tokens(words);
        }
        let values = self.packing.fields.iter().map(|field| field.get(words));
        values.fold((0, 0), |(most, all), value| {
            (most.max(value), all + u128::from(value))
        })
    }

    /// Makes the steps of the first few of `states`, and gives how many states that is. It fails
    /// only for the first, so that all before a fault are seen.
    pub(super) fn generate(&mut self, states: &[u32], meter: &Meter) -> Result<usize, Failure> {
        /// So many words of successors fit the processor's nearest caches.
        const ROOM: usize = 1 << 12;
        self.steps.clear();
        self.memo.keep_up(self.parents.len(), meter)?;
        while let Some(&state) = states.get(self.steps.ends.len())
            && self.steps.keys.len() < ROOM
        {
            let (words, steps) = (self.table.get(state), &mut self.steps);
            let knows_all = !self.subject.net.has_priorities();
            let outcome = match self.compiled.as_ref().filter(|_| knows_all) {
                Some(compiled) => {
                    compiled.expand(&self.packing, words, (steps, &mut self.memo), meter)
                }
                None => {
                    let source = (words, &mut self.unpacked[..]);
                    steps.ask(self.subject.model(), &self.packing, source, meter)
                }
            };
            match outcome {
                Ok(()) => steps.ends.push(steps.groups.len()),
                Err(Setback::Stopped(stop)) => return Err(stop.into()),
                Err(Setback::Outgrown(values)) => {
                    self.widen(&values, meter)?;
                    self.steps.clear();
                }
                Err(Setback::Failed(error)) => {
                    let Some(&end) = steps.ends.last() else {
                        return Err(self.failure(error, state, meter));
                    };
                    steps.groups.truncate(end);
                    steps.keys.truncate(end * self.packing.words);
                    break;
                }
            }
        }
        Ok(self.steps.ends.len())
    }

    /// An `error` that the model gave in a state, with the way there.
    #[cold]
    pub(super) fn failure(&mut self, error: Error, state: u32, meter: &Meter) -> Failure {
        let path = self.path_to(state, meter).ok().map(Box::new);
        Failure { error, path }
    }

    #[cold]
    fn widen(&mut self, values: &[(usize, u64)], meter: &Meter) -> Result<(), Stop> {
        let wider = self.packing.widened(values, self.len().into());
        let old = std::mem::replace(&mut self.table, Table::of_states()).into_records(meter);
        let mut words = vec![0; wider.words];
        for record in old.iter() {
            meter.spend(1 + self.unpacked.len() / 8)?;
            self.packing.unpack(record, &mut self.unpacked);
            wider.pack(&self.unpacked, &mut words);
            self.table.insert(&words, meter)?;
        }
        meter.release(size_of_val(old.items()) + size_of::<usize>() * old.len());
        if let Some(compiled) = &mut self.compiled {
            meter.spend(self.subject.net.transition_count())?;
            *compiled = Compiled::new(&self.subject.net, &wider);
        }
        self.memo.clear();
        self.packing = wider;
        Ok(())
    }

    /// Numbers the targets of all the steps that were generated for `states`.
    pub(super) fn store(&mut self, states: &[u32], meter: &Meter) -> Result<(), Stop> {
        match self.packing.words {
            1 => self.store_sized(1, states, meter),
            2 => self.store_sized(2, states, meter),
            words => self.store_sized(words, states, meter),
        }
    }

    #[inline(always)]
    fn store_sized(&mut self, words: usize, states: &[u32], meter: &Meter) -> Result<(), Stop> {
        let (steps, count) = (&self.steps, self.steps.groups.len());
        self.hashes.clear();
        self.targets.clear();
        meter.reserve(&mut self.hashes, count)?;
        meter.reserve(&mut self.targets, count)?;
        meter.reserve(&mut self.parents, count)?;
        for key in steps.keys.chunks_exact(words) {
            self.hashes.push(Table::hash(key));
        }
        self.table.warm(&self.hashes);
        for (position, &state) in states.iter().enumerate() {
            for step in steps.of(position) {
                let key = &steps.keys[step * words..][..words];
                let (target, is_new) = self.table.insert_uniform(key, self.hashes[step], meter)?;
                self.targets.push(target);
                self.parents.extend(is_new.then_some(state));
            }
        }
        Ok(())
    }

    /// Numbers the target of one generated step of `state`.
    pub(super) fn store_step(
        &mut self,
        state: u32,
        step: usize,
        meter: &Meter,
    ) -> Result<u32, Stop> {
        let key = &self.steps.keys[step * self.packing.words..][..self.packing.words];
        meter.reserve(&mut self.parents, 1)?;
        let (target, is_new) = self.table.insert(key, meter)?;
        self.parents.extend(is_new.then_some(state));
        Ok(target)
    }

    /// A state and its generated `steps`, as predicates see them.
    #[inline]
    pub(super) fn view(&self, state: u32, steps: Range<usize>) -> View<'_> {
        View {
            space: self,
            words: self.table.get(state),
            enabled: &self.steps.groups[steps],
            unpacked: Vec::new(),
            failure: None,
        }
    }

    /// The way by which a state was found. It overwrites the generated steps.
    pub(super) fn path_to(&mut self, state: u32, meter: &Meter) -> Result<ModelPath> {
        let back = |&state: &u32| (state > 0).then(|| self.parents[state as usize]);
        let mut states: Vec<u32> = std::iter::successors(Some(state), back).collect();
        states.reverse();
        let mut steps = Vec::new();
        for pair in states.windows(2) {
            self.generate(&pair[..1], meter)
                .map_err(|failure| failure.error)?;
            let mut keys = self.steps.keys.chunks_exact(self.packing.words);
            let step = keys.position(|key| key == self.table.get(pair[1]));
            steps.push((
                self.steps.groups[step.ok_or_else(next_state::changed)?],
                pair[1],
            ));
        }
        self.path(&steps, None, meter)
    }

    /// Gives `goal` the shortest way that leads through states that are `expanded`.
    pub(super) fn reroute(
        &mut self,
        goal: u32,
        expanded: &[bool],
        meter: &Meter,
    ) -> Result<(), Failure> {
        let scratch = meter.scoped();
        let (mut is_seen, mut queue) = (
            scratch.filled(expanded.len(), false)?,
            scratch.filled(1, 0)?,
        );
        is_seen[0] = true;
        for done in 0.. {
            let Some(&state) = queue.get(done).filter(|_| !is_seen[goal as usize]) else {
                break;
            };
            self.generate(&[state], meter)?;
            for target in self
                .steps
                .keys
                .chunks_exact(self.packing.words)
                .filter_map(|key| self.table.find(key))
            {
                if (target == goal || expanded[target as usize])
                    && !std::mem::replace(&mut is_seen[target as usize], true)
                {
                    self.parents[target as usize] = state;
                    scratch.push(&mut queue, target)?;
                }
            }
        }
        Ok(())
    }

    /// The run from the initial state by `steps`, each a group and the state after it. A net's
    /// states follow from its transitions, and are left out.
    pub(super) fn path(
        &self,
        steps: &[(TransitionId, u32)],
        loop_start: Option<usize>,
        meter: &Meter,
    ) -> Result<ModelPath> {
        let groups = steps.iter().map(|(group, _)| group.index()).collect();
        let mut states = Vec::new();
        if self.subject.host().is_some() {
            meter.charge(size_of_val(&self.unpacked[..]) * steps.len())?;
            let numbers = std::iter::once(0).chain(steps.iter().map(|&(_, state)| state));
            states.extend(numbers.map(|number| self.state(number)));
        }
        Ok(ModelPath::new(groups, states, loop_start))
    }
}

pub(super) struct View<'a> {
    space: &'a Space<'a>,
    words: &'a [u64],
    enabled: &'a [TransitionId],
    /// Filled for the first label that is asked for.
    unpacked: Vec<u64>,
    /// What the first label that failed gave.
    pub(super) failure: Option<Error>,
}

impl View<'_> {
    #[inline(never)]
    fn label(&mut self, label: usize) -> bool {
        if self.unpacked.is_empty() {
            self.unpacked.resize(self.space.unpacked.len(), 0);
            self.space.packing.unpack(self.words, &mut self.unpacked);
        }
        let value = self.space.subject.model().label(label, &self.unpacked);
        value.unwrap_or_else(|error| {
            self.failure.get_or_insert(error);
            false
        })
    }
}

impl Valuation for View<'_> {
    #[inline]
    fn tokens(&mut self, place: PlaceId) -> i128 {
        let fields = &self.space.packing.fields;
        match fields.get(place.index()) {
            Some(field) => field.get(self.words).cast_signed().into(),
            None => self.label(place.index() - fields.len()).into(),
        }
    }

    #[inline]
    fn value(&mut self, slot: usize) -> i64 {
        let field = &self.space.packing.fields[self.space.subject.net.place_count() + slot];
        field.get(self.words).cast_signed()
    }

    #[inline]
    fn enables(&mut self, transitions: &[TransitionId]) -> bool {
        (self.enabled.iter()).any(|group| transitions.binary_search(group).is_ok())
    }

    #[inline]
    fn is_dead(&mut self) -> bool {
        self.enabled.is_empty()
    }
}
