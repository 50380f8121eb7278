//! Variables that can swap their colours without changing what a transition does.

use super::{Bag, Order, Transition, Value};
use crate::base::{Meter, Stop};

/// Two variables that trade places. Terms come out with their commuting parts sorted.
#[derive(Clone, Copy)]
struct Swap(usize, usize);

fn sorted<T: Ord>(parts: impl Iterator<Item = T>) -> Vec<T> {
    let mut parts: Vec<T> = parts.collect();
    parts.sort_unstable();
    parts
}

impl Swap {
    fn value(self, value: &Value) -> Value {
        let each = |parts: &[Value]| Vec::from_iter(parts.iter().map(|part| self.value(part)));
        let both = |sides: &[Value; 2]| Box::new([self.value(&sides[0]), self.value(&sides[1])]);
        match value {
            &Value::Variable(slot) if slot == self.0 => Value::Variable(self.1),
            &Value::Variable(slot) if slot == self.1 => Value::Variable(self.0),
            Value::Variable(_) | Value::Constant(_) => value.clone(),
            Value::Turned(inner, turn) => self.value(inner).turned(*turn),
            Value::Mapped(inner, stairs) => self.value(inner).mapped(stairs),
            Value::Compare(order, sides) => {
                Value::compare(*order, self.value(&sides[0]), self.value(&sides[1]))
            }
            Value::All(parts) => Value::All(sorted(each(parts).into_iter())),
            Value::Any(parts) => Value::Any(sorted(each(parts).into_iter())),
            Value::Arithmetic(operation, sides) => Value::Arithmetic(*operation, both(sides)),
            Value::Cardinality(width, bag) => Value::Cardinality(*width, Box::new(self.bag(bag))),
            Value::Multiplicity(bag, colour) => {
                Value::Multiplicity(Box::new(self.bag(bag)), each(colour))
            }
        }
    }

    fn bag(self, bag: &Bag) -> Bag {
        match bag {
            Bag::Token(colour) => {
                Bag::Token(colour.iter().map(|value| self.value(value)).collect())
            }
            Bag::Every(_) => bag.clone(),
            Bag::Product(factors) => Bag::Product(
                factors
                    .iter()
                    .map(|(width, bag)| (*width, self.bag(bag)))
                    .collect(),
            ),
            Bag::Sum(parts) => Bag::Sum(sorted(parts.iter().map(|part| self.bag(part)))),
            Bag::Scaled(factor, bag) => Bag::Scaled(self.value(factor), Box::new(self.bag(bag))),
            Bag::Difference(sides) => {
                Bag::Difference(Box::new([self.bag(&sides[0]), self.bag(&sides[1])]))
            }
        }
    }

    fn keeps(self, transition: &Transition) -> bool {
        let none = Self(0, 0);
        let guard = |swap: Self| sorted(transition.guard.iter().map(|part| swap.value(part)));
        transition.domains[self.0] == transition.domains[self.1]
            && transition
                .arcs
                .iter()
                .all(|arc| self.bag(&arc.bag) == none.bag(&arc.bag))
            && guard(self) == guard(none)
    }
}

/// Adds to the guard that interchangeable variables ascend, which leaves one binding of each kind.
pub(super) fn order_interchangeable_variables(
    transition: &mut Transition,
    meter: &Meter,
) -> Result<(), Stop> {
    let mut ascending = Vec::new();
    for later in 0..transition.domains.len() {
        meter.poll()?;
        if let Some(earlier) = (0..later)
            .rev()
            .find(|&earlier| Swap(earlier, later).keeps(transition))
        {
            ascending.push(Value::compare(
                Order::AtMost,
                Value::Variable(earlier),
                Value::Variable(later),
            ));
        }
    }
    transition.guard.extend(ascending);
    Ok(())
}
