//! Lists of properties, and of their answers.

use std::mem::MaybeUninit;

use crate::check::ModelAnswer;
use crate::ffi::base::boundary::{bad_argument, guard, placet_str, required, slice};
use crate::ffi::base::budget::placet_stop;
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::engines::model_explorer::placet_model_path;
use crate::ffi::logic::formula::placet_formula;
use crate::ffi::net::trace::placet_trace;
use crate::logic::{Answer, Property, Reason, Verdict};
use crate::{PlaceId, Result};

/// A list of named questions about a net.
#[derive(Default)]
pub struct placet_properties(pub(crate) Vec<Property>);

/// Can a marking that enables nothing be reached?
pub const PLACET_PROPERTY_DEADLOCK: u32 = 0;
/// Can every transition fire again, from every reachable marking?
pub const PLACET_PROPERTY_LIVE: u32 = 1;
/// Can every transition fire at least once?
pub const PLACET_PROPERTY_QUASI_LIVE: u32 = 2;
/// Does no place ever hold more than one token?
pub const PLACET_PROPERTY_ONE_SAFE: u32 = 3;
/// Is there a place whose tokens never change?
pub const PLACET_PROPERTY_STABLE_PLACE: u32 = 4;
/// Can the initial marking be reached again, from every reachable marking?
pub const PLACET_PROPERTY_REVERSIBLE: u32 = 5;

fn add(properties: Option<&mut placet_properties>, property: Property) -> Result<()> {
    required(properties)?.0.push(property);
    Ok(())
}

/// An empty list.
#[unsafe(no_mangle)]
pub extern "C" fn placet_properties_new() -> Box<placet_properties> {
    Box::default()
}

/// Asks one of the `PLACET_PROPERTY_*` questions.
#[unsafe(no_mangle)]
pub extern "C" fn placet_properties_add(
    properties: Option<&mut placet_properties>,
    which: u32,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let property = match which {
            PLACET_PROPERTY_DEADLOCK => Property::deadlock(),
            PLACET_PROPERTY_LIVE => Property::live(),
            PLACET_PROPERTY_QUASI_LIVE => Property::quasi_live(),
            PLACET_PROPERTY_ONE_SAFE => Property::one_safe(),
            PLACET_PROPERTY_STABLE_PLACE => Property::stable_place(),
            PLACET_PROPERTY_REVERSIBLE => Property::reversible(),
            _ => return Err(bad_argument(format!("there is no property {which}"))),
        };
        add(properties, property)
    })
}

/// Asks whether `formula` holds in the initial marking.
#[unsafe(no_mangle)]
pub extern "C" fn placet_properties_add_formula(
    properties: Option<&mut placet_properties>,
    name: placet_str,
    formula: Option<&placet_formula>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        add(
            properties,
            Property::holds(required(formula)?.0.clone()).named(name.text()?),
        )
    })
}

/// Asks for the most tokens that `places` ever hold together.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_properties_add_bound(
    properties: Option<&mut placet_properties>,
    name: placet_str,
    places: *const usize,
    count: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller's array has `count` entries.
        let places = unsafe { slice(places, count) }?
            .iter()
            .copied()
            .map(PlaceId::new);
        add(properties, Property::bound(places).named(name.text()?))
    })
}

/// The number of properties.
#[unsafe(no_mangle)]
pub extern "C" fn placet_properties_count(properties: Option<&placet_properties>) -> usize {
    properties.map_or(0, |properties| properties.0.len())
}

/// Lends the name of a property.
#[unsafe(no_mangle)]
pub extern "C" fn placet_properties_name(
    properties: Option<&placet_properties>,
    index: usize,
) -> placet_str {
    placet_str::or_empty(
        properties
            .and_then(|properties| properties.0.get(index))
            .map(Property::name),
    )
}

/// Frees the list.
#[unsafe(no_mangle)]
pub extern "C" fn placet_properties_free(properties: Option<Box<placet_properties>>) {
    drop(properties);
}

/// Whether a property holds.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum placet_verdict {
    /// Neither was shown, for a reason that the result gives.
    PLACET_VERDICT_UNKNOWN = 0,
    /// It holds.
    PLACET_VERDICT_TRUE = 1,
    /// It does not hold.
    PLACET_VERDICT_FALSE = 2,
}

