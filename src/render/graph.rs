//! The drawing of a state graph.

use foldhash::{HashMap, HashSet};

use super::drawing::{Drawing, Edge, Node, Shape, Tone};
use super::net::{place_text, transition_text};
use super::part::{Member, Naming, Part, is_dead_end};
use super::picture::Options;
use super::text;
use crate::base::Meter;
use crate::graph::Graph;
use crate::net::Trace;
use crate::{Error, Result};

const NAMING: Naming = Naming {
    place: place_text,
    transition: transition_text,
};
const COLUMNS: usize = 26;
/// About what grouping takes for an edge.
const LINE_BYTES: usize = 200;

pub(crate) fn draw(graph: &Graph, options: &Options, meter: &Meter) -> Result<Drawing> {
    let part = Part::new(graph, options.reach, options.limit, meter)?;
    let run = match &options.highlight {
        Some(trace) => follow(graph, trace, meter)?,
        None => HashSet::default(),
    };
    let mut drawing = Drawing::new(part.title());
    let degrees = part
        .members
        .iter()
        .map(|member| graph.targets(member.state).len());
    meter.expect(LINE_BYTES * degrees.sum::<usize>())?;
    // Edges between the same two states share one line.
    let mut lines: HashMap<(usize, usize), usize> = HashMap::default();
    let (mut pairs, mut labels) = (Vec::new(), Vec::<Vec<_>>::new());
    for (from, member) in part.members.iter().enumerate() {
        for edge in graph.successors(member.state) {
            meter.tick()?;
            let Some(to) = part.position(edge.target) else {
                continue;
            };
            let line = *lines.entry((from, to)).or_insert_with(|| {
                pairs.push((from, to));
                labels.push(Vec::new());
                pairs.len() - 1
            });
            labels[line].push(edge);
        }
    }
    options.check_size(
        part.members.len(),
        pairs.len(),
        &advice(&part, &pairs, options),
    )?;
    for &member in &part.members {
        meter.spend(16 + 4 * graph.marked(member.state).count())?;
        drawing.add(state_node(graph, &part, member, options));
    }
    for ((from, to), edges) in pairs.into_iter().zip(labels) {
        let names: Vec<String> = edges.iter().map(|&edge| NAMING.edge(graph, edge)).collect();
        let is_on_run = edges.iter().any(|edge| run.contains(&edge.index));
        drawing.edges.push(Edge {
            tone: if is_on_run { Tone::Accent } else { Tone::Plain },
            label: if options.unlabelled {
                Vec::new()
            } else {
                text::list_lines(&names, COLUMNS)
            },
            ..Edge::new(from, to)
        });
    }
    drawing.explain(&[
        (Tone::Start, "green: the initial state"),
        (Tone::Alert, "red: no edge leaves"),
        (Tone::Faint, "dashed: has edges that are not shown"),
    ]);
    Ok(drawing)
}

/// Names the greatest depth at which the picture is within the limit.
fn advice(part: &Part<'_>, pairs: &[(usize, usize)], options: &Options) -> String {
    let depth = |position: usize| part.members[position].depth;
    let mut depths: Vec<usize> = pairs
        .iter()
        .map(|&(from, to)| depth(from).max(depth(to)))
        .collect();
    depths.sort_unstable();
    let too_deep = part.members.get(options.limit).map(|member| member.depth);
    let too_deep = too_deep
        .into_iter()
        .chain(depths.get(options.most_edges()).copied())
        .min();
    let fitting = too_deep.unwrap_or(0).saturating_sub(1);
    format!(
        "draw a part from some start (from this one, depth {fitting} fits), print or query the graph"
    )
}

fn state_node(graph: &Graph, part: &Part<'_>, member: Member, options: &Options) -> Node {
    let state = member.state;
    let is_cut = !graph.is_expanded(state)
        || part
            .links(state)
            .iter()
            .any(|&(_, other)| part.position(other).is_none());
    let mut text = vec![state.index().to_string()];
    if !options.unlabelled {
        text.extend(text::list_lines(&NAMING.state(graph, state), COLUMNS));
    }
    let tone = match () {
        () if is_dead_end(graph, state) => Tone::Alert,
        () if state == graph.initial() => Tone::Start,
        () if is_cut => Tone::Faint,
        () => Tone::Plain,
    };
    Node {
        tone,
        text,
        root: member.depth == 0 && !options.reach.backward,
        ..Node::new(Shape::Rounded)
    }
}

/// The positions of the edges that `trace` takes from the initial state, as time passes if need be.
fn follow(graph: &Graph, trace: &Trace, meter: &Meter) -> Result<HashSet<usize>> {
    let (mut state, mut taken) = (graph.initial(), HashSet::default());
    for (done, &step) in trace.steps().iter().enumerate() {
        let strays = || {
            Error::invalid(format!(
                "step {} of the run is no edge of the graph",
                done + 1
            ))
        };
        let mut waits = 0..graph.state_count();
        loop {
            meter.tick()?;
            let edge = graph
                .successors(state)
                .find(|edge| edge.transition.is_none_or(|fired| fired == step));
            let edge = waits.next().and(edge).ok_or_else(strays)?;
            taken.insert(edge.index);
            state = edge.target;
            if edge.transition.is_some() {
                break;
            }
        }
    }
    Ok(taken)
}
