//! Random nets and observations against the naive searches.

use placet::diagnosis::{Diagnoser, Diagnosis, Status};
use placet::logic::Verdict;
use placet::net::{Net, NetBuilder};
use placet::run::Budget;
use placet::{PlaceId, TransitionId};
use proptest::prelude::*;

use crate::common::{Naive, any_nets, plain_nets, process_nets, seeded};
use crate::naive::{check_runs, fault_sets, is_diagnosable, label, labels, statuses};

/// Up to four safe state machines, which now and then move together.
fn machines() -> impl Strategy<Value = Net> {
    let meeting = prop::option::weighted(0.1, (1..4usize, 0..3usize));
    let steps = prop::collection::vec((0..3usize, meeting), 4..20);
    (1..5usize, steps).prop_map(|(count, steps)| {
        let mut builder = NetBuilder::new();
        for place in 0..3 * count {
            builder.place(&format!("p{place}"), (place % 3 == 0).into());
        }
        for (index, (to, meeting)) in steps.into_iter().enumerate() {
            let transition = builder.transition(&format!("t{index}"));
            let (own, from) = (index % count, index / count % 3);
            let other = meeting.map(|(offset, state)| ((own + offset) % count, state));
            for (machine, from) in other
                .filter(|it| it.0 != own)
                .into_iter()
                .chain([(own, from)])
            {
                builder.input(PlaceId::new(3 * machine + from), transition, 1);
                builder.output(
                    transition,
                    PlaceId::new(3 * machine + (from + 1 + to / 2) % 3),
                    1,
                );
            }
        }
        builder.build().unwrap()
    })
}

/// The nets with some transitions silent and some sharing a label, and up to three faults.
fn plants(nets: impl Strategy<Value = Net>) -> impl Strategy<Value = (Net, Vec<TransitionId>)> {
    let roles = prop::collection::vec(0..12u8, 20);
    (nets, roles, prop::collection::vec(0..64usize, 1..4)).prop_map(|(net, roles, picks)| {
        let mut builder = net.to_builder();
        for (transition, role) in net.transitions().zip(roles) {
            match role {
                0..4 => builder.silent(transition),
                4..7 => builder.transition_label(transition, ["a", "b"][usize::from(role % 2)]),
                _ => &mut builder,
            };
        }
        let faults = picks
            .iter()
            .filter_map(|pick| pick.checked_rem(net.transition_count()));
        (
            builder.build().unwrap(),
            faults.map(TransitionId::new).collect(),
        )
    })
}

/// What sensors see of a random run, in the order of arrival. Some labels come late, or not at all.
fn observe(net: &Net, walk: &[(usize, usize, u8)], sensors: usize) -> Vec<(usize, String)> {
    let (mut marking, mut seen) = (net.initial_marking().to_vec(), Vec::new());
    for &(pick, sensor, luck) in walk {
        let enabled = Vec::from_iter(net.enabled(&marking));
        let Some(step) = pick.checked_rem(enabled.len()).map(|pick| enabled[pick]) else {
            break;
        };
        net.fire(step, &mut marking).unwrap();
        if let Some(label) = label(net, step).filter(|_| luck > 0) {
            let position = seen.len().saturating_sub(if luck < 4 { 2 } else { 0 });
            seen.insert(position, (sensor % sensors, label.to_owned()));
        }
    }
    seen
}

fn walks(length: usize) -> impl Strategy<Value = Vec<(usize, usize, u8)>> {
    prop::collection::vec((0..64usize, 0..60usize, 0..40u8), length / 2..length)
}

fn found(diagnosis: &Diagnosis) -> Vec<Status> {
    diagnosis
        .faults()
        .iter()
        .map(|finding| finding.status().clone())
        .collect()
}

