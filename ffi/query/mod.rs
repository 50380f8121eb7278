//! The query language.

use std::mem::MaybeUninit;
use std::sync::Arc;

use crate::explore::Graph;
use crate::ffi::base::boundary::{
    bad_argument, create, offer, placet_str, placet_text, required, within,
};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::graph::{placet_graph, placet_indexes};
use crate::ffi::net::trace::placet_trace;
use crate::ffi::report::{create_report, placet_report};
use crate::query::{Reply, Session, Value};
use crate::report::Report;

/// Runs queries on one graph, and keeps the functions and variables that they define.
pub struct placet_session {
    session: Session<Arc<Graph>>,
    graph: Arc<Graph>,
}

/// The value of an expression, or an element of one.
pub struct placet_value {
    value: Value,
    graph: Arc<Graph>,
}

impl placet_value {
    fn new(value: &Value, graph: &Arc<Graph>) -> Self {
        Self {
            value: value.clone(),
            graph: Arc::clone(graph),
        }
    }
}

/// The value of one expression, and what decided it.
pub struct placet_reply {
    value: placet_value,
    bindings: Vec<(String, placet_value)>,
    path: Option<placet_indexes>,
    witness: Option<placet_trace>,
}

impl placet_reply {
    fn new(reply: &Reply, graph: &Arc<Graph>) -> Self {
        let binding = |(name, value): (&str, _)| (name.to_owned(), placet_value::new(value, graph));
        Self {
            value: placet_value::new(reply.value(), graph),
            bindings: reply.bindings().map(binding).collect(),
            path: reply
                .path()
                .map(|path| placet_indexes::of_edges(path.iter().copied())),
            witness: reply.witness().map(placet_trace::new),
        }
    }
}

/// One reply for each expression of a query, in order.
pub struct placet_replies {
    lent: Vec<placet_reply>,
    replies: Vec<Reply>,
    graph: Arc<Graph>,
}

/// The type of a value. Later versions may add types.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum placet_value_type {
    /// No value: the pointer is null.
    PLACET_VALUE_NONE = 0,
    /// False or true, which `placet_value_integer` gives as 0 or 1.
    PLACET_VALUE_TRUTH = 1,
    /// A whole number that fits an `int64_t`.
    PLACET_VALUE_INTEGER = 2,
    /// Any other finite number, which `placet_value_text` gives exactly.
    PLACET_VALUE_FRACTION = 3,
    /// ω, which is greater than every number.
    PLACET_VALUE_OMEGA = 4,
    /// A state.
    PLACET_VALUE_STATE = 5,
    /// An edge.
    PLACET_VALUE_EDGE = 6,
    /// A place.
    PLACET_VALUE_PLACE = 7,
    /// A transition.
    PLACET_VALUE_TRANSITION = 8,
    /// Values of one type.
    PLACET_VALUE_SET = 9,
}

/// A session in which nothing is defined yet.
#[unsafe(no_mangle)]
pub extern "C" fn placet_session_new(
    graph: Option<&placet_graph>,
    out: Option<&mut MaybeUninit<Box<placet_session>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let graph = Arc::clone(&required(graph)?.0);
        let session = Session::new(Arc::clone(&graph));
        Ok(placet_session { session, graph })
    })
}

/// Runs the statements of `text`. After an error the session can still be used.
#[unsafe(no_mangle)]
pub extern "C" fn placet_session_run(
    session: Option<&mut placet_session>,
    text: placet_str,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_replies>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let own = required(session)?;
        let replies = own.session.run(text.text()?, budget)?;
        let graph = Arc::clone(&own.graph);
        let lent = replies
            .iter()
            .map(|reply| placet_reply::new(reply, &graph))
            .collect();
        Ok(placet_replies {
            lent,
            replies,
            graph,
        })
    })
}

/// Frees the session.
#[unsafe(no_mangle)]
pub extern "C" fn placet_session_free(session: Option<Box<placet_session>>) {
    drop(session);
}

/// The number of replies.
#[unsafe(no_mangle)]
pub extern "C" fn placet_replies_count(replies: Option<&placet_replies>) -> usize {
    replies.map_or(0, |own| own.lent.len())
}

/// Lends one reply, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn placet_replies_get(
    replies: Option<&placet_replies>,
    index: usize,
) -> Option<&placet_reply> {
    replies?.lent.get(index)
}

