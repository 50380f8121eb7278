//! From the bytes of a file to a document with a drawing.

use std::time::Duration;

use placet::Result;
use placet::explore::Graph;
use placet::formats::{Format, Reader};
use placet::net::{ColourUnfolder, Net, Placement, Position, Spot};
use placet::render::{Direction, lay_out};
use placet::run::Budget;
use serde_json::{Value, json};

use super::document::{Document, check_size};
use super::model::{Model, Models};

/// A net that takes longer to lay out is a tangle, and opens as rows of nodes.
const LAYOUT_TIME: Duration = Duration::from_secs(10);

/// The most nodes for which both directions are tried.
const MOST_TURNED: usize = 300;
/// About the room for a net in a laptop's window.
const STAGE: Position = Position::new(900.0, 650.0);

pub(super) struct Source {
    pub(super) net: Net,
    /// Why the file says more than a drawing can.
    pub(super) read_only: Option<&'static str>,
    budget: Budget,
}

pub(super) fn laid_out(net: Net, direction: Direction) -> Result<Net> {
    let placement = lay_out(&net, direction, &Budget::new().time_limit(LAYOUT_TIME))?;
    net.with_placement(placement)
}

/// Laid out across, unless the net is small and would be shown much larger downward.
fn laid_out_to_fit(net: &Net) -> Result<Net> {
    let across = laid_out(net.clone(), Direction::Right)?;
    if net.place_count() + net.transition_count() > MOST_TURNED {
        return Ok(across);
    }
    let shrinking = |net: &Net| {
        let spots = net.placement().into_iter().flat_map(|drawn| {
            let places = net.places().map(|id| drawn.place(id));
            places.chain(net.transitions().map(|id| drawn.transition(id)))
        });
        let excess = |spot: Spot| (spot.centre.x / STAGE.x).max(spot.centre.y / STAGE.y);
        spots.flatten().map(excess).fold(1.0, f64::max)
    };
    let down = laid_out(net.clone(), Direction::Down)?;
    Ok(if 1.2 * shrinking(&down) < shrinking(&across) {
        down
    } else {
        across
    })
}

/// Whether a `.pn` text has a `for name =`, which begins its loops and its constants.
fn has_loops(text: &str) -> bool {
    let in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    text.match_indices("for").any(|(at, word)| {
        let rest = &text[at + word.len()..];
        let after_name = rest.trim_start().trim_start_matches(in_name).trim_start();
        !text[..at].ends_with(in_name)
            && rest.starts_with(char::is_whitespace)
            && after_name.starts_with('=')
    })
}

impl Source {
    pub(super) fn read(
        bytes: &[u8],
        reader: &Reader,
        format: Option<Format>,
        budget: &Budget,
    ) -> Result<Self> {
        // A limit on states is for questions.
        let budget = budget.clone().state_limit(u64::MAX);
        let is_graph = Graph::is_saved(bytes);
        let reader = format.into_iter().fold(reader.clone(), Reader::format);
        let net = match is_graph {
            true => Graph::read_from(bytes, &budget)?.net().clone(),
            false => reader.folded().placed().read_bytes(bytes, &budget)?,
        };
        let read_only = match format {
            _ if is_graph => Some("it is a saved state graph"),
            _ if net.coloured().is_some() => Some("it is a coloured net"),
            Some(Format::GreatSpn) if net.place_groups().len() > 0 => Some("it is a coloured net"),
            Some(Format::Pnut) | None if has_loops(&String::from_utf8_lossy(bytes)) => {
                Some("its text has loops or constants")
            }
            _ => None,
        };
        Ok(Self {
            net,
            read_only,
            budget,
        })
    }

    /// A plain net with the behaviour of `model`, which can be edited.
    pub(super) fn unfolded(model: &Model, budget: &Budget) -> Result<Self> {
        let budget = budget.clone().state_limit(u64::MAX);
        let net = match model.played() {
            Ok(net) => net.clone(),
            Err(_) => {
                ColourUnfolder::new(&model.shown).unfold(&budget.clone().time_limit(LAYOUT_TIME))?
            }
        };
        Ok(Self {
            net,
            read_only: None,
            budget,
        })
    }

    /// The same net with no tie to its text, unless it has colours.
    pub(super) fn into_editable(mut self) -> Self {
        self.read_only = self.read_only.filter(|_| self.net.coloured().is_some());
        self
    }

    /// The document. One that is read-only cannot be turned back into its net, so that is kept.
    pub(super) fn open(self, models: &Models) -> Result<Value> {
        check_size(self.net.place_count() + self.net.transition_count())?;
        let net = match self.net.placement() {
            Some(_) => self.net,
            None => {
                laid_out_to_fit(&self.net).or_else(|_| self.net.with_placement(Placement::new()))?
            }
        };
        let document = Document::of(&net)?;
        let model = (self.read_only).map(|_| models.add(Model::new(net, &self.budget)));
        Ok(json!({ "document": document, "readOnly": self.read_only, "model": model }))
    }
}
