//! Random walks as an engine: each quest aims at one property, and all are watched.

use super::Seeker;
use super::growth::{LONG_RUN, unbounded};
use super::walk::Walk;
use crate::base::{Meter, Stop};
use crate::engines::{Estimate, Flow, Plan, Row, Run, Scope, Sink, Task};
use crate::logic::{Answer, Formula, Goals, Property, Question, Reachability, Sum, Technique};
use crate::net::{ArcKind, Net, Trace};
use crate::structure::firable::may_fire;
use crate::structure::size_of_net;
use crate::{Count, Error, Result};

pub(crate) const ROW: Row = Row {
    name: "walks",
    summary: "Look for witnesses along random runs",
    accepts: |net, property| match property.question() {
        Question::QuasiLive | Question::StablePlace | Question::OneSafe => Ok(()),
        Question::Bound(_) | Question::Live => Ok(()),
        _ if property.as_reachability(net).is_some() => Ok(()),
        _ => Err(only_markings()),
    },
    start: |task| Box::new(WalksRun::new(task, 0)),
    count: None,
    plans: &[Plan::new(Scope::Reduced, 6)],
};

const TECHNIQUE: Technique = Technique::RANDOM_WALKS;
/// Steps in all, when the budget has no limit on time or states.
const DEFAULT_STEPS: u64 = 10_000_000;

fn only_markings() -> Error {
    Error::unsupported("this engine only looks for one marking")
}

/// What would decide a property, or help to.
enum Target {
    Marking(Reachability),
    Goals(Goals),
    /// A marking after which some transition plainly never fires. With the work at which to look
    /// next.
    Trapped(usize),
    Highest(Climb),
}

struct Climb {
    sum: Sum,
    /// The highest value when the last slice ended, and the highest that was reported.
    highest: i128,
    reported: i128,
    /// A run to a higher value is searched for a pump.
    suspicious: i128,
}

impl Target {
    fn of(net: &Net, property: &Property) -> Option<Self> {
        match property.question() {
            Question::Bound(sum) => Some(Self::Highest(Climb {
                sum: sum.clone(),
                highest: -1,
                reported: -1,
                suspicious: match net.is_monotonic() && net.arc_count(ArcKind::Reset) == 0 {
                    true => sum.value(net.initial_marking()) + 8,
                    false => i128::MAX,
                },
            })),
            Question::Live => Some(Self::Trapped(0)),
            question => (Goals::of(net, question).map(Self::Goals))
                .or_else(|| property.as_reachability(net).map(Self::Marking)),
        }
    }

    fn watched(&self) -> Formula {
        match self {
            Self::Marking(search) => search.goal.clone(),
            Self::Highest(climb) => climb.sum.clone().at_least(0),
            Self::Goals(_) | Self::Trapped(_) => Formula::constant(false),
        }
    }

    fn next_goal(&self, seeker: &mut Seeker) -> Option<Formula> {
        match self {
            Self::Marking(search) => Some(search.goal.clone()),
            Self::Goals(goals) => seeker.next_goal(goals),
            Self::Trapped(_) => None,
            Self::Highest(climb) => Some(climb.sum.clone().at_least_wide(2 * climb.highest + 64)),
        }
    }

    #[inline]
    fn decided(&mut self, position: usize, seeker: &Seeker) -> Option<Answer> {
        let decided = |holds| Answer::decided(holds, TECHNIQUE);
        let shown = |holds| decided(holds).with_witness(Trace::new(seeker.steps()));
        match self {
            Self::Marking(search) => seeker
                .holds(position)
                .then(|| shown(search.verdict_if_found)),
            Self::Goals(goals) => {
                (seeker.has_met_all(goals)).then(|| decided(goals.verdict_if_all_met()))
            }
            Self::Trapped(due) if seeker.work >= *due => {
                let net = &seeker.walk.net;
                *due = seeker.work + 4 * size_of_net(net);
                let effects = net.transitions().map(|transition| net.effects(transition));
                (may_fire(seeker.marking(), effects).contains(&false)).then(|| shown(false))
            }
            Self::Trapped(_) | Self::Highest(..) => None,
        }
    }
}

pub(super) struct WalksRun {
    task: Task,
    seed: u64,
    /// Each target, after the position of its property.
    open: Vec<(usize, Target)>,
    seeker: Option<Seeker>,
    /// The position of the property that the quest is for.
    focus: usize,
    taken: u64,
}

