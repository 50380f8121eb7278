//! Runs of a coloured net, as traces that can be replayed and shown without its whole unfolding.

use foldhash::{HashMap, HashSet};

use super::assemble::assemble;
use super::evaluate::{Rows, Tokens};
use super::relation::Relation;
use super::{Game, Instance, Merging, Transition};
use crate::base::Meter;
use crate::net::{ArcKind, Net, Trace};
use crate::{Result, TransitionId};

/// A loop through merged colours closes on the real ones after some rounds. This many are tried.
const MOST_ROUNDS: usize = 64;

/// Firings of a coloured net, which may end in a part that repeats.
pub(crate) struct ColouredRun<'a> {
    pub(crate) steps: &'a [Instance],
    pub(crate) loop_start: Option<usize>,
}

impl ColouredRun<'_> {
    /// The run as a trace of `folded`. It carries the part of the unfolding that it goes through.
    pub(crate) fn to_trace(&self, folded: &Net, meter: &Meter) -> Result<Trace> {
        let model = &folded.coloured().expect("the net is folded").model;
        let mut relations: Vec<_> = model.places.iter().map(|_| Relation::default()).collect();
        let mut bindings: Vec<_> = model
            .transitions
            .iter()
            .map(|transition| Rows::new(transition.domains.len()))
            .collect();
        let mut tokens = Tokens::default();
        let mut list = |place: usize, bag, binding: &[u64]| -> Result<()> {
            tokens.evaluate(bag, model.places[place].sort.len(), binding, meter)?;
            tokens
                .iter()
                .try_for_each(|(colour, _)| Ok(relations[place].add(colour, meter).map(drop)?))
        };
        for (number, place) in model.places.iter().enumerate() {
            list(number, &place.initial, &[])?;
        }
        let mut seen = HashSet::default();
        for step in self.steps.iter().filter(|&step| seen.insert(step)) {
            bindings[step.node].push(&step.values, meter)?;
            for arc in model.transitions[step.node]
                .arcs
                .iter()
                .filter(|arc| arc.kind != ArcKind::Inhibitor)
            {
                list(arc.place, &arc.bag, &step.values)?;
            }
        }
        let part = assemble(folded, model, &relations, bindings, None, meter)?;
        let origin = part.origin().expect("the net is unfolded");
        let steps: Vec<_> = self
            .steps
            .iter()
            .flat_map(|step| origin.transitions.find(step))
            .map(TransitionId::new)
            .collect();
        part.witness(steps.clone(), |_| true)?;
        let trace = match self.loop_start {
            Some(start) => Trace::lasso(steps[..start].to_vec(), &steps[start..]),
            None => Trace::new(steps),
        };
        Ok(trace.folded(part))
    }
}

impl Net {
    /// A trace of this unfolded net as one of the folded net. `None` if its loop does not close on
    /// the real colours soon enough.
    pub(crate) fn fold_trace(&self, trace: &Trace, meter: &Meter) -> Result<Option<Trace>> {
        let origin = self.origin().expect("the net is unfolded");
        let Some(merging) = origin
            .merging
            .as_ref()
            .filter(|merging| merging.0.iter().flatten().any(Option::is_some))
        else {
            return Ok(Some(trace.clone().folded(self.clone())));
        };
        let (mut game, mut steps) = (Game::new(origin.coloured(), 0, meter)?, Vec::new());
        let mut follow = |part: &[TransitionId], game: &mut Game| -> Result<()> {
            for step in part {
                let (node, binding) = origin.transitions.get(step.index());
                let mut values = binding.to_vec();
                merging.choose_members(
                    &origin.coloured().model.transitions[node],
                    &mut values,
                    game,
                    meter,
                )?;
                meter.push(&mut steps, Instance { node, values })?;
                game.replay(&steps[steps.len() - 1..])?;
            }
            Ok(())
        };
        let (stem, cycle) = trace
            .steps()
            .split_at(trace.loop_start().unwrap_or(trace.steps().len()));
        follow(stem, &mut game)?;
        let (mut loop_start, mut starts) = (trace.loop_start(), HashMap::default());
        while !cycle.is_empty() {
            loop_start = starts.insert(game.snapshot()?, stem.len() + starts.len() * cycle.len());
            match loop_start {
                Some(_) => break,
                None if starts.len() > MOST_ROUNDS => return Ok(None),
                None => follow(cycle, &mut game)?,
            }
        }
        ColouredRun {
            steps: &steps,
            loop_start,
        }
        .to_trace(&origin.folded, meter)
        .map(Some)
    }
}

impl Merging {
    /// Turns a binding of the merged net into one for tokens that `game` really has.
    fn choose_members(
        &self,
        transition: &Transition,
        binding: &mut [u64],
        game: &mut Game,
        meter: &Meter,
    ) -> Result<()> {
        for arc in transition.arcs_of(ArcKind::Input) {
            let stairs = &self.0[arc.place];
            if stairs.iter().all(Option::is_none) {
                continue;
            }
            let (relation, counts) = (&mut game.relations[arc.place], &game.counts[arc.place]);
            let apart: Vec<usize> = (0..stairs.len())
                .filter(|&column| stairs[column].is_none())
                .collect();
            let (index, mut taken) = (
                relation.index_on(&apart, meter)?,
                HashMap::<u32, u64>::default(),
            );
            // A place with a merged column has no other kind of input.
            for (count, columns) in arc
                .bag
                .summands()
                .iter()
                .filter_map(|summand| summand.as_tokens())
            {
                let wanted = columns
                    .iter()
                    .map(|value| value.evaluate(binding, meter))
                    .collect::<Result<Vec<_>>>()?;
                let key: Vec<u64> = apart.iter().map(|&column| wanted[column] as u64).collect();
                let fits = |&number: &u32| {
                    let mut cells = stairs.iter().zip(relation.colour(number)).zip(&wanted);
                    counts[number as usize] - taken.get(&number).unwrap_or(&0) >= count as u64
                        && cells.all(|((stairs, &cell), &wanted)| {
                            stairs
                                .as_ref()
                                .is_none_or(|stairs| stairs.at(cell as i64) == wanted)
                        })
                };
                let candidates = relation.matching(index, &key);
                let Some(position) = candidates.iter().position(fits) else {
                    continue;
                };
                meter.spend(position)?;
                *taken.entry(candidates[position]).or_default() += count as u64;
                for (value, &cell) in columns.iter().zip(relation.colour(candidates[position])) {
                    if let Some((slot, turn)) = value.as_turned_variable() {
                        binding[slot] = turn.inverse().apply(cell as i64) as u64;
                    }
                }
            }
        }
        Ok(())
    }
}
