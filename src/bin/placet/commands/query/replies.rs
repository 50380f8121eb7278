//! Prints replies as they come, or keeps them for one JSON object.

use std::io::{self, IsTerminal};

use placet::explore::Graph;
use placet::query::Reply;
use placet::report::{Report, check_room_to_list, reply_text};
use placet::{Error, Result};

use crate::limits::Run;
use crate::output::{Status, render_error};

/// The elements of a set that a terminal is shown.
const MOST_SHOWN: usize = 200;

pub(super) struct Replies<'a> {
    graph: &'a Graph,
    run: &'a Run,
    kept: Vec<Reply>,
    errors: Vec<Error>,
    status: Status,
    printed: Result<()>,
}

impl<'a> Replies<'a> {
    pub(super) fn new(graph: &'a Graph, run: &'a Run) -> Self {
        Self {
            graph,
            run,
            kept: Vec::new(),
            errors: Vec::new(),
            status: Status::answered_if(graph.is_complete()),
            printed: Ok(()),
        }
    }

    pub(super) fn add(&mut self, reply: Reply) {
        let is_seen =
            !self.run.json && io::stdout().is_terminal() && self.run.output.results.is_empty();
        if !is_seen && let Err(error) = check_room_to_list(&reply, self.run.json, &self.run.budget)
        {
            self.fail(error);
        } else if self.run.json {
            self.kept.push(reply);
        } else if self.printed.is_ok() {
            let most_shown = if is_seen { MOST_SHOWN } else { usize::MAX };
            self.printed = self
                .run
                .print_line(&reply_text(self.graph, &reply, most_shown));
        }
    }

    pub(super) fn fail(&mut self, error: Error) {
        self.run.print_aside(&render_error(&error));
        if !self.run.json && !self.run.output.results.is_empty() {
            // The file must say that replies are missing.
            let _ = self.run.print_line(&format!("error: {error}"));
        }
        self.status = Status::after(&error);
        self.errors.push(error);
    }

    /// A person who has seen the errors at the prompt does not need them in the exit status.
    pub(super) fn forgive(&mut self) {
        self.status = Status::answered_if(self.graph.is_complete());
    }

    pub(super) fn finish(self) -> Result<Status> {
        if self.run.json {
            let mut report = Report::replies(self.graph, &self.kept);
            self.errors.iter().for_each(|error| report.add_error(error));
            self.run.report(report)?;
        }
        self.printed.map(|()| self.status)
    }
}
