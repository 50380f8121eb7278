//! The value of a term under a binding.

use std::cmp::Ordering;

use super::{Bag, Operation, Value};
use crate::base::{Meter, Stop};
use crate::net::MAX_TOKENS;
use crate::{Error, Result};

/// Colours of one sort, or bindings of one transition, one after another.
#[derive(Clone, Debug, Default)]
pub(super) struct Rows {
    width: usize,
    len: usize,
    cells: Vec<u64>,
}

impl Rows {
    pub(super) fn new(width: usize) -> Self {
        Self {
            width,
            ..Self::default()
        }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn get(&self, row: usize) -> &[u64] {
        &self.cells[row * self.width..][..self.width]
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[u64]> {
        (0..self.len).map(|row| self.get(row))
    }

    #[inline]
    pub(super) fn push(&mut self, row: &[u64], meter: &Meter) -> Result<(), Stop> {
        meter.reserve(&mut self.cells, row.len())?;
        self.cells.extend_from_slice(row);
        self.len += 1;
        Ok(())
    }

    /// The position of `wanted` among rows that are sorted.
    pub(super) fn search(&self, wanted: &[u64]) -> Option<usize> {
        let (mut low, mut high) = (0, self.len);
        while low < high {
            let middle = low.midpoint(high);
            match self.get(middle).cmp(wanted) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Some(middle),
                Ordering::Greater => high = middle,
            }
        }
        None
    }

    /// The positions of the rows, in ascending order of the rows.
    pub(super) fn order(&self, meter: &Meter) -> Result<Vec<u32>, Stop> {
        // Rows mostly fit one word, which spares the sort a cache miss for each comparison.
        let bits = self
            .cells
            .iter()
            .max()
            .map_or(0, |most| u64::BITS - most.leading_zeros());
        let packed = self.width.min((63 / bits.max(1)) as usize);
        let mut keyed = Vec::new();
        meter.reserve(&mut keyed, self.len)?;
        keyed.extend(self.iter().zip(0u32..).map(|(row, position)| {
            (
                row[..packed].iter().fold(0, |key, cell| key << bits | cell),
                position,
            )
        }));
        keyed.sort_unstable_by(|a, b| {
            a.0.cmp(&b.0)
                .then_with(|| self.get(a.1 as usize).cmp(self.get(b.1 as usize)))
        });
        meter.spend(self.len)?;
        let order = keyed.iter().map(|&(_, position)| position).collect();
        meter.free(keyed);
        Ok(order)
    }

    pub(super) fn free(self, meter: &Meter) {
        meter.free(self.cells);
    }
}

/// An evaluated multiset. A colour can occur more than once, and no count is 0.
#[derive(Default)]
pub(super) struct Tokens {
    colours: Rows,
    counts: Vec<u64>,
}

pub(super) fn too_many_tokens() -> Error {
    Error::overflow(format!("a count of tokens is past {MAX_TOKENS}"))
}

pub(super) fn checked(count: Option<u64>) -> Result<u64> {
    count
        .filter(|&count| count <= MAX_TOKENS)
        .ok_or_else(too_many_tokens)
}

impl Tokens {
    /// Replaces these tokens by the value of `bag`, whose colours have `width` columns.
    #[inline]
    pub(super) fn evaluate(
        &mut self,
        bag: &Bag,
        width: usize,
        binding: &[u64],
        meter: &Meter,
    ) -> Result<()> {
        (self.colours.width, self.colours.len) = (width, 0);
        self.colours.cells.clear();
        self.counts.clear();
        self.add(bag, 1, binding, meter)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&[u64], u64)> {
        self.colours.iter().zip(self.counts.iter().copied())
    }

    /// Calls `use_them` on the value of `bag`, which is then freed.
    pub(super) fn with<T>(
        bag: &Bag,
        width: usize,
        binding: &[u64],
        meter: &Meter,
        use_them: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut tokens = Self::default();
        let result = tokens
            .evaluate(bag, width, binding, meter)
            .and_then(|()| use_them(&mut tokens));
        tokens.free(meter);
        result
    }

