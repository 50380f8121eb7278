//! Deciding properties from the state equation, without visiting states.

mod bound;
mod endless;
mod home;
mod hunt;
mod inquiry;
mod order;
mod prover;
mod query;
mod run;
mod system;

pub(crate) use home::ROW as HOME;
use run::EquationRun;
pub(crate) use run::ROW;

use super::{Flow, Run, Sink, Task};
use crate::base::{Budget, Meter};
use crate::logic::{Answer, Property, Question};
use crate::net::Net;

/// Answers properties by integer linear constraints that every reachable marking meets: it is the
/// initial marking plus the effects of some firings, and it leaves no marked trap empty.
///
/// A predicate that no solution satisfies is unreachable, however large the net's state space. If
/// there is a solution, its firings are tried as a witness. Otherwise the answer is unknown. All
/// arithmetic is exact, and all kinds of arcs are allowed.
///
/// ```
/// use placet::logic::{Formula, Property, Verdict};
/// use placet::{formats::Reader, run::Budget, structure::StateEquation};
///
/// let budget = Budget::new();
/// let net = Reader::new().define("n", 50).read_file("examples/nets/philosophers.pn", &budget)?;
/// let apart = Formula::parse("AG !(philosopher_eating0 && philosopher_thinking0)", &net)?;
/// let answers = StateEquation::new(&net).check(&[Property::holds(apart)], &budget);
/// assert_eq!(answers[0].verdict(), &Verdict::True);
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct StateEquation {
    net: Net,
}

impl StateEquation {
    /// The engine for `net`.
    pub fn new(net: &Net) -> Self {
        Self { net: net.clone() }
    }

    /// One answer for each property. They take turns, so a hard one does not hold up the others.
    pub fn check(&self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        ROW.check_alone(&self.net, properties, budget, ROW.start)
    }

    /// The same properties, in whose formulas each predicate that the equation shows to be always
    /// true or always false is replaced by that value. What the budget has no room for stays.
    pub fn simplify(&self, properties: &[Property], budget: &Budget) -> Vec<Property> {
        let is_open_formula = |property: &&mut Property| {
            matches!(property.question(), Question::Holds(_))
                && property.screen(&self.net).is_none()
        };
        let mut all = properties.to_vec();
        let mut formulas = Rewordings(all.iter_mut().filter(is_open_formula).collect());
        let asked = formulas.0.iter().map(|property| (**property).clone());
        let mut run = EquationRun::simplifying(Task::new(&self.net, asked.collect()));
        let meter = Meter::new(budget);
        while matches!(run.advance(&mut formulas, &meter), Ok(Flow::Paused)) {}
        all
    }
}

/// Takes the simpler properties, and no answers.
struct Rewordings<'a>(Vec<&'a mut Property>);

impl Sink for Rewordings<'_> {
    fn is_open(&self, _: usize) -> bool {
        true
    }

    fn report(&mut self, _: usize, _: Answer) {}

    fn reword(&mut self, position: usize, simpler: Property, _: crate::logic::Technique) {
        *self.0[position] = simpler;
    }
}
