//! Global Machines: replicated finite automata over shared Booleans and locks.

mod count;
mod parse;
mod replay;
mod write;

pub(super) use count::{Firing, count};
pub(super) use parse::parse;
pub(super) use replay::{Run, Step, broken, replay};

use super::Span;
use super::condition::Condition;
use super::declarations::{Names, Never, Shared};

const KEYWORDS: &[&str] = &[
    "bool", "lock", "channel", "machine", "states", "never", "when", "true", "false",
];

/// A local state: a machine, and one of its states.
pub(super) type Location = (usize, usize);

#[derive(Debug, Default)]
pub(super) struct System {
    pub(super) shared: Shared,
    pub(super) channels: Names,
    pub(super) names: Names,
    pub(super) machines: Vec<Machine>,
    pub(super) moves: Vec<Move>,
    pub(super) properties: Vec<Never<Location, usize>>,
}

#[derive(Debug)]
pub(super) struct Machine {
    /// `None` for any number.
    pub(super) copies: Option<u64>,
    /// Every copy begins in the first.
    pub(super) states: Names,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Needs one receiver.
    Send,
    /// Takes one receiver along if there is any.
    Notify,
    /// Takes every receiver along.
    Broadcast,
    Receive,
}

impl Role {
    const ALL: [Self; 4] = [Self::Send, Self::Notify, Self::Broadcast, Self::Receive];

    fn keyword(self) -> &'static str {
        ["send", "notify", "broadcast", "receive"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub(super) struct Move {
    pub(super) from: Location,
    pub(super) to: Location,
    pub(super) guard: Condition<usize>,
    /// Simultaneous, with no variable twice. For a lock, `true` acquires and `false` releases.
    pub(super) assignments: Vec<(usize, Condition<usize>)>,
    /// What the move does on which channel.
    pub(super) signal: Option<(Role, usize)>,
    /// The machines that get a new copy.
    pub(super) started: Vec<usize>,
    pub(super) span: Span,
}

impl Move {
    /// An internal move that is always possible and changes nothing shared.
    pub(super) fn new(from: Location, to: Location, span: Span) -> Self {
        Self {
            from,
            to,
            guard: Condition::Constant(true),
            assignments: Vec::new(),
            signal: None,
            started: Vec::new(),
            span,
        }
    }
}

impl System {
    /// For each channel, the positions of the moves that receive on it.
    fn receivers(&self) -> Vec<Vec<usize>> {
        let mut receivers = vec![Vec::new(); self.channels.all.len()];
        for (position, step) in self.moves.iter().enumerate() {
            if let Some((Role::Receive, channel)) = step.signal {
                receivers[channel].push(position);
            }
        }
        receivers
    }
}
