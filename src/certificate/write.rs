//! Certificates as text. `docs/certificates.md` has the grammar.

use std::borrow::Cow;
use std::io::Write;

use super::{Certificate, Claim, KEYWORDS, VERSION};
use crate::base::Meter;
use crate::counters::written;
use crate::logic::Question;
use crate::net::Net;
use crate::proof::{Evidence, Invariant, Lemma, Level, Literal, Proof, Term};
use crate::{Error, PlaceId, Result};

pub(super) fn write(certificate: &Certificate, out: &mut dyn Write, meter: &Meter) -> Result<()> {
    let net = &certificate.net;
    writeln!(out, "placet certificate {VERSION}")?;
    for (number, proof) in (1..).zip(&certificate.proofs) {
        writeln!(out, "\nproof {number} {{")?;
        write_proof(net, proof, out, meter)?;
        writeln!(out, "}}")?;
    }
    for claim in &certificate.claims {
        write_claim(net, claim, out, meter)?;
    }
    Ok(writeln!(out, "\nend")?)
}

/// How one proof calls its terms.
struct Names<'a> {
    net: &'a Net,
    is_fused: bool,
    places: usize,
    /// From the empty sum on. A term that no lemma needs is left out, and has 0.
    numbers: Vec<usize>,
}

impl<'a> Names<'a> {
    fn of_places(net: &'a Net) -> Self {
        Self {
            net,
            is_fused: false,
            places: net.place_count(),
            numbers: vec![0],
        }
    }

    fn term(&self, term: u32) -> Cow<'a, str> {
        match (term as usize).checked_sub(self.places) {
            Some(defined) => format!("${}", self.numbers[defined]).into(),
            None if self.is_fused => format!("@{term}").into(),
            None => written(self.net.place_name(PlaceId::new(term as usize)), KEYWORDS),
        }
    }

    fn sum(&self, sum: &[(u32, i64)]) -> String {
        let mut text = String::new();
        for &(term, weight) in sum {
            text += match (weight < 0, text.is_empty()) {
                (true, _) => " - ",
                (false, true) => " ",
                (false, false) => " + ",
            };
            if weight.unsigned_abs() != 1 {
                text += &format!("{}*", weight.unsigned_abs());
            }
            text += &self.term(term);
        }
        text
    }

    fn literals(&self, literals: &[Literal], between: &str) -> String {
        let text = |literal: &Literal| match literal.sign() {
            1 => format!(" {} <= {}", self.term(literal.term()), literal.bound),
            _ => format!(" {} >= {}", self.term(literal.term()), -literal.bound),
        };
        Vec::from_iter(literals.iter().map(text)).join(between)
    }

    /// Numbers the terms that the lemmas need. The checker defines those of a goal by itself.
    fn number(&mut self, defined: &[Term], lemmas: &[Lemma]) {
        let mut is_used = vec![false; self.places + 1 + defined.len()];
        let mut mark = |term: u32| is_used[term as usize] = true;
        for lemma in lemmas {
            match lemma {
                Lemma::Congruence { term, .. } => mark(*term),
                Lemma::Clauses(clauses, steps) => {
                    let all = clauses.iter().chain(steps.iter().map(|step| &step.clause));
                    all.flatten().for_each(|literal| mark(literal.term()));
                    (steps.iter().flat_map(|step| &step.weights)).for_each(|part| mark(part.0));
                }
            }
        }
        for (position, term) in defined.iter().enumerate().rev() {
            if let (true, Term::All(parts)) = (is_used[self.places + 1 + position], term) {
                parts
                    .iter()
                    .for_each(|part| is_used[part.term() as usize] = true);
            }
        }
        let mut count = 0;
        for &is_used in &is_used[self.places + 1..] {
            count += usize::from(is_used);
            self.numbers.push(if is_used { count } else { 0 });
        }
    }
}

