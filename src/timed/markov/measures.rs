//! What a net's chain gives, and adding that up from the time spent in each state.

use std::collections::BTreeMap;

use super::MarkovAnalyser;
use super::explore::{Cursor, Explored};
use crate::solve::chain::{Effort, Scalar, Total, Unsolved};
use crate::timed::Measure;
use crate::{Error, PlaceId, Result, TransitionId};

/// The measures of where a net spends its time.
#[derive(Clone, Debug)]
pub(super) struct Occupancy {
    throughputs: Vec<Measure>,
    utilisations: Vec<Measure>,
    tokens: Vec<Measure>,
    /// Empty at a given time.
    waiting_times: Vec<Option<Measure>>,
    distributions: Vec<(PlaceId, Vec<(u64, Measure)>)>,
    probabilities: Vec<Measure>,
}

#[derive(Clone, Debug)]
pub(super) enum Figures {
    None,
    Occupancy(Occupancy),
    Passage {
        probability: Measure,
        mean_time: Option<Measure>,
    },
}

impl Figures {
    pub(super) fn all(&self) -> Vec<&Measure> {
        match self {
            Self::None => Vec::new(),
            Self::Passage {
                probability,
                mean_time,
            } => [probability].into_iter().chain(mean_time).collect(),
            Self::Occupancy(all) => {
                let lists = [
                    &all.throughputs,
                    &all.utilisations,
                    &all.tokens,
                    &all.probabilities,
                ];
                let shares = all
                    .distributions
                    .iter()
                    .flat_map(|(_, shares)| shares)
                    .map(|share| &share.1);
                lists
                    .into_iter()
                    .flatten()
                    .chain(all.waiting_times.iter().flatten())
                    .chain(shares)
                    .collect()
            }
        }
    }

    /// The greatest error of a figure as a share of it. Errors up to `negligible` do not count.
    pub(super) fn relative_error(&self, negligible: f64) -> f64 {
        let share = |measure: &Measure| match measure.error().filter(|&error| error > negligible) {
            Some(error) if error.is_finite() => error / measure.value().max(error),
            other => other.unwrap_or(0.0),
        };
        self.all().into_iter().map(share).fold(0.0, f64::max)
    }
}

/// What a [`MarkovAnalyser`] found.
///
/// With a goal it has [`Self::reach_probability`] and [`Self::mean_time`]. Otherwise it has the
/// other measures, for the long run or for the time that was asked about.
#[derive(Clone, Debug)]
#[must_use]
pub struct MarkovMeasures {
    pub(super) asked: MarkovAnalyser,
    pub(super) tangible: usize,
    pub(super) vanishing: usize,
    pub(super) edges: usize,
    pub(super) figures: Figures,
}

impl MarkovMeasures {
    /// The states in which time passes. With a goal, the chain ends in the states that satisfy it,
    /// and they count as such.
    pub fn tangible_count(&self) -> usize {
        self.tangible
    }

    /// The states in which an immediate transition is enabled.
    pub fn vanishing_count(&self) -> usize {
        self.vanishing
    }

    /// The firings between states of either kind.
    pub fn edge_count(&self) -> usize {
        self.edges
    }

    /// Whether every measure is an exact fraction.
    pub fn is_exact(&self) -> bool {
        self.figures
            .all()
            .iter()
            .all(|measure| measure.exact().is_some())
    }

    /// The greatest [error](Measure::error) of a measure as a share of that measure, which is 1 if
    /// one cannot be told from 0.
    pub fn relative_error(&self) -> f64 {
        self.figures.relative_error(0.0)
    }

    /// The transition's firings in a unit of time.
    pub fn throughput(&self, transition: TransitionId) -> Result<&Measure> {
        self.pick(|all| all.throughputs.get(transition.index()))
    }

    /// The mean number of the transition's busy servers. For one server that is the share of time
    /// for which it is enabled, and for an immediate transition it is 0.
    pub fn utilisation(&self, transition: TransitionId) -> Result<&Measure> {
        self.pick(|all| all.utilisations.get(transition.index()))
    }

    /// The mean number of tokens in the place.
    pub fn mean_tokens(&self, place: PlaceId) -> Result<&Measure> {
        self.pick(|all| all.tokens.get(place.index()))
    }

    /// How long a token stays in the place on average, by Little's law. There is none if no token
    /// arrives in the long run, and none at a given time.
    pub fn waiting_time(&self, place: PlaceId) -> Result<Option<&Measure>> {
        self.pick(|all| {
            all.tokens
                .get(place.index())
                .map(|_| all.waiting_times.get(place.index())?.as_ref())
        })
    }

    /// Each number of tokens that the place can hold then, in order, with its probability. The
    /// place must have been given to [`MarkovAnalyser::distribution`].
    pub fn distribution(&self, place: PlaceId) -> Result<&[(u64, Measure)]> {
        let found =
            self.pick(|all| Some(all.distributions.iter().find(|known| known.0 == place)))?;
        found
            .map(|known| &*known.1)
            .ok_or_else(|| Error::invalid("the distribution of this place was not asked for"))
    }

    /// The probability of the predicate at `index` among those given to
    /// [`MarkovAnalyser::probability`].
    pub fn probability(&self, index: usize) -> Result<&Measure> {
        self.pick(|all| all.probabilities.get(index))
    }

    /// The probability of reaching the goal, ever or by the time that was asked about.
    pub fn reach_probability(&self) -> Result<&Measure> {
        Ok(self.passage()?.0)
    }

    /// The mean time until the goal, over the runs that ever reach it. There is none if none do.
    pub fn mean_time(&self) -> Result<Option<&Measure>> {
        Ok(self.passage()?.1)
    }

    pub(crate) fn asked(&self) -> &MarkovAnalyser {
        &self.asked
    }

