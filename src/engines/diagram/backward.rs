//! Predecessors, and backward saturation. Both stay within a given set, whose edges supply the
//! counts to try, so no transition has to be inverted.

use smallvec::SmallVec;

use super::cache::Operation;
use super::forest::{Draft, EMPTY, Forest, Outcome, Set};
use super::relation::{Branch, IDENTITY, Matches, Moves, Relation};
use super::saturation::{Sweeps, UNSEEN, position};

impl Forest {
    /// The markings of `within` that `relation` takes into `target`. If `CLOSE`, also those that
    /// reach these inside `within`.
    pub(super) fn before<const CLOSE: bool>(
        &mut self,
        level: u32,
        within: Set,
        target: Set,
        relation: Relation,
        moves: &Moves,
    ) -> Outcome {
        if within == EMPTY || target == EMPTY {
            return Ok(EMPTY);
        }
        if relation == IDENTITY {
            let common = self.intersection(within, target)?;
            if !CLOSE {
                return Ok(common);
            }
            self.pin(common);
            let closed = self.close(level, within, common, moves)?;
            self.pinned.pop();
            return Ok(closed);
        }
        let key = if CLOSE {
            Operation::BeforeAndClose
        } else {
            Operation::Before
        }
        .key(relation, within, target);
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        self.start_draft(level, within)?;
        let mut matches = Matches::new(moves.relations.branches(relation, level));
        while let Some((Branch { step, next }, allowed)) = matches.next(self.edges(within)) {
            self.spend(allowed.len())?;
            for index in allowed {
                let edge = self.edge(within, index);
                if self.drafts[level as usize][index].child != edge.child {
                    let after = self.child(target, step.apply(edge.tokens));
                    let found = self.before::<CLOSE>(level - 1, edge.child, after, next, moves)?;
                    self.grow_draft(level, index, found, || UNSEEN)?;
                }
            }
        }
        let result = if CLOSE {
            self.close_draft(level, within, moves)?
        } else {
            self.finish_draft(level)?
        };
        Ok(self.cache.put(key, result, &self.meter))
    }

    /// The markings of `within` that reach its subset `target` without leaving it.
    pub(super) fn close(&mut self, level: u32, within: Set, target: Set, moves: &Moves) -> Outcome {
        if target == EMPTY || target == within {
            return Ok(target);
        }
        let key = Operation::Close.key(IDENTITY, within, target);
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        for index in 0..self.start_draft(level, within)? {
            let edge = self.edge(within, index);
            let closed = self.close(
                level - 1,
                edge.child,
                self.child(target, edge.tokens.into()),
                moves,
            )?;
            self.drafts[level as usize][index].child = closed;
        }
        let result = self.close_draft(level, within, moves)?;
        Ok(self.cache.put(key, result, &self.meter))
    }

    /// Drafts an empty edge for each edge of `within`, and gives their number.
    fn start_draft(&mut self, level: u32, within: Set) -> Outcome<usize> {
        self.collect_if_due()?;
        let width = self.edges(within).len();
        self.spend(4 + width)?;
        self.meter
            .reserve(&mut self.drafts[level as usize], width)?;
        for position in self.edge_positions(within) {
            let tokens = self.edge_at(position).tokens;
            self.drafts[level as usize].push(Draft {
                tokens,
                child: EMPTY,
                grown: UNSEEN,
            });
        }
        Ok(width)
    }

    #[inline]
    fn grow_draft(
        &mut self,
        level: u32,
        index: usize,
        found: Set,
        growth: impl FnOnce() -> u32,
    ) -> Outcome<()> {
        let old = self.drafts[level as usize][index];
        let child = self.union(old.child, found)?;
        if child != old.child {
            self.drafts[level as usize][index] = Draft {
                child,
                grown: growth(),
                ..old
            };
        }
        Ok(())
    }

    fn close_draft(&mut self, level: u32, within: Set, moves: &Moves) -> Outcome {
        if self.drafts[level as usize]
            .iter()
            .all(|edge| edge.child == EMPTY)
        {
            return self.finish_draft(level);
        }
        let mut matches = Matches::new(&moves.by_top[level as usize]);
        let branches: SmallVec<[_; 4]> =
            std::iter::from_fn(|| matches.next(self.edges(within))).collect();
        let mut sweeps = Sweeps::new(branches.len());
        while let Some(number) = sweeps.next()? {
            // The values of a shared level are numbered along the flow, which this goes against.
            let (Branch { step, next }, allowed) = branches[branches.len() - 1 - number].clone();
            self.spend(allowed.len())?;
            for turn in 0..allowed.len() {
                let index = if step.shift > 0 {
                    allowed.end - 1 - turn
                } else {
                    allowed.start + turn
                };
                let (edge, draft) = (self.edge(within, index), &self.drafts[level as usize]);
                if draft[index].child != edge.child
                    && let Ok(tokens) = u32::try_from(step.apply(edge.tokens))
                    && let Ok(after) = position(draft, tokens)
                    && sweeps.is_due(&draft[after])
                {
                    let found = self.before::<true>(
                        level - 1,
                        edge.child,
                        draft[after].child,
                        next,
                        moves,
                    )?;
                    self.grow_draft(level, index, found, || sweeps.growth(&step))?;
                }
            }
        }
        self.finish_draft(level)
    }
}
