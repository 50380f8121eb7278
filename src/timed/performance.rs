//! Long-run measures and dead states, from a decision graph.

use std::collections::BTreeSet;

use dashu_ratio::RBig;

use super::Measure;
use super::chain::{self, Solution, probability};
use super::decision::{DecisionGraph, DecisionId};
use crate::base::{Budget, Meter};
use crate::net::Net;
use crate::solve::chain::{Components, Effort, Scalar, Unsolved};
use crate::{Error, PlaceId, Result, TransitionId};

/// What exact arithmetic may cost by default, in [`Scalar::cost`]: about a second for a small
/// graph, and less for a large one, where it seldom succeeds.
pub(super) fn exact_effort(nodes: usize) -> usize {
    const SMALL: usize = 2000;
    1_000_000_000 / (nodes / SMALL + 1).pow(2).min(1000)
}

/// Whether measures are exact fractions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// Exact while that is affordable. The choice is the same on every machine.
    #[default]
    Automatic,
    /// Exact, at any cost within the budget.
    Exact,
    /// Floating point.
    Approximate,
}

/// A state in which runs end.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeadState {
    /// Its node in the decision graph.
    pub node: DecisionId,
    /// The probability that a run ends there.
    pub probability: Measure,
    /// The mean milliseconds of the runs that end there.
    pub mean_time: Measure,
}

#[derive(Clone, Debug)]
struct LongRun {
    throughputs: Vec<Measure>,
    utilisations: Vec<Measure>,
    tokens: Vec<Measure>,
    shares: Vec<Measure>,
}

/// The measures of a timed net.
///
/// Long-run measures are means over all runs: each recurrent class counts with the probability of
/// entering it, and a dead state keeps its tokens forever. They are errors if no time passes in
/// some recurrent class.
#[derive(Clone, Debug)]
#[must_use]
pub struct Performance {
    long_run: Result<LongRun>,
    dead_states: Vec<DeadState>,
    residual: Option<f64>,
}

impl Performance {
    /// Whether every measure is an exact fraction.
    pub fn is_exact(&self) -> bool {
        self.residual.is_none()
    }

    /// For approximate measures, by how much the chain's balance equations fail: the sum of the
    /// differences over the sum of the visits, in the component where that is largest.
    pub fn residual(&self) -> Option<f64> {
        self.residual
    }

    /// The transition's starts per millisecond.
    pub fn throughput(&self, transition: TransitionId) -> Result<&Measure> {
        self.pick(|all| all.throughputs.get(transition.index()))
    }

    /// The mean number of the transition's firings in progress. That is the share of time for
    /// which it is busy, unless its firings overlap.
    pub fn utilisation(&self, transition: TransitionId) -> Result<&Measure> {
        self.pick(|all| all.utilisations.get(transition.index()))
    }

    /// The mean number of tokens in the place.
    pub fn mean_tokens(&self, place: PlaceId) -> Result<&Measure> {
        self.pick(|all| all.tokens.get(place.index()))
    }

    /// The share of time spent on the decision graph's edge at `index`.
    pub fn time_share(&self, index: usize) -> Result<&Measure> {
        self.pick(|all| all.shares.get(index))
    }

    /// The dead states, in the order of their nodes.
    pub fn dead_states(&self) -> &[DeadState] {
        &self.dead_states
    }

    fn pick<'a>(
        &'a self,
        pick: impl FnOnce(&'a LongRun) -> Option<&'a Measure>,
    ) -> Result<&'a Measure> {
        pick(self.long_run.as_ref().map_err(Error::clone)?)
            .ok_or_else(|| Error::invalid("the index is out of range"))
    }
}

