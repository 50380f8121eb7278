//! The arguments that name a graph: a saved one, or a net and the kind of graph to build of it.

use placet::explore::{Coverability, Graph, GraphKind, Outcome};
use placet::net::{Aspect, Net};
use placet::run::Budget;
use placet::timed::TimedExplorer;
use placet::{Error, ErrorKind, Result};
use serde_json::{Value, json};

use crate::explorer::ExplorerArgs;
use crate::input::{Model, NetInput};
use crate::limits::{DEFAULT_TIMED_STATES, Run};
use crate::output::with_named_trace;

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
                .map_err(|error| with_named_trace(error, &net))?,
            Model::Graph(graph) => *graph,
        };
        if let Some(asked) = self.kind.asked().filter(|&asked| asked != graph.kind()) {
            let message = format!(
                "the saved graph is of the kind `{}`, not `{asked}`",
                graph.kind()
            );
            return Err(Error::new(ErrorKind::Invalid, message));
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

/// What the model has, and the graph leaves out.
pub(crate) fn ignored(graph: &Graph) -> Vec<Aspect> {
    match graph.kind() {
        GraphKind::Timed | GraphKind::Interpreted => graph.net().dropped().to_vec(),
        _ => graph
            .net()
            .without(&graph.net().aspects())
            .dropped()
            .to_vec(),
    }
}

fn extent(graph: &Graph) -> &'static str {
    if graph.is_complete() {
        "complete"
    } else {
        "partial"
    }
}

/// The graph's kind and size.
pub(crate) fn graph_json(graph: &Graph) -> Value {
    let mut json = json!({
        "kind": graph.kind().to_string(),
        "extent": extent(graph),
        "states": graph.state_count().to_string(),
        "edges": graph.edge_count().to_string(),
    });
    if let Some(stop) = graph.stop() {
        json["reason"] = stop.to_string().into();
    }
    json
}

/// The graph's kind and size, in one line.
pub(crate) fn graph_text(graph: &Graph) -> String {
    let (kind, states, edges) = (graph.kind(), graph.state_count(), graph.edge_count());
    let mut text = format!(
        "{} {kind} graph of {states} states and {edges} edges",
        extent(graph)
    );
    text.extend(
        ignored(graph)
            .iter()
            .map(|aspect| format!(", ignoring {aspect}")),
    );
    text.extend(graph.stop().map(|stop| format!("; {stop}")));
    text
}

/// The marked places, as a `.pn` file lists them: `idle, ticket(3), queue(ω)`.
pub(crate) fn marking_text(marking: &[u64], net: &Net) -> String {
    let marked = marked_places(marking, net).map(|(name, tokens)| match tokens.as_str() {
        "1" => name.to_owned(),
        _ => format!("{name}({tokens})"),
    });
    format!("<{}>", marked.collect::<Vec<_>>().join(", "))
}

/// The marked places with their tokens, which are strings as they can be ω.
pub(crate) fn marking_json(marking: &[u64], net: &Net) -> Value {
    marked_places(marking, net).collect()
}

fn marked_places<'a>(marking: &[u64], net: &'a Net) -> impl Iterator<Item = (&'a str, String)> {
    let marked = net.places().zip(marking).filter(|&(_, &tokens)| tokens > 0);
    marked.map(|(place, &tokens)| match tokens {
        placet::net::OMEGA => (net.place_name(place), "ω".to_owned()),
        _ => (net.place_name(place), tokens.to_string()),
    })
}
