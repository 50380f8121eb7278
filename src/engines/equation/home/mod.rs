//! Proves that the initial marking can always be reached again, however many tokens there are.
//!
//! It collects [shortcuts](shortcut) until every other solution of the state equation has one. The
//! net is then live if each transition can fire once, and what is reachable stays so.

mod shortcut;

use super::prover::{Prover, Turn};
use super::query::Query;
use super::system::System;
use crate::base::{Meter, Stop};
use crate::engines::walks::Seeker;
use crate::engines::{Flow, Plan, Row, Run, Scope, Sink, Task};
use crate::logic::{Answer, Formula, Goals, Node, Paths, Property, Question, Reason, Technique};
use crate::net::{ArcKind, MAX_TOKENS, Net};
use crate::structure::size_of_net;
use crate::{Error, Result};
use shortcut::Shortcuts;

pub(crate) const ROW: Row = Row {
    name: "home",
    summary: "Show that every marking leads back to the initial one",
    accepts,
    start: |task| {
        Box::new(HomeRun {
            stage: Stage::Starting,
            open: (0..task.properties.len()).collect(),
            task,
        })
    },
    count: None,
    plans: &[
        Plan::new(Scope::Reduced, 4).only(|_, property| *property.question() == Question::Live),
        Plan::new(Scope::Original, 2).only(|_, property| *property.question() != Question::Live),
    ],
};

const TECHNIQUE: Technique = Technique::HOME_MARKING;
/// Walks give up after this many passes over the net with no news.
const PATIENCE: usize = 2048;

fn accepts(net: &Net, property: &Property) -> Result<()> {
    let is_known = match property.question() {
        Question::Live | Question::Reversible => true,
        Question::Holds(formula) => !nested_searches(formula).is_empty(),
        _ => false,
    };
    let why = "this engine shows reversibility, liveness and what follows for a nested EF or AG, on nets with no reset arc";
    (is_known && net.arc_count(ArcKind::Reset) == 0)
        .then_some(())
        .ok_or_else(|| Error::unsupported(why))
}

/// The formula with each search for a predicate that stands under a temporal operator replaced, if
/// `is_reached` says that its goal is reachable.
fn with_reached(formula: &Formula, is_reached: &mut dyn FnMut(Formula) -> bool) -> Formula {
    formula.substitute(&mut |outer| {
        let mut is_nested = false;
        let inner =
            &mut |part: &Formula| match (std::mem::replace(&mut is_nested, true), part.node()) {
                (true, Node::Finally(Paths::Some, goal)) if !goal.is_temporal() => {
                    is_reached(goal.clone()).then(|| Formula::constant(true))
                }
                (true, Node::Globally(Paths::All, kept)) if !kept.is_temporal() => {
                    is_reached(!kept.clone()).then(|| Formula::constant(false))
                }
                _ => None,
            };
        outer
            .node()
            .is_quantified()
            .then(|| outer.substitute(inner))
    })
}

fn nested_searches(formula: &Formula) -> Vec<Formula> {
    let mut goals = Vec::new();
    let _ = with_reached(formula, &mut |goal| {
        goals.push(goal);
        false
    });
    goals
}

struct HomeRun {
    task: Task,
    /// The positions of the properties that are left.
    open: Vec<usize>,
    stage: Stage,
}

enum Stage {
    Starting,
    Proving(Box<Proof>),
    /// The net is reversible, and walks look for what is reachable.
    Walking(Option<Box<Walks>>),
}

struct Proof {
    prover: Prover,
    paused: Option<Query>,
    shortcuts: Shortcuts,
    /// That a marking is not the initial one, and that no single step leads nearer.
    stuck: Formula,
    allowance: usize,
}

impl Proof {
    fn new(net: &Net, meter: &Meter) -> Result<Self> {
        let shortcuts = Shortcuts::new(net, meter)?;
        Ok(Self {
            prover: Prover::new(net),
            paused: None,
            stuck: !Formula::any(shortcuts.single_steps().chain([Formula::initial(net)])),
            shortcuts,
            allowance: 256 + size_of_net(net),
        })
    }

    /// Whether the proof is complete, unless the slice ends first.
    fn advance(&mut self, meter: &Meter) -> Result<Option<bool>> {
        let mut work = usize::MAX;
        let mut turn = Turn {
            prover: &mut self.prover,
            paused: &mut self.paused,
            work: &mut work,
            meter,
            has_begun: false,
            gained: 0,
        };
        turn.ask(&self.stuck, |query, system, work, meter| {
            while let Some(solution) = query.solution(system, work, meter)? {
                let Some(marking) = solution.map(|_| marking_of(system)) else {
                    return Ok(Some(true));
                };
                let Some(marking) = marking.filter(|_| self.allowance > 0) else {
                    return Ok(Some(false));
                };
                let Some(shortcut) = self.shortcuts.from(&marking, meter)? else {
                    return Ok(Some(false));
                };
                self.allowance -= 1;
                query.require_also(&!shortcut, system, meter)?;
                if meter.slice_is_over() {
                    break;
                }
            }
            Ok(None)
        })
    }
}

