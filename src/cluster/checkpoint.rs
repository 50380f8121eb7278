//! One worker's part of the checkpoints.
//!
//! `worker-N.states` is a log of the entries of its states in the order of their arrival, as
//! little-endian words. It only grows, so a checkpoint costs no more than the states since the last.
//! `worker-N.marks` is replaced whole. Its first line has the format's version and the CRC-32 of
//! the rest, a [`Record`] in JSON that says how much of the log a checkpoint takes in.
//!
//! A worker keeps the old mark beside the new until all have the new, so all always have one in common.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind::NotFound, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use flate2::Crc;
use serde::{Deserialize, Serialize};

use super::crew::Peer;
use super::problem::crc_of;
use crate::engines::explicit::Tally;
use crate::engines::explicit::shard::{Shape, Shard};
use crate::{Error, Result};

const HEADING: &str = "placet checkpoint";
const VERSION: &str = "1";
const WORD: usize = size_of::<u64>();
/// About the words that are read back at a time.
const CHUNK: usize = 1 << 14;

#[derive(Serialize, Deserialize)]
struct Record {
    /// The digest of the net or the model.
    subject: u32,
    workers: usize,
    /// The oldest first.
    marks: Vec<Mark>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Mark {
    /// Drawn at random, so that parts of different runs never match.
    id: u64,
    /// Whether every worker is known to have had it.
    is_whole: bool,
    /// The bytes of the log before this are from searches that had to start again.
    start: u64,
    end: u64,
    segments: Vec<Segment>,
    crc: u32,
    expanded: u64,
    tally: Tally,
}

/// Entries of one shape.
#[derive(Clone, Serialize, Deserialize)]
struct Segment {
    shape: Shape,
    states: u64,
}

pub(super) struct Checkpoints {
    record: Record,
    record_path: PathBuf,
    log: BufWriter<File>,
    log_path: PathBuf,
    log_bytes: u64,
    /// The start and the segments of the log as it is now, and its checksum.
    next: Mark,
    crc: Crc,
    period: Duration,
    last_saved: Instant,
}

fn in_file<T, E: Into<Error>>(path: &Path, outcome: Result<T, E>) -> Result<T> {
    outcome.map_err(|error| error.into().in_file(path.display()))
}

fn damaged() -> Error {
    Error::syntax("the checkpoint is damaged")
}

fn read_record(path: &Path) -> Result<Option<Record>> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == NotFound => return Ok(None),
        text => text?,
    };
    let (heading, json) = text.split_once('\n').ok_or_else(damaged)?;
    let words = heading.strip_prefix(HEADING).ok_or_else(damaged)?;
    match Vec::from_iter(words.split_whitespace())[..] {
        [VERSION, crc] if crc == crc_of(json.trim().as_bytes()).to_string() => {
            serde_json::from_str(json).map_err(|_| damaged())
        }
        [] | [VERSION, ..] => Err(damaged()),
        [version, ..] => Err(Error::unsupported(format!(
            "the checkpoint has version {version:.20}, and this placet reads up to {VERSION}"
        ))),
    }
}

