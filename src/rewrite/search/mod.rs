//! The search for a real rewriting sequence that leads to a pattern.
//!
//! Each edge of a graph is tagged with the place that it maps to, so each graph has a marking. The
//! search takes in turn the graph whose marking is furthest along a witness of the net, and the
//! oldest graph, so a spurious witness cannot lead it astray for good.

mod backward;
mod guide;
mod predecessors;
mod tagged;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;

pub(super) use backward::{Outcome, PatternSearch};
use foldhash::HashMap;
pub(super) use guide::Guide;
use tagged::Tagged;

use super::matching::{Host, Match, Pattern};
use super::skeleton::{Few, Skeleton};
use super::unfolding::{Occurrence, Unfolding};
use super::{Derivation, Finding, Hypergraph, RuleId, Step, System};
use crate::Result;
use crate::base::{Meter, Stop, Table};

/// A step as the search made it, on the sorted edges of state `parent`.
#[derive(Default)]
struct Origin {
    parent: usize,
    rule: usize,
    edges: Few,
    nodes: Few,
}

struct State {
    tags: Vec<u32>,
    origin: Origin,
    is_expanded: bool,
}

/// A system, with the Petri graph that tags its edges if there is one yet.
pub(super) struct SequenceSearch<'a> {
    system: &'a System,
    initial: usize,
    unfolding: Option<(&'a Unfolding, HashMap<Occurrence, u32>)>,
}

impl<'a> SequenceSearch<'a> {
    pub(super) fn new(
        system: &'a System,
        initial: usize,
        unfolding: Option<&'a Unfolding>,
    ) -> Self {
        Self {
            system,
            initial,
            unfolding: unfolding.map(|unfolding| (unfolding, unfolding.index())),
        }
    }

    /// Looks for `pattern` until the graphs that it has made have `effort` edges in all.
    /// It is absent if every reachable graph was seen before that.
    pub(super) fn run(
        &self,
        (named, pattern): (&Hypergraph, &Pattern),
        guide: &Guide,
        effort: usize,
        meter: &Meter,
    ) -> Result<Option<Finding>> {
        let mut frontier = Frontier::new(guide, effort, meter);
        let start = self.system.start(self.initial)?;
        let places = match &self.unfolding {
            Some((unfolding, _)) => unfolding.initial_places.clone(),
            None => vec![0; start.edges.len()],
        };
        frontier.add(Tagged::new(start.clone(), places), Origin::default())?;
        while let Some(index) = frontier.next() {
            let current = frontier.tagged(index);
            meter.spend(2 * current.tags.len())?;
            let host = Host::new(&current.graph);

            let mut edges = Few::new();
            let first = host.visit_matches(pattern, meter, &current, |found| {
                edges = found.edges.into();
                Ok(ControlFlow::Break(()))
            })?;
            if first.is_break() {
                return self
                    .derivation(&frontier.states, index, named, &edges)
                    .map(|derivation| Some(Finding::Occurs(derivation)));
            }
            for (number, rule) in self.system.rules().iter().enumerate() {
                let all = host.visit_matches(&rule.needs, meter, &current, |found| {
                    let places = self.output_places(number, current.tags_of(found.edges).collect());
                    let origin = Origin {
                        parent: index,
                        rule: number,
                        edges: found.edges.into(),
                        nodes: found.nodes.into(),
                    };
                    frontier.add(current.rewrite(rule, found, places), origin)?;
                    Ok(if frontier.is_spent() {
                        ControlFlow::Break(())
                    } else {
                        ControlFlow::Continue(())
                    })
                })?;
                if all.is_break() {
                    return Ok(None);
                }
            }
        }
        Ok(Some(Finding::Absent))
    }

    /// The places of the edges that a step makes. Without a Petri graph they are all 0.
    fn output_places(&self, rule: usize, inputs: Few) -> impl Iterator<Item = u32> {
        let occurrence = Occurrence {
            rule: rule as u32,
            inputs,
        };
        let outputs = self.unfolding.as_ref().map(|(unfolding, index)| {
            // Every real step has its transition: that is what makes the approximation sound.
            &unfolding.transitions[index[&occurrence] as usize].outputs
        });
        outputs
            .into_iter()
            .flatten()
            .copied()
            .chain(std::iter::repeat(0))
    }

