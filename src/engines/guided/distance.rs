//! Guesses at how far a marking is from a goal.

use smallvec::SmallVec;

use crate::TransitionId;
use crate::logic::{Formula, Node};
use crate::net::{Effect, MAX_TOKENS, Net};

/// A guess at how many tokens must move before the predicate has the `wanted` value.
pub(super) fn distance(net: &Net, predicate: &Formula, wanted: bool, marking: &[u64]) -> u64 {
    let combine = |every: bool, parts: &mut dyn Iterator<Item = u64>| match every {
        true => parts.fold(0, u64::saturating_add),
        false => parts.min().unwrap_or(u64::MAX),
    };
    predicate.descend(|| match predicate.node() {
        Node::Constant(value) if *value != wanted => u64::MAX,
        Node::AtMost(sum, bound) => {
            let excess = sum.value(marking).saturating_sub(*bound);
            let gap = if wanted {
                excess
            } else {
                1i128.saturating_sub(excess)
            };
            gap.clamp(0, u64::MAX.into()) as u64
        }
        Node::Enabled(transitions) => combine(
            !wanted,
            &mut transitions
                .iter()
                .map(|&transition| to_enabledness(net, transition, wanted, marking)),
        ),
        Node::Deadlock if wanted => net
            .transitions()
            .filter(|&transition| net.allows(transition, marking))
            .count() as u64,
        Node::Not(inner) => distance(net, inner, !wanted, marking),
        Node::And(parts) | Node::Or(parts) => {
            let every = matches!(predicate.node(), Node::And(_)) == wanted;
            combine(
                every,
                &mut parts
                    .iter()
                    .map(|part| distance(net, part, wanted, marking)),
            )
        }
        _ => 0,
    })
}

/// How far from `goal` firing would lead. The marking is left as it was.
pub(crate) fn prospect(
    net: &Net,
    goal: &Formula,
    transition: TransitionId,
    marking: &mut [u64],
) -> u64 {
    let effects = net.effects(transition);
    let fire = |effect: &Effect| {
        let tokens = &mut marking[effect.place.index()];
        std::mem::replace(tokens, effect.apply(*tokens).min(MAX_TOKENS))
    };
    let before: SmallVec<[u64; 8]> = effects.iter().map(fire).collect();
    let far = distance(net, goal, true, marking);
    for (effect, tokens) in effects.iter().zip(before) {
        marking[effect.place.index()] = tokens;
    }
    far
}

fn to_enabledness(net: &Net, transition: TransitionId, wanted: bool, marking: &[u64]) -> u64 {
    let effects = net
        .effects(transition)
        .iter()
        .map(|effect| (effect, marking[effect.place.index()]));
    let outside = |(effect, tokens): (&Effect, u64)| {
        effect
            .at_least
            .saturating_sub(tokens)
            .max(tokens.saturating_sub(effect.at_most))
    };
    let missing = effects.clone().map(outside).fold(0, u64::saturating_add);
    match (wanted, missing) {
        (true, _) => missing,
        (false, 0) => effects
            .filter(|(effect, _)| effect.at_least > 0)
            .map(|(effect, tokens)| tokens - effect.at_least + 1)
            .min()
            .unwrap_or(1),
        (false, _) => 0,
    }
}
