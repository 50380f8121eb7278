//! Builds a merged process without its prefix, after Khomenko and Mokhov (Petri Nets 2011).
//!
//! The solver looks for a history of an event that the process lacks, and then for a smaller run to
//! the same marking. If there is none, the event joins. Otherwise a [`Lesson`] rules that history
//! out. When no history is left, the process holds a least run to each marking, as no lesson rules
//! out a part of one. That includes the least run to a second token, which is looked for last.

use super::Nodes;
use super::lessons::{Ending, Lesson, require_below};
use crate::TransitionId;
use crate::base::{Meter, Stop};
use crate::engines::unfold::EventId;
use crate::engines::unfold::build::Halt;
use crate::engines::unfold::sat::{Found, Session, Users};
use crate::solve::{FALSE, Literal};
use crate::structure::size_of_net;

/// For each byte of the process, the work that a round with new events spends on one more question.
const PATIENCE: usize = 8;

#[derive(Default)]
pub(super) struct Direct {
    lessons: Vec<Lesson>,
    round: Option<Round>,
    histories: u64,
}

/// The questions on the events that the process had at one time.
struct Round {
    session: Session,
    users: Users,
    /// For the solver's memory.
    meter: Meter,
    /// By rule, whether it fires after the run, all of which has to precede it.
    chosen: Vec<Literal>,
    extends: Literal,
    has_news: bool,
    stage: Stage,
}

enum Stage {
    Seeking,
    Comparing(Candidate),
    /// By rule, whether it can put a second token in a place after the run, and whether any can.
    Doubting(Vec<Literal>, Literal),
}

/// A history of an event that the process lacks.
struct Candidate {
    rule: u32,
    /// What fires before the event.
    events: Vec<EventId>,
    signature: Vec<u32>,
    /// The assumptions that ask for a smaller run. The last are tried first.
    questions: Vec<Vec<Literal>>,
    variables: Vec<Literal>,
}

impl Direct {
    /// Whether the process was completed before the slice or `work` ended.
    pub(super) fn advance(
        &mut self,
        nodes: &mut Nodes,
        work: &mut usize,
        meter: &Meter,
    ) -> Result<bool, Halt> {
        loop {
            let mut round = match self.round.take() {
                Some(round) => round,
                None => {
                    let taught = self.lessons.len() * nodes.net.place_count();
                    *work = work.saturating_sub(nodes.bytes() + size_of_net(&nodes.net) + taught);
                    Round::new(nodes, &self.lessons, meter)?
                }
            };
            if self.step(&mut round, nodes, work, meter)? {
                self.round = Some(round);
            } else if !round.has_news {
                return Ok(true);
            }
            if *work == 0 || meter.slice_is_over() {
                return Ok(false);
            }
        }
    }

    /// Puts one question to the solver, and tells whether the round goes on.
    fn step(
        &mut self,
        round: &mut Round,
        nodes: &mut Nodes,
        work: &mut usize,
        meter: &Meter,
    ) -> Result<bool, Halt> {
        let assumptions = match &round.stage {
            Stage::Seeking => vec![round.extends],
            Stage::Comparing(candidate) => candidate.questions.last().cloned().unwrap_or_default(),
            Stage::Doubting(_, any) => vec![-round.extends, *any],
        };
        // The next round will ask the same of more events, so a hard proof can wait for the last.
        let can_wait = round.has_news && !matches!(round.stage, Stage::Comparing(_));
        let allowed = if can_wait {
            PATIENCE * nodes.bytes()
        } else {
            *work
        };
        let mut left = allowed;
        let found: Found = round.session.solve(&assumptions, &mut left, &round.meter)?;
        *work = work.saturating_sub(allowed - left);
        let Some(run) = found.or((can_wait && left == 0).then_some(None)) else {
            return Ok(true);
        };
        match (std::mem::replace(&mut round.stage, Stage::Seeking), run) {
            (Stage::Seeking, Some(events)) => {
                self.histories += 1;
                meter.count("histories", self.histories)?;
                round.stage = Stage::Comparing(round.candidate(events, nodes)?);
            }
            (Stage::Seeking, None) => round.stage = round.doubt(nodes)?,
            (Stage::Comparing(mut candidate), None) if candidate.questions.len() > 1 => {
                candidate.questions.pop();
                round.stage = Stage::Comparing(candidate);
            }
            (Stage::Comparing(candidate), smaller) => {
                self.settle(&candidate, smaller, round, nodes, meter)?;
            }
            (Stage::Doubting(doubles, _), Some(events)) => {
                return Err(second_token(&events, round.which(&doubles), nodes));
            }
            (Stage::Doubting(..), None) => return Ok(false),
        }
        Ok(true)
    }

