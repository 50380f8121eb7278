//! A net's drawing, through readers, writers and pictures.

use placet::formats::{Format, Reader, Writer};
use placet::net::{ArcKind, Net, Placement, Position, Spot};
use placet::render::{Direction, Picture, lay_out};
use placet::run::Budget;

fn read(text: &str) -> Net {
    (Reader::new()
        .placed()
        .read_bytes(text.as_bytes(), &Budget::new()))
    .unwrap()
}

fn example(name: &str, reader: Reader) -> Net {
    (reader
        .placed()
        .read_file(format!("examples/nets/{name}"), &Budget::new()))
    .unwrap()
}

fn written(net: &Net, format: Format) -> String {
    let mut bytes = Vec::new();
    Writer::new(format)
        .write_to(net, &mut bytes, &Budget::new())
        .unwrap();
    String::from_utf8(bytes).unwrap()
}

/// The node's centre, and then the offset of its name.
fn spot(net: &Net, name: &str) -> [f64; 4] {
    let drawn = net.placement().unwrap();
    let place = net.find_place(name).and_then(|id| drawn.place(id));
    let spot = place
        .or_else(|| drawn.transition(net.find_transition(name)?))
        .unwrap();
    [spot.centre.x, spot.centre.y, spot.label.x, spot.label.y]
}

fn bends(net: &Net, kind: ArcKind, place: &str, transition: &str) -> Vec<[f64; 2]> {
    let (place, transition) = (net.find_place(place), net.find_transition(transition));
    let bends = net
        .placement()
        .unwrap()
        .bends(kind, place.unwrap(), transition.unwrap());
    bends.iter().map(|at| [at.x, at.y]).collect()
}

fn node(kind: &str, id: &str, x: &str, y: &str) -> String {
    format!("<{kind} id='{id}'><graphics><position x='{x}' y='{y}'/></graphics></{kind}>")
}

fn pnml(parts: &[&str]) -> Net {
    read(&format!(
        "<pnml><net id='n'>{}</net></pnml>",
        parts.concat()
    ))
}

#[test]
fn standard_graphics_are_read_on_request_only() {
    let net = example("locks.pnml", Reader::new());
    assert_eq!(spot(&net, "disk"), [320.0, 250.0, -40.0, 0.0]);
    assert_eq!(
        bends(&net, ArcKind::Output, "a_idle", "a_release")[1],
        [740.0, 30.0]
    );
    let plain = Reader::new()
        .read_file("examples/nets/locks.pnml", &Budget::new())
        .unwrap();
    assert!(plain.placement().is_none());
    assert_eq!(plain, net);
}

#[test]
fn each_dialect_has_its_own_way() {
    let (place, transition) = (
        node("place", "p", "10", "20"),
        node("transition", "t", "110", "20"),
    );
    let pipe = pnml(&[
        &place,
        &transition,
        "<arc source='p' target='t'><arcpath x='25' y='35'/><arcpath x='75' y='95'/><arcpath x='125' y='35'/></arc>",
    ]);
    assert_eq!(bends(&pipe, ArcKind::Input, "p", "t"), [[60.0, 80.0]]);

    let tapaal = pnml(&[
        "<place id='p' positionX='30' positionY='45' nameOffsetX='-5' nameOffsetY='35'/><transition id='t' positionX='90' positionY='45'/>",
    ]);
    assert_eq!(spot(&tapaal, "p"), [30.0, 45.0, -23.0, 15.0]);

    let woped = pnml(&[
        "<place id='p'><name><text>p</text><graphics><offset x='200' y='150'/></graphics></name><graphics><position x='200' y='110'/><dimension x='40' y='40'/></graphics></place>",
        &transition,
        "<toolspecific tool='WoPeD' version='1.0'/>",
    ]);
    assert_eq!(spot(&woped, "p"), [200.0, 110.0, 0.0, 40.0]);
    assert_eq!(woped.placement().unwrap().node_size(), 40.0);

    let yasper = pnml(&[
        &place,
        &transition,
        "<arc source='t' target='p'><type><text>reset</text></type><graphics><position x='1' y='2'/><position x='3' y='4'/></graphics></arc>",
    ]);
    assert_eq!(
        bends(&yasper, ArcKind::Reset, "p", "t"),
        [[3.0, 4.0], [1.0, 2.0]]
    );
}

#[test]
fn pages_do_not_cover_each_other() {
    let (one, two) = (
        node("place", "p", "10", "20"),
        node("place", "q", "10", "20"),
    );
    let net = pnml(&[
        "<page id='a'>",
        &one,
        "</page><page id='b'>",
        &two,
        "</page>",
    ]);
    assert_eq!([spot(&net, "p")[1], spot(&net, "q")[1]], [20.0, 120.0]);
}

#[test]
fn a_faulty_drawing_costs_no_net() {
    let good = [
        node("place", "p", "10", "20"),
        node("place", "q", "50", "20"),
    ]
    .concat();
    for bad in ["NaN", "inf", "1e300", "1,5", ""] {
        let net = pnml(&[&good, &node("transition", "t", bad, "7")]);
        assert_eq!(spot(&net, "t"), [10.0, 110.0, 0.0, 0.0], "{bad}");
    }
    let heap = pnml(&[&node("place", "p", "0", "0"), &node("place", "q", "0", "0")]);
    assert!(heap.placement().is_none());
}

