//! The configurations of a prefix, and predicates on their markings, as clauses.

use crate::base::{Meter, Stop};
use crate::engines::unfold::{EventId, Prefix};
use crate::logic::{Formula, Node, Sum};
use crate::net::{Lists, Net};
use crate::solve::{FALSE, Literal, Sat, TRUE};
use crate::{PlaceId, TransitionId};

/// Its clauses allow every set of events that is causally closed and free of direct conflicts.
/// Cycles are left to [`super::cycles`].
pub(in crate::engines::unfold) struct Encoder {
    /// The net of which predicates speak.
    pub(super) net: Net,
    pub(crate) sat: Sat,
    /// By event. A cut-off never occurs.
    pub(crate) occurs: Vec<Literal>,
    /// By place, whether each of its conditions is produced, and whether it is consumed.
    pub(super) tokens: Lists<[Literal; 2]>,
    /// By place, the literals that imply that it is empty and that it is marked, once needed.
    pub(super) places: Vec<[Option<Literal>; 2]>,
}

impl Encoder {
    pub(super) fn new(prefix: &Prefix, meter: &Meter) -> Result<Self, Stop> {
        // The indexes of the prefix and of its cycles are built in one go, by sorting.
        if !meter.process_has_room(5 * prefix.bytes()) {
            return Err(Stop::Memory);
        }
        let mut sat = Sat::new();
        let literal = |event| {
            if prefix.is_cutoff(event) {
                Ok(FALSE)
            } else {
                sat.fresh()
            }
        };
        let occurs: Vec<_> = prefix.events().map(literal).collect::<Result<_, _>>()?;
        let occurring = |events: &[EventId]| -> Vec<Literal> {
            let literals = events.iter().map(|event| occurs[event.index()]);
            literals.filter(|&occurs| occurs != FALSE).collect()
        };
        let mut tokens = Vec::new();
        for condition in prefix.conditions() {
            let producer = prefix.producer(condition);
            let produced = producer.map_or(TRUE, |event| occurs[event.index()]);
            if produced == FALSE {
                continue;
            }
            let consumed = sat.at_most_one(occurring(prefix.consumers(condition)), meter)?;
            let readers = occurring(prefix.readers(condition));
            for used in readers.into_iter().chain([consumed]) {
                sat.add(&[-used, produced], meter)?;
            }
            let place = prefix.place(condition).index();
            meter.push(&mut tokens, (place, [produced, consumed]))?;
        }
        let places = prefix.net().place_count();
        let by_place = Lists::counted(places, tokens.iter().copied(), meter)?;
        meter.free(tokens);
        Ok(Self {
            net: prefix.original().clone(),
            sat,
            occurs,
            tokens: by_place,
            places: vec![[None; 2]; places],
        })
    }

    pub(crate) fn occurs(&self, event: EventId) -> Literal {
        self.occurs[event.index()]
    }

    /// A literal that implies that the predicate has `value`, and can be true whenever it has.
    pub(super) fn predicate(
        &mut self,
        formula: &Formula,
        value: bool,
        meter: &Meter,
    ) -> Result<Literal, Stop> {
        formula.descend(|| match formula.node() {
            Node::Constant(constant) => Ok(if *constant == value { TRUE } else { FALSE }),
            Node::AtMost(sum, bound) => self.comparison(sum, *bound, value, meter),
            Node::Enabled(transitions) => self.enabled(transitions.iter().copied(), value, meter),
            Node::Deadlock => self.enabled(self.net.transitions(), !value, meter),
            Node::Not(inner) => self.predicate(inner, !value, meter),
            Node::And(parts) | Node::Or(parts) => {
                let parts = parts
                    .iter()
                    .map(|part| self.predicate(part, value, meter))
                    .collect::<Result<_, _>>()?;
                self.join(
                    parts,
                    matches!(formula.node(), Node::And(_)) == value,
                    meter,
                )
            }
            _ => unreachable!("only valid predicates are encoded"),
        })
    }

    fn join(&mut self, parts: Vec<Literal>, all: bool, meter: &Meter) -> Result<Literal, Stop> {
        if all {
            self.sat.all(parts, meter)
        } else {
            self.sat.any(parts, meter)
        }
    }

    fn comparison(
        &mut self,
        sum: &Sum,
        bound: i128,
        at_most: bool,
        meter: &Meter,
    ) -> Result<Literal, Stop> {
        let (sign, mut need) = if at_most {
            (-1, bound.saturating_neg())
        } else {
            (1, bound.saturating_add(1))
        };
        let mut terms = Vec::new();
        for &(place, weight) in sum.terms() {
            let weight = sign * i128::from(weight);
            need = need.saturating_sub(weight.min(0));
            terms.push((self.place(place, weight > 0, meter)?, weight.abs()));
        }
        match terms[..] {
            [(only, weight)] if 0 < need && need <= weight => Ok(only),
            _ => self.sat.at_least(&terms, need, meter),
        }
    }

    fn enabled(
        &mut self,
        transitions: impl Iterator<Item = TransitionId>,
        value: bool,
        meter: &Meter,
    ) -> Result<Literal, Stop> {
        let net = self.net.clone();
        let mut each = Vec::new();
        for transition in transitions {
            let effects = net.effects(transition);
            if effects.iter().all(|effect| effect.at_least <= 1) {
                let needs = effects.iter().filter(|effect| effect.at_least == 1);
                let needs = needs
                    .map(|effect| self.place(effect.place, value, meter))
                    .collect::<Result<_, _>>()?;
                each.push(self.join(needs, value, meter)?);
            }
        }
        self.join(each, !value, meter)
    }

    fn place(&mut self, place: PlaceId, marked: bool, meter: &Meter) -> Result<Literal, Stop> {
        let known = self.places[place.index()];
        if let Some(literal) = known[usize::from(marked)] {
            return Ok(literal);
        }
        let conditions = &self.tokens[place.index()];
        let literal = if marked {
            let in_cut = |&[produced, consumed]: &[Literal; 2]| {
                self.sat.all(vec![produced, -consumed], meter)
            };
            let in_cut = conditions.iter().map(in_cut).collect::<Result<_, _>>()?;
            self.sat.any(in_cut, meter)?
        } else {
            let empty = self.sat.fresh()?;
            for &[produced, consumed] in conditions {
                self.sat.add(&[-empty, -produced, consumed], meter)?;
            }
            empty
        };
        if let Some(opposite) = known[usize::from(!marked)] {
            self.sat.add(&[-literal, -opposite], meter)?;
        }
        self.places[place.index()][usize::from(marked)] = Some(literal);
        Ok(literal)
    }
}
