//! Refutes liveness by walking far, and asking the engines whether every transition can still fire.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Checker;
use super::team::Portfolio;
use crate::Result;
use crate::base::Meter;
use crate::engines::walks::Seeker;
use crate::engines::{Flow, Run, Sink};
use crate::logic::{Answer, Property, Technique};
use crate::net::Trace;
use crate::structure::size_of_net;

/// How long the question about the first marking gets. Each later one gets half as long again.
const FIRST_PATIENCE: Duration = Duration::from_millis(50);
/// How many markings are tried.
const MARKINGS: u32 = 24;

pub(super) struct Decline {
    checker: Checker,
    seeker: Seeker,
    /// When the walk ends, in the seeker's work.
    end: usize,
    /// The question about the marking where it has ended, and the time that this has had.
    asked: Option<(Portfolio, Meter, Duration)>,
    tried: u32,
}

impl Decline {
    pub(super) fn new(checker: &Checker, meter: &Meter) -> Result<Self> {
        Ok(Self {
            checker: checker.clone(),
            seeker: Seeker::new(&checker.net, &[], 2, meter)?,
            end: 0,
            asked: None,
            tried: 0,
        })
    }

    fn ask(&self, meter: &Meter) -> Result<(Portfolio, Meter, Duration)> {
        let checker = Checker {
            net: self
                .checker
                .net
                .with_initial_marking(self.seeker.marking())?,
            threads: 1,
            witnesses: false,
            is_nested: true,
            knowledge: Arc::default(),
            ..self.checker.clone()
        };
        let meter = meter.scoped();
        let portfolio = Portfolio::new(&checker, &[Property::quasi_live()], &meter);
        Ok((portfolio, meter, Duration::ZERO))
    }
}

impl Run for Decline {
    fn advance(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        while self.tried < MARKINGS {
            meter.poll()?;
            if meter.slice_is_over() {
                return Ok(Flow::Paused);
            }
            let Some((portfolio, own, spent)) = &mut self.asked else {
                if self.end == 0 {
                    let length = (256 + size_of_net(&self.checker.net)) << (self.tried / 2);
                    self.end = self.seeker.work() + length;
                    self.seeker.begin_quest(None, meter)?;
                }
                while self.seeker.work() < self.end && !meter.slice_is_over() {
                    self.seeker.step(meter)?;
                }
                if self.seeker.work() >= self.end {
                    self.asked = Some(self.ask(meter)?);
                }
                continue;
            };
            let start = Instant::now();
            let flow = portfolio.take_turn(own);
            *spent += start.elapsed();
            let answer = portfolio.board.answers(None).remove(0);
            if answer.verdict().to_bool() == Some(false) {
                let run = Trace::new(self.seeker.steps());
                sink.report(
                    0,
                    Answer::decided(false, Technique::PARTS).with_witness(run),
                );
                break;
            } else if answer.is_final() && !answer.is_decided() {
                sink.report(0, answer);
                break;
            }
            let patience = FIRST_PATIENCE.mul_f64(1.5f64.powi(self.tried.cast_signed()));
            if flow == Flow::Finished || *spent > patience {
                (self.asked, self.end, self.tried) = (None, 0, self.tried + 1);
            }
        }
        Ok(Flow::Finished)
    }
}
