//! Turns histories into the events and conditions that callers see.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::histories::{Histories, Node, ROOT, narrow};
use crate::base::{Meter, Stop};
use crate::engines::unfold::ConditionId;
use crate::engines::unfold::prefix::{Condition, Event, History, Occurrences};
use crate::engines::unfold::rules::Rules;

pub(super) struct Recorded {
    pub(super) history: u32,
    pub(super) first_output: u32,
}

/// A stop leaves the occurrences consistent, since room is made before anything is written.
pub(super) struct Recorder {
    occurrences: Occurrences,
    /// Events by rule and conditions. Without read arcs each has one history, and this is unused.
    events: HashTable<(u32, u32)>,
    needs: Vec<ConditionId>,
}

impl Recorder {
    pub(super) fn new(rules: &Rules) -> Self {
        let initial = rules.outputs(rules.start()).iter().map(|&place| Condition {
            place,
            producer: u32::MAX,
        });
        Self {
            occurrences: Occurrences {
                conditions: initial.collect(),
                ..Occurrences::default()
            },
            events: HashTable::new(),
            needs: Vec::new(),
        }
    }

    pub(super) fn occurrences(&self) -> &Occurrences {
        &self.occurrences
    }

    pub(super) fn finish(&mut self) -> Occurrences {
        std::mem::take(&mut self.occurrences)
    }

    pub(super) fn record(
        &mut self,
        node: &Node,
        cutoff: bool,
        histories: &Histories,
        rules: &Rules,
        meter: &Meter,
    ) -> Result<Recorded, Stop> {
        let (history, links) = (
            narrow(self.occurrences.histories.len())?,
            histories.links(node),
        );
        narrow(self.occurrences.links.len() + links.len())?;
        meter.reserve(&mut self.occurrences.histories, 1)?;
        meter.reserve(&mut self.occurrences.links, links.len())?;
        let condition = |&token: &u32| ConditionId::new(histories.token(token).condition as usize);
        self.needs.clear();
        self.needs
            .extend(histories.tokens(node).iter().map(condition));
        let event = self.event(node.rule, rules, meter)?;

        let all = &mut self.occurrences;
        all.links.extend(
            links
                .iter()
                .filter(|&&link| link != ROOT)
                .map(|&link| histories.public_id(link)),
        );
        all.histories.push(History {
            event,
            links_end: all.links.len() as u32,
            cutoff,
        });
        let event = &mut all.events[event as usize];
        event.cutoff &= cutoff;
        Ok(Recorded {
            history,
            first_output: event.first_output,
        })
    }

    /// The event of `rule` on the conditions in `needs`, which is added if it is new.
    fn event(&mut self, rule: u32, rules: &Rules, meter: &Meter) -> Result<u32, Stop> {
        let all = &mut self.occurrences;
        let mut hash = None;
        if rules.has_reads {
            let hash = *hash.insert(FixedState::default().hash_one((rule, &self.needs)) as u32);
            let is_same = |&(other, event): &(u32, u32)| {
                let event = || &all.events[event as usize];
                other == hash
                    && event().rule == rule
                    && all.needs[event().needs as usize..].starts_with(&self.needs)
            };
            if let Some(&(_, event)) = self.events.find(widen(hash), is_same) {
                return Ok(event);
            }
        }
        let (producer, outputs) = (all.events.len() as u32, rules.outputs(rule));
        narrow((all.needs.len() + self.needs.len()).max(all.conditions.len() + outputs.len()))?;
        meter.reserve(&mut all.events, 1)?;
        meter.reserve(&mut all.needs, self.needs.len())?;
        meter.reserve(&mut all.conditions, outputs.len())?;
        if let Some(hash) = hash {
            insert(&mut self.events, (hash, producer), meter)?;
        }
        all.events.push(Event {
            rule,
            needs: all.needs.len() as u32,
            first_output: all.conditions.len() as u32,
            cutoff: true,
        });
        all.needs.extend_from_slice(&self.needs);
        all.conditions
            .extend(outputs.iter().map(|&place| Condition { place, producer }));
        Ok(producer)
    }
}

/// A table's 64-bit hash from the half that is stored.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Adds an entry that is not in `table`, and charges for it.
fn insert(table: &mut HashTable<(u32, u32)>, entry: (u32, u32), meter: &Meter) -> Result<(), Stop> {
    if table.len() == table.capacity() {
        meter.charge(table.allocation_size())?;
        table
            .try_reserve(1, |entry| widen(entry.0))
            .map_err(|_| Stop::Memory)?;
    }
    table.insert_unique(widen(entry.0), entry, |entry| widen(entry.0));
    Ok(())
}
