//! Enabledness for large nets: each transition is tested only when one place that it needs is marked.

use super::guards::{Load, Move};
use super::sleep::is_awake;
use crate::engines::explicit::encoding::Layout;
use crate::net::{Effect, Lists, Net};

/// Holds when the masked word, less `least`, is at most `span` without wrapping; or when it is not.
struct Test {
    word: u32,
    expected: bool,
    mask: u64,
    least: u64,
    span: u64,
}

impl Test {
    /// `None` if the effect allows every value.
    fn of(effect: &Effect, layout: &Layout) -> Option<Self> {
        let (field, marked) = layout.home(effect.place);
        let (least, most, expected) = match (marked, effect.allows(0), effect.allows(1)) {
            (Some(_), true, true) => return None,
            (Some(marked), empty, full) if empty != full => (marked, marked, full),
            (None, true, _) if effect.at_most >= field.most() => return None,
            (None, ..) if effect.at_least <= effect.at_most.min(field.most()) => {
                (effect.at_least, effect.at_most.min(field.most()), true)
            }
            _ => (0, field.most(), false),
        };
        let shifted = |value: u64| value << field.shift;
        Some(Self {
            word: field.word as u32,
            expected,
            mask: shifted(field.most()),
            least: shifted(least),
            span: shifted(most - least),
        })
    }

    #[inline(always)]
    fn passes(&self, state: &[u64]) -> bool {
        ((state[self.word as usize] & self.mask).wrapping_sub(self.least) <= self.span)
            == self.expected
    }
}

pub(super) struct Triggers {
    tests: Lists<Test>,
    /// By place, and last those transitions that need no token.
    candidates: Lists<u32>,
    /// For each bit of a packed marking, its field.
    field_at: Vec<u32>,
}

impl Triggers {
    pub(super) fn new(net: &Net, layout: &Layout) -> Self {
        // The best guess at a place that is seldom marked: one of many that share a token, or one
        // that starts empty and serves few transitions.
        let likelihood = |effect: &&Effect| {
            let rivals = layout.home(effect.place).0.places.len();
            (
                std::cmp::Reverse(rivals),
                net.initial_marking()[effect.place.index()] > 0,
                net.neighbours(effect.place).len(),
            )
        };
        let (mut tests, mut triggers) = (Lists::default(), Vec::new());
        for transition in net.transitions() {
            let mut effects: Vec<&Effect> = net.effects(transition).iter().collect();
            effects.sort_by_key(|effect| (effect.at_least == 0, likelihood(effect)));
            let trigger = effects.first().filter(|effect| effect.at_least > 0);
            triggers.push((
                trigger.map_or(net.place_count(), |effect| effect.place.index()),
                transition.index() as u32,
            ));
            // The trigger is known to be marked, so its own test is the least likely to fail.
            let known = usize::from(trigger.is_some());
            effects.rotate_left(known);
            tests.push(
                effects
                    .into_iter()
                    .filter_map(|effect| Test::of(effect, layout)),
            );
        }
        let mut field_at = vec![0; layout.words * 64];
        for (index, field) in (0..).zip(&layout.fields) {
            field_at[field.word * 64 + field.shift as usize..][..field.bits as usize].fill(index);
        }
        Self {
            tests,
            candidates: Lists::grouped(net.place_count() + 1, triggers),
            field_at,
        }
    }

    pub(super) fn scan(
        &self,
        layout: &Layout,
        state: &[u64],
        index: u32,
        wanted: Option<&[u64]>,
        moves: &mut Vec<Move>,
    ) -> Load {
        let (start, mut load) = (moves.len(), Load::default());
        let mut enabled = 0;
        let mut try_all = |list: usize| {
            for &transition in &self.candidates[list] {
                if self.tests[transition as usize]
                    .iter()
                    .all(|test| test.passes(state))
                {
                    enabled += 1;
                    if wanted.is_none_or(|row| is_awake(row, transition)) {
                        moves.push(Move {
                            state: index,
                            transition,
                        });
                    }
                }
            }
        };
        for (mut bits, field_at) in state.iter().copied().zip(self.field_at.chunks(64)) {
            while bits != 0 {
                let field = &layout.fields[field_at[bits.trailing_zeros() as usize] as usize];
                bits &= !(field.most() << field.shift);
                if let Some((place, tokens)) = field.meaning(field.read(state)) {
                    load.total += u128::from(tokens);
                    load.most = load.most.max(tokens);
                    try_all(place.index());
                }
            }
        }
        try_all(self.candidates.len() - 1);
        moves[start..].sort_unstable_by_key(|next| next.transition);
        Load { enabled, ..load }
    }
}
