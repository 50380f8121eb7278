//! Nets with variables and hosts' models, against a naive checker, with each engine alone and with
//! all together.

mod cases;
mod naive;
mod priorities;
mod random;
mod together;

use std::ops::ControlFlow;

use fastrand::Rng;
use naive::{Compare, Naive};
use placet::check::{Checker, Engine, ModelChecker};
use placet::explore::{Model, NetModel, Summary, check_model};
use placet::logic::{Answer, Formula, FormulaView, Ltl, Property, Reason, Verdict};
use placet::net::{Fairness, Net};
use placet::report::StepTable;
use placet::run::Budget;
use placet::{PlaceId, TransitionId};
use random::Hashed;

/// Larger graphs make the naive checker slow.
const MOST_STATES: usize = 120;

fn engine_choices() -> impl Iterator<Item = Vec<Engine>> {
    let alone =
        ["explicit", "guided", "symbolic", "ltl"].map(|name| vec![Engine::named(name).unwrap()]);
    alone.into_iter().chain([Engine::all().collect()])
}

/// A property with its verdict, and its value if it is a bound.
type Expected = (Property, bool, Option<u64>);

/// Every kind of property. The first `places` slots count as places.
fn questions(
    random: &mut Rng,
    names: &Net,
    (numbers, places): (&[&str], usize),
    graph: &Naive,
    compare: Compare,
) -> Vec<Expected> {
    let groups: Vec<&str> = names
        .transitions()
        .map(|id| names.transition_name(id))
        .collect();
    let holding = |text: &str| graph.satisfying(&Formula::parse(text, names).unwrap(), compare);
    let mut texts = vec!["EF deadlock".to_owned(), "AG EF initial".to_owned()];
    for depth in [0, 1, 2, 2, 3] {
        texts.push(random::branching(random, numbers, &groups, depth));
        texts.push(format!(
            "EF ({})",
            random::predicate(random, numbers, &groups, 2)
        ));
    }
    let formula = |text: &String| {
        let formula = Formula::parse(text, names).unwrap();
        assert_eq!(
            Formula::parse(&formula.display(names).to_string(), names).unwrap(),
            formula
        );
        (Property::holds(formula).named(text), holding(text)[0])
    };
    let mut all: Vec<(Property, bool)> = texts.iter().map(formula).collect();

    let everywhere = |text: &str| holding(text).iter().all(|&holds| holds);
    let values = |slot: usize| {
        graph
            .states
            .iter()
            .map(move |state| state[slot].cast_signed())
    };
    all.extend([
        (
            Property::live(),
            groups
                .iter()
                .all(|group| everywhere(&format!("EF enabled({group})"))),
        ),
        (
            Property::quasi_live(),
            groups
                .iter()
                .all(|group| holding(&format!("EF enabled({group})"))[0]),
        ),
        (
            Property::reversible(),
            !graph
                .reaching(&Vec::from_iter(
                    (0..graph.states.len()).map(|state| state == 0),
                ))
                .contains(&false),
        ),
        (
            Property::one_safe(),
            (0..places).flat_map(values).all(|value| value <= 1),
        ),
        (
            Property::stable_place(),
            (0..places).any(|slot| values(slot).min() == values(slot).max()),
        ),
    ]);

    let fairness: Vec<Fairness> = names.transitions().map(|id| names.fairness(id)).collect();
    let [p, q] =
        [0, 1].map(|depth| format!("({})", random::predicate(random, numbers, &groups, depth)));
    for (text, counterexample) in [
        (format!("G F {p}"), ["true", &format!("!{p}"), "true"]),
        (format!("F G {q}"), ["true", "true", &format!("!{q}")]),
        (format!("G ({p} -> F {q})"), [&p, &format!("!{q}"), "true"]),
        (
            format!("(G F {q}) -> G F {p}"),
            ["true", &format!("!{p}"), &q],
        ),
    ] {
        let is_refuted = graph.has_fair_run(counterexample.map(holding).each_ref(), &fairness);
        all.push((
            Property::ltl(Ltl::parse(&text, names).unwrap()).named(text),
            !is_refuted,
        ));
    }
    let most = values(1)
        .zip(values(4))
        .map(|(one, other)| one + other)
        .max()
        .unwrap();
    let bound = (
        Property::bound([1, 4].map(PlaceId::new)),
        true,
        Some(most as u64),
    );
    all.into_iter()
        .map(|(property, holds)| (property, holds, None))
        .chain([bound])
        .collect()
}

