use std::collections::HashSet;

use placet::backward::{
    Algorithm, Allowance, Antichain, Antichains, Bound, Certificate, CounterMachine, Example,
    MachineBuilder, Region, Rule, Safety, SafetyReport, Search, Service, SetSize, Sets,
    SharingTrees, VariableId, Verifier, check_sets,
};
use placet::logic::Reason;
use placet::run::{Budget, Stop};
use placet::{ErrorKind, Result};
use proptest::prelude::*;

use crate::common::seeded;
use crate::decide;

const VARIABLES: usize = 4;
const ALGORITHMS: [Algorithm; 3] = [
    Algorithm::Plain,
    Algorithm::OnTheFly,
    Algorithm::FullySymbolic,
];

fn region(bounds: Vec<(usize, u64, Option<u64>)>) -> Region {
    let bound = |(variable, low, width): (_, u64, Option<u64>)| {
        Bound::new(VariableId::new(variable), low, width.map(|span| low + span))
    };
    bounds.into_iter().map(bound).collect()
}

fn machines(upper_bounds: f64) -> impl Strategy<Value = CounterMachine> {
    let bound = move |lows| {
        (
            0..VARIABLES,
            lows,
            prop::option::weighted(upper_bounds, 0..2_u64),
        )
    };
    let sources = prop::option::weighted(0.25, prop::collection::vec(0..VARIABLES, 0..4));
    let update = (
        0..VARIABLES,
        sources,
        prop::sample::select(&[-2, -1, -1, -1, 0, 1, 1, 1, 2][..]),
    );
    let rule = (
        prop::collection::vec(bound(0..3_u64), 1..3),
        prop::collection::vec(update, 1..4),
    );
    let initial = prop::collection::vec(
        (0..3_u64, prop::option::weighted(0.85, 0..2_u64)),
        VARIABLES,
    );
    let target = prop::collection::vec(bound(2..6_u64), 1..3);
    let parts = (
        prop::collection::vec(rule, 1..6),
        prop::collection::vec(initial, 1..3),
        prop::collection::vec(target, 1..3),
    );
    parts.prop_map(|(rules, initial, targets)| {
        let mut builder = MachineBuilder::new();
        let ids: Vec<_> = (0..VARIABLES)
            .map(|index| builder.variable(&format!("x{index}")))
            .collect();
        for (guard, updates) in rules {
            builder.rule(updates.into_iter().fold(
                Rule::new(region(guard)),
                |rule, (assigned, sources, constant)| {
                    let sources = sources.unwrap_or(vec![assigned]).into_iter();
                    rule.assign(
                        ids[assigned],
                        sources.map(|source| (ids[source], 1)),
                        constant,
                    )
                },
            ));
        }
        for values in initial {
            builder.initial(region(
                values
                    .into_iter()
                    .enumerate()
                    .map(|(at, (low, width))| (at, low, width))
                    .collect(),
            ));
        }
        for target in targets {
            builder.target(region(target));
        }
        builder.invariant([(ids[0], 1), (ids[1], 1)]);
        builder.build().unwrap()
    })
}

/// Whether the target is reachable, if enumeration from small initial states can tell.
fn enumerate(machine: &CounterMachine) -> Option<bool> {
    const SIDE: u64 = 6;
    let grid = (0..SIDE.pow(VARIABLES as u32)).map(|code| {
        (0..VARIABLES as u32)
            .map(|at| code / SIDE.pow(at) % SIDE)
            .collect()
    });
    let within =
        |regions: &[Region], state: &[u64]| regions.iter().any(|region| region.contains(state));
    let mut states: Vec<Vec<u64>> = grid
        .filter(|state: &Vec<u64>| within(machine.initial(), state))
        .collect();
    let mut complete = states.iter().flatten().all(|&value| value < SIDE - 1);
    let mut seen: HashSet<Vec<u64>> = states.iter().cloned().collect();
    while let Some(state) = states.pop() {
        if within(machine.targets(), &state) {
            return Some(true);
        }
        for rule in machine
            .rules()
            .iter()
            .filter(|rule| rule.guard().contains(&state))
        {
            let mut next: Vec<i64> = state.iter().map(|&value| value as i64).collect();
            for update in rule.updates() {
                let sum: u64 = update
                    .terms()
                    .iter()
                    .map(|(source, weight)| weight * state[source.index()])
                    .sum();
                next[update.variable().index()] = sum as i64 + update.constant();
            }
            complete &= next.iter().all(|&value| value < 12);
            if next.iter().all(|value| (0..12).contains(value)) {
                let next: Vec<u64> = next.into_iter().map(|value| value as u64).collect();
                states.extend(seen.insert(next.clone()).then_some(next));
            }
        }
    }
    complete.then_some(false)
}

