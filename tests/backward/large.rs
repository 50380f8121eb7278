//! Large but plain nets, which must cost no more than their size.

use placet::ErrorKind;
use placet::backward::{CounterMachine, Safety, Verifier};
use placet::formats::{Format, Reader};
use placet::logic::Formula;
use placet::run::{Budget, Stop};

const SIZE: usize = 3000;

/// Decides within a budget that is linear in the size, and gives the steps of a witness.
fn steps(net: &str, target: &str, replicated: &[&str]) -> Option<usize> {
    let reader = Reader::new().format(Format::Pnut);
    let net = reader
        .read_bytes(format!("{net}\n<p0>").as_bytes(), &Budget::new())
        .unwrap();
    let replicated = Vec::from_iter(replicated.iter().map(|name| net.find_place(name).unwrap()));
    let target = Formula::parse(target, &net).unwrap();
    let machine = CounterMachine::from_net(&net, &target, &replicated, &Budget::new()).unwrap();
    let budget = Budget::new()
        .state_limit(10)
        .memory_limit(2000 * SIZE as u64);
    let report = Verifier::new(&machine).check(&budget);
    assert!(
        !matches!(report.verdict(), Safety::Unknown(_)),
        "{}",
        target.display(&net)
    );
    report.witness().map(|witness| witness.rules().len())
}

#[test]
fn a_long_chain() {
    let chain = format!("for i = 1 to {SIZE} {{ p[i - 1] -> p[i] }}");
    assert_eq!(steps(&chain, &format!("p{SIZE}"), &[]), Some(SIZE));
    assert_eq!(
        steps(&chain, &format!("p{SIZE} >= 2 || p7 && p9"), &[]),
        None
    );
    assert_eq!(
        steps(&chain, &format!("p{SIZE} >= 2"), &["p0"]),
        Some(2 * SIZE)
    );
}

#[test]
fn a_wide_fork() {
    let all =
        |stem: &str| Vec::from_iter((1..=SIZE).map(|index| format!("{stem}{index}"))).join(", ");
    let fork = format!(
        "p0 -> {}\nfor i = 1 to {SIZE} {{ a[i] -> b[i] }}\n{} -> p1",
        all("a"),
        all("b")
    );
    assert_eq!(steps(&fork, "p1", &[]), Some(SIZE + 2));
    assert_eq!(steps(&fork, "b700 && b900", &[]), Some(3));
    assert_eq!(steps(&fork, "p1 >= 2", &[]), None);
    assert_eq!(steps(&fork, "a5 && b5 && a6", &[]), None);
}

#[test]
fn a_wide_choice() {
    let choice = format!("for i = 1 to {SIZE} {{ p0 -> a[i]; a[i] -> p1 }}");
    assert_eq!(steps(&choice, "p1", &[]), Some(2));
    assert_eq!(steps(&choice, "p1 >= 2 || a1 && a2", &[]), None);
}

#[test]
fn reading_keeps_to_the_budget() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let rules = "x>=1->x'=x+1;".repeat(20_000);
    std::fs::write(&file, format!("vars x rules {rules} init target x >= 1")).unwrap();
    let read = |bytes| CounterMachine::read_file(&file, &Budget::new().memory_limit(bytes));
    assert_eq!(
        read(1 << 20).unwrap_err().kind(),
        ErrorKind::Stopped(Stop::Memory)
    );
    assert_eq!(read(1 << 24).unwrap().rules().len(), 20_000);
}
