//! A net with its drawing, as the page holds it. Whatever the user types stays text until it is built.

use std::collections::{BTreeMap, HashMap};

use placet::net::{ArcKind, Aspect, Fairness, Net, NetBuilder, Placement, Position, Spot};
use placet::{Fraction, PlaceId, Result, TransitionId};
use serde::{Deserialize, Serialize};

use crate::input::invalid;

const VERSION: u32 = 1;
const MOST_NODES: usize = 20_000;
/// How wide the page draws a place.
const NODE_SIZE: f64 = 36.0;

const KINDS: [(ArcKind, &str); 5] = [
    (ArcKind::Input, "input"),
    (ArcKind::Output, "output"),
    (ArcKind::Read, "read"),
    (ArcKind::Inhibitor, "inhibitor"),
    (ArcKind::Reset, "reset"),
];

/// Identifies a node or an arc through all renamings.
type Key = usize;
type Point = [f64; 2];

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    version: u32,
    name: String,
    /// That of the file. Coordinates here are scaled from it to [`NODE_SIZE`].
    node_size: f64,
    nodes: Vec<Node>,
    arcs: Vec<Arc>,
    /// A line for each: `count = 0` or `flags = [0, 1]`.
    variables: String,
    finals: Vec<Vec<(Key, String)>>,
    groups: Vec<(String, Vec<Key>)>,
    /// What the reader left out, and what may therefore change an answer.
    ignored: Vec<String>,
    /// What else the file had, and a document cannot hold.
    lost: Vec<String>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct Node {
    key: Key,
    /// `place` or `transition`.
    kind: String,
    name: String,
    at: Point,
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<Point>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    below: Vec<Key>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    silent: bool,
    /// By field, such as `tokens` or `guard`, those that are not as usual.
    texts: BTreeMap<String, String>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct Arc {
    key: Key,
    kind: String,
    place: Key,
    transition: Key,
    /// In a coloured net, a term.
    weight: String,
    bends: Vec<Point>,
}

pub(super) fn check_size(nodes: usize) -> Result<()> {
    match nodes {
        0..=MOST_NODES => Ok(()),
        _ => Err(invalid(format!(
            "the net has {nodes} places and transitions, and the editor shows at most {MOST_NODES}"
        ))),
    }
}

/// Scaling there and back gives the numbers that a file had.
fn scaled(coordinates: Point, factor: f64, precision: f64) -> Point {
    coordinates.map(|it| (it * factor * precision).round() / precision + 0.0)
}

fn texts<const N: usize>(fields: [(&str, Option<String>); N]) -> BTreeMap<String, String> {
    let given = |(field, text): (&str, Option<String>)| Some((field.to_owned(), text?));
    let all = fields.into_iter().filter_map(given);
    all.filter(|(_, text)| !text.is_empty()).collect()
}

fn place_texts(net: &Net, place: PlaceId) -> BTreeMap<String, String> {
    let tokens = Some(net.initial_marking()[place.index()]).filter(|&tokens| tokens > 0);
    texts([
        ("label", net.place_label(place).map(str::to_owned)),
        ("tokens", tokens.map(|tokens| tokens.to_string())),
        ("capacity", net.capacity(place).map(|most| most.to_string())),
        ("sort", net.coloured().map(|it| it.sort(place).to_owned())),
    ])
}

fn transition_texts(net: &Net, id: TransitionId) -> BTreeMap<String, String> {
    let unusual =
        |value: &Fraction, usual: i64| (*value != usual.into()).then(|| value.to_decimal());
    let fairness = Some(net.fairness(id)).filter(|&it| it != Fairness::None);
    let of_colours = net.coloured().map(|it| it.guard(id).to_owned());
    texts([
        ("label", net.transition_label(id).map(str::to_owned)),
        ("enabling", unusual(net.enabling_time(id), 0)),
        ("firing", unusual(net.firing_time(id), 0)),
        ("frequency", unusual(net.frequency(id), 1)),
        ("delay", net.delay_text(id)),
        ("guard", net.guard(id).or(of_colours)),
        ("action", net.action(id)),
        ("fairness", fairness.map(|it| it.name().to_owned())),
    ])
}

fn variables_text(net: &Net) -> String {
    let lines = net.variables().iter().map(|variable| {
        let values = net.initial_values()[variable.slots()].iter();
        let values = Vec::from_iter(values.map(i64::to_string)).join(", ");
        match variable.is_array() {
            true => format!("{} = [{values}]", variable.name()),
            false => format!("{} = {values}", variable.name()),
        }
    });
    Vec::from_iter(lines).join("\n")
}

fn declare(line: &str, builder: &mut NetBuilder) -> Option<()> {
    let (name, value) = line.rsplit_once('=')?;
    match value.trim().strip_prefix('[') {
        Some(list) => {
            let values = list.strip_suffix(']')?.split_terminator(',');
            let values: Option<Vec<_>> = values.map(|it| it.trim().parse().ok()).collect();
            builder.array(name.trim(), &values?)
        }
        None => builder.variable(name.trim(), value.trim().parse().ok()?),
    };
    Some(())
}

impl Node {
    fn text(&self, field: &str) -> Option<&str> {
        let text = self.texts.get(field).map(String::as_str);
        text.filter(|text| !text.is_empty())
    }

    fn count(&self, what: &str, text: &str) -> Result<u64> {
        text.trim().parse().map_err(|_| {
            let (kind, name) = (&self.kind, &self.name);
            invalid(format!(
                "{kind} `{name}`: the {what} `{text:.40}` is not a whole number"
            ))
        })
    }

    fn add_place(&self, builder: &mut NetBuilder) -> Result<PlaceId> {
        let tokens = self.count("marking", self.text("tokens").unwrap_or("0"))?;
        let place = builder.place(&self.name, tokens);
        if let Some(text) = self.text("capacity") {
            builder.capacity(place, self.count("capacity", text)?);
        }
        if let Some(label) = self.text("label") {
            builder.place_label(place, label);
        }
        Ok(place)
    }

    fn add_transition(&self, builder: &mut NetBuilder) -> TransitionId {
        type Setter = for<'a> fn(&'a mut NetBuilder, TransitionId, &str) -> &'a mut NetBuilder;
        let id = builder.transition(&self.name);
        let [enabling, firing, frequency] =
            ["enabling", "firing", "frequency"].map(|field| self.text(field).unwrap_or_default());
        builder.times(id, enabling, firing, frequency);
        let setters: [(_, Setter); 4] = [
            ("label", NetBuilder::transition_label),
            ("delay", NetBuilder::delay),
            ("guard", NetBuilder::guard),
            ("action", NetBuilder::action),
        ];
        for (field, set) in setters {
            if let Some(text) = self.text(field) {
                set(builder, id, text);
            }
        }
        match self.text("fairness") {
            Some("weak") => builder.fairness(id, Fairness::Weak),
            Some("strong") => builder.fairness(id, Fairness::Strong),
            _ => builder,
        };
        if self.silent {
            builder.silent(id);
        }
        id
    }
}

