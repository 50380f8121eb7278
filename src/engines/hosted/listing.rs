//! Lists the states breadth first, and watches for what each property needs.

use super::kept::KeptGraph;
use super::space::{BATCH, Space};
use super::subject::{Failure, Finding, Findings, Method, Subject};
use crate::base::Meter;
use crate::engines::Flow;
use crate::logic::{Answer, Outcome, Property, Question, Reachability, Reason, Sum};
use crate::logic::{Summary, Technique, Valuation};
use crate::{ErrorKind, PlaceId, Result};

const TECHNIQUE: Technique = Technique::EXPLICIT_SEARCH;

/// What is kept for a property that needs no graph.
enum Watch {
    Goal(Reachability),
    /// The highest value so far, and a state that has it.
    Bound(Sum, i128, u32),
    /// By group whether it has fired, and how many have not.
    Firing(Vec<bool>, usize),
    /// The places that have kept their initial value.
    Stable(Vec<(PlaceId, i128)>),
}

impl Watch {
    fn new(subject: &Subject, property: &Property) -> Option<Self> {
        let net = &subject.net;
        if let Some(search) = property.as_reachability(net) {
            return Some(Self::Goal(search));
        }
        Some(match property.question() {
            Question::Bound(sum) => Self::Bound(sum.clone(), i128::MIN, 0),
            Question::QuasiLive => {
                Self::Firing(vec![false; net.transition_count()], net.transition_count())
            }
            Question::StablePlace => {
                let initial = net
                    .initial_marking()
                    .iter()
                    .map(|tokens| tokens.cast_signed().into());
                Self::Stable(
                    net.places()
                        .zip(initial)
                        .take(subject.place_count())
                        .collect(),
                )
            }
            _ => return None,
        })
    }

    fn cost(&self) -> usize {
        match self {
            Self::Goal(search) => search.goal.size(),
            Self::Bound(sum, ..) => sum.terms().len(),
            Self::Firing(..) => 1,
            Self::Stable(places) => places.len(),
        }
    }
}

/// The answer to a bound whose greatest value is `most`.
pub(crate) fn bound_answer(most: i128, technique: Technique) -> Answer {
    match u128::try_from(most) {
        Ok(most) => Answer::bound(Some(most.into()), technique),
        Err(_) => Answer::unknown(Reason::Unsupported(format!(
            "the bound is {most}, and no count"
        ))),
    }
}

#[derive(Default)]
struct Tally {
    edges: u64,
    deadlocks: u64,
    max_in_place: u64,
    max_per_marking: u128,
}

pub(super) struct Listing<'a> {
    space: Space<'a>,
    expanded: u32,
    batch: Vec<u32>,
    /// The open ones, each after its position.
    watches: Vec<(usize, Watch)>,
    graph: Option<KeptGraph>,
    tally: Tally,
}

impl<'a> Listing<'a> {
    pub(super) fn new(
        subject: &Subject<'a>,
        properties: &[Property],
        meter: &Meter,
    ) -> Result<Self> {
        let (mut watches, mut others) = (Vec::new(), Vec::new());
        for (position, property) in properties.iter().enumerate() {
            match Watch::new(subject, property) {
                Some(watch) => watches.push((position, watch)),
                None => others.push((position, property.question())),
            }
        }
        Ok(Self {
            space: Space::new(subject, meter)?,
            expanded: 0,
            batch: Vec::new(),
            watches,
            graph: (!others.is_empty())
                .then(|| KeptGraph::new(&subject.net, &others))
                .transpose()?,
            tally: Tally::default(),
        })
    }

    fn is_complete(&self) -> bool {
        self.expanded == self.space.len()
    }

    fn expand_batch(&mut self, meter: &Meter) -> Result<(), Failure> {
        self.batch.clear();
        self.batch
            .extend(self.expanded..self.space.len().min(self.expanded.saturating_add(BATCH)));
        let done = self.space.generate(&self.batch, meter)?;
        self.batch.truncate(done);
        self.space.store(&self.batch, meter)?;
        self.expanded += done as u32;
        Ok(())
    }

    fn summary(&self, outcome: Outcome) -> Summary {
        Summary {
            outcome,
            states: u64::from(self.space.len()).into(),
            edges: self.tally.edges.into(),
            deadlocks: self.tally.deadlocks.into(),
            max_in_place: self.tally.max_in_place,
            max_per_marking: self.tally.max_per_marking.into(),
            nodes: None,
        }
    }

