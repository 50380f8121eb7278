//! Questions, one at a time, each answered as the command of that name would with `--json`.

use std::sync::{Arc, Mutex};

use placet::Result;
use placet::check::{Checker, Soundness};
use placet::logic::{Formula, Property, Verdict};
use placet::net::{Aspect, Net};
use placet::report::{Listing, Report};
use placet::run::{Budget, CancelToken, Progress};
use placet::timed::{Analyser, MarkovAnalyser, TimedExplorer};
use serde::Deserialize;
use serde_json::{Value, json};

use super::lock;
use super::model::Model;
use crate::input::invalid;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Question {
    Deadlock,
    Bounds,
    Liveness,
    Soundness,
    Formula,
    Invariants,
    Siphons,
    Performance,
}

#[derive(Default)]
struct Job {
    /// The page numbers its questions upward, as a cancellation may overtake its question.
    number: u64,
    cancel: CancelToken,
    progress: Arc<Mutex<Option<Progress>>>,
}

/// The newest question.
#[derive(Default)]
pub(super) struct Asking(Mutex<Job>);

impl Asking {
    /// Ends any earlier question, and gives the budget for this one.
    pub(super) fn begin(&self, number: u64, limits: &Budget) -> Budget {
        let mut job = lock(&self.0);
        if job.number != number {
            job.cancel.cancel();
            *job = Job {
                number,
                ..Job::default()
            };
        }
        let progress = Arc::clone(&job.progress);
        (limits.clone().cancel_token(&job.cancel))
            .on_progress(move |now| *lock(&progress) = Some(*now))
    }

    pub(super) fn cancel(&self, number: u64) {
        let mut job = lock(&self.0);
        if number >= job.number {
            job.number = number;
            job.cancel.cancel();
        }
    }

    pub(super) fn progress(&self) -> Value {
        let progress = *lock(&lock(&self.0).progress);
        json!(progress.map(|now| json!({ "done": now.done, "unit": now.unit })))
    }
}

impl Question {
    pub(super) fn answer(
        self,
        model: &Model,
        text: &str,
        untimed: bool,
        budget: &Budget,
    ) -> Result<Value> {
        let left_out: &[Aspect] = if untimed { &[Aspect::Time] } else { &[] };
        let net = &model.asked().without(left_out);
        let list = |listings: &[Listing]| Report::structure(model.played()?, listings, budget);
        let report = match self {
            Self::Deadlock => check(net, &[Property::deadlock()], budget),
            Self::Bounds => {
                let shown = &model.shown;
                let bound =
                    |place| Property::bound(model.places_of(place)).named(shown.place_name(place));
                check(net, &Vec::from_iter(shown.places().map(bound)), budget)
            }
            Self::Liveness => liveness(net, budget),
            Self::Soundness => Report::soundness(net, &Soundness::new(net).check(budget)?),
            Self::Formula => {
                let (net, property) = model.property(text)?;
                check(&net.without(left_out), &[property], budget)
            }
            Self::Invariants => list(&[Listing::PlaceSemiflows, Listing::TransitionSemiflows])?,
            Self::Siphons => list(&[Listing::Siphons, Listing::Traps])?,
            Self::Performance => performance(model.played()?, budget)?,
        };
        serde_json::from_str(&report.json()).map_err(|error| invalid(error.to_string()))
    }
}

fn check(net: &Net, properties: &[Property], budget: &Budget) -> Report {
    Report::answers(
        net,
        properties,
        &Checker::new(net).check(properties, budget),
    )
}

/// Whether the net is live, and if it is not, then whether each transition is.
fn liveness(net: &Net, budget: &Budget) -> Report {
    let (checker, mut properties) = (Checker::new(net), vec![Property::live()]);
    let mut answers = checker.check(&properties, budget);
    if *answers[0].verdict() == Verdict::False {
        properties.extend(net.transitions().map(|transition| {
            let returns = Formula::enabled([transition]).ef().ag();
            Property::holds(returns).named(net.transition_name(transition))
        }));
        answers.extend(checker.check(&properties[1..], budget));
    }
    Report::answers(net, &properties, &answers)
}

fn performance(net: &Net, budget: &Budget) -> Result<Report> {
    if net.is_stochastic() {
        return Ok(Report::markov(&MarkovAnalyser::new(net).solve(budget)?));
    }
    if !net.aspects().contains(&Aspect::Time) {
        return Err(invalid("no transition has a time or a rate"));
    }
    let decisions = TimedExplorer::new(net).decision_graph(budget)?;
    let mut report = Report::timed(net, None);
    report.add_decisions(
        &decisions,
        Some(&Analyser::new(&decisions).solve(budget)?),
        false,
    )?;
    Ok(report)
}
