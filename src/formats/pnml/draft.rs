//! A net while it is read, with what cannot be settled before the end of the file.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::colour::KeptNodes;
use super::joining::OpenArcs;
use super::own::Postponed;
use super::pace::Paces;
use super::units::OpenUnit;
use super::values::{content, count_content, flag, reads_as};
use crate::base::Meter;
use crate::formats::Reader;
use crate::formats::reader::{charge, charge_node, check_defines, parse_count};
use crate::formats::xml::Element;
use crate::net::{Aspect, Net, NetBuilder};
use crate::{Error, PlaceId, Result, TransitionId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Place(PlaceId),
    Transition(TransitionId),
}

/// What a node is called, beside its id.
#[derive(Default)]
pub(super) struct Naming<'e> {
    pub(super) label: Option<&'e str>,
    /// Our own `<id>` element.
    pub(super) original_id: Option<Element<'e>>,
}

struct Reference {
    id: String,
    target: String,
    to_place: bool,
    span: Range<usize>,
    node: Option<Node>,
}

/// A place's id, its tokens, and where the file says so.
type FinalEntry = (String, u64, Range<usize>);

pub(super) struct Draft<'a> {
    pub(super) options: &'a Reader,
    pub(super) meter: &'a Meter,
    pub(super) builder: NetBuilder,
    pub(super) new_arcs: OpenArcs,
    /// The arcs that wait for the end of the file.
    pub(super) late_arcs: OpenArcs,
    pub(super) open_units: Vec<OpenUnit>,
    /// The first transition's priority in a tool whose order we do not know. All must share it.
    pub(super) unknown_priority: Option<i64>,
    /// The markings of TAPAAL's shared places.
    pub(super) shared_places: HashMap<String, u64>,
    pub(super) net_type: Option<String>,
    pub(super) paces: Paces,
    pub(super) own: Vec<Postponed>,
    /// The final marking that ProM's data nets spread over their places.
    pub(super) final_tokens: Vec<(PlaceId, u64)>,
    /// The names of nodes that we wrote under another id.
    pub(super) original_ids: Vec<(Node, String)>,
    pub(super) has_token_classes: bool,
    /// Whether a node has its position in attributes, as TAPAAL's have.
    pub(super) has_positions: bool,
    /// Whether reading has stopped at colours, and what is kept of them on the second reading.
    pub(super) has_colours: bool,
    pub(super) colours: Option<KeptNodes>,
    /// The one PIPE token class that is in use.
    pub(super) token_class: Option<String>,
    pub(super) constants: HashMap<String, String>,
    references: Vec<Reference>,
    reference_ids: HashMap<String, usize>,
    finals: Vec<Vec<FinalEntry>>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(options: &'a Reader, meter: &'a Meter) -> Self {
        Self {
            options,
            meter,
            builder: NetBuilder::new(),
            new_arcs: OpenArcs::default(),
            late_arcs: OpenArcs::default(),
            open_units: Vec::new(),
            unknown_priority: None,
            shared_places: HashMap::default(),
            net_type: None,
            paces: Paces::default(),
            own: Vec::new(),
            final_tokens: Vec::new(),
            original_ids: Vec::new(),
            has_token_classes: false,
            has_positions: false,
            has_colours: false,
            colours: None,
            token_class: None,
            constants: HashMap::default(),
            references: Vec::new(),
            reference_ids: HashMap::default(),
            finals: Vec::new(),
        }
    }

    pub(super) fn is_pipe_5(&self) -> bool {
        self.has_token_classes && self.net_type.is_none()
    }

    pub(super) fn drop_or_refuse(&mut self, aspect: Aspect, what: &str) -> Result<()> {
        self.options.drop_or_refuse(aspect, what, &mut self.builder)
    }

    /// The node with this id, or the one that a resolved reference stands for.
    pub(super) fn node(&self, id: &str) -> Option<Node> {
        (self.builder.find_place(id).map(Node::Place))
            .or_else(|| self.builder.find_transition(id).map(Node::Transition))
            .or_else(|| self.references[*self.reference_ids.get(id)?].node)
    }

    /// The id of a new node.
    pub(super) fn claim_id<'e>(&self, element: Element<'e>) -> Result<&'e str> {
        let id = element.required("id")?;
        if self.node(id).is_some() || self.reference_ids.contains_key(id) {
            return Err(Error::invalid(format!("two nodes have the id `{id}`")));
        }
        charge_node(id, self.meter)?;
        Ok(id)
    }

    /// Notes the node's original id, and gives its label.
    pub(super) fn name_node<'e>(
        &mut self,
        node: Node,
        naming: Naming<'e>,
    ) -> Result<Option<&'e str>> {
        let label = naming.label.filter(|label| !label.is_empty());
        charge(label.map_or(0, str::len), self.meter)?;
        let Some(id) = naming.original_id else {
            return Ok(label);
        };
        charge_node(id.text(), self.meter)?;
        self.meter
            .push(&mut self.original_ids, (node, id.text().to_owned()))?;
        // We show other tools the original id as the label of a node that has none.
        Ok(label.filter(|&label| label != id.text() || id.attribute("shown").is_none()))
    }

    /// A number, a TAPAAL constant, PIPE's `Default,1` or Renew's `[];[]`. `None` if the text is
    /// empty.
    pub(super) fn count(&mut self, text: &str) -> Result<Option<u64>> {
        let text = text.trim();
        match parse_count(text) {
            Ok(count) => {
                if self.net_type.as_deref() == Some("RefNet") {
                    self.builder
                        .skipped("the type `RefNet`, in which a number can be a token's value");
                }
                Ok(Some(count))
            }
            Err(_) if text.split(';').all(|token| reads_as(token, "[]")) => {
                Ok(Some(text.split(';').count() as u64))
            }
            Err(_) if text.is_empty() => Ok(None),
            Err(_) if text.contains("#(") || text.contains("cap(") => Err(Error::unsupported(
                format!("the weight `{text:.80}` depends on the marking"),
            )),
            Err(_)
                if text.contains(',')
                    && !text.starts_with(|first: char| first.is_ascii_digit()) =>
            {
                self.count_by_class(text).map(Some)
            }
            Err(error) => parse_count(self.constants.get(text).ok_or(error)?).map(Some),
        }
    }

    fn count_by_class(&mut self, text: &str) -> Result<u64> {
        let mut fields = text.split(',').map(str::trim);
        let mut total: u64 = 0;
        while let Some(class) = fields.next() {
            let count = parse_count(fields.next().unwrap_or_default())?;
            if count == 0 {
                continue;
            }
            let used = self.token_class.get_or_insert_with(|| class.to_owned());
            if used != class && self.colours.is_none() {
                self.has_colours = true;
                return Err(Error::unsupported(format!(
                    "the token classes `{used}` and `{class}` are both in use, which makes the net coloured"
                )));
            }
            total = total.saturating_add(count);
        }
        Ok(total)
    }

    pub(super) fn net_name(&mut self, name: Element<'_>) -> Result<()> {
        self.builder.name(content(name));
        Ok(())
    }

    /// Something that later nodes refer to by name.
    pub(super) fn declaration(&mut self, element: Element<'_>) -> Result<()> {
        if element.name() == "token" {
            self.has_token_classes = true;
            return Ok(());
        }
        if element.name() == "feature" {
            self.paces.is_stochastic = flag(element, "isStochastic")?;
            return Ok(());
        }
        // PIPE's named rates and markings.
        let is_definition = element.name() == "definition";
        let name = match element.attribute("id").or(element.attribute("name")) {
            Some(name) if is_definition && element.attribute("expression").is_some() => name,
            _ if is_definition => return Ok(()),
            _ => element.required("name")?,
        };
        charge_node(name, self.meter)?;
        if element.name() == "constant" || is_definition {
            let value = match self
                .options
                .defines
                .iter()
                .find(|(defined, _)| defined == name)
            {
                Some((_, value)) => value.to_string(),
                None if is_definition => element.required("expression")?.trim().to_owned(),
                None => element.required("value")?.trim().to_owned(),
            };
            self.constants.insert(name.to_owned(), value);
            return Ok(());
        }
        self.check_invariant(element.attribute("invariant").unwrap_or_default())?;
        self.unread_attributes(element, &["initialMarking", "invariant"])?;
        if let Some(text) = element.attribute("initialMarking") {
            let tokens = self.count(text).map_err(|error| element.blame(error))?;
            self.shared_places
                .insert(name.to_owned(), tokens.unwrap_or(0));
        }
        Ok(())
    }

    pub(super) fn reference(&mut self, element: Element<'_>) -> Result<()> {
        let id = self.claim_id(element)?.to_owned();
        self.unread_attributes(element, &["ref"])?;
        for label in element.children() {
            match label.name() {
                "toolspecific" => self.tool_data(label, |_, _, _| Ok(false))?,
                _ => self.unread_label(label, element.name())?,
            }
        }
        self.reference_ids.insert(id.clone(), self.references.len());
        let reference = Reference {
            id,
            target: element.required("ref")?.to_owned(),
            to_place: element.name() == "referencePlace",
            span: element.span(),
            node: None,
        };
        Ok(self.meter.push(&mut self.references, reference)?)
    }

    pub(super) fn final_markings(&mut self, element: Element<'_>) -> Result<()> {
        for marking in element.children() {
            if marking.name() != "marking" {
                self.unread(marking, "finalmarkings")?;
                continue;
            }
            let mut entries = Vec::new();
            for place in marking.children() {
                if place.name() != "place" {
                    self.unread(place, "marking")?;
                    continue;
                }
                let id = place.required("idref")?;
                self.unread_attributes(place, &["idref", "value"])?;
                let tokens = self
                    .count(count_content(place)?)
                    .map_err(|error| place.blame(error))?;
                self.meter.push(
                    &mut entries,
                    (id.to_owned(), tokens.unwrap_or(0), place.span()),
                )?;
            }
            self.meter.push(&mut self.finals, entries)?;
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Net> {
        check_defines(
            &self.options.defines,
            self.constants.keys().map(String::as_str),
        )?;
        for reference in 0..self.references.len() {
            self.resolve(reference)?;
        }
        self.close_arcs()?;
        self.close_units();
        for entries in std::mem::take(&mut self.finals) {
            let marked = entries
                .into_iter()
                .map(|(id, tokens, span)| match self.node(&id) {
                    Some(Node::Place(place)) => Ok((place, tokens)),
                    _ => Err(Error::invalid(format!(
                        "the final marking names `{id}`, which is not a place"
                    ))
                    .at_offset(span)),
                });
            let marked = marked.collect::<Result<Vec<_>>>()?;
            self.builder.final_marking(&marked);
        }
        if !self.final_tokens.is_empty() && !self.builder.has_final_marking(&self.final_tokens) {
            self.builder.final_marking(&self.final_tokens);
        }
        self.settle_paces()?;
        self.settle_own()?;
        if let Some(colours) = self.colours.take() {
            return colours.finish(self);
        }
        self.restore_ids();
        self.meter.poll()?;
        self.builder.build()
    }

    /// A node keeps its id if its name is taken, as it is when an editor has copied the node.
    fn restore_ids(&mut self) {
        let mut given = HashSet::default();
        let mut names = HashMap::default();
        for (node, name) in &self.original_ids {
            let is_place = matches!(node, Node::Place(_));
            if self.node(name).is_none() && given.insert((is_place, name)) {
                names.insert(*node, name.as_str());
            }
        }
        if !names.is_empty() {
            self.builder.rename(
                |place| names.get(&Node::Place(place)).copied(),
                |transition| names.get(&Node::Transition(transition)).copied(),
            );
        }
    }

    /// Follows a chain of references to its node, and notes that node at every link.
    fn resolve(&mut self, first: usize) -> Result<()> {
        let fault = |reference: &Reference, problem: &str| {
            let Reference {
                id, target, span, ..
            } = reference;
            Error::invalid(format!("the reference from `{id}` to `{target}` {problem}"))
                .at_offset(span.clone())
        };
        let mut chain = vec![first];
        let node = loop {
            self.meter.tick()?;
            let last = &self.references[chain[chain.len() - 1]];
            match (
                self.node(&last.target),
                self.reference_ids.get(&last.target),
            ) {
                (Some(node), _) => break node,
                (None, None) => return Err(fault(last, "names no node")),
                _ if chain.len() > self.references.len() => {
                    return Err(fault(last, "is part of a cycle"));
                }
                (None, Some(&next)) => chain.push(next),
            }
        };
        for link in chain {
            let reference = &mut self.references[link];
            if reference.to_place != matches!(node, Node::Place(_)) {
                return Err(fault(reference, "joins a place and a transition"));
            }
            reference.node = Some(node);
        }
        Ok(())
    }
}
