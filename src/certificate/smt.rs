//! The obligations of a certificate in SMT-LIB.
//!
//! The script states the net from its arcs, and each invariant on the net's own places. It has
//! none of the hints by which our checker gets by without a search.

use std::io::Write;

use super::smt_run::write_run;
use super::write::quoted;
use super::{Certificate, Claim};
use crate::base::{Meter, stack};
use crate::logic::{Formula, Node};
use crate::net::{ArcKind, Net};
use crate::proof::{Evidence, Invariant, Lemma, Level, Literal, Part, Proof, Statement, Term};
use crate::{Error, PlaceId, Result, TransitionId};

/// The tokens of each place in some marking, as terms.
pub(super) type Marking<'a> = &'a dyn Fn(PlaceId) -> String;

pub(super) struct Script<'a> {
    pub(super) net: &'a Net,
    out: &'a mut dyn Write,
    pub(super) meter: &'a Meter,
}

fn number(value: impl Into<i128>) -> String {
    match value.into() {
        value if value < 0 => format!("(- {})", value.unsigned_abs()),
        value => value.to_string(),
    }
}

/// `and`, `or` or `+` of any number of operands.
pub(super) fn join(operator: &str, operands: impl IntoIterator<Item = String>) -> String {
    let mut operands = Vec::from_iter(operands);
    match (operands.len(), operator) {
        (0, "and") => "true".to_owned(),
        (0, "or") => "false".to_owned(),
        (0, _) => "0".to_owned(),
        (1, _) => operands.remove(0),
        _ => format!("({operator} {})", operands.join(" ")),
    }
}

pub(super) fn times(weight: impl Into<i128>, term: String) -> String {
    match weight.into() {
        1 => term,
        weight => format!("(* {} {term})", number(weight)),
    }
}

/// The weight of the transition's arc of this kind to or from the place, or 0.
fn weight(net: &Net, transition: TransitionId, kind: ArcKind, place: PlaceId) -> i128 {
    let arcs = net.arcs(transition, kind);
    let found = arcs.binary_search_by_key(&place, |arc| arc.place);
    found.map_or(0, |at| arcs[at].weight.into())
}

pub(super) fn write(certificate: &Certificate, out: &mut dyn Write, meter: &Meter) -> Result<()> {
    let net = &certificate.net;
    if let Some(aspect) = net.aspects().first() {
        let message =
            format!("the obligations of a net with {aspect} cannot be written in SMT-LIB");
        return Err(Error::unsupported(message));
    }
    let mut script = Script { net, out, meter };
    script.line("; The claims of a placet certificate hold if every check below is unsat.")?;
    script.line("(set-logic ALL)")?;
    let statement = |claim: &Claim| claim.statement(net, meter);
    let statements: Vec<_> = certificate
        .claims
        .iter()
        .map(statement)
        .collect::<Result<_>>()?;
    let mut goals = vec![Vec::new(); certificate.proofs.len()];
    for (number, (claim, statement)) in (1..).zip(certificate.claims.iter().zip(&statements)) {
        let (name, verdict) = (quoted(claim.property.name()), claim.verdict.to_string());
        let verdict = claim.value().map_or(verdict, ToString::to_string);
        script.line(&format!("\n; Claim {number}: {name} is {verdict}."))?;
        let mut is_shown = vec![false; statement.parts.len()];
        for evidence in &claim.evidence {
            match evidence {
                Evidence::Run(trace, marks) => {
                    write_run(&mut script, statement, trace, marks)?;
                    marks.iter().for_each(|mark| is_shown[mark.1] = true);
                }
                &Evidence::Never { part, proof } => {
                    if let Some(Part::Never(goal)) = statement.parts.get(part) {
                        goals[proof].push((number, part, goal));
                        is_shown[part] = true;
                    }
                }
            }
        }
        script.verdict(statement, &is_shown)?;
    }
    if !goals.is_empty() {
        script.step()?;
    }
    for ((number, proof), goals) in (1..).zip(&certificate.proofs).zip(goals) {
        script.line(&format!("\n; Proof {number}.\n(push 1)"))?;
        script.proof(proof)?;
        for (claim, part, goal) in goals {
            let goal = script.predicate(goal, &|place| format!("m{}", place.index()))?;
            let what = format!("It excludes the goal of part {part} of claim {claim}.");
            script.refute(&what, &format!("(and m.invariant {goal})"))?;
        }
        script.line("(pop 1)")?;
    }
    Ok(())
}

