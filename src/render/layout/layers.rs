//! The drawing as layers of boxes, in which every link joins two adjacent layers.

use super::{Point, text_size};
use crate::base::Meter;
use crate::render::Direction;
use crate::render::drawing::{Drawing, Node, Shape};
use crate::render::paint::{MOST_DOTS, token_text};
use crate::render::text;
use crate::{Error, Result};

pub(super) const TEXT_GAP: f64 = 5.0;
/// How far a loop stands out from its node.
pub(super) const LOOP_REACH: f64 = 24.0;
pub(crate) const PLACE_DIAMETER: f64 = 30.0;
/// The least distance between two edges on one side of a box.
const PORT_PITCH: f64 = 8.0;
/// Past this many waypoints a layout takes many seconds, and shows a tangle.
const MOST_WAYPOINTS: usize = 200_000;

/// A node, or a waypoint of an edge.
#[derive(Clone, Debug, Default)]
pub(super) struct Cell {
    pub(super) layer: usize,
    pub(super) centre: Point,
    /// The size of the shape, which is zero for a waypoint.
    pub(super) size: Point,
    /// The room beside the shape for loops and text.
    pub(super) extra: Point,
    pub(super) above: Vec<usize>,
    pub(super) below: Vec<usize>,
}

/// The cells that an edge passes.
#[derive(Clone, Debug, Default)]
pub(super) struct Chain {
    /// From the top down. A loop has none.
    pub(super) cells: Vec<usize>,
    pub(super) label: Option<usize>,
}

#[derive(Debug)]
pub(super) struct Layers {
    /// The nodes in their order, then the waypoints.
    pub(super) cells: Vec<Cell>,
    pub(super) nodes: usize,
    /// By edge.
    pub(super) chains: Vec<Chain>,
    /// The cells of each layer, in order.
    pub(super) rows: Vec<Vec<usize>>,
    /// The thickness of each layer, once they are spread out.
    pub(super) thickness: Vec<f64>,
}

impl Layers {
    pub(super) fn new(drawing: &Drawing, ranks: &[usize], meter: &Meter) -> Result<Self> {
        let layer_of = layers_of_ranks(drawing, ranks);
        let cell = |&rank: &usize| Cell {
            layer: layer_of[rank],
            ..Cell::default()
        };
        let mut layers = Self {
            cells: ranks.iter().map(cell).collect(),
            nodes: ranks.len(),
            chains: Vec::new(),
            rows: vec![Vec::new(); layer_of.last().map_or(0, |last| last + 1)],
            thickness: Vec::new(),
        };
        for edge in &drawing.edges {
            let mut chain = Chain::default();
            if edge.from != edge.to {
                chain.cells = layers.link(edge.from, edge.to, meter)?;
                if !edge.label.is_empty() {
                    let layer = layer_of[label_rank(ranks[edge.from], ranks[edge.to])] + 1;
                    let cell = chain.cells[layer - layers.cells[chain.cells[0]].layer];
                    layers.cells[cell].extra =
                        text_size(&edge.label, drawing.direction) + Point::new(TEXT_GAP, 0.0);
                    chain.label = Some(cell);
                }
            }
            layers.chains.push(chain);
        }
        layers.size_nodes(drawing);
        Ok(layers)
    }

    pub(super) fn is_waypoint(&self, cell: usize) -> bool {
        cell >= self.nodes
    }

    /// Joins two nodes through a new waypoint in each layer between them.
    fn link(&mut self, a: usize, b: usize, meter: &Meter) -> Result<Vec<usize>> {
        let mut ends = [a, b];
        ends.sort_by_key(|&end| self.cells[end].layer);
        let mut chain = vec![ends[0]];
        for layer in self.cells[ends[0]].layer + 1..self.cells[ends[1]].layer {
            meter.spend(4)?;
            chain.push(self.cells.len());
            let waypoint = Cell {
                layer,
                ..Cell::default()
            };
            meter.push(&mut self.cells, waypoint)?;
        }
        if self.cells.len() - self.nodes > MOST_WAYPOINTS {
            return Err(Error::too_large(
                "the picture has too many long edges to lay out: draw a smaller part, \
                 or write DOT and lay it out with Graphviz's sfdp",
            ));
        }
        chain.push(ends[1]);
        for pair in chain.windows(2) {
            self.cells[pair[0]].below.push(pair[1]);
            self.cells[pair[1]].above.push(pair[0]);
        }
        Ok(chain)
    }

    fn size_nodes(&mut self, drawing: &Drawing) {
        for (cell, node) in self.cells.iter_mut().zip(&drawing.nodes) {
            let ports = cell.above.len().max(cell.below.len());
            cell.size = shape_size(node, ports, drawing.direction);
            if !node.caption.is_empty() {
                cell.extra =
                    text_size(&node.caption, drawing.direction) + Point::new(TEXT_GAP, 0.0);
            }
        }
        for edge in drawing.edges.iter().filter(|edge| edge.from == edge.to) {
            let label = text_size(&edge.label, drawing.direction);
            let extra = &mut self.cells[edge.from].extra;
            extra.x += LOOP_REACH + TEXT_GAP + label.x;
            extra.y = extra.y.max(label.y);
        }
    }
}

/// The rank after which the label of an edge between two ranks goes.
fn label_rank(a: usize, b: usize) -> usize {
    (a + b - 1) / 2
}

/// Numbers the layers, with an extra one wherever labels go between two ranks.
fn layers_of_ranks(drawing: &Drawing, ranks: &[usize]) -> Vec<usize> {
    let mut has_labels = vec![false; ranks.iter().max().map_or(0, |last| last + 1)];
    for edge in &drawing.edges {
        if edge.from != edge.to && !edge.label.is_empty() {
            has_labels[label_rank(ranks[edge.from], ranks[edge.to])] = true;
        }
    }
    let mut next = 0;
    let number = |has_labels: bool| {
        let layer = next;
        next += 1 + usize::from(has_labels);
        layer
    };
    has_labels.into_iter().map(number).collect()
}

fn shape_size(node: &Node, ports: usize, direction: Direction) -> Point {
    let text = text_size(&node.text, direction);
    let diameter = match node.shape {
        Shape::Dot => (4.0 * ports as f64).clamp(12.0, 22.0),
        Shape::Circle if node.text.is_empty() && node.tokens > MOST_DOTS => {
            PLACE_DIAMETER.max(1.1 * text::width(&token_text(node.tokens)) + 8.0)
        }
        Shape::Circle => PLACE_DIAMETER.max(text.x.hypot(text.y) + 4.0),
        Shape::Box | Shape::Rounded => {
            let padded = text + Point::new(14.0, 12.0);
            let least = (ports + 1) as f64 * PORT_PITCH;
            return Point::new(padded.x.max(least).max(26.0), padded.y);
        }
    };
    Point::new(diameter, diameter)
}