    pub(crate) fn has_figures(&self) -> bool {
        !matches!(self.figures, Figures::None)
    }

    fn passage(&self) -> Result<(&Measure, Option<&Measure>)> {
        match &self.figures {
            Figures::Passage {
                probability,
                mean_time,
            } => Ok((probability, mean_time.as_ref())),
            _ => Err(Error::invalid("the chain was not solved for a goal")),
        }
    }

    fn pick<'a, T>(&'a self, pick: impl FnOnce(&'a Occupancy) -> Option<T>) -> Result<T> {
        match &self.figures {
            Figures::Occupancy(all) => {
                pick(all).ok_or_else(|| Error::invalid("the index is out of range"))
            }
            _ => Err(Error::invalid(
                "the chain was only counted, or solved for a goal",
            )),
        }
    }
}

/// The sojourns of the states, added up by what the measures need.
struct Totals<S> {
    /// By class, of the states that such an edge leaves.
    classes: Vec<Total<S>>,
    tokens: Vec<Total<S>>,
    distributions: Vec<BTreeMap<u64, Total<S>>>,
    predicates: Vec<Total<S>>,
}

impl<S: Scalar> Totals<S> {
    fn new(
        asked: &MarkovAnalyser,
        explored: &Explored,
        sojourns: &[S],
        effort: &Effort<'_>,
    ) -> Result<Self, Unsolved> {
        let (net, chain, meter) = (&asked.net, &explored.chain, effort.meter);
        let mut totals = Self {
            classes: meter.filled(explored.classes.len(), Total::default())?,
            tokens: meter.filled(net.place_count(), Total::default())?,
            distributions: vec![BTreeMap::new(); asked.distributions.len()],
            predicates: vec![Total::default(); asked.predicates.len()],
        };
        let mut cursor = Cursor::new(net);
        let tests = asked
            .predicates
            .iter()
            .map(|predicate| predicate.size())
            .sum::<usize>()
            + asked.distributions.len();
        for (node, sojourn) in sojourns
            .iter()
            .enumerate()
            .filter(|(_, sojourn)| **sojourn != S::default())
        {
            meter.spend(1 + tests + (chain.edges[node].len() + cursor.marked.len()) / 8)?;
            for edge in &chain.edges[node] {
                totals.classes[edge.class as usize].add(sojourn);
            }
            if chain.is_instant[node] {
                continue;
            }
            (explored.read)(node, &mut cursor);
            for &(place, tokens) in &cursor.marked {
                totals.tokens[place].add(&(S::whole(tokens.into()) * sojourn));
            }
            for (shares, place) in totals.distributions.iter_mut().zip(&asked.distributions) {
                let known = shares.len();
                shares
                    .entry(cursor.state[place.index()])
                    .or_default()
                    .add(sojourn);
                if shares.len() > known {
                    meter.charge(2 * size_of::<(Total<S>, Measure)>())?;
                }
            }
            for (total, predicate) in totals.predicates.iter_mut().zip(&asked.predicates) {
                if predicate.holds(net, &cursor.state) {
                    total.add(sojourn);
                }
            }
        }
        Ok(totals)
    }
}

/// The measures that go with each state's sojourn in a unit of time.
pub(super) fn occupancy<S: Scalar>(
    asked: &MarkovAnalyser,
    explored: &Explored,
    mut sojourns: Vec<S>,
    effort: &Effort<'_>,
) -> Result<Figures, Unsolved> {
    let (net, factor) = (&asked.net, S::simplify(&mut sojourns));
    effort
        .meter
        .charge(4 * (net.transition_count() + net.place_count()) * size_of::<Measure>())?;
    let totals = Totals::new(asked, explored, &sojourns, effort)?;
    let share = |total: Total<S>| total.sum() / &factor;
    let mut throughputs = vec![S::default(); net.transition_count()];
    let mut utilisations = throughputs.clone();
    for ((class, rate), total) in explored
        .classes
        .iter()
        .zip(&explored.chain.rates)
        .zip(totals.classes)
    {
        let (transition, share) = (class.transition.index(), share(total));
        effort.meter.spend(4 + share.cost() / 8)?;
        throughputs[transition].add_product(&share, &S::fraction(rate));
        utilisations[transition].add_product(&share, &S::whole(class.busy.into()));
    }
    let mut arrivals = vec![S::default(); net.place_count()];
    for (transition, throughput) in net.transitions().zip(&throughputs) {
        for arc in net.outputs(transition) {
            effort.meter.spend(1 + throughput.cost() / 32)?;
            arrivals[arc.place.index()].add_product(throughput, &S::whole(arc.weight.into()));
        }
    }
    let tokens = Vec::from_iter(totals.tokens.into_iter().map(share));
    let wait = |(tokens, arrivals): (&S, S)| {
        (arrivals != S::default()).then(|| Measure::of(tokens.clone() / &arrivals))
    };
    let distribution = |shares: BTreeMap<u64, Total<S>>| {
        Vec::from_iter(
            shares
                .into_iter()
                .map(|(tokens, total)| (tokens, Measure::of(share(total)))),
        )
    };
    let measures = |figures: Vec<S>| Vec::from_iter(figures.into_iter().map(Measure::of));
    Ok(Figures::Occupancy(Occupancy {
        waiting_times: tokens
            .iter()
            .zip(arrivals)
            .filter(|_| asked.time.is_none())
            .map(wait)
            .collect(),
        throughputs: measures(throughputs),
        utilisations: measures(utilisations),
        tokens: measures(tokens),
        distributions: asked
            .distributions
            .iter()
            .copied()
            .zip(totals.distributions.into_iter().map(distribution))
            .collect(),
        probabilities: measures(totals.predicates.into_iter().map(share).collect()),
    }))
}
