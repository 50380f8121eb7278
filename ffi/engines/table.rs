//! The table of engines.

use std::mem::MaybeUninit;

use crate::Result;
use crate::check::Engine;
use crate::ffi::base::boundary::{bad_argument, placet_str};
use crate::ffi::base::budget::placet_budget;
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::logic::answer::{placet_answers, placet_properties};
use crate::ffi::net::placet_net;

pub(crate) fn engine_named(name: placet_str) -> Result<Engine> {
    let name = name.text()?;
    Engine::named(name).ok_or_else(|| bad_argument(format!("there is no engine `{name}`")))
}

/// The number of engines. Later versions add more, and may change their order.
#[unsafe(no_mangle)]
pub extern "C" fn placet_engine_count() -> usize {
    Engine::all().len()
}

/// Lends the name of an engine, such as `explicit`. Names stay the same in later versions.
#[unsafe(no_mangle)]
pub extern "C" fn placet_engine_name(index: usize) -> placet_str {
    placet_str::or_empty(Engine::all().nth(index).map(Engine::name))
}

/// Lends one line on how an engine works.
#[unsafe(no_mangle)]
pub extern "C" fn placet_engine_summary(index: usize) -> placet_str {
    placet_str::or_empty(Engine::all().nth(index).map(Engine::summary))
}

/// Answers each property with the engine of this name alone, on the net as it is.
#[unsafe(no_mangle)]
pub extern "C" fn placet_engine_check(
    name: placet_str,
    net: Option<&placet_net>,
    properties: Option<&placet_properties>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    super::check_with(
        net,
        properties,
        budget,
        out,
        error,
        |net, properties, budget| Ok(engine_named(name)?.check(net, properties, budget)),
    )
}

#[cfg(all(test, feature = "self-test"))]
mod tests {
    use super::*;
    use crate::ffi::logic::answer::{placet_answer_technique, placet_answers_get};
    use crate::logic::Property;
    use crate::net::NetBuilder;

    #[test]
    fn c_reaches_an_engine_through_its_row() {
        let mut builder = NetBuilder::new();
        let (place, source) = (builder.place("p", 0), builder.transition("t"));
        builder.output(source, place, 1);
        let net = placet_net(builder.build().unwrap());
        let properties = placet_properties(vec![Property::reversible()]);
        let (toy, mut out) = (
            placet_engine_name(placet_engine_count() - 1),
            MaybeUninit::uninit(),
        );
        let status = placet_engine_check(
            toy,
            Some(&net),
            Some(&properties),
            None,
            Some(&mut out),
            None,
        );
        assert_eq!(status as i32, 0);
        // SAFETY: a call that succeeds has written its output.
        let answers = unsafe { out.assume_init() };
        assert_eq!(
            placet_answer_technique(placet_answers_get(Some(&answers), 0))
                .text()
                .unwrap(),
            "toy"
        );
    }
}
