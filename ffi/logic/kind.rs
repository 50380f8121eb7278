//! Looking inside a property.

use std::mem::MaybeUninit;

use crate::Result;
use crate::ffi::base::boundary::{bad_argument, create, guard, required};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::logic::answer::{
    PLACET_PROPERTY_LIVE, PLACET_PROPERTY_ONE_SAFE, PLACET_PROPERTY_QUASI_LIVE,
    PLACET_PROPERTY_REVERSIBLE, PLACET_PROPERTY_STABLE_PLACE, placet_properties,
};
use crate::ffi::logic::formula::placet_formula;
use crate::ffi::logic::ltl::placet_ltl;
use crate::logic::PropertyKind;

/// Does a formula hold? Deadlock is one too. Only `placet_properties_kind` uses this value.
pub const PLACET_PROPERTY_FORMULA: u32 = 6;
/// How many tokens can some places hold? Only `placet_properties_kind` uses this value.
pub const PLACET_PROPERTY_BOUND: u32 = 7;
/// A property of a file that could not be read. Only `placet_properties_kind` uses this value.
pub const PLACET_PROPERTY_FAULTY: u32 = 8;
/// Does an LTL formula hold? Only `placet_properties_kind` uses this value.
pub const PLACET_PROPERTY_LTL: u32 = 9;

fn kind(properties: Option<&placet_properties>, index: usize) -> Result<PropertyKind<'_>> {
    let property = required(properties)?.0.get(index);
    let missing = || bad_argument(format!("there is no property {index}"));
    Ok(property.ok_or_else(missing)?.kind())
}

/// What a property asks, as a `PLACET_PROPERTY_*` value. Later versions add more.
#[unsafe(no_mangle)]
pub extern "C" fn placet_properties_kind(
    properties: Option<&placet_properties>,
    index: usize,
    out: Option<&mut MaybeUninit<u32>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let value = match kind(properties, index)? {
            PropertyKind::Holds(_) => PLACET_PROPERTY_FORMULA,
            PropertyKind::Ltl(_) => PLACET_PROPERTY_LTL,
            PropertyKind::Bound(_) => PLACET_PROPERTY_BOUND,
            PropertyKind::Live => PLACET_PROPERTY_LIVE,
            PropertyKind::QuasiLive => PLACET_PROPERTY_QUASI_LIVE,
            PropertyKind::OneSafe => PLACET_PROPERTY_ONE_SAFE,
            PropertyKind::StablePlace => PLACET_PROPERTY_STABLE_PLACE,
            PropertyKind::Reversible => PLACET_PROPERTY_REVERSIBLE,
            PropertyKind::Faulty(_) => PLACET_PROPERTY_FAULTY,
        };
        required(out)?.write(value);
        Ok(())
    })
}

/// The formula of a property of the kind `PLACET_PROPERTY_FORMULA`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_properties_formula(
    properties: Option<&placet_properties>,
    index: usize,
    out: Option<&mut MaybeUninit<Box<placet_formula>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || match kind(properties, index)? {
        PropertyKind::Holds(formula) => Ok(placet_formula(formula.clone())),
        _ => Err(bad_argument(format!("property {index} is not a formula"))),
    })
}

/// The formula of a property of the kind `PLACET_PROPERTY_LTL`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_properties_ltl(
    properties: Option<&placet_properties>,
    index: usize,
    out: Option<&mut MaybeUninit<Box<placet_ltl>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || match kind(properties, index)? {
        PropertyKind::Ltl(formula) => Ok(placet_ltl(formula.clone())),
        _ => Err(bad_argument(format!("property {index} is not LTL"))),
    })
}

/// How often a property of the kind `PLACET_PROPERTY_BOUND` counts the tokens of `place`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_properties_bound_weight(
    properties: Option<&placet_properties>,
    index: usize,
    place: usize,
) -> i64 {
    let Ok(PropertyKind::Bound(sum)) = kind(properties, index) else {
        return 0;
    };
    let term = sum.terms().iter().find(|term| term.0.index() == place);
    term.map_or(0, |term| term.1)
}
