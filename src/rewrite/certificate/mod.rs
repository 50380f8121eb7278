//! Evidence that patterns are absent, which can be checked without trust in any search.

mod check;
mod graphs;
mod text;

use std::path::Path;

use super::{Hypergraph, PetriGraph, ProofKind, Report, System};
use crate::base::{Budget, Meter};
use crate::counters::{self, Safety, Tokens, Verifier};
use crate::formats::{Content, Source};
use crate::logic::Reason;
use crate::{Error, ErrorKind, Result};

/// Claims that patterns are absent from a system, with their proofs. It prints as its file's text.
///
/// ```
/// use placet::rewrite::{Approximator, Certificate, System};
///
/// let budget = placet::run::Budget::new();
/// let system: System = "initial Tail(a); Grow Tail(x) -> Link(x,y) Tail(y)
///                       error self_loop Link(x,x)".parse()?;
/// let report = Approximator::new(&system).check(system.patterns(), &budget)?;
/// let text = report.certificate(&budget)?.to_string();
///
/// // Somewhere else, with the system and the text alone:
/// let certificate = Certificate::parse(&text, &system, &budget)?;
/// certificate.check(&budget)?;
/// assert!(certificate.claims().eq([(0, &system.patterns()[0])]));
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Certificate {
    system: System,
    proofs: Vec<Proof>,
}

/// An inductive invariant: the graphs that contain no `excluded` pattern and, if there is a Petri
/// graph, map onto a marking that its invariant allows.
#[derive(Clone, Debug, Default)]
struct Proof {
    initial: usize,
    claims: Vec<Hypergraph>,
    excluded: Vec<Hypergraph>,
    image: Option<Image>,
}

/// A Petri graph, with an invariant of its net.
#[derive(Clone, Debug, Default)]
struct Image {
    places: Hypergraph,
    /// By edge of the initial graph, its place.
    start: Vec<usize>,
    transitions: Vec<Firing>,
    invariant: counters::Certificate,
}

/// A rule, and the places of its left and right edges.
#[derive(Clone, Debug)]
struct Firing {
    rule: usize,
    inputs: Vec<usize>,
    outputs: Vec<usize>,
}

impl Certificate {
    /// Reads a certificate's text, as one for `system`. Reading does not [`check`](Self::check) it.
    pub fn parse(text: &str, system: &System, budget: &Budget) -> Result<Self> {
        text::parse(text, system, &Meter::new(budget))
    }

    /// [`Self::parse`] for a file, which may be gzipped.
    pub fn read_file(path: impl AsRef<Path>, system: &System, budget: &Budget) -> Result<Self> {
        let meter = Meter::new(budget);
        Source::with_file(path.as_ref(), &meter, |source| {
            source.expecting(&[Content::Certificate], || {
                text::parse(&source.text_with_any_comments(&meter)?, system, &meter)
            })
        })
    }

    /// Whether `path` is a regular file that begins as this kind of certificate.
    ///
    /// For the command, and no part of the API.
    #[doc(hidden)]
    pub fn is_in_file(path: impl AsRef<Path>) -> bool {
        Source::heading_of(path.as_ref())
            .is_some_and(|head| text::eat_heading(&mut Tokens::new(&head)))
    }

    /// The system that the claims are about.
    pub fn system(&self) -> &System {
        &self.system
    }

    /// Each pattern that is claimed absent, after the position of the initial graph that it is
    /// absent from. That is only known to be true after [`Self::check`].
    pub fn claims(&self) -> impl Iterator<Item = (usize, &Hypergraph)> {
        (self.proofs.iter())
            .flat_map(|proof| proof.claims.iter().map(|claim| (proof.initial, claim)))
    }

    /// Adds the claims of another certificate for the same system, such as those from another
    /// initial graph.
    pub fn append(&mut self, other: Self) {
        self.proofs.extend(other.proofs);
    }

