//! How many of the contest's reachability verdicts are certified, and how long checking takes.

mod common;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use common::instances::instances;
use common::{Sample, greatest, header, measure, peer, placet, row};

const EXAMINATIONS: [&str; 2] = ["ReachabilityCardinality", "ReachabilityFireability"];
const LIMIT: Duration = Duration::from_secs(60);
/// z3 gets the scripts of up to this many bytes.
const MOST_FOR_Z3: u64 = 1 << 20;
const Z3_LIMIT: Duration = Duration::from_secs(20);

fn check(folder: &Path, examination: &str, certificate: Option<&Path>) -> Sample {
    let mut command = placet();
    command.arg("check").arg(folder.join("model.pnml"));
    command
        .arg("--properties")
        .arg(folder.join(format!("{examination}.xml")));
    command.args(
        certificate
            .iter()
            .flat_map(|file| [Path::new("--certificate"), file]),
    );
    measure(command.args(["--time-limit", "10", "--json"]), LIMIT)
}

/// The results that `counts`, and those of them that have no witness.
fn tally(sample: &Sample, counts: impl Fn(&serde_json::Value) -> bool) -> [usize; 2] {
    let json = sample.json();
    let results = json["results"].as_array().into_iter().flatten();
    let counted = Vec::from_iter(results.filter(|result| counts(result)));
    let proved = counted.iter().filter(|result| result["witness"].is_null());
    [counted.len(), proved.count()]
}

fn z3_says(z3: &Path, net: &Path, certificate: &Path) -> &'static str {
    let script = certificate.with_extension("smt2");
    let mut export = placet();
    export
        .arg("certify")
        .args([net, certificate])
        .arg("--smt")
        .arg(&script);
    assert!(measure(&mut export, LIMIT).succeeded);
    if script.metadata().expect("the script is written").len() > MOST_FOR_Z3 {
        return "too large";
    }
    let sample = measure(Command::new(z3).arg(&script), Z3_LIMIT);
    assert!(
        sample.stdout.lines().all(|line| line == "unsat"),
        "z3 refutes {}",
        net.display()
    );
    if sample.timed_out {
        "too slow"
    } else {
        "confirmed"
    }
}

fn main() {
    let Some(instances) = instances("-PT-") else {
        return;
    };
    let (z3, mut totals, mut ratios) = (peer("z3"), [0; 4], Vec::new());
    let (mut times, mut by_z3) = (Vec::new(), BTreeMap::<_, usize>::new());
    header(&[
        "Net",
        "Examination",
        "Verdicts",
        "No witness",
        "Certified",
        "No witness",
        "Finding s",
        "Checking s",
        "z3",
    ]);
    for instance in instances {
        let (name, folder) = (&instance.name, &instance.folder);
        for examination in EXAMINATIONS {
            let (net, file) = (folder.join("model.pnml"), folder.join(examination));
            let plain = check(folder, examination, None);
            let certified = check(folder, examination, Some(&file));
            let counts = [
                tally(&plain, |result| result["verdict"] != "unknown"),
                tally(&certified, |result| result["certified"] == true),
            ]
            .concat();
            (totals.iter_mut().zip(&counts)).for_each(|(total, count)| *total += count);
            let mut cells = vec![name.clone(), examination.to_owned()];
            cells.extend(counts.iter().map(ToString::to_string).chain([plain.cell()]));
            if file.exists() {
                let checking = measure(placet().arg("certify").args([&net, &file]), LIMIT);
                assert!(checking.succeeded, "{name}: {}", checking.stdout);
                ratios.push(checking.cpu / plain.cpu);
                cells.push(checking.cell());
                times.push(checking.cpu);
                if let Some(z3) = &z3 {
                    let said = z3_says(z3, &net, &file);
                    *by_z3.entry(said).or_default() += 1;
                    cells.push(said.to_owned());
                }
            }
            row(&cells);
        }
    }
    ratios.sort_by(f64::total_cmp);
    let [verdicts, proofs, certified, certified_proofs] = totals;
    println!(
        "\nCertified: {certified} of {verdicts}, and {certified_proofs} of {proofs} without a witness."
    );
    if let Some(median) = ratios.get(ratios.len() / 2) {
        println!(
            "Checking takes {median:.2} of the time for finding, as a median, and at most {:.2} s.",
            greatest(times)
        );
        println!("z3 on the {} certificates: {by_z3:?}", ratios.len());
    }
}
