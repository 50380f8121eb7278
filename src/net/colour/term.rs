//! Terms that have passed the type check: values, and multisets of colours.
//!
//! The constructors flatten and fold, so that the shapes which can be solved are easy to see.

use std::sync::Arc;

/// One column of a colour, a truth value as 0 or 1, or an integer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Value {
    Constant(i64),
    /// A position in the binding.
    Variable(usize),
    /// Some steps onwards in a cycle.
    Turned(Box<Value>, Turn),
    Mapped(Box<Value>, Arc<Staircase>),
    Compare(Order, Box<[Value; 2]>),
    All(Vec<Value>),
    Any(Vec<Value>),
    Arithmetic(Operation, Box<[Value; 2]>),
    /// The number of tokens in a multiset of this many columns.
    Cardinality(usize, Box<Bag>),
    /// The number of tokens of one colour.
    Multiplicity(Box<Bag>, Vec<Value>),
}

/// A rotation of the positions below `size`, with `by` among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Turn {
    by: i64,
    size: i64,
}

impl Turn {
    pub(super) const NONE: Self = Self {
        by: 0,
        size: i64::MAX,
    };

    pub(crate) fn new(by: i64, size: i64) -> Self {
        Self {
            by: by.rem_euclid(size),
            size,
        }
    }

    #[inline]
    pub(super) fn apply(self, position: i64) -> i64 {
        let room = self.size - self.by;
        if position >= room {
            position - room
        } else {
            position + self.by
        }
    }

    pub(super) fn inverse(self) -> Self {
        Self::new(-self.by, self.size)
    }
}

/// A function that is constant on stretches: where each begins, from 0 on, and its value there.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Staircase(pub(crate) Vec<(i64, i64)>);