    /// Adds the candidate's event, as a cut-off if there is a `smaller` run.
    fn settle(
        &mut self,
        candidate: &Candidate,
        smaller: Option<Vec<EventId>>,
        round: &mut Round,
        nodes: &mut Nodes,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let chosen = round.chosen[candidate.rule as usize];
        let sat = &mut round.session.encoder.sat;
        for &variable in &candidate.variables {
            sat.add(&[-variable], &round.meter)?;
        }
        let event = nodes.add(&candidate.signature, smaller.is_some(), meter)?;
        let Some(smaller) = smaller else {
            round.has_news = true;
            return round.exclude(event, nodes);
        };
        let runs = [&candidate.events[..], &smaller];
        let lesson = Lesson::new(candidate.rule, runs, nodes, &round.session, meter)?;
        lesson.teach(
            chosen,
            nodes,
            &round.users,
            &mut round.session,
            &round.meter,
        )?;
        meter.push(&mut self.lessons, lesson)
    }
}

impl Round {
    fn new(nodes: &Nodes, lessons: &[Lesson], meter: &Meter) -> Result<Self, Stop> {
        let meter = meter.scoped();
        let users = Users::of(nodes, &meter)?;
        let mut round = Self {
            session: Session::of_merged(nodes, &users, &meter)?,
            users,
            meter,
            chosen: Vec::new(),
            extends: FALSE,
            has_news: false,
            stage: Stage::Seeking,
        };
        round.choose_a_rule(nodes)?;
        round.require_a_history(nodes)?;
        for event in nodes.kept() {
            round.exclude(event, nodes)?;
        }
        for lesson in lessons {
            let chosen = round.chosen[lesson.rule as usize];
            lesson.teach(
                chosen,
                nodes,
                &round.users,
                &mut round.session,
                &round.meter,
            )?;
        }
        Ok(round)
    }

    fn choose_a_rule(&mut self, nodes: &Nodes) -> Result<(), Stop> {
        let (encoder, meter) = (&mut self.session.encoder, &self.meter);
        for rule in 0..nodes.rules.start() {
            let chosen = match can_fire(rule, nodes) {
                true => encoder.sat.fresh()?,
                false => FALSE,
            };
            for &place in nodes.rules.needs(rule) {
                let marked = encoder.marked(place);
                encoder.sat.add(&[-chosen, marked], meter)?;
            }
            meter.push(&mut self.chosen, chosen)?;
        }
        let choices = self
            .chosen
            .iter()
            .copied()
            .filter(|&chosen| chosen != FALSE);
        self.extends = encoder.sat.at_most_one(choices.collect(), meter)?;
        Ok(())
    }

    /// Gives each event of the run a successor. As there is no cycle, all lead to the chosen rule.
    fn require_a_history(&mut self, nodes: &Nodes) -> Result<(), Stop> {
        let (encoder, meter) = (&mut self.session.encoder, &self.meter);
        let mut any_chosen = |by_place: &[u32]| {
            let chosen = by_place.iter().map(|&rule| self.chosen[rule as usize]);
            encoder.sat.any(chosen.collect(), meter)
        };
        let needed = nodes.rules.users.iter().map(&mut any_chosen);
        let needed = needed.collect::<Result<Vec<_>, _>>()?;
        let taken = nodes.rules.consumers.iter().map(&mut any_chosen);
        let taken = taken.collect::<Result<Vec<_>, _>>()?;
        for event in nodes.kept() {
            let mut clause = vec![-self.extends, -encoder.occurs(event)];
            for &output in nodes.postset(event) {
                let readers = self.users.readers[output.index()].iter();
                clause.extend(readers.map(|&reader| encoder.occurs(reader)));
                clause.extend([
                    encoder.consumed(output, nodes),
                    needed[nodes.place(output) as usize],
                ]);
            }
            for &read in nodes.context(event) {
                clause.extend([
                    encoder.consumed(read, nodes),
                    taken[nodes.place(read) as usize],
                ]);
            }
            encoder.sat.add(&clause, meter)?;
        }
        Ok(())
    }

