//! Finding the colours and the bindings that can occur, which are the nodes of the unfolding.

use std::collections::VecDeque;
use std::ops::Range;

use super::assemble::{NODE_BYTES, assemble};
use super::binder::{Binder, Scan};
use super::evaluate::{Rows, Tokens};
use super::idle::pool_idle_colours;
use super::plan::{Pattern, Plan, patterns};
use super::relation::Relation;
use super::{Bag, Merging, Model, Room, with_stack};
use crate::Result;
use crate::base::{Budget, Meter};
use crate::net::{ArcKind, Net};

/// Turns a folded net into a plain one, with a place for each colour of a place and a transition
/// for each binding whose guard holds.
///
/// ```
/// use placet::{formats::Reader, net::ColourUnfolder, run::Budget};
///
/// let budget = Budget::new();
/// let folded = Reader::new().folded().read_file("examples/nets/printers.pnml", &budget)?;
/// let net = ColourUnfolder::new(&folded).unfold(&budget)?;
/// let (origin, place) = (net.origin().unwrap(), net.find_place("printing[ann,laser]").unwrap());
/// assert_eq!(folded.place_name(origin.place(place)), "printing");
/// assert_eq!(origin.colour(place), ["ann", "laser"]);
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ColourUnfolder {
    net: Net,
    possible_only: bool,
    solves_guards: bool,
    merges: bool,
}

impl ColourUnfolder {
    /// An unfolder whose result has the very markings and firings of the coloured net. A net that
    /// is not folded is its own unfolding.
    pub fn new(net: &Net) -> Self {
        Self {
            net: net.clone(),
            possible_only: true,
            solves_guards: true,
            merges: false,
        }
    }

    /// Whether to leave out the colours that no firing can produce, and the bindings that need
    /// them. Switch this off to start the result from other markings.
    pub fn possible_only(mut self, wanted: bool) -> Self {
        self.possible_only = wanted;
        self
    }

    /// Whether to solve guards while binding, or to list every binding and then test it. The
    /// result is the same.
    #[cfg(feature = "self-test")]
    #[doc(hidden)]
    pub fn solve_guards(mut self, wanted: bool) -> Self {
        self.solves_guards = wanted;
        self
    }

    /// Whether to keep one place for colours that the net does not tell apart, and one transition
    /// for bindings that differ only in the order of interchangeable variables.
    ///
    /// That keeps every verdict about the nodes of the folded net, but not the number of states.
    /// What is merged takes the name of one of its members.
    pub fn merge(mut self, wanted: bool) -> Self {
        self.merges = wanted;
        self
    }

    /// The plain net, whose [`Net::origin`] leads back to the folded one. Each of its places and
    /// transitions counts as a state against the budget.
    pub fn unfold(&self, budget: &Budget) -> Result<Net> {
        self.unfold_within(&Meter::new(budget))
    }

    pub(crate) fn unfold_within(&self, meter: &Meter) -> Result<Net> {
        let Some(coloured) = self.net.coloured() else {
            return Ok(self.net.clone());
        };
        with_stack(|| {
            let (mut merged, merging) = self
                .merges
                .then(|| Merging::of(coloured, meter))
                .transpose()?
                .unzip();
            let model = merged.as_ref().unwrap_or(&coloured.model);
            let mut growth = Growth::new(model, self, meter);
            growth.complete()?;
            let bindings: Vec<_> = growth.rules.into_iter().map(|rule| rule.bindings).collect();
            let mut relations = growth.relations;
            if let Some(model) = merged.as_mut().filter(|_| self.possible_only) {
                pool_idle_colours(
                    model,
                    &coloured.named_colours,
                    &mut relations,
                    &bindings,
                    meter,
                )?;
            }
            let model = merged.as_ref().unwrap_or(&coloured.model);
            assemble(&self.net, model, &relations, bindings, merging, meter)
        })
    }
}

/// What is known of one transition.
struct Rule<'a> {
    patterns: Vec<Pattern<'a>>,
    /// Whether a binding that matches the patterns can still need a colour that is not possible.
    needs_more: bool,
    /// By their first pattern.
    plans: Vec<Option<Plan<'a>>>,
    /// For each pattern, how many colours of its place have been matched.
    seen: Vec<u32>,
    bindings: Rows,
    waiting: Rows,
    is_queued: bool,
}

/// The least sets of colours and bindings that hold the initial marking and are closed under firing.
struct Growth<'a> {
    model: &'a Model,
    options: &'a ColourUnfolder,
    meter: &'a Meter,
    relations: Vec<Relation>,
    rules: Vec<Rule<'a>>,
    /// By place, the transitions with a pattern for it.
    readers: Vec<Vec<usize>>,
    queue: VecDeque<usize>,
    tokens: Tokens,
    room: Room,
    nodes: u64,
}

