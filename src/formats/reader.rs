use std::path::Path;

use crate::net::{Aspect, Net};
use crate::run::{Budget, Meter};
use crate::{Error, Fraction, Result};

/// Reads nets.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reader {
    constants: Vec<(String, Fraction)>,
    ignored: Vec<Aspect>,
}

impl Reader {
    /// A reader with no options set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Overrides a constant that a `.pn` file binds.
    pub fn define(mut self, name: &str, value: impl Into<Fraction>) -> Self {
        self.constants.push((name.to_owned(), value.into()));
        self
    }

    /// Drops an aspect from the model.
    pub fn ignore(mut self, aspect: Aspect) -> Self {
        self.ignored.push(aspect);
        self
    }

    /// Reads the net in a file.
    pub fn read_file(&self, path: impl AsRef<Path>, budget: &Budget) -> Result<Net> {
        let path = path.as_ref();
        let read = || self.read_bytes(&std::fs::read(path)?, budget);
        read().map_err(|error: Error| error.in_file(path.display()))
    }

    /// Reads the net in `bytes`.
    pub fn read_bytes(&self, bytes: &[u8], budget: &Budget) -> Result<Net> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        Ok(super::pnut::read(&text, &self.constants, &Meter::new(budget))?.without(&self.ignored))
    }
}
