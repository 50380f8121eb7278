//! A run as a table of steps, with what each changes.

use std::fmt;

use serde_json::{Value, json};

use super::Report;
use super::text::table;
use super::trace::quoted;
use crate::logic::Formula;
use crate::net::next_state::has_step;
use crate::net::{Model, ModelPath, Net, Trace};
use crate::{Error, Result};

/// A place, a variable or a slot to which a step gives another value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// Its name, with the index if it is an element of an array.
    pub name: String,
    /// Whether it is a place, so that the values are tokens.
    pub is_place: bool,
    /// The value before the step.
    pub before: i64,
    /// The value after the step.
    pub after: i64,
}

/// Prints as `-p`, `+q(2)` or `x = 3`.
impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, sign) = (
            quoted(&self.name),
            if self.after < self.before { '-' } else { '+' },
        );
        match self.after.abs_diff(self.before) {
            _ if !self.is_place => write!(f, "{name} = {}", self.after),
            1 => write!(f, "{sign}{name}"),
            tokens => write!(f, "{sign}{name}({tokens})"),
        }
    }
}

/// One row of a [`StepTable`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The name of the transition or the group.
    pub name: String,
    /// Places that lose tokens, then those that gain some, then variables.
    pub changes: Vec<Change>,
}

/// A replayed run, step by step. It prints as a table for people.
///
/// ```
/// use placet::{formats::Reader, net::Trace, report::StepTable, run::Budget};
///
/// let text = "var paid = 0\npay: owed -> done do { paid := paid + 5 }\n<owed>";
/// let net = Reader::new().read_bytes(text.as_bytes(), &Budget::new())?;
/// let table = StepTable::of_trace(&net, &Trace::parse("pay", &net)?)?;
/// assert_eq!(table.steps()[0].changes[2].after, 5);
/// assert!(table.to_string().contains("1     pay         -owed, +done, paid = 5"));
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct StepTable {
    /// What the run starts from, as changes from nothing.
    initial: Vec<Change>,
    steps: Vec<Step>,
    loop_start: Option<usize>,
    ends_dead: bool,
}

impl StepTable {
    /// Replays any witness of `net`, with its guards and actions.
    pub fn of_trace(net: &Net, trace: &Trace) -> Result<Self> {
        let (net, trace) = trace.unfolded().unwrap_or((net, trace));
        net.replay(trace.steps())?;
        let change = |slot: usize, before: u64, after: u64| Change {
            name: net.slot_name(slot),
            is_place: slot < net.place_count(),
            before: before.cast_signed(),
            after: after.cast_signed(),
        };
        let (initial, mut steps) = (net.initial_state(), Vec::new());
        let (mut state, mut is_shown) = (
            initial.clone(),
            Vec::from_iter(initial.iter().map(|&value| value != 0)),
        );
        for &transition in trace.steps() {
            let slots = net.used_slots(transition).map(|(slot, _)| slot);
            let before: Vec<(usize, u64)> = slots.map(|slot| (slot, state[slot])).collect();
            net.step(transition, &mut state)?;
            let changed = before.into_iter().filter(|&(slot, old)| old != state[slot]);
            let changed = changed.inspect(|&(slot, _)| is_shown[slot] |= slot >= net.place_count());
            let mut changes: Vec<Change> = changed
                .map(|(slot, old)| change(slot, old, state[slot]))
                .collect();
            changes.sort_by_key(|change| {
                (
                    !change.is_place,
                    change.is_place && change.before < change.after,
                )
            });
            let name = net.transition_name(transition).to_owned();
            steps.push(Step { name, changes });
        }
        let shown = (0..initial.len()).filter(|&slot| is_shown[slot]);
        Ok(Self {
            initial: shown.map(|slot| change(slot, 0, initial[slot])).collect(),
            steps,
            loop_start: trace.loop_start(),
            ends_dead: Formula::deadlock().holds(net, &state),
        })
    }

