//! The addresses of a cluster's processes.

use std::collections::HashSet;
use std::net::{IpAddr, SocketAddr};
use std::ops::Range;

use super::problem::digest;
use crate::{Error, Result};

/// Each process has two threads for every other.
const MOST_PROCESSES: usize = 1024;

#[derive(Clone, Debug)]
pub(super) struct Hosts {
    pub(super) addresses: Vec<String>,
    /// The position of this process.
    pub(super) own: usize,
}

impl Hosts {
    pub(super) fn new(
        addresses: impl IntoIterator<Item = impl AsRef<str>>,
        own: usize,
    ) -> Result<Self> {
        let listed = (addresses.into_iter()).map(|address| (address.as_ref().to_owned(), 0..0));
        Self::checked(listed, own, |error, _| error)
    }

    pub(super) fn parse(text: &str, own: usize) -> Result<Self> {
        let mut end = 0;
        let lines = text.split_inclusive(['\n', '\r']).filter_map(|line| {
            let start = end + line.len() - line.trim_start().len();
            end += line.len();
            let address = line.split('#').next().unwrap_or(line).trim();
            (!address.is_empty()).then(|| (address.to_owned(), start..start + address.len()))
        });
        Self::checked(lines, own, |error, span| error.at(text, span))
    }

    fn checked(
        listed: impl Iterator<Item = (String, Range<usize>)>,
        own: usize,
        locate: impl Fn(Error, Range<usize>) -> Error,
    ) -> Result<Self> {
        let (mut addresses, mut seen) = (Vec::new(), HashSet::new());
        for (address, span) in listed {
            let address = address.to_lowercase();
            if addresses.len() == MOST_PROCESSES {
                let message = format!("a cluster has at most {MOST_PROCESSES} processes");
                return Err(locate(Error::too_large(message), span));
            }
            let repeated = || (!seen.insert(address.clone())).then_some("is listed twice");
            if let Some(fault) = fault_of(&address).or_else(repeated) {
                return Err(locate(
                    Error::syntax(format!("`{address:.80}` {fault}")),
                    span,
                ));
            }
            addresses.push(address);
        }
        match addresses.len().checked_sub(1) {
            None => Err(Error::invalid("no host is listed")),
            Some(last) if own > last => Err(Error::invalid(format!(
                "there is no process {own}, since the hosts are counted from 0 to {last}"
            ))),
            Some(_) => Ok(Self { addresses, own }),
        }
    }

    pub(super) fn digest(&self) -> u32 {
        digest(&self.addresses)
    }

    /// What messages call a process.
    pub(super) fn name(&self, process: usize) -> String {
        match self.addresses.get(process) {
            Some(address) => format!("process {process} ({address})"),
            None => format!("process {process}"),
        }
    }
}

fn fault_of(address: &str) -> Option<&'static str> {
    let Some((host, port)) = address.rsplit_once(':') else {
        return Some("has no port; write `host:port`, such as `node1:2101`");
    };
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || "-._".contains(letter);
    let numeric = address.parse::<SocketAddr>().ok().map(|both| both.ip());
    if !port.parse::<u16>().is_ok_and(|port| port > 0) {
        Some("does not end in a port from 1 to 65535")
    } else if numeric.as_ref().is_some_and(IpAddr::is_unspecified) {
        Some("stands for every address of a machine; give the one that the others reach")
    } else if numeric.is_none() && (host.is_empty() || !host.chars().all(is_name)) {
        Some("is not one `host:port`, such as `node1:2101` or `[fd00::1]:2101`")
    } else {
        None
    }
}
