//! What is written reads back the same, or is refused.

use std::collections::HashSet;
use std::time::Duration;

use placet::formats::{Format, Renaming, Subject, Writer};
use placet::net::{ArcKind, Fairness, Net, NetBuilder};
use placet::run::{Budget, Stop};
use placet::{ErrorKind, PlaceId, TransitionId};
use proptest::prelude::*;

use crate::common::{Naive, any_nets, net, nets_with, seeded};
use crate::{outline, read, write};

const KINDS: [ArcKind; 5] = [
    ArcKind::Input,
    ArcKind::Output,
    ArcKind::Read,
    ArcKind::Inhibitor,
    ArcKind::Reset,
];

/// Names made of what some format reserves, escapes or trims. They often collide once cleaned.
fn awkward_name() -> impl Strategy<Value = String> + Clone {
    let pieces = "a|_|_2|7| |\t|\n|\r|\0|\u{a0}|\u{2028}|\u{feff}|\u{ffff}|\u{fffd}|é|😀|,|;|:|(|{|}|\\|\"|'|<|>|&amp;|]]>|#|%|/*|*/|->|tr|net|PLACE|SAFE|FORMULA|PL|place|arc3|# placet 1 {}";
    let piece = prop::sample::select(pieces.split('|').collect::<Vec<_>>());
    prop::collection::vec(piece, 0..3).prop_map(|pieces| pieces.concat())
}

/// Every text of a net: its own name, then each node's name and label.
#[derive(Clone, Debug)]
struct Texts {
    net: String,
    places: Vec<(String, Option<String>)>,
    transitions: Vec<(String, Option<String>)>,
}

impl Texts {
    fn apply(
        &mut self,
        Renaming {
            subject, old, new, ..
        }: &Renaming,
    ) {
        let text = match *subject {
            Subject::Net => &mut self.net,
            Subject::Place(place) => &mut self.places[place.index()].0,
            Subject::Transition(transition) => &mut self.transitions[transition.index()].0,
            Subject::PlaceLabel(place) => self.places[place.index()].1.as_mut().unwrap(),
            Subject::TransitionLabel(transition) => {
                self.transitions[transition.index()].1.as_mut().unwrap()
            }
            _ => unreachable!(),
        };
        assert_eq!(&std::mem::replace(text, new.clone()), old);
    }

    /// `shape` with these texts, some silent and fair transitions and two final markings.
    fn dress(&self, shape: &Net) -> Net {
        let mut builder = NetBuilder::new();
        builder.name(&self.net).final_marking(&[]);
        for (place, (name, label)) in shape.places().zip(&self.places) {
            builder.place(name, shape.initial_marking()[place.index()]);
            label
                .iter()
                .for_each(|label| _ = builder.place_label(place, label));
            shape
                .capacity(place)
                .into_iter()
                .for_each(|most| _ = builder.capacity(place, most));
        }
        for (transition, (name, label)) in shape.transitions().zip(&self.transitions) {
            builder.transition(name);
            label
                .iter()
                .for_each(|label| _ = builder.transition_label(transition, label));
            if transition.index() % 3 == 1 {
                builder.silent(transition);
            }
            let fairness = [Fairness::Weak, Fairness::None, Fairness::Strong];
            builder.fairness(transition, fairness[transition.index() % 3]);
            for kind in KINDS {
                shape
                    .arcs(transition, kind)
                    .iter()
                    .for_each(|arc| _ = builder.arc(kind, arc.place, transition, arc.weight));
            }
        }
        builder.final_marking(&[(PlaceId::new(0), 2)]);
        builder.build().unwrap()
    }
}

fn texts() -> impl Strategy<Value = Texts> {
    let nodes = || {
        let label = prop::option::of(awkward_name().prop_map(|name| format!("{name}L{name}")));
        prop::collection::vec((awkward_name(), label), 9).prop_map(|mut nodes| {
            let mut seen = HashSet::new();
            for (name, _) in &mut nodes {
                while !seen.insert(name.clone()) {
                    name.push('_');
                }
            }
            nodes
        })
    };
    (awkward_name(), nodes(), nodes()).prop_map(|(net, places, transitions)| Texts {
        net,
        places,
        transitions,
    })
}

