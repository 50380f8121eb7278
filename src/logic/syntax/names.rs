//! What a name in a formula or a query refers to.

use foldhash::HashMap;

use crate::net::Net;
use crate::{Error, PlaceId, Result, TransitionId};

/// Finds nodes by their names first, then by the name of their group, then by their labels.
pub(crate) struct Names<'a> {
    net: &'a Net,
    groups: HashMap<&'a str, &'a [PlaceId]>,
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

impl<'a> Names<'a> {
    pub(crate) fn new(net: &'a Net) -> Self {
        let mut names = Self {
            net,
            groups: net.place_groups().collect(),
            place_labels: by_label(net.places(), |place| net.place_label(place)),
            transition_labels: by_label(net.transitions(), |id| net.transition_label(id)),
            longest: 0,
        };
        names.longest = names.all().map(str::len).max().unwrap_or(0);
        names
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
    }

    pub(crate) fn names_transitions(&self, name: &str) -> bool {
        self.net.find_transition(name).is_some() || self.transition_labels.contains_key(name)
    }

    /// The places of the group called `name`, unless a place has that name.
    pub(crate) fn group(&self, name: &str) -> Option<&'a [PlaceId]> {
        let group = self.groups.get(name).copied();
        group.filter(|_| self.net.find_place(name).is_none())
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
            .ok_or_else(|| self.unknown("the net has no transition", name))
    }

    /// The error that nothing is called `name`, with a hint if something nearly is.
    pub(crate) fn unknown(&self, complaint: &str, name: &str) -> Error {
        let letters = |name: &str| -> String {
            let kept = name.chars().filter(|c| c.is_alphanumeric());
            kept.flat_map(char::to_lowercase).collect()
        };
        let wanted = letters(name);
        let close = self
            .all()
            .filter(|&other| other != name && letters(other) == wanted);
        let hint = close
            .min()
            .map(|other| format!("; did you mean `{other}`?"));
        Error::invalid(format!("{complaint} `{name}`{}", hint.unwrap_or_default()))
    }
}
