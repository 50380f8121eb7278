//! Queries typed one after another, with line editing and history.

use std::io::{self, BufRead, BufReader, IsTerminal};
use std::path::{Path, PathBuf};
use std::{env, fs};

use placet::Result;
use placet::explore::Graph;
use placet::formats::standard_input;
use placet::query::Session;
use rustyline::error::ReadlineError;
use rustyline::{Behavior, Config, DefaultEditor};

use super::Replies;
use crate::limits::Run;
use crate::output::is_dash;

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
    if io::stdin().is_terminal() || is_dash(model) {
        return at_terminal(session, replies, run);
    }
    let mut input = BufReader::new(standard_input(&run.budget)?);
    loop {
        // The wait for a query has the same limits as the query.
        *input.get_mut() = standard_input(&run.restarted())?;
        let next = read_query(session, |_| Ok((&mut input).lines().next().transpose()?));
        match next {
            Ok(Some(text)) if obey(&text, session, replies, run)? => {}
            Ok(_) => return Ok(()),
            Err(error) => {
                replies.fail(error);
                return Ok(());
            }
        }
    }
}

fn at_terminal(session: &mut Session<&Graph>, replies: &mut Replies, run: &Run) -> Result<()> {
    let config = Config::builder().behavior(Behavior::PreferTerm).build();
    let mut editor = DefaultEditor::with_config(config).map_err(io::Error::other)?;
    let history = history_file();
    // History is a convenience, so a file that cannot be read or written is passed over.
    let _ = history.as_ref().map(|file| editor.load_history(file));
    run.print_note("`help` lists the main forms");
    let read_line = |editor: &mut DefaultEditor, so_far: &mut String| loop {
        match editor.readline(if so_far.is_empty() {
            "placet> "
        } else {
            "   ...> "
        }) {
            Ok(line) => return Ok(Some(line)),
            Err(ReadlineError::Interrupted) => so_far.clear(),
            Err(ReadlineError::Eof) => return Ok(None),
            Err(error) => return Err(io::Error::other(error).into()),
        }
    };
    while let Some(text) =
        run.without_progress(|| read_query(session, |so_far| read_line(&mut editor, so_far)))?
    {
        let _ = editor.add_history_entry(text.trim());
        let _ = history.as_ref().map(|file| editor.append_history(file));
        if !obey(&text, session, replies, run)? {
            break;
        }
    }
    replies.forgive();
    Ok(())
}

/// Runs what was entered, and says whether to ask for more.
fn obey(
    text: &str,
    session: &mut Session<&Graph>,
    replies: &mut Replies,
    run: &Run,
) -> Result<bool> {
    match text.trim() {
        "quit" | "exit" => return Ok(false),
        "help" | "?" => run.print_line(HELP)?,
        _ => {
            let outcome = session.run_each(text, &run.restarted(), |reply| replies.add(reply));
            outcome.unwrap_or_else(|error| replies.fail(error));
        }
    }
    Ok(true)
}

/// Reads lines until they make a whole query, or gives `None` at the end of the input. `read_line`
/// gets the lines so far, and may discard them.
fn read_query(
    session: &Session<&Graph>,
    mut read_line: impl FnMut(&mut String) -> Result<Option<String>>,
) -> Result<Option<String>> {
    let mut text = String::new();
    while let Some(line) = read_line(&mut text)? {
        text = text + &line + "\n";
        // An empty line gives up on a query whose bracket was never meant to be open.
        if line.trim().is_empty() || !session.is_unfinished(&text) {
            break;
        }
    }
    Ok(Some(text).filter(|text| !text.is_empty()))
}
