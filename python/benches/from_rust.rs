//! The Rust half of `overhead.py`: `from_rust FILE N FORMULA CALLS` prints the seconds that so many
//! calls take. The formula `count` counts the states.

use std::hint::black_box;
use std::time::Instant;

use placet::{check::Checker, formats::Reader, logic::Property, run::Budget};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, file, size, formula, calls] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: from_rust FILE N FORMULA CALLS".into());
    };
    let (reader, budget) = (
        Reader::new().define("n", size.parse::<i64>()?),
        Budget::new(),
    );
    let net = reader.read_file(file, &budget)?;
    let call = || -> placet::Result<()> {
        match formula.as_str() {
            "count" => drop(black_box(Checker::new(&net).count(&budget)?)),
            text => drop(black_box(
                Checker::new(&net).check(&[Property::parse(text, &net)?], &budget),
            )),
        }
        Ok(())
    };
    call()?;
    let start = Instant::now();
    (0..calls.parse::<u64>()?).try_for_each(|_| call())?;
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}
