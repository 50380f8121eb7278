//! Writes a net in PEP's format.

use std::io::Write;

use super::NODE_SIZE;
use crate::Result;
use crate::formats::notes::Notes;
use crate::formats::writer::Abilities;
use crate::net::{ArcKind, MAX_TOKENS, Net, Placement, Spot};

/// Quotations have no escapes.
const fn is_quotable(letter: char) -> bool {
    !matches!(letter, '"' | '\n' | '\r')
}

pub(in crate::formats) const ABILITIES: Abilities = Abilities {
    arcs: &[ArcKind::Input, ArcKind::Output, ArcKind::Read],
    // A capacity of 0 means unlimited.
    least_capacity: Some(1),
    in_name: is_quotable,
    in_label: is_quotable,
    is_reserved: str::is_empty,
    notes: Some(Notes {
        open: "% ",
        close: "",
        holds_label: |label| !label.is_empty(),
        holds_net_name: false,
        holds_fairness: false,
    }),
    ..Abilities::PLAIN
};

pub(crate) fn write(net: &Net, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "PEP\nPTNet\nFORMAT_N\nPL")?;
    let undrawn = Placement::new();
    let drawn = net.placement().unwrap_or(&undrawn);
    let position = |spot: Option<Spot>| {
        let at = (spot.unwrap_or_default().centre).scaled(NODE_SIZE / drawn.node_size());
        [at.x, at.y].map(|coordinate| coordinate.round() as i64)
    };
    for (place, &tokens) in net.places().zip(net.initial_marking()) {
        write_node(
            net.place_name(place),
            net.place_label(place),
            position(drawn.place(place)),
            out,
        )?;
        if tokens > 0 {
            write!(out, "M{tokens}m{tokens}")?;
        }
        match net.capacity(place) {
            Some(capacity) => writeln!(out, "k{}", capacity.min(MAX_TOKENS))?,
            None => writeln!(out)?,
        }
    }
    writeln!(out, "TR")?;
    for transition in net.transitions() {
        write_node(
            net.transition_name(transition),
            net.transition_label(transition),
            position(drawn.transition(transition)),
            out,
        )?;
        writeln!(out)?;
    }
    write_arcs(net, ArcKind::Output, "TP", out)?;
    write_arcs(net, ArcKind::Input, "PT", out)?;
    // Tools for ordinary nets do not know the section.
    if net.arc_count(ArcKind::Read) > 0 {
        write_arcs(net, ArcKind::Read, "RA", out)?;
    }
    Ok(())
}

fn write_node(
    name: &str,
    label: Option<&str>,
    [x, y]: [i64; 2],
    out: &mut dyn Write,
) -> Result<()> {
    write!(out, "\"{name}\"{x}@{y}")?;
    if let Some(label) = label {
        write!(out, "b\"{label}\"")?;
    }
    Ok(())
}

fn write_arcs(net: &Net, kind: ArcKind, section: &str, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "{section}")?;
    for transition in net.transitions() {
        for arc in net.arcs(transition, kind) {
            let (transition, place) = (transition.index() + 1, arc.place.index() + 1);
            match kind {
                ArcKind::Input => write!(out, "{place}>{transition}")?,
                _ => write!(out, "{transition}<{place}")?,
            }
            match arc.weight {
                1 => writeln!(out)?,
                weight => writeln!(out, "w{weight}")?,
            }
        }
    }
    Ok(())
}
