//! The projects of GreatSPN.

use placet::formats::{Format, Reader};
use placet::net::{ArcKind, Aspect, Net};
use placet::run::Budget;
use placet::{ErrorKind, Fraction, Result, TransitionId};

use crate::variants::ways_of_saving;
use crate::{assert_refused, outline, read, read_with};

const SAMPLE: &str = "examples/nets/repair.PNPRO";
const FIRST: TransitionId = TransitionId::new(0);

/// A project whose `nodes` start on line 2. `‹` and `›` stand for the brackets of tuples.
fn project(nodes: &str, arcs: &str) -> String {
    let text = format!(
        "<project><gspn name='n'><nodes>\n{nodes}</nodes><edges>{arcs}</edges></gspn></project>"
    );
    text.replace('‹', "&lt;")
        .replace('›', "&gt;")
        .replace("&&", "&amp;&amp;")
}

/// A transition `t` with these attributes, beside some declarations.
fn transition(attributes: &str, arcs: &str) -> Result<Net> {
    let nodes = format!(
        "<transition name='t' {attributes}/><place name='p' marking='3'/><place name='c' domain='C'/>\
        <place name='cd' domain='CD'/><constant name='N' consttype='INTEGER' value='7/2'/>\
        <color-class name='CD' definition='C * D'/><color-class name='D' definition='circular {{u, v}}'/>\
        <color-class name='C' definition='c{{1..2}} is Low + {{top}}'/><color-var name='x' domain='C'/>\
        <color-var name='y' domain='D'/><constant name='Both' domain='C' consttype='INTEGER' value='2‹Low›'/>"
    );
    read(Format::GreatSpn, project(&nodes, arcs))
}

fn delays(net: &Net) -> Vec<String> {
    let line = |id| {
        format!(
            "{} {}",
            net.transition_name(id),
            net.delay_text(id).unwrap()
        )
    };
    net.transitions().map(line).collect()
}

#[test]
fn a_project_is_unfolded_with_its_rates() {
    let net = Reader::new().read_file(SAMPLE, &Budget::new()).unwrap();
    assert_eq!(net.initial_marking(), [1, 1, 0, 0, 0, 0, 1]);
    assert!(outline(&net).contains("take[x=m2]: down[m2] crew -> shop[m2]"));
    assert_eq!(
        delays(&net)[1..5],
        [
            "fail[x=m2] rate 0.5 servers infinite",
            r#"take[x=m1] weight #"down[m1]" + #"down[m2]" priority 2"#,
            r#"take[x=m2] weight #"down[m1]" + #"down[m2]" priority 2"#,
            "mend[x=m1] rate #crew = 0 ? 0.75 : 0.25",
        ]
    );
    assert_eq!(
        (net.aspects(), net.dropped()),
        (vec![Aspect::Priorities], &[][..])
    );
    let larger = Reader::new()
        .define("N", 5)
        .define("lambda", 1)
        .read_file(SAMPLE, &Budget::new());
    assert_eq!(
        delays(&larger.unwrap())[4],
        "fail[x=m5] rate 5 servers infinite"
    );
}

#[test]
fn the_way_of_saving_changes_nothing_and_a_part_never_loads() {
    let text = std::fs::read_to_string(SAMPLE).unwrap();
    let clean = read(Format::GreatSpn, &text).unwrap();
    for (variant, bytes) in ways_of_saving(&text) {
        assert_eq!(
            read_with(&Reader::new(), &bytes).as_ref().ok(),
            Some(&clean),
            "{variant}"
        );
    }
    assert_eq!(read(Format::Pnml, &text).unwrap(), clean);
    let old = text
        .replace("kind=", "type=")
        .replace("mult=", "multiplicity=");
    assert_eq!(read(Format::GreatSpn, old).unwrap(), clean);
    assert!(
        (0..text.trim_end().len())
            .step_by(7)
            .all(|end| read(Format::GreatSpn, &text[..end]).is_err())
    );
}

#[test]
fn numbers_are_exact() {
    for (expression, value) in [
        ("1/3", "1/3"),
        ("N / 2", "1.5"),
        ("Fract[1, 4] + Pow[#p, 2] - Abs[-2]", "7.25"),
        ("Floor[#p / 2] + Ceil[#p / 2] + Round[#p / 2]", "5"),
        ("Mod[-#p, 2] + 2", "1"),
        ("Binomial[#p + 2, 2] * Factorial[3]", "60"),
        ("If[#p / 2 == 1 && !(N ‹ 3), 4, 5]", "4"),
        ("If[#p / 2.0 == 1 || False, 4, 5]", "5"),
        ("when #p != 3 : 2; ever Min[#p, 1.5];", "1.5"),
        ("Sqrt[2.25] + Pow[2, -1] + Card[Both + ‹top›]", "7"),
    ] {
        let net = transition(&format!("type='EXP' delay='{expression}'"), "").unwrap();
        let rate = net.rate(FIRST, net.initial_marking()).unwrap();
        assert_eq!(rate, value.parse::<Fraction>().unwrap(), "{expression}");
    }
}

