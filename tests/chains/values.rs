//! Known values: published ones, the formulas of queues, and stiff chains against fractions.

use placet::net::Net;
use placet::timed::{MarkovAnalyser, Precision};

use crate::{assert_encloses, example, formula, number, place, pn, solve, transition};

fn approximate(net: &Net) -> MarkovAnalyser {
    MarkovAnalyser::new(net).precision(Precision::Approximate)
}

#[test]
fn kanban_has_its_published_throughput() {
    let net = example("kanban", &[]);
    let found = solve(approximate(&net));
    assert_eq!((found.tangible_count(), found.vanishing_count()), (160, 0));
    assert_encloses(
        found.throughput(transition(&net, "enter")).unwrap(),
        0.0925846346333826,
        1e-12,
    );
}

#[test]
fn four_philosophers_come_to_a_deadlock_in_the_published_time() {
    let net = pn("for i=0 to 3 {
        thinking[i], fork[i] -> waiting[i] rate 1
        waiting[i], fork[(i+1) % 4] -> eating[i] rate 1
        eating[i] -> thinking[i], fork[i], fork[(i+1) % 4] rate 1
        <thinking[i], fork[i]> }");
    let found = solve(MarkovAnalyser::new(&net).until(formula(&net, "deadlock")));
    assert_eq!(
        (
            found.tangible_count(),
            found.reach_probability().unwrap().value()
        ),
        (34, 1.0)
    );
    assert_eq!(found.mean_time().unwrap().unwrap().to_string(), "550/101");
}

#[test]
fn queues_match_their_formulas() {
    for (k, c, load) in [
        (5, 1, 0.8),
        (40, 1, 1.25),
        (12, 3, 0.9),
        (1500, 1, 0.5),
        (30, 8, 0.25),
    ] {
        let net = example(
            "queue",
            &[
                ("k", &k.to_string()),
                ("c", &c.to_string()),
                ("load", &load.to_string()),
            ],
        );
        let mut weights = vec![1.0];
        (1..=k).for_each(|jobs| {
            weights.push(weights[jobs - 1] * load * c as f64 / jobs.min(c) as f64)
        });
        let (total, queue) = (weights.iter().sum::<f64>(), place(&net, "queue"));
        let mean = |of: &dyn Fn(usize) -> usize| {
            (0..=k)
                .map(|jobs| of(jobs) as f64 * weights[jobs] / total)
                .sum::<f64>()
        };
        let admitted = load * mean(&|jobs| (jobs < k).into());
        let found = solve(approximate(&net).distribution(queue));
        assert_encloses(
            found.throughput(transition(&net, "serve")).unwrap(),
            admitted,
            1e-12,
        );
        assert_encloses(
            found.utilisation(transition(&net, "serve")).unwrap(),
            mean(&|jobs| jobs.min(c)),
            1e-12,
        );
        assert_encloses(
            found.waiting_time(queue).unwrap().unwrap(),
            mean(&|jobs| jobs) / admitted,
            1e-12,
        );
        for (jobs, share) in found.distribution(queue).unwrap() {
            assert_encloses(share, weights[*jobs as usize] / total, 1e-12);
        }
    }
}

#[test]
fn small_stiff_chains_keep_their_digits() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..20 {
        let mut text = "<p0>\n".to_owned();
        for edge in 0..20 {
            let (from, to) = if edge < 8 {
                (edge, (edge + 1) % 8)
            } else {
                (random.u8(..8), random.u8(..8))
            };
            text += &format!(
                "p{from} -> p{to} rate {}e{}\n",
                random.u8(1..10),
                random.i8(-6..=6)
            );
        }
        let net = pn(&text);
        let exact = MarkovAnalyser::new(&net).precision(Precision::Exact);
        let (truth, found, late) = (
            solve(exact.clone()),
            solve(approximate(&net)),
            solve(approximate(&net).at(number("1e13"))),
        );
        for place in net.places() {
            assert_encloses(
                found.mean_tokens(place).unwrap(),
                truth.mean_tokens(place).unwrap().value(),
                1e-13,
            );
        }
        let busiest = net
            .places()
            .max_by_key(|&place| truth.mean_tokens(place).unwrap().exact())
            .unwrap();
        assert!(late.mean_tokens(busiest).unwrap().error().unwrap() < 1e-9);
        let goal = formula(&net, "p5");
        let [truth, found] =
            [exact, approximate(&net)].map(|analyser| solve(analyser.until(goal.clone())));
        assert_encloses(
            found.mean_time().unwrap().unwrap(),
            truth.mean_time().unwrap().unwrap().value(),
            1e-13,
        );
    }
}

/// Machines that fail and are repaired at these rates, each by itself.
fn machines(rates: &[(f64, f64)], more: &str) -> Net {
    let each = rates.iter().enumerate().map(|(i, (fail, mend))| {
        format!("fail{i}: up{i} -> down{i} rate {fail}\nmend{i}: down{i} -> up{i} rate {mend}\n<up{i}>\n")
    });
    pn(&(String::from_iter(each) + more))
}

fn down_at((fail, mend): (f64, f64), time: f64) -> f64 {
    -fail / (fail + mend) * (-(fail + mend) * time).exp_m1()
}

#[test]
fn a_stiff_chain_is_solved_at_any_time() {
    let rates = [(1e-6, 3e-6), (1e6, 2e6), (1.0, 1e-3)];
    let net = machines(&rates, "");
    for time in ["0", "1e-7", "2", "300000", "1e12"] {
        let found = solve(MarkovAnalyser::new(&net).at(number(time)));
        for (i, rates) in rates.into_iter().enumerate() {
            let down = found.mean_tokens(place(&net, &format!("down{i}"))).unwrap();
            assert_encloses(down, down_at(rates, time.parse().unwrap()), 1e-10);
        }
    }
}