/// Compares the answers, and gives how many were decided.
fn agree<'a>(
    expected: &[Expected],
    answers: impl Iterator<Item = &'a Answer>,
    is_portfolio: bool,
    seed: u64,
) -> usize {
    let compare = |((property, holds, value), answer): (&Expected, &Answer)| {
        if !is_portfolio && answer.verdict().to_bool().is_none() && answer.witness().is_none() {
            return 0;
        }
        let found = (
            answer.verdict().to_bool(),
            answer.value().and_then(|value| value.to_u64()),
        );
        assert_eq!(
            found,
            (Some(*holds), *value),
            "seed {seed}, {}: {answer:?}",
            property.name()
        );
        1
    };
    expected.iter().zip(answers).map(compare).sum()
}

fn same_size(summary: &Summary, graph: &Naive, seed: u64) {
    let edges = graph.steps.iter().map(Vec::len).sum();
    let deadlocks = graph.steps.iter().filter(|steps| steps.is_empty()).count();
    let counted = [&summary.states, &summary.edges, &summary.deadlocks]
        .map(|count| count.to_u64().unwrap() as usize);
    assert_eq!(
        counted,
        [graph.states.len(), edges, deadlocks],
        "seed {seed}"
    );
}

/// A step by the plain rule, or `None` if it fails.
fn plain_step(net: &Net, group: usize, state: &[u64]) -> Option<Vec<Vec<u64>>> {
    let (transition, (marking, values)) =
        (TransitionId::new(group), state.split_at(net.place_count()));
    let (mut marking, mut values) = (
        marking.to_vec(),
        Vec::from_iter(values.iter().map(|value| value.cast_signed())),
    );
    if !net.is_enabled_with(transition, &marking, &values).ok()? {
        return Some(Vec::new());
    }
    net.fire_with(transition, &mut marking, &mut values).ok()?;
    marking.extend(values.iter().map(|value| value.cast_unsigned()));
    Some(vec![marking])
}

#[test]
fn compiled_steps_are_the_plain_ones() {
    let (mut random, mut outcomes) = (Rng::with_seed(1), [0; 3]);
    for _ in 0..1500 {
        let mut builder = random::with_variables();
        let (transition, guard) = (
            builder.transition("t"),
            random::expression(&mut random, 3, true),
        );
        let action = format!(
            "x := {}; {}",
            random::expression(&mut random, 3, true),
            random::statement(&mut random, false)
        );
        builder
            .guard(transition, &guard)
            .action(transition, &action.replace("y > x", "y > 0"));
        let net = builder.build().unwrap();
        let model = NetModel::new(&net).unwrap();
        for _ in 0..6 {
            let (state, mut found) = (
                [(); 4].map(|()| random.i64(-2..3).cast_unsigned()),
                Vec::new(),
            );
            let flow = model.successors(0, &state, &mut |next| {
                found.push(next.to_vec());
                ControlFlow::Continue(())
            });
            let plain = plain_step(&net, 0, &state);
            let is_allowed = model
                .guards(0)
                .into_iter()
                .all(|guard| model.label(guard, &state).unwrap());
            assert_eq!(is_allowed, plain != Some(Vec::new()), "{guard}");
            outcomes[plain.as_ref().map_or(2, Vec::len)] += 1;
            assert_eq!(
                flow.ok().map(|_| found),
                plain,
                "{guard}; {action}; {state:?}"
            );
        }
    }
    assert!(outcomes.iter().all(|&count| count > 500), "{outcomes:?}");
}

fn cases(default: u64) -> std::ops::Range<u64> {
    0..std::env::var("PROPTEST_CASES").map_or(default, |cases| cases.parse().unwrap())
}

