//! Every kind of input, at its deepest, on a thread with as little stack as musl gives.

use std::collections::HashSet;
use std::time::Duration;

use placet::ErrorKind;
use placet::backward::{CounterMachine, Safety, Search, SharingTrees, Verifier};
use placet::check::{Checker, Engine};

use placet::explore::Coverability;
use placet::formats::{Format, PropertyReader, Reader, Writer};
use placet::logic::{Formula, Ltl, Property};
use placet::net::Net;
use placet::query::{Session, Value};
use placet::rewrite::{Approximator, Finding, System};
use placet::run::Budget;
use placet::structure::Reduction;
use placet::timed::Simulator;

const SWITCH: &str = "on: p -> q; off: q -> p; end: q -> r; <p>";

fn on_a_small_stack(job: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(128 << 10);
    thread.spawn(job).unwrap().join().unwrap();
}

/// Wraps `core` in the text around the `$` of `shape`, as often as `read` allows.
fn deepest<T>(shape: &str, core: &str, read: impl Fn(&str) -> placet::Result<T>) -> T {
    let (before, after) = shape.split_once('$').unwrap();
    let nested = |levels| format!("{}{core}{}", before.repeat(levels), after.repeat(levels));
    let refused = Vec::from_iter(0..2000).partition_point(|&levels| read(&nested(levels)).is_ok());
    let Err(error) = read(&nested(refused)) else {
        panic!("`{shape}` has no limit");
    };
    let is_limit = error.kind() == ErrorKind::TooLarge || error.message().contains("deep");
    assert!(
        refused > 30 && is_limit,
        "{refused} times `{shape}`: {error}"
    );
    read(&nested(refused - 1)).unwrap()
}

fn read_net(text: &str) -> placet::Result<Net> {
    let reader = Reader::new().format(Format::Pnut);
    reader.read_bytes(text.as_bytes(), &Budget::new())
}

fn switch() -> Net {
    read_net(SWITCH).unwrap()
}

#[test]
fn formulas_are_read_shown_compared_and_dropped() {
    on_a_small_stack(|| {
        let net = switch();
        for (shape, core) in [
            ("!($)", "p"),
            ("p && (q || $)", "p"),
            ("!(r || $)", "q"),
            ("EX $", "p"),
            ("A [p U $]", "q"),
        ] {
            let formula = deepest(shape, core, |text| Formula::parse(text, &net));
            let again = Formula::parse(&formula.display(&net).to_string(), &net).unwrap();
            assert_eq!(HashSet::from([formula.clone(), again]).len(), 1);
            assert!(!format!("{formula:#?}").is_empty());
            let value = formula.evaluate(&net, net.initial_marking());
            assert_eq!(value.is_err(), formula.is_temporal());
        }
        let sum = deepest("1 * -(1 + $)", "p", |sum| {
            Formula::parse(&format!("{sum} > 0"), &net)
        });
        assert!(!sum.is_temporal());
    });
}

#[test]
fn every_engine_checks_deep_formulas() {
    on_a_small_stack(|| {
        let (net, budget) = (switch(), Budget::new().state_limit(10_000));
        let graph = Coverability::new(&net).graph(&budget).unwrap();
        let guarded = read_net(&format!(
            "var x\n{}",
            SWITCH.replacen(';', " when x = 0;", 1)
        ))
        .unwrap();
        for (whole, shape, core) in [
            ("EF ($)", "!p && (r || $)", "q"),
            ("AG ($)", "!(r || $)", "q"),
            ("$", "EX $", "p"),
            ("$", "AX $", "enabled(off, end)"),
            ("EF ($)", "!p && (r || $)", "enabled(off, end)"),
            ("AG ($)", "!r && (p || $)", "deadlock"),
            ("$", "E [p U $]", "r"),
            ("$", "!AF (r && $)", "q"),
        ] {
            let formula = deepest(shape, core, |text| {
                Formula::parse(&whole.replace('$', text), &net)
            });
            let asked = [Property::holds(formula)];
            let expected = graph.check(&asked, &budget)[0].verdict().to_bool();
            assert!(expected.is_some());
            let reduction = Reduction::new(&net, &asked, &budget).unwrap();
            let brief = budget.clone().time_limit(Duration::from_millis(200));
            let alone = Engine::all()
                .flat_map(|engine| [&net, &guarded].map(|net| engine.check(net, &asked, &brief)));
            for answers in alone.chain([
                Checker::new(&net).check(&asked, &budget),
                Checker::new(reduction.net()).check(reduction.properties(), &budget),
            ]) {
                assert_eq!(
                    answers[0].verdict().to_bool().or(expected),
                    expected,
                    "{shape}"
                );
            }
        }
    });
}

