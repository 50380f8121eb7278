//! Merging the colours that a net does not tell apart.
//!
//! Each column of each place is cut into stretches of a cycle, so that markings with as many tokens
//! in each stretch can match each other's firings. A variable that is compared with another, or
//! that the inputs mention twice, keeps all its colours apart, and so do the columns that feed it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::symmetry::order_interchangeable_variables;
use super::{Bag, ColouredNet, Column, Model, Order, Staircase, Transition, Turn, Value};
use crate::base::{Meter, Stop};
use crate::net::ArcKind;

/// A column with more stretches than this is left as it is.
const MOST_CUTS: usize = 1024;

/// By place and column, the colour that stands for each colour, unless that is itself.
pub(crate) struct Merging(pub(super) Vec<Vec<Option<Arc<Staircase>>>>);

/// A column of a place, or of a binding.
struct Party {
    size: i64,
    /// Where stretches begin. `None` keeps all colours apart.
    cuts: Option<BTreeSet<i64>>,
    /// Those that must be cut wherever this one is, after a turn.
    followers: Vec<(usize, Turn)>,
    /// How often the inputs mention a variable.
    inputs: usize,
}

#[derive(Default)]
struct Refinement {
    parties: Vec<Party>,
    /// A party with a cut to make in it, or with `None` to make all.
    pending: Vec<(usize, Option<i64>)>,
}

impl Refinement {
    /// Adds a party for each column, and gives the first.
    fn add(&mut self, sort: &[Arc<Column>]) -> usize {
        let party = |column: &Arc<Column>| Party {
            size: column.size,
            cuts: Some(BTreeSet::new()),
            followers: Vec::new(),
            inputs: 0,
        };
        self.parties.extend(sort.iter().map(party));
        self.parties.len() - sort.len()
    }

    fn single_out(&mut self, party: usize, position: i64) {
        self.pending
            .extend([(party, Some(position)), (party, Some(position + 1))]);
    }

    /// A test for `has_variable` that keeps apart the colours of every variable that it sees.
    fn apart(&mut self, variables: usize) -> impl FnMut(usize) -> bool {
        move |slot| {
            self.pending.push((variables + slot, None));
            false
        }
    }

    fn see_guard(&mut self, condition: &Value, variables: usize) {
        let against_constant = |sides: &[Value; 2], side: usize| match sides[1 - side] {
            Value::Constant(constant) => Some((sides[side].as_turned_variable()?, constant, side)),
            _ => None,
        };
        match condition {
            Value::All(parts) | Value::Any(parts) => parts
                .iter()
                .for_each(|part| self.see_guard(part, variables)),
            Value::Compare(order, sides)
                if let Some(((slot, turn), constant, side)) =
                    (0..2).find_map(|side| against_constant(sides, side)) =>
            {
                let past = constant.saturating_add(1);
                let cuts = match (order, side) {
                    (Order::Equal | Order::Unequal, _) => [constant, past],
                    (Order::Less, 0) | (Order::AtMost, 1) => [0, constant],
                    _ => [0, past],
                };
                let size = self.parties[variables + slot].size;
                let turned_back = |cut: i64| {
                    (
                        variables + slot,
                        Some(turn.inverse().apply(cut.clamp(0, size) % size)),
                    )
                };
                self.pending.extend(cuts.map(turned_back));
            }
            _ => _ = condition.has_variable(&mut self.apart(variables)),
        }
    }