impl Staircase {
    pub(super) fn at(&self, position: i64) -> i64 {
        self.0[self.0.partition_point(|&(start, _)| start <= position) - 1].1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Order {
    Equal,
    Unequal,
    Less,
    AtMost,
}

impl Order {
    #[inline]
    pub(super) fn holds(self, left: i64, right: i64) -> bool {
        match self {
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::Less => left < right,
            Self::AtMost => left <= right,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

impl Operation {
    /// Division rounds so that the remainder is never negative.
    pub(super) fn apply(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => left.checked_div_euclid(right),
            Self::Modulo => left.checked_rem_euclid(right),
        }
    }
}

impl Value {
    pub(crate) fn truth(holds: bool) -> Self {
        Self::Constant(holds.into())
    }

    pub(crate) fn turned(self, turn: Turn) -> Self {
        match self {
            _ if turn.by == 0 => self,
            Self::Constant(position) => Self::Constant(turn.apply(position)),
            Self::Turned(inner, first) => inner.turned(Turn::new(turn.apply(first.by), turn.size)),
            _ => Self::Turned(Box::new(self), turn),
        }
    }

    pub(crate) fn mapped(self, stairs: &Arc<Staircase>) -> Self {
        match (self, stairs.0.as_slice()) {
            (Self::Constant(position), _) => Self::Constant(stairs.at(position)),
            (Self::Variable(_), &[(_, only)]) => Self::Constant(only),
            (value, _) => Self::Mapped(Box::new(value), Arc::clone(stairs)),
        }
    }

    pub(crate) fn compare(order: Order, left: Self, right: Self) -> Self {
        match (&left, &right) {
            (&Self::Constant(left), &Self::Constant(right)) => {
                Self::truth(order.holds(left, right))
            }
            _ if matches!(order, Order::Equal | Order::Unequal) && right < left => {
                Self::Compare(order, Box::new([right, left]))
            }
            _ => Self::Compare(order, Box::new([left, right])),
        }
    }

    pub(crate) fn arithmetic(operation: Operation, left: Self, right: Self) -> Self {
        match (operation, &left, &right) {
            (_, &Self::Constant(a), &Self::Constant(b))
                if let Some(value) = operation.apply(a, b) =>
            {
                Self::Constant(value)
            }
            (Operation::Add, _, Self::Constant(0)) => left,
            _ => Self::Arithmetic(operation, Box::new([left, right])),
        }
    }

    /// The conjunction or the disjunction of truth values.
    pub(crate) fn join(parts: impl IntoIterator<Item = Self>, conjunction: bool) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match (part, conjunction) {
                (Self::All(inner), true) | (Self::Any(inner), false) => flat.extend(inner),
                (Self::Constant(value), _) if (value != 0) == conjunction => {}
                (Self::Constant(_), _) => return Self::truth(!conjunction),
                (part @ (Self::All(_) | Self::Any(_) | Self::Compare(..)), _) => flat.push(part),
                (part, _) => flat.push(Self::compare(Order::Unequal, part, Self::truth(false))),
            }
        }
        match flat.len() {
            0 => Self::truth(conjunction),
            1 => flat.remove(0),
            _ if conjunction => Self::All(flat),
            _ => Self::Any(flat),
        }
    }

    pub(crate) fn negated(self) -> Self {
        match self {
            Self::All(parts) => Self::join(parts.into_iter().map(Self::negated), false),
            Self::Any(parts) => Self::join(parts.into_iter().map(Self::negated), true),
            Self::Compare(order, sides) => match (order, *sides) {
                (Order::Equal, [left, right]) => Self::compare(Order::Unequal, left, right),
                (Order::Unequal, [left, right]) => Self::compare(Order::Equal, left, right),
                (Order::Less, [left, right]) => Self::compare(Order::AtMost, right, left),
                (Order::AtMost, [left, right]) => Self::compare(Order::Less, right, left),
            },
            value => Self::compare(Order::Equal, value, Self::truth(false)),
        }
    }

    /// The parts that must all hold for this truth value to hold.
    pub(crate) fn into_conjuncts(self) -> Vec<Self> {
        match Self::join([self], true) {
            Self::Constant(1) => Vec::new(),
            Self::All(parts) => parts,
            only => vec![only],
        }
    }

    /// The variable and the turn, if the value is no more than that.
    #[inline]
    pub(super) fn as_turned_variable(&self) -> Option<(usize, Turn)> {
        match self {
            &Self::Variable(slot) => Some((slot, Turn::NONE)),
            Self::Turned(inner, turn) if let Self::Variable(slot) = **inner => Some((slot, *turn)),
            _ => None,
        }
    }

    /// The values and the multiset that are this value's operands.
    fn operands(&self) -> (&[Self], Option<&Bag>) {
        match self {
            Self::Constant(_) | Self::Variable(_) => (&[], None),
            Self::Turned(inner, _) | Self::Mapped(inner, _) => (std::slice::from_ref(inner), None),
            Self::Compare(_, sides) | Self::Arithmetic(_, sides) => (&**sides, None),
            Self::All(parts) | Self::Any(parts) => (parts, None),
            Self::Cardinality(_, bag) => (&[], Some(bag)),
            Self::Multiplicity(bag, colour) => (colour, Some(bag)),
        }
    }

    pub(super) fn has_variable(&self, test: &mut impl FnMut(usize) -> bool) -> bool {
        if let &Self::Variable(slot) = self {
            return test(slot);
        }
        let (values, bag) = self.operands();
        values.iter().any(|value| value.has_variable(test))
            || bag.is_some_and(|bag| bag.has_variable(test))
    }

    /// Whether evaluating can divide by zero or overflow.
    pub(super) fn can_fail(&self) -> bool {
        let (values, bag) = self.operands();
        matches!(self, Self::Arithmetic(..)) || bag.is_some() || values.iter().any(Self::can_fail)
    }

    pub(crate) fn depth(&self) -> usize {
        let (values, bag) = self.operands();
        1 + values
            .iter()
            .map(Self::depth)
            .chain(bag.map(Bag::depth))
            .max()
            .unwrap_or(0)
    }
}

/// A multiset of colours.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Bag {
    Token(Vec<Value>),
    /// One token of each colour of a column of this size.
    Every(i64),
    /// The factors, each with its number of columns.
    Product(Vec<(usize, Bag)>),
    Sum(Vec<Bag>),
    Scaled(Value, Box<Bag>),
    /// No colour's count goes below 0.
    Difference(Box<[Bag; 2]>),
}

impl Bag {
    pub(crate) const EMPTY: Self = Self::Sum(Vec::new());

