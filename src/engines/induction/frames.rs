//! What is known of the markings within so many steps, as cubes that none of them is in.
//!
//! The solver knows of one marking only. Steps are taken backwards on cubes, one transition at a
//! time, and only by the transitions that can enter the limits that turn out to matter.

use super::cube::{Cube, Limit, contains, guard};
use super::markings::Markings;
use crate::solve::{Literal, TRUE};
use crate::{Error, Result, TransitionId};

/// The work for one question to the solver, after which the answer is taken to be "perhaps".
const QUESTION_WORK: usize = 1 << 20;
/// The most work for one cube, and for enlarging it. Neither can pause.
const ENTRY_WORK: usize = 1 << 26;
const ENLARGING_WORK: usize = 1 << 23;
/// How many limits may prove to be needed before the rest of a cube is kept untried.
const MOST_NEEDED: usize = 6;

pub(super) enum Entry {
    /// No firing enters this cube, which holds the given one and not the initial marking.
    Closed(Cube),
    /// This transition may enter the given cube.
    Open(TransitionId),
}

pub(super) struct Frames {
    pub(super) markings: Markings,
    /// By level: a literal that switches on its cubes and all later ones, and those cubes. Level 0
    /// is the initial marking, and has none.
    pub(super) levels: Vec<(Literal, Vec<Cube>)>,
    /// What the solver has done in all.
    work: usize,
    random: fastrand::Rng,
}

impl Frames {
    pub(super) fn new(markings: Markings) -> Result<Self> {
        let mut frames = Self {
            markings,
            levels: vec![(TRUE, Vec::new())],
            work: 0,
            random: fastrand::Rng::with_seed(1),
        };
        frames.add_level()?;
        Ok(frames)
    }

    pub(super) fn top(&self) -> usize {
        self.levels.len() - 1
    }

    pub(super) fn add_level(&mut self) -> Result<()> {
        let Markings { sat, meter, .. } = &mut self.markings;
        let switch = sat.fresh()?;
        if let [_, .., (earlier, _)] = self.levels[..] {
            sat.add(&[-earlier, switch], meter)?;
        }
        self.levels.push((switch, Vec::new()));
        Ok(())
    }

    /// Notes that no marking within `level` steps is in the cube.
    pub(super) fn block(&mut self, cube: Cube, level: usize) -> Result<()> {
        self.markings.exclude(&cube, self.levels[level].0)?;
        let is_within = |other: &Cube| cube.iter().all(|limit| other.binary_search(limit).is_ok());
        for (_, cubes) in &mut self.levels[..=level] {
            self.markings.meter.spend(cubes.len())?;
            cubes.retain(|other| !is_within(other));
        }
        self.markings.meter.charge(size_of_val(cube.as_slice()))?;
        self.levels[level].1.push(cube);
        Ok(())
    }

    /// If no marking of `level` is within all the limits, which of them that depends on. Earlier
    /// ones are preferred.
    pub(super) fn refutes(&mut self, limits: &[Limit], level: usize) -> Result<Option<Vec<usize>>> {
        let markings = &mut self.markings;
        markings.meter.spend(limits.len() / 4)?;
        if level == 0 {
            let initial = markings.net.initial_marking();
            return Ok(limits
                .iter()
                .position(|limit| !limit.allows(initial))
                .map(|at| vec![at]));
        }
        let literals = limits.iter().map(|&limit| markings.literal(limit));
        let switch = [Ok(self.levels[level].0)].into_iter();
        let assumed: Vec<Literal> = switch.chain(literals).collect::<Result<_>>()?;
        let mut work = QUESTION_WORK;
        let is_refuted = matches!(markings.solve(&assumed, &mut work)?, Some(None));
        self.work += QUESTION_WORK - work;
        Ok(is_refuted.then(|| {
            let mut blamed = Vec::<usize>::new();
            for at in (0..limits.len()).filter(|at| markings.sat.blames(assumed[at + 1])) {
                if blamed
                    .iter()
                    .all(|known| assumed[known + 1] != assumed[at + 1])
                {
                    blamed.push(at);
                }
            }
            blamed
        }))
    }

    /// Whether a firing from the level below can enter the cube, which lacks the initial marking.
    ///
    /// A firing that enters a cube enters one of its limits. So it starts from one limit, and adds
    /// those that the refutations of its entries depend on.
    pub(super) fn entry(&mut self, cube: &[Limit], level: usize) -> Result<Entry> {
        let net = self.markings.net.clone();
        let mut order = cube.to_vec();
        let outside = (0..cube.len()).filter(|&at| !cube[at].allows(net.initial_marking()));
        let first = self.random.choice(Vec::from_iter(outside));
        order.swap(
            0,
            first.ok_or_else(|| Error::internal("a blocked cube has the initial marking"))?,
        );
        // The limits that matter are at the front of `order`.
        let (mut done, mut mattering, mut before) = (0, 1, Vec::new());
        let end = self.work + ENTRY_WORK;
        while done < mattering {
            let entered = order[done];
            done += 1;
            for &transition in net.neighbours(entered.place) {
                self.markings.meter.tick()?;
                let effect = |limit: &Limit| net.effect(transition, limit.place);
                if !effect(&entered).is_some_and(|effect| entered.is_entered_by(effect)) {
                    continue;
                }
                before.clear();
                before.extend(guard(&net, transition).chain([entered.negated()]));
                let given = before.len();
                before.extend(order.iter().map(|limit| limit.before(effect(limit))));
                let Some(blamed) = self.refutes(&before, level - 1)? else {
                    return Ok(Entry::Open(transition));
                };
                for at in blamed.into_iter().filter_map(|at| at.checked_sub(given)) {
                    if at >= mattering {
                        order.swap(at, mattering);
                        mattering += 1;
                    }
                }
                if self.work > end {
                    return Err(Error::too_large("the cubes grow too large for induction"));
                }
            }
        }
        order.truncate(mattering);
        order.sort_unstable();
        Ok(Entry::Closed(order))
    }

    /// Blocks as large a cube around a closed one as it finds, at as high a level, and gives that.
    pub(super) fn generalise(&mut self, mut cube: Cube, mut level: usize) -> Result<usize> {
        let (mut doubtful, mut needed) = (cube.clone(), 0);
        self.random.shuffle(&mut doubtful);
        let end = self.work + ENLARGING_WORK;
        for limit in doubtful {
            let rest: Cube = cube.iter().copied().filter(|&kept| kept != limit).collect();
            if needed == MOST_NEEDED
                || self.work > end
                || rest.len() == cube.len()
                || contains(&rest, self.markings.net.initial_marking())
            {
                continue;
            }
            match self.entry(&rest, level)? {
                Entry::Closed(larger) => cube = larger,
                Entry::Open(_) => needed += 1,
            }
        }
        while level < self.top()
            && self.work <= end
            && let Entry::Closed(larger) = self.entry(&cube, level + 1)?
        {
            (cube, level) = (larger, level + 1);
        }
        self.block(cube, level).map(|()| level)
    }
}