/// Too wide for elimination, so that these bounds are those of iteration.
#[test]
fn large_stiff_chains_stay_within_their_bounds() {
    for (spread, digits) in [(1, 10), (3, 6), (6, 9)] {
        let rates = Vec::from_iter(
            (0..12)
                .map(|i| 10_f64.powi(spread * (i - 6) / 6))
                .map(|rate| (rate, 3.0 * rate)),
        );
        let net = machines(&rates, "");
        let all_down = formula(
            &net,
            &Vec::from_iter((0..12).map(|i| format!("down{i}"))).join(" and "),
        );
        let found = solve(approximate(&net).digits(digits).probability(all_down));
        let share = 0.5 / 10_f64.powi(digits as i32);
        assert_encloses(found.probability(0).unwrap(), 0.25_f64.powi(12), share);
        for i in 0..12 {
            assert_encloses(
                found.mean_tokens(place(&net, &format!("down{i}"))).unwrap(),
                0.25,
                share,
            );
        }
    }
}

#[test]
fn a_long_line_of_queues_matches_its_product_form() {
    let (jobs, rates) = (36, [1.0, 1.5, 1.25, 3.0]);
    let stations = rates
        .iter()
        .enumerate()
        .map(|(i, rate)| format!("t{i}: q{i} -> q{} rate {rate}\n", (i + 1) % 4));
    let net = pn(&format!("{}<q0({jobs})>", String::from_iter(stations)));
    let mut sums = vec![0.0; jobs + 1];
    sums[0] = 1.0;
    for rate in rates {
        (1..=jobs).for_each(|count| sums[count] += sums[count - 1] / rate);
    }
    let found = solve(approximate(&net).probability(formula(&net, "q3 = 36")));
    assert_encloses(
        found.throughput(transition(&net, "t2")).unwrap(),
        sums[jobs - 1] / sums[jobs],
        1e-10,
    );
    assert_encloses(
        found.probability(0).unwrap(),
        3_f64.powi(-36) / sums[jobs],
        1e-10,
    );
}

#[test]
fn a_rare_goal_in_a_large_chain_matches_the_small_chain_that_decides_it() {
    let rates = [&[(1e-4, 2.0), (1e-5, 1.0)][..], &[(1.0, 2.0); 11]].concat();
    let more = "retire: service -> rate 1e-9\n<service>";
    let (small, large) = (machines(&rates[..2], more), machines(&rates, more));
    let goal = |net: &Net| formula(net, "down0 and down1 and service");
    let truth = solve(MarkovAnalyser::new(&small).until(goal(&small)));
    let found = solve(approximate(&large).digits(7).until(goal(&large)));
    assert_encloses(
        found.reach_probability().unwrap(),
        truth.reach_probability().unwrap().value(),
        5e-8,
    );
    assert_encloses(
        found.mean_time().unwrap().unwrap(),
        truth.mean_time().unwrap().unwrap().value(),
        5e-8,
    );
}

#[test]
fn a_large_chain_is_solved_early_and_late() {
    let net = machines(&[(1.0, 2.0); 11], "");
    for time in ["0.25", "1e9"] {
        let found = solve(MarkovAnalyser::new(&net).digits(8).at(number(time)));
        assert_encloses(
            found.mean_tokens(place(&net, "down3")).unwrap(),
            down_at((1.0, 2.0), time.parse().unwrap()),
            5e-9,
        );
    }
}

#[test]
fn threads_stay_within_the_bounds() {
    let net = machines(&[(1.0, 2.0); 15], "");
    let analyser = approximate(&net).digits(4).threads(2);
    assert_encloses(
        solve(analyser.clone())
            .mean_tokens(place(&net, "down3"))
            .unwrap(),
        1.0 / 3.0,
        5e-5,
    );
    let early = solve(analyser.at(number("0.01")));
    assert_encloses(
        early.mean_tokens(place(&net, "down3")).unwrap(),
        down_at((1.0, 2.0), 0.01),
        5e-5,
    );
}

#[test]
fn variables_zero_rates_and_zero_weights_count() {
    let net = pn("var n = 0
        up: p -> q rate 1 do { n := (n + 1) % 3 }
        never: p -> lost rate 0
        left: q -> p weight 0
        right: q -> p weight 0 when n = 0
        <p>");
    let found = solve(MarkovAnalyser::new(&net).probability(formula(&net, "n = 2")));
    assert_eq!((found.tangible_count(), found.vanishing_count()), (3, 3));
    assert_eq!(found.probability(0).unwrap().to_string(), "1/3");
    assert_eq!(
        found
            .throughput(transition(&net, "right"))
            .unwrap()
            .to_string(),
        "1/6"
    );
    assert_eq!(found.waiting_time(place(&net, "lost")).unwrap(), None);
}

#[test]
fn a_net_too_large_to_pack_has_the_same_chain() {
    let net = pn(
        "for i=0 to 599 { t[i]: p[i] -> q[i] rate i + 1 servers 2\n u[i]: q[i] -> p[(i+1) % 600] weight 1 } <p0>",
    );
    let found = solve(approximate(&net));
    assert_eq!(
        (found.tangible_count(), found.vanishing_count()),
        (600, 600)
    );
    let round: f64 = (1..=600).rev().map(|rate| 1.0 / f64::from(rate)).sum();
    assert_encloses(
        found.throughput(transition(&net, "u7")).unwrap(),
        1.0 / round,
        1e-12,
    );
}
