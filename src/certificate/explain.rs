//! A short invariant as a reason that people can read.

use super::{Certificate, Claim};
use crate::base::Meter;
use crate::proof::{Evidence, Invariant, Lemma, Literal, Terms, Words};

/// More than this explains nothing.
const MOST_FACTS: usize = 6;
const MOST_NAMES: usize = 24;

pub(super) fn explanation(certificate: &Certificate, claim: &Claim) -> Option<String> {
    let (net, mut facts, mut names) = (&certificate.net, Vec::new(), 0);
    let proofs = Vec::from_iter(claim.evidence.iter().filter_map(|evidence| match evidence {
        Evidence::Never { proof, .. } => Some(&certificate.proofs[*proof]),
        Evidence::Run(..) => None,
    }));
    if !(1..=MOST_FACTS).contains(&proofs.len()) {
        return None;
    }
    for proof in proofs {
        let Invariant::Lemmas(defined, lemmas) = &proof.invariant else {
            return None;
        };
        if lemmas.len() > 1 + MOST_FACTS {
            return None;
        }
        let fusion = proof.fusion.as_deref();
        let (words, places) = (
            Words { net, fusion },
            fusion.map_or(net.place_count(), <[_]>::len),
        );
        let terms = Terms::new(places, defined, &Meter::unlimited()).ok()?;
        let mut sum = |term| {
            let sum = terms
                .weights(term)
                .ok()
                .filter(|sum| sum.len() <= MOST_NAMES)?;
            names += words.unfused(&sum).len().max(1);
            (names <= MOST_NAMES).then_some(sum)
        };
        for lemma in lemmas {
            match lemma {
                &Lemma::Congruence {
                    term,
                    remainder,
                    modulus,
                } => facts.push(words.congruence(&sum(term)?, remainder.into(), modulus.into())),
                Lemma::Clauses(clauses, _) if clauses.len() > 2 * MOST_FACTS => return None,
                Lemma::Clauses(clauses, _) => {
                    for clause in clauses {
                        let has_opposite = |one: Literal| {
                            let (side, bound) = (one.side ^ 1, -one.bound);
                            clauses.contains(&vec![Literal { side, bound }])
                        };
                        match clause[..] {
                            [one] if has_opposite(one) && one.sign() < 0 => {}
                            [one] if has_opposite(one) => {
                                facts.push(format!(
                                    "{} = {}",
                                    words.sum(&sum(one.term())?),
                                    one.bound
                                ));
                            }
                            _ => {
                                clause
                                    .iter()
                                    .try_for_each(|one| sum(one.term()).map(drop))?;
                                facts.push(words.clause(clause, &terms));
                            }
                        }
                    }
                }
            }
        }
    }
    let facts = Vec::from_iter(facts.iter().map(|fact| format!("`{fact}`")));
    match &facts[..] {
        [] => Some("no marking at all could show otherwise".to_owned()),
        [only] => Some(format!("{only} always")),
        [most @ .., last] if facts.len() <= MOST_FACTS => {
            Some(format!("{} and {last} always", most.join(", ")))
        }
        _ => None,
    }
}
