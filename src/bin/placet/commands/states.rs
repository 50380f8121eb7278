//! `placet states`: counts the reachable markings.

use clap::ValueEnum;
use placet::diagram::Symbolic;
use placet::explore::{Outcome, Summary};
use placet::net::{Aspect, Net};
use placet::report::Report;
use placet::timed::TimedExplorer;
use placet::{ErrorKind, Result};

use crate::explorer::ExplorerArgs;
use crate::input::NetInput;
use crate::limits::{DEFAULT_TIMED_STATES, Run};
use crate::output::Status;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    net: NetInput,
    /// Use this engine only
    #[arg(long, value_enum)]
    engine: Option<Engine>,
    /// Build the graph of markings and variables, and say what grows if it has no end
    #[arg(long)]
    variables: bool,
    #[command(flatten)]
    explorer: ExplorerArgs,
    #[cfg(feature = "cluster")]
    #[command(flatten)]
    cluster: crate::cluster::ClusterArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Engine {
    /// List the markings one by one
    Explicit,
    /// Build a decision diagram of all markings
    Symbolic,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        #[cfg(feature = "cluster")]
        if let Some(cluster) = self.cluster.cluster(
            &self.explorer,
            !matches!(self.engine, Some(Engine::Symbolic)),
            run,
        )? {
            return self.count_together(&cluster, run);
        }
        let net = self.net.read(run)?;
        if self.variables {
            return self.count_with_variables(&net, run);
        }
        let net = net.with_markings_only();
        let summary = match self.engine {
            None if !self.explorer.is_steered() => self.explorer.checker(&net).count(&run.budget),
            None | Some(Engine::Explicit) => self.explorer.explorer(&net).count(&run.budget),
            Some(Engine::Symbolic) => self.count_symbolically(&net, run),
        };
        let summary = summary.map_err(|error| error.naming_trace(&net))?;
        run.report(Report::states(&net, &summary))
    }

    #[cfg(feature = "cluster")]
    fn count_together(&self, cluster: &placet::cluster::Cluster, run: &Run) -> Result<Status> {
        let net = match self.net.read(run)? {
            net if self.variables => net.without(&[Aspect::Time]),
            net => net.with_markings_only(),
        };
        let summary = cluster.count(&net, &run.budget);
        let summary = summary.map_err(|error| error.naming_trace(&net))?;
        self.cluster
            .report(Report::states(&net, &summary), &[], run)
    }

    fn count_with_variables(&self, net: &Net, run: &Run) -> Result<Status> {
        let untimed = net.without(&[Aspect::Time]);
        let checker = self.explorer.checker(&untimed);
        if let Some(engine) = self.engine.and_then(|engine| engine.to_possible_value()) {
            let summary = checker
                .engines(placet::check::Engine::named(engine.get_name()))
                .count(&run.budget);
            let summary = summary.map_err(|error| error.naming_trace(net))?;
            return run.report(Report::states(&untimed, &summary));
        }
        let counted = checker.count(&run.or_states(run.time_share(0.6), DEFAULT_TIMED_STATES));
        if let Some(summary) = counted
            .ok()
            .filter(|summary| summary.outcome == Outcome::Complete)
        {
            return run.report(Report::states(&untimed, &summary));
        }
        // The graph is slower to build, but tells which variable grows.
        let budget = run.or_states(run.share(0.75), DEFAULT_TIMED_STATES);
        let graph = TimedExplorer::new(net).interpreted_graph(&budget);
        let graph = graph.map_err(|error| error.naming_trace(net))?;
        run.report(Report::states_of_graph(&graph))
    }

    /// Diagrams would grow for ever on an unbounded net, so a short explicit search looks for that.
    fn count_symbolically(&self, net: &Net, run: &Run) -> Result<Summary> {
        const GLANCE: u64 = 2000;
        let brief = run.budget.clone().state_limit(GLANCE);
        let glance = self.explorer.explorer(net).count(&brief);
        if let Ok(Summary {
            outcome: Outcome::Unbounded(_),
            ..
        }) = glance
        {
            return glance;
        }
        let count = match net.aspects().contains(&Aspect::Priorities) {
            // The checker has diagrams that learn what each firing does.
            true => (self
                .explorer
                .checker(net)
                .engines(placet::check::Engine::named("symbolic")))
            .count(&run.budget),
            false => Symbolic::new(net).count(&run.budget),
        };
        count.or_else(|error| match (error.kind(), glance) {
            // Diagrams have no partial result, but the short search gives lower bounds.
            (ErrorKind::Stopped(stop), Ok(mut summary)) => {
                summary.outcome = Outcome::Stopped(stop);
                Ok(summary)
            }
            _ => Err(error),
        })
    }
}
