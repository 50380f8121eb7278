//! Writes a net in LoLA's format.

use std::io::Write;

use super::{FAIRNESS, KEYWORDS, in_name};
use crate::formats::notes::Notes;
use crate::formats::scanner::is_writable;
use crate::formats::writer::Abilities;
use crate::net::{ArcKind, Net};
use crate::{PlaceId, Result};

pub(in crate::formats) const ABILITIES: Abilities = Abilities {
    in_name: |character| in_name(character) && is_writable(character),
    is_reserved: |name| name.is_empty() || name.starts_with("/*") || KEYWORDS.contains(&name),
    // LoLA keeps a weight in 16 bits, and reads a count as a C `int`. Larger ones wrap around.
    most_weight: u16::MAX as u64,
    most_tokens: i32::MAX as u64,
    notes: Some(Notes {
        open: "/* ",
        close: " */",
        holds_label: |_| false,
        holds_net_name: false,
        holds_fairness: true,
    }),
    ..Abilities::PLAIN
};

pub(in crate::formats) fn write(net: &Net, out: &mut dyn Write) -> Result<()> {
    write!(out, "PLACE")?;
    for (index, place) in net.places().enumerate() {
        let comma = if index == 0 { "" } else { "," };
        write!(out, "{comma}\n  {}", net.place_name(place))?;
    }
    write!(out, ";\n\nMARKING")?;
    let marking = net.places().zip(net.initial_marking().iter().copied());
    write_entries(out, net, "\n  ", marking.filter(|&(_, tokens)| tokens > 0))?;
    for transition in net.transitions() {
        write!(out, "\nTRANSITION {}", net.transition_name(transition))?;
        match FAIRNESS
            .iter()
            .find(|(_, kind)| *kind == net.fairness(transition))
        {
            Some((keyword, _)) => writeln!(out, " {keyword} FAIR")?,
            None => writeln!(out)?,
        }
        for (keyword, kind) in [("CONSUME", ArcKind::Input), ("PRODUCE", ArcKind::Output)] {
            write!(out, "  {keyword}")?;
            let arcs = net.arcs(transition, kind).iter();
            write_entries(out, net, " ", arcs.map(|arc| (arc.place, arc.weight)))?;
        }
    }
    Ok(())
}

fn write_entries(
    out: &mut dyn Write,
    net: &Net,
    gap: &str,
    entries: impl Iterator<Item = (PlaceId, u64)>,
) -> Result<()> {
    for (index, (place, count)) in entries.enumerate() {
        let comma = if index == 0 { "" } else { "," };
        write!(out, "{comma}{gap}{}: {count}", net.place_name(place))?;
    }
    Ok(writeln!(out, ";")?)
}
