//! The examinations of the Model Checking Contest, and the lines that answer them.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::Report;
use crate::base::Budget;
use crate::formats::{PropertyReader, Reader};
use crate::logic::summary::Outcome;
use crate::logic::{Answer, Property, Reason, Technique, Verdict};
use crate::net::Net;
use crate::portfolio::{Checker, Fullest};
use crate::{Error, Result};

/// One of the contest's examinations. It parses from its name, such as `CTLFireability`.
#[derive(Clone, Copy, Debug)]
pub struct Examination {
    name: &'static str,
    asks: Asks,
}

#[derive(Clone, Copy, Debug)]
enum Asks {
    Figures,
    /// The same property of every net.
    Always(fn() -> Property),
    /// The formulas in the XML file of the examination's name.
    Formulas,
    /// The bounds in such a file.
    Bounds,
}

impl Examination {
    /// Every examination that can be answered.
    pub const ALL: &[Self] = &[
        Self::new("StateSpace", Asks::Figures),
        Self::new("ReachabilityDeadlock", Asks::Always(Property::deadlock)),
        Self::new("OneSafe", Asks::Always(Property::one_safe)),
        Self::new("QuasiLiveness", Asks::Always(Property::quasi_live)),
        Self::new("StableMarking", Asks::Always(Property::stable_place)),
        Self::new("Liveness", Asks::Always(Property::live)),
        Self::new("UpperBounds", Asks::Bounds),
        Self::new("ReachabilityCardinality", Asks::Formulas),
        Self::new("ReachabilityFireability", Asks::Formulas),
        Self::new("CTLCardinality", Asks::Formulas),
        Self::new("CTLFireability", Asks::Formulas),
        Self::new("LTLCardinality", Asks::Formulas),
        Self::new("LTLFireability", Asks::Formulas),
    ];

    const fn new(name: &'static str, asks: Asks) -> Self {
        Self { name, asks }
    }

    /// The name, as the contest spells it.
    pub fn name(self) -> &'static str {
        self.name
    }

    fn line(self, net: &Net, property: &Property, answer: &Answer) -> String {
        let value = match (answer.value(), self.asks) {
            (Some(value), _) => value.to_string(),
            (None, Asks::Bounds) => "+inf".to_owned(),
            (None, _) => answer.verdict().to_string().to_uppercase(),
        };
        let words = techniques(net, answer.decided_by().unwrap_or(Technique::STRUCTURE));
        format!("FORMULA {} {value} TECHNIQUES {words}", property.name())
    }
}

impl FromStr for Examination {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.iter().find(|known| known.name == name).copied();
        found.ok_or_else(|| Error::invalid(format!("there is no examination `{name}`")))
    }
}

/// Answers examinations on a folder that holds `model.pnml` and the contest's property files.
#[derive(Clone, Debug)]
#[must_use]
pub struct Contest {
    folder: PathBuf,
    threads: usize,
    is_certified: bool,
}

impl Contest {
    /// A contestant that works on the caller's thread.
    pub fn new(folder: impl AsRef<Path>) -> Self {
        Self {
            folder: folder.as_ref().to_owned(),
            threads: 1,
            is_certified: false,
        }
    }

    /// Uses up to this many threads.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Whether to give only the verdicts that are [certified](Checker::certify). A state space's
    /// figures never are.
    pub fn certified(self, is_certified: bool) -> Self {
        Self {
            is_certified,
            ..self
        }
    }

    /// Passes each line to `print` as soon as it is known, since the contest may end a run at any
    /// time. If nothing is known, even after an error, the one line is `CANNOT_COMPUTE`.
    ///
    /// The report's text is those lines, and its JSON is that of [`Report::states`] or
    /// [`Report::answers`], without witnesses.
    pub fn examine(
        &self,
        examination: Examination,
        budget: &Budget,
        mut print: impl FnMut(&str),
    ) -> Result<Report> {
        let mut text = String::new();
        let report = self.answer(examination, budget, &mut |line| {
            print(line);
            text.extend([line, "\n"]);
        });
        if text.is_empty() {
            text += "CANNOT_COMPUTE";
            print(&text);
        }
        let fields = Default::default();
        report.map(|report| Report {
            fields,
            text,
            ..report
        })
    }

