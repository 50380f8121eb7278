//! `placet print`: a state graph as a tree of text.

use placet::Result;
use placet::explore::StateId;
use placet::render::Printer;
use placet::report::Report;

use crate::graphs::{GraphInput, note_omissions};
use crate::limits::Run;
use crate::output::Status;

#[derive(clap::Args)]
#[command(
    after_help = "In the tree, (7) is a state that branches elsewhere, 7... goes on below, 7! is dead, \
                  and 7? has edges that are not shown."
)]
pub(crate) struct Args {
    /// Start at this state instead of the initial one
    #[arg(long, value_name = "STATE", default_value_t = 0)]
    start: usize,
    /// Show only the states within this many edges of the start
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    /// Follow edges from their targets to their sources
    #[arg(long)]
    backward: bool,
    /// Keep lines within this many columns [default: the terminal's, or 80]
    #[arg(long, value_name = "COLUMNS")]
    width: Option<usize>,
    /// Leave the transitions out of the tree
    #[arg(long)]
    no_labels: bool,
    #[command(flatten)]
    graph: GraphInput,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let graph = self.graph.read(run)?;
        let mut printer = Printer::new(&graph)
            .start(StateId::new(self.start))
            .backward(self.backward)
            .labels(!self.no_labels);
        let terminal = || {
            console::Term::stdout()
                .size_checked()
                .map(|(_, columns)| columns.into())
        };
        printer = self
            .width
            .or_else(terminal)
            .into_iter()
            .fold(printer, Printer::width);
        printer = self.depth.into_iter().fold(printer, Printer::depth);
        let budget = run.resumed();
        if run.json {
            return run.report(Report::printout(&graph, printer.text(&budget)?));
        }
        note_omissions(&graph, run);
        run.print_stream(|out| printer.write_to(out, &budget))?;
        Ok(Status::answered_if(graph.is_complete()))
    }
}