    /// Replays a run of a host's model. Its slots are shown in two's complement.
    pub fn of_path(model: &dyn Model, path: &ModelPath) -> Result<Self> {
        let (states, groups) = (path.states(), 0..model.group_count());
        if !path.groups().iter().all(|group| groups.contains(group)) {
            return Err(Error::invalid("the path is of another model"));
        }
        path.replay(model)?;
        let change = |slot: usize, before: u64, after: u64| Change {
            name: model.slot_name(slot),
            is_place: false,
            before: before.cast_signed(),
            after: after.cast_signed(),
        };
        let step = |(&group, pair): (&usize, &[Vec<u64>])| Step {
            name: model.group_name(group),
            changes: (0..pair[0].len())
                .filter(|&slot| pair[0][slot] != pair[1][slot])
                .map(|slot| change(slot, pair[0][slot], pair[1][slot]))
                .collect(),
        };
        // The run may lead to where the model fails.
        let ends_dead = groups
            .into_iter()
            .all(|group| matches!(has_step(model, group, &states[states.len() - 1]), Ok(false)));
        let shown =
            (0..states[0].len()).filter(|&slot| states.iter().any(|state| state[slot] != 0));
        Ok(Self {
            initial: shown.map(|slot| change(slot, 0, states[0][slot])).collect(),
            steps: path
                .groups()
                .iter()
                .zip(states.windows(2))
                .map(step)
                .collect(),
            loop_start: path.loop_start(),
            ends_dead,
        })
    }

    /// The steps, with the repeating part once.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The position in [`Self::steps`] at which the repeating part begins.
    pub fn loop_start(&self) -> Option<usize> {
        self.loop_start
    }

    fn json(&self) -> Value {
        let change = |change: &Change| {
            let kind = if change.is_place { "place" } else { "variable" };
            json!({ kind: change.name, "before": change.before, "after": change.after })
        };
        let step = |step: &Step| json!({ "transition": step.name, "changes": Value::from_iter(step.changes.iter().map(change)) });
        self.steps.iter().map(step).collect()
    }
}

impl fmt::Display for StepTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |changes: &[Change], sign: &str| {
            let texts = changes.iter().map(ToString::to_string);
            Vec::from_iter(texts.map(|text| text.strip_prefix(sign).unwrap_or(&text).to_owned()))
                .join(", ")
        };
        if !self.initial.is_empty() {
            writeln!(f, "from {}", list(&self.initial, "+"))?;
        }
        let mut rows = Vec::new();
        for (position, step) in self.steps.iter().enumerate() {
            rows.extend((self.loop_start == Some(position)).then(|| vec!["loop".to_owned()]));
            rows.push(vec![
                (position + 1).to_string(),
                quoted(&step.name).into_owned(),
                list(&step.changes, ""),
            ]);
        }
        match rows.is_empty() {
            true => writeln!(f, "no step is needed")?,
            false => f.write_str(&table(&["step", "transition", "changes"], rows))?,
        }
        match (self.loop_start.map(|start| start + 1), self.steps.len()) {
            (Some(first), last) if first < last => {
                writeln!(f, "steps {first} to {last} repeat forever")
            }
            (Some(first), last) if first == last => writeln!(f, "step {last} repeats forever"),
            _ if self.ends_dead => writeln!(f, "nothing is enabled"),
            _ => Ok(()),
        }
    }
}

impl Report {
    /// Shows each witness in the report, which is about `net`, as a [`StepTable`] too: at the end of
    /// the text, and in the JSON as `steps` beside `witness`.
    pub fn add_steps(&mut self, net: &Net) -> Result<()> {
        let results = match self.json.get("results").is_some() {
            true => self.json["results"]
                .as_array_mut()
                .map_or(&mut [][..], Vec::as_mut_slice),
            false => std::slice::from_mut(&mut self.json),
        };
        for result in results
            .iter_mut()
            .filter(|result| result["witness"].is_array())
        {
            let steps = Trace::parse(&result["witness"].to_string(), net)?
                .steps()
                .to_vec();
            let trace = match result["loop_start"]
                .as_u64()
                .map(|start| steps.split_at(start as usize))
            {
                Some((stem, cycle)) => Trace::lasso(stem.to_vec(), cycle),
                None => Trace::new(steps),
            };
            let table = StepTable::of_trace(net, &trace)?;
            let name = result["property"].as_str().unwrap_or("the result");
            self.text += &format!("\nthe run for {name}\n{table}");
            result["steps"] = table.json();
        }
        Ok(())
    }
}
