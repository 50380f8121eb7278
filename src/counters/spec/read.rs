//! Reading the `.spec` language. Certificates use its regions and sums too.

use std::ops::Range;

use super::KEYWORDS;
use crate::base::lexer::Kind;
use crate::base::{Budget, Meter};
use crate::counters::flow::Flows;
use crate::counters::rule::merged;
use crate::counters::tokens::Tokens;
use crate::counters::{Bound, CounterMachine, MachineBuilder, Region, Rule, SumRange, VariableId};
use crate::{Error, Result};

/// Finding a line costs a pass over the text, and nobody reads more.
const MAX_WARNINGS: usize = 50;
/// The most boxes that all constraints on sums may add.
const MAX_CASES: usize = 1 << 18;

impl CounterMachine {
    /// Reads a machine in the `.spec` language. See also [`Self::warnings`].
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_within(text, &Meter::new(&Budget::new()))
    }

    pub(in crate::counters) fn parse_within(text: &str, meter: &Meter) -> Result<Self> {
        let mut reader = Reader {
            meter,
            tokens: Tokens::new(text),
            builder: MachineBuilder::new(),
            cases: 0,
        };
        reader.variables()?;
        reader.rules()?;
        reader.initial()?;
        reader.targets()?;
        if reader.tokens.eat("invariants") {
            reader.hints()?;
        }
        if !reader.tokens.at_end() {
            return Err(reader.tokens.expected("the end of the text"));
        }
        reader.builder.build()
    }
}

struct Reader<'a> {
    tokens: Tokens<'a>,
    meter: &'a Meter,
    builder: MachineBuilder,
    /// The boxes that sums have added.
    cases: usize,
}

