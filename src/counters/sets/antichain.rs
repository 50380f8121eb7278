//! Sets as antichains of regions.

use hashbrown::HashMap;

use super::{Allowance, SetSize, Sets};
use crate::Result;
use crate::base::Stop;
use crate::counters::index::RegionIndex;
use crate::counters::{Bound, Region, Rule, VariableId};

/// The provider that keeps a set as regions of which none includes another.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Antichains;

/// A set of [`Antichains`].
#[derive(Clone, Debug, Default)]
pub struct Antichain {
    /// `None` where a wider region has taken a member's place.
    slots: Vec<Option<Region>>,
    members: usize,
    bounds: usize,
    /// Finds a member that includes a region.
    index: RegionIndex,
    /// The slots that bound each variable, among which are the members that a region includes.
    bounded_by: HashMap<VariableId, Vec<usize>>,
}

impl Antichains {
    /// The provider, which has no state of its own.
    pub fn new() -> Self {
        Self
    }
}

impl Antichain {
    fn members(&self) -> impl Iterator<Item = &Region> {
        self.slots.iter().flatten()
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.slots[..])
            + self.bounds * (size_of::<Bound>() + size_of::<usize>())
            + self.index.node_count() * RegionIndex::NODE_BYTES
    }

    fn has_member_around(&self, region: &Region, allowance: &Allowance) -> Result<bool> {
        let mut work = 0;
        let found = self.index.including(region, None, &mut work).is_some();
        allowance.spend(work).map(|()| found)
    }

    fn insert(&mut self, region: &Region, allowance: &Allowance) -> Result<()> {
        if self.has_member_around(region, allowance)? {
            return Ok(());
        }
        let lists = region
            .bounds()
            .iter()
            .map(|bound| self.bounded_by.get(&bound.variable));
        let suspects = match lists.min_by_key(|list| list.map_or(0, Vec::len)) {
            Some(rarest) => rarest.cloned().unwrap_or_default(),
            None => (0..self.slots.len()).collect(),
        };
        allowance.spend(suspects.len() + region.bounds().len())?;
        for slot in suspects {
            if let Some(narrower) = self.slots[slot].take_if(|member| region.includes(member)) {
                self.index.set(&narrower, None);
                self.members -= 1;
                self.bounds -= narrower.bounds().len();
            }
        }
        for bound in region.bounds() {
            self.bounded_by
                .entry(bound.variable)
                .or_default()
                .push(self.slots.len());
        }
        self.index.reserve(region)?;
        self.slots.try_reserve(1).map_err(|_| Stop::Memory)?;
        self.index.set(region, Some(self.slots.len()));
        self.slots.push(Some(region.clone()));
        self.members += 1;
        self.bounds += region.bounds().len();
        allowance.fit(self.bytes())
    }

    /// Whether the members together hold all of `region`.
    fn covers(&self, region: &Region, bounded: &[&Region], allowance: &Allowance) -> Result<bool> {
        // A member without upper bounds that holds a part's least state holds the whole part.
        let mut parts = vec![region.clone()];
        while let Some(mut part) = parts.pop() {
            if self.has_member_around(&part, allowance)? {
                continue;
            }
            allowance.spend(bounded.len())?;
            let holds_least = |member: &&&Region| {
                member
                    .bounds()
                    .iter()
                    .all(|bound| bound.allows(part.bound(bound.variable).low))
            };
            let Some(member) = bounded.iter().find(holds_least) else {
                return Ok(false);
            };
            for &Bound { variable, high, .. } in member.bounds() {
                if high < part.bound(variable).high {
                    parts.push(part.clone().at_least(variable, high + 1));
                    part = part.at_most(variable, high);
                }
            }
        }
        Ok(true)
    }
}

impl Sets for Antichains {
    type Set = Antichain;

    fn name(&self) -> &str {
        "antichain"
    }

    fn unit(&self) -> &str {
        "bounds"
    }

    fn represent(&mut self, regions: &[Region], allowance: &Allowance) -> Result<Antichain> {
        let mut set = Antichain::default();
        let mut regions = regions.iter().filter(|region| !region.is_empty());
        regions
            .try_for_each(|region| set.insert(region, allowance))
            .map(|()| set)
    }

    fn union(
        &mut self,
        mut left: Antichain,
        right: &Antichain,
        allowance: &Allowance,
    ) -> Result<Antichain> {
        right
            .members()
            .try_for_each(|region| left.insert(region, allowance))
            .map(|()| left)
    }

    fn intersect(
        &mut self,
        left: &Antichain,
        right: &Antichain,
        allowance: &Allowance,
    ) -> Result<Antichain> {
        let mut set = Antichain::default();
        for region in left.members() {
            allowance.spend(right.slots.len())?;
            let mut common = right
                .members()
                .filter_map(|other| region.intersection(other));
            common.try_for_each(|both| set.insert(&both, allowance))?;
        }
        Ok(set)
    }

    fn difference(
        &mut self,
        left: &Antichain,
        right: &Antichain,
        allowance: &Allowance,
    ) -> Result<Antichain> {
        let bounded: Vec<&Region> = right
            .members()
            .filter(|member| !member.is_upward_closed())
            .collect();
        let mut set = Antichain::default();
        for region in left.members() {
            if !right.covers(region, &bounded, allowance)? {
                set.insert(region, allowance)?;
            }
        }
        Ok(set)
    }

    fn is_empty(&mut self, set: &Antichain, _: &Allowance) -> Result<bool> {
        Ok(set.members == 0)
    }

    fn pre(&mut self, rule: &Rule, set: &Antichain, allowance: &Allowance) -> Result<Antichain> {
        self.pre_all(std::slice::from_ref(rule), set, allowance)
    }

    fn pre_all(
        &mut self,
        rules: &[Rule],
        set: &Antichain,
        allowance: &Allowance,
    ) -> Result<Antichain> {
        let mut all = Antichain::default();
        for rule in rules {
            for region in set.members() {
                let before = rule.predecessors(region, allowance)?;
                before
                    .iter()
                    .try_for_each(|region| all.insert(region, allowance))?;
            }
        }
        Ok(all)
    }

    fn regions(&mut self, set: &Antichain, limit: usize, _: &Allowance) -> Result<Vec<Region>> {
        Ok(set.members().take(limit).cloned().collect())
    }

    fn size(&mut self, set: &Antichain) -> SetSize {
        SetSize::new(set.members as u64, set.bounds as u64, set.bytes())
    }
}
