//! The sets that colours come from.
//!
//! A sort is kept flat, as its columns: a product has those of its factors, and `dot` has none. A
//! colour is then a row with one position for each column, however many colours the sort has.

use std::fmt::Write;
use std::sync::Arc;

use dashu_int::UBig;

pub(crate) type Sort = Vec<Arc<Column>>;

/// A sort that is no product.
#[derive(Debug)]
pub(crate) struct Column {
    pub(crate) name: String,
    /// At least 1.
    pub(crate) size: i64,
    pub(crate) members: Members,
}

#[derive(Debug)]
pub(crate) enum Members {
    /// The integers from this one on.
    From(i64),
    Listed {
        names: Vec<String>,
        cyclic: bool,
    },
}

impl Column {
    pub(crate) fn listed(name: &str, names: Vec<String>, cyclic: bool) -> Arc<Self> {
        Arc::new(Self {
            name: name.to_owned(),
            size: names.len() as i64,
            members: Members::Listed { names, cyclic },
        })
    }

    /// The first integer of a range.
    pub(crate) fn start(&self) -> Option<i64> {
        match self.members {
            Members::From(start) => Some(start),
            Members::Listed { .. } => None,
        }
    }

    /// The position of `number` in a range.
    pub(crate) fn position_of(&self, number: i64) -> Option<i64> {
        let position = number.checked_sub(self.start()?)?;
        (0..self.size).contains(&position).then_some(position)
    }

    pub(super) fn find(&self, name: &str) -> Option<u64> {
        match &self.members {
            Members::From(_) => self.position_of(name.parse().ok()?).map(|at| at as u64),
            Members::Listed { names, .. } => {
                let position = names.iter().position(|listed| listed == name)?;
                Some(position as u64)
            }
        }
    }

    pub(super) fn write(&self, position: u64, text: &mut String) {
        match &self.members {
            Members::From(start) => _ = write!(text, "{}", start + position as i64),
            Members::Listed { names, .. } => text.push_str(&names[position as usize]),
        }
    }
}

/// Ranges are the same if their ends are. Each enumeration is a sort of its own.
impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        let same_start = self.start().is_some() && self.start() == other.start();
        std::ptr::eq(self, other) || same_start && self.size == other.size
    }
}

pub(super) fn colour_count(sort: &[Arc<Column>]) -> UBig {
    sort.iter()
        .map(|column| UBig::from(column.size as u64))
        .product()
}

/// Appends `a,b,c`.
pub(super) fn write_colour(sort: &[Arc<Column>], colour: &[u64], text: &mut String) {
    for (index, (column, &position)) in sort.iter().zip(colour).enumerate() {
        if index > 0 {
            text.push(',');
        }
        column.write(position, text);
    }
}
