//! What is being checked: a net with variables, or a host's model.

use std::sync::Arc;

use crate::base::Meter;
use crate::engines::Flow;
use crate::logic::{Answer, Formula, Summary};
use crate::net::{Model, ModelPath, Net, NetModel};
use crate::{Error, Result};

#[derive(Clone)]
enum Source<'a> {
    Net(Arc<NetModel>),
    Host(&'a dyn Model),
}

/// A model, and the net that formulas about it speak of.
#[derive(Clone)]
pub(crate) struct Subject<'a> {
    source: Source<'a>,
    /// For a host's model this is its [`Net::stand_in`].
    pub(crate) net: Net,
}

impl<'a> Subject<'a> {
    pub(crate) fn of_net(net: &Net) -> Result<Self> {
        Ok(Self {
            source: Source::Net(Arc::new(NetModel::new(net)?)),
            net: net.clone(),
        })
    }

    pub(crate) fn of_host(model: &'a dyn Model, stand_in: &Net) -> Self {
        Self {
            source: Source::Host(model),
            net: stand_in.clone(),
        }
    }

    pub(crate) fn model(&self) -> &dyn Model {
        match &self.source {
            Source::Net(model) => &**model,
            Source::Host(model) => *model,
        }
    }

    pub(crate) fn host(&self) -> Option<&'a dyn Model> {
        match self.source {
            Source::Net(_) => None,
            Source::Host(model) => Some(model),
        }
    }

    /// How many slots, from the first, count as places in bounds and summaries.
    pub(crate) fn place_count(&self) -> usize {
        self.host()
            .map_or(self.net.place_count(), Model::slot_count)
    }

    /// The value of a predicate in a state, by the plain rule or by asking the host.
    pub(crate) fn holds(&self, predicate: &Formula, state: &[u64]) -> Result<bool> {
        match self.host() {
            Some(model) => predicate.holds_in_model(model, state),
            None => Ok(predicate.holds(&self.net, state)),
        }
    }

    /// [`Self::holds`] for the value of a sum.
    #[cfg(feature = "cluster")]
    pub(crate) fn value(&self, sum: &crate::logic::Sum, state: &[u64]) -> Result<i128> {
        match self.host() {
            Some(model) => sum.value_in_model(model, state),
            None => Ok(sum.value(state)),
        }
    }
}

/// An answer, with the states that its witness goes through if the model is a host's.
pub(crate) struct Finding {
    pub(crate) answer: Answer,
    pub(crate) path: Option<ModelPath>,
}

impl Finding {
    pub(crate) fn new(answer: Answer, path: Option<ModelPath>) -> Self {
        let witness = path.as_ref().map(ModelPath::trace);
        Self {
            answer: witness.into_iter().fold(answer, Answer::with_witness),
            path,
        }
    }
}

/// Takes what a method finds, by position in its list of properties.
pub(crate) trait Findings {
    fn is_open(&self, position: usize) -> bool;
    fn report(&mut self, position: usize, finding: Finding);
}

/// Why a method ends early.
pub(crate) struct Failure {
    pub(crate) error: Error,
    /// The way to the state in which the model failed, if it did.
    pub(crate) path: Option<Box<ModelPath>>,
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self {
            error: error.into(),
            path: None,
        }
    }
}

impl Failure {
    /// Makes a fault of the model the answer to each of so many questions. Other errors are passed on.
    pub(crate) fn report(
        self,
        net: &Net,
        questions: usize,
        findings: &mut dyn Findings,
    ) -> Result<Flow> {
        const SHOWN: usize = 20;
        let Some(path) = self.path else {
            return Err(self.error);
        };
        let (trace, message) = (path.trace(), self.error.message());
        let message = match trace.steps().len() {
            0 => format!("{message}, in the initial state"),
            1..=SHOWN => format!(
                "{message}, after {}",
                Vec::from_iter(trace.names(net)).join(", ")
            ),
            length => format!("{message}, after {length} steps"),
        };
        let answer = Answer::unknown(Error::new(self.error.kind(), message));
        for position in 0..questions {
            if findings.is_open(position) {
                findings.report(
                    position,
                    Finding::new(answer.clone(), Some((*path).clone())),
                );
            }
        }
        Ok(Flow::Finished)
    }

    /// The error, with the steps that lead to it.
    pub(crate) fn into_error(self) -> Error {
        let steps = self.path.map(|path| path.trace().steps().to_vec());
        steps.into_iter().fold(self.error, Error::with_trace)
    }
}

/// One way to decide properties, at work. It is a [`Run`](crate::engines::Run) that can borrow its
/// model, and that gives the states of a witness too.
pub(crate) trait Method: Send {
    fn advance(&mut self, findings: &mut dyn Findings, meter: &Meter) -> Result<Flow, Failure>;

    /// Counts on, and gives the summary unless the slice ends first.
    fn count(&mut self, _meter: &Meter) -> Result<Option<Summary>, Failure> {
        Err(Error::unsupported("this engine does not count states").into())
    }
}
