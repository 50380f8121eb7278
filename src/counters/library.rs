//! A library of counter machines, on which to compare engines and providers.

use std::collections::BTreeMap;

use super::{Bound, CounterMachine, MachineBuilder, Region, Rule, VariableId};
use crate::{Error, Result};

const MAX_SIZE: u64 = 200;

/// A safe counter machine, or a family of them that grows with a size.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    name: &'static str,
    summary: &'static str,
    scalable: bool,
    draw: fn(&mut Sketch, u64),
}

const EXAMPLES: &[Example] = &[
    Example {
        name: "lamport",
        summary: "Lamport's one-bit mutual exclusion, for size + 1 processes",
        scalable: true,
        draw: lamport,
    },
    Example {
        name: "dekker",
        summary: "Dekker's mutual exclusion, for two processes",
        scalable: false,
        draw: dekker,
    },
    Example {
        name: "peterson",
        summary: "Peterson's filter lock, for size + 1 processes",
        scalable: true,
        draw: peterson,
    },
    Example {
        name: "readers-writers",
        summary: "Any number of readers and writers, with room for `size` readers at once",
        scalable: true,
        draw: readers_writers,
    },
    Example {
        name: "kanban",
        summary: "Four production cells with `size` cards each, and any number of parts",
        scalable: true,
        draw: kanban,
    },
    Example {
        name: "mesh",
        summary: "Any number of tasks that move over a torus of 2 by size + 1 processors",
        scalable: true,
        draw: mesh,
    },
    Example {
        name: "broadcast",
        summary: "The MESI broadcast protocol for any number of caches, with `size` memory lines",
        scalable: true,
        draw: broadcast,
    },
];

impl Example {
    /// The whole library.
    pub fn all() -> &'static [Self] {
        EXAMPLES
    }

    /// The example called `name`.
    pub fn find(name: &str) -> Result<&'static Self> {
        EXAMPLES
            .iter()
            .find(|example| example.name == name)
            .ok_or_else(|| {
                let names: Vec<&str> = EXAMPLES.iter().map(|example| example.name).collect();
                Error::invalid(format!(
                    "there is no example `{name}`, only {}",
                    names.join(", ")
                ))
            })
    }

    /// The name that [`Self::find`] knows.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What is modelled, and what the size means.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// Whether there is any size but 1.
    pub fn is_scalable(&self) -> bool {
        self.scalable
    }

    /// The machine of a `size` from 1 to 200.
    pub fn machine(&self, size: u64) -> Result<CounterMachine> {
        let largest = if self.scalable { MAX_SIZE } else { 1 };
        if !(1..=largest).contains(&size) {
            return Err(Error::invalid(format!(
                "the size of `{}` is from 1 to {largest}",
                self.name
            )));
        }
        let mut sketch = Sketch::default();
        (self.draw)(&mut sketch, size);
        let start = |variable| {
            sketch
                .initial
                .get(&variable)
                .copied()
                .unwrap_or(Bound::new(variable, 0, Some(0)))
        };
        let initial = sketch.builder.machine.variables().map(start).collect();
        sketch.builder.initial(initial);
        sketch.builder.build()
    }
}

/// A machine that is drawn like a net. A list of names has a token for each time it names a variable.
#[derive(Default)]
struct Sketch {
    builder: MachineBuilder,
    initial: BTreeMap<VariableId, Bound>,
}

impl Sketch {
    fn tokens(&mut self, names: &str) -> Vec<VariableId> {
        names
            .split_whitespace()
            .map(|name| self.builder.variable(name))
            .collect()
    }

    fn start(&mut self, names: &str) {
        for &bound in Region::covering(&self.tokens(names)).bounds() {
            self.initial.insert(
                bound.variable,
                Bound {
                    high: bound.low,
                    ..bound
                },
            );
        }
    }

    fn start_many(&mut self, name: &str) {
        let variable = self.builder.variable(name);
        self.initial.insert(variable, Bound::new(variable, 1, None));
    }

    fn target(&mut self, names: &str) {
        let region = Region::covering(&self.tokens(names));
        self.builder.target(region);
    }

