//! Random walks, which find deep witnesses in no memory and prove nothing absent.

use super::distance::prospect;
use super::not_reachability;
use crate::base::{Budget, Meter, Stop};
use crate::logic::{Answer, Formula, Property, Question, Reachability, Technique};
use crate::net::{MAX_TOKENS, Net};
use crate::{PlaceId, TransitionId};

const TECHNIQUE: Technique = Technique::RANDOM_WALKS;
/// Steps in all, when the budget has no limit on time or states.
const DEFAULT_STEPS: u64 = 10_000_000;

/// Looks for witnesses along random runs. What it does not find stays unknown.
///
/// The budget's state limit counts steps. With no limit on them or on time, it takes ten million.
///
/// ```
/// use placet::{explore::Walker, formats::Reader, logic::Property, run::Budget};
///
/// let budget = Budget::new();
/// let net = Reader::new().read_file("examples/nets/philosophers.pn", &budget)?;
/// let answers = Walker::new(&net).seed(7).check(&[Property::deadlock()], &budget);
/// assert!(net.is_dead(&net.replay(answers[0].witness().unwrap().steps())?));
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Walker {
    net: Net,
    seed: u64,
}

/// What would decide a property.
enum Target {
    Marking(Reachability),
    EveryTransitionFired,
    EveryPlaceChanged,
}

impl Walker {
    /// The engine for `net`, with seed 0.
    pub fn new(net: &Net) -> Self {
        Self {
            net: net.clone(),
            seed: 0,
        }
    }

    /// Chooses other runs.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// One answer for each property: reachability, invariance, quasi-liveness and stable places.
    pub fn check(&self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        let (mut answers, mut open) = (Vec::new(), Vec::new());
        for (index, property) in properties.iter().enumerate() {
            let screened = property.screen(&self.net);
            let target = match property.question() {
                _ if screened.is_some() => None,
                Question::QuasiLive => Some(Target::EveryTransitionFired),
                Question::StablePlace => Some(Target::EveryPlaceChanged),
                _ => property.as_reachability(&self.net).map(Target::Marking),
            };
            open.extend(target.map(|target| (index, target)));
            answers.push(screened.unwrap_or_else(not_reachability));
        }
        if let Err(stop) = self.pursue(
            &mut Walk::new(&self.net),
            &mut open,
            &mut answers,
            &Meter::new(budget),
        ) {
            open.iter()
                .for_each(|&(index, _)| answers[index] = Answer::unknown(stop));
        }
        answers
    }

    /// The transitions that were never enabled and the places that never changed, on the walks for
    /// a property that asks about one or the other.
    pub(crate) fn unmoved(
        &self,
        property: &Property,
        budget: &Budget,
    ) -> (Vec<TransitionId>, Vec<PlaceId>) {
        let target = match property.question() {
            Question::QuasiLive => Target::EveryTransitionFired,
            _ => Target::EveryPlaceChanged,
        };
        let (mut walk, mut answers) = (Walk::new(&self.net), [not_reachability()]);
        let _ = self.pursue(
            &mut walk,
            &mut vec![(0, target)],
            &mut answers,
            &Meter::new(budget),
        );
        let transitions = self
            .net
            .transitions()
            .filter(|it| !walk.ever_enabled[it.index()]);
        let places = self
            .net
            .places()
            .filter(|it| !walk.ever_changed[it.index()]);
        (transitions.collect(), places.collect())
    }

    fn pursue(
        &self,
        walk: &mut Walk,
        open: &mut Vec<(usize, Target)>,
        answers: &mut [Answer],
        meter: &Meter,
    ) -> Result<(), Stop> {
        let mut random = fastrand::Rng::with_seed(self.seed);
        let limited = meter.time_left().is_some() || meter.state_limit() != u64::MAX;
        let mut taken = 0;
        while !open.is_empty() {
            walk.restart(meter)?;
            let length = 16 << random.u32(0..=(taken / 64 + 16u64).ilog2().min(14));
            // Most walks mind one property only, which is cheaper and lets it steer.
            let focus = (random.u8(..4) > 0).then(|| random.usize(..open.len()));
            let (guided, eager) = (random.bool(), random.bool());
            for _ in 0..length {
                taken += 1;
                meter.count("steps", taken)?;
                if !limited && taken > DEFAULT_STEPS {
                    return Err(Stop::States);
                }
                let mut decided = None;
                for at in focus.map_or(0..open.len(), |at| at..at + 1) {
                    decided =
                        decided.or(walk.decides(&open[at].1, meter)?.map(|answer| (at, answer)));
                }
                if let Some((at, answer)) = decided {
                    answers[open.swap_remove(at).0] = answer;
                    break;
                }
                let goal = match focus.map(|at| &open[at].1) {
                    Some(Target::Marking(search)) if guided => Some(&search.goal),
                    _ => None,
                };
                if !walk.step(goal, eager, &mut random, meter)? {
                    break;
                }
            }
        }
        Ok(())
    }
}

