//! The runs of a merged process, as clauses and as a graph of what must come first.
//!
//! A run produces and consumes each condition at most once, and uses the conditions of a place in
//! the order of their depths, with no gap.

use super::encoder::Encoder;
use crate::base::{Meter, Stop};
use crate::engines::unfold::merged::{Cause, Nodes};
use crate::engines::unfold::{ConditionId, EventId};
use crate::net::Lists;
use crate::solve::{FALSE, Literal, Sat, TRUE};

/// By condition, the events other than cut-offs that have an arc to it.
pub(in crate::engines::unfold) struct Users {
    producers: Lists<EventId>,
    consumers: Lists<EventId>,
    pub(crate) readers: Lists<EventId>,
}

impl Users {
    pub(crate) fn of(nodes: &Nodes, meter: &Meter) -> Result<Self, Stop> {
        let by_condition = |arcs: fn(&Nodes, EventId) -> &[ConditionId]| {
            let keyed = |event| arcs(nodes, event).iter().map(move |to| (to.index(), event));
            Lists::counted(nodes.condition_count(), nodes.kept().flat_map(keyed), meter)
        };
        Ok(Self {
            producers: by_condition(Nodes::postset)?,
            consumers: by_condition(Nodes::preset)?,
            readers: by_condition(Nodes::context)?,
        })
    }

    /// For each node, those that come before it if both occur. After the events, each condition
    /// has three nodes: the moments at which it is made, is last read, and leaves its place empty.
    pub(super) fn precedence(&self, nodes: &Nodes, meter: &Meter) -> Result<Lists<u32>, Stop> {
        let first = nodes.events().len();
        let moment = |which: usize| move |of: ConditionId| (first + 3 * of.index() + which) as u32;
        let number = |event: &EventId| event.index() as u32;
        let mut graph = Lists::default();
        for event in nodes.events() {
            meter.spend(8)?;
            let inputs = nodes.preset(event);
            let read = inputs.iter().copied();
            let read = read.filter(|input| !self.readers[input.index()].is_empty());
            let outputs = nodes.postset(event).iter();
            let vacated = outputs.filter_map(|&output| nodes.shallower(output));
            let earlier = (nodes.needs(event).iter().copied().map(moment(0)))
                .chain(read.map(moment(1)))
                .chain(vacated.filter(|old| !inputs.contains(old)).map(moment(2)));
            graph.try_push(earlier.filter(|_| !nodes.is_cutoff(event)), meter)?;
        }
        for condition in 0..nodes.condition_count() {
            for users in [&self.producers, &self.readers, &self.consumers] {
                graph.try_push(users[condition].iter().map(number), meter)?;
            }
        }
        Ok(graph)
    }
}

impl Encoder {
    pub(super) fn of_merged(nodes: &Nodes, users: &Users, meter: &Meter) -> Result<Self, Stop> {
        let mut sat = Sat::new();
        let mut occurs = meter.filled(nodes.events().len(), FALSE)?;
        for event in nodes.kept() {
            occurs[event.index()] = sat.fresh()?;
        }
        let literals =
            |events: &[EventId]| Vec::from_iter(events.iter().map(|e| occurs[e.index()]));
        let (mut tokens, mut places, mut chain) = (Lists::default(), Vec::new(), Vec::new());
        for place in nodes.net.places() {
            let marked = sat.fresh()?;
            let mut vacated = TRUE;
            chain.clear();
            for &condition in nodes.tokens(place.index() as u32) {
                let index = condition.index();
                let produced = match nodes.is_initial(condition) {
                    true => TRUE,
                    false => sat.at_most_one(literals(&users.producers[index]), meter)?,
                };
                let consumed = sat.at_most_one(literals(&users.consumers[index]), meter)?;
                for used in literals(&users.readers[index])
                    .into_iter()
                    .chain([consumed])
                {
                    sat.add(&[-used, produced], meter)?;
                }
                sat.add(&[-produced, vacated], meter)?;
                sat.add(&[-marked, -vacated, produced], meter)?;
                sat.add(&[-produced, consumed, marked], meter)?;
                chain.push([produced, consumed]);
                vacated = consumed;
            }
            sat.add(&[-marked, -vacated], meter)?;
            tokens.try_push_slice(&chain, meter)?;
            meter.push(&mut places, [Some(-marked), Some(marked)])?;
        }
        let invariants = nodes.invariants(meter)?;
        let marked =
            |set: &[u32]| Vec::from_iter(set.iter().filter_map(|&place| places[place as usize][1]));
        for set in &invariants.exclusive {
            sat.at_most_one(marked(set), meter)?;
        }
        for set in &invariants.occupied {
            sat.add(&marked(set), meter)?;
        }
        Ok(Self {
            net: nodes.original.clone(),
            sat,
            occurs,
            tokens,
            places,
        })
    }

    /// Lets an event take a condition only from the producers that it had in the prefix. The prefix
    /// needs no other run, and refuting those can cost the solver a hundred times more.
    pub(super) fn require_causes(&mut self, causes: &[Cause], meter: &Meter) -> Result<(), Stop> {
        for same in causes.chunk_by(|one, other| (one.event, one.need) == (other.event, other.need))
        {
            let mut clause = vec![-self.occurs(same[0].event)];
            clause.extend(same.iter().map(|cause| self.occurs(cause.producer)));
            self.sat.add(&clause, meter)?;
        }
        Ok(())
    }

    /// In a merged process, whether the run ends with a token in the place.
    pub(crate) fn marked(&self, place: u32) -> Literal {
        self.places[place as usize][1].unwrap_or(FALSE)
    }

    /// In a merged process, whether the place has had at least `depth` tokens.
    pub(crate) fn reaches(&self, place: u32, depth: u32) -> Literal {
        let Some(index) = (depth as usize).checked_sub(1) else {
            return TRUE;
        };
        let token = self.tokens[place as usize].get(index);
        token.map_or(FALSE, |&[produced, _]| produced)
    }

    /// In a merged process, whether a condition that the clauses know is consumed.
    pub(crate) fn consumed(&self, of: ConditionId, nodes: &Nodes) -> Literal {
        self.tokens[nodes.place(of) as usize][nodes.depth(of) as usize - 1][1]
    }
}
