use placet::explore::{Coverability, Graph};
use placet::query::{Session, Value};
use placet::run::{Budget, Stop};
use placet::timed::TimedExplorer;
use placet::{ErrorKind, formats::Reader};
use proptest::prelude::*;

use crate::common::{self, any_nets, seeded};
use crate::{example, graph_of, philosophers};

const EATING: &str = "philosophers_eating (s) [count] ::= count := 0 \\
  forall p in philosopher_eating [count := count + p(s); true] \\
  count
";

fn values(graph: &Graph, text: &str) -> Vec<String> {
    let replies = Session::new(graph).run(text, &Budget::new());
    let replies = replies.unwrap_or_else(|error| panic!("{text}: {error}"));
    replies
        .iter()
        .map(|reply| reply.value().display(graph).to_string())
        .collect()
}

fn expect(graph: &Graph, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(values(graph, text).join("; "), *expected, "{text}");
    }
}

#[test]
fn the_papers_queries_run_as_printed() {
    for (n, expected) in [
        (3, "26 63 false 1 1 true"),
        (5, "242 945 false 1 2 true"),
        (9, "19682 137781 false 1 4 false"),
    ] {
        let text = format!(
            "size(S); size(E)\nforall s in S [nsucc(s) > 0]\nsize({{s in S | nsucc(s) = 0}})\n{EATING}\
             max s in S [philosophers_eating(s)]\nforall s' in S [philosophers_eating(s') <= 5/2]"
        );
        let graph = philosophers(n);
        assert_eq!(values(&graph, &text).join(" "), expected);
        if n == 3 {
            let as_typed = format!("\u{feff}{}  \t", text.replace('\n', " \r\n"));
            assert_eq!(values(&graph, &as_typed).join(" "), expected);
        }
    }
}

#[test]
fn numbers_are_exact_and_sets_have_their_algebra() {
    expect(
        &philosophers(3),
        &[
            (
                "1 + 2*3 - 4; 5/2; 1/3 + 2/3; 0.05; -7 div 2; -7 % 3; -2*-3",
                "3; 5/2; 1; 1/20; -4; 2; 6",
            ),
            (
                "9223372036854775807 + 1; abs(-1/2); floor(7/2); min(1/2, 1)",
                "9223372036854775808; 1/2; 3; 1/2",
            ),
            ("omega > 5; omega - 1; 0 * omega", "true; ω; 0"),
            (
                "{3, 1, 3, 1/2}; (1..4) minus {2}; {1} union {2}; (1..9) intersect (8..12)",
                "{1/2, 1, 3}; {1, 3, 4}; {1, 2}; {8, 9}",
            ),
            (
                "2 in 1..3; 4 not in 1..3; {1} subset {1}; {1} < {1}; 1..2 = {2, 1}; 3..1",
                "true; true; true; false; true; {}",
            ),
            (
                "collect i in 1..4 [i % 2]; count i in 1..9 [i > 6]; sum i in 1..4 [1/i]; {{2}, {}}",
                "{0, 1}; 3; 25/12; {{}, {2}}",
            ),
            (
                "false implies 1/0 = 1; true or 1/0 = 1; not 1 = 2 and true",
                "true; true; true",
            ),
            (
                "if 1 > 2 then 3 else 4; x := 1 \\ while x < 100 [x := 2*x] \\ x",
                "4; true; 128",
            ),
            ("1 +\n2\n-3\n(4\n+ 5) /* nine */", "3; -3; 9"),
        ],
    );
}

#[test]
fn functions_recurse_and_keep_their_own_variables() {
    expect(
        &philosophers(3),
        &[
            (
                "f(n) ::= if n = 0 then 1 else n * f(n - 1)\nf(25)",
                "15511210043330985984000000",
            ),
            (
                "even(n) ::= n = 0 or odd(n - 1)\nodd(n) ::= n > 0 and even(n - 1)\neven(300001)",
                "false",
            ),
            (
                "f(n) [x] ::= x := n \\ (if n > 0 then f(n - 1)) \\ x\nf(3)",
                "3",
            ),
            ("f ::= 1; g() ::= f + 1; g; f ::= 5; g()", "2; 6"),
            (
                "seen := {}\nvisit(s) ::= s in seen or (seen := seen + {s}; forall n in succ(s) [visit(n)])\nvisit(initial); seen = S",
                "true; true",
            ),
        ],
    );
}

