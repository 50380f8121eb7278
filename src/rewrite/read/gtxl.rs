//! GTXL systems and GXL error patterns, as Uncover writes them.

use foldhash::{HashMap, HashSet};

use crate::base::Meter;
use crate::formats::xml::Element;
use crate::rewrite::system::outside_the_theory;
use crate::rewrite::{Hypergraph, SystemBuilder};
use crate::{Error, Result};

/// What restricts or widens a rule in ways that a Petri graph cannot follow.
const CONDITIONS: [(&str, &str); 3] = [
    ("quantification", "it is universally quantified"),
    ("GraphCondition", "it has an application condition"),
    ("AttrCondition", "it has a condition on attributes"),
];

/// The elements that each element may hold, beside `<attr>`. Any other could change the system.
const CONTENTS: [(&str, &[&str]); 9] = [
    ("GTS", &["Initial", "Rule"]),
    ("Initial", &["Graph"]),
    ("Rule", &["LHS", "RHS", "Mapping"]),
    ("LHS", &["RuleGraph"]),
    ("RHS", &["RuleGraph"]),
    ("RuleGraph", &["Graph"]),
    ("Mapping", &["MapElem"]),
    ("Graph", &["node", "rel", "edge"]),
    ("rel", &["relend"]),
];
/// The `<attr>` names that only describe or place an item.
const REMARKS: [&str; 8] = [
    "id",
    "name",
    "comment",
    "description",
    "x",
    "y",
    "position",
    "color",
];

/// Refuses by name whatever is within `root` and would not be read.
fn refuse_unread(root: Element<'_>, meter: &Meter) -> Result<()> {
    let mut open = vec![root];
    while let Some(parent) = open.pop() {
        let known = CONTENTS.iter().find(|(name, _)| is(parent, name));
        let known = known.map_or(&[][..], |(_, children)| children);
        let mut takes_label = is(parent, "rel") || is(parent, "edge");
        for child in parent.children() {
            meter.tick()?;
            let unread = match child.attribute("name").unwrap_or_default() {
                _ if known.iter().any(|name| is(child, name)) => {
                    open.push(child);
                    continue;
                }
                _ if !is(child, "attr") => format!("<{}>", child.name()),
                "label" if std::mem::take(&mut takes_label) => continue,
                name if REMARKS.contains(&name) => continue,
                name => format!("the attribute `{name}`"),
            };
            let message = format!(
                "{unread} in <{}> is not read, and leaving it out could change the findings",
                parent.name()
            );
            return Err(child.blame(Error::unsupported(message)));
        }
    }
    Ok(())
}

pub(super) fn system(root: Element<'_>, builder: &mut SystemBuilder, meter: &Meter) -> Result<()> {
    let systems: Vec<_> = if is(root, "GTS") {
        vec![root]
    } else {
        children(root, "GTS").collect()
    };
    let [root] = systems[..] else {
        let message = format!("expected one <GTS>, but found <{}>", root.name());
        return Err(root.blame(Error::syntax(message)));
    };
    builder.name(root.attribute("id").unwrap_or_default());
    for element in root.children() {
        if is(element, "Initial") {
            for graph in children(element, "Graph") {
                let initial =
                    Drawn::read(graph, meter)?.named(graph.attribute("id").unwrap_or_default());
                builder
                    .try_initial(&initial)
                    .map_err(|error| graph.blame(error))?;
            }
        } else if is(element, "Rule") {
            rule(element, builder, meter).map_err(|error| element.blame(error))?;
        }
    }
    refuse_unread(root, meter)
}

pub(super) fn patterns(root: Element<'_>, meter: &Meter) -> Result<Vec<Hypergraph>> {
    if !is(root, "gxl") {
        let message = format!(
            "expected error patterns in <gxl>, but found <{}>",
            root.name()
        );
        return Err(root.blame(Error::syntax(message)));
    }
    let pattern = |(position, graph): (usize, Element<'_>)| {
        if !is(graph, "graph") {
            let message = format!("expected a <graph>, but found <{}>", graph.name());
            return Err(graph.blame(Error::syntax(message)));
        }
        refuse_unread(graph, meter)?;
        let unnamed = format!("pattern{}", position + 1);
        Ok(Drawn::read(graph, meter)?.named(graph.attribute("id").unwrap_or(&unnamed)))
    };
    root.children().enumerate().map(pattern).collect()
}

fn is(element: Element<'_>, name: &str) -> bool {
    element.name().eq_ignore_ascii_case(name)
}

fn children<'a>(parent: Element<'a>, name: &'static str) -> impl Iterator<Item = Element<'a>> {
    parent.children().filter(move |&child| is(child, name))
}

fn only_child<'a>(parent: Element<'a>, name: &'static str) -> Result<Element<'a>> {
    let mut found = children(parent, name);
    match (found.next(), found.next()) {
        (Some(child), None) => Ok(child),
        _ => Err(parent.blame(Error::syntax(format!(
            "<{}> needs exactly one <{name}>",
            parent.name()
        )))),
    }
}

/// The value of `<attr name="…">`.
fn attr<'a>(element: Element<'a>, name: &str) -> Option<&'a str> {
    let attr = children(element, "attr").find(|attr| attr.attribute("name") == Some(name))?;
    Some(attr.children().next()?.text())
}

