//! Traces as CSV or JSON lines: a `begin` row with the version, the events, and a `stop` row.

use std::io::Write;

use serde_json::{Map, Value, json};

use super::run::{Event, EventKind, Simulation};
use crate::base::expr::quote;
use crate::timed::model::Move;
use crate::{Error, PlaceId, Result};

const VERSION: &str = "placet-trace 1";
const COLUMNS: [&str; 4] = ["time", "event", "transition", "tokens"];
const KINDS: [(&str, EventKind); 3] = [
    ("start", EventKind::Start),
    ("end", EventKind::End),
    ("fire", EventKind::Fire),
];
/// A spreadsheet takes a cell that begins so for a formula, unless an apostrophe comes first.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '\t', '\r', ' ', '\''];

/// The form of a saved trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TraceFormat {
    /// The columns `time`, `event`, `transition` and `tokens`.
    #[default]
    Csv,
    /// One object on each line, with the same keys.
    JsonLines,
}

pub(super) enum TraceWriter<'a> {
    Csv(Box<csv::Writer<&'a mut dyn Write>>),
    JsonLines(&'a mut dyn Write),
}

impl<'a> TraceWriter<'a> {
    pub(super) fn begin(
        out: &'a mut dyn Write,
        format: TraceFormat,
        run: &Simulation,
    ) -> Result<Self> {
        let mut writer = match format {
            TraceFormat::Csv => Self::Csv(csv::Writer::from_writer(out).into()),
            TraceFormat::JsonLines => Self::JsonLines(out),
        };
        if let Self::Csv(table) = &mut writer {
            table.write_record(COLUMNS).map_err(std::io::Error::from)?;
        }
        let marked = (0..run.marking().len()).filter(|&place| run.marking()[place] > 0);
        writer
            .row(run, 0.0, "begin", ("format", VERSION), marked)
            .map(|()| writer)
    }

    pub(super) fn event(&mut self, run: &Simulation, event: Event) -> Result<()> {
        let model = &run.plan.model;
        let rule = &model.rules[model.ranks[event.transition.index()]];
        let moves: [&[Move]; 2] = match event.kind {
            EventKind::Start => [&rule.takes, &[]],
            EventKind::End => [&rule.gives, &[]],
            EventKind::Fire => [&rule.takes, &rule.gives],
        };
        let mut places: Vec<usize> = moves.into_iter().flatten().map(|step| step.place).collect();
        places.sort_unstable();
        places.dedup();
        let name = model.net.transition_name(event.transition);
        self.row(
            run,
            event.time,
            KINDS[event.kind as usize].0,
            ("transition", name),
            places.into_iter(),
        )
    }

    pub(super) fn stop(mut self, run: &Simulation) -> Result<()> {
        self.row(
            run,
            run.plan.milliseconds(run.end()),
            "stop",
            ("", ""),
            std::iter::empty(),
        )?;
        Ok(match &mut self {
            Self::Csv(table) => table.flush(),
            Self::JsonLines(out) => out.flush(),
        }?)
    }

    fn row(
        &mut self,
        run: &Simulation,
        time: f64,
        event: &str,
        (key, subject): (&str, &str),
        places: impl Iterator<Item = usize>,
    ) -> Result<()> {
        let tokens = places.map(|place| {
            (
                run.plan.model.net.place_name(PlaceId::new(place)),
                run.marking()[place],
            )
        });
        match self {
            Self::Csv(table) => {
                let tokens: Vec<_> = tokens
                    .map(|(name, count)| format!("{}={count}", quote(name)))
                    .collect();
                let guard = if subject.starts_with(FORMULA_STARTS) {
                    "'"
                } else {
                    ""
                };
                let cells = [
                    &time.to_string(),
                    event,
                    &format!("{guard}{subject}"),
                    &tokens.join(" "),
                ];
                Ok(table.write_record(cells).map_err(std::io::Error::from)?)
            }
            Self::JsonLines(out) => {
                let mut object = json!({ "time": time, "event": event });
                if !key.is_empty() {
                    object[key] = subject.into();
                    object["tokens"] =
                        Map::from_iter(tokens.map(|(name, count)| (name.to_owned(), count.into())))
                            .into();
                }
                Ok(writeln!(out, "{object}")?)
            }
        }
    }
}

/// A row of a trace after its first.
pub(super) enum Row<'a> {
    Event(f64, EventKind, &'a str),
    Stop(f64),
}

/// Gives each row to `visit`, and points any error at its line.
pub(super) fn read(text: &str, mut visit: impl FnMut(Row<'_>) -> Result<()>) -> Result<()> {
    let mut has_begun = false;
    let mut take = |time: Option<f64>, event: &str, subject: &str| {
        let event = &*event.trim().to_ascii_lowercase();
        if !std::mem::replace(&mut has_begun, true) {
            return check_version(event, subject);
        }
        let time = time
            .filter(|time| time.is_finite())
            .ok_or_else(|| Error::syntax("the time is not a number such as 106.7"))?;
        match KINDS.iter().find(|(name, _)| *name == event) {
            Some(&(_, kind)) => visit(Row::Event(time, kind, subject)),
            None if event == "stop" => visit(Row::Stop(time)),
            None => Err(Error::syntax(format!(
                "`{event:.40}` is no event: expected start, end, fire or stop"
            ))),
        }
    };
    match text.trim_start().starts_with('{') {
        true => read_json_lines(text, &mut take)?,
        false => read_csv(text, &mut take)?,
    }
    if has_begun {
        Ok(())
    } else {
        check_version("", "")
    }
}

type Take<'a> = dyn FnMut(Option<f64>, &str, &str) -> Result<()> + 'a;

fn check_version(event: &str, version: &str) -> Result<()> {
    match (event, version.trim()) {
        ("begin", VERSION) => Ok(()),
        ("begin", other) => Err(Error::unsupported(format!(
            "the trace is `{other:.40}`, but only `{VERSION}` can be read"
        ))),
        _ => Err(Error::syntax(format!(
            "a trace begins with a `begin` row that says `{VERSION}`"
        ))),
    }
}

fn read_json_lines(text: &str, take: &mut Take<'_>) -> Result<()> {
    let mut objects = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    loop {
        let start = text.len() - text[objects.byte_offset()..].trim_start().len();
        let Some(object) = objects.next() else {
            return Ok(());
        };
        let object = object.map_err(|error| Error::syntax(format!("this is no JSON: {error}")));
        let taken = object.and_then(|object| {
            let subject = object["transition"].as_str().or(object["format"].as_str());
            take(
                object["time"].as_f64(),
                object["event"].as_str().unwrap_or(""),
                subject.unwrap_or(""),
            )
        });
        taken.map_err(|error| error.at(text, start..text.len()))?;
    }
}

fn read_csv(text: &str, take: &mut Take<'_>) -> Result<()> {
    // A spreadsheet may have saved it under a title, and with another separator.
    let is_header = |line: &&str| {
        let line = line.to_ascii_lowercase();
        COLUMNS[..3].iter().all(|column| line.contains(column))
    };
    let lines = text.split_inclusive(['\n', '\r']);
    let title: usize = lines
        .take_while(|line| !is_header(line))
        .map(str::len)
        .sum();
    let start = if title == text.len() { 0 } else { title };
    let separator = text[start..].bytes().find(|byte| b",;\t".contains(byte));
    let mut table = csv::ReaderBuilder::new()
        .delimiter(separator.unwrap_or(b','))
        .has_headers(false)
        .flexible(true)
        .from_reader(&text.as_bytes()[start..]);
    let (mut record, mut columns) = (csv::StringRecord::new(), None);
    while table
        .read_record(&mut record)
        .map_err(std::io::Error::from)?
    {
        if record.iter().all(|cell| cell.trim().is_empty()) {
            continue;
        }
        let taken = match columns {
            None => header(&record).map(|found| columns = Some(found)),
            Some(columns) => {
                let [time, event, subject] = columns.map(|column| record.get(column).unwrap_or(""));
                take(
                    // A spreadsheet may also have written a decimal comma.
                    time.trim().replace(',', ".").parse().ok(),
                    event,
                    subject.strip_prefix('\'').unwrap_or(subject),
                )
            }
        };
        taken.map_err(|error| {
            let after_last = start
                + record
                    .position()
                    .map_or(0, |position| position.byte() as usize);
            error.at(
                text,
                text.len() - text[after_last..].trim_start().len()..text.len(),
            )
        })?;
    }
    Ok(())
}

fn header(record: &csv::StringRecord) -> Result<[usize; 3]> {
    let find = |column: usize| {
        let found = record
            .iter()
            .position(|cell| cell.trim().eq_ignore_ascii_case(COLUMNS[column]));
        found.ok_or_else(|| {
            Error::syntax("the first row must name the columns `time,event,transition`")
        })
    };
    Ok([find(0)?, find(1)?, find(2)?])
}
