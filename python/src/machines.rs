//! Counter machines and thread programs.

use std::path::PathBuf;

use placet::backward::{
    Algorithm, Antichains, Certificate, CounterMachine, Example, Search, SharingTrees, Verifier,
};
use placet::logic::Formula;
use placet::report::Report;
use pyo3::prelude::*;

use crate::call::{Limits, Shown, invalid, raise, run, shown};
use crate::names::{self, choice};
use crate::net::Net;

#[pyclass(frozen, module = "placet._native")]
pub(crate) struct Machine(CounterMachine);

#[pymethods]
impl Machine {
    #[new]
    fn new(text: &str, language: &str, limits: &Limits<'_>) -> PyResult<Self> {
        let machine = run(limits, |call| match language {
            "spec" => CounterMachine::parse(text),
            "gm" => CounterMachine::from_global_machines(text, call),
            "cbp" => CounterMachine::from_program(text, call),
            _ => Err(invalid(format!(
                "`{language}` is no language; there are spec, gm, cbp"
            ))),
        });
        machine.map(Self)
    }

    #[staticmethod]
    fn read_file(path: PathBuf, limits: &Limits<'_>) -> PyResult<Self> {
        run(limits, |call| CounterMachine::read_file(&path, call)).map(Self)
    }

    #[staticmethod]
    fn of_net(
        net: &Net,
        target: &str,
        replicated: Vec<String>,
        limits: &Limits<'_>,
    ) -> PyResult<Self> {
        let net = net.plain()?;
        run(limits, |call| {
            let replicated = names::each(&replicated, |name| names::place(net, name))?;
            CounterMachine::from_net(net, &Formula::parse(target, net)?, &replicated, call)
                .map(Self)
        })
    }

    #[staticmethod]
    fn example(name: &str, size: u64) -> PyResult<Self> {
        let machine = Example::find(name).and_then(|example| example.machine(size));
        machine.map(Self).map_err(raise)
    }

    fn variables(&self) -> Vec<&str> {
        Vec::from_iter(self.0.variables().map(|id| self.0.variable_name(id)))
    }

    fn with_deadlock(&self, limits: &Limits<'_>) -> PyResult<Self> {
        run(limits, |call| self.0.with_deadlock(call)).map(Self)
    }

    /// Each with its position in the file, which it shares with the other cases of a sum.
    fn rules(&self) -> Vec<(usize, String)> {
        let describe = |rule| Some((self.0.written_position(rule), self.0.rule_text(rule)?));
        (0..self.0.rules().len()).filter_map(describe).collect()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().iter().map(ToString::to_string).collect()
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    fn global_machines_text(&self) -> Option<String> {
        self.0.global_machines_text()
    }

    /// The report, and the certificate of a safe verdict.
    fn check(&self, minimal: bool, limits: &Limits<'_>) -> PyResult<(Shown, Option<String>)> {
        run(limits, |call| {
            let outcome = Verifier::new(&self.0).minimal(minimal).check(call);
            let proof = outcome.certificate().map(|proof| proof.to_text(&self.0));
            Ok((
                shown(&Report::safety(&self.0, &outcome)),
                proof.transpose()?,
            ))
        })
    }

    fn search(
        &self,
        sets: &str,
        algorithm: &str,
        prune: bool,
        limits: &Limits<'_>,
    ) -> PyResult<(Shown, Option<String>)> {
        let algorithms = [
            ("1", Algorithm::Plain),
            ("2", Algorithm::OnTheFly),
            ("3", Algorithm::FullySymbolic),
        ];
        run(limits, |call| {
            let algorithm = choice("algorithm", algorithm, &algorithms)?;
            let search = Search::new(&self.0).algorithm(algorithm).pruning(prune);
            let outcome = match choice(
                "provider of sets",
                sets,
                &[("antichain", false), ("tree", true)],
            )? {
                true => search.check(&mut SharingTrees::new(), call),
                false => search.check(&mut Antichains::new(), call),
            };
            let mut report = Report::safety(&self.0, &outcome);
            if let Some(profile) = outcome.profile() {
                report.add_profile(profile);
            }
            let proof = outcome.certificate().map(|proof| proof.to_text(&self.0));
            Ok((shown(&report), proof.transpose()?))
        })
    }

    fn certify(&self, text: &str, limits: &Limits<'_>) -> PyResult<Shown> {
        run(limits, |call| {
            let certificate = Certificate::parse(text, &self.0)?;
            let checked = certificate.check(&self.0, call);
            Ok(shown(&Report::certificate(&certificate, &checked)))
        })
    }
}
