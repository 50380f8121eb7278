//! Certificates of nets: finding them, and above all that the checker accepts nothing false.

#[path = "../common/mod.rs"]
mod common;
#[path = "../logic/ltl/naive.rs"]
mod naive_ltl;

mod cases;
#[cfg(feature = "cli")]
mod commands;
mod oracle;
mod random;

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use placet::certificate::{Certificate, Certified};
use placet::check::Checker;
use placet::logic::Property;
use placet::net::Net;
use placet::run::Budget;

/// Far more than any test needs.
fn budget() -> Budget {
    Budget::new().time_limit(Duration::from_secs(60))
}

fn certify(net: &Net, properties: &[Property]) -> Certified {
    Checker::new(net).certify(properties, &budget()).unwrap()
}

fn text_of(certificate: &Certificate) -> String {
    let mut text = Vec::new();
    certificate.write(&mut text, &budget()).unwrap();
    String::from_utf8(text).unwrap()
}

fn checked(text: &str, net: &Net) -> placet::Result<Certificate> {
    let certificate = Certificate::parse(text, net, &budget())?;
    certificate.check(&budget()).map(|()| certificate)
}

/// Whether z3 answers `unsat` to every obligation. It is `None` where z3 is not installed, which
/// `.ci/run` sees to.
fn z3_confirms(certificate: &Certificate) -> Option<bool> {
    let (z3, mut script) = (which::which("z3").ok()?, Vec::new());
    if certificate.write_smt(&mut script, &budget()).is_err() {
        return Some(false);
    }
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&script).unwrap();
    let output = Command::new(z3)
        .arg(file.path())
        .stdin(Stdio::null())
        .output();
    let (script, said) = (String::from_utf8(script).unwrap(), output.unwrap().stdout);
    let said = String::from_utf8(said).unwrap();
    Some(said == "unsat\n".repeat(script.matches("\n(check-sat)\n").count()))
}