fn check(diagnoser: &Diagnoser, sequences: &[Vec<String>], diagnosis: &Diagnosis, limit: usize) {
    let (net, faults) = (diagnoser.net(), diagnoser.faults());
    check_runs(net, sequences, diagnosis);
    if let Some(sets) = fault_sets(net, faults, sequences, limit) {
        assert_eq!(diagnosis.explained(), &Verdict::from(!sets.is_empty()));
        assert_eq!(found(diagnosis), statuses(&sets, faults.len()));
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_monitor_agrees_after_each_label(
        (net, faults) in plants(prop_oneof![any_nets(), process_nets(), machines(), machines()]),
        walk in walks(10),
        sensors in 1..4usize,
        ranked in prop::option::weighted(0.15, 0..64usize),
    ) {
        let mut builder = net.to_builder();
        if let Some(high) = ranked.and_then(|pick| pick.checked_rem(net.transition_count())) {
            builder.priority(TransitionId::new(high), 1);
        }
        let net = builder.build().unwrap();
        let diagnoser = Diagnoser::new(&net, &faults).unwrap();
        let (mut monitor, mut sequences) = (diagnoser.monitor(), vec![Vec::new(); sensors]);
        for (sensor, label) in observe(&net, &walk, sensors) {
            monitor.observe_at(sensor, &label);
            sequences[sensor].push(label);
            let Some(sets) = fault_sets(&net, diagnoser.faults(), &sequences, 1500) else { break };
            // A call that is cut short is never wrong, and does no harm to the next.
            let hurried = monitor.diagnosis(&Budget::new().state_limit(2)).unwrap();
            for (status, expected) in found(&hurried).iter().zip(statuses(&sets, diagnoser.faults().len())) {
                prop_assert!(matches!(status, Status::Unknown(_)) || *status == expected);
            }
            check(&diagnoser, &sequences, &monitor.explain(&Budget::new()).unwrap(), 1500);
        }
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    /// Many of these have too many orders for the search, and so are unfolded.
    #[test]
    fn long_observations_of_several_sensors_agree((net, faults) in plants(machines()), walk in walks(36), sensors in 2..5usize) {
        let mut sequences = vec![Vec::new(); sensors];
        observe(&net, &walk, sensors).into_iter().for_each(|(sensor, label)| sequences[sensor].push(label));
        let diagnoser = Diagnoser::new(&net, &faults).unwrap();
        if fault_sets(&net, &[], &sequences, 2500).is_some() {
            check(&diagnoser, &sequences, &diagnoser.diagnose_sensors(&sequences, &Budget::new()).unwrap(), 6000);
        }
    }

    #[test]
    fn endless_silent_runs_are_decided_in_plain_nets((net, faults) in plants(plain_nets()), walk in walks(6)) {
        let sequence = [Vec::from_iter(observe(&net, &walk, 1).into_iter().map(|seen| seen.1))];
        let diagnoser = Diagnoser::new(&net, &faults).unwrap();
        let diagnosis = diagnoser.diagnose(&sequence[0], &Budget::new()).unwrap();
        prop_assert!(found(&diagnosis).iter().all(|status| !matches!(status, Status::Unknown(_))));
        check(&diagnoser, &sequence, &diagnosis, 500);
    }
}

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn diagnosability_agrees((net, faults) in plants(prop_oneof![any_nets(), process_nets(), machines()])) {
        let Some(space) = Naive::explore(&net, 30) else { return Ok(()) };
        for result in Diagnoser::new(&net, &faults).unwrap().diagnosability(&Budget::new()).unwrap() {
            let expected = is_diagnosable(&net, &space, result.fault());
            prop_assert_eq!(result.verdict(), &Verdict::from(expected));
            prop_assert_eq!(result.with_fault().is_none(), expected);
            let Some(runs) = result.with_fault().zip(result.without_fault()) else { continue };
            let [faulty, sound] = [runs.0, runs.1].map(|run| {
                let (stem, cycle) = run.steps().split_at(run.loop_start().unwrap());
                assert_eq!(net.replay(stem).unwrap(), net.replay(run.steps()).unwrap());
                (labels(&net, stem), labels(&net, cycle))
            });
            prop_assert!(faulty == sound && !sound.1.is_empty());
            prop_assert!(runs.0.steps().contains(&result.fault()) && !runs.1.steps().contains(&result.fault()));
        }
    }
}
