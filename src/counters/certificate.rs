//! Proofs of safety, and their file format.

use std::fmt::Write;

use super::spec::{self, Shown};
use super::tokens::Tokens;
use super::{CounterMachine, Region, VariableId};
use crate::base::{Budget, Meter};
use crate::{Error, Result};

const VERSION: u64 = 1;

/// A limit on a sum of variables with positive weights.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inequality {
    pub(super) terms: Vec<(VariableId, u64)>,
    pub(super) limit: u64,
}

impl Inequality {
    /// The variables with their weights, sorted by variable.
    pub fn terms(&self) -> &[(VariableId, u64)] {
        &self.terms
    }

    /// The most that the sum can be.
    pub fn limit(&self) -> u64 {
        self.limit
    }
}

/// An inductive invariant that misses the target: the states that satisfy all of some
/// inequalities and lie in none of some regions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Certificate {
    pub(super) inequalities: Vec<Inequality>,
    pub(super) regions: Vec<Region>,
}

impl Certificate {
    /// What every reachable state satisfies.
    pub fn inequalities(&self) -> &[Inequality] {
        &self.inequalities
    }

    /// Where no reachable state lies.
    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    /// Confirms in exact arithmetic that this proves `machine` safe.
    ///
    /// If it does not, the error is [`Invalid`](crate::ErrorKind::Invalid) and says what fails.
    pub fn check(&self, machine: &CounterMachine, budget: &Budget) -> Result<()> {
        self.check_ids(machine)?;
        machine.check_question()?;
        super::certify::check(machine, self, &Meter::new(budget))
    }

    /// The text of a certificate file, which uses the names of `machine`.
    pub fn to_text(&self, machine: &CounterMachine) -> Result<String> {
        self.check_ids(machine)?;
        Ok(format!(
            "placet certificate {VERSION}\n{}",
            self.lines(machine)
        ))
    }

    /// The `always` and `never` lines.
    pub(crate) fn lines(&self, machine: &CounterMachine) -> String {
        let mut text = String::new();
        for Inequality { terms, limit } in &self.inequalities {
            let zero = if terms.is_empty() { "0" } else { "" };
            let _ = writeln!(
                text,
                "always {zero}{} <= {limit};",
                Shown(machine, &terms[..])
            );
        }
        for region in &self.regions {
            let _ = writeln!(text, "never {};", Shown(machine, region));
        }
        text
    }

    /// Reads what [`Self::to_text`] writes. Reading does not [`check`](Self::check) it.
    pub fn parse(text: &str, machine: &CounterMachine) -> Result<Self> {
        Self::parse_within(text, machine, &Meter::new(&Budget::new()))
    }

    pub(super) fn parse_within(
        text: &str,
        machine: &CounterMachine,
        meter: &Meter,
    ) -> Result<Self> {
        let mut tokens = Tokens::new(text);
        if !(tokens.eat("placet") && tokens.eat("certificate")) {
            return Err(tokens.expected("`placet certificate` and a version"));
        }
        if tokens.number()? != VERSION {
            let message = format!("only version {VERSION} of the certificate format can be read");
            return Err(tokens.blame_last(Error::unsupported(message)));
        }
        let mut certificate = Self::default();
        certificate.read_lines(&mut tokens, machine, meter)?;
        match tokens.at_end() {
            true => Ok(certificate),
            false => Err(tokens.expected("`always` or `never`")),
        }
    }

    /// Adds `always` and `never` lines for as long as they follow.
    pub(crate) fn read_lines(
        &mut self,
        tokens: &mut Tokens,
        machine: &CounterMachine,
        meter: &Meter,
    ) -> Result<()> {
        loop {
            let start = tokens.start();
            if tokens.eat("always") {
                let (terms, constant) = spec::sum(tokens, machine)?;
                if constant != 0 {
                    return Err(
                        tokens.blame_last(Error::syntax("a constant belongs after the `<=`"))
                    );
                }
                tokens.expect("<=")?;
                meter.charge(size_of_val(&*terms))?;
                let limit = tokens.number()?;
                meter.push(&mut self.inequalities, Inequality { terms, limit })?;
            } else if tokens.eat("never") {
                let region = spec::region(tokens, machine)?;
                meter.charge(region.bytes())?;
                meter.push(&mut self.regions, region)?;
            } else {
                return Ok(());
            }
            tokens.expect(";")?;
            meter.spend(tokens.since(start).len())?;
        }
    }

    fn check_ids(&self, machine: &CounterMachine) -> Result<()> {
        self.regions
            .iter()
            .try_for_each(|region| machine.check_region(region))?;
        self.inequalities
            .iter()
            .try_for_each(|inequality| machine.check_terms(&inequality.terms))
    }
}