fn marking_of(system: &System) -> Option<Vec<u64>> {
    let tokens = |place| match system.tokens(place) {
        (tokens, true) => u64::try_from(tokens)
            .ok()
            .filter(|&tokens| tokens <= MAX_TOKENS),
        (_, false) => None,
    };
    system.net.places().map(tokens).collect()
}

/// Looks for the goals of the formulas, and for a marking that enables each transition.
struct Walks {
    seeker: Seeker,
    goals: Vec<Formula>,
    transitions: Option<Goals>,
    /// What the seeker is charged to.
    meter: Meter,
}

impl Walks {
    /// Whether it has met a goal or all the transitions, unless the slice ends first.
    fn advance(&mut self, net: &Net) -> Result<Option<bool>, Stop> {
        let Self { seeker, goals, .. } = self;
        let most_tokens = net
            .initial_marking()
            .iter()
            .max()
            .map_or(0, |&most| most.min(1 << 20));
        let patience = PATIENCE * (64 + size_of_net(net) + most_tokens as usize / 4);
        let has_met_all =
            |seeker: &Seeker| self.transitions.iter().any(|all| seeker.has_met_all(all));
        while !(0..goals.len()).any(|goal| seeker.holds(goal)) && !has_met_all(seeker) {
            if seeker.work() > patience {
                return Ok(Some(false));
            }
            if self.meter.slice_is_over() {
                return Ok(None);
            }
            if seeker.needs_quest() {
                let goal = match &self.transitions {
                    Some(all) if goals.is_empty() || seeker.toss() => seeker.next_goal(all),
                    _ => goals.get(seeker.work() % goals.len().max(1)).cloned(),
                };
                seeker.begin_quest(goal.as_ref(), &self.meter)?;
            }
            seeker.step(&self.meter)?;
        }
        Ok(Some(true))
    }
}

impl HomeRun {
    /// Reports what follows from the `walks` so far, and sets up those for what is left.
    fn conclude(
        &mut self,
        walks: Option<&Walks>,
        sink: &mut dyn Sink,
        meter: &Meter,
    ) -> Result<Option<Box<Walks>>> {
        let Task {
            net, properties, ..
        } = &mut self.task;
        let (mut goals, mut transitions) = (Vec::new(), None);
        let has_fired_all = walks.is_some_and(|walks| {
            (walks.transitions.iter()).any(|all| walks.seeker.has_met_all(all))
        });
        let is_reached =
            &mut |goal: Formula| walks.is_some_and(|walks| goal.holds(net, walks.seeker.marking()));
        self.open.retain(|&position| {
            let property = sink
                .wording(position)
                .unwrap_or_else(|| properties[position].clone());
            let holds = match property.question() {
                _ if !sink.is_open(position) => return false,
                Question::Holds(formula) => {
                    let simpler = with_reached(formula, is_reached);
                    goals.extend(nested_searches(&simpler));
                    properties[position] = Property::holds(simpler).named(property.name());
                    if properties[position] != property {
                        sink.reword(position, properties[position].clone(), TECHNIQUE);
                    }
                    let settled = properties[position].screen(net);
                    settled.and_then(|answer| answer.verdict().to_bool())
                }
                Question::Live if !has_fired_all => {
                    transitions = Goals::of(net, &Question::QuasiLive);
                    None
                }
                _ => Some(true),
            };
            holds
                .inspect(|&holds| sink.report(position, Answer::decided(holds, TECHNIQUE)))
                .is_none()
        });
        if goals.is_empty() && transitions.is_none() {
            return Ok(None);
        }
        let meter = meter.scoped();
        Ok(Some(Box::new(Walks {
            seeker: Seeker::new(net, &goals, goals.len() as u64, &meter)?,
            goals,
            transitions,
            meter,
        })))
    }

    fn give_up(&self, why: &str, sink: &mut dyn Sink) -> Flow {
        for &position in &self.open {
            sink.report(
                position,
                Answer::unknown(Reason::Inconclusive(why.to_owned())),
            );
        }
        Flow::Finished
    }
}

impl Run for HomeRun {
    fn advance(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        loop {
            let (is_done, why) = match &mut self.stage {
                Stage::Starting => {
                    self.stage = Stage::Proving(Box::new(Proof::new(&self.task.net, meter)?));
                    continue;
                }
                Stage::Proving(proof) => (
                    proof.advance(meter)?,
                    "the state equation allows a marking from which no way home was found",
                ),
                Stage::Walking(walks) => (
                    match walks {
                        Some(walks) => walks.advance(&self.task.net)?,
                        None => Some(false),
                    },
                    "the net is reversible, but that does not settle it",
                ),
            };
            match is_done {
                None => return Ok(Flow::Paused),
                Some(false) => return Ok(self.give_up(why, sink)),
                Some(true) => {}
            }
            let walks = match std::mem::replace(&mut self.stage, Stage::Starting) {
                Stage::Walking(walks) => walks,
                Stage::Starting | Stage::Proving(_) => None,
            };
            self.stage = Stage::Walking(self.conclude(walks.as_deref(), sink, meter)?);
            if meter.slice_is_over() {
                return Ok(Flow::Paused);
            }
        }
    }
}
