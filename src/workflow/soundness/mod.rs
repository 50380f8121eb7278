//! Soundness of workflow nets.

mod behaviour;
mod reduction;
mod shape;

use std::fmt;

use reduction::Reduction;
use shape::Workflow;
pub(super) use shape::only_place_without;

use crate::base::{Budget, Meter};
use crate::logic::{Answer, Property, Reason, Technique, Verdict};
use crate::net::Net;
use crate::structure::room_for;
use crate::{ErrorKind, PlaceId, Result, TransitionId};

/// One of the conditions that together make a net sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Condition {
    /// The net has one source place and one sink place, and every node is on a path between them.
    /// An initial or final marking, if it has one, is one token in the source or in the sink.
    WorkflowShape,
    /// One token in the sink and no other can be reached from every reachable marking.
    ///
    /// The witness leads to a marking from which it cannot. If the witness has a repeating part
    /// instead, that part piles up tokens, which no sound net of plain arcs does.
    OptionToComplete,
    /// Once the sink has a token, there is no other. The witness leads to a marking that has more.
    ProperCompletion,
    /// Every transition can fire in some run.
    NoDeadTransitions,
}

impl Condition {
    /// Every condition.
    pub const ALL: &'static [Self] = &[
        Self::WorkflowShape,
        Self::OptionToComplete,
        Self::ProperCompletion,
        Self::NoDeadTransitions,
    ];
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::WorkflowShape => "workflow shape",
            Self::OptionToComplete => "option to complete",
            Self::ProperCompletion => "proper completion",
            Self::NoDeadTransitions => "no dead transitions",
        })
    }
}

/// Decides whether a net is a sound workflow net. Runs start from one token in its source place.
///
/// ```
/// use placet::check::{Condition, Soundness};
/// use placet::{formats::Reader, logic::Verdict, run::Budget};
///
/// let budget = Budget::new();
/// let text = "tr left i -> a  tr right i -> b  tr join a b -> o";
/// let net = Reader::new().read_bytes(text.as_bytes(), &budget)?;
/// let report = Soundness::new(&net).check(&budget)?;
/// assert_eq!(report.verdict(), Verdict::False);
/// let stuck = report.answer(Condition::OptionToComplete).witness().unwrap();
/// assert!(stuck.names(&net).eq(["left"]));
/// let (place, tokens) = report.stuck_tokens(Condition::OptionToComplete)[0];
/// assert_eq!((net.place_name(place), tokens), ("a", 1));
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Soundness {
    net: Net,
}

impl Soundness {
    /// An analysis of `net`.
    pub fn new(net: &Net) -> Self {
        Self { net: net.clone() }
    }

    /// Checks every [`Condition`]. Those that the budget does not reach are unknown.
    pub fn check(&self, budget: &Budget) -> Result<SoundnessReport> {
        let meter = Meter::new(budget);
        if let Err(stop) = room_for(&self.net, 48, &meter) {
            let unknown = Answer::unknown(stop);
            let report = SoundnessReport::new(None, Behaviour::all(&unknown));
            return Ok(SoundnessReport {
                shape: unknown,
                ..report
            });
        }
        let workflow = match Workflow::recognise(&self.net)? {
            Ok(workflow) => workflow,
            Err(fault) => {
                let reason = Reason::Unsupported("this is not a workflow net".to_owned());
                let behaviour = Behaviour::all(&Answer::unknown(reason));
                return Ok(SoundnessReport::new(Some(fault), behaviour));
            }
        };
        if let Some(refusal) = Property::quasi_live().screen(&self.net) {
            return Ok(SoundnessReport::new(None, Behaviour::all(&refusal)));
        }
        let behaviour = Reduction::of(&workflow, &meter).and_then(|reduction| match reduction {
            // Setting up a search would take longer than all the rest.
            Some(reduction) if reduction.is_one_step() => {
                let holds = Answer::decided(true, Technique::STRUCTURE);
                reduction.lift(Behaviour::all(&holds), &meter)
            }
            Some(reduction) => {
                reduction.lift(behaviour::explore(reduction.workflow(), &meter)?, &meter)
            }
            None => behaviour::explore(&workflow, &meter),
        });
        let behaviour = match behaviour {
            Err(error) if matches!(error.kind(), ErrorKind::Stopped(_)) => {
                Behaviour::all(&Answer::unknown(error))
            }
            behaviour => behaviour?,
        };
        Ok(SoundnessReport {
            unfinished: workflow.tokens_left_by(&behaviour.option_to_complete)?,
            left_over: workflow.tokens_left_by(&behaviour.proper_completion)?,
            ..SoundnessReport::new(None, behaviour)
        })
    }
}

/// The conditions that depend on runs.
#[derive(Clone, Debug)]
struct Behaviour {
    option_to_complete: Answer,
    proper_completion: Answer,
    no_dead_transitions: Answer,
    dead_transitions: Vec<TransitionId>,
}

impl Behaviour {
    fn all(answer: &Answer) -> Self {
        Self {
            option_to_complete: answer.clone(),
            proper_completion: answer.clone(),
            no_dead_transitions: answer.clone(),
            dead_transitions: Vec::new(),
        }
    }
}

/// Whether a net is sound, and which conditions fail if it is not.
#[derive(Clone, Debug)]
#[must_use]
pub struct SoundnessReport {
    shape: Answer,
    shape_fault: Option<String>,
    behaviour: Behaviour,
    /// The stuck tokens for the option to complete, and for proper completion.
    unfinished: Vec<(PlaceId, u64)>,
    left_over: Vec<(PlaceId, u64)>,
}

impl SoundnessReport {
    fn new(shape_fault: Option<String>, behaviour: Behaviour) -> Self {
        Self {
            shape: Answer::decided(shape_fault.is_none(), Technique::STRUCTURE),
            shape_fault,
            behaviour,
            unfinished: Vec::new(),
            left_over: Vec::new(),
        }
    }

    /// True if all conditions hold, and false if any fails.
    pub fn verdict(&self) -> Verdict {
        let verdicts = || {
            Condition::ALL
                .iter()
                .map(|&condition| self.answer(condition).verdict())
        };
        let failed = verdicts().find(|&verdict| *verdict == Verdict::False);
        let open = failed.or_else(|| verdicts().find(|&verdict| *verdict != Verdict::True));
        open.cloned().unwrap_or(Verdict::True)
    }

    /// Whether one condition holds, with a run from the source place if that shows it failing.
    pub fn answer(&self, condition: Condition) -> &Answer {
        match condition {
            Condition::WorkflowShape => &self.shape,
            Condition::OptionToComplete => &self.behaviour.option_to_complete,
            Condition::ProperCompletion => &self.behaviour.proper_completion,
            Condition::NoDeadTransitions => &self.behaviour.no_dead_transitions,
        }
    }

    /// The tokens that the condition's witness leaves in the net, apart from one in the sink, as
    /// places with their counts. It is empty if the condition has no witness.
    pub fn stuck_tokens(&self, condition: Condition) -> &[(PlaceId, u64)] {
        match condition {
            Condition::OptionToComplete => &self.unfinished,
            Condition::ProperCompletion => &self.left_over,
            Condition::WorkflowShape | Condition::NoDeadTransitions => &[],
        }
    }

    /// Why the net is not a workflow net, naming the nodes at fault.
    pub fn shape_fault(&self) -> Option<&str> {
        self.shape_fault.as_deref()
    }

    /// The transitions that are known never to fire.
    pub fn dead_transitions(&self) -> &[TransitionId] {
        &self.behaviour.dead_transitions
    }
}