    /// The target that two of `processes` are at `name`.
    fn exclusive(&mut self, name: &str, processes: u64) {
        for second in 0..processes {
            (0..second).for_each(|first| self.target(&format!("{name}{first} {name}{second}")));
        }
    }

    fn step(&mut self, taken: &str, given: &str) {
        self.broadcast(taken, given, "", "");
    }

    /// A step in which all other tokens of `hearers` move to `into`.
    fn broadcast(&mut self, taken: &str, given: &str, hearers: &str, into: &str) {
        let (hearers, into) = (self.tokens(hearers), self.tokens(into));
        let transfers: Vec<_> = hearers.into_iter().zip(into.into_iter().cycle()).collect();
        let rule = Rule::moving(&self.tokens(taken), &self.tokens(given), &transfers);
        self.builder.rule(rule);
    }
}

/// A process raises its flag, backs off if an earlier one has too, and waits for all later ones.
fn lamport(net: &mut Sketch, size: u64) {
    for own in 0..=size {
        let at = |other: u64| {
            if other > size {
                format!("critical{own}")
            } else {
                format!("check{own}_{other}")
            }
        };
        let after = |other: u64| at(other + 1 + u64::from(other + 1 == own));
        net.start(&format!("idle{own} down{own}"));
        net.step(
            &format!("idle{own} down{own}"),
            &format!("{} up{own}", at(u64::from(own == 0))),
        );
        for other in (0..=size).filter(|&other| other != own) {
            net.step(
                &format!("{} down{other}", at(other)),
                &format!("{} down{other}", after(other)),
            );
            if other < own {
                let waiting = format!("defer{own}_{other}");
                net.step(
                    &format!("{} up{other} up{own}", at(other)),
                    &format!("{waiting} up{other} down{own}"),
                );
                net.step(
                    &format!("{waiting} down{other}"),
                    &format!("idle{own} down{other}"),
                );
            }
        }
        net.step(
            &format!("critical{own} up{own}"),
            &format!("idle{own} down{own}"),
        );
    }
    net.exclusive("critical", size + 1);
}

fn dekker(net: &mut Sketch, _size: u64) {
    net.start("idle0 down0 idle1 down1 turn0");
    for (own, other) in [(0, 1), (1, 0)] {
        net.step(
            &format!("idle{own} down{own}"),
            &format!("test{own} up{own}"),
        );
        net.step(
            &format!("test{own} down{other}"),
            &format!("critical{own} down{other}"),
        );
        net.step(
            &format!("test{own} up{other}"),
            &format!("contend{own} up{other}"),
        );
        net.step(
            &format!("contend{own} turn{own}"),
            &format!("test{own} turn{own}"),
        );
        net.step(
            &format!("contend{own} turn{other} up{own}"),
            &format!("defer{own} turn{other} down{own}"),
        );
        net.step(
            &format!("defer{own} turn{own}"),
            &format!("idle{own} turn{own}"),
        );
        for turn in 0..2 {
            net.step(
                &format!("critical{own} turn{turn}"),
                &format!("leave{own} turn{other}"),
            );
        }
        net.step(
            &format!("leave{own} up{own}"),
            &format!("idle{own} down{own}"),
        );
    }
    net.exclusive("critical", 2);
}

/// A process passes a level once it is not the last to have entered, or all others are below it.
fn peterson(net: &mut Sketch, size: u64) {
    for own in 0..=size {
        let others = || (0..=size).filter(move |&other| other != own);
        let before = |level: u64| {
            if level == size {
                format!("critical{own}")
            } else {
                format!("enter{own}_{level}")
            }
        };
        let each_level = |name: &str| {
            (0..size)
                .map(|level| format!("{name}{own}_{level} "))
                .collect::<String>()
        };
        net.start(&format!("{} {}", before(0), each_level("below")));
        for level in 0..size {
            let (arrived, waiting) = (format!("arrive{own}_{level}"), format!("wait{own}_{level}"));
            net.start(&format!("last{level}_0"));
            net.step(
                &format!("{} below{own}_{level}", before(level)),
                &format!("{arrived} above{own}_{level}"),
            );
            for last in 0..=size {
                net.step(
                    &format!("{arrived} last{level}_{last}"),
                    &format!("{waiting} last{level}_{own}"),
                );
            }
            let alone: String = others()
                .map(|other| format!("below{other}_{level} "))
                .collect();
            for reason in others()
                .map(|other| format!("last{level}_{other}"))
                .chain([alone])
            {
                net.step(
                    &format!("{waiting} {reason}"),
                    &format!("{} {reason}", before(level + 1)),
                );
            }
        }
        net.step(
            &format!("{} {}", before(size), each_level("above")),
            &format!("{} {}", before(0), each_level("below")),
        );
    }
    net.exclusive("critical", size + 1);
}

