//! Reachability questions on a prefix, by SAT.

mod clauses;
mod cycles;
mod encoder;
mod session;

use std::fmt;
use std::io::Write;

use self::encoder::Encoder;
use self::session::Session;
use super::Prefix;
use crate::base::{Budget, Meter};
use crate::logic::{Answer, Formula, Property, Question, Reason, Sum, Technique};
use crate::net::{Net, Trace};
use crate::{Error, Result};

pub(super) const TECHNIQUE: Technique = Technique::UNFOLDING;

/// Answers questions on one prefix. What it learns from one question serves the next.
pub struct Solver {
    prefix: Prefix,
    session: Option<Session>,
}

impl fmt::Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver").finish_non_exhaustive()
    }
}

/// The answer to a property that is more than a question on the set of reachable markings.
pub(super) fn refusal(property: &Property, net: &Net) -> Option<Answer> {
    let by_events = matches!(
        property.question(),
        Question::Bound(_) | Question::QuasiLive | Question::StablePlace
    );
    (!by_events && property.as_reachability(net).is_none()).then(|| {
        let why = "unfolding decides which markings are reachable, not liveness or nested temporal operators";
        Answer::unknown(Reason::Unsupported(why.to_owned()))
    })
}

impl Solver {
    pub(super) fn new(prefix: Prefix) -> Self {
        Self {
            prefix,
            session: None,
        }
    }

    /// One answer for each property: deadlock, `EF` and `AG` of any predicate, bounds, and whether
    /// the net is 1-safe, is quasi-live or has a stable place. Any other is unknown.
    ///
    /// A prefix that is not complete can show that a marking is reachable, but never that it is not.
    pub fn check(&mut self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        let (meter, net) = (Meter::new(budget), self.prefix.original().clone());
        let answer = |property: &Property| {
            let early = property.screen(&net).or_else(|| refusal(property, &net));
            early.unwrap_or_else(|| self.answer(property, &meter))
        };
        properties.iter().map(answer).collect()
    }

    /// Writes, in DIMACS, a formula that is satisfiable exactly if the prefix has a marking that
    /// satisfies the predicate `goal`. Comments give the variable of each event.
    pub fn write_dimacs(&self, goal: &Formula, mut out: impl Write, budget: &Budget) -> Result<()> {
        goal.validate(self.prefix.original())?;
        if goal.is_temporal() {
            return Err(Error::invalid(
                "only a formula without temporal operators can be written as DIMACS",
            ));
        }
        let meter = Meter::new(budget);
        let mut encoder = Encoder::new(&self.prefix, &meter)?;
        cycles::forbid_all(&mut encoder, &meter)?;
        let goal = encoder.predicate(goal, true, &meter)?;
        encoder.clauses.pending.extend([goal, 0]);
        for event in self
            .prefix
            .events()
            .filter(|&event| !self.prefix.is_cutoff(event))
        {
            let name = self
                .prefix
                .net()
                .transition_name(self.prefix.transition(event));
            writeln!(
                out,
                "c {} e{} {name:?}",
                encoder.occurs(event),
                event.index()
            )?;
        }
        let literals = &encoder.clauses.pending;
        let count = literals.iter().filter(|&&literal| literal == 0).count();
        writeln!(out, "p cnf {} {count}", encoder.clauses.variables)?;
        for &literal in literals {
            meter.tick()?;
            write!(out, "{literal}{}", if literal == 0 { '\n' } else { ' ' })?;
        }
        Ok(())
    }

    /// The answer to a property that was screened and not refused.
    pub(super) fn answer(&mut self, property: &Property, meter: &Meter) -> Answer {
        let answer = match property.question() {
            Question::Bound(sum) => self.bound(sum, meter),
            Question::QuasiLive => self.quasi_live(),
            Question::StablePlace => self.stable_place(),
            _ => self.reachability(property, meter),
        };
        answer.unwrap_or_else(Answer::unknown)
    }

    /// What a conclusion from the absence of something in the prefix has to pass.
    fn require_complete(&self) -> Result<()> {
        self.prefix.stop().map_or(Ok(()), |stop| Err(stop.into()))
    }

    /// A replayed run to `goal`, or `None` if the net has none.
    fn reach(&mut self, goal: &Formula, meter: &Meter) -> Result<Option<Trace>> {
        let session = match &mut self.session {
            Some(session) => session,
            none => none.insert(Session::new(&self.prefix, meter)?),
        };
        let Some(steps) = session.find(goal, meter)? else {
            return self.require_complete().map(|()| None);
        };
        let net = self.prefix.original();
        // Beyond an unfinished prefix the net may be unsafe, and the encoding then misses a token.
        let witness = net.witness(steps, |marking| goal.holds(net, marking));
        witness
            .or_else(|fault| self.require_complete().and(Err(fault)))
            .map(Some)
    }

    fn reachability(&mut self, property: &Property, meter: &Meter) -> Result<Answer> {
        let search = property
            .as_reachability(self.prefix.original())
            .ok_or_else(|| Error::internal("not a search"))?;
        Ok(match self.reach(&search.goal, meter)? {
            Some(witness) => {
                Answer::decided(search.verdict_if_found, TECHNIQUE).with_witness(witness)
            }
            None => search.absent(TECHNIQUE),
        })
    }

    fn bound(&mut self, sum: &Sum, meter: &Meter) -> Result<Answer> {
        self.require_complete()?;
        let mut best = Trace::default();
        loop {
            let most = sum.value(&self.prefix.original().replay(best.steps())?);
            match self.reach(&!sum.clone().at_most_wide(most), meter)? {
                Some(better) => best = better,
                None => {
                    return Ok(Answer::bound(Some(most.unsigned_abs().into()), TECHNIQUE)
                        .with_witness(best));
                }
            }
        }
    }

    /// By transition, whether it has an event.
    fn fired(&self) -> Vec<bool> {
        let mut fired = vec![false; self.prefix.net().transition_count()];
        self.prefix
            .events()
            .for_each(|event| fired[self.prefix.transition(event).index()] = true);
        fired
    }

    fn quasi_live(&self) -> Result<Answer> {
        let all_fire = !self.fired().contains(&false);
        if !all_fire {
            self.require_complete()?;
        }
        Ok(Answer::decided(all_fire, TECHNIQUE))
    }

    fn stable_place(&self) -> Result<Answer> {
        let (net, fired) = (self.prefix.original(), self.fired());
        let changes = |place| {
            let mut firing = net
                .neighbours(place)
                .iter()
                .filter(|transition| fired[transition.index()]);
            firing.any(|&transition| {
                net.effect(transition, place)
                    .is_some_and(|effect| effect.changes())
            })
        };
        let stable = !net.places().all(changes);
        if stable {
            self.require_complete()?;
        }
        Ok(Answer::decided(stable, TECHNIQUE))
    }
}
