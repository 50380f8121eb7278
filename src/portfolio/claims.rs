//! What might be proved about the parts of temporal formulas, and what has been.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Checker;
use crate::base::{Meter, Stop, stack};
use crate::engines::guided::Progress;
use crate::logic::{Formula, Limit, Node, Paths};
use crate::net::Net;
use crate::structure::Facts;

/// A larger formula is left as it is.
const MOST_OPERATORS: usize = 1 << 11;

/// A goal of a greater breadth waits until the others have had some time.
const NARROW: usize = 400;

/// What is known about reaching a goal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    New,
    /// Walks have not met it. With how many batches have ended before it was decided.
    Unmet(u32),
    Reached,
    Unreachable,
    /// Every engine has given up on it.
    Abandoned,
}

pub(super) struct Claims {
    net: Net,
    facts: Arc<Facts>,
    progress: Progress,
    always_ends: bool,
    wants_witnesses: bool,
    /// Whether to make claims that are costly, or would follow from open ones.
    pub(super) is_thorough: bool,
    /// Whether walks have tried the cheap claims.
    pub(super) has_scouted: bool,
    statuses: HashMap<Formula, Status>,
    /// The claims on each part that was looked at.
    made: HashMap<Formula, Vec<Claim>>,
    /// For a predicate, goals of which any that is out of reach shows that it always is within reach.
    stalls: HashMap<Formula, Vec<Formula>>,
}

/// A goal, and what a part of a formula comes to if that is out of reach.
type Claim = (Formula, Formula);

/// A formula with what is proved, and with what is likely.
type Versions = (Formula, Formula);

impl Claims {
    pub(super) fn new(checker: &Checker, meter: &Meter) -> Result<Self, Stop> {
        let Checker { net, knowledge, .. } = checker;
        let progress = Progress::new(net, knowledge, meter)?;
        Ok(Self {
            net: net.clone(),
            facts: knowledge.facts(net, meter)?,
            always_ends: progress.always_ends(meter)?,
            progress,
            wants_witnesses: checker.witnesses,
            is_thorough: false,
            has_scouted: false,
            statuses: HashMap::default(),
            made: HashMap::default(),
            stalls: HashMap::default(),
        })
    }

    pub(super) fn status(&self, goal: &Formula) -> Status {
        match goal.as_constant() {
            Some(false) => Status::Unreachable,
            _ if goal.holds(&self.net, self.net.initial_marking()) => Status::Reached,
            _ => self.statuses.get(goal).copied().unwrap_or(Status::New),
        }
    }

    /// Whether a goal that was open is no longer so.
    pub(super) fn is_settled(&self, goal: &Formula) -> bool {
        !matches!(
            self.statuses.get(goal),
            None | Some(Status::New | Status::Unmet(_))
        )
    }

    pub(super) fn learn(&mut self, goal: Formula, status: Status) {
        if !self.is_settled(&goal) {
            self.statuses.insert(goal, status);
        }
    }

    pub(super) fn postpone(&mut self, goal: &Formula) {
        if let Some(Status::Unmet(batches)) = self.statuses.get_mut(goal) {
            *batches += 1;
        }
    }

    /// The goals, each once, and those first that have had least time.
    pub(super) fn in_order(&self, mut goals: Vec<Formula>) -> Vec<Formula> {
        let mut seen = HashSet::default();
        goals.retain(|goal| seen.insert(goal.clone()));
        goals.sort_by_cached_key(|goal| match self.statuses.get(goal) {
            Some(&Status::Unmet(batches)) => (batches, Self::breadth(goal)),
            _ => (0, Self::breadth(goal)),
        });
        goals
    }

    /// The transitions and comparisons that a goal names. The more, the less the net can shrink.
    fn breadth(goal: &Formula) -> usize {
        let mut breadth = 0;
        goal.for_each_node(&mut |node| {
            breadth += match node {
                Node::Enabled(transitions) => transitions.len(),
                Node::AtMost(..) => 1,
                _ => 0,
            }
        });
        breadth
    }

