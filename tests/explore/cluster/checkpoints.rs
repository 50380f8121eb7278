//! Stopping and resuming.

use std::fs;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use placet::Result;
use placet::check::ModelChecker;
use placet::cluster::Cluster;
use placet::explore::{Explorer, ModelExplorer, Outcome, Summary};
use placet::logic::{Property, Verdict};
use placet::net::Net;
use placet::run::{Budget, Stop};
use tempfile::{TempDir, tempdir};

use super::{Counters, together};
use crate::common::net;
use crate::{count, rings};

const NEVER: Duration = Duration::MAX;

/// What each of two processes that keep checkpoints in `folder` gets.
fn keeping<T: Send>(folder: &Path, period: Duration, call: impl Fn(Cluster) -> T + Sync) -> Vec<T> {
    together(2, |cluster, _| call(cluster.checkpoints(folder, period)))
}

fn count_up_to(states: u64, net: &Net, folder: &Path) -> Vec<Result<Summary>> {
    keeping(folder, NEVER, |cluster| {
        cluster.count(net, &Budget::new().state_limit(states))
    })
}

/// Sixteen toggles, and a pile that outgrows its field once half of them are on.
fn widening() -> Net {
    let toggles = (0..16).map(|index| format!("off{index}=1; t{index}: off{index} -> on{index}; "));
    let half_on = String::from_iter((0..8).map(|index| format!("?on{index} ")));
    net(&format!(
        "{}grow: {half_on} !pile*40 -> pile",
        String::from_iter(toggles)
    ))
}

#[test]
fn a_count_that_stops_again_and_again_ends_right() {
    for net in [rings(4, 4, 3), widening()] {
        let (folder, alone) = (tempdir().unwrap(), count(&Explorer::new(&net)));
        for states in [100, 20_000, 40_000, 60_000] {
            for summary in count_up_to(states, &net, folder.path()) {
                assert_eq!(summary.unwrap().outcome, Outcome::Stopped(Stop::States));
            }
        }
        for summary in keeping(folder.path(), Duration::ZERO, |cluster| {
            cluster.count(&net, &Budget::new())
        }) {
            assert_eq!(summary.unwrap(), alone);
        }
    }
}

#[test]
fn a_resumed_model_is_not_expanded_again_and_may_get_new_questions() {
    let (folder, model) = (tempdir().unwrap(), Counters::new(40));
    let alone = ModelExplorer::new(&Counters::new(40))
        .count(&Budget::new())
        .unwrap();
    let stopped = Budget::new().state_limit(40_000);
    keeping(folder.path(), NEVER, |cluster| {
        cluster.count_model(&model, &stopped).unwrap()
    });
    model.expansions.store(0, Relaxed);
    for summary in keeping(folder.path(), NEVER, |cluster| {
        cluster.count_model(&model, &Budget::new())
    }) {
        assert_eq!(summary.unwrap(), alone);
    }
    assert!(model.expansions.load(Relaxed) < 35_000);
    let checker = ModelChecker::new(&model).unwrap();
    let early =
        [Property::parse("EF (slot0 = 2 && slot1 = 1 && slot2 = 0)", checker.names()).unwrap()];
    for answers in keeping(folder.path(), NEVER, |cluster| {
        cluster.check_model(&model, &early, &Budget::new())
    }) {
        assert_eq!(
            answers.unwrap()[0].path().unwrap().state(3),
            Some(&[2, 1, 0][..])
        );
    }
}

#[test]
fn a_resumed_check_sees_the_states_from_before() {
    let (folder, net) = (tempdir().unwrap(), widening());
    count_up_to(30_000, &net, folder.path());
    let only_initial = "EF (on0 + on1 + on2 + on3 + on4 + on5 + on6 + on7 + on8 + on9 + on10 + on11 + on12 + on13 + on14 + on15 = 0)";
    let properties = [
        Property::parse(only_initial, &net).unwrap(),
        Property::deadlock(),
    ];
    for answers in keeping(folder.path(), NEVER, |cluster| {
        cluster.check(&net, &properties, &Budget::new()).unwrap()
    }) {
        assert_eq!(answers[0].verdict(), &Verdict::True);
        assert_eq!(answers[1].witness().unwrap().steps().len(), 56);
    }
}

