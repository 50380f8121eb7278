//! The long run of the Kanban line, from its file to six digits on one thread, against Storm.
//!
//! Storm needs `stormpy` for the `python3` on `PATH`, and in `PLACET_STORM_KANBAN` the path of
//! `kanban.sm` from the PRISM benchmark suite.

mod common;

use std::process::Command;

const STORM: &str = r#"
import sys, stormpy
program = stormpy.parse_prism_program(sys.argv[1], prism_compatibility=True)
program, _ = stormpy.instantiate_constants(program, "t=" + sys.argv[2])
properties = stormpy.parse_properties('R{"throughput"}=? [ S ]', program)
model = stormpy.build_model(program, properties)
print(stormpy.model_checking(model, properties[0], only_initial_states=True)[model.initial_states[0]])
"#;

fn main() {
    let (limit, model) = (
        common::peer_limit(600.0),
        std::env::var_os("PLACET_STORM_KANBAN"),
    );
    if model.is_none() {
        println!("missing peer: set PLACET_STORM_KANBAN for Storm");
    }
    common::header(&[
        "cards",
        "states",
        "throughput",
        "relative error",
        "placet s (MB)",
        "Storm's throughput",
        "Storm s (MB)",
        "ratio (target ≥ 10)",
    ]);
    for cards in ["4", "5"]
        .into_iter()
        .filter(|cards| common::selected(&format!("kanban-{cards}")))
    {
        let net = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/nets/kanban.pn");
        let arguments = ["timed", net, "--json", "-D", &format!("n={cards}")];
        let own = common::median(common::placet().args(arguments), limit, 3);
        let json = own.json();
        let figures = [
            &json["states"],
            &json["throughput"]["enter"],
            &json["relative_error"],
        ];
        let mut cells = vec![cards.to_owned()];
        cells.extend(figures.map(|figure| figure.to_string().replace('"', "")));
        cells.push(own.cell());
        if let Some(model) = &model {
            let storm = common::measure(
                Command::new("python3")
                    .args(["-c", STORM])
                    .arg(model)
                    .arg(cards),
                limit,
            );
            assert!(storm.succeeded || storm.timed_out, "{}", storm.stderr);
            let value = storm.stdout.lines().last().unwrap_or("-").to_owned();
            cells.extend([value, storm.cell(), storm.times(&own)]);
        }
        common::row(&cells);
    }
}
