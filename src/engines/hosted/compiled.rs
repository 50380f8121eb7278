//! A net's transitions, compiled to work on packed states.

use super::memo::{Memo, Window};
use super::packing::{Field, Packing};
use super::steps::{Setback, Steps};
use crate::TransitionId;
use crate::base::expr::{Code, Values};
use crate::base::{Lists, Meter};
use crate::net::{Effect, MAX_TOKENS, Net};

/// What a transition asks of the one-bit places in a word, and which of them it flips.
#[derive(Clone, Copy, Default)]
struct Bits {
    word: usize,
    tested: u64,
    wanted: u64,
    flipped: u64,
}

struct Rule {
    transition: TransitionId,
    first: Bits,
    more: Box<[Bits]>,
    /// The effects that bits cannot express.
    counted: Box<[(Field, Effect)]>,
    code: Option<Code>,
    /// All that the step depends on or changes, if it has code and that is worth remembering.
    window: Option<Window>,
}

impl Rule {
    fn new(net: &Net, transition: TransitionId, packing: &Packing) -> Self {
        let (mut bits, mut counted) = (Vec::<Bits>::new(), Vec::new());
        for effect in net.effects(transition) {
            let field = packing.fields[effect.place.index()];
            let before = u64::from(effect.allows(1));
            if field.mask > 1 || effect.allows(0) == effect.allows(1) || effect.apply(before) > 1 {
                counted.push((field, *effect));
                continue;
            }
            let word = field.word as usize;
            let mut own = bits.pop_if(|last| last.word == word).unwrap_or_default();
            own.word = word;
            own.tested |= 1 << field.shift;
            own.wanted |= before << field.shift;
            own.flipped |= (before ^ effect.apply(before)) << field.shift;
            bits.push(own);
        }
        let slots = net.used_slots(transition).map(|(slot, _)| slot);
        let code = net.compile(transition);
        Self {
            transition,
            window: code
                .as_ref()
                .and_then(|_| Window::over(slots.map(|slot| &packing.fields[slot]))),
            first: bits.pop().unwrap_or_default(),
            more: bits.into(),
            counted: counted.into(),
            code,
        }
    }

    #[inline(always)]
    fn arcs_allow(&self, words: &[u64]) -> bool {
        let agrees = |bits: &Bits| words[bits.word] & bits.tested == bits.wanted;
        agrees(&self.first)
            && self.more.iter().all(agrees)
            && (self.counted.iter()).all(|(field, effect)| effect.allows(field.get(words)))
    }
}

/// The variables of a packed state.
struct PackedValues<'a> {
    fields: &'a [Field],
    words: &'a mut [u64],
    /// The value that did not fit.
    lost: Option<(usize, u64)>,
}

impl Values for PackedValues<'_> {
    #[inline(always)]
    fn get(&self, slot: usize) -> i64 {
        self.fields[slot].get(self.words).cast_signed()
    }

    #[inline(always)]
    fn set(&mut self, slot: usize, value: i64) -> Option<()> {
        if !self.fields[slot].set(self.words, value.cast_unsigned()) {
            self.lost = Some((slot, value.cast_unsigned()));
            return None;
        }
        Some(())
    }
}

pub(super) struct Compiled {
    net: Net,
    /// By bit of a packed state: the rules that need a token in the place there, each under one
    /// of its places. A last list has those that need none.
    rules: Lists<Rule>,
    /// By bit, the place that it is a part of.
    owners: Vec<Field>,
    /// By word: the bits of places that have rules, and those of one-bit places.
    triggers: Vec<u64>,
    flags: Vec<u64>,
    wide_places: Vec<Field>,
    /// The work for one state, roughly.
    cost: usize,
}

fn bit_of(field: &Field) -> usize {
    64 * field.word as usize + field.shift as usize
}

impl Compiled {
    pub(super) fn new(net: &Net, packing: &Packing) -> Self {
        let (words, places) = (packing.words, &packing.fields[..net.place_count()]);
        let (mut triggers, mut flags, mut owners) = (vec![0; words], vec![0; words], Vec::new());
        for field in places {
            owners.resize(bit_of(field) + field.mask.count_ones() as usize, *field);
            flags[field.word as usize] |= u64::from(field.mask == 1) << field.shift;
        }
        let mut cost = 0;
        let filed = net.transitions().map(|transition| {
            let needs = net
                .effects(transition)
                .iter()
                .filter(|effect| effect.at_least > 0);
            // A place that starts empty and has few neighbours is likely to be marked seldom.
            let rarest = needs.min_by_key(|effect| {
                (
                    net.neighbours(effect.place).len(),
                    net.initial_marking()[effect.place.index()],
                )
            });
            let list = rarest.map_or(64 * words, |effect| {
                let field = &places[effect.place.index()];
                triggers[field.word as usize] |= field.mask << field.shift;
                bit_of(field)
            });
            let rule = Rule::new(net, transition, packing);
            cost += words + rule.counted.len() + rule.code.as_ref().map_or(0, Code::cost);
            (list, rule)
        });
        Self {
            net: net.clone(),
            rules: Lists::grouped(64 * words + 1, filed),
            owners,
            triggers,
            flags,
            wide_places: places
                .iter()
                .filter(|field| field.mask > 1)
                .copied()
                .collect(),
            cost: 1 + cost / 32,
        }
    }

