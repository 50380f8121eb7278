//! Nothing is lost.

use std::fs;
use std::path::Path;

use placet::formats::{Format, Reader, Writer};
use placet::run::Budget;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::server::{Server, edit};

/// A server on a file called `name` that holds `text`.
fn editing(name: &str, text: &str, options: &[&str]) -> (TempDir, Server) {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    let server = Server::start(folder.path(), &[&[name], options].concat());
    (folder, server)
}

fn example(name: &str) -> String {
    fs::read_to_string(Path::new("examples/nets").join(name)).unwrap()
}

/// All that a net means, as text.
fn meaning(path: &Path) -> String {
    let (net, mut text) = (
        Reader::new().read_file(path, &Budget::new()).unwrap(),
        Vec::new(),
    );
    Writer::new(Format::Pnut)
        .write_to(&net, &mut text, &Budget::new())
        .unwrap();
    String::from_utf8(text).unwrap()
}

fn work(text: &str) -> Value {
    json!({ "unsaved": true, "document": { "name": text } })
}

#[test]
fn every_example_saves_to_the_same_net() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path(), &[]);
    let odd = folder.path().join("odd.pn");
    fs::write(&odd, "var v = [1, -2]\ncapacity b(0)\nt as \" x\": a(9007199254740993), ?b, !c(2), ~d -> (1/3, 2, 5) a\nu: -> when v[0] > 0\npriority t > u\nsilent u\nstrongly fair t\nfinal <a>\nfinal <>").unwrap();
    let examples = fs::read_dir("examples/nets")
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for path in examples.chain([odd]) {
        let name = path.file_name().unwrap().display();
        let mut opened = server.post(&format!("upload?name={name}"), &fs::read(&path).unwrap());
        if opened["readOnly"].is_string() {
            opened = server.call("copy", json!({ "model": opened["model"]["id"] }));
        }
        let saved = format!("{name}.pnml");
        let reply = server.save_anyway(json!({ "document": opened["document"], "name": saved }));
        assert!(reply["saved"].is_object(), "{name}: {reply}");
        assert_eq!(
            meaning(&folder.path().join(saved)),
            meaning(&path),
            "{name}"
        );
    }
}

#[test]
fn a_file_of_its_own_is_saved_unchanged_and_without_a_question() {
    let (folder, server) = editing("net.pnml", &example("locks.pnml"), &[]);
    assert!(server.call("save", server.opened())["saved"].is_object());
    assert_eq!(
        fs::read_to_string(folder.path().join("net.pnml")).unwrap(),
        example("locks.pnml")
    );
}

#[test]
fn a_file_that_has_changed_is_not_overwritten_unasked() {
    let (folder, server) = editing("net.pnml", &example("locks.pnml"), &[]);
    let (mut saving, path) = (server.opened(), folder.path().join("net.pnml"));
    let (theirs, time) = (
        example("locks.pnml").replace("tape", "drum"),
        fs::metadata(&path).unwrap().modified(),
    );
    fs::write(&path, &theirs).unwrap();
    // Neither its length nor its time gives the change away.
    fs::File::options()
        .write(true)
        .open(&path)
        .unwrap()
        .set_modified(time.unwrap())
        .unwrap();
    let reply = server.save_anyway(saving.clone());
    assert_eq!(fs::read_to_string(&path).unwrap(), theirs);
    saving["base"] = reply["conflict"].clone();
    assert!(server.call("save", saving)["saved"].is_object());
    assert_eq!(fs::read_to_string(&path).unwrap(), example("locks.pnml"));
}

#[test]
fn what_a_save_would_drop_is_named_first() {
    let locks = example("locks.pnml");
    for (name, text, options, word) in [
        (
            "a.pnml",
            locks.replace("<page", "<!-- why --><page"),
            &[][..],
            "comments",
        ),
        (
            "b.pnml",
            locks.replace("</place>", "<mood>calm</mood></place>"),
            &[],
            "<mood>",
        ),
        (
            "c.net",
            "tr t [1,2] p -> q\n".to_owned(),
            &["--ignore", "time"],
            "time",
        ),
        ("d.net", "tr t p -> q\n".to_owned(), &[], "the drawing"),
    ] {
        let (folder, server) = editing(name, &text, options);
        let reply = server.call("save", server.opened());
        assert!(reply["losses"].to_string().contains(word), "{reply}");
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), text);
        assert!(server.save_anyway(server.opened())["saved"].is_object());
    }
}

