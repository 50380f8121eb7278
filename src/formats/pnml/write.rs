//! Standard place/transition PNML, with the extensions that other tools read.

use std::fmt::{self, Write as _};
use std::io::Write;

use super::transitions::INVISIBLE;
use super::{TOOL, TOOL_VERSIONS, graphics, own};
use crate::base::Meter;
use crate::formats::loops::{Loop, loops, weight};
use crate::formats::names::{has_node, renamed, renamings};
use crate::formats::writer::Abilities;
use crate::net::{ArcKind, Fairness, MAX_TOKENS, Net, Spot};
use crate::{PlaceId, Result, TransitionId};

const GRAMMAR: &str = "http://www.pnml.org/version-2009/grammar";

pub(in crate::formats) const ABILITIES: Abilities = Abilities {
    one_namespace: true,
    in_name: in_xml,
    in_label: in_xml,
    is_reserved: str::is_empty,
    ..Abilities::ALL
};

pub(super) fn in_xml(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}

/// An id must be an XML name without a colon. Other names get one, and are written beside it.
const IDS: Abilities = Abilities {
    in_name: |character| starts_id(character) || matches!(character, '0'..='9' | '-' | '.'),
    is_reserved: |name| !name.starts_with(starts_id),
    ..Abilities::ALL
};

fn starts_id(character: char) -> bool {
    let in_xml_name = matches!(character, 'A'..='z' | '\u{c0}'..='\u{2ff}' | '\u{370}'..='\u{1fff}' | '\u{3001}'..='\u{d7ff}');
    character == '_' || in_xml_name && character.is_alphabetic()
}

pub(in crate::formats) fn write(original: &Net, out: &mut dyn Write, meter: &Meter) -> Result<()> {
    own::check_writable(original)?;
    let net = &renamed(original, &renamings(original, &IDS, meter)?)?;
    let mut document = Document {
        net,
        original,
        out,
        ids: 0,
    };
    document.open()?;
    for (place, &tokens) in net.places().zip(net.initial_marking()) {
        document.place(place, tokens)?;
    }
    for transition in net.transitions() {
        document.transition(transition)?;
    }
    for transition in net.transitions() {
        document.arcs(transition)?;
    }
    document.units()?;
    document.declarations()?;
    writeln!(document.out, "    </page>")?;
    document.final_markings()?;
    Ok(writeln!(document.out, "  </net>\n</pnml>")?)
}

struct Document<'a> {
    /// The net with its ids as names.
    net: &'a Net,
    original: &'a Net,
    out: &'a mut dyn Write,
    /// The number of ids made so far.
    ids: usize,
}

