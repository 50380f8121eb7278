use std::ops::ControlFlow;
use std::time::Duration;

use placet::explore::Outcome;
use placet::run::{Budget, CancelToken, Stop};

use crate::{configurations, rings};

#[test]
fn each_limit_stops_a_search_and_says_why() {
    for explorer in configurations(&rings(20, 5, 1)) {
        let token = CancelToken::new();
        let on_report = Budget::new()
            .cancel_token(&token)
            .on_progress(move |_| token.cancel());
        for (budget, stop) in [
            (Budget::new().state_limit(10_000), Stop::States),
            (Budget::new().memory_limit(2 << 20), Stop::Memory),
            (
                Budget::new().time_limit(Duration::from_millis(10)),
                Stop::Time,
            ),
            (on_report, Stop::Cancelled),
        ] {
            assert_eq!(
                explorer.count(&budget).unwrap().outcome,
                Outcome::Stopped(stop)
            );
        }
    }
}

#[test]
fn a_state_limit_that_is_just_enough_is_no_stop() {
    for explorer in configurations(&rings(2, 5, 1)) {
        assert_eq!(
            explorer
                .count(&Budget::new().state_limit(25))
                .unwrap()
                .outcome,
            Outcome::Complete
        );
        let summary = explorer.count(&Budget::new().state_limit(24)).unwrap();
        assert_eq!(
            (summary.outcome, summary.states.to_u64()),
            (Outcome::Stopped(Stop::States), Some(24))
        );
    }
}

#[test]
fn a_visitor_that_breaks_is_not_called_again() {
    for explorer in configurations(&rings(20, 5, 1)) {
        let mut calls = 0;
        let summary = explorer.visit(&Budget::new(), |_| {
            calls += 1;
            if calls == 10_000 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        assert_eq!(
            (summary.unwrap().outcome, calls),
            (Outcome::Stopped(Stop::Cancelled), 10_000)
        );
    }
}
