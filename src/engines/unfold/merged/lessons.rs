//! Why a history is needless, in a form that rules out many others too.
//!
//! Runs are ordered by how many tokens each place has had, lexicographically. That order is
//! well-founded, and adding the same firings to two runs keeps it. A history is needless if a
//! smaller run reaches its marking, since then no least run to any marking contains it.

use foldhash::HashSet;

use super::Nodes;
use crate::base::{Meter, Stop};
use crate::engines::unfold::sat::{Session, Users};
use crate::engines::unfold::{ConditionId, EventId};
use crate::solve::{FALSE, Literal, TRUE};

/// Where a run ends. Both lists are by place.
#[derive(Clone)]
pub(super) struct Ending {
    pub(super) marked: Vec<bool>,
    /// The tokens that it has had.
    pub(super) depths: Vec<u32>,
}

impl Ending {
    pub(super) fn of(events: &[EventId], nodes: &Nodes) -> Self {
        let initial = nodes.net.initial_marking().iter();
        let mut ending = Self {
            marked: initial.clone().map(|&tokens| tokens > 0).collect(),
            depths: initial.map(|&tokens| tokens as u32).collect(),
        };
        for &event in events {
            ending.fire(nodes.rule(event), nodes);
        }
        ending
    }

    pub(super) fn fire(&mut self, rule: u32, nodes: &Nodes) {
        for &place in nodes.rules.inputs(rule) {
            self.marked[place as usize] = false;
        }
        for &place in nodes.rules.outputs(rule) {
            self.marked[place as usize] = true;
            self.depths[place as usize] += 1;
        }
    }

    /// The literals that say that a run ends in the same marking.
    pub(super) fn marking<'a>(&'a self, session: &'a Session) -> impl Iterator<Item = Literal> {
        let literal = |(place, &marked): (u32, &bool)| match marked {
            true => session.encoder.marked(place),
            false => -session.encoder.marked(place),
        };
        (0..).zip(&self.marked).map(literal)
    }
}

/// Makes `guard` imply that the run's depths come before `bounds`, or equal them if `tie` holds.
/// It gives the variables that this took.
pub(super) fn require_below(
    session: &mut Session,
    mut guard: Literal,
    bounds: impl Iterator<Item = Option<u32>>,
    tie: Literal,
    meter: &Meter,
) -> Result<Vec<Literal>, Stop> {
    let (encoder, mut variables) = (&mut session.encoder, vec![guard]);
    let mut last = tie;
    for (place, bound) in (0..).zip(bounds) {
        // No depth is within a bound below zero.
        let reaches = bound.map_or(FALSE, |depth| encoder.reaches(place, depth));
        let passes = bound.map_or(TRUE, |depth| encoder.reaches(place, depth + 1));
        encoder.sat.add(&[-guard, -passes], meter)?;
        if reaches == FALSE {
            last = TRUE;
            break;
        }
        if reaches != TRUE {
            let still_equal = encoder.sat.fresh()?;
            encoder.sat.add(&[-guard, -reaches, still_equal], meter)?;
            variables.push(still_equal);
            guard = still_equal;
        }
    }
    encoder.sat.add(&[-guard, last], meter)?;
    Ok(variables)
}

/// What a smaller run to the marking of a history, whose last event is of `rule`, has shown.
pub(super) struct Lesson {
    pub(super) rule: u32,
    /// The marking before `rule` fires, and the depths of the smaller run.
    best: Ending,
    /// The history's events after those that it shares with the smaller run. Any run that ends with
    /// them has the same shortcut, if it leaves tokens in the `shortcut_needs`.
    detour: Vec<EventId>,
    shortcut_needs: Vec<u32>,
}

impl Lesson {
    pub(super) fn new(
        rule: u32,
        runs: [&[EventId]; 2],
        nodes: &Nodes,
        session: &Session,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let shared = common_start(runs, session, meter)?;
        let [detour, shortcut] = runs
            .map(|run| Vec::from_iter(run.iter().copied().filter(|event| !shared.contains(event))));
        let used = detour.iter().flat_map(|&event| nodes.needs(event));
        let made = shortcut.iter().flat_map(|&event| nodes.postset(event));
        let at_hand: HashSet<&ConditionId> = used.chain(made).collect();
        let needs = shortcut.iter().flat_map(|&event| nodes.needs(event));
        let lacking = needs.filter(|need| !at_hand.contains(need));
        let shortcut_needs = Vec::from_iter(lacking.map(|&need| nodes.place(need)));
        meter.charge(
            128 + 5 * nodes.net.place_count() + 4 * (detour.len() + shortcut_needs.len()),
        )?;
        let [history, smaller] = runs.map(|run| Ending::of(run, nodes));
        Ok(Self {
            rule,
            best: Ending {
                marked: history.marked,
                depths: smaller.depths,
            },
            detour,
            shortcut_needs,
        })
    }

    /// Forbids the needless histories, if `chosen` says that the rule fires after the run.
    pub(super) fn teach(
        &self,
        chosen: Literal,
        nodes: &Nodes,
        users: &Users,
        session: &mut Session,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let encoder = &session.encoder;
        let detour = HashSet::from_iter(self.detour.iter().copied());
        let taken: HashSet<_> = (self.detour.iter())
            .flat_map(|&event| nodes.preset(event))
            .collect();
        let mut clause = vec![-chosen];
        clause.extend((self.shortcut_needs.iter()).map(|&place| -encoder.marked(place)));
        for &event in &self.detour {
            clause.push(-encoder.occurs(event));
            // The run ends with the detour unless some other event has to follow it.
            let outputs = nodes.postset(event).iter();
            let left = outputs.clone().chain(nodes.context(event));
            let left = left.filter(|condition| !taken.contains(condition));
            clause.extend(left.map(|&condition| encoder.consumed(condition, nodes)));
            let readers = outputs.flat_map(|output| &users.readers[output.index()]);
            let others = readers.filter(|reader| !detour.contains(reader));
            clause.extend(others.map(|&reader| encoder.occurs(reader)));
        }
        session.encoder.sat.add(&clause, meter)?;

        let is_same = session.encoder.sat.fresh()?;
        let mut clause = vec![-chosen, is_same];
        clause.extend(self.best.marking(session).map(|literal| -literal));
        session.encoder.sat.add(&clause, meter)?;
        let outputs = nodes.rules.outputs(self.rule);
        let bounds = (0..)
            .zip(&self.best.depths)
            .map(|(place, depth)| depth.checked_sub(outputs.binary_search(&place).is_ok().into()));
        require_below(session, is_same, bounds, TRUE, meter).map(drop)
    }
}

/// The most events with which both runs can begin.
fn common_start(
    runs: [&[EventId]; 2],
    session: &Session,
    meter: &Meter,
) -> Result<HashSet<EventId>, Stop> {
    let members = runs.map(|run| HashSet::from_iter(run.iter().copied()));
    let mut shared = &members[0] & &members[1];
    loop {
        let before = shared.len();
        for (run, members) in runs.iter().zip(&members) {
            meter.spend(8 * run.len())?;
            for event in *run {
                let moments = session.precedence[event.index()].iter();
                let earlier = moments.flat_map(|&moment| &session.precedence[moment as usize]);
                let mut earlier = earlier.map(|&event| EventId::new(event as usize));
                if earlier.any(|other| members.contains(&other) && !shared.contains(&other)) {
                    shared.remove(event);
                }
            }
        }
        if shared.len() == before {
            return Ok(shared);
        }
    }
}
