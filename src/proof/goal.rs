//! A goal in the terms of a proof.

use super::{Literal, NO_LIMIT, System, Terms, Touch, Weights};
use crate::base::{Meter, stack};
use crate::logic::{Formula, Node};
use crate::net::{Aspect, Net};
use crate::{Error, Result, TransitionId};

/// Where the tokens of one of the net's places are among the places of the proof.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Image {
    Place(u32),
    /// It has none where the goal holds.
    Empty,
    Lost,
}

struct Wording<'a> {
    net: &'a Net,
    system: &'a System,
    images: Vec<Image>,
    terms: &'a mut Terms,
    meter: &'a Meter,
}

/// A literal that holds in the image of every marking that satisfies `goal`. What the proof cannot
/// speak of counts as possible: variables, guards, priorities, and places that are fused away.
///
/// `system` is that of the net itself.
pub(crate) fn word_goal(
    net: &Net,
    system: &System,
    fusion: Option<&[Weights]>,
    goal: &Formula,
    terms: &mut Terms,
    meter: &Meter,
) -> Result<Literal> {
    meter.spend(net.place_count())?;
    let mut wording = Wording {
        net,
        system,
        images: (0..net.place_count() as u32).map(Image::Place).collect(),
        terms,
        meter,
    };
    let mut parts = Vec::new();
    if let Some(sums) = fusion {
        // In a dead marking, a place is empty if one token there is all that a transition needs.
        let mut is_empty = vec![false; net.place_count()];
        for transition in net.transitions().filter(|_| *goal.node() == Node::Deadlock) {
            let touches = system.rules[transition.index()].iter();
            let mut tested = touches.filter(|touch| touch.tests().next().is_some());
            if let (Some(only), None) = (tested.next(), tested.next()) {
                is_empty[only.place as usize] |=
                    (only.least, only.most) == (1, NO_LIMIT) && !wording.has_guard(transition);
            }
        }
        let unnamed = |&is_empty| if is_empty { Image::Empty } else { Image::Lost };
        wording.images = is_empty.iter().map(unnamed).collect();
        for (fused, sum) in (0..).zip(sums) {
            meter.spend(sum.len())?;
            let mut others = sum.iter().filter(|term| !is_empty[term.0 as usize]);
            match (others.next(), others.next()) {
                (None, _) => parts.push(Literal::at_most(fused, 0)),
                (Some(&(place, 1)), None) => wording.images[place as usize] = Image::Place(fused),
                _ => {}
            }
        }
    }
    parts.push(wording.implied(goal, true)?);
    wording.terms.all(parts, meter)
}

impl Wording<'_> {
    fn has_guard(&self, transition: TransitionId) -> bool {
        self.net.interpretation().guards.contains_key(&transition)
    }

    /// A literal that holds wherever the predicate has `value`.
    fn implied(&mut self, predicate: &Formula, value: bool) -> Result<Literal> {
        let net = self.net;
        let (every, parts): (bool, Result<_>) = match predicate.node() {
            Node::Constant(constant) => return Ok(self.terms.constant(*constant == value)),
            Node::AtMost(sum, bound) if sum.variable_terms().is_empty() => {
                let terms = sum.terms().iter();
                let terms = terms.map(|&(place, weight)| (place.index() as u32, weight));
                return self.comparison(terms, *bound, value);
            }
            Node::AtMost(..) => return Ok(self.terms.constant(true)),
            Node::Not(inner) => return stack::try_deeper(|| self.implied(inner, !value)),
            Node::And(parts) | Node::Or(parts) => (
                matches!(predicate.node(), Node::And(_)) == value,
                (parts.iter())
                    .map(|part| stack::try_deeper(|| self.implied(part, value)))
                    .collect(),
            ),
            Node::Enabled(_) if !value && net.aspects().contains(&Aspect::Priorities) => {
                return Ok(self.terms.constant(true));
            }
            Node::Enabled(some) => (
                !value,
                some.iter().map(|&one| self.enabled(one, value)).collect(),
            ),
            // Priorities choose among transitions, and never leave none.
            Node::Deadlock => (
                value,
                (net.transitions().map(|one| self.enabled(one, !value))).collect(),
            ),
            _ => return Err(Error::too_large("the formula is too large")),
        };
        self.junction(every, parts?)
    }

    fn junction(&mut self, every: bool, parts: Vec<Literal>) -> Result<Literal> {
        match every {
            true => self.terms.all(parts, self.meter),
            false => self.terms.any(parts, self.meter),
        }
    }

    fn enabled(&mut self, transition: TransitionId, value: bool) -> Result<Literal> {
        if !value && self.has_guard(transition) {
            return Ok(self.terms.constant(true));
        }
        let system = self.system;
        let tests = system.rules[transition.index()]
            .iter()
            .flat_map(Touch::tests);
        let parts =
            tests.map(|test| self.comparison([(test.term(), test.sign())], test.bound, value));
        let parts = parts.collect::<Result<_>>()?;
        self.junction(value, parts)
    }

    fn comparison(
        &mut self,
        sum: impl IntoIterator<Item = (u32, i64)>,
        bound: i128,
        value: bool,
    ) -> Result<Literal> {
        let mut image = Vec::new();
        for (place, weight) in sum {
            match self.images[place as usize] {
                Image::Place(fused) => image.push((fused, weight)),
                Image::Empty => {}
                Image::Lost => return Ok(self.terms.constant(true)),
            }
        }
        let literal = self.terms.at_most(image, bound, self.meter)?;
        Ok(if value { literal } else { !literal })
    }
}