#[test]
fn what_changes_the_meaning_is_never_saved() {
    let (folder, server) = editing("net.net", "tr t p -> q\n", &[]);
    let mut saving = server.opened();
    saving["document"]["arcs"][0]["kind"] = "reset".into();
    assert!(
        server.save_anyway(saving)["message"]
            .as_str()
            .unwrap()
            .contains("cannot hold the reset arc")
    );
    assert_eq!(
        fs::read_to_string(folder.path().join("net.net")).unwrap(),
        "tr t p -> q\n"
    );

    for name in ["queue.pn", "printers.pnml"] {
        let (folder, server) = editing(name, &example(name), &[]);
        let mut saving = server.opened();
        saving["document"] =
            server.call("example", json!({ "name": "locks.pnml" }))["document"].take();
        assert!(
            server.save_anyway(saving)["message"]
                .as_str()
                .unwrap()
                .contains("not overwritten")
        );
        assert_eq!(
            fs::read_to_string(folder.path().join(name)).unwrap(),
            example(name)
        );
    }
}

#[test]
fn a_file_that_cannot_be_read_gives_the_readers_message() {
    let (_folder, server) = editing("net.net", "pl p (1)\ntr t [1,2] p -> q\n", &[]);
    let fault = &server.call("file", json!({}))["fault"];
    assert!(
        fault["message"].as_str().unwrap().contains("--ignore time"),
        "{fault}"
    );
    assert_eq!(fault["location"]["line"], 2);
    assert_eq!(
        server.call("file?ignore=time", json!({}))["opened"]["document"]["ignored"],
        json!(["time"])
    );
}

#[test]
fn unsaved_work_survives_a_restart() {
    let (folder, server) = editing("net.pnml", "", &[]);
    assert_eq!(
        server.call("keep", json!({ "revision": 0, "work": work("one") }))["kept"],
        true
    );
    assert_eq!(
        server.call(
            "keep",
            json!({ "revision": 0, "work": work("of another tab") })
        )["kept"],
        false
    );
    let second = Server::start(folder.path(), &["net.pnml"]);
    second.call("keep", json!({ "revision": 0, "work": work("two") }));
    drop((server, second));

    let restart = |name| Server::start(folder.path(), &[name]);
    let servers = ["./net.pnml", "net.pnml", "other.pnml"].map(restart);
    let found = servers
        .each_ref()
        .map(|server| server.call("start", json!({}))["work"].take());
    assert_eq!(found, [work("one"), work("two"), Value::Null]);
    servers[0].call(
        "keep",
        json!({ "revision": 0, "work": { "unsaved": false } }),
    );
    drop(servers);
    assert_eq!(
        restart("net.pnml").call("start", json!({}))["work"],
        work("two")
    );
}

#[test]
fn a_draft_of_version_1_opens_and_a_later_one_is_left_alone() {
    let (folder, server) = editing("net.pnml", "", &[]);
    server.call("keep", json!({ "revision": 0, "work": work("") }));
    drop(server);
    let mut files = fs::read_dir(folder.path().join("state/unsaved"))
        .unwrap()
        .map(|it| it.unwrap().path());
    let draft = files
        .find(|path| path.extension().unwrap() == "json")
        .unwrap();
    let stored = fs::read_to_string("tests/editor/data/draft-v1.json").unwrap();
    fs::write(&draft, &stored).unwrap();
    let server = Server::start(folder.path(), &["net.pnml"]);
    let document = &server.call("start", json!({}))["work"]["document"];
    server.save_anyway(json!({ "document": document }));
    assert!(meaning(&folder.path().join("net.pnml")).contains("go: idle(2) -> when n < 1"));
    drop(server);

    fs::write(
        &draft,
        stored.replacen("\"version\": 1", "\"version\": 2", 1),
    )
    .unwrap();
    let refusal = edit(folder.path(), &["net.pnml", "--no-open"])
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("another version"));
    assert!(draft.exists());
}