impl From<Option<bool>> for placet_verdict {
    fn from(holds: Option<bool>) -> Self {
        match holds {
            None => Self::PLACET_VERDICT_UNKNOWN,
            Some(true) => Self::PLACET_VERDICT_TRUE,
            Some(false) => Self::PLACET_VERDICT_FALSE,
        }
    }
}

/// What an engine found out about one property.
pub struct placet_answer {
    answer: Answer,
    reason: Option<String>,
    value: Option<String>,
    witness: Option<placet_trace>,
    path: Option<placet_model_path>,
}

impl placet_answer {
    pub(crate) fn new(answer: Answer) -> Self {
        let reason = match answer.verdict() {
            Verdict::Unknown(reason) => Some(reason.to_string()),
            _ => None,
        };
        let (value, witness) = (
            answer.value().map(ToString::to_string),
            answer.witness().map(placet_trace::new),
        );
        Self {
            answer,
            reason,
            value,
            witness,
            path: None,
        }
    }
}

/// One answer for each property that was asked, in the same order.
pub struct placet_answers(Vec<placet_answer>);

impl placet_answers {
    pub(crate) fn new(answers: Vec<Answer>) -> Self {
        Self(answers.into_iter().map(placet_answer::new).collect())
    }

    pub(crate) fn of_model(answers: &[ModelAnswer]) -> Self {
        let with_path = |found: &ModelAnswer| placet_answer {
            path: found.path().cloned().map(placet_model_path),
            ..placet_answer::new(found.answer().clone())
        };
        Self(answers.iter().map(with_path).collect())
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &Answer> {
        self.0.iter().map(|own| &own.answer)
    }
}

/// The number of answers.
#[unsafe(no_mangle)]
pub extern "C" fn placet_answers_count(answers: Option<&placet_answers>) -> usize {
    answers.map_or(0, |answers| answers.0.len())
}

/// Lends one answer, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn placet_answers_get(
    answers: Option<&placet_answers>,
    index: usize,
) -> Option<&placet_answer> {
    answers?.0.get(index)
}

/// Frees the answers.
#[unsafe(no_mangle)]
pub extern "C" fn placet_answers_free(answers: Option<Box<placet_answers>>) {
    drop(answers);
}

/// Whether the property holds. For a bound, whether there is one.
#[unsafe(no_mangle)]
pub extern "C" fn placet_answer_verdict(answer: Option<&placet_answer>) -> placet_verdict {
    answer.and_then(|own| own.answer.verdict().to_bool()).into()
}

/// Lends the reason for an unknown verdict.
#[unsafe(no_mangle)]
pub extern "C" fn placet_answer_reason(answer: Option<&placet_answer>) -> placet_str {
    placet_str::or_empty(answer.and_then(|own| own.reason.as_deref()))
}

/// The limit that left the verdict unknown, if one did.
#[unsafe(no_mangle)]
pub extern "C" fn placet_answer_stop(answer: Option<&placet_answer>) -> placet_stop {
    match answer.map(|own| own.answer.verdict()) {
        Some(&Verdict::Unknown(Reason::Stopped(stop))) => Some(stop).into(),
        _ => None.into(),
    }
}

/// Lends the least bound in decimal, if the property asks for one and there is one.
#[unsafe(no_mangle)]
pub extern "C" fn placet_answer_value(answer: Option<&placet_answer>) -> placet_str {
    placet_str::or_empty(answer.and_then(|own| own.value.as_deref()))
}

/// Lends a few words on what decided the property.
#[unsafe(no_mangle)]
pub extern "C" fn placet_answer_technique(answer: Option<&placet_answer>) -> placet_str {
    placet_str::or_empty(answer.and_then(|own| own.answer.technique()))
}

/// Lends the replayed example or counterexample, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn placet_answer_witness(answer: Option<&placet_answer>) -> Option<&placet_trace> {
    answer?.witness.as_ref()
}

/// Lends the witness with its states, if a `placet_model_checker` found one; or NULL. If the verdict
/// is unknown, it leads to the state in which the model failed.
#[unsafe(no_mangle)]
pub extern "C" fn placet_answer_path(answer: Option<&placet_answer>) -> Option<&placet_model_path> {
    answer?.path.as_ref()
}
