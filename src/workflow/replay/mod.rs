//! Whether a sequence of labels is a run of a net, when silent transitions may fire in between.

mod runs;

use foldhash::HashMap;
use runs::{RunSearch, Silent};

use super::soundness::only_place_without;
use crate::base::{Budget, Meter};
use crate::logic::{Answer, Property, Verdict};
use crate::net::{ArcKind, Aspect, Net, Trace};
use crate::{Error, ErrorKind, PlaceId, Result, TransitionId};

/// Replays sequences of labels, such as the traces of an event log.
///
/// A visible transition stands for its label, or for its name if it has none. Several may share one.
///
/// ```
/// use placet::{check::Replayer, formats::Reader, logic::Verdict, run::Budget};
///
/// let budget = Budget::new();
/// let net = Reader::new().read_file("examples/nets/claims.pnml", &budget)?;
/// let replayer = Replayer::new(&net).to_final_marking(true);
/// assert_eq!(replayer.replay(&["register", "assess", "check", "pay"], &budget)?.verdict(), &Verdict::True);
/// assert_eq!(replayer.replay(&["register", "pay"], &budget)?.matched(), 1);
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Replayer {
    net: Net,
    visible: HashMap<String, Vec<TransitionId>>,
    silent: Silent,
    to_final_marking: bool,
}

/// How far a sequence of labels can be replayed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Replay {
    verdict: Verdict,
    matched: usize,
    trace: Trace,
}

impl Replay {
    /// Whether some run shows exactly the labels, and ends where it should.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// The most labels, from the first, that a run was found to show.
    pub fn matched(&self) -> usize {
        self.matched
    }

    /// A run that shows the matched labels, with its silent firings.
    pub fn trace(&self) -> &Trace {
        &self.trace
    }
}

impl Replayer {
    /// A replayer whose runs start in the initial marking, and may end anywhere.
    pub fn new(net: &Net) -> Self {
        let mut visible = HashMap::<_, Vec<_>>::default();
        for transition in net
            .transitions()
            .filter(|&transition| !net.is_silent(transition))
        {
            let label = net
                .transition_label(transition)
                .unwrap_or(net.transition_name(transition));
            visible
                .entry(label.to_owned())
                .or_default()
                .push(transition);
        }
        Self {
            net: net.clone(),
            visible,
            silent: Silent::of(net),
            to_final_marking: false,
        }
    }

    /// Requires a run to end in a final marking or, if the net has none, with one token in its
    /// only sink place.
    pub fn to_final_marking(mut self, required: bool) -> Self {
        self.to_final_marking = required;
        self
    }

    /// Looks for a run that shows `labels`.
    ///
    /// The verdict is unknown if the budget ends, or if silent transitions alone can pile up
    /// tokens and no run turns up among the first markings that they give.
    pub fn replay(&self, labels: &[impl AsRef<str>], budget: &Budget) -> Result<Replay> {
        let choices = |label| self.visible.get(label).map_or(&[][..], Vec::as_slice);
        let choices: Vec<_> = labels.iter().map(|label| choices(label.as_ref())).collect();
        let (endings, meter) = (self.endings()?, Meter::new(budget));
        let is_ending = |marking: &[u64]| {
            let marked = || {
                self.net
                    .places()
                    .zip(marking.iter().copied())
                    .filter(|&(_, tokens)| tokens > 0)
            };
            !self.to_final_marking
                || endings
                    .iter()
                    .any(|ending| marked().eq(ending.iter().copied()))
        };
        let mut steps = Vec::new();
        let mut search = || {
            let mut search = RunSearch::new(&self.net, &meter)?;
            let verdict = search.run(
                &choices,
                &self.silent,
                self.to_final_marking.then_some(&endings),
            );
            steps = search.steps_to_best();
            verdict
        };
        let verdict = match Property::deadlock()
            .screen_heeding(&self.net, &[Aspect::Priorities])
            .as_ref()
            .map(Answer::verdict)
        {
            Some(refusal @ Verdict::Unknown(_)) => refusal.clone(),
            _ => match search() {
                Err(error) if matches!(error.kind(), ErrorKind::Stopped(_)) => {
                    Verdict::Unknown(error.into())
                }
                verdict => verdict?,
            },
        };
        let trace = self.net.witness(steps, |marking| {
            verdict != Verdict::True || is_ending(marking)
        })?;
        let matched = trace
            .steps()
            .iter()
            .filter(|&&step| !self.net.is_silent(step))
            .count();
        Ok(Replay {
            verdict,
            matched,
            trace,
        })
    }

    fn endings(&self) -> Result<Vec<Vec<(PlaceId, u64)>>> {
        if !self.to_final_marking || self.net.final_markings().len() > 0 {
            return Ok(self.net.final_markings().map(<[_]>::to_vec).collect());
        }
        let sink = only_place_without(&self.net, ArcKind::Input, "sink");
        Ok(vec![vec![(
            sink.map_err(|fault| {
                Error::invalid(format!("no final marking is declared, and {fault}"))
            })?,
            1,
        )]])
    }
}
