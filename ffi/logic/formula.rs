//! Formulas, parsed or built from ids.

use std::mem::MaybeUninit;

use crate::ffi::base::boundary::{bad_argument, create, produce, required, slice};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::net::placet_net;
use crate::logic::{Formula, Sum};
use crate::{PlaceId, TransitionId};

/// A predicate on markings, or a CTL formula. Combining formulas leaves them yours to free.
pub struct placet_formula(pub(crate) Formula);

impl placet_formula {
    /// `least <= sum <= most`, where the ends of `i64` leave a side open.
    pub(super) fn between(sum: Sum, least: i64, most: i64) -> Self {
        let lower = (least != i64::MIN).then(|| sum.clone().at_least(least));
        let upper = (most != i64::MAX).then(|| sum.at_most(most));
        Self(Formula::all(lower.into_iter().chain(upper)))
    }
}

/// `true`; no operand.
pub const PLACET_OP_TRUE: u32 = 0;
/// `false`; no operand.
pub const PLACET_OP_FALSE: u32 = 1;
/// Nothing is enabled; no operand.
pub const PLACET_OP_DEADLOCK: u32 = 2;
/// Negation; one operand.
pub const PLACET_OP_NOT: u32 = 3;
/// Conjunction; any number of operands.
pub const PLACET_OP_AND: u32 = 4;
/// Disjunction; any number of operands.
pub const PLACET_OP_OR: u32 = 5;
/// In some successor; one operand.
pub const PLACET_OP_EX: u32 = 6;
/// In every successor; one operand.
pub const PLACET_OP_AX: u32 = 7;
/// In some reachable marking; one operand.
pub const PLACET_OP_EF: u32 = 8;
/// Somewhere on every path; one operand.
pub const PLACET_OP_AF: u32 = 9;
/// All along some path; one operand.
pub const PLACET_OP_EG: u32 = 10;
/// In every reachable marking; one operand.
pub const PLACET_OP_AG: u32 = 11;
/// On some path the first operand holds until the second does.
pub const PLACET_OP_EU: u32 = 12;
/// On every path the first operand holds until the second does.
pub const PLACET_OP_AU: u32 = 13;

/// The formula `least <= weights[0] * places[0] + … <= most`. `INT64_MIN` as `least`, or
/// `INT64_MAX` as `most`, leaves that side open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_formula_sum(
    places: *const usize,
    weights: *const i64,
    count: usize,
    least: i64,
    most: i64,
    out: Option<&mut MaybeUninit<Box<placet_formula>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        // SAFETY: the caller's arrays have `count` entries.
        let (places, weights) = unsafe { (slice(places, count)?, slice(weights, count)?) };
        let sum = Sum::new(
            places
                .iter()
                .copied()
                .map(PlaceId::new)
                .zip(weights.iter().copied()),
        );
        Ok(placet_formula::between(sum, least, most))
    })
}

/// The formula that at least one of `transitions` is enabled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_formula_enabled(
    transitions: *const usize,
    count: usize,
    out: Option<&mut MaybeUninit<Box<placet_formula>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        // SAFETY: the caller's array has `count` entries.
        let transitions = unsafe { slice(transitions, count) }?;
        Ok(placet_formula(Formula::enabled(
            transitions.iter().copied().map(TransitionId::new),
        )))
    })
}

/// Applies `op`, one of `PLACET_OP_*`, to `count` operands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_formula_apply(
    op: u32,
    operands: *const Option<&placet_formula>,
    count: usize,
    out: Option<&mut MaybeUninit<Box<placet_formula>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        // SAFETY: the caller's array has `count` entries.
        let operands = unsafe { slice(operands, count) }?
            .iter()
            .map(|&operand| Ok(required(operand)?.0.clone()));
        let operands: Vec<Formula> = operands.collect::<crate::Result<_>>()?;
        let operand = |index: usize| operands[index].clone();
        Ok(placet_formula(match (op, count) {
            (PLACET_OP_TRUE, 0) => Formula::constant(true),
            (PLACET_OP_FALSE, 0) => Formula::constant(false),
            (PLACET_OP_DEADLOCK, 0) => Formula::deadlock(),
            (PLACET_OP_NOT, 1) => !operand(0),
            (PLACET_OP_AND, _) => Formula::all(operands),
            (PLACET_OP_OR, _) => Formula::any(operands),
            (PLACET_OP_EX, 1) => operand(0).ex(),
            (PLACET_OP_AX, 1) => operand(0).ax(),
            (PLACET_OP_EF, 1) => operand(0).ef(),
            (PLACET_OP_AF, 1) => operand(0).af(),
            (PLACET_OP_EG, 1) => operand(0).eg(),
            (PLACET_OP_AG, 1) => operand(0).ag(),
            (PLACET_OP_EU, 2) => operand(0).eu(operand(1)),
            (PLACET_OP_AU, 2) => operand(0).au(operand(1)),
            _ => {
                return Err(bad_argument(format!(
                    "there is no operator {op} of {count} operands"
                )));
            }
        }))
    })
}

/// The value in `marking` of a formula that has no temporal operator. The values of the net's
/// variables may follow the tokens, in two's complement.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_formula_evaluate(
    formula: Option<&placet_formula>,
    net: Option<&placet_net>,
    marking: *const u64,
    len: usize,
    out: Option<&mut MaybeUninit<bool>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        // SAFETY: the caller's array has `len` entries.
        let marking = unsafe { slice(marking, len) }?;
        required(formula)?.0.evaluate(&required(net)?.0, marking)
    })
}

/// Frees the formula.
#[unsafe(no_mangle)]
pub extern "C" fn placet_formula_free(formula: Option<Box<placet_formula>>) {
    drop(formula);
}
