//! Every command on each shape, under a sweep of `ulimit -v` values: each run must give the right
//! answer or stop with the memory reason.
//!
//! `PLACET_SIZE` changes the size, and words select cases such as `timed NET on ring`.

mod common;
#[path = "../tests/common/growth.rs"]
mod growth;
#[path = "../tests/common/shapes.rs"]
mod shapes;

use std::process::ExitCode;

use common::{header, row, selected};
use growth::{COMMANDS, arguments, confined, disorder, least_address_space};
use shapes::SHAPES;

const PLENTY: u64 = 4096;

fn main() -> ExitCode {
    let size = std::env::var("PLACET_SIZE").map_or(20_000, |text| text.parse().expect("a size"));
    let (folder, least) = (
        tempfile::tempdir().expect("a scratch folder"),
        least_address_space(),
    );
    let mut faults = 0;
    header(&["Command", "Orderly stops", "Enough MB", "Faults"]);
    for (command, shape) in COMMANDS
        .iter()
        .flat_map(|line| SHAPES.map(|shape| (line, shape)))
    {
        let case = format!("{command} on {shape}");
        if !selected(&case) {
            continue;
        }
        let mut arguments = arguments(command, shape, size, folder.path());
        arguments.extend(["--json", "--time-limit", "10"].map(str::to_owned));
        let plenty = confined(PLENTY, &arguments);
        let (mut stops, mut enough, mut found) = (0, PLENTY, Vec::new());
        found.extend(disorder(&plenty, &plenty).map(|fault| format!("{PLENTY} MB, {fault}")));
        let extras = std::iter::successors(Some(4), |extra| Some(extra + 4.max(extra / 4)));
        for limit in extras
            .map(|extra| least + extra)
            .take_while(|&limit| limit < PLENTY)
        {
            let output = confined(limit, &arguments);
            let said = [&*output.stdout, &output.stderr].concat();
            match disorder(&output, &plenty) {
                Some(fault) => found.push(format!("{limit} MB, {fault}")),
                None if String::from_utf8_lossy(&said).contains("memory") => stops += 1,
                None => {
                    enough = limit;
                    break;
                }
            }
        }
        faults += found.len();
        row(&[
            case,
            stops.to_string(),
            enough.to_string(),
            found.join("; "),
        ]);
    }
    println!("\n{faults} runs neither answered nor stopped in order");
    ExitCode::from(u8::from(faults > 0))
}
