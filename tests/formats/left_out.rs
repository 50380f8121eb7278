//! Whatever can change an answer is read, refused by name, or listed as left out.

use placet::formats::{Format, Reader, Writer};
use placet::net::{Aspect, Fairness, Net};
use placet::{ErrorKind, PlaceId, TransitionId};

use crate::{assert_refused, oddity, outline, pnml, read, read_with, write};

const STEP: &str = "i=1; o=0; t: i -> o";

fn skipped(net: &Net) -> Vec<&str> {
    net.skipped().collect()
}

#[test]
fn ordinary_files_are_read_whole() {
    for name in ["renew-token.pnml", "prefixed-graphics.pnml", "silent.pnml"] {
        let net = oddity(name).unwrap();
        assert_eq!((&*outline(&net), net.dropped()), (STEP, &[][..]), "{name}");
    }
    assert!(
        oddity("silent.pnml")
            .unwrap()
            .is_silent(TransitionId::new(0))
    );
    let net = oddity("module-final.pnml").unwrap();
    assert!(net.final_markings().eq([[(PlaceId::new(2), 1)]]));
    let spread = "<place id='p'><finalMarking><text>2</text></finalMarking></place>";
    let net = read(Format::Pnml, pnml(spread)).unwrap();
    assert!(net.final_markings().eq([[(PlaceId::new(0), 2)]]));
}

#[test]
fn what_is_unknown_is_listed() {
    for (name, element) in [
        ("wrapper.pnml", "<group> in <net>"),
        (
            "foreign-capacity.pnml",
            "<{urn:example:editor}capacity> in <place>",
        ),
    ] {
        let net = oddity(name).unwrap();
        assert_eq!(outline(&net), STEP);
        assert_eq!(
            (net.dropped(), skipped(&net)),
            (&[Aspect::Extensions][..], vec![element])
        );
    }
    for (body, element) in [
        ("<place id='p' kind='queue'/>", "`kind` of <place>"),
        ("<place id='p'>3</place>", "the text in <place>"),
        (
            "<place id='p'><initialMarking unit='k'>3</initialMarking></place>",
            "`unit` of <initialMarking>",
        ),
        (
            "<transition id='t' player='1'/>",
            "`player` of <transition>",
        ),
        (
            "<transition id='t'><toolspecific tool='X'><tokens>3</tokens></toolspecific></transition>",
            "`tokens` of the tool `X`",
        ),
        (
            "<toolspecific tool='X'><place id='q'/></toolspecific>",
            "<toolspecific> of the tool `X`",
        ),
        (
            "<ports><port><name>n</name><place idref='p'/></port></ports>",
            "<ports> in <net>",
        ),
        ("<place xmlns='urn:x' id='q'/>", "<{urn:x}place> in <net>"),
    ] {
        assert_eq!(skipped(&read(Format::Pnml, pnml(body)).unwrap()), [element]);
    }
    let net = read(Format::Pep, "PEP\nPL\n\"p\"Q3").unwrap();
    assert_eq!(skipped(&net), ["the field `Q` of a place"]);
}

#[test]
fn what_speaks_of_firing_is_refused_unless_it_is_ignored() {
    assert_refused(
        oddity("value-tokens.pnml"),
        ErrorKind::Unsupported,
        2,
        "<valueTokens>",
    );
    for (body, words) in [
        ("<place id='q' tokens='3'/>", "`tokens`"),
        (
            "<place id='q'><marking><value>1</value></marking></place>",
            "<marking>",
        ),
        (
            "<place id='q'><place id='r'/></place>",
            "<place> in <place>",
        ),
        (
            "<referencePlace id='r' ref='p'><initialMarking>1</initialMarking></referencePlace>",
            "<initialMarking>",
        ),
        (
            "<arc source='p' target='t' multiplicity='2'/>",
            "`multiplicity`",
        ),
        (
            "<arc source='p' target='t'><inhibitor>true</inhibitor></arc>",
            "<inhibitor>",
        ),
        (
            "<transition id='u'><downlink><text>this:go()</text></downlink></transition>",
            "<downlink>",
        ),
        (
            "<initialmarkings><place idref='p'>1</place></initialmarkings>",
            "<initialmarkings>",
        ),
    ] {
        let text = pnml(&format!("<place id='p'/><transition id='t'/>{body}"));
        assert_refused(read(Format::Pnml, &text), ErrorKind::Unsupported, 2, words);
        let net = read_with(&Reader::new().ignore(Aspect::Extensions), &text).unwrap();
        assert!(skipped(&net)[0].contains(words), "{body}");
    }
}

