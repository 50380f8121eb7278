//! The Aldebaran format, which CADP, mCRL2 and LTSmin read.

use std::io::{BufWriter, Write};

use super::Graph;
use crate::base::{Budget, Meter};
use crate::{Error, ErrorKind, Result};

/// A quoted label cannot hold a quote or a line break, and readers agree on no escape for them.
fn label(name: &str) -> String {
    let safe = |c: char| match c {
        '"' | '\\' | '%' | '\0'..' ' => format!("%{:02X}", u32::from(c)),
        _ => c.to_string(),
    };
    // These two would be read as the invisible action.
    match name {
        "i" => "%69".to_owned(),
        "tau" => "%74au".to_owned(),
        _ => name.chars().map(safe).collect(),
    }
}

impl Graph {
    /// Writes the states and edges in the Aldebaran format (`.aut`).
    ///
    /// An edge is labelled with the name of its transition, percent-encoded where the format
    /// requires it. A silent transition is `tau`, and a step of time is `delay(milliseconds)`.
    ///
    /// A partial graph is refused: the format would show its unexpanded states as dead.
    pub fn write_aut(&self, out: impl Write, budget: &Budget) -> Result<()> {
        if !self.is_complete() {
            let message = "the graph is partial, which the Aldebaran format cannot say";
            return Err(match self.stop {
                Some(stop) => Error::new(ErrorKind::Stopped(stop), format!("{stop}: {message}")),
                None => Error::invalid(message),
            });
        }
        let (mut out, meter, net) = (BufWriter::new(out), Meter::new(budget), &self.net);
        let of = |transition| {
            if net.is_silent(transition) {
                "tau".to_owned()
            } else {
                label(net.transition_name(transition))
            }
        };
        let labels: Vec<String> = net.transitions().map(of).collect();
        writeln!(
            out,
            "des (0, {}, {})",
            self.edge_count(),
            self.state_count()
        )?;
        for edge in self.edges() {
            meter.spend(4)?;
            let (source, target) = (edge.source.index(), edge.target.index());
            match edge.transition {
                Some(fired) => {
                    writeln!(out, "({source}, \"{}\", {target})", labels[fired.index()])?
                }
                None => {
                    let delay = self.delay(edge).unwrap_or_default();
                    writeln!(out, "({source}, \"delay({delay})\", {target})")?;
                }
            }
        }
        Ok(out.flush()?)
    }
}
