//! A verdict with its evidence, and the check of a whole certificate.

use super::{Confirmed, Evidence, Part, Proof, Replay, Statement, System};
use crate::base::Meter;
use crate::logic::Property;
use crate::net::Net;
use crate::{Count, Error, Result};

/// A verdict that a certificate sets out to prove.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub(crate) property: Property,
    pub(crate) verdict: bool,
    pub(crate) value: Option<Count>,
    pub(crate) evidence: Vec<Evidence>,
}

impl Claim {
    /// The question. Its name is only a label, and no part of what is proved.
    pub fn property(&self) -> &Property {
        &self.property
    }

    /// Whether the property holds. For a bound, whether there is one.
    pub fn verdict(&self) -> bool {
        self.verdict
    }

    /// The least bound, if the property asks for one and there is one.
    pub fn value(&self) -> Option<&Count> {
        self.value.as_ref()
    }

    pub(crate) fn statement(&self, net: &Net, meter: &Meter) -> Result<Statement> {
        Statement::of(net, &self.property, self.verdict, self.value(), meter)
    }

    /// Checks the runs, and that the verdict follows if the proofs exclude the goals that the claim
    /// says they do.
    pub(crate) fn check_runs(&self, net: &Net, statement: &Statement, meter: &Meter) -> Result<()> {
        let (mut is_shown, mut runs) = (vec![false; statement.parts.len()], 0);
        for evidence in &self.evidence {
            match evidence {
                Evidence::Run(trace, marks) => {
                    runs += 1;
                    let shown =
                        Replay::new(net, trace, meter).and_then(|run| run.shows(statement, marks));
                    shown.map_err(|error| error.within(&format!("run {runs}")))?;
                    marks.iter().for_each(|&(_, part)| is_shown[part] = true);
                }
                &Evidence::Never { part, .. } => match statement.parts.get(part) {
                    Some(Part::Never(_)) => is_shown[part] = true,
                    _ => return Err(Error::invalid(format!("no invariant can show part {part}"))),
                },
            }
        }
        let follows = statement.follows_from(|part| is_shown[part]);
        (follows.then_some(()))
            .ok_or_else(|| Error::invalid("the evidence leaves the verdict open"))
    }
}

/// Confirms every claim about `net`, or names the first obligation that fails.
pub(crate) fn check(net: &Net, proofs: &[Proof], claims: &[Claim], meter: &Meter) -> Result<()> {
    let mut goals = vec![Vec::new(); proofs.len()];
    for (number, claim) in (1..).zip(claims) {
        let blame = |error: Error| error.within(&format!("claim {number}"));
        let statement = claim.statement(net, meter).map_err(blame)?;
        claim.check_runs(net, &statement, meter).map_err(blame)?;
        for evidence in &claim.evidence {
            if let &Evidence::Never { part, proof } = evidence
                && let Part::Never(goal) = &statement.parts[part]
            {
                meter.push(&mut goals[proof], (number, goal.clone()))?;
            }
        }
    }
    if proofs.is_empty() {
        return Ok(());
    }
    let system = System::of(net, meter)?;
    for ((number, proof), goals) in (1..).zip(proofs).zip(goals) {
        let (name, meter) = (format!("proof {number}"), meter.scoped());
        let confirmed = Confirmed::new(net, &system, proof, &meter);
        let mut confirmed = confirmed.map_err(|error| error.within(&name))?;
        for (claim, goal) in goals {
            if !confirmed.excludes(&goal)? {
                let goal = goal.display(net).to_string();
                let message = format!("claim {claim}: {name} does not exclude `{goal:.200}`");
                return Err(Error::invalid(message));
            }
        }
    }
    Ok(())
}
