//! How closely each engine keeps to a cancel and to a memory limit, on work that it cannot finish.

mod common;

use std::process::Command;
use std::time::Duration;

use common::{corpus, header, measure, placet, row, selected};

const CANCEL_AFTER: f64 = 3.0;
const MEGABYTES: f64 = 100.0;
/// An engine that needs little memory may not reach the limit in this time.
const PATIENCE: &str = "15";

/// `MCC/` stands for that folder of the corpus.
const CASES: [(&str, &str); 16] = [
    (
        "Explicit",
        "states examples/nets/philosophers.pn -D n=40 --engine explicit",
    ),
    (
        "Explicit, 2 threads",
        "states examples/nets/philosophers.pn -D n=40 --engine explicit --threads 2",
    ),
    ("Graph", "graph examples/nets/philosophers.pn -D n=40"),
    (
        "CTL on a graph",
        "check MCC/Kanban-PT-00050/model.pnml --engine explicit --live",
    ),
    (
        "Query",
        "query examples/nets/philosophers.pn -D n=11 -e forall~a~in~S~[forall~b~in~S~[nsucc(a)+nsucc(b)>=0]]",
    ),
    (
        "Coverability set",
        "coverability MCC/Kanban-PT-00050/model.pnml",
    ),
    (
        "Decision diagrams",
        "states MCC/Solitaire-PT-EngNC7x7/model.pnml --engine symbolic",
    ),
    ("Unfolding", "unfold MCC/Solitaire-PT-EngNC7x7/model.pnml"),
    (
        "Unfolding and SAT",
        "check MCC/Solitaire-PT-EngNC7x7/model.pnml --engine unfolding --deadlock",
    ),
    (
        "Backward",
        "check MCC/DoubleExponent-PT-010/model.pnml --engine backward --properties MCC/DoubleExponent-PT-010/ReachabilityFireability.xml",
    ),
    (
        "Babylon's search",
        "cover MCC/../coverability/PN/kanban.spec --algorithm 2 --sets tree",
    ),
    (
        "Structure",
        "structure MCC/ASLink-PT-08a/model.pnml --find place-semiflows",
    ),
    (
        "Timed graph",
        "timed examples/nets/philosophers-timed.pn -D n=40",
    ),
    (
        "Simulation",
        "simulate examples/nets/protocol.pn --until 1000000000s",
    ),
    (
        "Graph transformation",
        "approximate examples/graphs/ring.gts --depth 40",
    ),
    ("Front door", "mcc MCC/ASLink-PT-08a CTLFireability"),
];

fn main() {
    let Some(folder) = corpus("mcc") else { return };
    header(&[
        "Engine",
        "Seconds from cancel to exit",
        &format!("Peak MB under a limit of {MEGABYTES}"),
    ]);
    for (name, line) in CASES.into_iter().filter(|(name, _)| selected(name)) {
        let expand = |word: &str| {
            word.replace("MCC", &folder.to_string_lossy())
                .replace('~', " ")
        };
        let (arguments, limit) = (
            Vec::from_iter(line.split(' ').map(expand)),
            Duration::from_secs(60),
        );
        let mut interrupted = Command::new("timeout");
        interrupted.args(["--foreground", "--signal=INT", &CANCEL_AFTER.to_string()]);
        let cancelled = measure(
            interrupted.arg(placet().get_program()).args(&arguments),
            limit,
        );
        assert!(
            cancelled.wall >= CANCEL_AFTER,
            "{name} ended early: {}",
            cancelled.stderr
        );
        let memory = [
            "--memory-limit",
            &format!("{MEGABYTES}M"),
            "--time-limit",
            PATIENCE,
        ];
        let confined = measure(placet().args(&arguments).args(memory), limit);
        row(&[
            name.to_owned(),
            format!("{:.2}", cancelled.wall - CANCEL_AFTER),
            format!("{:.0}", confined.megabytes),
        ]);
    }
}