#[test]
fn the_graph_and_its_net_can_be_named() {
    let graph = graph_of(
        &common::net(
            "source=2; a-b: source -> p0; also: source -> p0; end: p0*2 -> p1; spin: ?p1 ->; never: P ->",
        ),
        10,
    );
    expect(
        &graph,
        &[
            (
                "nsucc(#0); size(outgoing(#0)); npred(#1); pred(#3); incoming(#1)",
                "1; 2; 1; {#2, #3}; {#0 -a-b-> #1, #0 -also-> #1}",
            ),
            (
                "source(initial); @source(max(E)); p[1](#3); P(#0); size(P); \"P\"",
                "2; #3; 1; 0; 4; P",
            ),
            (
                "enabled(#0); a-b(#2); enabled(end, #2); marked(#1); tokens(#3); {p0, source}(#1)",
                "{a-b, also}; false; true; {source, p0}; 1; 2",
            ),
            (
                "components; terminal; home; component(#1); {t in T | live(t)}; deadlocks",
                "{{#0}, {#1}, {#2}, {#3}}; {{#3}}; {#3}; {#1}; {spin}; {}",
            ),
            (
                "depth(#3); distance(#3, #0); reachable(#2); reaching(#1); inputs(end); state(2)",
                "3; ω; {#2, #3}; {#0, #1}; {p0}; #2",
            ),
            (
                "ctl(EX p0 >= 2 || AG p1); T - collect e in E [transition(e)]",
                "{#1, #3}; {never}",
            ),
        ],
    );
}

#[test]
fn timed_graphs_have_delays_probabilities_and_variables() {
    let graph = TimedExplorer::new(&example("protocol"))
        .graph(&Budget::new())
        .unwrap();
    expect(
        &graph,
        &[
            ("size(S); size(E); count s in S [nsucc(s) > 1]", "18; 20; 2"),
            ("collect e in E [probability(e)]", "{1/20, 19/20, 1}"),
            (
                "forall s in S [sum e in outgoing(s) [probability(e)] = 1]",
                "true",
            ),
            (
                "exists e in E [delay(e) = 106.7 and empty(fires(e))]",
                "true",
            ),
            (
                "max s in S [firing(t4, s)]; max s in {s in S | clock(t3, s) < omega} [clock(t3, s)]",
                "1; 1000",
            ),
        ],
    );
    let mut builder = common::net("t: ->").to_builder();
    let t = builder.find_transition("t").unwrap();
    builder
        .variable("x", 0)
        .array("a", &[0, 7])
        .guard(t, "x < 3")
        .action(t, "x := x + 1");
    let graph = TimedExplorer::new(&builder.build().unwrap())
        .interpreted_graph(&Budget::new())
        .unwrap();
    expect(
        &graph,
        &[("collect s in S [x(s) + a[1](s)]", "{7, 8, 9, 10}")],
    );
}

#[test]
fn the_deciding_element_comes_with_a_shortest_path() {
    let graph = philosophers(5);
    let explain = |text: &str| {
        let reply = Session::new(&graph)
            .run(text, &Budget::new())
            .unwrap()
            .remove(0);
        let names: Vec<&str> = reply.bindings().map(|(name, _)| name).collect();
        (
            names.join(" "),
            reply.witness().map(|run| run.steps().len()),
        )
    };
    for (text, variables, length) in [
        ("forall s in S [nsucc(s) > 0]", "s", Some(5)),
        (
            "not exists s in S [exists p in philosopher_eating [p(s) > 0]]",
            "s p",
            Some(2),
        ),
        (
            "ok() ::= forall s in S [nsucc(s) > 0]; true and ok()",
            "s",
            Some(5),
        ),
        ("max s in S [philosopher_eating(s)]", "s", Some(4)),
        (
            "exists e in E [transition(e) = release_fork[0]]",
            "e",
            Some(3),
        ),
        ("pick(deadlocks)", "", Some(5)),
        ("forall s in S [exists p in P [p(s) > 0]]", "", None),
        ("if exists s in S [true] then 1 else 2", "", None),
        ("exists s in S [true] and false", "", None),
    ] {
        assert_eq!(explain(text), (variables.to_owned(), length), "{text}");
    }
}

#[test]
fn a_path_through_omega_is_pumped() {
    let net = common::net("g=1; make: g -> g p; spend: g p*3 -> h");
    let graph = Coverability::new(&net).graph(&Budget::new()).unwrap();
    let reply = Session::new(&graph)
        .run("exists s in S [h(s) = 1 and p(s) = omega]", &Budget::new())
        .unwrap()
        .remove(0);
    assert_eq!(reply.path().unwrap().len(), 2);
    assert_eq!(
        net.replay(reply.witness().unwrap().steps()).unwrap(),
        [0, 1, 1]
    );
}

