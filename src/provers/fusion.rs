//! Structural reductions as one linear map, which the checker can redo.
//!
//! Any map is sound. These rules choose one that loses nothing about a goal: they drop places that
//! cannot matter, and add a place to the next or the last where the step between could be hastened
//! or put off.

use foldhash::HashMap;

use super::image::{Image, distinct};
use crate::base::{Lists, Meter};
use crate::logic::{Formula, Node};
use crate::net::{Net, Unit};
use crate::proof::{Literal, NO_LIMIT, System, Touch, Weights};
use crate::solve::sparse::collect;
use crate::{Error, PlaceId, Result};

/// Each round halves a sequence of steps.
const MOST_ROUNDS: usize = 40;
/// How often each place of the net may be counted, on average.
const MOST_COPIES: usize = 16;

#[derive(Clone)]
struct Place {
    /// Of the net's places.
    sum: Weights,
    /// The one among them whose unit it takes.
    name: u32,
    is_visible: bool,
    is_reset: bool,
}

pub(super) struct Fuser {
    places: Vec<Place>,
    /// The distinct rules that matter, on those places.
    rules: Lists<Touch>,
    initial: Vec<i64>,
    /// Whether the goal is a deadlock, to which every test matters.
    keeps_tests: bool,
    rounds: usize,
}

fn tests(touch: &Touch) -> bool {
    touch.tests().next().is_some()
}

fn owned(rules: Vec<&[Touch]>) -> Lists<Touch> {
    rules
        .into_iter()
        .map(|touches| touches.iter().copied())
        .collect()
}

impl Fuser {
    pub(super) fn new(whole: &Image, goal: &Formula, meter: &Meter) -> Result<Self> {
        let system = &whole.system;
        meter.charge(size_of_val(system.rules.items()) + 96 * system.initial.len())?;
        let place = |name| Place {
            sum: vec![(name, 1)],
            name,
            is_visible: false,
            is_reset: whole.is_reset(name),
        };
        let mut places = Vec::from_iter((0..system.initial.len() as u32).map(place));
        let keeps_tests = *goal.node() == Node::Deadlock;
        goal.for_each_node(&mut |node| {
            let tested = |touches: &[Touch]| {
                Vec::from_iter(
                    touches
                        .iter()
                        .filter(|touch| tests(touch))
                        .map(|touch| touch.place),
                )
            };
            let seen = match node {
                Node::AtMost(sum, _) => sum
                    .terms()
                    .iter()
                    .map(|term| term.0.index() as u32)
                    .collect(),
                Node::Enabled(some) => (some
                    .iter()
                    .flat_map(|one| tested(&system.rules[one.index()])))
                .collect(),
                Node::Deadlock if !keeps_tests => tested(system.rules.items()),
                _ => Vec::new(),
            };
            (seen.into_iter()).for_each(|place| places[place as usize].is_visible = true);
        });
        let live = system
            .rules
            .iter()
            .zip(&whole.may_fire)
            .filter(|rule| *rule.1);
        let live = live.map(|rule| rule.0);
        Ok(Self {
            places,
            rules: owned(if keeps_tests {
                live.collect()
            } else {
                distinct(live)
            }),
            initial: system.initial.clone(),
            keeps_tests,
            rounds: 0,
        })
    }

    /// The image, unless the slice ends first.
    pub(super) fn advance(
        &mut self,
        net: &Net,
        whole: &Image,
        meter: &Meter,
    ) -> Result<Option<Image>> {
        while self.rounds < MOST_ROUNDS {
            let before = self.places.len();
            self.round(&meter.scoped())?;
            let copies: usize = self.places.iter().map(|place| place.sum.len()).sum();
            let is_last = (before - self.places.len()) * 100 <= before
                || copies > MOST_COPIES * net.place_count();
            self.rounds = if is_last {
                MOST_ROUNDS
            } else {
                self.rounds + 1
            };
            if meter.slice_is_over() {
                return Ok(None);
            }
        }
        self.finish(net, whole, meter).map(Some)
    }

