//! The construction of a prefix.
//!
//! Histories are added by size. Their order within one size decides only which of those with one
//! marking is kept, so the costly comparison is made between such rivals alone.

mod concurrency;
mod configuration;
mod cutoffs;
mod extensions;
mod histories;
mod record;
mod rows;

use std::sync::Arc;

use self::concurrency::Concurrency;
use self::configuration::Configuration;
use self::cutoffs::Cutoffs;
use self::extensions::Finder;
use self::histories::{Histories, Node, ROOT};
use self::record::Recorder;
use super::Order;
use super::prefix::Occurrences;
use super::rules::Rules;
use crate::TransitionId;
use crate::base::{Meter, Stop};

pub(super) enum Halt {
    Stopped(Stop),
    /// Some part of these firings puts two tokens in a place.
    SecondToken(Vec<TransitionId>),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

/// Adds one history after another, and can pause between any two.
pub(super) struct Construction {
    builder: Builder,
    finder: Finder,
    has_root: bool,
    /// The size of the histories that are being added, and how many of that size are done.
    size: usize,
    added: usize,
}

impl Construction {
    pub(super) fn new(rules: Arc<Rules>, order: Order, meter: Meter) -> Self {
        Self {
            finder: Finder::new(&rules),
            builder: Builder {
                meter,
                histories: Histories::default(),
                configuration: Configuration::new(rules.place_count()),
                concurrency: Concurrency::new(rules.place_count()),
                cutoffs: Cutoffs::new(order, rules.len()),
                recorder: Recorder::new(&rules),
                waiting: Vec::new(),
                found: 0,
                pause_at: u64::MAX,
                rules,
            },
            has_root: false,
            size: 0,
            added: 0,
        }
    }

    /// Whether the prefix was completed before the slice ended.
    pub(super) fn advance(&mut self) -> Result<bool, Halt> {
        let Self {
            builder, finder, ..
        } = self;
        if !std::mem::replace(&mut self.has_root, true) {
            let root = Node::root(&builder.rules);
            builder.add(root, u32::MAX, 0)?;
            builder
                .cutoffs
                .enter_initial(root, builder.configuration.marking(), &builder.meter)?;
            finder.begin(builder, ROOT)?;
        }
        while finder.resume(builder)? {
            let Some(level) = builder.waiting.get_mut(self.size) else {
                return Ok(true);
            };
            let Some(&extension) = level.get(self.added) else {
                builder.meter.free(std::mem::take(level));
                (self.size, self.added) = (self.size + 1, 0);
                continue;
            };

            self.added += 1;
            let (node, cutoff) = builder.cutoffs.settle(extension);
            let recorded = builder.recorder.record(
                &node,
                cutoff,
                &builder.histories,
                &builder.rules,
                &builder.meter,
            )?;
            if !cutoff {
                let history = builder.add(node, recorded.history, recorded.first_output)?;
                finder.begin(builder, history)?;
            }
            if builder.should_pause() {
                break;
            }
        }
        Ok(false)
    }

    /// Makes [`Self::advance`] also pause once about so many histories are found.
    pub(super) fn pause_at(&mut self, histories: u64) {
        self.builder.pause_at = histories;
    }

    pub(super) fn histories_found(&self) -> u64 {
        self.builder.found
    }

    pub(super) fn occurrences(&self) -> &Occurrences {
        self.builder.recorder.occurrences()
    }

    /// What was built, which a stop leaves consistent.
    pub(super) fn take_occurrences(&mut self) -> Occurrences {
        self.builder.recorder.finish()
    }
}

struct Builder {
    rules: Arc<Rules>,
    meter: Meter,
    histories: Histories,
    configuration: Configuration,
    concurrency: Concurrency,
    cutoffs: Cutoffs,
    recorder: Recorder,
    /// By size, the extensions that may turn out not to be cut-offs.
    waiting: Vec<Vec<u32>>,
    /// The number of histories, waiting ones included.
    found: u64,
    pause_at: u64,
}

impl Builder {
    #[inline]
    fn should_pause(&self) -> bool {
        self.meter.slice_is_over() || self.found >= self.pause_at
    }

    /// Adds a history that is no cut-off, and makes it the current configuration.
    fn add(&mut self, node: Node, public_id: u32, first_output: u32) -> Result<u32, Halt> {
        let Self {
            rules,
            meter,
            histories,
            configuration,
            concurrency,
            ..
        } = self;
        let history = histories.push(node, public_id, first_output, rules, meter)?;
        configuration.advance(history, histories, concurrency, rules, meter)?;
        if let Some(rival) = concurrency.rival_producer(rules.outputs(node.rule)) {
            configuration.include(rival, histories, concurrency, rules);
            return Err(self.second_token(&[]));
        }
        Ok(history)
    }

    /// Takes note of the history that firing `rule` in the current configuration has.
    fn propose(&mut self, rule: u32, tokens: &[u32], links: &[u32]) -> Result<(), Halt> {
        let Self {
            rules,
            meter,
            histories,
            configuration,
            cutoffs,
            ..
        } = self;
        if rules.overflows(rule) || configuration.would_double(rule, rules) {
            return Err(self.second_token(&[rule, rule]));
        }
        self.found += 1;
        meter.count("histories", self.found)?;
        meter.spend(8 + rules.place_count() / 64)?;
        let node = histories.draft(rule, tokens, links, configuration.included(), meter)?;
        configuration.flip_marking(rule, rules);
        let extension = cutoffs.enter(node, configuration.marking(), histories, meter);
        configuration.flip_marking(rule, rules);
        let Some(extension) = extension? else {
            self.recorder.record(&node, true, histories, rules, meter)?;
            histories.discard(&node);
            return Ok(());
        };
        while self.waiting.len() <= node.size as usize {
            meter.push(&mut self.waiting, Vec::new())?;
        }
        Ok(meter.push(&mut self.waiting[node.size as usize], extension)?)
    }

    fn second_token(&self, last: &[u32]) -> Halt {
        let before = self
            .configuration
            .members(&self.histories)
            .into_iter()
            .map(|history| self.histories.node(history).rule);
        let steps = before.chain(last.iter().copied());
        Halt::SecondToken(steps.map(|rule| TransitionId::new(rule as usize)).collect())
    }
}
