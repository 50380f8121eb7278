//! `placet graph`: builds a state graph, and saves it or sums it up.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use placet::explore::Graph;
use placet::formats::write_file;
use placet::run::Budget;
use placet::{Error, ErrorKind, Result, TransitionId};
use serde_json::{Value, json};

use crate::graphs::{GraphInput, graph_json, graph_text, ignored};
use crate::input::add_ignored;
use crate::limits::Run;
use crate::output::{Pipe, Status, fields_text};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Save the graph here, or to standard output for `-`. A name that ends in .aut implies --aut
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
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
        let path = self
            .output
            .as_deref()
            .or(self.aut.then_some(Path::new("-")));
        let piped = path == Some(Path::new("-"));
        if piped && !self.aut && io::stdout().is_terminal() {
            let message = "a saved graph is not text; send it to a file or a pipe";
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        let graph = self.graph.read(run)?;
        let (budget, status) = (run.resumed(), Status::answered_if(graph.is_complete()));
        let aut = self.aut
            || path
                .and_then(Path::extension)
                .is_some_and(|extension| extension.eq_ignore_ascii_case("aut"));
        let write = |out: &mut dyn Write| {
            if aut {
                graph.write_aut(out, &budget)
            } else {
                graph.write_to(out, &budget)
            }
        };
        if piped {
            run.clear_progress();
            run.print_note(&graph_text(&graph));
            return write(&mut Pipe).map(|()| status);
        }
        path.map_or(Ok(()), |path| write_file(path, write))?;
        let mut json = graph_json(&graph);
        json["deadlocks"] = graph.deadlocks().count().to_string().into();
        if self.components {
            add_components(&mut json, &graph, &budget)?;
        }
        add_ignored(&mut json, &ignored(&graph));
        run.print(&json, &fields_text(&json))?;
        Ok(status)
    }
}

fn add_components(json: &mut Value, graph: &Graph, budget: &Budget) -> Result<()> {
    let (net, components) = (graph.net(), graph.components(budget)?);
    let names = |transitions: Option<Vec<TransitionId>>| match transitions {
        Some(transitions) => transitions
            .iter()
            .map(|&transition| net.transition_name(transition))
            .collect(),
        None => json!("unknown"),
    };
    let verdict = |transition| {
        Some(
            components
                .is_live(transition)
                .to_bool()?
                .then_some(transition),
        )
    };
    let live: Option<Vec<_>> = net.transitions().map(verdict).collect();
    let home = components
        .home_states()
        .map(|states| states.len().to_string());
    json["components"] = components.count().to_string().into();
    json["terminal_components"] = components.terminal().len().to_string().into();
    json["home_states"] = home.as_deref().unwrap_or("unknown").into();
    json["dead_transitions"] = names(graph.dead_transitions());
    json["live_transitions"] = names(live.map(|live| live.into_iter().flatten().collect()));
    Ok(())
}
