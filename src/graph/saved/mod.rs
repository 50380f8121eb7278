//! Graph files. `docs/graphs.md` gives the format.

mod net;
mod wire;

use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

use wire::{Decoder, Encoder, damaged};

use super::rows::PackedRows;
use super::{Details, Graph, GraphKind, MarkingTable, NO_TRANSITION, StateId};
use crate::base::{Budget, Lists, Maps, Meter, Stop};
use crate::formats::{Content, Source, write_file};
use crate::net::Net;
use crate::{Error, Result, TransitionId};

const SIGNATURE: &[u8] = b"placet graph\n";
const VERSION: u64 = 3;
const KINDS: [GraphKind; 4] = [
    GraphKind::Reachability,
    GraphKind::Coverability,
    GraphKind::Timed,
    GraphKind::Interpreted,
];
const STOPS: [Option<Stop>; 5] = [
    None,
    Some(Stop::Time),
    Some(Stop::Memory),
    Some(Stop::States),
    Some(Stop::Cancelled),
];

impl Graph {
    /// Saves the graph with its net. If that fails, an old file at `path` stays whole.
    pub fn write_file(&self, path: impl AsRef<Path>, budget: &Budget) -> Result<()> {
        write_file(path, |out| self.write_to(out, budget))
    }

    /// Writes the graph with its net, so that [`Self::read_from`] gives it back whole.
    pub fn write_to(&self, mut out: impl Write, budget: &Budget) -> Result<()> {
        let meter = Meter::new(budget);
        let mut out = Encoder::new(&mut out, &meter);
        out.raw(SIGNATURE)?;
        out.number(VERSION)?;
        net::write(&self.net, &mut out)?;
        out.choice(&KINDS, &self.kind)?;
        out.choice(&STOPS, &self.stop)?;
        write_markings(&self.markings, &mut out)?;
        let narrow = |index: usize| (index as u32).to_le_bytes();
        out.array(self.starts.windows(2).map(|ends| ends[1] - ends[0]), narrow)?;
        out.array(self.targets.iter().map(|id| id.index()), narrow)?;
        out.array(self.transitions.iter().map(|id| id.index()), narrow)?;
        out.flag(self.details.is_some())?;
        if let Some(details) = &self.details {
            out.fraction(&details.tick)?;
            out.array(details.amounts.iter().copied(), u64::to_le_bytes)?;
            for state in self.states() {
                out.array(details.rows.row(state).into_iter(), u64::to_le_bytes)?;
            }
        }
        out.finish()
    }

    /// Reads what [`Self::write_to`] wrote. A truncated, damaged or newer file is refused.
    pub fn read_from(mut input: impl Read, budget: &Budget) -> Result<Self> {
        read(&mut input, &Meter::new(budget))
    }

    /// [`Self::read_from`] from a file, which may be gzipped.
    pub fn read_file(path: impl AsRef<Path>, budget: &Budget) -> Result<Self> {
        let meter = Meter::new(budget);
        Source::with_file(path.as_ref(), &meter, |source| {
            source.expecting(&[Content::SavedGraph], || read(&mut source.open()?, &meter))
        })
    }

    /// Whether `start`, the first bytes of a file or a stream, are those of a saved graph.
    pub fn is_saved(start: &[u8]) -> bool {
        let head = Source::Bytes(start).head(SIGNATURE.len());
        head.is_ok_and(|head| head == SIGNATURE)
    }
}

fn read(input: &mut dyn Read, meter: &Meter) -> Result<Graph> {
    let mut input = Decoder::new(input, meter);
    if !input.begins_with(SIGNATURE)? {
        return Err(Error::syntax("this is not a saved graph"));
    }
    let version = input.number()?;
    if !(1..=VERSION).contains(&version) {
        return Err(Error::unsupported(format!(
            "the graph was saved in version {version} of the format, and this placet reads versions up to {VERSION}"
        )));
    }
    let net = net::read(&mut input, version)?;
    let (kind, stop) = (input.choice(&KINDS)?, input.choice(&STOPS)?);
    let markings = match version > 1 && input.flag()? {
        true => read_shared(&mut input, &net, meter)?,
        false => read_packed(&mut input, &net)?,
    };
    let markings = markings.ok_or_else(damaged)?;
    let wide = |bytes| u32::from_le_bytes(bytes) as usize;
    let mut starts = input.array(wide)?;
    meter.push(&mut starts, 0)?;
    starts.iter_mut().fold(0, |before: usize, degree| {
        before.saturating_add(std::mem::replace(degree, before))
    });
    let targets = input.array(|bytes| StateId::new(wide(bytes)))?;
    let transitions = input.array(|bytes| TransitionId::new(wide(bytes)))?;
    let details = input
        .flag()?
        .then(|| read_details(&mut input, &net, markings.len(), meter));
    let graph = Graph {
        details: details.transpose()?,
        net,
        kind,
        stop,
        markings,
        starts,
        targets,
        transitions,
        indexes: Default::default(),
    };
    input.finish()?;
    is_consistent(&graph).then_some(graph).ok_or_else(damaged)
}

