//! Sparse vectors of integers.

/// The entries that are not 0, sorted by position.
pub(crate) type SparseVector = Vec<(u32, i64)>;

/// `a * left + b * right`, unless it overflows.
pub(crate) fn combine(
    left: &[(u32, i64)],
    a: i64,
    right: &[(u32, i64)],
    b: i64,
) -> Option<SparseVector> {
    let mut sum = Vec::with_capacity(left.len() + right.len());
    let (mut left, mut right) = (left, right);
    while let (Some(&one), Some(&other)) = (left.first(), right.first()) {
        let position = one.0.min(other.0);
        let (in_left, in_right) = (one.0 == position, other.0 == position);
        let first = if in_left { one.1 } else { 0 };
        let second = if in_right { other.1 } else { 0 };
        let value = first.checked_mul(a)?.checked_add(second.checked_mul(b)?)?;
        if value != 0 {
            sum.push((position, value));
        }
        (left, right) = (
            &left[usize::from(in_left)..],
            &right[usize::from(in_right)..],
        );
    }
    for (rest, factor) in [(left, a), (right, b)] {
        for &(position, value) in rest.iter().filter(|_| factor != 0) {
            sum.push((position, value.checked_mul(factor)?));
        }
    }
    Some(sum)
}

/// The sum of `terms`, which may be in any order and share positions, unless it overflows.
pub(crate) fn collect(mut terms: Vec<(u32, i64)>) -> Option<SparseVector> {
    terms.sort_by_key(|term| term.0);
    let mut sum = Vec::new();
    for same in terms.chunk_by(|one, other| one.0 == other.0) {
        let value = same
            .iter()
            .try_fold(0i64, |value, term| value.checked_add(term.1))?;
        sum.extend((value != 0).then_some((same[0].0, value)));
    }
    Some(sum)
}
