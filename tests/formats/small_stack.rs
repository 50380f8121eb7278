//! The deepest valid input of each reader, on a thread as small as musl's.

use placet::formats::{Format, PropertyReader, Reader, Writer};
use placet::run::Budget;

use crate::common::net;
use crate::variants::samples;
use crate::{outline, pnml, read, read_with};

fn on_small_stack(job: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(128 << 10);
    thread.spawn(job).unwrap().join().unwrap();
}

fn nested(open: &str, inside: &str, close: &str, levels: usize) -> String {
    format!("{}{inside}{}", open.repeat(levels), close.repeat(levels))
}

#[test]
fn pages_wrappers_and_labels() {
    on_small_stack(|| {
        let place = "<place id='p'/>";
        let label = nested("<a xmlns='urn:a'>", "", "</a>", 990);
        for body in [
            nested("<page>", place, "</page>", 990),
            nested("<group>", place, "</group>", 990),
            format!("<place id='p'>{label}</place>"),
        ] {
            assert_eq!(outline(&read(Format::Pnml, pnml(&body)).unwrap()), "p=0");
        }
    });
}

#[test]
fn loops_and_conditions() {
    on_small_stack(|| {
        for text in [
            nested("for i = 0 to 0 {\n", "place p\n", "}\n", 99),
            nested("for n = 1 {\n", "place p\n", "}\n", 99),
            nested("if 0 { } else ", "{ place p }", "", 98),
            format!("<p({})>", nested("(0 * ", "1", ")", 98)),
        ] {
            assert_eq!(outline(&read(Format::Pnut, text).unwrap()), "p=0");
        }
    });
}

#[test]
fn properties() {
    on_small_stack(|| {
        let one = "<integer-constant>1</integer-constant>";
        let sum = nested("<integer-sum>", one, "</integer-sum>", 980);
        for formula in [
            nested("<all-paths><next>", "<true/>", "</next></all-paths>", 120),
            nested("<negation>", "<deadlock/>", "</negation>", 120),
            format!("<integer-le>{sum}{one}</integer-le>"),
        ] {
            let text = format!(
                "<property-set><property><formula>{formula}</formula></property></property-set>"
            );
            let read = PropertyReader::new(&net("p=1")).read_bytes(text.as_bytes(), &Budget::new());
            assert_eq!(read.unwrap().len(), 1);
        }
    });
}

#[test]
fn gzip_both_ways() {
    on_small_stack(|| {
        let folder = tempfile::tempdir().unwrap();
        for (format, text) in samples() {
            let net = read(format, &text).unwrap();
            let path = folder
                .path()
                .join(format!("net.{}.gz", format.extensions()[0]));
            Writer::new(format)
                .write_file(&net, &path, &Budget::new())
                .unwrap();
            assert_eq!(
                read_with(&Reader::new(), std::fs::read(path).unwrap()).unwrap(),
                net
            );
        }
    });
}
