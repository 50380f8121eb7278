//! The processes of a cluster on one machine: on the loopback address, or in network namespaces.

use std::net::TcpListener;
use std::process::Command;
use std::time::Duration;

use tempfile::NamedTempFile;

use super::{Sample, measure, placet};

pub struct Hosts {
    file: NamedTempFile,
    /// By process, its namespace if it has one.
    namespaces: Vec<Option<String>>,
}

impl Hosts {
    fn new(addresses: Vec<String>, namespaces: Vec<Option<String>>) -> Self {
        let file = NamedTempFile::new().expect("a scratch file");
        std::fs::write(&file, addresses.join("\n")).expect("a scratch file");
        Self { file, namespaces }
    }

    pub fn on_loopback(processes: usize) -> Self {
        let all = (21_000..).map(|port| format!("127.0.0.1:{port}"));
        let free = all.filter(|address| TcpListener::bind(address).is_ok());
        Self::new(free.take(processes).collect(), vec![None; processes])
    }

    pub fn len(&self) -> usize {
        self.namespaces.len()
    }

    /// Runs `placet --json` as each process, and kills each at its `limit`.
    pub fn run(&self, arguments: &[&str], limit: impl Fn(usize) -> Duration) -> Vec<Sample> {
        std::thread::scope(|scope| {
            let start = |(process, namespace): (usize, &Option<String>)| {
                let (mut command, limit) = (placet(), limit(process));
                if let Some(namespace) = namespace {
                    command = Command::new("ip");
                    command
                        .args(["netns", "exec", namespace])
                        .arg(placet().get_program());
                }
                command
                    .args(arguments)
                    .args(["--json", "--process", &process.to_string()]);
                command.arg("--cluster").arg(self.file.path());
                scope.spawn(move || measure(&mut command, limit))
            };
            let runs = Vec::from_iter(self.namespaces.iter().enumerate().map(start));
            runs.into_iter()
                .map(|run| run.join().expect("the run ends"))
                .collect()
        })
    }
}

/// Hosts on a bridge of their own, each behind a link of 200 Mbit/s. It needs root and iproute2.
pub struct Namespaces {
    count: usize,
}

fn ip(line: &str) -> bool {
    let output = Command::new("ip").args(line.split(' ')).output();
    output.is_ok_and(|output| output.status.success())
}

fn namespace(part: impl std::fmt::Display) -> String {
    format!("placet-{}-{part}", std::process::id())
}

impl Namespaces {
    pub fn new(count: usize) -> Option<Self> {
        let (made, switch) = (Self { count }, namespace("switch"));
        let mut lines = vec![
            format!("netns add {switch}"),
            format!("-n {switch} link add hub up type bridge"),
        ];
        for host in 0..count {
            let own = namespace(host);
            lines.extend([
                format!("netns add {own}"),
                format!("-n {switch} link add port{host} up master hub type veth peer name cable netns {own}"),
                format!("-n {own} address add 10.0.0.{}/24 dev cable", host + 1),
                format!("-n {own} link set cable up"),
                format!("netns exec {own} tc qdisc add dev cable root tbf rate 200mbit burst 64kb latency 50ms"),
            ]);
        }
        match lines.iter().find(|line| !ip(line)) {
            Some(line) => println!("no namespaces: `ip {line}` failed"),
            None => return Some(made),
        }
        None
    }

    pub fn hosts(&self, processes: usize) -> Hosts {
        let addresses = (1..=processes).map(|host| format!("10.0.0.{host}:2101"));
        Hosts::new(
            addresses.collect(),
            (0..processes).map(|host| Some(namespace(host))).collect(),
        )
    }

    pub fn disconnect(&self, host: usize) {
        assert!(ip(&format!(
            "-n {} link set port{host} nomaster",
            namespace("switch")
        )));
    }
}

impl Drop for Namespaces {
    fn drop(&mut self) {
        for own in (0..self.count).map(namespace).chain([namespace("switch")]) {
            ip(&format!("netns delete {own}"));
        }
    }
}
