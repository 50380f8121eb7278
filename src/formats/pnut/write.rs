//! Writes a net as `.pn` text that reads back to the same net.

use std::io::Write;

use super::syntax::ARC_MARKS;
use crate::base::expr::{integer_text, quote};
use crate::net::{ArcKind, Fairness, Net, Timing};
use crate::{PlaceId, Result, TransitionId};

const LINE_WIDTH: usize = 96;

pub(crate) fn write(net: &Net, out: &mut dyn Write) -> Result<()> {
    if !net.name().is_empty() || net.place_count() + net.transition_count() == 0 {
        writeln!(out, "net {}", quote(net.name()))?;
    }
    // Declaring every place keeps their order, and those that have no arc.
    let place = |place| labelled(net.place_name(place), net.place_label(place));
    statement(out, "place ", net.places().map(place), "")?;
    for (name, places) in net.place_groups() {
        let members = places.iter().map(|&place| term(net, place, 1));
        match places {
            [] => writeln!(out, "set {}", quote(name))?,
            _ => statement(out, &format!("set {} = ", quote(name)), members, "")?,
        }
    }
    let capacity = |place| {
        Some(format!(
            "{}({})",
            term(net, place, 1),
            net.capacity(place)?.min(crate::net::MAX_TOKENS)
        ))
    };
    statement(out, "capacity ", net.places().filter_map(capacity), "")?;
    write_variables(net, out)?;
    writeln!(out)?;
    for transition in net.transitions() {
        writeln!(out, "{}", transition_text(net, transition))?;
    }
    let mut list = |opening, is_listed: &dyn Fn(TransitionId) -> bool| {
        let listed = net
            .transitions()
            .filter(|&transition| is_listed(transition));
        let names = listed.map(|transition| quote(net.transition_name(transition)).into());
        statement(out, opening, names, "")
    };
    list("silent ", &|transition| net.is_silent(transition))?;
    list("weakly fair ", &|transition| {
        net.fairness(transition) == Fairness::Weak
    })?;
    list("strongly fair ", &|transition| {
        net.fairness(transition) == Fairness::Strong
    })?;
    for low in net.transitions() {
        let name = |transition| quote(net.transition_name(transition)).into_owned();
        let highs = net.transitions_over(low).map(name);
        statement(out, "priority ", highs, &format!(" > {}", name(low)))?;
    }
    let marked = net
        .places()
        .zip(net.initial_marking())
        .filter(|&(_, &tokens)| tokens > 0);
    statement(
        out,
        "\n<",
        marked.map(|(place, &tokens)| term(net, place, tokens)),
        ">",
    )?;
    for marking in net.final_markings() {
        let terms: Vec<_> = marking
            .iter()
            .map(|&(place, tokens)| term(net, place, tokens))
            .collect();
        writeln!(out, "final <{}>", terms.join(", "))?;
    }
    Ok(())
}

/// Writes nothing if there are no items.
fn statement(
    out: &mut dyn Write,
    opening: &str,
    items: impl Iterator<Item = String>,
    closing: &str,
) -> Result<()> {
    let mut column = None;
    for item in items {
        let (separator, start) = match column {
            None => (opening, opening.len()),
            Some(column) if column + item.len() > LINE_WIDTH => (",\n    ", 4),
            Some(column) => (", ", column + 2),
        };
        write!(out, "{separator}{item}")?;
        column = Some(start + item.len());
    }
    if column.is_some() {
        writeln!(out, "{closing}")?;
    }
    Ok(())
}

fn write_variables(net: &Net, out: &mut dyn Write) -> Result<()> {
    for variable in net.variables() {
        let (name, values) = (
            quote(variable.name()),
            &net.initial_values()[variable.slots()],
        );
        let first = integer_text(values.first().copied().unwrap_or(0));
        if !variable.is_array() {
            writeln!(out, "var {name} = {first}")?;
        } else if values.windows(2).all(|pair| pair[0] == pair[1]) {
            writeln!(out, "var {name}({}) = {first}", values.len())?;
        } else {
            statement(
                out,
                &format!("var {name} = ["),
                values.iter().map(|&value| integer_text(value)),
                "]",
            )?;
        }
    }
    Ok(())
}

fn labelled(name: &str, label: Option<&str>) -> String {
    match label {
        Some(label) => format!("{} as {}", quote(name), quote(label)),
        None => quote(name).into_owned(),
    }
}

fn term(net: &Net, place: PlaceId, count: u64) -> String {
    match (quote(net.place_name(place)), count) {
        (name, 1) => name.into_owned(),
        (name, _) => format!("{name}({count})"),
    }
}

fn transition_text(net: &Net, transition: TransitionId) -> String {
    let side = |marks: &[(&str, ArcKind)]| {
        let arcs = marks.iter().flat_map(|&(mark, kind)| {
            net.arcs(transition, kind)
                .iter()
                .map(move |arc| format!("{mark}{}", term(net, arc.place, arc.weight)))
        });
        Some(arcs.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
    };
    let triple = || {
        Timing::ALL
            .map(|part| net.timing(transition, part).to_decimal())
            .join(", ")
    };
    let parts = [
        Some(
            labelled(
                net.transition_name(transition),
                net.transition_label(transition),
            ) + ":",
        ),
        side(&[&[("", ArcKind::Input)], &ARC_MARKS[..]].concat()),
        Some("->".to_owned()),
        net.has_timing(transition)
            .then(|| format!("({})", triple())),
        side(&[("", ArcKind::Output)]),
        net.delay_text(transition),
        net.guard(transition).map(|guard| format!("when {guard}")),
        net.action(transition)
            .map(|action| format!("do {{ {action} }}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
