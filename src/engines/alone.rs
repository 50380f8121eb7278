//! Runs one engine to its end, with no reduction and no rival.

use super::{Flow, Row, Run, Sink, Task};
use crate::base::{Budget, Meter};
use crate::logic::{Answer, Property, Reason, evidence};
use crate::net::Net;

impl Row {
    /// One answer for each property. `start` can give the run options that the table's has not.
    pub(crate) fn check_alone(
        &self,
        net: &Net,
        properties: &[Property],
        budget: &Budget,
        start: impl FnOnce(Task) -> Box<dyn Run>,
    ) -> Vec<Answer> {
        let meter = Meter::new(budget);
        let turned_away = |property: &Property| {
            let refusal = || (self.accepts)(net, property).err().map(Answer::unknown);
            property.screen(net).or_else(refusal)
        };
        let mut answers: Vec<_> = properties.iter().map(turned_away).collect();
        let open = (0..answers.len()).filter(|&index| answers[index].is_none());
        let mut sink = Answers {
            net,
            properties,
            indexes: open.collect(),
            answers: &mut answers,
            meter: &meter,
        };
        let mut ending = Ok(Flow::Finished);
        if !sink.indexes.is_empty() {
            let asked = sink.indexes.iter().map(|&index| properties[index].clone());
            let mut run = start(Task::new(net, asked.collect()));
            ending = Ok(Flow::Paused);
            while matches!(ending, Ok(Flow::Paused)) {
                ending = run.advance(&mut sink, &meter);
            }
        }
        let silent = || Reason::Inconclusive(format!("the {} engine cannot tell", self.name));
        let rest = Answer::unknown(ending.map_or_else(Reason::from, |_| silent()));
        let or_rest = |answer: Option<Answer>| answer.unwrap_or_else(|| rest.clone());
        answers.into_iter().map(or_rest).collect()
    }
}

struct Answers<'a> {
    net: &'a Net,
    properties: &'a [Property],
    /// Where each of the run's properties is among the caller's.
    indexes: Vec<usize>,
    answers: &'a mut [Option<Answer>],
    meter: &'a Meter,
}

impl Sink for Answers<'_> {
    fn is_open(&self, position: usize) -> bool {
        let answer = self.answers[self.indexes[position]].as_ref();
        !answer.is_some_and(Answer::is_final)
    }

    fn report(&mut self, position: usize, answer: Answer) {
        if self.is_open(position) {
            let index = self.indexes[position];
            let checked = evidence::check(self.net, &self.properties[index], &answer, self.meter);
            self.answers[index] = Some(checked.map_or_else(Answer::unknown, |()| answer));
        }
    }
}
