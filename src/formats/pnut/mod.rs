//! The P-NUT language (`.pn`), with its preprocessor. `docs/pnut.md` describes it.

mod constants;
mod expand;
mod names;
mod syntax;
mod write;

pub(super) use write::write;

use crate::net::Net;
use crate::run::Meter;
use crate::{Error, Fraction, Result};

/// Reads a net, with `overrides` in place of the values that the text binds to those constants.
pub(super) fn read(text: &str, overrides: &[(String, Fraction)], meter: &Meter) -> Result<Net> {
    if text.trim().is_empty() {
        return Err(Error::syntax("the input is empty"));
    }
    let file = syntax::parse(text, meter)?;
    if let Some((name, _)) = overrides
        .iter()
        .find(|(name, _)| !file.constants.contains(&**name))
    {
        let known: Vec<_> = file.constants.iter().map(|name| &**name).take(20).collect();
        let known = if known.is_empty() {
            "none".to_owned()
        } else {
            known.join(", ")
        };
        return Err(Error::invalid(format!(
            "the net binds no constant `{name}` (it binds {known})"
        )));
    }
    let mut constants = constants::Constants::new(text, overrides, meter);
    constants.measure(&file.body, &mut 0)?;
    expand::expand(&file, &mut constants)
}
