//! Queries on a graph.

use std::sync::Arc;

use placet::query::{self, Reply, Value};
use placet::report::{check_room_to_list, reply_text};
use placet::{Error, ErrorKind, Result, explore};
use pyo3::prelude::*;

use crate::call::{Limits, run};
use crate::graph::{Edge, Graph, edge};
use crate::names::{self, Steps};

/// A range such as `1..10^15` costs nothing until it becomes a Python set.
const MOST_ELEMENTS: usize = 1 << 24;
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

fn plain(graph: &explore::Graph, value: &Value, room: &mut usize) -> Result<Plain> {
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
            *room = room.checked_sub(set.len()).ok_or_else(|| {
                let message =
                    format!("a reply has at most {MOST_ELEMENTS} elements; ask for its `size`");
                Error::new(ErrorKind::TooLarge, message)
            })?;
            let elements = set.iter().map(|element| plain(graph, &element, room));
            Plain::Set(elements.collect::<Result<_>>()?)
        }
        other => Plain::Name(other.display(graph).to_string()),
    })
}

fn replied(graph: &explore::Graph, reply: &Reply) -> Result<Replied> {
    let mut room = MOST_ELEMENTS;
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
        reply_text(graph, reply, MOST_SHOWN),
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
                check_room_to_list(reply, true, call)?;
                replied(self.0.graph(), reply)
            })
        })
    }
}
