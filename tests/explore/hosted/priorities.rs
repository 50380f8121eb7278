//! Nets with priorities, against a search that works them out from a table of its own.

use std::ops::ControlFlow;

use fastrand::Rng;
use placet::check::{Checker, Engine, Replayer};
use placet::diagram::Symbolic;
use placet::explore::{Coverability, Explorer, Model, NetModel, Outcome, check_model};
use placet::formats::{Format, Reader};
use placet::logic::{Property, Verdict};
use placet::net::{Aspect, Net};
use placet::run::Budget;
use placet::unfold::Unfolder;
use placet::{ErrorKind, TransitionId};
use proptest::prelude::*;

use super::naive::Naive;
use super::{MOST_STATES, agree, cases, engine_choices, plain_step, questions, random, same_size};
use crate::common::{any_nets, seeded};

/// A net with priorities, the same net without, and by transition which are above it.
struct Ranked {
    net: Net,
    plain: Net,
    above: Vec<Vec<bool>>,
}

impl Ranked {
    /// By turns with levels, with a relation, and with immediate and exponential transitions.
    fn new(plain: Net, random: &mut Rng) -> Self {
        let (mut builder, count, kind) =
            (plain.to_builder(), plain.transition_count(), random.u8(..3));
        let levels: Vec<u32> = (0..count)
            .map(|_| random.u32(..5).saturating_sub(2))
            .collect();
        let mut above = vec![vec![false; count]; count];
        let mut order: Vec<usize> = (0..count).collect();
        random.shuffle(&mut order);
        for (position, &low) in order.iter().enumerate() {
            let id = TransitionId::new(low);
            match (kind, levels[low]) {
                (0, level) => builder.priority(id, level),
                (1, 0) => builder.delay(id, "rate 2"),
                (1, level) => builder.immediate(id, 1).priority(id, level),
                _ => &mut builder,
            };
            for high in 0..count {
                above[low][high] = kind < 2 && levels[high] > levels[low];
            }
            for &high in order[..position]
                .iter()
                .filter(|_| kind == 2 && random.u8(..5) == 0)
            {
                builder.priority_over(TransitionId::new(high), id);
                for (other, is_above) in above[high].clone().into_iter().enumerate() {
                    above[low][other] |= other == high || is_above;
                }
            }
        }
        let net = builder.build().unwrap();
        Self { net, plain, above }
    }

    fn step(&self, group: usize, state: &[u64]) -> Option<Vec<Vec<u64>>> {
        // A fault in a guard counts, whatever is above it.
        let (marking, values) = state.split_at(self.plain.place_count());
        let values = Vec::from_iter(values.iter().map(|value| value.cast_signed()));
        (self
            .plain
            .is_enabled_with(TransitionId::new(group), marking, &values))
        .ok()?;
        for high in (0..self.above.len()).filter(|&high| self.above[group][high]) {
            if !plain_step(&self.plain, high, state)?.is_empty() {
                return Some(Vec::new());
            }
        }
        plain_step(&self.plain, group, state)
    }

    fn graph(&self) -> Naive {
        let initial = NetModel::new(&self.plain).unwrap().initial_state().unwrap();
        Naive::explore(initial, self.above.len(), |group, state| {
            self.step(group, state)
        })
    }
}

fn pn(text: &str) -> Net {
    let reader = Reader::new().format(Format::Pnut);
    reader.read_bytes(text.as_bytes(), &Budget::new()).unwrap()
}

