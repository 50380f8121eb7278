//! The P-NUT language (`.pn`), with its preprocessor. `docs/pnut.md` describes it.

mod constants;
mod expand;
mod names;
mod parser;
mod syntax;
mod write;

pub(super) use write::write;

use super::reader::check_defines;
use crate::base::Meter;
use crate::net::Net;
use crate::{Error, Fraction, Result};

/// Reads a net, with `overrides` in place of the values that the text binds to those constants.
pub(super) fn read(text: &str, overrides: &[(String, Fraction)], meter: &Meter) -> Result<Net> {
    if text.trim().is_empty() {
        return Err(Error::syntax("the input is empty"));
    }
    let file = parser::parse(text, meter)?;
    check_defines(overrides, file.constants.iter().map(|name| &**name))?;
    let mut constants = constants::Constants::new(text, overrides, meter);
    constants.measure(&file.body, &mut 0)?;
    expand::expand(&file, &mut constants)
}
