//! Symmetric nets, and PIPE's token classes.
//!
//! The plain reader stops where it meets colours. The file is then read again with [`KeptNodes`]:
//! the plain reader sees to pages, references, names and all else that has no colour, and the
//! elements of the nodes are kept until the declarations, which may come last, are known.

mod classes;
mod scalars;
mod sorts;
mod terms;
mod text;

use std::sync::Arc;

use super::arcs::Role;
use super::draft::{Draft, Node};
use super::values::{check_single, content};
use crate::base::Meter;
use crate::formats::xml::{Element, KeptElement};
use crate::net::colour::{Bag, Column, Inscription, Model, Place, Transition, Value, with_stack};
use crate::net::{ArcKind, Aspect, Net};
use crate::{Error, Result};
use classes::Classes;
use sorts::{Typer, describe, distinct_names, only_child};

/// Whether `label` is one of a symmetric net.
pub(super) fn is_structured(label: Element<'_>) -> bool {
    label
        .child("structure")
        .is_some_and(|structure| structure.children().next().is_some())
}

/// The elements of a coloured net, in the order of their ids.
#[derive(Default)]
pub(super) struct KeptNodes {
    declarations: Vec<KeptElement>,
    places: Vec<KeptElement>,
    transitions: Vec<KeptElement>,
    arcs: Vec<KeptArc>,
}

struct KeptArc {
    element: KeptElement,
    role: Role,
    /// What the arc weighs apart from a coloured inscription.
    weight: u64,
    ends: [String; 2],
}

/// An arc whose ends are found.
#[derive(Clone, Copy)]
struct Link<'e> {
    element: Element<'e>,
    place: usize,
    kind: ArcKind,
    weight: u64,
}

impl KeptNodes {
    pub(super) fn keep(&mut self, element: Element<'_>, meter: &Meter) -> Result<()> {
        let kept = match element.name() {
            "declaration" => &mut self.declarations,
            "place" => &mut self.places,
            "transition" => &mut self.transitions,
            _ => return Ok(()),
        };
        Ok(meter.push(kept, element.keep(meter)?)?)
    }

    pub(super) fn keep_arc(
        &mut self,
        element: Element<'_>,
        ends: [&str; 2],
        role: Role,
        weight: u64,
        meter: &Meter,
    ) -> Result<()> {
        let arc = KeptArc {
            element: element.keep(meter)?,
            role,
            weight,
            ends: ends.map(str::to_owned),
        };
        Ok(meter.push(&mut self.arcs, arc)?)
    }

