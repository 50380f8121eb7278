//! Places and transitions.

use super::TOOL;
use super::draft::Draft;
use super::values::{
    check_black_tokens, coloured, content, count_content, parse_flag, reads_as, tool,
};
use crate::formats::reader::parse_count;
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

#[derive(Default)]
struct PlaceFacts<'e> {
    label: Option<&'e str>,
    tokens: Option<u64>,
    capacity: Option<u64>,
    high_level_marking: Option<Element<'e>>,
}

#[derive(Default)]
struct TransitionFacts<'e> {
    label: Option<&'e str>,
    silent: bool,
    fairness: Fairness,
    rank: Rank,
}

impl Draft<'_> {
    pub(super) fn place(&mut self, element: Element<'_>) -> Result<()> {
        let id = self.claim_id(element)?;
        let mut facts = PlaceFacts::default();
        for (name, value) in element.attributes() {
            self.place_value(name, value, &mut facts)?;
        }
        for label in element.children() {
            self.place_label(label, &mut facts)
                .map_err(|error| label.blame(error))?;
        }
        if let Some(label) = facts.high_level_marking {
            check_black_tokens(label, facts.tokens)?;
        }
        let shared = self
            .shared_places
            .get(element.attribute("name").unwrap_or(id));
        let tokens = shared.copied().or(facts.tokens).unwrap_or(0);
        let place = self.builder.place(id, tokens);
        if let Some(label) = facts.label.filter(|label| !label.is_empty()) {
            self.builder.place_label(place, label);
        }
        if let Some(capacity) = facts.capacity {
            if tokens > capacity {
                let message = format!("place `{id}` has {tokens} tokens, but can hold {capacity}");
                return Err(Error::invalid(message));
            }
            self.builder.capacity(place, capacity);
        }
        Ok(())
    }

    fn place_label<'e>(&mut self, label: Element<'e>, facts: &mut PlaceFacts<'e>) -> Result<()> {
        match label.name() {
            name @ ("initialMarking" | "capacity") => {
                self.place_value(name, count_content(label)?, facts)?
            }
            "hlinitialMarking" => facts.high_level_marking = Some(label),
            // Yasper's ordinary places are channels, and TAPAAL's hold dots.
            "type" if matches!(content(label), "channel" | "dot") => {}
            "type" if content(label) == "store" => {
                return Err(Error::unsupported("a place of <type> `store` holds data"));
            }
            "type" => return Err(coloured(label)),
            "toolspecific" => match (tool(label)?, label.child("capacity").map(content)) {
                (TOOL, Some(capacity)) => facts.capacity = Some(parse_count(capacity)?),
                (_, Some(capacity)) => self.place_value("capacity", capacity, facts)?,
                (_, None) => {}
            },
            name => self.place_value(name, content(label), facts)?,
        }
        Ok(())
    }

    /// A fact that some tools write as an attribute, and others as an element.
    fn place_value<'e>(
        &mut self,
        name: &str,
        value: &'e str,
        facts: &mut PlaceFacts<'e>,
    ) -> Result<()> {
        match name {
            "name" => facts.label = Some(value),
            "initialMarking" => facts.tokens = self.count(value)?,
            "capacity" if !value.trim().eq_ignore_ascii_case("unlimited") => {
                facts.capacity = self
                    .count(value)?
                    .filter(|&capacity| capacity > 0)
                    .or(facts.capacity);
            }
            "invariant" if !reads_as(value, "<inf") && !reads_as(value, "") => {
                self.drop_or_refuse(Aspect::Time, &format!("the age invariant `{value:.80}`"))?;
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn transition(&mut self, element: Element<'_>) -> Result<()> {
        let id = self.claim_id(element)?;
        let mut facts = TransitionFacts::default();
        for (name, value) in element.attributes() {
            self.transition_value(name, value, &mut facts)?;
        }
        for label in element.children() {
            self.transition_label(label, &mut facts)
                .map_err(|error| label.blame(error))?;
        }
        self.compare_rank(id, facts.rank)?;
        let transition = self.builder.transition(id);
        if let Some(label) = facts.label.filter(|label| !label.is_empty()) {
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

    fn transition_label<'e>(
        &mut self,
        label: Element<'e>,
        facts: &mut TransitionFacts<'e>,
    ) -> Result<()> {
        match label.name() {
            "priority" => {
                let priority = parse_priority(content(label))?.unwrap_or(PIPE_DEFAULT_PRIORITY);
                facts.rank.priority = priority.saturating_sub(PIPE_DEFAULT_PRIORITY);
            }
            "delay" if !is_any_time(label) => self.drop_or_refuse(Aspect::Time, "<delay>")?,
            name @ ("guard" | "condition")
                if content(label).is_empty() && label.children().any(holds_term) =>
            {
                self.drop_or_refuse(Aspect::Guards, &format!("<{name}>"))?;
            }
            "toolspecific" => {
                if let (TOOL, Some(fairness)) = (tool(label)?, label.child("fairness")) {
                    facts.fairness = Fairness::named(fairness.text())?;
                }
                facts.silent |= label.attribute("activity") == Some(INVISIBLE);
                for detail in label.children() {
                    // ProM's stochastic nets write `<property key="priority">`.
                    let name = detail.attribute("key").unwrap_or(detail.name());
                    if matches!(
                        name,
                        "priority" | "condition" | "invisible" | "distributionType"
                    ) {
                        self.transition_value(name, content(detail), facts)
                            .map_err(|error| detail.blame(error))?;
                    }
                }
            }
            name => self.transition_value(name, content(label), facts)?,
        }
        Ok(())
    }

    fn transition_value<'e>(
        &mut self,
        name: &str,
        value: &'e str,
        facts: &mut TransitionFacts<'e>,
    ) -> Result<()> {
        let is = |word: &str| value.trim().eq_ignore_ascii_case(word);
        match name {
            "name" => facts.label = Some(value),
            "invisible" => facts.silent |= parse_flag(value)?,
            "priority" => facts.rank.priority = parse_priority(value)?.unwrap_or(0),
            "timed" => facts.rank.immediate = Some(!parse_flag(value)?),
            "distributionType" => facts.rank.immediate = Some(is("immediate")),
            "urgent" if parse_flag(value)? => {
                self.drop_or_refuse(Aspect::Time, "an `urgent` transition")?
            }
            "guard" | "condition" if !is("") && !is("true") => {
                self.drop_or_refuse(Aspect::Guards, &format!("the {name} `{value:.60}`"))?;
            }
            "type" | "jointype" | "joinType" | "splittype" | "splitType"
                if !is("") && !is("and") =>
            {
                return Err(Error::unsupported(format!(
                    "the `{name}` `{value:.80}` routes tokens by a rule of its own; expand it into plain transitions"
                )));
            }
            _ => {}
        }
        Ok(())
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
