//! Boxes of states, which everything else here is made of.

use crate::Result;
use crate::base::id::define_id;
use crate::base::{Meter, Stop};
use crate::net::{MAX_TOKENS, OMEGA};

define_id! {
    /// A variable of a counter machine, and its position in a state.
    VariableId
}

/// The values that a [`Region`] allows one variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bound {
    pub(crate) variable: VariableId,
    pub(crate) low: u64,
    /// [`OMEGA`] if there is no upper limit.
    pub(crate) high: u64,
}

impl Bound {
    /// The values from `at_least` to `at_most`, or upwards without end.
    pub fn new(variable: VariableId, at_least: u64, at_most: Option<u64>) -> Self {
        Self {
            variable,
            low: at_least,
            high: at_most.unwrap_or(OMEGA),
        }
    }

    /// The variable that is bounded.
    pub fn variable(&self) -> VariableId {
        self.variable
    }

    /// The least value allowed.
    pub fn at_least(&self) -> u64 {
        self.low
    }

    /// The greatest value allowed, if there is one.
    pub fn at_most(&self) -> Option<u64> {
        (self.high != OMEGA).then_some(self.high)
    }

    pub(crate) fn free(variable: VariableId) -> Self {
        Self::new(variable, 0, None)
    }

    pub(crate) fn is_free(&self) -> bool {
        self.low == 0 && self.high == OMEGA
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.low > self.high
    }

    #[inline]
    pub(crate) fn allows(&self, value: u64) -> bool {
        self.low <= value && value <= self.high
    }

    #[inline]
    pub(crate) fn includes(&self, other: &Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    #[inline]
    pub(crate) fn meet(&self, other: &Self) -> Self {
        Self {
            low: self.low.max(other.low),
            high: self.high.min(other.high),
            ..*self
        }
    }
}

/// A box of states: an interval for each of some variables. The other variables are free.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[must_use]
pub struct Region {
    /// Sorted by variable, with no variable twice and no free bound.
    bounds: Vec<Bound>,
}

impl Region {
    /// The region of all states.
    pub fn new() -> Self {
        Self::default()
    }

    /// The region of one state.
    pub fn point(state: &[u64]) -> Self {
        let exactly = |(index, &value)| Bound::new(VariableId::new(index), value, Some(value));
        state.iter().enumerate().map(exactly).collect()
    }

    /// The part where `variable >= value`.
    pub fn at_least(self, variable: VariableId, value: u64) -> Self {
        self.with(Bound::new(variable, value, None))
    }

    /// The part where `variable <= value`.
    pub fn at_most(self, variable: VariableId, value: u64) -> Self {
        self.with(Bound::new(variable, 0, Some(value)))
    }

    /// The part where `variable == value`.
    pub fn exactly(self, variable: VariableId, value: u64) -> Self {
        self.with(Bound::new(variable, value, Some(value)))
    }

    /// The part that `bound` allows.
    pub fn with(mut self, bound: Bound) -> Self {
        self.restrict(bound);
        self
    }

    /// The bounds, sorted by variable. A free variable has none.
    #[inline]
    pub fn bounds(&self) -> &[Bound] {
        &self.bounds
    }

    /// The values that the region allows `variable`.
    #[inline]
    pub fn bound(&self, variable: VariableId) -> Bound {
        self.position(variable)
            .map_or(Bound::free(variable), |at| self.bounds[at])
    }

    /// Whether the region holds no state.
    pub fn is_empty(&self) -> bool {
        self.bounds.iter().any(Bound::is_empty)
    }

    /// Whether the region holds `state`, in which a missing variable counts as 0.
    pub fn contains(&self, state: &[u64]) -> bool {
        let value = |bound: &Bound| state.get(bound.variable.index()).copied().unwrap_or(0);
        self.bounds.iter().all(|bound| bound.allows(value(bound)))
    }

    /// Whether the region holds all of `other`, which must not be empty.
    pub fn includes(&self, other: &Self) -> bool {
        self.bounds
            .iter()
            .all(|bound| bound.includes(&other.bound(bound.variable)))
    }

    /// The states that both regions hold, unless there are none.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        self.meets(other)
            .then(|| {
                self.bounds
                    .iter()
                    .chain(&other.bounds)
                    .copied()
                    .collect::<Self>()
            })
            .filter(|both| !both.is_empty())
    }

    /// Whether two regions that are not empty share a state.
    pub(crate) fn meets(&self, other: &Self) -> bool {
        let (short, long) = if self.bounds.len() <= other.bounds.len() {
            (self, other)
        } else {
            (other, self)
        };
        short
            .bounds
            .iter()
            .all(|bound| !bound.meet(&long.bound(bound.variable)).is_empty())
    }

    /// Narrows the region to `bound`, and tells whether the variable has a value left.
    #[inline]
    pub(crate) fn restrict(&mut self, bound: Bound) -> bool {
        match self.position(bound.variable) {
            Ok(at) => {
                self.bounds[at] = self.bounds[at].meet(&bound);
                return !self.bounds[at].is_empty();
            }
            Err(at) if !bound.is_free() => self.bounds.insert(at, bound),
            Err(_) => {}
        }
        !bound.is_empty()
    }

    /// Replaces what the region says of the bound's variable.
    pub(crate) fn replace(&mut self, bound: Bound) {
        if let Ok(at) = self.position(bound.variable) {
            self.bounds.remove(at);
        }
        self.restrict(bound);
    }

