//! The rules that move tokens ahead of time, or fetch them just in time.

use std::collections::VecDeque;

use super::draft::{Draft, Fate, Transition, tests};
use super::steps::Sequence;
use crate::PlaceId;
use crate::base::{Lists, Meter, Partition, Stop};
use crate::net::Effect;

/// Sums of counts up to this cannot overflow.
const MOST_TOKENS: u64 = 1 << 30;

/// How a place of a pool is reached from the pool's root, and the way back. The root has neither.
#[derive(Clone, Copy, Default)]
struct Route {
    root: Option<PlaceId>,
    there: Option<Sequence>,
    back: Option<Sequence>,
}

impl Draft<'_> {
    /// Hidden places between which tokens move freely become one. Its tokens stand for tokens at
    /// one of them, the root, from which they are fetched when they are needed.
    pub(super) fn merge_pools(&mut self, meter: &Meter) -> Result<(), Stop> {
        let routes = self.routes(meter)?;
        let pooled = |effect: &Effect| routes[effect.place.index()].there.is_some();
        let touching = self
            .kept_transitions()
            .filter(|(_, one)| one.effects.iter().any(pooled));
        for number in touching.map(|(number, _)| number).collect::<Vec<_>>() {
            let (mut effects, mut meaning) = (self.effects(number).to_vec(), self.meaning(number));
            for effect in &mut effects {
                let Route {
                    root: Some(root),
                    there: Some(there),
                    back: Some(back),
                } = routes[effect.place.index()]
                else {
                    continue;
                };
                meaning = self.steps.prefix(there, effect.at_least, meaning);
                let left = effect.at_least - effect.consume + effect.produce;
                meaning = self.steps.join(meaning, back, left);
                effect.place = root;
            }
            effects.sort_by_key(|effect| effect.place);
            effects.dedup_by(|more, sum| {
                let is_same = more.place == sum.place;
                if is_same {
                    sum.at_least += more.at_least;
                    sum.consume += more.consume;
                    sum.produce += more.produce;
                }
                is_same
            });
            self.retire(number, meter);
            self.add(Transition { effects, meaning }, meter)?;
        }
        for (place, route) in self.given.places().zip(routes) {
            if let (Some(root), Some(back)) = (route.root, route.back) {
                let tokens = self.places[place.index()].tokens;
                self.places[root.index()].tokens += tokens;
                self.steps
                    .prelude
                    .extend((tokens > 0).then_some((back, tokens)));
                self.remove_place(place, Fate::Dropped);
            }
        }
        Ok(())
    }

    /// The routes in each component of the moves from one hidden place to another.
    fn routes(&mut self, meter: &Meter) -> Result<Vec<Route>, Stop> {
        let (count, meter) = (self.places.len(), &meter.scoped());
        let is_small = |place: PlaceId| {
            let mut uses = self.uses(place);
            self.places[place.index()].tokens <= MOST_TOKENS
                && uses.all(|(_, effect)| effect.at_least.max(effect.produce) <= MOST_TOKENS)
        };
        let is_free: Vec<bool> = (self.given.places())
            .map(|place| self.is_hidden(place) && is_small(place))
            .collect();
        let shape = |effect: &Effect| {
            is_free[effect.place.index()].then_some((
                effect.at_least,
                effect.consume,
                effect.produce,
            ))
        };
        let as_move = |(_, transition): (usize, &Transition)| {
            let [one, other] = &transition.effects[..] else {
                return None;
            };
            match (shape(one)?, shape(other)?) {
                ((1, 1, 0), (0, 0, 1)) => Some((one.place, other.place, transition.meaning)),
                ((0, 0, 1), (1, 1, 0)) => Some((other.place, one.place, transition.meaning)),
                _ => None,
            }
        };
        let moves: Vec<_> = self.kept_transitions().filter_map(as_move).collect();
        let outwards = moves
            .iter()
            .map(|&(from, to, step)| (from.index(), (to, step)));
        let inwards = moves
            .iter()
            .map(|&(from, to, step)| (to.index(), (from, step)));
        let outwards = Lists::counted(count, outwards, meter)?;
        let inwards = Lists::counted(count, inwards, meter)?;
        let successors = |place: u32| {
            outwards[place as usize]
                .iter()
                .map(|edge| edge.0.index() as u32)
        };
        let pools = Partition::new(count, successors, meter)?;
        let mut routes = meter.filled(count, Route::default())?;
        for pool in pools.components().filter(|pool| pool.len() > 1) {
            let root = PlaceId::new(pool[0] as usize);
            pool.iter()
                .for_each(|&place| routes[place as usize].root = Some(root));
            for (edges, is_outwards) in [(&outwards, true), (&inwards, false)] {
                let mut reached = VecDeque::from([(root, None)]);
                while let Some((place, so_far)) = reached.pop_front() {
                    for &(next, step) in &edges[place.index()] {
                        let route = &mut routes[next.index()];
                        let is_inside = route.root == Some(root) && next != root;
                        let way = if is_outwards {
                            &mut route.there
                        } else {
                            &mut route.back
                        };
                        if is_inside && way.is_none() {
                            *way = Some(match so_far {
                                None => step,
                                Some(so_far) if is_outwards => self.steps.join(so_far, step, 1),
                                Some(so_far) => self.steps.join(step, so_far, 1),
                            });
                            reached.push_back((next, *way));
                        }
                    }
                }
            }
        }
        Ok(routes)
    }

    /// A hidden place that is filled out of nothing has as many tokens as any transition needs.
    pub(super) fn drop_endless_places(&mut self, meter: &Meter) -> Result<(), Stop> {
        if self.needs.deadlocks {
            return Ok(());
        }
        let is_free = |effect: &Effect| !tests(effect) && self.is_hidden(effect.place);
        let sources = self
            .kept_transitions()
            .filter(|(_, one)| one.effects.iter().all(is_free));
        let filled: Vec<_> = sources
            .flat_map(|(_, source)| {
                source
                    .effects
                    .iter()
                    .map(|effect| (*effect, source.meaning))
            })
            .collect();
        for (Effect { place, produce, .. }, source) in filled {
            if produce == 0 || self.places[place.index()].fate != Fate::Kept {
                continue;
            }
            let needs: Vec<_> = self
                .uses(place)
                .map(|(user, effect)| (user, effect.at_least))
                .collect();
            meter.spend(needs.len())?;
            for (user, tokens) in needs {
                let meaning =
                    self.steps
                        .prefix(source, tokens.div_ceil(produce), self.meaning(user));
                self.transitions[user]
                    .iter_mut()
                    .for_each(|kept| kept.meaning = meaning);
            }
            self.remove_place(place, Fate::Dropped);
        }
        Ok(())
    }

    /// A transition that alone uses up tokens which nothing replaces, and only fills hidden places,
    /// fires before the net starts.
    pub(super) fn fire_openers(&mut self, meter: &Meter) -> Result<(), Stop> {
        let mut waiting: Vec<_> = self.kept_transitions().map(|(number, _)| number).collect();
        meter.spend(waiting.len())?;
        while let Some(number) = waiting.pop() {
            let effects = self.effects(number);
            let is_own = |effect: &Effect| {
                (effect.at_least, effect.produce) == (effect.consume, 0)
                    && self.places[effect.place.index()].testers == 1
                    && self.uses(effect.place).all(|(user, _)| user == number)
            };
            let fits = |effect: &Effect| {
                self.is_hidden(effect.place) && (!tests(effect) || is_own(effect))
            };
            let tokens = |effect: &Effect| self.places[effect.place.index()].tokens;
            let times = effects
                .iter()
                .filter_map(|effect| tokens(effect).checked_div(effect.consume));
            let Some(times @ 1..=MOST_TOKENS) = times.min() else {
                continue;
            };
            let is_small = |effect: &Effect| effect.produce.max(tokens(effect)) <= MOST_TOKENS;
            if !effects
                .iter()
                .all(|effect| fits(effect) && is_small(effect))
            {
                continue;
            }
            let effects = effects.to_vec();
            for effect in effects {
                let tokens = &mut self.places[effect.place.index()].tokens;
                *tokens = *tokens - times * effect.consume + times * effect.produce;
                let users = self.uses(effect.place).take(4).map(|(user, _)| user);
                // A wide transition is not looked through once for each of its places.
                waiting
                    .extend(users.filter(|&user| user != number && self.effects(user).len() <= 64));
            }
            self.steps.prelude.push((self.meaning(number), times));
            self.has_dead_transition = true;
            self.retire(number, meter);
        }
        Ok(())
    }
}