    fn answer(
        &self,
        examination: Examination,
        budget: &Budget,
        print: &mut dyn FnMut(&str),
    ) -> Result<Report> {
        let net = Reader::new()
            .folded()
            .read_file(self.folder.join("model.pnml"), budget)?;
        let checker = Checker::new(&net).threads(self.threads).witnesses(false);
        let properties = match examination.asks {
            Asks::Figures if self.is_certified => {
                return Err(Error::unsupported(
                    "the figures of a state space have no certificate",
                ));
            }
            Asks::Figures => return figures(&net, &checker, budget, print),
            Asks::Always(property) => vec![property().named(examination.name)],
            Asks::Formulas | Asks::Bounds => {
                let file = self.folder.join(format!("{}.xml", examination.name));
                PropertyReader::new(&net)
                    .prefer_ltl(examination.name.starts_with("LTL"))
                    .read_file(file, budget)?
            }
        };
        let tell = |index: usize, answer: &Answer| {
            print(&examination.line(&net, &properties[index], answer))
        };
        let (mut report, answers) = if self.is_certified {
            let certified = checker.certify_each(&properties, budget, tell)?;
            let mut report = Report::certified(&properties, &certified);
            report.is_answered = (0..properties.len()).all(|index| certified.is_certified(index));
            (report, certified.answers)
        } else {
            let answers = checker.check_each(&properties, budget, tell);
            (Report::answers(&net, &properties, &answers), answers)
        };
        for (property, answer) in properties.iter().zip(&answers) {
            if let Verdict::Unknown(Reason::Faulty(fault)) = answer.verdict() {
                report.notes.push(format!("{}: {fault}", property.name()));
            }
        }
        Ok(report)
    }
}

/// A technique in the words of the contest's submission manual.
fn techniques(net: &Net, technique: Technique) -> String {
    let words = match technique {
        Technique::SKELETON => return "ABSTRACTIONS".to_owned(),
        Technique::COLOURED_WALKS => return "EXPLICIT".to_owned(),
        Technique::STRUCTURE | Technique::INITIAL_MARKING | Technique::TAUTOLOGY => "TOPOLOGICAL",
        Technique::DECISION_DIAGRAMS => "DECISION_DIAGRAMS",
        Technique::STATE_EQUATION | Technique::HOME_MARKING => "SAT_SMT TOPOLOGICAL",
        Technique::INDUCTION => "SAT_SMT",
        Technique::UNFOLDING | Technique::MERGED_PROCESS => "NET_UNFOLDING SAT_SMT",
        Technique::STUBBORN_SETS => "EXPLICIT STUBBORN_SETS",
        Technique::BACKWARD_REACHABILITY | Technique::COVERABILITY_GRAPH => "ABSTRACTIONS",
        Technique::EXPLICIT_SEARCH | Technique::STATE_GRAPH => "EXPLICIT STATE_COMPRESSION",
        Technique::PARTS | Technique::LEMMAS => "EXPLICIT SAT_SMT STRUCTURAL_REDUCTION",
        _ => "EXPLICIT",
    };
    let unfolded = net.coloured().map_or("", |_| " UNFOLDING_TO_PT");
    format!("{words}{unfolded}")
}

fn figures(
    net: &Net,
    checker: &Checker,
    budget: &Budget,
    print: &mut dyn FnMut(&str),
) -> Result<Report> {
    const IN_PLACE: &str = "MAX_TOKEN_IN_PLACE";
    const PER_MARKING: &str = "MAX_TOKEN_PER_MARKING";
    let mut printed = Vec::new();
    let mut tell = |key: &'static str, value: String, technique: Technique| {
        if !printed.contains(&key) {
            printed.push(key);
            let words = techniques(net, technique);
            print(&format!("STATE_SPACE {key} {value} TECHNIQUES {words}"));
        }
    };
    let (summary, engine) = checker.count_or_bound(budget, &mut |fullest, most, technique| {
        let key = match fullest {
            Fullest::Place => IN_PLACE,
            Fullest::Marking => PER_MARKING,
        };
        tell(
            key,
            most.to_string(),
            technique.unwrap_or(Technique::STRUCTURE),
        );
    })?;
    let technique = match (summary.nodes, engine.name()) {
        (Some(_), _) => Technique::DECISION_DIAGRAMS,
        (None, "equation") => Technique::STATE_EQUATION,
        (None, _) => Technique::EXPLICIT_SEARCH,
    };
    for (key, figure) in [
        ("STATES", &summary.states),
        ("TRANSITIONS", &summary.edges),
        (IN_PLACE, &summary.max_in_place.into()),
        (PER_MARKING, &summary.max_per_marking),
    ] {
        match summary.outcome {
            Outcome::Complete => tell(key, figure.to_string(), technique),
            Outcome::Unbounded(_) => tell(key, "+inf".to_owned(), technique),
            Outcome::Stopped(_) => break,
        }
    }
    Ok(Report::states(net, &summary))
}