impl Reader<'_> {
    fn warn(&mut self, span: Range<usize>, message: String) {
        let warnings = &mut self.builder.machine.warnings;
        if warnings.len() < MAX_WARNINGS {
            warnings.push(self.tokens.locate(Error::invalid(message), span));
        }
    }

    fn variables(&mut self) -> Result<()> {
        self.tokens.expect("vars")?;
        while self.tokens.at_name(KEYWORDS) {
            let name = self.tokens.name(KEYWORDS)?;
            if self.builder.machine.find_variable(&name).is_some() {
                self.warn(self.tokens.last(), format!("`{name}` is declared twice"));
            }
            self.builder.reserve_variable(&name, self.meter)?;
            self.builder.variable(&name);
            self.tokens.eat(",");
        }
        Ok(())
    }

    fn rules(&mut self) -> Result<()> {
        self.tokens.expect("rules")?;
        let (mut written, mut position) = (Vec::new(), 0);
        while !self.tokens.sees("init") && !self.tokens.at_end() {
            let guards = match self.tokens.token.text {
                "->" => vec![Region::new()],
                _ => self.constraints()?,
            };
            let updates = std::iter::repeat_n(self.updates()?.updates, guards.len());
            for (guard, updates) in guards.into_iter().zip(updates) {
                self.meter.spend(updates.len())?;
                self.meter.charge(size_of_val(&*updates))?;
                self.meter
                    .push(&mut self.builder.machine.rules, Rule { guard, updates })?;
                self.meter.push(&mut written, position)?;
            }
            position += 1;
            if !self.tokens.sees("init") && !self.tokens.eat(";") {
                return Err(self.tokens.expected("`,` or `;`"));
            }
        }
        if !written.iter().copied().eq(0..position) {
            self.builder.machine.written = written;
        }
        Ok(())
    }

    /// A rule from its arrow on.
    fn updates(&mut self) -> Result<Rule> {
        let mut rule = Rule::default();
        self.tokens.expect("->")?;
        let mut more = self.tokens.at_name(KEYWORDS);
        while more {
            let span = self.tokens.token.span();
            self.meter.spend(8 + rule.updates.len() / 64)?;
            let assigned = variable(&mut self.tokens, &self.builder.machine)?;
            self.tokens.expect("'")?;
            self.tokens.expect("=")?;
            let (terms, constant) = sum(&mut self.tokens, &self.builder.machine)?;
            if rule.update(assigned).is_some() {
                let name = self.builder.machine.variable_name(assigned);
                self.warn(
                    span,
                    format!("`{name}` is assigned twice, and the last assignment wins"),
                );
            }
            rule = rule.assign(assigned, terms, constant);
            more = self.tokens.eat(",");
        }
        Ok(rule)
    }

    fn initial(&mut self) -> Result<()> {
        self.tokens.expect("init")?;
        self.builder.machine.has_start = true;
        self.builder.machine.initial = match self.tokens.sees("target") {
            true => vec![Region::new()],
            false => self.union()?,
        };
        Ok(())
    }

    fn targets(&mut self) -> Result<()> {
        self.tokens.expect("target")?;
        if !self.tokens.at_end() && !self.tokens.sees("invariants") {
            self.builder.machine.has_target = true;
            self.builder.machine.targets = self.union()?;
        }
        Ok(())
    }

    fn union(&mut self) -> Result<Vec<Region>> {
        let mut regions = Vec::new();
        loop {
            if !self.eat_false() {
                for region in self.constraints()? {
                    self.meter.push(&mut regions, region)?;
                }
            }
            self.tokens.eat(";");
            let goes_on = self.tokens.sees("true") || self.tokens.token.kind == Kind::Number;
            if !goes_on && !self.tokens.at_name(KEYWORDS) {
                return Ok(regions);
            }
        }
    }

    /// Takes the word for no states. In mist's language it can also name a variable.
    fn eat_false(&mut self) -> bool {
        let mut ahead = self.tokens;
        let is_word = ahead.eat("false") && !ahead.eat_any(&[">=", "<=", "=", "in", "+", "-"]);
        is_word && self.tokens.eat("false")
    }

    /// The boxes where some constraints hold, with a warning if there is no state in them: that can
    /// make any machine safe.
    fn constraints(&mut self) -> Result<Vec<Region>> {
        let (start, tokens, machine) =
            (self.tokens.start(), &mut self.tokens, &self.builder.machine);
        let (mut bounds, mut sums) = (Vec::new(), Vec::new());
        loop {
            let mut ahead = *tokens;
            if ahead.advance().kind == Kind::Number || matches!(ahead.token.text, "+" | "-") {
                sums.push((sum(tokens, machine)?, interval(tokens)?));
            } else if !tokens.eat("true") {
                bounds.push(bound(tokens, machine)?);
            }
            if !tokens.eat(",") {
                break;
            }
        }
        let (region, span) = (Region::from_iter(bounds), tokens.since(start));
        self.meter.spend(span.len())?;
        if let Some(bound) = region.bounds().iter().find(|bound| bound.is_empty()) {
            let name = machine.variable_name(bound.variable);
            self.warn(
                span,
                format!("no value of `{name}` meets these constraints"),
            );
            return Ok(vec![region]);
        }
        let mut regions = vec![region];
        for ((terms, constant), (low, high)) in sums {
            let less = |value: u64| i128::from(value) - i128::from(constant);
            let sum = SumRange {
                terms: &terms,
                low: less(low),
                high: high.map(less),
            };
            let room = MAX_CASES - self.cases;
            for region in std::mem::take(&mut regions) {
                sum.split(region, &mut regions, room + 2, self.meter)?;
            }
            if regions.len() > room + 1 {
                let message = format!("the constraints on sums split into over {MAX_CASES} cases");
                return Err(self.tokens.locate(Error::too_large(message), span));
            }
        }
        self.cases += regions.len().saturating_sub(1);
        self.meter.charge(regions.iter().map(Region::bytes).sum())?;
        if regions.is_empty() {
            // An empty box keeps a rule with this guard among the others.
            let nothing = |variable| Region::new().with(Bound::new(variable, 1, Some(0)));
            regions.extend(machine.variables().next().map(nothing));
            self.warn(span, "no state meets these constraints".to_owned());
        }
        Ok(regions)
    }

    fn hints(&mut self) -> Result<()> {
        let flows = Flows::new(&self.builder.machine, |_| true, |_| true);
        while self.tokens.at_name(KEYWORDS) {
            let start = self.tokens.start();
            let mut terms = Vec::new();
            while terms.is_empty() || self.tokens.eat(",") {
                let weighed = variable(&mut self.tokens, &self.builder.machine)?;
                self.tokens.expect("=")?;
                terms.push((weighed, self.tokens.number()?));
            }
            let span = start..self.tokens.end;
            self.meter.spend(span.len())?;
            let terms = merged(terms);
            let valid = self.builder.machine.check_terms(&terms);
            valid.map_err(|error| self.tokens.locate(error, span.clone()))?;
            if let Some(rule) = flows.rule_that_changes(&terms) {
                let rule = self.builder.machine.written_position(rule);
                self.warn(
                    span,
                    format!("this sum is not an invariant: rule {rule} can change it"),
                );
            }
            self.builder.invariant(terms);
            self.tokens.eat(";");
        }
        Ok(())
    }
}

