//! The property files of the Model Checking Contest.

use std::path::Path;

use super::Source;
use super::xml::{self, Element};
use crate::base::{Budget, Meter, stack};
use crate::logic::{
    Formula, Linear, Ltl, Modality, Names, Node, Paths, Property, Question, Relation, Sum,
};
use crate::net::Net;
use crate::{Error, PlaceId, Result};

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
    pub fn prefer_ltl(self, ltl: bool) -> Self {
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
            format!(
                "<{name}> has no path quantifier of its own, so the formula is not CTL; LTL has one <all-paths> around it all"
            )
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
        _ => Property::holds(formula(root, names, false)?),
    })
}

fn ltl_property(element: Element<'_>, names: &Names) -> Result<Property> {
    let root = part(element, "formula")?;
    expect(root, "all-paths")?;
    Ok(Property::ltl(Ltl(formula(
        only_operand(root)?,
        names,
        true,
    )?)))
}

fn places(element: Element<'_>, names: &Names) -> Result<Vec<PlaceId>> {
    let place = |child| expect(child, "place").and_then(|()| names.places(child.text()));
    Ok(element
        .children()
        .map(place)
        .collect::<Result<Vec<_>>>()?
        .concat())
}

/// Reads a part of an LTL formula if `linear`, and else CTL.
fn formula(element: Element<'_>, names: &Names, linear: bool) -> Result<Formula> {
    let read = |element| stack::try_deeper(|| formula(element, names, linear));
    let inner = || read(only_operand(element)?);
    let all = || element.children().map(read).collect::<Result<Vec<_>>>();
    let both = || operands(element).and_then(|[first, second]| Ok((read(first)?, read(second)?)));
    Ok(match (element.name(), linear) {
        ("negation", _) => !inner()?,
        ("conjunction", _) => Formula::all(all()?),
        ("disjunction", _) => Formula::any(all()?),
        ("implication", _) => both().map(|(first, second)| !first | second)?,
        ("equivalence", _) => both().map(|(first, second)| first.iff(second))?,
        ("exclusive-disjunction", _) => both().map(|(first, second)| !first.iff(second))?,
        ("invariant", false) => inner()?.ag(),
        ("possibility", false) => inner()?.ef(),
        ("impossibility", false) => !inner()?.ef(),
        ("all-paths", false) => temporal(Paths::All, only_operand(element)?, read)?,
        ("exists-path", false) => temporal(Paths::Some, only_operand(element)?, read)?,
        ("next", true) => Modality::Next.of([inner()?]),
        ("finally", true) => Modality::Finally.of([inner()?]),
        ("globally", true) => Modality::Globally.of([inner()?]),
        ("until", true) => Modality::Until.of([
            read(part(element, "before")?)?,
            read(part(element, "reach")?)?,
        ]),
        _ => atom(element, names)?,
    })
}

fn temporal<'a>(
    paths: Paths,
    element: Element<'a>,
    read: impl Fn(Element<'a>) -> Result<Formula>,
) -> Result<Formula> {
    let inner = || read(only_operand(element)?);
    Ok(Formula::from_node(match element.name() {
        "next" => Node::Next(paths, inner()?),
        "finally" => Node::Finally(paths, inner()?),
        "globally" => Node::Globally(paths, inner()?),
        "until" => Node::Until(
            paths,
            read(part(element, "before")?)?,
            read(part(element, "reach")?)?,
        ),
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
    let read = |element| stack::try_deeper(|| number(element, names));
    let first = read(children.next().ok_or_else(no_operand)?)?;
    children.try_fold(first, |left, right| combine(left, read(right)?))
}
