//! The options for writing a net, and what each format can hold.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::loops::without_read_arcs;
use super::names::{renamed, renamings};
use super::notes::Notes;
use super::source::GZIP_STACK;
use super::{Format, Renaming, lola, pep, pnml, pnut, tina, write_file};
use crate::base::{Budget, Meter, Stop, stack};
use crate::net::{ArcKind, Aspect, MAX_TOKENS, Net};
use crate::{Error, Result};

/// What a format can hold.
#[derive(Clone, Copy)]
pub(super) struct Abilities {
    pub(super) arcs: &'static [ArcKind],
    /// `None` if it has no capacities.
    pub(super) least_capacity: Option<u64>,
    pub(super) most_weight: u64,
    pub(super) most_tokens: u64,
    /// Which of time, guards and priorities it holds.
    pub(super) aspects: &'static [Aspect],
    /// Whether a transition needs another name than any place.
    pub(super) one_namespace: bool,
    pub(super) in_name: fn(char) -> bool,
    pub(super) in_label: fn(char) -> bool,
    /// Whether a name cannot be used as it is. One that starts with `_` always can.
    pub(super) is_reserved: fn(&str) -> bool,
    pub(super) notes: Option<Notes>,
}

impl Abilities {
    pub(super) const ALL: Self = Self {
        arcs: &ArcKind::ALL,
        least_capacity: Some(0),
        most_weight: MAX_TOKENS,
        most_tokens: MAX_TOKENS,
        aspects: Aspect::ALL,
        one_namespace: false,
        in_name: |_| true,
        in_label: |_| true,
        is_reserved: |_| false,
        notes: None,
    };

    /// What the formats of most tools hold: input and output arcs.
    pub(super) const PLAIN: Self = Self {
        arcs: &[ArcKind::Input, ArcKind::Output],
        least_capacity: None,
        aspects: &[],
        ..Self::ALL
    };

    pub(super) fn of(format: Format) -> Self {
        match format {
            Format::Pnml => pnml::ABILITIES,
            Format::Tina => tina::ABILITIES,
            Format::Lola => lola::ABILITIES,
            Format::Pep => pep::ABILITIES,
            Format::Pnut | Format::GreatSpn => Self::ALL,
        }
    }

    /// A number that is too large for the format.
    fn first_excess(&self, net: &Net) -> Option<String> {
        let mut marking = net.places().zip(net.initial_marking());
        if let Some((place, tokens)) = marking.find(|&(_, &tokens)| tokens > self.most_tokens) {
            let (place, most) = (net.place_name(place), self.most_tokens);
            return Some(format!(
                "the {tokens} tokens of `{place}`: its most is {most}"
            ));
        }
        net.transitions().find_map(|transition| {
            let mut arcs = net.inputs(transition).iter().chain(net.outputs(transition));
            let arc = arcs.find(|arc| arc.weight > self.most_weight)?;
            let (place, transition) = (net.place_name(arc.place), net.transition_name(transition));
            Some(format!(
                "the weight {} between `{place}` and `{transition}`: its most is {}",
                arc.weight, self.most_weight
            ))
        })
    }

    /// A part of the net's meaning that the format cannot hold.
    fn first_loss(&self, net: &Net) -> Option<String> {
        if net.coloured().is_some() {
            return Some("the net's colours; unfold it first".to_owned());
        }
        if let Some(aspect) = net.aspects().iter().find(|own| !self.aspects.contains(own)) {
            return Some(format!(
                "the net's {aspect}; drop that first (`--ignore {aspect}`)"
            ));
        }
        let is_barred = |capacity| self.least_capacity.is_none_or(|least| capacity < least);
        if let Some(place) = net
            .places()
            .find(|&place| net.capacity(place).is_some_and(is_barred))
        {
            return Some(format!("the capacity of `{}`", net.place_name(place)));
        }
        if let Some(excess) = self.first_excess(net) {
            return Some(excess);
        }
        let mut barred = ArcKind::ALL
            .into_iter()
            .rev()
            .filter(|kind| !self.arcs.contains(kind));
        let kind = barred.find(|&kind| net.arc_count(kind) > 0)?;
        let (transition, arc) = net
            .transitions()
            .find_map(|transition| Some((transition, net.arcs(transition, kind).first()?)))?;
        let (place, transition) = (net.place_name(arc.place), net.transition_name(transition));
        let advice = if kind == ArcKind::Read {
            "; write read arcs as loops (`--read-arcs-as-loops`)"
        } else {
            ""
        };
        let kind = format!("{kind:?}").to_lowercase();
        Some(format!(
            "the {kind} arc from `{place}` to `{transition}`{advice}"
        ))
    }
}

