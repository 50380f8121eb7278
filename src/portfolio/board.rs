//! The properties of one call, and what is known of each.

use std::collections::BTreeMap;

use super::Checker;
use super::parts::Parts;
use crate::base::{Meter, Stop};
use crate::logic::{Answer, Property, Question, Reason, Technique, Verdict};
use crate::net::Net;
use crate::structure::Reduction;

pub(super) struct Board<'a> {
    net: &'a Net,
    /// The caller's properties, then any that only help to decide those.
    properties: Vec<Property>,
    asked: usize,
    answers: Vec<Option<Answer>>,
    open: Vec<usize>,
    /// The net reduced for the properties at these positions.
    reduced: Option<(Vec<usize>, Option<Reduction>)>,
    parts: BTreeMap<usize, Parts>,
    report: &'a mut dyn FnMut(usize, &Answer),
}

fn ran_out_of_time(answer: &Answer) -> bool {
    *answer.verdict() == Verdict::Unknown(Reason::Stopped(Stop::Time))
}

/// Whether the property is a formula that asks more than whether some marking is reachable.
pub(super) fn is_ctl(property: &Property, net: &Net) -> bool {
    matches!(property.question(), Question::Holds(_)) && property.as_reachability(net).is_none()
}

impl<'a> Board<'a> {
    pub(super) fn new(
        net: &'a Net,
        asked: &[Property],
        report: &'a mut dyn FnMut(usize, &Answer),
    ) -> Self {
        let mut properties = asked.to_vec();
        // A deadlock or a dead transition refutes liveness, and is much easier to find.
        if net.transition_count() > 0 && asked.iter().any(|it| *it.question() == Question::Live) {
            properties.extend([Property::deadlock(), Property::quasi_live()]);
        }
        let answers: Vec<Option<Answer>> = properties.iter().map(|it| it.screen(net)).collect();
        for (index, answer) in answers[..asked.len()].iter().enumerate() {
            answer
                .iter()
                .filter(|answer| answer.is_decided())
                .for_each(|answer| report(index, answer));
        }
        let open = (0..answers.len())
            .filter(|&index| answers[index].is_none())
            .collect();
        Self {
            net,
            properties,
            asked: asked.len(),
            answers,
            open,
            reduced: None,
            parts: BTreeMap::new(),
            report,
        }
    }

