//! Reading this module's texts from files.

use std::path::Path;

use super::{Certificate, CounterMachine};
use crate::Result;
use crate::formats::Source;
use crate::run::{Budget, Meter};

pub(super) fn read_with<T>(
    path: &Path,
    budget: &Budget,
    parse: impl FnOnce(&str) -> Result<T>,
) -> Result<T> {
    let meter = Meter::new(budget);
    Source::with_file(path, &meter, |source| {
        parse(&source.text_with_any_comments(&meter)?)
    })
}

impl CounterMachine {
    /// Reads a `.spec` file, which may be gzipped. See [`Self::parse`].
    pub fn read_file(path: impl AsRef<Path>, budget: &Budget) -> Result<Self> {
        let mut machine = read_with(path.as_ref(), budget, Self::parse)?;
        let warnings = machine.warnings.drain(..);
        machine.warnings = warnings
            .map(|it| it.in_file(path.as_ref().display()))
            .collect();
        Ok(machine)
    }
}

impl Certificate {
    /// Reads a certificate file, which may be gzipped. See [`Self::parse`].
    pub fn read_file(
        path: impl AsRef<Path>,
        machine: &CounterMachine,
        budget: &Budget,
    ) -> Result<Self> {
        read_with(path.as_ref(), budget, |text| Self::parse(text, machine))
    }
}
