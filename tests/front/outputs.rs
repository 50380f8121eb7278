//! Files and streams: nothing old is harmed, nothing partial passes for whole, nothing blocks.
#![cfg(all(feature = "cli", unix))]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A folder with the examples, in which shell commands find `placet`.
struct Shell(TempDir);

impl Shell {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        for (name, target) in [
            ("placet", env!("CARGO_BIN_EXE_placet")),
            ("N.pn", "examples/nets/philosophers.pn"),
            ("T.pn", "examples/nets/protocol.pn"),
            ("M.spec", "examples/machines/lock.spec"),
            ("G.gts", "examples/graphs/ring-faulty.gts"),
        ] {
            symlink(fs::canonicalize(target).unwrap(), folder.path().join(name)).unwrap();
        }
        Self(folder)
    }

    fn command(&self, script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("PATH=$PWD:$PATH; {script}")]);
        command
            .current_dir(&self.0)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Standard output, where the script must exit with `status`.
    fn run(&self, script: &str, status: i32) -> String {
        let output = self.command(script).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{script}: {output:?}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    fn read(&self, file: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.0.path().join(file)).unwrap()).into_owned()
    }
}

#[test]
fn a_descriptor_is_written_where_it_stands() {
    let shell = Shell::new();
    let net = shell.run("placet convert N.pn - --to tina", 0);
    for script in [
        "echo a > log; placet convert N.pn /dev/stdout --to tina >> log; echo b >> log",
        "{ echo a; placet convert N.pn /dev/stdout --to tina; echo b; } > log",
        "echo a > log; placet convert N.pn /dev/fd/3 --to tina 3>> log; echo b >> log",
        "ln -s /dev/stderr link.net; { echo a >&2; placet convert N.pn link.net; echo b >&2; } 2> log",
    ] {
        shell.run(script, 0);
        assert_eq!(shell.read("log"), format!("a\n{net}b\n"), "{script}");
    }
}

#[test]
fn a_name_that_promises_another_format_gets_a_note() {
    let shell = Shell::new();
    let notes = |line: &str| shell.run(&format!("placet {line} 2>&1 >/dev/null"), 0);
    assert_eq!(notes("graph N.pn -o g.graph"), "");
    assert!(notes("graph N.pn -o g.svg").contains("not a picture"));
    assert!(notes("graph N.pn -o g.json").contains("binary format"));
    shell.run("cmp g.graph g.svg && cmp g.graph g.json", 0);
    assert!(notes("info N.pn -o i.svg").contains("as text, not a picture"));
    assert_eq!(notes("draw N.pn -o n.svg"), "");
}

#[test]
fn links_and_permissions_are_kept() {
    let shell = Shell::new();
    shell.run(
        "echo old > locked.pn; chmod 444 locked.pn; placet convert N.pn locked.pn",
        1,
    );
    assert_eq!(shell.read("locked.pn"), "old\n");
    shell.run(
        "echo old > own.pn; chmod 640 own.pn; ln -s own.pn link.pn; ln -s new.pn dangling.pn",
        0,
    );
    shell.run(
        "placet convert N.pn link.pn && placet convert N.pn -o dangling.pn",
        0,
    );
    shell.run(
        "test -L link.pn && test -L dangling.pn && cmp own.pn new.pn",
        0,
    );
    let permissions = fs::metadata(shell.0.path().join("own.pn"))
        .unwrap()
        .permissions();
    assert_eq!(permissions.mode() & 0o777, 0o640);
    shell.run("ln -s loop.pn loop.pn; placet convert N.pn loop.pn", 1);
}

#[test]
fn every_output_is_checked_before_the_input_is_read() {
    let shell = Shell::new();
    for arguments in [
        "states - -o",
        "graph - -o",
        "draw - -o",
        "convert -",
        "unfold - --dimacs",
        "unfold - --picture",
        "timed - --picture",
        "timed - --sweep n=1 --measure tokens:p --plot",
        "cover - --certificate",
        "simulate - --trace",
        "simulate - --plot-tokens",
        "simulate - --plot-timeline",
        "simulate - --animate",
        "approximate - --draw-net",
        "approximate - --draw-graph",
    ] {
        let file = if arguments == "convert -" {
            "out.pn"
        } else {
            "out.svg"
        };
        let printed = shell.run(
            &format!("echo '<' | placet {arguments} missing/{file} --json"),
            1,
        );
        assert!(printed.contains("missing/out"), "{arguments}: {printed}");
    }
}

#[test]
fn a_stopped_run_leaves_a_file_that_cannot_say_so() {
    let shell = Shell::new();
    for (arguments, file) in [
        ("unfold N.pn --dimacs", "old.cnf"),
        ("unfold N.pn -o", "old.pnml"),
        ("graph N.pn -o", "old.aut"),
        ("simulate T.pn --trace", "old.csv"),
        ("simulate T.pn --animate", "old.svg"),
        ("coverability N.pn -o", "old.txt"),
    ] {
        shell.run(
            &format!("echo old > {file}; placet {arguments} {file} --state-limit 3"),
            3,
        );
        assert_eq!(shell.read(file), "old\n", "{arguments}");
    }
    for arguments in ["unfold N.pn --picture", "simulate T.pn --plot-tokens"] {
        shell.run(&format!("placet {arguments} new.svg --state-limit 3"), 3);
        assert!(
            shell.read("new.svg").to_lowercase().contains("partial"),
            "{arguments}"
        );
    }
}

