//! Transitions that plainly never fire.

use crate::net::Effect;

/// For each transition, false if it waits for a place that nothing which can fire ever moves its
/// way. This takes linear time, and finds among others the transitions of empty siphons.
pub(crate) fn may_fire<'a>(
    initial: &[u64],
    transitions: impl Iterator<Item = &'a [Effect]>,
) -> Vec<bool> {
    const RISE: usize = 0;
    const FALL: usize = 1;
    let mut waiting = vec![[Vec::new(), Vec::new()]; initial.len()];
    let (mut obstacles, mut ready) = (Vec::new(), Vec::new());
    let transitions: Vec<&[Effect]> = transitions.collect();
    for (transition, effects) in transitions.iter().enumerate() {
        let mut count = 0usize;
        for effect in effects
            .iter()
            .filter(|effect| !effect.allows(initial[effect.place.index()]))
        {
            count += 1;
            if effect.at_least <= effect.at_most {
                let way = if initial[effect.place.index()] < effect.at_least {
                    RISE
                } else {
                    FALL
                };
                waiting[effect.place.index()][way].push(transition);
            }
        }
        obstacles.push(count);
        ready.extend((count == 0).then_some(transition));
    }
    while let Some(transition) = ready.pop() {
        for effect in transitions[transition] {
            let moves = [
                (RISE, effect.delta() > 0),
                (FALL, effect.reset || effect.delta() < 0),
            ];
            for (way, _) in moves.into_iter().filter(|&(_, moves)| moves) {
                for waiter in std::mem::take(&mut waiting[effect.place.index()][way]) {
                    obstacles[waiter] -= 1;
                    ready.extend((obstacles[waiter] == 0).then_some(waiter));
                }
            }
        }
    }
    obstacles.into_iter().map(|count| count == 0).collect()
}
