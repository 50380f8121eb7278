//! The states in which no copy can move although one has not finished, exactly, as boxes.
//!
//! They are not upward closed, since one more copy may be able to move. So the boxes have zero tests.

use super::cases::Splitter;
use super::count::first_counters;
use super::{Location, Move, Role, System};
use crate::Result;
use crate::base::Meter;
use crate::counters::threads::expression::Expression;
use crate::counters::{Bound, Region, VariableId};

/// Something can move if the `condition` can hold, and there are copies at these counters.
struct Chance {
    mover: VariableId,
    partner: Option<VariableId>,
    condition: Expression<usize>,
}

pub(in crate::counters::threads) fn deadlocks(
    system: &System,
    text: &str,
    meter: &Meter,
) -> Result<Vec<Region>> {
    let splitter = Splitter {
        system,
        text,
        meter,
    };
    let first = first_counters(system);
    let at = |(machine, state): Location| VariableId::new(first[machine] + state);
    let (idle, chances) = chances(splitter, at)?;
    let waiting = Vec::from_iter(system.unfinished().into_iter().map(at));
    let conditions = Vec::from_iter(chances.iter().map(|chance| &chance.condition));
    let (mut found, nowhere) = (Vec::new(), 0..0);
    for case in splitter.cases(&Expression::Constant(true), &conditions, &nowhere)? {
        let values = splitter.counters(&case).map(|it| Bound::new(it, 1, None));
        let mut regions: Vec<Region> = vec![values.chain(idle.bounds().iter().copied()).collect()];
        for chance in &chances {
            if splitter.within(&chance.condition, &case).is_possible() {
                meter.spend(regions.len() * (1 + regions[0].bounds().len()))?;
                meter.expect(2 * regions.len() * regions[0].bytes())?;
                regions = regions
                    .into_iter()
                    .flat_map(|it| chance.missed_in(it))
                    .collect();
                splitter.check_size(regions.len(), &nowhere)?;
            }
        }
        for region in &regions {
            meter.spend(waiting.len())?;
            for &stuck in waiting.iter().filter(|&&it| region.bound(it).high > 0) {
                meter.spend(region.bounds().len())?;
                meter.charge(region.bytes())?;
                meter.push(&mut found, region.clone().at_least(stuck, 1))?;
            }
            splitter.check_size(found.len(), &nowhere)?;
        }
    }
    Ok(found)
}

/// The region with no copy where it can always move, and the chances that are left there.
fn chances(
    splitter: Splitter<'_>,
    at: impl Fn(Location) -> VariableId,
) -> Result<(Region, Vec<Chance>)> {
    let (system, receivers) = (splitter.system, splitter.system.receivers());
    let role = |step: &Move| step.signal.map(|signal| signal.0);
    let mut alone = Vec::from_iter(&system.moves);
    alone.retain(|step| !matches!(role(step), Some(Role::Send | Role::Receive)));
    alone.sort_by_key(|step| step.from);
    let (mut empty, mut chances) = (Vec::new(), Vec::new());
    for steps in alone.chunk_by(|a, b| a.from == b.from) {
        let condition = Expression::join(true, steps.iter().map(|step| system.enabling(step)));
        let cases = splitter.cases(&Expression::Constant(true), &[&condition], &steps[0].span)?;
        let mover = at(steps[0].from);
        match (cases.iter()).all(|case| splitter.within(&condition, case).is_possible()) {
            true => empty.push(Bound::new(mover, 0, Some(0))),
            false => chances.push(Chance {
                mover,
                partner: None,
                condition,
            }),
        }
    }
    let idle: Region = empty.into_iter().collect();
    let may_hold = |step: &&Move| idle.bound(at(step.from)).high > 0;
    for step in system.moves.iter().filter(may_hold) {
        let Some((Role::Send, channel)) = step.signal else {
            continue;
        };
        for other in receivers[channel]
            .iter()
            .map(|&it| &system.moves[it])
            .filter(may_hold)
        {
            let chance = Chance {
                mover: at(step.from),
                partner: Some(at(other.from)),
                condition: Expression::join(false, [system.enabling(step), other.guard.clone()]),
            };
            splitter.meter.spend(step.span.len() + other.span.len())?;
            splitter.meter.push(&mut chances, chance)?;
            splitter.check_size(chances.len(), &step.span)?;
        }
    }
    Ok((idle, chances))
}

impl Chance {
    /// The parts of `region` that lack the copies for this chance.
    fn missed_in(&self, region: Region) -> Vec<Region> {
        match self.partner {
            None => vec![region.at_most(self.mover, 0)],
            Some(partner) if partner == self.mover => vec![region.at_most(partner, 1)],
            Some(partner)
                if region
                    .bound(partner)
                    .high
                    .min(region.bound(self.mover).high)
                    == 0 =>
            {
                vec![region]
            }
            Some(partner) => vec![
                region.clone().at_most(self.mover, 0),
                region.at_most(partner, 0),
            ],
        }
    }
}
