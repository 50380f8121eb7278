//! Arcs, whose kind and weight every tool spells in its own way.

use super::TOOL;
use super::draft::Draft;
use super::values::{check_black_tokens, check_single, content, count_content, reads_as, set_once};
use crate::formats::reader::parse_count;
use crate::formats::xml::Element;
use crate::net::{ArcKind, Aspect};
use crate::{Error, Result};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Role {
    /// An input or an output, by its direction.
    #[default]
    Flow,
    /// An input and an output in one, as Yasper and Renew have.
    BothWays,
    /// The same in either direction, since Yasper draws these from transition to place.
    Fixed(ArcKind),
    /// It only stops a clock.
    Stopwatch,
}

#[derive(Clone, Copy, Default)]
struct Facts {
    role: Role,
    inscription: Option<u64>,
    /// A weight that a tool keeps apart from the inscription, and that overrides it.
    weight: Option<u64>,
    /// The read arc that we wrote as a loop, for tools that know no read arcs.
    read: u64,
}

impl Facts {
    fn weight(&self) -> u64 {
        self.weight.or(self.inscription).unwrap_or(1)
    }
}

impl Draft<'_> {
    pub(super) fn arc(&mut self, element: Element<'_>) -> Result<()> {
        let ids = [element.required("source")?, element.required("target")?];
        if is_bare(element) {
            return self.add_arc(element, ids, Role::Flow, 1);
        }
        let facts = self.arc_facts(element)?;
        if facts.read > 0 {
            self.add_arc(element, ids, Role::Fixed(ArcKind::Read), facts.read)?;
        }
        self.add_arc(element, ids, facts.role, facts.weight())
    }

    /// TAPAAL's arc that carries tokens through a transition and keeps their age.
    pub(super) fn transport_arc(&mut self, element: Element<'_>) -> Result<()> {
        self.drop_or_refuse(Aspect::Time, "<transportArc>")?;
        let facts = self.arc_facts(element)?;
        for [from, to] in [["source", "transition"], ["transition", "target"]] {
            let ids = [element.required(from)?, element.required(to)?];
            self.add_arc(element, ids, facts.role, facts.weight())?;
        }
        Ok(())
    }

    fn arc_facts(&mut self, element: Element<'_>) -> Result<Facts> {
        let mut facts = Facts::default();
        if element.name() == "inhibitorArc" {
            facts.role = Role::Fixed(ArcKind::Inhibitor);
        }
        for (name, value) in element.attributes() {
            let is_end = matches!(name, "source" | "target")
                || name == "transition" && element.name() == "transportArc";
            if !is_end && !self.arc_value(name, value, &mut facts)? {
                self.unread_attribute(name, value, "arc")?;
            }
        }
        self.unread_text(element)?;
        check_single(element, "inscription")?;
        for label in element.children() {
            self.arc_label(label, &mut facts)
                .map_err(|error| label.blame(error))?;
        }
        if let Some(label) = element
            .child("hlinscription")
            .filter(|_| self.colours.is_none())
        {
            check_black_tokens(label, facts.weight)?;
        }
        Ok(facts)
    }

    fn arc_label(&mut self, label: Element<'_>, facts: &mut Facts) -> Result<()> {
        let (name, value) = match label.name() {
            name @ ("inscription" | "weight") => (name, count_content(label)?),
            "hlinscription" => return Ok(()),
            "toolspecific" => return self.arc_tool_data(label, facts),
            name => (name, content(label)),
        };
        match self.arc_value(name, value, facts)? {
            true => self.unread_parts(label),
            false => self.unread_label(label, "arc"),
        }
    }

    fn arc_tool_data(&mut self, data: Element<'_>, facts: &mut Facts) -> Result<()> {
        self.tool_data(data, |draft, name, detail| {
            let value = content(detail);
            match (data.attribute("tool").unwrap_or_default(), name) {
                (TOOL, "read") => facts.read = parse_count(value)?,
                (TOOL | "Petri.NET", "weight") => facts.weight = draft.count(value)?,
                (_, "probability") => draft.note_weight(value),
                _ => return Ok(false),
            }
            Ok(true)
        })
    }

    /// Reads a fact that some tools write as an attribute, and others as an element, if it is one.
    fn arc_value(&mut self, name: &str, value: &str, facts: &mut Facts) -> Result<bool> {
        match name {
            "inscription" if reads_as(value, "[0,inf)") => {}
            "inscription" if value.trim_start().starts_with(['[', '(']) && value.contains(',') => {
                self.drop_or_refuse(Aspect::Time, &format!("the interval `{value:.80}`"))?;
            }
            "inscription" => set_once(&mut facts.inscription, self.count(value)?, name)?,
            "weight" => set_once(&mut facts.weight, self.count(value)?, name)?,
            "type" | "arctype" | "arcType" | "kind" => match (facts.role, self.role(value)?) {
                (_, Role::Flow) => {}
                (Role::Flow, role) => facts.role = role,
                (old, new) if old == new => {}
                _ => return Err(Error::invalid("the arc is given two different kinds")),
            },
            // It pairs the halves of TAPAAL's transport arcs.
            "transportID" => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn role(&mut self, kind: &str) -> Result<Role> {
        if kind == "normal" {
            return Ok(Role::Flow);
        }
        let (role, needs_time) = match kind.trim().to_ascii_lowercase().as_str() {
            "" | "normal" | "regular" | "ordinary" | "timed" => (Role::Flow, false),
            "inhibitor" | "inhibition" | "tapninhibitor" => {
                (Role::Fixed(ArcKind::Inhibitor), false)
            }
            "test" | "read" => (Role::Fixed(ArcKind::Read), false),
            "reset" => (Role::Fixed(ArcKind::Reset), false),
            "biflow" | "both" => (Role::BothWays, false),
            "transport" => (Role::Flow, true),
            "stopwatch" | "stopwatch-inhibitor" => (Role::Stopwatch, true),
            _ => {
                return Err(Error::unsupported(format!(
                    "unknown kind of arc `{kind:.80}`"
                )));
            }
        };
        if needs_time {
            self.drop_or_refuse(Aspect::Time, &format!("an arc of type `{kind}`"))?;
        }
        Ok(role)
    }
}

/// Whether an arc that has its two ends has nothing else but an id, as most have.
fn is_bare(arc: Element<'_>) -> bool {
    let expected = 2 + usize::from(arc.attribute("id").is_some());
    arc.attributes().len() == expected && arc.children().next().is_none() && arc.name() == "arc"
}