#[test]
fn a_file_that_fails_does_not_take_the_result_with_it() {
    let shell = Shell::new();
    for (arguments, key) in [
        ("approximate G.gts -k 1 --limit 1 -o big.svg", "patterns"),
        ("timed T.pn --picture /dev/full", "throughput"),
        (
            "simulate T.pn --firings 50 --plot-tokens /dev/full",
            "throughput",
        ),
        ("unfold N.pn --dimacs /dev/full", "events"),
        ("cover M.spec --certificate /dev/full", "verdict"),
        ("graph N.pn -o /dev/full", "states"),
    ] {
        let printed = shell.run(&format!("placet {arguments} --json"), 1);
        let json: Value = serde_json::from_str(&printed).unwrap();
        assert!(
            !json[key].is_null() && json["error"].is_string(),
            "{arguments}: {json}"
        );
    }
}

#[test]
fn every_command_takes_an_output_file() {
    let shell = Shell::new();
    for arguments in [
        "info N.pn",
        "states N.pn",
        "check N.pn --bound fork_free0",
        "query N.pn -e 'size(S)'",
        "coverability N.pn",
        "structure N.pn",
        "print N.pn",
        "soundness N.pn",
        "replay N.pn",
        "timed T.pn",
        "example",
        "simulate T.pn --firings 50",
        "cover M.spec",
        "approximate G.gts -k 0 --no-patterns",
    ] {
        for (file, flag) in [("out.txt", ""), ("out.json", "--json")] {
            assert_eq!(shell.run(&format!("placet {arguments} -o {file}"), 0), "");
            assert_eq!(
                shell.read(file),
                shell.run(&format!("placet {arguments} {flag}"), 0)
            );
        }
    }
    for (arguments, flag, file) in [
        ("unfold N.pn", "--dimacs", "a.cnf"),
        ("unfold N.pn", "--picture", "a.dot"),
        ("timed T.pn", "--picture", "a.svg"),
        ("simulate T.pn --firings 50", "--trace", "a.jsonl"),
        ("simulate T.pn --firings 50", "--plot-tokens", "a.svg"),
        ("cover M.spec", "--certificate", "a.proof"),
    ] {
        let run = format!("placet {arguments}");
        shell.run(
            &format!("{run} {flag} old-{file} && {run} -o {file} && cmp old-{file} {file}"),
            0,
        );
    }
}

#[test]
fn a_closed_pipe_keeps_the_status_of_a_partial_result() {
    let shell = Shell::new();
    for (arguments, status) in [
        ("print --state-limit 3000", "3\n"),
        ("graph -o - --state-limit 9000", "3\n"),
        ("graph --aut", "0\n"),
    ] {
        shell.run(
            &format!("{{ placet {arguments} N.pn -D n=9; echo $? > status; }} | true"),
            0,
        );
        assert_eq!(shell.read("status"), status, "{arguments}");
    }
}

#[test]
fn input_that_never_comes_obeys_the_time_limit() {
    let shell = Shell::new();
    shell.run("mkfifo pipe", 0);
    let children = [
        "states -",
        "cover -",
        "approximate -",
        "timed - --sweep n=1 --measure tokens:p",
        "query N.pn",
        "states pipe",
        "cover pipe",
        "approximate pipe",
        "check N.pn --properties pipe",
        "query N.pn -f pipe",
        "certify M.spec pipe",
        "simulate T.pn --load pipe",
    ]
    .map(|arguments| {
        let mut command = shell.command(&format!("exec placet {arguments} --time-limit 0.3"));
        (arguments, command.stdin(Stdio::piped()).spawn().unwrap())
    });
    for (arguments, mut child) in children {
        let _open = child.stdin.take();
        assert_eq!(child.wait().unwrap().code(), Some(3), "{arguments}");
    }
    let late = "(sleep 0.2; cat N.pn > pipe) & placet states pipe --json";
    assert!(shell.run(late, 0).contains(r#""states":"26""#));
}

#[test]
fn input_that_never_comes_obeys_the_first_interrupt() {
    let shell = Shell::new();
    shell.run("mkfifo pipe", 0);
    let child = shell
        .command("exec placet states pipe --json")
        .spawn()
        .unwrap();
    // This waits until the command has opened the pipe, by when it has its handler.
    let _open = fs::File::options()
        .write(true)
        .open(shell.0.path().join("pipe"))
        .unwrap();
    shell.run(&format!("kill -INT {}", child.id()), 0);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&output.stdout).contains("cancelled"));
}

#[test]
fn a_printed_witness_can_be_drawn() {
    let shell = Shell::new();
    shell.run(
        r"printf 'pl i (1)\ntr {pay bill} i -> m\ntr {ship, fast} m -> o\n' > a.net",
        0,
    );
    let witness = "placet check a.net --deadlock | sed -n 's/.*witness: //p'";
    assert!(
        shell
            .run(&format!("placet draw a.net --trace \"$({witness})\""), 0)
            .contains("2 steps")
    );
}

#[test]
fn nothing_fires_past_a_false_guard() {
    let shell = Shell::new();
    shell.run(
        r"printf 'var x = 0\nt: p -> q when x > 0\n<p>\n' > guard.pn",
        0,
    );
    shell.run("placet draw guard.pn --trace t", 1);
    shell.run("placet draw guard.pn --trace t --show net", 1);
    shell.run("placet draw guard.pn --trace t --ignore guards", 0);
    assert!(
        !shell
            .run("placet replay guard.pn t --json; true", 0)
            .contains(r#""verdict":"true""#)
    );
}
