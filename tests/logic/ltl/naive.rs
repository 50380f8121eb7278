//! A tableau that guesses the value of every subformula at every step, and fair cycles by fixpoint.

use std::collections::HashMap;

use placet::TransitionId;
use placet::logic::{Ltl, LtlView};
use placet::net::{Fairness, Net};

use crate::common::Naive;

/// A marking and the step that leaves it, which is none if it is dead.
#[derive(Clone, Copy)]
struct Position {
    marking: usize,
    step: Option<TransitionId>,
    target: usize,
}

/// The subformulas, operands first, each with the positions of its operands.
fn flatten(formula: &Ltl, parts: &mut Vec<(LtlView, Vec<usize>)>) -> usize {
    let operands = match formula.view() {
        LtlView::Not(a) | LtlView::Next(a) | LtlView::Finally(a) | LtlView::Globally(a) => vec![a],
        LtlView::Until(a, b) | LtlView::Release(a, b) | LtlView::WeakUntil(a, b) => vec![a, b],
        LtlView::All(operands) | LtlView::Any(operands) => operands,
        _ => Vec::new(),
    };
    let operands = operands
        .iter()
        .map(|operand| flatten(operand, parts))
        .collect();
    parts.push((formula.view(), operands));
    parts.len() - 1
}

/// A position, and what the temporal operators guess of the next one.
struct Node {
    position: Position,
    guess: usize,
    /// The guess that makes this node right as a successor.
    confirms: usize,
    /// By operator, whether it owes nothing here.
    settled: Vec<bool>,
    holds: bool,
}

fn node(parts: &[(LtlView, Vec<usize>)], atoms: &[bool], position: Position, guess: usize) -> Node {
    let (mut values, mut settled, mut confirms) = (Vec::<bool>::new(), Vec::new(), 0);
    for ((view, operands), &atom) in parts.iter().zip(atoms) {
        let (operand, later) = (
            |at: usize| values[operands[at]],
            guess >> settled.len() & 1 == 1,
        );
        let (value, is_settled) = match view {
            LtlView::Predicate(_) => (atom, None),
            LtlView::Fires(named) => (
                position.step.is_some_and(|step| named.contains(&step)),
                None,
            ),
            LtlView::Not(_) => (!operand(0), None),
            LtlView::All(_) => ((0..operands.len()).all(operand), None),
            LtlView::Any(_) => ((0..operands.len()).any(operand), None),
            LtlView::Next(_) => (later, Some(true)),
            LtlView::Finally(_) => (operand(0) || later, Some(operand(0) || !later)),
            LtlView::Globally(_) => (operand(0) && later, Some(!operand(0) || later)),
            LtlView::Until(..) => {
                let value = operand(1) || operand(0) && later;
                (value, Some(!value || operand(1)))
            }
            LtlView::WeakUntil(..) => {
                let value = operand(1) || operand(0) && later;
                (value, Some(value || !operand(0)))
            }
            LtlView::Release(..) => {
                let value = operand(1) && (operand(0) || later);
                (value, Some(value || !operand(1)))
            }
            _ => unreachable!(),
        };
        if let Some(is_settled) = is_settled {
            let guessed = if matches!(view, LtlView::Next(_)) {
                operand(0)
            } else {
                value
            };
            confirms |= usize::from(guessed) << settled.len();
            settled.push(is_settled);
        }
        values.push(value);
    }
    Node {
        position,
        guess,
        confirms,
        settled,
        holds: values[values.len() - 1],
    }
}

/// The nodes of `within` from which one step or more inside it lead to `goal`.
fn reaching(predecessors: &[&[usize]], within: &[bool], goal: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut found = vec![false; within.len()];
    let mut waiting: Vec<usize> = (0..within.len())
        .filter(|&node| within[node] && goal(node))
        .collect();
    while let Some(node) = waiting.pop() {
        for &earlier in predecessors[node] {
            if within[earlier] && !std::mem::replace(&mut found[earlier], true) {
                waiting.push(earlier);
            }
        }
    }
    found
}

/// Whether every fair run satisfies the formula, unless it has too many operators.
pub(super) fn holds(net: &Net, space: &Naive, formula: &Ltl) -> Option<bool> {
    let (mut parts, mut nodes) = (Vec::new(), Vec::new());
    flatten(formula, &mut parts);
    for (marking, edges) in space.successors.iter().enumerate() {
        let value = |(view, _): &(LtlView, _)| matches!(view, LtlView::Predicate(atom) if atom.evaluate(net, &space.markings[marking]).unwrap());
        let atoms: Vec<bool> = parts.iter().map(value).collect();
        let steps = edges.iter().map(|&(step, target)| (Some(step), target));
        for (step, target) in steps.chain(edges.is_empty().then_some((None, marking))) {
            let position = Position {
                marking,
                step,
                target,
            };
            let operators = Some(node(&parts, &atoms, position, 0).settled.len())
                .filter(|&count| count <= 5)?;
            nodes.extend((0..1 << operators).map(|guess| node(&parts, &atoms, position, guess)));
        }
    }
    let mut arriving = HashMap::<_, Vec<usize>>::new();
    for (number, node) in nodes.iter().enumerate() {
        arriving
            .entry((node.position.target, node.guess))
            .or_default()
            .push(number);
    }
    let before = |node: &Node| {
        arriving
            .get(&(node.position.marking, node.confirms))
            .map_or(&[][..], Vec::as_slice)
    };
    let predecessors: Vec<&[usize]> = nodes.iter().map(before).collect();

    // A run that is in the first set of a pair infinitely often must be so in the second.
    let set = |test: &dyn Fn(&Node) -> bool| -> Vec<bool> { nodes.iter().map(test).collect() };
    let all = set(&|_| true);
    let mut pairs = vec![(all.clone(), all.clone())];
    pairs
        .extend((0..nodes[0].settled.len()).map(|at| (all.clone(), set(&|node| node.settled[at]))));
    for transition in net.transitions() {
        let enabled =
            |node: &Node| net.is_enabled(transition, &space.markings[node.position.marking]);
        let fires = |node: &Node| node.position.step == Some(transition);
        match net.fairness(transition) {
            Fairness::None => {}
            Fairness::Weak => pairs.push((all.clone(), set(&|node| fires(node) || !enabled(node)))),
            Fairness::Strong => pairs.push((set(&enabled), set(&fires))),
            other => unreachable!("{other:?}"),
        }
    }
    let (mut fair, mut previous) = (all.clone(), Vec::new());
    while fair != previous {
        previous.clone_from(&fair);
        for (asks, answers) in &pairs {
            let answered = reaching(&predecessors, &fair, |node| answers[node]);
            (0..fair.len()).for_each(|node| fair[node] &= !asks[node] || answered[node]);
        }
    }
    let starts = reaching(&predecessors, &all, |node| fair[node]);
    let breaks =
        |(node, starts): (&Node, bool)| starts && node.position.marking == 0 && !node.holds;
    Some(!nodes.iter().zip(starts).any(breaks))
}