    /// A formula with the same value in the initial marking, without the parts that are proved
    /// constant. The goals that would show more are added to `wanted`.
    pub(super) fn apply(
        &mut self,
        formula: &Formula,
        wanted: &mut Vec<Formula>,
        meter: &Meter,
    ) -> Result<Formula, Stop> {
        if formula.size() > MOST_OPERATORS {
            return Ok(formula.clone());
        }
        let folded = self.facts.fold(&self.net, formula);
        Ok(self.visit(&folded, true, wanted, meter)?.0)
    }

    /// A part that `is_outermost` lies in no temporal operator, and so speaks of the initial marking.
    fn visit(
        &mut self,
        part: &Formula,
        is_outermost: bool,
        wanted: &mut Vec<Formula>,
        meter: &Meter,
    ) -> Result<Versions, Stop> {
        meter.spend(16 * part.size())?;
        let is_boolean = matches!(part.node(), Node::Not(_) | Node::And(_) | Node::Or(_));
        let (mut proved, mut likely) = (Vec::new(), Vec::new());
        for child in part.node().children() {
            let versions =
                stack::try_deeper(|| self.visit(child, is_outermost && is_boolean, wanted, meter))?;
            proved.push(versions.0);
            likely.push(versions.1);
        }
        let (proved, mut likely) = (with_operands(part, proved), with_operands(part, likely));
        let is_moot =
            proved.as_constant().is_some() || likely.as_constant().is_some() && !self.is_thorough;
        if is_moot
            || matches!(
                proved.node(),
                Node::Not(_) | Node::Linear(..) | Node::Fires(_)
            )
        {
            return Ok((proved, likely));
        }
        if is_outermost && self.is_shown_by_a_marking(&proved, wanted) {
            return Ok((Formula::constant(true), Formula::constant(true)));
        }
        let mut claims = self.claims_on(&proved);
        if is_outermost {
            // Its operands make the claims that could settle it in one marking.
            claims.drain(..2);
        } else {
            claims.extend(self.claims_of_progress(&proved, meter)?);
        }
        let mut is_likely = false;
        for (goal, simpler) in claims {
            let mut open = Vec::new();
            match self.inquire(&goal, &mut open) {
                Status::Unreachable => return Ok((simpler.clone(), simpler)),
                // One likely claim at a time is enough for the engines.
                Status::Unmet(_) if is_likely && !self.is_thorough => continue,
                Status::Unmet(_) => (likely, is_likely) = (simpler, true),
                Status::New | Status::Reached | Status::Abandoned => {}
            }
            wanted.append(&mut open);
        }
        Ok((proved, likely))
    }

    /// The predicate as a goal for the engines. One that they cannot take is met at once.
    fn goal(&self, predicate: &Formula) -> Formula {
        match predicate.validate(&self.net) {
            Ok(()) => self.facts.fold(&self.net, predicate),
            Err(_) => Formula::constant(true),
        }
    }

    /// The status of a goal. If it is open, it is `wanted` too, unless others should go first.
    fn inquire(&self, goal: &Formula, wanted: &mut Vec<Formula>) -> Status {
        let dead = Formula::deadlock();
        if *goal != dead && goal.asks_for_deadlock() {
            // Most nets have no deadlock, which is one proof for all such goals.
            let mut open = Vec::new();
            match self.inquire(&dead, &mut open) {
                Status::Unreachable => {
                    let alive = goal
                        .substitute(&mut |part| (*part == dead).then(|| Formula::constant(false)));
                    return self.inquire(&alive, wanted);
                }
                Status::New | Status::Unmet(_) if !self.is_thorough => {
                    wanted.append(&mut open);
                    return Status::New;
                }
                _ => wanted.append(&mut open),
            }
        }
        let status = self.status(goal);
        let is_due = self.is_thorough || Self::breadth(goal) <= NARROW;
        if is_due && matches!(status, Status::New | Status::Unmet(_)) {
            wanted.push(goal.clone());
        }
        status
    }

