//! Formulas and properties as text.

use std::mem::MaybeUninit;

use crate::ffi::base::boundary::{create, guard, placet_str, placet_text, required};
use crate::ffi::base::budget::placet_budget;
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::logic::answer::placet_properties;
use crate::ffi::logic::formula::placet_formula;
use crate::ffi::net::placet_net;
use crate::formats::PropertyReader;
use crate::logic::Formula;

/// Reads a predicate or a CTL formula about `net`, such as `AG (request -> AF grant)`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_formula_parse(
    text: placet_str,
    net: Option<&placet_net>,
    out: Option<&mut MaybeUninit<Box<placet_formula>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Formula::parse(text.text()?, &required(net)?.0).map(placet_formula)
    })
}

/// The formula as text that `placet_formula_parse` reads back.
#[unsafe(no_mangle)]
pub extern "C" fn placet_formula_text(
    formula: Option<&placet_formula>,
    net: Option<&placet_net>,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_text(
            required(formula)?.0.display(&required(net)?.0).to_string(),
        ))
    })
}

/// Adds the properties about `net` in an XML file of the Model Checking Contest. One with an
/// unknown name or operator is added too, and is answered as unknown with the reason.
#[unsafe(no_mangle)]
pub extern "C" fn placet_properties_add_file(
    properties: Option<&mut placet_properties>,
    path: placet_str,
    net: Option<&placet_net>,
    budget: Option<&placet_budget>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let (reader, budget) = (
            PropertyReader::new(&required(net)?.0),
            placet_budget::or_unlimited(budget),
        );
        required(properties)?
            .0
            .extend(reader.read_file(path.text()?, &budget)?);
        Ok(())
    })
}
