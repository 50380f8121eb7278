//! Diagnosis and diagnosability straight from their definitions.

use std::collections::{BTreeSet, HashSet};

use placet::TransitionId;
use placet::diagnosis::{Diagnosis, Status};
use placet::net::{Net, Trace};

use crate::common::Naive;

pub(crate) fn label(net: &Net, transition: TransitionId) -> Option<&str> {
    let name = net.transition_name(transition);
    (!net.is_silent(transition)).then(|| net.transition_label(transition).unwrap_or(name))
}

pub(crate) fn labels<'a>(net: &'a Net, steps: &[TransitionId]) -> Vec<&'a str> {
    steps.iter().filter_map(|&step| label(net, step)).collect()
}

/// How much each sensor can have shown after one more label.
fn after(shown: &[usize], label: &str, sequences: &[Vec<String>]) -> Vec<Vec<usize>> {
    let fits = |&sensor: &usize| {
        sequences[sensor]
            .get(shown[sensor])
            .is_some_and(|next| next == label)
    };
    let advance = |sensor: usize| {
        let mut next = shown.to_vec();
        next[sensor] += 1;
        next
    };
    (0..shown.len()).filter(fits).map(advance).collect()
}

/// The sets of faults that explanations fire, unless there are more than `limit` states.
pub(crate) fn fault_sets(
    net: &Net,
    faults: &[TransitionId],
    sequences: &[Vec<String>],
    limit: usize,
) -> Option<BTreeSet<Vec<bool>>> {
    let start = (
        net.initial_marking().to_vec(),
        vec![0; sequences.len()],
        vec![false; faults.len()],
    );
    let (mut seen, mut open) = (HashSet::from([start.clone()]), vec![start]);
    let mut sets = BTreeSet::new();
    while let Some((marking, shown, fired)) = open.pop() {
        if shown.iter().copied().eq(sequences.iter().map(Vec::len)) {
            sets.insert(fired.clone());
        }
        for step in net.enabled(&marking) {
            let mut next = marking.clone();
            net.fire(step, &mut next).unwrap();
            let fired = Vec::from_iter(
                faults
                    .iter()
                    .zip(&fired)
                    .map(|(&fault, &was)| was || fault == step),
            );
            for shown in label(net, step)
                .map_or(vec![shown.clone()], |label| after(&shown, label, sequences))
            {
                let state = (next.clone(), shown, fired.clone());
                open.extend(seen.insert(state.clone()).then_some(state));
            }
        }
        if seen.len() > limit {
            return None;
        }
    }
    Some(sets)
}

pub(crate) fn statuses(sets: &BTreeSet<Vec<bool>>, faults: usize) -> Vec<Status> {
    let status = |fault| match sets.iter().filter(|set: &&Vec<bool>| set[fault]).count() {
        0 => Status::Impossible,
        count if count == sets.len() => Status::Certain,
        _ => Status::Possible,
    };
    (0..faults).map(status).collect()
}

/// Each run explains the observation, and there is one for each thing that a status claims.
pub(crate) fn check_runs(net: &Net, sequences: &[Vec<String>], diagnosis: &Diagnosis) {
    let explains = |run: &Trace| {
        net.replay(run.steps()).unwrap();
        let mut ways = BTreeSet::from([vec![0; sequences.len()]]);
        for label in labels(net, run.steps()) {
            ways = ways
                .iter()
                .flat_map(|shown| after(shown, label, sequences))
                .collect();
        }
        ways.contains(&Vec::from_iter(sequences.iter().map(Vec::len)))
    };
    let is_explained = diagnosis.explained().to_bool() == Some(true);
    assert_eq!(
        diagnosis.explanation().map(explains),
        is_explained.then_some(true)
    );
    for finding in diagnosis.faults() {
        let runs = [finding.without_fault(), finding.with_fault()];
        for (run, fires) in runs.into_iter().zip([false, true]) {
            assert!(
                run.is_none_or(
                    |run| explains(run) && run.steps().contains(&finding.fault()) == fires
                )
            );
        }
        let expected = match finding.status() {
            Status::Certain => [false, true],
            Status::Possible => [true, true],
            Status::Impossible => [is_explained, false],
            Status::Unknown(_) => continue,
        };
        assert_eq!(runs.map(|run| run.is_some()), expected);
    }
}

/// Whether no pair of runs, the first with the fault, gets to a cycle that shows a label.
pub(crate) fn is_diagnosable(net: &Net, space: &Naive, fault: TransitionId) -> bool {
    type Pair = (usize, usize, bool);
    let moves = |(one, other, fired): Pair| {
        let mut next = Vec::new();
        let sound = || {
            space.successors[other]
                .iter()
                .filter(|edge| edge.0 != fault)
        };
        for &(step, to) in &space.successors[one] {
            let (fired, shown) = (fired || step == fault, label(net, step));
            let partners = sound().filter(|edge| shown.is_some() && label(net, edge.0) == shown);
            next.extend(partners.map(|edge| ((to, edge.1, fired), true)));
            next.extend(shown.is_none().then_some(((to, other, fired), false)));
        }
        let silent = sound().filter(|edge| net.is_silent(edge.0));
        next.extend(silent.map(|edge| ((one, edge.1, fired), false)));
        next
    };
    let reach = |start: Pair| {
        let (mut seen, mut open) = (HashSet::from([start]), vec![start]);
        while let Some(pair) = open.pop() {
            open.extend(
                moves(pair)
                    .into_iter()
                    .map(|edge| edge.0)
                    .filter(|&to| seen.insert(to)),
            );
        }
        seen
    };
    let is_on_cycle = |&pair: &Pair| {
        moves(pair)
            .iter()
            .any(|&(to, shows)| shows && reach(to).contains(&pair))
    };
    !reach((0, 0, false))
        .iter()
        .filter(|pair| pair.2)
        .any(is_on_cycle)
}
