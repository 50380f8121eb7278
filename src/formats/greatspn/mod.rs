//! The projects of GreatSPN's editor (`.PNPRO`). Colours are unfolded as the net is read.

mod classes;
mod colours;
mod constants;
mod graphics;
mod page;
mod transitions;

use super::xml::{self, Element};
use super::{Reader, Source};
use crate::base::Meter;
use crate::net::Net;
use crate::{Error, Result};

/// Pages whose net is computed from other pages.
const DERIVED: [&str; 4] = ["multinet", "algebra", "algebra2", "unfolding"];
/// How many of a project's pages a message names.
const PAGES_LISTED: usize = 10;

pub(super) fn read(source: Source<'_>, options: &Reader, meter: &Meter) -> Result<Net> {
    xml::read_document(source, meter, |project| {
        let page = choose(project, options.chosen_net.as_deref());
        let page = page.map_err(|error| project.blame(error))?;
        match page::read(page, options, meter)? {
            net if options.keeps_placement => graphics::read(net, page),
            net => Ok(net),
        }
    })
}

fn choose<'a>(project: Element<'a>, wanted: Option<&str>) -> Result<Element<'a>> {
    let name = |page: Element<'a>| page.attribute("name").unwrap_or_default();
    let nets: Vec<_> = project.children_named("gspn").collect();
    let mut derived = project
        .children()
        .filter(|page| DERIVED.contains(&page.name()));
    let listed = nets.iter().take(PAGES_LISTED);
    let listed = Vec::from_iter(listed.map(|&page| format!("`{}`", name(page)))).join(", ");
    if project.name() != "project" || nets.is_empty() {
        return Err(Error::invalid(
            "the XML holds no <gspn> page of a GreatSPN <project>",
        ));
    }
    let Some(wanted) = wanted else {
        // An unfolding is the same net over again.
        return match (&nets[..], derived.find(|page| page.name() != "unfolding")) {
            (&[only], None) => Ok(only),
            (_, composed) => {
                let besides = composed.map(|page| {
                    format!(
                        ", and composes them in `{}`, which placet does not do",
                        name(page)
                    )
                });
                Err(Error::unsupported(format!(
                    "the project has several nets ({listed}){}; choose one (`--net NAME`)",
                    besides.unwrap_or_default()
                )))
            }
        };
    };
    let by_position = || nets.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
    let chosen = nets
        .iter()
        .find(|&&page| name(page) == wanted)
        .or_else(by_position);
    chosen
        .copied()
        .ok_or_else(|| match derived.find(|&page| name(page) == wanted) {
            Some(page) => page.blame(Error::unsupported(format!(
                "`{wanted}` is a <{}> page, whose net GreatSPN derives from other pages; \
             have it make an editable copy",
                page.name()
            ))),
            None => Error::invalid(format!("the project has no net `{wanted}`, only {listed}")),
        })
}

/// An attribute that says something.
fn given<'a>(element: Element<'a>, name: &str) -> Option<&'a str> {
    let value = element.attribute(name).map(str::trim);
    value.filter(|value| !value.is_empty())
}

/// Says which `attribute` of `element`, such as the `delay` of a transition, has the fault.
fn blame(element: Element<'_>, attribute: &str, error: Error) -> Error {
    if matches!(error.kind(), crate::ErrorKind::Stopped(_)) {
        return error;
    }
    let text = |name| element.attribute(name).unwrap_or_default();
    let owner = match element.name() {
        "arc" => format!("the arc from `{}` to `{}`", text("tail"), text("head")),
        kind => format!("{kind} `{}`", text("name")),
    };
    element.blame(error.within(&format!("{owner}, {attribute} `{:.60}`", text(attribute))))
}
