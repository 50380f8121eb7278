//! Reading a net of pm4py. In Python that would take longer than deciding its soundness.

use std::collections::{HashMap, HashSet};

use placet::net::{ArcKind, NetBuilder};
use placet::{Error, ErrorKind, PlaceId};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyMapping, PyString, PyType};

use crate::call::{invalid, natural, raise};
use crate::net::Net;

type Object<'py> = Bound<'py, PyAny>;

/// The net, a transition with a guard, one with a weighted inhibitor arc, and whether any has a
/// stochastic distribution.
type Converted = (Net, Option<String>, Option<String>, bool);

fn text(object: &Object<'_>) -> PyResult<String> {
    Ok(object.str()?.to_str()?.to_owned())
}

/// What pm4py keeps of a node or an arc that its class has no field for.
fn properties<'py>(object: &Object<'py>) -> PyResult<Bound<'py, PyDict>> {
    Ok(object
        .getattr(intern!(object.py(), "properties"))?
        .cast_into()?)
}

/// pm4py keeps nodes in sets, and lets their names repeat.
fn sorted<'py>(nodes: Object<'py>) -> PyResult<Vec<(String, Object<'py>)>> {
    let mut named = Vec::new();
    for node in nodes.try_iter()? {
        let node = node?;
        named.push((text(&node.getattr(intern!(node.py(), "name"))?)?, node));
    }
    named.sort_by(|left, right| left.0.cmp(&right.0));
    if named.windows(2).any(|pair| pair[0].0 == pair[1].0) {
        let mut taken = HashSet::<_>::from_iter(named.iter().map(|(name, _)| name.clone()));
        for same in named.chunk_by_mut(|left, right| left.0 == right.0) {
            let shared = same[0].0.clone();
            let numbered = (2_u64..).map(|number| format!("{shared}_{number}"));
            let fresh = numbered.filter(|name| taken.insert(name.clone()));
            same[1..]
                .iter_mut()
                .zip(fresh)
                .for_each(|(node, name)| node.0 = name);
        }
    }
    Ok(named)
}

/// Places are told apart by identity.
struct Places<'py> {
    ids: HashMap<usize, PlaceId>,
    _alive: Vec<(String, Object<'py>)>,
}

impl Places<'_> {
    fn id(&self, place: &Object<'_>) -> PyResult<PlaceId> {
        let found = self.ids.get(&place.as_ptr().addr()).copied();
        found.ok_or_else(|| raise(invalid(format!("`{place}` is not a place of this net"))))
    }

    fn marked(&self, marking: &Object<'_>) -> PyResult<Vec<(PlaceId, u64)>> {
        let mut marked = Vec::new();
        for item in marking.cast::<PyMapping>()?.items()? {
            let (place, tokens): (Object<'_>, Object<'_>) = item.extract()?;
            marked.push((self.id(&place)?, amount("tokens", &tokens)?));
        }
        marked.retain(|&(_, tokens)| tokens > 0);
        Ok(marked)
    }
}

fn amount(what: &str, value: &Object<'_>) -> PyResult<u64> {
    match value.cast::<PyFloat>().map(|float| float.value()) {
        Ok(float) if float == float as u32 as f64 => Ok(float as u64),
        _ => natural(what, value),
    }
}

/// The kinds that classes of arcs stand for.
#[derive(Default)]
struct Classes<'py>(Vec<(Bound<'py, PyType>, Option<ArcKind>)>);

impl<'py> Classes<'py> {
    fn special(&mut self, class: Bound<'py, PyType>) -> PyResult<Option<ArcKind>> {
        if let Some(&(_, kind)) = self.0.iter().find(|(known, _)| known.is(&class)) {
            return Ok(kind);
        }
        let mut kind = None;
        for base in class.mro() {
            kind = kind.or(match base.cast::<PyType>()?.name()?.to_str()? {
                "InhibitorArc" => Some(ArcKind::Inhibitor),
                "ResetArc" => Some(ArcKind::Reset),
                _ => None,
            });
        }
        self.0.push((class, kind));
        Ok(kind)
    }

