//! Constants and templates, which may refer to each other in any order.

use foldhash::HashMap;

use super::colours::Binding;
use super::page::Page;
use super::{blame, given};
use crate::formats::Reader;
use crate::formats::terms::{Division, Term, constant, parse};
use crate::formats::xml::Element;
use crate::{Error, Fraction, Result};

pub(super) struct Constant {
    pub(super) is_whole: bool,
    /// A fault matters only if the constant is used.
    pub(super) value: Result<Fraction>,
}

/// The attributes with the type and the value.
fn attributes(element: Element<'_>) -> [&'static str; 2] {
    match element.name() {
        "template" => ["type", "last-binding"],
        _ => ["consttype", "value"],
    }
}

impl<'a> Page<'a> {
    /// Evaluates each of `declared` after those that it names.
    pub(super) fn define(
        &mut self,
        declared: &[(&'a str, Element<'a>)],
        options: &Reader,
    ) -> Result<()> {
        let mut waiting: HashMap<_, _> = declared.iter().copied().collect();
        for &(name, _) in declared {
            let mut open: Vec<(&str, Element<'_>, Result<Term<'_>>, Vec<&str>)> = Vec::new();
            let mut next = Some(name);
            loop {
                self.meter.spend(16)?;
                if let Some((name, element)) = next.and_then(|name| waiting.remove_entry(name)) {
                    let term = written(name, element, options);
                    let needed = term.as_ref().map_or(Vec::new(), Term::names);
                    // This stays the value for whatever comes round to it.
                    let circle = Error::invalid(format!("`{name}` is defined in terms of itself"));
                    self.set(name, element, Err(element.blame(circle)));
                    open.push((name, element, term, needed));
                }
                next = open.last_mut().and_then(|(.., needed)| needed.pop());
                if next.is_some() {
                    continue;
                }
                let Some((name, element, term, _)) = open.pop() else {
                    break;
                };
                let value = term.and_then(|term| self.evaluate(name, element, &term));
                self.set(name, element, value);
            }
        }
        Ok(self.meter.poll()?)
    }

    fn set(&mut self, name: &'a str, element: Element<'_>, value: Result<Fraction>) {
        let is_whole = given(element, attributes(element)[0]) == Some("INTEGER");
        self.constants.insert(name, Constant { is_whole, value });
    }

    fn evaluate(&self, name: &str, element: Element<'_>, term: &Term<'_>) -> Result<Fraction> {
        // The fault of another constant is passed on as it is, so that no message grows.
        for needed in term.names() {
            if let Some(known) = self.constants.get(needed) {
                known.value.clone()?;
            }
        }
        let is_whole = self.constants[name].is_whole;
        let division = if is_whole {
            Division::Whole
        } else {
            Division::Exact
        };
        let value = constant(term, division, &Binding::empty(self))
            .map_err(|error| blame(element, attributes(element)[1], error))?;
        if is_whole && !value.0.denominator().is_one() {
            let message = format!(
                "`{name}` is an integer, and cannot be {}",
                value.to_decimal()
            );
            return Err(element.blame(Error::invalid(message)));
        }
        Ok(value)
    }
}

fn written<'a>(name: &str, element: Element<'a>, options: &Reader) -> Result<Term<'a>> {
    let [kind, value] = attributes(element);
    if !matches!(given(element, kind), None | Some("INTEGER" | "REAL")) {
        let error = Error::unsupported("only integers and reals are read");
        return Err(blame(element, kind, error));
    }
    if let Some((_, value)) = options.defines.iter().find(|(defined, _)| defined == name) {
        return Ok(Term::Number(value.clone(), false));
    }
    let text = given(element, value).ok_or_else(|| {
        let kind = element.name();
        let message = format!("the {kind} `{name}` has no value; give it one (`-D {name}=…`)");
        element.blame(Error::invalid(message))
    })?;
    parse(text).map_err(|error| blame(element, value, error))
}
