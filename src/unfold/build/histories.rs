//! The histories that are not cut-offs, and a configuration that moves among them.
//!
//! A history is its *base* (the newest history in it), a few *extra* histories that the base lacks,
//! and its own event. The bases form a tree, so going from one history to another costs only their
//! difference. A *token* is a condition with the history that produced it.

use super::rows::members;
use crate::run::{Meter, Stop};
use crate::unfold::rules::Rules;

/// The empty history.
pub(super) const ROOT: u32 = 0;
/// Stands in a cut for an empty place.
pub(super) const NO_TOKEN: u32 = 0;

/// A history, as ranges of `Histories::operands`.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) rule: u32,
    pub(super) base: u32,
    pub(super) size: u32,
    /// The Foata level of its own event.
    pub(super) depth: u32,
    first_output: u32,
    tokens: u32,
    links: u32,
    extras: u32,
    end: u32,
}

impl Node {
    pub(super) fn root(rules: &Rules) -> Self {
        Self {
            rule: rules.start(),
            base: ROOT,
            size: 0,
            depth: 0,
            first_output: 0,
            tokens: 0,
            links: 0,
            extras: 0,
            end: 0,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Token {
    pub(super) history: u32,
    pub(super) condition: u32,
}

pub(super) struct Histories {
    nodes: Vec<Node>,
    public_ids: Vec<u32>,
    tokens: Vec<Token>,
    operands: Vec<u32>,
}

impl Default for Histories {
    fn default() -> Self {
        Self {
            nodes: Vec::new(),
            public_ids: Vec::new(),
            tokens: vec![Token::default()],
            operands: Vec::new(),
        }
    }
}

/// A table's length as an index. Tables that outgrow 32 bits count as out of memory.
pub(super) fn narrow(length: usize) -> Result<u32, Stop> {
    u32::try_from(length)
        .ok()
        .filter(|&length| length < u32::MAX)
        .ok_or(Stop::Memory)
}

impl Histories {
    #[inline]
    pub(super) fn node(&self, history: u32) -> &Node {
        &self.nodes[history as usize]
    }

    #[inline]
    pub(super) fn token(&self, token: u32) -> Token {
        self.tokens[token as usize]
    }

    pub(super) fn public_id(&self, history: u32) -> u32 {
        self.public_ids[history as usize]
    }

    /// One token for each place that the rule needs.
    #[inline]
    pub(super) fn tokens(&self, node: &Node) -> &[u32] {
        &self.operands[node.tokens as usize..node.links as usize]
    }

    /// Histories whose union is all that precedes the event. The base is the first.
    #[inline]
    pub(super) fn links(&self, node: &Node) -> &[u32] {
        &self.operands[node.links as usize..node.extras as usize]
    }

    #[inline]
    pub(super) fn extras(&self, node: &Node) -> &[u32] {
        &self.operands[node.extras as usize..node.end as usize]
    }

    pub(super) fn draft(
        &mut self,
        rule: u32,
        tokens: &[u32],
        links: &[u32],
        extras: &[u32],
        meter: &Meter,
    ) -> Result<Node, Stop> {
        let start = self.operands.len();
        let end = narrow(start + tokens.len() + links.len() + extras.len())?;
        meter.reserve(&mut self.operands, end as usize - start)?;
        for part in [tokens, links, extras] {
            self.operands.extend_from_slice(part);
        }
        Ok(Node {
            rule,
            base: links[0],
            size: self.node(links[0]).size + extras.len() as u32 + 1,
            depth: 1 + links
                .iter()
                .fold(0, |deepest, &link| self.node(link).depth.max(deepest)),
            first_output: 0,
            tokens: start as u32,
            links: (start + tokens.len()) as u32,
            extras: end - extras.len() as u32,
            end,
        })
    }

    /// Forgets the latest draft.
    pub(super) fn discard(&mut self, node: &Node) {
        self.operands.truncate(node.tokens as usize);
    }

    /// Adds a drafted history, and tokens for the conditions from `first_condition` on.
    pub(super) fn push(
        &mut self,
        mut node: Node,
        public_id: u32,
        first_condition: u32,
        rules: &Rules,
        meter: &Meter,
    ) -> Result<u32, Stop> {
        let (history, outputs) = (self.nodes.len() as u32, rules.outputs(node.rule).len());
        node.first_output = narrow(self.tokens.len() + outputs)? - outputs as u32;
        meter.reserve(&mut self.tokens, outputs)?;
        self.tokens.extend(
            (first_condition..)
                .take(outputs)
                .map(|condition| Token { history, condition }),
        );
        meter.push(&mut self.nodes, node)?;
        meter.push(&mut self.public_ids, public_id)?;
        Ok(history)
    }
}

/// A union of compatible histories, with its cut. Every change is an exclusive or, so events can
/// enter and leave in any order.
pub(super) struct Configuration {
    /// The history that it equals, apart from `included`.
    anchor: u32,
    included: Vec<u32>,
    inside: Vec<bool>,
    cut: Vec<u32>,
    /// The places that are marked here or initially, but not both.
    marking: Vec<u64>,
    reported_cut: Vec<u32>,
    unreported: Vec<u64>,
}

impl Configuration {
    pub(super) fn new(places: usize) -> Self {
        Self {
            anchor: ROOT,
            included: Vec::new(),
            inside: Vec::new(),
            cut: vec![NO_TOKEN; places],
            marking: vec![0; places.div_ceil(64)],
            reported_cut: vec![NO_TOKEN; places],
            unreported: vec![0; places.div_ceil(64)],
        }
    }

    /// Makes room for one more history.
    pub(super) fn grow(&mut self, meter: &Meter) -> Result<(), Stop> {
        meter.push(&mut self.inside, false)
    }

    #[inline]
    pub(super) fn token_in(&self, place: u32) -> u32 {
        self.cut[place as usize]
    }

    pub(super) fn marking(&self) -> &[u64] {
        &self.marking
    }

    pub(super) fn included(&self) -> &[u32] {
        &self.included
    }

    /// The histories of its events, in firing order.
    pub(super) fn members(&self) -> impl Iterator<Item = u32> {
        (1..self.inside.len() as u32).filter(|&history| self.inside[history as usize])
    }

    #[inline]
    fn flip_token(&mut self, place: u32, token: u32) {
        let (word, bit) = (place as usize / 64, 1 << (place % 64));
        self.cut[place as usize] ^= token;
        self.marking[word] ^= bit;
        self.unreported[word] |= bit;
    }

    #[inline]
    fn flip_inputs(&mut self, node: &Node, histories: &Histories, rules: &Rules) {
        for (&place, &token) in rules.inputs(node.rule).iter().zip(histories.tokens(node)) {
            self.flip_token(place, token);
        }
    }

    #[inline]
    fn flip_outputs(&mut self, history: u32, node: &Node, rules: &Rules) {
        self.inside[history as usize] ^= true;
        for (&place, token) in rules.outputs(node.rule).iter().zip(node.first_output..) {
            self.flip_token(place, token);
        }
    }

    #[inline]
    fn flip(&mut self, history: u32, histories: &Histories, rules: &Rules) {
        let node = histories.node(history);
        self.flip_inputs(node, histories, rules);
        self.flip_outputs(history, node, rules);
    }

    /// Changes the marking alone, as the rule does. A second call undoes the first.
    #[inline]
    pub(super) fn flip_marking(&mut self, rule: u32, rules: &Rules) {
        for &place in rules.inputs(rule).iter().chain(rules.outputs(rule)) {
            self.marking[place as usize / 64] ^= 1 << (place % 64);
        }
    }

    /// Whether firing the rule would put a token in a place that keeps one.
    #[inline]
    pub(super) fn would_double(&self, rule: u32, rules: &Rules) -> bool {
        let keeps = |place: &u32| {
            self.token_in(*place) != NO_TOKEN && rules.inputs(rule).binary_search(place).is_err()
        };
        rules.outputs(rule).iter().any(keeps)
    }

    /// Becomes `history` without the outputs of its own event, and tells how many events moved.
    /// `on_reader` hears of each that can delay a consumer.
    pub(super) fn move_before(
        &mut self,
        history: u32,
        histories: &Histories,
        rules: &Rules,
        mut on_reader: impl FnMut(u32),
    ) -> usize {
        let target = histories.node(history);
        let mut moved = 0;
        let mut flip = |this: &mut Self, history: u32| {
            this.flip(history, histories, rules);
            moved += 1;
            if rules.delays_consumers(histories.node(history).rule) {
                on_reader(history);
            }
        };
        let (mut one, mut other) = (self.anchor, target.base);
        while one != other {
            let newer = one.max(other);
            let node = histories.node(newer);
            flip(self, newer);
            histories
                .extras(node)
                .iter()
                .for_each(|&extra| flip(self, extra));
            (one, other) = (one.min(other), node.base);
        }
        histories
            .extras(target)
            .iter()
            .for_each(|&extra| flip(self, extra));
        self.flip_inputs(target, histories, rules);
        moved
    }

    /// Completes [`Self::move_before`].
    pub(super) fn finish(&mut self, history: u32, histories: &Histories, rules: &Rules) {
        self.flip_outputs(history, histories.node(history), rules);
        self.anchor = history;
        if history == ROOT {
            self.marking.fill(0);
        }
    }

    /// Names each token that entered or left the cut since the last call.
    pub(super) fn report_changes(&mut self, mut on_token: impl FnMut(u32)) {
        for (index, word) in self.unreported.iter_mut().enumerate() {
            for place in members(index as u32, std::mem::take(word)) {
                let now = self.cut[place as usize];
                let before = std::mem::replace(&mut self.reported_cut[place as usize], now);
                if before != now {
                    [before, now]
                        .into_iter()
                        .filter(|&token| token != NO_TOKEN)
                        .for_each(&mut on_token);
                }
            }
        }
    }

    /// Adds the events of a compatible history.
    pub(super) fn include(&mut self, mut history: u32, histories: &Histories, rules: &Rules) {
        while !self.inside[history as usize] {
            let node = histories.node(history);
            for &member in std::iter::once(&history).chain(histories.extras(node)) {
                if !self.inside[member as usize] {
                    self.flip(member, histories, rules);
                    self.included.push(member);
                }
            }
            history = node.base;
        }
    }

    /// Removes all but the first `kept` of the included events.
    pub(super) fn retract(&mut self, kept: usize, histories: &Histories, rules: &Rules) {
        while self.included.len() > kept
            && let Some(member) = self.included.pop()
        {
            self.flip(member, histories, rules);
        }
    }
}
