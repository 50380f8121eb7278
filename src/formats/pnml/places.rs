//! Places, with their tokens and capacities.

use super::TOOL;
use super::draft::{Draft, Naming, Node};
use super::values::{
    check_black_tokens, check_single, coloured, content, count_content, reads_as, set_once,
};
use crate::formats::reader::parse_count;
use crate::formats::xml::Element;
use crate::net::Aspect;
use crate::{Error, Result};

#[derive(Default)]
struct Facts<'e> {
    naming: Naming<'e>,
    tokens: Option<u64>,
    final_tokens: Option<u64>,
    capacity: Option<u64>,
    high_level_marking: Option<Element<'e>>,
}

impl Draft<'_> {
    pub(super) fn place(&mut self, element: Element<'_>) -> Result<()> {
        let id = self.claim_id(element)?;
        let mut facts = Facts::default();
        for (name, value) in element.attributes() {
            if !self.place_value(name, value, &mut facts)? {
                self.unread_attribute(name, value, "place")?;
            }
        }
        self.unread_text(element)?;
        check_single(element, "initialMarking")?;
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
        if let Some(label) = self.name_node(Node::Place(place), facts.naming)? {
            self.builder.place_label(place, label);
        }
        if let Some(tokens) = facts.final_tokens.filter(|&tokens| tokens > 0) {
            self.meter.push(&mut self.final_tokens, (place, tokens))?;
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

    fn place_label<'e>(&mut self, label: Element<'e>, facts: &mut Facts<'e>) -> Result<()> {
        match label.name() {
            "name" => facts.naming.label = Some(content(label)),
            name @ ("initialMarking" | "finalMarking" | "capacity") => {
                self.place_value(name, count_content(label)?, facts)?;
                self.unread_parts(label)?;
            }
            "invariant" => {
                self.check_invariant(content(label))?;
                self.unread_parts(label)?;
            }
            "type" | "hlinitialMarking" if self.colours.is_some() => {}
            "hlinitialMarking" => facts.high_level_marking = Some(label),
            // Yasper's ordinary places are channels, and TAPAAL's hold dots.
            "type" if matches!(content(label), "channel" | "dot") => {}
            "type" if content(label) == "store" => {
                return Err(Error::unsupported("a place of <type> `store` holds data"));
            }
            "type" => return Err(coloured(label)),
            "toolspecific" => self.tool_data(label, |draft, name, detail| {
                match (label.attribute("tool").unwrap_or_default(), name) {
                    (TOOL, "id") => facts.naming.original_id = Some(detail),
                    (TOOL, "capacity") => facts.capacity = Some(parse_count(content(detail))?),
                    (_, "capacity") => return draft.place_value(name, content(detail), facts),
                    _ => return Ok(draft.note_delay(name, detail)),
                }
                Ok(true)
            })?,
            _ => self.unread_label(label, "place")?,
        }
        Ok(())
    }

    /// Reads a fact that some tools write as an attribute, and others as an element, if it is one.
    fn place_value<'e>(
        &mut self,
        name: &str,
        value: &'e str,
        facts: &mut Facts<'e>,
    ) -> Result<bool> {
        match name {
            "id" => {}
            "name" => facts.naming.label = Some(value),
            "initialMarking" => set_once(&mut facts.tokens, self.count(value)?, name)?,
            "finalMarking" => set_once(&mut facts.final_tokens, self.count(value)?, name)?,
            "capacity" if value.trim().eq_ignore_ascii_case("unlimited") => {}
            "capacity" => {
                let capacity = self.count(value)?.filter(|&capacity| capacity > 0);
                set_once(&mut facts.capacity, capacity, name)?;
            }
            "invariant" => self.check_invariant(value)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// TAPAAL's limit on the age of a place's tokens.
    pub(super) fn check_invariant(&mut self, value: &str) -> Result<()> {
        if reads_as(value, "<inf") || reads_as(value, "") {
            return Ok(());
        }
        self.drop_or_refuse(Aspect::Time, &format!("the age invariant `{value:.80}`"))
    }
}
