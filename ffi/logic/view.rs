//! Looking into a formula.

use std::mem::MaybeUninit;

use super::formula::{
    PLACET_OP_AF, PLACET_OP_AG, PLACET_OP_AND, PLACET_OP_AU, PLACET_OP_AX, PLACET_OP_DEADLOCK,
    PLACET_OP_EF, PLACET_OP_EG, PLACET_OP_EU, PLACET_OP_EX, PLACET_OP_FALSE, PLACET_OP_NOT,
    PLACET_OP_OR, PLACET_OP_TRUE, placet_formula,
};
use crate::Result;
use crate::ffi::base::boundary::{bad_argument, create, placet_text, required, slice, within};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::graph::placet_indexes;
use crate::logic::{Formula, FormulaView, Sum};

/// A sum is at most a bound, which is the form of every comparison. Only `placet_formula_operator`
/// gives this.
pub const PLACET_OP_AT_MOST: u32 = 14;
/// One of some transitions is enabled. Only `placet_formula_operator` gives this.
pub const PLACET_OP_ENABLED: u32 = 15;
/// No formula, or one that grew past the limits. Only `placet_formula_operator` gives this.
pub const PLACET_OP_NONE: u32 = 16;

fn parts(formula: Option<&placet_formula>) -> (u32, Vec<&Formula>) {
    match formula.map_or(FormulaView::TooLarge, |own| own.0.view()) {
        FormulaView::Constant(true) => (PLACET_OP_TRUE, vec![]),
        FormulaView::Constant(false) => (PLACET_OP_FALSE, vec![]),
        FormulaView::AtMost(..) => (PLACET_OP_AT_MOST, vec![]),
        FormulaView::Enabled(_) => (PLACET_OP_ENABLED, vec![]),
        FormulaView::Deadlock => (PLACET_OP_DEADLOCK, vec![]),
        FormulaView::Not(inner) => (PLACET_OP_NOT, vec![inner]),
        FormulaView::And(_) => (PLACET_OP_AND, vec![]),
        FormulaView::Or(_) => (PLACET_OP_OR, vec![]),
        FormulaView::Ex(inner) => (PLACET_OP_EX, vec![inner]),
        FormulaView::Ax(inner) => (PLACET_OP_AX, vec![inner]),
        FormulaView::Ef(inner) => (PLACET_OP_EF, vec![inner]),
        FormulaView::Af(inner) => (PLACET_OP_AF, vec![inner]),
        FormulaView::Eg(inner) => (PLACET_OP_EG, vec![inner]),
        FormulaView::Ag(inner) => (PLACET_OP_AG, vec![inner]),
        FormulaView::Eu(before, goal) => (PLACET_OP_EU, vec![before, goal]),
        FormulaView::Au(before, goal) => (PLACET_OP_AU, vec![before, goal]),
        FormulaView::TooLarge => (PLACET_OP_NONE, vec![]),
    }
}

/// The operands of a conjunction or a disjunction, which can be too many to copy for each call.
fn joined(formula: Option<&placet_formula>) -> &[Formula] {
    match formula.map(|own| own.0.view()) {
        Some(FormulaView::And(parts) | FormulaView::Or(parts)) => parts,
        _ => &[],
    }
}

fn comparison(formula: Option<&placet_formula>) -> Result<(&Sum, i128)> {
    match required(formula)?.0.view() {
        FormulaView::AtMost(sum, bound) => Ok((sum, bound)),
        _ => Err(bad_argument("the formula is no comparison")),
    }
}

/// The formula `least <= weights[0] * variables[0] + … <= most`, where a variable is given by its
/// position among the net's values. `INT64_MIN` as `least`, or `INT64_MAX` as `most`, leaves that
/// side open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_formula_sum_of_variables(
    variables: *const usize,
    weights: *const i64,
    count: usize,
    least: i64,
    most: i64,
    out: Option<&mut MaybeUninit<Box<placet_formula>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        // SAFETY: the caller's arrays have `count` entries.
        let (slots, weights) = unsafe { (slice(variables, count)?, slice(weights, count)?) };
        let terms = slots.iter().copied().zip(weights.iter().copied());
        Ok(placet_formula::between(
            Sum::default().plus_variables(terms),
            least,
            most,
        ))
    })
}

/// The outermost operator, as one of `PLACET_OP_*`. Later versions may add more.
#[unsafe(no_mangle)]
pub extern "C" fn placet_formula_operator(formula: Option<&placet_formula>) -> u32 {
    parts(formula).0
}

/// The number of operands of the outermost operator.
#[unsafe(no_mangle)]
pub extern "C" fn placet_formula_operand_count(formula: Option<&placet_formula>) -> usize {
    parts(formula).1.len() + joined(formula).len()
}

/// One operand, as a formula that is yours to free.
#[unsafe(no_mangle)]
pub extern "C" fn placet_formula_operand(
    formula: Option<&placet_formula>,
    index: usize,
    out: Option<&mut MaybeUninit<Box<placet_formula>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        required(formula)?;
        let index = within(index, placet_formula_operand_count(formula), "operand")?;
        let operand = joined(formula)
            .get(index)
            .unwrap_or_else(|| parts(formula).1[index]);
        Ok(placet_formula(operand.clone()))
    })
}

/// The transitions of a `PLACET_OP_ENABLED`, in order.
#[unsafe(no_mangle)]
pub extern "C" fn placet_formula_transitions(
    formula: Option<&placet_formula>,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || match required(formula)?.0.view() {
        FormulaView::Enabled(named) => {
            Ok(placet_indexes(named.iter().map(|id| id.index()).collect()))
        }
        _ => Err(bad_argument(
            "the formula does not ask whether transitions are enabled",
        )),
    })
}

/// The places in the sum of a `PLACET_OP_AT_MOST`, in order.
#[unsafe(no_mangle)]
pub extern "C" fn placet_formula_places(
    formula: Option<&placet_formula>,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let terms = comparison(formula)?.0.terms().iter();
        Ok(placet_indexes(
            terms.map(|(place, _)| place.index()).collect(),
        ))
    })
}

/// The variables in that sum, by their positions among the net's values, in order.
#[unsafe(no_mangle)]
pub extern "C" fn placet_formula_variables(
    formula: Option<&placet_formula>,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let terms = comparison(formula)?.0.variable_terms().iter();
        Ok(placet_indexes(terms.map(|&(slot, _)| slot).collect()))
    })
}

/// The weight of a term of that sum, counting its places and then its variables; or 0.
#[unsafe(no_mangle)]
pub extern "C" fn placet_formula_weight(formula: Option<&placet_formula>, term: usize) -> i64 {
    let weight = |(sum, _): (&Sum, i128)| match term.checked_sub(sum.terms().len()) {
        Some(later) => sum.variable_terms().get(later).map_or(0, |term| term.1),
        None => sum.terms()[term].1,
    };
    comparison(formula).map_or(0, weight)
}

/// The bound of a `PLACET_OP_AT_MOST` in decimal, since it can be past 64 bits.
#[unsafe(no_mangle)]
pub extern "C" fn placet_formula_bound(
    formula: Option<&placet_formula>,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_text(comparison(formula)?.1.to_string()))
    })
}