/// A writer closes the turnstile, and then takes all the readers' seats.
fn readers_writers(net: &mut Sketch, size: u64) {
    let seats = "seat ".repeat(size as usize);
    net.start_many("idle");
    net.start(&format!("turnstile {seats}"));
    net.step("idle", "wants_read");
    net.step("idle", "wants_write");
    net.step("wants_read turnstile seat", "reading turnstile");
    net.step("reading", "idle seat");
    net.step("wants_write turnstile", "draining");
    net.step(&format!("draining {seats}"), "writing");
    net.step("writing", &format!("idle turnstile {seats}"));
    net.target("reading writing");
    net.target("writing writing");
}

/// A part goes from cell 0 to cells 1 and 2 together, then to cell 3. No cell exceeds its cards.
fn kanban(net: &mut Sketch, size: u64) {
    net.start_many("parts");
    for cell in 0..4 {
        net.start(&format!("card{cell} ").repeat(size as usize));
        net.step(&format!("work{cell}"), &format!("redo{cell}"));
        net.step(&format!("redo{cell}"), &format!("work{cell}"));
        net.step(&format!("work{cell}"), &format!("done{cell}"));
    }
    net.step("parts card0", "work0");
    net.step("done0 card1 card2", "card0 work1 work2");
    net.step("done1 done2 card3", "card1 card2 work3");
    net.step("done3", "card3 parts");
    net.target(&format!("{} redo3", "done3 ".repeat(size as usize)));
}

/// A task runs, then reads local memory or crosses a link to a neighbour. One task runs at a time.
fn mesh(net: &mut Sketch, size: u64) {
    net.start_many("ready0_0");
    for (row, column) in (0..2).flat_map(|row| (0..=size).map(move |column| (row, column))) {
        let at = format!("{row}_{column}");
        net.start(&format!("processor{at} memory{at} link{at}"));
        net.step(&format!("ready{at} processor{at}"), &format!("run{at}"));
        net.step(
            &format!("run{at} memory{at}"),
            &format!("read{at} processor{at}"),
        );
        net.step(&format!("read{at}"), &format!("ready{at} memory{at}"));
        net.step(
            &format!("run{at} link{at}"),
            &format!("send{at} processor{at}"),
        );
        for (row, column) in [(1 - row, column), (row, (column + 1) % (size + 1))] {
            net.step(
                &format!("send{at}"),
                &format!("ready{row}_{column} link{at}"),
            );
        }
    }
    net.target(&format!("run1_{size} run1_{size}"));
}

fn broadcast(net: &mut Sketch, size: u64) {
    for line in 0..size {
        let [modified, exclusive, shared, invalid] =
            ["modified", "exclusive", "shared", "invalid"].map(|state| format!("{state}{line}"));
        let (owners, holders) = (
            format!("{modified} {exclusive}"),
            format!("{modified} {exclusive} {shared}"),
        );
        net.start_many(&invalid);
        net.broadcast(&invalid, &shared, &owners, &shared);
        net.broadcast(&shared, &exclusive, &holders, &invalid);
        net.broadcast(&invalid, &modified, &holders, &invalid);
        net.step(&exclusive, &modified);
        for holder in [&modified, &exclusive, &shared] {
            net.step(holder, &invalid);
            net.target(&format!("{modified} {holder}"));
        }
    }
}
