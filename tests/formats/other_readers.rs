//! The readers of what is not a net take files as they are saved, too.

use std::path::Path;

use placet::Result;
use placet::backward::CounterMachine;
use placet::formats::{PropertyReader, Reader};
use placet::rewrite;
use placet::run::Budget;

use crate::variants::ways_of_saving;

/// Requires `read` to describe every variant of `text` as it describes `text`.
#[track_caller]
fn check(text: &str, read: impl Fn(&Path, &Budget) -> Result<String>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let describe = |bytes: &[u8]| {
        std::fs::write(&file, bytes).unwrap();
        read(file.path(), &Budget::new()).map_err(|error| error.to_string())
    };
    let clean = describe(text.as_bytes()).unwrap();
    for (variant, bytes) in ways_of_saving(text) {
        assert_eq!(describe(&bytes).as_ref(), Ok(&clean), "{variant}");
    }
    if text.contains("encoding=\"UTF-8\"") {
        let latin = text.replace("UTF-8", "ISO-8859-1");
        assert_eq!(
            describe(&encoding_rs::WINDOWS_1252.encode(&latin).0),
            Ok(clean)
        );
    }
}

fn contents(path: &str) -> String {
    std::fs::read_to_string(path).unwrap()
}

#[test]
fn counter_machines() {
    let text = "# déjà vu\nvars\n a b\nrules\n a >= 1 ->\n a' = a - 1, # move\n b' = b + 1;\ninit\n a >= 1, b = 0\ntarget\n b >= 2\n a >= 9\n";
    check(text, |path, budget| {
        Ok(CounterMachine::read_file(path, budget)?.to_string())
    });
}

#[test]
fn graph_systems() {
    for name in ["ring.xml", "ring.gts", "ring.obgg"] {
        check(
            &contents(&format!("examples/graphs/{name}")),
            |path, budget| Ok(rewrite::Reader::new().read_file(path, budget)?.to_string()),
        );
    }
}

#[test]
fn property_files() {
    let net = crate::common::net("t: p -> q; u: q -> r größe");
    check(&contents("tests/logic/properties.xml"), |path, budget| {
        Ok(format!(
            "{:?}",
            PropertyReader::new(&net).read_file(path, budget)?
        ))
    });
}

#[test]
fn preprocessed_nets() {
    for name in ["philosophers.pn", "protocol.pn"] {
        check(
            &contents(&format!("examples/nets/{name}")),
            |path, budget| {
                let net = Reader::new()
                    .format(placet::formats::Format::Pnut)
                    .read_file(path, budget)?;
                Ok(crate::outline(&net))
            },
        );
    }
}
