//! Random coloured nets, against the interpreter that never unfolds.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use placet::check::Checker;
use placet::logic::{Answer, Formula, Ltl, Property};
use placet::net::{ColourUnfolder, Net, NetBuilder};
use placet::run::Budget;
use proptest::prelude::*;

use super::folded;
use super::naive::{Marking, RandomNet};
use super::xml::{apply, range, sort, variable};
use crate::common::seeded;

const MOST_STATES: usize = 60;

/// The first markings in breadth-first order, and whether they are all.
fn explore(net: &RandomNet) -> (Vec<Marking>, bool) {
    let (mut markings, mut done) = (vec![net.initial.clone()], 0);
    while done < markings.len() && markings.len() <= MOST_STATES {
        for (_, next) in net.successors(&markings[done].clone()) {
            if !markings.contains(&next) {
                markings.push(next);
            }
        }
        done += 1;
    }
    let is_all = done == markings.len();
    markings.truncate(MOST_STATES + 1);
    (markings, is_all)
}

fn named(net: &Net, marking: &[u64]) -> BTreeMap<String, u64> {
    let marked = net.places().filter(|place| marking[place.index()] > 0);
    marked
        .map(|place| (net.place_name(place).to_owned(), marking[place.index()]))
        .collect()
}

fn node_of(name: &str) -> &str {
    name.split('[').next().unwrap()
}

/// A predicate on a coloured node, or on one colour or binding.
#[derive(Clone, Debug)]
enum Atom {
    Tokens(String, u64),
    Enabled(String),
}

/// The whole state graph as a plain net with one token, on which verdicts need no colours.
struct StateMachine<'a> {
    net: Net,
    random: &'a RandomNet,
    markings: Vec<Marking>,
}

impl<'a> StateMachine<'a> {
    fn new(random: &'a RandomNet, markings: Vec<Marking>) -> Self {
        let mut builder = NetBuilder::new();
        let states: Vec<_> = (0..markings.len())
            .map(|state| builder.place(&format!("s{state}"), u64::from(state == 0)))
            .collect();
        for (from, marking) in markings.iter().enumerate() {
            let targets = random
                .successors(marking)
                .into_iter()
                .map(|(_, next)| markings.iter().position(|known| *known == next).unwrap());
            for to in targets.collect::<BTreeSet<_>>() {
                let edge = builder.transition(&format!("{from}-{to}"));
                builder
                    .input(states[from], edge, 1)
                    .output(edge, states[to], 1);
            }
        }
        Self {
            net: builder.build().unwrap(),
            random,
            markings,
        }
    }

    fn tokens(&self, name: &str, marking: &Marking) -> u64 {
        let colours = self.random.named(marking).into_iter();
        colours
            .filter(|(colour, _)| colour == name || node_of(colour) == name)
            .map(|(_, count)| count)
            .sum::<u64>()
            + u64::from(name == "on")
    }

    fn holds(&self, atom: &Atom, marking: &Marking) -> bool {
        match atom {
            Atom::Tokens(name, least) => self.tokens(name, marking) >= *least,
            Atom::Enabled(name) => self
                .random
                .successors(marking)
                .iter()
                .any(|(step, _)| step == name || node_of(step) == name),
        }
    }

    /// `pattern` with its `$0` and `$1` filled in, for the coloured net and for this one.
    fn spell(&self, pattern: &str, atoms: &[Atom]) -> [String; 2] {
        let mut texts = [pattern.to_owned(), pattern.to_owned()];
        for (number, atom) in atoms.iter().enumerate() {
            let coloured = match atom {
                Atom::Tokens(name, least) => format!("({name} >= {least})"),
                Atom::Enabled(name) => format!("enabled({name})"),
            };
            let states =
                (0..self.markings.len()).filter(|&state| self.holds(atom, &self.markings[state]));
            let plain = format!(
                "(false{})",
                states
                    .map(|state| format!(" || s{state}"))
                    .collect::<String>()
            );
            texts = [
                texts[0].replace(&format!("${number}"), &coloured),
                texts[1].replace(&format!("${number}"), &plain),
            ];
        }
        texts
    }

    fn decide(&self, property: Property) -> bool {
        Checker::new(&self.net).check(&[property], &Budget::new())[0]
            .verdict()
            .to_bool()
            .unwrap()
    }

    fn decide_formula(&self, pattern: &str, atoms: &[Atom]) -> bool {
        self.decide(property(&self.spell(pattern, atoms)[1], &self.net))
    }

