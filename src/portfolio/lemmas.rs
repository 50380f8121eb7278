//! Simplifies temporal formulas by proving that parts of them never change their value.
//!
//! Each such claim comes down to a predicate being out of reach. Quick walks refute most of them,
//! and the engines get the rest as questions of reachability.

use std::time::{Duration, Instant};

use super::Checker;
use super::claims::{Claims, Status};
use super::team::Portfolio;
use crate::Result;
use crate::base::Meter;
use crate::engines::guided::Scout;
use crate::engines::{Engine, Flow, Run, Scope, Sink};
use crate::logic::{Formula, Ltl, Property, Question, Technique};
use crate::net::Net;

/// How long the first batch runs before others may take its place.
const FIRST_PATIENCE: Duration = Duration::from_millis(30);
/// Until batches get this long, they have only the cheap claims and the engines that share a net.
const QUICK: Duration = Duration::from_millis(160);
/// The most predicates that the engines get together.
const BATCH: usize = 96;

pub(super) struct Lemmas {
    checker: Checker,
    has_rewritten: bool,
    claims: Option<Claims>,
    /// For each property: the wording that was last looked at, and the goals that would help it.
    seen: Vec<Option<(Property, Vec<Formula>)>>,
    scout: Option<Scout>,
    batch: Option<Batch>,
    patience: Duration,
}

struct Batch {
    goals: Vec<Formula>,
    portfolio: Portfolio,
    meter: Meter,
    spent: Duration,
}

impl Run for Lemmas {
    fn advance(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        // Rewriting is quick, and may leave nothing to prove.
        if !std::mem::replace(&mut self.has_rewritten, true) {
            for position in 0..self.seen.len() {
                meter.poll()?;
                if let Some(property) = sink.wording(position)
                    && let Question::Holds(formula) = property.question()
                {
                    let simpler = Property::holds(formula.simplified(&self.checker.net));
                    sink.reword(position, simpler.named(property.name()), Technique::LEMMAS);
                }
            }
            return Ok(Flow::Paused);
        }
        let made = || Claims::new(&self.checker, meter);
        let mut claims = self.claims.take().map_or_else(made, Ok)?;
        let flow = self.work(&mut claims, sink, meter);
        self.claims = Some(claims);
        flow
    }
}

impl Lemmas {
    pub(super) fn apply_to(net: &Net, property: &Property) -> bool {
        property.is_branching(net) || property.as_ltl().is_some()
    }

    pub(super) fn new(checker: &Checker, properties: usize) -> Self {
        // An engine that lists the whole state space can just as well answer the formulas.
        let engines = checker.engines.iter().copied();
        Self {
            checker: Checker {
                threads: 1,
                engines: engines
                    .filter(|engine| !matches!(engine.name(), "explicit" | "symbolic"))
                    .collect(),
                is_nested: true,
                ..checker.clone()
            },
            has_rewritten: false,
            claims: None,
            seen: vec![None; properties],
            scout: None,
            batch: None,
            patience: FIRST_PATIENCE,
        }
    }

    fn work(&mut self, claims: &mut Claims, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        let (mut wanted, mut has_reworded) = (Vec::new(), false);
        for position in 0..self.seen.len() {
            let is_ours = |latest: &Property| {
                sink.is_open(position) && Self::apply_to(&self.checker.net, latest)
            };
            let Some(property) = &sink.wording(position).filter(is_ours) else {
                continue;
            };
            let is_current = |(wording, goals): &(Property, Vec<Formula>)| {
                wording == property && goals.iter().all(|goal| !claims.is_settled(goal))
            };
            if !self.seen[position].as_ref().is_some_and(is_current) {
                let (simpler, goals) = self.simplify(claims, property, meter)?;
                if simpler != *property {
                    sink.reword(position, simpler, Technique::LEMMAS);
                    has_reworded = true;
                }
                self.seen[position] = Some((property.clone(), goals));
                meter.poll()?;
                if meter.slice_is_over() {
                    return Ok(Flow::Paused);
                }
            }
            wanted.extend(self.seen[position].iter().flat_map(|seen| seen.1.clone()));
        }
        // New wordings have fewer claims.
        if has_reworded && self.scout.is_none() && self.batch.is_none() {
            return Ok(Flow::Paused);
        }
        let wanted = claims.in_order(wanted);
        let is_new = |goal: &&Formula| claims.status(goal) == Status::New;
        let new: Vec<_> = wanted.iter().filter(is_new).cloned().collect();
        if self.scout.is_none() && !new.is_empty() {
            self.scout = Some(Scout::new(
                &self.checker.net,
                new,
                &self.checker.knowledge,
                meter,
            )?);
        }
        if let Some(scout) = &mut self.scout {
            if let Some(outcomes) = scout.advance()? {
                for (goal, is_met) in outcomes {
                    claims.learn(
                        goal,
                        if is_met {
                            Status::Reached
                        } else {
                            Status::Unmet(0)
                        },
                    );
                }
                (self.scout, claims.has_scouted) = (None, true);
                self.seen.fill(None);
            }
            return Ok(Flow::Paused);
        }
        Ok(self.ask(claims, wanted, meter))
    }

