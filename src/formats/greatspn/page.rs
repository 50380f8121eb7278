//! One net of a project: its declarations and places, and which arcs each transition has.

use foldhash::{HashMap, HashSet};

use super::classes::Class;
use super::colours::{Binding, Colour};
use super::constants::Constant;
use super::transitions::{Link, Transitions};
use super::{blame, given};
use crate::base::Meter;
use crate::formats::Reader;
use crate::formats::reader::{charge_arc, charge_node, check_defines};
use crate::formats::terms::{Term, parse, parse_multiset};
use crate::formats::xml::Element;
use crate::net::{ArcKind, Net, NetBuilder};
use crate::{Error, PlaceId, Result};

/// The most colours in a domain, places in the unfolding, and transitions in it.
pub(super) const NODE_LIMIT: usize = 1 << 22;

pub(super) fn too_many(what: &str) -> Error {
    Error::too_large(format!("that makes more than {NODE_LIMIT} {what}"))
}

/// The attributes that are read, and those that only draw, compose pages or tune a solver.
#[rustfmt::skip]
const KNOWN: [&str; 35] = [
    "name", "type", "marking", "domain", "delay", "nservers", "priority", "weight", "guard",
    "consttype", "value", "last-binding", "definition", "head", "tail", "kind", "mult",
    "multiplicity", "x", "y", "width", "height", "rotation", "magnets", "head-magnet",
    "tail-magnet", "broken", "text-size", "alt-name-fn", "shown-as", "latex-name",
    "superposition-tags", "partition", "mult-k", "multiplicity-k",
];

/// A place of the page, which is one place of the net for each of its colours.
pub(super) struct Place {
    pub(super) first: usize,
    pub(super) size: usize,
    /// Its classes. It has none if it has no colours.
    pub(super) domain: Vec<usize>,
}

impl Place {
    /// Reads the tokens of an arc or of a marking.
    pub(super) fn parse<'a>(&self, text: &'a str) -> Result<Term<'a>> {
        match self.domain.is_empty() {
            true => parse(text),
            false => parse_multiset(text),
        }
    }
}

/// What the names of a page stand for.
pub(super) struct Page<'a> {
    pub(super) meter: &'a Meter,
    pub(super) constants: HashMap<&'a str, Constant>,
    /// The constants that have colours, each with its domain.
    pub(super) multisets: HashMap<&'a str, (Term<'a>, Vec<usize>)>,
    pub(super) classes: Vec<Class<'a>>,
    pub(super) domains: HashMap<&'a str, Vec<usize>>,
    /// Each with its class.
    pub(super) variables: HashMap<&'a str, usize>,
    places: HashMap<&'a str, Place>,
}

type Named<'a> = (&'a str, Element<'a>);

pub(super) fn read<'a>(element: Element<'a>, options: &Reader, meter: &'a Meter) -> Result<Net> {
    let mut builder = NetBuilder::new();
    builder.name(element.attribute("name").unwrap_or_default());
    let (nodes, arcs) = contents(element, &mut builder, meter)?;
    let of_kind = |kind| {
        nodes
            .iter()
            .copied()
            .filter(move |node| node.1.name() == kind)
    };
    let mut page = Page {
        meter,
        constants: HashMap::default(),
        multisets: HashMap::default(),
        classes: Vec::new(),
        domains: HashMap::default(),
        variables: HashMap::default(),
        places: HashMap::default(),
    };
    let (multisets, numbers): (Vec<_>, Vec<_>) = (of_kind("constant").chain(of_kind("template")))
        .partition(|node| given(node.1, "domain").is_some());
    check_defines(&options.defines, numbers.iter().map(|node| node.0))?;
    page.define(&numbers, options)?;
    page.declare_colours(
        of_kind("color-class").collect(),
        of_kind("color-var").collect(),
    )?;
    page.declare_multisets(&multisets)?;
    let mut places = 0;
    for (name, element) in of_kind("place") {
        places += page.add_place(name, element, places, &mut builder)?;
    }
    let mut links: HashMap<_, _> = of_kind("transition")
        .map(|node| (node.0, Vec::new()))
        .collect();
    for arc in arcs {
        let (transition, link) = page.link(arc, &|name| links.contains_key(name))?;
        links.entry(transition).or_default().push(link);
    }
    let mut transitions = Transitions::new(&page, options, builder);
    for (name, element) in of_kind("transition") {
        transitions.add(name, element, &links[name])?;
    }
    transitions.finish()
}

