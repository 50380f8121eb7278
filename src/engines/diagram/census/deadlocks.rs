//! Counts dead markings by cases, where the diagram does not show the places that guards test.

use std::collections::BTreeMap;

use dashu_int::UBig;

use super::equations::Bound;
use super::tally::Tally;
use crate::engines::diagram::forest::Outcome;

/// The work that is allowed however small the diagram: some tenths of a second.
const LEAST_WORK: u64 = 1 << 23;

/// By leaf, the least and the most tokens.
type Case = BTreeMap<usize, (u64, u64)>;

/// The markings that pass none of `guards`, unless that takes much longer than the diagram's `work`.
pub(super) fn count(
    mut tally: Tally<'_>,
    guards: &[&Vec<Bound>],
    work: u64,
) -> Outcome<Option<UBig>> {
    let (mut open, mut total) = (vec![Case::new()], UBig::ZERO);
    let size: usize = guards.iter().map(|guard| guard.len()).sum();
    while let Some(mut case) = open.pop() {
        tally.work += size as u64;
        if !guards.is_empty() && tally.work > LEAST_WORK.max(4 * work) {
            return Ok(None);
        }
        let Some(undecided) = settle(&mut case, guards) else {
            continue;
        };
        let bounds = case
            .iter()
            .map(|(&leaf, &(least, most))| (leaf, least, most));
        let markings = tally.passing(&[bounds.collect()])?;
        match undecided {
            Some(bound) if !markings.is_zero() => {
                for range in split(&case, bound).into_iter().flatten() {
                    let mut part = case.clone();
                    part.insert(bound.0, range);
                    open.push(part);
                }
            }
            _ => total += markings,
        }
    }
    Ok(Some(total))
}

/// The leaf's tokens in this case that are too few for the bound, within it, and too many.
fn split(case: &Case, (leaf, least, most): Bound) -> [Option<(u64, u64)>; 3] {
    let (low, high) = case.get(&leaf).copied().unwrap_or((0, u64::MAX));
    let ranges = [
        least.checked_sub(1).map(|last| (low, high.min(last))),
        Some((low.max(least), high.min(most))),
        most.checked_add(1).map(|first| (low.max(first), high)),
    ];
    ranges.map(|range| range.filter(|(low, high)| low <= high))
}

/// Narrows the case where a guard can fail in one way only, and gives a bound to split it by, unless
/// all guards fail. Gives nothing if one is sure to pass.
fn settle(case: &mut Case, guards: &[&Vec<Bound>]) -> Option<Option<Bound>> {
    let mut shortest: Option<(usize, Bound)> = None;
    for may_narrow in [true, false] {
        shortest = None;
        for guard in guards {
            if guard.iter().any(|&bound| split(case, bound)[1].is_none()) {
                continue;
            }
            let can_fail = |&&bound: &&Bound| !matches!(split(case, bound), [None, _, None]);
            let mut doubtful = guard.iter().filter(can_fail);
            let (bound, others) = (*doubtful.next()?, doubtful.count());
            match split(case, bound) {
                [Some(range), _, None] | [None, _, Some(range)] if others == 0 && may_narrow => {
                    case.insert(bound.0, range);
                }
                _ if shortest.is_none_or(|(fewest, _)| others < fewest) => {
                    shortest = Some((others, bound))
                }
                _ => {}
            }
        }
    }
    Some(shortest.map(|(_, bound)| bound))
}
