//! Reads an SVG picture back, to check what a person would see.

use std::collections::HashMap;

use quick_xml::events::Event;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Area {
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
    is_round: bool,
}

impl Area {
    /// Whether the point is further inside than `depth`, which may be negative.
    fn holds(&self, (x, y): (f64, f64), depth: f64) -> bool {
        let (half_width, half_height) = (
            (self.right - self.left) / 2.0,
            (self.bottom - self.top) / 2.0,
        );
        let (dx, dy) = (x - self.left - half_width, y - self.top - half_height);
        if self.is_round {
            return dx.hypot(dy) < half_width - depth;
        }
        dx.abs() < half_width - depth && dy.abs() < half_height - depth
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.left < other.right
            && other.left < self.right
            && self.top < other.bottom
            && other.top < self.bottom
    }
}

#[derive(Debug, Default)]
pub(crate) struct Page {
    size: (f64, f64),
    pub(crate) nodes: Vec<Area>,
    /// Points along each edge.
    pub(crate) edges: Vec<Vec<(f64, f64)>>,
    pub(crate) texts: Vec<String>,
    pub(crate) dots: usize,
}

impl Page {
    /// Panics unless `svg` is well-formed. `PLACET_PICTURES` names a folder to keep it in.
    pub(crate) fn read(name: &str, svg: &str) -> Self {
        if let Some(folder) = std::env::var_os("PLACET_PICTURES") {
            std::fs::write(
                std::path::Path::new(&folder).join(format!("{name}.svg")),
                svg,
            )
            .unwrap();
        }
        let mut page = Self::default();
        let mut reader = quick_xml::Reader::from_str(svg);
        let mut group = String::new();
        loop {
            let tag = match reader.read_event().unwrap() {
                Event::Start(tag) | Event::Empty(tag) => tag,
                Event::Eof => return page,
                _ => continue,
            };
            let text =
                |bytes: &dyn AsRef<[u8]>| String::from_utf8(bytes.as_ref().to_vec()).unwrap();
            let attributes: HashMap<String, String> = (tag.attributes().map(Result::unwrap))
                .map(|attribute| (text(&attribute.key.0), text(&&*attribute.value)))
                .collect();
            let number = |key: &str| attributes[key].parse::<f64>().unwrap();
            match (
                text(&tag.name().0).as_str(),
                std::mem::take(&mut group).chars().next(),
            ) {
                ("svg", _) => page.size = (number("width"), number("height")),
                ("g", _) => group.clone_from(&attributes["id"]),
                ("text", _) => {
                    let start = reader.buffer_position() as usize;
                    let content = svg[start..].split_once("</text>").unwrap().0;
                    assert!(!content.contains('<'));
                    page.texts
                        .push(quick_xml::escape::unescape(content).unwrap().into_owned());
                }
                ("path", Some('e')) => page.edges.push(sample(&attributes["d"])),
                ("rect", Some('n')) => page.nodes.push(Area {
                    left: number("x"),
                    top: number("y"),
                    right: number("x") + number("width"),
                    bottom: number("y") + number("height"),
                    is_round: false,
                }),
                ("circle", Some('n')) => page.nodes.push(Area {
                    left: number("cx") - number("r"),
                    top: number("cy") - number("r"),
                    right: number("cx") + number("r"),
                    bottom: number("cy") + number("r"),
                    is_round: true,
                }),
                ("circle", _) => page.dots += usize::from(attributes.contains_key("class")),
                _ => {}
            }
        }
    }

    pub(crate) fn says(&self, text: &str) -> bool {
        self.texts.iter().any(|line| line == text)
    }

    /// The nodes that each edge joins.
    pub(crate) fn ends(&self) -> Vec<(usize, usize)> {
        let node_at = |point| {
            self.nodes
                .iter()
                .position(|node| node.holds(point, -0.5))
                .unwrap()
        };
        let ends = |edge: &Vec<_>| (node_at(edge[0]), node_at(edge[edge.len() - 1]));
        self.edges.iter().map(ends).collect()
    }

    /// Everything is on the page, no nodes overlap, and no edge runs through a node.
    pub(crate) fn assert_tidy(&self) {
        let on_page =
            |(x, y): (f64, f64)| x >= 0.0 && y >= 0.0 && x <= self.size.0 && y <= self.size.1;
        for (index, node) in self.nodes.iter().enumerate() {
            assert!(on_page((node.left, node.top)) && on_page((node.right, node.bottom)));
            assert!(!self.nodes[..index].iter().any(|other| other.overlaps(node)));
        }
        for &point in self.edges.iter().flatten() {
            assert!(on_page(point), "{point:?} is off the page");
            assert!(
                !self.nodes.iter().any(|node| node.holds(point, 1.0)),
                "{point:?} is in a node"
            );
        }
    }
}

fn sample(path: &str) -> Vec<(f64, f64)> {
    let numbers: Vec<f64> = (path.split(['M', 'C', ' ', ',']))
        .filter(|word| !word.is_empty())
        .map(|word| word.parse().unwrap())
        .collect();
    let mut points = Vec::new();
    for curve in numbers.windows(8).step_by(6) {
        for t in (0..=8).map(|eighths| f64::from(eighths) / 8.0) {
            let s = 1.0 - t;
            let weights = [s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t];
            let mix = |axis: usize| (0..4).map(|at| weights[at] * curve[2 * at + axis]).sum();
            points.push((mix(0), mix(1)));
        }
    }
    points
}
