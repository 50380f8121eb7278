//! Colour classes, such as `circular c{1..N} is Low + {high}`, and their products.

use std::ops::Range;

use foldhash::HashMap;

use super::colours::Binding;
use super::page::{NODE_LIMIT, Page, too_many};
use crate::formats::reader::charge_node;
use crate::formats::terms::{Parser, Term, count};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Class<'a> {
    pub(super) name: &'a str,
    pub(super) is_circular: bool,
    pub(super) colours: Vec<String>,
    pub(super) positions: HashMap<String, usize>,
    /// The lists that it was joined from, each with its name if it has one.
    pub(super) subclasses: Vec<(Option<&'a str>, Range<usize>)>,
}

impl Class<'_> {
    pub(super) fn subclass(&self, name: &str) -> Option<Range<usize>> {
        let found = self.subclasses.iter().find(|known| known.0 == Some(name));
        found.map(|(_, range)| range.clone())
    }
}

impl<'a> Page<'a> {
    /// Declares a class that lists its colours.
    pub(super) fn add_class(&mut self, name: &'a str, definition: &'a str) -> Result<()> {
        let mut class = Class {
            name,
            ..Class::default()
        };
        Parser::whole(definition, |parser| {
            let keywords = ["circular", "ordered", "unordered", "enum", "agent"];
            while let Some(keyword) = keywords.into_iter().find(|word| parser.eat_word(word)) {
                class.is_circular |= matches!(keyword, "circular" | "ordered");
            }
            loop {
                let start = class.colours.len();
                self.add_colours(parser, &mut class)?;
                let title = parser.eat_word("is").then(|| parser.name()).transpose()?;
                class.subclasses.push((title, start..class.colours.len()));
                if !parser.eat("+") {
                    return Ok(());
                }
            }
        })?;
        if class.colours.is_empty() {
            return Err(Error::invalid("the class has no colour"));
        }
        self.domains.insert(name, vec![self.classes.len()]);
        self.classes.push(class);
        Ok(())
    }

    /// Reads `{a, b}` or `c{1..N}`.
    fn add_colours(&self, parser: &mut Parser<'a>, class: &mut Class<'a>) -> Result<()> {
        let mut add = |colour: String| {
            charge_node(&colour, self.meter)?;
            let known = class.positions.insert(colour.clone(), class.colours.len());
            if known.is_some() {
                return Err(Error::invalid(format!("two colours are called `{colour}`")));
            }
            class.colours.push(colour);
            Ok(())
        };
        let prefix = parser.optional_name();
        parser.expect("{")?;
        let first = parser.scalar()?;
        if parser.eat("..") {
            let names = Binding::empty(self);
            let (first, last) = (count(&first, &names)?, count(&parser.scalar()?, &names)?);
            if last.saturating_sub(first) >= NODE_LIMIT as u64 {
                return Err(too_many("colours"));
            }
            let prefix = prefix.unwrap_or_default();
            (first..=last).try_for_each(|number| add(format!("{prefix}{number}")))?;
        } else if let (None, Term::Name(first)) = (prefix, first) {
            add(first.to_owned())?;
            while parser.eat(",") {
                add(parser.name()?.to_owned())?;
            }
        } else {
            return Err(Error::syntax(
                "expected colours such as `{a, b}` or `c{1..3}`",
            ));
        }
        parser.expect("}")
    }

    /// Declares a product of classes that have been declared.
    pub(super) fn add_product(&mut self, name: &'a str, definition: &str) -> Result<()> {
        let factors = definition
            .split('*')
            .map(|factor| self.class_named(factor.trim()));
        let factors = factors.collect::<Result<_>>()?;
        self.domains.insert(name, factors);
        Ok(())
    }

    /// The classes of a class or a product.
    pub(super) fn domain(&self, name: &str) -> Result<&[usize]> {
        let domain = self.domains.get(name).map(Vec::as_slice);
        domain.ok_or_else(|| Error::invalid(format!("no colour class is called `{name:.60}`")))
    }

    pub(super) fn class_named(&self, name: &str) -> Result<usize> {
        match self.domain(name)? {
            &[class] => Ok(class),
            _ => Err(Error::invalid(format!(
                "`{name}` is a product, and not a single class"
            ))),
        }
    }

    /// The number of tuples of a domain.
    pub(super) fn size(&self, domain: &[usize]) -> Result<usize> {
        let mut sizes = domain
            .iter()
            .map(|&class| self.classes[class].colours.len());
        let size = sizes.try_fold(1, usize::checked_mul);
        size.filter(|&size| size <= NODE_LIMIT)
            .ok_or_else(|| too_many("colours"))
    }
}
