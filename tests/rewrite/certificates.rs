//! The checker of certificates, on a stored file and on spoilt copies of it.

use placet::rewrite::Certificate;
use placet::run::Budget;
use placet::{ErrorKind, Result};

use crate::example;

const STORED: &str = include_str!("data/chain-1.certificate");

fn check(text: &str) -> Result<()> {
    Certificate::parse(text, &example("chain.gts"), &Budget::new())?.check(&Budget::new())
}

#[test]
fn version_1_still_opens() {
    let certificate = Certificate::parse(STORED, &example("chain.gts"), &Budget::new()).unwrap();
    certificate.check(&Budget::new()).unwrap();
    let names = Vec::from_iter(certificate.claims().map(|claim| claim.1.name()));
    assert_eq!(names, ["leak", "two_tails", "self_loop"]);
    assert_eq!(certificate.to_string(), STORED);
    let error = check(&STORED.replace("certificate 1", "certificate 2")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
}

#[test]
fn each_obligation_is_checked() {
    for (old, new, fault) in [
        (
            "exclude Link(n0,n0);",
            "exclude Link(n0,n0); exclude Tail(x);",
            "initial graph contains",
        ),
        (
            "exclude Link(n0,n0);",
            "exclude Link(n0,n1);",
            "rule `Grow` makes",
        ),
        ("exclude Link(n0,n0);", "", "is not excluded"),
        ("Secret(x) Public(x)", "Secret(x) Public(y)", "in the net"),
        (
            "start p0 p1;",
            "start p0 p4;",
            "no image of the initial graph",
        ),
        ("p1 -> p2 p3 p4;", "p1 -> p5 p3 p4;", "no image of rule"),
        ("rule 0: p1", "rule 7: p1", "no image of rule"),
        ("rule 0: p4 -> p5 p6 p4;", "", "in the net"),
        ("always p1 + p4 <= 1;", "", "in the net"),
        (
            "always p1 + p4 <= 1;",
            "always p1 + p4 + p6 <= 1;",
            "can raise",
        ),
        (
            "proof from 0;\nabsent self",
            "proof from 1;\nabsent self",
            "lacks the initial graph",
        ),
        (STORED, "placet rewriting certificate 1", "no claim"),
    ] {
        assert!(STORED.contains(old), "{old}");
        let error = check(&STORED.replace(old, new)).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Invalid && error.message().contains(fault),
            "{new}: {error}"
        );
    }
}

#[test]
fn a_cut_file_is_never_taken_for_more_than_it_proves() {
    for end in 0..STORED.len() {
        let cut = &STORED[..end];
        if check(cut).is_ok() {
            assert!(
                cut.contains("always p1 + p4 <= 1;") && !cut.trim_end().ends_with("Link(x,x);")
            );
        }
    }
}
