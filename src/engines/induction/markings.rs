//! One marking as SAT variables, with what is known of every reachable one.

use super::cube::{Cube, Limit};
use crate::base::Meter;
use crate::logic::{Formula, Node, Sum};
use crate::net::Net;
use crate::solve::{FALSE, Ladder, Literal, Sat, TRUE};
use crate::structure::siphons::Closure;
use crate::structure::{Pairs, PlaceBounds, room_for, size_of_net};
use crate::{Error, PlaceId, Result};

/// Steps for finding invariants, and operations on words for finding pairs.
const INVARIANT_WORK: usize = 1 << 20;
const PAIR_WORK: usize = 1 << 26;
/// The most literals for a comparison of a sum, which is spelt out token by token.
const MOST_GATES: i128 = 1 << 14;

pub(super) struct Markings {
    pub(super) net: Net,
    pub(super) sat: Sat,
    pub(super) meter: Meter,
    pub(super) most: Vec<Option<u64>>,
    /// By place, the literals for "at least so many tokens". They are made as they are needed.
    ladders: Vec<Ladder>,
    traps: Closure,
    pairs: Option<Pairs>,
    /// The cubes of empty traps, and of pairs that are never marked, that the solver was told of.
    pub(super) excluded: Vec<Cube>,
    pub(super) exclusive: Vec<Vec<PlaceId>>,
}

impl Markings {
    pub(super) fn new(net: &Net, meter: Meter) -> Result<Self> {
        room_for(net, 256, &meter)?;
        meter.charge(128 * size_of_net(net))?;
        let PlaceBounds {
            mut most,
            exclusive,
        } = PlaceBounds::of(net, INVARIANT_WORK, &meter)?;
        let pairs = Pairs::of(net, PAIR_WORK, &meter)?;
        for (place, most) in net.places().zip(&mut most) {
            let by_pairs = pairs.as_ref().and_then(|pairs| pairs.most(place));
            *most = most.iter().copied().chain(by_pairs).min();
        }
        let mut markings = Self {
            net: net.clone(),
            sat: Sat::new(),
            meter,
            most,
            ladders: vec![Ladder::new(); net.place_count()],
            traps: Closure::traps(net),
            pairs,
            excluded: Vec::new(),
            exclusive: Vec::new(),
        };
        let marked = net.places().map(|place| markings.at_least(place, 1));
        let marked = marked.collect::<Result<Vec<_>>>()?;
        for set in &exclusive {
            let members = set.iter().map(|place| marked[place.index()]).collect();
            markings.sat.at_most_one(members, &markings.meter)?;
        }
        markings.exclusive = exclusive;
        Ok(markings)
    }

    fn at_least(&mut self, place: PlaceId, tokens: i128) -> Result<Literal> {
        if self.most[place.index()].is_some_and(|most| tokens > most.into()) {
            return Ok(FALSE);
        }
        let ladder = &mut self.ladders[place.index()];
        Ok(self.sat.rung(ladder, tokens, &self.meter)?)
    }

    pub(super) fn literal(&mut self, limit: Limit) -> Result<Literal> {
        match limit.is_lower {
            true => self.at_least(limit.place, limit.tokens),
            false => Ok(-self.at_least(limit.place, limit.tokens + 1)?),
        }
    }

    /// Rules the cube out wherever `condition` holds.
    pub(super) fn exclude(&mut self, cube: &[Limit], condition: Literal) -> Result<()> {
        let outside = cube.iter().map(|&limit| self.literal(limit.negated()));
        let clause: Vec<_> = outside.chain([Ok(-condition)]).collect::<Result<_>>()?;
        Ok(self.sat.add(&clause, &self.meter)?)
    }

    /// A literal that implies that a predicate on tokens has the `wanted` value.
    pub(super) fn encode(&mut self, predicate: &Formula, wanted: bool) -> Result<Literal> {
        predicate.descend(|| match predicate.node() {
            Node::Constant(value) => Ok(if *value == wanted { TRUE } else { FALSE }),
            Node::AtMost(sum, most) if wanted => self.reaches(&sum.clone().negated(), -most),
            Node::AtMost(sum, most) => self.reaches(sum, most + 1),
            Node::Not(inner) => self.encode(inner, !wanted),
            Node::And(parts) | Node::Or(parts) => {
                let parts = parts.iter().map(|part| self.encode(part, wanted));
                let parts = parts.collect::<Result<_>>()?;
                Ok(match matches!(predicate.node(), Node::And(_)) == wanted {
                    true => self.sat.all(parts, &self.meter)?,
                    false => self.sat.any(parts, &self.meter)?,
                })
            }
            _ => Err(Error::too_large("the predicate is too large for induction")),
        })
    }

