//! The nested units of contest nets.

use foldhash::{HashMap, HashSet};

use super::draft::Draft;
use crate::Result;
use crate::formats::xml::Element;
use crate::net::Unit;

/// A unit with its lists of ids as the file gives them.
pub(super) struct OpenUnit {
    id: String,
    places: String,
    subunits: String,
}

impl Draft<'_> {
    pub(super) fn units(&mut self, element: Element<'_>) -> Result<()> {
        for unit in element
            .children_named("structure")
            .flat_map(|structure| structure.children_named("unit"))
        {
            let list = |name| unit.child(name).map_or("", Element::text).to_owned();
            let unit = OpenUnit {
                id: unit.attribute("id").unwrap_or_default().to_owned(),
                places: list("places"),
                subunits: list("subunits"),
            };
            self.meter.push(&mut self.open_units, unit)?;
        }
        Ok(())
    }

    /// Units are only a hint, so ones that do not fit the net are left out.
    pub(super) fn close_units(&mut self) {
        if let Some(units) = self.resolved_units().filter(|units| is_forest(units)) {
            self.builder.units(units);
        }
    }

    fn resolved_units(&self) -> Option<Vec<Unit>> {
        let ids = self.open_units.iter().map(|unit| unit.id.as_str());
        let positions: HashMap<_, _> = ids.zip(0..).collect();
        let resolve = |unit: &OpenUnit| {
            let places = unit
                .places
                .split_ascii_whitespace()
                .map(|id| self.builder.find_place(id));
            let children = unit
                .subunits
                .split_ascii_whitespace()
                .map(|id| positions.get(id).copied());
            Some(Unit {
                name: unit.id.clone(),
                places: places.collect::<Option<_>>()?,
                children: children.collect::<Option<_>>()?,
            })
        };
        self.open_units.iter().map(resolve).collect()
    }
}

/// Whether no place or unit has two owners, and no unit is nested in itself.
fn is_forest(units: &[Unit]) -> bool {
    let (mut places, mut nested) = (HashSet::default(), HashSet::default());
    let owned_once = units.iter().all(|unit| {
        unit.places.iter().all(|&place| places.insert(place))
            && unit.children.iter().all(|&child| nested.insert(child))
    });
    let mut waiting: Vec<_> = (0..units.len())
        .filter(|unit| !nested.contains(unit))
        .collect();
    let mut reached = 0;
    while owned_once && let Some(unit) = waiting.pop() {
        reached += 1;
        waiting.extend(&units[unit].children);
    }
    owned_once && reached == units.len()
}
