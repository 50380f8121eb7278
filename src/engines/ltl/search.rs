//! The depth-first search of a product for a fair accepting cycle, after Couvreur.
//!
//! It keeps a stack of the strongly connected components that it has seen so far, and merges them
//! when an edge closes a cycle. Each knows which acceptance sets it lacks and which weakly fair
//! transitions it starves, so neither costs a second visit. Strong fairness can rule out some of a
//! component and leave the rest, so a component that passes the other tests is copied and refined.

use super::fragment::Fragment;
use super::product::{Pair, Product};
use super::system::{Dues, Lasso, System};
use crate::base::{Meter, Stop};
use crate::logic::Automaton;
use crate::net::Fairness;
use crate::{Error, Result};

const UNSEEN: u32 = 0;
const CLOSED: u32 = u32::MAX;
/// The least and the most steps that are spent on a better witness, once the verdict is known.
const NEARBY: usize = 1 << 15;
const FAR: usize = 1 << 20;

/// How a turn of the search ended.
#[derive(Debug)]
pub(crate) enum Outcome {
    Paused,
    /// The automaton accepts no fair run.
    Empty,
    Found(Lasso),
}

#[derive(Clone, Copy)]
struct Move {
    transition: u32,
    target: Pair,
    pending: u64,
}

/// A pair on the search's path.
#[derive(Clone, Copy)]
struct Frame {
    number: u32,
    /// Where its untried moves begin.
    moves: usize,
}

/// A component that may still grow.
#[derive(Clone, Copy)]
struct Root {
    /// The number of its first pair. All later open pairs belong to it, or to the roots above it.
    number: u32,
    /// The transition and the pending sets of the move that entered it.
    transition: u32,
    entry: u64,
    /// The sets that none of its edges is in.
    pending: u64,
    /// Where its list of starved transitions begins.
    starved: usize,
}

/// The components that may still grow.
#[derive(Default)]
struct Roots {
    roots: Vec<Root>,
    /// For each root in turn, the weakly fair transitions that it always enables and never fires.
    starved: Vec<u32>,
    /// By transition, for intersecting those lists.
    is_starved: Vec<bool>,
}

impl Roots {
    /// Takes in a move to the open pair `number`. Gives whether the component that holds the cycle
    /// is accepting and weakly fair.
    #[inline]
    fn close_cycle(&mut self, number: u32, transition: u32, mut pending: u64) -> bool {
        while let Some(upper) = self.roots.pop_if(|top| top.number > number) {
            pending &= upper.pending & upper.entry;
            if !self.starved.is_empty() {
                self.merge_starved(&upper);
            }
        }
        let Some(top) = self.roots.last_mut() else {
            return false;
        };
        top.pending &= pending;
        let own = &self.starved[top.starved..];
        if let Some(position) = own.iter().position(|&starved| starved == transition) {
            self.starved.swap_remove(top.starved + position);
        }
        top.pending == 0 && self.starved.len() == top.starved
    }

    fn merge_starved(&mut self, upper: &Root) {
        let start = self.roots.last().map_or(0, |lower| lower.starved);
        let (lower, theirs) = self.starved[start..].split_at_mut(upper.starved - start);
        theirs
            .iter()
            .for_each(|&one| self.is_starved[one as usize] = true);
        let mut kept = 0;
        for position in 0..lower.len() {
            let one = lower[position];
            lower[kept] = one;
            kept += usize::from(self.is_starved[one as usize] && one != upper.transition);
        }
        theirs
            .iter()
            .for_each(|&one| self.is_starved[one as usize] = false);
        self.starved.truncate(start + kept);
    }

    /// The top root, if it is accepting and weakly fair.
    fn candidate(&self) -> Option<u32> {
        let top = self.roots.last()?;
        (top.pending == 0 && self.starved.len() == top.starved).then_some(top.number)
    }
}

/// Looks for a fair run of a system that an automaton accepts.
pub(crate) struct CycleSearch<S> {
    product: Product<S>,
    /// By automaton state and then system state: one more than the pair's position in `open`.
    numbers: Vec<Vec<u32>>,
    /// The pairs whose component is not finished.
    open: Vec<Pair>,
    path: Vec<Frame>,
    moves: Vec<Move>,
    roots: Roots,
    /// By automaton state, whether it accepts every run.
    is_terminal: Vec<bool>,
    /// The steps of all pairs so far.
    effort: usize,
    /// The effort from which an unfinished component may be refined again.
    next_refinement: usize,
    /// A path to a terminal state, and the effort at which to give up closing it to a lasso.
    prefix: Option<(Lasso, usize)>,
    wants_short: bool,
}

