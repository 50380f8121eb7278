//! Asking a host's model, with the checks that keep a wrong reply from doing harm.

use std::ops::ControlFlow;

use super::Model;
use crate::base::{Lists, Meter};
use crate::net::{Net, NetBuilder};
use crate::{Error, ErrorKind, Result};

pub(crate) fn broken(why: impl Into<String>) -> Error {
    Error::new(ErrorKind::Callback, why)
}

pub(crate) fn wrong_shape() -> Error {
    broken("the model gave a state whose length is not its number of slots, or a step of no group")
}

pub(crate) fn changed() -> Error {
    broken("the model's successors have changed")
}

pub(crate) fn initial_state(model: &dyn Model) -> Result<Vec<u64>> {
    let state = Some(model.initial_state()?).filter(|state| state.len() == model.slot_count());
    state.ok_or_else(wrong_shape)
}

pub(crate) fn has_step(model: &dyn Model, group: usize, state: &[u64]) -> Result<bool> {
    let mut found = false;
    let flow = model.successors(group, state, &mut |_| {
        found = true;
        ControlFlow::Break(())
    })?;
    match flow {
        ControlFlow::Break(()) if !found => Err(crate::base::Stop::Cancelled.into()),
        _ => Ok(found),
    }
}

/// What a model declares, by group and by label. Each list is in order.
#[derive(Default)]
pub(crate) struct Dependencies {
    pub(crate) reads: Lists<usize>,
    pub(crate) writes: Lists<usize>,
    pub(crate) guards: Lists<usize>,
    pub(crate) label_reads: Lists<usize>,
}

impl Dependencies {
    pub(crate) fn new(model: &dyn Model, meter: &Meter) -> Result<Self> {
        let (mut known, slots) = (Self::default(), model.slot_count());
        let add = |lists: &mut Lists<usize>, mut list: Vec<usize>, limit: usize| {
            meter.spend(1 + list.len())?;
            list.sort_unstable();
            list.dedup();
            match list.last() {
                Some(&last) if last >= limit => Err(broken(
                    "the model depends on a slot or a label that it does not have",
                )),
                _ => Ok(lists.try_push(list, meter)?),
            }
        };
        for group in 0..model.group_count() {
            add(&mut known.reads, model.reads(group), slots)?;
            add(&mut known.writes, model.writes(group), slots)?;
            add(&mut known.guards, model.guards(group), model.label_count())?;
        }
        for label in 0..model.label_count() {
            add(&mut known.label_reads, model.label_reads(label), slots)?;
        }
        Ok(known)
    }
}

impl Net {
    /// A net without arcs that lends its names and ids to formulas about a model. Its places are the
    /// slots and then the labels, with their initial values, and its transitions the groups.
    pub(crate) fn stand_in(model: &dyn Model) -> Result<Self> {
        let (mut builder, mut initial) = (NetBuilder::new(), initial_state(model)?);
        let labels =
            (0..model.label_count()).map(|label| model.label(label, &initial).map(u64::from));
        initial.extend(labels.collect::<Result<Vec<_>>>()?);
        let names = (0..model.slot_count()).map(|slot| model.slot_name(slot));
        let names = names.chain((0..model.label_count()).map(|label| model.label_name(label)));
        // A name that several have becomes their label, which formulas refuse as ambiguous.
        for (name, label) in unique(names.collect()) {
            let place = builder.place(&name, 0);
            label.inspect(|label| _ = builder.place_label(place, label));
        }
        let groups = (0..model.group_count()).map(|group| model.group_name(group));
        for (name, label) in unique(groups.collect()) {
            let transition = builder.transition(&name);
            label.inspect(|label| _ = builder.transition_label(transition, label));
        }
        let mut net = builder.build()?;
        net.initial = initial.into();
        Ok(net)
    }
}

/// Each name, or else a name with its position and then the name itself.
fn unique(names: Vec<String>) -> Vec<(String, Option<String>)> {
    let mut counts = foldhash::HashMap::<&str, usize>::default();
    names
        .iter()
        .for_each(|name| *counts.entry(name).or_default() += 1);
    let entry = |(position, name): (usize, &String)| match counts[name.as_str()] {
        1 if !name.is_empty() => (name.clone(), None),
        _ => (format!("{name}#{position}"), Some(name.clone())),
    };
    names.iter().enumerate().map(entry).collect()
}
