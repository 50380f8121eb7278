//! Queries typed one after another, with line editing and history.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::{env, fs};

use placet::Result;
use placet::explore::Graph;
use placet::query::Session;
use rustyline::error::ReadlineError;
use rustyline::{Behavior, Config, DefaultEditor};

use super::Replies;
use crate::limits::Run;

const HELP: &str = "\
Sets        S states, E edges, P places, T transitions, deadlocks, home, ctl(AG EF p), {1, 2}, 1..9
            {s in S | nsucc(s) = 0}, size(X), X union Y, X intersect Y, X minus Y, x in X
Loops       forall s in S [p(s) <= 1]; also exists, count, sum, min, max and collect
States      #7, initial, p(s), t(s), succ(s), pred(s), enabled(s), outgoing(s), depth(s)
Edges       source(e), target(e), transition(e), delay(e), probability(e)
Functions   name(parameters) [locals] ::= first \\ second \\ result
Ctrl-C stops a query; `quit` or Ctrl-D leaves.";

fn history_file() -> Option<PathBuf> {
    let state = env::var_os("XDG_STATE_HOME")
        .map(PathBuf::from)
        .filter(|path| path.is_absolute());
    let folder = state
        .or_else(|| Some(env::home_dir()?.join(".local/state")))?
        .join("placet");
    fs::create_dir_all(&folder).ok()?;
    Some(folder.join("history"))
}

/// Runs each query as it is entered, with limits of its own. An error ends only that query.
pub(super) fn converse(
    session: &mut Session<&Graph>,
    replies: &mut Replies,
    model: &Path,
    run: &Run,
) -> Result<()> {
    // When the graph came through standard input, only the terminal is left to type on.
    let on_terminal = io::stdin().is_terminal() || model == Path::new("-");
    let behavior = if on_terminal {
        Behavior::PreferTerm
    } else {
        Behavior::Stdio
    };
    let config = Config::builder().behavior(behavior).build();
    let mut editor = DefaultEditor::with_config(config).map_err(io::Error::other)?;
    let history = on_terminal.then(history_file).flatten();
    // History is a convenience, so a file that cannot be read or written is passed over.
    let _ = history.as_ref().map(|file| editor.load_history(file));
    if on_terminal {
        run.print_note("`help` lists the main forms");
    }
    while let Some(text) = run.without_progress(|| read_query(session, &mut editor, on_terminal))? {
        let _ = editor.add_history_entry(text.trim());
        let _ = history.as_ref().map(|file| editor.append_history(file));
        match text.trim() {
            "quit" | "exit" => break,
            "help" | "?" => run.print_line(HELP)?,
            _ => {
                if let Err(error) =
                    session.run_each(&text, &run.restarted(), |reply| replies.add(&reply))
                {
                    replies.fail(&error);
                }
            }
        }
    }
    if on_terminal {
        replies.forgive();
    }
    Ok(())
}

/// Reads lines until they make a whole query, or gives `None` at the end of the input.
fn read_query(
    session: &Session<&Graph>,
    editor: &mut DefaultEditor,
    on_terminal: bool,
) -> Result<Option<String>> {
    let mut text = String::new();
    loop {
        let prompt = if text.is_empty() {
            "placet> "
        } else {
            "   ...> "
        };
        match editor.readline(if on_terminal { prompt } else { "" }) {
            Ok(line) => {
                text = text + &line + "\n";
                // An empty line gives up on a query whose bracket was never meant to be open.
                if line.trim().is_empty() || !session.is_unfinished(&text) {
                    return Ok(Some(text));
                }
            }
            Err(ReadlineError::Interrupted) => text.clear(),
            Err(ReadlineError::Eof) => return Ok(Some(text).filter(|text| !text.is_empty())),
            Err(error) => return Err(io::Error::other(error).into()),
        }
    }
}
