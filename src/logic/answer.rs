//! Verdicts, and what comes with them.

use std::fmt;

use super::Technique;
use crate::base::Stop;
use crate::net::Trace;
use crate::{Count, Error, ErrorKind};

/// Why a question has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The budget ended first.
    Stopped(Stop),
    /// The engine does not handle this net or this question.
    Unsupported(String),
    /// The question is malformed.
    Faulty(String),
    /// The engine finished, but what it found supports neither verdict.
    Inconclusive(String),
    /// One of placet's checks on its own work failed. This is a fault in placet: please report it.
    Internal(String),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stopped(stop) => stop.fmt(f),
            Self::Unsupported(why) | Self::Faulty(why) | Self::Inconclusive(why) => {
                f.write_str(why)
            }
            Self::Internal(why) => write!(f, "placet has an internal error: {why}"),
        }
    }
}

impl From<Stop> for Reason {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl From<Error> for Reason {
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::Stopped(stop) => Self::Stopped(stop),
            ErrorKind::Unsupported => Self::Unsupported(error.to_string()),
            ErrorKind::Internal => Self::Internal(error.to_string()),
            _ => Self::Inconclusive(error.to_string()),
        }
    }
}

/// True, false, or unknown with a reason. It prints as `true`, `false` or `unknown`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Verdict {
    /// The property holds.
    True,
    /// The property does not hold.
    False,
    /// Neither was shown.
    Unknown(Reason),
}

impl Verdict {
    /// The verdict, unless it is unknown.
    pub fn to_bool(&self) -> Option<bool> {
        match self {
            Self::True => Some(true),
            Self::False => Some(false),
            Self::Unknown(_) => None,
        }
    }
}

impl From<bool> for Verdict {
    fn from(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_bool() {
            Some(holds) => holds.fmt(f),
            None => f.write_str("unknown"),
        }
    }
}

/// What an engine found out about one property.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Answer {
    verdict: Verdict,
    witness: Option<Trace>,
    value: Option<Count>,
    technique: Option<Technique>,
}

impl Answer {
    pub(crate) fn decided(holds: bool, technique: Technique) -> Self {
        Self {
            verdict: holds.into(),
            witness: None,
            value: None,
            technique: Some(technique),
        }
    }

    /// The answer to a bound: `None` if the places are unbounded.
    pub(crate) fn bound(value: Option<Count>, technique: Technique) -> Self {
        let bounded = Self::decided(value.is_some(), technique);
        Self { value, ..bounded }
    }

    pub(crate) fn unknown(reason: impl Into<Reason>) -> Self {
        let reason = reason.into();
        #[cfg(feature = "self-test")]
        assert!(
            !matches!(reason, Reason::Internal(_)),
            "unknown, because {reason}"
        );
        Self {
            verdict: Verdict::Unknown(reason),
            witness: None,
            value: None,
            technique: None,
        }
    }

    pub(crate) fn without_witness(self) -> Self {
        Self {
            witness: None,
            ..self
        }
    }

    pub(crate) fn with_witness(mut self, witness: Trace) -> Self {
        self.witness = Some(witness);
        self
    }

    /// The same evidence as the answer to a property that it decides too. An unknown stays one.
    pub(crate) fn with_verdict(mut self, holds: bool) -> Self {
        if self.is_decided() {
            self.verdict = holds.into();
        }
        self
    }

    pub(crate) fn is_decided(&self) -> bool {
        self.verdict.to_bool().is_some()
    }

    /// No other engine may replace a verdict, or hide an internal error or the run to a step that fails.
    pub(crate) fn is_final(&self) -> bool {
        self.is_decided()
            || self.witness.is_some()
            || matches!(self.verdict, Verdict::Unknown(Reason::Internal(_)))
    }

    /// Whether the property holds. For a bound, whether there is one.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// A replayed run that shows the verdict: an example if it is true, a counterexample if not.
    /// If the verdict is unknown because a guard or an action fails, it is the run to that state.
    pub fn witness(&self) -> Option<&Trace> {
        self.witness.as_ref()
    }

    /// The least bound, if the property asks for one and the verdict is true.
    pub fn value(&self) -> Option<&Count> {
        self.value.as_ref()
    }

    /// A few words on what decided the property, for people to read.
    pub fn technique(&self) -> Option<&'static str> {
        self.technique.map(Technique::name)
    }

    /// What decided the property, for programs to compare.
    pub fn decided_by(&self) -> Option<Technique> {
        self.technique
    }
}