    /// The states with a token for each entry of `tokens`.
    pub(crate) fn covering(tokens: &[VariableId]) -> Self {
        let counts = super::rule::merged(tokens.iter().map(|&variable| (variable, 1)));
        counts
            .into_iter()
            .map(|(variable, count)| Bound::new(variable, count, None))
            .collect()
    }

    /// Drops the upper bounds, unless the region is empty.
    pub(crate) fn close_upwards(&mut self) {
        if !self.is_empty() {
            *self = self
                .bounds
                .iter()
                .map(|&bound| Bound {
                    high: OMEGA,
                    ..bound
                })
                .collect();
        }
    }

    pub(crate) fn is_upward_closed(&self) -> bool {
        self.bounds.iter().all(|bound| bound.high == OMEGA)
    }

    /// The least state of a machine with that many `variables`.
    pub(crate) fn corner(&self, variables: usize) -> Vec<u64> {
        (0..variables)
            .map(|index| self.bound(VariableId::new(index)).low)
            .collect()
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>() + self.bounds.capacity() * size_of::<Bound>()
    }

    pub(crate) fn with_capacity(bounds: usize) -> Self {
        Self {
            bounds: Vec::with_capacity(bounds),
        }
    }

    #[inline]
    fn position(&self, variable: VariableId) -> Result<usize, usize> {
        self.bounds
            .binary_search_by_key(&variable, |bound| bound.variable)
    }
}

impl FromIterator<Bound> for Region {
    fn from_iter<I: IntoIterator<Item = Bound>>(bounds: I) -> Self {
        let mut bounds: Vec<Bound> = bounds
            .into_iter()
            .filter(|bound| !bound.is_free())
            .collect();
        bounds.sort_by_key(|bound| bound.variable);
        bounds.dedup_by(|next, kept| {
            let same = next.variable == kept.variable;
            if same {
                *kept = kept.meet(next);
            }
            same
        });
        Self { bounds }
    }
}

/// Adds to a short-lived list of regions, which must fit in the budget but is not charged to it.
pub(crate) fn gather(list: &mut Vec<Region>, region: Region, meter: &Meter) -> Result<()> {
    meter.spend(1 + region.bounds.len())?;
    if list.len() % 256 == 255 {
        let bytes = 2 * list.len() * region.bytes();
        meter.expect(bytes)?;
    }
    list.try_reserve(1).map_err(|_| Stop::Memory)?;
    list.push(region);
    Ok(())
}

/// The constraint `low <= sum <= high` on a sum with positive weights.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SumRange<'a> {
    pub(crate) terms: &'a [(VariableId, u64)],
    pub(crate) low: i128,
    pub(crate) high: Option<i128>,
}

impl SumRange<'_> {
    /// Narrows `region` to a sum of at most one term, and tells whether anything is left.
    #[inline]
    pub(crate) fn restrict(&self, region: &mut Region) -> Result<bool> {
        if self.high.is_some_and(|high| high < 0) {
            return Ok(false);
        }
        let Some(&(variable, weight)) = self.terms.first() else {
            return Ok(self.low <= 0);
        };
        let divided = |value: u128, round: u64| {
            let value = if weight == 1 {
                value
            } else {
                (value + u128::from(round)) / u128::from(weight)
            };
            u64::try_from(value)
                .ok()
                .filter(|&value| value <= MAX_TOKENS)
                .ok_or_else(super::overflow)
        };
        let low = divided(self.low.max(0) as u128, weight - 1)?;
        let high = self.high.map(|high| divided(high as u128, 0)).transpose()?;
        Ok(region.restrict(Bound::new(variable, low, high)))
    }

    /// Adds to `parts` the boxes that make up the part of `region` where the constraint holds,
    /// but stops once there are `limit` of them.
    pub(crate) fn split(
        self,
        region: Region,
        parts: &mut Vec<Region>,
        limit: usize,
        meter: &Meter,
    ) -> Result<()> {
        let mut cases = vec![(region, self)];
        while let Some((mut region, sum)) = cases.pop().filter(|_| parts.len() < limit) {
            meter.spend(1 + sum.terms.len() + region.bounds.len())?;
            let weighed = |&(variable, weight): &(VariableId, u64)| {
                i128::from(weight) * i128::from(region.bound(variable).low)
            };
            let least: i128 = sum.terms.iter().map(weighed).sum();
            match sum.high {
                Some(high) if least > high => {}
                None if least >= sum.low => gather(parts, region, meter)?,
                _ if sum.terms.len() <= 1 => {
                    if sum.restrict(&mut region)? {
                        gather(parts, region, meter)?;
                    }
                }
                _ => {
                    // Either the first variable is above its least value, or the others make up the rest.
                    let used = weighed(&sum.terms[0]);
                    let Bound {
                        variable,
                        low,
                        high,
                    } = region.bound(sum.terms[0].0);
                    if low >= MAX_TOKENS {
                        return Err(super::overflow());
                    }
                    if low < high {
                        cases.push((region.clone().at_least(variable, low + 1), sum));
                    }
                    if sum.high.is_some() {
                        region = region.at_most(variable, low);
                    }
                    let rest = SumRange {
                        terms: &sum.terms[1..],
                        low: sum.low - used,
                        high: sum.high.map(|high| high - used),
                    };
                    cases.push((region, rest));
                }
            }
        }
        Ok(())
    }
}