impl Document<'_> {
    fn new_id(&mut self, kind: &str) -> String {
        loop {
            self.ids += 1;
            let id = format!("{kind}{}", self.ids);
            if !has_node(self.net, &id) {
                return id;
            }
        }
    }

    fn open(&mut self) -> Result<()> {
        let (net, page) = (self.new_id("net"), self.new_id("page"));
        writeln!(self.out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(self.out, r#"<pnml xmlns="{GRAMMAR}/pnml">"#)?;
        writeln!(self.out, r#"  <net id="{net}" type="{GRAMMAR}/ptnet">"#)?;
        writeln!(self.out, "    {}", label("name", Escaped(self.net.name())))?;
        Ok(writeln!(self.out, r#"    <page id="{page}">"#)?)
    }

    /// Writes an element of the page, with each of its `children` on a line.
    fn element(
        &mut self,
        name: &str,
        attributes: fmt::Arguments<'_>,
        children: &[Option<String>],
    ) -> Result<()> {
        if children.iter().all(Option::is_none) {
            return Ok(writeln!(self.out, "      <{name} {attributes}/>")?);
        }
        writeln!(self.out, "      <{name} {attributes}>")?;
        for child in children.iter().flatten() {
            writeln!(self.out, "        {child}")?;
        }
        Ok(writeln!(self.out, "      </{name}>")?)
    }

    fn graphics(&self, spot: Option<Spot>) -> Option<String> {
        Some(graphics::of_node(spot?, self.net.placement()?.node_size()))
    }

    fn place(&mut self, place: PlaceId, tokens: u64) -> Result<()> {
        let net = self.net;
        let spot = net.placement().and_then(|drawn| drawn.place(place));
        let [name, original_id] = naming(
            net.place_name(place),
            self.original.place_name(place),
            net.place_label(place),
            spot,
        );
        let children = [
            name,
            self.graphics(spot),
            original_id,
            (tokens > 0).then(|| label("initialMarking", tokens)),
            net.capacity(place)
                .map(|capacity| match capacity.min(MAX_TOKENS) {
                    // To other tools 0 means unlimited.
                    0 => own_data("<capacity>0</capacity>"),
                    capacity => format!("<capacity><value>{capacity}</value></capacity>"),
                }),
        ];
        self.element(
            "place",
            format_args!(r#"id="{}""#, Escaped(net.place_name(place))),
            &children,
        )
    }

    fn transition(&mut self, transition: TransitionId) -> Result<()> {
        let net = self.net;
        let spot = (net.placement()).and_then(|drawn| drawn.transition(transition));
        let [name, original_id] = naming(
            net.transition_name(transition),
            self.original.transition_name(transition),
            net.transition_label(transition),
            spot,
        );
        let children = [
            name,
            self.graphics(spot),
            original_id,
            net.is_silent(transition).then(|| {
                format!(r#"<toolspecific tool="ProM" version="6.4" activity="{INVISIBLE}"/>"#)
            }),
            match net.fairness(transition) {
                Fairness::None => None,
                fairness => Some(own_data_of(
                    TOOL_VERSIONS[1],
                    format_args!("<fairness>{fairness}</fairness>"),
                )),
            },
            Some(own::of_transition(net, transition))
                .filter(|data| !data.is_empty())
                .map(|data| own_data_of(TOOL_VERSIONS[2], data)),
        ];
        self.element(
            "transition",
            format_args!(r#"id="{}""#, Escaped(net.transition_name(transition))),
            &children,
        )
    }

    fn arcs(&mut self, transition: TransitionId) -> Result<()> {
        let net = self.net;
        let weight = |kind, place| weight(net, transition, kind, place);
        for kind in [
            ArcKind::Input,
            ArcKind::Output,
            ArcKind::Inhibitor,
            ArcKind::Reset,
        ] {
            for arc in net.arcs(transition, kind) {
                let kind_name = match kind {
                    ArcKind::Inhibitor => Some("inhibitor"),
                    ArcKind::Reset => Some("reset"),
                    _ if weight(ArcKind::Read, arc.place) > 0 => continue,
                    _ => None,
                };
                // The first spelling is for PIPE, GreatSPN and TINA, the second for ProM and pm4py.
                let extra = kind_name
                    .map(|name| format!(r#"<type value="{name}"/>{}"#, label("arctype", name)));
                self.arc(kind, arc.place, transition, arc.weight, extra)?;
            }
        }
        // A tool that knows no read arcs still finds the right state space in these loops.
        for Loop {
            place,
            input,
            output,
        } in loops(net, transition)
        {
            let [read, consumed, produced] =
                [ArcKind::Read, ArcKind::Input, ArcKind::Output].map(|kind| weight(kind, place));
            let exact = own_data(format_args!(
                "<read>{read}</read><weight>{consumed}</weight>"
            ));
            self.arc(ArcKind::Input, place, transition, input, Some(exact))?;
            if output > 0 {
                let exact = own_data(format_args!("<weight>{produced}</weight>"));
                self.arc(
                    ArcKind::Output,
                    place,
                    transition,
                    output.min(MAX_TOKENS),
                    Some(exact),
                )?;
            }
        }
        Ok(())
    }

    fn arc(
        &mut self,
        kind: ArcKind,
        place: PlaceId,
        transition: TransitionId,
        weight: u64,
        extra: Option<String>,
    ) -> Result<()> {
        let (id, net) = (self.new_id("arc"), self.net);
        let bends = net.placement().and_then(|drawn| {
            let bends = |kind| graphics::of_arc(drawn.bends(kind, place, transition));
            // The first half of a loop stands for its read arc.
            let is_read = kind == ArcKind::Input
                && net
                    .inputs(transition)
                    .binary_search_by_key(&place, |arc| arc.place)
                    .is_err();
            bends(if is_read { ArcKind::Read } else { kind })
        });
        let (place, transition) = (
            Escaped(net.place_name(place)),
            Escaped(net.transition_name(transition)),
        );
        let (source, target) = if kind == ArcKind::Output {
            (transition, place)
        } else {
            (place, transition)
        };
        let children = [
            (weight != 1).then(|| label("inscription", weight)),
            bends,
            extra,
        ];
        self.element(
            "arc",
            format_args!(r#"id="{id}" source="{source}" target="{target}""#),
            &children,
        )
    }

    fn declarations(&mut self) -> Result<()> {
        let children: Vec<_> = own::of_net(self.net).map(Some).collect();
        if children.is_empty() {
            return Ok(());
        }
        let attributes = format_args!(r#"tool="{TOOL}" version="{}""#, TOOL_VERSIONS[2]);
        self.element("toolspecific", attributes, &children)
    }

    fn units(&mut self) -> Result<()> {
        let (net, units) = (self.net, self.net.units());
        let mut is_root = vec![true; units.len()];
        units
            .iter()
            .flat_map(|unit| &unit.children)
            .for_each(|&child| is_root[child] = false);
        let Some(root) = is_root.iter().position(|&is_root| is_root) else {
            return Ok(());
        };
        let (places, transitions, root) = (
            net.place_count(),
            net.transition_count(),
            Escaped(&units[root].name),
        );
        let arcs = net.arc_count(ArcKind::Input) + net.arc_count(ArcKind::Output);
        writeln!(
            self.out,
            r#"      <toolspecific tool="nupn" version="1.1">"#
        )?;
        writeln!(
            self.out,
            r#"        <size places="{places}" transitions="{transitions}" arcs="{arcs}"/>"#
        )?;
        // `safe` would be a promise that we have not checked.
        writeln!(
            self.out,
            r#"        <structure units="{}" root="{root}" safe="false">"#,
            units.len()
        )?;
        for unit in units {
            let places: Vec<_> = unit
                .places
                .iter()
                .map(|&place| net.place_name(place))
                .collect();
            let children: Vec<_> = unit
                .children
                .iter()
                .map(|&child| units[child].name.as_str())
                .collect();
            let (places, children) = (places.join(" "), children.join(" "));
            let (id, places, children) =
                (Escaped(&unit.name), Escaped(&places), Escaped(&children));
            writeln!(
                self.out,
                r#"          <unit id="{id}"><places>{places}</places><subunits>{children}</subunits></unit>"#
            )?;
        }
        Ok(writeln!(
            self.out,
            "        </structure>\n      </toolspecific>"
        )?)
    }

    fn final_markings(&mut self) -> Result<()> {
        if self.net.final_markings().len() == 0 {
            return Ok(());
        }
        writeln!(self.out, "    <finalmarkings>")?;
        for marking in self.net.final_markings() {
            writeln!(self.out, "      <marking>")?;
            for &(place, tokens) in marking {
                let id = Escaped(self.net.place_name(place));
                writeln!(
                    self.out,
                    r#"        <place idref="{id}"><text>{tokens}</text></place>"#
                )?;
            }
            writeln!(self.out, "      </marking>")?;
        }
        Ok(writeln!(self.out, "    </finalmarkings>")?)
    }
}

/// A node's `<name>`, and our element that gives back a name that could not be its id.
fn naming(id: &str, name: &str, text: Option<&str>, spot: Option<Spot>) -> [Option<String>; 2] {
    // Only a `<name>` can say where the name is drawn.
    let offset = spot.and_then(graphics::of_label).unwrap_or_default();
    let original = (id != name || text.is_none() && !offset.is_empty()).then_some(name);
    let shown = if text.is_none() {
        r#" shown="true""#
    } else {
        ""
    };
    [
        text.or(original)
            .map(|text| format!("<name><text>{}</text>{offset}</name>", Escaped(text))),
        original.map(|name| {
            own_data_of(
                TOOL_VERSIONS[1],
                format_args!("<id{shown}>{}</id>", Escaped(name)),
            )
        }),
    ]
}

fn label(name: &str, text: impl fmt::Display) -> String {
    format!("<{name}><text>{text}</text></{name}>")
}

fn own_data(content: impl fmt::Display) -> String {
    own_data_of(TOOL_VERSIONS[0], content)
}

fn own_data_of(version: &str, content: impl fmt::Display) -> String {
    format!(r#"<toolspecific tool="{TOOL}" version="{version}">{content}</toolspecific>"#)
}

/// Text that reads back exactly, in an attribute or between tags.
pub(super) struct Escaped<'a>(pub(super) &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = quick_xml::escape::escape(self.0);
        for (at, character) in text.char_indices() {
            // Readers trim and normalise white space, but not when it is written as a reference.
            let is_outer = at == 0 || at + 1 == text.len();
            if character.is_ascii_whitespace() && (character != ' ' || is_outer) {
                write!(f, "&#{};", u32::from(character))?;
            } else {
                f.write_char(character)?;
            }
        }
        Ok(())
    }
}
