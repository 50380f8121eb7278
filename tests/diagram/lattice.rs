//! Counts from the state equation, and the figures that are proved without a count.

use fastrand::Rng;
use placet::check::{Checker, Engine};
use placet::diagram::Symbolic;
use placet::explore::{Outcome, Summary};
use placet::formats::{Format, Writer};
use placet::net::{ArcKind, Net, NetBuilder};
use placet::report::Contest;
use placet::run::Budget;
use placet::{Count, ErrorKind};
use proptest::prelude::*;

use crate::common::{Naive, net, seeded};
use crate::{all_nets, assert_figures, kanban, kanban_states};

/// The count of the state equation alone, unless it refuses the net.
fn count(net: &Net) -> Option<Summary> {
    let checker = Checker::new(net).engines(Engine::named("equation"));
    let counted = checker.count(&Budget::new());
    let refused = |error: &placet::Error| assert_eq!(error.kind(), ErrorKind::Unsupported);
    counted.inspect_err(refused).ok()
}

/// Each place is a molecule of a few kinds of atom, and nearly each transition keeps the atoms.
fn reactions(random: &mut Rng, odd_arcs: &[ArcKind]) -> Net {
    let (kinds, mut builder) = (random.usize(1..4), NetBuilder::new());
    let mut molecules = Vec::new();
    for index in 0..kinds + random.usize(1..6) {
        let (atoms, tokens) = match index < kinds {
            true => (vec![index], random.u64(2..9)),
            false => {
                let atoms = (0..random.usize(1..4)).map(|_| random.usize(..kinds));
                (atoms.collect(), random.u64(..8).saturating_sub(5))
            }
        };
        molecules.push((builder.place(&format!("p{index}"), tokens), atoms));
    }
    let (wanted, mut made) = (random.usize(3..14), 0);
    for _ in 0..2000 {
        let [(inputs, before), (mut outputs, after)] = [(); 2].map(|()| {
            let side = (0..random.usize(1..4)).map(|_| &molecules[random.usize(..molecules.len())]);
            let (places, atoms): (Vec<_>, Vec<_>) = side.cloned().unzip();
            let mut atoms = atoms.concat();
            atoms.sort();
            (places, atoms)
        });
        if random.u16(..300) == 0 {
            outputs.clear();
        } else if before != after || inputs == outputs {
            continue;
        }
        let ways = 1 + usize::from(random.bool() && !outputs.is_empty());
        for (from, to) in &[(&inputs, &outputs), (&outputs, &inputs)][..ways] {
            let transition = builder.transition(&format!("t{made}"));
            (from.iter()).for_each(|&place| _ = builder.input(place, transition, 1));
            (to.iter()).for_each(|&place| _ = builder.output(transition, place, 1));
            if let Some(&kind) = odd_arcs.get(random.usize(..50)) {
                let place = molecules[random.usize(..molecules.len())].0;
                builder.arc(kind, place, transition, random.u64(1..4));
            }
            made += 1;
        }
        if made >= wanted {
            break;
        }
    }
    builder.build().unwrap()
}

#[test]
fn reactions_are_counted_as_the_naive_explorer_does() {
    use ArcKind::{Inhibitor, Read, Reset};
    let (mut random, mut counted) = (Rng::with_seed(1), 0);
    for _ in 0..400 {
        let net = reactions(&mut random, &[Read, Read, Read, Read, Inhibitor, Reset]);
        if let Some(naive) = Naive::explore(&net, 1000)
            && let Some(summary) = count(&net)
        {
            assert_figures(&summary, &naive);
            counted += usize::from(naive.markings.len() > 20);
        }
    }
    assert!(
        counted > 40,
        "only {counted} nets of some size were counted"
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_net_is_counted_rightly_or_refused(net in all_nets()) {
        if let Some(summary) = count(&net) {
            match Naive::explore(&net, 1000) {
                Some(naive) => assert_figures(&summary, &naive),
                None => prop_assert!(summary.states.to_f64() > 1000.0),
            }
        }
    }
}

#[test]
fn parities_holes_and_sinks_change_no_figure() {
    for text in [
        "a=41; b=1; t: a a -> b b; u: b b b -> c c c; v: c c c c c c -> a a a a a a",
        "a=30; early=1; t: a early -> b early; go: early -> late; u: b late -> c late",
        "order=25; split: order -> left right; t: left -> done; join: done right ->",
    ] {
        let net = net(text);
        let expected = Symbolic::new(&net).count(&Budget::new()).unwrap();
        let mut found = count(&net).expect(text);
        found.nodes = expected.nodes;
        assert_eq!(found, expected, "{text}");
    }
}

#[test]
fn the_tokens_cost_nothing() {
    assert_eq!(
        count(&kanban(4000)).unwrap().states,
        Count::from(kanban_states(4000))
    );
    let pairs = net("a=10000000000; b=20000000000; bind: a b -> ab; part: ab -> a b");
    let summary = Checker::new(&pairs).count(&Budget::new()).unwrap();
    assert_eq!(summary.outcome, Outcome::Complete);
    assert_eq!(
        [summary.states, summary.edges, summary.max_per_marking],
        [10_000_000_001u64, 20_000_000_000, 30_000_000_000].map(Count::from)
    );
}

#[test]
fn the_contest_gets_the_most_tokens_where_the_count_fails() {
    let (folder, mut random, mut alone) = (tempfile::tempdir().unwrap(), Rng::with_seed(2), 0);
    for _ in 0..40 {
        let net = reactions(&mut random, &[]);
        let Some(naive) = Naive::explore(&net, 500) else {
            continue;
        };
        let model = folder.path().join("model.pnml");
        (Writer::new(Format::Pnml).write_file(&net, model, &Budget::new())).unwrap();
        let budget = Budget::new()
            .state_limit(2)
            .time_limit(std::time::Duration::from_secs(1));
        let mut lines = Vec::new();
        let examination = "StateSpace".parse().unwrap();
        let keep = |line: &str| lines.push(line.to_owned());
        _ = (Contest::new(folder.path()).examine(examination, &budget, keep)).unwrap();
        let markings = naive.markings.iter();
        let most = [
            ("IN_PLACE", markings.clone().flatten().copied().max()),
            (
                "PER_MARKING",
                markings.map(|marking| marking.iter().sum()).max(),
            ),
        ];
        for (key, most) in most {
            for line in lines.iter().filter(|line| line.contains(key)) {
                assert!(
                    line.contains(&format!("{key} {} ", most.unwrap())),
                    "{line}"
                );
            }
        }
        alone += usize::from(lines.len() == 2);
    }
    assert!(alone > 5, "only {alone} nets had these two figures alone");
}