#[inline]
fn number_of(numbers: &[Vec<u32>], pair: Pair) -> u32 {
    let number = numbers[pair.phase as usize].get(pair.state as usize);
    number.copied().unwrap_or(UNSEEN)
}

impl<S: System> CycleSearch<S> {
    /// Does no work yet. If it `wants_short`, it spends up to as long again on a short lasso.
    pub(crate) fn new(system: S, automaton: Automaton, dues: Dues, wants_short: bool) -> Self {
        let phases = 0..automaton.state_count() as u32;
        Self {
            numbers: vec![Vec::new(); automaton.state_count()],
            open: Vec::new(),
            path: Vec::new(),
            moves: vec![Move {
                transition: 0,
                target: Pair::default(),
                pending: 0,
            }],
            roots: Roots {
                is_starved: vec![false; dues.len()],
                ..Roots::default()
            },
            is_terminal: phases.map(|phase| automaton.accepts_all(phase)).collect(),
            product: Product::new(system, automaton, dues),
            effort: 0,
            prefix: None,
            next_refinement: 0,
            wants_short,
        }
    }

    pub(crate) fn system_mut(&mut self) -> &mut S {
        &mut self.product.system
    }

    /// Searches until it knows, the slice is over, or it has taken about so many more `steps`. An
    /// error is final.
    pub(crate) fn advance_by(&mut self, steps: usize, meter: &Meter) -> Result<Outcome> {
        self.search(self.effort.saturating_add(steps), meter)
            .or_else(|error| {
                let prefix = self.prefix.take().ok_or(error)?;
                Ok(Outcome::Found(prefix.0))
            })
    }

    fn search(&mut self, until: usize, meter: &Meter) -> Result<Outcome> {
        while self.effort < until && !meter.slice_is_over() {
            let untried = self.path.last().map_or(0, |frame| frame.moves);
            let is_promising = if self.moves.len() > untried {
                let Some(step) = self.moves.pop() else { break };
                match number_of(&self.numbers, step.target) {
                    UNSEEN if self.is_terminal[step.target.phase as usize] => {
                        if self.prefix.is_none() {
                            let patience = if self.wants_short { FAR } else { 0 };
                            let path = self.witness(Some(step.target), meter)?;
                            self.prefix = Some((path, self.effort + patience));
                        }
                        if let Some((path, _)) =
                            self.prefix.take_if(|prefix| prefix.1 <= self.effort)
                        {
                            return Ok(Outcome::Found(path));
                        }
                        self.enter(step, meter)?
                    }
                    UNSEEN => self.enter(step, meter)?,
                    CLOSED => false,
                    number => (self.roots).close_cycle(number, step.transition, step.pending),
                }
            } else {
                let Some(frame) = self.path.pop() else {
                    return Ok(Outcome::Empty);
                };
                meter.tick()?;
                if self
                    .roots
                    .roots
                    .last()
                    .is_some_and(|top| top.number == frame.number)
                {
                    if self.is_strongly_fair(meter)? {
                        return self.found(meter);
                    }
                    self.close_component();
                }
                false
            };
            if is_promising
                && self.effort >= self.next_refinement
                && self.is_strongly_fair(meter)?
            {
                return self.found(meter);
            }
        }
        Ok(Outcome::Paused)
    }

