//! A net compiled for the timed rules: whole ticks, whole weights, and who depends on what.

use std::cmp::Reverse;

use dashu_base::{BitTest, Gcd};
use dashu_int::UBig;
use dashu_ratio::RBig;

use super::conflict::Sharing;
use crate::base::expr::{Action, Guard};
use crate::base::{Lists, Meter};
use crate::net::{ArcKind, Delay, Distribution, Net};
use crate::{Error, Fraction, Result, TransitionId};

/// About what a model takes for a transition, and for an arc or a place.
const NODE_BYTES: usize = size_of::<Rule>() + 96;
const ARC_BYTES: usize = 96;

/// A transition's position once transitions are sorted by conflict set.
pub(super) type Rank = usize;

/// `subject`, a place or a rank, goes with `at_least..=at_most` tokens in a place.
#[derive(Clone, Copy)]
pub(super) struct Need {
    pub(super) subject: usize,
    pub(super) at_least: u64,
    pub(super) at_most: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Move {
    pub(super) place: usize,
    pub(super) weight: u64,
}

/// An output to a place with a capacity. Starting reserves room for it.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub(super) place: usize,
    /// The counter of the tokens that are on their way to the place.
    pub(super) reserved: usize,
    pub(super) taken: u64,
    pub(super) given: u64,
    pub(super) capacity: u64,
}

pub(super) struct Rule {
    pub(super) id: TransitionId,
    pub(super) enabling: u64,
    pub(super) firing: u64,
    /// Whether it takes its inputs and gives its outputs in one step.
    pub(super) is_atomic: bool,
    /// The frequency or weight, scaled alike within a conflict set.
    pub(super) weight: u64,
    /// The first rank past its conflict set.
    pub(super) set_end: Rank,
    pub(super) needs: Box<[Need]>,
    /// A reset takes `u64::MAX`.
    pub(super) takes: Box<[Move]>,
    pub(super) gives: Box<[Move]>,
    pub(super) rooms: Box<[Room]>,
    pub(super) guard: Option<Box<Guard>>,
    pub(super) action: Option<Action>,
    /// The lists in [`Model::retests`] that starting or ending it concerns.
    pub(super) disturbs: Box<[usize]>,
    /// The steps of a [`Meter`] that starting and ending it take.
    pub(super) cost: usize,
}

pub(super) struct Model {
    pub(super) net: Net,
    /// Whether times are ignored, and one transition fires at once in each step.
    pub(super) by_steps: bool,
    /// Whether priorities are a relation, which the order of the conflict sets cannot express.
    pub(super) has_relation: bool,
    /// Whether the rules' weights hold. If not, they are to be asked of the net in each marking.
    pub(super) has_weights: bool,
    /// A tick in milliseconds: the largest time that divides all of the net's, or among random
    /// delays a small part of that.
    pub(super) tick: RBig,
    /// The rules count their times in units of two to this power of ticks.
    pub(super) grain: u32,
    pub(super) rules: Vec<Rule>,
    /// By transition.
    pub(super) ranks: Vec<Rank>,
    /// By place, the ranks whose arcs test it.
    pub(super) watchers: Lists<Need>,
    /// Ranks whose guard or room depends on one thing.
    pub(super) retests: Lists<Rank>,
    /// The places, and then what is reserved in each place that has a capacity.
    pub(super) counters: usize,
}

/// Whether any transition has a delay, or an enabling or firing time.
pub(super) fn takes_time(net: &Net) -> bool {
    net.is_stochastic() || times(net).any(|time| !time.is_zero())
}

fn times(net: &Net) -> impl Iterator<Item = &RBig> {
    net.transitions()
        .flat_map(|id| [&net.enabling_time(id).0, &net.firing_time(id).0])
}

/// The times of which some delays are whole multiples, so that they can end together.
fn exact_delays(net: &Net) -> impl Iterator<Item = &RBig> {
    static ONE: RBig = RBig::ONE;
    net.transitions().filter_map(|id| match net.delay(id)? {
        Delay::Drawn { distribution, .. } => match distribution {
            Distribution::Constant(time) => Some(&time.0),
            Distribution::DiscreteUniform(..) | Distribution::Geometric(_) => Some(&ONE),
            _ => None,
        },
        _ => None,
    })
}

/// Splits `sets` by priority, and puts the highest first.
fn by_priority(net: &Net, sets: Vec<Vec<TransitionId>>) -> Vec<Vec<TransitionId>> {
    if !net.has_priorities() {
        return sets;
    }
    let (level, mut parts) = (|id: &TransitionId| Reverse(net.priority(*id)), Vec::new());
    for mut set in sets {
        set.sort_by_key(level);
        parts.extend(
            set.chunk_by(|one, other| level(one) == level(other))
                .map(<[_]>::to_vec),
        );
    }
    parts.sort_by_key(|part| level(&part[0]));
    parts
}

