//! Nets with variables whose answers are known, and the runs that people get to read.

use placet::check::{Checker, Engine, ModelChecker};
use placet::explore::{NetModel, Outcome};
use placet::formats::Reader;
use placet::logic::{Answer, Formula, Ltl, Property, Technique, Verdict};
use placet::net::{Aspect, Fairness, Net, Trace};
use placet::report::{Report, StepTable};
use placet::run::{Budget, Stop};

fn read(text: &str) -> Net {
    Reader::new()
        .read_bytes(text.as_bytes(), &Budget::new())
        .unwrap()
}

fn sized(path: &str, size: i64) -> Net {
    Reader::new()
        .define("n", size)
        .read_file(path, &Budget::new())
        .unwrap()
}

fn holds(net: &Net, text: &str) -> Property {
    Property::holds(Formula::parse(text, net).unwrap())
}

fn answer(net: &Net, property: Property) -> Answer {
    Checker::new(net)
        .check(&[property], &Budget::new())
        .remove(0)
}

fn alone(name: &str, net: &Net, property: Property, budget: &Budget) -> Answer {
    Engine::named(name)
        .unwrap()
        .check(net, &[property], budget)
        .remove(0)
}

#[test]
fn a_false_guard_is_heeded_unless_it_is_ignored() {
    let net = read("var x = 0\nt: p -> q when x > 0\n<p>");
    let states = |net: &Net| {
        Checker::new(net)
            .count(&Budget::new())
            .unwrap()
            .states
            .to_u64()
    };
    assert_eq!(
        (states(&net), states(&net.without(&[Aspect::Guards]))),
        (Some(1), Some(2))
    );
    assert_eq!(answer(&net, holds(&net, "EF q")).verdict(), &Verdict::False);
    assert!(
        net.replay(Trace::parse("t", &net).unwrap().steps())
            .is_err()
    );
    for engine in Engine::all() {
        let answer = alone(engine.name(), &net, holds(&net, "EF q"), &Budget::new());
        assert_ne!(answer.verdict(), &Verdict::True, "{engine}");
    }
}

#[test]
fn peterson_starves_only_without_fairness() {
    let net = read(include_str!("../../../examples/nets/peterson.pn"));
    assert_eq!(
        answer(&net, holds(&net, "AG inside <= 1")).verdict(),
        &Verdict::True
    );
    let served = Property::ltl(Ltl::parse("G (asking0 -> F inside0)", &net).unwrap());
    let unfair = answer(&net, served.clone());
    assert_eq!(unfair.verdict(), &Verdict::False);
    assert!(unfair.witness().unwrap().loop_start().is_some());
    let fair = net
        .with_fairness(net.transitions().map(|id| (id, Fairness::Weak)))
        .unwrap();
    assert_eq!(answer(&fair, served).verdict(), &Verdict::True);
}

#[test]
fn a_fault_comes_with_its_run_and_spares_what_is_settled_before() {
    let net = read("var i = 0, a(2) = 0\nt: p -> p do { a[i] := 1; i := i + 1 }\n<p>");
    let failed = answer(&net, Property::deadlock());
    let Verdict::Unknown(reason) = failed.verdict() else {
        panic!("{failed:?}")
    };
    assert!(
        reason
            .to_string()
            .contains("`t` failed: index 2 is out of range for `a`")
    );
    assert_eq!(failed.witness().unwrap().steps().len(), 2);
    assert_eq!(
        answer(&net, holds(&net, "AG i < 2")).verdict(),
        &Verdict::False
    );
    let always = Property::ltl(Ltl::parse("G F p", &net).unwrap());
    assert_eq!(answer(&net, always).witness(), failed.witness());

    let doubling = read("var x = -1\nt: p -> p do { x := x * 2 }\n<p>");
    let overflow = Checker::new(&doubling).count(&Budget::new()).unwrap_err();
    assert_eq!(
        (overflow.kind(), overflow.trace().unwrap().len()),
        (placet::ErrorKind::Overflow, 63)
    );
}

