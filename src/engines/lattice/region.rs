//! Sets of markings that are given by a range for each place.

/// As an upper end, no limit.
pub(super) const ANY: i64 = i64::MAX;

/// A place or another variable, with the least and the most that it may be.
pub(super) type Range = (usize, i64, i64);

/// By place, the least and the most tokens.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Region(pub(super) Vec<(i64, i64)>);

impl Region {
    pub(super) fn everything(places: usize) -> Self {
        Self(vec![(0, ANY); places])
    }

    pub(super) fn at_least(least: &[i64]) -> Self {
        Self(least.iter().map(|&least| (least, ANY)).collect())
    }

    pub(super) fn contains(&self, marking: &[i64]) -> bool {
        let mut pairs = self.0.iter().zip(marking);
        pairs.all(|(&(least, most), tokens)| (least..=most).contains(tokens))
    }

    /// The markings that `change` takes into the region, and some that it would make negative.
    pub(super) fn less(&self, change: &[i64]) -> Self {
        let shift = |(&(least, most), change): (&(i64, i64), &i64)| {
            let least = if least == 0 {
                0
            } else {
                (least - change).max(0)
            };
            (least, if most == ANY { ANY } else { most - change })
        };
        Self(self.0.iter().zip(change).map(shift).collect())
    }

    /// The markings in both, unless there are none.
    pub(super) fn meet(&self, other: &Self) -> Option<Self> {
        let both = |(one, other): (&(i64, i64), &(i64, i64))| {
            Some((one.0.max(other.0), one.1.min(other.1))).filter(|(least, most)| least <= most)
        };
        let ranges = self.0.iter().zip(&other.0).map(both);
        ranges.collect::<Option<_>>().map(Self)
    }

    /// The ranges that not all of `outer` keeps to.
    pub(super) fn ranges_within<'a>(&'a self, outer: &'a Self) -> impl Iterator<Item = Range> {
        let ranges = self.0.iter().zip(&outer.0).enumerate();
        ranges
            .filter(|(_, (own, outer))| own.0 > outer.0 || own.1 < outer.1)
            .map(|(place, (own, _))| (place, own.0, own.1))
    }

    /// The ranges that leave something out.
    pub(super) fn ranges(&self) -> Vec<Range> {
        let everything = Self::everything(self.0.len());
        self.ranges_within(&everything).collect()
    }

    pub(super) fn includes(&self, other: &Self) -> bool {
        self.ranges_within(other).next().is_none()
    }

    /// The ways to be outside, which overlap.
    pub(super) fn exits(&self) -> Vec<Vec<Range>> {
        let sides = |(place, least, most): Range| {
            let below = (least > 0).then(|| vec![(place, 0, least - 1)]);
            below
                .into_iter()
                .chain((most < ANY).then(|| vec![(place, most + 1, ANY)]))
        };
        self.ranges().into_iter().flat_map(sides).collect()
    }
}