    fn free(self, meter: &Meter) {
        self.colours.free(meter);
        meter.free(self.counts);
    }

    fn push(&mut self, colour: &[u64], count: u64, meter: &Meter) -> Result<(), Stop> {
        meter.tick()?;
        self.colours.push(colour, meter)?;
        meter.push(&mut self.counts, count)
    }

    fn add(&mut self, bag: &Bag, times: u64, binding: &[u64], meter: &Meter) -> Result<()> {
        match bag {
            Bag::Token(colour) => {
                meter.tick()?;
                meter.reserve(&mut self.colours.cells, colour.len())?;
                for value in colour {
                    self.colours
                        .cells
                        .push(value.evaluate(binding, meter)? as u64);
                }
                self.colours.len += 1;
                meter.push(&mut self.counts, times)?;
            }
            Bag::Sum(parts) => {
                for part in parts {
                    self.add(part, times, binding, meter)?;
                }
            }
            Bag::Scaled(factor, bag) => match factor.evaluate(binding, meter)? {
                ..0 => return Err(Error::invalid("a count of tokens is negative")),
                0 => {}
                factor => self.add(
                    bag,
                    checked(times.checked_mul(factor as u64))?,
                    binding,
                    meter,
                )?,
            },
            &Bag::Every(size) => {
                self.expect(bag, meter)?;
                (0..size as u64).try_for_each(|position| self.push(&[position], times, meter))?;
            }
            Bag::Product(factors) => {
                self.expect(bag, meter)?;
                self.add_product(factors, times, binding, meter)?;
            }
            Bag::Difference(sides) => {
                let width = self.colours.width;
                Self::with(&sides[0], width, binding, meter, |whole| {
                    whole.gather(meter)?;
                    Self::with(&sides[1], width, binding, meter, |taken| {
                        for (colour, count) in taken.iter() {
                            if let Some(row) = whole.colours.search(colour) {
                                whole.counts[row] = whole.counts[row].saturating_sub(count);
                            }
                        }
                        Ok(())
                    })?;
                    for (colour, count) in whole.iter().filter(|&(_, count)| count > 0) {
                        self.push(colour, checked(count.checked_mul(times))?, meter)?;
                    }
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    /// Stops at once if the colours of `bag` could not all be listed.
    fn expect(&self, bag: &Bag, meter: &Meter) -> Result<(), Stop> {
        let bytes = size_of::<u64>() * (self.colours.width + 1);
        super::Room::for_nodes(bytes, meter).admit(bag.extent())
    }

    fn add_product(
        &mut self,
        factors: &[(usize, Bag)],
        times: u64,
        binding: &[u64],
        meter: &Meter,
    ) -> Result<()> {
        let (mut product, mut joined) = (Self::default(), Vec::new());
        product.push(&[], times, meter)?;
        for (width, factor) in factors {
            let mut wider = Self {
                colours: Rows::new(product.colours.width + width),
                counts: Vec::new(),
            };
            Self::with(factor, *width, binding, meter, |factor| {
                for (front, count) in product.iter() {
                    for (back, more) in factor.iter() {
                        joined.clear();
                        joined.extend(front.iter().chain(back));
                        wider.push(&joined, checked(count.checked_mul(more))?, meter)?;
                    }
                }
                Ok(())
            })?;
            std::mem::replace(&mut product, wider).free(meter);
        }
        product
            .iter()
            .try_for_each(|(colour, count)| self.push(colour, count, meter))?;
        product.free(meter);
        Ok(())
    }

    /// Sorts the colours, and adds up the counts of each.
    pub(super) fn gather(&mut self, meter: &Meter) -> Result<()> {
        if self.colours.iter().is_sorted_by(|a, b| a < b) {
            return Ok(());
        }
        let mut gathered = Self {
            colours: Rows::new(self.colours.width),
            counts: Vec::new(),
        };
        let colour = |row: u32| self.colours.get(row as usize);
        for same in self
            .colours
            .order(meter)?
            .chunk_by(|&a, &b| colour(a) == colour(b))
        {
            let total = same
                .iter()
                .try_fold(0u64, |sum, &row| sum.checked_add(self.counts[row as usize]));
            gathered.push(colour(same[0]), checked(total)?, meter)?;
        }
        std::mem::replace(self, gathered).free(meter);
        Ok(())
    }

    /// The number of tokens whose colour passes `test`.
    pub(super) fn total(&self, test: impl Fn(&[u64]) -> bool) -> Result<u64> {
        let mut counted = self.iter().filter(|(colour, _)| test(colour));
        checked(counted.try_fold(0u64, |sum, (_, count)| sum.checked_add(count)))
    }
}

impl Bag {
    /// The most colours that evaluating lists.
    pub(super) fn extent(&self) -> u64 {
        match self {
            Self::Token(_) => 1,
            &Self::Every(size) => size as u64,
            Self::Product(factors) => factors
                .iter()
                .map(|(_, bag)| bag.extent())
                .fold(1, u64::saturating_mul),
            Self::Sum(parts) => parts.iter().map(Self::extent).fold(0, u64::saturating_add),
            Self::Scaled(_, bag) => bag.extent(),
            Self::Difference(sides) => sides[0].extent().max(sides[1].extent()),
        }
    }
}

/// Whether any of `parts` has the truth value `wanted`. A part without a value is an error only if
/// no other settles the matter, so that their order does not count.
pub(super) fn any_is<'a>(
    wanted: bool,
    parts: impl IntoIterator<Item = &'a Value>,
    binding: &[u64],
    meter: &Meter,
) -> Result<bool> {
    let mut result = Ok(false);
    for part in parts {
        meter.tick()?;
        match part.evaluate(binding, meter) {
            Ok(value) if (value != 0) == wanted => return Ok(true),
            Ok(_) => {}
            Err(error) => result = Err(error),
        }
    }
    result
}

impl Value {
    #[inline]
    pub(super) fn evaluate(&self, binding: &[u64], meter: &Meter) -> Result<i64> {
        match *self {
            Self::Constant(value) => Ok(value),
            Self::Variable(slot) => Ok(binding[slot] as i64),
            _ => self.compute(binding, meter),
        }
    }

    fn compute(&self, binding: &[u64], meter: &Meter) -> Result<i64> {
        let value = |term: &Self| term.evaluate(binding, meter);
        Ok(match self {
            Self::Constant(_) | Self::Variable(_) => value(self)?,
            Self::Turned(inner, turn) => turn.apply(value(inner)?),
            Self::Mapped(inner, stairs) => stairs.at(value(inner)?),
            Self::Compare(order, sides) => order.holds(value(&sides[0])?, value(&sides[1])?).into(),
            Self::All(parts) => (!any_is(false, parts, binding, meter)?).into(),
            Self::Any(parts) => any_is(true, parts, binding, meter)?.into(),
            Self::Arithmetic(operation, sides) => {
                let (left, right) = (value(&sides[0])?, value(&sides[1])?);
                operation
                    .apply(left, right)
                    .ok_or_else(|| match operation {
                        Operation::Divide | Operation::Modulo if right == 0 => {
                            Error::invalid("a term divides by zero")
                        }
                        _ => Error::overflow("an integer does not fit in 64 bits"),
                    })?
            }
            Self::Cardinality(width, bag) => {
                Tokens::with(bag, *width, binding, meter, |tokens| tokens.total(|_| true))? as i64
            }
            Self::Multiplicity(bag, colour) => {
                let wanted = colour
                    .iter()
                    .map(|term| Ok(value(term)? as u64))
                    .collect::<Result<Vec<_>>>()?;
                Tokens::with(bag, wanted.len(), binding, meter, |tokens| {
                    tokens.total(|colour| colour == wanted)
                })? as i64
            }
        })
    }
}
