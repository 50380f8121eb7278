//! The smallest history of each marking.

use std::cmp::Ordering;

use super::histories::{Histories, Node, narrow};
use super::rows::members;
use crate::base::{Meter, Stop, Table};
use crate::engines::unfold::Order;

pub(super) struct Cutoffs {
    order: Order,
    /// The histories that were no cut-offs when they were found, each with its marking.
    extensions: Vec<(Node, u32)>,
    /// By marking, the extension with the smallest history.
    smallest: Vec<u32>,
    /// Each marking in groups of 32 words: masks of those that are not zero and of those that
    /// repeat the one before, and then the words that these leave open.
    markings: Table<u64>,
    packed: Vec<u64>,
    rivalry: Rivalry,
}

#[inline]
fn mask(flags: impl DoubleEndedIterator<Item = bool>) -> u64 {
    flags
        .rev()
        .fold(0, |mask, flag| mask << 1 | u64::from(flag))
}

impl Cutoffs {
    pub(super) fn new(order: Order, rules: usize) -> Self {
        Self {
            order,
            extensions: Vec::new(),
            smallest: Vec::new(),
            markings: Table::default(),
            packed: Vec::new(),
            rivalry: Rivalry {
                balance: vec![0; rules],
                sides: Default::default(),
            },
        }
    }

    pub(super) fn enter_initial(
        &mut self,
        root: Node,
        marking: &[u64],
        meter: &Meter,
    ) -> Result<(), Stop> {
        self.enter(root, marking, &Histories::default(), meter)
            .map(drop)
    }

    /// The number of the new extension, or `None` if it is a cut-off whatever is found later.
    pub(super) fn enter(
        &mut self,
        node: Node,
        marking: &[u64],
        histories: &Histories,
        meter: &Meter,
    ) -> Result<Option<u32>, Stop> {
        let extension = narrow(self.extensions.len())?;
        let number = self.intern(marking, extension, meter)?;
        let smallest = &mut self.smallest[number as usize];
        if let Some((rival, _)) = self.extensions.get(*smallest as usize) {
            let ordering = node
                .size
                .cmp(&rival.size)
                .then_with(|| self.rivalry.compare([&node, rival], self.order, histories));
            meter.spend(self.rivalry.sides[0].len())?;
            match ordering {
                Ordering::Greater => return Ok(None),
                Ordering::Less => *smallest = extension,
                Ordering::Equal => {}
            }
        }
        meter.push(&mut self.extensions, (node, number))?;
        Ok(Some(extension))
    }

    /// An extension, and whether it is a cut-off. No history of its size may be left to find.
    pub(super) fn settle(&self, extension: u32) -> (Node, bool) {
        let (node, marking) = self.extensions[extension as usize];
        let smallest = self.smallest[marking as usize];
        let cutoff = match self.order {
            Order::Size => self.extensions[smallest as usize].0.size < node.size,
            _ => smallest != extension,
        };
        (node, cutoff)
    }

    fn intern(&mut self, marking: &[u64], extension: u32, meter: &Meter) -> Result<u32, Stop> {
        self.packed.clear();
        for words in marking.chunks(32) {
            let (mut present, mut repeated) = (0, 0);
            if marking.len() <= 32 || words.iter().fold(0, |any, word| any | word) != 0 {
                present = mask(words.iter().map(|&word| word != 0));
            }
            // Only a wide marking has enough words to gain by this.
            if marking.len() > 32 && present != 0 {
                repeated = mask(words.windows(2).map(|pair| pair[0] == pair[1])) << 1;
            }
            self.packed.push(present << 32 | repeated);
            self.packed
                .extend(members(0, present & !repeated).map(|index| words[index as usize]));
        }
        let (number, is_new) = self.markings.insert(&self.packed, meter)?;
        if is_new {
            meter.push(&mut self.smallest, extension)?;
        }
        Ok(number)
    }
}

/// Compares histories of one size by the events outside their common part.
struct Rivalry {
    /// By rule. All zero between comparisons.
    balance: Vec<i32>,
    /// The Foata level and the rule of each event.
    sides: [Vec<(u32, u32)>; 2],
}

impl Rivalry {
    fn compare(&mut self, rivals: [&Node; 2], order: Order, histories: &Histories) -> Ordering {
        if order == Order::Size {
            return Ordering::Equal;
        }
        self.sides.iter_mut().for_each(Vec::clear);
        let mut list = |side: usize, node: &Node| {
            let extras = histories
                .extras(node)
                .iter()
                .map(|&extra| histories.node(extra));
            self.sides[side].push((node.depth, node.rule));
            self.sides[side].extend(extras.map(|node| (node.depth, node.rule)));
            node.base
        };
        let mut bases = [list(0, rivals[0]), list(1, rivals[1])];
        while bases[0] != bases[1] {
            let newer = usize::from(bases[1] > bases[0]);
            bases[newer] = list(newer, histories.node(bases[newer]));
        }
        self.compare_words()
            .then_with(|| self.compare_levels(order))
    }

    /// Of two sorted words of one length, the one with more of the first uneven letter is smaller.
    fn compare_words(&mut self) -> Ordering {
        for (side, sign) in self.sides.iter().zip([-1, 1]) {
            side.iter()
                .for_each(|&(_, rule)| self.balance[rule as usize] += sign);
        }
        let mut first = (u32::MAX, 0);
        for &(_, rule) in self.sides.iter().flatten() {
            let balance = std::mem::take(&mut self.balance[rule as usize]);
            if balance != 0 && rule < first.0 {
                first = (rule, balance);
            }
        }
        first.1.cmp(&0)
    }

    /// A level that begins another comes after it. The other way round, adding one event to both
    /// could reverse the order, and the prefix could miss markings.
    fn compare_levels(&mut self, order: Order) -> Ordering {
        self.sides.iter_mut().for_each(|side| side.sort_unstable());
        let [left, right] = &self.sides;
        let Some((one, other)) = left.iter().zip(right).find(|(one, other)| one != other) else {
            return Ordering::Equal;
        };
        let width = |side: &[(u32, u32)]| {
            side.iter()
                .filter(|event| event.0 == one.0.min(other.0))
                .count()
        };
        match order {
            Order::Mole => width(left).cmp(&width(right)).then(one.cmp(other)),
            _ => one.cmp(other),
        }
    }
}
