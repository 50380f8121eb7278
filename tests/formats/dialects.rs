//! PNML as the standard has it, and as each tool writes it.

use placet::formats::{Format, Reader};
use placet::net::{Aspect, Net};
use placet::{ErrorKind, PlaceId, Result, TransitionId};

use crate::common::Naive;
use crate::{assert_refused, outline, pnml, read, read_with};

const NODES: &str =
    "<place id='p'><initialMarking><text>1</text></initialMarking></place><transition id='t'/>";

fn body(text: &str) -> Result<Net> {
    read(Format::Pnml, pnml(text))
}

/// The net of a marked `p`, of `t` and of `arcs`, all on line 2.
fn with_arcs(arcs: &str) -> Result<Net> {
    body(&format!("{NODES}{arcs}"))
}

#[test]
fn a_net_needs_no_page() {
    let net = with_arcs("<arc source='p' target='t'/>").unwrap();
    assert_eq!(Naive::explore(&net, 9).unwrap().markings.len(), 2);
}

#[test]
fn pages_nest_and_references_chain() {
    let text = "<p:pnml xmlns:p='x'><p:module><p:net><p:page><p:page>
        <p:arc source='far' target='alias'/><p:referencePlace id='far' ref='near'/></p:page>
        <p:referencePlace id='near' ref='a b'/><p:referenceTransition id='alias' ref='7'/></p:page>
        <p:page><p:place id='a b'/><p:transition id='7'/><p:arc source='7' target='near'/></p:page>
        </p:net></p:module></p:pnml>";
    assert_eq!(
        outline(&read(Format::Pnml, text).unwrap()),
        "a b=0; 7: a b -> a b"
    );
}

#[test]
fn every_spelling_of_an_inhibitor_inhibits() {
    for arc in [
        "<arc source='p' target='t' type='inhibitor'/>",
        "<arc source='p' target='t' type='tapnInhibitor' inscription='[0,inf)' weight='1'/>",
        "<arc source='p' target='t'><type value='inhibitor'/></arc>",
        "<arc source='p' target='t'><type value='inhibition'/></arc>",
        "<arc source='p' target='t'><type><text> Inhibitor </text></type></arc>",
        "<arc source='t' target='p'><type><text>inhibitor</text></type></arc>",
        "<arc source='p' target='t'><arctype><text>inhibitor</text></arctype></arc>",
        "<inhibitorArc source='p' target='t'/>",
    ] {
        let net = with_arcs(arc).unwrap();
        assert_eq!(outline(&net), "p=1; t: !p ->", "{arc}");
        assert!(net.is_dead(net.initial_marking()));
    }
}

#[test]
fn arcs_have_their_kinds_and_weights() {
    for (inside, expected) in [
        ("><inscription><text>\n 3 </text></inscription>", "p*3 ->"),
        ("><inscription><text/></inscription>", "p ->"),
        (
            "><inscription><graphics><offset/></graphics><value>Default,2</value></inscription>",
            "p*2 ->",
        ),
        (
            "><inscription><value>Red,0,Blue,4</value></inscription>",
            "p*4 ->",
        ),
        (
            "><inscription><text><![CDATA[5]]></text></inscription>",
            "p*5 ->",
        ),
        (
            "><inscription><text>1<!-- ten -->0</text></inscription>",
            "p*10 ->",
        ),
        ("type='timed' inscription='[0, inf)' weight='6'>", "p*6 ->"),
        (
            "weight='2'><hlinscription><text>2'dot</text></hlinscription>",
            "p*2 ->",
        ),
        (
            "><toolspecific tool='Petri.NET'><weight>7</weight></toolspecific>",
            "p*7 ->",
        ),
        (
            "><type value='test'/><inscription><text>2</text></inscription>",
            "?p*2 ->",
        ),
        (
            "><arctype><text>reset</text></arctype></arc><arc source='p' target='t'>",
            "p ~p ->",
        ),
        ("><type><text>biflow</text></type>", "p -> p"),
        ("></arc><arc source='p' target='t'>", "p*2 ->"),
    ] {
        let net = with_arcs(&format!("<arc source='p' target='t' {inside}</arc>")).unwrap();
        assert_eq!(outline(&net), format!("p=1; t: {expected}"), "{inside}");
    }
}

#[test]
fn places_have_their_tokens_and_capacities() {
    for (inside, expected) in [
        ("><initialMarking><text/></initialMarking>", "p=0"),
        (
            "><initialMarking><toolspecific><tokengraphics/></toolspecific><text>2</text></initialMarking>",
            "p=2",
        ),
        ("initialMarking=' 3' invariant='&lt; inf'>", "p=3"),
        (
            "initialMarking='1'><type><text>dot</text></type><hlinitialMarking><text>(1'dot)</text></hlinitialMarking>",
            "p=1",
        ),
        ("><capacity><value>0</value></capacity>", "p=0"),
        ("><capacity>4</capacity>", "p=0; p<=4"),
        (
            "><toolspecific tool='Petri.NET'><capacity>Unlimited</capacity></toolspecific>",
            "p=0",
        ),
        (
            "><toolspecific tool='Petri.NET'><capacity>5</capacity></toolspecific>",
            "p=0; p<=5",
        ),
    ] {
        assert_eq!(
            outline(&body(&format!("<place id='p' {inside}</place>")).unwrap()),
            expected,
            "{inside}"
        );
    }
}

