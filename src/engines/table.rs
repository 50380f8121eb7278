//! The one list of engines. The portfolio, `--engine`, C and the tests all read it, so a new engine
//! is one folder and one row.

use std::fmt;

use super::{Row, backward, diagram, equation, explicit, guided, induction, ltl, unfold, walks};
use crate::base::Budget;
use crate::logic::{Answer, Property};
use crate::net::Net;

/// In the order of their first turns: those that often decide at once come first.
static ROWS: &[Row] = &[
    walks::ROW,
    ltl::WALKS,
    equation::ROW,
    ltl::ROW,
    guided::ROW,
    diagram::ROW,
    explicit::ROW,
    induction::ROW,
    backward::ROW,
    unfold::ROW,
    equation::HOME,
    unfold::MERGED,
    #[cfg(feature = "self-test")]
    super::toy::ROW,
];

/// One of the engines that a [`Checker`](crate::check::Checker) chooses among. It prints as its name.
///
/// ```
/// use placet::check::{Checker, Engine};
/// use placet::logic::{Property, Technique};
/// use placet::{formats::Reader, run::Budget};
///
/// let budget = Budget::new();
/// let net = Reader::new().read_file("examples/nets/philosophers.pn", &budget)?;
/// let checker = Checker::new(&net).engines(Engine::named("symbolic"));
/// let answers = checker.check(&[Property::reversible()], &budget);
/// assert_eq!(answers[0].decided_by(), Some(Technique::DECISION_DIAGRAMS));
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Engine(usize);

impl Engine {
    /// Every engine. Later versions add more, and may change the order.
    pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..ROWS.len()).map(Self)
    }

    /// The engine with this [name](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|engine| engine.name() == name)
    }

    /// A word that stays the same in later versions, such as `explicit` or `symbolic`.
    pub fn name(self) -> &'static str {
        ROWS[self.0].name
    }

    /// One line on how the engine works.
    pub fn summary(self) -> &'static str {
        ROWS[self.0].summary
    }

    /// One answer for each property, from this engine alone and on the net as it is.
    #[must_use]
    pub fn check(self, net: &Net, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        let row = self.row();
        row.check_alone(net, properties, budget, row.start)
    }

    pub(crate) fn row(self) -> &'static Row {
        &ROWS[self.0]
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Engine").field(&self.name()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::Reader;
    use crate::logic::Formula;

    /// A run that began anew in each slice would never get to its end.
    #[test]
    fn runs_resume_to_the_same_answers() {
        let budget = Budget::new();
        let net = Reader::new()
            .define("n", 8)
            .read_file("examples/nets/philosophers.pn", &budget)
            .unwrap();
        let verdicts = |answers: &[Answer]| {
            Vec::from_iter(answers.iter().map(|answer| answer.verdict().to_bool()))
        };
        let far = "EF (philosopher_eating0 && philosopher_eating2 && philosopher_eating4 && philosopher_eating6)";
        let never = "AG !(philosopher_eating0 && philosopher_eating1)";
        for (name, formulas) in [
            ("walks", &[far, "EF deadlock"][..]),
            ("guided", &[far, never, "AG EF fork_busy0"]),
            ("symbolic", &[far, never, "AG EF fork_busy0"]),
            ("explicit", &[far, never, "AG EF fork_busy0"]),
        ] {
            let parse = |text: &&str| Property::holds(Formula::parse(text, &net).unwrap());
            let (engine, properties) = (
                Engine::named(name).unwrap(),
                Vec::from_iter(formulas.iter().map(parse)),
            );
            let (halting, pauses) = engine.row().check_haltingly(&net, &properties);
            assert!(
                pauses > 0 && halting.iter().all(Answer::is_decided),
                "{name}"
            );
            assert_eq!(
                verdicts(&halting),
                verdicts(&engine.check(&net, &properties, &budget))
            );
        }
    }

    #[test]
    fn pauses_change_no_verdict_of_a_solver() {
        let budget = Budget::new();
        let net = Reader::new()
            .define("n", 6)
            .read_file("examples/nets/philosophers.pn", &budget)
            .unwrap();
        let holds = |text| Property::holds(Formula::parse(text, &net).unwrap());
        let eating = net
            .places()
            .filter(|&place| net.place_name(place).contains("eating"));
        let properties = [
            Property::deadlock(),
            Property::bound(eating),
            Property::quasi_live(),
            holds("AG !(philosopher_eating0 && philosopher_eating1)"),
            holds("EF (philosopher_eating0 && philosopher_eating2)"),
            holds("EX EF (philosopher_eating0 && philosopher_thinking0)"),
        ];
        let gist = |answers: &[Answer]| {
            let gist = |answer: &Answer| (answer.verdict().to_bool(), answer.value().cloned());
            Vec::from_iter(answers.iter().map(gist))
        };
        for (row, asked, decided) in [
            (equation::ROW, &properties[..], &[0, 5][..]),
            (unfold::ROW, &properties[..5], &[0, 1, 2, 3, 4]),
            (unfold::MERGED, &properties[..5], &[0, 1, 2, 3, 4]),
        ] {
            let (halting, pauses) = row.check_haltingly(&net, asked);
            let unbroken = row.check_alone(&net, asked, &budget, row.start);
            assert_eq!(gist(&halting), gist(&unbroken));
            assert!(
                decided.iter().all(|&index| halting[index].is_decided()) && pauses > 20,
                "{pauses} {halting:?}"
            );
        }
    }
}