    pub(super) fn net(&self) -> &'a Net {
        self.net
    }

    pub(super) fn open(&self) -> &[usize] {
        &self.open
    }

    pub(super) fn open_properties(&self) -> impl Iterator<Item = &Property> {
        self.open.iter().map(|&index| &self.properties[index])
    }

    pub(super) fn is_done(&self) -> bool {
        self.open.first().is_none_or(|&first| first >= self.asked)
    }

    /// Puts the open properties to an engine on the caller's net.
    pub(super) fn ask(&mut self, engine: impl FnOnce(&Net, &[Property]) -> Vec<Answer>) -> bool {
        self.ask_about(|_| true, engine)
    }

    /// [`Self::ask`] for the properties that are `wanted`.
    pub(super) fn ask_about(
        &mut self,
        wanted: impl Fn(&Property) -> bool,
        engine: impl FnOnce(&Net, &[Property]) -> Vec<Answer>,
    ) -> bool {
        let positions = self.open_where(wanted);
        self.record_all(&positions, engine(self.net, &self.at(&positions)))
    }

    fn open_where(&self, wanted: impl Fn(&Property) -> bool) -> Vec<usize> {
        let open = self.open.iter().copied();
        open.filter(|&index| wanted(&self.properties[index]))
            .collect()
    }

    fn at(&self, positions: &[usize]) -> Vec<Property> {
        positions
            .iter()
            .map(|&index| self.properties[index].clone())
            .collect()
    }

    /// Puts the open properties to an engine on a net reduced for all of them. Like the other ways
    /// to ask, it gives whether more time might decide more.
    pub(super) fn ask_reduced(
        &mut self,
        meter: &Meter,
        engine: impl FnOnce(&Net, &[Property]) -> Vec<Answer>,
    ) -> bool {
        if self
            .reduced
            .as_ref()
            .is_none_or(|(positions, _)| *positions != self.open)
        {
            let open: Vec<Property> = self.open_properties().cloned().collect();
            self.reduced = Some((
                self.open.clone(),
                Reduction::new(self.net, &open, &meter.share(0.7, 1.0)).ok(),
            ));
        }
        let Some((_, Some(reduction))) = &self.reduced else {
            return self.ask(engine);
        };
        let answers = lifted(reduction, engine);
        self.record_all(&self.open.clone(), answers)
    }

    /// Puts each open property to an engine on a net reduced for it alone, in equal shares of time.
    pub(super) fn ask_singly(
        &mut self,
        meter: &Meter,
        engine: impl Fn(&Net, &[Property], &Meter) -> Vec<Answer>,
    ) -> bool {
        let (open, mut hopeful) = (self.open.clone(), false);
        for (position, &index) in open.iter().enumerate() {
            if self.is_done() || meter.poll().is_err() {
                return true;
            }
            let meter = Meter::new(&meter.share(1.0 / (open.len() - position) as f64, 1.0));
            let property = std::slice::from_ref(&self.properties[index]);
            let answers = match Reduction::new(self.net, property, &meter.share(0.7, 1.0)) {
                Ok(reduction) => lifted(&reduction, |net, property| engine(net, property, &meter)),
                Err(_) => engine(self.net, property, &meter),
            };
            hopeful |= self.record_all(&[index], answers);
        }
        hopeful
    }

    /// Works on the parts of each open property that has some, in equal shares of time.
    pub(super) fn ask_in_parts(&mut self, checker: &Checker, meter: &Meter) -> bool {
        let (positions, mut hopeful) = (self.open_where(Parts::apply_to), false);
        for (done, &index) in positions.iter().enumerate() {
            let meter = Meter::new(&meter.share(1.0 / (positions.len() - done) as f64, 1.0));
            let split = || Parts::new(self.net, &self.properties[index], &meter);
            let answer = self
                .parts
                .entry(index)
                .or_insert_with(split)
                .advance(checker, &meter);
            hopeful |= self.record_all(&[index], vec![answer.unwrap_or_else(Answer::unknown)]);
        }
        hopeful
    }

    /// Replaces the open CTL formulas by equivalent ones.
    pub(super) fn rewrite(&mut self, simplify: impl FnOnce(&[Property]) -> Vec<Property>) {
        let positions = self.open_where(|it| is_ctl(it, self.net));
        if positions.is_empty() {
            return;
        }
        let old = self.at(&positions);
        for (index, simpler) in positions.into_iter().zip(simplify(&old)) {
            if let Some(holds) = simpler
                .screen(self.net)
                .and_then(|answer| answer.verdict().to_bool())
            {
                self.record(index, Answer::decided(holds, Technique::STATE_EQUATION));
            }
            self.properties[index] = simpler;
        }
        self.reduced = None;
    }

    fn record_all(&mut self, positions: &[usize], answers: Vec<Answer>) -> bool {
        let hopeful = answers.iter().any(ran_out_of_time);
        positions
            .iter()
            .zip(answers)
            .for_each(|(&index, answer)| self.record(index, answer));
        hopeful
    }

    fn record(&mut self, index: usize, answer: Answer) {
        let Ok(position) = self.open.binary_search(&index) else {
            return;
        };
        let Some(holds) = answer.verdict().to_bool() else {
            // That one engine does not apply says less than why another gave up.
            if self.answers[index].is_none()
                || !matches!(answer.verdict(), Verdict::Unknown(Reason::Unsupported(_)))
            {
                self.answers[index] = Some(answer);
            }
            return;
        };
        self.open.remove(position);
        if index < self.asked {
            (self.report)(index, &answer);
        } else if holds == (index == self.asked) {
            let live: Vec<usize> = (0..self.asked)
                .filter(|&it| *self.properties[it].question() == Question::Live)
                .collect();
            let refuted = Answer::decided(false, answer.decided_by().unwrap_or(Technique::PARTS));
            let refuted = answer
                .witness()
                .into_iter()
                .cloned()
                .fold(refuted, Answer::with_witness);
            live.into_iter()
                .for_each(|index| self.record(index, refuted.clone()));
        }
        self.answers[index] = Some(answer);
    }

    /// The answers. If the whole budget ended, `stop` is the reason for those still open.
    pub(super) fn finish(mut self, stop: Option<Stop>) -> Vec<Answer> {
        for &index in &self.open {
            let answer = &mut self.answers[index];
            let gave_up = || {
                Reason::Inconclusive(
                    "every engine gave up; with a time limit they keep trying until it ends"
                        .to_owned(),
                )
            };
            if stop.is_some() || answer.as_ref().is_none_or(ran_out_of_time) {
                *answer = Some(Answer::unknown(stop.map_or_else(gave_up, Reason::Stopped)));
            }
        }
        self.answers
            .into_iter()
            .take(self.asked)
            .flatten()
            .collect()
    }
}

fn lifted(
    reduction: &Reduction,
    engine: impl FnOnce(&Net, &[Property]) -> Vec<Answer>,
) -> Vec<Answer> {
    let answers = engine(reduction.net(), reduction.properties());
    answers
        .iter()
        .enumerate()
        .map(|(index, answer)| reduction.lift(index, answer))
        .collect()
}
