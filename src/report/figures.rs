//! Measures and estimates as JSON values, as cells, and as tables by transition and by place.

use serde_json::{Value, json};

use super::Report;
use super::text::{rounded, section, significant};
use crate::net::Net;
use crate::timed::{Estimate, Measure};
use crate::{PlaceId, Result};

/// The significant digits of the text, unless more are asked for.
pub(super) const DIGITS: u32 = 6;
/// Longer fractions are left to the JSON.
const LONGEST_FRACTION: usize = 24;

pub(super) trait Figure {
    fn json(&self) -> Value;
    fn cell(&self) -> String;
}

/// A measure whose cell has at most so many digits.
pub(super) struct Digits<'a>(pub(super) &'a Measure, pub(super) u32);

impl Digits<'_> {
    pub(super) fn decimal(&self) -> String {
        let Self(measure, digits) = *self;
        measure
            .bounded_text(digits)
            .unwrap_or_else(|| rounded(measure.value(), digits))
    }
}

impl Figure for Digits<'_> {
    fn json(&self) -> Value {
        self.0.to_string().into()
    }

    /// A decimal, followed by the fraction if that is short and says more.
    fn cell(&self) -> String {
        let decimal = self.decimal();
        let exact = self.0.exact().filter(|exact| exact.to_decimal() != decimal);
        match exact.map(ToString::to_string) {
            Some(fraction) if fraction.len() <= LONGEST_FRACTION => {
                format!("{decimal} ({fraction})")
            }
            _ => decimal,
        }
    }
}

impl Figure for Estimate {
    fn json(&self) -> Value {
        json!({ "mean": self.mean, "margin": self.margin })
    }

    fn cell(&self) -> String {
        let two_digits = |margin: f64| match rounded(margin, 2) {
            long if long.len() > 9 => format!("{margin:.1e}"),
            short => short,
        };
        let mut shown = significant(self.mean);
        shown.extend(
            self.margin
                .map(|margin| format!(" ± {}", two_digits(margin))),
        );
        shown
    }
}

impl<T: Figure> Figure for Option<T> {
    fn json(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::json)
    }

    fn cell(&self) -> String {
        self.as_ref().map_or("-".to_owned(), T::cell)
    }
}

/// One measure of each transition, or of each place.
pub(super) struct Column<'a, T> {
    key: &'a str,
    heading: &'a str,
    figures: Vec<T>,
}

impl<'a, T> Column<'a, T> {
    pub(super) fn new(
        key: &'a str,
        heading: &'a str,
        figures: impl Iterator<Item = Result<T>>,
    ) -> Result<Self> {
        let figures = figures.collect::<Result<_>>()?;
        Ok(Self {
            key,
            heading,
            figures,
        })
    }
}

impl Report {
    pub(super) fn set_figure(&mut self, key: &str, figure: &impl Figure) {
        self.set_shown(key, figure.json(), figure.cell());
    }

    /// `probability` is that of the first predicate. If there are more, `probabilities` has all.
    pub(super) fn set_probabilities<T: Figure>(&mut self, all: &[T]) {
        if let Some(first) = all.first() {
            self.set_figure("probability", first);
        }
        if all.len() > 1 {
            let cells = Vec::from_iter(all.iter().map(T::cell)).join(", ");
            self.set_shown(
                "probabilities",
                Value::from_iter(all.iter().map(T::json)),
                cells,
            );
        }
    }

    pub(super) fn add_columns<T: Figure>(
        &mut self,
        net: &Net,
        transitions: &[Column<'_, T>],
        places: &[Column<'_, T>],
    ) {
        self.add_table(
            "transition",
            net.transitions().map(|id| net.transition_name(id)),
            transitions,
        );
        self.add_table("place", net.places().map(|id| net.place_name(id)), places);
    }

    fn add_table<'a, T: Figure>(
        &mut self,
        kind: &str,
        names: impl Iterator<Item = &'a str> + Clone,
        columns: &[Column<'_, T>],
    ) {
        for column in columns {
            self.add_object(
                column.key,
                names.clone().zip(column.figures.iter().map(T::json)),
            );
        }
        let row = |(index, name): (usize, &str)| {
            let cells = columns.iter().map(|column| column.figures[index].cell());
            [name.to_owned()].into_iter().chain(cells).collect()
        };
        let header = [kind]
            .into_iter()
            .chain(columns.iter().map(|column| column.heading));
        self.text += &section(
            &Vec::from_iter(header),
            names.enumerate().map(row).collect(),
        );
    }

    /// For each place, an object from its numbers of tokens to their probabilities.
    pub(super) fn add_distributions<T: Figure>(
        &mut self,
        net: &Net,
        all: &[(PlaceId, Vec<(u64, T)>)],
    ) {
        if all.is_empty() {
            return;
        }
        let object = |shares: &[(u64, T)]| {
            Value::from_iter(
                shares
                    .iter()
                    .map(|(tokens, share)| (tokens.to_string(), share.json())),
            )
        };
        self.add_object(
            "distribution",
            all.iter()
                .map(|(place, shares)| (net.place_name(*place), object(shares))),
        );
        for (place, shares) in all {
            let rows = shares
                .iter()
                .map(|(tokens, share)| vec![tokens.to_string(), share.cell()]);
            self.text += &section(
                &[
                    &format!("tokens in {}", net.place_name(*place)),
                    "probability",
                ],
                rows.collect(),
            );
        }
    }
}
