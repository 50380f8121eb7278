//! From what a search found to answers, each with its witness replayed.

use super::problem::Problem;
use super::search::{Ending, Found, transitions};
use crate::base::Meter;
use crate::engines::explicit::after_pump;
use crate::engines::hosted::{Finding, bound_answer};
use crate::logic::{
    Answer, Outcome, Property, Reason, Summary, Technique, evidence, model_evidence,
};
use crate::net::{ModelPath, Trace};
use crate::{Error, ErrorKind, Result};

const TECHNIQUE: Technique = Technique::EXPLICIT_SEARCH;

impl Problem<'_> {
    /// One for each property.
    pub(super) fn findings(&self, Ending { summary, found }: Ending) -> Vec<Finding> {
        let mut found = found.into_iter();
        let finding = |(property, target): &(Property, Result<_, Answer>)| {
            let unchecked = match target.as_ref().map(|_| found.next().flatten()) {
                Err(answer) => Ok(Finding::new(answer.clone(), None)),
                Ok(Some(found)) => self.witnessed(property, found),
                Ok(None) => Ok(Finding::new(self.unseen(property, &summary), None)),
            };
            let checked =
                unchecked.and_then(|finding| self.check(property, &finding).map(|()| finding));
            checked.unwrap_or_else(|error| Finding::new(Answer::unknown(error), None))
        };
        self.questions.iter().flatten().map(finding).collect()
    }

    fn witnessed(&self, property: &Property, (value, choices): Found) -> Result<Finding> {
        let answer = match property.as_reachability(&self.net) {
            Some(search) => Answer::decided(search.verdict_if_found, TECHNIQUE),
            None => bound_answer(value, TECHNIQUE),
        };
        Ok(match &self.subject {
            Some(subject) => Finding::new(
                answer,
                Some(ModelPath::follow(subject.model(), choices.into_iter())?),
            ),
            None => Finding::new(answer.with_witness(Trace::new(transitions(choices))), None),
        })
    }

    /// The answer for a goal that was not found, or for a bound in a search that is incomplete.
    fn unseen(&self, property: &Property, summary: &Result<Summary>) -> Answer {
        let answer = match summary.as_ref().map(|summary| &summary.outcome) {
            Ok(Outcome::Complete) => {
                (property.as_reachability(&self.net)).map(|search| search.absent(TECHNIQUE))
            }
            Ok(Outcome::Unbounded(_)) => after_pump(property, &self.net, summary),
            Ok(Outcome::Stopped(stop)) => Some(Answer::unknown(*stop)),
            // A stop as a reason would lose the name of the process.
            Err(error) if matches!(error.kind(), ErrorKind::Stopped(_)) => {
                Some(Answer::unknown(Reason::Inconclusive(error.to_string())))
            }
            Err(error) => Some(Answer::unknown(error.clone())),
        };
        answer.unwrap_or_else(|| Answer::unknown(Error::internal("a bound has no state")))
    }

    /// What was found in time is worth checking, even if the time is over now.
    fn check(&self, property: &Property, Finding { answer, path }: &Finding) -> Result<()> {
        let meter = Meter::unlimited();
        match (self.host(), path) {
            (Some(model), Some(path)) if answer.is_decided() => {
                model_evidence::check((model, &self.net), property, answer, path, &meter)
            }
            (Some(_), _) => Ok(()),
            (None, _) => evidence::check(&self.net, property, answer, &meter),
        }
    }
}
