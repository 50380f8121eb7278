//! The checker for a host's own model.

use std::fmt;
use std::time::{Duration, Instant};

use crate::base::{Budget, Meter, SliceTimes, Stop};
use crate::engines::hosted::{self, Finding, Findings, Method, Subject, Twin};
use crate::engines::{Engine, Flow, Scope};
use crate::logic::{
    Answer, Formula, Outcome, Property, Reason, Sum, Summary, Verdict, model_evidence,
};
use crate::net::{Fairness, Model, ModelPath, Net};
use crate::{Error, ErrorKind, PlaceId, Result, TransitionId};

/// A model with no more states than this is simply listed, which gives shortest witnesses.
const SMALL: u64 = 50_000;
const SLICE: Duration = Duration::from_millis(20);

/// Decides properties of any [`Model`], on the caller's thread.
///
/// Formulas speak of its slots, labels and groups as they do of a net's places and transitions: see
/// [`Self::names`]. A model that declares its dependencies also gets stubborn sets and decision
/// diagrams. Verdicts then rest on those, which [`check_model`](crate::explore::check_model) tests.
///
/// ```
/// use placet::logic::{Ltl, Property, Verdict};
/// use placet::{Result, check::ModelChecker, explore::Model, net::Fairness, run::Budget};
/// use std::ops::ControlFlow;
///
/// /// Two dice, each of which can be turned to its next face.
/// struct Dice;
///
/// impl Model for Dice {
///     fn slot_count(&self) -> usize { 2 }
///     fn group_count(&self) -> usize { 2 }
///     fn initial_state(&self) -> Result<Vec<u64>> { Ok(vec![1, 1]) }
///     fn successors(
///         &self,
///         die: usize,
///         state: &[u64],
///         emit: &mut dyn FnMut(&[u64]) -> ControlFlow<()>,
///     ) -> Result<ControlFlow<()>> {
///         let mut next = [state[0], state[1]];
///         next[die] = next[die] % 6 + 1;
///         Ok(emit(&next))
///     }
///     fn label_count(&self) -> usize { 1 }
///     fn label_name(&self, _: usize) -> String { "six".to_owned() }
///     fn label(&self, _: usize, state: &[u64]) -> Result<bool> { Ok(state[0] == 6) }
/// }
///
/// let (checker, budget) = (ModelChecker::new(&Dice)?, Budget::new());
/// let often = [Property::ltl(Ltl::parse("G F six", checker.names())?)];
/// let answers = checker.check(&often, &budget);
/// assert_eq!(answers[0].answer().verdict(), &Verdict::False);
/// assert!(answers[0].path().unwrap().loop_start().is_some());
///
/// let fair = checker.fairness([(0, Fairness::Weak)])?;
/// assert_eq!(fair.check(&often, &budget)[0].answer().verdict(), &Verdict::True);
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct ModelChecker<'a> {
    model: &'a dyn Model,
    names: Net,
    engines: Vec<Engine>,
}

/// What was found out about one property of a model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct ModelAnswer {
    answer: Answer,
    path: Option<ModelPath>,
}

impl ModelAnswer {
    pub(crate) fn new(Finding { answer, path }: Finding) -> Self {
        Self { answer, path }
    }

    /// The verdict. Its witness has the groups as transitions.
    pub fn answer(&self) -> &Answer {
        &self.answer
    }

    /// The witness with its states, replayed on the model. If the verdict is unknown, it leads to
    /// the state in which the model failed.
    pub fn path(&self) -> Option<&ModelPath> {
        self.path.as_ref()
    }
}

impl<'a> ModelChecker<'a> {
    /// A checker that uses every engine that it can, and takes no group to be fair.
    pub fn new(model: &'a dyn Model) -> Result<Self> {
        Ok(Self {
            model,
            names: Net::stand_in(model)?,
            engines: Engine::all().collect(),
        })
    }

    /// A net with no arcs that has the model's names, to parse and print formulas with.
    ///
    /// Its places are the slots, read in two's complement, and then the labels, which are 0 or 1.
    /// Its transitions are the groups.
    pub fn names(&self) -> &Net {
        &self.names
    }

    /// The value in a slot, to compare in a formula.
    pub fn slot(&self, slot: usize) -> Sum {
        Sum::of([PlaceId::new(if slot < self.model.slot_count() {
            slot
        } else {
            usize::MAX
        })])
    }

    /// The formula that a label holds.
    pub fn label(&self, label: usize) -> Formula {
        Formula::marked(PlaceId::new(self.model.slot_count().saturating_add(label)))
    }

