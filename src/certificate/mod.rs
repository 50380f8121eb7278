//! Evidence for verdicts on a net, which can be checked without trust in any engine.
//!
//! ```
//! use placet::certificate::Certificate;
//! use placet::logic::{Formula, Property};
//! use placet::{check::Checker, formats::Reader, run::Budget};
//!
//! let budget = Budget::new();
//! let net = Reader::new().read_bytes(b"start: idle -> busy\nend: busy -> idle\n<idle>", &budget)?;
//! let exclusive = Property::holds(Formula::parse("AG busy <= 1", &net)?);
//! let certified = Checker::new(&net).certify(&[exclusive], &budget)?;
//! assert_eq!(certified.explanation(0).unwrap(), "`idle + busy = 1` always");
//!
//! let mut text = Vec::new();
//! certified.certificate().write(&mut text, &budget)?;
//!
//! // Somewhere else, with the net and the text alone:
//! let certificate = Certificate::parse(str::from_utf8(&text).unwrap(), &net, &budget)?;
//! certificate.check(&budget)?;
//! assert!(certificate.claims()[0].verdict());
//! # Ok::<(), placet::Error>(())
//! ```

mod explain;
mod read;
mod smt;
mod smt_run;
mod write;

use std::io::Write;
use std::path::Path;

pub use crate::proof::Claim;

use crate::base::{Budget, Meter};
use crate::counters::Tokens;
use crate::formats::{Content, Source};
use crate::logic::{Answer, Reason};
use crate::net::{ColourUnfolder, Net};
use crate::proof::{self, Proof};
use crate::{Error, ErrorKind, Result};

/// Version 1 is that of counter machines.
const VERSION: u64 = 2;
/// Names that are written in quotes.
const KEYWORDS: &[&str] = &["all", "by", "loop", "shows"];

/// Claims about one net, with the runs and the inductive invariants that prove them.
#[derive(Clone, Debug)]
pub struct Certificate {
    pub(crate) net: Net,
    pub(crate) proofs: Vec<Proof>,
    pub(crate) claims: Vec<Claim>,
}

/// A coloured net's unfolding, with no colours merged. Any other net is itself.
pub(crate) fn unfolded(net: &Net, meter: &Meter) -> Result<Net> {
    ColourUnfolder::new(net).unfold(&meter.remaining().state_limit(u64::MAX))
}

impl Certificate {
    /// Reads what [`Self::write`] writes, as a certificate for `net`. Reading does not
    /// [`check`](Self::check) it.
    pub fn parse(text: &str, net: &Net, budget: &Budget) -> Result<Self> {
        read::parse(text, net, &Meter::new(budget))
    }

    /// [`Self::parse`] for a file, which may be gzipped.
    pub fn read_file(path: impl AsRef<Path>, net: &Net, budget: &Budget) -> Result<Self> {
        let meter = Meter::new(budget);
        Source::with_file(path.as_ref(), &meter, |source| {
            source.expecting(&[Content::Certificate], || {
                read::parse(&source.text_with_any_comments(&meter)?, net, &meter)
            })
        })
    }

    /// Whether `path` is a regular file that begins as the certificate of a net, and not as that
    /// of a [counter machine](crate::backward::Certificate).
    ///
    /// For the command, and no part of the API.
    #[doc(hidden)]
    pub fn is_in_file(path: impl AsRef<Path>) -> bool {
        Source::heading_of(path.as_ref()).is_some_and(|head| {
            let version = read::version(&mut Tokens::new(&head));
            version.is_ok_and(|version| version >= VERSION)
        })
    }

    /// The net that the claims are about. That is the unfolding of a coloured one.
    pub fn net(&self) -> &Net {
        &self.net
    }

    /// What the certificate says. It is only known to be true after [`Self::check`].
    pub fn claims(&self) -> &[Claim] {
        &self.claims
    }

    /// Confirms every claim in exact arithmetic.
    ///
    /// Unless the budget ends first, an error is [`Invalid`](ErrorKind::Invalid) and names the
    /// obligation that fails. A certificate without claims is invalid too.
    pub fn check(&self, budget: &Budget) -> Result<()> {
        if self.claims.is_empty() {
            return Err(Error::invalid("the certificate makes no claim"));
        }
        let checked = proof::check(&self.net, &self.proofs, &self.claims, &Meter::new(budget));
        checked.map_err(|error| match error.kind() {
            ErrorKind::Stopped(_) => error,
            _ => Error::invalid(error.message()),
        })
    }

    /// Why the claim at this position holds, if it rests on a few short invariants. For example,
    /// `` `idle + busy = 1` always ``.
    pub fn explanation(&self, claim: usize) -> Option<String> {
        explain::explanation(self, self.claims.get(claim)?)
    }

    /// Writes the certificate as text, in the names of the net.
    pub fn write(&self, mut out: impl Write, budget: &Budget) -> Result<()> {
        write::write(self, &mut out, &Meter::new(budget))?;
        Ok(out.flush()?)
    }

    /// Writes the obligations as an SMT-LIB script. The claims hold if a solver answers `unsat` to
    /// each of its `(check-sat)`. A net with guards or priorities is refused.
    pub fn write_smt(&self, mut out: impl Write, budget: &Budget) -> Result<()> {
        smt::write(self, &mut out, &Meter::new(budget))?;
        Ok(out.flush()?)
    }
}

/// What [`Checker::certify`](crate::check::Checker::certify) found: an answer for each property,
/// and a certificate for those whose evidence the checker has accepted.
#[derive(Clone, Debug)]
#[must_use]
pub struct Certified {
    pub(crate) answers: Vec<Answer>,
    /// By property, the position of its claim.
    pub(crate) claims: Vec<Result<usize, Reason>>,
    pub(crate) certificate: Certificate,
}

impl Certified {
    /// One answer for each property. Witnesses are runs of the certificate's
    /// [`net`](Certificate::net).
    pub fn answers(&self) -> &[Answer] {
        &self.answers
    }

    /// With a claim for each property that is certified, in their order.
    pub fn certificate(&self) -> &Certificate {
        &self.certificate
    }

    /// Whether the certificate proves the verdict on the property at this position.
    pub fn is_certified(&self, property: usize) -> bool {
        matches!(self.claims.get(property), Some(Ok(_)))
    }

    /// Why it does not.
    pub fn reason(&self, property: usize) -> Option<&Reason> {
        self.claims.get(property)?.as_ref().err()
    }

    /// The [explanation](Certificate::explanation) of the verdict on the property at this position.
    pub fn explanation(&self, property: usize) -> Option<String> {
        (self.certificate).explanation(*self.claims.get(property)?.as_ref().ok()?)
    }
}
