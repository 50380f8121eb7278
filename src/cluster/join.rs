//! Connects each process to every other, and sees that all were given the same.
//!
//! timely's own start-up prints, waits for ever and compares nothing, so it is given the sockets.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream, ToSocketAddrs};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::hosts::Hosts;
use super::link::{GLANCE, configure, persist};
use crate::base::{CancelToken, Meter};
use crate::{Error, ErrorKind, Result};

/// Raised whenever what travels changes, since a build's version number may not.
const PROTOCOL: u32 = 1;
const MOST_GREETING_BYTES: usize = 4096;
const CONNECT_TIME: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(1);

/// The first line on a connection, in each direction. Every version must be able to read it.
#[derive(Serialize, Deserialize)]
struct Greeting {
    process: usize,
    /// What must be the same, each after its name in a message.
    terms: Vec<(String, String)>,
}

struct Joining<'a> {
    hosts: &'a Hosts,
    greeting: Greeting,
    arrivals: Sender<(Greeting, TcpStream)>,
    is_over: CancelToken,
    start: Instant,
}

/// A connection for each process but this one.
pub(super) fn join(
    hosts: &Hosts,
    terms: &[(&str, String)],
    wait: Duration,
    meter: &Meter,
) -> Result<Vec<Option<TcpStream>>> {
    let listener = TcpListener::bind(&hosts.addresses[hosts.own]).map_err(|error| {
        let name = hosts.name(hosts.own);
        Error::new(
            ErrorKind::Io,
            format!("{name} cannot listen there: {error}"),
        )
    })?;
    listener.set_nonblocking(true)?;
    let version = format!(
        "{} {PROTOCOL} {:?}",
        env!("CARGO_PKG_VERSION"),
        1u16.to_ne_bytes()
    );
    let terms = [("version of placet", version)]
        .into_iter()
        .chain(terms.to_vec());
    let (arrivals, arrived) = mpsc::channel();
    let joining = Joining {
        hosts,
        greeting: Greeting {
            process: hosts.own,
            terms: terms
                .map(|(name, value)| (name.to_owned(), value))
                .collect(),
        },
        arrivals,
        is_over: CancelToken::new(),
        start: Instant::now(),
    };
    let mut streams = Vec::from_iter(hosts.addresses.iter().map(|_| None));
    let (mut refusal, joining) = (None, &joining);
    let missing = |streams: &[Option<TcpStream>]| {
        let absent =
            (0..streams.len()).filter(|&other| other != hosts.own && streams[other].is_none());
        Vec::from_iter(absent)
    };
    thread::scope(|scope| {
        let mut gather = || -> Result<()> {
            for other in 0..hosts.own {
                thread::Builder::new().spawn_scoped(scope, move || joining.call(other))?;
            }
            // Even after a refusal it waits for the rest, so that they learn of it too.
            while !missing(&streams).is_empty() && joining.start.elapsed() < wait {
                meter.poll()?;
                while let Ok((stream, _)) = listener.accept() {
                    thread::Builder::new().spawn_scoped(scope, || joining.greet(stream))?;
                }
                if let Ok((greeting, stream)) = arrived.recv_timeout(POLL) {
                    refusal = refusal.take().or_else(|| joining.refusal(&greeting));
                    if let Some(slot) = streams.get_mut(greeting.process) {
                        *slot = Some(stream).filter(|_| greeting.process != hosts.own);
                    }
                }
            }
            Ok(())
        };
        let outcome = gather();
        joining.is_over.cancel();
        outcome
    })?;
    match (refusal, missing(&streams)) {
        (Some(refusal), _) => Err(refusal),
        (None, absent) if absent.is_empty() => Ok(streams),
        (None, absent) => {
            let names = Vec::from_iter(absent.into_iter().map(|other| hosts.name(other)));
            let message = format!("{} did not arrive within {wait:?}", names.join(" and "));
            Err(Error::new(ErrorKind::Io, message))
        }
    }
}

impl Joining<'_> {
    /// Calls a process with a lower number, until it answers.
    fn call(&self, other: usize) {
        while !self.is_over.is_cancelled() {
            let addresses = self.hosts.addresses[other].to_socket_addrs();
            let mut connected = (addresses.into_iter().flatten())
                .filter_map(|address| TcpStream::connect_timeout(&address, CONNECT_TIME).ok());
            if connected.any(|stream| self.greet(stream).is_ok()) {
                return;
            }
            thread::sleep((self.start.elapsed() / 10).clamp(POLL, GLANCE));
        }
    }

    /// Trades greetings. Whatever gives none is no process of a cluster, and is dropped.
    fn greet(&self, mut stream: TcpStream) -> io::Result<()> {
        configure(&stream)?;
        // A call to a free port of this machine can be given that very port, and reach itself.
        if stream.local_addr()? == stream.peer_addr()? {
            return Err(io::ErrorKind::AddrInUse.into());
        }
        stream.write_all(format!("{}\n", serde_json::to_string(&self.greeting)?).as_bytes())?;
        // Byte by byte, since what follows the line is timely's.
        let (mut line, mut byte) = (Vec::new(), [0]);
        while line.len() < MOST_GREETING_BYTES
            && persist(|| stream.read(&mut byte), || self.is_over.is_cancelled())? == 1
            && byte != *b"\n"
        {
            line.extend(byte);
        }
        let arrival = (serde_json::from_slice(&line)?, stream);
        self.arrivals.send(arrival).map_err(io::Error::other)
    }

    fn refusal(&self, other: &Greeting) -> Option<Error> {
        let (what, _) = (self.greeting.terms.iter()).find(|term| !other.terms.contains(term))?;
        let [other, own] = [other.process, self.hosts.own].map(|process| self.hosts.name(process));
        Some(Error::invalid(format!(
            "{other} has another {what} than {own}"
        )))
    }
}
