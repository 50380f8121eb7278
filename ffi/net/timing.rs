//! Times, frequencies, variables, guards and actions: in a builder, a net and a state graph.

use std::mem::MaybeUninit;

use crate::explore::{Edge, Graph};
use crate::ffi::base::boundary::{
    bad_argument, create, guard, offer, placet_str, placet_text, produce, required, slice,
    slice_mut, within,
};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::graph::placet_graph;
use crate::ffi::net::builder::placet_builder;
use crate::ffi::net::{marking_length, placet_net};
use crate::{Error, ErrorKind, Fraction, Result};

/// Stores a number in `value` and its fraction, or NULL, in `exact`. Either may be null.
pub(crate) fn store_number(
    (number, fraction): (f64, Option<&Fraction>),
    value: Option<&mut MaybeUninit<f64>>,
    exact: Option<&mut MaybeUninit<Option<Box<placet_text>>>>,
) -> Result<()> {
    offer(Some(number), value);
    if let Some(exact) = exact {
        exact.write(fraction.map(|fraction| placet_text(fraction.to_string()).into()));
    }
    Ok(())
}

pub(crate) fn exactly(fraction: &Fraction) -> (f64, Option<&Fraction>) {
    (fraction.to_f64(), Some(fraction))
}

/// Sets a transition's enabling time, firing time and frequency from text such as "1 sec", "106.7"
/// (milliseconds) or "1/3". An empty text takes the default: 0, 0 and 1. A mistake in this call or
/// the next four is reported by `placet_builder_build`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_set_times(
    builder: Option<&mut placet_builder>,
    transition: usize,
    enabling: placet_str,
    firing: placet_str,
    frequency: placet_str,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(builder)?;
        own.builder.times(
            own.transition(transition)?,
            enabling.text()?,
            firing.text()?,
            frequency.text()?,
        );
        Ok(())
    })
}

/// Declares an integer variable, for the guards and actions that are set after it.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_add_variable(
    builder: Option<&mut placet_builder>,
    name: placet_str,
    initial: i64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(builder)?.builder.variable(name.text()?, initial);
        Ok(())
    })
}

/// Declares an array of `len` integer variables.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_builder_add_array(
    builder: Option<&mut placet_builder>,
    name: placet_str,
    initial: *const i64,
    len: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller passes `len` values.
        let initial = unsafe { slice(initial, len) }?;
        required(builder)?.builder.array(name.text()?, initial);
        Ok(())
    })
}

/// Lets the transition fire only while `condition`, such as "count < 3", holds.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_set_guard(
    builder: Option<&mut placet_builder>,
    transition: usize,
    condition: placet_str,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(builder)?;
        own.builder
            .guard(own.transition(transition)?, condition.text()?);
        Ok(())
    })
}

/// Runs `statements`, such as "count := count + 1", when the transition starts.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_set_action(
    builder: Option<&mut placet_builder>,
    transition: usize,
    statements: placet_str,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(builder)?;
        own.builder
            .action(own.transition(transition)?, statements.text()?);
        Ok(())
    })
}

/// A transition's enabling time, in milliseconds.
pub const PLACET_TIMING_ENABLING: u32 = 0;
/// A transition's firing time, in milliseconds.
pub const PLACET_TIMING_FIRING: u32 = 1;
/// A transition's frequency.
pub const PLACET_TIMING_FREQUENCY: u32 = 2;

/// One of a transition's `PLACET_TIMING_*`. Here and wherever a number comes as `value` and
/// `exact`, either may be NULL, and `exact` gets a fraction such as "21/64" that is yours to free.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_timing(
    net: Option<&placet_net>,
    transition: usize,
    part: u32,
    value: Option<&mut MaybeUninit<f64>>,
    exact: Option<&mut MaybeUninit<Option<Box<placet_text>>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(net)?;
        let id = own.transition(transition)?;
        let number = match part {
            PLACET_TIMING_ENABLING => own.0.enabling_time(id),
            PLACET_TIMING_FIRING => own.0.firing_time(id),
            PLACET_TIMING_FREQUENCY => own.0.frequency(id),
            _ => return Err(bad_argument(format!("there is no timing part {part}"))),
        };
        store_number(exactly(number), value, exact)
    })
}

/// A variable or an array of a net.
#[repr(C)]
pub struct placet_variable {
    /// Its name, which the net lends.
    pub name: placet_str,
    /// Its first position among the values of all variables.
    pub offset: usize,
    /// How many values it has.
    pub len: usize,
    /// Whether it takes an index.
    pub is_array: bool,
}

/// The number of variables, with an array counted once.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_variable_count(net: Option<&placet_net>) -> usize {
    net.map_or(0, |own| own.0.variables().len())
}

/// The variable at a position.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_variable(
    net: Option<&placet_net>,
    index: usize,
    out: Option<&mut MaybeUninit<placet_variable>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        let variables = required(net)?.0.variables();
        let variable = &variables[within(index, variables.len(), "variable")?];
        let (name, slots) = (placet_str::new(variable.name()), variable.slots());
        Ok(placet_variable {
            name,
            offset: slots.start,
            len: slots.len(),
            is_array: variable.is_array(),
        })
    })
}

