//! Rates, delays and priorities in other tools' PNML, and all of a net in what we write.

use placet::explore::{Explorer, Graph};
use placet::formats::{Format, Reader, Writer};
use placet::net::{Aspect, Net};
use placet::run::Budget;
use placet::{ErrorKind, TransitionId};

use crate::{assert_refused, oddity, pnml, read, read_with, write};

/// Each part that PNML and saved graphs hold, with names that must be escaped or replaced.
const EVERYTHING: &str = r#"
    array "a&b"(2)
    var "x<y" = -3, list = [1, 2]
    "1st": "a&b"[0] -> (1.5, 1/3, 1) "a&b"[1] when "x<y" < 0 && list[0] > 0 do { "x<y" := 1 }
    quick: "a&b"[1] -> weight 1 + #"a&b"[1] priority 3
    slow: -> done rate 1/3 servers 2
    drawn: done -> delay triangular(1, 2, 4) weight 2
    capacity done(2)
    <"a&b"[0]>"#;
const RELATION: &str =
    "a: p ->; b: p ->; \"c d\": p ->; priority a, b > \"c d\"; priority a > b; <p>";
const GSPN: &str =
    "a: p -> q rate 2 * #q servers infinite; b: q -> p weight 3; c: q -> priority 2; <p>";

fn pn(text: &str) -> Net {
    read(Format::Pnut, text).unwrap()
}

fn delays(net: &Net) -> Vec<String> {
    let text = |id| net.delay_text(id).unwrap_or_default();
    net.transitions().map(text).collect()
}

fn of_pnml(body: &str) -> Net {
    read(Format::Pnml, pnml(body)).unwrap()
}

fn pipe(id: &str, timed: bool, rate: &str, more: &str) -> String {
    format!(
        "<transition id='{id}'><rate><value>{rate}</value></rate><timed><value>{timed}</value></timed>{more}</transition>"
    )
}

fn mined(id: &str, kind: &str, parameters: &str, priority: i32) -> String {
    let properties = [
        ("distributionType", kind),
        ("distributionParameters", parameters),
        ("weight", "2.0"),
    ]
    .map(|(key, value)| format!("<property key='{key}'>{value}</property>"));
    format!(
        "<transition id='{id}'><toolspecific tool='StochasticPetriNet' version='0.2'>{}\
        <property key='priority'>{priority}</property></toolspecific></transition>",
        properties.concat()
    )
}

#[test]
fn each_tools_sample_has_its_numbers() {
    for (name, expected) in [
        ("pipe-rates.xml", ["rate 1", "rate 3"]),
        ("prom-weights.pnml", ["weight 1", "weight 9"]),
        (
            "distribution.tapn",
            ["delay constant(1)", "delay constant(5)"],
        ),
    ] {
        let net = oddity(name).unwrap();
        assert_eq!(
            (delays(&net), net.dropped()),
            (expected.map(String::from).into(), &[][..])
        );
    }
}

#[test]
fn pipe_has_servers_priorities_and_named_rates() {
    let body = [
        "<definition name='mu' expression='2.5'/><place id='P0'><capacity><value>4</value></capacity></place>".to_owned(),
        pipe("a", true, "1.0E-4", "<infiniteServer><value>true</value></infiniteServer><priority><value>9</value></priority>"),
        pipe("b", true, "1.0", "<toolspecific tool='PIPE' version='2.5' rateDefinition='mu'/>"),
        pipe("c", true, "(cap(P0) - #(P0, Default)) / 2", ""),
        pipe("d", false, "0.3", "<priority><value>3</value></priority>"),
        pipe("e", false, "1.0", ""),
    ];
    let net = of_pnml(&body.concat());
    let expected = [
        "rate 0.0001 servers infinite",
        "rate 2.5",
        "rate (4 - #P0) / 2",
        "weight 0.3 priority 3",
        "weight 1",
    ];
    assert_eq!(
        (delays(&net), net.dropped()),
        (expected.map(String::from).into(), &[][..])
    );
    let defined = read_with(&Reader::new().define("mu", 7), pnml(&body.concat()));
    assert_eq!(delays(&defined.unwrap())[1], "rate 7");
    assert!(!of_pnml(&pipe("a", false, "1.0", "")).is_stochastic());
    assert_refused(
        read(Format::Pnml, pnml(&pipe("a", true, "-2", ""))),
        ErrorKind::Invalid,
        2,
        "the rate -2 is negative",
    );
}

#[test]
fn prom_and_pm4py_mean_other_things_by_their_parameters() {
    let body = [
        mined("a", "EXPONENTIAL", "4.0", 0),
        mined("b", "UNIFORM", "1.0;3.0", 0),
        mined("c", "IMMEDIATE", "", 1),
        mined("d", "IMMEDIATE", "", 2),
    ]
    .concat();
    let of_prom = |policy: &str| {
        of_pnml(&format!(
            "<toolspecific tool='StochasticPetriNet'><property key='executionPolicy'>{policy}</property></toolspecific>{body}"
        ))
    };
    assert_eq!(
        delays(&of_pnml(&body)),
        [
            "rate 4",
            "delay uniform(1, 4) weight 2",
            "weight 2",
            "weight 2 priority 2"
        ]
    );
    assert_eq!(
        delays(&of_prom("race (enabling memory)"))[..2],
        ["rate 0.25", "delay uniform(1, 3) weight 2"]
    );
    assert!(
        of_prom("global preselection")
            .dropped()
            .contains(&Aspect::Rates)
    );
}

