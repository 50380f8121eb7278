//! Refinement by counterexample, after König and Kozioura.
//!
//! A run of the net is followed with real edges. Where it fails, a match needs two nodes to be one,
//! and only folding made them so. The older of the two is then kept out of every fold, with the
//! edges that were rewritten to make it, since merging those would merge it too.
//!
//! Two growing families of nodes would be told apart one member at a time, for ever. So if just one
//! of the two nodes descends from a kept one, that becomes a *founder*, and its descendants never
//! merge with other nodes.

use std::ops::ControlFlow;

use super::{Occurrence, Transition, Unfolding};
use crate::base::Meter;
use crate::rewrite::matching::{Company, Host, Pattern};
use crate::rewrite::skeleton::Few;
use crate::rewrite::{Derivation, Hypergraph, RuleId, Step, System};
use crate::{Error, Result};

/// The depth of a kept item. Every other one is deeper.
const KEPT: usize = 0;
/// The tag of an edge that a step has deleted.
const GONE: u32 = u32::MAX;

/// A run of a Petri graph's net, and the places of the pattern's match that it covers.
#[derive(Clone, Debug, Default)]
pub(in crate::rewrite) struct Witness {
    pub(in crate::rewrite) transitions: Vec<u32>,
    pub(in crate::rewrite) places: Few,
}

/// The items that no fold may merge, in a beginning of the exact unfolding that holds them.
pub(in crate::rewrite) struct Refinement {
    initial: usize,
    seed: Unfolding,
    founders: u32,
}

impl Refinement {
    pub(in crate::rewrite) fn new(system: &System, initial: usize) -> Result<Self> {
        let mut seed = Unfolding::start(system, initial)?;
        seed.node_depths.fill(KEPT + 1);
        seed.place_depths.fill(KEPT + 1);
        Ok(Self {
            initial,
            seed,
            founders: 0,
        })
    }

    pub(in crate::rewrite) fn kept_nodes(&self) -> usize {
        let depths = self.seed.node_depths.iter();
        depths.filter(|&&depth| depth == KEPT).count()
    }

    pub(in crate::rewrite) fn unfold(
        &self,
        most_transitions: usize,
        meter: &Meter,
    ) -> Result<Unfolding> {
        (self.seed.clone()).complete(KEPT + 1, most_transitions, meter)
    }

    /// The rewriting sequence along a `witness` of `unfolding`. If it breaks off, the node that is
    /// to blame is kept from now on.
    pub(in crate::rewrite) fn follow(
        &mut self,
        unfolding: &Unfolding,
        witness: &Witness,
        (named, pattern): (&Hypergraph, &Pattern),
        meter: &Meter,
    ) -> Result<Option<Derivation>> {
        let system = &unfolding.system;
        let mut real = RealRun {
            history: Unfolding::start(system, self.initial)?,
            tags: unfolding.initial_places.clone(),
        };
        let mut steps = Vec::new();
        for &transition in &witness.transitions {
            let transition = &unfolding.transitions[transition as usize];
            let Occurrence { rule, ref inputs } = transition.occurrence;
            let needs = &system.rules()[rule as usize].needs;
            let Some(inputs) = self.edges_on(&real, needs, inputs, meter)? else {
                return Ok(None);
            };
            steps.push(Step {
                rule: RuleId::new(rule as usize),
                edges: real.positions(&inputs),
            });
            for &edge in &inputs {
                real.tags[edge as usize] = GONE;
            }
            real.tags.extend(&transition.outputs);
            real.history.unfold(Occurrence { rule, inputs }, meter)?;
        }
        let Some(found) = self.edges_on(&real, pattern, &witness.places, meter)? else {
            return Ok(None);
        };
        Derivation::replay(system, self.initial, steps, named, real.positions(&found)).map(Some)
    }

