//! Literals that stand for connectives, counts and comparisons of other literals.

use std::collections::BTreeMap;

use super::{FALSE, Literal, Sat, TRUE};
use crate::base::{Meter, Stop};

/// For some values, the literal that says that one number is at least that.
pub(crate) type Ladder = BTreeMap<i128, Literal>;

impl Sat {
    /// The literal for "at least `least`", which is added to `ladder` if it is new.
    pub(crate) fn rung(
        &mut self,
        ladder: &mut Ladder,
        least: i128,
        meter: &Meter,
    ) -> Result<Literal, Stop> {
        if least <= 0 {
            return Ok(TRUE);
        }
        if let Some(&known) = ladder.get(&least) {
            return Ok(known);
        }
        let literal = self.fresh()?;
        if let Some((_, &fewer)) = ladder.range(..least).next_back() {
            self.add(&[-literal, fewer], meter)?;
        }
        if let Some((_, &more)) = ladder.range(least..).next() {
            self.add(&[-more, literal], meter)?;
        }
        ladder.insert(least, literal);
        Ok(literal)
    }

    /// A literal that implies one of `parts`.
    pub(crate) fn any(&mut self, mut parts: Vec<Literal>, meter: &Meter) -> Result<Literal, Stop> {
        parts.retain(|&part| part != FALSE);
        match parts[..] {
            [] => Ok(FALSE),
            [only] => Ok(only),
            _ if parts.contains(&TRUE) => Ok(TRUE),
            _ => {
                let any = self.fresh()?;
                parts.push(-any);
                self.add(&parts, meter).map(|()| any)
            }
        }
    }

    /// A literal that implies all of `parts`.
    pub(crate) fn all(&mut self, mut parts: Vec<Literal>, meter: &Meter) -> Result<Literal, Stop> {
        parts.retain(|&part| part != TRUE);
        match parts[..] {
            [] => Ok(TRUE),
            [only] => Ok(only),
            _ if parts.contains(&FALSE) => Ok(FALSE),
            _ => {
                let all = self.fresh()?;
                parts
                    .iter()
                    .try_for_each(|&part| self.add(&[-all, part], meter))?;
                Ok(all)
            }
        }
    }

    /// Allows at most one of `members`, and gives a literal that holds exactly if one does.
    pub(crate) fn at_most_one(
        &mut self,
        mut members: Vec<Literal>,
        meter: &Meter,
    ) -> Result<Literal, Stop> {
        const GROUP: usize = 4;
        while members.len() > 1 {
            members = members
                .chunks(GROUP)
                .map(|group| self.one_of_few(group, meter))
                .collect::<Result<_, _>>()?;
        }
        Ok(members.first().copied().unwrap_or(FALSE))
    }

    fn one_of_few(&mut self, group: &[Literal], meter: &Meter) -> Result<Literal, Stop> {
        let some = self.any(group.to_vec(), meter)?;
        for (position, &member) in group.iter().enumerate().filter(|_| group.len() > 1) {
            self.add(&[-member, some], meter)?;
            group[..position]
                .iter()
                .try_for_each(|&other| self.add(&[-member, -other], meter))?;
        }
        Ok(some)
    }

    /// A literal that implies that the weights of the true `terms`, all positive, reach `need`.
    pub(crate) fn at_least(
        &mut self,
        terms: &[(Literal, i128)],
        need: i128,
        meter: &Meter,
    ) -> Result<Literal, Stop> {
        let mut left: i128 = terms.iter().map(|&(_, weight)| weight).sum();
        let mut layer = BTreeMap::new();
        let top = self.demand(&mut layer, need, left)?;
        for &(literal, weight) in terms {
            left -= weight;
            for (need, node) in std::mem::take(&mut layer) {
                let (with, without) = (
                    self.demand(&mut layer, need - weight, left)?,
                    self.demand(&mut layer, need, left)?,
                );
                self.add(&[-node, with], meter)?;
                self.add(&[-node, literal, without], meter)?;
            }
        }
        Ok(top)
    }

    /// The literal in `layer` for "the terms that remain, which weigh `left`, reach `need`".
    fn demand(
        &mut self,
        layer: &mut BTreeMap<i128, Literal>,
        need: i128,
        left: i128,
    ) -> Result<Literal, Stop> {
        if need <= 0 || need > left {
            return Ok(if need <= 0 { TRUE } else { FALSE });
        }
        match layer.get(&need) {
            Some(&node) => Ok(node),
            None => Ok(*layer.entry(need).or_insert(self.fresh()?)),
        }
    }

    /// Makes `guard` imply that one binary number, given from its lowest bit, is below another.
    pub(crate) fn below(
        &mut self,
        mut guard: Literal,
        smaller: &[Literal],
        larger: &[Literal],
        meter: &Meter,
    ) -> Result<(), Stop> {
        for bit in (0..smaller.len()).rev() {
            let rest_below = if bit == 0 { FALSE } else { self.fresh()? };
            self.add(&[-guard, -smaller[bit], larger[bit]], meter)?;
            self.add(&[-guard, -smaller[bit], rest_below], meter)?;
            self.add(&[-guard, larger[bit], rest_below], meter)?;
            guard = rest_below;
        }
        Ok(())
    }
}
