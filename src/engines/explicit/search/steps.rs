//! Transitions compiled to arithmetic on the words of a packed marking.

use crate::engines::explicit::encoding::{Layout, WORD_BITS};
use crate::net::{Effect, Lists, Net};

/// What a transition does to one word.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Change {
    /// The bits of fields that are reset.
    clear: u64,
    take: u64,
    give: u64,
    /// Bits that must be 0 after taking, because a shared field gets a token there.
    vacant: u64,
    /// The bit above each field that grows. A carry into one is an overflow.
    carries: u64,
}

impl Change {
    /// The word after firing. Overflows set bits in `faults`.
    #[inline(always)]
    pub(super) fn apply(&self, word: u64, faults: &mut u64) -> u64 {
        let kept = (word & !self.clear) - self.take;
        let next = kept + self.give;
        *faults |= (kept ^ self.give ^ next) & self.carries | kept & self.vacant;
        next
    }
}

pub(super) struct Steps {
    /// One change for each word of each transition, if markings are short. Otherwise empty.
    dense: Vec<Change>,
    /// By transition: the words that change.
    sparse: Lists<(usize, Change)>,
    /// Transitions that word arithmetic cannot express. They go by the plain firing rule.
    irregular: Vec<bool>,
    pub(super) any_irregular: bool,
}

/// Markings of up to this many words get code of their own, without loops.
pub(super) const SHORT: usize = 3;

impl Steps {
    pub(super) fn new(net: &Net, layout: &Layout) -> Self {
        let compiled: Vec<_> = net
            .transitions()
            .map(|transition| compile(net.effects(transition), layout))
            .collect();
        let irregular: Vec<bool> = compiled.iter().map(Option::is_none).collect();
        let sparse: Lists<_> = compiled
            .into_iter()
            .map(Option::unwrap_or_default)
            .collect();
        let mut dense = Vec::new();
        if layout.words <= SHORT {
            dense.resize(sparse.len() * layout.words, Change::default());
            for (row, changes) in dense.chunks_mut(layout.words).zip(sparse.iter()) {
                changes
                    .iter()
                    .for_each(|&(word, change)| row[word] = change);
            }
        }
        Self {
            dense,
            sparse,
            any_irregular: irregular.contains(&true),
            irregular,
        }
    }

    pub(super) fn is_irregular(&self, transition: usize) -> bool {
        self.irregular[transition]
    }

    /// By transition, what it does to each word of a marking that is [`SHORT`].
    #[inline(always)]
    pub(super) fn short<const WORDS: usize>(&self) -> &[[Change; WORDS]] {
        self.dense.as_chunks().0
    }

    /// Fires an enabled, regular transition.
    #[inline(always)]
    pub(super) fn fire(
        &self,
        transition: usize,
        state: &[u64],
        next: &mut [u64],
        faults: &mut u64,
    ) {
        next.copy_from_slice(state);
        for (word, change) in &self.sparse[transition] {
            next[*word] = change.apply(state[*word], faults);
        }
    }

    /// The most words that one transition changes.
    pub(super) fn widest(&self, layout: &Layout) -> usize {
        if self.any_irregular {
            layout.words
        } else {
            self.sparse.iter().map(<[_]>::len).max().unwrap_or(0)
        }
    }
}

fn compile(effects: &[Effect], layout: &Layout) -> Option<Vec<(usize, Change)>> {
    let mut changes = std::collections::BTreeMap::<usize, Change>::new();
    for effect in effects.iter().filter(|effect| effect.changes()) {
        let (field, marked) = layout.home(effect.place);
        let change = changes.entry(field.word).or_default();
        let (take, give) = match effect.reset {
            true => (0, effect.produce),
            false => (
                effect.consume.saturating_sub(effect.produce),
                effect.produce.saturating_sub(effect.consume),
            ),
        };
        let whole = field.most() << field.shift;
        if let Some(marked) = marked {
            let moved_twice = whole & if give > 0 { change.give } else { change.take } != 0;
            if effect.reset || give > 1 || take > 1 || moved_twice {
                return None;
            }
            change.take |= (take * marked) << field.shift;
            change.give |= (give * marked) << field.shift;
            change.vacant |= give * whole;
        } else {
            if give > field.most() || take > field.most() {
                return None;
            }
            change.clear |= u64::from(effect.reset) * whole;
            change.take |= take << field.shift;
            change.give |= give << field.shift;
            change.carries |= 1 << (field.shift + field.bits).min(WORD_BITS);
        }
    }
    Some(changes.into_iter().collect())
}
