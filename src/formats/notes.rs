//! Labels, silent flags, fairness, rates and final markings, in the comments of formats that lack them.
//!
//! A note is a comment on a line of its own: `placet`, a version, and then a JSON object.

use std::io::Write;

use serde_json::{Map, Value, json};

use crate::base::Meter;
use crate::net::{Fairness, MAX_TOKENS, Net, NetBuilder};
use crate::{Error, Result};

const MARK: &str = "placet ";
/// The keys that a note of each version can have. A note is written in the first version that has
/// its keys, so that an older placet refuses only what it would lose.
const KEYS: [&[&str]; 3] = [
    &["net", "place", "transition", "label", "silent", "final"],
    &["fair"],
    &["delay"],
];

/// How a format writes a comment.
#[derive(Clone, Copy)]
pub(super) struct Notes {
    pub(super) open: &'static str,
    pub(super) close: &'static str,
    /// Whether the format itself holds this label.
    pub(super) holds_label: fn(&str) -> bool,
    /// Whether it holds the net's name as it holds a label.
    pub(super) holds_net_name: bool,
    pub(super) holds_fairness: bool,
}

impl Notes {
    pub(super) fn write(&self, net: &Net, out: &mut dyn Write) -> Result<()> {
        let mut write = |note: Value| {
            let is_used = |keys: &&[&str]| keys.iter().any(|key| note.get(key).is_some());
            let version = 1 + KEYS.iter().rposition(is_used).unwrap_or(0);
            // LoLA's comments end at the first `*`, whatever follows it.
            let note = note.to_string().replace('*', r"\u002a");
            writeln!(out, "{}{MARK}{version} {note}{}", self.open, self.close)
        };
        let is_lost = |label: &str, name: &str| label != name && !(self.holds_label)(label);
        if is_lost(net.name(), "") || !self.holds_net_name && !net.name().is_empty() {
            write(json!({ "net": net.name() }))?;
        }
        for place in net.places() {
            let name = net.place_name(place);
            if let Some(label) = net.place_label(place).filter(|label| is_lost(label, name)) {
                write(json!({ "place": name, "label": label }))?;
            }
        }
        for transition in net.transitions() {
            let name = net.transition_name(transition);
            if let Some(label) = net
                .transition_label(transition)
                .filter(|label| is_lost(label, name))
            {
                write(json!({ "transition": name, "label": label }))?;
            }
            if net.is_silent(transition) {
                write(json!({ "transition": name, "silent": true }))?;
            }
            let fairness = net.fairness(transition);
            if fairness != Fairness::None && !self.holds_fairness {
                write(json!({ "transition": name, "fair": fairness.name() }))?;
            }
            if let Some(delay) = net.delay_text(transition) {
                write(json!({ "transition": name, "delay": delay }))?;
            }
        }
        for marking in net.final_markings() {
            let marked = marking
                .iter()
                .map(|&(place, tokens)| (net.place_name(place).to_owned(), tokens.into()));
            write(json!({ "final": marked.collect::<Map<_, _>>() }))?;
        }
        Ok(())
    }

    /// `net` with what the notes in its `text` add.
    pub(super) fn read(&self, net: Net, text: &str, meter: &Meter) -> Result<Net> {
        let mut builder = None;
        let mut start = 0;
        for line in text.split_inclusive(['\n', '\r']) {
            meter.tick()?;
            if let Some((version, note)) = self.note_in(line) {
                apply(
                    version,
                    note,
                    builder.get_or_insert_with(|| net.to_builder()),
                )
                .map_err(|error| error.at(text, start..start + line.len()))?;
            }
            start += line.len();
        }
        builder.map_or(Ok(net), NetBuilder::build)
    }

    fn note_in<'a>(&self, line: &'a str) -> Option<(usize, &'a str)> {
        let comment = line
            .trim()
            .strip_prefix(self.open.trim())?
            .strip_suffix(self.close.trim())?;
        let (version, note) = comment
            .trim()
            .strip_prefix(MARK)?
            .trim_start()
            .split_once(char::is_whitespace)?;
        note.trim_start()
            .starts_with('{')
            .then_some((version.parse().ok()?, note))
    }
}

fn apply(version: usize, note: &str, builder: &mut NetBuilder) -> Result<()> {
    if !(1..=KEYS.len()).contains(&version) {
        return Err(Error::unsupported(
            "this note comes from a later version of placet",
        ));
    }
    let note: Value = serde_json::from_str(note)
        .map_err(|error| Error::syntax(format!("malformed note: {error}")))?;
    let is_known = |key: &&String| KEYS.iter().any(|keys| keys.contains(&key.as_str()));
    if let Some(key) = note
        .as_object()
        .and_then(|note| note.keys().find(|key| !is_known(key)))
    {
        return Err(Error::syntax(format!("a note has no key `{key:.80}`")));
    }
    let missing = |kind: &str, name: &str| {
        Error::invalid(format!(
            "the note names the {kind} `{name}`, which the net lacks"
        ))
    };
    let label = note["label"].as_str();
    if let Some(name) = note["net"].as_str() {
        builder.name(name);
    }
    if let (Some(name), Some(label)) = (note["place"].as_str(), label) {
        builder.place_label(
            builder
                .find_place(name)
                .ok_or_else(|| missing("place", name))?,
            label,
        );
    }
    if let Some(name) = note["transition"].as_str() {
        let transition = builder
            .find_transition(name)
            .ok_or_else(|| missing("transition", name))?;
        if let Some(label) = label {
            builder.transition_label(transition, label);
        }
        if note["silent"] == true {
            builder.silent(transition);
        }
        if let Some(delay) = note.get("delay") {
            let text = delay
                .as_str()
                .ok_or_else(|| Error::syntax("a `delay` is a text"))?;
            builder.delay(transition, text).check()?;
        }
        if let Some(fairness) = note.get("fair") {
            builder.fairness(
                transition,
                Fairness::named(fairness.as_str().unwrap_or_default())?,
            );
        }
    }
    if let Some(marking) = note["final"].as_object() {
        let marked = marking.iter().map(|(name, tokens)| {
            let place = builder
                .find_place(name)
                .ok_or_else(|| missing("place", name))?;
            let count = tokens.as_u64().filter(|&count| count <= MAX_TOKENS);
            Ok((
                place,
                count
                    .ok_or_else(|| Error::syntax(format!("`{tokens}` is not a count of tokens")))?,
            ))
        });
        let marked = marked.collect::<Result<Vec<_>>>()?;
        builder.final_marking(&marked);
    }
    Ok(())
}