fn write_markings(markings: &MarkingTable, out: &mut Encoder) -> Result<()> {
    out.flag(matches!(markings, MarkingTable::Shared { .. }))?;
    match markings {
        MarkingTable::Packed(rows) => {
            let (masks, with_omega, words) = rows.parts();
            out.array(masks, u64::to_le_bytes)?;
            out.flag(with_omega)?;
            out.array(words.iter().copied(), u64::to_le_bytes)
        }
        MarkingTable::Shared { maps, roots } => {
            let (largest_key, words) = maps.parts();
            out.number(largest_key)?;
            out.array(words.iter().copied(), u64::to_le_bytes)?;
            out.array(roots.iter().copied(), u32::to_le_bytes)
        }
    }
}

fn read_packed(input: &mut Decoder, net: &Net) -> Result<Option<MarkingTable>> {
    let (masks, with_omega) = (input.array(u64::from_le_bytes)?, input.flag()?);
    let rows = PackedRows::from_parts(&masks, with_omega, input.array(u64::from_le_bytes)?);
    let rows = rows.filter(|_| masks.len() == net.place_count());
    Ok(rows.map(MarkingTable::Packed))
}

fn read_shared(input: &mut Decoder, net: &Net, meter: &Meter) -> Result<Option<MarkingTable>> {
    let (largest_key, words) = (input.number()?, input.array(u64::from_le_bytes)?);
    let maps = Maps::from_parts(largest_key, &words, meter)?;
    meter.free(words);
    let roots = input.array(u32::from_le_bytes)?;
    let fits = |maps: &Maps| {
        largest_key >= net.place_count() as u64
            && roots.iter().all(|&root| maps.is_root(root.into()))
    };
    let maps = maps.filter(fits).map(Arc::new);
    Ok(maps.map(|maps| MarkingTable::Shared { maps, roots }))
}

fn read_details(input: &mut Decoder, net: &Net, states: usize, meter: &Meter) -> Result<Details> {
    let (tick, amounts) = (input.fraction()?, input.array(u64::from_le_bytes)?);
    let mut rows = Lists::default();
    for _ in 0..states {
        let row = input.array(u64::from_le_bytes)?;
        check_row(&row, net).ok_or_else(damaged)?;
        rows.try_push_slice(&row, meter)?;
        meter.free(row);
    }
    Ok(Details {
        tick,
        amounts,
        rows: Arc::new(rows),
    })
}

fn check_row(row: &[u64], net: &Net) -> Option<()> {
    let (&enabled, rest) = row.get(net.initial_values().len()..)?.split_first()?;
    let (clocks, firings) =
        rest.split_at_checked(usize::try_from(enabled).ok()?.checked_mul(2)?)?;
    let mut transitions = clocks.iter().step_by(2).chain(firings.iter().step_by(3));
    transitions
        .all(|&id| id < net.transition_count() as u64)
        .then_some(())
}

/// Whether every index of the graph is within its table.
fn is_consistent(graph: &Graph) -> bool {
    let (states, edges) = (graph.state_count(), graph.edge_count());
    let known =
        |&id: &TransitionId| id.index() < graph.net.transition_count() || id == NO_TRANSITION;
    (graph.expanded_count().max(1)..=u32::MAX as usize).contains(&states)
        && graph.starts.last() == Some(&edges)
        && graph.transitions.len() == edges
        && graph.targets.iter().all(|target| target.index() < states)
        && graph.transitions.iter().all(known)
        && graph
            .timed_details()
            .is_none_or(|details| details.amounts.len() == edges)
}
