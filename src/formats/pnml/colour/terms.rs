//! The type check of terms, with their variables, constants and multisets.

use std::ops::Range;
use std::sync::Arc;

use super::sorts::{
    Typer, check_width, describe, integer, only_child, outside_theory, range, shown_name,
};
use crate::formats::xml::Element;
use crate::net::colour::{Bag, Column, MAX_DEPTH, Members, Operation, Sort, Turn, Value};
use crate::{Error, Result};

/// The most terms that the named operators of a net may stand for, once they are written out.
const MOST_EXPANDED: usize = 1 << 22;
const TERM_BYTES: usize = 64;

/// A colour counts as the multiset with that one token.
#[derive(Clone)]
pub(super) enum Term {
    Tokens(Sort, Bag),
    Number(Value),
}

/// The variables that terms can use.
#[derive(Default)]
pub(super) struct Scope<'e> {
    /// Only a transition has them: each declaration that it has used, with its columns.
    pub(super) variables: Option<Vec<(Element<'e>, Range<usize>)>>,
    pub(super) domains: Sort,
    /// For each named operator that is being written out: its parameters' ids, their terms and
    /// the sizes of those.
    calls: Vec<Vec<(&'e str, Term, usize)>>,
    pub(super) terms: usize,
    expanded: usize,
}

pub(super) fn operands(element: Element<'_>) -> Result<Vec<Element<'_>>> {
    let operand = |child| {
        if Element::name(child) == "subterm" {
            only_child(child)
        } else {
            Ok(child)
        }
    };
    element.children().map(operand).collect()
}

pub(super) fn exactly<const N: usize>(element: Element<'_>) -> Result<[Element<'_>; N]> {
    operands(element)?.try_into().map_err(|found: Vec<_>| {
        Error::syntax(format!(
            "<{}> has {} operands, but takes {N}",
            element.name(),
            found.len()
        ))
    })
}

fn first_and_rest(element: Element<'_>) -> Result<(Element<'_>, Vec<Element<'_>>)> {
    let mut all = operands(element)?;
    if all.is_empty() {
        return Err(Error::syntax(format!(
            "<{}> has no operand",
            element.name()
        )));
    }
    Ok((all.remove(0), all))
}

pub(super) fn colour_term(column: &Arc<Column>, value: Value) -> Term {
    Term::Tokens(vec![Arc::clone(column)], Bag::Token(vec![value]))
}

fn in_range(number: i64, column: &Arc<Column>) -> Result<Term> {
    let outside = || {
        Error::invalid(format!(
            "the colour {number} is outside the sort {}",
            column.name
        ))
    };
    Ok(colour_term(
        column,
        Value::Constant(column.position_of(number).ok_or_else(outside)?),
    ))
}

pub(super) fn mismatch(wanted: &str, found: &Term) -> Error {
    Error::invalid(match found {
        Term::Tokens(sort, Bag::Token(_)) => format!(
            "expected {wanted}, but found a colour of sort {}",
            describe(sort)
        ),
        Term::Tokens(sort, _) => format!(
            "expected {wanted}, but found a multiset of sort {}",
            describe(sort)
        ),
        Term::Number(_) => format!("expected {wanted}, but found an integer"),
    })
}

impl Term {
    /// The term as an integer, which a colour of a range is too.
    pub(super) fn as_number(&self) -> Option<Value> {
        match self {
            Self::Number(value) => Some(value.clone()),
            Self::Tokens(sort, Bag::Token(colour)) if sort.len() == 1 => Some(Value::arithmetic(
                Operation::Add,
                colour[0].clone(),
                Value::Constant(sort[0].start()?),
            )),
            Self::Tokens(..) => None,
        }
    }
}

impl<'e> Typer<'e> {
    /// A multiset of exactly this sort.
    pub(super) fn bag(&mut self, element: Element<'e>, sort: &[Arc<Column>]) -> Result<Bag> {
        match self.tokens(element, sort)? {
            (found, bag) if found == sort => Ok(bag),
            (found, bag) => Err(element.blame(mismatch(
                &format!("the sort {}", describe(sort)),
                &Term::Tokens(found, bag),
            ))),
        }
    }

    /// A multiset of any sort. `hint` begins with the sort that is expected, if that is known.
    pub(super) fn tokens(
        &mut self,
        element: Element<'e>,
        hint: &[Arc<Column>],
    ) -> Result<(Sort, Bag)> {
        let term = match (self.term(element, hint)?, hint.first()) {
            (Term::Number(Value::Constant(number)), Some(column)) if column.start().is_some() => {
                in_range(number, column).map_err(|error| element.blame(error))?
            }
            (term, _) => term,
        };
        match term {
            Term::Tokens(sort, bag) => Ok((sort, bag)),
            number => Err(element.blame(mismatch("a colour", &number))),
        }
    }

    /// One colour of exactly this sort.
    pub(super) fn colour(
        &mut self,
        element: Element<'e>,
        sort: &[Arc<Column>],
    ) -> Result<Vec<Value>> {
        match self.bag(element, sort)? {
            Bag::Token(colour) => Ok(colour),
            bag => Err(element.blame(mismatch("one colour", &Term::Tokens(sort.to_vec(), bag)))),
        }
    }

    pub(super) fn number(&mut self, element: Element<'e>) -> Result<Value> {
        let term = self.term(element, &[])?;
        term.as_number()
            .ok_or_else(|| element.blame(mismatch("an integer", &term)))
    }

    pub(super) fn term(&mut self, element: Element<'e>, hint: &[Arc<Column>]) -> Result<Term> {
        self.nested(element, |typer| {
            if typer.scope.calls.is_empty() {
                typer.account(1)
            } else {
                typer.copy(1)
            }?;
            let term = typer.operator(element, hint)?;
            let depth = match &term {
                Term::Tokens(_, bag) => bag.depth(),
                Term::Number(value) => value.depth(),
            };
            if depth > MAX_DEPTH {
                return Err(Error::too_large(format!(
                    "the term is nested more than {MAX_DEPTH} deep"
                )));
            }
            Ok(term)
        })
    }

    fn account(&mut self, terms: usize) -> Result<()> {
        self.scope.terms += terms;
        self.meter.spend(terms)?;
        Ok(self.meter.charge(terms * TERM_BYTES)?)
    }

    /// Accounts for terms that the file writes once, and that are needed again.
    pub(super) fn copy(&mut self, terms: usize) -> Result<()> {
        self.scope.expanded += terms;
        if self.scope.expanded > MOST_EXPANDED {
            return Err(Error::too_large(format!(
                "the net has over {MOST_EXPANDED} more terms once its names are written out"
            )));
        }
        self.account(terms)
    }

    fn operator(&mut self, element: Element<'e>, hint: &[Arc<Column>]) -> Result<Term> {
        match element.name() {
            "variable" => self.variable(element),
            "useroperator" => self.user_operator(element, hint),
            "dotconstant" => Ok(Term::Tokens(Sort::new(), Bag::Token(Vec::new()))),
            "finiteintrangeconstant" => {
                let (number, own) = (
                    integer(element, "value")?,
                    range(only_child(element)?, None)?,
                );
                let term = in_range(number, &own)?;
                hint.first()
                    .filter(|column| column.start().is_some())
                    .map_or(Ok(term), |column| in_range(number, column))
            }
            "successor" => self.neighbour(element, hint, 1),
            "predecessor" => self.neighbour(element, hint, -1),
            "tuple" => self.tuple(element, hint),
            "add" | "subtract" | "numberof" | "scalarproduct" => self.multiset(element, hint),
            name @ ("all" | "empty") => {
                let sort = self.sort(only_child(element)?)?;
                let bag = if name == "all" {
                    Bag::every(&sort)
                } else {
                    Bag::EMPTY
                };
                Ok(Term::Tokens(sort, bag))
            }
            "partitionelementof" => self.part_of(element),
            _ => self.scalar(element)?.ok_or_else(|| outside_theory(element)),
        }
    }

    fn variable(&mut self, element: Element<'e>) -> Result<Term> {
        let id = element.required("refvariable")?;
        let mut parameters = self.scope.calls.last().into_iter().flatten();
        if let Some((_, term, size)) = parameters.find(|(parameter, ..)| *parameter == id).cloned()
        {
            return self.copy(size).map(|()| term);
        }
        let declaration = self.referent(element, "refvariable", "variable", &["variabledecl"])?;
        let sort = self.sort(declaration)?;
        let Scope {
            variables: Some(variables),
            domains,
            ..
        } = &mut self.scope
        else {
            return Err(Error::invalid(format!(
                "the variable `{}` has no value outside a transition",
                shown_name(declaration)
            )));
        };
        let slots = match variables
            .iter()
            .find(|(known, _)| known.span() == declaration.span())
        {
            Some((_, slots)) => slots.clone(),
            None => {
                let slots = domains.len()..domains.len() + sort.len();
                // A dot has nothing to bind.
                variables.extend((!slots.is_empty()).then(|| (declaration, slots.clone())));
                domains.extend(sort.iter().cloned());
                check_width(domains, "the variables have")?;
                slots
            }
        };
        Ok(Term::Tokens(
            sort,
            Bag::Token(slots.map(Value::Variable).collect()),
        ))
    }

    fn user_operator(&mut self, element: Element<'e>, hint: &[Arc<Column>]) -> Result<Term> {
        let Some(constant) = self.constants.get(element.required("declaration")?) else {
            return self.call(element, hint);
        };
        exactly::<0>(element)?;
        Ok(match &constant.members {
            // GreatSPN writes a subclass for all the colours in it.
            Some((whole, members)) if hint.first() == Some(whole) => {
                let tokens = members
                    .iter()
                    .map(|&member| Bag::Token(vec![Value::Constant(member)]));
                let (term, size) = (
                    Term::Tokens(vec![Arc::clone(whole)], Bag::sum(tokens)),
                    members.len(),
                );
                self.copy(size)?;
                term
            }
            _ => colour_term(&constant.column, Value::Constant(constant.position)),
        })
    }

    /// Writes out a named operator.
    fn call(&mut self, element: Element<'e>, hint: &[Arc<Column>]) -> Result<Term> {
        let operator = self.referent(
            element,
            "declaration",
            "constant or operator",
            &["namedoperator"],
        )?;
        let parameters: Vec<_> = operator
            .children_named("parameter")
            .flat_map(Element::children)
            .collect();
        let arguments = operands(element)?;
        if arguments.len() != parameters.len() {
            let (name, found, wanted) = (shown_name(operator), arguments.len(), parameters.len());
            return Err(Error::invalid(format!(
                "`{name}` has {found} operands, but takes {wanted}"
            )));
        }
        let mut bound = Vec::new();
        for (parameter, argument) in parameters.into_iter().zip(arguments) {
            let (kind, before) = (only_child(parameter)?, self.scope.terms);
            let term = match kind.name() {
                "integer" | "natural" | "positive" => Term::Number(self.number(argument)?),
                "multisetsort" => {
                    let sort = self.sort(only_child(kind)?)?;
                    Term::Tokens(sort.clone(), self.bag(argument, &sort)?)
                }
                _ => {
                    let sort = self.sort(kind)?;
                    Term::Tokens(sort.clone(), Bag::Token(self.colour(argument, &sort)?))
                }
            };
            bound.push((parameter.required("id")?, term, self.scope.terms - before));
        }
        let body = operator
            .child("def")
            .ok_or_else(|| operator.blame(Error::syntax("<namedoperator> has no <def>")))?;
        self.scope.calls.push(bound);
        let term = self.term(only_child(body)?, hint);
        self.scope.calls.pop();
        term
    }

    fn neighbour(
        &mut self,
        element: Element<'e>,
        hint: &[Arc<Column>],
        steps: i64,
    ) -> Result<Term> {
        let [operand] = exactly(element)?;
        let (sort, bag) = self.tokens(operand, hint)?;
        match (&sort[..], bag) {
            ([column], Bag::Token(mut colour))
                if !matches!(column.members, Members::Listed { cyclic: false, .. }) =>
            {
                Ok(colour_term(
                    column,
                    colour.remove(0).turned(Turn::new(steps, column.size)),
                ))
            }
            (_, bag) => Err(mismatch(
                "a colour of a cyclic enumeration",
                &Term::Tokens(sort, bag),
            )),
        }
    }

    fn tuple(&mut self, element: Element<'e>, hint: &[Arc<Column>]) -> Result<Term> {
        let (mut sort, mut factors) = (Sort::new(), Vec::new());
        for component in operands(element)? {
            let (columns, bag) =
                self.tokens(component, hint.get(sort.len()..).unwrap_or_default())?;
            factors.push((columns.len(), bag));
            sort.extend(columns);
            check_width(&sort, "the tuple has")?;
        }
        Ok(Term::Tokens(sort, Bag::product(factors)))
    }

    fn multiset(&mut self, element: Element<'e>, hint: &[Arc<Column>]) -> Result<Term> {
        let (mut first, mut rest) = first_and_rest(element)?;
        let mut factor = Value::Constant(1);
        if matches!(element.name(), "numberof" | "scalarproduct") && !rest.is_empty() {
            factor = self.number(first)?;
            if matches!(factor, Value::Constant(..0)) {
                return Err(first.blame(Error::invalid("a count of tokens is negative")));
            }
            first = rest.remove(0);
        }
        let (sort, first) = self.tokens(first, hint)?;
        let rest = rest
            .into_iter()
            .map(|operand| self.bag(operand, &sort))
            .collect::<Result<Vec<_>>>()?;
        let bag = match element.name() {
            "subtract" => first.minus(Bag::sum(rest)),
            _ => Bag::sum([first].into_iter().chain(rest)).scaled(factor),
        };
        Ok(Term::Tokens(sort, bag))
    }

    fn part_of(&mut self, element: Element<'e>) -> Result<Term> {
        let declaration = self.referent(element, "refpartition", "partition", &["partition"])?;
        self.sort(declaration)?;
        let partition = &self.partitions[declaration.required("id")?];
        let (whole, parts) = (Arc::clone(&partition.whole), Arc::clone(&partition.parts));
        let incomplete = || {
            Error::invalid(format!(
                "the partition `{}` leaves out colours of {}",
                parts.name, whole.name
            ))
        };
        let part_of = partition.part_of.clone().ok_or_else(incomplete)?;
        let [operand] = exactly(element)?;
        Ok(colour_term(
            &parts,
            self.colour(operand, &[whole])?.remove(0).mapped(&part_of),
        ))
    }
}