    fn simplify(
        &self,
        claims: &mut Claims,
        property: &Property,
        meter: &Meter,
    ) -> Result<(Property, Vec<Formula>)> {
        let (net, mut goals) = (&self.checker.net, Vec::new());
        let simpler = match property.question() {
            Question::Holds(formula) => {
                let formula = claims.apply(&formula.simplified(net), &mut goals, meter)?;
                Property::holds(formula.simplified(net))
            }
            Question::Ltl(formula) => match claims.apply(&formula.0, &mut goals, meter)? {
                same if same == formula.0 => property.clone(),
                other => Ltl(other).simplest(net, self.checker.witnesses, meter),
            },
            _ => property.clone(),
        };
        Ok((simpler.named(property.name()), goals))
    }

    /// Gives the engines a slice for the `wanted` goals, of which the first are the most promising.
    fn ask(&mut self, claims: &mut Claims, mut wanted: Vec<Formula>, meter: &Meter) -> Flow {
        wanted.retain(|goal| matches!(claims.status(goal), Status::Unmet(_)));
        if let Some(batch) = &self.batch {
            let open: Vec<_> = batch
                .portfolio
                .board
                .open()
                .map(|(at, _)| &batch.goals[at])
                .collect();
            let useful = open.iter().filter(|goal| wanted.contains(goal)).count();
            let is_stale = 2 * useful <= open.len() || useful < wanted.len() || !claims.is_thorough;
            if useful == 0 || is_stale && batch.spent >= self.patience {
                open.into_iter().for_each(|goal| claims.postpone(goal));
                self.patience += if useful > 0 {
                    batch.spent
                } else {
                    Duration::ZERO
                };
                self.batch = None;
                // Claims that others would imply get their turn once those have proved hard.
                if !claims.is_thorough && useful > 0 {
                    claims.is_thorough = self.patience >= QUICK;
                    self.seen.fill(None);
                }
                return Flow::Paused;
            }
        } else if wanted.is_empty() {
            self.seen.fill(None);
            claims.has_scouted = true;
            let was_thorough = std::mem::replace(&mut claims.is_thorough, true);
            self.patience = self.patience.max(QUICK);
            return if was_thorough {
                Flow::Finished
            } else {
                Flow::Paused
            };
        }
        let batch = self.batch.get_or_insert_with(|| {
            wanted.truncate(BATCH);
            let questions: Vec<_> = wanted.iter().cloned().map(Property::reachable).collect();
            let (mut checker, meter) = (self.checker.clone().witnesses(false), meter.scoped());
            // Reducing the net for each goal pays only once the easy ones are gone.
            let shares_a_net = |engine: &Engine| {
                engine
                    .row()
                    .plans
                    .iter()
                    .any(|plan| plan.scope == Scope::Reduced)
            };
            if self.patience < QUICK && checker.engines.iter().any(shares_a_net) {
                checker.engines.retain(shares_a_net);
            }
            Batch {
                portfolio: Portfolio::new(&checker, &questions, &meter),
                goals: wanted,
                meter,
                spent: Duration::ZERO,
            }
        });
        let (start, mut flow) = (Instant::now(), Flow::Paused);
        while flow == Flow::Paused && meter.poll().is_ok() {
            flow = batch.portfolio.take_turn(&batch.meter);
            if meter.slice_is_over() {
                break;
            }
        }
        batch.spent += start.elapsed();
        for (at, answer) in batch.portfolio.board.take_news() {
            let is_met = answer.verdict().to_bool() == Some(true);
            let status = if is_met {
                Status::Reached
            } else {
                Status::Unreachable
            };
            claims.learn(batch.goals[at].clone(), status);
        }
        if flow == Flow::Finished {
            // Only the whole team may give a goal up.
            for goal in batch.goals.drain(..).filter(|_| self.patience >= QUICK) {
                claims.learn(goal, Status::Abandoned);
            }
            self.patience = self.patience.max(QUICK);
            self.batch = None;
        }
        Flow::Paused
    }
}
