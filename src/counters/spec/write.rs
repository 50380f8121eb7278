//! Writing machines and their parts in the `.spec` language.

use std::fmt::{self, Display, Formatter};

use super::KEYWORDS;
use crate::counters::flow::Flows;
use crate::counters::tokens::written;
use crate::counters::{Bound, CounterMachine, Region, Rule, Update, VariableId};

/// A part of a machine, as the `.spec` language writes it.
pub(in crate::counters) struct Shown<'a, T: ?Sized>(pub &'a CounterMachine, pub &'a T);

fn join<T>(
    f: &mut Formatter<'_>,
    items: &[T],
    separator: &str,
    show: impl Fn(&mut Formatter<'_>, &T) -> fmt::Result,
) -> fmt::Result {
    items.iter().enumerate().try_for_each(|(position, item)| {
        f.write_str(if position == 0 { "" } else { separator })?;
        show(f, item)
    })
}

impl Display for Shown<'_, VariableId> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&written(self.0.variable_name(*self.1), KEYWORDS))
    }
}

impl Display for Shown<'_, Bound> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (name, low) = (Shown(self.0, &self.1.variable), self.1.low);
        match self.1.at_most() {
            None => write!(f, "{name} >= {low}"),
            Some(high) if high == low => write!(f, "{name} = {low}"),
            Some(high) => write!(f, "{name} in [{low}, {high}]"),
        }
    }
}

impl Display for Shown<'_, Region> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.1.bounds() {
            [] => f.write_str("true"),
            bounds => join(f, bounds, ", ", |f, bound| Shown(self.0, bound).fmt(f)),
        }
    }
}

impl Display for Shown<'_, [(VariableId, u64)]> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // mist would read `x + x` as `x`, but refuses `2 * x`.
        join(f, self.1, " + ", |f, (variable, weight)| match weight {
            1 => Shown(self.0, variable).fmt(f),
            _ => write!(f, "{weight} * {}", Shown(self.0, variable)),
        })
    }
}

impl Display for Shown<'_, Update> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(machine, update) = *self;
        write!(
            f,
            "{}' = {}",
            Shown(machine, &update.variable),
            Shown(machine, update.terms())
        )?;
        match update.constant {
            constant if update.terms.is_empty() => write!(f, "{constant}"),
            0 => Ok(()),
            constant @ 1.. => write!(f, " + {constant}"),
            constant => write!(f, " - {}", constant.unsigned_abs()),
        }
    }
}

impl Display for Shown<'_, Rule> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} -> ", Shown(self.0, &self.1.guard))?;
        join(f, &self.1.updates, ", ", |f, update| {
            Shown(self.0, update).fmt(f)
        })
    }
}

impl CounterMachine {
    /// The rule at `position`, as the `.spec` language writes it.
    pub fn rule_text(&self, position: usize) -> Option<String> {
        self.rules
            .get(position)
            .map(|rule| Shown(self, rule).to_string())
    }
}

/// mist knows only transfers: a variable that is added to another is emptied, and any other keeps
/// its tokens, whatever the text says.
fn mist_misreads(rule: &Rule) -> bool {
    let keeps = |update: &Update| update.terms.iter().any(|term| term.0 == update.variable);
    let emptied = rule.updates.iter().filter(|update| !keeps(update));
    let mut moved = Vec::new();
    for update in &rule.updates {
        let sources = update.terms.iter().map(|term| term.0);
        moved.extend(sources.filter(|&source| source != update.variable));
    }
    moved.sort_unstable();
    !emptied.map(Update::variable).eq(moved)
}

/// Writes the machine in the `.spec` language, which [`CounterMachine::parse`] reads back.
impl Display for CounterMachine {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "vars")?;
        for line in self.variables().collect::<Vec<_>>().chunks(8) {
            f.write_str("  ")?;
            join(f, line, " ", |f, variable| Shown(self, variable).fmt(f))?;
            writeln!(f)?;
        }
        writeln!(f, "rules")?;
        for rule in &self.rules {
            let remark = if mist_misreads(rule) {
                " # mist gives this rule another meaning"
            } else {
                ""
            };
            writeln!(f, "  {};{remark}", Shown(self, rule))?;
        }
        for (section, regions, is_given) in [
            ("init", &self.initial, true),
            ("target", &self.targets, self.has_target),
        ] {
            writeln!(f, "{section}")?;
            if is_given && regions.is_empty() {
                writeln!(f, "  false")?;
            }
            regions
                .iter()
                .try_for_each(|region| writeln!(f, "  {}", Shown(self, region)))?;
        }
        // mist trusts a hint, so a false one would change its verdict.
        let flows = Flows::new(self, |_| !self.hints.is_empty(), |_| true);
        let holds = |hint: &&Vec<_>| !hint.is_empty() && flows.rule_that_changes(hint).is_none();
        for (position, hint) in self.hints.iter().filter(holds).enumerate() {
            f.write_str(if position == 0 {
                "invariants\n  "
            } else {
                "  "
            })?;
            join(f, hint, ", ", |f, (variable, weight)| {
                write!(f, "{} = {weight}", Shown(self, variable))
            })?;
            writeln!(f)?;
        }
        Ok(())
    }
}
