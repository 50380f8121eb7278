//! The calls that the page makes, and what the server remembers between them.

use std::sync::Mutex;

use placet::formats::{Format, Reader, Writer};
use placet::net::Aspect;
use placet::render::Direction;
use placet::run::Budget;
use placet::{Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::ask::{Asking, Question};
use super::document::Document;
use super::drafts::Drafts;
use super::file::{NetFile, Saving};
use super::model::{Model, Models};
use super::opening::{Source, laid_out};
use super::{lock, page};
use crate::input::invalid;

pub(super) struct Session {
    desk: Mutex<Desk>,
    models: Models,
    asking: Asking,
    budget: Budget,
}

/// What is on disk.
struct Desk {
    file: Option<NetFile>,
    drafts: Drafts,
}

/// Every call's arguments, each of which takes some.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    document: Option<Document>,
    model: u64,
    name: Option<String>,
    text: String,
    down: bool,
    state: Option<Vec<String>>,
    steps: Vec<String>,
    question: Option<Question>,
    untimed: bool,
    job: u64,
    work: Value,
    revision: u64,
    #[serde(flatten)]
    saving: Saving,
}

pub(super) fn error_json(error: &Error) -> Value {
    let location = error.location().map(|at| {
        let (text, span) = (at.excerpt(), at.span());
        let parts = [0..span.start, span.clone(), span.end..text.len()];
        json!({
            "line": at.line(),
            "column": at.column(),
            "parts": parts.map(|part| text.get(part).unwrap_or_default()),
        })
    });
    json!({ "message": error.message(), "location": location })
}

fn required<T>(argument: Option<T>) -> Result<T> {
    argument.ok_or_else(|| invalid("the request lacks an argument"))
}

/// `reader`, leaving out what a query such as `ignore=time&name=a.net` says.
fn ignoring(reader: Reader, query: &str) -> Reader {
    let is_named = |aspect: &Aspect| values(query, "ignore").any(|name| name == aspect.name());
    (Aspect::ALL.iter().copied().filter(is_named)).fold(reader, Reader::ignore)
}

fn values<'a>(query: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    (query.split('&')).filter_map(move |pair| pair.strip_prefix(key)?.strip_prefix('='))
}

impl Session {
    pub(super) fn new(file: Option<NetFile>, budget: Budget) -> Result<Self> {
        let drafts = match &file {
            Some(file) => Drafts::of(&file.path),
            None => Drafts::of(&std::env::current_dir()?),
        }?;
        Ok(Self {
            desk: Mutex::new(Desk { file, drafts }),
            models: Models::default(),
            asking: Asking::default(),
            budget,
        })
    }

    pub(super) fn call(&self, call: &str, query: &str, body: &[u8]) -> Result<Value> {
        if call == "upload" {
            let format = values(query, "name").find_map(Format::from_path);
            let reader = ignoring(
                format.into_iter().fold(Reader::new(), Reader::format),
                query,
            );
            return Source::read(body, &reader, format, &self.budget)?.open(&self.models);
        }
        let given: Arguments = serde_json::from_slice(body)
            .map_err(|error| invalid(format!("malformed request: {error}")))?;
        let model = || self.models.get(given.model);
        match call {
            "start" => {
                let desk = lock(&self.desk);
                Ok(json!({
                    "file": desk.file.as_ref().map(NetFile::names),
                    "work": desk.drafts.work(),
                    "revision": desk.drafts.revision(),
                    "examples": page::examples(),
                }))
            }
            "status" => {
                let desk = lock(&self.desk);
                Ok(json!({
                    "stamp": desk.file.as_ref().and_then(NetFile::stamp),
                    "revision": desk.drafts.revision(),
                }))
            }
            "file" => {
                let mut file = required(lock(&self.desk).file.clone())?;
                file.reader = ignoring(file.reader, query);
                Ok(file.open(&self.models, &self.budget))
            }
            "example" => {
                let (name, text) = page::example(&required(given.name)?)?;
                let source = Source::read(
                    text.as_bytes(),
                    &Reader::new(),
                    Format::from_path(name),
                    &self.budget,
                )?;
                source.into_editable().open(&self.models)
            }
            "keep" => {
                let mut desk = lock(&self.desk);
                let is_kept = desk.drafts.keep(given.revision, given.work)?;
                Ok(json!({ "kept": is_kept, "revision": desk.drafts.revision() }))
            }
            "save" => self.save(&required(given.document)?, given.name, &given.saving),
            "export" => {
                let (net, mut text) = (required(given.document)?.to_net()?, Vec::new());
                let renamings =
                    Writer::new(Format::Pnml).write_to(&net, &mut text, &Budget::new())?;
                let losses = Vec::from_iter(renamings.iter().map(ToString::to_string));
                Ok(json!({ "text": String::from_utf8_lossy(&text), "losses": losses }))
            }
            "model" => {
                let net = required(given.document)?.to_net()?;
                Ok(self.models.add(Model::new(net, &self.budget)))
            }
            "layout" => {
                let direction = if given.down {
                    Direction::Down
                } else {
                    Direction::Right
                };
                Ok(json!(Document::of(&laid_out(
                    required(given.document)?.to_net()?,
                    direction
                )?)?))
            }
            "copy" => Source::unfolded(&*model()?, &self.budget)?.open(&self.models),
            "play" => model()?.play(given.state.as_deref(), &given.steps),
            "parse" => model()?.property(&given.text).map(|_| json!({})),
            "ask" => {
                let (model, question) = (model()?, required(given.question)?);
                let budget = self.asking.begin(given.job, &self.budget);
                question.answer(&model, &given.text, given.untimed, &budget)
            }
            "progress" => Ok(self.asking.progress()),
            "cancel" => {
                self.asking.cancel(given.job);
                Ok(json!({}))
            }
            _ => Err(invalid("there is no such call")),
        }
    }

    /// Saves to the session's file, or to a new one called `name`, which then takes its place.
    fn save(&self, document: &Document, name: Option<String>, saving: &Saving) -> Result<Value> {
        let mut desk = lock(&self.desk);
        let Some(name) = name else {
            return required(desk.file.as_mut())?.save(document, saving);
        };
        let mut file = NetFile::beside(desk.file.as_ref(), &name)?;
        let reply = file.save(document, &saving.of_new_file())?;
        if reply.get("saved").is_some() {
            desk.drafts.move_to(&file.path)?;
            desk.file = Some(file);
        }
        Ok(reply)
    }
}
