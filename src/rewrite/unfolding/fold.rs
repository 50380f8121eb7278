//! Finding the folding steps.

use foldhash::HashMap;

use super::{Occurrence, Unfolding};
use crate::base::{Meter, Stop};
use crate::net::Lists;

const DEEP: u64 = u64::MAX;

/// Pairs of places to merge, from folding the transitions and the `new` matches onto transitions.
pub(super) fn folds(
    unfolding: &Unfolding,
    new: &[Occurrence],
    depth: usize,
    meter: &Meter,
) -> Result<Vec<(u32, u32)>, Stop> {
    let transitions = &unfolding.transitions;
    let matches: Vec<&Occurrence> = transitions
        .iter()
        .map(|transition| &transition.occurrence)
        .chain(new)
        .collect();
    let (kinds, members) = kinds(unfolding, &matches, depth, meter)?;
    let places = unfolding.tokens.len();
    let consumers = (matches.iter().zip(0u32..)).flat_map(|(found, index)| {
        found
            .inputs
            .iter()
            .map(move |&place| (place as usize, index))
    });
    let consumers = Lists::grouped(places, consumers);

    let mut merges = Vec::new();
    // Both hold the last transition from which the item was reached.
    let (mut place_marks, mut match_marks) =
        (vec![usize::MAX; places], vec![usize::MAX; matches.len()]);
    let mut is_folded = vec![false; matches.len()];
    let (mut stack, mut candidates) = (Vec::<u32>::new(), Vec::new());
    for (onto, transition) in transitions.iter().enumerate() {
        // What folds onto a folded transition is found in the next round, often at no cost.
        if members[kinds[onto]] == 1 || is_folded[onto] {
            continue;
        }
        let own = &transition.occurrence.inputs;
        let users = |place: u32| consumers[place as usize].iter().map(|&user| user as usize);
        let is_alike = |&other: &usize| other != onto && kinds[other] == kinds[onto];
        candidates.extend(own.iter().flat_map(|&place| users(place)).filter(is_alike));
        stack.extend(&transition.outputs);
        while let Some(place) = stack.pop() {
            if std::mem::replace(&mut place_marks[place as usize], onto) == onto {
                continue;
            }
            meter.spend(1 + users(place).len() / 4)?;
            for user in
                users(place).filter(|&user| std::mem::replace(&mut match_marks[user], onto) != onto)
            {
                candidates.extend(Some(user).filter(is_alike));
                stack.extend(
                    transitions
                        .get(user)
                        .into_iter()
                        .flat_map(|next| &next.outputs),
                );
            }
        }
        meter.spend(1 + candidates.len())?;
        for other in candidates.drain(..) {
            let inputs = &matches[other].inputs;
            let follows = |place: &u32| place_marks[*place as usize] == onto || own.contains(place);
            if !is_folded[other] && inputs.iter().all(follows) {
                is_folded[other] = true;
                meter.reserve(&mut merges, own.len())?;
                merges.extend(own.iter().copied().zip(inputs.iter().copied()));
            }
        }
    }
    Ok(merges)
}

/// Numbers the matches so that two agree if their rules do, their items above `depth` and the
/// lineages of their nodes. Also gives how many matches each number has.
fn kinds(
    unfolding: &Unfolding,
    matches: &[&Occurrence],
    depth: usize,
    meter: &Meter,
) -> Result<(Vec<usize>, Vec<usize>), Stop> {
    let shallow = |item: u32, depths: &[usize]| {
        if depths[item as usize] < depth {
            u64::from(item)
        } else {
            DEEP
        }
    };
    let mut numbers: HashMap<Vec<u64>, usize> = HashMap::default();
    let (mut kinds, mut members, mut key) = (Vec::new(), Vec::new(), Vec::new());
    for found in matches {
        key.clear();
        key.push(u64::from(found.rule));
        for &place in &found.inputs {
            key.push(shallow(place, &unfolding.place_depths));
            for &node in &unfolding.graph.edges[place as usize].nodes {
                key.push(shallow(node, &unfolding.node_depths));
                key.push(unfolding.lineages[node as usize]);
            }
        }
        meter.spend(key.len())?;
        let kind = numbers.get(&key).copied().unwrap_or_else(|| {
            numbers.insert(key.clone(), members.len());
            members.push(0);
            members.len() - 1
        });
        members[kind] += 1;
        kinds.push(kind);
    }
    Ok((kinds, members))
}
