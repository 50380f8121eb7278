//! A net's transitions as they act on markings with at most one token in a place.

use crate::net::{Lists, Net};

#[derive(Clone, Copy, Debug)]
struct Rule {
    inputs: u32,
    reads: u32,
    outputs: u32,
    end: u32,
    overflows: bool,
    delays_consumers: bool,
}

/// One rule for each transition, and a last one whose outputs are the initial marking.
#[derive(Debug)]
pub(super) struct Rules {
    rules: Vec<Rule>,
    places: Vec<u32>,
    /// By place. These leave out the transitions that need two tokens somewhere.
    pub(super) consumers: Lists<u32>,
    pub(super) users: Lists<u32>,
    /// The rules that need nothing.
    pub(super) spontaneous: Vec<u32>,
    pub(super) has_reads: bool,
}

impl Rules {
    pub(super) fn new(net: &Net) -> Self {
        let (mut rules, mut places) = (Vec::new(), Vec::new());
        let (mut consumers, mut users, mut spontaneous) = (Vec::new(), Vec::new(), Vec::new());
        for transition in net.transitions() {
            let (rule, effects) = (transition.index() as u32, net.effects(transition));
            let mut list = |wanted: fn(&crate::net::Effect) -> bool| {
                let start = places.len() as u32;
                places.extend(
                    effects
                        .iter()
                        .filter(|effect| wanted(effect))
                        .map(|effect| effect.place.index() as u32),
                );
                start
            };
            let inputs = list(|effect| effect.consume > 0);
            let reads = list(|effect| effect.consume == 0 && effect.at_least > 0);
            let outputs = list(|effect| effect.produce > 0);
            let end = places.len() as u32;
            // With nothing to consume, a transition that can fire once can fire twice.
            let overflows = effects.iter().any(|effect| effect.produce > 1)
                || (inputs == reads && outputs < end);
            rules.push(Rule {
                inputs,
                reads,
                outputs,
                end,
                overflows,
                delays_consumers: false,
            });
            if effects.iter().all(|effect| effect.at_least <= 1) {
                let keyed = |end: u32| {
                    places[inputs as usize..end as usize]
                        .iter()
                        .map(|&place| (place as usize, rule))
                };
                consumers.extend(keyed(reads));
                users.extend(keyed(outputs));
                spontaneous.extend((inputs == outputs).then_some(rule));
            }
        }
        let consumers = Lists::grouped(net.place_count(), consumers);
        for rule in &mut rules {
            let read = &places[rule.reads as usize..rule.outputs as usize];
            rule.delays_consumers = read
                .iter()
                .any(|&place| !consumers[place as usize].is_empty());
        }
        let start = places.len() as u32;
        places.extend(
            (0..)
                .zip(net.initial_marking())
                .filter(|&(_, &tokens)| tokens > 0)
                .map(|(place, _)| place),
        );
        rules.push(Rule {
            inputs: start,
            reads: start,
            outputs: start,
            end: places.len() as u32,
            overflows: false,
            delays_consumers: false,
        });
        Self {
            has_reads: rules.iter().any(|rule| rule.reads < rule.outputs),
            users: Lists::grouped(net.place_count(), users),
            rules,
            places,
            consumers,
            spontaneous,
        }
    }

    pub(super) fn place_count(&self) -> usize {
        self.users.len()
    }

    pub(super) fn len(&self) -> usize {
        self.rules.len()
    }

    /// The rule that produces the initial marking.
    pub(super) fn start(&self) -> u32 {
        self.rules.len() as u32 - 1
    }

    #[inline]
    fn span(&self, rule: u32, ends: impl Fn(&Rule) -> (u32, u32)) -> &[u32] {
        let (start, end) = ends(&self.rules[rule as usize]);
        &self.places[start as usize..end as usize]
    }

    #[inline]
    pub(super) fn inputs(&self, rule: u32) -> &[u32] {
        self.span(rule, |rule| (rule.inputs, rule.reads))
    }

    #[inline]
    pub(super) fn reads(&self, rule: u32) -> &[u32] {
        self.span(rule, |rule| (rule.reads, rule.outputs))
    }

    /// The inputs, then the places that are only read.
    #[inline]
    pub(super) fn needs(&self, rule: u32) -> &[u32] {
        self.span(rule, |rule| (rule.inputs, rule.outputs))
    }

    #[inline]
    pub(super) fn outputs(&self, rule: u32) -> &[u32] {
        self.span(rule, |rule| (rule.outputs, rule.end))
    }

    /// Whether the net is unsafe if the rule is ever enabled.
    #[inline]
    pub(super) fn overflows(&self, rule: u32) -> bool {
        self.rules[rule as usize].overflows
    }

    /// Whether the rule reads a place that another consumes, and so can be in that one's history.
    #[inline]
    pub(super) fn delays_consumers(&self, rule: u32) -> bool {
        self.rules[rule as usize].delays_consumers
    }
}
