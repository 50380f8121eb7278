//! Search across processes: the same answers as one, speed beside LTSmin, memory, and being killed.

mod common;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use common::hosts::{Hosts, Namespaces};
use common::{Sample, geometric_mean, header, measure, median, placet, row, selected};
use serde_json::Value;

const NETS: [&str; 8] = [
    "Kanban-PT-00005",
    "FMS-PT-00005",
    "SwimmingPool-PT-02",
    "MAPK-PT-00008",
    "SmallOperatingSystem-PT-MT0064DC0032",
    "Peterson-PT-3",
    "SharedMemory-PT-000010",
    "Referendum-PT-0015",
];
const PHILOSOPHERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/nets/philosophers.pn");
const KANBAN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/nets/kanban.pn");
const LIMIT: Duration = Duration::from_secs(300);

fn alone(arguments: &[&str]) -> Command {
    let mut command = placet();
    command
        .args(arguments)
        .args(["--engine", "explicit", "--json"]);
    command
}

fn states(sample: &Sample) -> f64 {
    let count = sample.json()["states"]
        .as_str()
        .and_then(|text| text.parse().ok());
    count.unwrap_or_else(|| panic!("no count: {}", sample.stderr))
}

fn slowest(samples: &[Sample]) -> f64 {
    samples.iter().map(|sample| sample.wall).fold(0.0, f64::max)
}

fn largest(samples: &[Sample]) -> f64 {
    samples
        .iter()
        .map(|sample| sample.megabytes)
        .fold(0.0, f64::max)
}

/// The corpus's plain nets with at most so many states.
fn instances(corpus: &Path, most: u64) -> Vec<PathBuf> {
    let is_wanted = |folder: &PathBuf| {
        let expected = std::fs::read_to_string(folder.join("expected.tsv")).unwrap_or_default();
        let mut counts = expected
            .lines()
            .filter_map(|line| line.strip_prefix("StateSpace\tSTATES\t"));
        counts.any(|count| count.parse().is_ok_and(|count: u64| count <= most))
    };
    let folders = corpus.read_dir().expect("the corpus reads").flatten();
    let mut wanted = Vec::from_iter(folders.map(|entry| entry.path()).filter(is_wanted));
    wanted.sort();
    wanted
}

/// Compares counts, deadlock, reachability and bounds with one process's, on each of `clusters`.
fn agreement(corpus: &Path, most: u64, clusters: &[Hosts]) {
    let verdicts = |sample: &Sample| -> Vec<[Value; 2]> {
        let results = sample.json()["results"].take();
        let results = results
            .as_array()
            .unwrap_or_else(|| panic!("{}", sample.stderr))
            .iter();
        results
            .map(|result| [result["verdict"].clone(), result["value"].clone()])
            .collect()
    };
    let (folders, mut questions) = (instances(corpus, most), 0);
    for folder in &folders {
        let files = [
            "model.pnml",
            "ReachabilityCardinality.xml",
            "ReachabilityFireability.xml",
            "UpperBounds.xml",
        ];
        let [net, files @ ..] = files.map(|name| folder.join(name).display().to_string());
        let (counting, mut checking) = (["states", &net], vec!["check", &net, "--deadlock"]);
        let present = files.iter().filter(|file| Path::new(file).exists());
        checking.extend(present.flat_map(|file| ["--properties", file]));
        let count = measure(&mut alone(&counting), LIMIT).json();
        let expected = verdicts(&measure(&mut alone(&checking), LIMIT));
        assert!(
            count["outcome"] == "complete"
                && expected.iter().all(|[verdict, _]| verdict != "unknown"),
            "{net}"
        );
        for hosts in clusters {
            assert_eq!(hosts.run(&counting, |_| LIMIT)[0].json(), count, "{net}");
            assert_eq!(
                verdicts(&hosts.run(&checking, |_| LIMIT)[0]),
                expected,
                "{net}"
            );
        }
        questions += expected.len();
    }
    let sizes = Vec::from_iter(clusters.iter().map(Hosts::len));
    println!(
        "{} nets and {questions} questions agree on {sizes:?} processes",
        folders.len()
    );
}

fn speed(corpus: &Path) {
    let (hosts, ltsmin, mut gains) = (
        Hosts::on_loopback(2),
        common::peer("pnml2lts-dist"),
        Vec::new(),
    );
    header(&[
        "Net",
        "One thread",
        "Two processes",
        "Gain",
        "LTSmin, two processes",
    ]);
    for name in NETS {
        let net = corpus.join(name).join("model.pnml").display().to_string();
        let one = median(&mut alone(&["states", &net]), LIMIT, 5);
        let mut walls = [(); 5].map(|()| {
            let samples = hosts.run(&["states", &net], |_| LIMIT);
            assert_eq!(samples[0].json(), one.json());
            slowest(&samples)
        });
        walls.sort_by(f64::total_cmp);
        let peer = ltsmin.as_ref().map_or(String::new(), |program| {
            // It forks, so it is `timeout` that ends the whole group.
            let mut command = Command::new("timeout");
            command.args(["-sKILL", &common::peer_limit(10.0).as_secs().to_string()]);
            let sample = measure(command.arg(program).args(["--procs=2", &net]), LIMIT);
            let is_done = sample.stderr.contains(&format!(" {} states", states(&one)));
            format!("{}{:.1}", if is_done { "" } else { "> " }, sample.wall)
        });
        gains.push(one.wall / walls[2]);
        let [gain, one, two] =
            [one.wall / walls[2], one.wall, walls[2]].map(|figure| format!("{figure:.2}"));
        row(&[name.to_owned(), one, two, gain, peer]);
    }
    println!("\ngeometric mean: {:.2}", geometric_mean(&gains));
}

