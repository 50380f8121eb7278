//! `placet print`: a state graph as a tree of text.

use placet::Result;
use placet::explore::{Graph, StateId};
use placet::render::Printer;
use placet::report::Report;

use crate::graphs::GraphInput;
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
        let is_enough = |graph: &Graph| self.printer(graph).is_covered(&run.budget);
        let graph = match self.depth {
            Some(_) if !self.backward => self.graph.read_enough(run, is_enough)?,
            _ => self.graph.read(run)?,
        };
        let (printer, budget) = (self.printer(&graph), run.resumed());
        if run.json {
            return run.report(Report::printout(&printer, &budget)?);
        }
        let is_covered = printer.is_covered(&budget)?;
        if !is_covered {
            run.print_note(&graph.to_string());
        } else if let ignored @ [_, ..] = &graph.ignored()[..] {
            let names = Vec::from_iter(ignored.iter().map(|aspect| aspect.name()));
            run.print_note(&format!("this is ignoring {}", names.join(", ")));
        }
        run.print_stream(|out| printer.write_to(out, &budget))?;
        Ok(Status::answered_if(is_covered))
    }

    fn printer<'a>(&self, graph: &'a Graph) -> Printer<'a> {
        let printer = Printer::new(graph)
            .start(StateId::new(self.start))
            .backward(self.backward)
            .labels(!self.no_labels);
        let terminal = || {
            console::Term::stdout()
                .size_checked()
                .map(|(_, columns)| columns.into())
        };
        let width = self.width.or_else(terminal);
        let printer = width.into_iter().fold(printer, Printer::width);
        self.depth.into_iter().fold(printer, Printer::depth)
    }
}
