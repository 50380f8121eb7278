//! What an engine is given, and what it gives back.
//!
//! An engine is a [`Row`] of the table. It says which questions it accepts, and starts a [`Run`]
//! for some of them. The run is advanced a slice at a time, and reports to a [`Sink`].

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::Result;
use crate::base::{Meter, Stop};
use crate::logic::{Answer, Property, Summary, Technique};
use crate::net::Net;
use crate::structure::Facts;

/// The operations on words that the facts about a net may take: some 0.1 s.
const WORK_FOR_FACTS: usize = 1 << 27;

/// An engine, as the table lists it.
pub(crate) struct Row {
    /// What `--engine` and C call it.
    pub(crate) name: &'static str,
    /// One line of help.
    pub(crate) summary: &'static str,
    /// Refuses, as unsupported, a net or a question that is outside the engine's theory. The
    /// portfolio asks this often, so it must be cheap.
    pub(crate) accepts: fn(&Net, &Property) -> Result<()>,
    /// Does no work yet: that waits for the first slice.
    pub(crate) start: fn(Task) -> Box<dyn Run>,
    /// Starts counting the state space, if the engine can.
    pub(crate) count: Option<fn(Task) -> Box<dyn Counting>>,
    /// How the portfolio uses the engine.
    pub(crate) plans: &'static [Plan],
}

/// One way in which the portfolio uses an engine.
pub(crate) struct Plan {
    /// Which of the accepted properties are worth the engine's time in this way.
    pub(crate) wants: fn(&Net, &Property) -> bool,
    pub(crate) scope: Scope,
    /// The share of the time, against the other plans that have work.
    pub(crate) weight: u32,
}

impl Plan {
    /// A plan for all that the engine accepts.
    pub(crate) const fn new(scope: Scope, weight: u32) -> Self {
        Self {
            wants: |_, _| true,
            scope,
            weight,
        }
    }

    pub(crate) const fn only(self, wants: fn(&Net, &Property) -> bool) -> Self {
        Self { wants, ..self }
    }
}

/// Which net a run gets, and how many properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    /// Before the other runs, on the caller's net, and for a few states only.
    Glance,
    /// Before even that, but only once a checker has had several calls: for an engine that is
    /// quick when it has kept its [`Knowledge`] of the caller's net.
    Repeat,
    /// One run for all properties, on the caller's net.
    Original,
    /// One run for all properties, on a net that is reduced for them.
    Reduced,
    /// A run for each property, on the caller's net.
    EachOriginal,
    /// A run for each property, on a net that is reduced for it alone.
    EachReduced,
}

/// The questions for one run.
#[derive(Clone)]
pub(crate) struct Task {
    pub(crate) net: Net,
    /// Screened, and accepted by the engine.
    pub(crate) properties: Vec<Property>,
    /// Whether witnesses are worth extra time.
    pub(crate) witnesses: bool,
    /// Whether to leave the state space in `knowledge`, for later questions.
    pub(crate) keeps_space: bool,
    /// The threads that the run may use, the one that advances it included.
    pub(crate) threads: usize,
    pub(crate) knowledge: Arc<Knowledge>,
}

impl Task {
    /// For one thread, with witnesses, and with nothing known.
    pub(crate) fn new(net: &Net, properties: Vec<Property>) -> Self {
        Self {
            net: net.clone(),
            properties,
            witnesses: true,
            keeps_space: false,
            threads: 1,
            knowledge: Arc::default(),
        }
    }
}

/// An engine at work. It keeps its state between slices, and may move between threads.
pub(crate) trait Run: Send {
    /// Works until all is reported or [`Meter::slice_is_over`]. Each slice gets the same meter.
    ///
    /// An error ends the run, and is the reason for what it has not reported. A step that cannot
    /// pause goes through [`Meter::try_in_slice`].
    fn advance(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow>;
}

/// How far a count has come.
#[derive(Clone, Copy)]
pub(crate) enum Headway {
    Unknown,
    /// So many states, one by one.
    Listed(f64),
    /// About so many states, in sets.
    Found(f64),
    /// It mostly ends soon or never.
    AllOrNothing,
}

/// A count of a state space that is under way.
pub(crate) trait Counting: Send {
    /// Like [`Run::advance`]. It gives the summary when it has ended, and `None` when it pauses.
    fn advance(&mut self, meter: &Meter) -> Result<Option<Summary>>;

    fn headway(&self) -> Headway {
        Headway::Unknown
    }

    /// Counts to the end, for a caller that gives no slices.
    fn finish(&mut self, meter: &Meter) -> Result<Summary> {
        loop {
            if let Some(summary) = self.advance(meter)? {
                return Ok(summary);
            }
        }
    }
}

/// How a slice ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub(crate) enum Flow {
    Paused,
    Finished,
}

/// Takes a run's answers, by their position in its task. It checks their evidence.
pub(crate) trait Sink {
    /// False once the property is decided, perhaps by another run.
    fn is_open(&self, position: usize) -> bool;

    /// An unknown answer says why the run gives up on the property.
    fn report(&mut self, position: usize, answer: Answer);

    /// Offers to the other engines a simpler property with the same verdict.
    fn reword(&mut self, _position: usize, _simpler: Property, _technique: Technique) {}

    /// The simplest wording so far, if the run is on the caller's net.
    fn wording(&self, _position: usize) -> Option<Property> {
        None
    }

    /// Whether other engines work on the same questions. Only then is an estimate of any use.
    fn has_other_engines(&self) -> bool {
        false
    }

    /// Offers a value for a bound that is known on one side only.
    fn estimate(&mut self, _position: usize, _side: Estimate, _value: Answer) {}

    /// The best estimate that any engine has offered, less the sum's initial value on the caller's
    /// net. On a reduced net it is only a hint.
    fn estimated(&self, _position: usize, _side: Estimate) -> Option<i128> {
        None
    }
}

/// What is known of a value for a bound. One that is both is the bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Estimate {
    Reached,
    NeverPassed,
}

/// What has been learnt about one net, kept by type for other runs and later calls.
#[derive(Default)]
pub(crate) struct Knowledge(Mutex<HashMap<TypeId, Box<dyn Any + Send>>>);

impl Knowledge {
    fn lock(&self) -> MutexGuard<'_, HashMap<TypeId, Box<dyn Any + Send>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn put<T: Any + Send>(&self, value: T) {
        self.lock().insert(TypeId::of::<T>(), Box::new(value));
    }

    /// Takes out a value that is changed by use, such as a solver, to put it back later.
    pub(crate) fn take<T: Any + Send>(&self) -> Option<T> {
        let value = self.lock().remove(&TypeId::of::<T>())?;
        value.downcast().ok().map(|value| *value)
    }

    pub(crate) fn get<T: Any + Clone>(&self) -> Option<T> {
        self.lock().get(&TypeId::of::<T>())?.downcast_ref().cloned()
    }

    /// What plainly holds in every reachable marking. It is found once.
    pub(crate) fn facts(&self, net: &Net, meter: &Meter) -> Result<Arc<Facts>, Stop> {
        if let Some(facts) = self.get() {
            return Ok(facts);
        }
        let facts = Arc::new(Facts::of(net, WORK_FOR_FACTS, meter)?);
        self.put(Arc::clone(&facts));
        Ok(facts)
    }
}