/// The bytes that Linux has sent on the loopback interface.
fn loopback_bytes() -> f64 {
    let text = std::fs::read_to_string("/sys/class/net/lo/statistics/tx_bytes");
    text.ok()
        .and_then(|text| text.trim().parse().ok())
        .unwrap_or(f64::NAN)
}

fn memory() {
    let hosts = Hosts::on_loopback(4);
    header(&[
        "Net",
        "States",
        "One alone, MB",
        "Largest of four, MB",
        "Share",
        "CPU ns a state",
        "Bytes sent a state",
    ]);
    for (name, net, size) in [("Philosophers", PHILOSOPHERS, 16), ("Kanban", KANBAN, 7)] {
        let size_flag = format!("-Dn={size}");
        let arguments = ["states", net, &size_flag];
        let (one, before) = (measure(&mut alone(&arguments), LIMIT), loopback_bytes());
        let four = hosts.run(&arguments, |_| LIMIT);
        assert_eq!(four[0].json(), one.json());
        let (states, cpu) = (
            states(&one),
            four.iter().map(|sample| sample.cpu).sum::<f64>(),
        );
        let share = 100.0 * largest(&four) / one.megabytes;
        let figures = [
            states,
            one.megabytes,
            largest(&four),
            share,
            1e9 * cpu / states,
            (loopback_bytes() - before) / states,
        ];
        row(&[
            &[format!("{name}, {size}")][..],
            &figures.map(|figure| format!("{figure:.1}")),
        ]
        .concat());

        let limited = [&arguments[..], &["--memory-limit", "200M"]].concat();
        assert_eq!(
            measure(&mut alone(&limited), LIMIT).json()["outcome"],
            "stopped"
        );
        assert_eq!(hosts.run(&limited, |_| LIMIT)[0].json(), one.json());
    }
    println!("\nunder a limit of 200 MB, one process stops and four count both");
}

/// Kills one of three processes at a random moment, and resumes.
fn kills() {
    let (hosts, mut random) = (Hosts::on_loopback(3), fastrand::Rng::new());
    let (mut killed, mut resumed, mut longest) = (0, 0, 0.0f64);
    let counting = ["states", PHILOSOPHERS, "-Dn=14"];
    let expected = measure(&mut alone(&counting), LIMIT).json();
    let mut usual = Duration::from_secs(2);
    while killed < 20 {
        let folder = tempfile::tempdir().expect("a scratch folder");
        let saved = folder.path().display().to_string();
        let arguments = [
            &counting[..],
            &["--checkpoint", &saved, "--checkpoint-every", "0.1"],
        ]
        .concat();
        let (victim, moment) = (random.usize(..hosts.len()), usual.mul_f64(random.f64()));
        let samples = hosts.run(
            &arguments,
            |process| if process == victim { moment } else { LIMIT },
        );
        if samples[0].succeeded {
            assert_eq!(samples[0].json(), expected);
            usual = Duration::from_secs_f64(samples[0].wall);
            continue;
        }
        for (_, sample) in samples
            .iter()
            .enumerate()
            .filter(|(process, _)| *process != victim)
        {
            assert!(
                sample.succeeded || sample.stderr.contains(&format!("process {victim} (")),
                "{}",
                sample.stderr
            );
            assert!(sample.json()["states"].is_null());
        }
        (killed, longest) = (
            killed + 1,
            longest.max(slowest(&samples) - samples[victim].wall),
        );
        let marks = std::fs::read_to_string(folder.path().join("worker-0.marks"));
        resumed += usize::from(marks.is_ok_and(|marks| marks.contains("segments")));
        assert_eq!(hosts.run(&arguments, |_| LIMIT)[0].json(), expected);
    }
    println!(
        "20 kills, {resumed} after a checkpoint: the others ended within {longest:.2} s, and each count was right"
    );
}

/// A link that goes down tells nobody, unlike a process that is killed.
fn pulled_cable(namespaces: &Namespaces) {
    let hosts = namespaces.hosts(3);
    std::thread::scope(|scope| {
        let run = scope.spawn(|| hosts.run(&["states", PHILOSOPHERS, "-Dn=16"], |_| LIMIT));
        std::thread::sleep(Duration::from_secs(2));
        namespaces.disconnect(2);
        let pulled = Instant::now();
        let samples = run.join().expect("the run ends");
        assert!(
            samples
                .iter()
                .all(|sample| sample.json()["states"].is_null())
        );
        assert!(
            samples[..2]
                .iter()
                .all(|sample| sample.stderr.contains("process 2 ("))
        );
        println!(
            "a link that went down ended all within {:.1?}",
            pulled.elapsed()
        );
    });
}

fn main() {
    let corpus = common::corpus("mcc");
    if let Some(corpus) = corpus.as_ref().filter(|_| selected("speed")) {
        speed(corpus);
    }
    if selected("memory") {
        memory();
    }
    if selected("kills") {
        kills();
    }
    if let Some(corpus) = corpus.as_ref().filter(|_| selected("agreement")) {
        agreement(corpus, 10_000_000, &[1, 2, 3, 4].map(Hosts::on_loopback));
    }
    if let Some(corpus) = corpus.as_ref().filter(|_| selected("namespaces"))
        && let Some(namespaces) = Namespaces::new(4)
    {
        agreement(corpus, 10_000_000, &[namespaces.hosts(4)]);
        pulled_cable(&namespaces);
    }
}
