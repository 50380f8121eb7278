//! Starts `placet edit` in a folder of its own, and talks to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

pub(crate) struct Server {
    child: Child,
    /// With the port.
    pub(crate) host: String,
    pub(crate) secret: String,
}

pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) head: String,
    pub(crate) body: String,
}

/// The command, working in `folder` and keeping its drafts in `folder/state`.
pub(crate) fn edit(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_placet"));
    command.arg("edit").args(arguments).current_dir(folder);
    command.env("PLACET_STATE_DIR", folder.join("state"));
    command
}

impl Server {
    pub(crate) fn start(folder: &Path, arguments: &[&str]) -> Self {
        Self::of(edit(folder, arguments).arg("--no-open"))
    }

    pub(crate) fn of(command: &mut Command) -> Self {
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut address = String::new();
        BufReader::new(child.stdout.take().unwrap())
            .read_line(&mut address)
            .unwrap();
        let parts = Vec::from_iter(address.split('/').map(str::to_owned));
        assert_eq!(parts[0], "http:", "{address}");
        Self {
            child,
            host: parts[2].clone(),
            secret: parts[3].clone(),
        }
    }

    /// Sends a request whose first line starts with `start`, with these headers and no others.
    pub(crate) fn send(&self, start: &str, headers: &[String], body: &[u8]) -> Reply {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let head = format!("{start} HTTP/1.1\r\n{}\r\n\r\n", headers.join("\r\n"));
        // A server that refuses does not wait for the rest.
        let _ = stream.write_all(&[head.as_bytes(), body].concat());
        let mut bytes = Vec::new();
        let _ = stream.read_to_end(&mut bytes);
        let text = String::from_utf8(bytes).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Reply {
            status: head[9..12].parse().unwrap(),
            head: head.to_owned(),
            body: body.to_owned(),
        }
    }

    /// What the page itself sends.
    pub(crate) fn own_headers(&self) -> Vec<String> {
        vec![
            format!("Host: {}", self.host),
            format!("Origin: http://{}", self.host),
        ]
    }

    pub(crate) fn get(&self, path: &str) -> Reply {
        self.send(&format!("GET {path}"), &self.own_headers()[..1], b"")
    }

    pub(crate) fn post(&self, call: &str, body: &[u8]) -> Value {
        let headers = [
            self.own_headers(),
            vec![format!("Content-Length: {}", body.len())],
        ]
        .concat();
        let reply = self.send(&format!("POST /{}/api/{call}", self.secret), &headers, body);
        serde_json::from_str(&reply.body).unwrap()
    }

    pub(crate) fn call(&self, call: &str, arguments: Value) -> Value {
        self.post(call, arguments.to_string().as_bytes())
    }

    /// The arguments that save the file's net as it is.
    pub(crate) fn opened(&self) -> Value {
        let file = self.call("file", json!({}));
        json!({ "document": file["opened"]["document"], "base": file["digest"] })
    }

    /// Saves, and agrees to any loss.
    pub(crate) fn save_anyway(&self, mut saving: Value) -> Value {
        let reply = self.call("save", saving.clone());
        if reply["losses"].is_null() {
            return reply;
        }
        saving["accepted"] = reply["losses"].clone();
        self.call("save", saving)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}
