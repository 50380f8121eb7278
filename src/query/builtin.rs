//! The constants and functions that every query knows.

use dashu_ratio::RBig;

use super::context::Direction::{Backward, Forward};
use super::context::{Context, Kept};
use super::value::Type;
use super::{Set, Value};
use crate::graph::{Edge, Graph, StateId};
use crate::net::ArcKind;
use crate::{Error, Fraction, Result};

type Run = fn(&mut Context<'_>, &[Value]) -> Result<Value>;

/// `None` stands for any of several types.
#[derive(Debug)]
pub(super) struct Builtin {
    names: &'static [&'static str],
    pub(super) parameters: &'static [Option<Type>],
    pub(super) result: Option<Type>,
    pub(super) run: Run,
}

impl Builtin {
    /// The built-ins of this name, which differ in their number of parameters. With `@` before it
    /// a name cannot be hidden by one of the net's.
    pub(super) fn named(name: &str) -> impl Iterator<Item = &'static Self> {
        let name = name.strip_prefix('@').unwrap_or(name);
        BUILTINS
            .iter()
            .filter(move |builtin| builtin.names.contains(&name))
    }
}

const ANY: Option<Type> = None;
const TRUTH: Option<Type> = Some(Type::Truth);
const NUMBER: Option<Type> = Some(Type::Number);
const STATE: Option<Type> = Some(Type::State);
const EDGE: Option<Type> = Some(Type::Edge);
const TRANSITION: Option<Type> = Some(Type::Transition);
const SET: Option<Type> = Some(Type::Set);

/// One row for each built-in: its names, its parameters, its result, and what it does.
macro_rules! table {
    ($($($name:literal)|+ ($($parameter:ident),*) -> $result:ident = $run:expr;)*) => {
        &[$(Builtin { names: &[$($name),+], parameters: &[$($parameter),*], result: $result, run: $run }),*]
    };
}

static BUILTINS: &[Builtin] = table! {
    "S" | "states" () -> SET = |cx, _| all(Type::State, cx.graph.state_count());
    "E" | "edges" () -> SET = |cx, _| all(Type::Edge, cx.graph.edge_count());
    "P" | "places" () -> SET = |cx, _| all(Type::Place, cx.graph.net().place_count());
    "T" | "transitions" () -> SET = |cx, _| all(Type::Transition, cx.graph.net().transition_count());
    "deadlocks" () -> SET = |cx, _| cx.kept(Kept::Deadlocks);
    "components" () -> SET = |cx, _| cx.kept(Kept::Components);
    "terminal" () -> SET = |cx, _| cx.kept(Kept::Terminal);
    "home" () -> SET = |cx, _| cx.kept(Kept::Home);
    "initial" () -> STATE = |cx, _| Ok(Value::State(cx.graph.initial()));
    "omega" | "ω" () -> NUMBER = |_, _| Ok(Value::Omega);

    "state" (NUMBER) -> STATE = |cx, given| state(cx.graph, &given[0]);
    "number" (STATE) -> NUMBER = |_, given| Ok(Value::count(given[0].state()?.index()));
    "succ" (STATE) -> SET = |cx, given| cx.states(cx.neighbours(given[0].state()?, Forward)?.iter().copied());
    "pred" (STATE) -> SET = |cx, given| cx.states(cx.neighbours(given[0].state()?, Backward)?.iter().copied());
    "nsucc" (STATE) -> NUMBER = |cx, given| cx.count_neighbours(given[0].state()?, Forward);
    "npred" (STATE) -> NUMBER = |cx, given| cx.count_neighbours(given[0].state()?, Backward);
    "outgoing" (STATE) -> SET = |cx, given| edges(cx, cx.graph.successors(given[0].state()?));
    "incoming" (STATE) -> SET = |cx, given| incoming(cx, given[0].state()?);
    "reachable" (STATE) -> SET = |cx, given| cx.closure(given[0].state()?, Forward);
    "reaching" (STATE) -> SET = |cx, given| cx.closure(given[0].state()?, Backward);
    "component" (STATE) -> SET = |cx, given| component(cx, given[0].state()?);
    "depth" (STATE) -> NUMBER = |cx, given| cx.depth(given[0].state()?);
    "distance" (STATE, STATE) -> NUMBER = |cx, given| cx.distance(given[0].state()?, given[1].state()?);
    "expanded" (STATE) -> TRUTH = |cx, given| Ok(Value::Truth(cx.graph.is_expanded(given[0].state()?)));

    "tokens" (STATE) -> NUMBER = |cx, given| cx.apply(&all(Type::Place, cx.graph.net().place_count())?, given[0].state()?);
    "tokens" (ANY, STATE) -> NUMBER = |cx, given| cx.apply(&given[0], given[1].state()?)?.numeric().cloned();
    "marked" (STATE) -> SET = |cx, given| marked(cx, given[0].state()?);
    "enabled" (STATE) -> SET = |cx, given| enabled(cx, given[0].state()?);
    "enabled" (ANY, STATE) -> TRUTH = |cx, given| cx.apply(&given[0], given[1].state()?)?.truth().map(Value::Truth);
    "live" (TRANSITION) -> TRUTH = |cx, given| live(cx, &given[0]);
    "inputs" (TRANSITION) -> SET = |cx, given| arcs(cx, &given[0], ArcKind::Input);
    "outputs" (TRANSITION) -> SET = |cx, given| arcs(cx, &given[0], ArcKind::Output);

    "source" | "src" (EDGE) -> STATE = |cx, given| Ok(Value::State(edge(cx, &given[0])?.source));
    "target" | "dest" (EDGE) -> STATE = |cx, given| Ok(Value::State(edge(cx, &given[0])?.target));
    "transition" | "trans" (EDGE) -> TRANSITION = |cx, given| transition(edge(cx, &given[0])?);
    "fires" (EDGE) -> SET = |cx, given| cx.set(edge(cx, &given[0])?.transition.map(Value::Transition));
    "delay" (EDGE) -> NUMBER = |cx, given| timed(cx.graph.delay(edge(cx, &given[0])?));
    "probability" | "prob" (EDGE) -> NUMBER = |cx, given| timed(cx.graph.probability(edge(cx, &given[0])?));
    "clock" (TRANSITION, STATE) -> NUMBER = clock;
    "firing" (TRANSITION, STATE) -> NUMBER = firing;

    "size" | "card" (SET) -> NUMBER = |_, given| Ok(Value::count(given[0].set()?.len()));
    "empty" (SET) -> TRUTH = |_, given| Ok(Value::Truth(given[0].set()?.is_empty()));
    "min" | "pick" (SET) -> ANY = |_, given| element(&given[0].set()?, |_| 0);
    "max" (SET) -> ANY = |_, given| element(&given[0].set()?, |len| len.saturating_sub(1));
    "min" (NUMBER, NUMBER) -> NUMBER = |_, given| Ok(given[0].numeric()?.min(given[1].numeric()?).clone());
    "max" (NUMBER, NUMBER) -> NUMBER = |_, given| Ok(given[0].numeric()?.max(given[1].numeric()?).clone());
    "abs" (NUMBER) -> NUMBER = |_, given| unless_omega(&given[0], |number| number.clone().max(-number));
    "floor" (NUMBER) -> NUMBER = |_, given| unless_omega(&given[0], |number| number.floor().into());
};

