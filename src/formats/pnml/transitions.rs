//! Transitions, with what decides when they fire.

use super::TOOL;
use super::colour::is_structured;
use super::draft::{Draft, Naming, Node};
use super::unknown::is_off;
use super::values::{content, is_holder, parse_flag};
use crate::formats::xml::Element;
use crate::net::{Aspect, Fairness};
use crate::{Error, Result};

/// What ProM and pm4py call the activity of a silent transition.
pub(super) const INVISIBLE: &str = "$invisible$";
const PIPE_DEFAULT_PRIORITY: i64 = 1;

/// What decides which of two enabled transitions goes first.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Rank {
    /// Relative to the default of the tool that wrote it.
    priority: i64,
    immediate: Option<bool>,
}

/// The attributes that go with TAPAAL's `distribution`.
#[rustfmt::skip]
const DISTRIBUTION_PARAMETERS: [&str; 13] = [
    "value", "a", "b", "c", "rate", "mean", "stddev", "shape", "scale", "logMean", "logStddev",
    "weight", "firingMode",
];

#[derive(Default)]
struct Facts<'e> {
    naming: Naming<'e>,
    silent: bool,
    fairness: Fairness,
    rank: Rank,
}

impl Draft<'_> {
    pub(super) fn transition(&mut self, element: Element<'_>) -> Result<()> {
        let id = self.claim_id(element)?;
        let mut facts = Facts::default();
        let has_distribution = element.attribute("distribution").is_some();
        self.has_distributions |= has_distribution;
        for (name, value) in element.attributes() {
            let is_noted = has_distribution
                && (name == "distribution" || DISTRIBUTION_PARAMETERS.contains(&name));
            if !is_noted && !self.transition_value(name, value, &mut facts)? {
                self.unread_attribute(name, value, "transition")?;
            }
        }
        self.unread_text(element)?;
        for label in element.children() {
            self.transition_label(label, &mut facts)
                .map_err(|error| label.blame(error))?;
        }
        self.compare_rank(id, facts.rank)?;
        if facts.rank.immediate == Some(false) {
            self.builder.dropped(Aspect::Rates);
        }
        let transition = self.builder.transition(id);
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
                facts.rank.priority = priority.saturating_sub(PIPE_DEFAULT_PRIORITY);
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
        self.tool_data(data, |draft, name, detail| {
            match (data.attribute("tool").unwrap_or_default(), name) {
                (TOOL, "id") => facts.naming.original_id = Some(detail),
                (TOOL, "fairness") => facts.fairness = Fairness::named(detail.text())?,
                // The type says whether there is a delay.
                (_, "distributionParameters") => {}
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
            "priority" => facts.rank.priority = parse_priority(value)?.unwrap_or(0),
            "timed" => facts.rank.immediate = Some(!parse_flag(value)?),
            "distributionType" => facts.rank.immediate = Some(is("immediate")),
            "rate" | "weight" | "probability" => self.note_weight(value),
            // It matters only to a transition with a rate, and that is noted.
            "infiniteServer" => {}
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
        if !value.trim().is_empty() && value.trim().parse() != Ok(1.0) {
            self.builder.dropped(Aspect::Rates);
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
            self.builder.dropped(Aspect::Rates);
        }
        is_delay
    }

    fn compare_rank(&mut self, id: &str, rank: Rank) -> Result<()> {
        let first = self.rank.get_or_insert(rank);
        first.immediate = first.immediate.or(rank.immediate);
        let what = if rank.priority != first.priority {
            format!("the `priority` of `{id}`, which differs from the first transition's,")
        } else if rank.immediate.is_some() && rank.immediate != first.immediate {
            format!("mixing immediate and `timed` transitions, as at `{id}`,")
        } else {
            return Ok(());
        };
        self.drop_or_refuse(Aspect::Priorities, &what)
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