/// The largest number of which all `values` are whole multiples.
fn common_measure<'a>(values: impl Iterator<Item = &'a RBig>) -> RBig {
    let (mut numerator, mut denominator) = (UBig::ZERO, UBig::ONE);
    for value in values.filter(|value| !value.is_zero()) {
        numerator = (&numerator).gcd(value.numerator());
        denominator = &denominator / (&denominator).gcd(value.denominator()) * value.denominator();
    }
    RBig::from_parts(numerator.max(UBig::ONE).into(), denominator)
}

impl Model {
    pub(super) fn new(net: &Net, by_steps: bool, meter: &Meter) -> Result<Self> {
        let arcs = |id| ArcKind::ALL.map(|kind| net.arcs(id, kind).len());
        let arcs: usize = net.transitions().flat_map(arcs).sum();
        meter
            .charge(NODE_BYTES * net.transition_count() + ARC_BYTES * (arcs + net.place_count()))?;
        let sharing = Sharing::of(net, meter)?;
        let sets = match by_steps || net.is_stochastic() {
            true => vec![net.transitions().collect()],
            false => sharing.conflict_sets(),
        };
        let sets = by_priority(net, sets);
        let mut model = Self {
            net: net.clone(),
            by_steps,
            has_relation: net
                .transitions()
                .any(|id| net.transitions_over(id).next().is_some()),
            has_weights: true,
            grain: 0,
            tick: if by_steps {
                RBig::ONE
            } else {
                common_measure(times(net).chain(exact_delays(net)))
            },
            rules: Vec::with_capacity(net.transition_count()),
            ranks: vec![0; net.transition_count()],
            watchers: Lists::default(),
            retests: Lists::default(),
            counters: net.place_count(),
        };
        if !by_steps {
            model.refuse_relation()?;
        }
        let mut reserved = vec![0; net.place_count()];
        for place in net.places().filter(|&place| net.capacity(place).is_some()) {
            reserved[place.index()] = model.counters;
            model.counters += 1;
        }
        for set in &sets {
            let set_end = model.rules.len() + set.len();
            let weights = match weights(net, set) {
                Err(_) if net.is_stochastic() => {
                    model.has_weights = false;
                    vec![1; set.len()]
                }
                weights => weights?,
            };
            for (&id, weight) in set.iter().zip(weights) {
                meter.spend(16)?;
                model.ranks[id.index()] = model.rules.len();
                let disturbs = sharing.disturbed_by(id).into();
                let rule = Rule {
                    weight,
                    set_end,
                    disturbs,
                    ..model.rule(id, &reserved)?
                };
                model.rules.push(rule);
            }
        }
        let watchers = model.rules.iter().enumerate().flat_map(|(rank, rule)| {
            rule.needs.iter().map(move |need| {
                (
                    need.subject,
                    Need {
                        subject: rank,
                        ..*need
                    },
                )
            })
        });
        model.watchers = Lists::grouped(net.place_count(), watchers);
        model.retests = sharing.retests(&model.ranks);
        model.estimate_costs();
        if net.is_stochastic() && !by_steps {
            model.refine();
        }
        Ok(model)
    }

    /// Makes the tick about 2⁻⁶⁴ ms, which leaves as many bits for the whole milliseconds.
    fn refine(&mut self) {
        let (above, below) = (
            self.tick.numerator().bit_len(),
            self.tick.denominator().bit_len(),
        );
        self.grain = (64 + above).saturating_sub(below) as u32;
        self.tick /= RBig::from(UBig::ONE << self.grain as usize);
    }

    pub(super) fn refuse_relation(&self) -> Result<()> {
        match self.has_relation {
            true => Err(Error::unsupported(
                "timed graphs and simulation take priorities as numbers, and this net has a relation: ignore `priorities` to drop it",
            )),
            false => Ok(()),
        }
    }

    /// Stops keeping the other transitions up to date.
    pub(super) fn watch_only(&mut self, is_watched: impl Fn(&Rule) -> bool) {
        let is_watched = |rank: Rank| is_watched(&self.rules[rank]);
        self.watchers.retain(|need| is_watched(need.subject));
        self.retests.retain(|&rank| is_watched(rank));
        self.estimate_costs();
    }