fn all(of: Type, len: usize) -> Result<Value> {
    Ok(Value::Set(Set::range(of, 0, len)))
}

pub(super) fn state(graph: &Graph, number: &Value) -> Result<Value> {
    let (number, states) = (number.integer()?, graph.state_count());
    match usize::try_from(number) {
        Ok(index) if index < states => Ok(Value::State(StateId::new(index))),
        _ => Err(Error::invalid(format!(
            "there is no state {number}; the last is {}",
            states - 1
        ))),
    }
}

fn edge(context: &Context, edge: &Value) -> Result<Edge> {
    Ok(context.graph.edge(edge.edge()?))
}

fn edges(context: &Context, edges: impl Iterator<Item = Edge>) -> Result<Value> {
    context.set(edges.map(|edge| Value::Edge(edge.index)))
}

fn incoming(context: &Context, state: StateId) -> Result<Value> {
    context.graph.index_predecessors(context.meter)?;
    edges(context, context.graph.predecessors(state))
}

fn component(context: &mut Context, state: StateId) -> Result<Value> {
    let number = context.components()?.of(state);
    context.kept(Kept::Component(number))
}

fn marked(context: &Context, state: StateId) -> Result<Value> {
    let marked = context.graph.marked_places(state);
    context.set(marked.map(|(place, _)| Value::Place(place)))
}

fn enabled(context: &Context, state: StateId) -> Result<Value> {
    let graph = context.graph;
    if graph.is_expanded(state) {
        let fired = graph.successors(state).filter_map(|edge| edge.transition);
        return context.set(fired.map(Value::Transition));
    }
    let transitions = graph.net().transitions();
    context.meter.spend(transitions.len())?;
    context.set(
        transitions
            .filter(|&transition| graph.enables(state, &[transition]))
            .map(Value::Transition),
    )
}

fn live(context: &mut Context, transition: &Value) -> Result<Value> {
    let verdict = context.components()?.is_live(transition.transition()?);
    Ok(Value::Truth(verdict.to_bool() != Some(false)))
}

fn arcs(context: &Context, transition: &Value, kind: ArcKind) -> Result<Value> {
    let arcs = context.graph.net().arcs(transition.transition()?, kind);
    context.set(arcs.iter().map(|arc| Value::Place(arc.place)))
}

fn transition(edge: Edge) -> Result<Value> {
    let none = || Error::invalid("only time passes along this edge; `fires(e)` is then empty");
    edge.transition.map(Value::Transition).ok_or_else(none)
}

fn timed(amount: Option<Fraction>) -> Result<Value> {
    Value::number(
        amount
            .ok_or_else(|| Error::invalid("this needs a timed graph"))?
            .0,
    )
}

fn clock(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let (transition, state) = (arguments[0].transition()?, arguments[1].state()?);
    let graph = context.graph;
    match graph
        .clocks(state)
        .into_iter()
        .find(|clock| clock.0 == transition)
    {
        None if graph.timed_details().is_some() => Ok(Value::Omega),
        clock => timed(clock.map(|(_, remaining)| remaining)),
    }
}

fn firing(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let (transition, state) = (arguments[0].transition()?, arguments[1].state()?);
    let groups = context
        .graph
        .firings(state)
        .into_iter()
        .filter(|group| group.transition == transition);
    let count: u128 = groups.map(|group| u128::from(group.count)).sum();
    timed(
        context
            .graph
            .timed_details()
            .map(|_| Fraction(count.into())),
    )
}

fn element(set: &Set, position: fn(usize) -> usize) -> Result<Value> {
    set.get(position(set.len()))
        .ok_or_else(|| Error::invalid("the set is empty"))
}

fn unless_omega(number: &Value, change: fn(RBig) -> RBig) -> Result<Value> {
    number
        .numeric()?
        .finite()
        .map_or(Ok(Value::Omega), |finite| Value::number(change(finite)))
}
