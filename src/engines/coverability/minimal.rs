//! The minimal coverability set, by Valmari and Hansen's method: a covered marking is not expanded,
//! but stays in the tree for its descendants to be compared with.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use bitvec::vec::BitVec;

use super::marking::{Entry, covers};
use super::tree::{Successor, Tree, Weight, weight};
use crate::base::{Meter, Stop};
use crate::{PlaceId, Result};

/// The marked places folded into a word, which rules out most comparisons.
fn support(marking: &[Entry]) -> u64 {
    let bits = marking.iter().map(|&(place, _)| 1 << (place % 64));
    bits.fold(0, |all, bit| all | bit)
}

/// The states that no other covers, by weight, since only a heavier marking can cover another.
#[derive(Default)]
struct Antichain {
    by_weight: BTreeMap<Weight, Vec<(u64, u32)>>,
    is_member: BitVec,
}

impl Antichain {
    fn covers_next(&self, tree: &Tree, meter: &Meter) -> Result<bool, Stop> {
        let needed = support(&tree.next);
        let covering = |&(support, state): &(u64, u32)| {
            needed & !support == 0 && covers(tree.marked(state), tree.next.iter().copied())
        };
        for (_, members) in self.by_weight.range(weight(&tree.next) + 1..) {
            meter.spend(1 + members.len() / 4)?;
            if members.iter().any(covering) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Adds the newest state of the tree, in place of those that it covers.
    fn insert_next(&mut self, tree: &Tree, meter: &Meter) -> Result<(), Stop> {
        let (own_weight, own_support) = (weight(&tree.next), support(&tree.next));
        let mut emptied = Vec::new();
        for (&weight, members) in self.by_weight.range_mut(..own_weight) {
            meter.spend(1 + members.len() / 4)?;
            members.retain(|&(support, state)| {
                let stays = support & !own_support != 0
                    || !covers(tree.next.iter().copied(), tree.marked(state));
                if !stays {
                    self.is_member.set(state as usize, false);
                }
                stays
            });
            emptied.extend(members.is_empty().then_some(weight));
        }
        for weight in emptied {
            meter.free(self.by_weight.remove(&weight).unwrap_or_default());
        }
        let member = (own_support, self.is_member.len() as u32);
        self.is_member.push(true);
        meter.push(self.by_weight.entry(own_weight).or_default(), member)
    }
}

pub(super) fn search(mut tree: Tree, meter: &Meter) -> Result<Vec<Vec<(PlaceId, u64)>>> {
    let (mut maximal, mut candidates) = (Antichain::default(), Vec::new());
    maximal.insert_next(&tree, meter)?;
    // The heaviest first, so that ω comes early and few markings are expanded in vain.
    let mut waiting = BinaryHeap::from([(0, 0)]);
    while let Some((_, state)) = waiting.pop() {
        tree.go_to(state, &mut candidates, meter)?;
        for &transition in &candidates {
            if !maximal.is_member[state as usize] {
                break;
            }
            if matches!(tree.fire(transition, meter)?, Successor::New)
                && !maximal.covers_next(&tree, meter)?
            {
                meter.enqueue(&mut waiting, (weight(&tree.next), tree.keep_next(meter)?))?;
                maximal.insert_next(&tree, meter)?;
            }
        }
    }
    let mut set = Vec::new();
    for &(_, state) in maximal.by_weight.values().flatten() {
        let entry = |(place, tokens)| (PlaceId::new(place), tokens);
        let marking: Vec<_> = tree.marked(state).map(entry).collect();
        meter.spend(1 + marking.len() / 4)?;
        meter.charge(size_of_val(marking.as_slice()))?;
        meter.push(&mut set, marking)?;
    }
    // As if the places without tokens were listed too.
    let key = |&(place, tokens): &(PlaceId, u64)| (Reverse(place), tokens);
    set.sort_unstable_by(|left, right| left.iter().map(key).cmp(right.iter().map(key)));
    Ok(set)
}
