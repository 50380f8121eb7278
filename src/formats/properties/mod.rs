//! The property files of the Model Checking Contest.

mod elements;
mod formulas;
mod numbers;

use std::path::Path;

use super::Source;
use super::xml::{self, Element};
use crate::base::{Budget, Meter};
use crate::logic::{Ltl, Names, Property, Question, Sum};
use crate::net::Net;
use crate::{Error, Result};
use elements::{expect, only_operand, part, places};
use formulas::{Context, formula};

/// Reads the Model Checking Contest's property XML: reachability, CTL, LTL and bounds.
///
/// A formula such as "on all paths, finally p" is both CTL and LTL, and only LTL heeds fairness. It
/// is read as LTL if the file has a formula that is only LTL, and none that is not LTL.
///
/// A property with an unknown name or operator does not fail the file. It is kept, and every
/// engine answers it with [`Reason::Faulty`](crate::logic::Reason::Faulty).
///
/// ```
/// use placet::{formats::PropertyReader, net::NetBuilder, run::Budget};
///
/// let xml = "<property-set><property><id>stuck</id><formula>
///     <exists-path><finally><deadlock/></finally></exists-path>
/// </formula></property></property-set>";
/// let net = NetBuilder::new().build()?;
/// let properties = PropertyReader::new(&net).read_bytes(xml.as_bytes(), &Budget::new())?;
/// assert_eq!(properties, [placet::logic::Property::deadlock().named("stuck")]);
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct PropertyReader {
    net: Net,
    ltl: bool,
}

impl PropertyReader {
    /// A reader of properties about `net`.
    pub fn new(net: &Net) -> Self {
        Self {
            net: net.clone(),
            ltl: false,
        }
    }

    /// Whether a formula that is both CTL and LTL is always read as LTL.
    pub(crate) fn prefer_ltl(self, ltl: bool) -> Self {
        Self { ltl, ..self }
    }

    /// Reads the file at `path`, which may be gzipped.
    pub fn read_file(&self, path: impl AsRef<Path>, budget: &Budget) -> Result<Vec<Property>> {
        let meter = Meter::new(budget);
        Source::with_file(path.as_ref(), &meter, |source| self.read(source, &meter))
    }

    /// Reads the contents of a file.
    pub fn read_bytes(&self, bytes: &[u8], budget: &Budget) -> Result<Vec<Property>> {
        self.read(Source::Bytes(bytes), &Meter::new(budget))
    }

    fn read(&self, source: Source<'_>, meter: &Meter) -> Result<Vec<Property>> {
        source.expecting(&[super::Content::Properties], || self.parse(source, meter))
    }

    fn parse(&self, source: Source<'_>, meter: &Meter) -> Result<Vec<Property>> {
        let names = Names::new(&self.net);
        xml::read_stream(source, meter, |stream| {
            expect(stream.element(), "property-set")?;
            let (mut properties, mut as_ltl) = (Vec::new(), Vec::new());
            let (mut needs_ltl, mut is_all_ltl) = (false, true);
            while stream.next_child()? {
                expect(stream.element(), "property")?;
                let element = stream.finish_element()?;
                let name = match element.child("id").map(Element::text) {
                    None | Some("") => format!("property {}", properties.len() + 1),
                    Some(id) => id.to_owned(),
                };
                let (branching, linear) =
                    (property(element, &names), ltl_property(element, &names));
                needs_ltl |= branching.is_err() && linear.is_ok();
                is_all_ltl &= branching.is_err() || linear.is_ok();
                let or_faulty = |reading: Result<Property>| {
                    let faulty = |fault: Error| {
                        Property::new("", Question::Faulty(fault.message().to_owned()))
                    };
                    reading.unwrap_or_else(faulty).named(&name)
                };
                let first_choice = |first: &Result<Property>, second: &Result<Property>| {
                    or_faulty(
                        first
                            .clone()
                            .or_else(|fault| second.clone().map_err(|_| fault)),
                    )
                };
                meter.push(&mut properties, first_choice(&branching, &linear))?;
                meter.push(&mut as_ltl, first_choice(&linear, &branching))?;
            }
            Ok(if self.ltl || needs_ltl && is_all_ltl {
                as_ltl
            } else {
                properties
            })
        })
    }
}

fn property(element: Element<'_>, names: &Names) -> Result<Property> {
    let root = part(element, "formula")?;
    Ok(match root.name() {
        "place-bound" => Property::new("", Question::Bound(Sum::of(places(root, names)?))),
        "liveness" => Property::live(),
        "quasi-liveness" => Property::quasi_live(),
        "one-safe" => Property::one_safe(),
        "stable-marking" => Property::stable_place(),
        _ => Property::holds(formula(root, names, Context::Initial)?),
    })
}

fn ltl_property(element: Element<'_>, names: &Names) -> Result<Property> {
    let root = part(element, "formula")?;
    expect(root, "all-paths")?;
    let run = formula(only_operand(root)?, names, Context::Linear)?;
    Ok(Property::ltl(Ltl(run)))
}
