//! The README's program: can nine philosophers deadlock?

use placet::{check::Checker, formats::Reader, logic::Property, run::Budget};

fn main() -> placet::Result<()> {
    let budget = Budget::new().time_limit(std::time::Duration::from_secs(10));
    let reader = Reader::new().define("n", 9);
    let net = reader.read_file("examples/nets/philosophers.pn", &budget)?;
    let answers = Checker::new(&net).check(&[Property::deadlock()], &budget);
    println!("deadlock: {}", answers[0].verdict());
    Ok(())
}
