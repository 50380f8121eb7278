//! The smallest engine, as an example. Tests check that its row in the table is all that the
//! portfolio, the command and C need to reach it.

use super::{Flow, Plan, Row, Run, Scope, Sink, Task};
use crate::base::Meter;
use crate::logic::{Answer, Property, Question, Technique};
use crate::net::{Effect, Net};
use crate::{Error, Result};

pub(super) const ROW: Row = Row {
    name: "toy",
    summary: "Refute that a net is reversible, if nothing takes away the tokens of its first step",
    accepts,
    start: |task| Box::new(Toy(task)),
    count: None,
    plans: &[Plan::new(Scope::Original, 1)],
};

fn accepts(_: &Net, property: &Property) -> Result<()> {
    match property.question() {
        Question::Reversible => Ok(()),
        _ => Err(Error::unsupported("the toy knows of reversibility only")),
    }
}

struct Toy(Task);

impl Run for Toy {
    fn advance(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        let Task {
            net, properties, ..
        } = &self.0;
        meter.spend(net.transition_count())?;
        let effects = |transition| net.effects(transition).iter();
        let takes = |effect: &Effect| effect.reset || effect.delta() < 0;
        let mut first_steps = net.enabled(net.initial_marking()).flat_map(effects);
        if !net.transitions().flat_map(effects).any(takes) && first_steps.any(Effect::changes) {
            for position in 0..properties.len() {
                sink.report(position, Answer::decided(false, Technique("toy")));
            }
        }
        Ok(Flow::Finished)
    }
}
