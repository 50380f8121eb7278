//! `placet convert`: writes a net or a machine in another format.

use std::path::{Path, PathBuf};

use placet::Result;
use placet::formats::{Format, Renaming, Writer};
use placet::net::ColourUnfolder;
use serde_json::{Value, json};

use crate::limits::Run;
use crate::machines::{MachineInput, Stage};
use crate::output::{Status, check_writable, extension, is_dash, usage_error};

/// How many renamings are listed without `--json`.
const RENAMINGS_SHOWN: usize = 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: MachineInput,
    /// The file to write, gzipped if it ends in .gz, or `-` for standard output. Or use -o
    #[arg(value_name = "OUT")]
    destination: Option<PathBuf>,
    /// Write this format, whatever the extension: pnml, tina, lola, pep, pn, gm or spec [default for `-`: pnml]
    #[arg(long, value_name = "FORMAT", value_parser = language)]
    to: Option<Language>,
    /// Write each read arc as an input and an output arc, which keeps the state space
    #[arg(long)]
    read_arcs_as_loops: bool,
    /// Unfold a coloured net with one place for colours that it does not tell apart
    #[arg(long)]
    merge_colours: bool,
    /// Unfold a coloured net with the colours and bindings that can never occur
    #[arg(long)]
    all_colours: bool,
}

#[derive(Clone, Copy)]
enum Language {
    Net(Format),
    Machine(Stage),
}

fn language(name: &str) -> Result<Language> {
    Stage::named(name).map_or_else(
        || name.parse().map(Language::Net),
        |stage| Ok(Language::Machine(stage)),
    )
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let path = match (self.destination.as_deref(), run.product()) {
            (Some(path), None) | (None, Some(path)) => path,
            _ => usage_error("name one file to write, as OUT or with -o"),
        };
        let language = self.language(path);
        check_writable(&self.destination)?;
        if self.input.deadlock && !matches!(language, Language::Machine(Stage::Spec)) {
            usage_error(
                "`--deadlock` adds to the target of a counter machine, so write a .spec file",
            );
        }
        let format = match language {
            Language::Net(format) => format,
            Language::Machine(stage) => return stage.convert(&self.input, path, run),
        };
        if self.input.target.is_some() {
            usage_error("`--target` makes a counter machine, so write a .spec file");
        }
        let (net, _) = match format {
            Format::Pnml | Format::Pep => self.input.file.read_drawn(run),
            _ => self.input.file.read_folded(run),
        }?
        .split();
        let unfolder = ColourUnfolder::new(&net).merge(self.merge_colours);
        let net = unfolder
            .possible_only(!self.all_colours)
            .unfold(&run.budget)?;
        let writer = Writer::new(format).read_arcs_as_loops(self.read_arcs_as_loops);
        let mut text = Vec::new();
        let renamings = if is_dash(path) {
            writer.write_to(&net, &mut text, &run.budget)?
        } else {
            writer.write_file(&net, path, &run.budget)?
        };
        let renamed: Value = renamings.iter().map(renaming_json).collect();
        let mut json = json!({ "format": format.name(), "renamed": renamed });
        run.note_ignored(&net, &mut json);
        if is_dash(path) {
            run.deliver(path, &String::from_utf8_lossy(&text), json)?;
        } else if run.json {
            run.print_json(&json)?;
        }
        if run.json {
            return Ok(Status::Answered);
        }
        for renaming in renamings.iter().take(RENAMINGS_SHOWN) {
            run.print_note(&renaming.to_string());
        }
        if renamings.len() > RENAMINGS_SHOWN {
            run.print_note(&format!(
                "{} names changed in all; `--json` lists them",
                renamings.len()
            ));
        }
        Ok(Status::Answered)
    }

    fn language(&self, path: &Path) -> Language {
        let stage = Stage::named(&extension(path));
        let is_stdout = is_dash(path) || path == Path::new("/dev/stdout");
        let format = Format::from_path(path).or(is_stdout.then_some(Format::Pnml));
        self.to
            .or(stage.map(Language::Machine))
            .or(format.map(Language::Net))
            .unwrap_or_else(|| {
                let message = format!(
                    "the extension of `{}` names no format; give one with `--to`",
                    path.display()
                );
                usage_error(&message)
            })
    }
}

fn renaming_json(renaming: &Renaming) -> Value {
    json!({ "subject": renaming.subject.to_string(), "old": renaming.old, "new": renaming.new })
}
