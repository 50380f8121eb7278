//! The net within a graph file. No net format holds all of a net, and keeps its numbering too.

use super::wire::{Decoder, Encoder, damaged};
use crate::net::{ArcKind, Aspect, Fairness, Net, NetBuilder};
use crate::{PlaceId, Result, TransitionId};

/// Version 1 has a flag for each of these. Later ones name the aspects that were dropped.
const FIRST_ASPECTS: [Aspect; 3] = [Aspect::Time, Aspect::Guards, Aspect::Priorities];

fn write_weighted(
    out: &mut Encoder,
    mut places: impl ExactSizeIterator<Item = (PlaceId, u64)>,
) -> Result<()> {
    out.count(places.len())?;
    places
        .try_for_each(|(place, weight)| out.count(place.index()).and_then(|()| out.number(weight)))
}

fn read_weighted(input: &mut Decoder) -> Result<Vec<(PlaceId, u64)>> {
    (0..input.count()?)
        .map(|_| Ok((PlaceId::new(input.count()?), input.number()?)))
        .collect()
}

pub(super) fn write(net: &Net, out: &mut Encoder) -> Result<()> {
    out.text(net.name())?;
    out.count(net.place_count())?;
    for place in net.places() {
        out.text(net.place_name(place))?;
        out.number(net.initial_marking()[place.index()])?;
        out.optional_text(net.place_label(place))?;
        out.array(net.capacity(place).into_iter(), u64::to_le_bytes)?;
    }
    out.count(net.variables().len())?;
    for variable in net.variables() {
        out.text(variable.name())?;
        out.array(
            net.initial_values()[variable.slots()].iter().copied(),
            i64::to_le_bytes,
        )?;
        out.flag(variable.is_array())?;
    }
    out.count(net.transition_count())?;
    net.transitions()
        .try_for_each(|transition| write_transition(net, transition, out))?;
    out.count(net.final_markings().len())?;
    net.final_markings()
        .try_for_each(|marking| write_weighted(out, marking.iter().copied()))?;
    out.count(net.place_groups().len())?;
    for (name, places) in net.place_groups() {
        out.text(name)?;
        out.array(places.iter(), |place| (place.index() as u32).to_le_bytes())?;
    }
    out.count(net.dropped().len())?;
    for aspect in net.dropped() {
        out.text(aspect.name())?;
    }
    out.count(net.skipped().len())?;
    for element in net.skipped() {
        out.text(element)?;
    }
    net.transitions()
        .try_for_each(|transition| out.choice(&Fairness::ALL, &net.fairness(transition)))?;
    for transition in net.transitions() {
        out.optional_text(net.delay_text(transition).as_deref())?;
        let highs = Vec::from_iter(net.transitions_over(transition));
        out.array(highs.iter(), |high| (high.index() as u32).to_le_bytes())?;
    }
    Ok(())
}

fn write_transition(net: &Net, transition: TransitionId, out: &mut Encoder) -> Result<()> {
    out.text(net.transition_name(transition))?;
    out.optional_text(net.transition_label(transition))?;
    out.flag(net.is_silent(transition))?;
    for kind in ArcKind::ALL {
        write_weighted(
            out,
            net.arcs(transition, kind)
                .iter()
                .map(|arc| (arc.place, arc.weight)),
        )?;
    }
    out.fraction(net.enabling_time(transition))?;
    out.fraction(net.firing_time(transition))?;
    out.fraction(net.frequency(transition))?;
    out.optional_text(net.guard(transition).as_deref())?;
    out.optional_text(net.action(transition).as_deref())
}

pub(super) fn read(input: &mut Decoder, version: u64) -> Result<Net> {
    let mut builder = NetBuilder::new();
    builder.name(&input.text()?);
    for _ in 0..input.count()? {
        let place = builder.place(&input.text()?, input.number()?);
        if let Some(label) = input.optional_text()? {
            builder.place_label(place, &label);
        }
        for capacity in input.array(u64::from_le_bytes)? {
            builder.capacity(place, capacity);
        }
    }
    for _ in 0..input.count()? {
        let (name, values) = (input.text()?, input.array(i64::from_le_bytes)?);
        match (input.flag()?, &values[..]) {
            (true, _) => builder.array(&name, &values),
            (false, &[value]) => builder.variable(&name, value),
            (false, _) => return Err(damaged()),
        };
    }
    let transitions = input.count()?;
    for _ in 0..transitions {
        read_transition(input, &mut builder)?;
    }
    for _ in 0..input.count()? {
        builder.final_marking(&read_weighted(input)?);
    }
    for _ in 0..input.count()? {
        let place = |bytes| PlaceId::new(u32::from_le_bytes(bytes) as usize);
        builder.place_group(&input.text()?, &input.array(place)?);
    }
    if version == 1 {
        for aspect in FIRST_ASPECTS {
            if input.flag()? {
                builder.dropped(aspect);
            }
        }
    } else {
        read_additions(input, &mut builder, transitions)?;
    }
    if version >= 3 {
        read_delays(input, &mut builder, transitions)?;
    }
    builder.build().map_err(|_| damaged())
}

/// What version 3 added: delays and priorities.
fn read_delays(input: &mut Decoder, builder: &mut NetBuilder, transitions: usize) -> Result<()> {
    for transition in (0..transitions).map(TransitionId::new) {
        if let Some(text) = input.optional_text()? {
            builder.delay(transition, &text);
        }
        for high in input.array(|bytes| TransitionId::new(u32::from_le_bytes(bytes) as usize))? {
            builder.priority_over(high, transition);
        }
    }
    Ok(())
}

/// What version 2 added.
fn read_additions(input: &mut Decoder, builder: &mut NetBuilder, transitions: usize) -> Result<()> {
    for _ in 0..input.count()? {
        let name = input.text()?;
        let aspect = Aspect::ALL.iter().find(|aspect| aspect.name() == name);
        builder.dropped(*aspect.ok_or_else(damaged)?);
    }
    for _ in 0..input.count()? {
        builder.skipped(&input.text()?);
    }
    for transition in (0..transitions).map(TransitionId::new) {
        builder.fairness(transition, input.choice(&Fairness::ALL)?);
    }
    Ok(())
}

fn read_transition(input: &mut Decoder, builder: &mut NetBuilder) -> Result<()> {
    let transition = builder.transition(&input.text()?);
    if let Some(label) = input.optional_text()? {
        builder.transition_label(transition, &label);
    }
    if input.flag()? {
        builder.silent(transition);
    }
    for kind in ArcKind::ALL {
        for (place, weight) in read_weighted(input)? {
            builder.arc(kind, place, transition, weight);
        }
    }
    builder.enabling_time(transition, input.fraction()?);
    builder.firing_time(transition, input.fraction()?);
    builder.frequency(transition, input.fraction()?);
    if let Some(guard) = input.optional_text()? {
        builder.guard(transition, &guard);
    }
    if let Some(action) = input.optional_text()? {
        builder.action(transition, &action);
    }
    Ok(())
}
