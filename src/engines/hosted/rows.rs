//! The methods as engines. Each stands in for the engine of its name when a net has variables.

use super::listing::Listing;
use super::reduced::ReducedSearch;
use super::subject::{Finding, Findings, Method, Subject};
use crate::base::Meter;
use crate::engines::{Counting, Flow, Plan, Row, Run, Scope, Sink, Task};
use crate::logic::{Property, Summary};
use crate::{Error, Result};

/// Starts a method on some properties, with witnesses or without.
pub(super) type Start =
    for<'a> fn(&Subject<'a>, &[Property], bool, &Meter) -> Result<Box<dyn Method + 'a>>;

pub(super) static TWINS: &[(Row, Start)] = &[
    (
        Row {
            name: "explicit",
            summary: "List the states one by one",
            accepts: |_, _| Ok(()),
            start: |task| NetRun::boxed(task, list),
            count: Some(|task| {
                Box::new(Census {
                    task,
                    listing: None,
                })
            }),
            plans: &[Plan::new(Scope::Glance, 1), Plan::new(Scope::Original, 6)],
        },
        list,
    ),
    (
        Row {
            name: "guided",
            summary: "Head for the goal with stubborn sets",
            accepts: |net, property| match property.as_reachability(net) {
                Some(_) => Ok(()),
                None => Err(Error::unsupported(
                    "with variables, this engine only looks for one state",
                )),
            },
            start: |task| NetRun::boxed(task, reduce),
            count: None,
            plans: &[Plan::new(Scope::Original, 1)],
        },
        reduce,
    ),
];

/// The engine that does on a net with variables what `row` does on others.
pub(crate) fn twin(row: &Row) -> Option<&'static Row> {
    TWINS
        .iter()
        .map(|(twin, _)| twin)
        .find(|twin| twin.name == row.name)
}

fn list<'a>(
    subject: &Subject<'a>,
    properties: &[Property],
    _: bool,
    meter: &Meter,
) -> Result<Box<dyn Method + 'a>> {
    Ok(Box::new(Listing::new(subject, properties, meter)?))
}

fn reduce<'a>(
    subject: &Subject<'a>,
    properties: &[Property],
    _: bool,
    meter: &Meter,
) -> Result<Box<dyn Method + 'a>> {
    Ok(Box::new(ReducedSearch::new(subject, properties, meter)?))
}

struct NetRun {
    task: Task,
    start: Start,
    method: Option<Box<dyn Method>>,
}

impl NetRun {
    fn boxed(task: Task, start: Start) -> Box<dyn Run> {
        Box::new(Self {
            task,
            start,
            method: None,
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
        let Task {
            net,
            properties,
            witnesses,
            ..
        } = &self.task;
        let method = match &mut self.method {
            Some(method) => method,
            empty => empty.insert((self.start)(
                &Subject::of_net(net)?,
                properties,
                *witnesses,
                meter,
            )?),
        };
        let outcome = method.advance(&mut sink, meter);
        outcome.or_else(|failure| failure.report(net, properties.len(), &mut sink))
    }
}

/// A count by listing.
struct Census {
    task: Task,
    listing: Option<Listing<'static>>,
}

impl Counting for Census {
    fn advance(&mut self, meter: &Meter) -> Result<Option<Summary>> {
        let listing = match &mut self.listing {
            Some(listing) => listing,
            empty => empty.insert(Listing::new(&Subject::of_net(&self.task.net)?, &[], meter)?),
        };
        listing.count(meter)
    }
}
