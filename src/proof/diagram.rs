//! The obligations of a decision diagram, checked node by node and never path by path.

use std::rc::Rc;

use foldhash::HashMap;

use super::invariant::broken;
use super::{Level, Literal, NO_LIMIT, System, Term, Terms, Touch, enter, plus};
use crate::base::{Lists, Meter, Stop, stack};
use crate::net::Net;
use crate::{Error, Result};

/// A set of markings of the places at one level and below. Levels count from 1.
type Set = u32;
const EMPTY: Set = 0;
/// The one marking of no places.
const FULL: Set = 1;
/// A value, and the set that goes with it, which is not empty.
type Edges = Rc<[(u32, Set)]>;

pub(super) struct Sets<'a> {
    levels: &'a [Level],
    /// By place: its level, and its position there.
    seats: Vec<(usize, usize)>,
    nodes: Vec<(usize, Edges)>,
    numbers: HashMap<Edges, Set>,
    root: Set,
    meter: &'a Meter,
}

/// What a transition does at one level, and the number of what it does further down, or 0.
type Link = (Vec<Touch>, usize);

impl<'a> Sets<'a> {
    /// Checks that the diagram holds the initial marking, and is closed under each transition.
    pub(super) fn confirm(
        levels: &'a [Level],
        system: &System,
        net: &Net,
        meter: &'a Meter,
    ) -> Result<Self> {
        let malformed = |what| Error::invalid(format!("the diagram {what}"));
        let mut sets = Self {
            levels,
            seats: meter.filled(system.initial.len(), (0, 0))?,
            nodes: vec![(0, Edges::from([])); 2],
            numbers: HashMap::default(),
            root: FULL,
            meter,
        };
        let mut by_level = vec![vec![FULL]];
        for (level, Level { places, nodes }) in (1..).zip(levels) {
            for (position, &place) in places.iter().enumerate() {
                if std::mem::replace(&mut sets.seats[place as usize], (level, position)).0 != 0 {
                    return Err(malformed("has a place twice"));
                }
            }
            let (below, mut here) = (&by_level[level - 1], Vec::new());
            for edges in nodes.iter() {
                let edge = |&(value, child): &(u32, u32)| {
                    let is_known = places.len() == 1 || value as usize <= places.len();
                    Some((value, *below.get(child as usize).filter(|_| is_known)?))
                };
                let edges: Option<Vec<_>> = edges.iter().map(edge).collect();
                let edges = edges.filter(|edges| edges.is_sorted_by(|one, next| one.0 < next.0));
                let node =
                    sets.node(level, edges.ok_or_else(|| malformed("has a faulty edge"))?)?;
                meter.push(&mut here, node)?;
            }
            sets.root = here.first().copied().unwrap_or(EMPTY);
            by_level.push(here);
        }
        if sets.seats.iter().any(|seat| seat.0 == 0) {
            return Err(malformed("lacks a place"));
        }
        let mut set = sets.root;
        for Level { places, .. } in levels.iter().rev() {
            let tokens = places
                .iter()
                .map(|&place| (place, system.initial[place as usize].into()));
            set = sets.child(set, sets.value(places, tokens));
        }
        if set != FULL {
            return Err(malformed("lacks the initial marking"));
        }
        match sets.leak(system, &by_level)? {
            Some(transition) => Err(broken(net, transition, "the markings within the diagram")),
            None => Ok(sets),
        }
    }

    fn node(&mut self, level: usize, mut edges: Vec<(u32, Set)>) -> Result<Set, Stop> {
        self.meter.spend(1 + edges.len())?;
        edges.retain(|edge| edge.1 != EMPTY);
        if edges.is_empty() {
            return Ok(EMPTY);
        } else if let Some(&known) = self.numbers.get(&edges[..]) {
            return Ok(known);
        }
        let set = Set::try_from(self.nodes.len()).map_err(|_| Stop::Memory)?;
        self.meter.charge(32 + size_of_val(&edges[..]))?;
        let edges = Edges::from(edges);
        self.meter.push(&mut self.nodes, (level, edges.clone()))?;
        enter(&mut self.numbers, edges, set, self.meter).map(|()| set)
    }

