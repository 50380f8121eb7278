//! Finding the nodes at the ends of arcs: many at a time, and as late as the end of the file.

use std::ops::Range;

use super::arcs::Role;
use super::draft::{Draft, Node};
use crate::base::Meter;
use crate::formats::reader::{charge, charge_arc};
use crate::formats::xml::Element;
use crate::net::ArcKind;
use crate::{Error, Result};

/// Arcs whose ends are looked up together, so that their cache misses overlap.
const BATCH: usize = 256;

#[derive(Clone)]
struct OpenArc {
    id_lengths: [u32; 2],
    role: Role,
    weight: u64,
    span: Range<usize>,
}

/// Arcs that know their ends by id only.
#[derive(Default)]
pub(super) struct OpenArcs {
    ids: String,
    arcs: Vec<OpenArc>,
}

impl OpenArcs {
    fn push(&mut self, arc: OpenArc, ids: [&str; 2], meter: &Meter) -> Result<()> {
        self.ids.extend(ids);
        Ok(meter.push(&mut self.arcs, arc)?)
    }

    /// The source and the target of each arc in turn.
    fn ids(&self) -> impl Iterator<Item = &str> {
        let lengths = self.arcs.iter().flat_map(|arc| arc.id_lengths);
        lengths.scan(self.ids.as_str(), |rest, length| {
            let (id, after) = rest.split_at(length as usize);
            *rest = after;
            Some(id)
        })
    }
}

impl Draft<'_> {
    /// Adds the arc between the nodes with these `ids`, the source first.
    pub(super) fn add_arc(
        &mut self,
        element: Element<'_>,
        ids: [&str; 2],
        role: Role,
        weight: u64,
    ) -> Result<()> {
        charge_arc(self.meter)?;
        if let Some(colours) = &mut self.colours {
            return colours.keep_arc(element, ids, role, weight, self.meter);
        }
        // A tag is far shorter than 4 GiB.
        let arc = OpenArc {
            id_lengths: ids.map(|id| id.len() as u32),
            role,
            weight,
            span: element.span(),
        };
        // What an inhibitor means depends on the dialect, which a later element can reveal.
        if role == Role::Fixed(ArcKind::Inhibitor) {
            return self.postpone(arc, ids);
        }
        self.new_arcs.push(arc, ids, self.meter)?;
        if self.new_arcs.arcs.len() < BATCH {
            return Ok(());
        }
        self.join_new_arcs()
    }

    fn postpone(&mut self, arc: OpenArc, ids: [&str; 2]) -> Result<()> {
        charge(ids[0].len() + ids[1].len(), self.meter)?;
        self.late_arcs.push(arc, ids, self.meter)
    }

    fn join_new_arcs(&mut self) -> Result<()> {
        let mut batch = std::mem::take(&mut self.new_arcs);
        self.join(&batch, |draft, arc, ids| draft.postpone(arc.clone(), ids))?;
        batch.ids.clear();
        batch.arcs.clear();
        self.new_arcs = batch;
        Ok(())
    }

    /// Joins the arcs that are left, once all nodes and references are known.
    pub(super) fn close_arcs(&mut self) -> Result<()> {
        self.join_new_arcs()?;
        let late = std::mem::take(&mut self.late_arcs);
        self.join(&late, |draft, arc, ids| {
            let missing = |id| {
                Error::invalid(format!("the arc names `{id}`, but no node has that id"))
                    .at_offset(arc.span.clone())
            };
            let [source, target] = ids.map(|id| draft.node(id).ok_or_else(|| missing(id)));
            draft.connect(source?, target?, arc)
        })
    }

    /// Adds the arcs whose ends are places and transitions read so far, and passes on the others.
    fn join(
        &mut self,
        open: &OpenArcs,
        mut otherwise: impl FnMut(&mut Self, &OpenArc, [&str; 2]) -> Result<()>,
    ) -> Result<()> {
        let mut all_ids = open.ids();
        for arcs in open.arcs.chunks(BATCH) {
            self.meter.spend(4 * arcs.len())?;
            let ids: Vec<_> = all_ids.by_ref().take(2 * arcs.len()).collect();
            let nodes = self.nodes(&ids);
            for ((arc, &ids), nodes) in arcs.iter().zip(ids.as_chunks().0).zip(nodes.as_chunks().0)
            {
                match *nodes {
                    [Some(source), Some(target)] => self.connect(source, target, arc)?,
                    _ => otherwise(self, arc, ids)?,
                }
            }
        }
        Ok(())
    }

    fn nodes(&self, ids: &[&str]) -> Vec<Option<Node>> {
        let places = self.builder.find_places(ids);
        let others: Vec<_> = ids
            .iter()
            .zip(&places)
            .filter(|(_, place)| place.is_none())
            .map(|(&id, _)| id)
            .collect();
        let mut transitions = self.builder.find_transitions(&others).into_iter();
        let node = |place: &Option<_>| {
            place
                .map(Node::Place)
                .or_else(|| transitions.next()?.map(Node::Transition))
        };
        places.iter().map(node).collect()
    }

    fn connect(&mut self, source: Node, target: Node, arc: &OpenArc) -> Result<()> {
        let alike = |nodes| {
            Err(Error::invalid(format!("the arc joins two {nodes}")).at_offset(arc.span.clone()))
        };
        let (place, transition, flow) = match (source, target) {
            (Node::Place(place), Node::Transition(transition)) => {
                (place, transition, ArcKind::Input)
            }
            (Node::Transition(transition), Node::Place(place)) => {
                (place, transition, ArcKind::Output)
            }
            (Node::Place(_), _) => return alike("places"),
            (Node::Transition(_), _) => return alike("transitions"),
        };
        let (tests_for_zero, weight) = (self.is_pipe_5(), arc.weight);
        if arc.role == Role::Fixed(ArcKind::Inhibitor)
            && weight == 0
            && self.has_token_classes
            && !tests_for_zero
        {
            let message =
                "a PIPE inhibitor of weight 0 could mean no arc, or one that always blocks";
            return Err(Error::unsupported(message).at_offset(arc.span.clone()));
        }
        let builder = &mut self.builder;
        match arc.role {
            Role::Flow => builder.arc(flow, place, transition, weight),
            Role::BothWays => builder
                .input(place, transition, weight)
                .output(transition, place, weight),
            Role::Fixed(ArcKind::Inhibitor) if tests_for_zero => {
                builder.inhibitor(place, transition, 1)
            }
            Role::Fixed(kind) => builder.arc(kind, place, transition, weight),
            Role::Stopwatch => builder,
        };
        Ok(())
    }
}
