//! The token game on a coloured net itself, which binds variables as it goes.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::binder::{Binder, Scan};
use super::evaluate::{Tokens, any_is, checked};
use super::plan::{Pattern, Plan, patterns};
use super::relation::Relation;
use super::{Bag, ColouredNet, Inscription, Instance, Model, Room};
use crate::base::Meter;
use crate::net::ArcKind;
use crate::{Error, PlaceId, Result, TransitionId};

/// What is known of a transition in the present marking.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    Unknown,
    Disabled,
    /// Under the binding that is kept for it.
    Enabled,
    /// It was, but the marking has changed since.
    Doubtful,
}

struct Rule<'a> {
    patterns: Vec<Pattern<'a>>,
    /// By their first pattern.
    plans: Vec<Option<Plan<'a>>>,
    /// The arcs without variables, and the fewest tokens that the others need in their places.
    fixed_arcs: Vec<&'a Inscription>,
    needs: Vec<(usize, u64)>,
    status: Status,
    binding: Vec<u64>,
}

/// A marking of a coloured net. Its nodes go by the ids of the folded net.
pub(crate) struct Game<'a> {
    net: &'a ColouredNet,
    meter: &'a Meter,
    pub(super) relations: Vec<Relation>,
    /// By place and by the number of the colour.
    pub(super) counts: Vec<Vec<u64>>,
    totals: Vec<u64>,
    fingerprint: u64,
    rules: Vec<Rule<'a>>,
    /// By place, the transitions that test it and how.
    testers: Vec<Vec<(usize, ArcKind)>>,
    tokens: Tokens,
    pub(crate) random: fastrand::Rng,
}

/// The plain firing rule: whether `arcs` allow a firing under `binding`.
fn has_tokens<'a>(
    (model, relations, counts): (&Model, &[Relation], &[Vec<u64>]),
    arcs: impl IntoIterator<Item = &'a Inscription>,
    binding: &[u64],
    tokens: &mut Tokens,
    meter: &Meter,
) -> Result<bool> {
    for arc in arcs.into_iter().filter(|arc| arc.kind != ArcKind::Output) {
        tokens.evaluate(&arc.bag, model.places[arc.place].sort.len(), binding, meter)?;
        tokens.gather(meter)?;
        let held = |colour| {
            relations[arc.place]
                .find(colour)
                .map_or(0, |number| counts[arc.place][number as usize])
        };
        if tokens
            .iter()
            .any(|(colour, count)| (held(colour) >= count) != (arc.kind == ArcKind::Input))
        {
            return Ok(false);
        }
    }
    Ok(true)
}

impl<'a> Game<'a> {
    /// The initial marking. It and its methods need the room of [`with_stack`](super::with_stack).
    pub(crate) fn new(net: &'a ColouredNet, seed: u64, meter: &'a Meter) -> Result<Self> {
        let places = &net.model.places;
        let (mut testers, mut rules) = (vec![Vec::new(); places.len()], Vec::new());
        for transition in &net.model.transitions {
            for arc in transition
                .arcs
                .iter()
                .filter(|arc| arc.kind != ArcKind::Output)
            {
                testers[arc.place].push((rules.len(), arc.kind));
            }
            let (patterns, _) = patterns(transition);
            let plans = (0..patterns.len().max(1)).map(|_| None).collect();
            let fixed_arcs = transition
                .arcs
                .iter()
                .filter(|arc| !arc.bag.has_variable(&mut |_| true))
                .collect();
            let least = |arc: &Inscription| {
                let counts = arc.bag.summands().iter().filter_map(Bag::as_tokens);
                (
                    arc.place,
                    counts.fold(0u64, |sum, (count, _)| sum.saturating_add(count as u64)),
                )
            };
            let needs = transition.arcs_of(ArcKind::Input).map(least).collect();
            rules.push(Rule {
                patterns,
                plans,
                fixed_arcs,
                needs,
                status: Status::Unknown,
                binding: Vec::new(),
            });
        }
        let mut game = Self {
            net,
            meter,
            relations: places.iter().map(|_| Relation::default()).collect(),
            counts: vec![Vec::new(); places.len()],
            totals: vec![0; places.len()],
            fingerprint: 0,
            rules,
            testers,
            tokens: Tokens::default(),
            random: fastrand::Rng::with_seed(seed),
        };
        for (number, place) in places.iter().enumerate() {
            game.change(number, &place.initial, &[], true)
                .map_err(|error| place.blame(error))?;
        }
        Ok(game)
    }

    pub(crate) fn tokens(&self, place: PlaceId) -> u64 {
        match self.net.named_colour(place) {
            None => self.totals[place.index()],
            Some(Instance { node, values }) => self.relations[*node]
                .find(values)
                .map_or(0, |number| self.counts[*node][number as usize]),
        }
    }

    fn is_enabled(&mut self, transition: TransitionId) -> Result<bool> {
        if let Some(named) = self.net.named_binding(transition) {
            return self.enables(named);
        }
        let (number, model) = (transition.index(), &*self.net.model);
        let rule = &self.rules[number];
        let is_enabled = match rule.status {
            Status::Enabled => return Ok(true),
            Status::Disabled => return Ok(false),
            Status::Doubtful
                if has_tokens(
                    (model, &self.relations, &self.counts),
                    &model.transitions[number].arcs,
                    &rule.binding,
                    &mut self.tokens,
                    self.meter,
                )? =>
            {
                true
            }
            _ => self
                .find_binding(number)
                .map_err(|error| model.transitions[number].blame(error))?,
        };
        self.rules[number].status = if is_enabled {
            Status::Enabled
        } else {
            Status::Disabled
        };
        Ok(is_enabled)
    }