fn rule(element: Element<'_>, builder: &mut SystemBuilder, meter: &Meter) -> Result<()> {
    let name = match attr(element, "name").filter(|name| !name.is_empty()) {
        Some(name) => name,
        None => element.required("id")?,
    };
    let mut inside = vec![element];
    while let Some(inner) = inside.pop() {
        if let Some((_, why)) = CONDITIONS
            .iter()
            .find(|(condition, _)| is(inner, condition))
        {
            return Err(inner.blame(outside_the_theory(name, why)));
        }
        inside.extend(inner.children());
    }
    let side = |side| {
        Drawn::read(
            only_child(
                only_child(only_child(element, side)?, "RuleGraph")?,
                "Graph",
            )?,
            meter,
        )
    };
    let (left, right) = (side("LHS")?, side("RHS")?);
    let sources = sources(element, name, &left, &right)?;

    // A right node takes the name of its left one. A fresh node must not have a left node's name.
    let mut names = HashMap::default();
    let mut taken: HashSet<String> = left.nodes.iter().map(|&node| node.to_owned()).collect();
    for &node in &right.nodes {
        let mut name = (*sources.get(node).unwrap_or(&node)).to_owned();
        while !sources.contains_key(node) && !taken.insert(name.clone()) {
            name.push('\'');
        }
        names.insert(node, name);
    }
    builder.try_rule(
        name,
        &left.named(""),
        &right.renamed("", |node| &names[node]),
    )
}

/// By right node, the left node that is mapped to it. Mapped edges are deleted and made again.
fn sources<'a>(
    rule: Element<'a>,
    name: &str,
    left: &Drawn<'a>,
    right: &Drawn<'a>,
) -> Result<HashMap<&'a str, &'a str>> {
    let (mut sources, mut targets) = (HashMap::default(), HashMap::default());
    for link in children(rule, "Mapping").flat_map(|mapping| children(mapping, "MapElem")) {
        let (from, to) = (link.required("from")?, link.required("to")?);
        if left.node_ids.contains(from) && right.node_ids.contains(to) {
            if let Some(other) = sources.insert(to, from).filter(|&other| other != from) {
                let why = format!("it merges the nodes `{other}` and `{from}`");
                return Err(link.blame(outside_the_theory(name, &why)));
            }
            if targets.insert(from, to).is_some_and(|other| other != to) {
                return Err(link.blame(Error::invalid(format!(
                    "rule `{name}` maps node `{from}` twice"
                ))));
            }
        } else if !(left.edge_ids.contains(from) && right.edge_ids.contains(to)) {
            return Err(link.blame(Error::invalid(format!(
                "rule `{name}` maps `{from}` to `{to}`, which are not two nodes or two edges of its sides"
            ))));
        }
    }
    match left.nodes.iter().find(|node| !targets.contains_key(*node)) {
        Some(node) => Err(outside_the_theory(
            name,
            &format!("it deletes node `{node}`"),
        )),
        None => Ok(sources),
    }
}

/// A `<Graph>`, by the ids in the file.
#[derive(Default)]
struct Drawn<'a> {
    nodes: Vec<&'a str>,
    edges: Vec<(&'a str, Vec<&'a str>)>,
    node_ids: HashSet<&'a str>,
    edge_ids: HashSet<&'a str>,
}

impl<'a> Drawn<'a> {
    fn read(graph: Element<'a>, meter: &Meter) -> Result<Self> {
        let mut drawn = Self::default();
        for node in children(graph, "node") {
            let id = node.required("id")?;
            if !drawn.node_ids.insert(id) {
                return Err(node.blame(Error::invalid(format!("two nodes have the id `{id}`"))));
            }
            drawn.nodes.push(id);
        }
        for edge in graph
            .children()
            .filter(|&child| is(child, "rel") || is(child, "edge"))
        {
            meter.spend(16)?;
            let nodes = attachments(edge)?;
            if let Some(missing) = nodes.iter().find(|node| !drawn.node_ids.contains(*node)) {
                return Err(edge.blame(Error::invalid(format!(
                    "this graph has no node `{missing}`"
                ))));
            }
            let label = attr(edge, "label")
                .ok_or_else(|| edge.blame(Error::syntax("the edge has no label")))?;
            drawn.edge_ids.extend(edge.attribute("id"));
            drawn.edges.push((label, nodes));
        }
        Ok(drawn)
    }

    fn named(&self, name: &str) -> Hypergraph {
        self.renamed(name, |node| node)
    }

    fn renamed<'b>(&self, name: &str, node_name: impl Fn(&'a str) -> &'b str) -> Hypergraph {
        let mut graph = Hypergraph::named(name);
        for &node in &self.nodes {
            graph.add_node(node_name(node));
        }
        for (label, nodes) in &self.edges {
            graph.add_edge(label, nodes.iter().map(|&node| node_name(node)));
        }
        graph
    }
}

fn attachments(edge: Element<'_>) -> Result<Vec<&str>> {
    if is(edge, "edge") {
        return Ok(vec![edge.required("from")?, edge.required("to")?]);
    }
    let mut nodes = vec![None; children(edge, "relend").count()];
    for end in children(edge, "relend") {
        let order = end.required("startorder")?;
        match order
            .trim()
            .parse()
            .ok()
            .and_then(|order: usize| nodes.get_mut(order))
        {
            Some(slot @ None) => *slot = Some(end.required("target")?),
            _ => {
                let message = format!(
                    "`startorder` must run from 0 without gaps or repeats, but is `{order}`"
                );
                return Err(end.blame(Error::syntax(message)));
            }
        }
    }
    Ok(nodes.into_iter().flatten().collect())
}