    /// Sets what the runs that LTL speaks of owe to these groups.
    pub fn fairness(mut self, groups: impl IntoIterator<Item = (usize, Fairness)>) -> Result<Self> {
        let owed = groups
            .into_iter()
            .map(|(group, owed)| (TransitionId::new(group), owed));
        self.names = self.names.with_fairness(owed)?;
        Ok(self)
    }

    /// Uses only these engines. Those called `explicit`, `guided`, `symbolic` and `ltl` take a model.
    pub fn engines(mut self, engines: impl IntoIterator<Item = Engine>) -> Self {
        self.engines = engines.into_iter().collect();
        self
    }

    fn twins(&self) -> impl Iterator<Item = &'static Twin> {
        // Without dependencies, the reductions would list all states too, and more slowly.
        let (model, slots) = (self.model, self.model.slot_count());
        let is_useful = self.engines.len() < Engine::all().len()
            || (0..model.group_count()).any(|group| model.reads(group).len() < slots);
        let chosen = |twin: &&Twin| {
            self.engines
                .iter()
                .any(|engine| engine.name() == twin.row.name)
        };
        (hosted::TWINS.iter().filter(chosen)).filter(move |twin| is_useful || !twin.reduces)
    }

    /// Counts the states, by listing them or with decision diagrams. A slot counts as a place.
    pub fn count(&self, budget: &Budget) -> Result<Summary> {
        let (meter, subject) = (
            Meter::new(budget),
            Subject::of_host(self.model, &self.names),
        );
        let mut best = Err(Error::unsupported(
            "none of the chosen engines counts states",
        ));
        let mut turns = Vec::new();
        for twin in self.twins().filter(|twin| twin.row.count.is_some()) {
            turns.push(Turn::new(twin, Vec::new(), Meter::new(&meter.remaining())));
        }
        while let Some((mut turn, is_alone)) = next_turn(&mut turns) {
            match turn.take(&subject, &[], is_alone, &meter, |method, meter| {
                method.count(meter)
            }) {
                Ok(None) => turns.push(turn),
                Ok(Some(summary)) if summary.outcome == Outcome::Complete => return Ok(summary),
                Ok(Some(summary)) => best = Ok(summary),
                Err(failure) => match failure.error.kind() {
                    ErrorKind::Stopped(_) | ErrorKind::Unsupported => {
                        best = best.or(Err(failure.error))
                    }
                    _ => return Err(failure.into_error()),
                },
            }
        }
        best
    }

    /// One answer for each property, in order.
    #[must_use]
    pub fn check(&self, properties: &[Property], budget: &Budget) -> Vec<ModelAnswer> {
        let meter = Meter::new(budget);
        let refusal = |property: &Property| {
            property
                .fault(&self.names)
                .map(|answer| Finding::new(answer, None))
        };
        let mut sheet = Sheet {
            checker: self,
            properties,
            findings: properties.iter().map(refusal).collect(),
            is_open: properties
                .iter()
                .map(|property| refusal(property).is_none())
                .collect(),
            indexes: Vec::new(),
            meter: &meter,
        };
        let glance = meter
            .share(0.05, 1.0)
            .state_limit(SMALL.min(meter.state_limit()));
        if self.twins().any(|twin| twin.reduces) {
            sheet.play(&glance, |scope| scope == Scope::Glance);
        }
        sheet.play(&meter.remaining(), |scope| scope != Scope::Glance);
        let refused = || {
            Answer::unknown(Reason::Unsupported(
                "none of the chosen engines decides this".to_owned(),
            ))
        };
        let finish = |finding: Option<Finding>| {
            ModelAnswer::new(finding.unwrap_or_else(|| Finding::new(refused(), None)))
        };
        sheet.findings.into_iter().map(finish).collect()
    }
}

impl fmt::Debug for ModelChecker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelChecker")
            .field("engines", &self.engines)
            .finish_non_exhaustive()
    }
}

/// A method that works on some of the properties.
struct Turn<'a> {
    twin: &'static Twin,
    indexes: Vec<usize>,
    method: Option<Box<dyn Method + 'a>>,
    meter: Meter,
    spent: Duration,
}

/// The turn that has had the least of its share, and whether it is the only one.
fn next_turn<'a>(turns: &mut Vec<Turn<'a>>) -> Option<(Turn<'a>, bool)> {
    let weight = |turn: &Turn| {
        turn.twin
            .row
            .plans
            .iter()
            .fold(1, |most, plan| plan.weight.max(most))
    };
    let next = (0..turns.len())
        .min_by_key(|&position| turns[position].spent / weight(&turns[position]))?;
    Some((turns.remove(next), turns.is_empty()))
}