struct Walk<'a> {
    net: &'a Net,
    marking: Vec<u64>,
    steps: Vec<TransitionId>,
    /// The enabled transitions, those enabled lately near the end, and each one's position there.
    enabled: Vec<TransitionId>,
    positions: Vec<Option<u32>>,
    /// Over all walks: whether each transition was enabled, and each place changed.
    ever_enabled: Vec<bool>,
    ever_changed: Vec<bool>,
    never_enabled: usize,
    never_changed: usize,
}

impl<'a> Walk<'a> {
    fn new(net: &'a Net) -> Self {
        let (places, transitions) = (net.place_count(), net.transition_count());
        Self {
            net,
            marking: vec![0; places],
            steps: Vec::new(),
            enabled: Vec::new(),
            positions: vec![None; transitions],
            ever_enabled: vec![false; transitions],
            ever_changed: vec![false; places],
            never_enabled: transitions,
            never_changed: places,
        }
    }

    fn restart(&mut self, meter: &Meter) -> Result<(), Stop> {
        self.marking.copy_from_slice(self.net.initial_marking());
        self.steps.clear();
        self.net
            .transitions()
            .for_each(|transition| self.refresh(transition));
        meter.spend(1 + self.net.transition_count())
    }

    fn refresh(&mut self, transition: TransitionId) {
        let index = transition.index();
        match (
            self.net.allows(transition, &self.marking),
            self.positions[index],
        ) {
            (true, None) => {
                self.positions[index] = Some(self.enabled.len() as u32);
                self.enabled.push(transition);
                self.never_enabled -=
                    usize::from(!std::mem::replace(&mut self.ever_enabled[index], true));
            }
            (false, Some(position)) => {
                self.enabled.swap_remove(position as usize);
                if let Some(moved) = self.enabled.get(position as usize) {
                    self.positions[moved.index()] = Some(position);
                }
                self.positions[index] = None;
            }
            _ => {}
        }
    }

    fn decides(&self, target: &Target, meter: &Meter) -> Result<Option<Answer>, Stop> {
        Ok(match target {
            Target::Marking(search) => {
                meter.spend(search.goal.size() / 4)?;
                let witness = || {
                    search
                        .found(self.net, self.steps.clone(), TECHNIQUE)
                        .unwrap_or_else(Answer::unknown)
                };
                search.goal.holds(self.net, &self.marking).then(witness)
            }
            Target::EveryTransitionFired => {
                (self.never_enabled == 0).then(|| Answer::decided(true, TECHNIQUE))
            }
            Target::EveryPlaceChanged => {
                (self.never_changed == 0).then(|| Answer::decided(false, TECHNIQUE))
            }
        })
    }

    /// Fires one transition, unless the walk is at its end. An `eager` walk tends to repeat its
    /// last transition or follow up on it, which piles tokens up.
    fn step(
        &mut self,
        goal: Option<&Formula>,
        eager: bool,
        random: &mut fastrand::Rng,
        meter: &Meter,
    ) -> Result<bool, Stop> {
        let (net, Some(&newest)) = (self.net, self.enabled.last()) else {
            return Ok(false);
        };
        let again = self
            .steps
            .last()
            .copied()
            .filter(|last| self.positions[last.index()].is_some());
        let mut chosen = match eager && random.u8(..32) > 0 {
            true => again.unwrap_or(newest),
            false => self.enabled[random.usize(..self.enabled.len())],
        };
        if let Some(goal) = goal {
            meter.spend(goal.size() + net.transition_count() / 16)?;
            let rivals = [(); 3].map(|()| self.enabled[random.usize(..self.enabled.len())]);
            chosen = [chosen]
                .into_iter()
                .chain(rivals)
                .min_by_key(|&it| prospect(net, goal, it, &mut self.marking))
                .unwrap_or(chosen);
        }
        let changes = || net.effects(chosen).iter().filter(|effect| effect.changes());
        for effect in changes() {
            let place = effect.place.index();
            let tokens = effect.apply(self.marking[place]);
            if tokens > MAX_TOKENS {
                return Ok(false);
            }
            if std::mem::replace(&mut self.marking[place], tokens) != tokens {
                self.never_changed -=
                    usize::from(!std::mem::replace(&mut self.ever_changed[place], true));
            }
        }
        for effect in changes() {
            meter.spend(net.neighbours(effect.place).len() / 2)?;
            net.neighbours(effect.place)
                .iter()
                .for_each(|&transition| self.refresh(transition));
        }
        self.steps.push(chosen);
        meter.tick().map(|()| true)
    }
}
