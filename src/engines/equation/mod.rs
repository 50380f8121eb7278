//! Deciding properties from the state equation, without visiting states.

mod schedule;
mod search;
mod system;
mod tableau;

use schedule::schedule;
use search::Search;
use system::System;

use crate::base::{Budget, Meter};
use crate::logic::{Answer, Formula, Property, Question, Reason, Sum, Technique};
use crate::net::Net;
use crate::{Count, ErrorKind, Result, TransitionId};

const TECHNIQUE: Technique = Technique::STATE_EQUATION;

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

    /// One answer for each property. None gets more than twice its share of the time that is left.
    pub fn check(&self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        self.each(properties, budget, |prover, property| {
            property
                .screen(&self.net)
                .unwrap_or_else(|| prover.answer(property).unwrap_or_else(Answer::unknown))
        })
    }

    /// The same properties, in whose formulas each predicate that the equation shows to be always
    /// true or always false is replaced by that value. What the budget has no room for stays.
    pub fn simplify(&self, properties: &[Property], budget: &Budget) -> Vec<Property> {
        self.each(properties, budget, |prover, property| {
            match property.question() {
                Question::Holds(formula) if property.screen(&self.net).is_none() => {
                    Property::holds(prover.simplify(formula)).named(property.name())
                }
                _ => property.clone(),
            }
        })
    }

    fn each<T>(
        &self,
        properties: &[Property],
        budget: &Budget,
        work: impl Fn(&mut Prover, &Property) -> T,
    ) -> Vec<T> {
        let (whole, mut system) = (Meter::new(budget), None);
        let one = |(done, property): (usize, &Property)| {
            let share = (2.0 / (properties.len() - done) as f64).min(1.0);
            let (meter, net) = (Meter::new(&whole.share(share, 1.0)), &self.net);
            let mut prover = Prover {
                net,
                system: system.take(),
                meter,
            };
            let result = work(&mut prover, property);
            system = prover.system;
            result
        };
        properties.iter().enumerate().map(one).collect()
    }
}

struct Prover<'a> {
    net: &'a Net,
    /// Kept between questions for its traps and its last solution.
    system: Option<System<'a>>,
    meter: Meter,
}

enum Finding {
    Unreachable,
    Reached(Vec<TransitionId>),
    Neither,
}

fn undecided() -> Answer {
    let why = "the state equation neither rules it out nor leads to a witness";
    Answer::unknown(Reason::Inconclusive(why.to_owned()))
}

impl Prover<'_> {
    fn solution(&mut self, predicate: &Formula) -> Result<Option<Vec<(TransitionId, u64)>>> {
        let meter = self.meter.scoped();
        meter.poll()?;
        // An error can leave the system halfway through a pivot, so it is put back only on success.
        let mut system = match self.system.take().filter(|it| !it.is_cluttered()) {
            Some(system) => system,
            None => System::new(self.net, &meter)?,
        };
        let solution = Search::new(&mut system, predicate, &meter)?.solution()?;
        self.system = Some(system);
        Ok(solution)
    }

    fn find(&mut self, goal: &Formula) -> Result<Finding> {
        if goal.holds(self.net, self.net.initial_marking()) {
            return Ok(Finding::Reached(Vec::new()));
        }
        let Some(firings) = self.solution(goal)? else {
            return Ok(Finding::Unreachable);
        };
        Ok(schedule(self.net, &firings, goal, &self.meter)?
            .map_or(Finding::Neither, Finding::Reached))
    }

    fn answer(&mut self, property: &Property) -> Result<Answer> {
        let net = self.net;
        if let Some(search) = property.as_reachability(net) {
            return Ok(match self.find(&search.goal)? {
                Finding::Unreachable => search.absent(TECHNIQUE),
                Finding::Reached(steps) => search.found(net, steps, TECHNIQUE)?,
                Finding::Neither => undecided(),
            });
        }
        let verdict = match property.question() {
            Question::Bound(sum) => return self.bound(sum),
            Question::Holds(formula) => self.temporal(formula)?,
            Question::QuasiLive => {
                self.all_reached(net.transitions().map(|it| Formula::enabled([it])))?
            }
            Question::StablePlace => {
                let tokens = |place: crate::PlaceId| net.initial_marking()[place.index()] as i64;
                let changes = net.places().map(|it| !Sum::of([it]).equals(tokens(it)));
                self.all_reached(changes)?.map(|all_change| !all_change)
            }
            Question::Live if net.transition_count() > 0 => {
                match self.find(&Formula::deadlock())? {
                    Finding::Reached(steps) => {
                        let witness = net.witness(steps, |marking| net.is_dead(marking))?;
                        return Ok(Answer::decided(false, TECHNIQUE).with_witness(witness));
                    }
                    _ => self
                        .all_reached(net.transitions().map(|it| Formula::enabled([it])))?
                        .filter(|&all| !all),
                }
            }
            _ => None,
        };
        self.meter
            .poll()
            .or_else(|stop| verdict.map(drop).ok_or(stop))?;
        Ok(verdict.map_or_else(undecided, |holds| Answer::decided(holds, TECHNIQUE)))
    }

    fn all_reached(&mut self, goals: impl Iterator<Item = Formula>) -> Result<Option<bool>> {
        let mut all = Some(true);
        for goal in goals {
            match self.find(&goal)? {
                Finding::Unreachable => return Ok(Some(false)),
                Finding::Reached(_) => {}
                Finding::Neither => all = None,
            }
        }
        Ok(all)
    }

    fn temporal(&mut self, formula: &Formula) -> Result<Option<bool>> {
        let simpler = Property::holds(self.simplify(formula));
        let answer = match simpler.screen(self.net) {
            None if simpler.as_reachability(self.net).is_some() => Some(self.answer(&simpler)?),
            screened => screened,
        };
        Ok(answer.and_then(|it| it.verdict().to_bool()))
    }

    fn simplify(&mut self, formula: &Formula) -> Formula {
        formula.substitute(&mut |part| {
            let initially =
                (!part.is_temporal()).then(|| part.holds(self.net, self.net.initial_marking()))?;
            let otherwise = if initially {
                !part.clone()
            } else {
                part.clone()
            };
            matches!(self.solution(&otherwise), Ok(None)).then(|| Formula::constant(initially))
        })
    }

    /// Finds the largest value that the equation allows, and then a run that reaches it.
    fn bound(&mut self, sum: &Sum) -> Result<Answer> {
        const HIGHEST: i128 = 1 << 48;
        let at_least = |value: i128| sum.clone().negated().at_most_wide(-value);
        let (mut possible, mut step, mut growing) =
            (sum.value(self.net.initial_marking()), 1, true);
        while step > 0 {
            let allowed = match self.solution(&at_least(possible + step)) {
                Err(error) if error.kind() == ErrorKind::Overflow => return Ok(undecided()),
                solution => solution?.is_some(),
            };
            if allowed && step > HIGHEST {
                return Ok(undecided());
            }
            growing &= allowed;
            possible += if allowed { step } else { 0 };
            step = if growing { step * 2 } else { step / 2 };
        }
        let Finding::Reached(steps) = self.find(&at_least(possible))? else {
            return Ok(undecided());
        };
        let witness = self
            .net
            .witness(steps, |marking| sum.value(marking) == possible)?;
        Ok(
            Answer::bound(Some(Count::from(possible.unsigned_abs())), TECHNIQUE)
                .with_witness(witness),
        )
    }
}
