//! The next-state interface: nets behind it, and hosts' models searched through it.

use std::ops::ControlFlow;

use placet::explore::{Explorer, Model, ModelExplorer, NetModel, Order, Outcome, check_model};
use placet::formats::{Format, Reader};
use placet::run::{Budget, Stop};
use placet::timed::TimedExplorer;
use placet::{Error, ErrorKind, Result, TransitionId};
use proptest::prelude::*;

use crate::common::{Naive, any_nets, seeded};
use crate::rings;

type Emit<'a> = &'a mut dyn FnMut(&[u64]) -> ControlFlow<()>;

/// A model that starts from zeros, and in which each group writes its own slot.
struct Host<F> {
    slots: usize,
    reads_all: bool,
    next: F,
}

fn host<F: Fn(usize, &[u64]) -> Result<Vec<Vec<u64>>> + Sync>(slots: usize, next: F) -> Host<F> {
    Host {
        slots,
        reads_all: true,
        next,
    }
}

impl<F: Fn(usize, &[u64]) -> Result<Vec<Vec<u64>>> + Sync> Model for Host<F> {
    fn slot_count(&self) -> usize {
        self.slots
    }

    fn group_count(&self) -> usize {
        self.slots
    }

    fn initial_state(&self) -> Result<Vec<u64>> {
        Ok(vec![0; self.slots])
    }

    fn successors(&self, group: usize, state: &[u64], emit: Emit) -> Result<ControlFlow<()>> {
        Ok((self.next)(group, state)?
            .iter()
            .try_for_each(|next| emit(next)))
    }

    fn reads(&self, group: usize) -> Vec<usize> {
        (0..self.slots)
            .filter(|&slot| self.reads_all || slot == group)
            .collect()
    }

    fn writes(&self, group: usize) -> Vec<usize> {
        vec![group]
    }
}

fn with(state: &[u64], slot: usize, value: u64) -> Vec<u64> {
    [&state[..slot], &[value], &state[slot + 1..]].concat()
}

fn explorers(model: &dyn Model) -> impl Iterator<Item = ModelExplorer<'_>> {
    let each =
        move |order| [1, 3].map(|threads| ModelExplorer::new(model).order(order).threads(threads));
    [Order::BreadthFirst, Order::DepthFirst]
        .into_iter()
        .flat_map(each)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_net_has_the_same_states_behind_the_interface(net in any_nets()) {
        let Some(naive) = Naive::explore(&net, 250) else { return Ok(()) };
        let (model, budget) = (NetModel::new(&net).unwrap(), Budget::new());
        check_model(&model, &budget).unwrap();
        for explorer in explorers(&model) {
            assert_eq!(explorer.count(&budget).unwrap(), Explorer::new(&net).count(&budget).unwrap());
        }
        let mut seen = Vec::new();
        ModelExplorer::new(&model).visit(&budget, |state| {
            let path = state.path().unwrap();
            let steps: Vec<_> = path.groups().iter().copied().map(TransitionId::new).collect();
            assert_eq!(net.replay(&steps).unwrap(), state.slots());
            assert_eq!(path.state(steps.len()), Some(state.slots()));
            seen.push(state.slots().to_vec());
            ControlFlow::Continue(())
        }).unwrap();
        assert_eq!(seen, naive.markings);
    }
}

#[test]
fn values_that_outgrow_their_slots_lose_and_repeat_no_state() {
    // Each slot fills with ones, five bits at a time, and may also go back to zero.
    let model = host(4, |slot, state| {
        Ok(vec![
            with(state, slot, state[slot] << 5 | 31),
            with(state, slot, 0),
        ])
    });
    for explorer in explorers(&model) {
        let mut visits = 0;
        let summary = explorer.visit(&Budget::new(), |state| {
            visits += 1;
            assert!(visits % 500 != 0 || state.path().is_ok());
            ControlFlow::Continue(())
        });
        let summary = summary.unwrap();
        assert_eq!((visits, summary.max_in_place), (14u64.pow(4), u64::MAX));
        assert_eq!(
            (summary.states, summary.edges),
            (visits.into(), (8 * visits).into())
        );
    }
}

#[test]
fn threads_agree_on_a_large_model() {
    let model = NetModel::new(&rings(3, 3, 8)).unwrap();
    for explorer in explorers(&model) {
        assert_eq!(explorer.count(&Budget::new()).unwrap().states, 91_125);
    }
}

#[test]
fn variables_are_slots() {
    let mut builder = crate::common::net("p=1; down: p -> p").to_builder();
    let down = TransitionId::new(0);
    builder.variable("x", 1).array("seen", &[0, 0]);
    builder
        .guard(down, "x > -3")
        .action(down, "x := x - 1; seen[1] := 1");
    let (net, budget) = (builder.build().unwrap(), Budget::new());
    let model = NetModel::new(&net).unwrap();
    let names: Vec<String> = (0..model.slot_count())
        .map(|slot| model.slot_name(slot))
        .collect();
    assert_eq!(names, ["p", "x", "seen[0]", "seen[1]"]);
    check_model(&model, &budget).unwrap();
    let graph = TimedExplorer::new(&net).interpreted_graph(&budget).unwrap();
    assert_eq!(graph.state_count(), 5);
    assert_eq!(ModelExplorer::new(&model).count(&budget).unwrap().states, 5);
}

#[test]
fn a_timed_net_is_refused() {
    let text = include_bytes!("../../examples/nets/protocol.pn");
    let net = Reader::new()
        .format(Format::Pnut)
        .read_bytes(text, &Budget::new());
    assert_eq!(
        NetModel::new(&net.unwrap()).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
}

#[test]
fn an_endless_model_stops_with_its_budget() {
    let model = host(2, |slot, state| {
        Ok(vec![with(state, slot, state[slot] + 1)])
    });
    let limits = [
        (Budget::new().state_limit(9000), Stop::States),
        (Budget::new().memory_limit(400_000), Stop::Memory),
    ];
    for (budget, stop) in limits {
        for explorer in explorers(&model) {
            assert_eq!(
                explorer.count(&budget).unwrap().outcome,
                Outcome::Stopped(stop)
            );
        }
    }
}

#[test]
fn a_hosts_faults_are_errors() {
    let failure = |model: &dyn Model| ModelExplorer::new(model).count(&Budget::new()).unwrap_err();
    let failing = host(1, |_, _| Err(Error::new(ErrorKind::Io, "gone")));
    assert_eq!(failure(&failing).message(), "gone");
    assert_eq!(
        failure(&host(1, |_, _| Ok(vec![vec![1, 2]]))).kind(),
        ErrorKind::Callback
    );
}

#[test]
fn false_dependencies_are_found() {
    let fault = |model: &dyn Model| check_model(model, &Budget::new()).unwrap_err().to_string();
    let writes_another = host(2, |slot, state| Ok(vec![with(state, 1 - slot, 1)]));
    assert!(fault(&writes_another).contains("changes `slot1`"));
    let mut copies = host(2, |slot, state| {
        Ok(vec![with(state, slot, (state[1 - slot] + 1) % 3)])
    });
    check_model(&copies, &Budget::new()).unwrap();
    copies.reads_all = false;
    assert!(fault(&copies).contains("though it reads the same"));
}
