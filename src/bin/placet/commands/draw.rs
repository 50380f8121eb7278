//! `placet draw`: pictures of nets, graphs, prefixes and runs.

use std::path::Path;

use placet::check::Checker;
use placet::explore::StateId;
use placet::logic::{Property, Reason, Verdict};
use placet::net::{ColourUnfolder, Net, Trace};
use placet::render::{Direction, Picture};
use placet::run::Budget;
use placet::{Error, ErrorKind, Result};
use serde_json::json;

use super::unfold;
use crate::graphs::{GraphInput, note_omissions};
use crate::input::{Model, place_named};
use crate::limits::Run;
use crate::output::{Status, usage_error};
use crate::pictures::PictureFormat;

/// States or events that are built for a picture of their beginning, unless the limit asks for more.
const ENOUGH: usize = 100_000;

#[derive(clap::Args)]
#[command(after_help = "-o FILE writes to a .svg, .dot or .gv file instead of standard output.")]
pub(crate) struct Args {
    /// What to draw [default: what the other options apply to, or else what the file holds]
    #[arg(long, value_enum)]
    show: Option<Subject>,
    /// Write DOT instead of SVG
    #[arg(long)]
    dot: bool,
    /// Draw a coloured net with a node for each colour and binding
    #[arg(long)]
    unfolded: bool,
    #[command(flatten)]
    graph: GraphInput,
    #[command(flatten)]
    part: Part,
    #[command(flatten)]
    witness: Witness,
    #[command(flatten)]
    look: Look,
    #[command(flatten, next_help_heading = "Prefix")]
    unfolding: unfold::Options,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Subject {
    /// The net with its tokens
    Net,
    /// Its state graph
    Graph,
    /// The complete prefix of its unfolding
    Prefix,
    /// Its merged process
    Merged,
    /// The markings along a run
    Witness,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Part to draw")]
struct Part {
    /// Start a graph at this state
    #[arg(long, value_name = "STATE")]
    start: Option<usize>,
    /// Show the states from which the start can be reached
    #[arg(long)]
    backward: bool,
    /// Show the part of a net that is near this place
    #[arg(long, value_name = "PLACE", conflicts_with_all = ["start", "backward"])]
    around: Option<String>,
    /// Show only what is within this many edges, arcs or events of the start
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    /// Allow this many nodes, and four times as many edges [default: 500, or 20000 in DOT]
    #[arg(long, value_name = "NODES")]
    limit: Option<usize>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Run to draw, or to mark in a net or a graph")]
#[group(multiple = false)]
struct Witness {
    /// These firings, written as `check` prints them: 'a b', or 'a (b c)*' if the end repeats
    #[arg(long, value_name = "TRANSITIONS", allow_hyphen_values = true)]
    trace: Option<String>,
    /// A run to a deadlock
    #[arg(long)]
    deadlock: bool,
    /// The example or counterexample that `check --formula` gives
    #[arg(long, value_name = "F", allow_hyphen_values = true)]
    formula: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Look")]
struct Look {
    /// The way in which the picture reads [default: as the net's file draws it, or else down, unless that is very wide]
    #[arg(long, value_enum)]
    direction: Option<Way>,
    /// Show a graph's states by their numbers alone
    #[arg(long)]
    no_labels: bool,
    /// Replace the heading
    #[arg(long)]
    title: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Way {
    Down,
    Right,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let path = run.product().unwrap_or(Path::new("-"));
        let format = self.format(path);
        let mut model = self.graph.net.read_drawn(run)?;
        // Only the net itself can be drawn with its colours.
        if let Model::Net(net) = &model
            && (self.unfolded || self.witness.is_given() || self.subject(&model) != Subject::Net)
        {
            model = Model::Net(
                ColourUnfolder::new(net).unfold(&run.budget.clone().state_limit(u64::MAX))?,
            );
        }
        let net = match &model {
            Model::Net(net) => net.clone(),
            Model::Graph(graph) => graph.net().clone(),
        };
        let subject = self.subject(&model);
        let trace = self.witness.find(&net, run)?;
        let finish = |picture: Picture<'_>| {
            let picture = self.look.apply(self.part.apply(picture, &net)?);
            let text = format.render(
                &trace.iter().fold(picture, Picture::highlight),
                &run.resumed(),
            )?;
            let mut json = json!({ "format": format.name() });
            run.note_ignored(&net, &mut json);
            run.deliver(path, &text, json)
        };
        match (subject, &trace) {
            (Subject::Net, _) => finish(Picture::net(&net)),
            (Subject::Witness, Some(trace)) => finish(Picture::witness(&net, trace)),
            (Subject::Witness, None) => {
                usage_error("a witness needs --trace, --deadlock or --formula")
            }
            (Subject::Prefix, _) => {
                let budget = self
                    .part
                    .enough_states(run)
                    .into_iter()
                    .fold(run.share(0.75), Budget::state_limit);
                let prefix = self.unfolding.unfolder(&net).unfold(&budget)?;
                finish(Picture::prefix(&prefix))
            }
            (Subject::Merged, _) => {
                let process = self.unfolding.unfolder(&net).merge(&run.share(0.75))?;
                finish(Picture::merged(&process))
            }
            (Subject::Graph, _) => {
                let graph = self
                    .graph
                    .graph_of(model, run, self.part.enough_states(run))?;
                note_omissions(&graph, run);
                finish(Picture::graph(&graph))
            }
        }
    }

    fn format(&self, path: &Path) -> PictureFormat {
        match path.extension() {
            _ if self.dot => PictureFormat::Dot,
            Some(_) => PictureFormat::of(path)
                .unwrap_or_else(|| usage_error("pictures are written as .svg, .dot or .gv")),
            None => PictureFormat::Svg,
        }
    }

    fn subject(&self, model: &Model) -> Subject {
        let Self { part, witness, .. } = self;
        let needs_graph = self.graph.names_a_kind() || part.start.is_some() || part.backward;
        match self.show {
            Some(shown) if needs_graph && shown != Subject::Graph => {
                usage_error("--start, --backward and the kinds of graph apply to `--show graph`")
            }
            Some(shown) if part.around.is_some() && shown != Subject::Net => {
                usage_error("--around applies to `--show net`")
            }
            Some(shown) => shown,
            None if needs_graph => Subject::Graph,
            None if part.around.is_some() => Subject::Net,
            None if matches!(model, Model::Graph(_)) => Subject::Graph,
            None if witness.is_given() => Subject::Witness,
            None => Subject::Net,
        }
    }
}

impl Part {
    /// A picture of the first states needs only those, so a huge graph is not built for it.
    fn enough_states(&self, run: &Run) -> Option<u64> {
        let wanted = self
            .start
            .unwrap_or(0)
            .saturating_add(self.limit.unwrap_or(0));
        (!self.backward && !run.has_state_limit())
            .then(|| wanted.saturating_mul(100).max(ENOUGH) as u64)
    }

    fn apply<'a>(&self, mut picture: Picture<'a>, net: &Net) -> Result<Picture<'a>> {
        if let Some(name) = &self.around {
            picture = picture.around(place_named(net, name)?);
        }
        picture = self
            .start
            .map(StateId::new)
            .into_iter()
            .fold(picture, Picture::start);
        picture = self.depth.into_iter().fold(picture, Picture::depth);
        picture = self.limit.into_iter().fold(picture, Picture::limit);
        Ok(picture.backward(self.backward))
    }
}

impl Look {
    fn apply<'a>(&self, mut picture: Picture<'a>) -> Picture<'a> {
        picture = match self.direction {
            Some(Way::Down) => picture.direction(Direction::Down),
            Some(Way::Right) => picture.direction(Direction::Right),
            None => picture,
        };
        self.title
            .as_deref()
            .into_iter()
            .fold(picture, Picture::title)
            .labels(!self.no_labels)
    }
}

impl Witness {
    fn is_given(&self) -> bool {
        self.trace.is_some() || self.deadlock || self.formula.is_some()
    }

    fn find(&self, net: &Net, run: &Run) -> Result<Option<Trace>> {
        let property = match (&self.trace, &self.formula) {
            (Some(text), _) => return Trace::parse(text, net).map(Some),
            (_, Some(text)) => Property::parse(text, net)?.named(text),
            _ if self.deadlock => Property::deadlock(),
            _ => return Ok(None),
        };
        let answer = Checker::new(net)
            .check(std::slice::from_ref(&property), &run.share(0.5))
            .remove(0);
        let (kind, why) = match (answer.witness(), answer.verdict()) {
            (Some(trace), _) => return Ok(Some(trace.clone())),
            (None, Verdict::Unknown(Reason::Stopped(stop))) => return Err((*stop).into()),
            (None, Verdict::Unknown(reason)) => {
                (ErrorKind::Unsupported, format!("unknown, as {reason}"))
            }
            (None, verdict) => (
                ErrorKind::Invalid,
                format!("{verdict}, which no single run shows"),
            ),
        };
        Err(Error::new(
            kind,
            format!("there is no run to draw: `{}` is {why}", property.name()),
        ))
    }
}
