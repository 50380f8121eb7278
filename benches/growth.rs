//! How time and memory grow with the net: every command on each shape, at one size and ten times it.
//!
//! `PLACET_SIZE` changes the smaller size, and words select cases such as `timed NET on ring`.

mod common;
#[path = "../tests/common/growth.rs"]
mod growth;
#[path = "../tests/common/shapes.rs"]
mod shapes;

use std::process::ExitCode;
use std::time::Duration;

use common::{Sample, header, measure, placet, row, selected};
use growth::{COMMANDS, arguments};
use shapes::SHAPES;

/// Ten times the net may cost this many times as much.
const MOST_GROWTH: f64 = 20.0;
/// Shorter times are mostly noise, and count as this many seconds.
const SHORTEST: f64 = 0.02;
const PATIENCE: Duration = Duration::from_secs(20);

fn main() -> ExitCode {
    let size = std::env::var("PLACET_SIZE").map_or(2000, |text| text.parse().expect("a size"));
    let (folder, mut excessive) = (tempfile::tempdir().expect("a scratch folder"), 0);
    let (mut most_time, mut most_memory) = (0.0_f64, 0.0_f64);
    header(&[
        "Command",
        &format!("Seconds (MB) at {size}"),
        &format!("At {}", 10 * size),
        "Time ratio",
        "Memory ratio",
        "Remark",
    ]);
    for (command, shape) in COMMANDS
        .iter()
        .flat_map(|line| SHAPES.map(|shape| (line, shape)))
    {
        let case = format!("{command} on {shape}");
        if !selected(&case) {
            continue;
        }
        let [small, large] = [size, 10 * size].map(|size| {
            let arguments = arguments(command, shape, size, folder.path());
            measure(
                placet().args(arguments).args(["--memory-limit", "4G"]),
                PATIENCE,
            )
        });
        let time = large.cpu / small.cpu.max(SHORTEST);
        let memory = large.megabytes / small.megabytes;
        (most_time, most_memory) = (most_time.max(time), most_memory.max(memory));
        let is_excessive = time.max(memory) > MOST_GROWTH || large.timed_out;
        excessive += usize::from(is_excessive);
        row(&[
            case,
            small.cell(),
            large.cell(),
            format!("{time:.1}"),
            format!("{memory:.1}"),
            if is_excessive {
                "**too steep**".to_owned()
            } else {
                remark(&large)
            },
        ]);
    }
    println!("\nAt most {most_time:.1} times the time, and {most_memory:.1} times the memory");
    println!("{excessive} cases grow more than {MOST_GROWTH} times");
    ExitCode::from(u8::from(excessive > 0))
}

/// Why a run gave no full answer.
fn remark(sample: &Sample) -> String {
    let said = sample.stderr.lines().next().unwrap_or("stopped or unknown");
    match sample.succeeded {
        true => String::new(),
        false => format!("{said:.60}"),
    }
}
