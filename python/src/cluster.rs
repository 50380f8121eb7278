//! Explicit search across machines.

use std::path::PathBuf;
use std::time::Duration;

use placet::cluster;
use placet::net::Aspect;
use placet::run::Budget;
use pyo3::prelude::*;

use crate::call::{Limits, invalid, raise, run_on};
use crate::checking::{Answered, Counted, Question, answered, counted, properties};
use crate::net::Net;

#[derive(FromPyObject)]
enum Hosts {
    File(PathBuf),
    Addresses(Vec<String>),
}

fn duration(seconds: f64) -> PyResult<Duration> {
    Duration::try_from_secs_f64(seconds).map_err(|error| raise(invalid(error.to_string())))
}

#[pyclass(frozen, module = "placet._native")]
pub(crate) struct Cluster {
    net: placet::net::Net,
    cluster: cluster::Cluster,
}

#[pymethods]
impl Cluster {
    #[new]
    fn new(
        net: &Net,
        hosts: Hosts,
        process: usize,
        threads: usize,
        wait: f64,
        checkpoints: Option<(PathBuf, f64)>,
        assume_bounded: bool,
    ) -> PyResult<Self> {
        let cluster = match hosts {
            Hosts::File(path) => cluster::Cluster::read_file(path, process, &Budget::new()),
            Hosts::Addresses(addresses) => cluster::Cluster::new(addresses, process),
        };
        let mut cluster = (cluster.map_err(raise)?.threads(threads))
            .wait(duration(wait)?)
            .assume_bounded(assume_bounded);
        if let Some((folder, seconds)) = checkpoints {
            cluster = cluster.checkpoints(folder, duration(seconds)?);
        }
        let net = net.plain()?.clone();
        Ok(Self { net, cluster })
    }

    fn count(&self, limits: &Limits<'_>) -> PyResult<Counted> {
        let net = self.net.without(&[Aspect::Time]);
        run_on(&net, limits, |call| {
            Ok(counted(&net, self.cluster.count(&net, call)?))
        })
    }

    fn check(&self, questions: Vec<Question>, limits: &Limits<'_>) -> PyResult<Vec<Answered>> {
        run_on(&self.net, limits, |call| {
            let properties = properties(&self.net, &questions, call)?;
            let answers = self.cluster.check(&self.net, &properties, call)?;
            Ok(answered(&self.net, &properties, &answers))
        })
    }
}