    fn round(&mut self, meter: &Meter) -> Result<()> {
        meter.spend(4 * self.rules.items().len())?;
        meter.charge(4 * size_of_val(self.rules.items()))?;
        let uses = self.rules.iter().enumerate().flat_map(|(rule, touches)| {
            (touches.iter()).map(move |&touch| (touch.place as usize, (rule, touch)))
        });
        let mut users = Lists::grouped(self.places.len(), uses);
        let is_plain = Vec::from_iter(self.places.iter().zip(users.iter()).map(|(place, uses)| {
            !place.is_reset && uses.iter().all(|(_, touch)| touch.most == NO_LIMIT)
        }));
        let (mut is_kept, matters) = self.cone(&users, &is_plain);
        users.retain(|&(rule, _)| matters[rule]);
        if !self.keeps_tests {
            self.drop_twins(&users, &is_plain, &mut is_kept);
        }
        let step = self.agglomerate(&users, &is_plain, &is_kept);
        let rules = self.rules.iter().zip(matters).filter(|rule| rule.1);
        let rules = owned(rules.map(|rule| rule.0).collect());
        let fused = System::new(self.initial.clone(), rules, meter)?.fused(&step, meter)?;
        let composed = |members: &Weights| {
            let mut terms = Vec::new();
            for &(member, factor) in members {
                for &(place, weight) in &self.places[member as usize].sum {
                    terms.push((place, weight.checked_mul(factor)?));
                }
            }
            Some(Place {
                sum: collect(terms)?,
                ..self.places[members[0].0 as usize]
            })
        };
        let places: Option<_> = step.iter().map(composed).collect();
        self.places = places.ok_or_else(|| Error::overflow("a fused place is too heavy"))?;
        // Steps within a fused place go. One that only ever tested still keeps deadlocks away.
        let is_inner = |(before, after): &(&[Touch], &[Touch])| {
            let moves = |touch: &Touch| touch.changes() && is_kept[touch.place as usize];
            before.iter().any(moves) && !after.iter().any(Touch::changes)
        };
        self.rules = owned(match self.keeps_tests {
            true => {
                let both = self.rules.iter().zip(fused.rules.iter());
                both.filter(|rule| !is_inner(rule))
                    .map(|rule| rule.1)
                    .collect()
            }
            false => distinct(fused.rules.iter()),
        });
        self.initial = fused.initial;
        Ok(())
    }

    /// The places and the rules that can help to change a visible place.
    fn cone(&self, users: &Lists<(usize, Touch)>, is_plain: &[bool]) -> (Vec<bool>, Vec<bool>) {
        let is_tested = |uses: &[(usize, Touch)]| uses.iter().any(|(_, touch)| tests(touch));
        if self.keeps_tests {
            return (
                users.iter().map(is_tested).collect(),
                vec![true; self.rules.len()],
            );
        }
        let can_block = Vec::from_iter((0..self.places.len()).map(|place| {
            let is_content = |(_, touch): &(usize, Touch)| {
                touch.change >= 0 && touch.least <= self.initial[place]
            };
            !(is_plain[place] && users[place].iter().all(is_content))
        }));
        let mut is_needed = Vec::from_iter(self.places.iter().map(|place| place.is_visible));
        let mut matters = vec![false; self.rules.len()];
        let mut waiting = Vec::from_iter((0..is_needed.len()).filter(|&place| is_needed[place]));
        while let Some(place) = waiting.pop() {
            let minds_losses = self.places[place].is_visible || !is_plain[place];
            for &(rule, touch) in &users[place] {
                let helps = touch.change > 0 || minds_losses && touch.changes();
                if helps && !std::mem::replace(&mut matters[rule], true) {
                    let tested = self.rules[rule].iter().filter(|touch| tests(touch));
                    waiting.extend(tested.map(|touch| touch.place as usize).filter(|&other| {
                        can_block[other] && !std::mem::replace(&mut is_needed[other], true)
                    }));
                }
            }
        }
        (is_needed, matters)
    }