    fn estimate_costs(&mut self) {
        for rule in &mut self.rules {
            let moves = rule.takes.iter().chain(&rule.gives);
            let watchers = moves.map(|step| 1 + self.watchers[step.place].len());
            let retests = rule.disturbs.iter().map(|&list| self.retests[list].len());
            rule.cost = 1 + watchers.chain(retests).sum::<usize>() / 4;
        }
    }

    fn rule(&self, id: TransitionId, reserved: &[usize]) -> Result<Rule> {
        let (net, effects) = (&self.net, self.net.effects(id));
        let need = |kind| {
            net.arcs(id, kind).iter().map(move |arc| {
                let (at_least, at_most) = match (kind, arc.weight) {
                    (ArcKind::Inhibitor, 0) => (1, 0),
                    (ArcKind::Inhibitor, weight) => (0, weight - 1),
                    (_, weight) => (weight, u64::MAX),
                };
                Need {
                    subject: arc.place.index(),
                    at_least,
                    at_most,
                }
            })
        };
        let taken = |effect: &crate::net::Effect| {
            if effect.reset {
                u64::MAX
            } else {
                effect.consume
            }
        };
        let moves = |weight: &dyn Fn(&_) -> u64| {
            let all = effects.iter().map(|effect| Move {
                place: effect.place.index(),
                weight: weight(effect),
            });
            all.filter(|step| step.weight > 0).collect()
        };
        let rooms = effects
            .iter()
            .filter(|effect| effect.produce > 0)
            .filter_map(|effect| {
                Some(Room {
                    place: effect.place.index(),
                    reserved: reserved[effect.place.index()],
                    taken: taken(effect),
                    given: effect.produce,
                    capacity: net.capacity(effect.place)?,
                })
            });
        Ok(Rule {
            id,
            enabling: self.ticks(id, net.enabling_time(id))?,
            firing: self.ticks(id, net.firing_time(id))?,
            is_atomic: self.by_steps || net.delay(id).is_some(),
            weight: 0,
            set_end: 0,
            needs: [ArcKind::Input, ArcKind::Read, ArcKind::Inhibitor]
                .into_iter()
                .flat_map(need)
                .collect(),
            takes: moves(&taken),
            gives: moves(&|effect| effect.produce),
            rooms: rooms.collect(),
            guard: net.interpretation().guards.get(&id).cloned().map(Box::new),
            action: net.interpretation().actions.get(&id).cloned(),
            disturbs: Box::default(),
            cost: 0,
        })
    }

    fn ticks(&self, id: TransitionId, time: &Fraction) -> Result<u64> {
        if self.by_steps {
            return Ok(0);
        }
        // A firing in progress is one word: its remaining ticks and its rank.
        let most = u64::MAX >> bits(self.net.transition_count() as u64).max(1);
        let ticks = u64::try_from((&time.0 / &self.tick).numerator()).ok();
        ticks.filter(|&ticks| ticks <= most).ok_or_else(|| {
            Error::too_large(format!(
                "transition `{}`: {} ms is more than {most} times {} ms, the largest step that \
                 divides all of the net's times; round them",
                self.net.transition_name(id),
                time.to_decimal(),
                Fraction(self.tick.clone()).to_decimal(),
            ))
        })
    }

    pub(super) fn milliseconds(&self, ticks: impl Into<RBig>) -> Fraction {
        Fraction(ticks.into() * &self.tick)
    }
}

/// The bits that hold `0..=most`.
pub(super) fn bits(most: u64) -> u32 {
    u64::BITS - most.leading_zeros()
}

/// The frequencies of a conflict set as whole numbers whose sum fits a word.
fn weights(net: &Net, set: &[TransitionId]) -> Result<Vec<u64>> {
    let given = |&id: &TransitionId| match net.delay(id) {
        Some(Delay::Immediate { weight } | Delay::Drawn { weight, .. }) => {
            let constant = weight.constant().map(|weight| &weight.0);
            constant.ok_or_else(|| Error::unsupported("a weight depends on the marking"))
        }
        _ => Ok(&net.frequency(id).0),
    };
    let given: Vec<&RBig> = set.iter().map(given).collect::<Result<_>>()?;
    let unit = common_measure(given.iter().copied());
    let mut total = 0u64;
    let weight = |(&id, given): (&TransitionId, &RBig)| {
        let weight = u64::try_from((given / &unit).numerator()).ok();
        let Some((weight, sum)) =
            weight.and_then(|weight| Some((weight, total.checked_add(weight)?)))
        else {
            return Err(Error::too_large(format!(
                "transition `{}`: the frequencies in its conflict set need more than 64 bits as \
                 whole numbers; round them",
                net.transition_name(id)
            )));
        };
        total = sum;
        Ok(weight)
    };
    set.iter().zip(given).map(weight).collect()
}
