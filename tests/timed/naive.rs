//! The timed rules, word for word and with no thought of speed.

use placet::PlaceId;
use placet::TransitionId;
use placet::explore::{Graph, StateId};
use placet::net::{ArcKind, Net};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct State {
    pub(crate) marking: Vec<u64>,
    x: i64,
    clocks: Vec<Option<f64>>,
    firings: Vec<(f64, TransitionId)>,
}

/// What starts, the delay, the probability and the state after.
pub(crate) type Edge = (Option<TransitionId>, f64, f64, State);

fn weight(net: &Net, id: TransitionId, kind: ArcKind, place: PlaceId) -> Option<u64> {
    net.arcs(id, kind)
        .iter()
        .find(|arc| arc.place == place)
        .map(|arc| arc.weight)
}

/// Whether starting `first` can change whether `second` is enabled, or what it does.
fn disturbs(net: &Net, first: TransitionId, second: TransitionId) -> bool {
    use ArcKind::{Inhibitor, Input, Output, Read, Reset};
    let through = |place| {
        let has = |id, kinds: &[ArcKind]| {
            kinds
                .iter()
                .any(|&kind| weight(net, id, kind, place).is_some())
        };
        has(first, &[Input, Reset]) && has(second, &[Input, Reset, Read, Inhibitor])
            || net.capacity(place).is_some()
                && has(first, &[Input, Reset, Output])
                && has(second, &[Output])
    };
    net.places().any(through)
        || net.action(first).is_some() && net.action(second).or(net.guard(second)).is_some()
}

/// By transition, the first member of its conflict set.
pub(crate) fn conflict_sets(net: &Net) -> Vec<usize> {
    let mut sets: Vec<usize> = (0..net.transition_count()).collect();
    for first in net.transitions() {
        for second in net
            .transitions()
            .filter(|&second| disturbs(net, first, second))
        {
            let pair = [sets[first.index()], sets[second.index()]];
            sets.iter_mut()
                .filter(|set| pair.contains(set))
                .for_each(|set| *set = pair[0].min(pair[1]));
        }
    }
    sets
}

impl State {
    pub(crate) fn initial(net: &Net) -> Self {
        let (marking, clocks) = (
            net.initial_marking().to_vec(),
            vec![None; net.transition_count()],
        );
        Self {
            marking,
            x: 0,
            clocks,
            firings: Vec::new(),
        }
        .with_clocks_set(net)
    }

    pub(crate) fn of(graph: &Graph, state: StateId) -> Self {
        let mut clocks = vec![None; graph.net().transition_count()];
        graph
            .clocks(state)
            .into_iter()
            .for_each(|(id, clock)| clocks[id.index()] = Some(clock.to_f64()));
        let groups = graph.firings(state).into_iter();
        let firings = groups.flat_map(|group| {
            vec![(group.remaining.to_f64(), group.transition); group.count as usize]
        });
        Self {
            marking: graph.marking(state),
            x: graph.values(state)[0],
            clocks,
            firings: firings.collect(),
        }
        .sorted()
    }

    fn sorted(mut self) -> Self {
        self.firings
            .sort_by(|left, right| left.partial_cmp(right).unwrap());
        self
    }

    fn take(&mut self, net: &Net, id: TransitionId) {
        net.inputs(id)
            .iter()
            .for_each(|arc| self.marking[arc.place.index()] -= arc.weight);
        net.arcs(id, ArcKind::Reset)
            .iter()
            .for_each(|arc| self.marking[arc.place.index()] = 0);
        self.firings.push((net.firing_time(id).to_f64(), id));
    }

    fn is_enabled(&self, net: &Net, id: TransitionId) -> bool {
        let covered = |kind, wanted| {
            net.arcs(id, kind)
                .iter()
                .all(|arc| (self.marking[arc.place.index()] >= arc.weight) == wanted)
        };
        let guard_holds = net.guard(id).is_none() || self.x != 1;
        if !(covered(ArcKind::Input, true)
            && covered(ArcKind::Read, true)
            && covered(ArcKind::Inhibitor, false)
            && guard_holds)
        {
            return false;
        }
        let mut after = self.clone();
        after.take(net, id);
        net.outputs(id).iter().all(|arc| {
            let coming: u64 = after
                .firings
                .iter()
                .filter_map(|firing| weight(net, firing.1, ArcKind::Output, arc.place))
                .sum();
            net.capacity(arc.place)
                .is_none_or(|capacity| after.marking[arc.place.index()] + coming <= capacity)
        })
    }