    /// Of places that every rule treats alike, the one with the fewest tokens is enough.
    fn drop_twins(&self, users: &Lists<(usize, Touch)>, is_plain: &[bool], is_kept: &mut [bool]) {
        let mut places =
            Vec::from_iter((0..is_kept.len()).filter(|&at| is_kept[at] && is_plain[at]));
        places.sort_by_key(|&place| (self.initial[place], !self.places[place].is_visible));
        let mut first = HashMap::<Vec<_>, usize>::default();
        for place in places {
            let uses = users[place].iter();
            let key = uses.map(|(rule, touch)| (*rule, touch.least, touch.change));
            let twin = *first.entry(key.collect()).or_insert(place);
            is_kept[place] = twin == place || self.places[place].is_visible;
        }
    }

    /// The next places as sums of these, each with the one that it stands for first.
    fn agglomerate(
        &self,
        users: &Lists<(usize, Touch)>,
        is_plain: &[bool],
        is_kept: &[bool],
    ) -> Vec<Weights> {
        let is_hidden = |place: usize| is_plain[place] && !self.places[place].is_visible;
        let start = |place: usize| Vec::from_iter(is_kept[place].then_some((place as u32, 1)));
        let mut sums = Vec::from_iter((0..is_kept.len()).map(start));
        for place in (0..is_kept.len()).filter(|&place| is_hidden(place)) {
            if sums[place].len() != 1 {
                continue;
            }
            // The other places of the only rule that `uses` this one, if all are `harmless`.
            let others = |uses: fn(&Touch) -> bool, own, harmless: fn(&Touch) -> bool| {
                let mut rules = users[place].iter().filter(|(_, touch)| uses(touch));
                let &(rule, touch) = rules.next().filter(|_| rules.next().is_none())?;
                let others = self.rules[rule]
                    .iter()
                    .filter(|other| other.place as usize != place && is_kept[other.place as usize]);
                let is_free = |other: &Touch| {
                    let at = other.place as usize;
                    harmless(other) && is_hidden(at) && !sums[at].is_empty()
                };
                ((touch.least, touch.change) == own && others.clone().all(is_free))
                    .then(|| Vec::from_iter(others.copied()))
            };
            let hastened = others(tests, (1, -1), |other| other.least == 0);
            let postponed = || {
                let takes = |other: &Touch| other.change == -other.least;
                others(|touch| touch.change > 0, (0, 1), takes).filter(|inputs| {
                    let is_simple = matches!(inputs[..], [Touch { least: 1, .. }]);
                    // A token that was read could otherwise go back, and take another way.
                    let is_read = users[place]
                        .iter()
                        .any(|(_, touch)| tests(touch) && !takes(touch));
                    self.initial[place] == 0 && !is_read && (is_simple || !self.keeps_tests)
                })
            };
            if let Some(targets) = hastened.or_else(postponed) {
                sums[place].clear();
                for target in targets.iter().filter(|target| target.change != 0) {
                    sums[target.place as usize].push((place as u32, target.change.abs()));
                }
            }
        }
        sums.retain(|sum| !sum.is_empty());
        sums
    }

    /// Adds what keeps the dead transitions dead. The places that stay empty need only be one.
    fn finish(&self, net: &Net, whole: &Image, meter: &Meter) -> Result<Image> {
        let mut sums = Vec::from_iter(self.places.iter().map(|place| place.sum.clone()));
        let mut empty = Vec::new();
        for blocker in whole.blockers(sums.iter().flatten().map(|term| term.0)) {
            match blocker.term() {
                place if blocker == Literal::at_most(place, 0) && !whole.is_reset(place) => {
                    empty.push((place, 1));
                }
                place => sums.push(vec![(place, 1)]),
            }
        }
        sums.extend((!empty.is_empty()).then_some(empty));
        let mut fused_ids = vec![None; net.place_count()];
        for (fused, place) in self.places.iter().enumerate() {
            fused_ids[place.name as usize] = Some(PlaceId::new(fused));
        }
        let carried = |unit: &Unit| Unit {
            places: Vec::from_iter(
                unit.places
                    .iter()
                    .filter_map(|place| fused_ids[place.index()]),
            ),
            ..unit.clone()
        };
        let system = whole.system.fused(&sums, meter)?;
        Image::new(
            Some(sums),
            system,
            net.units().iter().map(carried).collect(),
            meter,
        )
    }
}