#[test]
fn pep_keeps_its_positions() {
    let net =
        read("PEP\nPTNet\nFORMAT_N\nPL\n\"p\"30@-40M1\nTR\n\"t\"90@40n1@2\nPT\n1>1J5@6,7@8w2\n");
    assert_eq!(spot(&net, "p"), [30.0, -40.0, 0.0, 0.0]);
    assert_eq!(
        bends(&net, ArcKind::Input, "p", "t"),
        [[5.0, 6.0], [7.0, 8.0]]
    );
    assert_eq!(
        spot(&read(&written(&net, Format::Pep)), "t"),
        [90.0, 40.0, 0.0, 0.0]
    );
}

#[test]
fn colours_stand_around_the_node_that_they_come_from() {
    let net = example("repair.PNPRO", Reader::new().define("N", 1));
    assert_eq!(spot(&net, "up[m1]"), [75.0, 135.0, 0.0, -22.5]);
    assert_eq!(
        bends(&net, ArcKind::Input, "shop[m1]", "mend[x=m1]"),
        [[255.0, 195.0]]
    );
    let net = example("repair.PNPRO", Reader::new());
    assert_eq!(
        [spot(&net, "up[m1]")[0], spot(&net, "up[m2]")[0]],
        [112.5, 187.5]
    );

    let folded = example("printers.pnml", Reader::new().folded());
    let placement = lay_out(&folded, Direction::Right, &Budget::new()).unwrap();
    let folded = folded.with_placement(placement).unwrap();
    let unfolded = placet::net::ColourUnfolder::new(&folded).unfold(&Budget::new());
    assert!(unfolded.unwrap().placement().is_some());
}

#[test]
fn pnml_gives_back_the_whole_drawing() {
    let net = read(
        "'odd name' as x: a, ?b, !c, ~d -> a, b(2)\nu: b -> 'no id'\n"
            .replace('\'', "\"")
            .as_str(),
    );
    for direction in [Direction::Down, Direction::Right] {
        let mut placement = lay_out(&net, direction, &Budget::new()).unwrap();
        for transition in net.transitions() {
            for kind in [
                ArcKind::Input,
                ArcKind::Output,
                ArcKind::Read,
                ArcKind::Inhibitor,
                ArcKind::Reset,
            ] {
                for arc in net.arcs(transition, kind) {
                    let bend = Position::new(arc.place.index() as f64, kind as usize as f64 + 0.5);
                    placement.set_bends(
                        kind,
                        arc.place,
                        transition,
                        vec![bend, Position::new(9.0, 9.0)],
                    );
                }
            }
        }
        let drawn = net.clone().with_placement(placement).unwrap();
        let back = read(&written(&drawn, Format::Pnml));
        assert_eq!((&back, back.placement()), (&drawn, drawn.placement()));
    }
}

#[test]
fn a_layout_keeps_nodes_apart() {
    let net = example("philosophers.pn", Reader::new());
    let drawn = lay_out(&net, Direction::Right, &Budget::new()).unwrap();
    let places = net.places().map(|id| drawn.place(id));
    let spots = Vec::from_iter(places.chain(net.transitions().map(|id| drawn.transition(id))));
    for (index, one) in spots.iter().flatten().enumerate() {
        for other in spots[..index].iter().flatten() {
            let distance = (one.centre.x - other.centre.x).hypot(one.centre.y - other.centre.y);
            assert!(distance > drawn.node_size());
        }
    }
}

#[test]
fn a_net_refuses_a_drawing_that_cannot_be_its_own() {
    let net = read("t: a -> b");
    for (place, x) in [(2, 0.0), (0, f64::NAN), (0, 1e12)] {
        let mut placement = Placement::new();
        placement.set_place(placet::PlaceId::new(place), Spot::at(Position::new(x, 0.0)));
        assert!(net.clone().with_placement(placement).is_err());
    }
}

#[test]
fn a_picture_follows_the_drawing_unless_it_gets_a_direction() {
    let net = pnml(&[
        &node("place", "p", "500", "20"),
        &node("place", "q", "100", "320"),
    ]);
    let centres = |picture: Picture<'_>| {
        let svg = picture.svg(&Budget::new()).unwrap();
        let numbers =
            |rest: &str| [0, 2].map(|at| rest.split('"').nth(at).unwrap().parse::<f64>().unwrap());
        Vec::from_iter(svg.split("<circle cx=\"").skip(1).map(numbers))
    };
    let [p, q] = centres(Picture::net(&net))[..] else {
        panic!()
    };
    assert_eq!([p[0] - q[0], p[1] - q[1]].map(f64::round), [400.0, -300.0]);
    let [p, q] = centres(Picture::net(&net).direction(Direction::Down))[..] else {
        panic!()
    };
    assert_eq!(p[1], q[1]);
}

#[cfg(feature = "cli")]
#[test]
fn convert_and_draw_keep_the_drawing() {
    let output = |arguments: &[&str]| {
        String::from_utf8(crate::command::placet(arguments, b"").stdout).unwrap()
    };
    let file = "examples/nets/locks.pnml";
    assert_eq!(
        output(&["convert", file, "-"]),
        std::fs::read_to_string(file).unwrap()
    );
    assert!(output(&["draw", file, "--dot"]).contains(r#"pos="266.7,-208.3!""#));
    let json = crate::command::json_of(&["convert", "examples/nets/handshake.ll_net", "-"], b"", 0);
    assert!(
        json["text"]
            .as_str()
            .unwrap()
            .contains(r#"<position x="150" y="90"/>"#)
    );
}
