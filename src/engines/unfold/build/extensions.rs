//! Finds, once each, the histories in which a given one is the newest.
//!
//! For each rule that can follow it, a backtracking search picks a token for every place that the
//! rule needs, and then each set of concurrent readers of the tokens that it consumes.

use std::ops::Range;

use super::concurrency::Concurrency;
use super::histories::{NO_TOKEN, ROOT};
use super::rows::{Reader, Word, members};
use super::{Builder, Halt};
use crate::engines::unfold::rules::Rules;

/// Sets by place, which are computed at most once for each new history.
struct Memo {
    /// The history that the entry is for, and its range of `words`.
    entries: Vec<(u32, Range<u32>)>,
    words: Vec<Word>,
    compute: fn(&Concurrency, u32, &mut Vec<Word>),
}

impl Memo {
    fn new(places: usize, compute: fn(&Concurrency, u32, &mut Vec<Word>)) -> Self {
        Self {
            entries: vec![(u32::MAX, 0..0); places],
            words: Vec::new(),
            compute,
        }
    }

    #[inline]
    fn get(&mut self, place: u32, base: u32, concurrency: &Concurrency) -> &[Word] {
        let entry = &mut self.entries[place as usize];
        if entry.0 != base {
            let start = self.words.len() as u32;
            (self.compute)(concurrency, place, &mut self.words);
            *entry = (base, start..self.words.len() as u32);
        }
        &self.words[entry.1.start as usize..entry.1.end as usize]
    }
}

/// One choice of the search, as the lengths that its stacks had before it.
#[derive(Clone, Copy)]
struct Choice {
    options: usize,
    included: usize,
    guards: usize,
    links: usize,
}

/// Past this many needs, a rule is worth some care that its cost does not grow with their square.
const WIDE: usize = 16;

/// The histories that leave the first `guards` of the chosen tokens in place.
#[derive(Default)]
struct Folded {
    guards: usize,
    allowed: Vec<Word>,
    /// How often the guards were gone through one by one since it was last cleared.
    passes: usize,
}

impl Folded {
    fn clear(&mut self) {
        (self.guards, self.passes) = (0, 0);
    }
}

pub(super) struct Finder {
    base: u32,
    rule: u32,
    /// The rules that are left to try on the base, the next one last.
    candidates: Vec<u32>,
    /// By rule, the latest base for which it was tried.
    tried: Vec<u32>,
    /// By rule, the position among its needs that was last found lacking.
    lacking: Vec<u32>,
    producers: Memo,
    readers: Memo,
    /// The positions among the rule's needs for which there is a choice of token.
    open: Vec<usize>,
    tokens: Vec<u32>,
    /// The chosen tokens that a further history might conflict with.
    guards: Vec<u32>,
    folded: Folded,
    links: Vec<u32>,
    choices: Vec<Choice>,
    /// The histories that are left to try. The root stands for the token in the cut.
    options: Vec<u32>,
    scratch: Vec<Word>,
}

impl Finder {
    pub(super) fn new(rules: &Rules) -> Self {
        Self {
            base: ROOT,
            rule: 0,
            candidates: Vec::new(),
            lacking: vec![0; rules.len()],
            folded: Folded::default(),
            tried: vec![u32::MAX; rules.len()],
            producers: Memo::new(rules.place_count(), Concurrency::concurrent_producers),
            readers: Memo::new(rules.place_count(), Concurrency::concurrent_readers),
            open: Vec::new(),
            tokens: Vec::new(),
            guards: Vec::new(),
            links: Vec::new(),
            choices: Vec::new(),
            options: Vec::new(),
            scratch: Vec::new(),
        }
    }

    /// Lists the rules that may extend `base`, which is the builder's current configuration.
    pub(super) fn begin(&mut self, builder: &Builder, base: u32) -> Result<(), Halt> {
        self.base = base;
        self.producers.words.clear();
        self.readers.words.clear();
        let (rules, rule) = (&*builder.rules, builder.histories.node(base).rule);
        for &place in rules.outputs(rule) {
            self.consider(builder, &rules.users[place as usize])?;
        }
        for &place in rules.reads(rule) {
            self.consider(builder, &rules.consumers[place as usize])?;
        }
        if base == ROOT {
            self.consider(builder, &rules.spontaneous)?;
        }
        self.candidates.reverse();
        Ok(())
    }

    fn consider(&mut self, builder: &Builder, rules: &[u32]) -> Result<(), Halt> {
        builder.meter.spend(rules.len())?;
        for &rule in rules {
            let mut is_available = |place: u32| {
                builder.configuration.token_in(place) != NO_TOKEN
                    || !self
                        .producers
                        .get(place, self.base, &builder.concurrency)
                        .is_empty()
            };
            let needs = builder.rules.needs(rule);
            let has_all = if needs.len() <= WIDE {
                needs.iter().all(|&place| is_available(place))
            } else if self.tried[rule as usize] == self.base {
                continue;
            } else {
                let last = &mut self.lacking[rule as usize];
                let mut positions = (*last..needs.len() as u32).chain(0..*last);
                let lacking = positions.find(|&position| !is_available(needs[position as usize]));
                *last = lacking.unwrap_or(*last);
                lacking.is_none()
            };
            if has_all && std::mem::replace(&mut self.tried[rule as usize], self.base) != self.base
            {
                self.candidates.push(rule);
            }
        }
        Ok(())
    }