#[test]
fn nets_with_variables_agree_with_the_naive_checker() {
    let (budget, mut decided, mut failing) = (Budget::new(), [0; 5], 0);
    for seed in cases(50) {
        let random = &mut Rng::with_seed(seed);
        let net = random::net(random);
        let net = net
            .with_fairness(
                net.transitions()
                    .zip(random::fairness(random, net.transition_count())),
            )
            .unwrap();
        let model = NetModel::new(&net).unwrap();
        let graph = Naive::explore(
            model.initial_state().unwrap(),
            net.transition_count(),
            |group, state| plain_step(&net, group, state),
        );
        if graph.fails {
            failing += 1;
            every_engine_meets_the_fault(&net, seed);
        }
        if graph.fails || graph.states.len() > MOST_STATES {
            continue;
        }
        check_model(&model, &budget).unwrap();
        let numbers = [&["p0", "p3", "p4"], &random::VARIABLES[..]].concat();
        let expected = questions(random, &net, (&numbers, 5), &graph, &|atom, state| {
            atom.evaluate(&net, state).unwrap()
        });
        let properties: Vec<Property> = expected.iter().map(|case| case.0.clone()).collect();
        for (engines, decided) in engine_choices().zip(&mut decided) {
            let checker = Checker::new(&net).engines(engines.clone());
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
            *decided += agree(&expected, answers.iter(), engines.len() > 1, seed);
            if let Ok(summary) = checker.count(&budget) {
                same_size(&summary, &graph, seed);
                let tokens = graph.states.iter().map(|state| &state[..5]);
                assert_eq!(Some(&summary.max_in_place), tokens.clone().flatten().max());
                assert_eq!(
                    summary.max_per_marking.to_u64(),
                    tokens.map(|marking| marking.iter().sum()).max()
                );
            }
        }
    }
    assert!(
        failing > 0 && decided.iter().all(|&count| count > 100),
        "{failing} {decided:?}"
    );
}

/// No engine may call a goal unreachable in a net that has a step with no result.
fn every_engine_meets_the_fault(net: &Net, seed: u64) {
    let never = [Property::reachable(
        Formula::parse("p0 + p1 = 2", net).unwrap(),
    )];
    for name in ["explicit", "guided", "symbolic"] {
        let answer = &Engine::named(name)
            .unwrap()
            .check(net, &never, &Budget::new())[0];
        assert!(
            matches!(answer.verdict(), Verdict::Unknown(Reason::Inconclusive(_))),
            "seed {seed}, {name}: {answer:?}"
        );
        let mut state = NetModel::new(net).unwrap().initial_state().unwrap();
        for step in answer.witness().unwrap().steps() {
            state = plain_step(net, step.index(), &state).unwrap().remove(0);
        }
        assert!((0..net.transition_count()).any(|group| plain_step(net, group, &state).is_none()));
    }
    assert!(
        Checker::new(net)
            .count(&Budget::new())
            .unwrap_err()
            .trace()
            .is_some()
    );
}

#[test]
fn hosts_models_agree_with_the_naive_checker() {
    let (budget, mut decided) = (Budget::new(), [0; 5]);
    for seed in cases(50) {
        let random = &mut Rng::with_seed(seed);
        let model = Hashed::new(random);
        let graph = Naive::explore(
            model.initial_state().unwrap(),
            model.group_count(),
            |group, state| Some(model.steps(group, state)),
        );
        if graph.states.len() > MOST_STATES {
            continue;
        }
        check_model(&model, &budget).unwrap();
        let fairness = random::fairness(random, model.group_count())
            .into_iter()
            .enumerate();
        let checker = ModelChecker::new(&model)
            .unwrap()
            .fairness(fairness)
            .unwrap();
        let compare = |atom: &Formula, state: &[u64]| {
            let FormulaView::AtMost(sum, bound) = atom.view() else {
                unreachable!()
            };
            let value = |place: PlaceId| match place.index().checked_sub(Hashed::SLOTS) {
                Some(label) => model.label(label, state).unwrap().into(),
                None => i128::from(state[place.index()].cast_signed()),
            };
            sum.terms()
                .iter()
                .map(|&(place, weight)| value(place) * i128::from(weight))
                .sum::<i128>()
                <= bound
        };
        let numbers = [
            "slot0", "slot1", "slot2", "slot3", "slot4", "label0", "label1", "label2",
        ];
        let expected = questions(
            random,
            checker.names(),
            (&numbers, Hashed::SLOTS),
            &graph,
            &compare,
        );
        let properties: Vec<Property> = expected.iter().map(|case| case.0.clone()).collect();
        for (engines, decided) in engine_choices().zip(&mut decided) {
            let checker = checker.clone().engines(engines.clone());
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
            *decided += agree(
                &expected,
                answers.iter().map(|found| found.answer()),
                engines.len() > 1,
                seed,
            );
            for path in answers.iter().filter_map(|found| found.path()) {
                assert_eq!(
                    StepTable::of_path(&model, path).unwrap().steps().len(),
                    path.groups().len()
                );
            }
            checker
                .count(&budget)
                .iter()
                .for_each(|summary| same_size(summary, &graph, seed));
        }
    }
    assert!(decided.iter().all(|&count| count > 100), "{decided:?}");
}
