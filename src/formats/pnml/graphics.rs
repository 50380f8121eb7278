//! The drawing in a document. It takes a pass of its own, so that other readings pay nothing for it.

use foldhash::HashMap;

use super::TOOL;
use super::document::Choice;
use super::draft::Node;
use crate::Result;
use crate::base::Meter;
use crate::formats::reader::{charge, charge_node};
use crate::formats::xml::{self, Element, Stream};
use crate::formats::{Reader, Source};
use crate::net::{ArcKind, Net, Placement, Position, Spot};

/// Between one page and the next, which goes under it.
const PAGE_GAP: f64 = 100.0;

struct DrawnNode {
    node: Node,
    spot: Option<Spot>,
    page: usize,
}

struct BentArc {
    ends: [String; 2],
    bends: Vec<Position>,
    /// Whether the bends are in PIPE's and TAPAAL's `<arcpath>`.
    is_path: bool,
    /// Whether it says that it is no input or output.
    is_special: bool,
    page: usize,
}

#[derive(Default)]
struct Sketch {
    nodes: HashMap<String, DrawnNode>,
    arcs: Vec<BentArc>,
    pages: usize,
    node_size: Option<f64>,
    is_woped: bool,
}

/// `net`, which was read from `source`, with its drawing.
pub(super) fn read(net: Net, source: Source<'_>, options: &Reader, meter: &Meter) -> Result<Net> {
    let mut sketch = Sketch::default();
    xml::read_stream(source, meter, |stream| {
        sketch.walk(stream, &net, options, meter)
    })?;
    let placement = sketch.placement(&net);
    net.with_found_placement(placement)
}

fn point(element: Element<'_>, x: &str, y: &str) -> Option<Position> {
    Position::parse(element.attribute(x)?, element.attribute(y)?)
}

/// The `part`, such as the position, of the `<graphics>` of `owner`.
fn graphic(owner: Element<'_>, part: &str) -> Option<Position> {
    point(owner.child("graphics")?.child(part)?, "x", "y")
}

/// TAPAAL measures from a node's upper left corner to the lower right corner of its name.
fn tapaal_offset(node: Element<'_>, name: &str) -> Option<Position> {
    let offset = point(node, "nameOffsetX", "nameOffsetY")?;
    Some(offset.moved(-15.0 - 3.0 * name.chars().count() as f64, -20.0))
}

impl Sketch {
    fn walk(
        &mut self,
        stream: &mut Stream<'_>,
        net: &Net,
        options: &Reader,
        meter: &Meter,
    ) -> Result<()> {
        let mut choice = Choice::new(options.chosen_net.as_deref());
        // For each open element, the page that it is on.
        let mut open = Vec::new();
        loop {
            let (element, page) = (stream.element(), open.last().copied().unwrap_or(0));
            match element.name() {
                "net" if !choice.takes(element)? => stream.skip_element()?,
                "place" | "transition" => self.node(stream.finish_element()?, page, net, meter)?,
                "arc" | "inputArc" | "outputArc" | "inhibitorArc" => {
                    self.arc(stream.finish_element()?, page, meter)?;
                }
                "toolspecific" => {
                    self.is_woped |= element.attribute("tool") == Some("WoPeD");
                    stream.skip_element()?;
                }
                "page" => {
                    self.pages += 1;
                    open.push(self.pages);
                }
                _ => open.push(page),
            }
            while !open.is_empty() && !stream.next_child()? {
                open.pop();
            }
            if open.is_empty() {
                return Ok(());
            }
        }
    }

    fn node(&mut self, element: Element<'_>, page: usize, net: &Net, meter: &Meter) -> Result<()> {
        let data_of = |tool| {
            let all = element.children_named("toolspecific");
            all.filter(move |data| data.attribute("tool") == Some(tool))
        };
        self.is_woped |= data_of("WoPeD").next().is_some();
        let find = |name: &str| match element.name() {
            "place" => net.find_place(name).map(Node::Place),
            _ => net.find_transition(name).map(Node::Transition),
        };
        let original = || find(data_of(TOOL).find_map(|data| data.child("id"))?.text());
        let id = element.attribute("id");
        let Some((id, node)) = id.zip(id.and_then(find).or_else(original)) else {
            return Ok(());
        };
        if let (Node::Place(_), None) = (node, self.node_size) {
            self.node_size = graphic(element, "dimension").map(|size| size.x);
        }
        let label = (element.child("name").and_then(|it| graphic(it, "offset")))
            .or_else(|| tapaal_offset(element, id));
        let spot = graphic(element, "position")
            .or_else(|| point(element, "positionX", "positionY"))
            .map(|centre| Spot::at(centre).labelled_at(label.unwrap_or_default()));
        charge_node(id, meter)?;
        charge(4 * size_of::<DrawnNode>(), meter)?;
        self.nodes
            .insert(id.to_owned(), DrawnNode { node, spot, page });
        Ok(())
    }

