//! Writes a net in TINA's format.

use std::fmt;
use std::io::Write;

use super::{ESCAPED, KEYWORDS, in_bare_name};
use crate::formats::notes::Notes;
use crate::formats::scanner::is_writable;
use crate::formats::writer::Abilities;
use crate::net::{ArcKind, Aspect, Net, PAIR_LIMIT};
use crate::{Error, Result, TransitionId};

pub(in crate::formats) const ABILITIES: Abilities = Abilities {
    arcs: &[
        ArcKind::Input,
        ArcKind::Output,
        ArcKind::Read,
        ArcKind::Inhibitor,
    ],
    aspects: &[Aspect::Priorities],
    in_name: is_writable,
    is_reserved: str::is_empty,
    notes: Some(Notes {
        open: "# ",
        close: "",
        holds_label,
        holds_net_name: true,
        holds_fairness: false,
    }),
    ..Abilities::PLAIN
};

fn holds_label(label: &str) -> bool {
    !label.is_empty() && label.chars().all(is_writable)
}

pub(in crate::formats) fn write(net: &Net, out: &mut dyn Write) -> Result<()> {
    let priorities = net.priority_relation();
    let pairs = priorities
        .iter()
        .map(|[lows, highs]| lows.len().saturating_mul(highs.len()));
    if pairs.fold(0, usize::saturating_add) > PAIR_LIMIT {
        return Err(Error::unsupported(format!(
            "the format `tina` cannot hold priorities between more than {PAIR_LIMIT} pairs of transitions"
        )));
    }
    if holds_label(net.name()) {
        writeln!(out, "net {}", Name(net.name()))?;
    }
    for (place, &tokens) in net.places().zip(net.initial_marking()) {
        write_head(out, "pl", net.place_name(place), net.place_label(place))?;
        if tokens > 0 {
            write!(out, " ({tokens})")?;
        }
        writeln!(out)?;
    }
    for transition in net.transitions() {
        write_head(
            out,
            "tr",
            net.transition_name(transition),
            net.transition_label(transition),
        )?;
        for (kind, sign) in [
            (ArcKind::Input, "*"),
            (ArcKind::Read, "?"),
            (ArcKind::Inhibitor, "?-"),
            (ArcKind::Output, "*"),
        ] {
            if kind == ArcKind::Output {
                write!(out, " ->")?;
            }
            for arc in net.arcs(transition, kind) {
                write!(out, " {}", Name(net.place_name(arc.place)))?;
                if (sign, arc.weight) != ("*", 1) {
                    write!(out, "{sign}{}", arc.weight)?;
                }
            }
        }
        writeln!(out)?;
    }
    let names = |list: &[TransitionId]| -> String {
        let name = |&transition| format!(" {}", Name(net.transition_name(transition)));
        list.iter().map(name).collect()
    };
    for [lows, highs] in &priorities {
        writeln!(out, "pr{} >{}", names(highs), names(lows))?;
    }
    Ok(())
}

fn write_head(out: &mut dyn Write, keyword: &str, name: &str, label: Option<&str>) -> Result<()> {
    write!(out, "{keyword} {}", Name(name))?;
    if let Some(label) = label.filter(|label| holds_label(label)) {
        write!(out, " : {}", Name(label))?;
    }
    Ok(())
}

/// Prints in braces if it has to.
struct Name<'a>(&'a str);

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_keyword = KEYWORDS
            .iter()
            .any(|keyword| keyword.eq_ignore_ascii_case(self.0));
        if self.0.is_ascii() && self.0.chars().all(in_bare_name) && !is_keyword {
            return f.write_str(self.0);
        }
        f.write_str("{")?;
        for character in self.0.chars() {
            let escape = if ESCAPED.contains(&character) {
                "\\"
            } else {
                ""
            };
            write!(f, "{escape}{character}")?;
        }
        f.write_str("}")
    }
}
