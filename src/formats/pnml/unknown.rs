//! What becomes of an element or an attribute that the reader does not use.
//!
//! It is skipped in silence only if it is known to change no answer. If its name speaks of firing,
//! the file is refused. Otherwise the net lists it as skipped.

use super::draft::Draft;
use super::values::{content, is_holder, tool};
use crate::formats::xml::Element;
use crate::net::Aspect;
use crate::{Error, Result};

/// Whether elements and attributes of this name are known to change no answer.
#[rustfmt::skip]
pub(super) fn is_harmless(name: &str) -> bool {
    matches!(
        name,
        // The standard, and what many tools share.
        "id" | "name" | "xmlns" | "graphics" | "tokengraphics" | "label" | "labels" | "labelproxy"
        | "description" | "documentation" | "comment" | "note" | "x" | "y" | "width" | "height"
        // Declarations matter only through the labels that use them, and those are read or refused.
        | "declaration" | "variables" | "readVariable" | "writeVariable" | "definition"
        | "rateParameter" | "tokenclass" | "shared-transition"
        // Questions that are saved with the net.
        | "query" | "k-bound" | "stategroup"
        // PIPE, Petri.NET and ProM.
        | "arcpath" | "orientation" | "textalign" | "textvisible" | "important" | "localNodeID"
        | "activity" | "trainingData" | "rateDefinition"
        // TAPAAL.
        | "displayName" | "angle" | "positionX" | "positionY" | "nameOffsetX" | "nameOffsetY"
        | "markingOffsetX" | "markingOffsetY"
        // WoPeD writes its operators out as plain transitions.
        | "operator" | "trigger" | "subprocess" | "transitionResource" | "timeUnit"
        | "displayProbabilityOn" | "displayProbabilityPosition"
        // Yasper.
        | "tokenCaseSensitive" | "roles"
    ) || ["xmlns:", "xml:", "xsi:"].iter().any(|prefix| name.starts_with(prefix))
}

/// Switches of real tools, which matter only when they are on.
const SWITCHES: [&str; 5] = ["tagged", "player", "interface", "abnormal", "command"];

fn is_safe(name: &str, value: &str) -> bool {
    is_harmless(name) || SWITCHES.contains(&name) && is_off(value)
}

/// Parts of names that speak of firing, and parts that show such a name to be about drawing.
#[rustfmt::skip]
const FIRING: [&str; 18] = [
    "token", "marking", "weight", "multiplicity", "cardinality", "inscription", "capacity",
    "inhibit", "reset", "guard", "condition", "priorit", "interval", "expression", "uplink",
    "downlink", "disabled", "invariant",
];
#[rustfmt::skip]
const DRAWING: [&str; 10] = [
    "offset", "position", "display", "show", "visib", "graphic", "font", "layout", "size",
    "style",
];

fn speaks_of_firing(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let has_any = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let is_drawing = has_any(&DRAWING) || name.trim_end_matches('s').ends_with("color");
    matches!(&*name, "place" | "transition" | "arc") || has_any(&FIRING) && !is_drawing
}

pub(super) fn is_off(value: &str) -> bool {
    let value = value.trim();
    value.is_empty() || value.eq_ignore_ascii_case("false") || value.parse() == Ok(0.0)
}

fn is_empty(element: Element<'_>) -> bool {
    element.attributes().len() == 0
        && content(element).is_empty()
        && element.children().all(is_holder)
}

impl Draft<'_> {
    /// Deals with a child of `owner` that was not read.
    pub(super) fn unread(&mut self, element: Element<'_>, owner: &str) -> Result<()> {
        let name = element.name();
        if is_safe(name, content(element)) {
            return Ok(());
        }
        let matters = !element.is_foreign() && speaks_of_firing(name);
        self.pass_over(&format!("<{name:.80}> in <{owner:.80}>"), matters)
            .map_err(|error| element.blame(error))
    }

    /// [`Self::unread`] for a label, whose content is at hand. An empty one is never refused.
    pub(super) fn unread_label(&mut self, label: Element<'_>, owner: &str) -> Result<()> {
        if is_empty(label) && speaks_of_firing(label.name()) && !is_harmless(label.name()) {
            return self.pass_over(&format!("<{:.80}> in <{owner}>", label.name()), false);
        }
        self.unread(label, owner)
    }

    pub(super) fn unread_attribute(&mut self, name: &str, value: &str, owner: &str) -> Result<()> {
        if is_safe(name, value) {
            self.has_positions |= name == "positionX";
            return Ok(());
        }
        let matters = !name.contains(':') && !is_off(value) && speaks_of_firing(name);
        self.pass_over(&format!("`{name:.80}` of <{owner:.80}>"), matters)
    }

    /// Deals with the attributes of `element` other than those that were `read`.
    pub(super) fn unread_attributes(&mut self, element: Element<'_>, read: &[&str]) -> Result<()> {
        let mut others = element
            .attributes()
            .filter(|(name, _)| !read.contains(name));
        others
            .try_for_each(|(name, value)| self.unread_attribute(name, value, element.name()))
            .map_err(|error| element.blame(error))
    }

    /// Deals with all that a label holds beside its value.
    pub(super) fn unread_parts(&mut self, label: Element<'_>) -> Result<()> {
        self.unread_attributes(label, &["value"])?;
        for part in label.children().filter(|&part| !is_holder(part)) {
            match part.name() {
                "toolspecific" => self.tool_data(part, |_, _, _| Ok(false))?,
                _ => self.unread_label(part, label.name())?,
            }
        }
        Ok(())
    }

    /// Deals with text that stands in a node or an arc, outside any label.
    pub(super) fn unread_text(&mut self, element: Element<'_>) -> Result<()> {
        match element.text() {
            "" => Ok(()),
            _ => self.pass_over(&format!("the text in <{}>", element.name()), false),
        }
    }

    /// Offers each detail of a `<toolspecific>` element to `read`, which tells whether it used it.
    /// The standard lets a reader skip these, so the others are listed and never refused.
    pub(super) fn tool_data<'e>(
        &mut self,
        data: Element<'e>,
        mut read: impl FnMut(&mut Self, &'e str, Element<'e>) -> Result<bool>,
    ) -> Result<()> {
        let tool = tool(data)?;
        let list = |draft: &mut Self, name: &str, value: &str| {
            if !is_safe(name, value) {
                draft
                    .builder
                    .skipped(&format!("`{name:.80}` of the tool `{tool:.80}`"));
            }
        };
        for (name, value) in data
            .attributes()
            .filter(|(name, _)| !["tool", "version"].contains(name))
        {
            list(self, name, value);
        }
        if !data.text().is_empty() {
            list(self, "text", "");
        }
        for detail in data.children() {
            // ProM's stochastic nets write `<property key="priority">`.
            let name = detail.attribute("key").unwrap_or(detail.name());
            if !read(self, name, detail).map_err(|error| detail.blame(error))? {
                list(self, name, content(detail));
            }
        }
        Ok(())
    }

    fn pass_over(&mut self, what: &str, matters: bool) -> Result<()> {
        if matters && !self.options.ignored.contains(&Aspect::Extensions) {
            return Err(Error::unsupported(format!(
                "{what} is unknown, and may change which transitions fire; ignore extensions (`--ignore extensions`) to read the net without it"
            )));
        }
        self.builder.skipped(what);
        Ok(())
    }
}
