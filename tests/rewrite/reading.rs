//! GTXL, the text syntax, and what they refuse.

use placet::rewrite::{Approximator, Hypergraph, Reader, System, SystemBuilder};
use placet::run::Budget;
use placet::{Error, ErrorKind};

use crate::{example, size, unfold};

pub(crate) fn refusal(text: &str) -> Error {
    text.parse::<System>().unwrap_err()
}

/// The system with its nodes numbered by first use in each rule.
pub(crate) fn shape(system: &System) -> Vec<String> {
    let line = |name: &str, sides: &[&Hypergraph]| {
        let (mut line, mut nodes) = (name.to_owned(), Vec::new());
        for side in sides {
            line += " |";
            for edge in side.edges() {
                nodes.extend(edge.node_names());
                let numbers: Vec<_> = edge
                    .node_names()
                    .map(|node| nodes.iter().position(|&first| first == node))
                    .collect();
                line += &format!(" {}{numbers:?}", edge.label());
            }
        }
        line
    };
    let rules = system
        .rules()
        .iter()
        .map(|rule| line(rule.name(), &[rule.left(), rule.right()]));
    system
        .initial_graphs()
        .iter()
        .map(|graph| line("", &[graph]))
        .chain(rules)
        .collect()
}

const A_AT_X: &str = r#"<node id="x"/><rel id="e"><attr name="label"><string>A</string></attr><relend target="x" startorder="0"/></rel>"#;

fn gtxl(left: &str, right: &str, rest: &str) -> String {
    format!(
        r#"<gts><initial><graph>{A_AT_X}</graph></initial>
        <RULE id="r1"><attr name="name"><string>Step on</string></attr>
        <lhs><rulegraph><graph>{left}</graph></rulegraph></lhs>
        <rhs><rulegraph><graph>{right}</graph></rulegraph></rhs>{rest}</RULE></gts>"#
    )
}

