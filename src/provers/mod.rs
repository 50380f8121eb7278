//! Finding a proof that a goal is out of reach, once an engine has said that it is.
//!
//! No engine and no reduction has to explain itself. The provers start again from the verdict, on
//! the whole net and on one that is fused for the goal, and take turns until the checker accepts
//! what one of them has found.

mod clauses;
mod congruence;
mod equation;
mod fusion;
mod image;
mod refuter;

use std::sync::Arc;
use std::time::{Duration, Instant};

use clauses::{Search, Start};
use fusion::Fuser;
use image::Image;
use refuter::Refuter;

use crate::base::{Meter, SliceTimes, Stop};
use crate::engines::diagram::Reachable;
use crate::logic::{Formula, Reason};
use crate::net::Net;
use crate::proof::{Confirmed, Invariant, Proof};
use crate::{Error, ErrorKind, Result};

const LEAST_SLICE: Duration = Duration::from_millis(10);
/// On a net with more nodes and arcs, one step of a search for clauses can take many slices.
const MOST_FOR_CLAUSES: usize = 400_000;

/// The number of the proof that excludes a goal, or why there is none.
pub(crate) type Outcome = Result<usize, Reason>;

struct Goal {
    predicate: Formula,
    outcome: Option<Outcome>,
    /// The limit that ended an attempt on it.
    stop: Option<Stop>,
}

enum Work {
    /// On the whole net, if there is no image.
    Equation(Option<Arc<Image>>, Option<Box<Refuter>>),
    Fuse(Option<Fuser>),
    Diagram(Arc<Image>, Box<Reachable>),
    /// It goes on as the equation, which turns its clauses into a proof.
    Clauses(Arc<Image>, Start, Option<Search>),
}

struct Attempt {
    /// `None` for the diagram of the whole net, which serves every goal.
    goal: Option<usize>,
    work: Work,
    weight: u32,
    spent: Duration,
    meter: Meter,
}

pub(crate) struct Provers<'a> {
    net: &'a Net,
    whole: Option<Arc<Image>>,
    goals: Vec<Goal>,
    attempts: Vec<Attempt>,
    /// Whether the diagram of the whole net was begun, and its proof once that is checked.
    whole_diagram: Option<Option<usize>>,
    /// Each is checked, and excludes a goal.
    pub(crate) proofs: Vec<Proof>,
    meter: &'a Meter,
}

impl<'a> Provers<'a> {
    pub(crate) fn new(net: &'a Net, meter: &'a Meter) -> Self {
        Self {
            net,
            whole: None,
            goals: Vec::new(),
            attempts: Vec::new(),
            whole_diagram: None,
            proofs: Vec::new(),
            meter,
        }
    }

    /// Takes on a goal, and gives its number.
    pub(crate) fn add(&mut self, predicate: Formula) -> usize {
        let goal = self.goals.len();
        self.goals.push(Goal {
            predicate,
            outcome: None,
            stop: None,
        });
        // The equation of the whole net goes first. It is often enough, and explains best.
        self.start(Some(goal), Work::Equation(None, None), 2, Duration::ZERO);
        self.start(Some(goal), Work::Fuse(None), 4, 4 * LEAST_SLICE);
        goal
    }

    fn start(&mut self, goal: Option<usize>, work: Work, weight: u32, spent: Duration) {
        self.attempts.push(Attempt {
            goal,
            work,
            weight,
            spent,
            meter: Meter::new(&self.meter.remaining()),
        });
    }

    pub(crate) fn outcome(&self, goal: usize) -> Option<&Outcome> {
        self.goals[goal].outcome.as_ref()
    }

    pub(crate) fn is_busy(&self) -> bool {
        !self.attempts.is_empty()
    }

    /// Gives one slice to the attempt that has had least of its share. Tells whether that has
    /// given a goal its outcome.
    pub(crate) fn advance(&mut self) -> bool {
        let open = |goals: &[Goal]| goals.iter().filter(|goal| goal.outcome.is_none()).count();
        let before = open(&self.goals);
        let due = |&number: &usize| self.attempts[number].spent / self.attempts[number].weight;
        let Some(number) = (0..self.attempts.len()).min_by_key(due) else {
            return false;
        };
        let (mut attempt, start) = (self.attempts.remove(number), Instant::now());
        let times = SliceTimes {
            end: start + LEAST_SLICE.max(attempt.spent / 8),
            last_call: start + attempt.spent.max(4 * LEAST_SLICE),
        };
        attempt.meter.begin_slice(Some(times), self.meter);
        let was_ready = self.whole.is_some();
        match self.work_on(&mut attempt) {
            Ok(false) if !was_ready => self.attempts.insert(number, attempt),
            Ok(false) => {
                attempt.spent += start.elapsed();
                self.attempts.push(attempt);
            }
            Ok(true) => {}
            Err(error) => self.note_failure(attempt.goal, error),
        }
        self.tidy();
        open(&self.goals) < before
    }

