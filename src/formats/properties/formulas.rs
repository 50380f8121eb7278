//! The Boolean and temporal operators of the contest's grammar.

use super::elements::{expect, no_operand, only_operand, operands, option, part, unknown};
use super::numbers::comparison;
use crate::base::stack;
use crate::formats::xml::Element;
use crate::logic::{Formula, Modality, Names, Node, Paths, Relation};
use crate::{Error, Result, TransitionId};

/// Where in a property a formula stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    /// Outside all temporal operators, so that it speaks of the initial marking.
    Initial,
    Branching,
    Linear,
}

pub(super) fn formula(element: Element<'_>, names: &Names, context: Context) -> Result<Formula> {
    let read = |element| stack::try_deeper(|| formula(element, names, context));
    let all = || element.children().map(read).collect::<Result<Vec<_>>>();
    let later = || {
        let inner = only_operand(element)?;
        stack::try_deeper(|| formula(inner, names, Context::Branching))
    };
    let joined = |join| pairwise(all()?, join).ok_or_else(|| no_operand(element));
    Ok(match (element.name(), context == Context::Linear) {
        ("negation", _) => !read(only_operand(element)?)?,
        ("conjunction", _) => Formula::all(all()?),
        ("disjunction", _) => Formula::any(all()?),
        ("implication", _) => {
            let [first, second] = operands(element, &[])?;
            !read(first)? | read(second)?
        }
        ("equivalence", _) => joined(Formula::iff)?,
        ("exclusive-disjunction", _) => joined(|first, second| !first.iff(second))?,
        ("invariant", false) => later()?.ag(),
        ("possibility", false) => later()?.ef(),
        ("impossibility", false) => !later()?.ef(),
        ("all-paths", false) => temporal(Some(Paths::All), only_operand(element)?, names)?,
        ("exists-path", false) => temporal(Some(Paths::Some), only_operand(element)?, names)?,
        ("next" | "finally" | "globally" | "until", true) => temporal(None, element, names)?,
        _ => atom(element, names, context)?,
    })
}

/// Joins by an associative operator that repeats its operands. In a chain, the first would be
/// repeated exponentially often.
fn pairwise(mut parts: Vec<Formula>, join: fn(Formula, Formula) -> Formula) -> Option<Formula> {
    while parts.len() > 1 {
        let pairs = parts.chunks(2);
        parts = pairs
            .filter_map(|pair| pair.iter().cloned().reduce(join))
            .collect();
    }
    parts.pop()
}

/// An operator of CTL on these `paths`, or else of LTL.
fn temporal(paths: Option<Paths>, element: Element<'_>, names: &Names) -> Result<Formula> {
    let context = paths.map_or(Context::Linear, |_| Context::Branching);
    let read = |element| stack::try_deeper(|| formula(element, names, context));
    let unary = |node: fn(Paths, Formula) -> Node, modality: Modality, inner| match paths {
        Some(paths) => Formula::from_node(node(paths, inner)),
        None => modality.of([inner]),
    };
    let inner = || read(only_operand(element)?);
    Ok(match element.name() {
        "finally" => unary(Node::Finally, Modality::Finally, inner()?),
        "globally" => unary(Node::Globally, Modality::Globally, inner()?),
        "next" => {
            let [inner] = operands(element, &["steps", "if-no-successor"])?;
            let steps = option(element, "steps", |text| text.parse::<u32>().ok())?;
            let at_the_end = option(element, "if-no-successor", boolean)?;
            let step = |later, _| {
                let next = unary(Node::Next, Modality::Next, later);
                match at_the_end {
                    Some(true) => Formula::deadlock() | next,
                    Some(false) => !Formula::deadlock() & next,
                    None => next,
                }
            };
            // One more than the limit is enough to be refused.
            (0..steps.unwrap_or(1).min(Formula::MAX_DEPTH + 1)).fold(read(inner)?, step)
        }
        "until" => {
            operands::<2>(element, &["strength"])?;
            let is_weak = |text: &str| ["strong", "weak"].contains(&text).then(|| text == "weak");
            let is_weak = option(element, "strength", is_weak)? == Some(true);
            let (hold, goal) = (part(element, "before")?, part(element, "reach")?);
            until(paths, is_weak, read(hold)?, read(goal)?)
        }
        other => {
            let message = format!("<{other}> follows a path quantifier, so the formula is not CTL");
            return Err(Error::unsupported(message));
        }
    })
}

fn boolean(text: &str) -> Option<bool> {
    match text {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

fn until(paths: Option<Paths>, is_weak: bool, hold: Formula, goal: Formula) -> Formula {
    match (paths, is_weak) {
        (None, false) => Modality::Until.of([hold, goal]),
        (None, true) => Modality::WeakUntil.of([hold, goal]),
        (Some(paths), false) => Formula::from_node(Node::Until(paths, hold, goal)),
        (Some(Paths::Some), true) => hold.clone().eu(goal) | hold.eg(),
        (Some(Paths::All), true) => !(!goal.clone()).eu(!hold & !goal),
    }
}

#[inline(never)]
fn atom(element: Element<'_>, names: &Names, context: Context) -> Result<Formula> {
    let relation = match element.name() {
        name @ ("true" | "false") => return Ok(Formula::constant(name == "true")),
        "deadlock" => return Ok(Formula::deadlock()),
        "is-fireable" => return Ok(Formula::enabled(transitions(element.children(), names)?)),
        "is-live" if context == Context::Initial => return liveness(element, names),
        "integer-lt" => Relation::Less,
        "integer-le" => Relation::AtMost,
        "integer-eq" => Relation::Equal,
        "integer-ne" => Relation::Unequal,
        "integer-ge" => Relation::AtLeast,
        "integer-gt" => Relation::Greater,
        _ => return Err(unknown(element)),
    };
    comparison(operands(element, &[])?, relation, names, context)
}

fn transitions<'a>(
    elements: impl Iterator<Item = Element<'a>>,
    names: &Names,
) -> Result<Vec<TransitionId>> {
    let mut transitions = Vec::new();
    for element in elements {
        expect(element, "transition")?;
        transitions.extend(names.transitions(element.text())?);
    }
    Ok(transitions)
}

/// That one of the transitions is dead, can fire, or can always fire again. CTL cannot say the
/// two levels between those.
fn liveness(element: Element<'_>, names: &Names) -> Result<Formula> {
    let level = option::<fn(Formula) -> Formula>(element, "level", |level| match level {
        "l0" => Some(|can_fire| !can_fire),
        "l1" => Some(|can_fire| can_fire),
        "l4" => Some(Formula::ag),
        _ => None,
    })?;
    let named = element.children().filter(|child| child.name() != "level");
    let can_fire = |transition| Formula::enabled([transition]).ef();
    let each = transitions(named, names)?.into_iter().map(can_fire);
    Ok(Formula::any(each.map(level.unwrap_or(Formula::ag))))
}
