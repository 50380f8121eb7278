//! What a name in a formula or a query refers to.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::net::{Net, Origin};
use crate::{Error, PlaceId, Result, TransitionId};

/// The bytes by which a colour or a binding may make a name longer than any that the net has.
const LONGEST_COLOUR: usize = 4096;

/// Finds nodes by their names first, then by the name of their group, then by their labels.
pub(crate) struct Names<'a> {
    net: &'a Net,
    groups: HashMap<&'a str, Cow<'a, [PlaceId]>>,
    place_labels: HashMap<&'a str, Vec<PlaceId>>,
    transition_labels: HashMap<&'a str, Vec<TransitionId>>,
    longest: usize,
}

fn by_label<'a, Id: Copy>(
    ids: impl Iterator<Item = Id>,
    label: impl Fn(Id) -> Option<&'a str>,
) -> HashMap<&'a str, Vec<Id>> {
    let mut labelled = HashMap::<_, Vec<Id>>::default();
    for (label, id) in ids.filter_map(|id| Some((label(id)?, id))) {
        labelled.entry(label).or_default().push(id);
    }
    labelled
}

/// Whether one letter is missing, extra or wrong, or two are swapped. Short names are all that
/// close to each other, and another digit makes another name.
fn is_misspelt(written: &[char], name: &[char]) -> bool {
    let (mut left, mut right) = (written, name);
    while !left.is_empty() && left.first() == right.first() {
        (left, right) = (&left[1..], &right[1..]);
    }
    while !left.is_empty() && left.last() == right.last() {
        (left, right) = (&left[..left.len() - 1], &right[..right.len() - 1]);
    }
    let is_one_slip = match (left, right) {
        ([a, b], [c, d]) => (a, b) == (d, c),
        _ => left.len() <= 1 && right.len() <= 1,
    };
    is_one_slip && written.len() >= 4 && left.iter().chain(right).all(|c| c.is_alphabetic())
}

impl<'a> Names<'a> {
    pub(crate) fn new(net: &'a Net) -> Self {
        let mut names = Self {
            net,
            groups: net
                .place_groups()
                .map(|(name, places)| (name, places.into()))
                .collect(),
            place_labels: by_label(net.places(), |place| net.place_label(place)),
            transition_labels: by_label(net.transitions(), |id| net.transition_label(id)),
            longest: 0,
        };
        if let Some(origin) = net.origin() {
            names.add_coloured_nodes(origin);
        }
        names.longest = names.all().map(str::len).max().unwrap_or(0);
        if net.origin().is_some() || net.coloured().is_some() {
            names.longest += LONGEST_COLOUR;
        }
        names
    }

    /// A coloured place is the group of its colours, and a coloured transition labels its bindings.
    fn add_coloured_nodes(&mut self, origin: &'a Origin) {
        let folded = origin.folded();
        for (label, places) in by_label(folded.places(), |place| folded.place_label(place)) {
            if let [place] = places[..] {
                self.groups.insert(label, origin.places_of(place).collect());
            }
        }
        self.groups.extend(
            folded
                .places()
                .map(|place| (folded.place_name(place), origin.places_of(place).collect())),
        );
        for (label, transitions) in by_label(folded.transitions(), |id| folded.transition_label(id))
        {
            self.transition_labels.insert(
                label,
                transitions
                    .into_iter()
                    .flat_map(|id| origin.transitions_of(id))
                    .collect(),
            );
        }
        self.transition_labels
            .extend(folded.transitions().map(|id| {
                (
                    folded.transition_name(id),
                    origin.transitions_of(id).collect(),
                )
            }));
    }

