//! The names of single colours and bindings: `p[a,1]` and `t[x=a,y=(b,2)]`.

use super::origin::Instances;
use super::sort::write_colour;
use super::{Column, Instance, Model, Place, Transition};
use crate::net::Net;
use crate::{Error, PlaceId, Result, TransitionId};

impl Place {
    /// Appends what follows the place's name in the name of one of its colours.
    pub(super) fn write_suffix(&self, colour: &[u64], text: &mut String) {
        if !colour.is_empty() {
            text.push('[');
            write_colour(&self.sort, colour, text);
            text.push(']');
        }
    }

    pub(super) fn blame(&self, error: Error) -> Error {
        error.within(&format!("the initial marking of place `{}`", self.name))
    }

    fn parse(&self, text: &str) -> Result<Vec<u64>> {
        parse_colour(&self.sort, text).ok_or_else(|| {
            Error::invalid(format!(
                "`{text}` is not a colour of place `{}`, whose sort is {}",
                self.name, self.sort_text
            ))
        })
    }
}

impl Transition {
    /// Appends what follows the transition's name in the name of one of its bindings.
    pub(super) fn write_suffix(&self, binding: &[u64], text: &mut String) {
        for (index, (name, slots)) in self.variables.iter().enumerate() {
            text.push(if index == 0 { '[' } else { ',' });
            text.push_str(name);
            text.push_str(if slots.len() > 1 { "=(" } else { "=" });
            write_colour(&self.domains[slots.clone()], &binding[slots.clone()], text);
            if slots.len() > 1 {
                text.push(')');
            }
        }
        if !self.variables.is_empty() {
            text.push(']');
        }
    }

    pub(super) fn blame(&self, error: Error) -> Error {
        error.within(&format!("transition `{}`", self.name))
    }

    /// The variables may come in any order.
    fn parse(&self, text: &str) -> Result<Vec<u64>> {
        let attempt = || {
            let (mut binding, mut rest) = (vec![None; self.domains.len()], text);
            while let Some((name, tail)) = rest.split_once('=') {
                let (colour, tail) = match tail.trim_start().strip_prefix('(') {
                    Some(tuple) => tuple.split_once(')')?,
                    None => tail.split_at(tail.find(',').unwrap_or(tail.len())),
                };
                let (_, slots) = self
                    .variables
                    .iter()
                    .find(|(known, _)| known == name.trim())?;
                for (slot, value) in slots
                    .clone()
                    .zip(parse_colour(&self.domains[slots.clone()], colour)?)
                {
                    binding[slot].replace(value).is_none().then_some(())?;
                }
                rest = tail.trim_start().trim_start_matches(',');
            }
            binding
                .into_iter()
                .collect::<Option<_>>()
                .filter(|_| rest.is_empty())
        };
        attempt().ok_or_else(|| {
            let mut example = self.name.clone();
            self.write_suffix(&vec![0; self.domains.len()], &mut example);
            Error::invalid(format!(
                "`{text}` is not a binding of transition `{}`; one is written `{example}`",
                self.name
            ))
        })
    }
}

fn parse_colour(sort: &[std::sync::Arc<Column>], text: &str) -> Option<Vec<u64>> {
    let parts: Vec<&str> = text.split(',').collect();
    let positions = sort
        .iter()
        .zip(&parts)
        .map(|(column, part)| column.find(part.trim()));
    positions
        .collect::<Option<_>>()
        .filter(|_| parts.len() == sort.len())
}

/// The node with this name, or else the only one with this label.
fn find<'a>(
    nodes: impl Iterator<Item = (&'a String, &'a Option<String>)> + Clone,
    wanted: &str,
) -> Option<usize> {
    nodes
        .clone()
        .position(|(name, _)| name == wanted)
        .or_else(|| {
            let mut labelled = nodes
                .enumerate()
                .filter(|(_, (_, label))| label.as_deref() == Some(wanted));
            let (first, _) = labelled.next()?;
            labelled.next().is_none().then_some(first)
        })
}

fn split(name: &str) -> Option<(&str, &str)> {
    name.strip_suffix(']')?.rsplit_once('[')
}

impl Model {
    /// The colour that `name` stands for, or why it is none. `None` if it is not of a coloured place.
    pub(super) fn find_colour(&self, name: &str) -> Option<Result<Instance>> {
        let (place, colour) = split(name)?;
        let node = find(
            self.places.iter().map(|place| (&place.name, &place.label)),
            place,
        )?;
        Some(
            self.places[node]
                .parse(colour)
                .map(|values| Instance { node, values }),
        )
    }

    /// [`Self::find_colour`] for a binding.
    pub(super) fn find_binding(&self, name: &str) -> Option<Result<Instance>> {
        let (transition, binding) = split(name)?;
        let node = find(
            self.transitions
                .iter()
                .map(|known| (&known.name, &known.label)),
            transition,
        )?;
        Some(
            self.transitions[node]
                .parse(binding)
                .map(|values| Instance { node, values }),
        )
    }
}

impl Net {
    /// The place for a name such as `p[a]`, however that is spelled, which is none if the colour
    /// never occurs. The outer `None` is for a name that is not of a coloured place.
    pub(crate) fn find_colour(&self, name: &str) -> Option<Result<Option<PlaceId>>> {
        let coloured = self
            .origin()
            .map_or(self, |origin| &origin.folded)
            .coloured()?;
        let nodes = (
            self.origin().map(|origin| &origin.places),
            coloured.model.places.len(),
            &coloured.named_colours[..],
        );
        Some(
            coloured
                .model
                .find_colour(name)?
                .and_then(|colour| Ok(self.number_of(&colour, name, nodes)?.map(PlaceId::new))),
        )
    }

    /// [`Self::find_colour`] for a name such as `t[x=a]`.
    pub(crate) fn find_binding(&self, name: &str) -> Option<Result<Option<TransitionId>>> {
        let coloured = self
            .origin()
            .map_or(self, |origin| &origin.folded)
            .coloured()?;
        let nodes = (
            self.origin().map(|origin| &origin.transitions),
            coloured.model.transitions.len(),
            &coloured.named_bindings[..],
        );
        Some(coloured.model.find_binding(name)?.and_then(|binding| {
            Ok(self
                .number_of(&binding, name, nodes)?
                .map(TransitionId::new))
        }))
    }

    /// Looks among the `unfolded` nodes, or else among those `named` that follow the `whole` ones.
    fn number_of(
        &self,
        wanted: &Instance,
        name: &str,
        (unfolded, whole, named): (Option<&Instances>, usize, &[Instance]),
    ) -> Result<Option<usize>> {
        let Some(unfolded) = unfolded else {
            let position = named.iter().position(|instance| instance == wanted);
            let missing = || {
                Error::invalid(format!(
                    "the folded net has no node for `{name}`; `Net::naming` adds one"
                ))
            };
            return Ok(Some(whole + position.ok_or_else(missing)?));
        };
        match unfolded.find(wanted).next() {
            None if self.origin().is_some_and(|origin| origin.merging.is_some()) => Err(
                Error::invalid(format!("`{name}` may have been merged with others")),
            ),
            number => Ok(number),
        }
    }
}
