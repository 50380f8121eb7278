//! The turns of a round: which engine, on which net, with what share of the time.

use super::Checker;
use super::board::{Board, is_ctl};
use super::parts::Parts;
use crate::base::Meter;
use crate::engines::backward::Backward;
use crate::engines::diagram::Symbolic;
use crate::engines::equation::StateEquation;
use crate::engines::explicit::Explorer;
use crate::engines::guided::{GuidedSearch, Walker};
use crate::engines::unfold::Unfolder;
use crate::logic::{Answer, Property, Question};
use crate::net::Net;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Walks,
    /// CTL formulas, on the fly.
    Local,
    Equation,
    Diagrams,
    /// Each property on its own smallest net.
    Singly,
    /// Bounds, quasi-liveness and stable places, as many questions of reachability.
    Parts,
    Listing,
    Backward,
    Unfolding,
}

impl Stage {
    pub(super) const ALL: [Self; 9] = [
        Self::Walks,
        Self::Local,
        Self::Equation,
        Self::Diagrams,
        Self::Singly,
        Self::Parts,
        Self::Listing,
        Self::Backward,
        Self::Unfolding,
    ];

    /// The stage's share of a round, or 0 if it can decide none of the open properties.
    pub(super) fn weight(self, board: &Board) -> u32 {
        let is_search = |it: &Property| match it.question() {
            Question::QuasiLive | Question::StablePlace | Question::OneSafe => true,
            _ => it.as_reachability(board.net()).is_some(),
        };
        match self {
            _ if board.is_done() => 0,
            Self::Walks | Self::Backward | Self::Unfolding => {
                u32::from(board.open_properties().any(is_search))
            }
            Self::Local => 4 * u32::from(board.open_properties().any(|it| is_ctl(it, board.net()))),
            Self::Parts => 6 * u32::from(board.open_properties().any(Parts::apply_to)),
            Self::Equation => 2,
            Self::Diagrams => 6,
            Self::Singly => 4,
            Self::Listing => 3,
        }
    }

    /// Takes a turn, and gives whether a longer one might decide more.
    pub(super) fn run(self, checker: &Checker, board: &mut Board, meter: &Meter) -> bool {
        let diagrams = |net: &Net, open: &[Property], meter: &Meter| -> Vec<Answer> {
            Symbolic::new(net)
                .witnesses(checker.witnesses)
                .check(open, &meter.remaining())
        };
        match self {
            Self::Walks => {
                // A longer turn should not begin by repeating the walks of the last.
                let seed = meter
                    .time_left()
                    .map_or(0, |left| u64::from(left.as_millis().max(1).ilog2()));
                board.ask_reduced(meter, |net, open| {
                    Walker::new(net).seed(seed).check(open, &meter.remaining())
                })
            }
            Self::Local => board.ask_about(
                |it| is_ctl(it, &checker.net),
                |net, some| GuidedSearch::new(net).check(some, &meter.remaining()),
            ),
            Self::Equation => {
                let equation = StateEquation::new(board.net());
                board.rewrite(|formulas| equation.simplify(formulas, &meter.share(0.7, 1.0)));
                board.ask_reduced(meter, |net, open| {
                    StateEquation::new(net).check(open, &meter.remaining())
                })
            }
            Self::Diagrams => board.ask_reduced(meter, |net, open| diagrams(net, open, meter)),
            Self::Singly => board.ask_singly(meter, |net, single, meter| {
                let first = match single[0].as_reachability(net) {
                    Some(_) => GuidedSearch::new(net).check(single, &meter.share(0.6, 1.0)),
                    None => Explorer::new(net).check(single, &meter.share(0.3, 1.0)),
                };
                if first[0].is_decided() {
                    first
                } else {
                    diagrams(net, single, meter)
                }
            }),
            Self::Parts => board.ask_in_parts(&checker.clone().witnesses(true), meter),
            Self::Listing => board.ask_reduced(meter, |net, open| {
                Explorer::new(net)
                    .threads(checker.threads)
                    .check(open, &meter.remaining())
            }),
            Self::Backward => board.ask_reduced(meter, |net, open| {
                Backward::new(net).check(open, &meter.remaining())
            }),
            Self::Unfolding => board.ask_reduced(meter, |net, open| {
                Unfolder::new(net)
                    .loops_as_reads(true)
                    .check(open, &meter.remaining())
            }),
        }
    }
}
