//! Reductions that keep the set of reachable markings, by way of equations.
//!
//! They follow Berthomieu, Le Botlan and Dal Zilio, "Counting Petri net markings from reduction
//! equations". Transitions are dropped freely, since edges are counted from the original ones.

use foldhash::HashMap;

use super::equations::{Equations, Term};
use crate::base::{Meter, Partition, Stop};
use crate::net::{ArcKind, Lists, Net, NetBuilder};
use crate::structure::{room_for, size_of_net};
use crate::{PlaceId, Result, TransitionId};

/// Heavier arcs, and more servers, would make the series long.
const HEAVIEST: u64 = 1024;

/// What a transition needs of a place, and adds to it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    place: usize,
    need: u64,
    change: i64,
}

impl Link {
    fn takes_one(&self) -> bool {
        (self.need, self.change) == (1, -1)
    }

    fn gives_one(&self) -> bool {
        (self.need, self.change) == (0, 1)
    }

    fn gives(&self) -> bool {
        self.need as i64 + self.change > 0
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Move {
    /// To the ordinary places, in their order.
    links: Vec<Link>,
    /// The transition, if it has arcs to other places. Then it is never dropped.
    special: Option<TransitionId>,
}

impl Move {
    /// The places between which it moves a token, if it does nothing else.
    fn free(&self) -> Option<(usize, usize)> {
        match self.links[..] {
            _ if self.special.is_some() => None,
            [from, to] | [to, from] if from.takes_one() && to.gives_one() => {
                Some((from.place, to.place))
            }
            _ => None,
        }
    }
}

/// The terms that a place stands for: their sum, or the value that they all have.
#[derive(Default)]
struct Parts {
    terms: Vec<usize>,
    are_added: bool,
}

struct Draft {
    /// Whether a place has only light input, output and read arcs. No rule touches the others.
    is_ordinary: Vec<bool>,
    tokens: Vec<u64>,
    /// A place that is gone has none.
    parts: Vec<Parts>,
    moves: Vec<Move>,
    terms: Vec<Term>,
}

/// A net with fewer places, and how its markings stand for those of `net`.
pub(super) fn reduce(net: &Net, meter: &Meter) -> Result<Option<(Net, Equations)>> {
    room_for(net, 256, meter)?;
    let mut draft = Draft::new(net);
    let mut work = (1 << 22) + 64 * size_of_net(net);
    loop {
        let size = draft.size();
        meter.spend(4 * size)?;
        draft.drop_constants();
        draft.merge_servers();
        draft.merge_twins();
        draft.merge_cycles(meter)?;
        draft.merge_chains();
        work = work.saturating_sub(4 * size);
        if draft.size() == size || work == 0 {
            break;
        }
    }
    let is_smaller = draft.parts.iter().any(|parts| parts.terms.is_empty());
    is_smaller.then(|| draft.finish(net)).transpose()
}

impl Draft {
    fn new(net: &Net) -> Self {
        let tokens = net.initial_marking().to_vec();
        let is_modest = |place: PlaceId| {
            net.capacity(place).is_none() && tokens[place.index()] <= u32::MAX.into()
        };
        let mut is_ordinary: Vec<bool> = net.places().map(is_modest).collect();
        for effect in net
            .transitions()
            .flat_map(|transition| net.effects(transition))
        {
            is_ordinary[effect.place.index()] &= !effect.reset
                && effect.at_most == u64::MAX
                && effect.at_least.max(effect.produce) <= HEAVIEST;
        }
        let as_move = |transition| {
            let effects = net.effects(transition);
            let ordinary = effects
                .iter()
                .filter(|effect| is_ordinary[effect.place.index()]);
            let links = ordinary.map(|effect| Link {
                place: effect.place.index(),
                need: effect.at_least,
                change: effect.delta(),
            });
            let links: Vec<Link> = links.collect();
            let special = (links.len() < effects.len()).then_some(transition);
            Move { links, special }
        };
        let alone = |place| Parts {
            terms: vec![place],
            are_added: false,
        };
        Self {
            moves: net.transitions().map(as_move).collect(),
            parts: (0..tokens.len()).map(alone).collect(),
            terms: vec![Term::Place; tokens.len()],
            is_ordinary,
            tokens,
        }
    }

    /// Every rule that applies makes this less.
    fn size(&self) -> usize {
        let links: usize = self.moves.iter().map(|one| 1 + one.links.len()).sum();
        self.tokens.len() + links
    }

    /// By place, the moves that touch it.
    fn columns(&self) -> Lists<(usize, Link)> {
        let moves = self.moves.iter().enumerate();
        let entries = moves.flat_map(|(index, one)| {
            one.links
                .iter()
                .map(move |&link| (link.place, (index, link)))
        });
        Lists::grouped(self.tokens.len(), entries)
    }

    /// Changes each link, joins those that now share a place, and drops moves that add nothing.
    fn relink(&mut self, change: impl Fn(Link) -> Option<Link>, join_needs: fn(u64, u64) -> u64) {
        for Move { links, .. } in &mut self.moves {
            links.retain_mut(|link| change(*link).map(|changed| *link = changed).is_some());
            links.sort_unstable();
            links.dedup_by(|later, kept| {
                if later.place == kept.place {
                    kept.need = join_needs(kept.need, later.need);
                    kept.change += later.change;
                }
                later.place == kept.place
            });
            links.retain(|link| link.need > 0 || link.change != 0);
        }
        (self.moves)
            .retain(|one| one.special.is_some() || one.links.iter().any(|link| link.change != 0));
        self.moves.sort();
        self.moves.dedup();
    }

    /// One term for the parts. Its tree is balanced, so that a bound on a leaf changes few terms.
    fn close(
        &mut self,
        Parts {
            mut terms,
            are_added,
        }: Parts,
    ) -> usize {
        let join = if are_added { Term::Sum } else { Term::Both };
        let mut next = 0;
        while let Some(&[one, other]) = terms.get(next..next + 2) {
            terms.push(self.terms.len());
            self.terms.push(join(one, other));
            next += 2;
        }
        terms[next]
    }

    fn join(&mut self, kept: usize, gone: usize, are_added: bool) {
        let mut sides = [kept, gone].map(|place| match std::mem::take(&mut self.parts[place]) {
            parts if parts.are_added == are_added => parts.terms,
            parts => vec![self.close(parts)],
        });
        sides.sort_by_key(Vec::len);
        let [fewer, mut terms] = sides;
        terms.extend(fewer);
        self.parts[kept] = Parts { terms, are_added };
    }

    /// Replaces the places of each pair by their sum, and drops all links to the `ignored` ones.
    fn add_up(&mut self, pairs: Vec<(usize, usize)>, ignored: impl Fn(usize) -> bool) {
        if pairs.is_empty() {
            return;
        }
        let mut heirs: Vec<usize> = (0..self.tokens.len()).collect();
        for (one, other) in pairs {
            let (kept, gone) = (heir(&mut heirs, one), heir(&mut heirs, other));
            if kept != gone {
                heirs[gone] = kept;
                self.tokens[kept] += self.tokens[gone];
                self.join(kept, gone, true);
            }
        }
        let heirs: Vec<usize> = (0..heirs.len())
            .map(|place| heir(&mut heirs, place))
            .collect();
        let moved = |link: Link| {
            (!ignored(link.place)).then_some(Link {
                place: heirs[link.place],
                ..link
            })
        };
        self.relink(moved, |one, other| one + other);
    }

    /// A place that never changes lets a move fire always or never.
    fn drop_constants(&mut self) {
        let mut constants: Vec<Option<u64>> = self.tokens.iter().copied().map(Some).collect();
        let links = self.moves.iter().flat_map(|one| &one.links);
        (links.filter(|link| link.change != 0)).for_each(|link| constants[link.place] = None);
        let passes = |link: &Link| constants[link.place].map(|tokens| link.need <= tokens);
        (self.moves).retain(|one| {
            one.special.is_some() || !one.links.iter().any(|link| passes(link) == Some(false))
        });
        self.relink(
            |link| (passes(&link) != Some(true)).then_some(link),
            u64::max,
        );
    }

    /// Places that always change alike differ by a constant. The emptiest takes over the others' tests.
    fn merge_twins(&mut self) {
        let columns = self.columns();
        let mut places: Vec<usize> = (0..self.tokens.len()).collect();
        places.sort_by_key(|&place| self.tokens[place]);
        let (mut firsts, mut twins) = (HashMap::default(), HashMap::default());
        for place in places {
            let changes = columns[place]
                .iter()
                .map(|&(index, link)| (index, link.change));
            let changes: Vec<(usize, i64)> = changes.filter(|entry| entry.1 != 0).collect();
            if changes.is_empty() {
                continue;
            }
            let first = *firsts.entry(changes).or_insert(place);
            if first == place {
                continue;
            }
            let more = self.tokens[place] - self.tokens[first];
            if more > 0 {
                let parts = std::mem::take(&mut self.parts[place]);
                let term = self.close(parts);
                self.parts[place].terms.push(self.terms.len());
                self.terms.push(Term::Below(term, more));
            }
            self.join(first, place, false);
            twins.insert(place, (first, more));
        }
        let handed_over = |link: Link| {
            Some(twins.get(&link.place).map_or(link, |&(place, more)| Link {
                place,
                need: link.need.saturating_sub(more),
                change: 0,
            }))
        };
        self.relink(handed_over, u64::max);
    }

    /// Tokens that move freely around a cycle can be anywhere on it.
    fn merge_cycles(&mut self, meter: &Meter) -> Result<(), Stop> {
        let free = || self.moves.iter().filter_map(Move::free);
        let onward = Lists::grouped(
            self.tokens.len(),
            free().map(|(from, to)| (from, to as u32)),
        );
        let successors = |place: u32| onward[place as usize].iter().copied();
        let numbers = Partition::new(onward.len(), successors, &meter.scoped())?.numbers;
        let pairs = free()
            .filter(|&(from, to)| numbers[from] == numbers[to])
            .collect();
        self.add_up(pairs, |_| false);
        Ok(())
    }

    /// The one move that gives to a place, if the place is empty at first.
    fn only_source(&self, place: usize, column: &[(usize, Link)]) -> Option<&Move> {
        let mut giving = column.iter().filter(|(_, link)| link.gives());
        let &(index, link) = giving.next()?;
        let is_only = self.tokens[place] == 0 && link.gives_one() && giving.next().is_none();
        is_only.then(|| &self.moves[index])
    }

    /// If a free move is a place's only source, tokens can wait before it until they are needed.
    fn merge_chains(&mut self) {
        let columns = self.columns();
        let pair = |(place, column)| self.only_source(place, column)?.free();
        let pairs = columns.iter().enumerate().filter_map(pair).collect();
        self.add_up(pairs, |_| false);
    }

    /// So can tokens that need one of a pool of servers, if only they keep servers busy.
    fn merge_servers(&mut self) {
        let columns = self.columns();
        let (mut pairs, mut is_pool) = (Vec::new(), vec![false; self.tokens.len()]);
        for (busy, column) in columns.iter().enumerate() {
            if let Some((waiting, pool)) = self.server_of(busy, column, &columns) {
                let servers = self.tokens[pool];
                (self.terms[busy], self.terms[pool]) =
                    (Term::Limited(servers), Term::Room(busy, servers));
                (self.parts[pool], is_pool[pool]) = (Parts::default(), true);
                pairs.push((waiting, busy));
            }
        }
        self.add_up(pairs, |place| is_pool[place]);
    }

    /// The place where tokens wait to enter `busy`, and the pool that they take a server from.
    fn server_of(
        &self,
        busy: usize,
        column: &[(usize, Link)],
        columns: &Lists<(usize, Link)>,
    ) -> Option<(usize, usize)> {
        let is_leaf = |place: usize| self.parts[place].terms == [place];
        let start = self.only_source(busy, column)?;
        if start.special.is_some() || start.links.len() != 3 || !is_leaf(busy) {
            return None;
        }
        let mut inputs = start.links.iter().filter(|link| link.takes_one());
        let (one, other) = (inputs.next()?.place, inputs.next()?.place);
        let is_pool = |pool: usize| {
            let servers = self.tokens[pool];
            let is_read = |link: &Link| link.change == 0 && link.need <= servers;
            let mut changing = columns[pool].iter().filter(|(_, link)| !is_read(link));
            let mirrors = |&(index, link): &(usize, Link)| {
                changing.next().is_some_and(|&(same, mirror)| {
                    same == index
                        && (link.gives_one() && mirror.takes_one()
                            || link.takes_one() && mirror.gives_one())
                })
            };
            is_leaf(pool)
                && (1..=HEAVIEST).contains(&servers)
                && column.iter().all(mirrors)
                && changing.next().is_none()
        };
        [(one, other), (other, one)]
            .into_iter()
            .find(|&(_, pool)| is_pool(pool))
    }

    fn finish(mut self, net: &Net) -> Result<(Net, Equations)> {
        let (mut builder, mut roots) = (NetBuilder::new(), Vec::new());
        let mut renamed = vec![PlaceId::new(0); net.place_count()];
        for place in net.places() {
            let parts = std::mem::take(&mut self.parts[place.index()]);
            if !parts.terms.is_empty() {
                roots.push(self.close(parts));
                renamed[place.index()] =
                    builder.place(net.place_name(place), self.tokens[place.index()]);
                if let Some(capacity) = net.capacity(place) {
                    builder.capacity(renamed[place.index()], capacity);
                }
            }
        }
        for (index, Move { links, special }) in self.moves.iter().enumerate() {
            let transition = builder.transition(&format!("t{index}"));
            for link in links {
                builder.input(renamed[link.place], transition, link.need);
                builder.output(
                    transition,
                    renamed[link.place],
                    link.need.wrapping_add_signed(link.change),
                );
            }
            for (&original, kind) in special
                .iter()
                .flat_map(|one| ArcKind::ALL.map(|kind| (one, kind)))
            {
                let arcs = net.arcs(original, kind).iter();
                for arc in arcs.filter(|arc| !self.is_ordinary[arc.place.index()]) {
                    builder.arc(kind, renamed[arc.place.index()], transition, arc.weight);
                }
            }
        }
        Ok((builder.build()?, Equations::new(self.terms, roots)))
    }
}

/// The place that `place` has become a part of.
fn heir(heirs: &mut [usize], mut place: usize) -> usize {
    while heirs[place] != place {
        heirs[place] = heirs[heirs[place]];
        place = heirs[place];
    }
    place
}
