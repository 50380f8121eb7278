//! Loading large PNML files, beside the time that the XML library takes only to scan them.

mod common;

use std::fs::File;
use std::io::{BufReader, BufWriter, Result, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use common::{Sample, header, measure, placet, row, selected};
use quick_xml::events::Event;

const LIMIT: Duration = Duration::from_secs(60);
const RUNS: usize = 5;
const MEGABYTE: f64 = (1 << 20) as f64;

/// How much a file says beside the net's structure.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Style {
    Bare,
    /// Names, markings and inscriptions, as in the contest.
    Labelled,
    /// Those and positions, as an editor saves them.
    Drawn,
}

struct Case {
    name: &'static str,
    style: Style,
    /// Whether arcs lead to places anywhere in the net, not to those near their transition.
    scattered: bool,
    nodes: usize,
}

const fn case(name: &'static str, style: Style, scattered: bool, nodes: usize) -> Case {
    Case {
        name,
        style,
        scattered,
        nodes,
    }
}

const CASES: [Case; 8] = [
    case("drawn", Style::Drawn, false, 90_000),
    case("drawn, scattered arcs", Style::Drawn, true, 90_000),
    case("labelled", Style::Labelled, false, 175_000),
    case("labelled, scattered arcs", Style::Labelled, true, 175_000),
    case("bare", Style::Bare, false, 390_000),
    case("bare, scattered arcs", Style::Bare, true, 390_000),
    case("labelled, small", Style::Labelled, false, 10_000),
    case("labelled, ten times that", Style::Labelled, false, 100_000),
];

fn main() -> Result<()> {
    if let [_, flag, path] = &std::env::args().collect::<Vec<_>>()[..]
        && flag == "--scan"
    {
        return scan(Path::new(path));
    }
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("net.pnml");
    header(&[
        "File",
        "Places",
        "MB",
        "Scan s",
        "Load s (MB)",
        "Load / scan",
        "Memory / size",
        "ns per byte",
    ]);
    for case in CASES.iter().filter(|case| selected(case.name)) {
        generate(case, &mut BufWriter::new(File::create(&path)?))?;
        let bytes = path.metadata()?.len() as f64;
        let scan = fastest(
            Command::new(std::env::current_exe()?)
                .arg("--scan")
                .arg(&path),
        );
        let load = fastest(placet().args(["info", "--json"]).arg(&path));
        assert_eq!(load.json()["places"], case.nodes, "{}", load.stderr);
        row(&[
            case.name.to_owned(),
            case.nodes.to_string(),
            format!("{:.0}", bytes / MEGABYTE),
            format!("{:.3}", scan.cpu),
            load.cell(),
            format!("{:.2}", load.cpu / scan.cpu),
            format!("{:.2}", load.megabytes * MEGABYTE / bytes),
            format!("{:.1}", load.cpu * 1e9 / bytes),
        ]);
    }
    Ok(())
}

fn fastest(command: &mut Command) -> Sample {
    let samples = (0..RUNS).map(|_| measure(command, LIMIT));
    samples
        .min_by(|a, b| a.cpu.total_cmp(&b.cpu))
        .expect("at least one run")
}

/// Reads every event, and looks at no attribute.
fn scan(path: &Path) -> Result<()> {
    let input = BufReader::with_capacity(1 << 16, File::open(path)?);
    let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(input), Vec::new());
    while reader
        .read_event_into(&mut buffer)
        .expect("well-formed XML")
        != Event::Eof
    {
        buffer.clear();
    }
    Ok(())
}

/// A net with as many transitions as places, and two arcs into and out of each transition.
fn generate(case: &Case, out: &mut impl Write) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1984);
    writeln!(
        out,
        r#"<?xml version="1.0" encoding="UTF-8"?><pnml><net id="net"><page id="page">"#
    )?;
    for (kind, letter) in [("place", 'p'), ("transition", 't')] {
        for node in 0..case.nodes {
            let mut labels = vec![("name", format!("{letter}_{node}"))];
            labels.extend((kind == "place").then(|| ("initialMarking", (node % 2).to_string())));
            element(
                out,
                case.style,
                kind,
                &format!(r#"id="{letter}{node}""#),
                &labels,
            )?;
        }
    }
    for arc in 0..4 * case.nodes {
        let reach = if case.scattered { case.nodes } else { 20 };
        let place = format!("p{}", (arc / 4 + random.usize(..reach)) % case.nodes);
        let transition = format!("t{}", arc / 4);
        let (source, target) = if arc % 4 < 2 {
            (place, transition)
        } else {
            (transition, place)
        };
        let attributes = format!(r#"id="a{arc}" source="{source}" target="{target}""#);
        element(
            out,
            case.style,
            "arc",
            &attributes,
            &[("inscription", "1".to_owned())],
        )?;
    }
    writeln!(out, "</page></net></pnml>")?;
    out.flush()
}

fn element(
    out: &mut impl Write,
    style: Style,
    name: &str,
    attributes: &str,
    labels: &[(&str, String)],
) -> Result<()> {
    if style == Style::Bare {
        return writeln!(out, "<{name} {attributes}/>");
    }
    writeln!(out, "<{name} {attributes}>")?;
    for (label, text) in labels {
        writeln!(out, "  <{label}><text>{text}</text></{label}>")?;
    }
    if style == Style::Drawn {
        writeln!(
            out,
            "  <graphics>\n    <position x=\"120\" y=\"80\"/>\n    <dimension x=\"40\" y=\"40\"/>\n  </graphics>"
        )?;
    }
    writeln!(out, "</{name}>")
}
