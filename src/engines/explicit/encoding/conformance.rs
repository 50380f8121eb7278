//! A test of a host's own encoding.

use std::ops::ControlFlow;

use super::Encoding;
use crate::base::{Budget, Meter, Stop};
use crate::engines::explicit::Explorer;
use crate::logic::Outcome;
use crate::net::Net;
use crate::{Error, ErrorKind, Result};

const SAMPLE: u64 = 100_000;

/// Tests an encoding on the first 100,000 reachable markings of `net`.
///
/// Each must be refused with a place of the net, or get the same code twice and decode to itself.
/// The error says which rule broke, and holds the trace to the marking.
///
/// ```
/// use placet::explore::{Scheme, check_encoding};
/// use placet::{formats::Reader, run::Budget};
///
/// let budget = Budget::new();
/// let net = Reader::new().read_file("examples/nets/philosophers.pn", &budget)?;
/// check_encoding(&Scheme::Byte.encoding(&net, &budget)?, &net, &budget)?;
/// # Ok::<(), placet::Error>(())
/// ```
pub fn check_encoding(encoding: &dyn Encoding, net: &Net, budget: &Budget) -> Result<()> {
    let meter = Meter::new(budget);
    let sample = meter
        .remaining()
        .state_limit(SAMPLE.min(meter.state_limit()));
    let (size, mut fault) = (encoding.size(), None);
    let mut codes = [meter.filled(size, 0)?, meter.filled(size, 0)?];
    let summary = Explorer::new(net)
        .assume_bounded(true)
        .visit(&sample, |state| {
            fault = find_fault(encoding, state.marking(), &mut codes).map(|why| {
                Error::new(ErrorKind::Callback, why).with_trace(state.trace().steps().to_vec())
            });
            if fault.is_some() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
    match (fault, summary.outcome) {
        (Some(fault), _) => Err(fault),
        (None, Outcome::Stopped(stop)) if stop != Stop::States => Err(stop.into()),
        _ => Ok(()),
    }
}

fn find_fault(
    encoding: &dyn Encoding,
    marking: &[u64],
    codes: &mut [Vec<u8>; 2],
) -> Option<&'static str> {
    if encoding.size() != codes[0].len() {
        return Some("the encoding's size changes");
    }
    let [first, second] = codes.each_mut().map(|code| {
        code.fill(0);
        encoding.encode(marking, code).map(|()| &*code)
    });
    if first != second {
        return Some("the encoding gives one marking two codes");
    }
    match first {
        Err(place) => (place.index() >= marking.len())
            .then_some("the encoding blames a place that the net lacks"),
        Ok(code) => {
            // Starting from wrong values shows a place that `decode` does not write.
            let mut decoded: Vec<u64> = marking.iter().map(|tokens| !tokens).collect();
            encoding.decode(code, &mut decoded);
            (decoded != marking).then_some("a marking's code decodes to another marking")
        }
    }
}
