//! LTL formulas and their automata.

use std::mem::MaybeUninit;

use crate::ffi::base::boundary::{
    bad_argument, create, guard, placet_str, placet_text, required, slice,
};
use crate::ffi::base::budget::placet_budget;
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::logic::answer::placet_properties;
use crate::ffi::logic::formula::placet_formula;
use crate::ffi::net::placet_net;
use crate::logic::{Automaton, Ltl, LtlView, Property};
use crate::{Result, TransitionId};

/// An LTL formula. Combining formulas leaves them yours to free.
pub struct placet_ltl(pub(crate) Ltl);

/// A predicate on the current marking. Only `placet_ltl_operator` uses this value.
pub const PLACET_LTL_PREDICATE: u32 = 0;
/// The next step is one of some transitions. Only `placet_ltl_operator` uses this value.
pub const PLACET_LTL_FIRES: u32 = 1;
/// Negation; one operand.
pub const PLACET_LTL_NOT: u32 = 2;
/// Conjunction; any number of operands.
pub const PLACET_LTL_AND: u32 = 3;
/// Disjunction; any number of operands.
pub const PLACET_LTL_OR: u32 = 4;
/// `X`: after one step; one operand.
pub const PLACET_LTL_NEXT: u32 = 5;
/// `F`: now or later; one operand.
pub const PLACET_LTL_FINALLY: u32 = 6;
/// `G`: now and always; one operand.
pub const PLACET_LTL_GLOBALLY: u32 = 7;
/// `U`: the second operand comes to hold, and the first holds until then.
pub const PLACET_LTL_UNTIL: u32 = 8;
/// `R`: the second operand holds up to and including the first moment at which the first does.
pub const PLACET_LTL_RELEASE: u32 = 9;
/// `W`: the first operand holds until the second does, or for ever.
pub const PLACET_LTL_WEAK_UNTIL: u32 = 10;

/// Reads an LTL formula about `net`, such as `G (request -> F fires(grant))`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_ltl_parse(
    text: placet_str,
    net: Option<&placet_net>,
    out: Option<&mut MaybeUninit<Box<placet_ltl>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ltl::parse(text.text()?, &required(net)?.0).map(placet_ltl)
    })
}

/// The formula that `predicate` holds in the current marking. Engines refuse CTL here.
#[unsafe(no_mangle)]
pub extern "C" fn placet_ltl_from_predicate(
    predicate: Option<&placet_formula>,
    out: Option<&mut MaybeUninit<Box<placet_ltl>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_ltl(required(predicate)?.0.clone().into()))
    })
}

/// The formula that the next step is a firing of one of `transitions`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_ltl_fires(
    transitions: *const usize,
    count: usize,
    out: Option<&mut MaybeUninit<Box<placet_ltl>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        // SAFETY: the caller's array has `count` entries.
        let transitions = unsafe { slice(transitions, count) }?.iter().copied();
        Ok(placet_ltl(Ltl::fires(transitions.map(TransitionId::new))))
    })
}

/// Applies `op`, one of `PLACET_LTL_*`, to `count` operands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_ltl_apply(
    op: u32,
    operands: *const Option<&placet_ltl>,
    count: usize,
    out: Option<&mut MaybeUninit<Box<placet_ltl>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        // SAFETY: the caller's array has `count` entries.
        let given = unsafe { slice(operands, count) }?.iter();
        let operands: Vec<Ltl> = given
            .map(|&operand| Ok(required(operand)?.0.clone()))
            .collect::<Result<_>>()?;
        let operand = |index: usize| operands[index].clone();
        Ok(placet_ltl(match (op, count) {
            (PLACET_LTL_NOT, 1) => !operand(0),
            (PLACET_LTL_AND, _) => Ltl::all(operands),
            (PLACET_LTL_OR, _) => Ltl::any(operands),
            (PLACET_LTL_NEXT, 1) => operand(0).next(),
            (PLACET_LTL_FINALLY, 1) => operand(0).finally(),
            (PLACET_LTL_GLOBALLY, 1) => operand(0).globally(),
            (PLACET_LTL_UNTIL, 2) => operand(0).until(operand(1)),
            (PLACET_LTL_RELEASE, 2) => operand(0).release(operand(1)),
            (PLACET_LTL_WEAK_UNTIL, 2) => operand(0).weak_until(operand(1)),
            _ => {
                return Err(bad_argument(format!(
                    "there is no LTL operator {op} of {count} operands"
                )));
            }
        }))
    })
}

