//! Strongly connected components, liveness and home states.

use std::mem::MaybeUninit;

use crate::explore::Components;
use crate::ffi::base::boundary::{create, produce, required, within};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::graph::{placet_graph, placet_indexes};
use crate::ffi::logic::answer::placet_verdict;
use crate::{Error, ErrorKind, TransitionId};

/// The classes of states that can reach each other, numbered so that no edge leads to a higher one.
pub struct placet_components {
    components: Components,
    graph: placet_graph,
}

/// Finds the strongly connected components of a graph.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_components(
    graph: Option<&placet_graph>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_components>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let graph = placet_graph(required(graph)?.0.clone());
        let components = graph.0.components(budget)?;
        Ok(placet_components { components, graph })
    })
}

fn cannot_tell() -> Error {
    Error::new(
        ErrorKind::Unsupported,
        "this graph is not the whole behaviour of the net",
    )
}

/// The transitions that never fire. A partial graph gives an error.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_dead_transitions(
    graph: Option<&placet_graph>,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let dead = required(graph)?
            .0
            .dead_transitions()
            .ok_or_else(cannot_tell)?;
        Ok(placet_indexes(
            dead.into_iter().map(TransitionId::index).collect(),
        ))
    })
}

/// The number of components.
#[unsafe(no_mangle)]
pub extern "C" fn placet_components_count(components: Option<&placet_components>) -> usize {
    components.map_or(0, |own| own.components.count())
}

/// The component that holds a state.
#[unsafe(no_mangle)]
pub extern "C" fn placet_components_of(
    components: Option<&placet_components>,
    state: usize,
    out: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        let own = required(components)?;
        Ok(own.components.of(own.graph.state(state)?))
    })
}

/// The states of a component.
#[unsafe(no_mangle)]
pub extern "C" fn placet_components_states(
    components: Option<&placet_components>,
    component: usize,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let all = &required(components)?.components;
        let states = all.states(within(component, all.count(), "component")?);
        Ok(placet_indexes::of_states(states.iter().copied()))
    })
}

/// The components that no run leaves.
#[unsafe(no_mangle)]
pub extern "C" fn placet_components_terminal(
    components: Option<&placet_components>,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_indexes(
            required(components)?.components.terminal().collect(),
        ))
    })
}

/// The states that can be reached from every state. A graph that is partial or has ω gives an error.
#[unsafe(no_mangle)]
pub extern "C" fn placet_components_home_states(
    components: Option<&placet_components>,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let home = required(components)?
            .components
            .home_states()
            .ok_or_else(cannot_tell)?;
        Ok(placet_indexes::of_states(home.iter().copied()))
    })
}

/// Whether the transition can fire again from every reachable marking.
#[unsafe(no_mangle)]
pub extern "C" fn placet_components_is_live(
    components: Option<&placet_components>,
    transition: usize,
) -> placet_verdict {
    let own = components.filter(|own| transition < own.graph.0.net().transition_count());
    own.and_then(|own| {
        own.components
            .is_live(TransitionId::new(transition))
            .to_bool()
    })
    .into()
}

/// Frees the components.
#[unsafe(no_mangle)]
pub extern "C" fn placet_components_free(components: Option<Box<placet_components>>) {
    drop(components);
}