#[test]
fn multisets_and_guards_choose_colours() {
    for (guard, place, mult, expected) in [
        ("x == top", "c", "‹All - x›", "t[x=top]: c[c1] c[c2] ->"),
        (
            "x in Low && CN[x] › 1",
            "c",
            "N‹x› + ‹top›",
            "t[x=c2]: c[c2]*3 c[top] ->",
        ),
        (
            "x !in Low",
            "c",
            "Both - ‹c1› + [x == c1]‹x›",
            "t[x=top]: c[c1] c[c2]*2 ->",
        ),
        (
            "x ‹ c2",
            "c",
            "(N - 1)‹Subclass[x]›",
            "t[x=c1]: c[c1]*2 c[c2]*2 ->",
        ),
        ("x != c1", "c", "‹x++›", "t[x=c2]: c[top] ->"),
        ("y == v", "cd", "‹top, y++›", "t[y=v]: cd[top,u] ->"),
        (
            "True",
            "cd",
            "‹Low, All›[@[0] == c2 && @D != u]",
            "t: cd[c2,v] ->",
        ),
        ("#p ›= 2 && 5 › #p", "p", "N / 2", "t: p ?p*2 !p*5 ->"),
        ("True", "p", "Max[1, #p]", "t: p ~p ->"),
    ] {
        let arc = format!("<arc tail='{place}' head='t' kind='INPUT' mult='{mult}'/>");
        let net = transition(&format!("type='IMM' guard='{guard}'"), &arc).unwrap();
        assert_eq!(net.transition_count(), 1, "{guard}");
        assert!(outline(&net).ends_with(expected), "{}", outline(&net));
    }
    let net = transition(
        "type='EXP'",
        "<arc tail='c' head='t' kind='INHIBITOR' mult='Both'/>",
    )
    .unwrap();
    assert_eq!(net.arc_count(ArcKind::Inhibitor), 2);
}

#[test]
fn general_transitions_have_their_distribution() {
    for (density, expected) in [
        ("I[2.5]", "t delay constant(2.5)"),
        ("N", "t delay constant(3)"),
        ("Uniform[1, N]", "t delay uniform(1, 3)"),
        ("Triangular[1, 2]", "t delay triangular(1, 1.5, 2)"),
        ("Erlang[4, 3]", "t delay erlang(3, 0.25)"),
    ] {
        assert_eq!(
            delays(&transition(&format!("type='GEN' delay='{density}'"), "").unwrap()),
            [expected]
        );
    }
}

