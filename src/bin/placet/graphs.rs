//! The arguments that name a graph: a saved one, or a net and the kind of graph to build of it.

use placet::explore::{Coverability, Graph, GraphKind, Outcome};
use placet::net::Net;
use placet::run::{Budget, Stop};
use placet::timed::TimedExplorer;
use placet::{ErrorKind, Result};

use crate::explorer::ExplorerArgs;
use crate::input::{Model, NetInput, invalid};
use crate::limits::{DEFAULT_TIMED_STATES, Run};

/// A graph of up to this many states is built whole, however little of it is asked for.
const FIRST_STATES: u64 = 10_000;

#[derive(clap::Args)]
pub(crate) struct GraphInput {
    #[command(flatten)]
    pub(crate) net: NetInput,
    #[command(flatten)]
    kind: Kind,
    #[command(flatten)]
    explorer: ExplorerArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Kind of graph")]
#[group(multiple = false)]
struct Kind {
    /// Build the coverability graph at once, as is done for a net that proves unbounded
    #[arg(long)]
    coverability: bool,
    /// Build the timed graph
    #[arg(long)]
    timed: bool,
    /// Keep variables and guards, and ignore only time
    #[arg(long)]
    variables: bool,
}

impl Kind {
    fn asked(&self) -> Option<GraphKind> {
        (self.coverability.then_some(GraphKind::Coverability))
            .or(self.timed.then_some(GraphKind::Timed))
            .or(self.variables.then_some(GraphKind::Interpreted))
    }
}

impl GraphInput {
    /// Loads or builds the graph. Building leaves some of the limits for work on a partial graph.
    pub(crate) fn read(&self, run: &Run) -> Result<Graph> {
        self.graph_of(self.net.read_model(run)?, run, None)
    }

    /// [`Self::read`], but builds ever more of the graph only until that `is_enough`.
    pub(crate) fn read_enough(
        &self,
        run: &Run,
        is_enough: impl Fn(&Graph) -> Result<bool>,
    ) -> Result<Graph> {
        let model = self.net.read_model(run)?;
        let mut states = FIRST_STATES;
        while let Model::Net(net) = &model
            && states < run.state_limit().unwrap_or(DEFAULT_TIMED_STATES)
        {
            let graph = self.graph_of(Model::Net(net.clone()), run, Some(states))?;
            if graph.stop() != Some(Stop::States) || is_enough(&graph)? {
                return Ok(graph);
            }
            states *= 4;
        }
        self.graph_of(model, run, None)
    }

    pub(crate) fn names_a_kind(&self) -> bool {
        self.kind.asked().is_some()
    }

    /// [`Self::read`] for a model at hand, of which `most_states` are enough.
    pub(crate) fn graph_of(
        &self,
        model: Model,
        run: &Run,
        most_states: Option<u64>,
    ) -> Result<Graph> {
        let graph = match model {
            Model::Net(net) => self
                .build(&net, run, most_states)
                .map_err(|error| error.naming_trace(&net))?,
            Model::Graph(graph) => *graph,
        };
        if let Some(asked) = self.kind.asked().filter(|&asked| asked != graph.kind()) {
            let message = format!(
                "the saved graph is of the kind `{}`, not `{asked}`",
                graph.kind()
            );
            return Err(invalid(message));
        }
        Ok(graph)
    }

    fn build(&self, net: &Net, run: &Run, most_states: Option<u64>) -> Result<Graph> {
        let limited = |budget| most_states.into_iter().fold(budget, Budget::state_limit);
        let budget = &limited(run.share(0.75));
        let endless = limited(run.or_states(budget.clone(), DEFAULT_TIMED_STATES));
        match self.kind.asked() {
            Some(GraphKind::Timed) => TimedExplorer::new(net).graph(&endless),
            Some(GraphKind::Interpreted) => TimedExplorer::new(net).interpreted_graph(&endless),
            Some(_) => Coverability::new(net).graph(budget),
            None => {
                let (graph, summary) = self.explorer.explorer(net).graph(budget)?;
                if !matches!(summary.outcome, Outcome::Unbounded(_)) {
                    return Ok(graph);
                }
                match Coverability::new(net).graph(budget) {
                    Err(error) if error.kind() == ErrorKind::Unsupported => Ok(graph),
                    built => built,
                }
            }
        }
    }
}

/// Says so if the graph is not the whole behaviour of the model.
pub(crate) fn note_omissions(graph: &Graph, run: &Run) {
    if !graph.is_complete() || !graph.ignored().is_empty() {
        run.print_note(&graph.to_string());
    }
}