    fn note_failure(&mut self, only: Option<usize>, error: Error) {
        for (number, goal) in self.goals.iter_mut().enumerate() {
            match error.kind() {
                _ if only.is_some_and(|only| only != number) => {}
                ErrorKind::Stopped(stop) => goal.stop = Some(stop),
                ErrorKind::Internal => _ = goal.outcome.get_or_insert(Err(error.clone().into())),
                _ => {}
            }
        }
    }

    /// Ends the attempts that nothing waits for, and the goals that nothing works on.
    fn tidy(&mut self) {
        let is_open = |goal: &Goal| goal.outcome.is_none();
        let is_any_open = self.goals.iter().any(is_open);
        if !is_any_open && self.attempts.iter().any(|attempt| attempt.goal.is_none()) {
            self.whole_diagram = None;
        }
        let goals = &self.goals;
        (self.attempts).retain(|one| one.goal.map_or(is_any_open, |goal| is_open(&goals[goal])));
        let mut is_served = vec![self.attempts.iter().any(|one| one.goal.is_none()); goals.len()];
        (self.attempts.iter().filter_map(|one| one.goal)).for_each(|goal| is_served[goal] = true);
        for (goal, _) in self.goals.iter_mut().zip(is_served).filter(|goal| !goal.1) {
            let nothing = || Reason::Inconclusive("no prover finds an invariant".to_owned());
            let reason = goal.stop.map_or_else(nothing, Reason::from);
            goal.outcome.get_or_insert(Err(reason));
        }
    }

    /// Tells whether the attempt has ended.
    fn work_on(&mut self, attempt: &mut Attempt) -> Result<bool> {
        let whole = match self.whole.clone() {
            Some(whole) => whole,
            None => {
                let whole = Arc::new(Image::whole(self.net, self.meter)?);
                self.whole = Some(whole);
                return Ok(false);
            }
        };
        let (net, meter) = (self.net, &attempt.meter);
        let goal = attempt.goal.unwrap_or_default();
        let predicate = self.goals[goal].predicate.clone();
        match &mut attempt.work {
            Work::Equation(image, refuter) => {
                let refuter = match refuter {
                    Some(refuter) => refuter,
                    None => {
                        let image = image.take().unwrap_or_else(|| Arc::clone(&whole));
                        let new = Refuter::new(net, &whole.system, image, &predicate, meter)?;
                        refuter.insert(Box::new(new))
                    }
                };
                let Some(is_refuted) = refuter.advance(meter)? else {
                    return Ok(false);
                };
                if is_refuted {
                    self.submit(refuter.proof()?, Some(goal), &whole)?;
                }
            }
            Work::Fuse(fuser) => {
                if let Some(Some(proof)) = self.whole_diagram {
                    return self.confirm(proof, None, &whole).map(|_| true);
                }
                let fuser = match fuser {
                    Some(fuser) => fuser,
                    None => fuser.insert(Fuser::new(&whole, &predicate, meter)?),
                };
                let image = fuser.advance(net, &whole, meter);
                if matches!(image, Ok(None)) {
                    return Ok(false);
                }
                self.branch_out(goal, image.ok().flatten().map(Arc::new), whole);
            }
            Work::Clauses(image, start, search) => {
                let search = match search {
                    Some(search) => search,
                    None => {
                        let goal = image.goal(net, &whole.system, &predicate, meter)?;
                        match start(image, &goal, meter) {
                            // Each try gets longer than the last.
                            Err(error) if error.kind() == ErrorKind::Stopped(Stop::Time) => {
                                return Ok(meter.poll().map(|()| false)?);
                            }
                            new => search.insert(new?),
                        }
                    }
                };
                if let Some(clauses) = search.advance(meter)? {
                    let image = Arc::clone(image);
                    let mut refuter = Refuter::new(net, &whole.system, image, &predicate, meter)?;
                    refuter.assume(&clauses, meter)?;
                    attempt.work = Work::Equation(None, Some(Box::new(refuter)));
                    attempt.weight = 6;
                }
                return Ok(false);
            }
            Work::Diagram(image, reachable) => {
                let Some(levels) = reachable.advance(meter)? else {
                    return Ok(false);
                };
                let (fusion, invariant) = (image.fusion.clone(), Invariant::Diagram(levels));
                let proof = self.submit(Proof { fusion, invariant }, None, &whole)?;
                if attempt.goal.is_none() {
                    self.whole_diagram = proof.map(Some);
                }
            }
        }
        Ok(true)
    }