    /// A real match of `pattern` among the tokens on `places`. Without one, a node is kept.
    fn edges_on(
        &mut self,
        real: &RealRun,
        pattern: &Pattern,
        places: &[u32],
        meter: &Meter,
    ) -> Result<Option<Few>> {
        meter.spend(4 * real.tags.len())?;
        let tokens = Tokens {
            tags: &real.tags,
            wanted: pattern.order().iter().map(|&at| places[at]).collect(),
        };
        let mut edges = None;
        let _ = Host::new(&real.history.graph).visit_matches(pattern, meter, &tokens, |found| {
            edges = Some(found.edges.into());
            Ok(ControlFlow::Break(()))
        })?;
        if edges.is_none() {
            let fault =
                || Error::internal("a run of the net fails, but no merged node is to blame");
            let pair = real.merged_nodes(pattern, places).ok_or_else(fault)?;
            self.separate(&real.history, pair, meter)?;
        }
        Ok(edges)
    }

    /// Sees to it that two nodes of `history`, the older first, stay apart.
    fn separate(&mut self, history: &Unfolding, pair: [u32; 2], meter: &Meter) -> Result<()> {
        meter.spend(8 * (history.tokens.len() + self.seed.tokens.len()))?;
        let [ours, theirs] = pair.map(|node| history.ancestors(node));
        let mut kept = self.kept_among(history);
        kept.retain(|&(node, _)| ours[node as usize] != theirs[node as usize]);
        let is_founder = |twin: u32| {
            let older = &self.seed.lineages[..twin as usize];
            self.seed.lineages[twin as usize] & !older.iter().fold(0, |all, it| all | it) != 0
        };
        // The witness of another pattern may have seen to it.
        if kept
            .iter()
            .any(|&(node, twin)| pair.contains(&node) || is_founder(twin))
        {
            return Ok(());
        }
        match kept.first() {
            Some(&(_, founder)) if self.founders < u64::BITS => self.found(founder),
            _ => self.keep(history, pair[0], meter)?,
        }
        Ok(())
    }

    /// The kept nodes that `history` has, each with its number in the seed.
    fn kept_among(&self, history: &Unfolding) -> Vec<(u32, u32)> {
        let (seed, known) = (&self.seed, self.seed.index());
        let mut images = Vec::from_iter(history.initial_places.iter().copied().map(Some));
        for step in &history.transitions {
            let inputs = step
                .occurrence
                .inputs
                .iter()
                .map(|&edge| images[edge as usize]);
            let rule = step.occurrence.rule;
            let twin = inputs
                .collect::<Option<Few>>()
                .and_then(|inputs| known.get(&Occurrence { rule, inputs }));
            let outputs = twin.map_or(&[][..], |&at| &seed.transitions[at as usize].outputs);
            images.extend((0..step.outputs.len()).map(|at| outputs.get(at).copied()));
        }
        let mut kept = Vec::new();
        for (edge, image) in history.graph.edges.iter().zip(images) {
            let twins = image.map_or(&[][..], |place| &seed.graph.edges[place as usize].nodes);
            let pairs = edge.nodes.iter().copied().zip(twins.iter().copied());
            kept.extend(pairs.filter(|pair| seed.node_depths[pair.1 as usize] == KEPT));
        }
        kept
    }

    /// Gives a node of the seed, and its descendants, a bit of their own.
    fn found(&mut self, founder: u32) {
        let mut descends = vec![false; self.seed.graph.node_count];
        descends[founder as usize] = true;
        for step in &self.seed.transitions {
            let (parents, children) = self.seed.family(step);
            if parents.iter().any(|&node| descends[node as usize]) {
                children
                    .iter()
                    .for_each(|&node| descends[node as usize] = true);
            }
        }
        for (lineage, descends) in self.seed.lineages.iter_mut().zip(descends) {
            *lineage |= u64::from(descends) << self.founders;
        }
        self.founders += 1;
    }