impl<'a> Growth<'a> {
    fn new(model: &'a Model, options: &'a ColourUnfolder, meter: &'a Meter) -> Self {
        let (mut readers, mut rules) = (vec![Vec::new(); model.places.len()], Vec::new());
        for transition in &model.transitions {
            let (patterns, is_all) = if options.possible_only {
                patterns(transition)
            } else {
                (Vec::new(), true)
            };
            patterns
                .iter()
                .for_each(|pattern| readers[pattern.place].push(rules.len()));
            rules.push(Rule {
                needs_more: !is_all,
                plans: (0..patterns.len().max(1)).map(|_| None).collect(),
                seen: vec![0; patterns.len()],
                patterns,
                bindings: Rows::new(transition.domains.len()),
                waiting: Rows::new(transition.domains.len()),
                is_queued: true,
            });
        }
        Self {
            model,
            options,
            meter,
            relations: model.places.iter().map(|_| Relation::default()).collect(),
            queue: (0..rules.len()).collect(),
            rules,
            readers,
            tokens: Tokens::default(),
            room: Room::for_nodes(NODE_BYTES, meter),
            nodes: 0,
        }
    }

    fn complete(&mut self) -> Result<()> {
        let model = self.model;
        for (number, place) in model.places.iter().enumerate() {
            let every = (!self.options.possible_only).then(|| Bag::every(&place.sort));
            self.produce(number, every.as_ref().unwrap_or(&place.initial), &[])
                .map_err(|error| place.blame(error))?;
        }
        while !self.queue.is_empty() {
            while let Some(number) = self.queue.pop_front() {
                self.rules[number].is_queued = false;
                self.match_new_colours(number)
                    .map_err(|error| model.transitions[number].blame(error))?;
            }
            for (number, transition) in model.transitions.iter().enumerate() {
                let waiting = std::mem::replace(
                    &mut self.rules[number].waiting,
                    Rows::new(transition.domains.len()),
                );
                self.nodes -= waiting.len() as u64;
                self.admit(number, waiting)
                    .map_err(|error| transition.blame(error))?;
            }
        }
        Ok(())
    }

    /// Finds each binding once: at the first of its patterns whose colour is new since last time.
    fn match_new_colours(&mut self, number: usize) -> Result<()> {
        let (transition, rule, meter) = (
            &self.model.transitions[number],
            &mut self.rules[number],
            self.meter,
        );
        let mut found = Rows::new(transition.domains.len());
        let known = |pattern: &Pattern| 0..self.relations[pattern.place].len() as u32;
        let mut windows: Vec<Range<u32>> = rule.patterns.iter().map(known).collect();
        for (first, plan) in rule.plans.iter_mut().enumerate() {
            if let Some(window) = windows.get_mut(first) {
                window.start = std::mem::replace(&mut rule.seen[first], window.end);
            }
            if !windows.iter().any(Range::is_empty) {
                let solves = self.options.solves_guards;
                let plan = match plan {
                    Some(plan) => plan,
                    None => plan.insert(Plan::new(
                        transition,
                        &rule.patterns,
                        first,
                        solves,
                        &mut self.relations,
                        meter,
                    )?),
                };
                Binder::any(
                    plan,
                    &self.relations,
                    Scan::Within(&windows),
                    self.room,
                    meter,
                    |binding| {
                        found.push(binding, meter)?;
                        self.room.admit(self.nodes + found.len() as u64)?;
                        Ok(false)
                    },
                )?;
            }
            if let Some(window) = windows.get_mut(first) {
                *window = 0..window.start;
            }
        }
        self.admit(number, found)
    }

    /// Takes in the bindings whose inputs are all possible, with their outputs. The rest wait.
    fn admit(&mut self, number: usize, bindings: Rows) -> Result<()> {
        let (model, meter) = (self.model, self.meter);
        let transition = &model.transitions[number];
        self.nodes += bindings.len() as u64;
        'bindings: for binding in bindings.iter() {
            if self.rules[number].needs_more {
                for arc in transition.arcs_of(ArcKind::Input) {
                    self.tokens.evaluate(
                        &arc.bag,
                        model.places[arc.place].sort.len(),
                        binding,
                        meter,
                    )?;
                    if self
                        .tokens
                        .iter()
                        .any(|(colour, _)| self.relations[arc.place].find(colour).is_none())
                    {
                        self.rules[number].waiting.push(binding, meter)?;
                        continue 'bindings;
                    }
                }
            }
            self.rules[number].bindings.push(binding, meter)?;
            for arc in transition.arcs_of(ArcKind::Output) {
                self.produce(arc.place, &arc.bag, binding)?;
            }
        }
        bindings.free(meter);
        meter.report("nodes", self.nodes);
        Ok(())
    }

    fn produce(&mut self, place: usize, bag: &Bag, binding: &[u64]) -> Result<()> {
        self.tokens.evaluate(
            bag,
            self.model.places[place].sort.len(),
            binding,
            self.meter,
        )?;
        let before = self.nodes;
        for (colour, _) in self.tokens.iter() {
            self.meter.tick()?;
            self.nodes += u64::from(self.relations[place].add(colour, self.meter)?.1);
        }
        if self.nodes > before {
            self.room.admit(self.nodes)?;
            for &reader in &self.readers[place] {
                if !std::mem::replace(&mut self.rules[reader].is_queued, true) {
                    self.queue.push_back(reader);
                }
            }
        }
        Ok(())
    }
}
