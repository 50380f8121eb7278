//! The points of a sweep, as a table and as a plot.

use serde_json::{Value, json};

use super::figures::{DIGITS, Digits, Figure};
use super::text::table;
use super::{Report, Sweep};
use crate::net::Net;
use crate::render::Plot;
use crate::timed::Measure;
use crate::{Error, Fraction, Result};

type Definitions<'a> = Vec<(&'a str, &'a Fraction)>;

#[derive(Clone, Debug)]
pub(super) struct Point {
    pub(super) measures: Vec<Measure>,
    pub(super) residual: Option<f64>,
}

/// What a [`Sweep`] found.
#[derive(Clone, Debug)]
#[must_use]
pub struct Swept {
    pub(super) sweep: Sweep,
    pub(super) points: Vec<Result<Point>>,
    pub(super) last_net: Option<Net>,
}

fn definitions_text(definitions: &[(&str, &Fraction)]) -> String {
    let each = definitions
        .iter()
        .map(|(name, value)| format!("{name} = {}", value.to_decimal()));
    Vec::from_iter(each).join(", ")
}

fn definitions_json(definitions: &[(&str, &Fraction)]) -> Value {
    definitions
        .iter()
        .map(|(name, value)| (*name, value.to_string()))
        .collect()
}

impl Swept {
    /// Each point that was tried: the constants with their values, and a measure for each quantity
    /// or else the limit that was met. A mean over nothing has a value that is not a number.
    pub fn points(&self) -> impl Iterator<Item = (Definitions<'_>, Result<&[Measure], &Error>)> {
        self.definitions().zip(self.measures())
    }

    fn definitions(&self) -> impl Iterator<Item = Definitions<'_>> {
        (0..self.points.len()).map(|index| self.sweep.definitions(index))
    }

    fn measures(&self) -> impl Iterator<Item = Result<&[Measure], &Error>> {
        (self.points.iter()).map(|point| point.as_ref().map(|point| &point.measures[..]))
    }

    /// The quantities against the first constant, with an axis for each unit. Each has a curve for
    /// every combination of the other constants, with a gap where a point was stopped.
    pub fn plot(&self) -> Plot<'static> {
        let (quantities, (constant, values)) = (&self.sweep.quantities, &self.sweep.constants[0]);
        let has_rates = self.last_net.as_ref().is_some_and(Net::is_stochastic);
        let mut units = Vec::new();
        for unit in quantities.iter().map(|wanted| wanted.unit(has_rates)) {
            units.extend((!units.contains(&unit)).then_some(unit));
        }
        let is_uniform = quantities
            .iter()
            .all(|wanted| wanted.kind == quantities[0].kind);
        let (mut plot, points) = (
            Plot::curves(constant, units[0]),
            Vec::from_iter(values.iter().cycle().zip(self.measures())),
        );
        for &unit in &units {
            if unit != units[0] {
                plot = plot
                    .axis(unit)
                    .title(&format!("measures against {constant}"));
            }
            let sharing = quantities
                .iter()
                .enumerate()
                .filter(|(_, wanted)| wanted.unit(has_rates) == unit);
            for (position, wanted) in sharing {
                for (number, stretch) in points.chunks(values.len().max(1)).enumerate() {
                    let mut name = if is_uniform {
                        &wanted.name
                    } else {
                        &wanted.text
                    }
                    .clone();
                    if let [_, others @ ..] = &self.sweep.definitions(number * values.len())[..]
                        && !others.is_empty()
                    {
                        name += &format!(" ({})", definitions_text(others));
                    }
                    let curve = stretch.iter().map(|(value, measures)| {
                        (
                            value.to_f64(),
                            measures.map_or(f64::NAN, |measures| measures[position].value()),
                        )
                    });
                    plot = plot.curve(&name, &Vec::from_iter(curve));
                }
            }
        }
        match self.points().find_map(|(_, measures)| measures.err()) {
            Some(stop) => plot.title(&format!("A partial sweep: {}", stop.message())),
            None => plot,
        }
    }

    /// The points, and where the first quantity is highest, as `placet timed --sweep` prints them.
    pub fn report(&self) -> Report {
        let Sweep {
            constants,
            quantities,
            ..
        } = &self.sweep;
        let names = || quantities.iter().map(|wanted| wanted.text.as_str());
        let (mut report, mut list, mut rows) = (Report::new(), Vec::new(), Vec::new());
        for (definitions, point) in self.definitions().zip(&self.points) {
            let mut entry = json!({ "value": definitions[0].1.to_string() });
            let mut cells = Vec::from_iter(definitions.iter().map(|(_, value)| value.to_decimal()));
            match point {
                Ok(Point { measures, residual }) => {
                    let shown = || measures.iter().map(|measure| self.shown(measure));
                    entry["measures"] = names().zip(shown().map(|figure| figure.json())).collect();
                    entry["exact"] = shown()
                        .flatten()
                        .all(|figure| figure.0.exact().is_some())
                        .into();
                    residual.inspect(|&residual| entry["residual"] = residual.into());
                    cells
                        .extend(shown().map(|figure| {
                            figure.map_or("-".to_owned(), |figure| figure.decimal())
                        }));
                }
                Err(reason) => {
                    entry["reason"] = reason.to_string().into();
                    cells.extend(names().map(|_| "-".to_owned()).chain([reason.to_string()]));
                    report.is_answered = false;
                }
            }
            entry["values"] = definitions_json(&definitions);
            list.push(entry);
            rows.push(cells);
        }
        let constants = constants.iter().map(|(name, _)| name.as_str());
        report.text = table(&Vec::from_iter(constants.clone().chain(names())), rows);
        let highest = self
            .points()
            .filter_map(|(definitions, measures)| {
                Some((definitions, self.shown(&measures.ok()?[0])?))
            })
            .reduce(|best, next| {
                if next.1.0.value() > best.1.0.value() {
                    next
                } else {
                    best
                }
            });
        if let Some((definitions, figure)) = &highest {
            let (first, figure, place) = (
                &quantities[0],
                figure.decimal(),
                definitions_text(definitions),
            );
            report.text += &format!("\nhighest {first}: {figure} at {place}\n");
        }
        report.json = json!({
            "outcome": if report.is_answered { "complete" } else { "stopped" },
            "constant": constants.clone().next(),
            "constants": Value::from_iter(constants),
            "points": Value::from(list),
            "highest": highest.as_ref().map(|(definitions, _)| definitions[0].1.to_string()),
            "highest_at": highest.as_ref().map(|(definitions, _)| definitions_json(definitions)),
        });
        if let Some(time) = &self.sweep.time {
            report.json["time"] = time.to_string().into();
        }
        self.last_net.iter().for_each(|net| report.add_ignored(net));
        report
    }

    fn shown<'a>(&self, measure: &'a Measure) -> Option<Digits<'a>> {
        (!measure.value().is_nan()).then(|| Digits(measure, self.sweep.digits.unwrap_or(DIGITS)))
    }
}