/// Frees the replies.
#[unsafe(no_mangle)]
pub extern "C" fn placet_replies_free(replies: Option<Box<placet_replies>>) {
    drop(replies);
}

/// Lends the expression's value.
#[unsafe(no_mangle)]
pub extern "C" fn placet_reply_value(reply: Option<&placet_reply>) -> Option<&placet_value> {
    Some(&reply?.value)
}

/// Lends an element for which a `forall` failed, an `exists` succeeded, or a `min` or `max` was
/// reached, outermost first, and stores its variable's name in `name`. NULL after the last.
#[unsafe(no_mangle)]
pub extern "C" fn placet_reply_binding<'a>(
    reply: Option<&'a placet_reply>,
    index: usize,
    name: Option<&mut MaybeUninit<placet_str>>,
) -> Option<&'a placet_value> {
    let (variable, value) = reply?.bindings.get(index)?;
    offer(Some(placet_str::new(variable)), name);
    Some(value)
}

/// Lends the edges of a shortest path to the first state or edge among the bindings, or else to
/// the value. NULL if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn placet_reply_path(reply: Option<&placet_reply>) -> Option<&placet_indexes> {
    reply?.path.as_ref()
}

/// Lends replayed firings for the path, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn placet_reply_witness(reply: Option<&placet_reply>) -> Option<&placet_trace> {
    reply?.witness.as_ref()
}

/// The type of the value.
#[unsafe(no_mangle)]
pub extern "C" fn placet_value_get_type(value: Option<&placet_value>) -> placet_value_type {
    use placet_value_type::*;
    value.map_or(PLACET_VALUE_NONE, |own| match own.value {
        Value::Truth(_) => PLACET_VALUE_TRUTH,
        Value::Integer(_) => PLACET_VALUE_INTEGER,
        Value::Fraction(_) => PLACET_VALUE_FRACTION,
        Value::Omega => PLACET_VALUE_OMEGA,
        Value::State(_) => PLACET_VALUE_STATE,
        Value::Edge(_) => PLACET_VALUE_EDGE,
        Value::Place(_) => PLACET_VALUE_PLACE,
        Value::Transition(_) => PLACET_VALUE_TRANSITION,
        Value::Set(_) => PLACET_VALUE_SET,
    })
}

/// An integer, a truth value as 0 or 1, the number of a state, edge, place or transition, or the
/// size of a set. For other types, 0.
#[unsafe(no_mangle)]
pub extern "C" fn placet_value_integer(value: Option<&placet_value>) -> i64 {
    value.map_or(0, |own| match &own.value {
        Value::Truth(truth) => (*truth).into(),
        Value::Integer(whole) => *whole,
        Value::State(state) => state.index() as i64,
        Value::Edge(index) => *index as i64,
        Value::Place(place) => place.index() as i64,
        Value::Transition(transition) => transition.index() as i64,
        Value::Set(set) => set.len() as i64,
        Value::Fraction(_) | Value::Omega => 0,
    })
}

/// An element of a set, counted in ascending order.
#[unsafe(no_mangle)]
pub extern "C" fn placet_value_element(
    value: Option<&placet_value>,
    index: usize,
    out: Option<&mut MaybeUninit<Box<placet_value>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let own = required(value)?;
        let Value::Set(set) = &own.value else {
            return Err(bad_argument("the value is not a set"));
        };
        let element = set.get(within(index, set.len(), "element")?);
        Ok(placet_value::new(&required(element)?, &own.graph))
    })
}

/// The value as text: `true`, `5/2`, `{#0, #3}`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_value_text(
    value: Option<&placet_value>,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let own = required(value)?;
        Ok(placet_text(own.value.display(&own.graph).to_string()))
    })
}

/// Frees a value that a call returned through `out`, never one that was lent.
#[unsafe(no_mangle)]
pub extern "C" fn placet_value_free(value: Option<Box<placet_value>>) {
    drop(value);
}

/// The replies, as `placet query` prints them.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_replies(
    replies: Option<&placet_replies>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || {
        let (own, budget) = (required(replies)?, placet_budget::or_unlimited(None));
        let mut report = Report::replies(&own.graph);
        for reply in &own.replies {
            report.add_reply(&own.graph, reply, &budget)?;
        }
        Ok(report)
    })
}
