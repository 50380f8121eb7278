//! `placet mcc`: an examination of the Model Checking Contest.

use std::path::PathBuf;

use clap::ValueEnum;
use placet::Result;
use placet::check::Checker;
use placet::explore::Outcome;
use placet::formats::{PropertyReader, Reader};
use placet::logic::{Answer, Property, Reason, Verdict};
use placet::net::Net;

use crate::limits::Run;
use crate::output::Status;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder with model.pnml and the property files
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[arg(value_enum)]
    examination: Examination,
    /// Use up to this many threads
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    threads: u16,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
#[value(rename_all = "verbatim")]
enum Examination {
    StateSpace,
    ReachabilityDeadlock,
    OneSafe,
    QuasiLiveness,
    StableMarking,
    Liveness,
    UpperBounds,
    ReachabilityCardinality,
    ReachabilityFireability,
    #[value(name = "CTLCardinality")]
    CtlCardinality,
    #[value(name = "CTLFireability")]
    CtlFireability,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let mut printed = 0;
        let status = self.examine(run, &mut |line| {
            printed += 1;
            run.print_line(line)
        });
        if printed == 0 {
            run.print_line("CANNOT_COMPUTE")?;
        }
        status
    }

    fn examine(&self, run: &Run, print: &mut dyn FnMut(&str) -> Result<()>) -> Result<Status> {
        let net = Reader::new().read_file(self.folder.join("model.pnml"), &run.budget)?;
        let checker = Checker::new(&net)
            .threads(self.threads.into())
            .witnesses(false);
        if self.examination == Examination::StateSpace {
            return state_space(&checker, run, print);
        }
        let properties = self.properties(&net, run)?;
        let mut printing = Ok(());
        let answers = checker.check_each(&properties, &run.budget, |index, answer| {
            let bounds = self.examination == Examination::UpperBounds;
            if printing.is_ok() {
                printing = print(&formula_line(&properties[index], answer, bounds));
            }
        });
        for (property, answer) in properties.iter().zip(&answers) {
            if let Verdict::Unknown(Reason::Faulty(fault)) = answer.verdict() {
                run.print_note(&format!("{}: {fault}", property.name()));
            }
        }
        printing.map(|()| {
            Status::answered_if(
                answers
                    .iter()
                    .all(|answer| answer.verdict().to_bool().is_some()),
            )
        })
    }

    fn properties(&self, net: &Net, run: &Run) -> Result<Vec<Property>> {
        let name = self
            .examination
            .to_possible_value()
            .expect("no examination is hidden");
        let global = match self.examination {
            Examination::ReachabilityDeadlock => Property::deadlock(),
            Examination::OneSafe => Property::one_safe(),
            Examination::QuasiLiveness => Property::quasi_live(),
            Examination::StableMarking => Property::stable_place(),
            Examination::Liveness => Property::live(),
            _ => {
                return PropertyReader::new(net).read_file(
                    self.folder.join(format!("{}.xml", name.get_name())),
                    &run.budget,
                );
            }
        };
        Ok(vec![global.named(name.get_name())])
    }
}

fn formula_line(property: &Property, answer: &Answer, bounds: bool) -> String {
    let value = match answer.value() {
        Some(value) => value.to_string(),
        None if bounds => "+inf".to_owned(),
        None => answer.verdict().to_string().to_uppercase(),
    };
    let technique = answer
        .technique()
        .unwrap_or_default()
        .to_uppercase()
        .replace(' ', "_");
    format!("FORMULA {} {value} TECHNIQUES {technique}", property.name())
}

fn state_space(
    checker: &Checker,
    run: &Run,
    print: &mut dyn FnMut(&str) -> Result<()>,
) -> Result<Status> {
    let summary = checker.count(&run.budget)?;
    let technique = match summary.nodes {
        Some(_) => "DECISION_DIAGRAMS",
        None => "EXPLICIT",
    };
    let figures = [
        ("STATES", summary.states),
        ("TRANSITIONS", summary.edges),
        ("MAX_TOKEN_IN_PLACE", summary.max_in_place.into()),
        ("MAX_TOKEN_PER_MARKING", summary.max_per_marking),
    ];
    for (key, figure) in figures {
        let value = match summary.outcome {
            Outcome::Complete => figure.to_string(),
            Outcome::Unbounded(_) => "+inf".to_owned(),
            _ => return Ok(Status::Unknown),
        };
        print(&format!("STATE_SPACE {key} {value} TECHNIQUES {technique}"))?;
    }
    Ok(Status::Answered)
}
