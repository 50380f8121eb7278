//! The places through which a net starts its processes, once.
//!
//! Every invariant and the most distant levels meet in them, which says nothing about which levels
//! belong together. So they can be left out of the ordering, and put on top.

use crate::PlaceId;
use crate::engines::diagram::skeleton::Skeleton;
use crate::net::{Effect, Lists};

/// Chains of places that one token passes through once, forking on the way. A chain comes before
/// those that it starts.
pub(super) fn launchers(skeleton: &Skeleton) -> Vec<Vec<PlaceId>> {
    let (net, initial) = (&skeleton.net, skeleton.net.initial_marking());
    let uses = skeleton.changing().flat_map(|effects| {
        (effects.iter()).map(move |effect| (effect.place.index(), (effect, effects)))
    });
    let uses = Lists::grouped(net.place_count(), uses);
    let only_gives =
        |effect: &Effect| effect.at_least == 0 && effect.at_most == u64::MAX && !effect.reset;
    // The effects of the place's only way out, if it gets one token ever and nothing can hold that back.
    let way_out = |place: PlaceId| {
        let uses = &uses[place.index()];
        let &(own, effects) = uses
            .iter()
            .find(|(own, _)| own.consume == 1 && own.produce == 0)?;
        let given: u64 = uses.iter().map(|(own, _)| own.produce.min(2)).sum();
        let is_plain = |effect: &Effect| effect.at_most == u64::MAX && !effect.reset;
        (initial[place.index()].min(2) + given == 1
            && uses.len() == 1 + given as usize
            && net.neighbours(place).len() == uses.len()
            && uses.iter().all(|(own, _)| is_plain(own))
            && effects
                .iter()
                .all(|effect| effect == own || only_gives(effect)))
        .then_some(effects)
    };
    let roots = net.places().filter(|place| initial[place.index()] == 1);
    let mut found: Vec<_> = roots
        .filter_map(|place| Some((place, way_out(place)?, None)))
        .collect();
    let mut visited = 0;
    while let Some(&(_, effects, _)) = found.get(visited) {
        let outputs = effects.iter().filter(|effect| effect.produce > 0);
        found.extend(
            outputs
                .filter_map(|output| Some((output.place, way_out(output.place)?, Some(visited)))),
        );
        visited += 1;
    }
    let mut forks = vec![false; found.len()];
    for (index, &(_, effects, parent)) in found.iter().enumerate().rev() {
        forks[index] |= effects.len() > 2;
        if let Some(parent) = parent {
            forks[parent] |= forks[index];
        }
    }
    let (mut chains, mut open_ends) = (Vec::<Vec<PlaceId>>::new(), vec![None; found.len()]);
    for (index, &(place, _, parent)) in found.iter().enumerate().filter(|(index, _)| forks[*index])
    {
        let chain = parent
            .and_then(|parent| open_ends[parent].take())
            .unwrap_or(chains.len());
        chains.resize(chains.len().max(chain + 1), Vec::new());
        chains[chain].push(place);
        open_ends[index] = Some(chain);
    }
    chains
}
