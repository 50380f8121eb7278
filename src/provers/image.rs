//! The net on which a prover works: the caller's or a fused one, less what plainly never fires.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::base::{Lists, Meter};
use crate::logic::{Formula, Sum};
use crate::net::{Effect, Net, NetBuilder, Unit};
use crate::proof::{Literal, NO_LIMIT, System, Term, Terms, Touch, Weights, word_goal};
use crate::structure::firable::may_fire;
use crate::structure::{room_for, size_of_net};
use crate::{PlaceId, Result};

pub(super) struct Image {
    pub(super) fusion: Option<Vec<Weights>>,
    /// As the checker has it, with every transition.
    pub(super) system: System,
    /// By transition of the system.
    pub(super) may_fire: Vec<bool>,
    /// By place, the least and the most tokens that the transitions which may fire can leave.
    pub(super) ranges: Vec<(i64, i64)>,
    /// With the system's places, and its distinct transitions that may fire and change something.
    pub(super) net: Net,
}

fn effect(touch: &Touch) -> Effect {
    let (at_least, at_most) = match touch.most {
        NO_LIMIT => (touch.least as u64, u64::MAX),
        most if most < touch.least => (1, 0),
        most => (touch.least as u64, most as u64),
    };
    Effect {
        place: PlaceId::new(touch.place as usize),
        at_least,
        at_most,
        consume: touch.change.min(0).unsigned_abs(),
        produce: touch.change.max(0).unsigned_abs(),
        reset: touch.resets,
    }
}

/// Those of the rules that change something, each once.
pub(super) fn distinct<'a>(rules: impl Iterator<Item = &'a [Touch]>) -> Vec<&'a [Touch]> {
    let mut seen = HashSet::default();
    let changing = rules.filter(|touches| touches.iter().any(Touch::changes));
    changing.filter(|touches| seen.insert(*touches)).collect()
}

impl Image {
    pub(super) fn whole(net: &Net, meter: &Meter) -> Result<Self> {
        room_for(net, 256, meter)?;
        Self::new(None, System::of(net, meter)?, net.units().to_vec(), meter)
    }

    pub(super) fn new(
        fusion: Option<Vec<Weights>>,
        system: System,
        units: Vec<Unit>,
        meter: &Meter,
    ) -> Result<Self> {
        let rules = || system.rules.iter();
        let effects: Lists<Effect> = rules().map(|touches| touches.iter().map(effect)).collect();
        let initial = Vec::from_iter(system.initial.iter().map(|&tokens| tokens as u64));
        let may_fire = may_fire(&initial, effects.iter());
        drop(effects);
        let mut ranges = Vec::from_iter(system.initial.iter().map(|&tokens| (tokens, tokens)));
        let mut builder = NetBuilder::new();
        for (place, &tokens) in initial.iter().enumerate() {
            builder.place(&place.to_string(), tokens);
        }
        let live = rules().zip(&may_fire).filter(|(_, fires)| **fires);
        for (number, touches) in distinct(live.map(|(touches, _)| touches))
            .iter()
            .enumerate()
        {
            meter.spend(4 + touches.len())?;
            meter.charge(64 + 96 * touches.len())?;
            let transition = builder.transition(&number.to_string());
            for touch in *touches {
                let (least, most) = &mut ranges[touch.place as usize];
                if touch.resets {
                    (*least, *most) = (touch.change.min(*least), touch.change.max(*most));
                } else if touch.change < 0 {
                    *least = (touch.least + touch.change).min(*least);
                } else if touch.change > 0 {
                    *most = touch.most.saturating_add(touch.change).max(*most);
                }
                let effect @ Effect { place, .. } = effect(touch);
                builder.input(place, transition, effect.consume);
                builder.output(transition, place, effect.produce);
                if effect.at_least > effect.consume {
                    builder.read(place, transition, effect.at_least);
                }
                if touch.most != NO_LIMIT {
                    builder.inhibitor(place, transition, effect.at_most + 1);
                }
                if touch.resets {
                    builder.reset(place, transition);
                }
            }
        }
        builder.units(units);
        Ok(Self {
            net: builder.build()?,
            fusion,
            system,
            may_fire,
            ranges,
        })
    }

    pub(super) fn size(&self) -> usize {
        size_of_net(&self.net)
    }

    /// What holds here wherever `goal` holds in `net`, whose system is `whole`.
    pub(super) fn goal(
        &self,
        net: &Net,
        whole: &System,
        goal: &Formula,
        meter: &Meter,
    ) -> Result<Formula> {
        let meter = &meter.scoped();
        let mut terms = Terms::new(self.ranges.len(), &[], meter)?;
        let goal = word_goal(net, whole, self.fusion.as_deref(), goal, &mut terms, meter)?;
        let mut conjunctions = HashMap::<u32, Formula>::default();
        let formula = |literal: Literal, conjunctions: &HashMap<u32, Formula>| -> Result<Formula> {
            if let Some(all) = conjunctions.get(&literal.term()) {
                return Ok(if literal.sign() < 0 {
                    all.clone()
                } else {
                    !all.clone()
                });
            }
            let sum = terms.weights(literal.term())?;
            let signed =
                |part: &(u32, i64)| (PlaceId::new(part.0 as usize), part.1 * literal.sign());
            Ok(Sum::new(sum.iter().map(signed)).at_most_wide(literal.bound))
        };
        for term in 0..terms.count() {
            if let Some(Term::All(parts)) = terms.get(term) {
                meter.charge(128 * parts.len())?;
                let parts = parts.iter().map(|&part| formula(part, &conjunctions));
                let all = Formula::all(parts.collect::<Result<Vec<_>>>()?);
                conjunctions.insert(term, all);
            }
        }
        formula(goal, &conjunctions)
    }

    pub(super) fn is_reset(&self, place: u32) -> bool {
        let changers = &self.system.changers[place as usize];
        changers.iter().any(|(_, touch)| touch.resets)
    }

    /// The ends of ranges that show that no other transitions change `places` than those which
    /// may fire. They are inductive together.
    pub(super) fn blockers(&self, places: impl IntoIterator<Item = u32>) -> BTreeSet<Literal> {
        let (mut waiting, mut blockers) = (Vec::from_iter(places), BTreeSet::new());
        let mut is_done = vec![false; self.ranges.len()];
        let mut is_blocked = self.may_fire.clone();
        let blocker = |touch: &Touch| match self.ranges[touch.place as usize] {
            (_, most) if most < touch.least => Some(Literal::at_most(touch.place, most)),
            (least, _) if least > touch.most => Some(Literal::at_least(touch.place, least)),
            _ => None,
        };
        while let Some(place) = waiting.pop() {
            if std::mem::replace(&mut is_done[place as usize], true) {
                continue;
            }
            for &(transition, _) in &self.system.changers[place as usize] {
                if !std::mem::replace(&mut is_blocked[transition as usize], true) {
                    let all = self.system.rules[transition as usize]
                        .iter()
                        .filter_map(blocker);
                    let best = all.min_by_key(|one| (!blockers.contains(one), one.bound != 0));
                    waiting.extend(best.map(Literal::term));
                    blockers.extend(best);
                }
            }
        }
        blockers
    }
}
