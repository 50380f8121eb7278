//! One net, saved in the ways that editors and systems save files.

use std::io::Write;

use flate2::write::GzEncoder;
use placet::formats::{Format, Reader, Writer};
use placet::run::Budget;
use placet::{ErrorKind, PlaceId};

use crate::{assert_refused, outline, pnml, read, read_with};

/// The committed sample of each format that is written. They are all one net, as version 1 of the writers wrote it.
pub(crate) fn samples() -> impl Iterator<Item = (Format, String)> {
    let written = Format::ALL
        .iter()
        .filter(|&&format| format != Format::GreatSpn);
    written.map(|&format| {
        let path = format!("tests/formats/samples/order.{}", format.extensions()[0]);
        (format, std::fs::read_to_string(path).unwrap())
    })
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn utf_16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.replace("UTF-8", "UTF-16")
        .encode_utf16()
        .flat_map(bytes)
        .collect()
}

pub(crate) fn ways_of_saving(text: &str) -> [(&'static str, Vec<u8>); 8] {
    let marked = format!("\u{feff}{text}");
    [
        ("byte order mark", marked.clone().into_bytes()),
        ("CRLF", text.replace('\n', "\r\n").into_bytes()),
        ("CR", text.replace('\n', "\r").into_bytes()),
        ("no final newline", text.trim_end().into()),
        (
            "stray white space",
            format!("\n \n{}", text.replace('\n', " \t\n\n\t ")).into_bytes(),
        ),
        ("UTF-16LE", utf_16(&marked, u16::to_le_bytes)),
        ("UTF-16BE", utf_16(&marked, u16::to_be_bytes)),
        ("gzip", gzip(marked.as_bytes())),
    ]
}

#[test]
fn the_samples_hold_one_net() {
    for (format, text) in samples() {
        let net = read(format, text).unwrap();
        assert_eq!(
            outline(&net),
            "start=1; packed=0; done=0; pack: start -> packed*2; skip: packed*2 -> done",
            "{format}"
        );
        assert_eq!(
            (net.name(), net.place_label(PlaceId::new(1))),
            ("Order", Some("prêt à partir"))
        );
        assert!(
            net.transitions()
                .map(|transition| net.is_silent(transition))
                .eq([false, true])
        );
        assert!(net.final_markings().eq([[(PlaceId::new(2), 1)]]));
    }
}

#[test]
fn the_way_of_saving_changes_nothing() {
    for (format, text) in samples() {
        let clean = read(format, &text).unwrap();
        for (variant, bytes) in ways_of_saving(&text) {
            assert_eq!(
                read(format, &bytes).as_ref().ok(),
                Some(&clean),
                "{format}, {variant}"
            );
            assert_eq!(
                read_with(&Reader::new(), &bytes).unwrap(),
                clean,
                "unnamed {format}, {variant}"
            );
        }
    }
}

#[test]
fn xml_is_read_in_its_declared_encoding() {
    let document = |label: &str, id: &str| {
        format!(
            "<?xml version='1.0' encoding='{label}'?>{}",
            pnml(&format!("<place id='{id}'/>"))
        )
    };
    for (label, encoding, id) in [
        ("iso-8859-1", encoding_rs::WINDOWS_1252, "café"),
        ("Shift_JIS", encoding_rs::SHIFT_JIS, "場所"),
        ("utf-16", encoding_rs::UTF_8, "café"),
    ] {
        let net = read(Format::Pnml, encoding.encode(&document(label, id)).0).unwrap();
        assert_eq!(net.place_name(PlaceId::new(0)), id);
    }
    let saved_again = format!("\u{feff}{}", document("ISO-8859-1", "café"));
    assert_eq!(outline(&read(Format::Pnml, saved_again).unwrap()), "café=0");
    let unmarked = utf_16(&document("UTF-8", "café"), u16::to_le_bytes);
    assert_eq!(outline(&read(Format::Pnml, unmarked).unwrap()), "café=0");
    let latin = encoding_rs::WINDOWS_1252
        .encode(&document("UTF-8", "café"))
        .0
        .into_owned();
    assert_refused(read(Format::Pnml, latin), ErrorKind::Syntax, 2, "UTF-8");
    assert!(
        read(Format::Pnml, document("klingon", "p"))
            .unwrap_err()
            .message()
            .contains("`klingon`")
    );
}

#[test]
fn text_that_is_not_utf_8_names_its_line_unless_it_is_a_comment() {
    assert_eq!(
        outline(&read(Format::Tina, b"# caf\xe9\npl p").unwrap()),
        "p=0"
    );
    assert_eq!(
        outline(&read(Format::Lola, b"{ caf\xe9 } PLACE p; MARKING;").unwrap()),
        "p=0"
    );
    for text in [&b"\npl caf\xe9"[..], b"\npl {caf\xe9}"] {
        assert_refused(read(Format::Tina, text), ErrorKind::Syntax, 2, "UTF-8");
    }
    assert_refused(
        read(Format::Lola, b"PLACE\ncaf\xe9; MARKING;"),
        ErrorKind::Syntax,
        2,
        "UTF-8",
    );
}

#[test]
fn the_extension_chooses_the_format_unless_one_is_given() {
    let (folder, budget) = (tempfile::tempdir().unwrap(), Budget::new());
    let net = crate::common::net("p=1; t: p -> q");
    for (name, format) in [
        ("a.b.PNML", Format::Pnml),
        ("a.tapn", Format::Pnml),
        ("a.net.gz", Format::Tina),
        ("a.Lola.GZ", Format::Lola),
    ] {
        let path = folder.path().join(name);
        assert_eq!(Format::from_path(&path), Some(format));
        Writer::new(format)
            .write_file(&net, &path, &budget)
            .unwrap();
        assert_eq!(Reader::new().read_file(&path, &budget).unwrap(), net);
    }
    let misnamed = folder.path().join("lola.net");
    Writer::new(Format::Lola)
        .write_file(&net, &misnamed, &budget)
        .unwrap();
    let error = Reader::new().read_file(&misnamed, &budget).unwrap_err();
    assert_eq!(error.file(), misnamed.to_str());
    assert_eq!(
        Reader::new()
            .format(Format::Lola)
            .read_file(&misnamed, &budget)
            .unwrap(),
        net
    );
}
