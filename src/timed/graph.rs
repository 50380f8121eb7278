//! Building timed and interpreted graphs, breadth first.

use std::fmt;
use std::sync::Arc;

use super::decision::{DecisionGraph, build_directly};
use super::model::Model;
use super::packed::{Layout, Widths};
use super::sparse::Sparse;
use super::stepper::{Halt, Step, Stepper};
use crate::base::{Budget, Lists, Meter, Stop, Table};
use crate::graph::{Details, Graph, GraphBuilder, GraphKind, StateId, StateRows};
use crate::net::Net;
use crate::{Error, ErrorKind, Fraction, Result, TransitionId};

/// Successors are made until they fill this many words, and then looked up together.
pub(super) const BATCH_WORDS: usize = 2048;
/// With more places and transitions, copying a packed state costs more than changing a sparse one.
const MOST_PACKED: usize = 1024;

/// Explores a net with its times and variables.
///
/// ```
/// use placet::{formats::Reader, run::Budget, timed::TimedExplorer};
///
/// let net = Reader::new().read_file("examples/nets/protocol.pn", &Budget::new())?;
/// let graph = TimedExplorer::new(&net).graph(&Budget::new())?;
/// assert_eq!((graph.state_count(), graph.edge_count()), (18, 20));
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct TimedExplorer {
    net: Net,
}

impl TimedExplorer {
    /// An explorer of `net`.
    pub fn new(net: &Net) -> Self {
        Self { net: net.clone() }
    }

    /// The timed graph. If the budget ends it is partial, and [`Graph::growth_hint`] may tell
    /// why.
    pub fn graph(&self, budget: &Budget) -> Result<Graph> {
        with_stepper(&self.net, false, budget, search, search)
    }

    /// The decision graph, built without keeping the states between its nodes.
    ///
    /// If the budget ends, the [`Stopped`](ErrorKind::Stopped) error says what was growing.
    pub fn decision_graph(&self, budget: &Budget) -> Result<DecisionGraph> {
        with_stepper(&self.net, false, budget, build_directly, build_directly)
    }

    /// The graph of markings and values that ignores times and frequencies: any transition whose
    /// arcs and guard allow it may fire, at once.
    pub fn interpreted_graph(&self, budget: &Budget) -> Result<Graph> {
        let net = self.net.without(&[crate::net::Aspect::Time]);
        with_stepper(&net, true, budget, search, search)
    }
}

/// Runs `sparse` if the net is large, and else `packed`, with ever wider fields until its values fit.
pub(super) fn with_stepper<T>(
    net: &Net,
    by_steps: bool,
    budget: &Budget,
    packed: impl Fn(Layout, &Meter) -> Result<T, Halt>,
    sparse: impl FnOnce(Sparse, &Meter) -> Result<T, Halt>,
) -> Result<T> {
    let meter = Meter::new(budget);
    if net.is_stochastic() && !by_steps {
        return Err(Error::unsupported(
            "a net with rates or random delays has no timed graph: solve its Markov chain with `timed`, or use `simulate`",
        ));
    }
    let model = Model::new(net, by_steps, &meter)?;
    if net.place_count() + net.transition_count() > MOST_PACKED {
        return sparse(Sparse::new(model, &meter)?, &meter).map_err(Halt::into_error);
    }
    let (model, mut widths) = (Arc::new(model), Widths::NARROWEST);
    loop {
        match packed(Layout::new(&model, widths), &meter.scoped()) {
            Err(Halt::Narrow(wider)) => widths = wider,
            built => return built.map_err(Halt::into_error),
        }
    }
}

/// What an edge fires, and its ticks or its weight.
#[inline]
pub(super) fn label(model: &Model, step: Step) -> (Option<TransitionId>, u64) {
    match step {
        // Transitions of frequency 0 start only among themselves, and share equally.
        Step::Start(rank) => (Some(model.rules[rank].id), model.rules[rank].weight.max(1)),
        Step::Wait(ticks) => (None, ticks),
    }
}

struct TimedSearch<'a, S> {
    stepper: S,
    meter: &'a Meter,
    table: Table<u64>,
    graph: GraphBuilder,
    amounts: Vec<u64>,
    /// The state whose successors are being made.
    current: usize,
}

/// The successors of some consecutive states.
#[derive(Default)]
struct Batch {
    states: Lists<u64>,
    hashes: Vec<u32>,
    steps: Vec<Step>,
    degrees: Vec<usize>,
    values: Vec<i64>,
}