fn variable(tokens: &mut Tokens, machine: &CounterMachine) -> Result<VariableId> {
    let name = tokens.name(KEYWORDS)?;
    machine.find_variable(&name).ok_or_else(|| {
        let undeclared = Error::invalid(format!("`{name}` is not declared under `vars`"));
        tokens.blame_last(undeclared)
    })
}

/// Constraints that are joined by commas.
pub(in crate::counters) fn region(tokens: &mut Tokens, machine: &CounterMachine) -> Result<Region> {
    let mut bounds = Vec::new();
    loop {
        if !tokens.eat("true") {
            bounds.push(bound(tokens, machine)?);
        }
        if !tokens.eat(",") {
            return Ok(bounds.into_iter().collect());
        }
    }
}

fn bound(tokens: &mut Tokens, machine: &CounterMachine) -> Result<Bound> {
    let (variable, (low, high)) = (variable(tokens, machine)?, interval(tokens)?);
    Ok(Bound::new(variable, low, high))
}

/// A comparison from its operator on, as the least and the greatest value that it allows.
fn interval(tokens: &mut Tokens) -> Result<(u64, Option<u64>)> {
    if tokens.eat(">=") {
        Ok((tokens.number()?, None))
    } else if tokens.eat("=") {
        tokens.number().map(|value| (value, Some(value)))
    } else if tokens.eat("<=") {
        Ok((0, Some(tokens.number()?)))
    } else if tokens.eat("in") {
        tokens.expect("[")?;
        let low = tokens.number()?;
        tokens.expect(",")?;
        let high = tokens.number()?;
        tokens.expect("]")?;
        Ok((low, Some(high)))
    } else {
        Err(tokens.expected("`>=`, `<=`, `=` or `in`"))
    }
}

/// Variables with optional weights and numbers, joined by `+`. Numbers may also be subtracted.
pub(in crate::counters) fn sum(
    tokens: &mut Tokens,
    machine: &CounterMachine,
) -> Result<(Vec<(VariableId, u64)>, i64)> {
    let start = tokens.start();
    let (mut terms, mut constant) = (Vec::new(), 0_i128);
    let mut negative = tokens.eat("-");
    loop {
        let number = (tokens.token.kind == Kind::Number)
            .then(|| tokens.number())
            .transpose()?;
        match number {
            Some(number) if !tokens.eat("*") => {
                constant += if negative {
                    -i128::from(number)
                } else {
                    number.into()
                };
            }
            weight => {
                terms.push((variable(tokens, machine)?, weight.unwrap_or(1)));
                if negative {
                    return Err(tokens.blame_last(Error::syntax("a variable cannot be subtracted")));
                }
            }
        }
        negative = tokens.eat("-");
        if !negative && !tokens.eat("+") {
            break;
        }
    }
    let terms = merged(terms).into_vec();
    let constant = i64::try_from(constant)
        .ok()
        .filter(|&constant| constant != i64::MIN);
    machine
        .check_terms(&terms)
        .and(
            constant
                .ok_or_else(|| Error::too_large("the numbers add up to more than a counter holds")),
        )
        .map(|constant| (terms, constant))
        .map_err(|error| tokens.locate(error, start..tokens.end))
}
