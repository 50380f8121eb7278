//! A Petri graph in GXL, laid out as Augur's.

use std::io::Write;

use super::PetriGraph;
use crate::Result;
use crate::base::{Budget, Meter};
use crate::formats::xml::escaped;
use crate::net::ArcKind;

impl PetriGraph {
    /// Writes the Petri graph as GXL. A marked place has an `int` attribute `initial_marking`.
    pub fn write_gxl(&self, mut out: impl Write, budget: &Budget) -> Result<()> {
        let (net, meter) = (self.net(), Meter::new(budget));
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(out, "<gxl>")?;
        writeln!(
            out,
            r#"  <graph id="result" hypergraph="true" edgemode="undirected">"#
        )?;
        for node in 0..self.node_count() {
            meter.spend(8)?;
            writeln!(
                out,
                r#"    <node id="n{node}"><attr name="vertex"/></node>"#
            )?;
        }
        for place in net.places() {
            meter.spend(16)?;
            writeln!(out, r#"    <rel id="_{}">"#, place.index())?;
            writeln!(out, "      {}", attr("label", "string", self.label(place)))?;
            if let tokens @ 1.. = net.initial_marking()[place.index()] {
                writeln!(out, "      {}", attr("initial_marking", "int", tokens))?;
            }
            for (position, node) in self.nodes(place).enumerate() {
                writeln!(
                    out,
                    r#"      <relend target="n{node}" role="vertex" startorder="{position}"/>"#
                )?;
            }
            for &transition in net.neighbours(place) {
                meter.spend(8 + net.inputs(transition).len() + net.outputs(transition).len())?;
                let target = net.place_count() + transition.index();
                for (kind, role) in [(ArcKind::Input, "preset"), (ArcKind::Output, "postset")] {
                    if let Some(arc) = net
                        .arcs(transition, kind)
                        .iter()
                        .find(|arc| arc.place == place)
                    {
                        let weight = attr("weight", "int", arc.weight);
                        writeln!(
                            out,
                            r#"      <relend target="_{target}" role="{role}">{weight}</relend>"#
                        )?;
                    }
                }
            }
            writeln!(out, "    </rel>")?;
        }
        for (id, transition) in (net.place_count()..).zip(net.transitions()) {
            meter.spend(16)?;
            let rule = attr(
                "rule",
                "string",
                self.system().rule(self.rule(transition)).name(),
            );
            writeln!(
                out,
                r#"    <node id="_{id}"><attr name="transition"/>{rule}</node>"#
            )?;
        }
        writeln!(out, "  </graph>\n</gxl>")?;
        Ok(out.flush()?)
    }
}

fn attr(name: &str, kind: &str, value: impl ToString) -> String {
    let value = escaped(&value.to_string());
    format!(r#"<attr name="{name}"><{kind}>{value}</{kind}></attr>"#)
}
