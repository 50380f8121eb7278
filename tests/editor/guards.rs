//! Nobody else gets in.

use std::fs;

use serde_json::json;
use tempfile::tempdir;

use crate::server::{Server, edit};

#[cfg(target_os = "linux")]
#[test]
fn it_listens_on_the_loopback_address_only() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path(), &[]);
    let port: u16 = server
        .host
        .strip_prefix("127.0.0.1:")
        .unwrap()
        .parse()
        .unwrap();
    let sockets = fs::read_to_string("/proc/net/tcp").unwrap();
    let rows = sockets
        .lines()
        .map(|row| Vec::from_iter(row.split_whitespace()));
    let listening = rows.filter(|row| row[3] == "0A" && row[1].ends_with(&format!(":{port:04X}")));
    assert_eq!(
        Vec::from_iter(listening.map(|row| &row[1][..8])),
        ["0100007F"]
    );

    let second = edit(folder.path(), &["--no-open", "--port", &port.to_string()])
        .output()
        .unwrap();
    assert_eq!(second.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&second.stderr).contains("cannot listen on port"));
}

#[test]
fn everything_needs_the_secret_of_this_run() {
    let folder = tempdir().unwrap();
    let [server, other] = [(); 2].map(|()| Server::start(folder.path(), &[]));
    let secret = &server.secret;
    assert_eq!(secret.len(), 32);
    assert_eq!(server.get(&format!("/{secret}/")).status, 200);
    for start in [
        String::new(),
        format!("/{}", other.secret),
        format!("/{}", &secret[..31]),
        format!("/{secret}0"),
    ] {
        for path in ["/", "/src/main.js"] {
            let reply = server.get(&format!("{start}{path}"));
            assert_eq!((reply.status, reply.body.contains(secret)), (403, false));
        }
        let call = server.send(
            &format!("POST {start}/api/start"),
            &server.own_headers(),
            b"",
        );
        assert_eq!(call.status, 403);
    }
}

#[test]
fn the_host_and_the_origin_must_be_its_own() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path(), &[]);
    let status = |method: &str, host: &str, origin: Option<&str>| {
        let mut headers = vec![format!("Host: {host}"), "Content-Length: 2".to_owned()];
        headers.extend(origin.map(|origin| format!("Origin: {origin}")));
        let path = if method == "GET" { "" } else { "api/start" };
        server
            .send(
                &format!("{method} /{}/{path}", server.secret),
                &headers,
                b"{}",
            )
            .status
    };
    let (own, named) = (&server.host, server.host.replace("127.0.0.1", "localhost"));
    for host in [own, &named] {
        assert_eq!(status("POST", host, Some(&format!("http://{host}"))), 200);
    }
    for host in [
        &own.replace("127.0.0.1", "rebound.invalid"),
        "127.0.0.1",
        "127.0.0.1:1",
    ] {
        assert_eq!(status("GET", host, None), 403);
        assert_eq!(status("POST", host, Some(&format!("http://{host}"))), 403);
    }
    for origin in [
        "http://other.invalid",
        "null",
        "http://127.0.0.1:1",
        &format!("https://{own}"),
    ] {
        assert_eq!(
            [
                status("GET", own, Some(origin)),
                status("POST", own, Some(origin))
            ],
            [403; 2]
        );
    }
    assert_eq!(status("POST", own, None), 403);
    assert_eq!(
        server.get(&format!("/{}/api/start", server.secret)).status,
        404
    );
}

#[test]
fn requests_are_limited_in_size() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path(), &[]);
    let (start, too_many) = (
        format!("POST /{}/api/upload", server.secret),
        (32 << 20) + 1,
    );
    let with = |header: String| [server.own_headers(), vec![header]].concat();
    let declared = server.send(&start, &with(format!("Content-Length: {too_many}")), b"");
    let chunk = format!("{too_many:x}\r\n{}\r\n0\r\n\r\n", " ".repeat(too_many));
    let chunked = server.send(
        &start,
        &with("Transfer-Encoding: chunked".to_owned()),
        chunk.as_bytes(),
    );
    let long_header = server.send(&start, &with(format!("Padding: {}", "a".repeat(9000))), b"");
    assert_eq!(
        [declared.status, chunked.status, long_header.status],
        [413, 413, 400]
    );
    assert!(server.post("model", &[b'['; 5000])["message"].is_string());
    assert!(server.call("start", json!({}))["examples"].is_array());
}

#[test]
fn only_the_files_that_the_user_names_are_touched() {
    let folder = tempdir().unwrap();
    let inner = folder.path().join("inner");
    fs::create_dir(&inner).unwrap();
    fs::write(inner.join("private.pnml"), "private").unwrap();
    let server = Server::start(folder.path(), &["inner/net.pnml"]);
    for path in [
        "private.pnml",
        "inner/private.pnml",
        "../inner/private.pnml",
        "%2e%2e/x.js",
        "package.json",
    ] {
        assert_eq!(
            server.get(&format!("/{}/{path}", server.secret)).status,
            404
        );
    }
    assert!(server.call("example", json!({ "name": "inner/private.pnml" }))["message"].is_string());
    let document = &server.call("example", json!({ "name": "locks.pnml" }))["document"];
    let outside = folder.path().join("outside.pnml");
    for name in [
        "../outside.pnml",
        outside.to_str().unwrap(),
        "private.pnml",
        "script.sh",
        ".pnml",
        "",
    ] {
        let reply = server.save_anyway(json!({ "document": document, "name": name }));
        assert!(reply["message"].is_string(), "{name}: {reply}");
    }
    assert!(!outside.exists());
    assert_eq!(fs::read_dir(&inner).unwrap().count(), 1);
    assert_eq!(
        fs::read_to_string(inner.join("private.pnml")).unwrap(),
        "private"
    );
}

#[test]
fn the_page_is_whole_and_may_run_nothing_else() {
    let folder = tempdir().unwrap();
    let server = Server::start(folder.path(), &[]);
    let head = server.get(&format!("/{}/", server.secret)).head;
    for rule in [
        "default-src 'none'",
        "script-src 'self';",
        "frame-ancestors 'none'",
        "nosniff",
    ] {
        assert!(head.contains(rule), "{head}");
    }
    for entry in fs::read_dir("editor/src").unwrap().map(Result::unwrap) {
        let path = format!("/{}/src/{}", server.secret, entry.file_name().display());
        assert_eq!(
            server.get(&path).body,
            fs::read_to_string(entry.path()).unwrap(),
            "{path}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_browser_is_started_with_a_ticket_that_works_once() {
    let folder = tempdir().unwrap();
    let script = folder.path().join("xdg-open");
    fs::write(&script, "#!/bin/sh\necho \"$1\" > opened\n").unwrap();
    fs::set_permissions(&script, std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();
    let server = Server::of(edit(folder.path(), &[]).env("PATH", folder.path()));
    let address = (0..1000).find_map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        let text = fs::read_to_string(folder.path().join("opened")).ok();
        text.filter(|text| text.ends_with('\n'))
    });
    let address = address.unwrap();
    assert!(!address.contains(&server.secret));
    let ticket = address.trim().split_once(&server.host).unwrap().1;
    assert!(
        server
            .get(ticket)
            .head
            .contains(&format!("location: /{}/", server.secret))
    );
    assert_eq!(server.get(ticket).status, 403);
}
