//! Finds, once each, the histories in which a given one is the newest.
//!
//! For each rule that can follow it, a backtracking search picks a token for every place that the
//! rule needs, and then each set of concurrent readers of the tokens that it consumes.

use std::ops::Range;

use super::concurrency::Concurrency;
use super::histories::{NO_TOKEN, ROOT};
use super::rows::{Word, members};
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

pub(super) struct Search {
    base: u32,
    rule: u32,
    /// By rule, the latest base for which it was tried.
    tried: Vec<u32>,
    producers: Memo,
    readers: Memo,
    /// The positions among the rule's needs for which there is a choice of token.
    open: Vec<usize>,
    tokens: Vec<u32>,
    /// The chosen tokens that a further history might conflict with.
    guards: Vec<u32>,
    links: Vec<u32>,
    choices: Vec<Choice>,
    /// The histories that are left to try. The root stands for the token in the cut.
    options: Vec<u32>,
    scratch: Vec<Word>,
}

impl Search {
    pub(super) fn new(rules: &Rules) -> Self {
        Self {
            base: ROOT,
            rule: 0,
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

    /// Proposes the extensions of `base`, which is the builder's current configuration.
    pub(super) fn extend(&mut self, builder: &mut Builder<'_>, base: u32) -> Result<(), Halt> {
        self.base = base;
        self.producers.words.clear();
        self.readers.words.clear();
        let (rules, rule) = (builder.rules, builder.histories.node(base).rule);
        for &place in rules.outputs(rule) {
            self.try_rules(builder, &rules.users[place as usize])?;
        }
        for &place in rules.reads(rule) {
            self.try_rules(builder, &rules.consumers[place as usize])?;
        }
        if base == ROOT {
            self.try_rules(builder, &rules.spontaneous)?;
        }
        Ok(())
    }

    fn try_rules(&mut self, builder: &mut Builder<'_>, rules: &[u32]) -> Result<(), Halt> {
        builder.meter.spend(rules.len())?;
        for &rule in rules {
            let available = |&place: &u32| {
                builder.configuration.token_in(place) != NO_TOKEN
                    || !self
                        .producers
                        .get(place, self.base, &builder.concurrency)
                        .is_empty()
            };
            if builder.rules.needs(rule).iter().all(available)
                && std::mem::replace(&mut self.tried[rule as usize], self.base) != self.base
            {
                self.rule = rule;
                self.enumerate(builder)?;
            }
        }
        Ok(())
    }

    /// Takes the tokens that have no alternative, and lists the places that have.
    fn prepare(&mut self, builder: &Builder<'_>) {
        self.open.clear();
        self.tokens.clear();
        self.guards.clear();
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

    fn enumerate(&mut self, builder: &mut Builder<'_>) -> Result<(), Halt> {
        self.prepare(builder);
        self.descend(builder, 0)?;
        while let Some(&choice) = self.choices.last() {
            builder.meter.spend(4 + self.guards.len())?;
            builder
                .configuration
                .retract(choice.included, &builder.histories, builder.rules);
            if self.options.len() == choice.options {
                self.choices.pop();
                continue;
            }
            let picked = self.options.pop().unwrap_or(ROOT);
            self.guards.truncate(choice.guards);
            self.links.truncate(choice.links);
            if picked != ROOT {
                builder.configuration.include(
                    picked,
                    &builder.histories,
                    &builder.concurrency,
                    builder.rules,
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
        }
        Ok(())
    }

    /// Opens the next choice. The untried options of the last one begin at `siblings`.
    fn descend(&mut self, builder: &mut Builder<'_>, siblings: usize) -> Result<(), Halt> {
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

    fn offer_readers(&mut self, builder: &Builder<'_>, start: usize) {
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
    fn offer_older_readers(&mut self, builder: &Builder<'_>, older: Range<usize>) {
        let mut concurrent = builder
            .concurrency
            .concurrent_with(self.links[self.links.len() - 1]);
        for option in older {
            if concurrent.contains(self.options[option]) {
                self.options.push(self.options[option]);
            }
        }
    }

    /// Makes options of the histories in `scratch` that leave all the chosen tokens in place.
    fn offer_scratch(&mut self, builder: &Builder<'_>) {
        for &token in self.guards.iter().rev() {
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
