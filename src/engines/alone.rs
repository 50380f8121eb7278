//! Runs one engine to its end, with no reduction and no rival.

use super::{Flow, Row, Run, Sink, Task};
use crate::base::{Budget, Meter};
use crate::logic::{Answer, Property, Reason, Technique, evidence, shorten::shorten};
use crate::net::{Aspect, Net};

impl Row {
    /// One answer for each property. `start` can give the run options that the table's has not.
    pub(crate) fn check_alone<'a>(
        &self,
        net: &Net,
        properties: &[Property],
        budget: &Budget,
        start: impl FnOnce(Task) -> Box<dyn Run + 'a>,
    ) -> Vec<Answer> {
        if let Some(twin) = self.for_net(net).filter(|_| net.is_hosted()) {
            return twin.run_alone(net, properties, Aspect::HOSTED, budget, twin.start);
        }
        self.run_alone(net, properties, &[], budget, start)
    }

    fn run_alone<'a>(
        &self,
        net: &Net,
        properties: &[Property],
        heeded: &[Aspect],
        budget: &Budget,
        start: impl FnOnce(Task) -> Box<dyn Run + 'a>,
    ) -> Vec<Answer> {
        let meter = Meter::new(budget);
        let properties = &*Property::worded_for(properties, net);
        let turned_away = |property: &Property| {
            let refusal = || (self.accepts)(net, property).err().map(Answer::unknown);
            property.screen_heeding(net, heeded).or_else(refusal)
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
            let answer = match answer.decided_by() {
                Some(Technique::RANDOM_WALKS | Technique::STUBBORN_SETS) => {
                    shorten(self.net, &self.properties[index], answer, self.meter)
                }
                _ => answer,
            };
            let checked = evidence::check(self.net, &self.properties[index], &answer, self.meter);
            self.answers[index] = Some(checked.map_or_else(Answer::unknown, |()| answer));
        }
    }
}

#[cfg(test)]
impl Row {
    /// [`Self::check_alone`] in slices of no length, and the number of pauses.
    pub(crate) fn check_haltingly(
        &self,
        net: &Net,
        properties: &[Property],
    ) -> (Vec<Answer>, usize) {
        struct Halting<'a>(Box<dyn Run>, &'a mut usize);
        impl Run for Halting<'_> {
            fn advance(&mut self, sink: &mut dyn Sink, meter: &Meter) -> crate::Result<Flow> {
                let end = std::time::Instant::now();
                meter.begin_slice(
                    Some(crate::base::SliceTimes {
                        end,
                        last_call: end + std::time::Duration::from_secs(60),
                    }),
                    meter,
                );
                *self.1 += 1;
                self.0.advance(sink, meter)
            }
        }
        let mut slices = 0;
        let answers = self.check_alone(net, properties, &Budget::new(), |task| {
            Box::new(Halting((self.start)(task), &mut slices))
        });
        (answers, slices - 1)
    }
}
