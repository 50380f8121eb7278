//! Counts markings as the integer points of a polytope, in a time that does not grow with the tokens.
//!
//! The place invariants bound a polytope. [`proof`] shows that all its integer points are reachable,
//! but for some holes. [`figures`] then counts the points from the polytope's vertices.

mod cones;
mod congruences;
mod figures;
mod holes;
mod points;
mod polytope;
mod proof;
mod region;
mod residues;
mod system;
mod vertices;

use self::figures::Figures;
use self::proof::Proof;
use crate::base::{Meter, Stop};
use crate::engines::{Counting, Headway, Task};
use crate::logic::Summary;
use crate::{Error, ErrorKind, Result};

/// Why a step has no result yet. After a pause it can be called again.
enum Halt {
    Paused,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Failed(stop.into())
    }
}

type Outcome<T> = Result<T, Halt>;

fn refusal(reason: &str) -> Error {
    Error::unsupported(format!(
        "the state equation cannot count this net's markings: {reason}"
    ))
}

fn fits<T>(value: Option<T>) -> Result<T> {
    value.ok_or_else(|| refusal("the numbers grow too large"))
}

fn pause_if_due(meter: &Meter) -> Outcome<()> {
    match meter.slice_is_over() {
        true => Err(Halt::Paused),
        false => Ok(()),
    }
}

struct LatticeCount {
    task: Task,
    proof: Option<Proof>,
    figures: Option<Figures>,
}

pub(crate) fn start(task: Task) -> Box<dyn Counting> {
    Box::new(LatticeCount {
        task,
        proof: None,
        figures: None,
    })
}

impl LatticeCount {
    fn count(&mut self, meter: &Meter) -> Outcome<Summary> {
        if self.task.keeps_space {
            return Err(refusal("it has no space to keep").into());
        }
        let proof = match &mut self.proof {
            Some(proof) => proof,
            none => none.insert(Proof::new(&self.task.net, meter)?),
        };
        let figures = match &mut self.figures {
            Some(figures) => figures,
            none => {
                proof.complete(meter)?;
                none.insert(Figures::new(proof, meter)?)
            }
        };
        figures.complete(proof, meter)
    }
}

impl Counting for LatticeCount {
    fn advance(&mut self, meter: &Meter) -> Result<Option<Summary>> {
        match self.count(meter) {
            Ok(summary) => Ok(Some(summary)),
            Err(Halt::Paused) => Ok(None),
            Err(Halt::Failed(error)) if error.kind() == ErrorKind::Overflow => fits(None),
            Err(Halt::Failed(error)) => Err(error),
        }
    }

    fn headway(&self) -> Headway {
        match self.figures.as_ref().is_some_and(Figures::has_a_term) {
            true => Headway::Unknown,
            false => Headway::AllOrNothing,
        }
    }
}
