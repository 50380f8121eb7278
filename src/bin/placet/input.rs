//! The arguments that name a net, and reading it.

use std::path::{Path, PathBuf};

use placet::expr::parse_time;
use placet::formats::{Format, Reader};
use placet::net::{Aspect, Net};
use placet::{Fraction, Result};
use serde_json::Value;

use crate::limits::Run;

#[derive(clap::Args)]
pub(crate) struct NetInput {
    /// The net's file, or `-` for standard input
    #[arg(value_name = "NET")]
    pub(crate) path: PathBuf,
    /// Read this format, whatever the extension: pnml, tina, lola, pep or pn
    #[arg(long, visible_alias = "from")]
    format: Option<Format>,
    /// Read this one of several nets in a PNML file, given by id or by position
    #[arg(long = "net", value_name = "ID")]
    chosen_net: Option<String>,
    /// Override a constant of a .pn or TAPAAL file, as in `-D n=9` or `-D timeout=1.5s`
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE", value_parser = definition)]
    constants: Vec<(String, Fraction)>,
    /// Drop these from the model, although that can change verdicts
    #[arg(long, value_delimiter = ',', value_name = "ASPECTS")]
    ignore: Vec<Ignored>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Ignored {
    Time,
    Guards,
    Priorities,
}

pub(crate) fn definition(text: &str) -> Result<(String, Fraction), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    let value = parse_time(value).map_err(|error| error.message().to_owned())?;
    Ok((name.trim().to_owned(), value))
}

impl NetInput {
    pub(crate) fn reader(&self) -> Reader {
        let mut reader = Reader::new();
        if let Some(format) = self.format {
            reader = reader.format(format);
        }
        if let Some(id) = &self.chosen_net {
            reader = reader.choose_net(id);
        }
        for (name, value) in &self.constants {
            reader = reader.define(name, value.clone());
        }
        self.ignore.iter().fold(reader, |reader, ignored| {
            reader.ignore(match ignored {
                Ignored::Time => Aspect::Time,
                Ignored::Guards => Aspect::Guards,
                Ignored::Priorities => Aspect::Priorities,
            })
        })
    }

    pub(crate) fn read(&self, run: &Run) -> Result<Net> {
        if self.path != Path::new("-") {
            return self.reader().read_file(&self.path, &run.budget);
        }
        self.reader()
            .read_from(std::io::stdin().lock(), &run.budget)
    }
}

pub(crate) fn aspect_names(aspects: &[Aspect]) -> Value {
    aspects.iter().map(ToString::to_string).collect()
}

/// Lists under `ignored` what a result left out of the model, if it left out anything.
pub(crate) fn add_ignored(object: &mut Value, aspects: &[Aspect]) {
    if !aspects.is_empty() {
        object["ignored"] = aspect_names(aspects);
    }
}
