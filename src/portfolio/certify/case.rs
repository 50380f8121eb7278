//! One verdict, and the evidence that has been gathered for its parts.

use super::walk::Wanderer;
use crate::base::{Lists, Meter, Stop};
use crate::logic::{Answer, Formula, Ltl, Node, Property, Reason, Verdict};
use crate::net::{ArcKind, Net, Trace};
use crate::proof::{Claim, Evidence, Part, Replay, Statement};
use crate::provers::Provers;
use crate::{ErrorKind, Result};

/// With more parts than this, a run is likely to show several.
const MANY_PARTS: usize = 3;

/// What is known of a part that is neither `All` nor `Any`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unknown,
    /// An engine says that it holds, and once it is needed the provers have this goal for it.
    Believed(Option<usize>),
    Shown,
    /// It is false, or there is no evidence to be had.
    Lost,
}

pub(super) struct Case {
    pub(super) position: usize,
    claim: Claim,
    statement: Statement,
    states: Vec<State>,
    /// By place, the parts whose goals depend on it.
    watchers: Option<Lists<usize>>,
    /// Why a part was lost that may well hold.
    reason: Option<Reason>,
    /// The part from which the next questions are taken.
    next: usize,
    /// While random runs still meet many goals.
    wanderer: Option<Wanderer>,
}

fn goal_of(part: &Part) -> Option<&Formula> {
    match part {
        Part::Reach(goal) | Part::Never(goal) => Some(goal),
        _ => None,
    }
}

impl Case {
    pub(super) fn new(
        net: &Net,
        position: usize,
        property: &Property,
        answer: &Answer,
        meter: &Meter,
    ) -> Result<Self> {
        let claim = Claim {
            property: property.clone(),
            verdict: answer.verdict().to_bool() == Some(true),
            value: answer.value().cloned(),
            evidence: Vec::new(),
        };
        let statement = claim.statement(net, meter)?;
        let mut case = Self {
            position,
            claim,
            states: vec![State::Unknown; statement.parts.len()],
            statement,
            watchers: None,
            reason: None,
            next: 0,
            wanderer: None,
        };
        case.wanderer =
            (case.states.len() > MANY_PARTS && net.aspects().is_empty()).then(Wanderer::default);
        let (all, none) = (Vec::from_iter(0..case.states.len()), Trace::default());
        case.note_run(net, answer.witness().unwrap_or(&none), &all, meter)?;
        // The engines have had their chance to find that one run.
        if matches!(
            case.statement.parts[..],
            [Part::Path(..) | Part::Counterexample(_) | Part::Unbounded(_)]
        ) && case.states[0] == State::Unknown
        {
            case.states[0] = State::Lost;
        }
        Ok(case)
    }

    fn watchers(&self, net: &Net) -> Lists<usize> {
        let mut pairs = Vec::new();
        for (number, part) in self.statement.parts.iter().enumerate() {
            let mut note = |node: &Node| match node {
                Node::AtMost(sum, _) => {
                    pairs.extend(sum.terms().iter().map(|term| (term.0.index(), number)))
                }
                Node::Enabled(some) => {
                    let kinds = [ArcKind::Input, ArcKind::Read, ArcKind::Inhibitor];
                    let arcs = some
                        .iter()
                        .flat_map(|&one| kinds.map(|kind| net.arcs(one, kind)));
                    pairs.extend(arcs.flatten().map(|arc| (arc.place.index(), number)));
                }
                _ => {}
            };
            goal_of(part)
                .into_iter()
                .for_each(|goal| goal.for_each_node(&mut note));
        }
        pairs.sort_unstable();
        pairs.dedup();
        Lists::grouped(net.place_count(), pairs)
    }