    /// Makes the steps to state `end` again, with each edge tagged by its age, to learn where the
    /// edges are in graphs that keep them in order of age.
    fn derivation(
        &self,
        states: &[State],
        end: usize,
        pattern: &Hypergraph,
        found: &[u32],
    ) -> Result<Derivation> {
        let way = std::iter::successors(Some(end), |&index| Some(states[index].origin.parent));
        let origins: Vec<&Origin> = way
            .take_while(|&index| index != 0)
            .map(|index| &states[index].origin)
            .collect();
        let start = self.system.start(self.initial)?;
        let mut born = start.edges.len() as u32;
        let mut current = Tagged::new(start.clone(), (0..born).collect());
        let positions = |graph: &Tagged, edges: &[u32]| {
            let older = |age| graph.tags.iter().filter(|&&other| other < age).count();
            graph.tags_of(edges).map(older).collect()
        };
        let mut steps = Vec::new();
        for Origin {
            rule, edges, nodes, ..
        } in origins.into_iter().rev()
        {
            steps.push(Step {
                rule: RuleId::new(*rule),
                edges: positions(&current, edges),
            });
            let rule = &self.system.rules()[*rule];
            current = current.rewrite(rule, Match { edges, nodes }, born..);
            born += rule.makes.edges.len() as u32;
        }
        Derivation::replay(
            self.system,
            self.initial,
            steps,
            pattern,
            positions(&current, found),
        )
    }
}

/// The distinct graphs so far, and the two orders in which they are taken.
struct Frontier<'a> {
    guide: &'a Guide,
    meter: &'a Meter,
    effort_left: usize,
    states: Vec<State>,
    /// By state, its graph as words.
    graphs: Table<u32>,
    words: Vec<u32>,
    nearest: BinaryHeap<Reverse<(usize, usize)>>,
    oldest: usize,
    follows_guide: bool,
}

impl<'a> Frontier<'a> {
    fn new(guide: &'a Guide, effort: usize, meter: &'a Meter) -> Self {
        Self {
            guide,
            meter,
            effort_left: effort,
            states: Vec::new(),
            graphs: Table::default(),
            words: Vec::new(),
            nearest: BinaryHeap::new(),
            oldest: 0,
            follows_guide: false,
        }
    }

    fn is_spent(&self) -> bool {
        self.effort_left == 0 || self.states.len() as u64 >= self.meter.state_limit()
    }

    fn add(&mut self, tagged: Tagged, origin: Origin) -> Result<(), Stop> {
        let size = 1 + tagged.tags.len();
        self.meter.spend(4 * size + self.guide.len())?;
        self.effort_left = self.effort_left.saturating_sub(size);
        tagged.graph.write_words(&mut self.words);
        let (index, true) = self.graphs.insert(&self.words, self.meter)? else {
            return Ok(());
        };
        let index = index as usize;
        self.meter.report("graphs", index as u64);
        self.meter.charge(size_of_val(&*tagged.tags))?;
        let distance = self.guide.distance(&tagged.tags);
        self.meter
            .enqueue(&mut self.nearest, Reverse((distance, index)))?;
        let state = State {
            tags: tagged.tags,
            origin,
            is_expanded: false,
        };
        self.meter.push(&mut self.states, state)
    }

    fn tagged(&self, index: usize) -> Tagged {
        Tagged {
            graph: Skeleton::from_words(self.graphs.get(index as u32)),
            tags: self.states[index].tags.clone(),
        }
    }

    fn next(&mut self) -> Option<usize> {
        self.follows_guide = !self.follows_guide;
        loop {
            let index = if self.follows_guide {
                self.nearest.pop()?.0.1
            } else {
                self.oldest += 1;
                self.oldest - 1
            };
            if !std::mem::replace(&mut self.states.get_mut(index)?.is_expanded, true) {
                return Some(index);
            }
        }
    }
}
