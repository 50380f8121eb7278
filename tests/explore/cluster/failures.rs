//! Processes that differ, stay away or fail.

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use placet::cluster::Cluster;
use placet::explore::{Model, Outcome};
use placet::formats::Reader;
use placet::logic::{Property, Verdict};
use placet::net::Aspect;
use placet::run::{Budget, CancelToken, Stop};
use placet::{Error, ErrorKind, Result};

use super::{Counters, addresses, together};
use crate::rings;

fn all_refuse(what: &str, call: impl Fn(Cluster, bool) -> Result<()> + Sync) {
    for outcome in together(3, |cluster, process| call(cluster, process == 1)) {
        let message = outcome.unwrap_err().to_string();
        assert!(
            message.contains(what) && message.contains("process 1 (127.0.0.1:"),
            "{message}"
        );
    }
}

#[test]
fn processes_that_differ_refuse_each_other() {
    let (budget, net) = (Budget::new(), rings(2, 3, 1));
    all_refuse("another net", |cluster, odd| {
        cluster
            .count(&rings(2, 3, 1 + usize::from(odd)), &budget)
            .map(drop)
    });
    all_refuse("another model", |cluster, odd| {
        cluster
            .count_model(&Counters::new(5 + u64::from(odd)), &budget)
            .map(drop)
    });
    all_refuse("another model", |cluster, odd| {
        cluster
            .model_identity(odd.to_string())
            .count_model(&Counters::new(5), &budget)
            .map(drop)
    });
    let timed = Reader::new()
        .read_bytes(b"t: p -> (0, 2, 1) q; <p>", &budget)
        .unwrap();
    all_refuse("another question", |cluster, odd| {
        let net = timed.without(if odd { &[Aspect::Time] } else { &[] });
        cluster
            .check(&net, &[Property::deadlock()], &budget)
            .map(drop)
    });
    all_refuse("threads", |cluster, odd| {
        cluster
            .threads(1 + usize::from(odd))
            .count(&net, &budget)
            .map(drop)
    });
    all_refuse("another question", |cluster, odd| {
        let property = Property::parse(if odd { "EF p0_1" } else { "EF p0_2" }, &net)?;
        cluster.check(&net, &[property], &budget).map(drop)
    });
    all_refuse("another question", |cluster, odd| match odd {
        true => cluster.count(&net, &budget).map(drop),
        false => cluster.check(&net, &[], &budget).map(drop),
    });
}

#[test]
fn another_version_is_refused() {
    let addresses = addresses(2);
    let other = TcpListener::bind(&addresses[0]).unwrap();
    let greeter = std::thread::spawn(move || {
        let (mut stream, _) = other.accept().unwrap();
        writeln!(
            stream,
            r#"{{"process":0,"terms":[["version of placet","9.9.9"]],"more":1}}"#
        )
        .unwrap();
        stream
    });
    let error = Cluster::new(&addresses, 1)
        .unwrap()
        .count(&rings(1, 2, 1), &Budget::new());
    assert!(
        error
            .unwrap_err()
            .message()
            .contains("another version of placet")
    );
    greeter.join().unwrap();
}

#[test]
fn a_process_that_stays_away_is_named() {
    let addresses = addresses(3);
    for process in [0, 2] {
        let cluster = Cluster::new(&addresses, process)
            .unwrap()
            .wait(Duration::from_millis(50));
        let error = cluster.count(&rings(1, 2, 1), &Budget::new()).unwrap_err();
        assert!(
            error
                .message()
                .contains(&format!("process 1 ({})", addresses[1])),
            "{error}"
        );
    }
}

#[test]
fn a_caller_that_is_no_process_is_ignored() {
    let (addresses, net) = (addresses(2), rings(2, 3, 1));
    let count = |process| Cluster::new(&addresses, process)?.count(&net, &Budget::new());
    std::thread::scope(|scope| {
        let first = scope.spawn(|| count(0));
        let mut calls = std::iter::repeat_with(|| TcpStream::connect(&addresses[0])).flatten();
        let (_silent, mut chatty) = (calls.next(), calls.next().unwrap());
        writeln!(chatty, "hello").unwrap();
        // It listens on its own address, and on no other of the machine.
        assert!(TcpStream::connect(addresses[0].replace("127.0.0.1", "127.0.0.2")).is_err());
        assert_eq!(count(1).unwrap().states, 9);
        assert_eq!(first.join().unwrap().unwrap().states, 9);
    });
}

#[test]
fn a_process_out_of_memory_ends_all_with_its_name() {
    let net = rings(9, 4, 3);
    let budget = |process| Budget::new().memory_limit(if process == 2 { 3 << 20 } else { 1 << 30 });
    for error in together(3, |cluster, process| {
        cluster.count(&net, &budget(process)).unwrap_err()
    }) {
        assert_eq!(error.kind(), ErrorKind::Stopped(Stop::Memory));
        assert!(
            error.message().starts_with("process 2 (127.0.0.1:"),
            "{error}"
        );
    }
    let properties = [
        Property::parse("EF p0_1", &net).unwrap(),
        Property::deadlock(),
    ];
    for answers in together(3, |cluster, process| {
        cluster.check(&net, &properties, &budget(process)).unwrap()
    }) {
        assert_eq!(answers[0].verdict(), &Verdict::True);
        let Verdict::Unknown(reason) = answers[1].verdict() else {
            panic!("{answers:?}")
        };
        assert!(reason.to_string().contains("process 2"), "{reason}");
    }
}

