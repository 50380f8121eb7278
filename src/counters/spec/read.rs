//! Reading the `.spec` language. Certificates use its regions and sums too.

use std::ops::Range;

use super::KEYWORDS;
use crate::base::lexer::Kind;
use crate::base::{Budget, Meter};
use crate::counters::flow::Flows;
use crate::counters::rule::merged;
use crate::counters::tokens::Tokens;
use crate::counters::{Bound, CounterMachine, MachineBuilder, Region, Rule, VariableId};
use crate::{Error, Result};

/// Finding a line costs a pass over the text, and nobody reads more.
const MAX_WARNINGS: usize = 50;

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
        while !self.tokens.sees("init") && !self.tokens.at_end() {
            let rule = self.rule()?;
            self.meter.charge(size_of_val(&*rule.updates))?;
            self.meter.push(&mut self.builder.machine.rules, rule)?;
            if !self.tokens.sees("init") && !self.tokens.eat(";") {
                return Err(self.tokens.expected("`,` or `;`"));
            }
        }
        Ok(())
    }

    fn rule(&mut self) -> Result<Rule> {
        let mut rule = match self.tokens.token.text {
            "->" => Rule::default(),
            _ => Rule::new(self.region()?),
        };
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
                self.meter.push(&mut regions, self.region()?)?;
            }
            self.tokens.eat(";");
            if !self.tokens.at_name(KEYWORDS) && !self.tokens.sees("true") {
                return Ok(regions);
            }
        }
    }

    /// Takes the word for no states. In mist's language it can also name a variable.
    fn eat_false(&mut self) -> bool {
        let mut ahead = self.tokens;
        let is_word = ahead.eat("false") && !ahead.eat_any(&[">=", "<=", "=", "in"]);
        is_word && self.tokens.eat("false")
    }

    /// A region, with a warning if it holds no state: that can make any machine safe.
    fn region(&mut self) -> Result<Region> {
        let start = self.tokens.start();
        let region = region(&mut self.tokens, &self.builder.machine)?;
        self.meter.spend(self.tokens.since(start).len())?;
        self.meter.charge(region.bytes())?;
        if let Some(bound) = region.bounds().iter().find(|bound| bound.is_empty()) {
            let name = self.builder.machine.variable_name(bound.variable);
            let message = format!("no value of `{name}` meets these constraints");
            self.warn(self.tokens.since(start), message);
        }
        Ok(region)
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
    let variable = variable(tokens, machine)?;
    if tokens.eat(">=") {
        Ok(Bound::new(variable, tokens.number()?, None))
    } else if tokens.eat("=") {
        let value = tokens.number()?;
        Ok(Bound::new(variable, value, Some(value)))
    } else if tokens.eat("<=") {
        Ok(Bound::new(variable, 0, Some(tokens.number()?)))
    } else if tokens.eat("in") {
        tokens.expect("[")?;
        let low = tokens.number()?;
        tokens.expect(",")?;
        let high = tokens.number()?;
        tokens.expect("]")?;
        Ok(Bound::new(variable, low, Some(high)))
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
