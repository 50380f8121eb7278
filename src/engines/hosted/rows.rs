//! The methods as engines. Each stands in for the engine of its name when a net has variables
//! or priorities. An engine that has no twin gets no such net.

use super::cycles::Cycles;
use super::listing::Listing;
use super::reduced::ReducedSearch;
use super::subject::{Failure, Finding, Findings, Method, Subject};
use crate::base::Meter;
use crate::engines::diagram::LearnedDiagram;
use crate::engines::{Counting, Flow, Plan, Row, Run, Scope, Sink, Task, explicit, ltl};
use crate::logic::{Property, Question, Summary};
use crate::net::{Aspect, Net};
use crate::{Error, Result};

/// Starts a method on some properties, with witnesses or without.
type Start = for<'a> fn(&Subject<'a>, &[Property], bool, &Meter) -> Result<Box<dyn Method + 'a>>;

pub(crate) struct Twin {
    pub(crate) row: Row,
    pub(crate) start: Start,
    /// Whether it rests on the model's dependencies.
    pub(crate) reduces: bool,
}

const LIST: Start = |subject, asked, _, meter| Ok(Box::new(Listing::new(subject, asked, meter)?));
const REDUCE: Start =
    |subject, asked, _, meter| Ok(Box::new(ReducedSearch::new(subject, asked, meter)?));
const LEARN: Start = |subject, asked, witnesses, meter| {
    Ok(Box::new(LearnedDiagram::new(
        subject, asked, witnesses, meter,
    )?))
};
const SEARCH_CYCLES: Start =
    |subject, asked, witnesses, _| Ok(Box::new(Cycles::new(subject, asked, witnesses)));

pub(crate) static TWINS: &[Twin] = &[
    Twin {
        row: Row {
            name: "explicit",
            summary: "List the states one by one",
            accepts: refuse_ltl,
            // Without variables the engine itself is quicker, and can tell an unbounded net.
            start: |task| match has_variables(&task) {
                true => NetRun::boxed(task, LIST),
                false => (explicit::ROW.start)(task),
            },
            count: Some(
                |task| match explicit::ROW.count.filter(|_| !has_variables(&task)) {
                    Some(count) => count(task),
                    None => NetRun::boxed(task, LIST),
                },
            ),
            plans: &[Plan::new(Scope::Glance, 1), Plan::new(Scope::Original, 6)],
        },
        start: LIST,
        reduces: false,
    },
    Twin {
        row: Row {
            name: "symbolic",
            summary: "Build a decision diagram of all states",
            accepts: refuse_ltl,
            start: |task| NetRun::boxed(task, LEARN),
            count: Some(|task| NetRun::boxed(task, LEARN)),
            plans: &[Plan::new(Scope::Original, 4)],
        },
        start: LEARN,
        reduces: true,
    },
    Twin {
        row: Row {
            name: "guided",
            summary: "Head for the goal with stubborn sets",
            accepts: |net, property| match property.as_reachability(net) {
                Some(_) => Ok(()),
                None => Err(Error::unsupported(
                    "with variables or priorities, this engine only looks for one state",
                )),
            },
            start: |task| NetRun::boxed(task, REDUCE),
            count: None,
            plans: &[Plan::new(Scope::Original, 2)],
        },
        start: REDUCE,
        reduces: true,
    },
    Twin {
        row: Row {
            name: "ltl",
            summary: "Search the states for a fair run that breaks an LTL formula",
            accepts: ltl::ROW.accepts,
            start: |task| NetRun::boxed(task, SEARCH_CYCLES),
            count: None,
            plans: &[Plan::new(Scope::EachOriginal, 6)],
        },
        start: SEARCH_CYCLES,
        reduces: false,
    },
];

fn has_variables(task: &Task) -> bool {
    task.net.aspects().contains(&Aspect::Guards)
}

fn refuse_ltl(_: &Net, property: &Property) -> Result<()> {
    match property.question() {
        Question::Ltl(_) => Err(Error::unsupported(
            "with variables or priorities, only the `ltl` engine checks LTL",
        )),
        _ => Ok(()),
    }
}

impl Row {
    /// The row itself or, if the net has guards or priorities, its twin if it has one.
    pub(crate) fn for_net(&self, net: &Net) -> Option<&Self> {
        if !net.is_hosted() {
            return Some(self);
        }
        TWINS
            .iter()
            .map(|twin| &twin.row)
            .find(|twin| twin.name == self.name)
    }
}

struct NetRun {
    task: Task,
    start: Start,
    method: Option<Box<dyn Method>>,
}

impl NetRun {
    fn boxed(task: Task, start: Start) -> Box<Self> {
        Box::new(Self {
            task,
            start,
            method: None,
        })
    }

    fn method(&mut self, meter: &Meter) -> Result<&mut Box<dyn Method>> {
        let Task {
            net,
            properties,
            witnesses,
            ..
        } = &self.task;
        Ok(match &mut self.method {
            Some(method) => method,
            empty => empty.insert((self.start)(
                &Subject::of_net(net)?,
                properties,
                *witnesses,
                meter,
            )?),
        })
    }
}

impl Findings for &mut dyn Sink {
    fn is_open(&self, position: usize) -> bool {
        Sink::is_open(*self, position)
    }

    fn report(&mut self, position: usize, finding: Finding) {
        Sink::report(*self, position, finding.answer);
    }
}

impl Run for NetRun {
    fn advance(&mut self, mut sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        let outcome = self.method(meter)?.advance(&mut sink, meter);
        outcome.or_else(|failure| {
            failure.report(&self.task.net, self.task.properties.len(), &mut sink)
        })
    }
}

impl Counting for NetRun {
    fn advance(&mut self, meter: &Meter) -> Result<Option<Summary>> {
        self.method(meter)?
            .count(meter)
            .map_err(Failure::into_error)
    }
}
