//! Giving a net names that a format can hold.

use std::fmt;

use foldhash::{HashMap, HashSet};

use super::reader::charge;
use super::writer::Abilities;
use crate::base::Meter;
use crate::net::Net;
use crate::{PlaceId, Result, TransitionId};

/// About what a renaming costs in all its tables, beside its texts.
const RENAMING_BYTES: usize = 256;

/// A text that a format could not hold, and what was written in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Renaming {
    /// Whose text it is.
    pub subject: Subject,
    /// The text in the net.
    pub old: String,
    /// The text in the file.
    pub new: String,
}

/// What a [`Renaming`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Subject {
    /// The net's name.
    Net,
    /// A place's name.
    Place(PlaceId),
    /// A transition's name.
    Transition(TransitionId),
    /// A place's label.
    PlaceLabel(PlaceId),
    /// A transition's label.
    TransitionLabel(TransitionId),
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Net => "net",
            Self::Place(_) => "place",
            Self::Transition(_) => "transition",
            Self::PlaceLabel(_) => "place label",
            Self::TransitionLabel(_) => "transition label",
        })
    }
}

impl fmt::Display for Renaming {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} {:?} is written as {:?}",
            self.subject, self.old, self.new
        )
    }
}

/// The changes that make `net` fit a format. No new name is the name of any other node.
pub(super) fn renamings(net: &Net, abilities: &Abilities, meter: &Meter) -> Result<Vec<Renaming>> {
    let mut namer = Namer {
        net,
        abilities,
        given: HashSet::default(),
        next_suffix: HashMap::default(),
        renamings: Vec::new(),
        charged: 0,
    };
    namer.label(Subject::Net, Some(net.name()));
    for place in net.places() {
        namer.name(Subject::Place(place), net.place_name(place), false);
        namer.label(Subject::PlaceLabel(place), net.place_label(place));
        namer.account(meter)?;
    }
    for transition in net.transitions() {
        namer.account(meter)?;
        let name = net.transition_name(transition);
        let clashes = abilities.one_namespace && net.find_place(name).is_some();
        namer.name(Subject::Transition(transition), name, clashes);
        namer.label(
            Subject::TransitionLabel(transition),
            net.transition_label(transition),
        );
    }
    Ok(namer.renamings)
}

pub(super) fn renamed(net: &Net, renamings: &[Renaming]) -> Result<Net> {
    if renamings.is_empty() {
        return Ok(net.clone());
    }
    let mut builder = net.to_builder();
    let mut names = HashMap::default();
    for Renaming { subject, new, .. } in renamings {
        names.insert(*subject, new.as_str());
        match *subject {
            Subject::Net => builder.name(new),
            Subject::PlaceLabel(place) => builder.place_label(place, new),
            Subject::TransitionLabel(transition) => builder.transition_label(transition, new),
            Subject::Place(_) | Subject::Transition(_) => continue,
        };
    }
    builder.rename(
        |place| names.get(&Subject::Place(place)).copied(),
        |transition| names.get(&Subject::Transition(transition)).copied(),
    );
    builder.build()
}

struct Namer<'a> {
    net: &'a Net,
    abilities: &'a Abilities,
    given: HashSet<String>,
    next_suffix: HashMap<String, usize>,
    renamings: Vec<Renaming>,
    /// How many of them the meter knows of.
    charged: usize,
}

impl Namer<'_> {
    fn account(&mut self, meter: &Meter) -> Result<()> {
        let new = &self.renamings[std::mem::replace(&mut self.charged, self.renamings.len())..];
        let bytes = new
            .iter()
            .map(|renaming| RENAMING_BYTES + 4 * renaming.new.len());
        Ok(charge(bytes.sum(), meter)?)
    }

    fn name(&mut self, subject: Subject, old: &str, clashes: bool) {
        let Abilities {
            in_name,
            is_reserved,
            ..
        } = *self.abilities;
        if old.chars().all(in_name) && !is_reserved(old) && !clashes {
            return;
        }
        let mut stem = old.replace(|character| !in_name(character), "_");
        if is_reserved(&stem) {
            stem.insert(0, '_');
        }
        let suffix = self.next_suffix.entry(stem.clone()).or_insert(2);
        let mut new = stem.clone();
        while self.given.contains(&new) || has_node(self.net, &new) {
            new = format!("{stem}_{suffix}");
            *suffix += 1;
        }
        self.given.insert(new.clone());
        self.renamings.push(Renaming {
            subject,
            old: old.to_owned(),
            new,
        });
    }

    fn label(&mut self, subject: Subject, label: Option<&str>) {
        let is_barred = |character| !(self.abilities.in_label)(character);
        if let Some(old) = label.filter(|label| label.contains(is_barred)) {
            self.renamings.push(Renaming {
                subject,
                old: old.to_owned(),
                new: old.replace(is_barred, "_"),
            });
        }
    }
}

pub(super) fn has_node(net: &Net, name: &str) -> bool {
    net.find_place(name).is_some() || net.find_transition(name).is_some()
}
