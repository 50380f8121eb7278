//! Reading this module's texts from files.

use std::path::Path;

use super::{Certificate, CounterMachine};
use crate::Result;
use crate::base::{Budget, Meter};
use crate::formats::{Content, Source};

fn read_with<T>(
    path: &Path,
    budget: &Budget,
    expected: &[Content],
    parse: impl FnOnce(&str, &Meter) -> Result<T>,
) -> Result<T> {
    let meter = Meter::new(budget);
    Source::with_file(path, &meter, |source| {
        source.expecting(expected, || {
            parse(&source.text_with_any_comments(&meter)?, &meter)
        })
    })
}

impl CounterMachine {
    /// Reads a thread program (`.cbp`), Global Machines (`.gm`) or else the `.spec` language.
    ///
    /// The file may be gzipped.
    pub fn read_file(path: impl AsRef<Path>, budget: &Budget) -> Result<Self> {
        let name = path.as_ref().to_string_lossy().to_ascii_lowercase();
        let expected = [Content::CounterMachine, Content::ThreadProgram];
        let mut machine = read_with(path.as_ref(), budget, &expected, |text, meter| {
            match name.trim_end_matches(".gz").rsplit_once('.') {
                Some((_, "cbp")) => Self::from_program(text, budget),
                Some((_, "gm")) => Self::from_global_machines(text, budget),
                _ => Self::parse_within(text, meter)?.with_room(meter),
            }
        })?;
        let warnings = machine.warnings.drain(..);
        machine.warnings = warnings
            .map(|warning| warning.in_file(path.as_ref().display()))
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
        read_with(
            path.as_ref(),
            budget,
            &[Content::Certificate],
            |text, meter| Self::parse_within(text, machine, meter),
        )
    }
}
