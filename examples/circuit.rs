//! Checks an asynchronous circuit for deadlocks and hazards, on its unfolding.
//!
//! A wire is a pair of places, low and high. A gate switches its output and only *reads* its
//! inputs, so gates that share an input stay concurrent.

use placet::logic::{Formula, Property, Verdict};
use placet::net::{Net, NetBuilder};
use placet::run::Budget;
use placet::unfold::Unfolder;
use placet::{PlaceId, Result, TransitionId};

/// One way in which a gate switches: once all of `inputs` have their values, `output` gets its own.
struct Switch {
    inputs: Vec<(usize, bool)>,
    output: (usize, bool),
}

/// A Muller pipeline: each stage copies the one before it, once the one after it has caught up.
/// A `hasty` sender takes its request back without waiting for the acknowledgement.
fn pipeline(stages: usize, hasty: bool) -> Vec<Switch> {
    let mut switches = Vec::new();
    for wire in 0..stages {
        for value in [false, true] {
            let before = wire.checked_sub(1).map(|before| (before, value));
            let waits = wire + 1 < stages && !(hasty && wire == 0 && !value);
            let inputs = before
                .into_iter()
                .chain(waits.then_some((wire + 1, !value)))
                .collect();
            switches.push(Switch {
                inputs,
                output: (wire, value),
            });
        }
    }
    switches
}

fn net_of(wires: usize, switches: &[Switch]) -> Result<Net> {
    let mut builder = NetBuilder::new();
    let levels = |wire| {
        [
            builder.place(&format!("w{wire}_low"), 1),
            builder.place(&format!("w{wire}_high"), 0),
        ]
    };
    let places: Vec<[PlaceId; 2]> = (0..wires).map(levels).collect();
    let place = |wire: usize, value: bool| places[wire][usize::from(value)];
    for Switch {
        inputs,
        output: (wire, value),
    } in switches
    {
        let switch = builder.transition(&format!("w{wire}{}", if *value { '+' } else { '-' }));
        builder
            .input(place(*wire, !value), switch, 1)
            .output(switch, place(*wire, *value), 1);
        for &(input, level) in inputs {
            builder.read(place(input, level), switch, 1);
        }
    }
    builder.build()
}

/// A gate is about to switch, and so is one of its inputs, which would call it off.
fn hazard(switches: &[Switch]) -> Formula {
    let excited = |switch| Formula::enabled([TransitionId::new(switch)]);
    let mut races = Vec::new();
    for (victim, Switch { inputs, .. }) in switches.iter().enumerate() {
        for (culprit, Switch { output, .. }) in switches.iter().enumerate() {
            if inputs.contains(&(output.0, !output.1)) {
                races.push(excited(victim) & excited(culprit));
            }
        }
    }
    Formula::any(races)
}

fn main() -> Result<()> {
    const STAGES: usize = 32;
    for hasty in [false, true] {
        let switches = pipeline(STAGES, hasty);
        let net = net_of(STAGES, &switches)?;
        let prefix = Unfolder::new(&net).unfold(&Budget::new())?;
        let questions = [
            Property::deadlock(),
            Property::reachable(hazard(&switches)).named("hazard"),
        ];
        let answers = prefix.solver().check(&questions, &Budget::new());

        let sender = if hasty { "hasty" } else { "patient" };
        println!(
            "{sender} sender: {} events for 2^{STAGES} states",
            prefix.events().len()
        );
        for (question, answer) in questions.iter().zip(&answers) {
            let (name, verdict) = (question.name(), answer.verdict());
            match answer.witness() {
                Some(run) => println!("  {name}: after {} switches", run.steps().len()),
                None => println!("  {name}: {verdict}"),
            }
        }
        assert_eq!(answers[0].verdict(), &Verdict::False);
        assert_eq!(answers[1].verdict(), &Verdict::from(hasty));
    }
    Ok(())
}
