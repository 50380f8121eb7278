//! Diagnosability, as an LTL question on the net joined with a copy that lacks the fault.
//!
//! The two take turns: the first shows a label, and the second has to show the same.

use super::Diagnosability;
use super::plant::{Copier, Plant};
use crate::base::{Budget, Meter};
use crate::logic::{Formula, Ltl, Property, Verdict};
use crate::net::{Net, Trace};
use crate::portfolio::Checker;
use crate::{Error, ErrorKind, Result, TransitionId};

const FAULTY: usize = 0;
const SOUND: usize = 1;

/// A side, and a transition of the plant.
type Origin = (usize, TransitionId);

pub(super) fn judge(plant: &Plant, fault: TransitionId, budget: &Budget) -> Result<Diagnosability> {
    let result = |verdict, runs| Diagnosability {
        fault,
        verdict,
        runs,
    };
    if let Some(reason) = plant.refusal(&[]) {
        return Ok(result(Verdict::Unknown(reason), None));
    }
    let meter = Meter::new(budget);
    let (twin, origins, diagnosable) = match join(plant, fault, &meter) {
        Err(error) if matches!(error.kind(), ErrorKind::Stopped(_)) => {
            return Ok(result(Verdict::Unknown(error.into()), None));
        }
        joined => joined?,
    };
    let answer = Checker::new(&twin)
        .check(&[diagnosable], &meter.remaining())
        .remove(0);
    let lasso = answer
        .witness()
        .filter(|_| *answer.verdict() == Verdict::False);
    let runs = lasso.map(|lasso| split(lasso, &origins, plant, fault));
    Ok(result(answer.verdict().clone(), runs.transpose()?))
}

/// The twin, what its transitions stand for, and the property that the fault is diagnosable.
fn join(plant: &Plant, fault: TransitionId, meter: &Meter) -> Result<(Net, Vec<Origin>, Property)> {
    let mut copier = Copier::new(&plant.net);
    let (level, flag) = (copier.place(1), [copier.place(1), copier.place(0)]);
    let owed = Vec::from_iter(plant.showing.iter().map(|_| copier.place(0)));
    for transition in plant.net.transitions() {
        let owed = plant.label(transition).map(|label| owed[label as usize]);
        let (leads, follows) = (
            owed.map(|owed| [level, owed]),
            owed.map(|owed| [owed, level]),
        );
        let (faulty, sound) = ((FAULTY, transition), (SOUND, transition));
        copier.transition(faulty, faulty, leads, meter)?;
        if transition == fault {
            copier.transition(faulty, faulty, leads.into_iter().chain([flag]), meter)?;
        } else {
            copier.transition(sound, sound, follows, meter)?;
        }
    }
    // Markings alone say all of it, which lets the engines reduce the net.
    let marked = |place| Ltl::from(Formula::marked(place));
    let shows_for_ever = marked(level).finally().globally() & (!marked(level)).finally().globally();
    let diagnosable = Property::ltl(!(marked(flag[1]).finally() & shows_for_ever));
    Ok((copier.builder.build()?, copier.origins, diagnosable))
}

/// The two runs of a lasso of the twin, once they are checked against the plant.
fn split(
    lasso: &Trace,
    origins: &[Origin],
    plant: &Plant,
    fault: TransitionId,
) -> Result<[Trace; 2]> {
    let halves = lasso.steps().split_at(lasso.loop_start().unwrap_or(0));
    let [faulty, mut sound] = [FAULTY, SOUND].map(|side| {
        [halves.0, halves.1].map(|half| {
            let steps = half.iter().map(|step| origins[step.index()]);
            Vec::from_iter(
                steps
                    .filter(|origin| origin.0 == side)
                    .map(|origin| origin.1),
            )
        })
    });
    let labels =
        |steps: &[TransitionId]| Vec::from_iter(steps.iter().filter_map(|&id| plant.label(id)));
    // The loop may begin while the second side owes a label.
    if labels(&faulty[0]) != labels(&sound[0]) {
        let [stem, cycle] = &mut sound;
        let first = cycle.iter().position(|&step| plant.label(step).is_some());
        let early = first.map_or(0, |position| position + 1);
        stem.extend(&cycle[..early]);
        cycle.rotate_left(early);
    }
    for [stem, cycle] in [&faulty, &sound] {
        plant
            .net
            .witness([&stem[..], cycle, cycle].concat(), |_| true)
            .map(drop)?;
    }
    let fires = |run: &[Vec<TransitionId>; 2]| run.iter().any(|half| half.contains(&fault));
    let look_alike = (0..2).all(|half| labels(&faulty[half]) == labels(&sound[half]));
    if !look_alike || labels(&sound[1]).is_empty() || !fires(&faulty) || fires(&sound) {
        return Err(Error::internal("two runs that should look alike do not"));
    }
    Ok([faulty, sound].map(|[stem, cycle]| Trace::lasso(stem, &cycle)))
}