    fn reaches(&mut self, sum: &Sum, mut least: i128) -> Result<Literal> {
        if let &[(place, weight)] = sum.terms() {
            let most_lacking = (-least).div_euclid(weight.abs().into());
            let tokens = if weight > 0 {
                -most_lacking
            } else {
                most_lacking
            };
            return self.literal(Limit::new(place, weight > 0, tokens));
        }
        let refusal = || Error::unsupported("induction needs small bounds on the places of a sum");
        let (mut terms, mut total) = (Vec::new(), 0);
        for &(place, weight) in sum.terms() {
            let most = self.most[place.index()].filter(|&most| most <= 64);
            for tokens in 1..=most.ok_or_else(refusal)? {
                let (literal, weight) = (self.at_least(place, tokens.into())?, i128::from(weight));
                terms.push((if weight > 0 { literal } else { -literal }, weight.abs()));
                (least, total) = (least - weight.min(0), total + weight.abs());
            }
        }
        if least.min(total - least).saturating_mul(terms.len() as i128) > MOST_GATES {
            return Err(refusal());
        }
        Ok(self.sat.at_least(&terms, least, &self.meter)?)
    }

    /// A marking that meets the assumptions, if there is one. It is `None` if `work` runs out.
    pub(super) fn solve(
        &mut self,
        assumptions: &[Literal],
        work: &mut usize,
    ) -> Result<Option<Option<Vec<u64>>>> {
        loop {
            match self.sat.solve_under(assumptions, work, &self.meter)? {
                Some(true) => {}
                Some(false) => return Ok(Some(None)),
                None => return Ok(None),
            }
            let tokens = |ladder: &Ladder| {
                let highest = ladder.iter().rfind(|rung| self.sat.holds(*rung.1));
                highest.map_or(0, |rung| u64::try_from(*rung.0).unwrap_or(u64::MAX))
            };
            let marking: Vec<u64> = self.ladders.iter().map(tokens).collect();
            let flaws = self.flaws(&marking)?;
            if flaws.is_empty() {
                return Ok(Some(Some(marking)));
            }
            for flaw in flaws {
                self.exclude(&flaw, TRUE)?;
                self.meter.charge(size_of_val(flaw.as_slice()))?;
                self.excluded.push(flaw);
            }
            *work = work.saturating_sub(size_of_net(&self.net) / 8);
            if *work == 0 {
                return Ok(None);
            }
        }
    }

    /// Cubes that hold the marking and no reachable one: pairs, or else a trap that it empties.
    fn flaws(&self, marking: &[u64]) -> Result<Vec<Cube>> {
        let (marked, empty): (Vec<_>, Vec<_>) =
            (self.net.places()).partition(|place| marking[place.index()] > 0);
        let mut flaws = Vec::new();
        if let Some(pairs) = &self.pairs {
            self.meter.spend(marked.len().pow(2) / 16)?;
            for (position, &one) in marked.iter().enumerate() {
                let rivals = marked[..position]
                    .iter()
                    .filter(|&&other| !pairs.together(one, other));
                let both = |&other| [other, one].map(|place| Limit::new(place, true, 1)).into();
                flaws.extend(rivals.take(4).map(both));
            }
        }
        if flaws.is_empty() {
            let largest = self.traps.largest(&empty, &self.meter)?;
            let seed = largest
                .iter()
                .find(|place| self.net.initial_marking()[place.index()] > 0);
            let trap = seed.map(|&seed| self.traps.around(seed, &largest));
            let is_empty = |place| Limit::new(place, false, 0);
            flaws.extend(trap.map(|trap| trap.into_iter().map(is_empty).collect()));
        }
        Ok(flaws)
    }

    /// Adds limits that `marking` is within, and that give the predicate the value that it has there.
    pub(super) fn reasons(
        &self,
        predicate: &Formula,
        value: bool,
        marking: &[u64],
        limits: &mut Vec<Limit>,
    ) {
        predicate.descend(|| match predicate.node() {
            Node::AtMost(sum, most) => {
                let excess = sum.value(marking) - most;
                let mut slack = if value { -excess } else { excess - 1 };
                for &(place, weight) in sum.terms() {
                    let (is_lower, tokens) = ((weight > 0) != value, marking[place.index()]);
                    let most = self.most[place.index()];
                    let room = if is_lower {
                        Some(tokens)
                    } else {
                        most.map(|most| most - tokens)
                    };
                    let given =
                        (slack / i128::from(weight.abs())).min(room.map_or(slack, i128::from));
                    slack -= given * i128::from(weight.abs());
                    let tokens = i128::from(tokens) + if is_lower { -given } else { given };
                    limits.extend(
                        (Some(given) != room.map(i128::from))
                            .then(|| Limit::new(place, is_lower, tokens)),
                    );
                }
            }
            Node::Not(inner) => self.reasons(inner, !value, marking, limits),
            Node::And(parts) | Node::Or(parts) => {
                let needs_all = matches!(predicate.node(), Node::And(_)) == value;
                let tells = |part: &&Formula| needs_all || part.holds(&self.net, marking) == value;
                for part in parts
                    .iter()
                    .filter(tells)
                    .take(if needs_all { parts.len() } else { 1 })
                {
                    self.reasons(part, value, marking, limits);
                }
            }
            _ => {}
        });
    }
}
