//! The tutorial's program: can both machines print at once?

use placet::check::Checker;
use placet::formats::Reader;
use placet::logic::{Formula, Property};
use placet::report::marking_text;
use placet::run::Budget;

fn main() -> placet::Result<()> {
    let budget = Budget::new().time_limit(std::time::Duration::from_secs(10));
    for name in ["look-first", "take-turns"] {
        let net = Reader::new().read_file(format!("examples/tutorial/{name}.pn"), &budget)?;
        let exclusive = Formula::parse("AG !(printing0 && printing1)", &net)?;
        let answers = Checker::new(&net).check(&[Property::holds(exclusive)], &budget);
        println!("{name}: {}", answers[0].verdict());

        let mut marking = net.initial_marking().to_vec();
        for &step in answers[0].witness().map_or(&[][..], |run| run.steps()) {
            net.fire(step, &mut marking)?;
            let tokens = marking_text(&net, net.places().zip(marking.iter().copied()));
            println!("  {:8}{tokens}", net.transition_name(step));
        }
    }
    Ok(())
}