    /// The marking that a witness reaches by the interpreter's rule. Its loop must close.
    fn replay(&self, net: &Net, answer: &Answer) -> Option<Marking> {
        let (witness, mut markings) = (answer.witness()?, vec![self.random.initial.clone()]);
        for name in witness.names(net) {
            let successors = self.random.successors(markings.last().unwrap());
            markings.push(
                successors
                    .into_iter()
                    .find(|(step, _)| *step == name)
                    .expect("the step is enabled")
                    .1,
            );
        }
        assert!(
            witness
                .loop_start()
                .is_none_or(|start| markings.last() == Some(&markings[start]))
        );
        markings.pop()
    }
}

const PATTERNS: [&str; 14] = [
    "EF $0",
    "AG ($0 || !$1)",
    "EF deadlock",
    "EF (!$0 && $1)",
    "AG EF $0",
    "EG $0",
    "AF !$1",
    "E [$0 U AX $1]",
    "A [$0 U $1]",
    "EX EX $0 && EF AG $1",
    "AG ($0 -> EX !$1)",
    "ltl G F $0",
    "ltl $0 U X $1",
    "ltl F G !$1",
];

fn property(text: &str, net: &Net) -> Property {
    match text.strip_prefix("ltl ") {
        Some(text) => Property::ltl(Ltl::parse(text, net).unwrap()),
        None => Property::holds(Formula::parse(text, net).unwrap()),
    }
}