fn mapping(pairs: &[(&str, &str)]) -> String {
    let links: String = pairs
        .iter()
        .map(|(from, to)| format!(r#"<mapelem from="{from}" to="{to}"/>"#))
        .collect();
    format!("<mapping>{links}</mapping>")
}

#[test]
fn the_ring_is_the_same_in_gtxl_and_text() {
    let (xml, text) = (example("ring.xml"), example("ring.gts"));
    assert_eq!(shape(&xml), shape(&text));
    let patterns = Reader::new()
        .read_patterns_file("examples/graphs/ring-errors.xml", &Budget::new())
        .unwrap();
    assert!(
        patterns
            .iter()
            .map(Hypergraph::name)
            .eq(text.patterns().iter().map(Hypergraph::name))
    );
}

#[test]
fn only_the_mapping_links_the_sides() {
    let link = r#"<node id="x"/><node id="y"/><edge from="y" to="x"><attr name="label"><string>L</string></attr></edge>"#;
    let system: System = gtxl(A_AT_X, link, &mapping(&[("x", "y")])).parse().unwrap();
    assert_eq!(
        system.to_string(),
        "version 1\ninitial A(x)\n\"Step on\" A(x) -> L(x,x')\n"
    );
}

#[test]
fn rules_outside_the_theory_are_refused_by_name() {
    let kept = mapping(&[("x", "x")]);
    let two = format!("{A_AT_X}{}", A_AT_X.replace("\"x\"", "\"y\""));
    let loose = format!(r#"{A_AT_X}<node id="y"/>"#);
    for (text, why) in [
        (gtxl(A_AT_X, A_AT_X, ""), "deletes node `x`"),
        (
            gtxl(&two, A_AT_X, &mapping(&[("x", "x"), ("y", "x")])),
            "merges the nodes `x` and `y`",
        ),
        (gtxl("", A_AT_X, ""), "has no edge"),
        (
            gtxl(&loose, &loose, &mapping(&[("x", "x"), ("y", "y")])),
            "attached to node `y`",
        ),
        (
            gtxl(&format!("{A_AT_X}<quantification/>"), A_AT_X, &kept),
            "quantified",
        ),
        (
            gtxl(A_AT_X, A_AT_X, &format!("{kept}<GraphCondition/>")),
            "application condition",
        ),
        (
            gtxl(A_AT_X, A_AT_X, &format!("{kept}<attrcondition/>")),
            "attributes",
        ),
        (
            "initial A(x)\n\"Step on\" -> A(x)".to_owned(),
            "has no edge",
        ),
    ] {
        let error = refusal(&text);
        assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
        assert!(
            error.message().contains("rule `Step on`") && error.message().contains(why),
            "{error}"
        );
        assert!(error.location().unwrap().line() > 1);
    }
    assert!(
        refusal("<GTS><Initial/></GTS>")
            .message()
            .contains("no initial graph")
    );
}

#[test]
fn faults_are_named_with_their_line() {
    let kept = mapping(&[("x", "x")]);
    for (text, line, why) in [
        (
            gtxl(&A_AT_X.replace("\"0\"", "\"1\""), A_AT_X, &kept),
            3,
            "`startorder` must run from 0",
        ),
        (
            gtxl(A_AT_X, &A_AT_X.replace("target=\"x", "target=\"z"), &kept),
            4,
            "no node `z`",
        ),
        (
            gtxl(A_AT_X, A_AT_X, &mapping(&[("x", "e")])),
            4,
            "not two nodes or two edges",
        ),
        ("<pnml/>".to_owned(), 1, "this is a Petri net"),
        ("<other/>".to_owned(), 1, "expected one <GTS>"),
        ("initial Gen\n".to_owned(), 1, "write `Gen()`"),
        (
            "initial A(x)\nR A(x) -> A(x) Gen\nS A(x) ->".to_owned(),
            2,
            "write `Gen()`",
        ),
        (
            "initial A(x)\nR A(x)\nS A(x) ->".to_owned(),
            2,
            "`->` in rule `R`",
        ),
        ("initial A(x)\nA(y) -> B(y)".to_owned(), 2, "found `->`"),
        (
            "initial A(x)\n\nR A(x,y) ->".to_owned(),
            3,
            "rule `R`: `A` has 2 nodes here but 1",
        ),
        ("version 2\ninitial A(x)".to_owned(), 1, "only version 1"),
    ] {
        let error = refusal(&text);
        assert!(error.message().contains(why), "{error}");
        assert_eq!(error.location().unwrap().line(), line, "{error}");
    }
}

#[test]
fn text_may_be_saved_and_spaced_in_any_way() {
    let clean: System = "initial Gen()\nWächst Gen() -> Gen() Link(x,1)\n"
        .parse()
        .unwrap();
    let loose = "\u{feff}/* a */\r\n\tinitial:\r\n Gen( ) // b\r\n\r\nWächst: Gen()\r\n -> Gen(),\r\n  Link( x ,\r\n 1 )  ";
    assert_eq!(
        loose.parse::<System>().unwrap().to_string(),
        clean.to_string()
    );
    let utf16: Vec<u8> = loose.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(
        Reader::new()
            .read_bytes(&utf16, &Budget::new())
            .unwrap()
            .to_string(),
        clean.to_string()
    );
}

#[test]
fn awkward_names_survive_printing() {
    let mut graph = Hypergraph::named("error");
    graph
        .add_edge("a \"b\"", ["x y", ""])
        .add_edge("initial", ["7"]);
    let mut builder = SystemBuilder::new();
    builder
        .initial(&graph)
        .rule("version", &graph, &Hypergraph::new())
        .pattern(&graph);
    let again: System = builder.build().unwrap().to_string().parse().unwrap();
    assert_eq!(
        (&again.initial_graphs()[0], &again.patterns()[0]),
        (&graph, &graph)
    );
    assert_eq!(again.rules()[0].name(), "version");
}

#[test]
fn each_initial_graph_is_analysed_by_itself() {
    let system: System = "initial one: A(x)\ninitial two: B(x) B(y)\nR A(x) -> B(x)"
        .parse()
        .unwrap();
    assert_eq!(size(&unfold(&system, 0)), [1, 2, 1]);
    let from = |position| {
        Approximator::new(&system)
            .initial(position)
            .unfold(&Budget::new())
    };
    assert_eq!(size(&from(1).unwrap()), [2, 2, 0]);
    assert_eq!(from(2).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn a_pattern_must_fit_the_labels_and_the_limit() {
    let system = example("chain.gts");
    let check =
        |text: &str| Approximator::new(&system).check(&[text.parse().unwrap()], &Budget::new());
    assert_eq!(check("Link(x)").unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(
        check(&"Tail(x) ".repeat(257)).unwrap_err().kind(),
        ErrorKind::TooLarge
    );
    assert_eq!(
        check("Other(x)").unwrap().findings()[0].to_string(),
        "absent"
    );
}

#[test]
fn names_stay_text_in_gxl() {
    let system: System = r#"initial "<a&b>"(x); "</rule>" "<a&b>"(x) ->"#.parse().unwrap();
    let mut gxl = Vec::new();
    unfold(&system, 0)
        .write_gxl(&mut gxl, &Budget::new())
        .unwrap();
    let gxl = String::from_utf8(gxl).unwrap();
    assert!(
        gxl.contains("<string>&lt;a&amp;b&gt;</string>")
            && gxl.contains("<string>&lt;/rule&gt;</string>")
    );
}

#[test]
fn gtxl_that_would_not_be_read_is_refused_by_name() {
    let xml = std::fs::read_to_string("examples/graphs/ring.xml").unwrap();
    let changed = |before: &str, added: &str| {
        xml.replacen(before, &format!("{added}{before}"), 1)
            .parse::<System>()
    };
    for (before, added, named) in [
        ("</GTS>", "<Rules><Rule/></Rules>", "<Rules> in <GTS>"),
        ("</Rule>", "<NAC/>", "<NAC> in <Rule>"),
        (
            "</Rule>",
            r#"<attr name="priority"><int>2</int></attr>"#,
            "`priority`",
        ),
        (
            "</Graph>",
            r#"<node id="z"><attr name="label"><string>A</string></attr></node>"#,
            "`label` in <node>",
        ),
        (
            "</Graph>",
            r#"<node id="z"><graph/></node>"#,
            "<graph> in <node>",
        ),
        (
            "</rel>",
            r#"<attr name="label"><string>A</string></attr>"#,
            "`label` in <rel>",
        ),
    ] {
        let error = changed(before, added).unwrap_err();
        assert!(
            error.message().contains(named) && error.location().is_some(),
            "{error}"
        );
    }
    let remark = r#"<attr name="comment"><string>A</string></attr>"#;
    assert_eq!(
        changed("</rel>", remark).unwrap().to_string(),
        changed("</rel>", "").unwrap().to_string()
    );
}

#[test]
fn version_1_of_the_text_still_opens() {
    let system = Reader::new()
        .read_file("tests/rewrite/data/ring-1.gts", &Budget::new())
        .unwrap();
    assert_eq!(system.to_string(), include_str!("data/ring-1.gts"));
}
