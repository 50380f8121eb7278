use placet::logic::{Formula, Property, Verdict};
use placet::net::Net;
use placet::run::Budget;
use proptest::prelude::*;

use crate::common::{self, Naive, any_nets, predicates, seeded};
use crate::{answer, answer_to, graph_of, shown};

/// A formula that the test can look into.
#[derive(Clone, Debug)]
enum Ctl {
    Atom(Formula),
    Apply(&'static str, Vec<Ctl>),
}

fn ctl(net: &Net) -> impl Strategy<Value = Ctl> + use<> {
    let operators = vec![
        "!", "EX", "AX", "EF", "AF", "EG", "AG", "EU", "AU", "&", "|",
    ];
    predicates(net)
        .prop_map(Ctl::Atom)
        .prop_recursive(4, 16, 2, move |inner| {
            (
                prop::sample::select(operators.clone()),
                inner.clone(),
                inner,
            )
                .prop_map(|(operator, a, b)| Ctl::Apply(operator, vec![a, b]))
        })
}

impl Ctl {
    /// The formula, and its value in each state by iteration to a fixed point.
    fn evaluate(&self, net: &Net, space: &Naive) -> (Formula, Vec<bool>) {
        let (operator, operands) = match self {
            Self::Apply(operator, operands) => (*operator, operands),
            Self::Atom(atom) => {
                let values = space
                    .markings
                    .iter()
                    .map(|marking| atom.evaluate(net, marking).unwrap());
                return (atom.clone(), values.collect());
            }
        };
        let ((f, a), (g, b)) = (
            operands[0].evaluate(net, space),
            operands[1].evaluate(net, space),
        );
        let some = |z: &[bool], s: usize| space.successors[s].iter().any(|edge| z[edge.1]);
        let all = |z: &[bool], s: usize| space.successors[s].iter().all(|edge| z[edge.1]);
        let dead = |s: usize| space.successors[s].is_empty();
        let fix = |start: bool, step: &dyn Fn(&[bool], usize) -> bool| {
            let mut z = vec![start; a.len()];
            loop {
                let next: Vec<bool> = (0..a.len()).map(|s| step(&z, s)).collect();
                if next == z {
                    return z;
                }
                z = next;
            }
        };
        match operator {
            "!" => (!f, fix(false, &|_, s| !a[s])),
            "&" => (f & g, fix(false, &|_, s| a[s] && b[s])),
            "|" => (f | g, fix(false, &|_, s| a[s] || b[s])),
            "EX" => (f.ex(), fix(false, &|_, s| some(&a, s))),
            "AX" => (f.ax(), fix(false, &|_, s| all(&a, s))),
            "EF" => (f.ef(), fix(false, &|z, s| a[s] || some(z, s))),
            "AF" => (f.af(), fix(false, &|z, s| a[s] || !dead(s) && all(z, s))),
            "EG" => (f.eg(), fix(true, &|z, s| a[s] && (dead(s) || some(z, s)))),
            "AG" => (f.ag(), fix(true, &|z, s| a[s] && all(z, s))),
            "EU" => (f.eu(g), fix(false, &|z, s| b[s] || a[s] && some(z, s))),
            _ => (
                f.au(g),
                fix(false, &|z, s| b[s] || a[s] && !dead(s) && all(z, s)),
            ),
        }
    }
}

fn bounded_nets() -> impl Strategy<Value = Net> {
    any_nets().prop_filter("too many states", |net| Naive::explore(net, 300).is_some())
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn formulas_agree_with_naive_fixed_points(
        (ctl, net) in bounded_nets().prop_flat_map(|net| (ctl(&net), Just(net))),
        limit in 1..20u64,
    ) {
        let space = Naive::explore(&net, 300).unwrap();
        let (formula, values) = ctl.evaluate(&net, &space);
        let expected: Vec<_> = (0..values.len()).filter(|&state| values[state]).map(|state| &space.markings[state]).collect();

        for graph in [graph_of(&net, 1000), graph_of(&net, limit)] {
            let found = graph.satisfying(&formula, &Budget::new()).unwrap();
            prop_assert!(found.iter().all(|&state| expected.contains(&&graph.marking(state))));
            let verdict = answer(&graph, Property::holds(formula.clone())).verdict().clone();
            if graph.is_complete() {
                prop_assert_eq!(found.len(), expected.len());
                prop_assert_eq!(verdict, values[0].into());
            } else if verdict != values[0].into() {
                prop_assert_eq!(verdict, Verdict::Unknown(graph.stop().unwrap().into()));
            }
        }
    }

    #[test]
    fn witnesses_keep_to_their_formula(
        (before, goal, net) in bounded_nets().prop_flat_map(|net| (predicates(&net), predicates(&net), Just(net))),
    ) {
        let graph = graph_of(&net, 1000);
        let holds = |formula: &Formula, steps| formula.evaluate(&net, &net.replay(steps).unwrap()).unwrap();

        let until = answer(&graph, Property::holds(before.clone().eu(goal.clone())));
        prop_assert_eq!(until.witness().is_some(), until.verdict() == &Verdict::True);
        if let Some(steps) = until.witness().map(|run| run.steps()) {
            prop_assert!(holds(&goal, steps) && (0..steps.len()).all(|done| holds(&before, &steps[..done])));
        }

        let always = answer(&graph, Property::holds(before.clone().eg()));
        prop_assert_eq!(always.witness().is_some(), always.verdict() == &Verdict::True);
        if let Some(witness) = always.witness() {
            let (steps, end) = (witness.steps(), net.replay(witness.steps()).unwrap());
            prop_assert!((0..=steps.len()).all(|done| holds(&before, &steps[..done])));
            match witness.loop_start() {
                Some(start) => prop_assert!(start < steps.len() && net.replay(&steps[..start]).unwrap() == end),
                None => prop_assert!(net.is_dead(&end)),
            }
        }
    }
}

#[test]
fn a_run_shows_what_a_run_can() {
    let net = common::net("idle=1; ask: idle -> wait; retry: wait -> wait; grant: wait -> done");
    let graph = graph_of(&net, 10);
    for (formula, verdict, run) in [
        ("AG (wait -> AF done)", false, Some("ask | retry")),
        ("A [idle U done]", false, Some("ask")),
        ("A [true U done]", false, Some("ask | retry")),
        ("EX EX (done && AX false)", true, Some("ask grant")),
        ("EF EG done", true, Some("ask grant")),
        ("AG !idle", false, Some("")),
        ("AG EF done", true, None),
        ("EF (done && EX true)", false, None),
    ] {
        let answer = answer_to(&graph, formula);
        assert_eq!(answer.verdict(), &verdict.into(), "{formula}");
        assert_eq!(shown(&graph, &answer).as_deref(), run, "{formula}");
    }
}

/// Breadth-first numbering makes the way back zigzag, so that sweeps alone would take too long.
#[test]
fn long_zigzags_are_followed_to_their_end() {
    let net = common::net(
        "a=1; fuel=400; go: ?a fuel -> far; turn: ?a -> ; cross: a -> b; \
         back: b far -> c fuel; over: c -> a2; again: a2 -> b; home: b fuel*400 -> end",
    );
    let space = Naive::explore(&net, 10_000).unwrap();
    let graph = graph_of(&net, 10_000);
    for (operator, atom) in [("EF", "end"), ("AF", "end"), ("EG", "!end")] {
        let atom = Ctl::Atom(Formula::parse(atom, &net).unwrap());
        let (formula, values) =
            Ctl::Apply(operator, vec![atom.clone(), atom]).evaluate(&net, &space);
        let found = graph.satisfying(&formula, &Budget::new()).unwrap();
        assert_eq!(
            found.len(),
            values.iter().filter(|&&holds| holds).count(),
            "{operator}"
        );
    }
}
