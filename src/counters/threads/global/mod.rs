//! Global Machines: replicated finite automata over shared Booleans, integers and locks.

mod cases;
mod count;
mod deadlock;
mod parse;
mod replay;
mod write;

pub(super) use cases::{Case, with};
pub(super) use count::{Firing, count};
pub(super) use deadlock::deadlocks;
pub(super) use parse::parse;
pub(super) use replay::{Run, Step, broken, replay};

use std::collections::BTreeSet;

use super::Span;
use super::declarations::{Names, Never, Shared, Start};
use super::expression::Expression;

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
    /// The states in which a copy may stay for good, although a move leaves them.
    pub(super) finals: Vec<usize>,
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
    pub(super) guard: Expression<usize>,
    /// Simultaneous, with no variable twice. For a lock, `true` acquires and `false` releases.
    pub(super) assignments: Vec<(usize, Expression<usize>)>,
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
            guard: Expression::Constant(true),
            assignments: Vec::new(),
            signal: None,
            started: Vec::new(),
            span,
        }
    }
}

impl System {
    /// What the shared variables must be like for a move.
    fn enabling(&self, step: &Move) -> Expression<usize> {
        let Shared { starts, types, .. } = &self.shared;
        let needs = step
            .assignments
            .iter()
            .map(|&(variable, ref value)| match starts[variable] {
                Start::Lock => Expression::Variable(variable).is(!value.is_possible()),
                _ => value.fits(types[variable], &|&read| types[read]),
            });
        Expression::join(false, needs.chain([step.guard.clone()]))
    }

    /// The states in which a copy that never moves again is stuck.
    fn unfinished(&self) -> BTreeSet<Location> {
        let mut states: BTreeSet<_> = self.moves.iter().map(|step| step.from).collect();
        for (position, machine) in self.machines.iter().enumerate() {
            for &state in &machine.finals {
                states.remove(&(position, state));
            }
        }
        states
    }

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