impl Checkpoints {
    pub(super) fn open(
        folder: &Path,
        period: Duration,
        subject: u32,
        (worker, workers): (usize, usize),
    ) -> Result<Self> {
        in_file(folder, fs::create_dir_all(folder))?;
        let [record_path, log_path] =
            ["marks", "states"].map(|kind| folder.join(format!("worker-{worker}.{kind}")));
        let log = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&log_path);
        let log = in_file(&log_path, log)?;
        // Some shared file systems have no locks, which is no reason to refuse them.
        if matches!(log.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            return in_file(
                folder,
                Err(Error::invalid("another search is using the folder")),
            );
        }
        let marks = Vec::new();
        let record = in_file(&record_path, read_record(&record_path))?;
        let record = record
            .filter(|record| !record.marks.is_empty())
            .unwrap_or(Record {
                subject,
                workers,
                marks,
            });
        let mismatch = match (record.subject == subject, record.workers) {
            (false, _) => Some("another net or model".to_owned()),
            (true, old) => (old != workers).then(|| format!("{old} threads in all, not {workers}")),
        };
        if let Some(mismatch) = mismatch {
            let message =
                format!("the checkpoint is for {mismatch}; use another folder, or empty this one");
            return in_file(folder, Err(Error::invalid(message)));
        }
        Ok(Self {
            record,
            record_path,
            log: BufWriter::with_capacity(CHUNK * WORD, log),
            log_path,
            log_bytes: 0,
            next: Mark::default(),
            crc: Crc::new(),
            period,
            last_saved: Instant::now(),
        })
    }

    /// Puts the last checkpoint that all workers have into `shard`, and tells whether there was one.
    pub(super) fn resume(&mut self, shard: &mut Shard, peer: &mut Peer) -> Result<bool> {
        let own = Vec::from_iter(
            self.record
                .marks
                .iter()
                .map(|mark| (mark.id, mark.is_whole)),
        );
        let all = peer.gather(&own)?;
        let has = |marks: &[(u64, bool)], id| marks.iter().any(|mark| mark.0 == id);
        let is_common = |mark: &&Mark| all.iter().all(|marks| has(marks, mark.id));
        let common = self.record.marks.iter().rfind(is_common).cloned();
        // Starting afresh would throw away the work of those that have their part.
        let whole = all
            .iter()
            .flatten()
            .find(|mark| mark.1)
            .filter(|_| common.is_none());
        if whole.is_some_and(|mark| !has(&own, mark.0)) {
            let message = "this part of the checkpoint is missing, or is from another run";
            return in_file(&self.record_path, Err(Error::invalid(message)));
        }
        match &common {
            Some(mark) => self.restore(mark, shard, peer)?,
            None => self.begin_segment(shard.space().shape(), false),
        }
        // Nothing is changed unless all have come this far.
        peer.gather(&())?;
        self.keep_only(common.clone())?;
        in_file(&self.log_path, self.log.get_ref().set_len(self.log_bytes))?;
        (shard.unsaved, self.last_saved) = (Some(Vec::new()), Instant::now());
        Ok(common.is_some())
    }

    fn restore(&mut self, mark: &Mark, shard: &mut Shard, peer: &Peer) -> Result<()> {
        let checked = self.check_log(mark, peer);
        let (mut log, path, mut bytes) = (self.log.get_ref(), &self.log_path, Vec::new());
        in_file(path, checked)?;
        for Segment { shape, states } in &mark.segments {
            shard.reshape(shape)?;
            let (stride, mut left) = (shard.stride(), *states);
            while left > 0 {
                let count = left.min(CHUNK.div_ceil(stride) as u64);
                bytes.resize(count as usize * stride * WORD, 0);
                in_file(path, log.read_exact(&mut bytes))?;
                let words = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes);
                shard.admit(&Vec::from_iter(words))?;
                shard.review(mark.expanded)?;
                peer.meter.report("restored states", shard.tally().states);
                peer.check()?;
                left -= count;
            }
        }
        if (shard.tally().states, shard.expanded()) != (mark.tally.states, mark.expanded) {
            return in_file(path, Err(damaged()));
        }
        shard.restore(mark.tally);
        (self.next, self.log_bytes) = (mark.clone(), mark.end);
        Ok(())
    }

    /// A damaged entry could break any assumption of the search, so none is used before this check.
    fn check_log(&mut self, mark: &Mark, peer: &Peer) -> Result<()> {
        let mut log = self.log.get_ref();
        log.seek(SeekFrom::Start(mark.start))?;
        let (mut logged, mut bytes) = (log.take(mark.end - mark.start), vec![0; CHUNK * WORD]);
        while let count @ 1.. = logged.read(&mut bytes)? {
            self.crc.update(&bytes[..count]);
            peer.check()?;
        }
        if logged.limit() > 0 || self.crc.sum() != mark.crc {
            return Err(damaged());
        }
        Ok(log.seek(SeekFrom::Start(mark.start)).map(drop)?)
    }

    /// Notes that entries have `shape` from now on, and whether the earlier ones still count.
    pub(super) fn begin_segment(&mut self, shape: Shape, keeps_earlier: bool) {
        let segments = &mut self.next.segments;
        segments.retain(|segment| keeps_earlier && segment.states > 0);
        segments.push(Segment { shape, states: 0 });
        if !keeps_earlier {
            (self.next.start, self.crc) = (self.log_bytes, Crc::new());
        }
    }

    /// Adds the shard's new states to the log.
    pub(super) fn log(&mut self, shard: &mut Shard) -> Result<()> {
        let stride = shard.stride();
        let (Some(words), Some(segment)) = (&mut shard.unsaved, self.next.segments.last_mut())
        else {
            return Err(Error::internal("the log has not begun"));
        };
        words.iter_mut().for_each(|word| *word = word.to_le());
        let bytes: &[u8] = bytemuck::cast_slice(words);
        in_file(&self.log_path, self.log.write_all(bytes))?;
        self.crc.update(bytes);
        self.log_bytes += bytes.len() as u64;
        segment.states += (words.len() / stride) as u64;
        words.clear();
        Ok(())
    }

    pub(super) fn is_due(&self) -> bool {
        self.last_saved.elapsed() >= self.period
    }

    /// Writes a checkpoint, at a meeting.
    pub(super) fn save(&mut self, shard: &Shard, peer: &mut Peer) -> Result<()> {
        let synced = self
            .log
            .flush()
            .and_then(|()| self.log.get_ref().sync_data());
        in_file(&self.log_path, synced)?;
        let mark = Mark {
            id: peer.gather(&fastrand::Rng::new().u64(..))?[0],
            is_whole: false,
            end: self.log_bytes,
            crc: self.crc.sum(),
            expanded: shard.expanded(),
            tally: shard.tally(),
            ..self.next.clone()
        };
        self.record.marks.push(mark.clone());
        self.write_record()?;
        peer.gather(&())?;
        self.last_saved = Instant::now();
        self.keep_only(Some(mark))
    }

    /// Forgets all marks but one that every worker has.
    fn keep_only(&mut self, mark: Option<Mark>) -> Result<()> {
        let whole = mark.map(|mark| Mark {
            is_whole: true,
            ..mark
        });
        self.record.marks = Vec::from_iter(whole);
        self.write_record()
    }

    /// The others drop their old marks on the strength of this, so it must outlast a loss of power.
    fn write_record(&self) -> Result<()> {
        let (path, draft) = (&self.record_path, self.record_path.with_extension("draft"));
        let write = || -> io::Result<()> {
            let (json, mut file) = (serde_json::to_string(&self.record)?, File::create(&draft)?);
            let text = format!("{HEADING} {VERSION} {}\n{json}\n", crc_of(json.as_bytes()));
            file.write_all(text.as_bytes())?;
            file.sync_all()?;
            fs::rename(&draft, path)?;
            #[cfg(unix)]
            File::open(path.with_file_name("."))?.sync_all()?;
            Ok(())
        };
        in_file(path, write())
    }
}