    fn child(&self, set: Set, value: Option<u32>) -> Set {
        let edges = &self.nodes[set as usize].1;
        let found = value.and_then(|value| edges.binary_search_by_key(&value, |edge| edge.0).ok());
        found.map_or(EMPTY, |at| edges[at].1)
    }

    /// The place that has tokens at this value of the level, and how many.
    fn marked(&self, level: usize, value: u32) -> Option<(u32, i128)> {
        match (&self.levels[level - 1].places[..], value) {
            (_, 0) => None,
            (&[only], _) => Some((only, value.into())),
            (places, _) => Some((places[value as usize - 1], 1)),
        }
    }

    /// The value for these `tokens` in the `places` of a level, if there is one.
    fn value(&self, places: &[u32], tokens: impl Iterator<Item = (u32, i128)>) -> Option<u32> {
        let mut marked = tokens.filter(|&(_, tokens)| tokens != 0);
        match (marked.next(), marked.next()) {
            (None, _) => Some(0),
            (Some((_, tokens)), None) if places.len() == 1 => tokens.try_into().ok(),
            (Some((place, 1)), None) => Some(self.seats[place as usize].1 as u32 + 1),
            _ => None,
        }
    }

    /// A transition that leads out of the diagram, if there is one.
    ///
    /// It is enough that each node at a transition's highest level is closed under it. That leaves
    /// debts for the level below: the rest of the transition must take one set into another.
    fn leak(&self, system: &System, by_level: &[Vec<Set>]) -> Result<Option<u32>> {
        let meter = &self.meter.scoped();
        let level_of = |touch: &Touch| self.seats[touch.place as usize].0;
        let (mut links, mut numbers) = (vec![Link::default()], HashMap::<Link, usize>::default());
        let mut starts = Vec::new();
        for (transition, touches) in (0..).zip(system.rules.iter()) {
            meter.charge(3 * size_of_val(touches))?;
            let (mut sorted, mut link) = (touches.to_vec(), 0);
            sorted.sort_by_key(level_of);
            for touches in sorted.chunk_by(|one, other| level_of(one) == level_of(other)) {
                let key = (touches.to_vec(), link);
                link = numbers.get(&key).copied().unwrap_or(links.len());
                if link == links.len() {
                    meter.push(&mut links, key.clone())?;
                    enter(&mut numbers, key, link, meter)?;
                }
            }
            if touches.iter().any(Touch::changes) {
                starts.push((level_of(&links[link].0[0]), (link, transition)));
            }
        }
        starts.sort_unstable();
        starts.dedup_by_key(|start| start.1.0);
        let starts = Lists::grouped(by_level.len(), starts);
        let mut debts = (HashMap::<(Set, Set, usize), u32>::default(), meter.scoped());
        for level in (1..by_level.len()).rev() {
            let (due, _account) =
                std::mem::replace(&mut debts, (HashMap::default(), meter.scoped()));
            let fresh = starts[level].iter().flat_map(|&(link, transition)| {
                (by_level[level].iter()).map(move |&set| ((set, set, link), transition))
            });
            for ((from, to, link), transition) in fresh.chain(due) {
                let (touches, rest) = match &links[link] {
                    (touches, rest) if touches.first().map(level_of) == Some(level) => {
                        (&touches[..], *rest)
                    }
                    _ => (&[][..], link),
                };
                let edges = self.candidates(level, from, touches);
                meter.spend(1 + edges.len() * (1 + touches.len()))?;
                for &(value, child) in edges {
                    let Some(after) = self.fire(level, value, touches) else {
                        continue;
                    };
                    match (self.child(to, after), rest) {
                        (EMPTY, 0) => return Ok(Some(transition)),
                        (same, 0) if same == child => {}
                        (other, _) => {
                            enter(&mut debts.0, (child, other, rest), transition, &debts.1)?
                        }
                    }
                }
            }
        }
        Ok(None)
    }

