//! One net, analysed from several threads at once.

use std::sync::Barrier;

use placet::backward::Backward;
use placet::check::Checker;
use placet::diagram::Symbolic;
use placet::explore::{Explorer, GuidedSearch};
use placet::formats::Reader;
use placet::logic::{Answer, Formula, Property};
use placet::net::Net;
use placet::run::{Budget, CancelToken, Stop};
use placet::structure::StateEquation;
use placet::unfold::Unfolder;

use crate::verdicts;

type Engine = fn(&Net, &[Property], &Budget) -> Vec<Answer>;

const ENGINES: [Engine; 7] = [
    |net, all, budget| Explorer::new(net).threads(2).check(all, budget),
    |net, all, budget| Symbolic::new(net).check(all, budget),
    |net, all, budget| Unfolder::new(net).check(all, budget),
    |net, all, budget| Backward::new(net).check(all, budget),
    |net, all, budget| GuidedSearch::new(net).check(all, budget),
    |net, all, budget| StateEquation::new(net).check(all, budget),
    |net, all, budget| Checker::new(net).check(all, budget),
];

fn question() -> (Net, [Property; 2]) {
    let net = Reader::new()
        .define("n", 5)
        .read_file("examples/nets/philosophers.pn", &Budget::new());
    let net = net.unwrap();
    let reachable = [
        "fork_free0 && fork_busy0",
        "philosopher_1_fork0 && philosopher_1_fork2",
    ]
    .map(|goal| Property::reachable(Formula::parse(goal, &net).unwrap()));
    (net, reachable)
}

#[test]
fn engines_that_share_a_fresh_net_agree() {
    let (net, properties) = question();
    let (budget, together) = (Budget::new(), Barrier::new(2 * ENGINES.len()));
    std::thread::scope(|scope| {
        for engine in ENGINES.iter().chain(&ENGINES) {
            scope.spawn(|| {
                together.wait();
                assert_eq!(
                    verdicts(&engine(&net, &properties, &budget)),
                    [Some(false), Some(true)]
                );
            });
        }
    });
}

#[test]
fn every_engine_heeds_a_cancel() {
    let ((net, properties), token) = (question(), CancelToken::new());
    token.cancel();
    for engine in ENGINES {
        let answers = engine(&net, &properties, &Budget::new().cancel_token(&token));
        assert_eq!(
            answers[0].verdict(),
            &placet::logic::Verdict::Unknown(Stop::Cancelled.into())
        );
    }
}
