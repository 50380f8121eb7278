//! The public face of pictures: a subject, options, and a format.

use super::drawing::Drawing;
use super::layout::Layout;
use super::part::Reach;
use super::{dot, graph, merged, net, paint, petri_graph, prefix, witness};
use crate::base::{Budget, Meter};
use crate::engines::unfold::{MergedProcess, Prefix};
use crate::graph::{Graph, StateId};
use crate::net::{Net, Trace};
use crate::rewrite::PetriGraph;
use crate::{Error, PlaceId, Result};

pub(super) const SVG_LIMIT: usize = 500;
const DOT_LIMIT: usize = 20_000;
/// Wider than most windows.
const WIDE: f64 = 1800.0;
/// Edges allowed for each node of the limit.
const EDGES_PER_NODE: usize = 4;
/// About what a node or an edge takes in a drawing, and as text, with room for tables to grow.
const DRAWN_BYTES: usize = 400;
const WRITTEN_BYTES: usize = 300;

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
    pub(crate) reach: Reach,
    pub(crate) unlabelled: bool,
    pub(crate) highlight: Option<Trace>,
    /// The most nodes.
    pub(crate) limit: usize,
    /// What is left to the call that draws.
    pub(crate) budget: Budget,
}

impl Options {
    pub(crate) fn most_edges(&self) -> usize {
        self.limit.saturating_mul(EDGES_PER_NODE)
    }

    /// Refuses a picture past the limit or the memory. `advice` says how to get a smaller one.
    pub(crate) fn check_size(&self, nodes: usize, edges: usize, advice: &str) -> Result<()> {
        let most_edges = self.most_edges();
        let excess = if nodes > self.limit {
            format!("{} nodes", self.limit)
        } else if edges > most_edges {
            format!("{most_edges} edges")
        } else {
            let bytes = DRAWN_BYTES * (nodes + edges);
            return Ok(Meter::new(&self.budget).expect(bytes)?);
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
    direction: Option<Direction>,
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
            direction: None,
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

    /// A state graph of any kind.
    pub fn graph(graph: &'a Graph) -> Self {
        Self::of(move |options, meter| graph::draw(graph, options, meter))
    }

    /// The events and conditions of a prefix.
    pub fn prefix(prefix: &'a Prefix) -> Self {
        Self::of(move |options, meter| prefix::draw(prefix, options, meter))
    }

    /// The events and conditions of a merged process, with the depth of each condition.
    pub fn merged(process: &'a MergedProcess) -> Self {
        Self::of(move |options, meter| merged::draw(process, options, meter))
    }

    /// A Petri graph as a whole: its net, with the nodes that the places are attached to.
    pub fn petri_graph(graph: &'a PetriGraph) -> Self {
        Self::of(move |options, _| petri_graph::whole(graph, options))
    }

    /// The hypergraph of a Petri graph, without its transitions. [`Self::net`] draws the other half.
    pub fn hypergraph(graph: &'a PetriGraph) -> Self {
        Self::of(move |options, _| petri_graph::hypergraph(graph, options))
    }

    /// Shows what can be reached from this state of a graph, instead of the initial one.
    pub fn start(mut self, state: StateId) -> Self {
        self.options.reach.start = Some(state);
        self
    }

    /// Shows the states of a graph from which the start can be reached.
    pub fn backward(mut self, backward: bool) -> Self {
        self.options.reach.backward = backward;
        self
    }

    /// Whether a graph shows its markings and transitions, as it does by default, or numbers alone.
    pub fn labels(mut self, labels: bool) -> Self {
        self.options.unlabelled = !labels;
        self
    }

    /// Shows only what is near `place` in a net: within two arcs, unless a depth is set.
    pub fn around(mut self, place: PlaceId) -> Self {
        self.options.around = Some(place);
        self
    }

    /// Shows only what is within `depth` steps: edges from the start of a graph, arcs from the marked
    /// places of a net, events in a row in a prefix, or tokens of one place in a merged process.
    pub fn depth(mut self, depth: usize) -> Self {
        self.options.reach.depth = Some(depth);
        self
    }

    /// Marks a run in a graph or a net. A net then shows the marking that the run reaches, and numbers its firings.
    pub fn highlight(mut self, trace: &Trace) -> Self {
        self.options.highlight = Some(trace.clone());
        self
    }

    /// Sets the way in which the picture reads. By default that is down, unless an SVG is then very
    /// wide and the other way is narrower. A net with a [drawing](Net::placement) of its own is shown
    /// as that has it, unless a direction is set.
    pub fn direction(mut self, direction: Direction) -> Self {
        self.direction = Some(direction);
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
        let mut drawing = self.drawing(SVG_LIMIT, &meter)?;
        let mut layout = Layout::new(&drawing, &meter)?;
        if self.direction.is_none() && !drawing.is_pinned && layout.width > WIDE {
            drawing.direction = Direction::Right;
            let turned = Layout::new(&drawing, &meter)?;
            if turned.width < layout.width {
                layout = turned;
            }
        }
        let bends = layout.routes.iter().map(|route| route.points.len() / 4);
        meter.expect(
            2 * WRITTEN_BYTES * (drawing.nodes.len() + layout.routes.len() + bends.sum::<usize>()),
        )?;
        Ok(paint::paint(&drawing, &layout).finish())
    }

    /// The picture in the DOT language.
    pub fn dot(&self, budget: &Budget) -> Result<String> {
        let meter = Meter::new(budget);
        let drawing = self.drawing(DOT_LIMIT, &meter)?;
        meter.expect(WRITTEN_BYTES * (drawing.nodes.len() + drawing.edges.len()))?;
        Ok(dot::dot(&drawing))
    }

    fn drawing(&self, default_limit: usize, meter: &Meter) -> Result<Drawing> {
        meter.poll()?;
        let options = Options {
            limit: self.limit.unwrap_or(default_limit),
            budget: meter.remaining(),
            ..self.options.clone()
        };
        let mut drawing = (self.subject)(&options, meter)?;
        drawing.direction = self.direction.unwrap_or_default();
        if self.direction.is_none() {
            drawing.keep_pins();
        }
        if let Some(title) = &self.title {
            drawing.title.clone_from(title);
        }
        Ok(drawing)
    }
}

impl std::fmt::Debug for Picture<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Picture")
            .field("title", &self.title)
            .field("direction", &self.direction)
            .field("limit", &self.limit)
            .finish_non_exhaustive()
    }
}