    /// Proposes the extensions of the base. It gives false if the slice ends before the last.
    pub(super) fn resume(&mut self, builder: &mut Builder) -> Result<bool, Halt> {
        while self.backtrack(builder)? {
            let Some(rule) = self.candidates.pop() else {
                return Ok(true);
            };
            self.rule = rule;
            self.prepare(builder);
            self.descend(builder, 0)?;
        }
        Ok(false)
    }

    /// Takes the tokens that have no alternative, and lists the places that have.
    fn prepare(&mut self, builder: &Builder) {
        self.open.clear();
        self.tokens.clear();
        self.guards.clear();
        self.folded.clear();
        self.links.clear();
        self.links.push(self.base);
        for (position, &place) in builder.rules.needs(self.rule).iter().enumerate() {
            let token = builder.configuration.token_in(place);
            self.tokens.push(token);
            if token != NO_TOKEN && builder.histories.token(token).history == self.base {
                continue;
            }
            if self
                .producers
                .get(place, self.base, &builder.concurrency)
                .is_empty()
            {
                self.guards.push(token);
            } else {
                self.open.push(position);
            }
        }
    }

    /// Tries the options that are left for the current rule, unless the slice ends first.
    fn backtrack(&mut self, builder: &mut Builder) -> Result<bool, Halt> {
        while let Some(&choice) = self.choices.last() {
            builder
                .meter
                .spend(4 + self.guards.len() - self.folded.guards)?;

            builder
                .configuration
                .retract(choice.included, &builder.histories, &builder.rules);
            if self.options.len() == choice.options {
                self.choices.pop();
                continue;
            }
            let picked = self.options.pop().unwrap_or(ROOT);
            self.guards.truncate(choice.guards);
            if choice.guards < self.folded.guards {
                self.folded.clear();
            }
            self.links.truncate(choice.links);
            if picked != ROOT {
                builder.configuration.include(
                    picked,
                    &builder.histories,
                    &builder.concurrency,
                    &builder.rules,
                );
                self.links.push(picked);
            }
            if let Some(&position) = self.open.get(self.choices.len() - 1) {
                let token = builder
                    .configuration
                    .token_in(builder.rules.needs(self.rule)[position]);
                self.tokens[position] = token;
                self.guards.push(token);
            }
            self.descend(builder, choice.options)?;
            if builder.should_pause() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Opens the next choice. The untried options of the last one begin at `siblings`.
    fn descend(&mut self, builder: &mut Builder, siblings: usize) -> Result<(), Halt> {
        let (level, start) = (self.choices.len(), self.options.len());
        self.choices.push(Choice {
            options: start,
            included: builder.configuration.included().len(),
            guards: self.guards.len(),
            links: self.links.len(),
        });
        if let Some(&position) = self.open.get(level) {
            let place = builder.rules.needs(self.rule)[position];
            self.scratch
                .extend(self.producers.get(place, self.base, &builder.concurrency));
            self.offer_scratch(builder);
            if builder.configuration.token_in(place) != NO_TOKEN {
                self.options.push(ROOT);
            }
            return Ok(());
        }
        if level > self.open.len() {
            self.offer_older_readers(builder, siblings..start);
        } else if builder.rules.has_reads {
            self.offer_readers(builder, start);
        }
        builder.propose(self.rule, &self.tokens, &self.links)
    }

    fn offer_readers(&mut self, builder: &Builder, start: usize) {
        for &place in builder.rules.inputs(self.rule) {
            self.scratch
                .extend(self.readers.get(place, self.base, &builder.concurrency));
            self.offer_scratch(builder);
        }
        if self.options.len() > start + 1 {
            let mut readers = self.options.split_off(start);
            readers.sort_unstable();
            readers.dedup();
            self.options.append(&mut readers);
        }
    }

    /// Readers are picked from newest to oldest, so that each set of them comes up once.
    fn offer_older_readers(&mut self, builder: &Builder, older: Range<usize>) {
        let mut concurrent = builder
            .concurrency
            .concurrent_with(self.links[self.links.len() - 1]);
        for option in older {
            if concurrent.contains(self.options[option]) {
                self.options.push(self.options[option]);
            }
        }
    }

    /// Narrows `scratch` by all but the latest guards at once, when that has come to pay.
    fn fold_guards(&mut self, builder: &Builder) {
        let (folded, concurrent) = (&mut self.folded, builder.concurrency.newest());
        folded.passes += 1;
        if folded.passes <= concurrent.len() {
            return;
        }
        if folded.guards == 0 {
            concurrent.clone_into(&mut folded.allowed);
        }
        while folded.guards + WIDE < self.guards.len() {
            let companions = builder
                .concurrency
                .of_token(self.guards[folded.guards], &builder.histories);
            companions.narrow(&mut folded.allowed);
            folded.guards += 1;
        }
        let mut allowed = Reader::new(&folded.allowed);
        self.scratch.retain_mut(|word| {
            word.bits &= allowed.seek(word.index);
            word.bits != 0
        });
    }

    /// Makes options of the histories in `scratch` that leave all the chosen tokens in place.
    fn offer_scratch(&mut self, builder: &Builder) {
        if self.guards.len() > WIDE && !self.scratch.is_empty() {
            self.fold_guards(builder);
        }
        for &token in self.guards[self.folded.guards..].iter().rev() {
            if self.scratch.is_empty() {
                return;
            }
            builder
                .concurrency
                .of_token(token, &builder.histories)
                .narrow(&mut self.scratch);
        }
        for word in self.scratch.drain(..) {
            self.options.extend(members(word.index, word.bits));
        }
    }
}
