//! Random nets with variables, random models, and random formulas as text.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::ControlFlow;

use fastrand::Rng;
use placet::Result;
use placet::explore::Model;
use placet::net::{Fairness, Net, NetBuilder};

pub(super) const VARIABLES: [&str; 4] = ["x", "y", "a[0]", "a[1]"];

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// A `risky` one can divide by zero, overflow, or miss the array.
pub(super) fn expression(random: &mut Rng, depth: u32, risky: bool) -> String {
    let part = |random: &mut Rng| expression(random, depth - 1, risky);
    match random.u32(..if depth == 0 { 3 } else { 12 }) {
        0 if risky && random.u8(..4) == 0 => pick(
            random,
            &["9223372036854775807", "(-9223372036854775807 - 1)"],
        )
        .to_owned(),
        0 => format!("({})", random.i32(-1..3)),
        1 | 2 => pick(random, &VARIABLES).to_owned(),
        3 => format!("a[({}) % {}]", part(random), 2 + u8::from(risky)),
        4 => format!("{}({})", pick(random, &["-", "!"]), part(random)),
        5 => format!("({} ? {} : {})", part(random), part(random), part(random)),
        6 => format!(
            "{}({}, {})",
            pick(random, &["min", "max"]),
            part(random),
            part(random)
        ),
        7 => format!(
            "({} {} {})",
            part(random),
            pick(random, &["<", "<=", "=", "!=", ">=", ">"]),
            part(random)
        ),
        8 if risky => format!(
            "({} {} {})",
            part(random),
            pick(random, &["/", "%"]),
            part(random)
        ),
        _ => {
            let first = part(random);
            let link = |_| {
                format!(
                    " {} {}",
                    pick(random, &["+", "-", "*", "and", "and", "or"]),
                    part(random)
                )
            };
            format!("({first}{})", String::from_iter((0..=depth % 3).map(link)))
        }
    }
}

/// Keeps each value within `-1..=1`.
pub(super) fn statement(random: &mut Rng, risky: bool) -> String {
    let value = |random: &mut Rng| expression(random, 1, risky);
    match random.u8(..8) {
        0 => format!(
            "if {} {{ {} }} else {{ {} }}",
            value(random),
            statement(random, risky),
            statement(random, risky)
        ),
        1 => format!("a[({}) % 2] := {}", value(random), random.i32(-1..2)),
        2 => "y := 300; while y > x { y := y - 100 }; y := max(y, -1)".to_owned(),
        _ => format!(
            "{} := ({}) % 3 - 1",
            pick(random, &VARIABLES),
            value(random)
        ),
    }
}

pub(super) fn with_variables() -> NetBuilder {
    let mut builder = NetBuilder::new();
    builder
        .variable("x", 0)
        .variable("y", 1)
        .array("a", &[-1, 0]);
    builder
}

/// Two processes of two places each, and a place that they share.
pub(super) fn net(random: &mut Rng) -> Net {
    let (mut builder, risky) = (with_variables(), random.u8(..6) == 0);
    let places = [("p0", 1), ("p1", 0), ("p2", 1), ("p3", 0), ("p4", 1)]
        .map(|(name, tokens)| builder.place(name, tokens));
    builder.capacity(places[4], 2);
    for index in 0..random.usize(3..8) {
        let (transition, process) = (builder.transition(&format!("t{index}")), 2 * (index % 2));
        builder.input(places[process + index / 2 % 2], transition, 1);
        builder.output(
            transition,
            places[process + usize::from(index / 2 % 2 == usize::from(random.u8(..5) == 0))],
            1,
        );
        match random.u8(..12) {
            0 | 1 => builder.input(places[4], transition, 1),
            2 | 3 => builder.output(transition, places[4], 1),
            4 => builder.inhibitor(places[4], transition, 1),
            5 => builder.reset(places[4], transition),
            _ => &mut builder,
        };
        if random.u8(..3) == 0 {
            builder.guard(transition, &expression(random, 2, risky));
        }
        if random.u8(..3) > 0 {
            builder.action(transition, &statement(random, risky));
        }
    }
    builder.build().unwrap()
}

pub(super) fn fairness(random: &mut Rng, groups: usize) -> Vec<Fairness> {
    let kinds = [Fairness::None, Fairness::Weak, Fairness::Strong];
    let most = random.usize(..3);
    (0..groups).map(|_| kinds[random.usize(..=most)]).collect()
}