fn write_proof(net: &Net, proof: &Proof, out: &mut dyn Write, meter: &Meter) -> Result<()> {
    let mut line = |text: String| -> Result<()> {
        meter.spend(text.len())?;
        Ok(writeln!(out, "  {text}")?)
    };
    let mut names = Names::of_places(net);
    if let Some(sums) = &proof.fusion {
        line("fuse {".to_owned())?;
        for (place, sum) in sums.iter().enumerate() {
            line(format!("  @{place} ={};", names.sum(sum)))?;
        }
        line("}".to_owned())?;
        (names.is_fused, names.places) = (true, sums.len());
    }
    let (defined, lemmas) = match &proof.invariant {
        Invariant::Lemmas(defined, lemmas) => (defined, lemmas),
        Invariant::Diagram(levels) => {
            line("diagram {".to_owned())?;
            for Level { places, nodes } in levels {
                let places = Vec::from_iter(places.iter().map(|&place| names.term(place)));
                line(format!("  level {} {{", places.join(" ")))?;
                for edges in nodes.iter() {
                    let edges = edges
                        .iter()
                        .map(|(value, child)| format!(" {value}:{child}"));
                    line(format!("   {};", String::from_iter(edges)))?;
                }
                line("  }".to_owned())?;
            }
            return line("}".to_owned());
        }
    };
    names.number(defined, lemmas);
    for (term, &number) in defined.iter().zip(&names.numbers[1..]) {
        match term {
            _ if number == 0 => {}
            Term::Sum(sum) => line(format!("let ${number} ={};", names.sum(sum)))?,
            Term::All(parts) => line(format!(
                "let ${number} = all{};",
                names.literals(parts, ",")
            ))?,
        }
    }
    for lemma in lemmas {
        match lemma {
            Lemma::Congruence {
                term,
                remainder,
                modulus,
            } => line(format!(
                "always {} = {remainder} mod {modulus};",
                names.term(*term)
            ))?,
            Lemma::Clauses(clauses, steps) => {
                line("lemma {".to_owned())?;
                for clause in clauses {
                    line(format!("  always{};", names.literals(clause, " ||")))?;
                }
                for step in steps {
                    let by = if step.weights.is_empty() { "" } else { " by" };
                    let (clause, sum) = (
                        names.literals(&step.clause, " ||"),
                        names.sum(&step.weights),
                    );
                    line(format!("  hence{clause}{by}{sum};"))?;
                }
                line("}".to_owned())?;
            }
        }
    }
    Ok(())
}

fn write_claim(net: &Net, claim: &Claim, out: &mut dyn Write, meter: &Meter) -> Result<()> {
    let question = match claim.property.question() {
        Question::Holds(formula) => {
            format!("formula {}", quoted(&formula.display(net).to_string()))
        }
        Question::Ltl(formula) => format!("ltl {}", quoted(&formula.display(net).to_string())),
        Question::Bound(sum) => {
            let terms = sum
                .terms()
                .iter()
                .map(|term| (term.0.index() as u32, term.1));
            format!("bound{}", Names::of_places(net).sum(&Vec::from_iter(terms)))
        }
        Question::Live => "live".to_owned(),
        Question::QuasiLive => "quasi-live".to_owned(),
        Question::OneSafe => "one-safe".to_owned(),
        Question::StablePlace => "stable-place".to_owned(),
        Question::Reversible | Question::Faulty(_) => {
            return Err(Error::internal(
                "a claim has a question that has no evidence",
            ));
        }
    };
    let (name, verdict) = (quoted(claim.property.name()), claim.verdict.to_string());
    let verdict = claim.value().map_or(verdict, ToString::to_string);
    writeln!(out, "\nclaim {name} {question} = {verdict} {{")?;
    for evidence in &claim.evidence {
        match evidence {
            Evidence::Never { part, proof } => {
                writeln!(out, "  proof {} shows {part};", proof + 1)?
            }
            Evidence::Run(trace, marks) => {
                let mut marks = marks.iter().peekable();
                write!(out, "  run")?;
                for position in 0..=trace.steps().len() {
                    meter.tick()?;
                    while let Some((_, part)) = marks.next_if(|mark| mark.0 == position) {
                        write!(out, " shows {part}")?;
                    }
                    if let Some(&step) = trace.steps().get(position) {
                        let mark = if trace.loop_start() == Some(position) {
                            " loop"
                        } else {
                            ""
                        };
                        let gap = if position % 8 == 7 { "\n    " } else { " " };
                        write!(
                            out,
                            "{mark}{gap}{}",
                            written(net.transition_name(step), KEYWORDS)
                        )?;
                    }
                }
                writeln!(out, ";")?;
            }
        }
    }
    Ok(writeln!(out, "}}")?)
}

/// A JSON string, which is one line.
pub(super) fn quoted(text: &str) -> String {
    written(text, &[text]).into_owned()
}
