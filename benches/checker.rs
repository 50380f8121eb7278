//! What a series of questions costs through one checker, beside the state equation alone.

mod common;

use std::time::Instant;

use placet::check::Checker;
use placet::formats::Reader;
use placet::logic::{Answer, Formula, Property};
use placet::run::Budget;
use placet::structure::StateEquation;

/// The milliseconds for the first property, and the median of the last twenty.
fn costs(properties: &[Property], check: impl Fn(&[Property]) -> Vec<Answer>) -> (f64, f64) {
    let time = |property: &[Property]| {
        let start = Instant::now();
        assert_eq!(check(property)[0].verdict().to_bool(), Some(true));
        start.elapsed().as_secs_f64() * 1e3
    };
    let mut times: Vec<f64> = properties.chunks(1).map(time).collect();
    let mut last = times.split_off(times.len() - 20);
    last.sort_by(f64::total_cmp);
    (times[0], last[10])
}

fn main() -> placet::Result<()> {
    let budget = Budget::new();
    common::header(&[
        "Philosophers",
        "First, ms",
        "Hundredth, ms",
        "State equation alone, ms",
        "Ratio",
    ]);
    for count in [5, 9, 50, 500] {
        let net = Reader::new()
            .define("n", count)
            .read_file("examples/nets/philosophers.pn", &budget)?;
        let invariant = |asked: i64| {
            let seat = asked % count;
            let text = format!("AG !(philosopher_eating{seat} && philosopher_thinking{seat})");
            Formula::parse(&text, &net).map(Property::holds)
        };
        let properties = (0..110)
            .map(invariant)
            .collect::<placet::Result<Vec<_>>>()?;
        let (checker, equation) = (Checker::new(&net), StateEquation::new(&net));
        let (first, later) = costs(&properties, |property| checker.check(property, &budget));
        let (_, alone) = costs(&properties, |property| equation.check(property, &budget));
        let figures = [first, later, alone, later / alone].map(|figure| format!("{figure:.3}"));
        common::row(&[&[count.to_string()], &figures[..]].concat());
    }
    Ok(())
}
