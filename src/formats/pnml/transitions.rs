//! Transitions, with what decides when they fire.

use super::TOOL;
use super::colour::is_structured;
use super::draft::{Draft, Naming, Node};
use super::own;
use super::pace::{Law, Pace, differs_from_one};
use super::unknown::is_off;
use super::values::{content, is_holder, parse_flag};
use crate::formats::reader::charge;
use crate::formats::xml::Element;
use crate::net::{Aspect, Fairness};
use crate::{Error, Result};

/// What ProM and pm4py call the activity of a silent transition.
pub(super) const INVISIBLE: &str = "$invisible$";
const PIPE_DEFAULT_PRIORITY: i64 = 1;

#[derive(Default)]
struct Facts<'e> {
    naming: Naming<'e>,
    silent: bool,
    fairness: Fairness,
    pace: Pace,
    /// That of a tool for which we do not know whether high or low goes first.
    unknown_priority: i64,
}

impl Draft<'_> {
    pub(super) fn transition(&mut self, element: Element<'_>) -> Result<()> {
        let id = self.claim_id(element)?;
        let mut facts = Facts {
            pace: Pace::of_attributes(element),
            ..Facts::default()
        };
        for (name, value) in element.attributes() {
            if !facts.pace.covers(name) && !self.transition_value(name, value, &mut facts)? {
                self.unread_attribute(name, value, "transition")?;
            }
        }
        self.unread_text(element)?;
        for label in element.children() {
            self.transition_label(label, &mut facts)
                .map_err(|error| label.blame(error))?;
        }
        if *self.unknown_priority.get_or_insert(facts.unknown_priority) != facts.unknown_priority {
            let what =
                format!("the `priority` of `{id}`, which differs from the first transition's,");
            self.drop_or_refuse(Aspect::Priorities, &what)?;
        }
        let transition = self.builder.transition(id);
        self.paces.transitions += 1;
        if facts.pace != Pace::default() {
            let texts = facts.pace.parameters.iter().chain(&facts.pace.share);
            charge(
                texts.map(|text| size_of::<String>() + text.len()).sum(),
                self.meter,
            )?;
            let entry = (transition, facts.pace, element.span());
            self.meter.push(&mut self.paces.stated, entry)?;
        }
        if let Some(label) = self.name_node(Node::Transition(transition), facts.naming)? {
            self.builder.transition_label(transition, label);
        }
        if facts.silent {
            self.builder.silent(transition);
        }
        if facts.fairness != Fairness::None {
            self.builder.fairness(transition, facts.fairness);
        }
        Ok(())
    }

    fn transition_label<'e>(&mut self, label: Element<'e>, facts: &mut Facts<'e>) -> Result<()> {
        match label.name() {
            "name" => facts.naming.label = Some(content(label)),
            "priority" => {
                let priority = parse_priority(content(label))?.unwrap_or(PIPE_DEFAULT_PRIORITY);
                facts.pace.priority = priority.saturating_sub(PIPE_DEFAULT_PRIORITY);
                self.unread_parts(label)?;
            }
            "silent" | "invisible" if content(label).is_empty() => facts.silent = true,
            "condition" if self.colours.is_some() => {}
            "condition" if is_structured(label) => {
                self.drop_or_refuse(Aspect::Guards, "<condition>")?
            }
            "delay" if is_any_time(label) => {}
            "delay" => self.drop_or_refuse(Aspect::Time, "<delay>")?,
            name @ ("guard" | "condition")
                if content(label).is_empty() && label.children().any(holds_term) =>
            {
                self.drop_or_refuse(Aspect::Guards, &format!("<{name}>"))?;
            }
            name @ ("guard" | "condition") => {
                _ = self.transition_value(name, content(label), facts)?
            }
            "toolspecific" => self.transition_tool_data(label, facts)?,
            name if self.note_delay(name, label) => {}
            name if self.transition_value(name, content(label), facts)? => {
                self.unread_parts(label)?
            }
            _ => self.unread_label(label, "transition")?,
        }
        Ok(())
    }

    fn transition_tool_data<'e>(&mut self, data: Element<'e>, facts: &mut Facts<'e>) -> Result<()> {
        facts.silent |= data.attribute("activity") == Some(INVISIBLE);
        if let Some(name) = data
            .attribute("rateDefinition")
            .filter(|name| !name.is_empty())
        {
            facts.pace.definition = Some(name.to_owned());
        }
        self.tool_data(data, |draft, name, detail| {
            match (data.attribute("tool").unwrap_or_default(), name) {
                (TOOL, "id") => facts.naming.original_id = Some(detail),
                (TOOL, "fairness") => facts.fairness = Fairness::named(detail.text())?,
                (TOOL, name) if own::is_of_transition(name) => draft.own_transition_data(detail)?,
                (_, "distributionParameters") => {
                    let parameters = content(detail)
                        .split(';')
                        .filter(|text| !text.trim().is_empty());
                    facts.pace.parameters = parameters.map(str::to_owned).collect();
                }
                (_, "priority") if detail.attribute("key").is_some() => {
                    facts.pace.priority = parse_priority(content(detail))?.unwrap_or(0);
                }
                (
                    _,
                    "priority" | "condition" | "guard" | "invisible" | "silent"
                    | "distributionType" | "weight" | "rate",
                ) => {
                    return draft.transition_value(name, content(detail), facts);
                }
                _ => return Ok(draft.note_delay(name, detail)),
            }
            Ok(true)
        })
    }

    /// Reads a fact that some tools write as an attribute, and others as an element, if it is one.
    fn transition_value<'e>(
        &mut self,
        name: &str,
        value: &'e str,
        facts: &mut Facts<'e>,
    ) -> Result<bool> {
        let is = |word: &str| value.trim().eq_ignore_ascii_case(word);
        match name {
            "id" => {}
            "name" => facts.naming.label = Some(value),
            "invisible" | "silent" => facts.silent |= parse_flag(value)?,
            "priority" => facts.unknown_priority = parse_priority(value)?.unwrap_or(0),
            "timed" if parse_flag(value)? => facts.pace.law = Law::Timed,
            "timed" => facts.pace.law = Law::Immediate,
            "distributionType" if is("immediate") => facts.pace.law = Law::Immediate,
            "distributionType" => facts.pace.law = Law::Mined(value.trim().to_ascii_uppercase()),
            "rate" | "weight" => facts.pace.share = Some(value.to_owned()),
            "probability" => self.note_weight(value),
            "infiniteServer" => facts.pace.has_infinite_servers = parse_flag(value)?,
            "urgent" if !parse_flag(value)? => {}
            "urgent" => self.drop_or_refuse(Aspect::Time, "an `urgent` transition")?,
            "guard" | "condition" if is("") || is("true") => {}
            "guard" | "condition" => {
                self.drop_or_refuse(Aspect::Guards, &format!("the {name} `{value:.60}`"))?;
            }
            "type" | "jointype" | "joinType" | "splittype" | "splitType" => {
                if !is("") && !is("and") {
                    return Err(Error::unsupported(format!(
                        "the `{name}` `{value:.80}` routes tokens by a rule of its own; expand it into plain transitions"
                    )));
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Notes that a weight in conflicts is left out, unless it is the 1 that we assume too.
    pub(super) fn note_weight(&mut self, value: &str) {
        if differs_from_one(value) {
            self.leave_out_rates();
        }
    }

    /// Whether `label` is a delay that leaves reachability alone. If it is not 0, it is left out.
    pub(super) fn note_delay(&mut self, name: &str, label: Element<'_>) -> bool {
        let is_delay = matches!(
            name,
            "time" | "processingTime" | "duration" | "distribution"
        );
        if is_delay
            && !(is_off(content(label))
                && label.children().all(is_holder)
                && label.attributes().all(|(key, _)| key == "value"))
        {
            self.leave_out_rates();
        }
        is_delay
    }
}

fn parse_priority(text: &str) -> Result<Option<i64>> {
    let text = text.trim();
    let parsed = (!text.is_empty()).then(|| text.parse()).transpose();
    parsed.map_err(|_| {
        Error::syntax(format!(
            "expected a whole number as priority, but found `{text:.80}`"
        ))
    })
}

fn holds_term(child: Element<'_>) -> bool {
    !matches!(child.name(), "text" | "value" | "toolspecific")
}

/// Whether TINA's `<delay>` is the interval from 0 to infinity.
fn is_any_time(delay: Element<'_>) -> bool {
    delay.child("interval").is_some_and(|interval| {
        let ends: Vec<_> = interval
            .children()
            .map(|end| (end.name(), end.text()))
            .collect();
        interval
            .attribute("closure")
            .is_none_or(|closure| closure.starts_with("closed"))
            && matches!(ends[..], [("cn", "0"), ("ci", "infty") | ("infinity", _)])
    })
}
