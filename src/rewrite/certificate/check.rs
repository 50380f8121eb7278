//! The checker of certificates. It shares the model's types with the searches, and no logic.
//!
//! Call a graph *allowed* if it contains no excluded pattern and, where there is a Petri graph, maps
//! onto a marking that the net's invariant allows. The initial graph must be allowed, every step
//! must lead from an allowed graph to another, and no allowed graph may contain a claimed pattern.

use std::collections::{BTreeSet, HashSet};

use super::graphs::{Edges, Sides, any_morphism, edges, is_morphism, is_part};
use super::{Firing, Image, Proof};
use crate::base::Meter;
use crate::counters::{self, CounterMachine, Region, VariableId};
use crate::rewrite::System;
use crate::{Error, ErrorKind, Result};

pub(super) fn check(system: &System, proof: &Proof, meter: &Meter) -> Result<()> {
    let Some((machine, image)) = obligations(system, proof, meter)?.zip(proof.image.as_ref())
    else {
        return Ok(());
    };
    let checked = image.invariant.check(&machine, &meter.remaining());
    checked.map_err(|error| match error.kind() {
        ErrorKind::Stopped(_) => error,
        _ => Error::invalid(format!("in the net, {}", error.message())),
    })
}

/// Checks all that is about graphs. What remains is that the net, if there is one, is safe as the
/// machine that this returns.
pub(super) fn obligations(
    system: &System,
    proof: &Proof,
    meter: &Meter,
) -> Result<Option<CounterMachine>> {
    let Some(initial) = system.initial_graphs().get(proof.initial) else {
        return Err(Error::invalid(
            "the system lacks the initial graph of a proof",
        ));
    };
    let rules: Vec<Sides<'_>> = system.rules().iter().map(Sides::new).collect();
    let mut checker = Checker {
        excluded: proof.excluded.iter().map(edges).collect(),
        places: proof.image.as_ref().map(|image| edges(&image.places)),
        uncoverable: BTreeSet::new(),
        meter,
    };
    if let Some(position) = checker.excluded_part(edges(initial))? {
        let pattern = &proof.excluded[position];
        return Err(Error::invalid(format!(
            "the initial graph contains `{pattern}`"
        )));
    }
    for claim in &proof.claims {
        if !checker.rule_out(edges(claim))? {
            return Err(Error::invalid(format!("`{claim}` is not excluded")));
        }
    }
    for pattern in &proof.excluded {
        for (rule, sides) in system.rules().iter().zip(&rules) {
            sides.each_predecessor(&edges(pattern), meter, |before| {
                checker.rule_out(before)?.then_some(()).ok_or_else(|| {
                    Error::invalid(format!(
                        "rule `{}` makes `{pattern}` of a graph that is not excluded",
                        rule.name()
                    ))
                })
            })?;
        }
    }
    let machine = |image| checker.machine(image, &edges(initial), &rules);
    proof.image.as_ref().map(machine).transpose()
}

struct Checker<'a> {
    excluded: Vec<Edges<'a>>,
    places: Option<Edges<'a>>,
    /// Sorted lists of places, which the net must be unable to cover.
    uncoverable: BTreeSet<Vec<usize>>,
    meter: &'a Meter,
}

impl Checker<'_> {
    /// The position of an excluded pattern that `graph` contains.
    fn excluded_part(&self, mut graph: Edges<'_>) -> Result<Option<usize>> {
        graph.sort_unstable();
        for (position, pattern) in self.excluded.iter().enumerate() {
            if is_part(pattern, &graph, self.meter)? {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    /// Sees to it that no allowed graph contains `pattern`, and tells whether there was a way.
    fn rule_out(&mut self, pattern: Edges<'_>) -> Result<bool> {
        if self.excluded_part(pattern.clone())?.is_some() {
            return Ok(true);
        }
        self.forbid_matches(&pattern, |_| false)?;
        Ok(self.places.is_some())
    }

    /// Demands that no match of `pattern` in the Petri graph is coverable, unless it `is_exempt`.
    fn forbid_matches(
        &mut self,
        pattern: &Edges<'_>,
        is_exempt: impl Fn(&[usize]) -> bool,
    ) -> Result<()> {
        let Some(places) = &self.places else {
            return Ok(());
        };
        let forbid = |mut found: Vec<usize>| {
            if !is_exempt(&found) {
                found.sort_unstable();
                let bytes = 64 * (2 + found.len());
                if self.uncoverable.insert(found) {
                    self.meter.charge(bytes)?;
                }
            }
            Ok(false)
        };
        any_morphism(pattern, places, self.meter, |_, _| true, forbid).map(drop)
    }

    /// The net, with a target for each match that must not be covered. Among them are the rules'
    /// matches that have no transition.
    fn machine(
        &mut self,
        image: &Image,
        initial: &Edges<'_>,
        rules: &[Sides<'_>],
    ) -> Result<CounterMachine> {
        let (places, mut builder) = (edges(&image.places), image.variables());
        let variables =
            |places: &[usize]| Vec::from_iter(places.iter().copied().map(VariableId::new));
        if !is_morphism(initial, &places, &image.start) {
            return Err(Error::invalid("`start` is no image of the initial graph"));
        }
        let mut marking = vec![0; places.len()];
        image.start.iter().for_each(|&place| marking[place] += 1);
        builder.initial(Region::point(&marking));
        let mut covered = HashSet::new();
        for (
            position,
            Firing {
                rule,
                inputs,
                outputs,
            },
        ) in image.transitions.iter().enumerate()
        {
            self.meter.spend(16 * (inputs.len() + outputs.len()))?;
            let fits = |Sides { left, right, .. }: &Sides<'_>| {
                let (both, images) = ([&left[..], right].concat(), [&inputs[..], outputs].concat());
                left.len() == inputs.len() && is_morphism(&both, &places, &images)
            };
            if !rules.get(*rule).is_some_and(fits) {
                return Err(Error::invalid(format!(
                    "transition {position} is no image of rule {rule}"
                )));
            }
            covered.insert((*rule, &inputs[..]));
            builder.rule(counters::Rule::moving(
                &variables(inputs),
                &variables(outputs),
                &[],
            ));
        }
        for (rule, sides) in rules.iter().enumerate() {
            self.forbid_matches(&sides.left, |found| covered.contains(&(rule, found)))?;
        }
        builder.machine.has_target = true;
        for places in &self.uncoverable {
            builder.target(Region::covering(&variables(places)));
        }
        builder.build()
    }
}
