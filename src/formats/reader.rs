//! The options for reading a net, and the choice of a parser.

use std::io::Read;
use std::path::Path;

use super::recognise::TELLING_BYTES;
use super::source::read_to_end;
use super::writer::Abilities;
use super::{Content, Format, Source, greatspn, lola, pep, pnml, pnut, tina};
use crate::base::{Budget, Meter, Stop};
use crate::net::room::{ARC_BYTES, NODE_BYTES, check_growth};
use crate::net::{Aspect, ColourUnfolder, MAX_TOKENS, Net, NetBuilder};
use crate::{Error, ErrorKind, Fraction, Result};

/// Reads nets in any [`Format`], gzipped or not.
///
/// Whatever can change an answer is read, refused with its line, or listed by [`Net::dropped`].
///
/// ```
/// use placet::{formats::Reader, run::Budget};
///
/// let pnml = r#"<pnml><net><place id="p"/><transition id="t"/><arc source="t" target="p"/></net></pnml>"#;
/// let net = Reader::new().read_bytes(pnml.as_bytes(), &Budget::new())?;
/// assert_eq!(net.place_count(), 1);
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reader {
    format: Option<Format>,
    pub(super) defines: Vec<(String, Fraction)>,
    pub(super) ignored: Vec<Aspect>,
    pub(super) chosen_net: Option<String>,
    keeps_folded: bool,
    pub(super) keeps_placement: bool,
}

impl Reader {
    /// A reader that takes the format from a file's extension, or else from its first word.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads this format, whatever the extension says.
    pub fn format(mut self, format: Format) -> Self {
        self.format = Some(format);
        self
    }

    /// Overrides a constant of a `.pn`, GreatSPN, PIPE or TAPAAL file, or a template of GreatSPN.
    pub fn define(mut self, name: &str, value: impl Into<Fraction>) -> Self {
        self.defines.retain(|(defined, _)| defined != name);
        self.defines.push((name.to_owned(), value.into()));
        self
    }

    /// Leaves `aspect` out of the net. [`Net::dropped`] then tells whether the file had it.
    ///
    /// Leaving out time, guards or priorities adds behaviours, so it can both hide deadlocks and
    /// reach new ones.
    pub fn ignore(mut self, aspect: Aspect) -> Self {
        self.ignored.push(aspect);
        self
    }

    /// Picks one of several nets in a PNML file or a GreatSPN project, by its id or name, or by its position counted from 1.
    pub fn choose_net(mut self, id: &str) -> Self {
        self.chosen_net = Some(id.to_owned());
        self
    }

    /// Leaves a coloured net folded, with one node for each coloured node. Otherwise it is read as
    /// its unfolding. Other nets are read as ever, and GreatSPN's projects are always unfolded.
    ///
    /// A folded net can be drawn, measured by [`Net::coloured`], unfolded by a [`ColourUnfolder`],
    /// and given to a [`Checker`](crate::check::Checker), which need not unfold it all. It has
    /// [`Aspect::Colours`], so single engines give no verdict on it.
    pub fn folded(mut self) -> Self {
        self.keeps_folded = true;
        self
    }

    /// Also reads the drawing of a PNML, GreatSPN or PEP file, as [`Net::placement`]. A PNML file that
    /// has one then takes about twice as long.
    pub fn placed(mut self) -> Self {
        self.keeps_placement = true;
        self
    }

    /// Reads the file at `path`.
    pub fn read_file(&self, path: impl AsRef<Path>, budget: &Budget) -> Result<Net> {
        let (path, meter) = (path.as_ref(), Meter::new(budget));
        let format = self.format.or_else(|| Format::from_path(path));
        Source::with_file(path, &meter, |source| self.read(source, format, &meter))
    }

    /// Reads the contents of a file.
    pub fn read_bytes(&self, bytes: &[u8], budget: &Budget) -> Result<Net> {
        self.read(Source::Bytes(bytes), self.format, &Meter::new(budget))
    }

    /// Reads `input`, such as standard input, to its end.
    pub fn read_from(&self, input: impl Read, budget: &Budget) -> Result<Net> {
        let meter = Meter::new(budget);
        self.read(
            Source::Bytes(&read_to_end(input, &meter)?),
            self.format,
            &meter,
        )
    }

