//! The public face of pictures: a subject, options, and a format.

use super::drawing::Drawing;
use super::layout::Layout;
use super::{dot, net, paint, witness};
use crate::net::{Net, Trace};
use crate::run::{Budget, Meter};
use crate::{Error, PlaceId, Result};

const SVG_LIMIT: usize = 500;
const DOT_LIMIT: usize = 20_000;
/// Edges allowed for each node of the limit.
const EDGES_PER_NODE: usize = 4;

/// The way in which a picture reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Direction {
    /// From top to bottom.
    #[default]
    Down,
    /// From left to right.
    Right,
}

/// What a subject is asked to show.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) around: Option<PlaceId>,
    pub(crate) depth: Option<usize>,
    pub(crate) highlight: Option<Trace>,
    /// The most nodes.
    pub(crate) limit: usize,
}

impl Options {
    /// Refuses a picture past the limit. `advice` says how to get a smaller one.
    pub(crate) fn check_size(&self, nodes: usize, edges: usize, advice: &str) -> Result<()> {
        let most_edges = self.limit.saturating_mul(EDGES_PER_NODE);
        let excess = if nodes > self.limit {
            format!("{} nodes", self.limit)
        } else if edges > most_edges {
            format!("{most_edges} edges")
        } else {
            return Ok(());
        };
        Err(Error::too_large(format!(
            "the picture would have more than {excess}, too many to read: {advice}, \
             or raise the limit"
        )))
    }
}

type Subject<'a> = Box<dyn Fn(&Options, &Meter) -> Result<Drawing> + Send + Sync + 'a>;

/// A picture of something, which [`Self::svg`] lays out itself and [`Self::dot`] leaves to Graphviz.
///
/// Each option names the subjects that it applies to. The others ignore it.
#[must_use]
pub struct Picture<'a> {
    subject: Subject<'a>,
    options: Options,
    direction: Direction,
    title: Option<String>,
    limit: Option<usize>,
}

impl<'a> Picture<'a> {
    pub(crate) fn of(
        subject: impl Fn(&Options, &Meter) -> Result<Drawing> + Send + Sync + 'a,
    ) -> Self {
        Self {
            subject: Box::new(subject),
            options: Options::default(),
            direction: Direction::default(),
            title: None,
            limit: None,
        }
    }

    /// The net with its initial marking. For another one, see [`Net::with_initial_marking`].
    pub fn net(net: &'a Net) -> Self {
        Self::of(move |options, _| Ok(net::draw(net, options)?.drawing))
    }

    /// The markings that `trace` passes, and the firings between them.
    ///
    /// A trace past the limit loses its middle.
    pub fn witness(net: &'a Net, trace: &'a Trace) -> Self {
        Self::of(move |options, meter| witness::draw(net, trace, options, meter))
    }

    /// Shows only what is near `place` in a net: within two arcs, unless a depth is set.
    pub fn around(mut self, place: PlaceId) -> Self {
        self.options.around = Some(place);
        self
    }

    /// Shows only what is within `depth` steps of the start: arcs from the marked places of a net.
    pub fn depth(mut self, depth: usize) -> Self {
        self.options.depth = Some(depth);
        self
    }

    /// Marks a run. A net then shows the marking that the run reaches, and numbers its firings.
    pub fn highlight(mut self, trace: &Trace) -> Self {
        self.options.highlight = Some(trace.clone());
        self
    }

    /// Sets the way in which the picture reads.
    pub fn direction(mut self, direction: Direction) -> Self {
        self.direction = direction;
        self
    }

    /// Replaces the heading.
    pub fn title(mut self, title: &str) -> Self {
        self.title = Some(title.to_owned());
        self
    }

    /// Allows this many nodes, and four times as many edges: by default 500 in SVG and 20,000 in
    /// DOT. A larger picture is a [`TooLarge`](crate::ErrorKind::TooLarge) error that gives advice.
    pub fn limit(mut self, nodes: usize) -> Self {
        self.limit = Some(nodes);
        self
    }

    /// The picture as an SVG document.
    pub fn svg(&self, budget: &Budget) -> Result<String> {
        let meter = Meter::new(budget);
        let drawing = self.drawing(SVG_LIMIT, &meter)?;
        let layout = Layout::new(&drawing, &meter)?;
        Ok(paint::paint(&drawing, &layout).finish())
    }

    /// The picture in the DOT language.
    pub fn dot(&self, budget: &Budget) -> Result<String> {
        Ok(dot::dot(&self.drawing(DOT_LIMIT, &Meter::new(budget))?))
    }

    fn drawing(&self, default_limit: usize, meter: &Meter) -> Result<Drawing> {
        meter.poll()?;
        let options = Options {
            limit: self.limit.unwrap_or(default_limit),
            ..self.options.clone()
        };
        let mut drawing = (self.subject)(&options, meter)?;
        drawing.direction = self.direction;
        if let Some(title) = &self.title {
            drawing.title.clone_from(title);
        }
        Ok(drawing)
    }
}