#[test]
fn errors_point_at_the_fault_and_the_session_goes_on() {
    let graph = philosophers(3);
    let mut session = Session::new(&graph);
    session.run("half(n) ::= 1 / n\nloop(n) ::= loop(n + 1)\nwrap(x) ::= wrap({x})\ngrow(n) ::= grow(n * n)", &Budget::new()).unwrap();
    for (text, fault, words) in [
        ("forall s in S [nsucc(s) > ]", "]", "expected an expression"),
        ("forall s S", "s", "expected a variable"),
        ("1 2", "2", "expected an operator"),
        (
            "forall s in {} [1 + true]",
            "1 + true",
            "a number and a truth value",
        ),
        (
            "forall s in S [nsucc(s)]",
            "[nsucc(s)]",
            "expected a truth value, found a number",
        ),
        ("forall s in S [s + 1 > 0]", "s + 1", "a state and a number"),
        (
            "forall p in P [nsucc(p) > 0]",
            "nsucc(p)",
            "expected a state, found a place",
        ),
        ("fork_free0 > 0", "fork_free0 > 0", "`p(s)`"),
        ("Fork_Free0(#0)", "Fork_Free0", "did you mean `fork_free0`"),
        ("fork_free[7]", "fork_free[7]", "`fork_free7`"),
        ("#26", "#26", "the last is 25"),
        ("{1, #0}", "{1, #0}", "one set"),
        ("half(1, 2)", "half(1, 2)", "takes 1 argument"),
        ("half(0)", "1 / n", "division by zero"),
        ("loop(0)", "loop(n + 1)", "may be endless"),
        ("wrap(1)", "{x}", "nested"),
        ("grow(2)", "n * n", "bits"),
        ("f(s) ::= total := 1", "total", "not declared"),
        ("f(s) [a] ::= a; f(1)", "a", "no value yet"),
        ("delay(pick(E))", "delay(pick(E))", "timed graph"),
        ("ctl(EF nowhere)", "nowhere", "no place"),
        ("max s in {} [1]", "max s in {} [1]", "empty set"),
    ] {
        let error = session.run(text, &Budget::new()).unwrap_err();
        assert!(error.message().contains(words), "{text}: {error}");
        let at = error.location().unwrap();
        assert_eq!(&at.excerpt()[at.span()], fault, "{text}");
    }
    assert_eq!(
        session.run("half(1)", &Budget::new()).unwrap()[0].value(),
        &Value::Integer(1)
    );
}

#[test]
fn limits_end_queries_that_would_not_end() {
    let graph = philosophers(3);
    let kind =
        |text: &str, budget: Budget| Session::new(&graph).run(text, &budget).unwrap_err().kind();
    let brief = Budget::new().time_limit(std::time::Duration::from_millis(20));
    assert_eq!(
        kind("while true [1]", brief),
        ErrorKind::Stopped(Stop::Time)
    );
    let small = Budget::new().memory_limit(1 << 20);
    assert_eq!(
        kind("{i in 1..100000000 | true}", small),
        ErrorKind::Stopped(Stop::Memory)
    );
    for opening in [
        "(",
        "{",
        "not ",
        "-",
        "if true then ",
        "size(",
        "forall s in S [",
        "x := ",
        "true -> ",
    ] {
        assert_eq!(
            kind(&opening.repeat(10_000), Budget::new()),
            ErrorKind::TooLarge,
            "{opening}"
        );
    }
    assert_eq!(
        values(&graph, &format!("{}1", "1 + ".repeat(10_000))),
        ["10001"]
    );
    let net = Reader::new()
        .read_bytes(b"t: -> p", &Budget::new())
        .unwrap();
    expect(
        &graph_of(&net, 5),
        &[("forall s in S [expanded(s)]; deadlocks", "false; {}")],
    );
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn built_ins_agree_with_their_definitions(net in any_nets()) {
        let graph = graph_of(&net, 40);
        let laws = "
            forall s in S [nsucc(s) = size(succ(s)) and npred(s) = size(pred(s))]
            forall s in S [pred(s) = {r in S | s in succ(r)} and incoming(s) = {e in E | target(e) = s}]
            forall s in S [component(s) = reachable(s) * reaching(s) and depth(s) = distance(initial, s)]
            forall s in S [enabled(s) = {t in T | t(s)} and tokens(s) = sum p in P [p(s)]]
            deadlocks = {s in S | expanded(s) and nsucc(s) = 0}
            ctl(EF p0) = {s in S | exists r in reachable(s) [p0(r) > 0]}";
        prop_assert_eq!(values(&graph, laws), ["true"; 6]);
    }
}
