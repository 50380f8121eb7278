//! Whether a sequence of labels is a run of a net, when silent transitions may fire in between.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use foldhash::HashMap;

use super::soundness::only_place_without;
use crate::base::{Budget, Markings, Meter, Table};
use crate::logic::{Answer, Property, Reason, Verdict};
use crate::net::{ArcKind, Net, Trace};
use crate::{Error, ErrorKind, PlaceId, Result, TransitionId};

/// How many markings that silent firings have piled up are looked at before the search gives up.
const PILED_UP_LIMIT: usize = 20_000;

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
    silent: Vec<TransitionId>,
    to_final_marking: bool,
}

/// How far a sequence of labels can be replayed.
#[derive(Clone, Debug, PartialEq, Eq)]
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
        let (silent, others): (Vec<_>, Vec<_>) =
            net.transitions().partition(|&it| net.is_silent(it));
        let mut visible = HashMap::<_, Vec<_>>::default();
        for transition in others {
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
            silent,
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
        let mut search = Search::new(&self.net, &meter);
        let verdict = match Property::deadlock()
            .screen(&self.net)
            .as_ref()
            .map(Answer::verdict)
        {
            Some(refusal @ Verdict::Unknown(_)) => refusal.clone(),
            _ => match search.run(&choices, &self.silent, is_ending) {
                Err(error) if matches!(error.kind(), ErrorKind::Stopped(_)) => {
                    Verdict::Unknown(error.into())
                }
                verdict => verdict?,
            },
        };
        let trace = self.net.witness(search.steps_to_best(), |marking| {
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

/// A marking, reached after some of the labels.
#[derive(Clone, Copy)]
struct State {
    matched: usize,
    /// The state before, and the firing since.
    origin: Option<(usize, TransitionId)>,
    tokens: u128,
    marking: u32,
}

/// A search that always goes on from the most labels matched, so a run that fits is found without
/// trying every order of the silent firings.
struct Search<'a> {
    net: &'a Net,
    meter: &'a Meter,
    states: Vec<State>,
    markings: Markings,
    /// By state, its marking and the labels matched.
    seen: Table<usize>,
    waiting: BinaryHeap<(usize, Reverse<usize>)>,
    /// States that may have no end of silent successors, and so wait for all others.
    piled_up: VecDeque<usize>,
    best: usize,
}

impl<'a> Search<'a> {
    fn new(net: &'a Net, meter: &'a Meter) -> Self {
        Self {
            net,
            meter,
            states: Vec::new(),
            markings: Markings::new(net.place_count()),
            seen: Table::of_states(),
            waiting: BinaryHeap::new(),
            piled_up: VecDeque::new(),
            best: 0,
        }
    }

    fn run(
        &mut self,
        choices: &[&[TransitionId]],
        silent: &[TransitionId],
        is_ending: impl Fn(&[u64]) -> bool,
    ) -> Result<Verdict> {
        let mut marking = self.net.initial_marking().to_vec();
        let mut next = marking.clone();
        self.add(&marking, 0, None)?;
        let mut patience = PILED_UP_LIMIT;
        loop {
            let state = match (self.waiting.pop(), self.piled_up.is_empty()) {
                (Some((_, Reverse(state))), _) => state,
                (None, true) => return Ok(Verdict::False),
                (None, false) if patience == 0 => {
                    let why = "silent transitions pile up tokens, so there may be no end to the runs to try";
                    return Ok(Verdict::Unknown(Reason::Inconclusive(why.to_owned())));
                }
                (None, false) => {
                    patience -= 1;
                    self.piled_up.pop_front().unwrap_or_default()
                }
            };
            let matched = self.states[state].matched;
            self.markings.read(self.states[state].marking, &mut marking);
            if matched == choices.len() && is_ending(&marking) {
                self.best = state;
                return Ok(Verdict::True);
            }
            let visible = choices.get(matched).copied().unwrap_or_default();
            for &transition in visible.iter().chain(silent) {
                self.meter.tick()?;
                if self.net.is_enabled(transition, &marking) {
                    next.copy_from_slice(&marking);
                    self.net.fire(transition, &mut next)?;
                    self.add(
                        &next,
                        matched + usize::from(!self.net.is_silent(transition)),
                        Some((state, transition)),
                    )?;
                }
            }
        }
    }

    fn add(
        &mut self,
        marking: &[u64],
        matched: usize,
        origin: Option<(usize, TransitionId)>,
    ) -> Result<()> {
        self.meter.spend(2 + marking.len() / 8)?;
        let (number, _) = self.markings.insert(marking, self.meter)?;
        if !self.seen.insert(&[number as usize, matched], self.meter)?.1 {
            return Ok(());
        }
        let (state, tokens) = (
            self.states.len(),
            marking.iter().map(|&tokens| u128::from(tokens)).sum(),
        );
        // The queues double.
        self.meter.charge(4 * size_of::<usize>())?;
        self.meter.push(
            &mut self.states,
            State {
                matched,
                origin,
                tokens,
                marking: number,
            },
        )?;
        if matched > self.states[self.best].matched {
            self.best = state;
        }
        if self.has_piled_up(state, marking)? {
            self.piled_up.push_back(state);
        } else {
            self.waiting.push((matched, Reverse(state)));
        }
        Ok(())
    }

    /// Whether the marking holds all of an earlier one and more, with only silent firings between.
    fn has_piled_up(&self, state: usize, marking: &[u64]) -> Result<bool> {
        let State {
            matched, tokens, ..
        } = self.states[state];
        for earlier in self
            .ancestors(state)
            .take_while(|&it| self.states[it].matched == matched)
        {
            self.meter.tick()?;
            let is_covered = || {
                let mut before = self.markings.marked(self.states[earlier].marking);
                before.all(|(place, tokens)| tokens <= marking[place])
            };
            if self.states[earlier].tokens < tokens && is_covered() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The state, and then those on the way to it.
    fn ancestors(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |&it| Some(self.states.get(it)?.origin?.0))
    }

    fn steps_to_best(&self) -> Vec<TransitionId> {
        let mut steps: Vec<_> = self
            .ancestors(self.best)
            .filter_map(|it| Some(self.states.get(it)?.origin?.1))
            .collect();
        steps.reverse();
        steps
    }
}