#[test]
fn a_checkpoint_that_does_not_fit_is_refused_and_kept() {
    let net = rings(4, 4, 3);
    let [folder, other_run] = [(); 2].map(|()| tempdir().unwrap());
    let refused = |net: &Net, fault: &str| {
        for outcome in count_up_to(u64::MAX, net, folder.path()) {
            let message = outcome.unwrap_err().to_string();
            assert!(message.contains(fault), "{message}");
        }
    };
    for folder in [&folder, &other_run] {
        count_up_to(5000, &net, folder.path());
    }
    refused(&rings(4, 4, 2), "another net");
    let change = |name: &str, edit: &dyn Fn(Vec<u8>) -> Vec<u8>, fault: &str| {
        let path = folder.path().join(name);
        let whole = fs::read(&path).unwrap();
        fs::write(&path, edit(whole.clone())).unwrap();
        refused(&net, fault);
        fs::write(&path, whole).unwrap();
    };
    let flip = |mut bytes: Vec<u8>| {
        bytes[100] ^= 1;
        bytes
    };
    change("worker-1.states", &flip, "damaged");
    change("worker-1.states", &|bytes| bytes[..160].to_vec(), "damaged");
    change("worker-1.marks", &flip, "damaged");
    change(
        "worker-1.marks",
        &|_| b"placet checkpoint 2 0\n".to_vec(),
        "version 2",
    );
    change(
        "worker-1.marks",
        &|_| fs::read(other_run.path().join("worker-1.marks")).unwrap(),
        "another run",
    );
    let wider = keeping(folder.path(), NEVER, |cluster| {
        cluster.threads(2).count(&net, &Budget::new())
    });
    assert!(
        wider[0]
            .as_ref()
            .unwrap_err()
            .message()
            .contains("2 threads in all, not 4")
    );
    for summary in count_up_to(u64::MAX, &net, folder.path()) {
        assert_eq!(summary.unwrap().states, 160_000);
    }
}

/// A copy of a folder in `data`, which `PLACET_BLESS=1` makes with `write` if it is not there.
fn stored(name: &str, write: impl FnOnce(&Path)) -> TempDir {
    let (source, copy) = (
        Path::new("tests/explore/cluster/data").join(name),
        tempdir().unwrap(),
    );
    if std::env::var_os("PLACET_BLESS").is_some() && !source.exists() {
        write(&source);
    }
    for file in fs::read_dir(source).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    copy
}

#[test]
fn version_1_resumes() {
    let net = rings(3, 4, 3);
    let folder = stored("net-1", |folder| drop(count_up_to(1500, &net, folder)));
    // A limit that the checkpoint is already past shows that it was not started afresh.
    assert!(count_up_to(1, &net, folder.path()).remove(0).unwrap().edges > 2000u64.into());
    assert_eq!(
        count_up_to(u64::MAX, &net, folder.path())
            .remove(0)
            .unwrap(),
        count(&Explorer::new(&net))
    );

    let model = Counters::new(11);
    let count = |folder: &Path, states| {
        keeping(folder, NEVER, |cluster| {
            cluster.count_model(&model, &Budget::new().state_limit(states))
        })
        .remove(0)
        .unwrap()
    };
    let folder = stored("model-1", |folder| drop(count(folder, 800)));
    model.expansions.store(0, Relaxed);
    let summary = count(folder.path(), u64::MAX);
    assert_eq!(
        (summary.states, summary.edges),
        (1728u64.into(), 4752u64.into())
    );
    assert!(model.expansions.load(Relaxed) < 1400);
}