impl WalksRun {
    pub(super) fn new(task: Task, seed: u64) -> Self {
        Self {
            task,
            seed,
            open: Vec::new(),
            seeker: None,
            focus: 0,
            taken: 0,
        }
    }

    fn start(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Seeker> {
        let net = &self.task.net;
        let mut watched = Vec::new();
        for (position, property) in self.task.properties.iter().enumerate() {
            let target = Target::of(net, property).filter(|target| {
                sink.has_other_engines() || !matches!(target, Target::Highest(..))
            });
            watched.push(
                target
                    .as_ref()
                    .map_or(Formula::constant(false), Target::watched),
            );
            match target {
                Some(target) => self.open.push((position, target)),
                None => sink.report(position, Answer::unknown(only_markings())),
            }
        }
        let mut seeker = Seeker::new(net, &watched, self.seed, meter)?;
        for (position, target) in &self.open {
            if let Target::Highest(..) = target {
                seeker.walk.watch_peak(*position);
            }
        }
        Ok(seeker)
    }

    fn seek(&mut self, seeker: &mut Seeker, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        let is_limited = meter.time_left().is_some() || meter.state_limit() != u64::MAX;
        self.open.retain(|&(position, _)| sink.is_open(position));
        if !sink.is_open(self.focus) {
            seeker.end_quest();
        }
        loop {
            let mut each = self.open.iter_mut().enumerate();
            let found = each.find_map(|(at, open)| Some((at, open.1.decided(open.0, seeker)?)));
            if let Some((at, answer)) = found {
                let (position, _) = self.open.swap_remove(at);
                sink.report(position, answer);
                if position == self.focus {
                    seeker.end_quest();
                }
                continue;
            }
            if self.open.is_empty() {
                return Ok(Flow::Finished);
            }
            if meter.slice_is_over() {
                return Ok(Flow::Paused);
            }
            if seeker.needs_quest() {
                let (position, target) = &self.open[seeker.random.usize(..self.open.len())];
                let goal = match seeker.random.u8(..8) {
                    0 => None,
                    _ => target.next_goal(seeker),
                };
                self.focus = *position;
                seeker.begin_quest(goal.as_ref(), meter)?;
            }
            self.taken += 1;
            meter.count("steps", self.taken)?;
            // A step that makes a plan is a pass over the net.
            if !is_limited && self.taken.max(seeker.work as u64 / 32) > DEFAULT_STEPS {
                return Err(Stop::States.into());
            }
            meter.spend(self.open.len() / 16)?;
            seeker.step(meter)?;
        }
    }

    fn report_peaks(&mut self, walk: &mut Walk, sink: &mut dyn Sink, meter: &Meter) -> Result<()> {
        walk.peaks.retain(|peak| sink.is_open(peak.atom));
        let net = &self.task.net;
        for (position, target) in &mut self.open {
            let peak = walk.peaks.iter().find(|peak| peak.atom == *position);
            let (Target::Highest(climb), Some(peak)) = (target, peak) else {
                continue;
            };
            // Each report takes a replay, so it waits until the peak has stopped rising, and that
            // of a long run until it settles the bound.
            let is_steady = std::mem::replace(&mut climb.highest, peak.slack) == peak.slack;
            let ceiling = sink.estimated(*position, Estimate::NeverPassed);
            let gain = peak.slack - climb.sum.value(net.initial_marking());
            meter.poll()?;
            if is_steady
                && (peak.firings < LONG_RUN || ceiling.is_some_and(|ceiling| gain >= ceiling))
                && std::mem::replace(&mut climb.reported, peak.slack) != peak.slack
            {
                let value = Answer::bound(Some(Count::from(peak.slack.unsigned_abs())), TECHNIQUE);
                let run = Trace::new(walk.steps_to(peak));
                sink.estimate(*position, Estimate::Reached, value.with_witness(run));
            }
            if peak.slack > climb.suspicious && ceiling.is_none() {
                climb.suspicious = peak.slack + peak.slack / 4;
                if let Some(answer) = unbounded(net, &climb.sum, &walk.steps_to(peak), meter)? {
                    sink.report(*position, answer);
                }
            }
        }
        Ok(())
    }
}

impl Run for WalksRun {
    fn advance(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        let mut seeker = match self.seeker.take() {
            Some(seeker) => seeker,
            None => self.start(sink, meter)?,
        };
        let flow = self.seek(&mut seeker, sink, meter)?;
        self.report_peaks(&mut seeker.walk, sink, meter)?;
        self.seeker = Some(seeker);
        Ok(flow)
    }
}