    /// The most tokens in one place of a state, and those in all.
    #[inline]
    pub(super) fn tokens(&self, words: &[u64]) -> (u64, u128) {
        let marked = words
            .iter()
            .zip(&self.flags)
            .map(|(word, flags)| (word & flags).count_ones());
        let marked = marked.sum::<u32>();
        let counts = self.wide_places.iter().map(|field| field.get(words));
        counts.fold(
            (marked.min(1).into(), marked.into()),
            |(most, all), tokens| (most.max(tokens), all + u128::from(tokens)),
        )
    }

    /// Adds the steps that leave `words`.
    #[inline]
    pub(super) fn expand(
        &self,
        packing: &Packing,
        words: &[u64],
        (steps, memo): (&mut Steps, &mut Memo),
        meter: &Meter,
    ) -> Result<(), Setback> {
        meter.spend(self.cost)?;
        // A length that the compiler knows turns each copy of a state into a move or two.
        match *words {
            [only] => self.expand_any(packing, &[only], (steps, memo), meter),
            [low, high] => self.expand_any(packing, &[low, high], (steps, memo), meter),
            _ => self.expand_any(packing, words, (steps, memo), meter),
        }
    }

    #[inline(always)]
    fn expand_any(
        &self,
        packing: &Packing,
        words: &[u64],
        (steps, memo): (&mut Steps, &mut Memo),
        meter: &Meter,
    ) -> Result<(), Setback> {
        let (mut word, mut marked, mut list) = (0, words[0] & self.triggers[0], 64 * words.len());
        loop {
            for rule in &self.rules[list] {
                if rule.window.is_none() && !rule.arcs_allow(words) {
                    continue;
                }
                let (start, count) = (steps.keys.len(), steps.groups.len());
                meter.reserve(&mut steps.keys, words.len())?;
                steps.keys.extend_from_slice(words);
                meter.push(&mut steps.groups, rule.transition)?;
                let next = &mut steps.keys[start..][..words.len()];
                let fire = |next: &mut [u64]| self.fire(rule, packing, words, next);
                let fired = match &rule.window {
                    Some(window) => memo.step(rule.transition, window, next, fire)?,
                    None => fire(next)?,
                };
                // Whether a guard holds is hard to predict, so nothing branches on it.
                steps
                    .keys
                    .truncate(start + words.len() * usize::from(fired));
                steps.groups.truncate(count + usize::from(fired));
            }
            while marked == 0 {
                word += 1;
                let Some(bits) = words.get(word) else {
                    return Ok(());
                };
                marked = bits & self.triggers[word];
            }
            let field = &self.owners[64 * word + marked.trailing_zeros() as usize];
            marked &= !(field.mask << field.shift);
            list = bit_of(field);
        }
    }

    /// Makes the step in `next`, which is a copy of `words`, and tells whether there is one.
    fn fire(
        &self,
        rule: &Rule,
        packing: &Packing,
        words: &[u64],
        next: &mut [u64],
    ) -> Result<bool, Setback> {
        if rule.window.is_some() && !rule.arcs_allow(words) {
            return Ok(false);
        }
        if let Some(code) = &rule.code {
            let mut values = PackedValues {
                fields: &packing.fields[self.net.place_count()..],
                words: next,
                lost: None,
            };
            match (code.run(&mut values), values.lost) {
                (_, Some((slot, value))) => return Err(self.outgrown(slot, value)),
                (Some(true), None) => {}
                (Some(false), None) => return Ok(false),
                (None, None) => return Err(self.fault(rule, packing, words)),
            }
        }
        next[rule.first.word] ^= rule.first.flipped;
        (rule.more.iter()).for_each(|bits| next[bits.word] ^= bits.flipped);
        for (field, effect) in &rule.counted {
            let tokens = effect.apply(field.get(words));
            if tokens > MAX_TOKENS {
                return Err(self.fault(rule, packing, words));
            }
            if !field.set(next, tokens) {
                return Err(Setback::Outgrown(vec![(effect.place.index(), tokens)]));
            }
        }
        Ok(true)
    }

    /// The elements of a short array tend to take the same values, so they widen together.
    #[cold]
    fn outgrown(&self, slot: usize, value: u64) -> Setback {
        let variables = self.net.variables();
        let own = variables[variables.partition_point(|before| before.slots().end <= slot)].slots();
        let slots = if own.len() <= 64 { own } else { slot..slot + 1 };
        Setback::Outgrown(
            slots
                .map(|slot| (self.net.place_count() + slot, value))
                .collect(),
        )
    }

    #[cold]
    fn fault(&self, rule: &Rule, packing: &Packing, words: &[u64]) -> Setback {
        let mut state = vec![0; packing.fields.len()];
        packing.unpack(words, &mut state);
        Setback::Failed(self.net.fault(rule.transition, &state))
    }
}