/// Writes nets in one [`Format`].
///
/// A net whose meaning the format cannot hold is refused before anything is written. Names that it
/// cannot hold are replaced, and each call returns those replacements.
///
/// ```
/// use placet::{formats::{Format, Writer}, net::NetBuilder, run::Budget};
///
/// let mut builder = NetBuilder::new();
/// builder.place("in stock", 3);
/// let mut text = Vec::new();
/// let renamings = Writer::new(Format::Lola).write_to(&builder.build()?, &mut text, &Budget::new())?;
/// assert_eq!(renamings[0].new, "in_stock");
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Writer {
    format: Format,
    read_arcs_as_loops: bool,
}

impl Writer {
    /// A writer of `format`.
    pub fn new(format: Format) -> Self {
        Self {
            format,
            read_arcs_as_loops: false,
        }
    }

    /// Writes each read arc as an input and an output arc. The state space stays the same, but
    /// transitions that read one place are no longer concurrent.
    pub fn read_arcs_as_loops(mut self, as_loops: bool) -> Self {
        self.read_arcs_as_loops = as_loops;
        self
    }

    /// Creates or replaces the file at `path`, gzipped if its name ends in `.gz`.
    ///
    /// If anything fails, an old file stays whole.
    pub fn write_file(
        &self,
        net: &Net,
        path: impl AsRef<Path>,
        budget: &Budget,
    ) -> Result<Vec<Renaming>> {
        let is_gzipped = path
            .as_ref()
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
        let mut renamings = Vec::new();
        write_file(path, |out| {
            if is_gzipped {
                let mut encoder = stack::with_room(GZIP_STACK, || {
                    Ok::<_, Stop>(GzEncoder::new(out, Compression::default()))
                })?;
                renamings = self.write_to(net, &mut encoder, budget)?;
                encoder.finish()?;
            } else {
                renamings = self.write_to(net, out, budget)?;
            }
            Ok(())
        })?;
        Ok(renamings)
    }

    /// Writes UTF-8 text to `out`, which needs no buffer.
    pub fn write_to(&self, net: &Net, out: impl Write, budget: &Budget) -> Result<Vec<Renaming>> {
        let (abilities, meter) = (Abilities::of(self.format), Meter::new(budget));
        let net = if self.read_arcs_as_loops {
            &without_read_arcs(net)?
        } else {
            net
        };
        if let Some(loss) = abilities.first_loss(net) {
            return Err(Error::unsupported(format!(
                "the format `{}` cannot hold {loss}",
                self.format
            )));
        }
        let renamings = renamings(net, &abilities, &meter)?;
        let net = renamed(net, &renamings)?;
        let mut out = BufWriter::new(Metered {
            out,
            meter: &meter,
            stop: None,
        });
        let outcome = self.write_text(&net, &abilities, &mut out, &meter);
        match out.get_ref().stop {
            Some(stop) => Err(stop.into()),
            None => outcome.map(|()| renamings),
        }
    }

    fn write_text(
        &self,
        net: &Net,
        abilities: &Abilities,
        out: &mut dyn Write,
        meter: &Meter,
    ) -> Result<()> {
        match self.format {
            Format::Pnml => pnml::write(net, out, meter),
            Format::Tina => tina::write(net, out),
            Format::Lola => lola::write(net, out),
            Format::Pep => pep::write(net, out),
            Format::Pnut => pnut::write(net, out),
            Format::GreatSpn => Err(Error::unsupported(
                "GreatSPN's projects are only read; write PNML, which GreatSPN imports",
            )),
        }?;
        if let Some(notes) = abilities.notes {
            notes.write(net, out)?;
        }
        Ok(out.flush()?)
    }
}

/// Fails once the budget has ended, so that no writer has to poll.
struct Metered<'a, W> {
    out: W,
    meter: &'a Meter,
    stop: Option<Stop>,
}

impl<W: Write> Write for Metered<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stop = self.meter.poll().err();
        match self.stop {
            Some(stop) => Err(io::Error::other(stop)),
            None => self.out.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
