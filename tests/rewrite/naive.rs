//! The definitions, followed to the letter: matching, bounded rewriting, and unfolding step by step.

use placet::PlaceId;
use placet::explore::Coverability;
use placet::net::NetBuilder;
use placet::rewrite::{Hypergraph, RuleId, System};
use placet::run::Budget;

pub(crate) type Edges = Vec<(String, Vec<usize>)>;

pub(crate) fn edges(graph: &Hypergraph) -> Edges {
    graph
        .edges()
        .map(|edge| (edge.label().to_owned(), edge.nodes().collect()))
        .collect()
}

/// Every list of `host` edges that `part` maps to. An edge may come more than once.
pub(crate) fn matches(part: &Hypergraph, host: &Edges) -> Vec<Vec<usize>> {
    let mut found = vec![(Vec::new(), vec![None; part.nodes().len()])];
    for wanted in part.edges() {
        let mut longer = Vec::new();
        for (chosen, images) in &found {
            for (position, (label, nodes)) in host.iter().enumerate() {
                let mut images = images.clone();
                let binds = |(node, &image): (usize, &usize)| {
                    *Option::get_or_insert(&mut images[node], image) == image
                };
                if label == wanted.label() && wanted.nodes().zip(nodes).all(binds) {
                    longer.push(([&chosen[..], &[position]].concat(), images));
                }
            }
        }
        found = longer;
    }
    found.into_iter().map(|(chosen, _)| chosen).collect()
}

pub(crate) fn real_matches(part: &Hypergraph, graph: &Hypergraph) -> Vec<Vec<usize>> {
    let mut found = matches(part, &edges(graph));
    found.retain(|chosen| (0..chosen.len()).all(|at| !chosen[..at].contains(&chosen[at])));
    found
}

/// A reached graph, with the earlier one and the step that it came from.
pub(crate) type Reached = (Hypergraph, Option<(usize, RuleId, Vec<usize>)>);

/// The first `most` graphs of a breadth-first search that never recognises a graph.
pub(crate) fn rewrite(system: &System, most: usize) -> Vec<Reached> {
    let mut reached = vec![(system.initial_graphs()[0].clone(), None)];
    let mut next = 0;
    while next < reached.len() && reached.len() < most {
        let graph = reached[next].0.clone();
        for rule in (0..system.rules().len()).map(RuleId::new) {
            for found in real_matches(system.rule(rule).left(), &graph) {
                reached.push((
                    system.rewrite(&graph, rule, &found).unwrap(),
                    Some((next, rule, found)),
                ));
            }
        }
        next += 1;
    }
    reached
}

pub(crate) fn covers(marking: &[u64], places: &[usize]) -> bool {
    places.iter().all(|&place| {
        marking[place] >= places.iter().filter(|&&other| other == place).count() as u64
    })
}

#[derive(Clone)]
struct Transition {
    rule: usize,
    inputs: Vec<usize>,
    outputs: Vec<usize>,
}

struct Draft<'a> {
    system: &'a System,
    depth: usize,
    places: Edges,
    /// By place, its tokens and its depth.
    details: Vec<(u64, usize)>,
    /// By node. `None` once it was merged into another.
    node_depths: Vec<Option<usize>>,
    transitions: Vec<Transition>,
}

/// Nodes, places and transitions, unless there are more than `most` places on the way.
pub(crate) fn unfolded_size(system: &System, depth: usize, most: usize) -> Option<[usize; 3]> {
    let start = &system.initial_graphs()[0];
    let mut draft = Draft {
        system,
        depth,
        places: edges(start),
        details: vec![(1, 0); start.edges().len()],
        node_depths: vec![Some(0); start.nodes().len()],
        transitions: Vec::new(),
    };
    while draft.places.len() <= most {
        let coverable = draft.coverable_matches()?;
        let is_new = |(rule, inputs): &&(usize, Vec<usize>)| {
            !draft
                .transitions
                .iter()
                .any(|t| (t.rule, &t.inputs) == (*rule, inputs))
        };
        if let Some(pairs) = draft.fold(&coverable) {
            draft.merge(pairs);
        } else if let Some((rule, inputs)) = coverable
            .iter()
            .filter(is_new)
            .min_by_key(|found| found.1.iter().max())
        {
            draft.unfold(*rule, inputs.clone());
        } else {
            return Some([
                draft.node_depths.iter().flatten().count(),
                draft.places.len(),
                draft.transitions.len(),
            ]);
        }
    }
    None
}