    /// Keeps the run if it shows something new. It was found for the parts `aimed` at, but where
    /// there are many goals it meets others on its way.
    fn note_run(&mut self, net: &Net, trace: &Trace, aimed: &[usize], meter: &Meter) -> Result<()> {
        let is_wide = self.states.len() > MANY_PARTS;
        if is_wide && self.watchers.is_none() {
            self.watchers = Some(self.watchers(net));
        }
        let (mut state, mut marks, end) = (net.initial_state(), Vec::new(), trace.steps().len());
        let mut due = if is_wide { aimed.to_vec() } else { Vec::new() };
        for position in 0..=end {
            due.extend(aimed.iter().filter(|_| position == end));
            for part in due.drain(..) {
                let kind = &self.statement.parts[part];
                let Some(goal) = goal_of(kind).filter(|_| self.states[part] == State::Unknown)
                else {
                    continue;
                };
                meter.spend(goal.size())?;
                match (goal.holds(net, &state), kind) {
                    (false, _) => {}
                    (true, Part::Never(_)) => self.states[part] = State::Lost,
                    (true, _) => {
                        self.states[part] = State::Shown;
                        marks.push((position, part));
                    }
                }
            }
            if let Some(&step) = trace.steps().get(position) {
                meter.tick()?;
                net.step(step, &mut state)?;
                let changed = net.effects(step).iter().filter(|effect| effect.changes());
                if let Some(watchers) = &self.watchers {
                    changed.for_each(|effect| due.extend(&watchers[effect.place.index()]));
                }
            }
        }
        let mut kept = Trace::new(trace.steps()[..marks.last().map_or(0, |mark| mark.0)].to_vec());
        for &part in aimed {
            let kind = &self.statement.parts[part];
            if matches!(
                kind,
                Part::Path(..) | Part::Counterexample(_) | Part::Unbounded(_)
            ) {
                let run = Replay::new(net, trace, meter);
                match run.and_then(|run| run.shows(&self.statement, &[(end, part)])) {
                    Err(error) if matches!(error.kind(), ErrorKind::Stopped(_)) => {
                        return Err(error);
                    }
                    Err(_) => continue,
                    Ok(()) => self.states[part] = State::Shown,
                }
                marks.push((end, part));
                // A loop without steps says no more than that the run ends dead.
                kept = match trace.loop_start() {
                    Some(start) if start < end => trace.clone(),
                    _ => Trace::new(trace.steps().to_vec()),
                };
            }
        }
        if !marks.is_empty() {
            meter.charge(size_of_val(kept.steps()) + size_of_val(&marks[..]))?;
            self.claim.evidence.push(Evidence::Run(kept, marks));
        }
        Ok(())
    }

    /// The open parts that could still help, each with whether the verdict implies it.
    fn wanted(&self) -> Vec<(usize, bool)> {
        let is =
            |states: fn(State) -> bool| self.statement.values(|part| states(self.states[part]));
        let possible = is(|state| state != State::Lost);
        let settled = is(|state| matches!(state, State::Shown | State::Believed(Some(_))));
        let (mut waiting, mut wanted) = (vec![(self.states.len() - 1, true)], Vec::new());
        while let Some((part, is_implied)) = waiting.pop() {
            match &self.statement.parts[part] {
                _ if settled[part] || !possible[part] => {}
                Part::All(parts) => waiting.extend(parts.iter().map(|&part| (part, is_implied))),
                Part::Any(parts) => waiting.extend(parts.iter().map(|&part| (part, false))),
                _ => wanted.push((part, is_implied)),
            }
        }
        wanted.sort_unstable();
        wanted
    }

    fn prove(&mut self, part: usize, provers: &mut Provers<'_>) {
        let goal = goal_of(&self.statement.parts[part]).cloned();
        self.states[part] = State::Believed(goal.map(|goal| provers.add(goal)));
    }