    fn with_clocks_set(mut self, net: &Net) -> Self {
        for id in net.transitions() {
            let running = self.clocks[id.index()].unwrap_or(net.enabling_time(id).to_f64());
            self.clocks[id.index()] = self.is_enabled(net, id).then_some(running);
        }
        self.sorted()
    }

    pub(crate) fn edges(&self, net: &Net, sets: &[usize]) -> Vec<Edge> {
        let ready = net
            .transitions()
            .filter(|id| self.clocks[id.index()] == Some(0.0));
        let Some(first) = ready.clone().map(|id| sets[id.index()]).min() else {
            return self.wait(net).into_iter().collect();
        };
        let ready: Vec<_> = ready.filter(|id| sets[id.index()] == first).collect();
        let total: f64 = ready.iter().map(|&id| net.frequency(id).to_f64()).sum();
        let start = |&id: &TransitionId| {
            let mut next = self.clone();
            next.take(net, id);
            next.clocks[id.index()] = None;
            next.x = (self.x + i64::from(net.action(id).is_some())) % 3;
            let probability = if total == 0.0 {
                1.0 / ready.len() as f64
            } else {
                net.frequency(id).to_f64() / total
            };
            (Some(id), 0.0, probability, next.with_clocks_set(net))
        };
        ready
            .iter()
            .map(start)
            .filter(|edge| edge.2 > 0.0)
            .collect()
    }

    fn wait(&self, net: &Net) -> Option<Edge> {
        let remaining = self
            .clocks
            .iter()
            .flatten()
            .chain(self.firings.iter().map(|firing| &firing.0));
        let (delay, mut next) = (remaining.copied().reduce(f64::min)?, self.clone());
        next.clocks
            .iter_mut()
            .flatten()
            .for_each(|clock| *clock -= delay);
        next.firings.iter_mut().for_each(|firing| firing.0 -= delay);
        for (_, id) in next.firings.extract_if(.., |firing| firing.0 == 0.0) {
            net.outputs(id)
                .iter()
                .for_each(|arc| next.marking[arc.place.index()] += arc.weight);
        }
        Some((None, delay, 1.0, next.with_clocks_set(net)))
    }
}

/// Throughputs and mean tokens from the uncompressed graph, by squaring its lazy chain until it
/// stands still. `None` if some recurrent class takes no time.
pub(crate) fn long_run(graph: &Graph) -> Option<(Vec<f64>, Vec<f64>)> {
    let (net, size) = (graph.net(), graph.state_count());
    let mut limit = vec![vec![0.0; size]; size];
    let mut delays = vec![1.0; size];
    for edge in graph.edges() {
        limit[edge.source.index()][edge.target.index()] += graph.probability(edge)?.to_f64();
        delays[edge.source.index()] = graph.delay(edge)?.to_f64();
    }
    (0..size).for_each(|state| limit[state][state] += 1.0);
    for _ in 0..30 {
        let squared = |row: &Vec<f64>| {
            let entries: Vec<f64> = (0..size)
                .map(|to| (0..size).map(|via| row[via] * limit[via][to]).sum())
                .collect();
            let total: f64 = entries.iter().sum();
            entries.into_iter().map(|entry| entry / total).collect()
        };
        limit = limit.iter().map(squared).collect();
    }
    let (mut throughputs, mut tokens) = (
        vec![0.0; net.transition_count()],
        vec![0.0; net.place_count()],
    );
    for state in graph
        .states()
        .filter(|state| limit[0][state.index()] > 1e-14)
    {
        let period: f64 = limit[state.index()]
            .iter()
            .zip(&delays)
            .map(|(share, delay)| share * delay)
            .sum();
        let rate = Some(limit[0][state.index()] / period).filter(|_| period > 1e-14)?;
        for place in net.places() {
            tokens[place.index()] +=
                rate * delays[state.index()] * graph.tokens(state, place) as f64;
        }
        for edge in graph.successors(state) {
            let probability = graph.probability(edge)?.to_f64();
            edge.transition
                .inspect(|id| throughputs[id.index()] += rate * probability);
        }
    }
    Some((throughputs, tokens))
}