fn outermost(ltl: &placet_ltl) -> (u32, Vec<Ltl>) {
    match ltl.0.view() {
        LtlView::Predicate(_) => (PLACET_LTL_PREDICATE, Vec::new()),
        LtlView::Fires(_) => (PLACET_LTL_FIRES, Vec::new()),
        LtlView::Not(inner) => (PLACET_LTL_NOT, vec![inner]),
        LtlView::All(parts) => (PLACET_LTL_AND, parts),
        LtlView::Any(parts) => (PLACET_LTL_OR, parts),
        LtlView::Next(inner) => (PLACET_LTL_NEXT, vec![inner]),
        LtlView::Finally(inner) => (PLACET_LTL_FINALLY, vec![inner]),
        LtlView::Globally(inner) => (PLACET_LTL_GLOBALLY, vec![inner]),
        LtlView::Until(first, second) => (PLACET_LTL_UNTIL, vec![first, second]),
        LtlView::Release(first, second) => (PLACET_LTL_RELEASE, vec![first, second]),
        LtlView::WeakUntil(first, second) => (PLACET_LTL_WEAK_UNTIL, vec![first, second]),
    }
}

/// The outermost operator, as one of `PLACET_LTL_*`. Later versions may add more.
#[unsafe(no_mangle)]
pub extern "C" fn placet_ltl_operator(ltl: Option<&placet_ltl>) -> u32 {
    ltl.map_or(PLACET_LTL_PREDICATE, |ltl| outermost(ltl).0)
}

/// The number of operands of the outermost operator.
#[unsafe(no_mangle)]
pub extern "C" fn placet_ltl_operand_count(ltl: Option<&placet_ltl>) -> usize {
    ltl.map_or(0, |ltl| outermost(ltl).1.len())
}

/// One operand of the outermost operator.
#[unsafe(no_mangle)]
pub extern "C" fn placet_ltl_operand(
    ltl: Option<&placet_ltl>,
    index: usize,
    out: Option<&mut MaybeUninit<Box<placet_ltl>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let operand = outermost(required(ltl)?).1.into_iter().nth(index);
        operand
            .map(placet_ltl)
            .ok_or_else(|| bad_argument(format!("there is no operand {index}")))
    })
}

/// The predicate of a formula whose operator is `PLACET_LTL_PREDICATE`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_ltl_predicate(
    ltl: Option<&placet_ltl>,
    out: Option<&mut MaybeUninit<Box<placet_formula>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || match required(ltl)?.0.view() {
        LtlView::Predicate(predicate) => Ok(placet_formula(predicate)),
        _ => Err(bad_argument("the formula is not a predicate")),
    })
}

/// Whether the formula's operator is `PLACET_LTL_FIRES`, and `transition` is one that it names.
#[unsafe(no_mangle)]
pub extern "C" fn placet_ltl_names_transition(ltl: Option<&placet_ltl>, transition: usize) -> bool {
    let view = ltl.map(|ltl| ltl.0.view());
    matches!(view, Some(LtlView::Fires(named)) if named.contains(&TransitionId::new(transition)))
}

/// The formula as text that `placet_ltl_parse` reads back.
#[unsafe(no_mangle)]
pub extern "C" fn placet_ltl_text(
    ltl: Option<&placet_ltl>,
    net: Option<&placet_net>,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_text(
            required(ltl)?.0.display(&required(net)?.0).to_string(),
        ))
    })
}

/// An automaton for the runs that satisfy the formula, in the Hanoi Omega-Automata format.
#[unsafe(no_mangle)]
pub extern "C" fn placet_ltl_automaton(
    ltl: Option<&placet_ltl>,
    net: Option<&placet_net>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let (net, budget) = (&required(net)?.0, placet_budget::or_unlimited(budget));
        let automaton = Automaton::new(&required(ltl)?.0, net, &budget)?;
        Ok(placet_text(automaton.hoa(net).to_string()))
    })
}

/// Frees the formula.
#[unsafe(no_mangle)]
pub extern "C" fn placet_ltl_free(ltl: Option<Box<placet_ltl>>) {
    drop(ltl);
}

/// Asks whether every run that is fair to the net's transitions satisfies `ltl`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_properties_add_ltl(
    properties: Option<&mut placet_properties>,
    name: placet_str,
    ltl: Option<&placet_ltl>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let property = Property::ltl(required(ltl)?.0.clone()).named(name.text()?);
        required(properties)?.0.push(property);
        Ok(())
    })
}