#[test]
fn a_model_that_fails_or_panics_in_one_process_ends_all() {
    for panics in [false, true] {
        let outcomes = together(3, |cluster, process| {
            // The run by which processes compare their models keeps far from these states.
            let model = Counters::with(500, |state| match process == 1 && state[..2] == [30, 0] {
                true if panics => std::panic::resume_unwind(Box::new(())),
                true => Err(Error::new(ErrorKind::Callback, "out of paper")),
                false => Ok(()),
            });
            let count = || {
                cluster
                    .clone()
                    .threads(2)
                    .count_model(&model, &Budget::new())
            };
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(count))
        });
        assert_eq!(outcomes[1].is_err(), panics);
        for outcome in outcomes.into_iter().flatten() {
            let message = outcome.unwrap_err().to_string();
            assert!(
                message.starts_with("process 1") && message.ends_with("paper") != panics,
                "{message}"
            );
        }
    }
}

#[test]
fn cancelling_one_process_stops_all() {
    let token = CancelToken::new();
    let model = Counters::with(500, |state| {
        if state == [20, 0, 0] {
            token.cancel();
        }
        Ok(())
    });
    let budgets = [Budget::new(), Budget::new().cancel_token(&token)];
    for summary in together(2, |cluster, process| {
        cluster.count_model(&model, &budgets[process]).unwrap()
    }) {
        assert_eq!(summary.outcome, Outcome::Stopped(Stop::Cancelled));
    }
}

#[test]
fn a_slow_process_holds_the_others_back() {
    /// Each state has eight new successors, so a process never runs out of work of its own.
    struct Tree<'a>(&'a (dyn Fn(u64) + Sync));
    impl Model for Tree<'_> {
        fn slot_count(&self) -> usize {
            1
        }
        fn group_count(&self) -> usize {
            1
        }
        fn initial_state(&self) -> Result<Vec<u64>> {
            Ok(vec![WIDE])
        }
        fn successors(
            &self,
            _: usize,
            state: &[u64],
            emit: &mut dyn FnMut(&[u64]) -> ControlFlow<()>,
        ) -> Result<ControlFlow<()>> {
            let number = state[0] - WIDE;
            (self.0)(number);
            let mut children = (1..=8)
                .map(|child| 8 * number + child)
                .filter(|&child| child < WIDE);
            Ok(children.try_for_each(|child| emit(&[WIDE + child])))
        }
    }
    const WIDE: u64 = 1 << 40;
    let (token, expanded, meanwhile) = (CancelToken::new(), AtomicU64::new(0), OnceLock::new());
    let fast = |_| _ = expanded.fetch_add(1, Relaxed);
    let slow = |number| {
        if (1000..1020).contains(&number) {
            meanwhile.get_or_init(|| {
                let before = expanded.load(Relaxed);
                std::thread::sleep(Duration::from_secs(1));
                token.cancel();
                expanded.load(Relaxed) - before
            });
        }
    };
    let (models, budget) = (
        [Tree(&fast), Tree(&slow)],
        Budget::new().cancel_token(&token),
    );
    together(2, |cluster, process| {
        cluster.count_model(&models[process], &budget).unwrap()
    });
    assert!(*meanwhile.get().unwrap() < 100_000, "{meanwhile:?}");
}

#[test]
fn a_file_of_hosts_is_read_as_people_write_it() {
    let folder = tempfile::tempdir().unwrap();
    let read = |text: &[u8], process| {
        let path = folder.path().join("hosts");
        std::fs::write(&path, text).unwrap();
        Cluster::read_file(path, process, &Budget::new()).map(|cluster| format!("{cluster:?}"))
    };
    let clean = read(b"node1:2101\n[fd00::1]:2101\n", 1).unwrap();
    let untidy = b"\xef\xbb\xbf# r\xc3\xa4ck 1\r\n\r\n  Node1:2101\t# first\r\n[fd00::1]:2101";
    assert_eq!(read(untidy, 1).unwrap(), clean);
    for (line, fault) in [
        ("node2", "has no port"),
        ("node2:0", "port from 1"),
        ("node2:2101 slots=4", "port from 1"),
        ("a:1 b:2", "is not one"),
        ("0.0.0.0:2101", "every address"),
        ("NODE1:2101", "twice"),
    ] {
        let error = read(format!("node1:2101\n\n{line}\n").as_bytes(), 0).unwrap_err();
        assert!(error.message().contains(fault), "{error}");
        assert_eq!(error.location().unwrap().line(), 3);
    }
    assert!(
        read(b"node1:2101", 1)
            .unwrap_err()
            .message()
            .contains("no process 1")
    );
    assert!(
        read(b"# none", 0)
            .unwrap_err()
            .message()
            .contains("no host")
    );
}
