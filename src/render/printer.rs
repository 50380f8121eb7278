//! A state graph as a tree of text.

use std::collections::VecDeque;
use std::io::Write;

use unicode_width::UnicodeWidthStr;

use super::part::{Member, Naming, Part, Reach, is_dead_end};
use super::text::{fill, printable};
use crate::base::{Budget, Meter};
use crate::graph::{Graph, StateId};
use crate::net::Net;
use crate::{Error, Result};

const NAMING: Naming = Naming {
    place: Net::place_name,
    transition: Net::transition_name,
};
/// The longest mark on a state's number.
const MARK_COLUMNS: usize = 3;

/// Prints a graph as a tree of state numbers, and then what each state holds.
///
/// Each state branches once, where it is nearest to the start. Elsewhere its number is in brackets.
/// A branch that does not fit ends in `...` and goes on below. `!` marks a dead state, and `?` one
/// whose edges are past the depth or not yet explored.
///
/// ```text
/// 0 -+- left -> 1 --- back -> (0)
///    `- right -> 2!
///
/// 0. start
/// 1. here
/// 2. there(2)
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Printer<'a> {
    pub(crate) graph: &'a Graph,
    reach: Reach,
    width: usize,
    labels: bool,
}

impl<'a> Printer<'a> {
    /// A printer of the whole graph, in 80 columns.
    pub fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            reach: Reach::default(),
            width: 80,
            labels: true,
        }
    }

    /// Starts at this state instead of the initial one.
    pub fn start(mut self, state: StateId) -> Self {
        self.reach.start = Some(state);
        self
    }

    /// Shows only the states within `depth` edges of the start. At 0 that is the start alone.
    pub fn depth(mut self, depth: usize) -> Self {
        self.reach.depth = Some(depth);
        self
    }

    /// Follows edges from their targets to their sources.
    pub fn backward(mut self, backward: bool) -> Self {
        self.reach.backward = backward;
        self
    }

    /// Keeps lines within this many columns, unless a single name is too long for that.
    pub fn width(mut self, columns: usize) -> Self {
        self.width = columns;
        self
    }

    /// Whether edges show their transitions, as they do by default.
    pub fn labels(mut self, labels: bool) -> Self {
        self.labels = labels;
        self
    }

    /// Whether the graph holds all that was asked for. A partial graph does if the start is there,
    /// and every state short of the depth is expanded.
    pub fn is_covered(&self, budget: &Budget) -> Result<bool> {
        let start = self.reach.start.unwrap_or(self.graph.initial());
        Ok(self.graph.is_complete()
            || start.index() < self.graph.state_count()
                && Part::new(self.graph, self.reach, usize::MAX, &Meter::new(budget))?.is_whole())
    }

    /// The whole text.
    pub fn text(&self, budget: &Budget) -> Result<String> {
        let (meter, mut text) = (Meter::new(budget), Vec::new());
        self.each_line(&meter, &mut |line| {
            meter.reserve(&mut text, line.len() + 1)?;
            Ok(writeln!(text, "{line}")?)
        })?;
        String::from_utf8(text).map_err(|error| Error::internal(error.to_string()))
    }

    /// Writes the text line by line, without holding it in memory.
    pub fn write_to(&self, mut out: impl Write, budget: &Budget) -> Result<()> {
        self.each_line(&Meter::new(budget), &mut |line| {
            Ok(writeln!(out, "{line}")?)
        })?;
        Ok(out.flush()?)
    }

    fn each_line(&self, meter: &Meter, emit: &mut dyn FnMut(&str) -> Result<()>) -> Result<()> {
        let mut part = Part::new(self.graph, self.reach, usize::MAX, meter)?;
        let mut emit = |line: &str| {
            meter.spend(1 + line.len() / 4)?;
            emit(line)
        };
        for line in fill(part.title().split_inclusive(' '), self.width) {
            emit(&line)?;
        }
        let mut roots = VecDeque::from([part.members[0]]);
        while let Some(root) = roots.pop_front() {
            emit("")?;
            self.tree(&part, root, &mut roots, &mut emit)?;
        }
        emit("")?;
        part.members.sort_unstable_by_key(|member| member.state);
        let digits = part
            .members
            .last()
            .map_or(0, |last| last.state.index().to_string().len());
        for Member { state, .. } in part.members {
            let items = NAMING.state(self.graph, state);
            let words = (items.iter().zip(1..))
                .map(|(item, count)| printable(item) + if count < items.len() { "," } else { "" });
            let mut margin = format!("{:digits$}. ", state.index());
            for line in fill(words, self.width.saturating_sub(margin.len())) {
                emit(&format!("{margin}{line}"))?;
                margin = " ".repeat(digits + 2);
            }
        }
        Ok(())
    }

    /// Prints what fits of the tree under `root`. The states at which it is cut join `roots`.
    fn tree(
        &self,
        part: &Part<'_>,
        root: Member,
        roots: &mut VecDeque<Member>,
        emit: &mut dyn FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        // The forks to the left of the current line, each with its column and its remaining branches.
        let mut forks: Vec<(usize, Vec<Branch>)> = Vec::new();
        let mut line = String::new();
        let (mut member, mut is_first) = (root, true);
        loop {
            let number = member.state.index().to_string();
            let mut branches = if is_first {
                self.branches(part, member)
            } else {
                Vec::new()
            };
            let fork = line.width() + number.len() + " -".len();
            let fits = |branch: &Branch| fork + "+".len() + branch.columns() <= self.width;
            let goes_on = forks.is_empty() || branches.iter().all(fits);
            let branch = if let Some(first) = branches.pop_if(|_| goes_on) {
                let joint = if branches.is_empty() { "-" } else { "+" };
                line.extend([
                    number.as_str(),
                    if self.reach.backward { " <" } else { " -" },
                    joint,
                ]);
                forks.push((fork, branches));
                first
            } else {
                line += &match is_first {
                    false => format!("({number})"),
                    true if goes_on => number + self.leaf_mark(part, member),
                    true => {
                        roots.push_back(member);
                        number + "..."
                    }
                };
                emit(&line)?;
                match next_branch(&mut forks, &mut line) {
                    Some(branch) => branch,
                    None => return Ok(()),
                }
            };
            line += &branch.arrow;
            (member, is_first) = (branch.member, branch.is_first);
        }
    }

    /// The last one first.
    fn branches(&self, part: &Part<'_>, member: Member) -> Vec<Branch> {
        let links = if part.is_at_rim(member) {
            Vec::new()
        } else {
            part.links(member.state)
        };
        let head = if self.reach.backward { '-' } else { '>' };
        let branches = links.into_iter().rev().filter_map(|(edge, state)| {
            let member = part.members[part.position(state)?];
            let arrow = match self.labels {
                true => format!("- {} -{head} ", printable(&NAMING.edge(self.graph, edge))),
                false => format!("-{head} "),
            };
            Some(Branch {
                arrow,
                member,
                is_first: member.entry == Some(edge.index),
            })
        });
        branches.collect()
    }

    fn leaf_mark(&self, part: &Part<'_>, member: Member) -> &'static str {
        let is_unknown = !self.reach.backward && !self.graph.is_expanded(member.state);
        if is_unknown || !part.links(member.state).is_empty() {
            "?"
        } else if is_dead_end(self.graph, member.state) {
            "!"
        } else {
            ""
        }
    }
}

struct Branch {
    arrow: String,
    member: Member,
    /// Whether this is where the state branches in its turn.
    is_first: bool,
}

impl Branch {
    fn columns(&self) -> usize {
        self.arrow.width() + self.member.state.index().to_string().len() + MARK_COLUMNS
    }
}

/// Takes a branch of the innermost fork that has one left, and starts its `line`.
fn next_branch(forks: &mut Vec<(usize, Vec<Branch>)>, line: &mut String) -> Option<Branch> {
    while forks.pop_if(|(_, branches)| branches.is_empty()).is_some() {}
    let branch = forks.last_mut()?.1.pop()?;
    line.clear();
    for (position, (column, branches)) in forks.iter().enumerate() {
        line.extend(std::iter::repeat_n(' ', column - line.len()));
        line.push(match (position + 1 == forks.len(), branches.is_empty()) {
            (true, true) => '`',
            (true, false) => '+',
            (false, true) => ' ',
            (false, false) => '|',
        });
    }
    Some(branch)
}
