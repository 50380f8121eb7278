//! Indexed names, and the places and sets that mentioning them creates.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::constants::Constants;
use super::syntax::Name;
use crate::PlaceId;
use crate::base::expr::{Parsed, Quantity, SyntaxError};
use crate::net::NetBuilder;

/// A name with its indexes evaluated.
pub(super) struct Spelled {
    /// `p12`
    pub(super) name: String,
    /// `p[1][2]`, or nothing for a name without an index.
    written: String,
    /// The set that it belongs to, `p`.
    family: String,
    indexes: Vec<u64>,
}

impl Spelled {
    fn new<'a>(stem: &str, parts: impl Iterator<Item = (u64, &'a str)>) -> Self {
        let mut spelled = Self {
            name: stem.to_owned(),
            written: String::new(),
            family: String::new(),
            indexes: Vec::new(),
        };
        for (index, suffix) in parts {
            if spelled.indexes.is_empty() {
                (spelled.written, spelled.family) = (stem.to_owned(), stem.to_owned());
            }
            let digits = index.to_string();
            spelled.name.extend([&digits, suffix]);
            spelled.written.extend(["[", &digits, "]", suffix]);
            spelled.family.push_str(suffix.trim_end_matches('_'));
            spelled.indexes.push(index);
        }
        spelled
    }

    pub(super) fn of(name: &Name<'_>, constants: &Constants<'_>) -> Parsed<Self> {
        let evaluate = |(index, suffix): &(Quantity<'_>, _)| {
            Ok((constants.natural(index, "an index")?, *suffix))
        };
        let parts: Vec<(u64, &str)> = name.indexes.iter().map(evaluate).collect::<Parsed<_>>()?;
        Ok(Self::new(&name.stem, parts.into_iter()))
    }
}

#[derive(Default)]
pub(super) struct Places {
    /// For each place, how it was first written with indexes.
    written: Vec<Box<str>>,
    /// For each place, where it was last mentioned.
    pub(super) mentions: Vec<Range<usize>>,
    lengths: HashMap<String, Vec<u64>>,
    sets: Vec<(String, Vec<PlaceId>)>,
    set_positions: HashMap<String, usize>,
    members: HashSet<(usize, PlaceId)>,
}

impl Places {
    pub(super) fn mention(
        &mut self,
        builder: &mut NetBuilder,
        name: &Name<'_>,
        constants: &Constants<'_>,
    ) -> Parsed<PlaceId> {
        let spelled = Spelled::of(name, constants)?;
        if let Some(lengths) = self
            .lengths
            .get(&spelled.family)
            .filter(|_| !spelled.indexes.is_empty())
        {
            let within = spelled
                .indexes
                .iter()
                .zip(lengths)
                .all(|(index, length)| index < length);
            if !within || lengths.len() != spelled.indexes.len() {
                let lengths: Vec<_> = lengths.iter().map(u64::to_string).collect();
                let (written, array) = (&spelled.written, &spelled.family);
                let message = format!(
                    "`{written}` is out of range for `array {array}({})`",
                    lengths.join(", ")
                );
                return Err(SyntaxError::new(name.span.clone(), message));
            }
        }
        self.find_or_add(builder, &spelled, &name.span)
    }

    fn find_or_add(
        &mut self,
        builder: &mut NetBuilder,
        spelled: &Spelled,
        span: &Range<usize>,
    ) -> Parsed<PlaceId> {
        let place = builder.find_place(&spelled.name).unwrap_or_else(|| {
            self.written.push("".into());
            self.mentions.push(0..0);
            builder.place(&spelled.name, 0)
        });
        self.mentions[place.index()] = span.clone();
        let first = &mut self.written[place.index()];
        if spelled.indexes.is_empty() || **first == spelled.written {
            return Ok(place);
        }
        if !first.is_empty() {
            let Spelled { name, written, .. } = spelled;
            let message = format!(
                "`{written}` and `{first}` both spell `{name}`: separate the indexes, as in `p[i]_[j]`"
            );
            return Err(SyntaxError::new(span.clone(), message));
        }
        *first = spelled.written.as_str().into();
        self.add_to_set(&spelled.family, &[place]);
        Ok(place)
    }

    /// Declares an array, and gives its number of elements, which [`Self::element`] then adds.
    pub(super) fn declare_array(&mut self, name: &Name<'_>, lengths: &[u64]) -> Parsed<u64> {
        let known = self
            .lengths
            .entry(name.stem.to_string())
            .or_insert_with(|| lengths.to_vec());
        if known != lengths {
            let message = format!("the array `{}` was declared with another length", name.stem);
            return Err(SyntaxError::new(name.span.clone(), message));
        }
        self.add_to_set(&name.stem, &[]);
        Ok(lengths
            .iter()
            .fold(1, |count, &length| count.saturating_mul(length)))
    }

    pub(super) fn element(
        &mut self,
        builder: &mut NetBuilder,
        name: &Name<'_>,
        lengths: &[u64],
        mut position: u64,
    ) -> Parsed<PlaceId> {
        let mut indexes = lengths.to_vec();
        for index in indexes.iter_mut().rev() {
            (position, *index) = (position / *index, position % *index);
        }
        let spelled = Spelled::new(&name.stem, indexes.into_iter().map(|index| (index, "")));
        self.find_or_add(builder, &spelled, &name.span)
    }

    pub(super) fn add_to_set(&mut self, name: &str, places: &[PlaceId]) {
        let position = self.set_positions.get(name).copied().unwrap_or_else(|| {
            self.set_positions.insert(name.to_owned(), self.sets.len());
            self.sets.push((name.to_owned(), Vec::new()));
            self.sets.len() - 1
        });
        let new = places
            .iter()
            .filter(|&&place| self.members.insert((position, place)));
        self.sets[position].1.extend(new);
    }

    pub(super) fn name_sets(&self, builder: &mut NetBuilder) {
        for (name, places) in &self.sets {
            builder.place_group(name, places);
        }
    }
}
