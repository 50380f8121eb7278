//! Which two places may hold tokens at the same time, as in Kovalyov's concurrency relation.
//!
//! A transition may fire if the tokens that it needs may be there in pairs. What it leaves is then
//! together with every token that was together with all of those. A place that is together with
//! itself may hold two tokens. Inhibitor arcs, resets and capacities only rule more out.

use smallvec::SmallVec;

use crate::PlaceId;
use crate::base::{Lists, Meter, Stop};
use crate::net::{Effect, Net};

/// The table has a bit for each pair.
const MOST_PLACES: usize = 12_000;

/// All pairs that some reachable marking has, and perhaps more.
pub(crate) struct Pairs {
    /// The words in a row.
    width: usize,
    rows: Vec<u64>,
    marked: Vec<u64>,
}

fn has(bits: &[u64], place: usize) -> bool {
    bits[place / 64] >> (place % 64) & 1 == 1
}

fn add(bits: &mut [u64], place: usize) {
    bits[place / 64] |= 1 << (place % 64);
}

fn is_needed(effect: &&Effect) -> bool {
    effect.at_least > 0
}

impl Pairs {
    /// `None` if that takes more than about `work` operations on words.
    pub(crate) fn of(net: &Net, mut work: usize, meter: &Meter) -> Result<Option<Self>, Stop> {
        let (places, width) = (net.place_count(), net.place_count().div_ceil(64));
        if places > MOST_PLACES || (places + 4 * net.transition_count()) * width > work {
            return Ok(None);
        }
        let meter = &meter.scoped();
        let mut pairs = Self::initial(net, meter)?;
        let needs = net.transitions().flat_map(|transition| {
            let needed = net.effects(transition).iter().filter(is_needed);
            needed.map(move |effect| (effect.place.index(), transition))
        });
        let needy = Lists::counted(places, needs, meter)?;
        // A round takes each transition at most once, and follows the tokens as far as they go.
        let mut due: Vec<_> = net.transitions().rev().collect();
        let mut last_round = meter.filled(net.transition_count(), 0_u32)?;
        let mut is_due = meter.filled(net.transition_count(), true)?;
        let (mut grown, mut beside) = (vec![0; width], vec![0; width]);
        for round in 1.. {
            while let Some(transition) = due.pop() {
                is_due[transition.index()] = false;
                let effects = net.effects(transition);
                let (mut cost, mut has_news) = (8 + 4 * effects.len(), false);
                if pairs.beside(effects, &mut beside, &mut cost) {
                    last_round[transition.index()] = round;
                    has_news = pairs.note_firing(effects, &mut beside, &mut grown, &mut cost);
                }
                for effect in effects
                    .iter()
                    .filter(|effect| has_news && effect.delta() > 0)
                {
                    cost += needy[effect.place.index()].len();
                    due.extend(needy[effect.place.index()].iter().filter(|next| {
                        last_round[next.index()] < round
                            && !std::mem::replace(&mut is_due[next.index()], true)
                    }));
                }
                meter.spend(cost / 32)?;
                let Some(left) = work.checked_sub(cost) else {
                    return Ok(None);
                };
                work = left;
            }
            if grown.iter().all(|&word| word == 0) {
                break;
            }
            let is_touched = |effects: &[Effect]| {
                let mut needed = effects.iter().filter(is_needed).peekable();
                needed.peek().is_none() || needed.any(|effect| has(&grown, effect.place.index()))
            };
            due.extend(
                net.transitions()
                    .rev()
                    .filter(|&one| is_touched(net.effects(one))),
            );
            due.iter().for_each(|one| is_due[one.index()] = true);
            work = work.saturating_sub(8 * net.transition_count());
            meter.spend(net.transition_count() / 4)?;
            grown.fill(0);
        }
        Ok(Some(pairs))
    }

