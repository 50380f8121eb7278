//! Prints replies as they come, or keeps them for one JSON object.

use std::io::{self, IsTerminal};

use placet::explore::Graph;
use placet::query::Reply;
use placet::report::Report;
use placet::{Error, Result};

use crate::limits::Run;
use crate::output::{Status, render_error};

/// The elements of a set that a terminal is shown.
const MOST_SHOWN: usize = 200;

pub(super) struct Replies<'a> {
    graph: &'a Graph,
    run: &'a Run,
    report: Report,
    status: Status,
    printed: Result<()>,
}

impl<'a> Replies<'a> {
    pub(super) fn new(graph: &'a Graph, run: &'a Run) -> Self {
        Self {
            graph,
            run,
            report: Report::replies(graph),
            status: Status::answered_if(graph.is_complete()),
            printed: Ok(()),
        }
    }

    pub(super) fn add(&mut self, reply: Reply) {
        let added = match self.run.json {
            true => self.report.add_reply(self.graph, &reply, &self.run.budget),
            false => self.print(&reply),
        };
        if let Err(error) = added {
            self.fail(error);
        }
    }

    fn print(&mut self, reply: &Reply) -> Result<()> {
        if self.printed.is_ok() {
            let is_seen = io::stdout().is_terminal() && self.run.output.results.is_empty();
            let most_shown = if is_seen { MOST_SHOWN } else { usize::MAX };
            let text = reply.describe(self.graph, most_shown, &self.run.budget)?;
            self.printed = self.run.print_line(&text);
        }
        Ok(())
    }

    pub(super) fn fail(&mut self, error: Error) {
        self.run.print_aside(&render_error(&error));
        if !self.run.json && !self.run.output.results.is_empty() {
            // The file must say that replies are missing.
            let _ = self.run.print_line(&format!("error: {error}"));
        }
        self.status = Status::after(&error);
        self.report.add_error(&error);
    }

    /// A person who has seen the errors at the prompt does not need them in the exit status.
    pub(super) fn forgive(&mut self) {
        self.status = Status::answered_if(self.graph.is_complete());
    }

    pub(super) fn finish(self) -> Result<Status> {
        if self.run.json {
            self.run.report(self.report)?;
        }
        self.printed.map(|()| self.status)
    }
}
