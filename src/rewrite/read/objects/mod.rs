//! Object-based graph grammars, translated as Dotti, König, dos Santos and Ribeiro describe.
//!
//! An object is a node for its identity, and an edge from there to the objects that it refers to.
//! A message is an edge from its recipient to its parameters.

mod declarations;
mod scope;
mod syntax;

use declarations::Declarations;
use syntax::Statement;

use super::text::each_statement;
use crate::Result;
use crate::base::Meter;
use crate::base::expr::{Cursor, Parsed, SyntaxError};
use crate::rewrite::SystemBuilder;

/// Whether the first statement is one of a grammar.
pub(super) fn is_grammar(text: &str) -> bool {
    let begins_so = || -> Parsed<bool> {
        let mut cursor = Cursor::new(text)?;
        if cursor.eat_below("version")? {
            cursor.advance()?;
        }
        Ok(cursor.eat_below("class")?
            || cursor.eat_below("message")?
            || cursor.eat_below("rule")?
            || (cursor.eat_below("initial")? && cursor.eat_below("{")?))
    };
    begins_so().unwrap_or(false)
}

pub(super) fn system(text: &str, builder: &mut SystemBuilder, meter: &Meter) -> Result<()> {
    let mut statements = Vec::new();
    each_statement(text, meter, syntax::statement, |statement| {
        statements.push(statement);
        Ok(())
    })?;
    let located = |fault: SyntaxError| fault.located(text);
    let declarations = Declarations::new(&statements).map_err(located)?;
    for statement in &statements {
        meter.spend(64)?;
        match statement {
            Statement::Initial(actions) => {
                builder.try_initial(&scope::initial(&declarations, actions).map_err(located)?)?;
            }
            Statement::Rule(reaction) => {
                let [left, right] = scope::rule(&declarations, reaction).map_err(located)?;
                builder.try_rule(&reaction.name.text, &left, &right)?;
            }
            Statement::Pattern(pattern) => {
                builder.pattern(pattern);
            }
            Statement::Class(_) | Statement::Message(_) => {}
        }
    }
    Ok(())
}
