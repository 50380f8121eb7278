//! Unfolding the contest's coloured nets, beside TAPAAL's `verifypn-linux64`.
//!
//! Both merge colours and use no structural reduction. Neither time includes reading the file:
//! TAPAAL's is the sum of the three that it reports, for its fixed point, partition and unfolding.

mod common;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use common::instances::instances;
use common::{geometric_mean, header, measure, peer, peer_limit, row};
use placet::formats::Reader;
use placet::net::ColourUnfolder;
use placet::run::Budget;

const DEADLOCK: &str = "<property-set><property><id>d</id><formula><exists-path><finally><deadlock/>\
    </finally></exists-path></formula></property></property-set>";

/// The seconds that an unfolding took, and its places and transitions.
type Unfolded = Option<(f64, [usize; 2])>;

fn by_placet(model: &Path, limit: Duration) -> Unfolded {
    let budget = Budget::new().time_limit(limit).memory_limit(3 << 30);
    let folded = Reader::new()
        .folded()
        .read_file(model, &budget)
        .expect("the net is read");
    let start = Instant::now();
    let net = ColourUnfolder::new(&folded)
        .merge(true)
        .unfold(&budget)
        .ok()?;
    Some((
        start.elapsed().as_secs_f64(),
        [net.place_count(), net.transition_count()],
    ))
}

fn by_tapaal(tapaal: &Path, model: &Path, limit: Duration) -> Unfolded {
    let query = model.with_file_name("deadlock.xml");
    std::fs::write(&query, DEADLOCK).expect("the scratch folder is writable");
    // Its memory is capped as ours is, and its lines must arrive before it is ended.
    let mut command = Command::new("prlimit");
    command
        .args(["--as=4000000000", "stdbuf", "-oL"])
        .arg(tapaal);
    command
        .args("-R 0 -r 0 -q 0 -s OverApprox -x 1".split(' '))
        .arg(model)
        .arg(query);
    let output = measure(&mut command, limit).stdout;
    let numbers = |start: &str| -> Vec<f64> {
        let line = output
            .lines()
            .find(|line| line.starts_with(start))
            .unwrap_or_default();
        line.split(' ')
            .filter_map(|word| word.parse().ok())
            .collect()
    };
    let [places, transitions, _] = numbers("Size of unfolded net")[..] else {
        return None;
    };
    let times = ["Color fixpoint", "Partitioned in", "Unfolded in"].map(numbers);
    Some((
        times.concat().iter().sum(),
        [places as usize, transitions as usize],
    ))
}

fn cells(unfolded: Unfolded) -> [String; 2] {
    match unfolded {
        Some((seconds, [places, transitions])) => {
            [format!("{seconds:.3}"), format!("{places} + {transitions}")]
        }
        None => ["Not finished".to_owned(), String::new()],
    }
}

fn main() {
    let Some(instances) = instances("-COL-") else {
        return;
    };
    let (tapaal, limit) = (peer("verifypn-linux64"), peer_limit(10.0));
    header(&[
        "Net",
        "placet s",
        "Places + transitions",
        "TAPAAL s",
        "Places + transitions",
    ]);
    let (mut ratios, mut larger) = (Vec::new(), Vec::new());
    for instance in instances {
        let (name, model) = (instance.name.clone(), instance.folder.join("model.pnml"));
        let ours = by_placet(&model, limit);
        let theirs = tapaal
            .as_ref()
            .and_then(|tapaal| by_tapaal(tapaal, &model, limit));
        row(&[&[name.clone()][..], &cells(ours), &cells(theirs)].concat());
        if let Some((peer_seconds, peer_size)) = theirs {
            let seconds = ours.map_or(limit.as_secs_f64(), |(seconds, _)| seconds);
            ratios.extend((peer_seconds >= 1.0).then_some(peer_seconds / seconds));
            larger.extend(
                ours.filter(|(_, size)| size[0] > peer_size[0] || size[1] > peer_size[1])
                    .map(|_| name),
            );
        }
    }
    if !ratios.is_empty() {
        let (count, mean) = (ratios.len(), geometric_mean(&ratios));
        println!(
            "\nOn the {count} nets that TAPAAL unfolds in a second or more, placet is {mean:.1} times as fast."
        );
    }
    if tapaal.is_some() {
        println!("Unfoldings that are larger than TAPAAL's: {larger:?}");
    }
}