    pub(crate) fn enables_any(
        &mut self,
        transitions: impl Iterator<Item = TransitionId>,
    ) -> Result<bool> {
        for transition in transitions {
            if self.is_enabled(transition)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(crate) fn is_dead(&mut self) -> Result<bool> {
        Ok(!self.enables_any((0..self.rules.len()).map(TransitionId::new))?)
    }

    /// False if the transition is known to be disabled, which takes no search.
    pub(crate) fn may_be_enabled(&self, transition: usize) -> bool {
        self.rules[transition].status != Status::Disabled
    }

    /// How many colours the places have held.
    pub(crate) fn colours(&self) -> usize {
        self.counts.iter().map(Vec::len).sum()
    }

    /// Equal for equal markings of this game, and seldom for others.
    pub(crate) fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// Equal for equal markings of this game, and for no others.
    pub(crate) fn snapshot(&self) -> Result<Vec<Vec<u64>>> {
        self.meter.charge(self.colours() * size_of::<u64>())?;
        let trimmed = |counts: &Vec<u64>| {
            counts[..counts
                .iter()
                .rposition(|&count| count > 0)
                .map_or(0, |last| last + 1)]
                .to_vec()
        };
        Ok(self.counts.iter().map(trimmed).collect())
    }

    /// Looks for an enabled binding from a random start, and keeps it.
    fn find_binding(&mut self, number: usize) -> Result<bool> {
        let (model, rule, meter) = (&*self.net.model, &mut self.rules[number], self.meter);
        let sizes = rule
            .patterns
            .iter()
            .map(|pattern| self.relations[pattern.place].len());
        let first = sizes.zip(0..).min().map_or(0, |(_, first)| first);
        if rule
            .needs
            .iter()
            .any(|&(place, least)| self.totals[place] < least)
            || !has_tokens(
                (model, &self.relations, &self.counts),
                rule.fixed_arcs.iter().copied(),
                &[],
                &mut self.tokens,
                meter,
            )?
        {
            return Ok(false);
        }
        let plan = match &mut rule.plans[first] {
            Some(plan) => plan,
            none => none.insert(Plan::new(
                &model.transitions[number],
                &rule.patterns,
                first,
                true,
                &mut self.relations,
                meter,
            )?),
        };
        Binder::any(
            plan,
            &self.relations,
            Scan::Shuffled(&mut self.random),
            Room::AMPLE,
            meter,
            |binding| {
                binding.clone_into(&mut rule.binding);
                has_tokens(
                    (model, &self.relations, &self.counts),
                    &model.transitions[number].arcs,
                    binding,
                    &mut self.tokens,
                    meter,
                )
            },
        )
    }

    fn enables(&mut self, step: &Instance) -> Result<bool> {
        let model = &*self.net.model;
        Ok(!any_is(
            false,
            &model.transitions[step.node].guard,
            &step.values,
            self.meter,
        )? && has_tokens(
            (model, &self.relations, &self.counts),
            &model.transitions[step.node].arcs,
            &step.values,
            &mut self.tokens,
            self.meter,
        )?)
    }

    /// Fires `transition` under a random binding, if one is enabled.
    pub(crate) fn fire_any(&mut self, transition: TransitionId) -> Result<Option<Instance>> {
        let node = self
            .net
            .named_binding(transition)
            .map_or(transition.index(), |named| named.node);
        if !self.is_enabled(TransitionId::new(node))? {
            return Ok(None);
        }
        let step = Instance {
            node,
            values: self.rules[node].binding.clone(),
        };
        self.apply(&step)?;
        // The same binding again would make a poor random walk.
        self.rules[node].status = Status::Unknown;
        Ok(Some(step))
    }

    /// Fires `steps`, which are claimed to be a run.
    pub(crate) fn replay(&mut self, steps: &[Instance]) -> Result<()> {
        steps.iter().try_for_each(|step| match self.enables(step)? {
            true => self.apply(step),
            false => Err(Error::internal(
                "a witness did not replay on the coloured net",
            )),
        })
    }

    fn apply(&mut self, step: &Instance) -> Result<()> {
        let transition = &self.net.model.transitions[step.node];
        for arc in transition
            .arcs_of(ArcKind::Input)
            .chain(transition.arcs_of(ArcKind::Output))
        {
            self.change(
                arc.place,
                &arc.bag,
                &step.values,
                arc.kind == ArcKind::Output,
            )
            .map_err(|error| transition.blame(error))?;
        }
        Ok(())
    }

    fn change(&mut self, place: usize, bag: &Bag, binding: &[u64], adds: bool) -> Result<()> {
        let (relation, counts, meter) = (
            &mut self.relations[place],
            &mut self.counts[place],
            self.meter,
        );
        self.tokens
            .evaluate(bag, self.net.model.places[place].sort.len(), binding, meter)?;
        for (colour, count) in self.tokens.iter() {
            meter.tick()?;
            let (number, _) = relation.add(colour, meter)?;
            if number as usize == counts.len() {
                meter.push(counts, 0)?;
            }
            let held = &mut counts[number as usize];
            let share = FixedState::default()
                .hash_one((place, number))
                .wrapping_mul(count);
            self.fingerprint =
                self.fingerprint
                    .wrapping_add(if adds { share } else { share.wrapping_neg() });
            if adds {
                self.totals[place] = checked(self.totals[place].checked_add(count))?;
                *held += count;
            } else {
                self.totals[place] -= count;
                *held -= count;
            }
            if *held == 0 {
                relation.remove(number);
            }
        }
        for &(transition, kind) in &self.testers[place] {
            let status = &mut self.rules[transition].status;
            *status = match (*status, adds == (kind == ArcKind::Input)) {
                (Status::Disabled, true) => Status::Unknown,
                (Status::Enabled, false) => Status::Doubtful,
                (same, _) => same,
            };
        }
        Ok(())
    }
}