    /// Starts the attempts for a goal that the first slice of the equation has left open.
    fn branch_out(&mut self, goal: usize, image: Option<Arc<Image>>, whole: Arc<Image>) {
        let diagram = |image: Arc<Image>| {
            let reachable = Box::new(Reachable::new(&image.net));
            Work::Diagram(image, reachable)
        };
        let (mut shared, mut smallest) = (3, Arc::clone(&whole));
        if let Some(image) = image.filter(|image| 4 * image.size() < 3 * whole.size()) {
            let equation = Work::Equation(Some(Arc::clone(&image)), None);
            self.start(Some(goal), equation, 3, Duration::ZERO);
            self.start(Some(goal), diagram(Arc::clone(&image)), 3, LEAST_SLICE);
            (shared, smallest) = (1, image);
        }
        if smallest.size() <= MOST_FOR_CLAUSES {
            for (search, weight) in [(Search::induction as Start, 2), (Search::backward, 1)] {
                let work = Work::Clauses(Arc::clone(&smallest), search, None);
                self.start(Some(goal), work, weight, LEAST_SLICE);
            }
        }
        match self.attempts.iter_mut().find(|one| one.goal.is_none()) {
            Some(attempt) => attempt.weight += shared,
            None if self.whole_diagram.is_none() => {
                self.whole_diagram = Some(None);
                self.start(None, diagram(whole), 2 + shared, LEAST_SLICE);
            }
            None => {}
        }
    }

    /// Keeps the proof, and gives its number, if the checker finds that it excludes a goal.
    fn submit(
        &mut self,
        proof: Proof,
        only: Option<usize>,
        whole: &Image,
    ) -> Result<Option<usize>> {
        let number = self.proofs.len();
        self.meter.charge(proof.bytes())?;
        self.proofs.push(proof);
        let confirmed = self.confirm(number, only, whole);
        let is_used = (self.goals.iter()).any(|goal| goal.outcome == Some(Ok(number)));
        if let Some(unused) = self.proofs.pop_if(|_| !is_used) {
            self.meter.release(unused.bytes());
        }
        confirmed.map(|()| is_used.then_some(number))
    }

    /// Has the checker try a proof on the goal that it was made for, or else on all that are open.
    fn confirm(&mut self, number: usize, only: Option<usize>, whole: &Image) -> Result<()> {
        // Checking cannot pause, and must leave something for the other goals.
        let meter = Meter::new(&self.meter.share(0.75, 1.0));
        let (net, proof) = (self.net, &self.proofs[number]);
        let fault = |why: &str| Error::internal(format!("a proof fails its check: {why}"));
        let mut confirmed = Confirmed::new(net, &whole.system, proof, &meter).map_err(|error| {
            match error.kind() {
                ErrorKind::Invalid => fault(error.message()),
                _ => error,
            }
        })?;
        for (position, goal) in self.goals.iter_mut().enumerate() {
            if goal.outcome.is_some() || only.is_some_and(|only| only != position) {
                continue;
            }
            let aspects = Vec::from_iter(net.aspects().iter().map(ToString::to_string));
            goal.outcome = match confirmed.excludes(&goal.predicate)? {
                true => Some(Ok(number)),
                false if only.is_some() => return Err(fault("it does not exclude its goal")),
                false if proof.fusion.is_some() => None,
                false if aspects.is_empty() => {
                    let why = "a decision diagram has a marking that an engine calls unreachable";
                    Some(Err(Reason::Internal(why.to_owned())))
                }
                false => Some(Err(Reason::Unsupported(format!(
                    "the verdict rests on {}, of which invariants do not speak",
                    aspects.join(" and ")
                )))),
            };
        }
        Ok(())
    }
}

impl Proof {
    /// About how much memory it takes.
    fn bytes(&self) -> usize {
        let fusion = self.fusion.iter().flatten();
        let fusion: usize = fusion.map(|sum| 32 + size_of_val(&sum[..])).sum();
        let rest = match &self.invariant {
            Invariant::Lemmas(terms, lemmas) => 256 * (terms.len() + lemmas.len()),
            Invariant::Diagram(levels) => (levels.iter())
                .map(|level| 8 * (level.nodes.len() + level.nodes.items().len()))
                .sum(),
        };
        fusion + rest
    }
}