/// Solves a decision graph for its [`Performance`].
///
/// ```
/// use placet::{formats::Reader, run::Budget, timed::{Analyser, TimedExplorer}};
///
/// let budget = Budget::new();
/// let net = Reader::new().read_file("examples/nets/bus.pn", &budget)?;
/// let decisions = TimedExplorer::new(&net).decision_graph(&budget)?;
/// let performance = Analyser::new(&decisions).solve(&budget)?;
/// let access = net.find_transition("access").unwrap();
/// assert_eq!(performance.throughput(access)?.to_string(), "21/64");
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Analyser<'a> {
    graph: &'a DecisionGraph,
    precision: Precision,
}

impl<'a> Analyser<'a> {
    /// An analyser of `graph`.
    pub fn new(graph: &'a DecisionGraph) -> Self {
        Self {
            graph,
            precision: Precision::default(),
        }
    }

    /// Chooses between exact and floating-point arithmetic.
    pub fn precision(mut self, precision: Precision) -> Self {
        self.precision = precision;
        self
    }

    /// Computes every measure.
    pub fn solve(&self, budget: &Budget) -> Result<Performance> {
        let (graph, meter) = (self.graph, Meter::new(budget));
        meter.report("decisions", graph.node_count() as u64);
        let components = chain::components(graph, &meter)?;
        let effort = Effort::new(
            &meter,
            match self.precision {
                Precision::Automatic => exact_effort(graph.node_count()),
                Precision::Exact => usize::MAX,
                Precision::Approximate => 0,
            },
        );
        if self.precision != Precision::Approximate {
            let exact = chain::solve::<RBig>(graph, &components, &effort);
            match exact.and_then(|solution| measures(graph, &components, &solution, &effort)) {
                Ok(performance) => return Ok(performance),
                Err(Unsolved::Stopped(stop)) => return Err(stop.into()),
                Err(Unsolved::TooCostly) => {}
            }
        }
        let effort = Effort::new(&meter, usize::MAX);
        let approximate = chain::solve::<f64>(graph, &components, &effort).and_then(|solution| {
            meter.expect(size_of_val(&*solution.visits))?;
            let residual = chain::residual(graph, &components, &solution.visits);
            let residual = Some(
                Some(residual)
                    .filter(|value| value.is_finite())
                    .ok_or(Unsolved::TooCostly)?,
            );
            Ok(Performance {
                residual,
                ..measures(graph, &components, &solution, &effort)?
            })
        });
        approximate.map_err(|unsolved| match unsolved {
            Unsolved::Stopped(stop) => stop.into(),
            Unsolved::TooCostly => {
                Error::unsupported("the chain's probabilities are too small for floating point: ask for exact measures")
            }
        })
    }
}

fn measures<S: Scalar>(
    graph: &DecisionGraph,
    components: &Components,
    solution: &Solution<S>,
    effort: &Effort<'_>,
) -> Result<Performance, Unsolved> {
    let tick = S::fraction(&graph.tick);
    // By edge: how often it is taken in a tick.
    let mut rates = effort.meter.filled(graph.edge_count(), S::default())?;
    let mut dead_tokens = vec![S::default(); graph.net().place_count()];
    let (mut dead_states, mut timeless) = (Vec::new(), None);
    let closed = components
        .members
        .iter()
        .enumerate()
        .filter(|&(class, _)| components.is_closed[class]);
    for (class, nodes) in closed {
        let edges = || nodes.iter().flat_map(|&node| graph.leaving(node as usize));
        let (first, reached) = (nodes[0] as usize, &solution.reached[class]);
        if graph.leaving(first).is_empty() {
            for &(place, tokens) in &graph.markings[first] {
                effort.spend(reached.cost())?;
                dead_tokens[place.index()].add_product(reached, &S::whole(tokens.into()));
            }
            let mean_time = Measure::of(solution.arrivals[class].clone() / reached * &tick);
            effort.meter.reserve(&mut dead_states, 1)?;
            dead_states.push(DeadState {
                node: DecisionId::new(first),
                probability: Measure::of(reached.clone()),
                mean_time,
            });
        } else if edges().all(|edge| graph.paths[edge].ticks == 0) {
            let fired = edges().flat_map(|edge| &graph.firings[edge]).copied();
            timeless.get_or_insert_with(|| no_time_passes(graph.net(), fired));
        } else {
            let mut period = S::default();
            for edge in edges() {
                let path = &graph.paths[edge];
                rates[edge] = probability::<S>(path) * &solution.visits[path.source as usize];
                effort.spend(3 * rates[edge].cost())?;
                period.add_product(&rates[edge], &S::whole(path.ticks));
            }
            let scale = reached.clone() / &period;
            edges().for_each(|edge| rates[edge] = std::mem::take(&mut rates[edge]) * &scale);
        }
    }
    dead_states.sort_by_key(|dead| dead.node);
    let long_run = match timeless {
        Some(error) => Err(error),
        None => Ok(long_run(graph, rates, dead_tokens, effort)?),
    };
    Ok(Performance {
        long_run,
        dead_states,
        residual: None,
    })
}