    /// By transition, its arcs.
    fn links(&self, draft: &Draft<'_>) -> Result<Vec<Vec<Link<'_>>>> {
        let mut links = vec![Vec::new(); self.transitions.len()];
        for KeptArc {
            element,
            role,
            weight,
            ends: [source, target],
        } in &self.arcs
        {
            let element = element.get();
            let fault = |problem: &str| {
                element.blame(Error::invalid(format!(
                    "the arc from `{source}` to `{target}` {problem}"
                )))
            };
            let (place, transition, flow) = match (draft.node(source), draft.node(target)) {
                (Some(Node::Place(place)), Some(Node::Transition(transition))) => {
                    (place, transition, ArcKind::Input)
                }
                (Some(Node::Transition(transition)), Some(Node::Place(place))) => {
                    (place, transition, ArcKind::Output)
                }
                (Some(_), Some(_)) => return Err(fault("joins two nodes of one kind")),
                _ => return Err(fault("names no node at one end")),
            };
            let kinds: &[ArcKind] = match role {
                Role::Flow => &[flow],
                Role::BothWays => &[ArcKind::Input, ArcKind::Output],
                Role::Fixed(kind @ (ArcKind::Inhibitor | ArcKind::Read)) => &[*kind],
                Role::Stopwatch => &[],
                Role::Fixed(_) => {
                    return Err(
                        element.blame(Error::unsupported("a coloured net cannot have a reset arc"))
                    );
                }
            };
            let link = |&kind| Link {
                element,
                place: place.index(),
                kind,
                weight: *weight,
            };
            links[transition.index()].extend(kinds.iter().map(link));
        }
        Ok(links)
    }

    /// The folded net, from a draft whose references are resolved.
    pub(super) fn finish(self, mut draft: Draft<'_>) -> Result<Net> {
        let (links, meter, tests_zero) = (self.links(&draft)?, draft.meter, draft.is_pipe_5());
        let outline = std::mem::take(&mut draft.builder).build()?;
        let lists = self
            .declarations
            .iter()
            .flat_map(|label| label.get().children_named("structure"));
        let declarations: Vec<_> = lists
            .flat_map(Element::children)
            .flat_map(Element::children)
            .collect();
        let nodes = self
            .places
            .iter()
            .chain(self.arcs.iter().map(|arc| &arc.element));
        let classes = Classes::in_use(nodes.map(KeptElement::get))?;
        let mut model = Model::like(&outline);
        if outline.has_fairness() {
            model.dropped.push(Aspect::Fairness);
        }
        if outline.final_markings().len() > 0 {
            model
                .skipped
                .push("the final marking of a coloured net".to_owned());
        }
        with_stack(|| {
            let mut labels = Labels {
                typer: Typer::new(&declarations, meter)?,
                classes,
                tests_zero,
            };
            // An enumeration may be declared in the type of a later place.
            for (id, element) in outline.places().zip(&self.places) {
                let (name, element) = (outline.place_name(id), element.get());
                let (sort, sort_text) = match outline.capacity(id) {
                    Some(_) => Err(Error::unsupported("a coloured net cannot have a capacity")),
                    None => labels.sort(element),
                }
                .map_err(|error| element.blame(error).within(&format!("place `{name}`")))?;
                let label = outline.place_label(id).map(str::to_owned);
                model.places.push(Place {
                    name: name.to_owned(),
                    label,
                    sort,
                    sort_text,
                    initial: Bag::EMPTY,
                    initial_text: String::new(),
                });
            }
            for ((place, element), &count) in model
                .places
                .iter_mut()
                .zip(&self.places)
                .zip(outline.initial_marking())
            {
                (place.initial, place.initial_text) = labels
                    .multiset(
                        element.get(),
                        ["hlinitialMarking", "initialMarking"],
                        count,
                        &place.sort,
                    )
                    .map_err(|error| {
                        element
                            .get()
                            .blame(error)
                            .within(&format!("place `{}`", place.name))
                    })?;
            }
            for ((id, element), links) in outline.transitions().zip(&self.transitions).zip(links) {
                let mut transition = labels.transition(
                    outline.transition_name(id),
                    element.get(),
                    &links,
                    &model.places,
                )?;
                transition.label = outline.transition_label(id).map(str::to_owned);
                model.transitions.push(transition);
            }
            model.fold(meter)
        })
    }
}

/// Reads the coloured labels of nodes and arcs.
struct Labels<'e> {
    typer: Typer<'e>,
    classes: Option<Classes>,
    /// Whether inhibitors test for zero whatever they weigh.
    tests_zero: bool,
}

/// The term or the sort in the label `name` of `owner`, unless that is missing or blank.
fn structure<'e>(owner: Element<'e>, name: &str) -> Result<Option<Element<'e>>> {
    check_single(owner, name)?;
    let Some(label) = owner.child(name) else {
        return Ok(None);
    };
    match label
        .child("structure")
        .filter(|structure| structure.children().next().is_some())
    {
        Some(structure) => only_child(structure).map(Some),
        None if matches!(
            (name, content(label)),
            (_, "") | ("type", "dot") | ("condition", "true")
        ) =>
        {
            Ok(None)
        }
        None => Err(label.blame(Error::unsupported(format!(
            "<{name}> has no <structure>, and its text is only a comment"
        )))),
    }
}

impl<'e> Labels<'e> {
    fn sort(&mut self, place: Element<'e>) -> Result<(Vec<Arc<Column>>, String)> {
        if let Some(sort) = structure(place, "type")? {
            return Ok((self.typer.sort(sort)?, self.typer.text(sort)));
        }
        let sort = Vec::from_iter(self.classes.as_ref().map(Classes::column));
        let text = describe(&sort);
        Ok((sort, text))
    }

