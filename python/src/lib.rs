//! `placet._native`: the public Rust API by names and plain values. `placet/_native.pyi` has its
//! types, and the rest of `placet/` makes a Python library of it.

mod builder;
mod call;
mod checking;
mod cluster;
mod diagnosis;
mod files;
mod graph;
mod machines;
mod names;
mod net;
mod pictures;
mod pm4py;
mod prefix;
mod query;
mod rewrite;
mod simulation;
mod structure;
mod timed;
mod workflow;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        builder::Builder,
        call::{CancelToken, Progress, validate_budget},
        checking::{Checker, automaton, certificate_claims, certificate_smt, engines},
        cluster::Cluster,
        diagnosis::{Diagnoser, Monitor},
        files::{Reader, net_from_bytes, net_text, net_to_bytes, read_certificate},
        files::{write_file, write_net},
        graph::Graph,
        machines::Machine,
        net::Net,
        pictures::{draw_net, draw_trace},
        pm4py::from_pm4py,
        prefix::Unfolding,
        query::Session,
        rewrite::{Findings, PetriGraph, System, hypergraph_text, parse_hypergraph, read_patterns},
        simulation::{Recording, Simulation, Simulator},
        structure::{coverability_set, invariants, largest_set, minimal_sets},
        timed::{draw_decisions, markov, performance, sweep},
        workflow::{Soundness, replay},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Nothing imports `*` from here, so the stub need not list every name twice.
    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.delattr("__all__")
    }

    /// Runs the `placet` command, which may end the process.
    #[pyfunction]
    fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| placet_command::run(arguments))
    }
}
