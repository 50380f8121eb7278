//! `placet query`: questions about a state graph.

mod prompt;
mod replies;

use std::path::PathBuf;

use placet::Result;
use placet::query::Session;
use replies::Replies;

use crate::graphs::GraphInput;
use crate::limits::Run;
use crate::output::Status;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run this query, such as 'forall s in S [nsucc(s) > 0]'
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    expression: Vec<String>,
    /// Run the queries in this file, before any -e
    #[arg(short, long, value_name = "FILE")]
    file: Vec<PathBuf>,
    /// Then ask for more at a prompt, as is done when there is no -e or -f
    #[arg(short, long)]
    interactive: bool,
    #[command(flatten)]
    graph: GraphInput,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let graph = self.graph.read(run)?;
        if !run.json {
            run.print_note(&graph.to_string());
        }
        let (mut session, mut replies) = (Session::new(&graph), Replies::new(&graph, run));
        let budget = run.resumed();
        let mut given = || {
            for path in &self.file {
                session.run_file(path, &budget, |reply| replies.add(reply))?;
            }
            let mut texts = self.expression.iter();
            texts.try_for_each(|text| session.run_each(text, &budget, |reply| replies.add(reply)))
        };
        if let Err(error) = given() {
            replies.fail(error);
        }
        if self.interactive || (self.file.is_empty() && self.expression.is_empty()) {
            prompt::converse(&mut session, &mut replies, &self.graph.net.path, run)?;
        }
        replies.finish()
    }
}
