//! Nets with rates and random delays: their Markov chains, their simulation, and sweeps.

#[cfg(feature = "cli")]
mod command;
#[path = "../common/mod.rs"]
mod common;
mod faults;
mod naive;
mod random;
#[path = "../common/command.rs"]
mod run;
mod simulation;
mod values;

use placet::formats::{Format, Reader};
use placet::logic::Formula;
use placet::net::Net;
use placet::run::Budget;
use placet::timed::{MarkovAnalyser, MarkovMeasures, Measure};
use placet::{Fraction, PlaceId, TransitionId};

fn pn(text: &str) -> Net {
    let reader = Reader::new().format(Format::Pnut);
    reader.read_bytes(text.as_bytes(), &Budget::new()).unwrap()
}

fn example(name: &str, constants: &[(&str, &str)]) -> Net {
    let define = |reader: Reader, &(name, value): &(&str, &str)| reader.define(name, number(value));
    let reader = constants.iter().fold(Reader::new(), define);
    reader
        .read_file(format!("examples/nets/{name}.pn"), &Budget::new())
        .unwrap()
}

fn number(text: &str) -> Fraction {
    text.parse().unwrap()
}

fn transition(net: &Net, name: &str) -> TransitionId {
    net.find_transition(name).unwrap()
}

fn place(net: &Net, name: &str) -> PlaceId {
    net.find_place(name).unwrap()
}

fn formula(net: &Net, text: &str) -> Formula {
    Formula::parse(text, net).unwrap()
}

fn solve(analyser: MarkovAnalyser) -> MarkovMeasures {
    analyser.solve(&Budget::new()).unwrap()
}

/// The measure is within its bound of `truth`, which is itself rounded, the bound is at most
/// `share` of that, and the text is right to its last digit.
#[track_caller]
fn assert_encloses(measure: &Measure, truth: f64, share: f64) {
    let (error, slack) = (measure.error().unwrap_or(0.0), 4e-15 * truth);
    assert!(
        (measure.value() - truth).abs() <= error + slack,
        "{measure:?} is not {truth}"
    );
    assert!(error <= share * truth + 1e-28, "{measure:?} is too wide");
    if error > 0.0 {
        let text = measure.to_string();
        let (digits, power) = text.split_once('e').unwrap_or((&text, "0"));
        let decimals = digits
            .split_once('.')
            .map_or(0, |(_, decimals)| decimals.len());
        let unit = 10_f64.powi(power.parse::<i32>().unwrap() - decimals as i32);
        assert!(
            (text.parse::<f64>().unwrap() - truth).abs() <= unit + slack,
            "{text} is not {truth}"
        );
    }
}
