//! The net joined with an observation, so that its explanations are the runs to some markings.
//!
//! Unfolding it lists no order among sensors: Benveniste, Fabre, Haar and Jard, IEEE TAC 48, 2003.

use super::group::{Case, Step};
use super::plant::{Copier, Plant};
use crate::base::Meter;
use crate::logic::{Answer, Formula, Property, Reason, Verdict};
use crate::net::Net;
use crate::{PlaceId, Result};

pub(super) struct Product {
    pub(super) net: Net,
    /// By transition of the product.
    steps: Vec<Step>,
    /// By sensor, the place that is marked once all its labels are shown.
    ends: Vec<PlaceId>,
    /// By fault, the places that are marked before and after its first firing.
    flags: Vec<[PlaceId; 2]>,
}

impl Product {
    pub(super) fn new(case: &Case, plant: &Plant, meter: &Meter) -> Result<Self> {
        let mut copier = Copier::new(&plant.net);
        let flags = case
            .faults
            .iter()
            .map(|_| [copier.place(1), copier.place(0)]);
        let flags = Vec::from_iter(flags);
        let copy = |copier: &mut Copier<'_, Step>, step: Step, shown: Option<[PlaceId; 2]>| {
            let mut add = |flag: Option<[PlaceId; 2]>| {
                copier.transition(
                    (0, step.transition),
                    step,
                    shown.into_iter().chain(flag),
                    meter,
                )
            };
            match case.faults.binary_search(&step.transition) {
                Ok(fault) => add(Some(flags[fault])).and_then(|()| add(Some([flags[fault][1]; 2]))),
                Err(_) => add(None),
            }
        };
        for transition in case.transitions(plant) {
            if plant.label(transition).is_none() {
                copy(
                    &mut copier,
                    Step {
                        transition,
                        sensor: None,
                    },
                    None,
                )?;
            }
        }
        let mut ends = Vec::new();
        for (sensor, labels) in (0..).map(Some).zip(&case.sequences) {
            let mut before = copier.place(1);
            for &label in labels {
                let after = copier.place(0);
                for &transition in &plant.showing[label as usize] {
                    copy(
                        &mut copier,
                        Step { transition, sensor },
                        Some([before, after]),
                    )?;
                }
                before = after;
            }
            ends.push(before);
        }
        Ok(Self {
            net: copier.builder.build()?,
            steps: copier.origins,
            ends,
            flags,
        })
    }

    /// Fills in `found`, by question. It gives the reason why an answer is missing, if one is.
    pub(super) fn answer(
        &self,
        case: &Case,
        found: &mut [Option<Vec<Step>>],
        mut ask: impl FnMut(&[Property]) -> Vec<Answer>,
    ) -> Option<Reason> {
        // In the order of the questions' numbers.
        let flags = self.flags.iter().flatten().map(Some);
        let mut doubt = None;
        for (question, flag) in [None].into_iter().chain(flags).enumerate() {
            if found[question].is_some() {
                continue;
            }
            let marked = self.ends.iter().chain(flag).copied().map(Formula::marked);
            let goal = Formula::all(marked.chain([Formula::constant(true)]));
            let answer = ask(&[Property::reachable(goal)]).remove(0);
            match (answer.verdict(), answer.witness()) {
                (Verdict::Unknown(reason), _) => doubt = Some(reason.clone()),
                (Verdict::False, _) if flag.is_none() => return None,
                (Verdict::False, _) => {}
                (Verdict::True, None) => {
                    let why = "an explanation is too long to be given";
                    doubt = Some(Reason::Inconclusive(why.to_owned()));
                }
                (Verdict::True, Some(witness)) => {
                    let run =
                        Vec::from_iter(witness.steps().iter().map(|id| self.steps[id.index()]));
                    let fires =
                        |fault| run.iter().any(|step| step.transition == case.faults[fault]);
                    for answered in case.answered(fires) {
                        found[answered].get_or_insert_with(|| run.clone());
                    }
                }
            }
        }
        doubt
    }
}