#[test]
fn every_engine_heeds_priorities_or_gives_no_verdict() {
    let (budget, mut decided, mut changed) = (Budget::new(), 0, 0);
    for seed in cases(60) {
        let random = &mut Rng::with_seed(seed);
        let (plain, has_variables) = (random::net(random), seed % 3 == 0);
        let plain = plain.without(if has_variables {
            &[]
        } else {
            &[Aspect::Guards]
        });
        let fairness = random::fairness(random, plain.transition_count());
        let plain = plain
            .with_fairness(plain.transitions().zip(fairness))
            .unwrap();
        let ranked = Ranked::new(plain, random);
        let (net, graph) = (&ranked.net, ranked.graph());
        if graph.fails || graph.states.len() > MOST_STATES {
            continue;
        }
        let free = Checker::new(&ranked.plain).count(&budget);
        changed += usize::from(free.is_ok_and(|free| free.states != graph.states.len() as u64));
        check_model(&NetModel::new(net).unwrap(), &budget).unwrap();
        let variables = &random::VARIABLES[..if has_variables { 4 } else { 0 }];
        let numbers = [&["p0", "p3", "p4"], variables].concat();
        let expected = questions(random, net, (&numbers, 5), &graph, &|atom, state| {
            atom.evaluate(net, state).unwrap()
        });
        let properties: Vec<Property> = expected.iter().map(|case| case.0.clone()).collect();
        for engines in engine_choices() {
            let checker = Checker::new(net).engines(engines.clone());
            // Stubborn sets leave out most when they have one goal.
            let size = if engines[0].name() == "guided" {
                1
            } else {
                usize::MAX
            };
            let answers = Vec::from_iter(
                properties
                    .chunks(size)
                    .flat_map(|some| checker.check(some, &budget)),
            );
            decided += agree(&expected, answers.iter(), engines.len() > 1, seed);
            if let Ok(summary) = checker.count(&budget) {
                same_size(&summary, &graph, seed);
            }
        }
        if net.aspects().contains(&Aspect::Priorities) {
            for engine in Engine::all() {
                agree(
                    &expected,
                    engine.check(net, &properties, &budget).iter(),
                    false,
                    seed,
                );
            }
            let (kept, _) = Explorer::new(net).graph(&budget).unwrap();
            agree(
                &expected,
                kept.check(&properties, &budget).iter(),
                false,
                seed,
            );
        }
    }
    assert!(decided > 1500 && changed > 10, "{decided} {changed}");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_explorer_finds_the_same_states_or_a_true_pump(plain in any_nets(), seed: u64) {
        let ranked = Ranked::new(plain, &mut Rng::with_seed(seed));
        let (net, budget) = (&ranked.net, Budget::new().state_limit(300));
        let summary = Explorer::new(net).count(&budget).unwrap();
        match &summary.outcome {
            Outcome::Complete => {
                let graph = ranked.graph();
                same_size(&summary, &graph, seed);
                let visited = Explorer::new(net).visit(&budget, |state| {
                    let fires = |id: &TransitionId| !ranked.step(id.index(), state.marking()).unwrap().is_empty();
                    let enabled = Vec::from_iter(net.transitions().filter(fires));
                    assert_eq!(state.enabled(), enabled);
                    assert!(net.enabled(state.marking()).eq(enabled));
                    ControlFlow::Continue(())
                });
                same_size(&visited.unwrap(), &graph, seed);
            }
            Outcome::Unbounded(pump) => {
                let (stem, cycle) = pump.trace().steps().split_at(pump.trace().loop_start().unwrap());
                let mut marking = net.initial_marking().to_vec();
                for step in stem.iter().chain(&cycle.repeat(12)) {
                    let next = ranked.step(step.index(), &marking).unwrap().pop();
                    marking = next.expect("a pump goes on for ever");
                }
            }
            _ => {}
        }
    }
}

#[test]
fn a_rival_that_wakes_late_ends_the_growth() {
    let count = |text| Explorer::new(&pn(text)).count(&Budget::new()).unwrap();
    let drained = count("fill: -> tank rate 1\ndrain: tank(500) -> weight 1");
    assert_eq!(
        (drained.outcome, drained.states),
        (Outcome::Complete, 501u64.into())
    );
    let endless = count("come: -> door rate 1\nenter: door -> hall weight 1");
    assert!(matches!(endless.outcome, Outcome::Unbounded(_)));
}

#[test]
fn sleep_sets_and_threads_lose_no_state() {
    let net = pn("for i=0 to 8 { go[i]: a[i] -> b[i] rate 1; on[i]: b[i] -> c[i]; back[i]: c[i] -> d[i] rate 1
        home[i]: d[i] -> a[i] rate 1; <a[i]> }");
    for explorer in crate::configurations(&net) {
        // Each of nine rings rests in one of three places, and at most one is passing through `b`.
        assert_eq!(
            crate::count(&explorer).states,
            3u64.pow(9) + 9 * 3u64.pow(8)
        );
    }
}

#[test]
fn traces_heed_priorities_and_the_other_analyses_refuse_them() {
    let net = pn("low as low: p -> q\nhigh as high: p -> r\npriority high > low\n<p>");
    let budget = Budget::new();
    let error = net.replay(&[TransitionId::new(0)]).unwrap_err();
    assert_eq!(
        error.message(),
        "`low` is not enabled: `high` has priority over it"
    );
    let replays = |label: &str| {
        Replayer::new(&net)
            .replay(&[label], &budget)
            .unwrap()
            .verdict()
            .clone()
    };
    assert_eq!(
        (replays("low"), replays("high")),
        (Verdict::False, Verdict::True)
    );
    for error in [
        Coverability::new(&net).graph(&budget).unwrap_err(),
        Symbolic::new(&net).count(&budget).unwrap_err(),
        Unfolder::new(&net).unfold(&budget).unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.message().contains("priorities"), "{error}");
    }
}