    /// The set's edges, but for some at which the transition is plainly disabled.
    fn candidates(&self, level: usize, set: Set, touches: &[Touch]) -> &[(u32, Set)] {
        let edges = &self.nodes[set as usize].1;
        match touches.iter().find(|touch| touch.least > 0) {
            Some(needed) if self.levels[level - 1].places.len() > 1 => {
                let value = self.seats[needed.place as usize].1 as u32 + 1;
                let found = edges.binary_search_by_key(&value, |edge| edge.0);
                found.map_or(&[], |at| &edges[at..=at])
            }
            _ => edges,
        }
    }

    /// `None` if the touches are disabled at `value`. Else the value that they leave, if it is one.
    fn fire(&self, level: usize, value: u32, touches: &[Touch]) -> Option<Option<u32>> {
        if touches.is_empty() {
            return Some(Some(value));
        }
        let marked = self.marked(level, value);
        let before = |touch: &Touch| marked.filter(|at| at.0 == touch.place).map_or(0, |at| at.1);
        let allows = |touch: &Touch| {
            before(touch) >= touch.least.into()
                && (touch.most == NO_LIMIT || before(touch) <= touch.most.into())
        };
        let left = touches.iter().map(|touch| {
            let kept = if touch.resets { 0 } else { before(touch) };
            (touch.place, kept + i128::from(touch.change))
        });
        let untouched = marked.filter(|at| touches.iter().all(|touch| touch.place != at.0));
        let places = &self.levels[level - 1].places;
        (touches.iter().all(allows)).then(|| self.value(places, left.chain(untouched)))
    }

    /// Whether no marking of the diagram satisfies the literal.
    pub(super) fn excludes(&mut self, goal: Literal, terms: &Terms) -> Result<bool> {
        let (root, meter) = (self.root, self.meter.scoped());
        let mut sieve = Sieve {
            spans: Vec::new(),
            parts: HashMap::default(),
            sets: self,
            terms,
            selected: HashMap::default(),
            differences: HashMap::default(),
            peaks: HashMap::default(),
            meter,
        };
        (0..terms.count()).try_for_each(|term| sieve.measure(term))?;
        Ok(sieve.select(root, goal)? == EMPTY)
    }
}

/// Finds the markings of a set that satisfy a literal.
struct Sieve<'a, 'b> {
    sets: &'b mut Sets<'a>,
    terms: &'b Terms,
    /// By term, the lowest and the highest level of its places.
    spans: Vec<(usize, usize)>,
    /// By conjunction and level, the parts whose highest level that is.
    parts: HashMap<(u32, usize), Vec<Literal>>,
    selected: HashMap<(Set, Literal), Set>,
    differences: HashMap<(Set, Set), Set>,
    peaks: HashMap<(Set, u32), i128>,
    meter: Meter,
}

impl Sieve<'_, '_> {
    fn measure(&mut self, term: u32) -> Result<()> {
        let spans: Vec<_> = match self.terms.get(term) {
            None => vec![(
                self.sets.seats[term as usize].0,
                self.sets.seats[term as usize].0,
            )],
            Some(Term::Sum(sum)) => sum.iter().map(|part| self.spans[part.0 as usize]).collect(),
            Some(Term::All(parts)) => {
                let span = |part: &Literal| self.spans[part.term() as usize];
                for part in parts {
                    self.parts
                        .entry((term, span(part).1))
                        .or_default()
                        .push(*part);
                }
                self.meter.charge(6 * size_of_val(&parts[..]))?;
                parts
                    .iter()
                    .map(|part| (span(part).1, span(part).1))
                    .collect()
            }
        };
        self.meter.spend(spans.len())?;
        let lowest = spans.iter().map(|span| span.0).min().unwrap_or(usize::MAX);
        let highest = spans.iter().map(|span| span.1).max().unwrap_or(0);
        Ok(self.meter.push(&mut self.spans, (lowest, highest))?)
    }

