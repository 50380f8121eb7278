//! Solving a guard for one variable, when some others are bound.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::{Operation, Order, Turn, Value};
use crate::base::Meter;

/// A set of positions, as ascending stretches that are not empty and do not overlap.
pub(super) type Stretches = SmallVec<[Range<i64>; 4]>;

pub(super) fn count(set: &Stretches) -> u64 {
    set.iter()
        .map(|stretch| (stretch.end - stretch.start) as u64)
        .sum()
}

fn united(mut set: Stretches) -> Stretches {
    set.retain(|stretch| !stretch.is_empty());
    set.sort_unstable_by_key(|stretch| stretch.start);
    set.dedup_by(|later, kept| {
        let touch = later.start <= kept.end;
        if touch {
            kept.end = kept.end.max(later.end);
        }
        touch
    });
    set
}

fn intersection(first: &Stretches, second: &Stretches) -> Stretches {
    let (mut both, mut i, mut j) = (Stretches::new(), 0, 0);
    while let (Some(a), Some(b)) = (first.get(i), second.get(j)) {
        both.extend(
            Some(a.start.max(b.start)..a.end.min(b.end)).filter(|common| !common.is_empty()),
        );
        if a.end < b.end { i += 1 } else { j += 1 }
    }
    both
}

/// A variable to solve for.
pub(super) struct Unknown<'a> {
    pub(super) slot: usize,
    pub(super) size: i64,
    /// By variable.
    pub(super) bound: &'a [bool],
}

impl Unknown<'_> {
    fn is_known(&self, value: &Value) -> bool {
        !value.has_variable(&mut |slot| !self.bound[slot])
    }

    /// How `value` comes from the unknown, if that can be undone: by a turn, and then an addition.
    fn within(&self, value: &Value) -> Option<(Turn, i64)> {
        let (inner, offset) = match value {
            Value::Arithmetic(Operation::Add, sides) if let Value::Constant(offset) = sides[1] => {
                offset.checked_add(self.size - 1)?;
                (&sides[0], offset)
            }
            _ => (value, 0),
        };
        let (slot, turn) = inner.as_turned_variable()?;
        (slot == self.slot).then_some((turn, offset))
    }

    /// The side of a comparison that holds the unknown, if the other side is known.
    fn side(&self, sides: &[Value; 2]) -> Option<(usize, Turn, i64)> {
        (0..2).find_map(|side| {
            let (turn, offset) = self.within(&sides[side])?;
            self.is_known(&sides[1 - side])
                .then_some((side, turn, offset))
        })
    }

    /// Whether `condition` leaves the unknown only values that it spells out.
    pub(super) fn is_fixed_by(&self, condition: &Value) -> bool {
        match condition {
            Value::Compare(Order::Equal, sides) => self.side(sides).is_some(),
            Value::All(parts) => parts.iter().any(|part| self.is_fixed_by(part)),
            Value::Any(parts) => parts.iter().all(|part| self.is_fixed_by(part)),
            _ => false,
        }
    }

    /// Whether `condition` holds for every one of its [`Self::candidates`].
    pub(super) fn is_solved_in(&self, condition: &Value) -> bool {
        match condition {
            Value::All(parts) | Value::Any(parts) => {
                parts.iter().all(|part| self.is_solved_in(part))
            }
            _ if condition.can_fail() => false,
            Value::Compare(_, sides) if self.side(sides).is_some() => true,
            _ => self.is_known(condition),
        }
    }

    /// A set with every value of the unknown for which all of `conditions` can hold.
    pub(super) fn candidates<'v>(
        &self,
        conditions: impl IntoIterator<Item = &'v Value>,
        binding: &[u64],
        meter: &Meter,
    ) -> Stretches {
        let mut set: Stretches = smallvec![0..self.size];
        for condition in conditions {
            set = intersection(&set, &self.solve(condition, binding, meter));
            if set.is_empty() {
                break;
            }
        }
        set
    }

    fn solve(&self, condition: &Value, binding: &[u64], meter: &Meter) -> Stretches {
        // A stop shows again at the caller's next step.
        let _ = meter.tick();
        match condition {
            Value::All(parts) => self.candidates(parts, binding, meter),
            Value::Any(parts) => united(
                parts
                    .iter()
                    .flat_map(|part| self.solve(part, binding, meter))
                    .collect(),
            ),
            Value::Compare(order, sides)
                if let Some((side, turn, offset)) = self.side(sides)
                    && let Ok(other) = sides[1 - side].evaluate(binding, meter) =>
            {
                let other = i128::from(other) - i128::from(offset);
                let clamped = |position: i128| position.clamp(0, self.size.into()) as i64;
                let (at, past) = (clamped(other), clamped(other + 1));
                let set = match (order, side) {
                    (Order::Equal, _) => [at..past, 0..0],
                    (Order::Unequal, _) => [0..at, past..self.size],
                    (Order::Less, 0) => [0..at, 0..0],
                    (Order::AtMost, 0) => [0..past, 0..0],
                    (Order::Less, _) => [past..self.size, 0..0],
                    (Order::AtMost, _) => [at..self.size, 0..0],
                };
                let turned_back = set
                    .into_iter()
                    .filter(|stretch| !stretch.is_empty())
                    .flat_map(|stretch| {
                        let (start, length) = (
                            turn.inverse().apply(stretch.start),
                            stretch.end - stretch.start,
                        );
                        let before_end = length.min(self.size - start);
                        [start..start + before_end, 0..length - before_end]
                    });
                united(turned_back.collect())
            }
            _ if self.is_known(condition)
                && matches!(condition.evaluate(binding, meter), Ok(0)) =>
            {
                Stretches::new()
            }
            _ => smallvec![0..self.size],
        }
    }
}
