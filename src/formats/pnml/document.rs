//! The walk through a document, down to the elements that describe one node or arc.

use super::TOOL;
use super::colour::{KeptNodes, is_structured};
use super::draft::Draft;
use super::unknown::is_harmless;
use super::values::{flag, tool};
use crate::base::Meter;
use crate::formats::xml::{self, Element, Stream};
use crate::formats::{Reader, Source};
use crate::net::Net;
use crate::{Error, Result};

/// Elements that only affect drawing.
const DRAWING: &[&str] = &["graphics", "arcpath"];
/// Tools whose data on a whole net or page is about drawing, or about people who work on it.
const DRAWING_TOOLS: [&str; 4] = ["WoPeD", "Yasper", "ProM", "org.pnml.tool"];
/// How many of a file's nets a message names.
const NETS_LISTED: usize = 10;

pub(in crate::formats) fn read(source: Source<'_>, options: &Reader, meter: &Meter) -> Result<Net> {
    let mut has_colours = false;
    let read_with = |colours: Option<KeptNodes>, has_colours: &mut bool| {
        xml::read_stream(source, meter, |stream| {
            stream.ignore(DRAWING);
            stream.heed_namespaces(is_own_namespace)?;
            let mut draft = Draft::new(options, meter);
            draft.colours = colours;
            read_root(stream, &mut draft).inspect_err(|_| *has_colours = draft.has_colours)?;
            let is_drawn = draft.has_positions || stream.has_ignored();
            Ok((draft.finish()?, is_drawn))
        })
    };
    let (net, is_drawn) = match read_with(None, &mut has_colours) {
        Err(_) if has_colours => read_with(Some(KeptNodes::default()), &mut has_colours),
        plain => plain,
    }?;
    match is_drawn && options.keeps_placement {
        true => super::graphics::read(net, source, options, meter),
        false => Ok(net),
    }
}

/// PNML has had many namespaces, and TINA writes its delays in MathML.
pub(super) fn is_own_namespace(uri: &str, default_of: Option<&str>) -> bool {
    uri.to_ascii_lowercase().contains("pnml")
        || uri.ends_with("/MathML")
        || matches!(default_of, Some("module" | "net"))
}

/// Finds the one net that is wanted, and reads it into `draft`.
fn read_root(stream: &mut Stream<'_>, draft: &mut Draft<'_>) -> Result<()> {
    let root = stream.element().span();
    let mut choice = Choice::new(draft.options.chosen_net.as_deref());
    let (mut depth, mut follows_other_net) = (0, false);
    loop {
        let element = stream.element();
        match element.name() {
            "pnml" | "module" => depth += 1,
            "net" => {
                follows_other_net = !choice.takes(element)?;
                match follows_other_net {
                    true => stream.skip_element()?,
                    false => read_net(stream, draft)?,
                }
            }
            "constant" | "shared-place" | "feature" => {
                read_whole(stream, draft, Draft::declaration)?
            }
            "finalmarkings" if follows_other_net => stream.skip_element()?,
            "finalmarkings" => read_whole(stream, draft, Draft::final_markings)?,
            "toolspecific" => skip_tool_data(stream, draft)?,
            _ => {
                if depth > 0 {
                    draft.unread(element, "pnml")?;
                }
                stream.skip_element()?;
            }
        }
        while depth > 0 && !stream.next_child()? {
            depth -= 1;
        }
        if depth == 0 {
            return choice.finish().map_err(|error| error.at_offset(root));
        }
    }
}