    /// Of a sum only the places at the set's level and below count. Of a conjunction only the
    /// parts that lie wholly there do, and so its denial must lie wholly there.
    fn select(&mut self, set: Set, literal: Literal) -> Result<Set> {
        let (term, (level, edges)) = (literal.term(), self.sets.nodes[set as usize].clone());
        let is_conjunction = matches!(self.terms.get(term), Some(Term::All(_)));
        if set == EMPTY || is_conjunction && level < self.spans[term as usize].0 {
            return Ok(set);
        } else if let Some(&known) = self.selected.get(&(set, literal)) {
            return Ok(known);
        } else if !is_conjunction && self.peak(set, literal.side)? <= literal.bound {
            return Ok(set);
        } else if !is_conjunction && self.peak(set, literal.side ^ 1)? <= (!literal).bound {
            return Ok(EMPTY);
        }
        let selected = stack::try_deeper(|| {
            if is_conjunction && literal.sign() > 0 {
                let others = self.select(set, !literal)?;
                return self.difference(set, others);
            }
            let mut kept = Vec::with_capacity(edges.len());
            for &(value, child) in edges.iter() {
                let bound = plus(literal.bound, -1, self.share(level, value, literal.side))?;
                kept.push((value, self.select(child, Literal { bound, ..literal })?));
            }
            let parts = self.parts.get(&(term, level)).cloned().unwrap_or_default();
            self.meter.spend(parts.len())?;
            let below = self.sets.node(level, kept)?;
            parts
                .into_iter()
                .try_fold(below, |set, part| self.select(set, part))
        })?;
        enter(&mut self.selected, (set, literal), selected, &self.meter)?;
        Ok(selected)
    }

    /// What a level adds to a side at this value.
    fn share(&self, level: usize, value: u32, side: u32) -> i128 {
        let Some((place, tokens)) = self.sets.marked(level, value) else {
            return 0;
        };
        let weight = match self.terms.get(side / 2) {
            Some(Term::Sum(sum)) => {
                (sum.binary_search_by_key(&place, |part| part.0)).map_or(0, |at| sum[at].1)
            }
            _ => i64::from(place == side / 2),
        };
        i128::from(weight) * if side % 2 == 1 { -tokens } else { tokens }
    }

    /// The largest value of a side of a sum, in a set that is not empty.
    fn peak(&mut self, set: Set, side: u32) -> Result<i128> {
        let (level, edges) = self.sets.nodes[set as usize].clone();
        if level < self.spans[side as usize / 2].0 {
            return Ok(0);
        } else if let Some(&known) = self.peaks.get(&(set, side)) {
            return Ok(known);
        }
        self.meter.spend(edges.len())?;
        let mut peak = i128::MIN;
        for &(value, child) in edges.iter() {
            let below = stack::try_deeper(|| self.peak(child, side))?;
            peak = peak.max(plus(below, 1, self.share(level, value, side))?);
        }
        enter(&mut self.peaks, (set, side), peak, &self.meter)?;
        Ok(peak)
    }

    fn difference(&mut self, set: Set, others: Set) -> Result<Set> {
        if set == others || others == EMPTY {
            return Ok(if set == others { EMPTY } else { set });
        } else if let Some(&known) = self.differences.get(&(set, others)) {
            return Ok(known);
        }
        let ((level, edges), mut kept) = (self.sets.nodes[set as usize].clone(), Vec::new());
        for &(value, child) in edges.iter() {
            let theirs = self.sets.child(others, Some(value));
            kept.push((value, stack::try_deeper(|| self.difference(child, theirs))?));
        }
        let rest = self.sets.node(level, kept)?;
        enter(&mut self.differences, (set, others), rest, &self.meter)?;
        Ok(rest)
    }
}
