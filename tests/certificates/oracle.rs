//! The verdict on a property, from a naive listing of the markings.

use placet::Count;
use placet::logic::{Formula, FormulaView, Property, PropertyKind};
use placet::net::Net;

use crate::common::Naive;

/// Where a CTL formula holds. A path ends in a dead marking.
fn holds(net: &Net, space: &Naive, formula: &Formula) -> Vec<bool> {
    let count = space.markings.len();
    let of = |formula| holds(net, space, formula);
    let next = |set: &[bool], every: bool, state: usize| {
        let mut values = space.successors[state].iter().map(|edge| set[edge.1]);
        if every {
            values.all(|value| value)
        } else {
            values.any(|value| value)
        }
    };
    let until = |hold: Vec<bool>, mut set: Vec<bool>, every: bool| loop {
        let grows = |&state: &usize| {
            !set[state]
                && hold[state]
                && !space.successors[state].is_empty()
                && next(&set, every, state)
        };
        let new = Vec::from_iter((0..count).filter(grows));
        if new.is_empty() {
            break set;
        }
        new.into_iter().for_each(|state| set[state] = true);
    };
    let not = |set: Vec<bool>| Vec::from_iter(set.into_iter().map(|value| !value));
    let step = |set: Vec<bool>, every| (0..count).map(|state| next(&set, every, state)).collect();
    let anywhere = vec![true; count];
    match formula.view() {
        _ if !formula.is_temporal() => (space
            .markings
            .iter()
            .map(|marking| formula.evaluate(net, marking).unwrap()))
        .collect(),
        FormulaView::Not(inner) => not(of(inner)),
        FormulaView::And(parts) | FormulaView::Or(parts) => {
            let every = matches!(formula.view(), FormulaView::And(_));
            let sets = Vec::from_iter(parts.iter().map(of));
            (0..count)
                .map(|state| sets.iter().all(|set| set[state] == every) == every)
                .collect()
        }
        FormulaView::Ex(inner) => step(of(inner), false),
        FormulaView::Ax(inner) => step(of(inner), true),
        FormulaView::Ef(inner) => until(anywhere, of(inner), false),
        FormulaView::Af(inner) => until(anywhere, of(inner), true),
        FormulaView::Eg(inner) => not(until(anywhere, not(of(inner)), true)),
        FormulaView::Ag(inner) => not(until(anywhere, not(of(inner)), false)),
        FormulaView::Eu(hold, goal) => until(of(hold), of(goal), false),
        FormulaView::Au(hold, goal) => until(of(hold), of(goal), true),
        other => unreachable!("{other:?}"),
    }
}

/// The verdict and the value, unless an LTL formula is too large for the naive tableau.
pub(crate) fn answer(
    net: &Net,
    space: &Naive,
    property: &Property,
) -> Option<(bool, Option<Count>)> {
    let markings = || space.markings.iter();
    let fires = || net.transitions().map(|one| Formula::enabled([one]).ef());
    let verdict = match property.kind() {
        PropertyKind::Holds(formula) => holds(net, space, formula)[0],
        PropertyKind::Ltl(formula) => crate::naive_ltl::holds(net, space, formula)?,
        PropertyKind::Bound(sum) => {
            let value = |marking: &Vec<u64>| -> u64 {
                (sum.terms()
                    .iter()
                    .map(|term| term.1 as u64 * marking[term.0.index()]))
                .sum()
            };
            return Some((true, markings().map(value).max().map(Count::from)));
        }
        PropertyKind::OneSafe => markings().flatten().all(|&tokens| tokens <= 1),
        PropertyKind::QuasiLive => holds(net, space, &Formula::all(fires()))[0],
        PropertyKind::Live => holds(net, space, &Formula::all(fires()).ag())[0],
        PropertyKind::StablePlace => (0..net.place_count())
            .any(|place| markings().all(|marking| marking[place] == space.markings[0][place])),
        other => unreachable!("{other:?}"),
    };
    Some((verdict, None))
}