#[test]
fn every_engine_checks_deep_ltl() {
    on_a_small_stack(|| {
        let (net, brief) = (
            switch(),
            Budget::new().time_limit(Duration::from_millis(300)),
        );
        for (shape, expected) in [
            ("X $", false),
            ("G $", false),
            ("p U $", true),
            ("F (p && $)", true),
            ("G (!r || $)", false),
        ] {
            let formula = deepest(shape, "enabled(on, end)", |text| Ltl::parse(text, &net));
            assert_eq!(
                Ltl::parse(&formula.display(&net).to_string(), &net).unwrap(),
                formula
            );
            let asked = [Property::ltl(formula)];
            let alone = Engine::all().map(|engine| engine.check(&net, &asked, &brief));
            for answers in alone.chain([Checker::new(&net).check(&asked, &brief)]) {
                assert_ne!(answers[0].verdict().to_bool(), Some(!expected), "{shape}");
            }
        }
    });
}

#[test]
fn property_files() {
    on_a_small_stack(|| {
        let net = switch();
        let read = |formula: &str| {
            let xml = format!(
                "<property-set><property><formula>{formula}</formula></property></property-set>"
            );
            PropertyReader::new(&net).read_bytes(xml.as_bytes(), &Budget::new())
        };
        let one = "<integer-constant>1</integer-constant>";
        for properties in [
            deepest("<conjunction><true/>$</conjunction>", "<true/>", read),
            deepest("<integer-sum>$</integer-sum>", one, |sum| {
                read(&format!("<integer-le>{sum}{one}</integer-le>"))
            }),
        ] {
            let answers = Checker::new(&net).check(&properties, &Budget::new());
            assert_eq!(answers[0].verdict().to_bool(), Some(true));
        }
    });
}

#[test]
fn nets_with_expressions_and_blocks() {
    on_a_small_stack(|| {
        let every_operator = "0 or 1 and 1 = 0 + 1 * ($)";
        for (whole, shape, core) in [
            ("t: p -> q when $", every_operator, "x = 0"),
            ("t: p -> q when $", "($) * 1 + 0 or 0", "x = 0"),
            ("t: p -> q when $", "x ? 0 : $", "1"),
            ("t: p -> q when $", "!$", "x = 0 or 1"),
            ("t: p -> q when 1 + $", "a[$]", "0"),
            ("t: p -> q when $", "max(x, $)", "1"),
            ("t: p -> q do { $ }", "if 1 { $ }", "x := 1"),
            ("t: p -> q do { $ }", "if x { } else $", "{ x := 1 }"),
            ("t: p -> q do { $ }", "while x = 0 { $ }", "x := 1"),
            ("t: p -> (0, $, 1) q($)", every_operator, "1"),
            ("$", "for i = 1 to 1 { $ }", "t: p -> q"),
            ("$", "if 1 { $ }", "t: p -> q"),
        ] {
            let text = |nested: &str| format!("var x, a(1)\n{}\n<p>", whole.replace('$', nested));
            let net = deepest(shape, core, |nested| read_net(&text(nested)));
            let transition = net.transitions().next().unwrap();
            let (mut marking, mut values) = (
                net.initial_marking().to_vec(),
                net.initial_values().to_vec(),
            );
            net.fire_with(transition, &mut marking, &mut values)
                .unwrap();
            assert_eq!(marking, [0, 1], "{shape}");
            assert!(
                Simulator::new(&net)
                    .until_firings(1)
                    .run(&Budget::new())
                    .is_ok()
            );
            let done = [Property::reachable(Formula::parse("q", &net).unwrap())];
            for engine in Engine::all() {
                let answers = engine.check(&net, &done, &Budget::new().state_limit(1000));
                assert_ne!(answers[0].verdict().to_bool(), Some(false), "{engine}");
            }
            Writer::new(Format::Pnut)
                .write_to(&net, Vec::new(), &Budget::new())
                .unwrap();
            let copy = net.to_builder().build().unwrap();
            assert!(copy == net && !format!("{copy:?}").is_empty());
        }
    });
}