    /// Forbids the histories of an event that the process has.
    fn exclude(&mut self, event: EventId, nodes: &Nodes) -> Result<(), Stop> {
        let encoder = &mut self.session.encoder;
        let needs = nodes.needs(event).iter().map(|&need| (need, 0));
        let outputs = nodes.postset(event).iter().map(|&output| (output, 1));
        let mut clause = vec![-self.chosen[nodes.rule(event) as usize]];
        for (condition, produced) in needs.chain(outputs) {
            let (place, depth) = (nodes.place(condition), nodes.depth(condition) - produced);
            clause.extend([
                -encoder.reaches(place, depth),
                encoder.reaches(place, depth + 1),
            ]);
        }
        encoder.sat.add(&clause, &self.meter)
    }

    /// The rule whose literal holds in the last model.
    fn which(&self, by_rule: &[Literal]) -> u32 {
        let holds = |&literal: &Literal| self.session.encoder.sat.holds(literal);
        by_rule.iter().position(holds).unwrap_or_default() as u32
    }

    fn candidate(&mut self, events: Vec<EventId>, nodes: &Nodes) -> Result<Candidate, Halt> {
        let (rule, rules) = (self.which(&self.chosen), &nodes.rules);
        let mut ending = Ending::of(&events, nodes);
        if rules.overflows(rule) || filled(rule, nodes).any(|place| ending.marked[place as usize]) {
            return Err(second_token(&events, rule, nodes));
        }
        let mut signature = vec![rule];
        signature.extend(
            rules
                .needs(rule)
                .iter()
                .map(|&place| ending.depths[place as usize]),
        );
        ending.fire(rule, nodes);
        signature.extend(
            rules
                .outputs(rule)
                .iter()
                .map(|&place| ending.depths[place as usize]),
        );

        let is_smaller = self.session.encoder.sat.fresh()?;
        let bounds = ending.depths.iter().copied().map(Some);
        let variables = require_below(&mut self.session, is_smaller, bounds, FALSE, &self.meter)?;
        let mut anywhere = vec![-self.extends, is_smaller];
        anywhere.extend(ending.marking(&self.session));
        // A run of the same events differs least, and so gives the widest lesson.
        let mut unused = vec![true; nodes.events().len()];
        events
            .iter()
            .for_each(|event| unused[event.index()] = false);
        let unused = nodes
            .events()
            .zip(&self.session.encoder.occurs)
            .filter(|(event, _)| unused[event.index()]);
        let unused = unused.filter_map(|(_, &occurs)| (occurs != FALSE).then_some(-occurs));
        let within = unused.chain(anywhere.iter().copied()).collect();
        Ok(Candidate {
            rule,
            events,
            signature,
            questions: vec![anywhere, within],
            variables,
        })
    }

    /// Asks for a second token in any place that no invariant shows to be safe.
    fn doubt(&mut self, nodes: &Nodes) -> Result<Stage, Stop> {
        let (encoder, meter) = (&mut self.session.encoder, &self.meter);
        let (is_safe, mut doubles) = (&nodes.invariants(meter)?.is_safe, Vec::new());
        for rule in 0..nodes.rules.start() {
            let doubtful = filled(rule, nodes).filter(|&place| !is_safe[place as usize]);
            let crowded = doubtful.map(|place| encoder.marked(place)).collect();
            let needs = nodes.rules.needs(rule).iter();
            let mut parts = Vec::from_iter(needs.map(|&place| encoder.marked(place)));
            if !can_fire(rule, nodes) {
                parts.push(FALSE);
            } else if !nodes.rules.overflows(rule) {
                parts.push(encoder.sat.any(crowded, meter)?);
            }
            doubles.push(encoder.sat.all(parts, meter)?);
        }
        let any = encoder.sat.any(doubles.clone(), meter)?;
        Ok(Stage::Doubting(doubles, any))
    }
}

/// Whether one token in a place is enough for the rule.
fn can_fire(rule: u32, nodes: &Nodes) -> bool {
    let effects = nodes.net.effects(TransitionId::new(rule as usize));
    effects.iter().all(|effect| effect.at_least <= 1)
}

/// The outputs that are not inputs too.
fn filled(rule: u32, nodes: &Nodes) -> impl Iterator<Item = u32> {
    let (inputs, outputs) = (nodes.rules.inputs(rule), nodes.rules.outputs(rule));
    (outputs.iter().copied()).filter(|place| inputs.binary_search(place).is_err())
}

fn second_token(events: &[EventId], last: u32, nodes: &Nodes) -> Halt {
    let rules = events
        .iter()
        .map(|&event| nodes.rule(event))
        .chain([last, last]);
    Halt::SecondToken(rules.map(|rule| TransitionId::new(rule as usize)).collect())
}
