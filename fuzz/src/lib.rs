//! What the fuzz targets share. Any input may be refused, but none may panic, hang or exhaust memory.

use std::sync::LazyLock;
use std::time::Duration;

use placet::explore::{Explorer, Graph};
use placet::formats::{Format, Reader, Writer};
use placet::net::{Aspect, Net};
use placet::run::Budget;
use placet::{ErrorKind, Result};

/// The net that formulas, properties and queries speak of.
pub static NET: LazyLock<Net> = LazyLock::new(|| {
    let text = "pl p (2)  tr t p -> q  tr u q -> p  tr v q*2 -> r größe";
    Reader::new()
        .read_bytes(text.as_bytes(), &budget())
        .unwrap()
});

/// The state graph of [`NET`].
pub static GRAPH: LazyLock<Graph> =
    LazyLock::new(|| Explorer::new(&NET).graph(&budget()).unwrap().0);

/// Far inside the fuzzer's own limits, so that overrunning those is a fault.
pub fn budget() -> Budget {
    Budget::new()
        .time_limit(Duration::from_millis(200))
        .memory_limit(64 << 20)
}

/// The value, if there is one. An error must not be a failed self-check, and must fit its excerpt.
pub fn accepted<T>(outcome: Result<T>) -> Option<T> {
    outcome
        .inspect_err(|error| {
            assert_ne!(error.kind(), ErrorKind::Internal, "{error}");
            assert!(
                error
                    .location()
                    .is_none_or(|at| at.excerpt().get(at.span()).is_some())
            );
        })
        .ok()
}

/// Reads a net, and requires every format that takes it to give back the same arcs, tokens and delays.
pub fn read_net(format: Format, data: &[u8]) {
    let reader = match data.len() % 2 {
        0 => Reader::new(),
        _ => Reader::new()
            .ignore(Aspect::Time)
            .ignore(Aspect::Guards)
            .ignore(Aspect::Priorities),
    };
    let Some(net) = accepted(reader.format(format).read_bytes(data, &budget())) else {
        return;
    };
    let other = Format::ALL[data.len() / 2 % Format::ALL.len()];
    let mut text = Vec::new();
    if accepted(Writer::new(other).write_to(&net, &mut text, &budget())).is_none() {
        return;
    }
    let copy = match Reader::new().format(other).read_bytes(&text, &budget()) {
        Err(error) if matches!(error.kind(), ErrorKind::Stopped(_)) => return,
        copy => copy.unwrap(),
    };
    assert_eq!(copy.initial_marking(), net.initial_marking());
    assert!(copy.final_markings().eq(net.final_markings()));
    assert_eq!(copy.transition_count(), net.transition_count());
    for transition in net.transitions() {
        assert_eq!(copy.inputs(transition), net.inputs(transition));
        assert_eq!(copy.outputs(transition), net.outputs(transition));
        assert_eq!(copy.priority(transition), net.priority(transition));
        assert_eq!(copy.delay(transition), net.delay(transition));
    }
}
