//! Verifies a token ring that grows while it runs, and finds the fault in a broken one.
//!
//! Run it from the repository's root with `cargo run --example token_ring`.

use std::time::Duration;

use placet::rewrite::{Approximator, Finding, Reader};
use placet::run::Budget;

fn main() -> placet::Result<()> {
    let budget = Budget::new().time_limit(Duration::from_secs(10));
    for file in ["ring.obgg", "ring-faulty.gts"] {
        let system = Reader::new().read_file(format!("examples/graphs/{file}"), &budget)?;
        let report = Approximator::new(&system).check(system.patterns(), &budget)?;
        println!("{file}");
        for (pattern, finding) in system.patterns().iter().zip(report.findings()) {
            println!("  {}: {finding}", pattern.name());
            if let Finding::Occurs(derivation) = finding {
                let rules = derivation
                    .steps()
                    .iter()
                    .map(|step| system.rule(step.rule).name());
                println!("    after {}", rules.collect::<Vec<_>>().join(", "));
            }
        }
        if let Some(graph) = report.petri_graph() {
            match graph
                .bounds(&budget)?
                .of(["token", "request", "response"])?
            {
                Some(bound) => println!("  rights to the resource at any time: at most {bound}"),
                None => println!("  no bound on the rights to the resource"),
            }
        }
    }
    Ok(())
}