    /// Hands goals to the provers, and takes what they have found. Gives the claim once it is
    /// checked, or the reason once there cannot be one.
    pub(super) fn review(
        &mut self,
        net: &Net,
        provers: &mut Provers<'_>,
        meter: &Meter,
    ) -> Option<Result<Claim, Reason>> {
        for (part, state) in self.states.iter_mut().enumerate() {
            let State::Believed(Some(goal)) = *state else {
                continue;
            };
            match provers.outcome(goal) {
                Some(&Ok(proof)) => {
                    *state = State::Shown;
                    self.claim.evidence.push(Evidence::Never { part, proof });
                }
                Some(Err(reason)) => (*state, self.reason) = (State::Lost, Some(reason.clone())),
                None => {}
            }
        }
        // Of several goals that would each do, one at a time is enough.
        for (part, is_implied) in self.wanted() {
            if is_implied && matches!(self.statement.parts[part], Part::Never(_)) {
                self.prove(part, provers);
            }
        }
        while let Some((part, _)) = (self.wanted().into_iter())
            .find(|&(part, _)| self.states[part] == State::Believed(None))
        {
            self.prove(part, provers);
        }
        if self
            .statement
            .follows_from(|part| self.states[part] == State::Shown)
        {
            let checked = self.claim.check_runs(net, &self.statement, meter);
            return Some(checked.map(|()| self.claim.clone()).map_err(Reason::from));
        }
        let is_possible = self
            .statement
            .follows_from(|part| self.states[part] != State::Lost);
        let no_run =
            || Reason::Unsupported("no single run is known to show this verdict".to_owned());
        (!is_possible).then(|| Err(self.reason.take().unwrap_or_else(no_run)))
    }

    /// Questions for the engines about some parts that are open, each with its part.
    pub(super) fn questions(&self, most: usize) -> Vec<(usize, Property)> {
        let mut wanted = self.wanted();
        let passed = wanted.partition_point(|&(part, _)| part < self.next);
        wanted.rotate_left(passed);
        let ask = |(part, _): (usize, bool)| {
            let property = match &self.statement.parts[part] {
                Part::Reach(goal) | Part::Never(goal) => Property::reachable(goal.clone()),
                Part::Path(formula, _) => Property::holds(formula.clone()),
                Part::Counterexample(formula) => Property::ltl(Ltl(formula.clone())),
                Part::Unbounded(_) | Part::All(_) | Part::Any(_) => return None,
            };
            Some((part, property))
        };
        wanted.into_iter().filter_map(ask).take(most).collect()
    }

    /// Tries a random run, unless the last two met no goal. That is far cheaper than questions.
    pub(super) fn wander(&mut self, net: &Net, meter: &Meter) -> bool {
        let Some(mut wanderer) = self.wanderer.take().filter(|_| !self.wanted().is_empty()) else {
            return false;
        };
        let open = |states: &[State]| {
            states
                .iter()
                .filter(|&&state| state == State::Unknown)
                .count()
        };
        let before = open(&self.states);
        // What fails here fails again with the questions, which give the reason.
        let noted = wanderer
            .run(net, meter)
            .and_then(|run| self.note_run(net, &run, &[], meter));
        wanderer.idle_runs = if open(&self.states) < before {
            0
        } else {
            wanderer.idle_runs + 1
        };
        self.wanderer = (noted.is_ok() && wanderer.idle_runs < 2).then_some(wanderer);
        true
    }

    /// Takes an engine's answer to one of the [`Self::questions`]. Tells whether that is news.
    pub(super) fn note_answer(
        &mut self,
        net: &Net,
        part: usize,
        answer: &Answer,
        was_cut_short: bool,
        meter: &Meter,
    ) -> bool {
        self.next = part + 1;
        if self.states[part] != State::Unknown {
            return true;
        }
        let run = answer.witness();
        match (answer.verdict(), &self.statement.parts[part]) {
            (Verdict::Unknown(Reason::Stopped(Stop::Time)), _) => return false,
            (Verdict::True, Part::Reach(_)) if run.is_none() && was_cut_short => return false,
            (Verdict::Unknown(reason), _) => self.reason = Some(reason.clone()),
            (Verdict::False, Part::Never(_)) => self.states[part] = State::Believed(None),
            _ => {
                if let Err(error) =
                    self.note_run(net, run.unwrap_or(&Trace::default()), &[part], meter)
                {
                    self.reason = Some(error.into());
                }
            }
        }
        if self.states[part] == State::Unknown {
            self.states[part] = State::Lost;
        }
        true
    }
}