fn long_run<S: Scalar>(
    graph: &DecisionGraph,
    mut rates: Vec<S>,
    dead_tokens: Vec<S>,
    effort: &Effort<'_>,
) -> Result<LongRun, Unsolved> {
    let net = graph.net();
    let measures = rates.len() + 2 * (net.transition_count() + net.place_count());
    effort.meter.charge(measures * size_of::<Measure>())?;
    let shares = rates
        .iter()
        .zip(&graph.paths)
        .map(|(rate, path)| Measure::of(S::whole(path.ticks) * rate))
        .collect();
    let factor = S::simplify(&mut rates);
    let (mut starts, mut token_time) = (
        vec![S::default(); net.transition_count()],
        vec![S::default(); net.place_count()],
    );
    for (edge, rate) in rates
        .iter()
        .enumerate()
        .filter(|(_, rate)| **rate != S::default())
    {
        effort
            .meter
            .spend(1 + graph.firings[edge].len() + graph.token_times[edge].len())?;
        for started in &graph.firings[edge] {
            starts[started.index()] = std::mem::take(&mut starts[started.index()]) + rate;
        }
        for &entry in &graph.token_times[edge] {
            token_time[{ entry.place }.index()].add_product(rate, &S::whole(entry.amount));
        }
    }
    let per_millisecond = S::fraction(&graph.tick) * &factor;
    let throughputs: Vec<S> = starts
        .into_iter()
        .map(|starts| starts / &per_millisecond)
        .collect();
    let busy =
        |(id, throughput): (_, &S)| Measure::of(S::fraction(&net.firing_time(id).0) * throughput);
    Ok(LongRun {
        utilisations: net.transitions().zip(&throughputs).map(busy).collect(),
        throughputs: throughputs.into_iter().map(Measure::of).collect(),
        tokens: token_time
            .into_iter()
            .zip(dead_tokens)
            .map(|(time, dead)| Measure::of(time / &factor + &dead))
            .collect(),
        shares,
    })
}

/// The names of `transitions`, each once.
pub(super) fn listed(net: &Net, transitions: impl Iterator<Item = TransitionId>) -> String {
    const MOST_NAMED: usize = 20;
    let all = BTreeSet::from_iter(transitions);
    let names = all
        .iter()
        .take(MOST_NAMED)
        .map(|&id| format!("`{}`", net.transition_name(id)));
    Vec::from_iter(names).join(", ")
        + if all.len() > MOST_NAMED {
            " and others"
        } else {
            ""
        }
}

/// The error for a time-based measure on a cycle of `fired` that takes no time.
pub(super) fn no_time_passes(net: &Net, fired: impl Iterator<Item = TransitionId>) -> Error {
    let names = listed(net, fired);
    let unused = match net.dropped().contains(&crate::net::Aspect::Rates) {
        true => " (the rates and delays in the net's file are ignored)",
        false => "",
    };
    Error::invalid(format!(
        "no time passes in the cycle of {names}, so there are no measures over time: give \
         one of these transitions a time{unused}"
    ))
}