    fn arc(&mut self, element: Element<'_>, page: usize, meter: &Meter) -> Result<()> {
        let of_path = |at| point(at, "x", "y").or_else(|| point(at, "xCoord", "yCoord"));
        let path = Vec::from_iter(element.children_named("arcpath").filter_map(of_path));
        let bends = match &path[..] {
            [_, inner @ .., _] => inner.to_vec(),
            _ => (element.children_named("graphics"))
                .flat_map(|graphics| graphics.children_named("position"))
                .filter_map(|at| point(at, "x", "y"))
                .collect(),
        };
        let (Some(source), Some(target), false) = (
            element.attribute("source"),
            element.attribute("target"),
            bends.is_empty(),
        ) else {
            return Ok(());
        };
        let labels = element.children().filter(|it| it.name().ends_with("type"));
        let mut kinds = (labels.map(super::values::content))
            .chain(element.attribute("type"))
            .chain([element.name()]);
        let is_special = kinds.any(|kind| {
            let kind = kind.to_ascii_lowercase();
            kind.contains("inhibit") || kind == "reset"
        });
        charge(source.len() + target.len() + size_of_val(&*bends), meter)?;
        let arc = BentArc {
            ends: [source, target].map(str::to_owned),
            bends,
            is_path: !path.is_empty(),
            is_special,
            page,
        };
        Ok(meter.push(&mut self.arcs, arc)?)
    }

    /// By page, how far down it moves to be clear of those before it.
    fn page_shifts(&self) -> Vec<f64> {
        let mut ranges = vec![None; self.pages + 1];
        for drawn in self.nodes.values() {
            if let Some(y) = drawn.spot.map(|spot| spot.centre.y) {
                let (top, bottom) = ranges[drawn.page].unwrap_or((y, y));
                ranges[drawn.page] = Some((y.min(top), y.max(bottom)));
            }
        }
        let mut free = None;
        let shift = |range: Option<(f64, f64)>| {
            range.map_or(0.0, |(top, bottom)| {
                let shift = free.map_or(0.0, |free| free - top);
                free = Some(bottom + shift + PAGE_GAP);
                shift
            })
        };
        ranges.into_iter().map(shift).collect()
    }

    fn placement(&self, net: &Net) -> Placement {
        let (mut placement, shifts) = (Placement::new(), self.page_shifts());
        if let Some(size) = self.node_size.filter(|&size| size > 0.0) {
            placement.set_node_size(size);
        }
        for drawn in self.nodes.values() {
            let Some(mut spot) = drawn.spot else { continue };
            // WoPeD's offsets count from the corner of the page.
            if self.is_woped && spot.label != Position::default() {
                spot.label = spot.label.moved(-spot.centre.x, -spot.centre.y);
            }
            spot.centre.y += shifts[drawn.page];
            match drawn.node {
                Node::Place(place) => placement.set_place(place, spot),
                Node::Transition(transition) => placement.set_transition(transition, spot),
            };
        }
        for arc in &self.arcs {
            self.bend(arc, shifts[arc.page], net, &mut placement);
        }
        placement
    }

    /// An arc that ends at a reference stays straight, as its node is somewhere else.
    fn bend(&self, arc: &BentArc, shift: f64, net: &Net, placement: &mut Placement) {
        use ArcKind::{Inhibitor, Input, Output, Read, Reset};
        let ends = arc.ends.each_ref().map(|id| Some(self.nodes.get(id)?.node));
        let (place, transition, flow) = match ends {
            [Some(Node::Place(place)), Some(Node::Transition(to))] => (place, to, Input),
            [Some(Node::Transition(from)), Some(Node::Place(place))] => (place, from, Output),
            _ => return,
        };
        let has = |&&kind: &&ArcKind| {
            let arcs = net.arcs(transition, kind);
            arcs.binary_search_by_key(&place, |arc| arc.place).is_ok()
        };
        let kinds: &[ArcKind] = match arc.is_special {
            true => &[Inhibitor, Reset],
            false => &[flow, Read],
        };
        let is_free = |&&kind: &&ArcKind| placement.bends(kind, place, transition).is_empty();
        // A folded net lacks the arcs whose number of tokens varies.
        let of_colours = net.coloured().map(|_| &kinds[0]);
        let Some(&kind) = kinds.iter().filter(has).find(is_free).or(of_colours) else {
            return;
        };
        // These tools give a node's corner where the standard has its centre. Moving the bends
        // instead of the nodes keeps the nodes where they were for the tool that drew them.
        let inset = match arc.is_path || self.is_woped {
            true => placement.node_size() / 2.0,
            false => 0.0,
        };
        let mut bends = Vec::from_iter(arc.bends.iter().map(|at| at.moved(-inset, shift - inset)));
        if flow == Output && kind != Output {
            bends.reverse();
        }
        placement.set_bends(kind, place, transition, bends);
    }
}

/// The `<graphics>` of a node.
pub(super) fn of_node(Spot { centre, .. }: Spot, size: f64) -> String {
    let centre = element("position", centre);
    let size = element("dimension", Position::new(size, size));
    format!("<graphics>{centre}{size}</graphics>")
}

/// The `<graphics>` of a node's name, if that was moved.
pub(super) fn of_label(Spot { label, .. }: Spot) -> Option<String> {
    (label != Position::default())
        .then(|| format!("<graphics>{}</graphics>", element("offset", label)))
}

/// The `<graphics>` of an arc, if it has bends.
pub(super) fn of_arc(bends: &[Position]) -> Option<String> {
    let points = String::from_iter(bends.iter().map(|&at| element("position", at)));
    (!bends.is_empty()).then(|| format!("<graphics>{points}</graphics>"))
}

fn element(name: &str, Position { x, y }: Position) -> String {
    format!(r#"<{name} x="{x}" y="{y}"/>"#)
}
