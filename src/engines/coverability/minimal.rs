//! The minimal coverability set, by Valmari and Hansen's method: a covered marking is not expanded,
//! but stays in the tree for its descendants to be compared with.

use std::collections::{BTreeMap, BinaryHeap};

use super::fire;
use super::tree::{Tree, Weight, weight};
use crate::Result;
use crate::base::{Meter, Stop};
use crate::graph::{Graph, StateId};
use crate::net::Net;

/// The marked places folded into a word, which rules out most comparisons.
fn support(marking: &[u64]) -> u64 {
    let bit = |(place, &tokens): (usize, &u64)| u64::from(tokens > 0) << (place % 64);
    marking
        .iter()
        .enumerate()
        .map(bit)
        .fold(0, |all, bit| all | bit)
}

/// The states that no other covers, by weight, since only a heavier marking can cover another.
#[derive(Default)]
struct Antichain {
    by_weight: BTreeMap<Weight, Vec<(u64, StateId)>>,
    is_member: Vec<bool>,
}

impl Antichain {
    fn covers(&self, graph: &Graph, marking: &[u64], meter: &Meter) -> Result<bool, Stop> {
        let needed = support(marking);
        let covering = |&(support, state): &(u64, StateId)| {
            let mut places = graph.net().places().zip(marking);
            needed & !support == 0 && places.all(|(it, &tokens)| graph.tokens(state, it) >= tokens)
        };
        for (_, members) in self.by_weight.range(weight(marking) + 1..) {
            meter.spend(1 + members.len() / 4)?;
            if members.iter().any(covering) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Adds the newest state of the graph, in place of those that it covers.
    fn insert(&mut self, graph: &Graph, marking: &[u64], meter: &Meter) -> Result<(), Stop> {
        let (own_weight, own_support) = (weight(marking), support(marking));
        let mut emptied = Vec::new();
        for (&weight, members) in self.by_weight.range_mut(..own_weight) {
            meter.spend(1 + members.len() / 4)?;
            members.retain(|&(support, state)| {
                let mut places = graph.net().places().zip(marking);
                let stays = support & !own_support != 0
                    || places.any(|(it, &tokens)| graph.tokens(state, it) > tokens);
                if !stays {
                    self.is_member[state.index()] = false;
                }
                stays
            });
            emptied.extend(members.is_empty().then_some(weight));
        }
        for weight in emptied {
            self.by_weight
                .remove(&weight)
                .into_iter()
                .for_each(|it| meter.free(it));
        }
        let member = (own_support, StateId::new(self.is_member.len()));
        meter.push(self.by_weight.entry(own_weight).or_default(), member)?;
        meter.push(&mut self.is_member, true)
    }
}

pub(super) fn search(net: &Net, mut tree: Tree, meter: &Meter) -> Result<Vec<Vec<u64>>> {
    let mut marking = net.initial_marking().to_vec();
    let mut next = marking.clone();
    let mut maximal = Antichain::default();
    maximal.insert(tree.graph(), &marking, meter)?;
    // The heaviest first, so that ω comes early and few markings are expanded in vain.
    let mut waiting = BinaryHeap::from([(0, tree.graph().initial())]);
    while let Some((_, state)) = waiting.pop() {
        tree.graph().read_marking(state, &mut marking);
        meter.spend(net.transition_count())?;
        for transition in net.transitions() {
            if !maximal.is_member[state.index()] {
                break;
            }
            if fire(net, transition, &marking, &mut next)?
                && tree.find_or_accelerate(&mut next, state, meter)?.is_none()
                && !maximal.covers(tree.graph(), &next, meter)?
            {
                waiting.push((weight(&next), tree.add(&next, Some(state), meter)?));
                maximal.insert(tree.graph(), &next, meter)?;
            }
        }
    }
    let mut set = Vec::new();
    for &(_, state) in maximal.by_weight.values().flatten() {
        meter.charge(size_of_val(marking.as_slice()))?;
        meter.push(&mut set, tree.graph().marking(state))?;
    }
    set.sort_unstable();
    Ok(set)
}