    /// Keeps a `node` of `history`, and adds the steps that made it to the seed.
    fn keep(&mut self, history: &Unfolding, node: u32, meter: &Meter) -> Result<()> {
        let (first, end) = (history.graph.edges.iter().enumerate())
            .find_map(|(edge, own)| Some((edge, own.nodes.iter().position(|&at| at == node)?)))
            .expect("a node of a match has an edge");
        let mut is_cause = vec![false; history.tokens.len()];
        is_cause[first] = true;
        let mut causes = Vec::new();
        for step in history.transitions.iter().rev() {
            if step.outputs.iter().any(|&edge| is_cause[edge as usize]) {
                for &edge in &step.occurrence.inputs {
                    is_cause[edge as usize] = true;
                }
                causes.push(step);
            }
        }
        let (known, seed) = (self.seed.index(), &mut self.seed);
        // The initial edges have the same numbers in both.
        let mut images: Vec<u32> = (0..history.tokens.len() as u32).collect();
        for step in causes.into_iter().rev() {
            let inputs = step.occurrence.inputs.iter();
            let occurrence = Occurrence {
                rule: step.occurrence.rule,
                inputs: inputs.map(|&edge| images[edge as usize]).collect(),
            };
            for &place in &occurrence.inputs {
                seed.place_depths[place as usize] = KEPT;
            }
            let position = known.get(&occurrence).map(|&at| at as usize);
            if position.is_none() {
                seed.unfold(occurrence, meter)?;
            }
            let twin = &seed.transitions[position.unwrap_or(seed.transitions.len() - 1)];
            for (&edge, &place) in step.outputs.iter().zip(&twin.outputs) {
                images[edge as usize] = place;
            }
        }
        seed.node_depths[seed.graph.edges[images[first] as usize].nodes[end] as usize] = KEPT;
        Ok(())
    }
}

/// These are for an unfolding in which nothing is folded.
impl Unfolding {
    /// The nodes that a step matched, and those that it made.
    fn family(&self, step: &Transition) -> (Few, Few) {
        let nodes = |edges: &[u32]| {
            Few::from_iter(
                edges
                    .iter()
                    .flat_map(|&edge| &self.graph.edges[edge as usize].nodes)
                    .copied(),
            )
        };
        let (parents, mut children) = (nodes(&step.occurrence.inputs), nodes(&step.outputs));
        children.retain(|node| !parents.contains(node));
        (parents, children)
    }

    /// By node, whether `node` is or descends from it.
    fn ancestors(&self, node: u32) -> Vec<bool> {
        let mut is_ancestor = vec![false; self.graph.node_count];
        is_ancestor[node as usize] = true;
        for step in self.transitions.iter().rev() {
            let (parents, children) = self.family(step);
            if children.iter().any(|&child| is_ancestor[child as usize]) {
                parents
                    .iter()
                    .for_each(|&parent| is_ancestor[parent as usize] = true);
            }
        }
        is_ancestor
    }
}

/// Real steps, with every edge that they have made.
struct RealRun {
    history: Unfolding,
    /// By edge, the place that it is a token on.
    tags: Vec<u32>,
}

impl RealRun {
    /// Where `edges` are among those that are left.
    fn positions(&self, edges: &[u32]) -> Vec<usize> {
        let position = |&edge: &u32| {
            let older = self.tags[..edge as usize].iter();
            older.filter(|&&tag| tag != GONE).count()
        };
        edges.iter().map(position).collect()
    }

    /// The shallowest two nodes that have to be one for the oldest tokens on `places` to match
    /// `pattern`.
    fn merged_nodes(&self, pattern: &Pattern, places: &[u32]) -> Option<[u32; 2]> {
        let age = |node: u32| (self.history.node_depths[node as usize], node);
        let (mut taken, mut merged) = (Vec::new(), Vec::new());
        let mut images = vec![None; pattern.graph().node_count];
        for (wanted, &place) in pattern.graph().edges.iter().zip(places) {
            let edge = (0..self.tags.len())
                .find(|edge| self.tags[*edge] == place && !taken.contains(edge))?;
            taken.push(edge);
            let nodes = &self.history.graph.edges[edge].nodes;
            for (&node, &image) in wanted.nodes.iter().zip(nodes) {
                let other = *images[node as usize].get_or_insert(image);
                if other != image {
                    let [a, b] = [other, image].map(age);
                    merged.push((a.min(b), a.max(b)));
                }
            }
        }
        merged.into_iter().min().map(|(a, b)| [a.1, b.1])
    }
}

/// Admits distinct edges that lie on the `wanted` places, in the order of matching.
struct Tokens<'a> {
    tags: &'a [u32],
    wanted: Few,
}

impl Company for Tokens<'_> {
    fn admits(&self, chosen: &[u32], edge: u32) -> bool {
        self.tags[edge as usize] == self.wanted[chosen.len()] && !chosen.contains(&edge)
    }
}