    fn all(&self) -> impl Iterator<Item = &'a str> {
        let net = self.net;
        (net.places().map(|place| net.place_name(place)))
            .chain(net.transitions().map(|id| net.transition_name(id)))
            .chain(self.groups.keys().copied())
            .chain(self.place_labels.keys().copied())
            .chain(self.transition_labels.keys().copied())
    }

    pub(crate) fn net(&self) -> &'a Net {
        self.net
    }

    /// The bytes in the longest name.
    pub(crate) fn longest(&self) -> usize {
        self.longest
    }

    pub(crate) fn names_places(&self, name: &str) -> bool {
        self.net.find_place(name).is_some()
            || self.groups.contains_key(name)
            || self.place_labels.contains_key(name)
            || self.net.find_colour(name).is_some()
    }

    pub(crate) fn names_transitions(&self, name: &str) -> bool {
        self.net.find_transition(name).is_some()
            || self.transition_labels.contains_key(name)
            || self.net.find_binding(name).is_some()
    }

    /// The places of the group called `name`, unless a place has that name.
    pub(crate) fn group(&self, name: &str) -> Option<&[PlaceId]> {
        let group = self.groups.get(name).map(AsRef::as_ref);
        group.filter(|_| self.net.find_place(name).is_none())
    }

    /// The places of a group, or the one place, or none for a colour that never occurs.
    pub(crate) fn places(&self, name: &str) -> Result<Vec<PlaceId>> {
        if let Some(group) = self.group(name) {
            return Ok(group.to_vec());
        }
        let place = self
            .place(name)
            .map(Some)
            .or_else(|unknown| self.net.find_colour(name).unwrap_or(Err(unknown)));
        place.map(Vec::from_iter)
    }

    /// The one place with this name or label.
    pub(crate) fn place(&self, name: &str) -> Result<PlaceId> {
        let labelled = self.place_labels.get(name).map(Vec::as_slice);
        match (self.net.find_place(name), labelled) {
            (Some(place), _) | (None, Some(&[place])) => Ok(place),
            (None, Some(&[first, second, ..])) => Err(Error::invalid(format!(
                "several places are labelled `{name}`; write an id such as `{}` or `{}`",
                self.net.place_name(first),
                self.net.place_name(second)
            ))),
            _ if self.names_transitions(name) => Err(Error::invalid(format!(
                "`{name}` is a transition, not a place; `enabled({name})` tells whether it can fire"
            ))),
            _ => Err(self.unknown("the net has no place", name)),
        }
    }

    /// The transition with this name, or else all that have this label.
    pub(crate) fn transitions(&self, name: &str) -> Result<Vec<TransitionId>> {
        let named = self.net.find_transition(name).map(|id| vec![id]);
        named
            .or_else(|| self.transition_labels.get(name).cloned())
            .map(Ok)
            .or_else(|| Some(self.net.find_binding(name)?.map(Vec::from_iter)))
            .unwrap_or_else(|| Err(self.unknown_transition(name)))
    }

    /// Unlike places, the transitions `t[i]` form no group, so `t` gets a hint at its members.
    fn unknown_transition(&self, name: &str) -> Error {
        let names = (self.net.transitions()).map(|id| self.net.transition_name(id));
        let mut family = names.filter(|other| other.trim_end_matches(char::is_numeric) == name);
        match (family.next(), family.next()) {
            (Some(first), Some(second)) => Error::invalid(format!(
                "the net has no transition `{name}`; name each one, as in `{first},{second}`"
            )),
            _ => self.unknown("the net has no transition", name),
        }
    }

    /// The error that nothing is called `name`, with a hint if something nearly is.
    pub(crate) fn unknown(&self, complaint: &str, name: &str) -> Error {
        let letters = |name: &str| -> Vec<char> {
            let kept = name.chars().filter(|c| c.is_alphanumeric());
            kept.flat_map(char::to_lowercase).collect()
        };
        let wanted = letters(name);
        let close = self
            .all()
            .filter(|&other| other != name)
            .filter_map(|other| {
                let found = letters(other);
                let differs = found != wanted;
                (!differs || is_misspelt(&wanted, &found)).then_some((differs, other))
            });
        let hint = close
            .min()
            .map(|(_, other)| format!("; did you mean `{other}`?"));
        Error::invalid(format!("{complaint} `{name}`{}", hint.unwrap_or_default()))
    }
}

impl Net {
    /// The places whose tokens `name` counts in a formula: one place by its name or label, a group,
    /// or all colours of a coloured place.
    pub fn places_called(&self, name: &str) -> Result<Vec<PlaceId>> {
        self.find_place(name)
            .map_or_else(|| Names::new(self).places(name), |place| Ok(vec![place]))
    }

    /// The transitions that `name` stands for in a formula: one transition, all with a label, or
    /// all bindings of a coloured transition.
    pub fn transitions_called(&self, name: &str) -> Result<Vec<TransitionId>> {
        self.find_transition(name)
            .map_or_else(|| Names::new(self).transitions(name), |id| Ok(vec![id]))
    }
}