    fn read(&self, source: Source<'_>, format: Option<Format>, meter: &Meter) -> Result<Net> {
        let apparent = || -> Result<Format> {
            Ok(Format::from_start(
                &encoding_rs::UTF_8.decode(&source.head(TELLING_BYTES)?).0,
            ))
        };
        let format = format.map_or_else(apparent, Ok)?;
        // `.xml` does not say which XML it is.
        let is_project = || matches!(apparent(), Ok(Format::GreatSpn));
        let read = || match self.read_as(source, format, meter) {
            Err(_) if format == Format::Pnml && is_project() => {
                self.read_as(source, Format::GreatSpn, meter)
            }
            outcome => outcome,
        };
        let advise = |error: Error| match apparent() {
            // Any text could be in the P-NUT language.
            Ok(other)
                if error.kind() == ErrorKind::Syntax
                    && other != format
                    && other != Format::Pnut
                    && (other, format) != (Format::GreatSpn, Format::Pnml) =>
            {
                error.with_advice(&format!(
                    "the text starts as the format `{other}` does (`--format {other}`)"
                ))
            }
            _ => error,
        };
        source.expecting(&[Content::Net], || read().map_err(advise))
    }

    fn read_as(&self, source: Source<'_>, format: Format, meter: &Meter) -> Result<Net> {
        // An old file's comments may be in any encoding. Its reader sees to the rest.
        let with_notes = |read: &dyn Fn(&str) -> Result<Net>| {
            check_defines(&self.defines, std::iter::empty())?;
            let text = source.text_with_any_comments(meter)?;
            let mut notes = Abilities::of(format).notes.into_iter();
            notes.try_fold(read(&text)?, |net, notes| notes.read(net, &text, meter))
        };
        let net = match format {
            Format::Pnml => pnml::read(source, self, meter)?,
            Format::Tina => with_notes(&|text| tina::read(text, self, meter))?,
            Format::Lola => with_notes(&|text| lola::read(text, meter))?,
            Format::GreatSpn => greatspn::read(source, self, meter)?,
            Format::Pep => with_notes(&|text| pep::read(text, self, meter))?,
            Format::Pnut => pnut::read(&source.text(meter)?, &self.defines, meter)?,
        };
        match net.without(&self.ignored) {
            net if self.keeps_folded || net.coloured().is_none() => Ok(net),
            // A limit on states is for the search that follows.
            net => ColourUnfolder::new(&net).unfold(&meter.remaining().state_limit(u64::MAX)),
        }
    }

    /// Refuses `what`, a part of `aspect` that a net cannot hold, or drops it if that was asked.
    pub(super) fn drop_or_refuse(
        &self,
        aspect: Aspect,
        what: &str,
        builder: &mut NetBuilder,
    ) -> Result<()> {
        if self.ignored.contains(&aspect) {
            builder.dropped(aspect);
            return Ok(());
        }
        Err(Error::unsupported(format!(
            "{what} changes which transitions fire; ignore {aspect} (`--ignore {aspect}`) to read the net without it"
        )))
    }
}

/// Refuses to override a constant that is not among those `bound`, as that would change nothing.
pub(super) fn check_defines<'a>(
    defines: &[(String, Fraction)],
    bound: impl Iterator<Item = &'a str> + Clone,
) -> Result<()> {
    let is_unknown = |(name, _): &&(String, _)| !bound.clone().any(|known| known == name);
    let Some((name, _)) = defines.iter().find(is_unknown) else {
        return Ok(());
    };
    let mut known: Vec<&str> = bound.collect();
    known.sort_unstable();
    known.truncate(20);
    let known = if known.is_empty() {
        "none".to_owned()
    } else {
        known.join(", ")
    };
    Err(Error::invalid(format!(
        "the net binds no constant `{name}` (it binds {known})"
    )))
}

/// A count of tokens, written in decimal.
pub(super) fn parse_count(text: &str) -> Result<u64> {
    let digits = text.strip_prefix('+').unwrap_or(text);
    match digits.parse() {
        Ok(count) if count <= MAX_TOKENS => Ok(count),
        _ if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            Err(count_too_large())
        }
        _ => Err(Error::syntax(format!(
            "expected a count of tokens, but found `{text:.80}`"
        ))),
    }
}

pub(super) fn count_too_large() -> Error {
    Error::too_large(format!(
        "the count is out of range: the most is {MAX_TOKENS}"
    ))
}

/// Accounts for `bytes` that are about to be added to a reader's tables.
#[inline]
pub(super) fn charge(bytes: usize, meter: &Meter) -> Result<(), Stop> {
    meter.spend(4)?;
    check_growth(meter.memory_used() as usize, bytes)?;
    meter.charge(bytes)
}

/// Accounts for a node that is about to be added to a builder.
pub(super) fn charge_node(name: &str, meter: &Meter) -> Result<()> {
    Ok(charge(NODE_BYTES + name.len(), meter)?)
}

/// Accounts for an arc that is about to be added to a builder.
pub(super) fn charge_arc(meter: &Meter) -> Result<()> {
    Ok(charge(ARC_BYTES, meter)?)
}