    /// The tokens of a place or an arc: in its coloured label, or by class in its plain label, or
    /// else `count` dots.
    fn multiset(
        &mut self,
        owner: Element<'e>,
        [coloured, plain]: [&str; 2],
        count: u64,
        sort: &[Arc<Column>],
    ) -> Result<(Bag, String)> {
        if let Some(term) = structure(owner, coloured)? {
            return Ok((self.typer.bag(term, sort)?, self.typer.text(term)));
        }
        match &self.classes {
            Some(classes) if sort == [classes.column()] => classes.multiset(owner, plain, count),
            _ if sort.is_empty() || count == 0 => {
                let text = if count == 0 {
                    String::new()
                } else {
                    count.to_string()
                };
                Ok((
                    Bag::Token(Vec::new()).scaled(Value::Constant(count as i64)),
                    text,
                ))
            }
            _ => Err(Error::invalid(format!(
                "there is no <{coloured}> to say which colours of {} are meant",
                describe(sort)
            ))),
        }
    }

    fn inscription(&mut self, link: Link<'e>, place: &Place) -> Result<(Bag, String)> {
        let names = ["hlinscription", "inscription"];
        if link.kind != ArcKind::Inhibitor {
            return self.multiset(link.element, names, link.weight, &place.sort);
        }
        // TAPAAL, which gives the kind as an attribute, counts the tokens of all colours.
        let is_by_colour = link.element.child("type").is_some() && !self.tests_zero;
        let names_colours = structure(link.element, names[0])?.is_some()
            || self.classes.is_some() && link.weight > 0;
        match if self.tests_zero { 1 } else { link.weight } {
            _ if is_by_colour && names_colours => {
                self.multiset(link.element, names, link.weight, &place.sort)
            }
            weight if weight == 1 || weight > 1 && place.sort.is_empty() => Ok((
                Bag::every(&place.sort).scaled(Value::Constant(weight as i64)),
                weight.to_string(),
            )),
            weight => Err(Error::unsupported(format!(
                "an inhibitor that counts to {weight} over all colours together"
            ))),
        }
    }

    fn transition(
        &mut self,
        name: &str,
        element: Element<'e>,
        links: &[Link<'e>],
        places: &[Place],
    ) -> Result<Transition> {
        let mut transition = Transition {
            name: name.to_owned(),
            ..Transition::default()
        };
        self.typer.scope.variables = Some(Vec::new());
        let mut links = links.to_vec();
        links.sort_by_key(|link| (link.kind, link.place));
        for &link in &links {
            let place = &places[link.place];
            let blame = |error| {
                link.element
                    .blame(error)
                    .within(&format!("the arc between `{}` and `{name}`", place.name))
            };
            let (bag, text) = self.inscription(link, place).map_err(blame)?;
            let kinds: &[ArcKind] = match link.kind {
                ArcKind::Read
                    if links.iter().any(|other| {
                        other.place == link.place && other.element.span() != link.element.span()
                    }) =>
                {
                    return Err(blame(Error::unsupported(
                        "a coloured read arc cannot have another arc beside it",
                    )));
                }
                ArcKind::Read => &[ArcKind::Input, ArcKind::Output],
                _ => &[link.kind],
            };
            for &kind in kinds {
                match transition
                    .arcs
                    .last_mut()
                    .filter(|last| (last.place, last.kind) == (link.place, kind))
                {
                    Some(parallel) if kind != ArcKind::Inhibitor => {
                        parallel.bag = Bag::sum([
                            std::mem::replace(&mut parallel.bag, Bag::EMPTY),
                            bag.clone(),
                        ]);
                        parallel.text.extend([" + ", &text]);
                    }
                    _ => transition.arcs.push(Inscription {
                        place: link.place,
                        kind,
                        bag: bag.clone(),
                        text: text.clone(),
                    }),
                }
            }
        }
        let in_guard = |error: Error| error.within(&format!("the guard of transition `{name}`"));
        if let Some(guard) = structure(element, "condition").map_err(in_guard)? {
            transition.guard = self
                .typer
                .condition(guard)
                .map_err(in_guard)?
                .into_conjuncts();
            transition.guard_text = self.typer.text(guard);
        }
        let (declarations, slots): (Vec<_>, Vec<_>) = self
            .typer
            .scope
            .variables
            .take()
            .into_iter()
            .flatten()
            .unzip();
        transition.variables = distinct_names(&declarations)
            .into_iter()
            .zip(slots)
            .collect();
        transition.variables.sort_by(|a, b| a.0.cmp(&b.0));
        transition.domains = std::mem::take(&mut self.typer.scope.domains);
        Ok(transition)
    }
}