impl<'a> Turn<'a> {
    fn new(twin: &'static Twin, indexes: Vec<usize>, meter: Meter) -> Self {
        Self {
            twin,
            indexes,
            method: None,
            meter,
            spent: Duration::ZERO,
        }
    }

    fn take<T>(
        &mut self,
        subject: &Subject<'a>,
        properties: &[Property],
        is_alone: bool,
        host: &Meter,
        work: impl FnOnce(&mut dyn Method, &Meter) -> Result<T, hosted::Failure>,
    ) -> Result<T, hosted::Failure> {
        let start = Instant::now();
        let times = SliceTimes {
            end: start + SLICE,
            last_call: start + self.spent.max(10 * SLICE),
        };
        self.meter.begin_slice((!is_alone).then_some(times), host);
        let method = match &mut self.method {
            Some(method) => method,
            empty => {
                let asked =
                    Vec::from_iter(self.indexes.iter().map(|&index| properties[index].clone()));
                empty.insert((self.twin.start)(subject, &asked, true, &self.meter)?)
            }
        };
        let outcome = work(&mut **method, &self.meter);
        self.spent += start.elapsed();
        outcome
    }
}

/// The properties of one call, and what is known of each.
struct Sheet<'a> {
    checker: &'a ModelChecker<'a>,
    properties: &'a [Property],
    findings: Vec<Option<Finding>>,
    is_open: Vec<bool>,
    /// Where the properties of the method at work are among the caller's.
    indexes: Vec<usize>,
    meter: &'a Meter,
}

impl Sheet<'_> {
    /// Runs the plans whose scope is `wanted` by turns, until each has ended.
    fn play(&mut self, budget: &Budget, wanted: fn(Scope) -> bool) {
        let (names, properties, meter) = (&self.checker.names, self.properties, self.meter);
        let (subject, mut turns) = (Subject::of_host(self.checker.model, names), Vec::new());
        for twin in self.checker.twins() {
            let accepted = |&index: &usize| {
                self.is_open[index] && (twin.row.accepts)(names, &properties[index]).is_ok()
            };
            let indexes: Vec<usize> = (0..properties.len()).filter(accepted).collect();
            for plan in twin.row.plans.iter().filter(|plan| wanted(plan.scope)) {
                let size = if plan.scope == Scope::EachOriginal {
                    1
                } else {
                    usize::MAX
                };
                turns.extend(
                    indexes
                        .chunks(size)
                        .map(|some| Turn::new(twin, some.to_vec(), Meter::new(budget))),
                );
            }
        }
        while let Some((mut turn, is_alone)) = next_turn(&mut turns) {
            if !turn.indexes.iter().any(|&index| self.is_open[index]) {
                continue;
            }
            self.indexes.clone_from(&turn.indexes);
            let outcome = turn.take(&subject, properties, is_alone, meter, |method, meter| {
                method.advance(self, meter)
            });
            match outcome.or_else(|failure| failure.report(names, turn.indexes.len(), self)) {
                Ok(Flow::Paused) => turns.push(turn),
                Ok(Flow::Finished) => {}
                Err(error) => {
                    let finding = || Finding::new(Answer::unknown(error.clone()), None);
                    (0..turn.indexes.len()).for_each(|position| self.report(position, finding()));
                }
            }
        }
    }
}

impl Findings for Sheet<'_> {
    fn is_open(&self, position: usize) -> bool {
        self.is_open[self.indexes[position]]
    }

    fn report(&mut self, position: usize, mut finding: Finding) {
        let (index, checker) = (self.indexes[position], self.checker);
        if !self.is_open[index] {
            return;
        }
        if let Some(path) = finding
            .path
            .as_ref()
            .filter(|_| finding.answer.is_decided())
        {
            let property = &self.properties[index];
            if let Err(error) = model_evidence::check(
                (checker.model, &checker.names),
                property,
                &finding.answer,
                path,
                self.meter,
            ) {
                finding = Finding::new(Answer::unknown(error), None);
            }
        }
        // A model that fails, or breaks its contract, would only mislead another engine.
        self.is_open[index] = matches!(
            finding.answer.verdict(),
            Verdict::Unknown(
                Reason::Unsupported(_) | Reason::Stopped(Stop::Time | Stop::Memory | Stop::States)
            )
        );
        self.findings[index] = Some(finding);
    }
}
