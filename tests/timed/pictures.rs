use placet::render::{Animation, Picture, Plot, Printer};
use placet::run::Budget;
use placet::timed::{Recording, Simulator, TimedExplorer};
use quick_xml::events::Event;

use crate::{decisions, example, pn};

/// The texts of a document that is well-formed and has only finite numbers.
fn texts(svg: &str) -> Vec<String> {
    assert!(!svg.contains("NaN") && !svg.contains("inf "));
    let (mut reader, mut texts) = (quick_xml::Reader::from_str(svg), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) if tag.starts_with("text") => {
                let start = reader.buffer_position() as usize;
                let raw = &svg[start..start + svg[start..].find('<').unwrap()];
                texts.push(quick_xml::escape::unescape(raw).unwrap().into_owned());
            }
            Event::Eof => return texts,
            _ => {}
        }
    }
}

fn record(net: &placet::net::Net, firings: u64) -> Recording {
    Simulator::new(net)
        .until_firings(firings)
        .record(&Budget::new())
        .unwrap()
}

#[test]
fn the_decision_graph_shows_probabilities_and_delays() {
    let graph = decisions(&example("protocol"));
    let shown = texts(&Picture::decision_graph(&graph).svg(&Budget::new()).unwrap());
    for label in ["0.05 · 1002 ms", "0.95 · 120.2 ms", "t8 t7 t1 t2"] {
        assert!(shown.iter().any(|text| text == label), "{label}");
    }
}

#[test]
fn a_timed_graph_prints_and_draws_with_its_times() {
    let graph = TimedExplorer::new(&example("protocol"))
        .graph(&Budget::new())
        .unwrap();
    let picture = texts(&Picture::graph(&graph).svg(&Budget::new()).unwrap()).join(" ");
    for shown in [picture, Printer::new(&graph).text(&Budget::new()).unwrap()] {
        assert!(shown.contains("106.7") && shown.contains("t5"), "{shown}");
    }
}

#[test]
fn names_stay_text() {
    let (name, budget) = ("<a&b>", Budget::new());
    let net = pn(r#""<a&b>": "<a&b>" -> (1, 1, 1) "<a&b>"; <"<a&b>">"#);
    let (run, graph) = (record(&net, 5), decisions(&net));
    for svg in [
        Plot::tokens(&run).svg(&budget),
        Plot::timeline(&run).svg(&budget),
        Plot::curves(name, name)
            .curve(name, &[(1.0, 1.0), (2.0, f64::NAN)])
            .svg(&budget),
        Animation::new(&run).svg(&budget),
        Picture::decision_graph(&graph).svg(&budget),
    ] {
        assert!(texts(&svg.unwrap()).iter().any(|text| text == name));
    }
}

#[test]
fn an_empty_run_and_a_long_one_both_plot() {
    let budget = Budget::new();
    for run in [
        record(&pn("<>"), 0),
        record(&example("bus"), 0),
        record(&example("bus"), 100_000),
    ] {
        for svg in [
            Plot::tokens(&run).svg(&budget),
            Plot::timeline(&run).svg(&budget),
            Animation::new(&run).svg(&budget),
        ] {
            let svg = svg.unwrap();
            assert!(svg.len() < 400_000 && !texts(&svg).is_empty());
        }
        assert!(Plot::tokens(&run).window(3.0, 2.0).svg(&budget).is_err());
    }
}

#[test]
fn a_lane_steps_where_its_count_changes() {
    let run = Simulator::new(&pn("p -> (5, 0, 1)\n<p(2)>"))
        .until_time(20)
        .record(&Budget::new())
        .unwrap();
    let svg = Plot::tokens(&run).svg(&Budget::new()).unwrap();
    let outline = svg
        .lines()
        .find(|line| line.contains("fill-opacity"))
        .unwrap()
        .split('"')
        .nth(1)
        .unwrap();
    let numbers: Vec<f64> = outline
        .split(['M', ',', 'H', 'V', 'Z'])
        .filter_map(|number| number.parse().ok())
        .collect();
    let [left, two, first, one, second, none, right, base, ..] = numbers[..] else {
        panic!()
    };
    assert_eq!(
        [first, second].map(|x| ((x - left) / (right - left) * 20.0).round()),
        [5.0, 10.0]
    );
    assert!(none == base && base - two == 2.0 * (base - one));
}

#[test]
fn an_animation_has_a_caption_for_each_event_and_valid_key_times() {
    let svg = Animation::new(&record(&example("protocol"), 50))
        .events(12)
        .svg(&Budget::new())
        .unwrap();
    assert_eq!(
        texts(&svg)
            .iter()
            .filter(|text| text.contains("(event"))
            .count(),
        12
    );
    for element in svg.split("<animate").skip(1) {
        let list = |key: &str| {
            Some(
                element
                    .split_once(key)?
                    .1
                    .split('"')
                    .nth(1)?
                    .split(';')
                    .map(|item| item.parse().unwrap())
                    .collect::<Vec<f64>>(),
            )
        };
        let (times, values) = (
            list("keyTimes").unwrap(),
            list("keyPoints").or_else(|| list("values")).unwrap(),
        );
        assert!(
            times[0] == 0.0
                && times.is_sorted()
                && times[times.len() - 1] <= 1.0
                && times.len() == values.len()
        );
    }
}
