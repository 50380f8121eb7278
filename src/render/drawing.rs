//! What a picture shows, before it is laid out: shapes joined by lines.

use super::Direction;
use super::layout::Point;

/// The outline of a [`Node`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// A place or a condition.
    Circle,
    /// A transition or an event.
    Box,
    /// A state or a hyperedge.
    Rounded,
    /// A node of a hypergraph.
    Dot,
}

/// What the colours of a node or an edge say about it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tone {
    #[default]
    Plain,
    /// Where runs begin.
    Start,
    /// What the reader should look at.
    Accent,
    /// A dead end.
    Alert,
    /// Cut short, or of second rank. Drawn dashed.
    Faint,
    /// A silent transition.
    Solid,
}

impl Tone {
    pub(crate) fn stroke(self) -> &'static str {
        match self {
            Self::Plain | Self::Solid => "#374151",
            Self::Start => "#15803d",
            Self::Accent => "#1d4ed8",
            Self::Alert => "#b91c1c",
            Self::Faint => "#6b7280",
        }
    }

    pub(crate) fn fill(self) -> &'static str {
        match self {
            Self::Plain => "#ffffff",
            Self::Start => "#dcfce7",
            Self::Accent => "#dbeafe",
            Self::Alert => "#fee2e2",
            Self::Faint => "#f3f4f6",
            Self::Solid => "#374151",
        }
    }
}

/// How an [`Edge`] ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Head {
    #[default]
    Arrow,
    /// A read arc or a tentacle.
    Bare,
    /// An inhibitor arc.
    Ring,
    /// A reset arc.
    DoubleArrow,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) shape: Shape,
    pub(crate) tone: Tone,
    /// Lines inside the shape. The first of several is bold.
    pub(crate) text: Vec<String>,
    /// Lines beside the shape.
    pub(crate) caption: Vec<String>,
    /// Shown inside a circle that has no text.
    pub(crate) tokens: u64,
    /// Whether cycles are opened here, so that the picture reads from this node on.
    pub(crate) root: bool,
    /// Where the net's own drawing has its centre, and the offset of its name.
    pub(crate) pin: Option<[Point; 2]>,
}

impl Node {
    pub(crate) fn new(shape: Shape) -> Self {
        Self {
            shape,
            tone: Tone::Plain,
            text: Vec::new(),
            caption: Vec::new(),
            tokens: 0,
            root: false,
            pin: None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Edge {
    pub(crate) from: usize,
    pub(crate) to: usize,
    pub(crate) head: Head,
    pub(crate) tone: Tone,
    /// Lines beside the edge, which the layout makes room for.
    pub(crate) label: Vec<String>,
    /// A few characters on the edge itself, such as a weight.
    pub(crate) tag: Option<String>,
    /// The points that it passes in the net's own drawing.
    pub(crate) bends: Vec<Point>,
}

impl Edge {
    pub(crate) fn new(from: usize, to: usize) -> Self {
        Self {
            from,
            to,
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Drawing {
    pub(crate) title: String,
    /// Lines under the title that explain the picture.
    pub(crate) notes: Vec<String>,
    pub(crate) direction: Direction,
    pub(crate) nodes: Vec<Node>,
    pub(crate) edges: Vec<Edge>,
    /// Whether the nodes stay at their pins.
    pub(crate) is_pinned: bool,
}

impl Drawing {
    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            ..Self::default()
        }
    }

    /// Adds the notes for those tones that some node has.
    pub(crate) fn explain(&mut self, meanings: &[(Tone, &str)]) {
        for &(tone, meaning) in meanings {
            if self.nodes.iter().any(|node| node.tone == tone) {
                self.notes.push(meaning.to_owned());
            }
        }
    }

    /// Keeps the nodes at their pins, if all have one. No shape then has room for text.
    pub(crate) fn keep_pins(&mut self) {
        self.is_pinned = !self.nodes.is_empty() && self.nodes.iter().all(|node| node.pin.is_some());
        for node in self.nodes.iter_mut().filter(|_| self.is_pinned) {
            node.caption.splice(..0, node.text.drain(..));
        }
    }

    /// Adds a node, and gives the position that edges know it by.
    pub(crate) fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }
}