/// The fast engine's outcome, and then that of every provider, algorithm and choice of pruning.
fn all_outcomes(machine: &CounterMachine, fast: &Budget, slow: &Budget) -> Vec<SafetyReport> {
    let mut outcomes = vec![Verifier::new(machine).check(fast)];
    for (algorithm, pruning) in ALGORITHMS
        .into_iter()
        .flat_map(|algorithm| [(algorithm, false), (algorithm, true)])
    {
        let search = Search::new(machine).algorithm(algorithm).pruning(pruning);
        outcomes.push(search.check(&mut Antichains::new(), slow));
        outcomes.push(search.check(&mut SharingTrees::new(), slow));
    }
    outcomes
}

fn assert_agreement(machine: &CounterMachine, outcomes: &[SafetyReport], may_stop: bool) {
    let mut reachable = enumerate(machine);
    for outcome in outcomes {
        match outcome.verdict() {
            Safety::Unknown(Reason::Stopped(_)) if may_stop => {}
            Safety::Unknown(reason) => panic!("{reason} on\n{machine}"),
            verdict => {
                let found = verdict == &Safety::Unsafe;
                assert_eq!(*reachable.get_or_insert(found), found, "{machine}");
                assert_eq!(
                    (outcome.witness().is_some(), outcome.certificate().is_some()),
                    (found, !found)
                );
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn everything_agrees_with_enumeration_on_monotonic_machines(machine in machines(1e-9)) {
        assert_agreement(&machine, &all_outcomes(&machine, &Budget::new(), &Budget::new()), false);
    }

    #[test]
    fn everything_agrees_with_enumeration_under_upper_bounds(machine in machines(0.3)) {
        let (fast, slow) = (Budget::new().state_limit(5000), Budget::new().state_limit(60).memory_limit(1 << 20));
        assert_agreement(&machine, &all_outcomes(&machine, &fast, &slow), true);
    }

    /// Idle rules make the machine large enough for the shortcuts.
    #[test]
    fn a_large_machine_has_the_verdict_of_its_core(machine in machines(0.1)) {
        let mut builder = MachineBuilder::new();
        for variable in machine.variables() {
            builder.variable(machine.variable_name(variable));
        }
        let idle = Vec::from_iter((0..45).map(|index| builder.variable(&format!("idle{index}"))));
        let wide = Rule::new(idle.iter().map(|&variable| Bound::new(variable, 1, None)).collect());
        for rule in machine.rules().iter().chain([&wide; 46]) {
            builder.rule(rule.clone());
        }
        for region in machine.initial() {
            builder.initial(region.clone().exactly(idle[0], 0));
        }
        for region in machine.targets() {
            builder.target(region.clone());
        }
        prop_assume!(!machine.targets().is_empty());
        let report = Verifier::new(&builder.build().unwrap()).check(&Budget::new().state_limit(500));
        assert_agreement(&machine, &[report], true);
    }

    #[test]
    fn machines_and_certificates_survive_writing(machine in machines(0.3)) {
        let read = CounterMachine::parse(&machine.to_string()).unwrap();
        prop_assert_eq!((read.rules(), read.initial(), read.targets()), (machine.rules(), machine.initial(), machine.targets()));
        if let Some(certificate) = Verifier::new(&machine).check(&Budget::new().state_limit(2000)).certificate() {
            prop_assert_eq!(&Certificate::parse(&certificate.to_text(&machine).unwrap(), &read).unwrap(), certificate);
        }
    }

    /// A proof of a machine is tried on the same machine with one more rule.
    #[test]
    fn no_certificate_proves_an_unsafe_machine(machine in machines(0.2), donor in machines(0.2)) {
        let outcome = Verifier::new(&machine).check(&Budget::new().state_limit(2000));
        for position in 0..donor.rules().len() {
            let added = format!("rules\n{};", donor.rule_text(position).unwrap());
            let changed = CounterMachine::parse(&machine.to_string().replace("rules", &added)).unwrap();
            if outcome.certificate().is_some_and(|proof| proof.check(&changed, &Budget::new()).is_ok()) {
                prop_assert_ne!(enumerate(&changed), Some(true), "{}", changed);
            }
        }
    }
}

#[test]
fn a_damaged_certificate_is_rejected() {
    let machine = CounterMachine::parse(
        "vars a b c lock rules a >= 1, lock >= 1 -> a' = a - 1, b' = b + 1, lock' = lock - 1;
         b >= 2 -> c' = c + b; init b = 0, c = 0, lock = 1 target c >= 1",
    )
    .unwrap();
    let check = |body: &str| {
        Certificate::parse(&format!("placet certificate 1\n{body}"), &machine)?
            .check(&machine, &Budget::new())
    };
    check("always b + lock <= 1; never c >= 1;").unwrap();
    for (body, fault) in [
        (
            "always b + lock <= 1;",
            "the target `c >= 1` is not excluded",
        ),
        ("never c >= 1;", "rule 1 leads into `c >= 1`"),
        ("always b + lock <= 2; never c >= 1;", "rule 1 leads into"),
        (
            "always b + lock <= 0; never c >= 1;",
            "an initial state breaks",
        ),
        (
            "always a + b <= 9; never c >= 1;",
            "an initial state breaks",
        ),
        ("always b <= 1; never c >= 1;", "rule 0 can raise `b`"),
        ("always c <= 0;", "rule 1 can raise `c`"),
        ("always b + lock <= 1; never c in [1, 5];", "the target"),
        ("never true;", "an initial state lies in"),
    ] {
        let error = check(body).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Invalid && error.message().contains(fault),
            "{body}: {error}"
        );
    }
    assert_eq!(
        Certificate::parse("placet certificate 2", &machine)
            .unwrap_err()
            .kind(),
        ErrorKind::Unsupported
    );
}

#[test]
fn a_certificate_of_version_1_still_opens() {
    let budget = Budget::new();
    let machine = Example::find("lamport").unwrap().machine(1).unwrap();
    let certificate = Certificate::read_file(
        "tests/backward/data/lamport-1.certificate",
        &machine,
        &budget,
    )
    .unwrap();
    assert_eq!(certificate.regions().len(), 6);
    certificate.check(&machine, &budget).unwrap();
}

#[test]
fn the_library_is_safe_and_alive() {
    for example in Example::all() {
        let smallest = example.machine(1).unwrap();
        let search = Search::new(&smallest).pruning(true);
        let outcome = search.check(&mut SharingTrees::new(), &Budget::new());
        assert_eq!(outcome.verdict(), &Safety::Safe, "{}", example.name());
        let machine = example
            .machine(if example.is_scalable() { 2 } else { 1 })
            .unwrap();
        assert_eq!(
            decide(&machine).verdict(),
            &Safety::Safe,
            "{}",
            example.name()
        );
        // Safety must not come from a model that is stuck: each variable can be marked.
        let text = machine.to_string();
        for variable in machine.variables().map(|id| machine.variable_name(id)) {
            let marked = format!(
                "{}target {variable} >= 1",
                text.split_once("target").unwrap().0
            );
            assert_eq!(
                decide(&CounterMachine::parse(&marked).unwrap()).verdict(),
                &Safety::Unsafe,
                "{variable}"
            );
        }
    }
}

#[test]
fn the_profile_counts_the_calls_of_each_algorithm() {
    let machine = Example::find("lamport").unwrap().machine(1).unwrap();
    for algorithm in ALGORITHMS {
        let outcome = Search::new(&machine)
            .algorithm(algorithm)
            .check(&mut Antichains::new(), &Budget::new());
        let profile = outcome.profile().unwrap();
        let calls = |service| {
            profile
                .services
                .iter()
                .find(|entry| entry.service == service)
                .map_or(0, |entry| entry.calls)
        };
        let by_rule = profile.steps * machine.rules().len() as u64;
        let expected = match algorithm {
            Algorithm::Plain => [by_rule, 0, 1],
            Algorithm::OnTheFly => [by_rule, 0, profile.steps],
            _ => [0, profile.steps, profile.steps],
        };
        assert_eq!(
            [Service::Pre, Service::PreAll, Service::Intersect].map(calls),
            expected
        );
        assert_eq!(
            profile.reached.regions,
            outcome.certificate().unwrap().regions().len() as u64
        );
    }
}

#[test]
fn every_limit_stops_an_endless_search() {
    let machine =
        CounterMachine::parse("vars x rules -> x' = x - 2; -> x' = x + 2; init x = 0 target x = 1")
            .unwrap();
    let budgets = [
        (Budget::new().state_limit(100), Stop::States),
        (Budget::new().memory_limit(50_000), Stop::Memory),
        (
            Budget::new().time_limit(std::time::Duration::from_millis(5)),
            Stop::Time,
        ),
    ];
    for (budget, stop) in budgets {
        for outcome in all_outcomes(&machine, &budget, &budget) {
            assert_eq!(outcome.verdict(), &Safety::Unknown(stop.into()));
        }
    }
}

#[test]
fn sharing_trees_take_machines_of_many_variables() {
    let each = |pattern: &str| {
        (0..20_000)
            .map(|index| pattern.replace('#', &index.to_string()))
            .collect::<String>()
    };
    let text = format!(
        "vars {} y rules -> y' = y + 1; init {} y = 0 target y >= 2",
        each("x# "),
        each("x# = 0, ")
    );
    let outcome = Search::new(&CounterMachine::parse(&text).unwrap())
        .check(&mut SharingTrees::new(), &Budget::new());
    assert_eq!(outcome.witness().unwrap().rules(), [0, 0]);
}

/// Antichains whose difference is always empty.
struct Forgetful(Antichains);

impl Sets for Forgetful {
    type Set = Antichain;

    fn unit(&self) -> &str {
        self.0.unit()
    }
    fn represent(&mut self, regions: &[Region], allowance: &Allowance) -> Result<Antichain> {
        self.0.represent(regions, allowance)
    }
    fn union(
        &mut self,
        left: Antichain,
        right: &Antichain,
        allowance: &Allowance,
    ) -> Result<Antichain> {
        self.0.union(left, right, allowance)
    }
    fn intersect(
        &mut self,
        left: &Antichain,
        right: &Antichain,
        allowance: &Allowance,
    ) -> Result<Antichain> {
        self.0.intersect(left, right, allowance)
    }
    fn difference(
        &mut self,
        _: &Antichain,
        _: &Antichain,
        allowance: &Allowance,
    ) -> Result<Antichain> {
        self.0.empty(allowance)
    }
    fn is_empty(&mut self, set: &Antichain, allowance: &Allowance) -> Result<bool> {
        self.0.is_empty(set, allowance)
    }
    fn pre(&mut self, rule: &Rule, set: &Antichain, allowance: &Allowance) -> Result<Antichain> {
        self.0.pre(rule, set, allowance)
    }
    fn regions(
        &mut self,
        set: &Antichain,
        limit: usize,
        allowance: &Allowance,
    ) -> Result<Vec<Region>> {
        self.0.regions(set, limit, allowance)
    }
    fn size(&mut self, set: &Antichain) -> SetSize {
        self.0.size(set)
    }
}

#[test]
fn a_faulty_provider_fails_the_check_and_causes_no_verdict() {
    let (budget, mut faulty) = (Budget::new(), Forgetful(Antichains::new()));
    check_sets(&mut Antichains::new(), &budget).unwrap();
    check_sets(&mut SharingTrees::new(), &budget).unwrap();
    assert!(
        check_sets(&mut faulty, &budget)
            .unwrap_err()
            .message()
            .starts_with("difference")
    );
    let machine =
        CounterMachine::parse("vars x rules -> x' = x + 1; init x = 0 target x >= 3").unwrap();
    assert!(matches!(
        Search::new(&machine).check(&mut faulty, &budget).verdict(),
        Safety::Unknown(_)
    ));
}
