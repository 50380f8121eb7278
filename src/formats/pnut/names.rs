//! Indexed names, and the places and sets that mentioning them creates.

use std::collections::BTreeMap;
use std::ops::Range;

use dashu_ratio::RBig;
use foldhash::{HashMap, HashSet};

use super::constants::Constants;
use super::syntax::Name;
use crate::PlaceId;
use crate::base::expr::{Fault, Parsed, Quantity, SyntaxError};
use crate::net::{NetBuilder, Scope};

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
    /// The places that only rates have mentioned so far.
    only_counted: BTreeMap<PlaceId, Range<usize>>,
}

/// What the names in a transition's rate stand for.
pub(super) struct RateScope<'a, 'b> {
    pub(super) places: &'a mut Places,
    pub(super) builder: &'a mut NetBuilder,
    pub(super) constants: &'a Constants<'b>,
}

impl Scope for RateScope<'_, '_> {
    fn constant(&self, name: &str) -> Result<RBig, Fault> {
        self.constants.exact_named(name)
    }

    fn natural(&self, quantity: &Quantity<'_>, what: &str) -> Parsed<u64> {
        self.constants.natural(quantity, what)
    }

    fn place(&mut self, name: &Name<'_>) -> Parsed<PlaceId> {
        let spelled = Spelled::of(name, self.constants)?;
        if let Some(place) = self.builder.find_place(&spelled.name) {
            return Ok(place);
        }
        let place = self.places.mention(self.builder, name, self.constants)?;
        self.places.only_counted.insert(place, name.span.clone());
        Ok(place)
    }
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
        self.only_counted.remove(&place);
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

    /// Refuses a place that nothing but a rate mentions, as its name is likely a slip.
    pub(super) fn check_counted(&self) -> Parsed<()> {
        self.only_counted.values().next().map_or(Ok(()), |span| {
            let message = "no arc, marking or declaration names this place";
            Err(SyntaxError::new(span.clone(), message))
        })
    }

    pub(super) fn name_sets(&self, builder: &mut NetBuilder) {
        for (name, places) in &self.sets {
            builder.place_group(name, places);
        }
    }
}