#[test]
fn an_endless_counter_stops_at_the_budget() {
    let net = read("var x = 0\nup: p -> p do { x := x + 1 }\n<p>");
    for (budget, stop) in [
        (Budget::new().state_limit(3000), Stop::States),
        (Budget::new().memory_limit(300_000), Stop::Memory),
    ] {
        let checker = Checker::new(&net).engines(Engine::named("explicit"));
        assert_eq!(
            checker.count(&budget).unwrap().outcome,
            Outcome::Stopped(stop)
        );
        let answers = checker.check(
            &[
                holds(&net, "AG x >= 0"),
                holds(&net, "EF (x = 70 && EX x = 71)"),
            ],
            &budget,
        );
        assert_eq!(
            [0, 1].map(|index| answers[index].verdict().to_bool()),
            [None, Some(true)]
        );
    }
}

#[test]
fn dependencies_decide_what_no_listing_could() {
    let budget = Budget::new().state_limit(200_000);
    let net = sized("benches/spin/philosophers.pn", 30);
    let model = NetModel::new(&net).unwrap();
    let checker = ModelChecker::new(&model).unwrap();
    let apart = holds(checker.names(), "AG !(inside0 && inside1)");
    let found = checker.check(&[apart], &budget).remove(0);
    assert_eq!(found.answer().verdict(), &Verdict::True);
    assert!(checker.count(&budget).unwrap().states.to_u64() > Some(1 << 40));

    let independent =
        read("var x(40) = 0\nfor i=0 to 39 { t[i]: p[i] -> q[i] do { x[i] := 1 }\n<p[i]> }");
    let dead = alone(
        "guided",
        &independent,
        Property::deadlock(),
        &Budget::new().state_limit(100),
    );
    assert_eq!(dead.witness().unwrap().steps().len(), 40);
}

#[test]
fn a_name_that_is_a_place_and_a_variable_must_say_which() {
    let net = read("var p = 5, final = 1, a(2) = 3\nt: p -> q\n<p>");
    let parse = |text: &str| Formula::parse(text, &net).map_err(|error| error.message().to_owned());
    assert!(parse("p = 1").unwrap_err().contains("var(p)"));
    assert!(parse("final").unwrap_err().contains("var(final)"));
    assert!(parse("a[2] = 0").unwrap_err().contains("has 2 elements"));
    assert!(
        parse("a[q] = 0")
            .unwrap_err()
            .contains("a number as the index")
    );
    let formula = parse("\"p\" = 1 && var(p) = 5 && var(final) && a = 6").unwrap();
    assert_eq!(
        parse(&formula.display(&net).to_string()),
        Ok(formula.clone())
    );
    assert!(formula.evaluate(&net, net.initial_marking()).is_err());
    assert_eq!(
        answer(&net, Property::holds(formula)).verdict(),
        &Verdict::True
    );
}

#[test]
fn a_run_is_shown_with_its_changes_and_its_loop() {
    let net = read("var n = 0\ngo: a -> b(2) do { n := n - 1 }\nspin: b -> b\n<a>");
    let table = StepTable::of_trace(&net, &Trace::parse("go (spin)*", &net).unwrap()).unwrap();
    let text = "from a, n = 0\nstep  transition  changes\n1     go          -a, +b(2), n = -1\nloop\n2     spin\nstep 2 repeats forever\n";
    assert_eq!(table.to_string(), text);
    assert!(StepTable::of_trace(&net, &Trace::parse("spin", &net).unwrap()).is_err());

    let properties = [holds(&net, "EF b")];
    let mut report = Report::answers(&net, &properties, &[answer(&net, properties[0].clone())]);
    report.add_steps(&net).unwrap();
    let json: serde_json::Value = serde_json::from_str(&report.json()).unwrap();
    let change = serde_json::json!({ "variable": "n", "before": 0, "after": -1 });
    assert_eq!(json["results"][0]["steps"][0]["changes"][2], change);
}

#[test]
fn witnesses_from_walks_are_shortened() {
    let net = sized("examples/nets/philosophers.pn", 12);
    for (property, shortest) in [
        (Property::deadlock(), 12),
        (
            holds(&net, "EF (philosopher_eating3 && philosopher_eating7)"),
            4,
        ),
    ] {
        let found = alone("walks", &net, property, &Budget::new());
        assert_eq!(found.decided_by(), Some(Technique::RANDOM_WALKS));
        assert_eq!(found.witness().unwrap().steps().len(), shortest);
    }
}
