//! Looking into a formula.

use super::{Formula, Node, Paths, Sum};
use crate::TransitionId;

/// The outermost operator of a [`Formula`], with its operands. Later versions may add more.
///
/// Formulas are kept in a few forms: every comparison is an [`AtMost`](Self::AtMost), and nested
/// conjunctions are one.
///
/// ```
/// use placet::PlaceId;
/// use placet::logic::{Formula, FormulaView};
///
/// let formula = Formula::marked(PlaceId::new(3)).ef();
/// let FormulaView::Ef(goal) = formula.view() else { unreachable!() };
/// let FormulaView::AtMost(sum, bound) = goal.view() else { unreachable!() };
/// assert_eq!((sum.terms(), bound), (&[(PlaceId::new(3), -1)][..], -1));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FormulaView<'a> {
    /// `true` or `false`.
    Constant(bool),
    /// The sum is at most the bound.
    AtMost(&'a Sum, i128),
    /// At least one of these transitions, which are in order, is enabled.
    Enabled(&'a [TransitionId]),
    /// No transition is enabled.
    Deadlock,
    /// The operand does not hold.
    Not(&'a Formula),
    /// Every part holds.
    And(&'a [Formula]),
    /// At least one part holds.
    Or(&'a [Formula]),
    /// See [`Formula::ex`].
    Ex(&'a Formula),
    /// See [`Formula::ax`].
    Ax(&'a Formula),
    /// See [`Formula::ef`].
    Ef(&'a Formula),
    /// See [`Formula::af`].
    Af(&'a Formula),
    /// See [`Formula::eg`].
    Eg(&'a Formula),
    /// See [`Formula::ag`].
    Ag(&'a Formula),
    /// See [`Formula::eu`].
    Eu(&'a Formula, &'a Formula),
    /// See [`Formula::au`].
    Au(&'a Formula, &'a Formula),
    /// The formula grew past the limits, and its parts were not kept.
    TooLarge,
}

impl Formula {
    /// The outermost operator, with its operands.
    pub fn view(&self) -> FormulaView<'_> {
        match self.node() {
            Node::Constant(value) => FormulaView::Constant(*value),
            Node::AtMost(sum, bound) => FormulaView::AtMost(sum, *bound),
            Node::Enabled(transitions) => FormulaView::Enabled(transitions),
            Node::Deadlock => FormulaView::Deadlock,
            Node::Not(inner) => FormulaView::Not(inner),
            Node::And(parts) => FormulaView::And(parts),
            Node::Or(parts) => FormulaView::Or(parts),
            Node::Next(Paths::Some, inner) => FormulaView::Ex(inner),
            Node::Next(Paths::All, inner) => FormulaView::Ax(inner),
            Node::Finally(Paths::Some, inner) => FormulaView::Ef(inner),
            Node::Finally(Paths::All, inner) => FormulaView::Af(inner),
            Node::Globally(Paths::Some, inner) => FormulaView::Eg(inner),
            Node::Globally(Paths::All, inner) => FormulaView::Ag(inner),
            Node::Until(Paths::Some, before, goal) => FormulaView::Eu(before, goal),
            Node::Until(Paths::All, before, goal) => FormulaView::Au(before, goal),
            // The operators of LTL occur only inside an `Ltl`, which lends no `Formula` with them.
            _ => FormulaView::TooLarge,
        }
    }
}