impl Document {
    /// Places come first among the nodes, each kind in the net's order, and a key is a position.
    pub(super) fn of(net: &Net) -> Result<Self> {
        let drawn = (net.placement()).ok_or_else(|| invalid("the net has no drawing"))?;
        let point = |at: Position| scaled([at.x, at.y], NODE_SIZE / drawn.node_size(), 1e5);
        let node = |key, kind: &str, name: &str, spot: Option<Spot>, texts| Node {
            key,
            kind: kind.to_owned(),
            name: name.to_owned(),
            at: point(spot.unwrap_or_default().centre),
            offset: spot
                .map(|spot| point(spot.label))
                .filter(|&it| it != [0.0; 2]),
            texts,
            ..Node::default()
        };
        let key_of = |transition: TransitionId| net.place_count() + transition.index();
        let mut nodes = Vec::from_iter(net.places().map(|id| {
            node(
                id.index(),
                "place",
                net.place_name(id),
                drawn.place(id),
                place_texts(net, id),
            )
        }));
        let mut arcs = Vec::new();
        for id in net.transitions() {
            let (name, texts) = (net.transition_name(id), transition_texts(net, id));
            nodes.push(Node {
                below: net.transitions_over(id).map(key_of).collect(),
                silent: net.is_silent(id),
                ..node(key_of(id), "transition", name, drawn.transition(id), texts)
            });
            for (kind, kind_name) in KINDS {
                let ends: Vec<_> = match net.coloured() {
                    Some(coloured) => (coloured.arcs(id).filter(|arc| arc.0 == kind))
                        .map(|(_, place, term)| (place, term.to_owned()))
                        .collect(),
                    None => (net.arcs(id, kind).iter())
                        .map(|arc| (arc.place, arc.weight.to_string()))
                        .collect(),
                };
                for (place, weight) in ends {
                    arcs.push(Arc {
                        key: net.place_count() + net.transition_count() + arcs.len(),
                        kind: kind_name.to_owned(),
                        place: place.index(),
                        transition: key_of(id),
                        weight,
                        bends: drawn
                            .bends(kind, place, id)
                            .iter()
                            .copied()
                            .map(point)
                            .collect(),
                    });
                }
            }
        }
        let marked = |&(place, tokens): &(PlaceId, u64)| (place.index(), tokens.to_string());
        let keys = |places: &[PlaceId]| places.iter().map(|place| place.index()).collect();
        // Extensions are named one by one.
        let aspects = net.dropped().iter().filter(|&&it| it != Aspect::Extensions);
        let aspects = aspects.map(|aspect| aspect.name());
        let units = (!net.units().is_empty()).then_some("the grouping of places into units");
        Ok(Self {
            version: VERSION,
            name: net.name().to_owned(),
            node_size: drawn.node_size(),
            nodes,
            arcs,
            variables: variables_text(net),
            finals: (net
                .final_markings()
                .map(|it| it.iter().map(marked).collect()))
            .collect(),
            groups: (net.place_groups().map(|it| (it.0.to_owned(), keys(it.1)))).collect(),
            ignored: aspects.chain(net.skipped()).map(str::to_owned).collect(),
            lost: units.map(str::to_owned).into_iter().collect(),
        })
    }