impl Script<'_> {
    pub(super) fn line(&mut self, text: &str) -> Result<()> {
        self.meter.spend(1 + text.len() / 8)?;
        Ok(writeln!(self.out, "{text}")?)
    }

    pub(super) fn define(&mut self, name: &str, sort: &str, body: &str) -> Result<()> {
        self.line(&format!("(define-fun {name} () {sort} {body})"))
    }

    pub(super) fn refute(&mut self, what: &str, formula: &str) -> Result<()> {
        self.line(&format!(
            "; {what}\n(push 1)\n(assert {formula})\n(check-sat)\n(pop 1)"
        ))
    }

    pub(super) fn enabled(&self, transition: TransitionId, tokens: Marking<'_>) -> Result<String> {
        let (net, mut tests) = (self.net, Vec::new());
        for (kind, relation) in [
            (ArcKind::Input, ">="),
            (ArcKind::Read, ">="),
            (ArcKind::Inhibitor, "<"),
        ] {
            let arcs = net.arcs(transition, kind).iter();
            tests.extend(
                arcs.map(|arc| format!("({relation} {} {})", tokens(arc.place), arc.weight)),
            );
        }
        for arc in net.outputs(transition) {
            if let Some(capacity) = net.capacity(arc.place) {
                let after = self.after(transition, arc.place, &tokens(arc.place));
                tests.push(format!("(<= {after} {capacity})"));
            }
        }
        self.meter.spend(1 + tests.len())?;
        Ok(join("and", tests))
    }

    /// What a firing leaves in a place that had `before`.
    pub(super) fn after(&self, transition: TransitionId, place: PlaceId, before: &str) -> String {
        let weight = |kind| weight(self.net, transition, kind, place);
        match weight(ArcKind::Reset) {
            0 => format!(
                "(+ {before} {})",
                number(weight(ArcKind::Output) - weight(ArcKind::Input))
            ),
            _ => number(weight(ArcKind::Output)),
        }
    }

    pub(super) fn predicate(&self, predicate: &Formula, tokens: Marking<'_>) -> Result<String> {
        let inner = |part| stack::try_deeper(|| self.predicate(part, tokens));
        let enabled = |one| self.enabled(one, tokens);
        let all = |texts: Result<Vec<String>>, operator| texts.map(|texts| join(operator, texts));
        let text = match predicate.node() {
            Node::Constant(value) => value.to_string(),
            Node::AtMost(sum, bound) => {
                let terms = sum
                    .terms()
                    .iter()
                    .map(|&(place, weight)| times(weight, tokens(place)));
                format!("(<= {} {})", join("+", terms), number(*bound))
            }
            Node::Enabled(some) => all(some.iter().copied().map(enabled).collect(), "or")?,
            Node::Deadlock => format!(
                "(not {})",
                all(self.net.transitions().map(enabled).collect(), "or")?
            ),
            Node::Not(part) => format!("(not {})", inner(part)?),
            Node::And(parts) => all(parts.iter().map(inner).collect(), "and")?,
            Node::Or(parts) => all(parts.iter().map(inner).collect(), "or")?,
            _ => return Err(Error::too_large("the formula is too large")),
        };
        self.meter.spend(text.len() / 8)?;
        self.meter.expect(4 * text.len())?;
        Ok(text)
    }

    fn verdict(&mut self, statement: &Statement, is_shown: &[bool]) -> Result<()> {
        self.line("(push 1)")?;
        for (number, part) in statement.parts.iter().enumerate() {
            let names =
                |parts: &[usize]| Vec::from_iter(parts.iter().map(|part| format!("part{part}")));
            let body = match part {
                Part::All(parts) => join("and", names(parts)),
                Part::Any(parts) => join("or", names(parts)),
                _ => is_shown[number].to_string(),
            };
            self.define(&format!("part{number}"), "Bool", &body)?;
        }
        let what = "The verdict follows from the parts that the other obligations show.";
        self.refute(what, &format!("(not part{})", statement.parts.len() - 1))?;
        self.line("(pop 1)")
    }

    /// Declares a marking `m`, and says what it is for `n` to follow it.
    fn step(&mut self) -> Result<()> {
        let net = self.net;
        self.line(
            "\n; m is a marking. If `step` holds, the transition whose t is 1 leads from it to n.",
        )?;
        for place in net.places() {
            let (at, name) = (place.index(), quoted(net.place_name(place)));
            self.line(&format!(
                "(declare-const m{at} Int) (assert (>= m{at} 0)) ; {name}"
            ))?;
        }
        let mut conditions = Vec::new();
        for transition in net.transitions() {
            let (at, name) = (transition.index(), quoted(net.transition_name(transition)));
            self.line(&format!("(declare-const t{at} Int) ; {name}"))?;
            let enabled = self.enabled(transition, &|place| format!("m{}", place.index()))?;
            let fires = format!("(and (<= 0 t{at} 1) (=> (>= t{at} 1) {enabled}))");
            self.define(&format!("may{at}"), "Bool", &fires)?;
            conditions.push(format!("may{at}"));
        }
        let firings = join(
            "+",
            net.transitions().map(|one| format!("t{}", one.index())),
        );
        conditions.push(format!("(= {firings} 1)"));
        self.define("step", "Bool", &join("and", conditions))?;
        for place in net.places() {
            let (mut terms, mut resets) = (vec![format!("m{}", place.index())], Vec::new());
            for &transition in net.neighbours(place) {
                let weight = |kind| weight(net, transition, kind, place);
                let (fires, given) = (format!("t{}", transition.index()), weight(ArcKind::Output));
                match given - weight(ArcKind::Input) {
                    _ if weight(ArcKind::Reset) > 0 => {
                        resets.push(format!("(ite (>= {fires} 1) {given} "))
                    }
                    0 => {}
                    change => terms.push(times(change, fires)),
                }
            }
            let after = resets.concat() + &join("+", terms) + &")".repeat(resets.len());
            self.define(&format!("n{}", place.index()), "Int", &after)?;
        }
        let tokens = net.initial_marking().iter().enumerate();
        let tokens = tokens.map(|(place, tokens)| format!("(= m{place} {tokens})"));
        self.define("initial", "Bool", &join("and", tokens))
    }

    /// Defines `m.invariant`, with the obligations that make it one.
    fn proof(&mut self, proof: &Proof) -> Result<()> {
        let lemmas = self.invariant(proof, "m")?;
        self.invariant(proof, "n")?;
        let all = |count| join("and", (0..count).map(|lemma| format!("m.lemma{lemma}")));
        self.define("m.invariant", "Bool", &all(lemmas))?;
        self.refute("It holds at first.", "(and initial (not m.invariant))")?;
        (0..lemmas).try_for_each(|lemma| {
            let broken = format!("(and m.invariant step (not n.lemma{lemma}))");
            self.refute("Every transition keeps it.", &broken)
        })
    }

    /// Defines the lemmas about one marking, and counts them.
    fn invariant(&mut self, proof: &Proof, marking: &str) -> Result<usize> {
        let own = proof.fusion.as_ref().map_or(self.net.place_count(), |_| 0);
        let term = |term: u32| match term as usize {
            place if place < own => format!("{marking}{place}"),
            term => format!("{marking}.term{term}"),
        };
        let sum = |sum: &[(u32, i64)], name: &dyn Fn(u32) -> String| {
            join(
                "+",
                sum.iter().map(|&(part, weight)| times(weight, name(part))),
            )
        };
        let literal = |literal: &Literal| match literal.sign() {
            1 => format!("(<= {} {})", term(literal.term()), number(literal.bound)),
            _ => format!("(>= {} {})", term(literal.term()), number(-literal.bound)),
        };
        let mut count = own as u32;
        for members in proof.fusion.iter().flatten() {
            self.define(
                &term(count),
                "Int",
                &sum(members, &|place| format!("{marking}{place}")),
            )?;
            count += 1;
        }
        let mut bodies = Vec::new();
        match &proof.invariant {
            Invariant::Lemmas(defined, lemmas) => {
                // Conjunctions occur in steps only.
                for (number, one) in (count..).zip([Term::Sum(Vec::new())].iter().chain(defined)) {
                    if let Term::Sum(parts) = one {
                        self.define(&term(number), "Int", &sum(parts, &term))?;
                    }
                }
                bodies.extend(lemmas.iter().filter_map(|lemma| match lemma {
                    Lemma::Clauses(clauses, _) if clauses.is_empty() => None,
                    Lemma::Clauses(clauses, _) => {
                        let either = |clause: &Vec<Literal>| join("or", clause.iter().map(literal));
                        Some(join("and", clauses.iter().map(either)))
                    }
                    Lemma::Congruence {
                        term: own,
                        remainder,
                        modulus,
                    } => Some(format!(
                        "(= (mod (- {} {remainder}) {modulus}) 0)",
                        term(*own)
                    )),
                }));
            }
            Invariant::Diagram(levels) => bodies.push(self.diagram(levels, marking, &term)?),
        }
        for (number, body) in bodies.iter().enumerate() {
            self.define(&format!("{marking}.lemma{number}"), "Bool", body)?;
        }
        Ok(bodies.len())
    }

    /// Defines each node, and gives the root.
    fn diagram(
        &mut self,
        levels: &[Level],
        marking: &str,
        term: &dyn Fn(u32) -> String,
    ) -> Result<String> {
        let node = |level: usize, number: usize| match level {
            0 => "true".to_owned(),
            _ => format!("{marking}.node{level}.{number}"),
        };
        for (level, Level { places, nodes }) in (1..).zip(levels) {
            let total = format!("{marking}.level{level}");
            self.define(
                &total,
                "Int",
                &join("+", places.iter().map(|&place| term(place))),
            )?;
            for (number, edges) in nodes.iter().enumerate() {
                let edges = edges.iter().map(|&(value, child)| {
                    let child = node(level - 1, child as usize);
                    match places
                        .get((value as usize).wrapping_sub(1))
                        .filter(|_| places.len() > 1)
                    {
                        Some(&place) => {
                            format!("(and (= {total} 1) (= {} 1) {child})", term(place))
                        }
                        None => format!("(and (= {total} {value}) {child})"),
                    }
                });
                self.define(&node(level, number), "Bool", &join("or", edges))?;
            }
        }
        Ok(node(levels.len(), 0))
    }
}
