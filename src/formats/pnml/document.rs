//! The walk through a document, down to the elements that describe one node or arc.

use super::draft::Draft;
use crate::base::Meter;
use crate::formats::xml::{self, Element, Stream};
use crate::formats::{Reader, Source};
use crate::net::Net;
use crate::{Error, Result};

/// Elements that only affect drawing.
const DRAWING: &[&str] = &["graphics", "arcpath"];
/// How many of a file's nets a message names.
const NETS_LISTED: usize = 10;

pub(in crate::formats) fn read(source: Source<'_>, options: &Reader, meter: &Meter) -> Result<Net> {
    xml::read_stream(source, meter, |stream| {
        stream.ignore(DRAWING);
        let mut draft = Draft::new(options, meter);
        read_root(stream, &mut draft)?;
        draft.finish()
    })
}

/// Finds the one net that is wanted, and reads it into `draft`.
fn read_root(stream: &mut Stream<'_>, draft: &mut Draft<'_>) -> Result<()> {
    let root = stream.element().span();
    let mut choice = Choice::new(draft.options.chosen_net.as_deref());
    let mut depth = 0;
    loop {
        match stream.element().name() {
            "pnml" | "module" => depth += 1,
            "net" if choice.takes(stream.element())? => read_net(stream, draft)?,
            "constant" | "shared-place" => draft.declaration(stream.finish_element()?)?,
            _ => stream.skip_element()?,
        }
        while depth > 0 && !stream.next_child()? {
            depth -= 1;
        }
        if depth == 0 {
            return choice.finish().map_err(|error| error.at_offset(root));
        }
    }
}

fn read_net(stream: &mut Stream<'_>, draft: &mut Draft<'_>) -> Result<()> {
    let net = stream.element();
    draft.builder.name(net.attribute("id").unwrap_or_default());
    draft.has_net_type = net.attribute("type").is_some();
    let mut depth = 1;
    while depth > 0 {
        if !stream.next_child()? {
            depth -= 1;
            continue;
        }
        let read = match stream.element().name() {
            "page" => {
                depth += 1;
                continue;
            }
            "place" => Draft::place,
            "transition" => Draft::transition,
            "arc" | "inputArc" | "outputArc" | "inhibitorArc" => Draft::arc,
            "transportArc" => Draft::transport_arc,
            "referencePlace" | "referenceTransition" => Draft::reference,
            "name" if depth == 1 => Draft::net_name,
            "token" | "constant" => Draft::declaration,
            "finalmarkings" => Draft::final_markings,
            "toolspecific" if stream.element().attribute("tool") == Some("nupn") => Draft::units,
            name @ ("net" | "instance") => {
                let message = format!("<{name}> inside a net is a subprocess; flatten it first");
                return Err(stream.element().blame(Error::unsupported(message)));
            }
            name if ["source", "target"]
                .iter()
                .all(|end| stream.element().attribute(end).is_some()) =>
            {
                let error = Error::unsupported(format!("<{name}> is an unknown kind of arc"));
                return Err(stream.element().blame(error));
            }
            _ => {
                stream.skip_element()?;
                continue;
            }
        };
        let element = stream.finish_element()?;
        read(draft, element).map_err(|error| element.blame(error))?;
    }
    Ok(())
}

/// Picks one of the nets of a file as they go by.
struct Choice<'a> {
    wanted: Option<&'a str>,
    seen: usize,
    ids: Vec<String>,
    taken: bool,
    /// The start tag of a second net that qualifies.
    rival: Option<std::ops::Range<usize>>,
}

impl<'a> Choice<'a> {
    fn new(wanted: Option<&'a str>) -> Self {
        Self {
            wanted,
            seen: 0,
            ids: Vec::new(),
            taken: false,
            rival: None,
        }
    }

    fn takes(&mut self, net: Element<'_>) -> Result<bool> {
        self.seen += 1;
        let id = net.attribute("id");
        if self.ids.len() < NETS_LISTED {
            self.ids
                .push(id.map_or_else(|| self.seen.to_string(), |id| format!("`{id}`")));
        }
        let qualifies = match self.wanted {
            Some(wanted) => id == Some(wanted) || wanted.parse() == Ok(self.seen),
            None => super::values::flag(net, "active")? != Some(false),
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