#[test]
fn only_pipe_5_ignores_the_weight_of_an_inhibitor() {
    let rest = format!(
        "{NODES}<arc source='p' target='t'><type value='inhibitor'/><inscription><value>Default,3</value></inscription></arc><token id='Default'/>"
    );
    assert_eq!(outline(&body(&rest).unwrap()), "p=1; t: !p*3 ->");
    let pipe_5 = read(Format::Pnml, format!("<pnml><net>{rest}</net></pnml>"));
    assert_eq!(outline(&pipe_5.unwrap()), "p=1; t: !p ->");
}

#[test]
fn labels_silent_flags_and_final_markings_are_kept() {
    let net = body(
        "<name><text>Claims &amp; refunds</text></name><page><name><text>A page</text></name>
        <place id='p'><name><value>ready</value></name></place>
        <transition id='a'><name><text>pay</text></name><toolspecific tool='ProM' activity='pay'/></transition>
        <transition id='b'><toolspecific tool='ProM' activity='$invisible$'/></transition>
        <transition id='c'><toolspecific tool='StochasticPetriNet'><property key='invisible'>true</property></toolspecific></transition>
        </page><finalmarkings><marking><place idref='p'><text>2</text></place></marking></finalmarkings>",
    )
    .unwrap();
    assert_eq!((net.name(), net.place_count()), ("Claims & refunds", 1));
    assert_eq!(net.place_label(PlaceId::new(0)), Some("ready"));
    assert_eq!(net.transition_label(TransitionId::new(0)), Some("pay"));
    assert!(
        net.transitions()
            .map(|transition| net.is_silent(transition))
            .eq([false, true, true])
    );
    assert!(net.final_markings().eq([[(PlaceId::new(0), 2)]]));
}

#[test]
fn units_are_kept_only_if_they_fit() {
    let with_units = |second: &str| {
        let first = "<unit id='root'><places/><subunits>u</subunits></unit>";
        with_arcs(&format!("<toolspecific tool='nupn'><structure>{first}<unit id='u'>{second}</unit></structure></toolspecific>")).unwrap()
    };
    let net = with_units("<places>p</places>");
    assert_eq!(
        (&net.units()[0].children[..], &net.units()[1].places[..]),
        (&[1][..], &[PlaceId::new(0)][..])
    );
    assert!(with_units("<places>q</places>").units().is_empty());
    assert!(with_units("<subunits>root</subunits>").units().is_empty());
}

#[test]
fn time_guards_and_priorities_are_refused_or_dropped_on_request() {
    let transition = |inside: &str| format!("<transition id='u' {inside}</transition>");
    for (aspect, words, rest) in [
        (
            Aspect::Time,
            "<delay>",
            transition(
                "><delay><interval closure='closed'><cn>1</cn><cn>2</cn></interval></delay>",
            ),
        ),
        (Aspect::Time, "urgent", transition("urgent='true'>")),
        (
            Aspect::Time,
            "invariant",
            "<place id='q' invariant='&lt;= 4'/>".to_owned(),
        ),
        (
            Aspect::Time,
            "[2,5]",
            "<arc source='p' target='t' type='timed' inscription='[2,5]'/>".to_owned(),
        ),
        (
            Aspect::Time,
            "transport",
            "<arc source='p' target='t' type='transport'/>".to_owned(),
        ),
        (
            Aspect::Time,
            "<transportArc>",
            "<transportArc source='p' transition='t' target='p'/>".to_owned(),
        ),
        (
            Aspect::Time,
            "stopwatch",
            "<arc source='p' target='t'><type value='stopwatch'/></arc>".to_owned(),
        ),
        (Aspect::Guards, "x > 1", transition("guard='x &gt; 1'>")),
        (
            Aspect::Guards,
            "<guard>",
            transition("><guard><expression>x</expression></guard>"),
        ),
        (
            Aspect::Guards,
            "condition",
            transition("><toolspecific tool='Petri.NET'><condition>x</condition></toolspecific>"),
        ),
        (
            Aspect::Priorities,
            "priority",
            transition("><toolspecific tool='Petri.NET'><priority>1</priority></toolspecific>"),
        ),
    ] {
        let text = pnml(&format!("{NODES}\n{rest}"));
        assert_refused(read(Format::Pnml, &text), ErrorKind::Unsupported, 3, words);
        let net = read_with(&Reader::new().ignore(aspect), &text).unwrap();
        assert_eq!(net.dropped()[0], aspect, "{rest}");
    }
}

