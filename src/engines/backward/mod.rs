//! Backward reachability on nets, by the verifier of counter machines.

mod machine;
mod run;

pub(crate) use run::ROW;

use crate::base::Budget;
use crate::logic::{Answer, Property};
use crate::net::Net;

/// Answers reachability questions about a net, which may be unbounded.
///
/// It always ends on questions of coverability about a net without inhibitor arcs and capacities.
///
/// ```
/// use placet::backward::Backward;
/// use placet::logic::{Property, Sum, Verdict};
///
/// let mut builder = placet::net::NetBuilder::new();
/// let (queue, arrive) = (builder.place("queue", 0), builder.transition("arrive"));
/// builder.output(arrive, queue, 1);
/// let crowded = Property::reachable(Sum::of([queue]).at_least(1000));
/// let answers = Backward::new(&builder.build()?).check(&[crowded], &placet::run::Budget::new());
/// assert_eq!(answers[0].verdict(), &Verdict::True);
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Backward {
    net: Net,
}

impl Backward {
    /// The engine for `net`.
    pub fn new(net: &Net) -> Self {
        Self { net: net.clone() }
    }

    /// One answer for each property: reachability, invariants, one-safeness and quasi-liveness.
    pub fn check(&self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        ROW.check_alone(&self.net, properties, budget, ROW.start)
    }
}
