//! Markings with ω, as lists of their marked places in ascending order.

use crate::net::{MAX_TOKENS, Net, OMEGA};
use crate::{Result, TransitionId};

/// A marked place and its tokens.
pub(super) type Entry = (usize, u64);

/// Leaves in `next` what an enabled transition makes of `marking`.
pub(super) fn fire(
    net: &Net,
    transition: TransitionId,
    marking: &[Entry],
    next: &mut Vec<Entry>,
) -> Result<()> {
    let mut rest = marking.iter().copied().peekable();
    let mut kept = 0;
    next.resize(marking.len() + net.effects(transition).len(), (0, 0));
    let mut keep = |entry: Entry| {
        next[kept] = entry;
        kept += usize::from(entry.1 > 0);
    };
    for effect in net.effects(transition) {
        let place = effect.place.index();
        while let Some(entry) = rest.next_if(|entry| entry.0 < place) {
            keep(entry);
        }
        let before = rest.next_if(|entry| entry.0 == place);
        keep(match before.map_or(0, |entry| entry.1) {
            OMEGA => (place, OMEGA),
            tokens if effect.apply(tokens) <= MAX_TOKENS => (place, effect.apply(tokens)),
            _ => return Err(net.too_many_tokens(effect.place)),
        });
    }
    rest.for_each(keep);
    next.truncate(kept);
    Ok(())
}

/// Whether `large` has at least the tokens of `small` in every place.
#[inline]
pub(super) fn covers(
    mut large: impl Iterator<Item = Entry>,
    mut small: impl Iterator<Item = Entry>,
) -> bool {
    small.all(|(place, needed)| {
        let found = large.find(|entry| entry.0 >= place);
        found.is_some_and(|entry| entry.0 == place && entry.1 >= needed)
    })
}

/// If `marking` covers `earlier`, sets the places that grew to ω and tells whether any did.
pub(super) fn accelerate(
    earlier: impl Iterator<Item = Entry> + Clone,
    marking: &mut [Entry],
) -> bool {
    if !covers(marking.iter().copied(), earlier.clone()) {
        return false;
    }
    let (mut earlier, mut grew) = (earlier.peekable(), false);
    for (place, now) in marking {
        let before = earlier.next_if(|entry| entry.0 == *place);
        if before.is_none_or(|entry| entry.1 < *now) && *now != OMEGA {
            (*now, grew) = (OMEGA, true);
        }
    }
    grew
}