/// The nodes and the arcs. Whatever else there is, is listed as skipped.
fn contents<'a>(
    page: Element<'a>,
    builder: &mut NetBuilder,
    meter: &Meter,
) -> Result<(Vec<Named<'a>>, Vec<Element<'a>>)> {
    const NODES: [&str; 6] = [
        "place",
        "transition",
        "constant",
        "template",
        "color-class",
        "color-var",
    ];
    let (mut nodes, mut arcs, mut names) = (Vec::new(), Vec::new(), HashSet::default());
    for list in page.children() {
        if !matches!(list.name(), "nodes" | "edges") {
            builder.skipped(&format!("<{:.80}> in <gspn>", list.name()));
        }
        for item in list.children().filter(|item| item.name() != "text-box") {
            if item.name() == "arc" {
                charge_arc(meter)?;
                meter.push(&mut arcs, item)?;
            } else if NODES.contains(&item.name()) {
                let name = item.required("name")?.trim();
                charge_node(name, meter)?;
                if !names.insert(name) {
                    return Err(
                        item.blame(Error::invalid(format!("two nodes are called `{name}`")))
                    );
                }
                meter.push(&mut nodes, (name, item))?;
            } else {
                builder.skipped(&format!("<{:.80}> in <{:.80}>", item.name(), list.name()));
                continue;
            }
            for (key, _) in item.attributes() {
                if !KNOWN.contains(&key) && !key.ends_with("-x") && !key.ends_with("-y") {
                    builder.skipped(&format!("`{key:.80}` of <{}>", item.name()));
                }
            }
            for inner in item.children().filter(|inner| inner.name() != "point") {
                builder.skipped(&format!("<{:.80}> in <{}>", inner.name(), item.name()));
            }
        }
    }
    Ok((nodes, arcs))
}

impl<'a> Page<'a> {
    fn declare_colours(
        &mut self,
        classes: Vec<Named<'a>>,
        variables: Vec<Named<'a>>,
    ) -> Result<()> {
        for lists_colours in [true, false] {
            for &(name, element) in &classes {
                let definition = element.required("definition")?;
                match (lists_colours, definition.contains('{')) {
                    (true, true) => self.add_class(name, definition),
                    (false, false) => self.add_product(name, definition),
                    _ => Ok(()),
                }
                .map_err(|error| blame(element, "definition", error))?;
            }
        }
        for (name, element) in variables {
            let class = self.class_named(element.required("domain")?.trim());
            let class = class.map_err(|error| blame(element, "domain", error))?;
            self.variables.insert(name, class);
        }
        Ok(())
    }

