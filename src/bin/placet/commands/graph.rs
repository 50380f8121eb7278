//! `placet graph`: builds a state graph, and saves it or sums it up.

use std::io::{self, IsTerminal};
use std::path::Path;

use placet::Result;
use placet::report::Report;

use crate::graphs::GraphInput;
use crate::input::invalid;
use crate::limits::Run;
use crate::output::{Status, extension, is_dash};
use crate::pictures::note_no_picture;

#[derive(clap::Args)]
#[command(after_help = "-o FILE saves the graph. A name that ends in .aut implies --aut.")]
pub(crate) struct Args {
    /// Write the Aldebaran format, which holds no markings and cannot be loaded
    #[arg(long)]
    aut: bool,
    /// Also find components, home states, and the dead and the live transitions
    #[arg(long)]
    components: bool,
    #[command(flatten)]
    graph: GraphInput,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let path = run.product().or(self.aut.then_some(Path::new("-")));
        let is_piped = path.is_some_and(is_dash);
        if is_piped && !self.aut && io::stdout().is_terminal() {
            return Err(invalid(
                "a saved graph is not text; send it to a file or a pipe",
            ));
        }
        if let Some(path) = path.filter(|_| !self.aut) {
            note_misleading_name(path, run);
        }
        let graph = self.graph.read(run)?;
        let budget = run.resumed();
        match path.map(|path| (path, self.aut || extension(path) == "aut")) {
            Some((path, true)) if !graph.is_complete() => {
                run.note_unwritten(
                    path,
                    "the Aldebaran format cannot say that a graph is partial",
                );
            }
            Some((path, true)) => {
                run.carry_on(run.write(path, |out| graph.write_aut(out, &budget)))
            }
            Some((path, false)) => {
                run.carry_on(run.write(path, |out| graph.write_to(out, &budget)))
            }
            None => {}
        }
        if is_piped {
            run.print_note(&graph.to_string());
            return Ok(Status::answered_if(graph.is_complete()));
        }
        let mut report = Report::graph(&graph);
        match self.components.then(|| graph.components(&budget)) {
            Some(Ok(components)) => report.add_components(&graph, &components),
            Some(Err(error)) if Status::after(&error) == Status::Unknown => {
                report.add_error(&error)
            }
            Some(Err(error)) => return Err(error),
            None => {}
        }
        run.report(report)
    }
}

fn note_misleading_name(path: &Path, run: &Run) {
    const CONTENTS: &str = "the graph in placet's binary format";
    note_no_picture(path, CONTENTS, run);
    if matches!(extension(path).as_str(), "json" | "txt") {
        run.print_note(&format!(
            "{} gets {CONTENTS}; `--aut` writes it as text, and `--json` prints its summary",
            path.display()
        ));
    }
}