#[test]
fn queries() {
    on_a_small_stack(|| {
        let graph = Coverability::new(&switch()).graph(&Budget::new()).unwrap();
        let run = |text: &str| Session::new(&graph).run(text, &Budget::new());
        let formula = format!("size(ctl({}p)) >= 0", "EX ".repeat(255));
        for (shape, core) in [
            ("true and ($)", "true"),
            ("if false then false else $", "true"),
            ("exists i in {1} [$]", "true"),
            ("true in {$}", "true"),
            ("($)", &formula),
        ] {
            assert_eq!(deepest(shape, core, run)[0].value(), &Value::Truth(true));
        }
    });
}

#[test]
fn thread_programs_and_global_machines() {
    on_a_small_stack(|| {
        let (budget, every_operator) = (Budget::new(), "y || x && x == ($)");
        let program = |text: &str| {
            CounterMachine::from_program(&format!("bool x = true, y; lock m; {text}"), &budget)
        };
        let body = |text: &str| program(&format!("thread T {{ {text} }}"));
        let calls = |marks: &str| {
            let count = marks.len();
            let procedures = (0..count).map(|at| format!("void f{at}() {{ f{}(); }}", at + 1));
            let last = format!("void f{count}() {{ assert(y); }} thread T {{ f0(); }}");
            program(&(procedures.collect::<String>() + &last))
        };
        for machine in [
            deepest(every_operator, "y", |test| {
                body(&format!("assert({test});"))
            }),
            deepest("y != ($)", "y", |test| {
                body(&format!("x = {test}; assert(x);"))
            }),
            deepest("{$}", "assert(y);", body),
            deepest("if (x) $", "assert(y);", body),
            deepest("synchronized (m) while (x) $", "assert(y);", body),
            deepest("$.", "", calls),
            deepest(every_operator, "x", |test| {
                let text = format!(
                    "bool x = true, y; machine M {{ states a, b; a -> b when {test}; }} never M.b;"
                );
                CounterMachine::from_global_machines(&text, &budget)
            }),
        ] {
            assert!(machine.global_machines_text().is_some() && !format!("{machine:?}").is_empty());
            assert!(Verifier::new(&machine).check(&budget).witness().is_some());
        }
    });
}

/// The `.spec` language has no nesting, but a sharing tree has a layer for each variable.
#[test]
fn wide_counter_machines() {
    on_a_small_stack(|| {
        let each = |suffix: &str| {
            Vec::from_iter((0..2000).map(|index| format!("x{index}{suffix}"))).join(", ")
        };
        let text = format!(
            "vars {} rules -> x1999' = 1; init {} target {}",
            each(""),
            each(" = 0"),
            each(" >= 1")
        );
        let machine = CounterMachine::parse(&text).unwrap();
        let report = Search::new(&machine).check(&mut SharingTrees::new(), &Budget::new());
        assert_eq!(report.verdict(), &Safety::Safe);
    });
}

/// Rules have no nesting either, but matching goes one level down for each edge.
#[test]
fn graph_patterns_of_the_most_edges() {
    on_a_small_stack(|| {
        let path =
            String::from_iter((0..256).map(|node| format!(" e{node}(n{node},n{})", node + 1)));
        let text = format!(
            "initial {path}\nFinish {path} -> done()\nerror whole {path}\nerror end done()"
        );
        let system: System = text.parse().unwrap();
        let report = Approximator::new(&system).check(system.patterns(), &Budget::new());
        assert!(matches!(
            report.unwrap().findings(),
            [Finding::Occurs(_), Finding::Occurs(_)]
        ));
    });
}

#[test]
fn pages_within_pages() {
    on_a_small_stack(|| {
        let net = deepest("<page>$</page>", r#"<place id="p"/>"#, |pages| {
            let xml = format!(r#"<pnml><net id="n">{pages}</net></pnml>"#);
            Reader::new().read_bytes(xml.as_bytes(), &Budget::new())
        });
        assert_eq!(net.place_count(), 1);
    });
}
