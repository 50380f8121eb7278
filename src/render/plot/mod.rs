//! Plots of runs and of measures, as SVG.

mod axis;
mod curves;
mod lanes;

use crate::base::{Budget, Meter};
use crate::timed::Recording;
use crate::{PlaceId, Result, TransitionId};

/// Told apart with any kind of colour vision (Okabe and Ito).
const COLOURS: [&str; 6] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9",
];
/// The width of the area that holds the data.
const WIDTH: f64 = 720.0;

/// A name, and points.
type Curve = (String, Vec<(f64, f64)>);

#[derive(Clone, Debug)]
enum Subject<'a> {
    Tokens(&'a Recording),
    Timeline(&'a Recording),
    Curves { x_label: String, y_label: String },
}

/// A plot. Each option names the kinds of plot that it applies to, and the others ignore it.
///
/// ```
/// use placet::{render::Plot, run::Budget};
///
/// let points = [(250.0, 3.7), (500.0, 3.4), (1000.0, 2.9)];
/// let svg = Plot::curves("time-out", "messages a second").curve("t7", &points).svg(&Budget::new())?;
/// assert!(svg.contains(">time-out<"));
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Plot<'a> {
    subject: Subject<'a>,
    title: String,
    places: Option<Vec<PlaceId>>,
    transitions: Option<Vec<TransitionId>>,
    window: Option<(f64, f64)>,
    curves: Vec<Curve>,
    /// The further axes, each with its label and the position of its first curve.
    axes: Vec<(String, usize)>,
}

impl<'a> Plot<'a> {
    fn of(subject: Subject<'a>, title: &str) -> Self {
        Self {
            subject,
            title: title.to_owned(),
            places: None,
            transitions: None,
            window: None,
            curves: Vec::new(),
            axes: Vec::new(),
        }
    }

    /// The tokens of each place over time, one lane for each.
    pub fn tokens(recording: &'a Recording) -> Self {
        Self::of(Subject::Tokens(recording), "Tokens over time")
    }

    /// When each transition starts, and how many of its firings are in progress.
    pub fn timeline(recording: &'a Recording) -> Self {
        Self::of(Subject::Timeline(recording), "Firings over time")
    }

    /// Measures against a swept constant. Add each with [`Self::curve`].
    pub fn curves(x_label: &str, y_label: &str) -> Self {
        let subject = Subject::Curves {
            x_label: x_label.to_owned(),
            y_label: y_label.to_owned(),
        };
        Self::of(subject, &format!("{y_label} against {x_label}"))
    }

    /// Adds to [`Self::curves`] a line through `points`. A `y` that is not a number leaves a gap.
    pub fn curve(mut self, name: &str, points: &[(f64, f64)]) -> Self {
        self.curves.push((name.to_owned(), points.to_vec()));
        self
    }

    /// Gives the curves that are added from now on a vertical axis of their own, below the last.
    pub fn axis(mut self, label: &str) -> Self {
        self.axes.push((label.to_owned(), self.curves.len()));
        self
    }

    /// Chooses the lanes of [`Self::tokens`]. By default they are the first 40 places.
    pub fn places(mut self, places: &[PlaceId]) -> Self {
        self.places = Some(places.to_vec());
        self
    }

    /// Chooses the lanes of [`Self::timeline`]. By default they are the first 40 transitions.
    pub fn transitions(mut self, transitions: &[TransitionId]) -> Self {
        self.transitions = Some(transitions.to_vec());
        self
    }

    /// Shows only this stretch of a run, in milliseconds or steps.
    pub fn window(mut self, from: f64, to: f64) -> Self {
        self.window = Some((from, to));
        self
    }

    /// Replaces the heading.
    pub fn title(mut self, title: &str) -> Self {
        title.clone_into(&mut self.title);
        self
    }

    /// The plot as an SVG document. Its size does not grow with the length of a run.
    pub fn svg(&self, budget: &Budget) -> Result<String> {
        let meter = Meter::new(budget);
        match &self.subject {
            Subject::Tokens(recording) => lanes::tokens(self, recording, &meter),
            Subject::Timeline(recording) => lanes::timeline(self, recording, &meter),
            Subject::Curves { x_label, y_label } => Ok(curves::paint(self, x_label, y_label)),
        }
    }
}
