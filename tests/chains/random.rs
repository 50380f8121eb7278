//! Random nets against the dense solver.

use placet::logic::Formula;
use placet::net::Net;
use placet::run::Budget;
use placet::timed::{MarkovAnalyser, MarkovMeasures, Measure, Precision};
use placet::{ErrorKind, PlaceId};
use proptest::prelude::*;

use crate::common::{Naive, any_nets, predicates, seeded};
use crate::naive::Dense;
use crate::{number, solve};

const CLAUSES: [&str; 10] = [
    "rate 1",
    "rate 2.5",
    "rate 1/3",
    "rate 0.7 servers 2",
    "rate 1.5 servers infinite",
    "rate 1 + #p0 / 2",
    "rate 3",
    "weight 1",
    "weight 2 + #p0",
    "weight 3 priority 2",
];

/// Nets with every kind of arc, each with a predicate.
pub(crate) fn stochastic_nets() -> impl Strategy<Value = (Net, Formula)> {
    let clauses = prop::collection::vec(prop::sample::select(&CLAUSES[..]), 9);
    let nets = any_nets().prop_filter("it has a transition", |net| net.transition_count() > 0);
    (nets, clauses).prop_flat_map(|(net, clauses)| {
        let mut builder = net.to_builder();
        for (transition, clause) in net.transitions().zip(clauses) {
            builder.delay(transition, clause);
        }
        (Just(builder.build().unwrap()), predicates(&net))
    })
}

#[track_caller]
fn assert_nine_digits(measure: &Measure, naive: f64) {
    let allowed = 1e-9 * naive + 1e-25;
    assert!(
        (measure.value() - naive).abs() <= allowed,
        "{measure:?} is not {naive}"
    );
    assert!(
        measure.error().is_none_or(|error| error <= allowed),
        "{measure:?}"
    );
}

fn compare(net: &Net, predicate: &Formula, found: &MarkovMeasures, dense: &Dense, shares: &[f64]) {
    let mut arrivals = vec![0.0; net.place_count()];
    for transition in net.transitions() {
        let (throughput, utilisation) = dense.activity(shares, transition);
        assert_nine_digits(found.throughput(transition).unwrap(), throughput);
        assert_nine_digits(found.utilisation(transition).unwrap(), utilisation);
        (net.outputs(transition).iter())
            .for_each(|arc| arrivals[arc.place.index()] += throughput * arc.weight as f64);
    }
    for place in net.places() {
        let tokens = dense.mean(shares, |marking| marking[place.index()] as f64);
        assert_nine_digits(found.mean_tokens(place).unwrap(), tokens);
        if let Some(time) = found.waiting_time(place).unwrap() {
            assert_nine_digits(time, tokens / arrivals[place.index()]);
        }
    }
    let holds = dense.mean(shares, |marking| {
        f64::from(predicate.evaluate(net, marking).unwrap())
    });
    assert_nine_digits(found.probability(0).unwrap(), holds);
    let distribution = found.distribution(PlaceId::new(0)).unwrap();
    for (tokens, share) in distribution {
        assert_nine_digits(
            share,
            dense.mean(shares, |marking| f64::from(marking[0] == *tokens)),
        );
    }
    assert!(
        (distribution
            .iter()
            .map(|share| share.1.value())
            .sum::<f64>()
            - 1.0)
            .abs()
            < 1e-9
    );
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn measures_agree_with_dense_matrices((net, predicate) in stochastic_nets()) {
        let Some(space) = Naive::explore(&net, 30) else { return Ok(()) };
        let dense = Dense::new(&net, &space, &Formula::constant(false));
        let analyser = MarkovAnalyser::new(&net).probability(predicate.clone()).distribution(PlaceId::new(0));
        if dense.has_trap() {
            let error = analyser.solve(&Budget::new()).unwrap_err();
            let mut marking = net.initial_marking().to_vec();
            error.trace().unwrap().iter().for_each(|&step| net.fire(step, &mut marking).unwrap());
            prop_assert!(net.enabled(&marking).any(|next| net.priority(next) > 0), "{error}");
            return Ok(());
        }
        let (long_run, vanishing) = (dense.long_run(), dense.is_vanishing.iter().filter(|&&is| is).count());
        for precision in [Precision::Exact, Precision::Approximate] {
            let found = solve(analyser.clone().precision(precision));
            prop_assert_eq!((found.tangible_count(), found.vanishing_count()), (long_run.len() - vanishing, vanishing));
            prop_assert_eq!(found.is_exact(), precision == Precision::Exact);
            compare(&net, &predicate, &found, &dense, &long_run);
        }
        compare(&net, &predicate, &solve(analyser.at(number("0.75"))), &dense, &dense.at(0.75));
    }

    #[test]
    fn goals_agree_with_dense_matrices((net, goal) in stochastic_nets()) {
        let Some(space) = Naive::explore(&net, 30) else { return Ok(()) };
        let dense = Dense::new(&net, &space, &goal);
        if dense.has_trap() {
            return Ok(());
        }
        let (analyser, chance) = (MarkovAnalyser::new(&net).until(goal), dense.in_goal(&dense.long_run()));
        for precision in [Precision::Exact, Precision::Approximate] {
            let found = solve(analyser.clone().precision(precision));
            assert_nine_digits(found.reach_probability().unwrap(), chance);
            prop_assert_eq!(found.mean_time().unwrap().is_some(), chance > 0.0);
            found.mean_time().unwrap().inspect(|time| assert_nine_digits(time, dense.mean_time()));
        }
        assert_nine_digits(solve(analyser.at(2)).reach_probability().unwrap(), dense.in_goal(&dense.at(2.0)));
    }

    #[test]
    fn a_chain_that_is_called_endless_outgrows_any_search((net, _) in stochastic_nets()) {
        let counted = MarkovAnalyser::new(&net).count(&Budget::new().state_limit(400));
        if let Some(error) = counted.err().filter(|error| error.kind() == ErrorKind::Unsupported) {
            prop_assert!(Naive::explore(&net, 1200).is_none(), "{error}");
        }
    }
}
