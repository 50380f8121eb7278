//! `placet edit`: serves the editor's page, and does for it all that needs the library or the disk.
//!
//! The page holds the net as a [`document::Document`], and `editor/src/server.js` lists the calls.

mod api;
mod ask;
mod document;
mod drafts;
mod file;
mod http;
mod model;
mod opening;
mod page;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use placet::Result;

use crate::input::NetInput;
use crate::limits::Run;
use crate::output::{Status, is_dash, usage_error};

/// An unbounded net must not fill the memory of someone who is only drawing.
const DEFAULT_MEMORY: u64 = 2 << 30;

#[derive(clap::Args)]
#[command(
    mut_arg("path", |path| path.required(false).help("The net's file, which need not exist yet")),
    after_help = "The limits apply to each question, whose memory is 2G by default."
)]
pub(crate) struct Args {
    #[command(flatten)]
    net: Option<NetInput>,
    /// Listen on this port of 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Only print the page's address, and start no browser
    #[arg(long)]
    no_open: bool,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        if self.net.as_ref().is_some_and(|net| is_dash(&net.path)) {
            usage_error("the editor needs a file, and cannot read standard input");
        }
        if !run.output.results.is_empty() {
            usage_error("the editor saves to NET, and takes no `-o`");
        }
        let file = self.net.as_ref().map(file::NetFile::named).transpose()?;
        let session = api::Session::new(file, run.budget_for_each(DEFAULT_MEMORY))?;
        let addresses = http::serve(session, self.port)?;
        run.print_line(&addresses.page)?;
        run.print_aside("The editor is at that address until you press Ctrl-C.");
        if !self.no_open
            && let Err(error) = open::that_detached(&addresses.ticket)
        {
            run.print_note(&format!("no browser could be started: {error}"));
        }
        while !run.is_interrupted() {
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(Status::Answered)
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A short text that changes when `bytes` do, and is the same in every run.
fn digest(bytes: &[u8]) -> String {
    let mut sum = flate2::Crc::new();
    sum.update(bytes);
    format!("{:08x}-{:x}", sum.sum(), bytes.len())
}
