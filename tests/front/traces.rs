//! Every trace that a report prints can be read back.

use placet::check::Replayer;
use placet::net::{Net, NetBuilder, Trace};
use placet::report::Report;
use placet::run::Budget;
use proptest::prelude::*;

use crate::common::seeded;

/// Transitions that can always fire.
fn net_of<'a>(names: impl IntoIterator<Item = (&'a str, Option<&'a str>)>) -> Net {
    let mut builder = NetBuilder::new();
    for (name, label) in names {
        let transition = builder.transition(name);
        if let Some(label) = label {
            builder.transition_label(transition, label);
        }
    }
    builder.build().unwrap()
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn any_names_come_back(
        names in prop::collection::btree_map(NAME, prop::option::of(NAME), 1..4),
        picks in prop::collection::vec(any::<prop::sample::Index>(), 0..5),
        loop_start in prop::option::of(any::<prop::sample::Index>()),
    ) {
        let net = net_of(names.iter().map(|(name, label)| (name.as_str(), label.as_deref())));
        let all = Vec::from_iter(net.transitions());
        let steps = Vec::from_iter(picks.iter().map(|pick| *pick.get(&all)));
        let trace = match loop_start.map(|at| steps.split_at(at.index(steps.len() + 1))) {
            Some((stem, cycle)) => Trace::lasso(stem.to_vec(), cycle),
            None => Trace::new(steps.clone()),
        };
        prop_assert_eq!(Trace::parse(&trace.text(&net), &net)?, trace);

        let label = |&step| net.transition_label(step).unwrap_or(net.transition_name(step));
        let labels = Vec::from_iter(steps.iter().map(label));
        let replay = Replayer::new(&net).replay(&labels, &Budget::new())?;
        let printed = Report::replay(&net, &labels, &replay).to_string();
        let (_, run) = printed.split_once("\nrun").unwrap();
        prop_assert_eq!(&Trace::parse(run, &net)?, replay.trace(), "{}", run);
    }
}

const NAME: &str = r#"[ab ,"\\()*\[\]\né-]{1,4}"#;

#[test]
fn people_may_write_a_trace_in_other_ways() {
    let net = net_of(["pay bill", "ship", "p[1]"].map(|name| (name, None)));
    let all = Trace::new(net.transitions().collect());
    for text in [
        r#""pay bill" ship p[1]"#,
        "pay bill, ship,p[1],",
        r#"["pay bill", "ship", "p[1]"]"#,
    ] {
        assert_eq!(Trace::parse(text, &net).unwrap(), all, "{text}");
    }
    for text in ["pay bill", "p[2]", "ship[2]", "\"ship"] {
        assert!(Trace::parse(text, &net).is_err(), "{text}");
    }
}