impl Draft<'_> {
    fn coverable_matches(&self) -> Option<Vec<(usize, Vec<usize>)>> {
        let mut builder = NetBuilder::new();
        for (place, &(tokens, _)) in self.details.iter().enumerate() {
            builder.place(&place.to_string(), tokens);
        }
        for (
            number,
            Transition {
                inputs, outputs, ..
            },
        ) in self.transitions.iter().enumerate()
        {
            let transition = builder.transition(&number.to_string());
            inputs
                .iter()
                .for_each(|&place| _ = builder.input(PlaceId::new(place), transition, 1));
            outputs
                .iter()
                .for_each(|&place| _ = builder.output(transition, PlaceId::new(place), 1));
        }
        let maximal = Coverability::new(&builder.build().unwrap())
            .minimal_set(&Budget::new().state_limit(2_000))
            .ok()?;
        let rules = self.system.rules().iter().enumerate();
        let all = rules.flat_map(|(number, rule)| {
            matches(rule.left(), &self.places)
                .into_iter()
                .map(move |found| (number, found))
        });
        Some(
            all.filter(|(_, found)| maximal.iter().any(|marking| covers(marking, found)))
                .collect(),
        )
    }

    fn fold(&self, coverable: &[(usize, Vec<usize>)]) -> Option<Vec<(usize, usize)>> {
        let deep_node = |node: usize| self.node_depths[node].unwrap() >= self.depth;
        let may_merge = |&(a, b): &(usize, usize)| {
            let mut nodes = self.places[a].1.iter().zip(&self.places[b].1);
            (a == b || self.details[a].1.min(self.details[b].1) >= self.depth)
                && nodes.all(|(&x, &y)| x == y || (deep_node(x) && deep_node(y)))
        };
        self.transitions.iter().find_map(|onto| {
            let mut after = onto.outputs.clone();
            let leads_on = |after: &[usize], next: &Transition| {
                next.inputs.iter().any(|place| after.contains(place))
                    && !next.outputs.iter().all(|place| after.contains(place))
            };
            while let Some(next) = self.transitions.iter().find(|next| leads_on(&after, next)) {
                after.extend(&next.outputs);
            }
            after.extend(&onto.inputs);
            (coverable.iter())
                .filter(|(rule, found)| {
                    *rule == onto.rule
                        && *found != onto.inputs
                        && found.iter().all(|place| after.contains(place))
                })
                .map(|(_, found)| {
                    onto.inputs
                        .iter()
                        .copied()
                        .zip(found.iter().copied())
                        .collect::<Vec<_>>()
                })
                .find(|pairs| pairs.iter().all(may_merge))
        })
    }

    fn merge(&mut self, mut pairs: Vec<(usize, usize)>) {
        while let Some((a, b)) = pairs.pop() {
            let (kept, gone) = (a.min(b), a.max(b));
            if kept != gone {
                self.merge_places(kept, gone);
                let arcs = self
                    .transitions
                    .iter_mut()
                    .flat_map(|t| t.inputs.iter_mut().chain(&mut t.outputs));
                for place in arcs.chain(pairs.iter_mut().flat_map(|(a, b)| [a, b])) {
                    *place = if *place == gone {
                        kept
                    } else {
                        *place - usize::from(*place > gone)
                    };
                }
            }
            for transition in std::mem::take(&mut self.transitions) {
                match self
                    .transitions
                    .iter()
                    .find(|t| (t.rule, &t.inputs) == (transition.rule, &transition.inputs))
                {
                    Some(twin) => {
                        pairs.extend(twin.outputs.iter().copied().zip(transition.outputs))
                    }
                    None => self.transitions.push(transition),
                }
            }
        }
    }

    fn merge_places(&mut self, kept: usize, gone: usize) {
        for position in 0..self.places[kept].1.len() {
            let (x, y) = (self.places[kept].1[position], self.places[gone].1[position]);
            let least = self.node_depths[x].min(self.node_depths[y]);
            self.node_depths[y] = None;
            self.node_depths[x] = least;
            self.places
                .iter_mut()
                .flat_map(|place| &mut place.1)
                .filter(|node| **node == y)
                .for_each(|node| *node = x);
        }
        self.places.remove(gone);
        let (tokens, depth) = self.details.remove(gone);
        self.details[kept] = (
            self.details[kept].0 + tokens,
            self.details[kept].1.min(depth),
        );
    }

    fn unfold(&mut self, rule: usize, inputs: Vec<usize>) {
        let depth = 1 + inputs
            .iter()
            .map(|&place| self.details[place].1)
            .max()
            .unwrap();
        let sides = &self.system.rules()[rule];
        let mut images = std::collections::HashMap::new();
        for (edge, &place) in sides.left().edges().zip(&inputs) {
            images.extend(edge.node_names().zip(self.places[place].1.iter().copied()));
        }
        for node in sides.right().nodes() {
            images.entry(node).or_insert_with(|| {
                self.node_depths.push(Some(depth));
                self.node_depths.len() - 1
            });
        }
        let first = self.places.len();
        for edge in sides.right().edges() {
            self.places.push((
                edge.label().to_owned(),
                edge.node_names().map(|node| images[node]).collect(),
            ));
            self.details.push((0, depth));
        }
        let outputs = (first..self.places.len()).collect();
        self.transitions.push(Transition {
            rule,
            inputs,
            outputs,
        });
    }
}