    /// Looks at a multiset that is needed, or that inhibits.
    fn see_test(
        &mut self,
        bag: &Bag,
        kind: ArcKind,
        columns: std::ops::Range<usize>,
        variables: usize,
    ) {
        for summand in bag.summands() {
            let Some((count, colour)) = summand.as_tokens().filter(|_| kind == ArcKind::Input)
            else {
                summand.has_variable(&mut self.apart(variables));
                self.pending
                    .extend(columns.clone().map(|column| (column, None)));
                continue;
            };
            for (column, value) in columns.clone().zip(colour) {
                match (value, value.as_turned_variable()) {
                    (&Value::Constant(position), _) => self.single_out(column, position),
                    (_, Some((slot, turn))) => {
                        self.parties[column]
                            .followers
                            .push((variables + slot, turn.inverse()));
                        let variable = &mut self.parties[variables + slot];
                        variable.followers.push((column, turn));
                        variable.inputs += 1;
                        if count > 1 || variable.inputs > 1 {
                            self.pending.push((column, None));
                        }
                    }
                    _ => {
                        value.has_variable(&mut self.apart(variables));
                        self.pending.push((column, None));
                    }
                }
            }
        }
    }

    /// Looks at a multiset that is produced. Within a difference, counts must be even over a stretch.
    fn see_output(
        &mut self,
        bag: &Bag,
        first_column: usize,
        variables: usize,
        in_difference: bool,
    ) {
        match bag {
            Bag::Token(colour) => {
                for (column, value) in (first_column..).zip(colour) {
                    match (value, value.as_turned_variable()) {
                        (&Value::Constant(position), _) if in_difference => {
                            self.single_out(column, position)
                        }
                        (_, Some((slot, turn))) if !in_difference => {
                            self.parties[column]
                                .followers
                                .push((variables + slot, turn.inverse()));
                        }
                        _ => {
                            value.has_variable(&mut self.apart(variables));
                            self.pending.extend(in_difference.then_some((column, None)));
                        }
                    }
                }
            }
            Bag::Every(_) => {}
            Bag::Product(factors) => {
                let mut column = first_column;
                for (width, factor) in factors {
                    self.see_output(factor, column, variables, in_difference);
                    column += width;
                }
            }
            Bag::Sum(parts) => parts
                .iter()
                .for_each(|part| self.see_output(part, first_column, variables, in_difference)),
            Bag::Scaled(factor, bag) => {
                factor.has_variable(&mut self.apart(variables));
                self.see_output(bag, first_column, variables, in_difference);
            }
            Bag::Difference(sides) => sides
                .iter()
                .for_each(|side| self.see_output(side, first_column, variables, true)),
        }
    }

    fn settle(&mut self, meter: &Meter) -> Result<(), Stop> {
        while let Some((party, cut)) = self.pending.pop() {
            let party = &mut self.parties[party];
            meter.spend(1 + party.followers.len())?;
            let Some(cuts) = &mut party.cuts else {
                continue;
            };
            let mut cut = cut.map(|cut| cut % party.size);
            if cut.is_some_and(|cut| !cuts.insert(cut)) {
                continue;
            }
            if cut.is_none() || cuts.len() > MOST_CUTS {
                (party.cuts, cut) = (None, None);
            }
            let passed_on =
                |&(follower, turn): &(usize, Turn)| (follower, cut.map(|cut| turn.apply(cut)));
            self.pending.extend(party.followers.iter().map(passed_on));
        }
        Ok(())
    }
}

impl Party {
    /// The map from each colour to the first of its stretch.
    fn staircase(&self) -> Option<Arc<Staircase>> {
        let cuts = self
            .cuts
            .as_ref()
            .filter(|cuts| (cuts.len().max(1) as i64) < self.size)?;
        let around_the_end = (!cuts.contains(&0)).then(|| (0, cuts.last().copied().unwrap_or(0)));
        Some(Arc::new(Staircase(
            around_the_end
                .into_iter()
                .chain(cuts.iter().map(|&cut| (cut, cut)))
                .collect(),
        )))
    }
}