    /// Whether the formula is an `EF` for which one marking is enough, and that is reached.
    fn is_shown_by_a_marking(&self, formula: &Formula, wanted: &mut Vec<Formula>) -> bool {
        let Node::Finally(Paths::Some, goal) = formula.node() else {
            return false;
        };
        let sides = [
            goal.predicate_at(Limit::Below, &self.net),
            goal.predicate_with_deadlocks_at(Limit::Below, &self.net),
        ];
        let mut is_reached =
            |enough| self.inquire(&self.facts.fold(&self.net, enough), wanted) == Status::Reached;
        // The run to that marking is not kept.
        !self.wants_witnesses && sides.iter().any(&mut is_reached)
    }

    /// First that the part never holds and that it always does, and then those for its operator.
    fn claims_on(&mut self, part: &Formula) -> Vec<Claim> {
        if let Some(claims) = self.made.get(part) {
            return claims.clone();
        }
        // Each claim is made as a formula that must hold nowhere.
        let mut claims = vec![
            (part.clone(), Formula::constant(false)),
            (!part.clone(), Formula::constant(true)),
        ];
        let (paths, hold, goal) = match part.node() {
            Node::Finally(paths, goal) => (Some(*paths), None, goal),
            Node::Until(paths, hold, goal) => (Some(*paths), Some(hold), goal),
            _ => (None, None, part),
        };
        let waiting = || !goal.clone() & hold.cloned().unwrap_or(Formula::constant(true));
        if let (Some(paths), Some(hold)) = (paths, hold) {
            // No step leads from the left operand to the goal. Or it fails only at the goal.
            claims.push((waiting() & goal.clone().ex(), goal.clone()));
            let finally = Formula::from_node(Node::Finally(paths, goal.clone()));
            claims.push((!hold.clone() & !goal.clone(), finally));
        }
        if paths == Some(Paths::All) {
            // Some step can always put the goal off.
            claims.push((
                waiting() & goal.clone().ax() & !Formula::deadlock(),
                goal.clone(),
            ));
        }
        if paths.is_some() && hold.is_none() && self.always_ends {
            claims.push((
                Formula::deadlock() & !goal.in_deadlock(),
                Formula::constant(true),
            ));
        }
        for claim in &mut claims {
            claim.0 = self.goal(&claim.0.predicate_at(Limit::Above, &self.net));
        }
        self.made.insert(part.clone(), claims.clone());
        claims
    }

    /// Claims that an `EF` always holds. They cost more, and so wait for the first walks.
    fn claims_of_progress(&mut self, part: &Formula, meter: &Meter) -> Result<Vec<Claim>, Stop> {
        let Node::Finally(Paths::Some, goal) = part.node() else {
            return Ok(Vec::new());
        };
        let enough = self
            .facts
            .fold(&self.net, &goal.predicate_at(Limit::Below, &self.net));
        if !self.has_scouted
            || matches!(self.status(&enough), Status::Unmet(_))
            || enough.as_constant().is_some()
        {
            return Ok(Vec::new());
        }
        if !self.stalls.contains_key(&enough) {
            let stalls = self.progress.stalls_before(&enough, meter)?;
            let stalls = stalls.iter().map(|stall| self.goal(stall)).collect();
            self.stalls.insert(enough.clone(), stalls);
        }
        let stalls = self.stalls[&enough].iter().cloned();
        Ok(stalls
            .map(|stall| (stall, Formula::constant(true)))
            .collect())
    }
}

/// The formula with other operands, and with the constants among them folded away.
fn with_operands(formula: &Formula, operands: Vec<Formula>) -> Formula {
    let (mut operands, mut is_whole) = (operands.into_iter(), true);
    formula.substitute(&mut |_| (!std::mem::take(&mut is_whole)).then(|| operands.next())?)
}
