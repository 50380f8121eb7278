//! What standard PNML has no place for, in version 3 of our `<toolspecific>` elements: times, delays,
//! priorities, guards, actions, variables and sets of places. Expressions are spelled as in `.pn`.

use std::ops::Range;

use super::draft::{Draft, Node};
use super::write::{Escaped, in_xml};
use crate::formats::reader::charge_node;
use crate::formats::xml::Element;
use crate::net::{Net, Timing};
use crate::{Error, Result, TransitionId};

const TIMES: [&str; 3] = ["enabling", "firing", "frequency"];

/// An element that is read at the end of the file, when all that it can name is known.
pub(super) struct Postponed {
    name: String,
    text: String,
    owner: Owner,
    span: Range<usize>,
}

enum Owner {
    Transition(TransitionId),
    /// With the name of the set.
    Net(String),
}

pub(super) fn is_of_transition(name: &str) -> bool {
    TIMES.contains(&name) || matches!(name, "delay" | "guard" | "action" | "below")
}

impl Draft<'_> {
    pub(super) fn own_transition_data(&mut self, detail: Element<'_>) -> Result<()> {
        self.postpone_own(
            detail,
            Owner::Transition(TransitionId::new(self.paces.transitions)),
        )
    }

    fn postpone_own(&mut self, detail: Element<'_>, owner: Owner) -> Result<()> {
        charge_node(detail.text(), self.meter)?;
        let postponed = Postponed {
            name: detail.name().to_owned(),
            text: detail.text().to_owned(),
            owner,
            span: detail.span(),
        };
        Ok(self.meter.push(&mut self.own, postponed)?)
    }

    pub(super) fn own_net_data(&mut self, data: Element<'_>) -> Result<()> {
        self.tool_data(data, |draft, kind, detail| {
            if !matches!(kind, "variable" | "array" | "set") {
                return Ok(false);
            }
            let name = detail.required("name")?;
            if kind == "set" {
                return draft
                    .postpone_own(detail, Owner::Net(name.to_owned()))
                    .map(|()| true);
            }
            let values = detail.text().split_whitespace().map(str::parse);
            match (kind, values.collect::<Result<Vec<i64>, _>>().as_deref()) {
                ("variable", Ok(&[value])) => draft.builder.variable(name, value),
                ("array", Ok(values)) => draft.builder.array(name, values),
                _ => {
                    return Err(Error::syntax(format!(
                        "the {kind} `{name:.60}` has no valid value"
                    )));
                }
            }
            .check()
            .map(|()| true)
        })
    }

    pub(super) fn settle_own(&mut self) -> Result<()> {
        for postponed in std::mem::take(&mut self.own) {
            self.meter.spend(1 + postponed.text.len())?;
            let outcome = self
                .apply_own(&postponed)
                .and_then(|()| self.builder.check());
            outcome.map_err(|error| error.at_offset(postponed.span))?;
        }
        Ok(())
    }

    fn apply_own(
        &mut self,
        Postponed {
            name, text, owner, ..
        }: &Postponed,
    ) -> Result<()> {
        if self.colours.is_some() {
            return Err(Error::unsupported(format!(
                "a coloured net cannot have <{name}>"
            )));
        }
        let missing = |kind, id: &str| Error::invalid(format!("no {kind} has the id `{id:.60}`"));
        let ids = text.split_whitespace();
        let transition = match owner {
            Owner::Transition(transition) => *transition,
            Owner::Net(title) => {
                let places = ids.map(|id| match self.node(id) {
                    Some(Node::Place(place)) => Ok(place),
                    _ => Err(missing("place", id)),
                });
                let places = places.collect::<Result<Vec<_>>>()?;
                self.builder.place_group(title, &places);
                return Ok(());
            }
        };
        let time =
            || crate::Fraction::parse_time(text).map_err(|error| Error::syntax(error.message()));
        match name.as_str() {
            "enabling" => self.builder.enabling_time(transition, time()?),
            "firing" => self.builder.firing_time(transition, time()?),
            "frequency" => self.builder.frequency(transition, time()?),
            "delay" => self.builder.delay(transition, text),
            "guard" => self.builder.guard(transition, text),
            "action" => self.builder.action(transition, text),
            _ => {
                let highs = ids.map(|id| match self.node(id) {
                    Some(Node::Transition(high)) => Ok(high),
                    _ => Err(missing("transition", id)),
                });
                let highs = highs.collect::<Result<Vec<_>>>()?;
                return self.builder.priorities_over(&highs, &[transition]);
            }
        };
        Ok(())
    }
}

/// Refuses the names of variables and sets that XML cannot hold. Nodes are renamed instead.
pub(super) fn check_writable(net: &Net) -> Result<()> {
    let variables = net.variables().iter().map(|variable| variable.name());
    let mut names = variables.chain(net.place_groups().map(|group| group.0));
    names
        .find(|name| !name.chars().all(in_xml))
        .map_or(Ok(()), |name| {
            Err(Error::unsupported(format!(
                "the format `pnml` cannot hold the name {name:?}"
            )))
        })
}

/// The elements for a transition of a net whose names are ids.
pub(super) fn of_transition(net: &Net, transition: TransitionId) -> String {
    let time = |part| {
        let value = net.timing(transition, part);
        (value != Timing::default_value(part)).then(|| value.to_decimal())
    };
    let highs = net
        .transitions_over(transition)
        .map(|high| net.transition_name(high));
    let others = [
        ("delay", net.delay_text(transition)),
        (
            "below",
            Some(Vec::from_iter(highs).join(" ")).filter(|ids| !ids.is_empty()),
        ),
        ("guard", net.guard(transition)),
        ("action", net.action(transition)),
    ];
    let all = TIMES.into_iter().zip(Timing::ALL.map(time)).chain(others);
    all.filter_map(|(name, text)| Some(format!("<{name}>{}</{name}>", Escaped(&text?))))
        .collect()
}

/// The elements for such a net as a whole.
pub(super) fn of_net(net: &Net) -> impl Iterator<Item = String> {
    let element = |kind: &str, name: &str, words: Vec<String>| {
        format!(
            r#"<{kind} name="{}">{}</{kind}>"#,
            Escaped(name),
            words.join(" ")
        )
    };
    let variables = net.variables().iter().map(move |variable| {
        let values = net.initial_values()[variable.slots()].iter();
        let kind = if variable.is_array() {
            "array"
        } else {
            "variable"
        };
        element(kind, variable.name(), values.map(i64::to_string).collect())
    });
    variables.chain(net.place_groups().map(move |(name, places)| {
        let ids = places.iter().map(|&place| net.place_name(place).to_owned());
        element("set", name, ids.collect())
    }))
}
