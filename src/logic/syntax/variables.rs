//! Variables in formulas: `x`, `a[2]`, a whole array for the sum of its elements, and `var(x)`
//! where the bare name would mean something else.

use std::ops::Range;

use super::cursor::Cursor;
use super::names::Names;
use crate::net::Variable;
use crate::{Error, Result};

impl<'a> Names<'a> {
    pub(super) fn variable(&self, name: &str) -> Option<&'a Variable> {
        let variables = &self.net().interpretation().variables;
        variables
            .position(name)
            .map(|position| &variables.list()[position])
    }

    /// Reads a variable if one comes next, and gives its slots.
    pub(super) fn read_variable(&self, cursor: &mut Cursor<'_>) -> Result<Option<Range<usize>>> {
        let mut after = *cursor;
        let is_marked = after.eat("var") && after.eat("(");
        if is_marked {
            *cursor = after;
        }
        let word = cursor.word();
        let Some(variable) = self.variable(word) else {
            return if is_marked {
                Err(cursor.expected("a variable"))
            } else {
                Ok(None)
            };
        };
        if !is_marked {
            let place = cursor.compound(self.longest(), |name| self.names_places(name));
            if place.is_some() {
                return Ok(None);
            }
            if super::atoms::is_constant(word) {
                return match cursor.rest()[word.len()..].trim_start().starts_with('(') {
                    true => Ok(None),
                    false => Err(Error::syntax(format!(
                        "`{word}` is also a variable; write `var({word})` for that, or `{word}()` if not"
                    ))),
                };
            }
        }
        cursor.take(word.len());
        if !is_marked && self.names_places(word) {
            return Err(Error::syntax(format!(
                "`{word}` is a place and a variable; write `\"{word}\"` for the place, or `var({word})` for the variable"
            )));
        }
        let slots = element(variable, cursor)?;
        if is_marked {
            cursor.expect(")")?;
        }
        Ok(Some(slots))
    }
}

/// Reads the index that may follow the name of an array.
fn element(variable: &Variable, cursor: &mut Cursor<'_>) -> Result<Range<usize>> {
    let mut after = *cursor;
    // `[]` is an operator of LTL.
    if !variable.is_array() || !after.eat("[") || after.sees("]") {
        return Ok(variable.slots());
    }
    *cursor = after;
    let digits = cursor.word();
    let index: usize = digits
        .parse()
        .map_err(|_| cursor.expected("a number as the index"))?;
    cursor.take(digits.len());
    cursor.expect("]")?;
    let (name, length) = (variable.name(), variable.slots().len());
    let slot = variable.slots().nth(index).ok_or_else(|| {
        Error::invalid(format!(
            "index {index} is out of range for `{name}`, which has {length} elements"
        ))
    })?;
    Ok(slot..slot + 1)
}
