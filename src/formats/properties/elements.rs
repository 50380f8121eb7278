//! Taking the elements of a property apart.

use crate::formats::xml::Element;
use crate::logic::Names;
use crate::{Error, PlaceId, Result};

pub(super) fn expect(element: Element<'_>, wanted: &str) -> Result<()> {
    if element.name() == wanted {
        return Ok(());
    }
    let message = format!("expected <{wanted}>, found <{}>", element.name());
    Err(element.blame(Error::syntax(message)))
}

/// The children of an operator, but for its `options`.
pub(super) fn operands<'a, const N: usize>(
    element: Element<'a>,
    options: &[&str],
) -> Result<[Element<'a>; N]> {
    let is_operand = |child: &Element| !options.contains(&child.name());
    let children: Vec<Element> = element.children().filter(is_operand).collect();
    children.try_into().map_err(|children: Vec<_>| {
        let (name, found) = (element.name(), children.len());
        Error::syntax(format!("<{name}> has {found} operands, but takes {N}"))
    })
}

pub(super) fn only_operand(element: Element<'_>) -> Result<Element<'_>> {
    operands(element, &[]).map(|[only]| only)
}

pub(super) fn part<'a>(element: Element<'a>, name: &str) -> Result<Element<'a>> {
    let missing = || Error::syntax(format!("<{}> has no <{name}>", element.name()));
    only_operand(element.child(name).ok_or_else(missing)?)
}

pub(super) fn no_operand(element: Element<'_>) -> Error {
    Error::syntax(format!("<{}> has no operand", element.name()))
}

/// The value of the child that is called `name`, if there is one.
pub(super) fn option<T>(
    element: Element<'_>,
    name: &str,
    read: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>> {
    let value = |text| {
        read(text).ok_or_else(|| Error::unsupported(format!("<{name}> cannot be `{text:.60}`")))
    };
    element
        .child(name)
        .map(Element::text)
        .map(value)
        .transpose()
}

#[cold]
pub(super) fn unknown(element: Element<'_>) -> Error {
    Error::unsupported(match element.name() {
        name @ ("next" | "finally" | "globally" | "until") => {
            format!(
                "<{name}> has no path quantifier of its own, so the formula is not CTL; LTL has one <all-paths> around it all"
            )
        }
        name => format!("the operator <{name}> is not known here"),
    })
}

pub(super) fn places(element: Element<'_>, names: &Names) -> Result<Vec<PlaceId>> {
    let place = |child| expect(child, "place").and_then(|()| names.places(child.text()));
    let groups: Vec<_> = element.children().map(place).collect::<Result<_>>()?;
    Ok(groups.concat())
}