#[test]
fn rates_that_cannot_all_be_used_are_all_left_out_but_priorities_stay() {
    let net = of_pnml(
        &[
            mined("a", "EXPONENTIAL", "1", 0),
            mined("b", "HISTOGRAM", "1;2", 0),
            mined("c", "IMMEDIATE", "", 1),
        ]
        .concat(),
    );
    assert_eq!(
        (net.is_stochastic(), net.aspects()),
        (false, vec![Aspect::Priorities])
    );
    assert!(
        net.dropped().contains(&Aspect::Rates)
            && net.skipped().any(|what| what.contains("HISTOGRAM"))
    );
}

#[test]
fn tapaal_distributions_count_only_in_a_stochastic_net() {
    let body = "<constant name='k' value='3'/><transition id='a' distribution='exponential' rate='0.5' weight='1.0' firingMode='Oldest'/>
        <transition id='b' distribution='triangular' a='1' b='5' c='2' weight='k'/>
        <transition id='c' distribution='geometric' p='0.25'/><transition id='d'/>";
    let expected = [
        "rate 0.5",
        "delay triangular(1, 2, 5) weight 3",
        "delay geometric(0.25)",
        "delay constant(1)",
    ];
    assert_eq!(
        (delays(&of_pnml(body)), of_pnml(body).aspects()),
        (expected.map(String::from).into(), vec![Aspect::Time])
    );
    let plain = of_pnml(&format!(
        "{body}<feature isTimed='true' isStochastic='false'/>"
    ));
    assert!(!plain.is_stochastic() && plain.dropped().is_empty());
}

#[test]
fn tina_priorities_are_a_relation_without_cycles() {
    let net = read(
        Format::Tina,
        "pl p (1) tr a p -> tr b q -> tr c p -> tr d p ->\npr a > b\npr c < b",
    )
    .unwrap();
    // `a` is above `c` by way of `b`, which is not enabled.
    assert!(
        net.enabled(net.initial_marking())
            .eq([0, 3].map(TransitionId::new))
    );
    assert_refused(
        read(Format::Tina, "pr a > b\npr b > a"),
        ErrorKind::Invalid,
        2,
        "above itself",
    );
    let dropped = read_with(&Reader::new().ignore(Aspect::Priorities), "tr a\npr a > b").unwrap();
    assert_eq!(
        (dropped.aspects(), dropped.dropped()),
        (vec![], &[Aspect::Priorities][..])
    );
}

#[test]
fn each_writer_holds_it_all_or_names_what_it_cannot() {
    let exponential = "a: p -> q rate 2 * #q servers 3; b: q -> p delay gamma(2, 1/3); <p>";
    for (text, held_by, lost) in [
        (EVERYTHING, "pnml pn", "time"),
        (RELATION, "pnml pn tina", "priorities"),
        (GSPN, "pnml pn tina", "priorities"),
        (
            "a: p -> priority 7; b: p -> priority 2; c: p ->",
            "pnml pn tina",
            "priorities",
        ),
        (exponential, "pnml pn tina lola pep", ""),
    ] {
        for &format in Format::ALL
            .iter()
            .filter(|&&format| format != Format::GreatSpn)
        {
            let outcome = write(&Writer::new(format), &pn(text));
            match held_by.split(' ').any(|name| name == format.name()) {
                true => assert_eq!(
                    read(format, outcome.unwrap().0).unwrap(),
                    pn(text),
                    "{format}"
                ),
                false => assert!(outcome.unwrap_err().message().contains(lost), "{format}"),
            }
        }
    }
    let looped = Writer::new(Format::Lola).read_arcs_as_loops(true);
    let error = write(&looped, &pn("t: p, ?q -> rate 1 servers infinite")).unwrap_err();
    assert!(error.message().contains("servers of `t`"), "{error}");
}

#[test]
fn a_saved_graph_holds_the_whole_net() {
    for net in [EVERYTHING, RELATION, GSPN].map(pn) {
        let (budget, mut bytes) = (Budget::new(), Vec::new());
        let (graph, _) = Explorer::new(&net).graph(&budget).unwrap();
        graph.write_to(&mut bytes, &budget).unwrap();
        assert_eq!(*Graph::read_from(&bytes[..], &budget).unwrap().net(), net);
    }
}

#[test]
fn files_of_the_third_versions_still_open() {
    let budget = Budget::new();
    let open = |name| {
        Reader::new()
            .read_file(format!("tests/formats/oddities/{name}"), &budget)
            .unwrap()
    };
    assert_eq!(open("everything-v3.pnml"), pn(EVERYTHING));
    assert_eq!(open("rates-v3.net"), pn(GSPN));
    let graph = Graph::read_file("tests/graph/rates-v3.graph", &budget).unwrap();
    assert_eq!((graph.net(), graph.state_count()), (&pn(GSPN), 3));
}
