//! The property files of the Model Checking Contest.

use std::path::Path;

use super::Source;
use super::xml::{self, Element};
use crate::base::{Budget, Meter};
use crate::logic::{Formula, Linear, Names, Node, Paths, Property, Question, Relation, Sum};
use crate::net::Net;
use crate::{Error, PlaceId, Result};

/// Reads the Model Checking Contest's property XML: reachability, CTL and bounds.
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
}

impl PropertyReader {
    /// A reader of properties about `net`.
    pub fn new(net: &Net) -> Self {
        Self { net: net.clone() }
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
            let mut properties = Vec::new();
            while stream.next_child()? {
                expect(stream.element(), "property")?;
                let element = stream.finish_element()?;
                let name = match element.child("id").map(Element::text) {
                    None | Some("") => format!("property {}", properties.len() + 1),
                    Some(id) => id.to_owned(),
                };
                let property = property(element, &names).unwrap_or_else(|fault| {
                    Property::new("", Question::Faulty(fault.message().to_owned()))
                });
                meter.push(&mut properties, property.named(name))?;
            }
            Ok(properties)
        })
    }
}

fn expect(element: Element<'_>, wanted: &str) -> Result<()> {
    if element.name() == wanted {
        return Ok(());
    }
    let message = format!("expected <{wanted}>, found <{}>", element.name());
    Err(element.blame(Error::syntax(message)))
}

fn operands<const N: usize>(element: Element<'_>) -> Result<[Element<'_>; N]> {
    let children: Vec<Element> = element.children().collect();
    children.try_into().map_err(|children: Vec<_>| {
        let (name, found) = (element.name(), children.len());
        Error::syntax(format!("<{name}> has {found} operands, but takes {N}"))
    })
}

fn only_operand(element: Element<'_>) -> Result<Element<'_>> {
    operands(element).map(|[only]| only)
}

fn part<'a>(element: Element<'a>, name: &str) -> Result<Element<'a>> {
    let missing = || Error::syntax(format!("<{}> has no <{name}>", element.name()));
    only_operand(element.child(name).ok_or_else(missing)?)
}

#[cold]
fn unknown(element: Element<'_>) -> Error {
    Error::unsupported(match element.name() {
        name @ ("next" | "finally" | "globally" | "until") => {
            format!("<{name}> has no path quantifier of its own, so the formula is LTL and not CTL")
        }
        name => format!("the operator <{name}> is not known here"),
    })
}

fn property(element: Element<'_>, names: &Names) -> Result<Property> {
    let root = part(element, "formula")?;
    Ok(match root.name() {
        "place-bound" => Property::new("", Question::Bound(Sum::of(places(root, names)?))),
        "liveness" => Property::live(),
        "quasi-liveness" => Property::quasi_live(),
        "one-safe" => Property::one_safe(),
        "stable-marking" => Property::stable_place(),
        _ => Property::holds(formula(root, names)?),
    })
}

fn places(element: Element<'_>, names: &Names) -> Result<Vec<PlaceId>> {
    let place = |child| expect(child, "place").and_then(|()| names.place(child.text()));
    element.children().map(place).collect()
}

fn formula(element: Element<'_>, names: &Names) -> Result<Formula> {
    let inner = || formula(only_operand(element)?, names);
    Ok(match element.name() {
        "negation" => !inner()?,
        "invariant" => inner()?.ag(),
        "possibility" => inner()?.ef(),
        "impossibility" => !inner()?.ef(),
        "conjunction" => Formula::all(formulas(element, names)?),
        "disjunction" => Formula::any(formulas(element, names)?),
        "implication" | "equivalence" | "exclusive-disjunction" => binary(element, names)?,
        "all-paths" => temporal(Paths::All, only_operand(element)?, names)?,
        "exists-path" => temporal(Paths::Some, only_operand(element)?, names)?,
        _ => atom(element, names)?,
    })
}

fn formulas(element: Element<'_>, names: &Names) -> Result<Vec<Formula>> {
    let mut all = Vec::new();
    for child in element.children() {
        all.push(formula(child, names)?);
    }
    Ok(all)
}

fn binary(element: Element<'_>, names: &Names) -> Result<Formula> {
    let [first, second] = operands(element)?;
    let (first, second) = (formula(first, names)?, formula(second, names)?);
    Ok(match element.name() {
        "implication" => !first | second,
        "equivalence" => first.iff(second),
        _ => !first.iff(second),
    })
}

fn temporal(paths: Paths, element: Element<'_>, names: &Names) -> Result<Formula> {
    let inner = || formula(only_operand(element)?, names);
    Ok(Formula::from_node(match element.name() {
        "next" => Node::Next(paths, inner()?),
        "finally" => Node::Finally(paths, inner()?),
        "globally" => Node::Globally(paths, inner()?),
        "until" => {
            let before = formula(part(element, "before")?, names)?;
            Node::Until(paths, before, formula(part(element, "reach")?, names)?)
        }
        other => {
            let message = format!("<{other}> follows a path quantifier, so the formula is not CTL");
            return Err(Error::unsupported(message));
        }
    }))
}

#[inline(never)]
fn atom(element: Element<'_>, names: &Names) -> Result<Formula> {
    let relation = match element.name() {
        name @ ("true" | "false") => return Ok(Formula::constant(name == "true")),
        "deadlock" => return Ok(Formula::deadlock()),
        "is-fireable" => {
            let mut transitions = Vec::new();
            for child in element.children() {
                expect(child, "transition")?;
                transitions.extend(names.transitions(child.text())?);
            }
            return Ok(Formula::enabled(transitions));
        }
        "integer-lt" => Relation::Less,
        "integer-le" => Relation::AtMost,
        "integer-eq" => Relation::Equal,
        "integer-ne" => Relation::Unequal,
        "integer-ge" => Relation::AtLeast,
        "integer-gt" => Relation::Greater,
        _ => return Err(unknown(element)),
    };
    let [left, right] = operands(element)?;
    number(left, names)?.compare(relation, number(right, names)?)
}

fn number(element: Element<'_>, names: &Names) -> Result<Linear> {
    let combine: fn(Linear, Linear) -> Result<Linear> = match element.name() {
        "integer-constant" => return Linear::number(element.text()),
        "tokens-count" => return Ok(Linear::tokens(&places(element, names)?)),
        "integer-sum" => Linear::plus,
        "integer-difference" => Linear::minus,
        "integer-product" => Linear::times,
        _ => return Err(unknown(element)),
    };
    let mut children = element.children();
    let no_operand = || Error::syntax(format!("<{}> has no operand", element.name()));
    let first = number(children.next().ok_or_else(no_operand)?, names)?;
    children.try_fold(first, |left, right| combine(left, number(right, names)?))
}
