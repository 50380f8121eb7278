//! Building timed and interpreted graphs, breadth first.

use std::fmt;
use std::sync::Arc;

use super::decision::{self, DecisionGraph};
use super::model::Model;
use super::packed::{Halt, Layout, Step, Widths};
use crate::base::{Budget, Lists, Meter, Table};
use crate::graph::{Details, Graph, GraphBuilder, GraphKind, StateId, StateRows};
use crate::net::Net;
use crate::{ErrorKind, Fraction, Result, TransitionId};

/// Successors are made until they fill this many words, and then looked up together.
const BATCH_WORDS: usize = 2048;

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
        with_layout(&self.net, false, budget, search)
    }

    /// The decision graph, built without keeping the states between its nodes.
    ///
    /// If the budget ends, the [`Stopped`](ErrorKind::Stopped) error says what was growing.
    pub fn decision_graph(&self, budget: &Budget) -> Result<DecisionGraph> {
        with_layout(&self.net, false, budget, decision::build_directly)
    }

    /// The graph of markings and values that ignores times and frequencies: any transition whose
    /// arcs and guard allow it may fire, at once.
    pub fn interpreted_graph(&self, budget: &Budget) -> Result<Graph> {
        with_layout(
            &self.net.without(&[crate::net::Aspect::Time]),
            true,
            budget,
            search,
        )
    }
}

/// Runs `build` with ever wider fields until its values fit.
fn with_layout<T>(
    net: &Net,
    by_steps: bool,
    budget: &Budget,
    build: impl Fn(Layout, &Meter) -> Result<T, Halt>,
) -> Result<T> {
    let (overall, model) = (Meter::new(budget), Arc::new(Model::new(net, by_steps)?));
    let mut widths = Widths::NARROWEST;
    loop {
        match build(
            Layout::new(&model, widths),
            &Meter::new(&overall.remaining()),
        ) {
            Ok(built) => return Ok(built),
            Err(Halt::Narrow(wider)) => widths = wider,
            Err(Halt::Failed(error)) => return Err(error),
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

struct TimedSearch<'a> {
    layout: &'a Layout,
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

fn search(layout: Layout, meter: &Meter) -> Result<Graph, Halt> {
    let model = &*layout.model;
    let kind = if model.by_steps {
        GraphKind::Interpreted
    } else {
        GraphKind::Timed
    };
    let graph = GraphBuilder::packed(&model.net, kind, layout.place_masks());
    let mut search = TimedSearch {
        layout: &layout,
        meter,
        table: Table::of_states(),
        graph,
        amounts: Vec::new(),
        current: 0,
    };
    let initial = layout.initial()?;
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
        table,
        graph,
        mut amounts,
        ..
    } = search;
    let (graph, records) = (graph.finish(stop), table.into_records(meter));
    amounts.truncate(graph.edge_count());
    let tick = Fraction(model.tick.clone());
    Ok(graph.with_details(Details {
        tick,
        amounts,
        rows: Arc::new(PackedRows { layout, records }),
    }))
}

impl TimedSearch<'_> {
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
                    let (transition, amount) = label(&self.layout.model, batch.steps[edge]);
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
            self.layout.add_steps(state, &mut batch.steps);
            for &step in &batch.steps[first..] {
                self.meter.tick()?;
                batch.states.push_with(|words| {
                    self.meter.reserve(words, state.len() + 1)?;
                    self.layout.successor(state, step, words, &mut batch.values)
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
    fn intern(&mut self, state: &[u64], hash: u32) -> Result<StateId, crate::base::Stop> {
        let (number, is_new) = self.table.insert_hashed(state, hash, self.meter)?;
        if is_new {
            self.graph
                .add_packed_state(self.layout.place_words(state), self.meter)?;
        }
        Ok(StateId::new(number as usize))
    }

    /// Adds the starts that lead to the state from which a step failed.
    fn traced(self, error: crate::Error) -> crate::Error {
        let trace = self.graph.finish(None).trace_to(StateId::new(self.current));
        error.with_trace(trace.unwrap_or_default().steps().to_vec())
    }
}

struct PackedRows {
    layout: Layout,
    records: Lists<u64>,
}

impl fmt::Debug for PackedRows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PackedRows").finish_non_exhaustive()
    }
}

impl StateRows for PackedRows {
    fn row(&self, state: StateId) -> Vec<u64> {
        let (layout, state) = (&self.layout, &self.records[state.index()]);
        let clock = |id: TransitionId| Some([id.index() as u64, layout.clock(state, id)?]);
        let clocks: Vec<_> = layout.model.net.transitions().filter_map(clock).collect();
        let mut row: Vec<u64> = layout.values(state).map(i64::cast_unsigned).collect();
        row.push(clocks.len() as u64);
        row.extend(clocks.as_flattened());
        for firings in layout.firings(state) {
            row.extend([
                layout.model.rules[firings.rank].id.index() as u64,
                firings.remaining,
                firings.count,
            ]);
        }
        row
    }
}
