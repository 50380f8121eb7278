//! Traces as text, written so that they can be read back whatever the transitions are called.

use std::borrow::Cow;

use super::missing;
use crate::net::{Net, Trace};
use crate::{Error, Result, TransitionId};

const EMPTY: &str = "(no firing)";

/// The name as it is, or as a JSON string if a character of it would mean something in a trace.
pub(super) fn quoted(name: &str) -> Cow<'_, str> {
    // `p[1]` is a usual name, and a space inside brackets separates nothing.
    let is_open = name.rfind('[') > name.rfind(']');
    quoted_if(name, is_open || name.contains(char::is_whitespace))
}

fn quoted_if(text: &str, is_needed: bool) -> Cow<'_, str> {
    let is_special = |c: char| c.is_control() || "\"(),".contains(c);
    if is_needed || text.is_empty() || text.contains(is_special) {
        serde_json::Value::from(text).to_string().into()
    } else {
        text.into()
    }
}

impl Trace {
    /// The steps as `a b c`, or as `a (b c)*` if the end repeats. A name that holds a space, a
    /// comma or the like is a JSON string, as in `"pay bill" ship`.
    pub fn text(&self, net: &Net) -> String {
        self.joined(self.names(net).map(quoted).collect())
    }

    /// [`Self::text`] with each label beside its name, since process models have opaque names.
    pub(super) fn labelled_text(&self, net: &Net) -> String {
        let describe = |&step| match (net.transition_name(step), net.transition_label(step)) {
            (name, Some(label)) if label != name => {
                let label = format!("[{}]", quoted_if(label, label.contains(['[', ']'])));
                let is_taken = net.find_transition(&format!("{name}{label}")).is_some();
                let name = if is_taken {
                    quoted_if(name, true)
                } else {
                    quoted(name)
                };
                Cow::from(name.into_owned() + &label)
            }
            (name, _) => quoted(name),
        };
        self.joined(self.steps().iter().map(describe).collect())
    }

    fn joined(&self, names: Vec<Cow<'_, str>>) -> String {
        match self.loop_start().map(|start| names.split_at(start)) {
            Some(([], cycle)) => format!("({})*", cycle.join(" ")),
            Some((stem, cycle)) => format!("{} ({})*", stem.join(" "), cycle.join(" ")),
            None if names.is_empty() => EMPTY.to_owned(),
            None => names.join(" "),
        }
    }

    /// Reads what [`Self::text`] or any report wrote, a JSON array of names, or names with commas
    /// between them. Whether the steps can fire is for [`Net::replay`] to say.
    pub fn parse(text: &str, net: &Net) -> Result<Self> {
        let text = text.trim();
        if text == EMPTY {
            return Ok(Self::default());
        }
        if let Ok(names) = serde_json::from_str::<Vec<String>>(text) {
            let steps = names.iter().map(|name| named(name, net));
            return steps.collect::<Result<_>>().map(Self::new);
        }
        let has_commas = unquoted(text).any(|(_, c)| c == ',');
        let steps = |part| -> Result<Vec<_>> {
            items(part, has_commas)
                .map(|item| step(item, net))
                .collect()
        };
        let lasso = text.strip_suffix(")*").and_then(|rest| {
            let (opening, _) = unquoted(rest).filter(|&(_, c)| c == '(').last()?;
            Some((&rest[..opening], &rest[opening + 1..]))
        });
        match lasso {
            Some((stem, cycle)) => Ok(Self::lasso(steps(stem)?, &steps(cycle)?)),
            None => steps(text).map(Self::new),
        }
    }
}

/// The characters outside strings, with their positions. A string opens only where a name or a
/// label begins.
fn unquoted(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut is_inside, mut is_escaped, mut before) = (false, false, ' ');
    text.char_indices().filter(move |&(_, c)| {
        let was_inside = is_inside;
        if is_inside {
            is_inside = is_escaped || c != '"';
            is_escaped = !is_escaped && c == '\\';
        } else {
            is_inside = c == '"' && (before.is_whitespace() || "([,".contains(before));
        }
        before = c;
        !was_inside && !is_inside
    })
}

/// Where there are commas they alone separate, so that a name can hold a space without quotes.
fn items(text: &str, has_commas: bool) -> impl Iterator<Item = &str> {
    let (mut start, mut in_label, last_closing) = (0, false, text.rfind(']'));
    let ends = unquoted(text).filter(move |&(at, c)| {
        in_label = (in_label && c != ']') || (c == '[' && Some(at) < last_closing);
        if has_commas {
            c == ','
        } else {
            c.is_whitespace() && !in_label
        }
    });
    ends.chain([(text.len(), ' ')])
        .map(move |(end, c)| text[std::mem::replace(&mut start, end + c.len_utf8())..end].trim())
        .filter(|item| !item.is_empty())
}

/// The transition of `name` or `name[label]`.
fn step(item: &str, net: &Net) -> Result<TransitionId> {
    let mut strings = serde_json::Deserializer::from_str(item).into_iter::<String>();
    if let Some(Ok(name)) = strings.next() {
        let rest = &item[strings.byte_offset()..];
        if rest.is_empty() || (rest.starts_with('[') && rest.ends_with(']')) {
            return named(&name, net);
        }
    }
    named(item, net).or_else(|unknown| {
        // A label is needed to tell `t[label]` from a mistyped `t[3]`.
        let opening = unquoted(item).filter(|&(_, c)| c == '[').last();
        opening
            .and_then(|(at, _)| net.find_transition(&item[..at]))
            .filter(|&found| item.ends_with(']') && net.transition_label(found).is_some())
            .ok_or(unknown)
    })
}

fn named(name: &str, net: &Net) -> Result<TransitionId> {
    net.find_transition(name)
        .ok_or_else(|| missing("transition", name))
}

impl Error {
    /// The same error, whose message also names the firings of `net` that lead to the fault.
    #[must_use]
    pub fn naming_trace(self, net: &Net) -> Self {
        let Some(steps) = self.trace() else {
            return self;
        };
        let trace = Trace::new(steps.to_vec()).text(net);
        Self::new(self.kind(), format!("{self}\n  trace: {trace}"))
    }
}