/// Over `numbers`, which can be compared, and `groups`.
pub(super) fn predicate(random: &mut Rng, numbers: &[&str], groups: &[&str], depth: u32) -> String {
    let part = |random: &mut Rng| predicate(random, numbers, groups, depth - 1);
    match random.u8(..if depth == 0 { 9 } else { 18 }) {
        0 => "deadlock".to_owned(),
        1 | 2 => format!("enabled({})", pick(random, groups)),
        3 | 4 => pick(random, numbers).to_owned(),
        5 | 6 => format!("{} = {}", pick(random, numbers), random.i32(-1..2)),
        7 | 8 => format!(
            "{} + 2 * {} <= {}",
            pick(random, numbers),
            pick(random, numbers),
            random.i32(-1..3)
        ),
        9..12 => format!("!({})", part(random)),
        _ => format!(
            "({}) {} ({})",
            part(random),
            pick(random, &["&&", "&&", "||"]),
            part(random)
        ),
    }
}

pub(super) fn branching(random: &mut Rng, numbers: &[&str], groups: &[&str], depth: u32) -> String {
    let part = |random: &mut Rng| branching(random, numbers, groups, depth - 1);
    match random.u8(..8) {
        _ if depth == 0 => predicate(random, numbers, groups, 1),
        0 => format!(
            "{} [({}) U ({})]",
            pick(random, &["E", "A"]),
            part(random),
            part(random)
        ),
        1 => format!(
            "({}) {} ({})",
            part(random),
            pick(random, &["&&", "->"]),
            part(random)
        ),
        _ => format!(
            "{} ({})",
            pick(random, &["EX", "AX", "EF", "AF", "EG", "AG"]),
            part(random)
        ),
    }
}

/// A model whose steps and labels are hashes of what they read. A group can have two steps.
pub(super) struct Hashed {
    seed: u64,
    /// By group, what it reads and writes, and its guards.
    groups: Vec<[Vec<usize>; 3]>,
    label_reads: Vec<Vec<usize>>,
}

impl Hashed {
    pub(super) const SLOTS: usize = 5;

    pub(super) fn new(random: &mut Rng) -> Self {
        let mut some = |most: usize, among: usize| {
            let mut chosen: Vec<usize> = (0..random.usize(..=most).max(most - 1))
                .map(|_| random.usize(..among))
                .collect();
            chosen.sort_unstable();
            chosen.dedup();
            chosen
        };
        let label_reads: Vec<_> = (0..3).map(|_| some(2, Self::SLOTS)).collect();
        let group = |_| {
            let (mut reads, guards) = (some(1, Self::SLOTS), some(1, 3));
            reads.extend(guards.iter().flat_map(|&guard| &label_reads[guard]));
            reads.sort_unstable();
            reads.dedup();
            [reads, some(2, Self::SLOTS), guards]
        };
        Self {
            groups: (0..5).map(group).collect(),
            label_reads,
            seed: random.u64(..),
        }
    }

    fn hash(&self, salt: impl Hash, reads: &[usize], state: &[u64]) -> u64 {
        let mut hasher = DefaultHasher::new();
        (
            self.seed,
            salt,
            Vec::from_iter(reads.iter().map(|&slot| state[slot])),
        )
            .hash(&mut hasher);
        hasher.finish()
    }

    pub(super) fn steps(&self, group: usize, state: &[u64]) -> Vec<Vec<u64>> {
        let [reads, writes, guards] = &self.groups[group];
        let is_allowed = guards
            .iter()
            .all(|&guard| self.label(guard, state).unwrap());
        let step = |choice| {
            let mut next = state.to_vec();
            for &slot in writes {
                next[slot] = [0, 1, 1, 0, u64::MAX, 1 << 40]
                    [self.hash((group, choice, slot), reads, state) as usize % 6];
            }
            next
        };
        let count = [0, 0, 1, 1, 1, 2][self.hash(group, reads, state) as usize % 6];
        let mut steps: Vec<_> = (0..count * u8::from(is_allowed)).map(step).collect();
        steps.dedup();
        steps
    }
}

impl Model for Hashed {
    fn slot_count(&self) -> usize {
        Self::SLOTS
    }

    fn group_count(&self) -> usize {
        self.groups.len()
    }

    fn initial_state(&self) -> Result<Vec<u64>> {
        Ok(vec![0, 1, 0, u64::MAX, 0])
    }

    fn successors(
        &self,
        group: usize,
        state: &[u64],
        emit: &mut dyn FnMut(&[u64]) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        Ok(self
            .steps(group, state)
            .iter()
            .try_for_each(|next| emit(next)))
    }

    fn reads(&self, group: usize) -> Vec<usize> {
        self.groups[group][0].clone()
    }

    fn writes(&self, group: usize) -> Vec<usize> {
        self.groups[group][1].clone()
    }

    fn label_count(&self) -> usize {
        self.label_reads.len()
    }

    fn label(&self, label: usize, state: &[u64]) -> Result<bool> {
        Ok(!self
            .hash(("label", label), &self.label_reads[label], state)
            .is_multiple_of(3))
    }

    fn label_reads(&self, label: usize) -> Vec<usize> {
        self.label_reads[label].clone()
    }

    fn guards(&self, group: usize) -> Vec<usize> {
        self.groups[group][2].clone()
    }
}
