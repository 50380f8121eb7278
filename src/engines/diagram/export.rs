//! The diagram of the reachable markings, as a certificate holds it.

use super::race::Race;
use super::space::Space;
use crate::Result;
use crate::base::{Lists, Meter, stack};
use crate::net::Net;
use crate::proof::Level;

pub(crate) struct Reachable {
    race: Race,
    places: usize,
}

impl Reachable {
    pub(crate) fn new(net: &Net) -> Self {
        Self {
            race: Race::new(net, None),
            places: net.place_count(),
        }
    }

    /// The levels from the lowest up, unless the slice ends first.
    pub(crate) fn advance(&mut self, meter: &Meter) -> Result<Option<Vec<Level>>> {
        stack::with_room(2048 * (self.places + 16), || {
            let space = self.race.advance(meter)?;
            space.map(|space| levels(&space, meter)).transpose()
        })
    }
}

fn levels(space: &Space, meter: &Meter) -> Result<Vec<Level>> {
    let mut numbers = meter.filled(space.forest.capacity(), u32::MAX)?;
    let (mut levels, mut sets) = (Vec::new(), vec![space.reachable]);
    for level in (1..=space.top()).rev() {
        let (mut nodes, mut below) = (Lists::default(), Vec::new());
        for set in sets {
            meter.spend(space.forest.edges(set).len())?;
            let edges = space.forest.edges(set).iter().map(|edge| {
                let number = &mut numbers[edge.child as usize];
                if *number == u32::MAX {
                    *number = below.len() as u32;
                    below.push(edge.child);
                }
                (edge.tokens, *number)
            });
            nodes.try_push(edges, meter)?;
        }
        let places = space.layout.places(level).iter();
        let places = places.map(|place| place.index() as u32).collect();
        levels.push(Level { places, nodes });
        sets = below;
    }
    levels.reverse();
    Ok(levels)
}