    /// pm4py fires by an arc's class, and writes PNML by its property.
    fn kind(&mut self, arc: &Object<'py>, plain: ArcKind) -> PyResult<ArcKind> {
        let unsupported = || {
            let message = format!("the arc {arc} is of a type that placet does not have");
            raise(Error::new(ErrorKind::Unsupported, message))
        };
        let written = properties(arc)?.get_item(intern!(arc.py(), "arctype"))?;
        let written = written.as_ref().map(text).transpose()?;
        let kind = match (self.special(arc.get_type())?, written.as_deref()) {
            (Some(kind), _) => kind,
            (None, None | Some("normal")) => return Ok(plain),
            (None, Some("inhibitor")) => ArcKind::Inhibitor,
            (None, Some("reset")) => ArcKind::Reset,
            (None, Some(_)) => return Err(unsupported()),
        };
        (plain == ArcKind::Input)
            .then_some(kind)
            .ok_or_else(unsupported)
    }
}

#[pyfunction]
pub(crate) fn from_pm4py<'py>(
    net: Object<'py>,
    initial: Option<Object<'py>>,
    finals: Vec<Object<'py>>,
) -> PyResult<Converted> {
    let (py, mut builder, mut ids) = (net.py(), NetBuilder::new(), HashMap::new());
    builder.name(&text(&net.getattr(intern!(py, "name"))?)?);
    let places = sorted(net.getattr(intern!(py, "places"))?)?;
    ids.reserve(places.len());
    for (name, place) in &places {
        let id = builder.place(name, 0);
        ids.insert(place.as_ptr().addr(), id);
        if let Some(label) = properties(place)?.get_item(intern!(py, "place_name_tag"))? {
            builder.place_label(id, &text(&label)?);
        }
    }
    let places = Places {
        ids,
        _alive: places,
    };
    let sides: [(&Bound<'_, PyString>, _, _); 2] = [
        (
            intern!(py, "in_arcs"),
            intern!(py, "source"),
            ArcKind::Input,
        ),
        (
            intern!(py, "out_arcs"),
            intern!(py, "target"),
            ArcKind::Output,
        ),
    ];
    let (mut classes, mut guarded, mut weighted, mut has_rates) =
        (Classes::default(), None, None, false);
    for (name, transition) in sorted(net.getattr(intern!(py, "transitions"))?)? {
        let (id, label) = (
            builder.transition(&name),
            transition.getattr(intern!(py, "label"))?,
        );
        match label.is_none() {
            true => builder.silent(id),
            false => builder.transition_label(id, &text(&label)?),
        };
        let extras = properties(&transition)?;
        has_rates |= extras.contains(intern!(py, "stochastic_distribution"))?;
        if let Some(guard) = extras.get_item(intern!(py, "guard"))?
            && text(&guard)? != "true"
        {
            guarded = Some(name.clone());
        }
        for (arcs, end, plain) in sides {
            for arc in transition.getattr(arcs)?.try_iter()? {
                let arc = arc?;
                let (kind, place) = (classes.kind(&arc, plain)?, places.id(&arc.getattr(end)?)?);
                let mut weight =
                    amount("the weight of an arc", &arc.getattr(intern!(py, "weight"))?)?;
                if kind == ArcKind::Inhibitor && std::mem::replace(&mut weight, 1) != 1 {
                    weighted = Some(name.clone());
                }
                builder.arc(kind, place, id, weight);
            }
        }
    }
    if let Some(marking) = &initial {
        for (place, tokens) in places.marked(marking)? {
            builder.tokens(place, tokens);
        }
    }
    for marking in &finals {
        // pm4py gives an empty marking where it knows of none.
        if let marked @ [_, ..] = &places.marked(marking)?[..] {
            builder.final_marking(marked);
        }
    }
    Ok((
        Net(builder.build().map_err(raise)?),
        guarded,
        weighted,
        has_rates,
    ))
}