fn search(mut stepper: impl Stepper, meter: &Meter) -> Result<Graph, Halt> {
    let kind = match stepper.model().by_steps {
        true => GraphKind::Interpreted,
        false => GraphKind::Timed,
    };
    let (initial, graph) = (stepper.initial(meter)?, stepper.graph(kind));
    let mut search = TimedSearch {
        stepper,
        meter,
        table: Table::of_states(),
        graph,
        amounts: Vec::new(),
        current: 0,
    };
    search.intern(&initial, Table::hash(&initial))?;
    let stop = match search.run() {
        Ok(()) => None,
        Err(Halt::Failed(error)) => match error.kind() {
            ErrorKind::Stopped(stop) => Some(stop),
            _ => return Err(search.traced(error).into()),
        },
        Err(narrow) => return Err(narrow),
    };
    let TimedSearch {
        stepper,
        table,
        mut graph,
        mut amounts,
        ..
    } = search;
    stepper.complete(&mut graph);
    let (graph, records) = (graph.finish(stop), table.into_records(meter));
    amounts.truncate(graph.edge_count());
    let tick = Fraction(stepper.model().tick.clone());
    Ok(graph.with_details(Details {
        tick,
        amounts,
        rows: Arc::new(KeptStates { stepper, records }),
    }))
}

impl<S: Stepper> TimedSearch<'_, S> {
    fn run(&mut self) -> Result<(), Halt> {
        let mut batch = Batch::default();
        while self.current < self.table.len() {
            self.expand(&mut batch)?;
            self.meter.spend(batch.states.items().len() / 4)?;
            self.table.warm(&batch.hashes);
            let mut edges = 0..;
            for &degree in &batch.degrees {
                for edge in edges.by_ref().take(degree) {
                    let target = self.intern(&batch.states[edge], batch.hashes[edge])?;
                    let (transition, amount) = label(self.stepper.model(), batch.steps[edge]);
                    self.meter.push(&mut self.amounts, amount)?;
                    self.graph.add_edge(transition, target, self.meter)?;
                }
                self.graph.close_state(self.meter)?;
            }
        }
        Ok(())
    }

    fn expand(&mut self, batch: &mut Batch) -> Result<(), Halt> {
        batch.states.clear();
        batch.hashes.clear();
        batch.steps.clear();
        batch.degrees.clear();
        while self.current < self.table.len() && batch.states.items().len() < BATCH_WORDS {
            let (state, first) = (self.table.get(self.current as u32), batch.steps.len());
            self.stepper.add_steps(state, &mut batch.steps);
            for &step in &batch.steps[first..] {
                self.meter.tick()?;
                batch.states.push_with(|words| {
                    self.meter.reserve(words, state.len() + 1)?;
                    self.stepper
                        .successor(state, step, words, &mut batch.values, self.meter)
                })?;
                let successor = &batch.states[batch.hashes.len()];
                batch.hashes.push(Table::hash(successor));
            }
            batch.degrees.push(batch.steps.len() - first);
            self.current += 1;
        }
        Ok(())
    }

    #[inline]
    fn intern(&mut self, state: &[u64], hash: u32) -> Result<StateId, Stop> {
        let (number, is_new) = self.table.insert_hashed(state, hash, self.meter)?;
        if is_new {
            self.graph
                .add_encoded_state(self.stepper.marking_words(state), self.meter)?;
        }
        Ok(StateId::new(number as usize))
    }

    /// Adds the starts that lead to the state from which a step failed.
    fn traced(self, error: Error) -> Error {
        let trace = self.graph.finish(None).trace_to(StateId::new(self.current));
        error.with_trace(trace.unwrap_or_default().steps().to_vec())
    }
}

struct KeptStates<S> {
    stepper: S,
    records: Lists<u64>,
}

impl<S> fmt::Debug for KeptStates<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KeptStates").finish_non_exhaustive()
    }
}

impl<S: Stepper> StateRows for KeptStates<S> {
    fn row(&self, state: StateId) -> Vec<u64> {
        let (stepper, state) = (&self.stepper, &self.records[state.index()]);
        let id = |rank: usize| stepper.model().rules[rank].id.index() as u64;
        let clock = |(rank, ticks)| [id(rank), ticks];
        let mut clocks: Vec<_> = stepper.clocks(state).map(clock).collect();
        clocks.sort_unstable();
        let mut row: Vec<u64> = stepper.values(state).map(i64::cast_unsigned).collect();
        row.push(clocks.len() as u64);
        row.extend(clocks.as_flattened());
        for firings in stepper.firings(state) {
            row.extend([id(firings.rank), firings.remaining, firings.count]);
        }
        row
    }
}