    fn declare_multisets(&mut self, declared: &[Named<'a>]) -> Result<()> {
        let names: HashSet<_> = declared.iter().map(|node| node.0).collect();
        for &(name, element) in declared {
            let in_value = |error| blame(element, "value", error);
            let term = parse_multiset(element.required("value")?).map_err(in_value)?;
            if term.names().iter().any(|inner| names.contains(inner)) {
                let error = Error::unsupported("a constant with colours cannot name another such");
                return Err(in_value(error));
            }
            self.multisets
                .insert(name, (term, self.domain_of(element)?));
        }
        Ok(())
    }

    fn domain_of(&self, element: Element<'_>) -> Result<Vec<usize>> {
        let domain = given(element, "domain").map_or(Ok(&[][..]), |name| self.domain(name));
        let domain = domain.and_then(|domain| self.size(domain).map(|_| domain.to_vec()));
        domain.map_err(|error| blame(element, "domain", error))
    }

    /// Adds the place for each of its colours, numbered from `first`, and tells how many that is.
    fn add_place(
        &mut self,
        name: &'a str,
        element: Element<'a>,
        first: usize,
        builder: &mut NetBuilder,
    ) -> Result<usize> {
        if given(element, "type").is_some_and(|kind| kind != "DISCRETE") {
            let error = Error::unsupported("fluid places are not read");
            return Err(blame(element, "type", error));
        }
        let domain = self.domain_of(element)?;
        let size = self.size(&domain)?;
        if !domain.is_empty() && first + size > NODE_LIMIT {
            return Err(blame(element, "domain", too_many("places")));
        }
        let mut ids = Vec::new();
        for number in 0..size {
            let colours = self.tuple(number, &domain).into_iter();
            let name = indexed(
                name,
                colours.map(|colour| self.colour_name(colour).to_owned()),
            );
            charge_node(&name, self.meter)?;
            self.meter.push(&mut ids, builder.place(&name, 0))?;
        }
        if !domain.is_empty() {
            builder.place_group(name, &ids);
        }
        let place = Place {
            first,
            size,
            domain,
        };
        if let Some(text) = given(element, "marking") {
            let binding = Binding::empty(self);
            let tokens = (place
                .parse(text)
                .and_then(|term| binding.tokens(&term, &place.domain)))
            .and_then(|tokens| match binding.has_fallen_off.get() {
                true => Err(Error::invalid("a colour is past the end of its class")),
                false => Ok(tokens),
            });
            for (number, tokens) in tokens.map_err(|error| blame(element, "marking", error))? {
                builder.tokens(PlaceId::new(first + number), tokens);
            }
        }
        self.places.insert(name, place);
        Ok(size)
    }

    pub(super) fn place(&self, name: &str) -> Result<&Place> {
        let place = self.places.get(name);
        place.ok_or_else(|| Error::invalid(format!("no place is called `{name}`")))
    }

    /// The colours of the tuple with this number.
    pub(super) fn tuple(&self, mut number: usize, domain: &[usize]) -> Vec<Colour> {
        let colours = domain.iter().rev().map(|&class| {
            let size = self.classes[class].colours.len();
            let position = number % size;
            number /= size;
            Colour { class, position }
        });
        let mut colours: Vec<_> = colours.collect();
        colours.reverse();
        colours
    }

    pub(super) fn colour_name(&self, colour: Colour) -> &str {
        &self.classes[colour.class].colours[colour.position]
    }

    /// The arc, after the name of its transition.
    fn link(
        &self,
        element: Element<'a>,
        is_transition: &dyn Fn(&str) -> bool,
    ) -> Result<(&'a str, Link<'_, 'a>)> {
        let (tail, head) = (
            element.required("tail")?.trim(),
            element.required("head")?.trim(),
        );
        let fault = |problem: &str| {
            element.blame(Error::invalid(format!(
                "the arc from `{tail}` to `{head}` {problem}"
            )))
        };
        let (place_name, transition, flow) = match (is_transition(tail), is_transition(head)) {
            (false, true) => (tail, head, ArcKind::Input),
            _ => (head, tail, ArcKind::Output),
        };
        let place = self
            .places
            .get(place_name)
            .filter(|_| is_transition(transition));
        let place = place.ok_or_else(|| fault("does not join a place and a transition"))?;
        // Old files have the longer names.
        let kind = match (given(element, "kind").or(given(element, "type")), flow) {
            (None | Some("INPUT_OR_OUTPUT"), _)
            | (Some("INPUT"), ArcKind::Input)
            | (Some("OUTPUT"), ArcKind::Output) => flow,
            (Some("INHIBITOR"), ArcKind::Input) => ArcKind::Inhibitor,
            (Some(kind), _) => return Err(fault(&format!("cannot be of the kind `{kind:.40}`"))),
        };
        let attribute = match given(element, "mult") {
            Some(_) => "mult",
            None => "multiplicity",
        };
        let term = place.parse(given(element, attribute).unwrap_or("1"));
        let link = Link {
            term: term.map_err(|error| blame(element, attribute, error))?,
            element,
            attribute,
            place_name,
            place,
            kind,
        };
        Ok((transition, link))
    }
}

/// `name[a,b]`, or `name` alone if there are no `parts`.
pub(super) fn indexed(name: &str, parts: impl Iterator<Item = String>) -> String {
    match Vec::from_iter(parts) {
        parts if parts.is_empty() => name.to_owned(),
        parts => format!("{name}[{}]", parts.join(",")),
    }
}