    /// What the file that this came from had, and a saved one will lack.
    pub(super) fn losses(&self) -> Vec<String> {
        let ignored = (self.ignored.iter()).map(|what| format!("what was not read: {what}"));
        ignored.chain(self.lost.iter().cloned()).collect()
    }

    pub(super) fn to_net(&self) -> Result<Net> {
        if self.version != VERSION {
            return Err(invalid("the document comes from another version of placet"));
        }
        check_size(self.nodes.len())?;
        let mut builder = NetBuilder::new();
        builder.name(&self.name);
        for line in self
            .variables
            .lines()
            .filter(|line| !line.trim().is_empty())
        {
            declare(line, &mut builder).ok_or_else(|| {
                invalid(format!(
                    "write a variable as `count = 0` or `flags = [0, 1]`, not as `{line:.60}`"
                ))
            })?;
        }
        let (mut places, mut transitions) = (HashMap::new(), HashMap::new());
        // A rate may name any place, so these go first.
        for node in self.nodes.iter().filter(|node| node.kind == "place") {
            places.insert(node.key, (node.add_place(&mut builder)?, node));
        }
        for node in self.nodes.iter().filter(|node| node.kind != "place") {
            transitions.insert(node.key, (node.add_transition(&mut builder), node));
        }
        let missing = || invalid("the document names a node that it lacks");
        let place = |key: &Key| places.get(key).copied().ok_or_else(missing);
        let transition = |key: &Key| transitions.get(key).copied().ok_or_else(missing);
        let mut placement = Placement::new();
        placement.set_node_size(self.node_size);
        let factor = placement.node_size() / NODE_SIZE;
        let position = self.file_position(factor);
        let spot = |node: &Node| {
            let [x, y] = scaled(node.offset.unwrap_or_default(), factor, 1e3);
            Spot::at(position(node.at)).labelled_at(Position::new(x, y))
        };
        for &(id, node) in places.values() {
            placement.set_place(id, spot(node));
        }
        for &(id, node) in transitions.values() {
            placement.set_transition(id, spot(node));
            for high in &node.below {
                builder.priority_over(transition(high)?.0, id);
            }
        }
        for arc in &self.arcs {
            let kind = KINDS.iter().find(|kind| kind.1 == arc.kind);
            let kind = kind.ok_or_else(|| invalid("an arc is of no known kind"))?.0;
            let ((place, _), (id, node)) = (place(&arc.place)?, transition(&arc.transition)?);
            builder.arc(kind, place, id, node.count("weight", &arc.weight)?);
            placement.set_bends(
                kind,
                place,
                id,
                arc.bends.iter().copied().map(&position).collect(),
            );
        }
        for marking in &self.finals {
            let marked = marking.iter().map(|(key, tokens)| {
                let (id, node) = place(key)?;
                Ok((id, node.count("final marking", tokens)?))
            });
            builder.final_marking(&marked.collect::<Result<Vec<_>>>()?);
        }
        for (name, keys) in &self.groups {
            let members = keys.iter().map(|key| Ok(place(key)?.0));
            builder.place_group(name, &members.collect::<Result<Vec<_>>>()?);
        }
        builder.build()?.with_placement(placement)
    }

    /// Other editors show nothing left of 0 or above it, so a drawing that reaches there is moved.
    fn file_position(&self, factor: f64) -> impl Fn(Point) -> Position + use<> {
        let bends = self.arcs.iter().flat_map(|arc| &arc.bends);
        let points = self.nodes.iter().map(|node| &node.at).chain(bends);
        let shift = [0, 1].map(|axis| {
            let least = points.clone().map(|at| at[axis]).fold(0.0, f64::min);
            if least < 0.0 {
                40.0 - (least / 10.0).floor() * 10.0
            } else {
                0.0
            }
        });
        move |[x, y]| {
            let [x, y] = scaled([x + shift[0], y + shift[1]], factor, 1e3);
            Position::new(x, y)
        }
    }
}
