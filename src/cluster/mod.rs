//! Explicit search across machines, for state spaces that outgrow one. It needs the cargo feature
//! `cluster`.
//!
//! The traffic is neither encrypted nor authenticated, so it is for a trusted network.

mod alarm;
mod answers;
mod checkpoint;
mod crew;
mod exchange;
mod hosts;
mod join;
mod link;
mod parcel;
mod problem;
mod search;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::Result;
use crate::base::{Budget, Meter};
use crate::engines::explicit::Explorer;
use crate::formats::Source;
use crate::logic::{Answer, Property, Summary};
use crate::net::{Model, Net};
use crate::portfolio::ModelAnswer;
use alarm::Alarm;
use hosts::Hosts;
use problem::Problem;
use search::Ending;

/// One of several processes that list the states of a net or a [`Model`] together.
///
/// Each process makes the same call, with the same model, properties and options, and each gets the
/// same result. They refuse each other if they differ. A process that never arrives, dies or runs
/// out of memory ends the call in all the others, with its name in the error or the reason.
///
/// Limits on time and memory are each process's own. The state limit and the progress that is
/// reported count the states of all.
///
/// ```no_run
/// use placet::{cluster::Cluster, formats::Reader, run::Budget};
///
/// let budget = Budget::new();
/// let net = Reader::new().define("n", 20).read_file("examples/nets/philosophers.pn", &budget)?;
/// // The other machine passes 1.
/// let cluster = Cluster::new(["10.0.0.1:2101", "10.0.0.2:2101"], 0)?.threads(8);
/// println!("{} states", cluster.count(&net, &budget)?.states);
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Cluster {
    hosts: Hosts,
    threads: usize,
    wait: Duration,
    checkpoints: Option<(PathBuf, Duration)>,
    assume_bounded: bool,
    identity: String,
}

impl Cluster {
    /// Process number `process`, counted from 0, of those that listen at `addresses`. Each is
    /// `host:port`. Nothing is opened before a search begins, and nothing stays open after it.
    pub fn new(
        addresses: impl IntoIterator<Item = impl AsRef<str>>,
        process: usize,
    ) -> Result<Self> {
        Hosts::new(addresses, process).map(Self::of)
    }

    /// [`Self::new`] with the addresses in a file, one on each line. `#` starts a comment.
    pub fn read_file(path: impl AsRef<Path>, process: usize, budget: &Budget) -> Result<Self> {
        let meter = Meter::new(budget);
        let read = |source: Source| Hosts::parse(&source.text_with_any_comments(&meter)?, process);
        Source::with_file(path.as_ref(), &meter, read).map(Self::of)
    }

    fn of(hosts: Hosts) -> Self {
        Self {
            hosts,
            threads: 1,
            wait: Duration::from_secs(8),
            checkpoints: None,
            assume_bounded: false,
            identity: String::new(),
        }
    }

    /// Searches on this many threads, the caller's among them. Every process needs the same number.
    /// Two more threads for each other process carry the traffic.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads.clamp(1, Explorer::MOST_THREADS);
        self
    }

    /// Waits this long for the other processes to arrive. The default is 8 seconds.
    pub fn wait(mut self, wait: Duration) -> Self {
        self.wait = wait;
        self
    }

    /// Writes a checkpoint to `folder` after each `period`, and when the time or the state limit or
    /// a cancel token ends the search. A search resumes from the last checkpoint there.
    ///
    /// The processes may share the folder, or each have its own. Resuming needs the same model and
    /// as many processes and threads, but the properties may differ.
    pub fn checkpoints(mut self, folder: impl Into<PathBuf>, period: Duration) -> Self {
        self.checkpoints = Some((folder.into(), period));
        self
    }

    /// As for [`Explorer::assume_bounded`].
    pub fn assume_bounded(mut self, assume: bool) -> Self {
        self.assume_bounded = assume;
        self
    }

    /// Gives a [`Model`] a text that changes whenever its steps do, such as its version and its
    /// parameters. Processes and checkpoints refuse a model with another.
    ///
    /// Otherwise they can tell models apart only by their names and by one short run.
    pub fn model_identity(mut self, identity: impl Into<String>) -> Self {
        self.identity = identity.into();
        self
    }

    /// Counts states and edges. It heeds variables and priorities, and refuses times and colours:
    /// see [`Net::without`] and [`ColourUnfolder`](crate::net::ColourUnfolder).
    pub fn count(&self, net: &Net, budget: &Budget) -> Result<Summary> {
        self.search(&Problem::counting(net)?, budget)?.summary
    }

    /// Answers questions of deadlock, reachability, invariance and bounds, in order and in one
    /// search. Other properties are unknown. It is an error if the processes do not come together.
    pub fn check(
        &self,
        net: &Net,
        properties: &[Property],
        budget: &Budget,
    ) -> Result<Vec<Answer>> {
        let problem = Problem::checking(net, properties)?;
        let findings = problem.findings(self.search(&problem, budget)?);
        Ok(findings.into_iter().map(|finding| finding.answer).collect())
    }

    /// [`Self::count`] for any model. A slot counts as a place, and its value as tokens.
    /// See also [`Self::model_identity`].
    pub fn count_model(&self, model: &dyn Model, budget: &Budget) -> Result<Summary> {
        self.search(&Problem::hosted(model, None)?, budget)?.summary
    }

    /// [`Self::check`] for any model. The properties speak of
    /// [`ModelChecker::names`](crate::check::ModelChecker::names).
    pub fn check_model(
        &self,
        model: &dyn Model,
        properties: &[Property],
        budget: &Budget,
    ) -> Result<Vec<ModelAnswer>> {
        let problem = Problem::hosted(model, Some(properties))?;
        let findings = problem.findings(self.search(&problem, budget)?);
        Ok(findings.into_iter().map(ModelAnswer::new).collect())
    }

    fn search(&self, problem: &Problem, budget: &Budget) -> Result<Ending> {
        let (meter, digest) = (Meter::new(budget), problem.digest(&self.identity));
        let terms = [
            ("list of hosts", self.hosts.digest().to_string()),
            ("number of threads", self.threads.to_string()),
            (problem.noun(), digest.to_string()),
            ("question", problem.digest_of_questions().to_string()),
            ("state limit", meter.state_limit().to_string()),
            (
                "choice of whether to keep checkpoints",
                self.checkpoints.is_some().to_string(),
            ),
            (
                "choice of whether to assume bounds",
                self.assume_bounded.to_string(),
            ),
        ];
        let streams = join::join(&self.hosts, &terms, self.wait, &meter)?;
        let alarm = Arc::new(Alarm::default());
        crew::run(self, streams, &alarm, &meter, |peer| {
            search::run(self, problem, digest, peer)
        })
    }
}
