//! The arguments that spread an explicit search over several machines.

use std::path::PathBuf;
use std::time::Duration;

use placet::Result;
use placet::cluster::Cluster;
use placet::report::Report;

use crate::explorer::ExplorerArgs;
use crate::limits::{Run, seconds};
use crate::output::{Status, usage_error};

#[derive(clap::Args)]
#[command(next_help_heading = "Several machines")]
pub(crate) struct ClusterArgs {
    /// List the states together with other processes. The file has one host:port a line for each.
    /// The traffic is neither encrypted nor authenticated
    #[arg(long, value_name = "HOSTS", requires = "process", conflicts_with_all = ["encoding", "search"])]
    cluster: Option<PathBuf>,
    /// Which of those lines is this process, counted from 0. Process 0 prints the result
    #[arg(long, value_name = "I", requires = "cluster")]
    process: Option<usize>,
    /// Wait this long for the other processes to arrive [default: 8]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "cluster")]
    wait: Option<Duration>,
    /// Write checkpoints to this folder, and resume from the last one there
    #[arg(long, value_name = "DIR", requires = "cluster")]
    checkpoint: Option<PathBuf>,
    /// The time between two checkpoints
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "60", requires = "checkpoint")]
    checkpoint_every: Duration,
}

impl ClusterArgs {
    /// The cluster, if one was asked for. `is_explicit` tells whether no other engine was.
    pub(crate) fn cluster(
        &self,
        explorer: &ExplorerArgs,
        is_explicit: bool,
        run: &Run,
    ) -> Result<Option<Cluster>> {
        let (Some(hosts), Some(process)) = (&self.cluster, self.process) else {
            return Ok(None);
        };
        if !is_explicit {
            usage_error("`--cluster` works with the explicit engine only");
        }
        let cluster = Cluster::read_file(hosts, process, &run.budget)?
            .threads(explorer.threads())
            .assume_bounded(explorer.assume_bounded);
        let cluster = self.wait.into_iter().fold(cluster, Cluster::wait);
        Ok(Some(match &self.checkpoint {
            Some(folder) => cluster.checkpoints(folder, self.checkpoint_every),
            None => cluster,
        }))
    }

    /// Process 0 prints the result. The others end with the same status, and say only what failed.
    pub(crate) fn report(&self, report: Report, run: &Run) -> Result<Status> {
        match self.process {
            Some(1..) => {
                if !report.is_answered() {
                    run.clear_progress();
                    run.print_aside(&report.to_string());
                }
                Ok(Status::answered_if(report.is_answered()))
            }
            _ => run.report(report),
        }
    }
}