#[test]
fn a_refusal_names_the_feature_and_the_line() {
    use ErrorKind::{Invalid, Syntax, TooLarge, Unsupported};
    let deep = format!("type='EXP' delay='{}1{}'", "(".repeat(40), ")".repeat(40));
    let doubling = format!(
        "type='EXP' delay='{}#p{}'",
        "Floor[".repeat(25),
        "]".repeat(25)
    );
    for (attributes, arcs, kind, words) in [
        ("type='CONT'", "", Unsupported, "continuous transitions"),
        (
            "type='EXP' delay='-1'",
            "",
            Invalid,
            "the rate -1 is negative",
        ),
        (
            "type='EXP' delay='0,5'",
            "",
            Syntax,
            "transition `t`, delay `0,5`",
        ),
        (
            "type='EXP' delay='mu'",
            "",
            Invalid,
            "no constant is called `mu`",
        ),
        (
            "type='EXP' delay='Sqrt[#p]'",
            "",
            Unsupported,
            "`--ignore rates`",
        ),
        (
            "type='EXP' delay='FN: rate()'",
            "",
            Unsupported,
            "outside the project",
        ),
        (
            "type='GEN' delay='Pareto[1, 2]'",
            "",
            Unsupported,
            "`--ignore time`",
        ),
        ("type='IMM' priority='0'", "", Invalid, "from 1"),
        (
            "type='IMM' guard='#p ‹ 2 || #p › 4'",
            "",
            Unsupported,
            "`--ignore guards`",
        ),
        (
            "type='IMM'",
            "<arc tail='t' head='p' kind='OUTPUT' mult='#p'/>",
            Unsupported,
            "depends on the marking",
        ),
        (
            "type='IMM'",
            "<arc tail='t' head='p' kind='INPUT'/>",
            Invalid,
            "of the kind `INPUT`",
        ),
        (
            "type='IMM'",
            "<arc tail='t' head='q'/>",
            Invalid,
            "does not join",
        ),
        (
            "type='IMM'",
            "<arc tail='t' head='c'/>",
            Invalid,
            "has colours",
        ),
        (
            "type='IMM'",
            "<arc tail='t' head='c' mult='‹y›'/>",
            Invalid,
            "`y` is not a colour of `C`",
        ),
        (&deep, "", TooLarge, "nested"),
        (&doubling, "", TooLarge, "expands"),
    ] {
        assert_refused(transition(attributes, arcs), kind, 2, words);
    }
    for (nodes, kind, words) in [
        (
            "<place name='p' type='CONTINUOUS'/>",
            Unsupported,
            "fluid places",
        ),
        (
            "<template name='K' type='INTEGER'/><place name='p' marking='K'/>",
            Invalid,
            "`-D K=…`",
        ),
        (
            "<constant name='a' value='b'/><constant name='b' value='a'/><place name='p' marking='a'/>",
            Invalid,
            "in terms of itself",
        ),
        (
            "<color-class name='C' definition='c{1..9999999999}'/>",
            TooLarge,
            "colours",
        ),
        (
            "<place name='p'/><transition name='p' type='EXP'/>",
            Invalid,
            "two nodes",
        ),
    ] {
        assert_refused(read(Format::GreatSpn, project(nodes, "")), kind, 2, words);
    }
}

#[test]
fn ignoring_rates_keeps_the_priorities() {
    let text = project(
        "<transition name='t' type='EXP' delay='FN: f'/><transition name='u' type='IMM' hue='red'/>",
        "",
    );
    let net = read_with(&Reader::new().ignore(Aspect::Rates), text).unwrap();
    assert_eq!(
        (net.is_stochastic(), net.aspects()),
        (false, vec![Aspect::Priorities])
    );
    assert_eq!(net.dropped(), [Aspect::Rates, Aspect::Extensions]);
    assert!(net.skipped().eq(["`hue` of <transition>"]));
}

#[test]
fn one_of_several_pages_is_chosen() {
    let text = "<project>\n<gspn name='a'/><gspn name='b'/><multinet name='both'/></project>";
    let choose = |name| read_with(&Reader::new().choose_net(name), text);
    assert_refused(
        read(Format::GreatSpn, text),
        ErrorKind::Unsupported,
        1,
        "several nets (`a`, `b`)",
    );
    assert_eq!(
        [choose("b").unwrap().name(), choose("1").unwrap().name()],
        ["b", "a"]
    );
    assert_refused(choose("both"), ErrorKind::Unsupported, 2, "<multinet>");
    assert_refused(choose("c"), ErrorKind::Invalid, 1, "no net `c`");
}

#[test]
fn a_jumble_of_terms_is_refused_or_read_and_written_whole() {
    #[rustfmt::skip]
    const PIECES: [&str; 44] = [
        "#p", "#p", "#c", "N", "x", "y", "c1", "top", "All", "Low", "Both", "0", "2", "0.5", "1e9",
        "+", "-", "*", "/", "==", "‹", "›", "&&", "||", "!", " in ", "++", ",", "(", ")", "]", "]",
        "[", "@", "‹x›", "‹All›", "If[", "Mod[", "Pow[", "Floor[", "Card[", "CN[", "Max[", "Exp[",
    ];
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(20), 0);
    for round in 0..6000 {
        let length = random.usize(1..7);
        let text = String::from_iter((0..length).map(|_| PIECES[random.usize(..PIECES.len())]));
        let arc = |place: &str| format!("<arc tail='{place}' head='t' mult='{text}'/>");
        let outcome = match round % 5 {
            0 => transition(&format!("type='EXP' delay='{text}'"), ""),
            1 => transition(&format!("type='IMM' guard='{text}'"), ""),
            2 => transition(&format!("type='GEN' delay='{text}'"), ""),
            3 => transition("type='EXP'", &arc("p")),
            _ => transition("type='EXP'", &arc("c")),
        };
        let Ok(net) = outcome else { continue };
        let writer = placet::formats::Writer::new(Format::Pnut);
        let (written, _) = crate::write(&writer, &net).unwrap();
        assert_eq!(read(Format::Pnut, written).unwrap(), net, "{text}");
        accepted += 1;
    }
    assert!(accepted > 100, "{accepted}");
}
