//! What a cluster is asked, and the digests by which processes and checkpoints compare that.

use std::ops::ControlFlow;

use flate2::{Crc, CrcWriter};
use serde::Serialize;
use serde_json::json;

use crate::base::Meter;
use crate::engines::explicit::shard::{Lookout, Markings, Slots, Space, Target};
use crate::engines::hosted::Subject;
use crate::logic::{Answer, Property, Question, Reason, Technique};
use crate::net::next_state::initial_state;
use crate::net::{Aspect, Model, Net};
use crate::{Error, Result, TransitionId};

/// The steps of the run by which a host's model is recognised.
const SAMPLED_STEPS: usize = 64;
/// The successors of one state that this run looks at.
const SAMPLED_SUCCESSORS: usize = 1024;

pub(super) fn crc_of(bytes: &[u8]) -> u32 {
    let mut crc = Crc::new();
    crc.update(bytes);
    crc.sum()
}

pub(super) fn digest(value: &impl Serialize) -> u32 {
    let mut out = CrcWriter::new(std::io::sink());
    serde_json::to_writer(&mut out, value).expect("lists and numbers can be written to a sink");
    out.crc().sum()
}

pub(super) struct Problem<'a> {
    /// For a host's model this is its stand-in.
    pub(super) net: Net,
    /// Absent for a net whose states are only markings.
    pub(super) subject: Option<Subject<'a>>,
    /// Absent for a count. Each property comes with what to watch for, or else with its answer.
    pub(super) questions: Option<Vec<(Property, Result<Target, Answer>)>>,
}

fn target(property: &Property, net: &Net) -> Result<Target, Answer> {
    match (property.as_reachability(net), property.question()) {
        (Some(search), _) => Ok(Target::Goal(search.goal)),
        (None, Question::Bound(sum)) => Ok(Target::Bound(sum.clone())),
        _ => Err(Answer::unknown(Reason::Unsupported(
            "a cluster decides only deadlock, reachability, invariants and bounds".to_owned(),
        ))),
    }
}

impl<'a> Problem<'a> {
    pub(super) fn counting(net: &Net) -> Result<Self> {
        let is_unheeded = |aspect: &Aspect| !Aspect::HOSTED.contains(aspect);
        if let Some(aspect) = net.aspects().into_iter().find(is_unheeded) {
            let message = format!("a cluster does not count the states of a net with {aspect}");
            return Err(Error::unsupported(message));
        }
        let has_variables = !net.interpretation().is_empty();
        Ok(Self {
            net: net.clone(),
            subject: has_variables.then(|| Subject::of_net(net)).transpose()?,
            questions: None,
        })
    }

    pub(super) fn checking(net: &Net, properties: &[Property]) -> Result<Self> {
        let question = |property: &Property| {
            let screened = property.screen_heeding(net, Aspect::HOSTED);
            (
                property.clone(),
                screened.map_or_else(|| target(property, net), Err),
            )
        };
        // With an aspect that no search heeds, every property is screened out.
        let net_alone = net.without(&[Aspect::Time, Aspect::Colours]);
        Ok(Self {
            questions: Some(
                Property::worded_for(properties, net)
                    .iter()
                    .map(question)
                    .collect(),
            ),
            ..Self::counting(&net_alone)?
        })
    }

    pub(super) fn hosted(model: &'a dyn Model, properties: Option<&[Property]>) -> Result<Self> {
        let net = Net::stand_in(model)?;
        let question = |property: &Property| {
            let answered = property.fault(&net).or_else(|| initially(property, model));
            (
                property.clone(),
                answered.map_or_else(|| target(property, &net), Err),
            )
        };
        Ok(Self {
            questions: properties.map(|properties| properties.iter().map(question).collect()),
            subject: Some(Subject::of_host(model, &net)),
            net,
        })
    }

    pub(super) fn host(&self) -> Option<&'a dyn Model> {
        self.subject.as_ref()?.host()
    }

    pub(super) fn noun(&self) -> &'static str {
        self.host().map_or("net", |_| "model")
    }

    pub(super) fn is_check(&self) -> bool {
        self.questions.is_some()
    }

    pub(super) fn lookouts(&self) -> Vec<Lookout> {
        let targets = self
            .questions
            .iter()
            .flatten()
            .flat_map(|(_, target)| target.clone());
        targets
            .map(|target| Lookout { target, best: None })
            .collect()
    }

    pub(super) fn space<'b>(
        &'b self,
        assume_bounded: bool,
        meter: &'b Meter,
    ) -> Result<Box<dyn Space + 'b>> {
        Ok(match &self.subject {
            Some(subject) => Box::new(Slots::new(subject.clone(), meter)?),
            None => Box::new(Markings::new(
                &self.net,
                assume_bounded,
                self.is_check(),
                meter,
            )?),
        })
    }

    pub(super) fn digest_of_questions(&self) -> u32 {
        let text = |(property, target): &(Property, Result<_, _>)| {
            (format!("{:?}", property.question()), target.is_ok())
        };
        let questions = self.questions.as_ref();
        digest(&questions.map(|questions| Vec::from_iter(questions.iter().map(text))))
    }

    /// Covers all that decides the states. Checkpoints keep it, so its recipe is part of their format.
    pub(super) fn digest(&self, identity: &str) -> u32 {
        let net = &self.net;
        let transition = |id: TransitionId| {
            let effects = Vec::from_iter(net.effects(id).iter().map(|effect| {
                let amounts = [
                    effect.at_least,
                    effect.at_most,
                    effect.consume,
                    effect.produce,
                ];
                (effect.place.index(), amounts, effect.reset)
            }));
            digest(&(
                net.transition_name(id),
                effects,
                net.guard(id),
                net.action(id),
            ))
        };
        let priorities = net.priority_relation().into_iter();
        let indexes = |list: Vec<TransitionId>| Vec::from_iter(list.iter().map(|id| id.index()));
        let variables = net.variables().iter();
        digest(&json!([
            Vec::from_iter(net.places().map(|place| net.place_name(place))),
            net.initial_marking(),
            Vec::from_iter(net.transitions().map(transition)),
            Vec::from_iter(priorities.map(|pair| pair.map(indexes))),
            Vec::from_iter(variables.map(|variable| (variable.name(), variable.slots().len()))),
            net.initial_values(),
            self.host().map(|model| (identity, sample(model))),
        ]))
    }
}

/// The answer for a formula that speaks of the initial state alone.
fn initially(property: &Property, model: &dyn Model) -> Option<Answer> {
    let Question::Holds(formula) = property.question() else {
        return None;
    };
    (!formula.is_temporal()).then(|| {
        let holds = initial_state(model).and_then(|state| formula.holds_in_model(model, &state));
        holds.map_or_else(Answer::unknown, |holds| {
            Answer::decided(holds, Technique::INITIAL_MARKING)
        })
    })
}

/// A digest of the successors along one run. A fault only ends the run, as the search will meet it.
fn sample(model: &dyn Model) -> u32 {
    let mut state = initial_state(model).ok();
    let mut so_far = digest(&state);
    for _ in 0..SAMPLED_STEPS {
        let Some(from) = state.take() else { break };
        let (mut seen, mut highest) = (0, 0);
        let _ = model.all_successors(&from, &mut |group, next| {
            so_far = digest(&(so_far, group, next));
            if so_far >= highest && next.len() == from.len() {
                (highest, state) = (so_far, Some(next.to_vec()));
            }
            seen += 1;
            if seen < SAMPLED_SUCCESSORS {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
    }
    so_far
}