fn check_round_trip(format: Format, shape: &Net, mut texts: Texts) {
    let (bytes, renamings) = write(&Writer::new(format), &texts.dress(shape)).unwrap();
    renamings.iter().for_each(|renaming| texts.apply(renaming));
    let text = String::from_utf8(bytes).unwrap();
    assert_eq!(read(format, &text).unwrap(), texts.dress(shape), "{text}");
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn pnml(shape in any_nets(), texts in texts()) {
        check_round_trip(Format::Pnml, &shape, texts);
    }

    #[test]
    fn pnut(shape in any_nets(), texts in texts()) {
        check_round_trip(Format::Pnut, &shape, texts);
    }

    #[test]
    fn tina(shape in nets_with(&[ArcKind::Read, ArcKind::Inhibitor], false), texts in texts()) {
        check_round_trip(Format::Tina, &shape, texts);
    }

    #[test]
    fn lola(shape in nets_with(&[], false), texts in texts()) {
        check_round_trip(Format::Lola, &shape, texts);
    }

    #[test]
    fn pep(shape in nets_with(&[ArcKind::Read], false), texts in texts()) {
        check_round_trip(Format::Pep, &shape, texts);
    }

    #[test]
    fn any_format_keeps_the_arcs_or_refuses(net in any_nets()) {
        for &format in Format::ALL {
            match write(&Writer::new(format), &net) {
                Ok((bytes, _)) => prop_assert_eq!(&read(format, bytes).unwrap(), &net),
                Err(error) => prop_assert_eq!(error.kind(), ErrorKind::Unsupported),
            }
        }
    }

    #[test]
    fn loops_keep_the_state_space(net in any_nets()) {
        let Some(expected) = Naive::explore(&net, 200) else { return Ok(()) };
        let (as_loops, _) = write(&Writer::new(Format::Pnml).read_arcs_as_loops(true), &net).unwrap();
        // Another tool skips our `<toolspecific>` elements on arcs.
        let plain = String::from_utf8(write(&Writer::new(Format::Pnml), &net).unwrap().0).unwrap();
        let foreign = plain.replace("read>", "skipped>").replace("weight>", "skipped>");
        for copy in [as_loops, foreign.into_bytes()].map(|bytes| read(Format::Pnml, bytes).unwrap()) {
            prop_assert_eq!(copy.arc_count(ArcKind::Read), 0);
            let found = Naive::explore(&copy, 200).unwrap();
            prop_assert_eq!((&found.markings, &found.successors), (&expected.markings, &expected.successors));
        }
    }
}

#[test]
fn a_refusal_names_what_would_be_lost() {
    for (format, text, words) in [
        (Format::Lola, "t: !p ->", "inhibitor arc from `p` to `t`"),
        (Format::Lola, "t: ?p ->", "read arc"),
        (Format::Tina, "t: ~p ->", "reset arc"),
        (Format::Tina, "p<=1", "capacity of `p`"),
        (Format::Pep, "p<=0", "capacity of `p`"),
        (Format::Pep, "t: !p ->", "inhibitor arc"),
    ] {
        let error = write(&Writer::new(format), &net(text)).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Unsupported && error.message().contains(words),
            "{error}"
        );
    }
    let timed = read(Format::Pnut, "t: p -> (0, 5, 1) q").unwrap();
    assert!(
        write(&Writer::new(Format::Tina), &timed)
            .unwrap_err()
            .message()
            .contains("time")
    );
}

#[test]
fn new_names_collide_with_nothing() {
    let mut builder = NetBuilder::new();
    ["a b", "a_b", "a,b", "a_b_2"]
        .into_iter()
        .for_each(|name| _ = builder.place(name, 0));
    builder.transition("SAFE");
    let (bytes, renamings) = write(&Writer::new(Format::Lola), &builder.build().unwrap()).unwrap();
    assert_eq!(
        outline(&read(Format::Lola, bytes).unwrap()),
        "a_b_3=0; a_b=0; a_b_4=0; a_b_2=0; _SAFE: ->"
    );
    assert_eq!(
        renamings[2].subject,
        Subject::Transition(TransitionId::new(0))
    );
}

#[test]
fn a_failed_write_leaves_the_old_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("net.lola");
    std::fs::write(&path, "old").unwrap();
    let write = |text, budget| {
        Writer::new(Format::Lola)
            .write_file(&net(text), &path, &budget)
            .unwrap_err()
            .kind()
    };
    assert_eq!(write("t: !p ->", Budget::new()), ErrorKind::Unsupported);
    assert_eq!(
        write("t: p ->", Budget::new().time_limit(Duration::ZERO)),
        ErrorKind::Stopped(Stop::Time)
    );
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}
