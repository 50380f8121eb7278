//! The front door: one call that shares a budget among the engines.

use std::fmt;
use std::sync::Arc;

use super::opening::Keeper;
use super::team::Portfolio;
use super::{colour, counting};
use crate::Result;
use crate::base::{Budget, Meter};
use crate::engines::{Engine, Knowledge, Row, Task};
use crate::logic::{Answer, Outcome, Property, Summary};
use crate::net::{Aspect, Net};

/// Answers properties and counts states with whichever engine gets there first.
///
/// A checker and its clones remember what they learn about the net, so keep one for a series of
/// questions.
///
/// ```
/// use placet::{check::Checker, formats::Reader, logic::Property, run::Budget};
///
/// let budget = Budget::new();
/// let net = Reader::new().define("n", 30).read_file("examples/nets/philosophers.pn", &budget)?;
/// let answers = Checker::new(&net).check(&[Property::deadlock()], &budget);
/// assert_eq!(answers[0].verdict().to_bool(), Some(true));
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Checker {
    pub(super) net: Net,
    pub(super) threads: usize,
    pub(super) witnesses: bool,
    pub(super) engines: Vec<Engine>,
    /// Whether it works on the parts of a property, whose witnesses nobody reads.
    pub(super) is_nested: bool,
    pub(super) knowledge: Arc<Knowledge>,
}

impl Checker {
    const MOST_THREADS: usize = 1024;

    /// A checker that uses every engine, works on the caller's thread, and finds witnesses.
    pub fn new(net: &Net) -> Self {
        Self {
            net: net.clone(),
            threads: 1,
            witnesses: true,
            engines: Engine::all().collect(),
            is_nested: false,
            knowledge: Arc::default(),
        }
    }

    /// Uses up to this many threads, the caller's among them, to run engines side by side.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads.clamp(1, Self::MOST_THREADS);
        self
    }

    /// Whether witnesses are worth extra time, where an engine can decide without them.
    pub fn witnesses(mut self, wanted: bool) -> Self {
        self.witnesses = wanted;
        self
    }

    /// Uses only these engines. They still get reduced nets: [`Engine::check`] runs one without.
    pub fn engines(mut self, engines: impl IntoIterator<Item = Engine>) -> Self {
        let chosen: Vec<Engine> = engines.into_iter().collect();
        self.engines = Engine::all()
            .filter(|engine| chosen.contains(engine))
            .collect();
        self
    }

    /// Counts the state space. Guards and priorities are heeded and variables are a part of the
    /// state, but times are left out.
    pub fn count(&self, budget: &Budget) -> Result<Summary> {
        if self.net.coloured().is_some() {
            return colour::count(self, false, budget);
        }
        let task = self.counting_task();
        counting::count(self, task, &Meter::new(budget)).map(|(summary, _)| summary)
    }

    /// Counts the state space and keeps it, as a graph or a decision diagram, so that later
    /// questions need no search. That memory is held until the checker and its clones are dropped.
    ///
    /// Nothing is kept unless the summary's outcome is complete.
    pub fn keep_space(&self, budget: &Budget) -> Result<Summary> {
        if self.net.coloured().is_some() {
            return colour::count(self, true, budget);
        }
        let task = Task {
            keeps_space: true,
            ..self.task()
        };
        let (summary, engine) = counting::count(self, task, &Meter::new(budget))?;
        if summary.outcome == Outcome::Complete {
            self.knowledge.put(Keeper(engine));
        }
        Ok(summary)
    }

    /// One answer for each property, in order.
    ///
    /// Engines get their turns by the clock and by what earlier calls have taught, so the technique
    /// and the witness can differ between runs.
    #[must_use]
    pub fn check(&self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        self.check_each(properties, budget, |_, _| {})
    }

    /// [`Self::check`], which also reports each property's position and answer once it is decided,
    /// on the caller's thread.
    pub fn check_each(
        &self,
        properties: &[Property],
        budget: &Budget,
        mut report: impl FnMut(usize, &Answer),
    ) -> Vec<Answer> {
        let meter = Meter::new(budget).for_many_runs();
        let properties = &*Property::worded_for(properties, &self.net);
        match self.net.coloured() {
            Some(coloured) => colour::check(self, coloured, properties, &meter, &mut report),
            None => Portfolio::new(self, properties, &meter).play(&meter, &mut report),
        }
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = (Engine, &'static Row)> {
        (self.engines.iter()).filter_map(|&engine| Some((engine, engine.row().for_net(&self.net)?)))
    }

    pub(super) fn counting_task(&self) -> Task {
        let mut ignored = self.net.aspects();
        ignored.retain(|aspect| !Aspect::HOSTED.contains(aspect));
        Task {
            net: self.net.without(&ignored),
            ..self.task()
        }
    }

    fn task(&self) -> Task {
        Task {
            threads: self.threads,
            knowledge: Arc::clone(&self.knowledge),
            ..Task::new(&self.net, Vec::new())
        }
    }
}

impl fmt::Debug for Checker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checker")
            .field("threads", &self.threads)
            .field("witnesses", &self.witnesses)
            .field("engines", &self.engines)
            .finish_non_exhaustive()
    }
}
