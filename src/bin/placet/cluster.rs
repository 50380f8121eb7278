//! The arguments that spread an explicit search over several machines.

use std::path::PathBuf;
use std::time::Duration;

use placet::Result;
use placet::cluster::Cluster;
use placet::logic::{Answer, Reason, Verdict};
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

    /// Process 0 prints the result. The others end with the same status, and say only what kept the
    /// search from giving `answers`, since process 0 may be what failed.
    pub(crate) fn report(&self, report: Report, answers: &[Answer], run: &Run) -> Result<Status> {
        if self.process == Some(0) {
            return run.report(report);
        }
        let failure = answers.iter().find_map(|answer| match answer.verdict() {
            Verdict::Unknown(Reason::Inconclusive(why) | Reason::Internal(why)) => Some(why),
            _ => None,
        });
        failure.inspect(|why| run.print_note(why));
        Ok(Status::answered_if(report.is_answered()))
    }
}

/// glibc sets aside 64 MB of addresses for each thread, and a cluster's many threads would use up
/// `ulimit -v` with those. Only a variable that is set from the start prevents that, so under such
/// a limit the process starts again with it.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(crate) fn spare_address_space() {
    use rustix::process::{Resource, getrlimit};
    use std::os::unix::process::CommandExt;
    use std::{env, process::Command};

    const ARENAS: &str = "MALLOC_ARENA_MAX";
    if env::args_os().any(|argument| argument.as_encoded_bytes().starts_with(b"--cluster"))
        && getrlimit(Resource::As).current.is_some()
        && env::var_os(ARENAS).is_none()
        && let Ok(program) = env::current_exe()
    {
        // If that fails, the search only has less room.
        let _ = Command::new(program)
            .args(env::args_os().skip(1))
            .env(ARENAS, "1")
            .exec();
    }
}