    /// Confirms every claim.
    ///
    /// Unless the budget ends first, an error is [`Invalid`](ErrorKind::Invalid) and names the
    /// obligation that fails. A certificate without claims is invalid too.
    pub fn check(&self, budget: &Budget) -> Result<()> {
        if self.claims().next().is_none() {
            return Err(Error::invalid("the certificate makes no claim"));
        }
        let meter = Meter::new(budget);
        (self.proofs.iter())
            .try_for_each(|proof| check::check(&self.system, proof, &meter.scoped()))
    }
}

impl Report {
    /// The checked evidence for the absent patterns. It leaves out those whose proof is
    /// [exhaustive](ProofKind::Exhaustive), and so may make no claim.
    pub fn certificate(&self, budget: &Budget) -> Result<Certificate> {
        // Patterns that rest on the same Petri graph, or on none, share a proof.
        let mut proofs: Vec<(Option<&PetriGraph>, Proof)> = Vec::new();
        for (pattern, evidence) in self.patterns.iter().zip(&self.evidence) {
            let Some(evidence) = evidence
                .as_ref()
                .filter(|it| it.kind != ProofKind::Exhaustive)
            else {
                continue;
            };
            let graph = evidence.graph.as_ref();
            let identity =
                |graph: Option<&PetriGraph>| graph.map(|it| std::ptr::from_ref(it.unfolding()));
            let known = (proofs.iter()).position(|other| identity(other.0) == identity(graph));
            let position = known.unwrap_or(proofs.len());
            if known.is_none() {
                let proof = Proof {
                    initial: self.initial,
                    image: graph.map(Image::of),
                    ..Proof::default()
                };
                proofs.push((graph, proof));
            }
            let proof = &mut proofs[position].1;
            proof.claims.push(pattern.clone());
            proof.excluded.extend_from_slice(&evidence.excluded);
        }
        let meter = Meter::new(budget);
        let complete = |(_, proof)| with_invariant(&self.system, proof, &meter.scoped());
        let proofs: Result<_> = proofs.into_iter().map(complete).collect();
        Ok(Certificate {
            system: self.system.clone(),
            proofs: proofs.map_err(|error| match error.kind() {
                ErrorKind::Invalid => Error::internal(format!("a proof was rejected: {error}")),
                _ => error,
            })?,
        })
    }
}

/// Checks the part of a proof that is about graphs, and finds the invariant that this leaves to the
/// net. The verifier has checked that in turn.
fn with_invariant(system: &System, mut proof: Proof, meter: &Meter) -> Result<Proof> {
    if let Some((machine, image)) =
        check::obligations(system, &proof, meter)?.zip(proof.image.as_mut())
    {
        let outcome = Verifier::new(&machine).check(&meter.remaining().state_limit(u64::MAX));
        image.invariant = match (outcome.certificate(), outcome.verdict()) {
            (Some(invariant), _) => invariant.clone(),
            (_, Safety::Unknown(Reason::Stopped(stop))) => return Err((*stop).into()),
            (_, verdict) => return Err(Error::invalid(format!("its net is {verdict:?}"))),
        };
    }
    Ok(proof)
}

impl Image {
    fn of(graph: &PetriGraph) -> Self {
        let unfolding = graph.unfolding();
        let places = |places: &[u32]| places.iter().map(|&place| place as usize).collect();
        let transitions = unfolding.transitions.iter().map(|transition| Firing {
            rule: transition.occurrence.rule as usize,
            inputs: places(&transition.occurrence.inputs),
            outputs: places(&transition.outputs),
        });
        Self {
            places: graph.system().named(&unfolding.graph),
            start: places(&unfolding.initial_places),
            transitions: transitions.collect(),
            invariant: counters::Certificate::default(),
        }
    }

    /// A builder with a variable for each place.
    fn variables(&self) -> counters::MachineBuilder {
        let mut builder = counters::MachineBuilder::new();
        for place in 0..self.places.edges().len() {
            builder.variable(&format!("p{place}"));
        }
        builder
    }
}