    pub(crate) fn every(sort: &[Arc<super::Column>]) -> Self {
        Self::product(
            sort.iter()
                .map(|column| (1, Self::Every(column.size)))
                .collect(),
        )
    }

    pub(crate) fn product(mut factors: Vec<(usize, Self)>) -> Self {
        if factors.len() == 1 {
            return factors.remove(0).1;
        }
        if !factors
            .iter()
            .all(|(_, factor)| matches!(factor, Self::Token(_)))
        {
            return Self::Product(factors);
        }
        let columns = factors.into_iter().flat_map(|(_, factor)| match factor {
            Self::Token(colour) => colour,
            _ => Vec::new(),
        });
        Self::Token(columns.collect())
    }

    pub(crate) fn sum(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match part {
                Self::Sum(inner) if flat.is_empty() => flat = inner,
                Self::Sum(inner) => flat.extend(inner),
                part => flat.push(part),
            }
        }
        if flat.len() == 1 {
            flat.remove(0)
        } else {
            Self::Sum(flat)
        }
    }

    pub(crate) fn scaled(self, factor: Value) -> Self {
        match (factor, self) {
            (Value::Constant(0), _) => Self::EMPTY,
            (Value::Constant(1), bag) => bag,
            (factor @ Value::Constant(2..), Self::Sum(parts)) => {
                Self::sum(parts.into_iter().map(|part| part.scaled(factor.clone())))
            }
            (Value::Constant(outer @ 2..), Self::Scaled(Value::Constant(inner @ 2..), bag))
                if let Some(factor) = outer.checked_mul(inner) =>
            {
                Self::Scaled(Value::Constant(factor), bag)
            }
            (factor, bag) => Self::Scaled(factor, Box::new(bag)),
        }
    }

    pub(crate) fn minus(self, other: Self) -> Self {
        Self::Difference(Box::new(match self {
            Self::Difference(sides) => {
                let [whole, taken] = *sides;
                [whole, Self::sum([taken, other])]
            }
            whole => [whole, other],
        }))
    }

    pub(super) fn summands(&self) -> &[Self] {
        match self {
            Self::Sum(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// The count and the colour, if the multiset is some tokens of one colour.
    pub(super) fn as_tokens(&self) -> Option<(i64, &[Value])> {
        match self {
            Self::Token(colour) => Some((1, colour)),
            Self::Scaled(Value::Constant(count @ 1..), bag) if let Self::Token(colour) = &**bag => {
                Some((*count, colour))
            }
            _ => None,
        }
    }

    fn operands(&self) -> (&[Value], impl Iterator<Item = &Self>) {
        let (values, bags, factors): (&[Value], &[Self], &[(usize, Self)]) = match self {
            Self::Token(colour) => (colour, &[], &[]),
            Self::Every(_) => (&[], &[], &[]),
            Self::Product(factors) => (&[], &[], factors),
            Self::Sum(parts) => (&[], parts, &[]),
            Self::Scaled(factor, bag) => {
                (std::slice::from_ref(factor), std::slice::from_ref(bag), &[])
            }
            Self::Difference(sides) => (&[], &**sides, &[]),
        };
        (
            values,
            bags.iter().chain(factors.iter().map(|(_, bag)| bag)),
        )
    }

    pub(super) fn has_variable(&self, test: &mut impl FnMut(usize) -> bool) -> bool {
        let (values, mut bags) = self.operands();
        values.iter().any(|value| value.has_variable(test))
            || bags.any(|bag| bag.has_variable(test))
    }

    pub(crate) fn depth(&self) -> usize {
        let (values, bags) = self.operands();
        1 + values
            .iter()
            .map(Value::depth)
            .chain(bags.map(Self::depth))
            .max()
            .unwrap_or(0)
    }
}