fn read_net<'a>(stream: &mut Stream<'_>, draft: &mut Draft<'a>) -> Result<()> {
    let net = stream.element();
    draft.builder.name(net.attribute("id").unwrap_or_default());
    draft.net_type = net.attribute("type").map(str::to_owned);
    draft.unread_attributes(net, &["type", "active"])?;
    // An unknown element is searched for nodes, as a page is. It stands for all else that it holds.
    let (mut depth, mut unknown_from) = (1, usize::MAX);
    while depth > 0 {
        if !stream.next_child()? {
            depth -= 1;
            unknown_from = if depth < unknown_from {
                usize::MAX
            } else {
                unknown_from
            };
            continue;
        }
        let (element, in_unknown) = (stream.element(), depth >= unknown_from);
        let has = |attribute| element.attribute(attribute).is_some();
        let read: fn(&mut Draft<'a>, Element<'_>) -> Result<()> = match element.name() {
            "place" if !in_unknown || has("id") => Draft::place,
            "transition" if !in_unknown || has("id") => Draft::transition,
            "arc" | "inputArc" | "outputArc" | "inhibitorArc" if !in_unknown || has("source") => {
                Draft::arc
            }
            "transportArc" => Draft::transport_arc,
            "referencePlace" | "referenceTransition" => Draft::reference,
            "finalmarkings" => Draft::final_markings,
            "declaration" if draft.colours.is_some() => |_, _| Ok(()),
            "name" if depth == 1 => Draft::net_name,
            "token" | "constant" | "feature" | "definition" if !in_unknown => Draft::declaration,
            "toolspecific" if element.attribute("tool") == Some("nupn") => Draft::units,
            "toolspecific" => {
                skip_tool_data(stream, draft)?;
                continue;
            }
            name @ ("net" | "instance") => {
                let message = format!("<{name}> inside a net is a subprocess; flatten it first");
                return Err(element.blame(Error::unsupported(message)));
            }
            name if has("source") && has("target") && !element.is_foreign() => {
                let error = Error::unsupported(format!("<{name}> is an unknown kind of arc"));
                return Err(element.blame(error));
            }
            name if is_harmless(name) => {
                stream.skip_element()?;
                continue;
            }
            name => {
                depth += 1;
                if name == "page" {
                    draft.unread_attributes(element, &[])?;
                } else if !in_unknown {
                    draft.unread(element, "net")?;
                    unknown_from = depth;
                }
                continue;
            }
        };
        read_whole(stream, draft, read)?;
    }
    Ok(())
}

#[inline]
fn read_whole<'a>(
    stream: &mut Stream<'_>,
    draft: &mut Draft<'a>,
    read: fn(&mut Draft<'a>, Element<'_>) -> Result<()>,
) -> Result<()> {
    let element = stream.finish_element()?;
    if let Some(colours) = &mut draft.colours {
        colours.keep(element, draft.meter)?;
    }
    read(draft, element).map_err(|error| {
        draft.has_colours |= element.children().any(is_structured);
        element.blame(error)
    })
}

/// Passes over a tool's data on a whole net or page, which can be large.
fn skip_tool_data(stream: &mut Stream<'_>, draft: &mut Draft<'_>) -> Result<()> {
    let element = stream.element();
    let tool = tool(element).map_err(|error| element.blame(error))?;
    if tool == TOOL {
        return draft.own_net_data(stream.finish_element()?);
    }
    if tool == "StochasticPetriNet" {
        return draft.stochastic_net(stream.finish_element()?);
    }
    if tool == "Tina" {
        return draft.tool_data(stream.finish_element()?, |_, name, _| {
            Ok(matches!(name, "size" | "color"))
        });
    }
    if !DRAWING_TOOLS.contains(&tool) {
        draft
            .builder
            .skipped(&format!("<toolspecific> of the tool `{tool:.80}`"));
    }
    stream.skip_element()
}

/// Picks one of the nets of a file as they go by.
pub(super) struct Choice<'a> {
    wanted: Option<&'a str>,
    seen: usize,
    ids: Vec<String>,
    taken: bool,
    /// The start tag of a second net that qualifies.
    rival: Option<std::ops::Range<usize>>,
}

impl<'a> Choice<'a> {
    pub(super) fn new(wanted: Option<&'a str>) -> Self {
        Self {
            wanted,
            seen: 0,
            ids: Vec::new(),
            taken: false,
            rival: None,
        }
    }

    pub(super) fn takes(&mut self, net: Element<'_>) -> Result<bool> {
        self.seen += 1;
        let id = net.attribute("id");
        if self.ids.len() < NETS_LISTED {
            self.ids
                .push(id.map_or_else(|| self.seen.to_string(), |id| format!("`{id}`")));
        }
        let qualifies = match self.wanted {
            Some(wanted) => id == Some(wanted) || wanted.parse() == Ok(self.seen),
            None => flag(net, "active")? != Some(false),
        };
        if qualifies && self.taken {
            self.rival.get_or_insert(net.span());
        }
        Ok(qualifies && !std::mem::replace(&mut self.taken, true))
    }

    fn finish(self) -> Result<()> {
        let ids = self.ids.join(", ");
        if let Some(rival) = self.rival {
            let message = format!("the file has several nets ({ids}); choose one (`--net ID`)");
            return Err(Error::unsupported(message).at_offset(rival));
        }
        Err(Error::invalid(match self.wanted {
            _ if self.taken => return Ok(()),
            _ if self.seen == 0 => "the XML holds no PNML <net>".to_owned(),
            Some(wanted) => format!("the file has no net `{wanted}`, only {ids}"),
            None => format!("none of the file's nets ({ids}) is active; choose one (`--net ID`)"),
        }))
    }
}