    /// Shows the batch to each watch, and gives the verdicts that it settles with their states.
    fn watch(&mut self, meter: &Meter) -> Result<Vec<(usize, bool, Option<u32>)>, Failure> {
        let (space, mut settled) = (&self.space, Vec::new());
        for (position, watch) in &mut self.watches {
            meter.spend(self.batch.len() * watch.cost() / 8)?;
            for (index, &state) in self.batch.iter().enumerate() {
                let steps = space.steps.of(index);
                let mut view = space.view(state, steps.clone());
                let verdict = match watch {
                    Watch::Goal(search) => (search.goal.holds_in(&mut view))
                        .then_some((search.verdict_if_found, Some(state))),
                    Watch::Bound(sum, most, holder) => {
                        let value = sum.value_in(&mut view);
                        if value > *most {
                            (*most, *holder) = (value, state);
                        }
                        None
                    }
                    Watch::Firing(fired, unfired) => {
                        for group in &space.steps.groups[steps] {
                            *unfired -=
                                usize::from(!std::mem::replace(&mut fired[group.index()], true));
                        }
                        (*unfired == 0).then_some((true, None))
                    }
                    Watch::Stable(places) => {
                        places.retain(|&(place, tokens)| view.tokens(place) == tokens);
                        places.is_empty().then_some((false, None))
                    }
                };
                if let Some(error) = view.failure {
                    return Err(self.space.failure(error, state, meter));
                }
                if let Some((holds, witness)) = verdict {
                    settled.push((*position, holds, witness));
                    break;
                }
            }
        }
        Ok(settled)
    }

    fn finding(&mut self, answer: Answer, state: Option<u32>, meter: &Meter) -> Result<Finding> {
        let path = state.map(|state| self.space.path_to(state, meter));
        Ok(Finding::new(answer, path.transpose()?))
    }

    /// Reports what holds of the states that were listed before a step failed.
    fn salvage(&mut self, findings: &mut dyn Findings, meter: &Meter) -> Result<()> {
        for state in self.expanded..self.space.len() {
            let slots = self.space.state(state);
            for (position, watch) in &self.watches {
                meter.spend(watch.cost() + slots.len() / 8)?;
                if let Watch::Goal(search) = watch
                    && findings.is_open(*position)
                    && self
                        .space
                        .subject
                        .holds(&search.goal, &slots)
                        .unwrap_or(false)
                {
                    let answer = Answer::decided(search.verdict_if_found, TECHNIQUE);
                    let path = self.space.path_to(state, meter)?;
                    findings.report(*position, Finding::new(answer, Some(path)));
                }
            }
        }
        Ok(())
    }
}

impl Method for Listing<'_> {
    fn count(&mut self, meter: &Meter) -> Result<Option<Summary>, Failure> {
        while !self.is_complete() {
            if let Err(failure) = self.expand_batch(meter) {
                return match failure.error.kind() {
                    ErrorKind::Stopped(stop) => Ok(Some(self.summary(Outcome::Stopped(stop)))),
                    _ => Err(failure),
                };
            }
            self.tally.edges += self.space.targets.len() as u64;
            for (position, &state) in self.batch.iter().enumerate() {
                let ((most, all), tally) = (self.space.tokens(state), &mut self.tally);
                tally.deadlocks += u64::from(self.space.steps.of(position).is_empty());
                tally.max_in_place = tally.max_in_place.max(most);
                tally.max_per_marking = tally.max_per_marking.max(all);
            }
            if meter.slice_is_over() {
                return Ok(None);
            }
        }
        Ok(Some(self.summary(Outcome::Complete)))
    }

    fn advance(&mut self, findings: &mut dyn Findings, meter: &Meter) -> Result<Flow, Failure> {
        while !self.is_complete() {
            self.watches
                .retain(|(position, _)| findings.is_open(*position));
            self.graph.take_if(|graph| !graph.is_wanted(findings));
            if self.watches.is_empty() && self.graph.is_none() {
                return Ok(Flow::Finished);
            }
            if let Err(failure) = self.expand_batch(meter) {
                if failure.path.is_some() {
                    self.salvage(findings, meter)?;
                }
                return Err(failure);
            }
            if let Some(graph) = &mut self.graph {
                graph.record(&mut self.space, &self.batch, meter)?;
            }
            for (position, holds, state) in self.watch(meter)? {
                findings.report(
                    position,
                    self.finding(Answer::decided(holds, TECHNIQUE), state, meter)?,
                );
            }
            if let Some(graph) = &mut self.graph {
                graph.judge_if_due(&self.space, findings, meter)?;
            }
            if meter.slice_is_over() {
                return Ok(Flow::Paused);
            }
        }
        for (position, watch) in std::mem::take(&mut self.watches) {
            let (answer, state) = match watch {
                _ if !findings.is_open(position) => continue,
                Watch::Goal(search) => (search.absent(TECHNIQUE), None),
                Watch::Bound(_, most, holder) => (bound_answer(most, TECHNIQUE), Some(holder)),
                Watch::Firing(..) => (Answer::decided(false, TECHNIQUE), None),
                Watch::Stable(_) => (Answer::decided(true, TECHNIQUE), None),
            };
            findings.report(position, self.finding(answer, state, meter)?);
        }
        Ok(Flow::Finished)
    }
}