#[test]
fn a_count_cannot_be_given_twice() {
    for inside in [
        "initialMarking='1'><initialMarking>2</initialMarking>",
        "><initialMarking>[]</initialMarking><initialMarking>[]</initialMarking>",
        "><initialMarking><text>1</text><value>2</value></initialMarking>",
        "capacity='3'><capacity>4</capacity>",
    ] {
        let error = read(
            Format::Pnml,
            pnml(&format!("<place id='p' {inside}</place>")),
        );
        assert_eq!(error.unwrap_err().kind(), ErrorKind::Invalid, "{inside}");
    }
}

#[test]
fn a_namespace_ends_with_its_element() {
    let text = "<a:pnml xmlns:a='urn:own' xmlns:b='urn:own'><a:net>
        <b:place id='p' xmlns:a='urn:other'><a:initialMarking>1</a:initialMarking></b:place>
        <a:place id='q'><note xmlns='urn:other'/><initialMarking>2</initialMarking></a:place>
        </a:net></a:pnml>";
    assert_eq!(outline(&read(Format::Pnml, text).unwrap()), "p=0; q=2");
}

#[test]
fn delays_and_weights_of_unknown_meaning_are_said_to_be_left_out() {
    for (inside, is_lost) in [
        (
            "<toolspecific tool='WoPeD'><time>5</time></toolspecific>",
            true,
        ),
        (
            "<toolspecific tool='WoPeD'><time>0</time><timeUnit>1</timeUnit></toolspecific>",
            false,
        ),
        (
            "<toolspecific tool='Yasper'><processingTime><mean>2</mean></processingTime></toolspecific>",
            true,
        ),
        (
            "<rate><value>1.0</value></rate><timed><value>false</value></timed>",
            false,
        ),
        ("<rate><value>2.0</value></rate>", true),
    ] {
        let net = read(
            Format::Pnml,
            pnml(&format!("<transition id='t'>{inside}</transition>")),
        )
        .unwrap();
        assert_eq!(
            net.dropped(),
            Vec::from_iter(is_lost.then_some(Aspect::Rates)),
            "{inside}"
        );
    }
}

#[test]
fn version_1_of_our_pnml_elements_still_opens() {
    let stored = oddity("read-v1.pnml").unwrap();
    let text = "pl p (1)\npl q\npl r (2)\ntr t p r?2 -> q\ntr u q r r?1 -> p r";
    assert_eq!(
        outline(&stored),
        outline(&read(Format::Tina, text).unwrap())
    );
}

#[test]
fn fairness_is_kept_or_said_to_be_dropped() {
    let net = oddity("fairness.lola").unwrap();
    let fairness =
        |net: &Net| Vec::from_iter(net.transitions().map(|transition| net.fairness(transition)));
    assert_eq!(
        fairness(&net),
        [Fairness::None, Fairness::Weak, Fairness::Strong]
    );
    for name in ["fair-v2.net", "fair-v2.pnml"] {
        assert_eq!(fairness(&oddity(name).unwrap()), fairness(&net), "{name}");
    }
    let unfair = net.without(&[Aspect::Fairness]);
    assert_eq!(
        (unfair.has_fairness(), unfair.dropped()),
        (false, &[Aspect::Fairness][..])
    );
    let changed = net
        .with_fairness([(TransitionId::new(2), Fairness::None)])
        .unwrap();
    assert_eq!(
        fairness(&changed),
        [Fairness::None, Fairness::Weak, Fairness::None]
    );
    assert!(
        net.with_fairness([(TransitionId::new(3), Fairness::Weak)])
            .is_err()
    );
    let text = "weakly -> fair\nfor i = 0 to 1 { t[i]: a -> b; strongly fair t[i] }";
    assert_eq!(
        fairness(&read(Format::Pnut, text).unwrap()),
        [Fairness::None, Fairness::Strong, Fairness::Strong]
    );
}

#[test]
fn pnml_ids_are_xml_names_and_read_back() {
    let net = oddity("odd-ids.net").unwrap();
    let (bytes, renamings) = write(&Writer::new(Format::Pnml), &net).unwrap();
    let text = String::from_utf8(bytes).unwrap();
    assert!(
        text.contains(r#"source="_1st_place" target="a_""#) && text.contains(r#"<place id="_2">"#),
        "{text}"
    );
    assert_eq!(
        (read(Format::Pnml, &text).unwrap(), renamings),
        (net, vec![])
    );
}
