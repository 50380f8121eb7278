//! Writing the Global Machines language.

use std::fmt::{self, Display, Formatter};

use super::{KEYWORDS, Location, Move, System};
use crate::counters::threads::declarations::{Never, Start};
use crate::counters::threads::expression::Expression;
use crate::counters::tokens::written;

fn name(text: &str) -> String {
    written(text, KEYWORDS).into_owned()
}

impl System {
    fn state(&self, (machine, state): Location) -> String {
        name(&self.machines[machine].states.all[state])
    }

    fn condition(&self, condition: &Expression<usize>) -> Expression<String> {
        condition.map(&|&variable| Expression::Variable(name(&self.shared.names.all[variable])))
    }

    fn write_guard(&self, f: &mut Formatter<'_>, guard: &Expression<usize>) -> fmt::Result {
        if *guard == Expression::Constant(true) {
            Ok(())
        } else {
            write!(f, " when {}", self.condition(guard))
        }
    }

    fn write_move(&self, f: &mut Formatter<'_>, step: &Move) -> fmt::Result {
        write!(f, "  {} -> {}", self.state(step.from), self.state(step.to))?;
        self.write_guard(f, &step.guard)?;
        for (variable, value) in &step.assignments {
            let assigned = name(&self.shared.names.all[*variable]);
            match (self.shared.starts[*variable], value) {
                (Start::Lock, Expression::Constant(true)) => write!(f, " acquire {assigned}"),
                (Start::Lock, _) => write!(f, " release {assigned}"),
                _ => write!(f, " set {assigned} = {}", self.condition(value)),
            }?;
        }
        if let Some((role, channel)) = step.signal {
            write!(
                f,
                " {} {}",
                role.keyword(),
                name(&self.channels.all[channel])
            )?;
        }
        step.started
            .iter()
            .try_for_each(|&machine| write!(f, " start {}", name(&self.names.all[machine])))?;
        writeln!(f, ";")
    }

    fn write_property(
        &self,
        f: &mut Formatter<'_>,
        property: &Never<Location, usize>,
    ) -> fmt::Result {
        let place = |&at: &Location| format!("{}.{}", name(&self.names.all[at.0]), self.state(at));
        let counts = property.counts.iter().map(|(places, count)| {
            format!(
                " {} >= {count}",
                places.iter().map(place).collect::<Vec<_>>().join(" + ")
            )
        });
        write!(f, "never{}", counts.collect::<Vec<_>>().join(","))?;
        match &property.counts[..] {
            [] => write!(f, " when {}", self.condition(&property.condition))?,
            _ => self.write_guard(f, &property.condition)?,
        }
        writeln!(f, ";")
    }
}

impl Display for System {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (variable, text) in self.shared.names.all.iter().enumerate() {
            let (name, kind) = (name(text), self.shared.types[variable]);
            match self.shared.starts[variable] {
                Start::Value(value) => writeln!(f, "{kind} {name} = {};", kind.text(value)),
                Start::Either => writeln!(f, "{kind} {name} = *;"),
                Start::Lock => writeln!(f, "lock {name};"),
            }?;
        }
        self.channels
            .all
            .iter()
            .try_for_each(|channel| writeln!(f, "channel {};", name(channel)))?;
        let mut moves = self.moves.iter().peekable();
        for (position, machine) in self.machines.iter().enumerate() {
            let copies = machine
                .copies
                .map_or("*".to_owned(), |copies| copies.to_string());
            let states: Vec<String> = machine.states.all.iter().map(|state| name(state)).collect();
            let lines: Vec<String> = states.chunks(8).map(|line| line.join(", ")).collect();
            writeln!(
                f,
                "\nmachine {}[{copies}] {{",
                name(&self.names.all[position])
            )?;
            writeln!(f, "  states {};", lines.join(",\n    "))?;
            for &state in &machine.finals {
                writeln!(f, "  final {};", states[state])?;
            }
            while let Some(step) = moves.next_if(|step| step.from.0 == position) {
                self.write_move(f, step)?;
            }
            writeln!(f, "}}")?;
        }
        writeln!(f)?;
        self.properties
            .iter()
            .try_for_each(|property| self.write_property(f, property))
    }
}
