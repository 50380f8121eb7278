//! The arguments that name a net, and reading it.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use placet::explore::Graph;
use placet::formats::{Format, Reader, standard_input};
use placet::net::{Aspect, Net};
use placet::{Error, ErrorKind, Fraction, PlaceId, Result, TransitionId};

use crate::limits::Run;
use crate::output::is_dash;

#[derive(clap::Args)]
pub(crate) struct NetInput {
    /// The net's file, or `-` for standard input
    #[arg(value_name = "NET")]
    pub(crate) path: PathBuf,
    /// Read this format, whatever the extension: pnml, tina, lola, pep, pn or greatspn
    #[arg(long, visible_alias = "from")]
    pub(crate) format: Option<Format>,
    /// Read this one of several nets in a file, given by id, name or position
    #[arg(long = "net", value_name = "ID")]
    chosen_net: Option<String>,
    /// Override a constant or template of the file, as in `-D n=9` or `-D timeout=1.5s`
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE", value_parser = definition)]
    constants: Vec<(String, Fraction)>,
    /// Drop these from the model, although that can change verdicts
    #[arg(long, value_delimiter = ',', value_name = "ASPECTS", value_parser = one_of(Aspect::ALL, Aspect::name))]
    ignore: Vec<Aspect>,
}

/// Reads an argument that is the `name` of one of `all`.
pub(crate) fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(move |given| {
        all.iter()
            .copied()
            .find(|&known| name(known) == given)
            .ok_or("an unknown name")
    })
}

fn definition(text: &str) -> Result<(String, Fraction), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().to_owned(), time(value)?))
}

/// Reads an argument such as `250`, `1.5s` or `2min`.
pub(crate) fn time(text: &str) -> Result<Fraction, String> {
    Fraction::parse_time(text).map_err(|error| error.message().to_owned())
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
        self.ignore.iter().copied().fold(reader, Reader::ignore)
    }

    pub(crate) fn has_constants(&self) -> bool {
        !self.constants.is_empty()
    }

    /// The net in the file, or the one that a saved graph was built from.
    pub(crate) fn read(&self, run: &Run) -> Result<Net> {
        Ok(match self.read_model(run)? {
            Model::Net(net) => net,
            Model::Graph(graph) => graph.net().without(&self.ignore),
        })
    }

    pub(crate) fn read_model(&self, run: &Run) -> Result<Model> {
        self.read_with(&self.reader(), run)
    }

    /// [`Self::read_model`], but a coloured net is not unfolded.
    pub(crate) fn read_folded(&self, run: &Run) -> Result<Model> {
        self.read_with(&self.reader().folded(), run)
    }

    /// [`Self::read_folded`], with the file's drawing.
    pub(crate) fn read_drawn(&self, run: &Run) -> Result<Model> {
        self.read_with(&self.reader().folded().placed(), run)
    }

    fn read_with(&self, reader: &Reader, run: &Run) -> Result<Model> {
        let (path, budget) = (&self.path, &run.budget);
        let graph = if is_dash(path) {
            let (start, rest) = peek(standard_input(budget)?)?;
            let whole = start.as_slice().chain(rest);
            if !Graph::is_saved(&start) {
                return reader.read_from(whole, budget).map(Model::Net);
            }
            Graph::read_from(whole, budget)?
        } else if self.names_saved_graph() {
            Graph::read_file(path, budget)?
        } else {
            return reader.read_file(path, budget).map(Model::Net);
        };
        if self.has_constants() {
            return Err(invalid("-D cannot change a saved graph"));
        }
        Ok(Model::Graph(Box::new(graph.without(&self.ignore))))
    }

    /// A named pipe cannot be looked into without using it up, so there the extension decides.
    fn names_saved_graph(&self) -> bool {
        let start = || File::open(&self.path).and_then(peek);
        self.path
            .extension()
            .is_some_and(|extension| extension == "graph")
            || (self.path.is_file() && start().is_ok_and(|(start, _)| Graph::is_saved(&start)))
    }
}

/// What a file that is given as a net can hold.
pub(crate) enum Model {
    Net(Net),
    Graph(Box<Graph>),
}

impl Model {
    /// The net, and the saved graph if that is what was given.
    pub(crate) fn split(self) -> (Net, Option<Graph>) {
        match self {
            Self::Net(net) => (net, None),
            Self::Graph(graph) => (graph.net().clone(), Some(*graph)),
        }
    }
}

/// Enough of the start to tell a saved graph, even a gzipped one, and the rest.
fn peek<R: Read>(mut input: R) -> io::Result<(Vec<u8>, R)> {
    let mut start = Vec::new();
    input.by_ref().take(4096).read_to_end(&mut start)?;
    Ok((start, input))
}

pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

pub(crate) fn transition_named(net: &Net, name: &str) -> Result<TransitionId> {
    net.find_transition(name)
        .ok_or_else(|| invalid(format!("the net has no transition `{name}`")))
}

pub(crate) fn place_named(net: &Net, name: &str) -> Result<PlaceId> {
    net.find_place(name)
        .ok_or_else(|| invalid(format!("the net has no place `{name}`")))
}

/// The place or transition that `find` gives for each name.
pub(crate) fn all_named<Id>(
    net: &Net,
    names: impl IntoIterator<Item: AsRef<str>>,
    find: fn(&Net, &str) -> Result<Id>,
) -> Result<Vec<Id>> {
    names
        .into_iter()
        .map(|name| find(net, name.as_ref()))
        .collect()
}

/// The names in a list, which may hold commas of their own, as `send[1,2]` does.
pub(crate) fn split_outside_brackets(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let separates = |next| {
        depth += i32::from(next == '[') - i32::from(next == ']');
        next == ',' && depth <= 0
    };
    list.split(separates).map(str::trim).collect()
}

/// The names in some lists of transitions. A list that is itself a transition's name stays whole.
pub(crate) fn transition_names<'a>(lists: &'a [String], net: &Net) -> Vec<&'a str> {
    let names = |list: &'a String| match net.find_transition(list) {
        Some(_) => vec![list.as_str()],
        None => split_outside_brackets(list),
    };
    lists.iter().flat_map(names).collect()
}

/// The first of `labels` that no visible transition has.
pub(crate) fn unknown_label<'a>(labels: &'a [String], net: &Net) -> Option<&'a str> {
    let visible = net.transitions().filter(|&id| !net.is_silent(id));
    let known: HashSet<_> = visible
        .map(|id| net.transition_label(id).unwrap_or(net.transition_name(id)))
        .collect();
    (labels.iter().map(String::as_str)).find(|label| !known.contains(label))
}

/// A label may hold commas, so a list of labels is not split at them as other lists are.
pub(crate) fn note_commas(unknown_label: &str, run: &Run) {
    if split_outside_brackets(unknown_label).len() > 1 {
        run.print_note(&format!(
            "`{unknown_label}` is read as one label; give labels with spaces between them"
        ));
    }
}
