//! The histories that are not cut-offs.
//!
//! A history is its *base* (the newest history in it), a few *extra* histories that the base lacks,
//! and its own event. The bases form a tree, so going from one history to another costs only their
//! difference. A *token* is a condition with the history that produced it.

use crate::base::{Meter, Stop};
use crate::engines::unfold::rules::Rules;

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
    /// The token of its first output. The others follow.
    pub(super) first_output: u32,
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

    /// The places and tokens that the history's own event consumes, then those that it produces.
    #[inline]
    pub(super) fn for_each_moved(
        &self,
        history: u32,
        rules: &Rules,
        mut visit: impl FnMut(u32, u32),
    ) {
        let node = self.node(history);
        for (&place, &token) in rules.inputs(node.rule).iter().zip(self.tokens(node)) {
            visit(place, token);
        }
        for (&place, token) in rules.outputs(node.rule).iter().zip(node.first_output..) {
            visit(place, token);
        }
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
