//! Queries on a graph.

use std::sync::Arc;

use placet::backward::Allowance;
use placet::query::{self, Reply, Value};
use placet::run::{Budget, Stop};
use placet::{Error, ErrorKind, Result, explore};
use pyo3::prelude::*;

use crate::call::{Limits, run};
use crate::graph::{Edge, Graph, edge};
use crate::names::{self, Steps};

/// A range such as `1..10^15` costs nothing until it becomes a Python set.
const MOST_ELEMENTS: usize = 1 << 24;
const ELEMENT_BYTES: usize = 192;
const MOST_SHOWN: usize = 20;

/// Those that Python could not tell apart are dictionaries, with their type as the key.
#[derive(IntoPyObject)]
enum Plain {
    #[pyo3(transparent)]
    Truth(bool),
    #[pyo3(transparent)]
    Integer(i64),
    #[pyo3(transparent)]
    Omega(f64),
    #[pyo3(transparent)]
    Name(String),
    #[pyo3(transparent)]
    Set(Vec<Plain>),
    Fraction {
        fraction: String,
    },
    State {
        state: usize,
    },
    Edge {
        edge: Edge,
    },
}

/// The expression, its value, the bindings, the witness, and all that as text.
type Replied = (String, Plain, Vec<(String, Plain)>, Option<Steps>, String);

/// The elements of one reply so far, and the memory that they may take.
struct Room(usize, Allowance);

impl Room {
    fn take(&mut self, elements: usize) -> Result<()> {
        self.0 = self.0.saturating_add(elements);
        self.1.fit(self.0.saturating_mul(ELEMENT_BYTES))?;
        if self.0 > MOST_ELEMENTS {
            let message =
                format!("a reply has at most {MOST_ELEMENTS} elements; ask for its `size`");
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        Ok(())
    }
}

fn plain(graph: &explore::Graph, value: &Value, room: &mut Room) -> Result<Plain> {
    Ok(match value {
        Value::Truth(truth) => Plain::Truth(*truth),
        Value::Integer(integer) => Plain::Integer(*integer),
        Value::Omega => Plain::Omega(f64::INFINITY),
        Value::Fraction(fraction) => Plain::Fraction {
            fraction: fraction.to_string(),
        },
        Value::State(state) => Plain::State {
            state: state.index(),
        },
        Value::Edge(index) => Plain::Edge {
            edge: edge(graph, graph.edge(*index)),
        },
        Value::Place(place) => Plain::Name(graph.net().place_name(*place).to_owned()),
        Value::Transition(id) => Plain::Name(graph.net().transition_name(*id).to_owned()),
        Value::Set(set) => {
            room.take(set.len())?;
            let mut elements = Vec::new();
            (elements.try_reserve_exact(set.len())).map_err(|_| Stop::Memory)?;
            for element in set.iter() {
                elements.push(plain(graph, &element, room)?);
            }
            Plain::Set(elements)
        }
        other => Plain::Name(other.display(graph).to_string()),
    })
}

fn replied(graph: &explore::Graph, reply: &Reply, budget: &Budget) -> Result<Replied> {
    let mut room = Room(0, Allowance::new(budget));
    let value = plain(graph, reply.value(), &mut room)?;
    let bindings = reply
        .bindings()
        .map(|(name, bound)| Ok((name.to_owned(), plain(graph, bound, &mut room)?)));
    Ok((
        reply.text().to_owned(),
        value,
        bindings.collect::<Result<_>>()?,
        reply
            .witness()
            .map(|trace| names::steps(graph.net(), trace)),
        reply.describe(graph, MOST_SHOWN, budget)?,
    ))
}

#[pyclass(module = "placet._native")]
pub(crate) struct Session(query::Session<Arc<explore::Graph>>);

#[pymethods]
impl Session {
    #[new]
    fn new(graph: &Graph) -> Self {
        Self(query::Session::new(Arc::clone(&graph.0)))
    }

    fn run(&mut self, text: &str, limits: &Limits<'_>) -> PyResult<Vec<Replied>> {
        run(limits, |call| {
            let replies = self.0.run(text, call)?;
            call.map("replies", &replies, |reply| {
                replied(self.0.graph(), reply, call)
            })
        })
    }
}