/// Checks every kind of property on `net`, and gives how many were decided and how many asked.
fn check_verdicts(machine: &StateMachine, net: &Net, seed: u64, budget: &Budget) -> (usize, usize) {
    let (random, mut rng) = (machine.random, fastrand::Rng::with_seed(seed));
    let whole = net.origin().map_or(net, |origin| origin.folded());
    let places: Vec<String> = whole
        .places()
        .map(|place| whole.place_name(place).to_owned())
        .collect();
    let transitions: Vec<String> = whole
        .transitions()
        .map(|transition| whole.transition_name(transition).to_owned())
        .collect();
    let (mut counted, mut fired) = (places.clone(), transitions.clone());
    if seed.is_multiple_of(3) {
        let marking = rng.choice(&machine.markings).unwrap();
        counted.extend(random.named(marking).into_keys());
        fired.extend(
            random
                .successors(marking)
                .iter()
                .map(|(name, _)| name.to_string()),
        );
    }
    let mut atom = || match rng.bool() {
        true => Atom::Tokens(rng.choice(&counted).unwrap().clone(), rng.u64(1..4)),
        false => Atom::Enabled(rng.choice(&fired).unwrap().clone()),
    };
    let atoms: Vec<_> = PATTERNS.iter().map(|_| [atom(), atom()]).collect();
    let texts: Vec<_> = PATTERNS
        .iter()
        .zip(&atoms)
        .map(|(pattern, atoms)| machine.spell(pattern, atoms)[0].clone())
        .collect();
    let net = net.naming(&texts.concat()).unwrap();
    let mut cases: Vec<_> = (0..texts.len())
        .map(|at| {
            (
                property(&texts[at], &net).named(&texts[at]),
                machine.decide_formula(PATTERNS[at], &atoms[at]),
            )
        })
        .collect();

    let of_each = |pattern| {
        transitions
            .iter()
            .all(|name| machine.decide_formula(pattern, &[Atom::Enabled(name.clone())]))
    };
    let counts = |name: &String| {
        BTreeSet::from_iter(
            machine
                .markings
                .iter()
                .map(|marking| machine.tokens(name, marking)),
        )
    };
    cases.extend([
        (Property::live(), of_each("AG EF $0")),
        (Property::quasi_live(), of_each("EF $0")),
        (
            Property::one_safe(),
            places.iter().all(|name| counts(name).last() <= Some(&1)),
        ),
        (
            Property::stable_place(),
            places.iter().any(|name| counts(name).len() == 1),
        ),
        (Property::bound(net.places_called("p1").unwrap()), true),
    ]);
    cases.extend((seed.is_multiple_of(4)).then(|| {
        (
            Property::reversible(),
            machine.decide(Property::reversible()),
        )
    }));

    let (properties, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let answers = Checker::new(&net).check(&properties, budget);
    for ((property, answer), expected) in properties.iter().zip(&answers).zip(expected) {
        assert_ne!(
            answer.verdict().to_bool(),
            Some(!expected),
            "{}: {answer:?}",
            property.name()
        );
        assert!(
            answer
                .value()
                .is_none_or(|value| value == counts(&places[1]).last().unwrap())
        );
        machine.replay(&net, answer);
    }
    assert!(
        machine
            .replay(&net, &answers[0])
            .is_none_or(|end| machine.holds(&atoms[0][0], &end))
    );
    assert!(
        machine
            .replay(&net, &answers[2])
            .is_none_or(|end| random.successors(&end).is_empty())
    );
    (
        answers
            .iter()
            .filter(|answer| answer.verdict().to_bool().is_some())
            .count(),
        answers.len(),
    )
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn every_unfolding_fires_as_the_coloured_net_does(seed: u64) {
        let (random, budget) = (RandomNet::new(seed), Budget::new());
        let (whole, (markings, _)) = (folded(&random.pnml).unwrap(), explore(&random));
        let size = whole.coloured().unwrap().unfolded_size(&budget).unwrap();
        prop_assert_eq!((size.places.to_u64().unwrap(), size.transitions.to_u64().unwrap()), random.size());
        prop_assert_eq!(size.tokens, random.named(&random.initial).values().sum::<u64>());
        for possible in [false, true] {
            let unfolder = ColourUnfolder::new(&whole).possible_only(possible);
            let net = unfolder.unfold(&budget).unwrap();
            #[cfg(feature = "self-test")]
            prop_assert_eq!(&net, &unfolder.solve_guards(false).unfold(&budget).unwrap());
            prop_assert!(possible || (net.place_count() as u64, net.transition_count() as u64) == random.size());
            prop_assert_eq!(named(&net, net.initial_marking()), random.named(&random.initial));
            for marking in markings.iter().step_by(5) {
                let mut plain = vec![0; net.place_count()];
                random.named(marking).iter().for_each(|(name, &count)| plain[net.find_place(name).unwrap().index()] = count);
                let fired = net.transitions().filter_map(|transition| {
                    let mut next = plain.clone();
                    net.fire(transition, &mut next).ok().map(|()| (net.transition_name(transition), named(&net, &next)))
                });
                let expected = random.successors(marking).into_iter().map(|(name, next)| (name, random.named(&next)));
                prop_assert_eq!(BTreeMap::from_iter(fired), BTreeMap::from_iter(expected));
            }
        }
    }
}

/// The random nets with few states, but more than one.
fn finite_nets(count: usize) -> impl Iterator<Item = (u64, RandomNet, Vec<Marking>)> {
    let count = std::env::var("PROPTEST_CASES").map_or(count, |cases| cases.parse().unwrap());
    let nets = (0..)
        .map(|seed| (seed, RandomNet::new(seed)))
        .filter_map(|(seed, random)| match explore(&random) {
            (markings, true) if markings.len() > 1 => Some((seed, random, markings)),
            _ => None,
        });
    nets.take(count)
        .inspect(|(seed, ..)| println!("seed {seed}"))
}

#[test]
fn verdicts_are_right_with_every_optimisation_on_and_off() {
    let (budget, mut smaller) = (Budget::new(), 0);
    for (seed, random, markings) in finite_nets(30) {
        let (whole, machine) = (
            folded(&random.pnml).unwrap(),
            StateMachine::new(&random, markings),
        );
        let (decided, asked) = check_verdicts(&machine, &whole, seed, &budget);
        assert_eq!(decided, asked);
        let unfolder = ColourUnfolder::new(&whole).possible_only(seed % 2 == 0);
        #[cfg(feature = "self-test")]
        let unfolder = unfolder.solve_guards(seed % 4 < 2);
        let [plain, merged] =
            [false, true].map(|merges| unfolder.clone().merge(merges).unfold(&budget).unwrap());
        assert_eq!(check_verdicts(&machine, &plain, seed, &budget).0, asked);
        let globals = [
            Property::deadlock(),
            Property::live(),
            Property::quasi_live(),
            Property::one_safe(),
            Property::stable_place(),
        ];
        let verdicts = |net| {
            Vec::from_iter(
                Checker::new(net)
                    .check(&globals, &budget)
                    .iter()
                    .map(|answer| answer.verdict().clone()),
            )
        };
        assert_eq!(verdicts(&merged), verdicts(&plain));
        smaller += usize::from(merged.transition_count() < plain.transition_count());
    }
    assert!(smaller >= 3, "{smaller}");
}

#[test]
fn the_skeleton_and_walks_are_right_where_no_unfolding_fits() {
    let mut decided = 0;
    for (seed, random, markings) in finite_nets(12) {
        // `huge` has 10³⁶ bindings, and never fires since `on` inhibits it.
        let (dot, less) = (
            "<dotconstant/>",
            apply("lessthan", &[&variable("x"), &variable("y")]),
        );
        let pnml = (random
            .pnml
            .clone()
            .declare("namedsort", "Huge", &range(1, 10i64.pow(18))))
        .declare("variabledecl", "x", &sort("Huge"))
        .declare("variabledecl", "y", &sort("Huge"))
        .place("on", "<dot/>", dot)
        .transition("huge", &less)
        .arc_with("on", "huge", dot, r#"<type value="inhibitor"/>"#);
        let (whole, machine) = (folded(&pnml).unwrap(), StateMachine::new(&random, markings));
        decided += check_verdicts(
            &machine,
            &whole,
            seed,
            &Budget::new().time_limit(Duration::from_millis(100)),
        )
        .0;
    }
    assert!(decided > 0);
}