    fn initial(net: &Net, meter: &Meter) -> Result<Self, Stop> {
        let width = net.place_count().div_ceil(64);
        let (mut rows, mut marked) = (meter.filled(net.place_count() * width, 0)?, vec![0; width]);
        let tokens = || {
            net.initial_marking()
                .iter()
                .enumerate()
                .filter(|entry| *entry.1 > 0)
        };
        tokens().for_each(|(place, _)| add(&mut marked, place));
        for (place, &count) in tokens() {
            let row = &mut rows[place * width..][..width];
            row.copy_from_slice(&marked);
            row[place / 64] ^= u64::from(count == 1) << (place % 64);
        }
        Ok(Self {
            width,
            rows,
            marked,
        })
    }

    fn row(&self, place: PlaceId) -> &[u64] {
        &self.rows[place.index() * self.width..][..self.width]
    }

    /// The most tokens in a place that never has two.
    pub(crate) fn most(&self, place: PlaceId) -> Option<u64> {
        (!self.together(place, place)).then(|| self.may_mark(place).into())
    }

    fn may_mark(&self, place: PlaceId) -> bool {
        has(&self.marked, place.index())
    }

    /// Whether each may hold a token at once. For one place twice, whether it may hold two.
    pub(crate) fn together(&self, one: PlaceId, other: PlaceId) -> bool {
        has(self.row(one), other.index())
    }

    /// Whether the tokens that these effects need may be there, pair by pair.
    pub(super) fn allows(&self, effects: &[Effect]) -> bool {
        // Leaving pairs out only lets more happen.
        const MOST_COMPARED: usize = 16;
        let needed = || effects.iter().filter(is_needed);
        needed().all(|effect| self.may_mark(effect.place))
            && needed().all(|one| {
                (one.at_least == 1 || self.together(one.place, one.place))
                    && (needed().take(MOST_COMPARED)).all(|other| {
                        other.place == one.place || self.together(one.place, other.place)
                    })
            })
    }

    /// Whether the transition may fire. If so, `beside` gets the places of the tokens that it may leave alone.
    fn beside(&self, effects: &[Effect], beside: &mut [u64], cost: &mut usize) -> bool {
        if !self.allows(effects) {
            return false;
        }
        beside.copy_from_slice(&self.marked);
        for effect in effects.iter().filter(is_needed) {
            let words = beside.iter_mut().zip(self.row(effect.place));
            words.for_each(|(word, own)| *word &= own);
            *cost += 8 + self.width / 2;
        }
        true
    }

    /// Adds the pairs after a firing, and to `grown` the places that gain one. Gives whether any do.
    fn note_firing(
        &mut self,
        effects: &[Effect],
        beside: &mut [u64],
        grown: &mut [u64],
        cost: &mut usize,
    ) -> bool {
        // Of the tokens that it needs and makes, these are there afterwards.
        let left =
            |effect: &Effect| effect.at_least.saturating_sub(effect.consume) + effect.produce;
        let outputs = || effects.iter().filter(|effect| left(effect) > 0);
        let doubled: SmallVec<[bool; 16]> = outputs()
            .map(|effect| left(effect) > 1 || has(beside, effect.place.index()))
            .collect();
        outputs().for_each(|effect| add(beside, effect.place.index()));
        let mut has_news = false;
        // A place that gains nothing was already together with all but those that do.
        for (effect, is_doubled) in outputs()
            .zip(doubled)
            .filter(|(effect, _)| effect.delta() > 0)
        {
            let (place, width) = (effect.place.index(), self.width);
            let mut has_grown = !has(&self.marked, place);
            add(&mut self.marked, place);
            beside[place / 64] ^= u64::from(!is_doubled) << (place % 64);
            for (at, &word) in beside.iter().enumerate() {
                let mut new = word & !self.rows[place * width + at];
                if new == 0 {
                    continue;
                }
                self.rows[place * width + at] |= new;
                grown[at] |= new;
                has_grown = true;
                while new != 0 {
                    let other = at * 64 + new.trailing_zeros() as usize;
                    add(&mut self.rows[other * width..], place);
                    new &= new - 1;
                    *cost += 4;
                }
            }
            add(beside, place);
            if has_grown {
                add(grown, place);
            }
            has_news |= has_grown;
            *cost += width;
        }
        has_news
    }
}