#[test]
fn annotations_that_leave_firing_alone_are_accepted() {
    let text = pnml(
        "<transition id='a' guard='true' urgent='false' priority='0'><rate><value>2.5</value></rate><timed><value>true</value></timed></transition>
        <transition id='b'><priority><value>1</value></priority><toolspecific tool='WoPeD'><time>5</time></toolspecific></transition>
        <transition id='c'><delay><interval closure='closed-open'><cn>0</cn><ci>infty</ci></interval></delay></transition>",
    );
    assert_eq!(read(Format::Pnml, &text).unwrap().transition_count(), 3);
    let net = read_with(&Reader::new().ignore(Aspect::Time), &text).unwrap();
    assert_eq!(net.dropped(), [Aspect::Rates]);
}

#[test]
fn unstructured_colours_routing_and_subprocesses_are_refused() {
    let arc = |inside: &str| format!("<arc source='p' target='t'>{inside}</arc>");
    for (words, rest) in [
        (
            "<hlinitialMarking>",
            "<place id='q'><hlinitialMarking><text>1'a</text></hlinitialMarking></place>"
                .to_owned(),
        ),
        (
            "<multiset>",
            "<place id='q'><initialMarking><multiset/></initialMarking></place>".to_owned(),
        ),
        (
            "<hlinscription>",
            arc("<hlinscription><text>x</text></hlinscription>"),
        ),
        (
            "<variable>",
            arc("<inscription><variable>x</variable></inscription>"),
        ),
        (
            "<value>",
            arc("<inscription><value><object type='int'>1</object></value></inscription>"),
        ),
        (
            "depends on the marking",
            arc("<inscription><value>Default,#(p)</value></inscription>"),
        ),
        ("<readArc>", "<readArc source='p' target='t'/>".to_owned()),
        (
            "weight 0",
            arc("<type value='inhibitor'/><inscription><value>Default,0</value></inscription>")
                + "<token/>",
        ),
        ("`magic`", arc("<type value='magic'/>")),
        (
            "jointype",
            "<transition id='u'><jointype><text>XOR</text></jointype></transition>".to_owned(),
        ),
        (
            "XOR",
            "<transition id='u'><type><text>XOR</text></type></transition>".to_owned(),
        ),
        ("subprocess", "<page id='t'><net/></page>".to_owned()),
        (
            "later version",
            "<place id='q'><toolspecific tool='placet' version='4'/></place>".to_owned(),
        ),
    ] {
        assert_refused(
            with_arcs(&format!("\n{rest}")),
            ErrorKind::Unsupported,
            3,
            words,
        );
    }
}

#[test]
fn one_of_several_nets_can_be_chosen() {
    let text = "<pnml><constant name='n' value='4'/><shared-place name='lock' initialMarking='2'/>
        <net id='first'><place id='a' initialMarking='n'/></net>
        <net id='second' active='true'><place id='lock' name='lock' initialMarking='0'/></net></pnml>";
    assert_refused(
        read(Format::Pnml, text),
        ErrorKind::Unsupported,
        3,
        "`first`, `second`",
    );
    let chosen = |reader: Reader| outline(&read_with(&reader, text).unwrap());
    assert_eq!(chosen(Reader::new().choose_net("first")), "a=4");
    assert_eq!(chosen(Reader::new().choose_net("1").define("n", 9)), "a=9");
    assert_eq!(chosen(Reader::new().choose_net("second")), "lock=2");
    assert_refused(
        read_with(&Reader::new().choose_net("third"), text),
        ErrorKind::Invalid,
        1,
        "no net `third`",
    );
    assert_eq!(
        outline(&read(Format::Pnml, text.replace("true", "false")).unwrap()),
        "a=4"
    );
}

#[test]
fn attributes_read_alike_in_any_quotes_and_spacing() {
    for (attributes, id) in [
        (r#"id="a b" x="""#, "a b"),
        (r#"x="1" id="é" "#, "é"),
        (r#"x="1"  id = "a""#, "a"),
        (r#"x="1" id="a&amp;&#9;b""#, "a&\tb"),
        ("x=\"1\"\nid=\"a\nb\"", "a b"),
        (r#"x:id="1" x1="'" id='"'"#, "\""),
    ] {
        assert_eq!(
            outline(&body(&format!("<place {attributes}/>")).unwrap()),
            format!("{id}=0")
        );
    }
    for attributes in [r#"id="a" id="b""#, "id=a", r#"id="a" x"#] {
        assert_refused(
            body(&format!("<place {attributes}/>")),
            ErrorKind::Syntax,
            2,
            "malformed XML",
        );
    }
}