/// `bag` with each colour replaced by the one that stands for it.
fn merged(bag: &Bag, columns: &[Option<Arc<Staircase>>]) -> Bag {
    match bag {
        Bag::Token(colour) => {
            let stand_in = |(value, stairs): (&Value, &Option<_>)| match stairs {
                Some(stairs) => value.clone().mapped(stairs),
                None => value.clone(),
            };
            Bag::Token(colour.iter().zip(columns).map(stand_in).collect())
        }
        &Bag::Every(size) => columns[0].as_ref().map_or(Bag::Every(size), |stairs| {
            let ends = stairs
                .0
                .iter()
                .skip(1)
                .map(|&(start, _)| start)
                .chain([size]);
            Bag::sum(stairs.0.iter().zip(ends).map(|(&(start, first), end)| {
                Bag::Token(vec![Value::Constant(first)]).scaled(Value::Constant(end - start))
            }))
        }),
        Bag::Product(factors) => {
            let mut rest = columns;
            Bag::product(Vec::from_iter(factors.iter().map(|(width, factor)| {
                let factor = merged(factor, rest);
                rest = &rest[*width..];
                (*width, factor)
            })))
        }
        Bag::Sum(parts) => Bag::sum(parts.iter().map(|part| merged(part, columns))),
        Bag::Scaled(factor, bag) => merged(bag, columns).scaled(factor.clone()),
        Bag::Difference(sides) => merged(&sides[0], columns).minus(merged(&sides[1], columns)),
    }
}

/// Lets each variable that no input settles take only the first colour of each stretch.
fn restrict_free_variables(transition: &mut Transition, variables: &[Party]) {
    for (slot, variable) in variables
        .iter()
        .enumerate()
        .filter(|(_, variable)| variable.inputs == 0)
    {
        if let Some(stairs) = variable.staircase() {
            let is = |&(_, first): &(i64, i64)| {
                Value::compare(Order::Equal, Value::Variable(slot), Value::Constant(first))
            };
            transition
                .guard
                .push(Value::join(stairs.0.iter().map(is), false));
        }
    }
}

impl Merging {
    /// A net with the same nodes that behaves alike, also in the colours and bindings that
    /// `net` names.
    pub(super) fn of(net: &ColouredNet, meter: &Meter) -> Result<(Model, Self), Stop> {
        let (mut model, mut refinement) = (Model::clone(&net.model), Refinement::default());
        let mut columns = Vec::new();
        for place in &model.places {
            let first = refinement.add(&place.sort);
            refinement.see_output(&place.initial, first, 0, false);
            columns.push(first..first + place.sort.len());
        }
        let mut variables = Vec::new();
        for transition in &model.transitions {
            let first = refinement.add(&transition.domains);
            transition
                .guard
                .iter()
                .for_each(|condition| refinement.see_guard(condition, first));
            for arc in &transition.arcs {
                match arc.kind {
                    ArcKind::Output => {
                        refinement.see_output(&arc.bag, columns[arc.place].start, first, false)
                    }
                    kind => refinement.see_test(&arc.bag, kind, columns[arc.place].clone(), first),
                }
            }
            variables.push(first..first + transition.domains.len());
        }
        for (named, parties) in [
            (&net.named_colours, &columns),
            (&net.named_bindings, &variables),
        ] {
            for instance in named {
                for (party, &position) in parties[instance.node].clone().zip(&instance.values) {
                    refinement.single_out(party, position as i64);
                }
            }
        }
        refinement.settle(meter)?;

        let staircases = |parties| {
            Vec::from_iter(
                refinement.parties[parties as std::ops::Range<usize>]
                    .iter()
                    .map(Party::staircase),
            )
        };
        let stairs: Vec<_> = columns.into_iter().map(staircases).collect();
        for (place, stairs) in model.places.iter_mut().zip(&stairs) {
            place.initial = merged(&place.initial, stairs);
        }
        for (number, (transition, variables)) in
            model.transitions.iter_mut().zip(variables).enumerate()
        {
            for arc in transition
                .arcs
                .iter_mut()
                .filter(|arc| arc.kind == ArcKind::Output)
            {
                arc.bag = merged(&arc.bag, &stairs[arc.place]);
            }
            restrict_free_variables(transition, &refinement.parties[variables]);
            if net
                .named_bindings
                .iter()
                .all(|binding| binding.node != number)
            {
                order_interchangeable_variables(transition, meter)?;
            }
        }
        Ok((model, Self(stairs)))
    }
}
