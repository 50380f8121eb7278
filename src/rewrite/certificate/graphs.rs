//! The checker's own matching and predecessors, written for plainness.

use crate::Result;
use crate::base::Meter;
use crate::rewrite::{Hypergraph, Rule};

/// Edges, each a label and its nodes.
pub(super) type Edges<'a> = Vec<(&'a str, Vec<usize>)>;

pub(super) fn edges(graph: &Hypergraph) -> Edges<'_> {
    let edges = graph.edges();
    (edges.map(|edge| (edge.label(), edge.nodes().collect()))).collect()
}

fn node_count(graph: &Edges<'_>) -> usize {
    let nodes = graph.iter().flat_map(|edge| &edge.1);
    nodes.max().map_or(0, |last| last + 1)
}

/// A rule whose sides number their nodes alike.
pub(super) struct Sides<'a> {
    pub(super) left: Edges<'a>,
    pub(super) right: Edges<'a>,
    fresh: std::ops::Range<usize>,
}

impl<'a> Sides<'a> {
    pub(super) fn new(rule: &'a Rule) -> Self {
        let mut names = rule.left().nodes.clone();
        let mut right = edges(rule.right());
        for node in right.iter_mut().flat_map(|edge| &mut edge.1) {
            *node = names.number(&rule.right().nodes()[*node]) as usize;
        }
        Self {
            left: edges(rule.left()),
            right,
            fresh: rule.left().nodes().len()..names.list().len(),
        }
    }

    /// Visits patterns of which a graph contains one if a step can make an edge of `pattern`'s match.
    pub(super) fn each_predecessor(
        &self,
        pattern: &Edges<'a>,
        meter: &Meter,
        mut visit: impl FnMut(Edges<'a>) -> Result<()>,
    ) -> Result<()> {
        // For the first edges of the right side, the edge of the pattern that each is, if any.
        let mut open = vec![Vec::new()];
        while let Some(shared) = open.pop() {
            meter.spend(8 + pattern.len())?;
            let Some(made) = self.right.get(shared.len()) else {
                self.glued(pattern, &shared).map_or(Ok(()), &mut visit)?;
                continue;
            };
            let fits = |&at: &usize| {
                (pattern[at].0, pattern[at].1.len()) == (made.0, made.1.len())
                    && !shared.contains(&Some(at))
            };
            let choices = (0..pattern.len()).filter(fits).map(Some).chain([None]);
            open.extend(choices.map(|choice| [&shared[..], &[choice]].concat()));
        }
        Ok(())
    }

    /// The left side and the rest of `pattern`, unless nothing is `shared` or a fresh node would
    /// have to be there already.
    fn glued(&self, pattern: &Edges<'a>, shared: &[Option<usize>]) -> Option<Edges<'a>> {
        shared.iter().find(|edge| edge.is_some())?;
        let offset = self.fresh.end;
        let mut class: Vec<usize> = (0..offset + node_count(pattern)).collect();
        for (made, own) in self.right.iter().zip(shared) {
            for (&a, &b) in made.1.iter().zip(own.map_or(&[][..], |at| &pattern[at].1)) {
                let (from, to) = (class[a], class[offset + b]);
                (class.iter_mut().filter(|it| **it == from)).for_each(|it| *it = to);
            }
        }
        let renamed = |(label, nodes): &(&'a str, Vec<usize>), offset: usize| {
            (
                *label,
                Vec::from_iter(nodes.iter().map(|node| class[offset + node])),
            )
        };
        let rest = (0..pattern.len()).filter(|&at| !shared.contains(&Some(at)));
        let before: Edges<'a> = (self.left.iter().map(|edge| renamed(edge, 0)))
            .chain(rest.map(|at| renamed(&pattern[at], offset)))
            .collect();
        let is_new = |node: usize| {
            !class[..node].contains(&class[node])
                && before.iter().all(|edge| !edge.1.contains(&class[node]))
        };
        self.fresh.clone().all(is_new).then_some(before)
    }
}

/// Extends the `images` of nodes so that `edge` goes to `image`, and tells whether it can.
fn bind(
    images: &mut [Option<usize>],
    edge: &(&str, Vec<usize>),
    image: &(&str, Vec<usize>),
) -> bool {
    (edge.0, edge.1.len()) == (image.0, image.1.len())
        && (edge.1.iter().zip(&image.1)).all(|(&node, &to)| *images[node].get_or_insert(to) == to)
}

/// Whether sending the edges of `part` to those of `host` at `positions` respects labels and nodes.
pub(super) fn is_morphism(part: &Edges<'_>, host: &Edges<'_>, positions: &[usize]) -> bool {
    let mut images = vec![None; node_count(part)];
    let fits =
        |(edge, &at): (_, &usize)| host.get(at).is_some_and(|to| bind(&mut images, edge, to));
    part.len() == positions.len() && part.iter().zip(positions).all(fits)
}

/// Whether `part` maps to distinct edges of `host`, which must be sorted.
pub(super) fn is_part(part: &Edges<'_>, host: &Edges<'_>, meter: &Meter) -> Result<bool> {
    let count = |graph: &Edges<'_>, label| graph.iter().filter(|edge| edge.0 == label).count();
    meter.spend(1 + host.len())?;
    if (part.iter()).any(|edge| count(part, edge.0) > count(host, edge.0)) {
        return Ok(false);
    }
    // Of equal edges, only the first that is left is worth a try.
    let is_free = |chosen: &[usize], at: usize| {
        !chosen.contains(&at) && (at == 0 || host[at - 1] != host[at] || chosen.contains(&(at - 1)))
    };
    any_morphism(part, host, meter, is_free, |_| Ok(true))
}

/// Whether `accepts` holds of some morphism, as the images of `part`'s edges, in which each image
/// `is_free` of those that were chosen before it.
pub(super) fn any_morphism(
    part: &Edges<'_>,
    host: &Edges<'_>,
    meter: &Meter,
    is_free: impl Fn(&[usize], usize) -> bool,
    mut accepts: impl FnMut(Vec<usize>) -> Result<bool>,
) -> Result<bool> {
    let mut open = vec![(
        Vec::new(),
        vec![None; part.len()],
        vec![None; node_count(part)],
    )];
    while let Some((chosen, edges, nodes)) = open.pop() {
        meter.spend(part.len() + host.len())?;
        let bound = |&at: &usize| part[at].1.iter().filter(|&&it| nodes[it].is_some()).count();
        let Some(next) = (0..part.len())
            .filter(|&at| edges[at].is_none())
            .max_by_key(bound)
        else {
            if accepts(edges.into_iter().flatten().collect())? {
                return Ok(true);
            }
            continue;
        };
        for at in (0..host.len()).filter(|&at| host[at].0 == part[next].0 && is_free(&chosen, at)) {
            let mut nodes = nodes.clone();
            if bind(&mut nodes, &part[next], &host[at]) {
                let mut edges = edges.clone();
                edges[next] = Some(at);
                meter.push(&mut open, ([&chosen[..], &[at]].concat(), edges, nodes))?;
            }
        }
    }
    meter.free(open);
    Ok(false)
}