    /// Opens a new pair. Its moves to open pairs are taken in at once, which finds cycles early and
    /// keeps the stack small. Gives whether one of them made a component promising.
    #[inline]
    fn enter(&mut self, step: Move, meter: &Meter) -> Result<bool> {
        let Pair { state, phase } = step.target;
        meter.push(&mut self.open, step.target)?;
        let number = u32::try_from(self.open.len() + 1).map_err(|_| Stop::States)? - 1;
        let numbers = &mut self.numbers[phase as usize];
        if numbers.len() <= state as usize {
            meter.reserve(numbers, state as usize + 1 - numbers.len())?;
            numbers.resize(numbers.capacity().min(state as usize + 1024), UNSEEN);
        }
        numbers[state as usize] = number;
        let moves = self.moves.len();
        meter.push(&mut self.path, Frame { number, moves })?;
        let root = Root {
            number,
            transition: step.transition,
            entry: step.pending,
            pending: u64::MAX,
            starved: self.roots.starved.len(),
        };
        meter.push(&mut self.roots.roots, root)?;

        let product = &mut self.product;
        product.expand(step.target, false, meter)?;
        self.effort += 1 + product.steps.len();
        if !product.dues.is_empty() && product.automaton.states[phase as usize].may_accept {
            let Roots {
                starved,
                is_starved,
                ..
            } = &mut self.roots;
            meter.reserve(starved, product.steps.len())?;
            let enabled = product.steps.iter().map(|step| step.transition);
            starved.extend(enabled.filter(|&one| {
                product.dues.to(one) == Fairness::Weak
                    && !std::mem::replace(&mut is_starved[one as usize], true)
            }));
            starved[root.starved..]
                .iter()
                .for_each(|&one| is_starved[one as usize] = false);
        }
        let mut is_promising = false;
        product
            .for_each_move(|transition, target, pending| {
                match number_of(&self.numbers, target) {
                    UNSEEN => {
                        let step = Move {
                            transition,
                            target,
                            pending,
                        };
                        meter.push(&mut self.moves, step)?;
                        // Nothing is better than a move after which all is accepted.
                        if self.is_terminal[target.phase as usize] && self.prefix.is_none() {
                            return Err(None);
                        }
                    }
                    CLOSED => {}
                    number => is_promising |= self.roots.close_cycle(number, transition, pending),
                }
                Ok(())
            })
            .or_else(|stop: Option<Stop>| stop.map_or(Ok(()), Err))?;
        Ok(is_promising)
    }

    fn close_component(&mut self) {
        let Some(root) = self.roots.roots.pop() else {
            return;
        };
        self.roots.starved.truncate(root.starved);
        for pair in self.open.drain(root.number as usize - 1..) {
            self.numbers[pair.phase as usize][pair.state as usize] = CLOSED;
        }
    }

    /// Whether the top component holds an accepting cycle that is fair in every way.
    #[inline]
    fn is_strongly_fair(&mut self, meter: &Meter) -> Result<bool> {
        match self.roots.candidate() {
            Some(first) if self.product.dues.has_strong => self.refine(first, meter),
            candidate => Ok(candidate.is_some()),
        }
    }

    #[cold]
    fn refine(&mut self, first: u32, meter: &Meter) -> Result<bool> {
        let pairs = &self.open[first as usize - 1..];
        let scope = meter.scoped();
        let position = |pair| number_of(&self.numbers, pair).checked_sub(first);
        let fragment = Fragment::of(&mut self.product, pairs, position, meter, &scope)?;
        self.next_refinement = self.effort + 2 * fragment.size();
        Ok(fragment.has_fair_cycle(&self.product.dues, &scope)?)
    }

    /// The lasso through the open pairs that ends in their top component, or else the path through
    /// them to a `terminal` pair.
    #[cold]
    fn witness(&mut self, terminal: Option<Pair>, meter: &Meter) -> Result<Lasso> {
        self.open.extend(terminal);
        let (scope, last) = (meter.scoped(), self.open.len() as u32 - 1);
        let position = |pair| match Some(pair) == terminal {
            true => Some(last),
            false => number_of(&self.numbers, pair).checked_sub(1),
        };
        let fragment = Fragment::of(&mut self.product, &self.open, position, meter, &scope)?;
        self.open.pop_if(|_| terminal.is_some());
        match terminal {
            Some(_) => fragment.path_to(last, &scope)?,
            None => fragment.lasso(&self.product.dues, &scope)?,
        }
        .ok_or_else(|| Error::internal("an accepted run was found and then lost"))
    }

    #[cold]
    fn found(&mut self, meter: &Meter) -> Result<Outcome> {
        let lasso = self.witness(None, meter)?;
        // The verdict is known, so an error here only leaves the lasso as it is.
        let rival = self.wants_short.then(|| {
            let nearest = self
                .product
                .nearest_lasso(self.effort.clamp(NEARBY, FAR), meter);
            nearest
                .ok()?
                .filter(|rival| rival.steps.len() < lasso.steps.len())
        });
        Ok(Outcome::Found(rival.flatten().unwrap_or(lasso)))
    }
}