/// The number of values that all variables hold together.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_value_count(net: Option<&placet_net>) -> usize {
    net.map_or(0, |own| own.0.initial_values().len())
}

/// Lends the values that runs start from.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_initial_values(net: Option<&placet_net>) -> *const i64 {
    net.map_or(std::ptr::null(), |own| own.0.initial_values().as_ptr())
}

/// The transition's guard, which is empty if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_guard(
    net: Option<&placet_net>,
    transition: usize,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let own = required(net)?;
        Ok(placet_text(
            own.0.guard(own.transition(transition)?).unwrap_or_default(),
        ))
    })
}

/// The transition's action, which is empty if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_action(
    net: Option<&placet_net>,
    transition: usize,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let own = required(net)?;
        Ok(placet_text(
            own.0
                .action(own.transition(transition)?)
                .unwrap_or_default(),
        ))
    })
}

/// Fires the transition if its guard holds, and runs its action. A failure changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_net_fire_with(
    net: Option<&placet_net>,
    transition: usize,
    marking: *mut u64,
    len: usize,
    values: *mut i64,
    value_count: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(net)?;
        marking_length(&own.0, len)?;
        // SAFETY: the caller passes two separate arrays of these lengths.
        let (marking, values) =
            unsafe { (slice_mut(marking, len)?, slice_mut(values, value_count)?) };
        own.0
            .fire_with(own.transition(transition)?, marking, values)
    })
}

/// The milliseconds that pass along an edge of a timed graph.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_delay(
    graph: Option<&placet_graph>,
    edge: usize,
    value: Option<&mut MaybeUninit<f64>>,
    exact: Option<&mut MaybeUninit<Option<Box<placet_text>>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        store_number(exactly(&of_edge(graph, edge, Graph::delay)?), value, exact)
    })
}

/// The probability that an edge of a timed graph is taken from its source.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_probability(
    graph: Option<&placet_graph>,
    edge: usize,
    value: Option<&mut MaybeUninit<f64>>,
    exact: Option<&mut MaybeUninit<Option<Box<placet_text>>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        store_number(
            exactly(&of_edge(graph, edge, Graph::probability)?),
            value,
            exact,
        )
    })
}

fn of_edge(
    graph: Option<&placet_graph>,
    edge: usize,
    read: fn(&Graph, Edge) -> Option<Fraction>,
) -> Result<Fraction> {
    let graph = &required(graph)?.0;
    let edge = graph.edge(within(edge, graph.edge_count(), "edge")?);
    read(graph, edge).ok_or_else(|| bad_argument("the graph is not timed"))
}

/// Stores the `len` values of the variables in a state of a timed or interpreted graph.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_graph_values(
    graph: Option<&placet_graph>,
    state: usize,
    values: *mut i64,
    len: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(graph)?;
        let found = own.0.values(own.state(state)?);
        if found.len() != len {
            return Err(bad_argument(format!(
                "the state has {} values, not {len}",
                found.len()
            )));
        }
        // SAFETY: the caller has room for `len` values.
        unsafe { slice_mut(values, len) }?.copy_from_slice(&found);
        Ok(())
    })
}

/// The milliseconds until a transition is ready in a state of a timed graph. It is an error of
/// status `PLACET_ERROR_NOT_ENABLED` if it is not enabled there.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_clock(
    graph: Option<&placet_graph>,
    state: usize,
    transition: usize,
    value: Option<&mut MaybeUninit<f64>>,
    exact: Option<&mut MaybeUninit<Option<Box<placet_text>>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(graph)?;
        within(transition, own.0.net().transition_count(), "transition")?;
        let clock = own
            .0
            .clocks(own.state(state)?)
            .into_iter()
            .find(|(id, _)| id.index() == transition);
        let disabled = || {
            Error::new(
                ErrorKind::NotEnabled,
                "the transition has no clock in this state",
            )
        };
        store_number(exactly(&clock.ok_or_else(disabled)?.1), value, exact)
    })
}

/// The number of groups of firings in progress in a state. A group's firings end together.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_firings_count(graph: Option<&placet_graph>, state: usize) -> usize {
    graph
        .and_then(|own| Some(own.0.firings(own.state(state).ok()?).len()))
        .unwrap_or(0)
}

/// A group of firings in progress, the soonest first: its transition, how many there are, and the
/// milliseconds until they end. Any output may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_firings(
    graph: Option<&placet_graph>,
    state: usize,
    index: usize,
    transition: Option<&mut MaybeUninit<usize>>,
    count: Option<&mut MaybeUninit<u64>>,
    value: Option<&mut MaybeUninit<f64>>,
    exact: Option<&mut MaybeUninit<Option<Box<placet_text>>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(graph)?;
        let groups = own.0.firings(own.state(state)?);
        let group = &groups[within(index, groups.len(), "group of firings")?];
        offer(Some(group.transition.index()), transition);
        offer(Some(group.count), count);
        store_number(exactly(&group.remaining), value, exact)
    })
}
