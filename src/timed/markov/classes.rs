//! The kinds of edge in a net's chain: a transition, its busy servers, and its rate in all.

use dashu_ratio::RBig;
use foldhash::HashMap;

use crate::base::{Meter, Table};
use crate::net::{Delay, Net, Servers};
use crate::solve::chain::Chain;
use crate::{Error, PlaceId, Result, TransitionId};

/// About what a class takes beside the lists that grow through the meter.
const CLASS_BYTES: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Class {
    pub(super) transition: TransitionId,
    /// An immediate transition has none.
    pub(super) busy: u64,
}

/// What a transition's class depends on.
struct Source {
    /// `None` if it is immediate.
    servers: Option<Servers>,
    places: Vec<PlaceId>,
    /// Its class, once that is known, if no place and at most one server matters.
    simple: Option<Option<u32>>,
}

/// Gives each firing its class, and works a rate out only once for the tokens that it depends on.
pub(super) struct Classes<'a> {
    net: &'a Net,
    sources: Vec<Source>,
    /// Whether any class depends on the marking.
    pub(super) need_marking: bool,
    /// A transition, its busy servers and the tokens of its places, each with its class in `found`.
    situations: Table<u64>,
    found: Vec<Option<u32>>,
    situation: Vec<u64>,
    numbers: HashMap<(Class, RBig), u32>,
    pub(super) list: Vec<Class>,
    pub(super) rates: Vec<RBig>,
}

impl<'a> Classes<'a> {
    /// Refuses a net that is no Markov chain.
    pub(super) fn new(net: &'a Net, meter: &Meter) -> Result<Self> {
        meter.charge(net.transition_count() * size_of::<Source>())?;
        let source = |transition| {
            let (servers, number) = match net.delay(transition) {
                Some(Delay::Immediate { weight }) => (None, weight),
                Some(Delay::Exponential { rate, servers }) => (Some(*servers), rate),
                other => return Err(not_markovian(net, transition, other)),
            };
            Ok(Source {
                servers,
                places: number.places(),
                simple: None,
            })
        };
        let sources: Vec<Source> = net.transitions().map(source).collect::<Result<_>>()?;
        let varies = |source: &Source| {
            !source.places.is_empty()
                || source
                    .servers
                    .is_some_and(|servers| servers != Servers::ONE)
        };
        Ok(Self {
            net,
            need_marking: sources.iter().any(varies),
            sources,
            situations: Table::default(),
            found: Vec::new(),
            situation: Vec::new(),
            numbers: HashMap::default(),
            list: Vec::new(),
            rates: Vec::new(),
        })
    }

    pub(super) fn is_immediate(&self, transition: TransitionId) -> bool {
        self.sources[transition.index()].servers.is_none()
    }

    /// The class of an enabled transition, unless its rate or weight is 0.
    #[inline]
    pub(super) fn of(
        &mut self,
        transition: TransitionId,
        marking: &[u64],
        meter: &Meter,
    ) -> Result<Option<u32>> {
        let source = &self.sources[transition.index()];
        let busy = match source.servers {
            None => 0,
            Some(Servers::ONE) => 1,
            Some(servers) => servers.busy(self.net.enabling_degree(transition, marking)),
        };
        match source.simple {
            Some(known) if busy <= 1 => Ok(known),
            _ => self.look_up(Class { transition, busy }, marking, meter),
        }
    }

    /// The class of an immediate transition that shares equally with others of weight 0.
    pub(super) fn of_tie(&mut self, transition: TransitionId, meter: &Meter) -> Result<u32> {
        self.number(
            Class {
                transition,
                busy: 0,
            },
            RBig::ONE,
            meter,
        )
    }

    fn look_up(&mut self, class: Class, marking: &[u64], meter: &Meter) -> Result<Option<u32>> {
        let Class { transition, busy } = class;
        let places = &self.sources[transition.index()].places;
        let is_simple = places.is_empty() && busy <= 1;
        self.situation.clear();
        self.situation.extend([transition.index() as u64, busy]);
        self.situation
            .extend(places.iter().map(|place| marking[place.index()]));
        let (situation, is_new) = self.situations.insert(&self.situation, meter)?;
        if is_new {
            meter.spend(16 + self.situation.len())?;
            let rate = self.net.rate(transition, marking)?.0 * RBig::from(busy.max(1));
            let number = (!rate.is_zero())
                .then(|| self.number(class, rate, meter))
                .transpose()?;
            meter.push(&mut self.found, number)?;
            if is_simple {
                self.sources[transition.index()].simple = Some(number);
            }
        }
        Ok(self.found[situation as usize])
    }

    fn number(&mut self, class: Class, rate: RBig, meter: &Meter) -> Result<u32> {
        let key = (class, rate);
        if let Some(&known) = self.numbers.get(&key) {
            return Ok(known);
        }
        let rate = key.1.to_f64().value();
        if !Chain::RATES.contains(&rate) {
            return Err(Error::too_large(format!(
                "transition `{}`: a rate or weight of {rate:e} is neither 0 nor from {:e} to {:e}",
                self.net.transition_name(class.transition),
                Chain::RATES.start(),
                Chain::RATES.end(),
            )));
        }
        let number = self.list.len() as u32;
        meter.charge(CLASS_BYTES)?;
        meter.push(&mut self.list, class)?;
        meter.push(&mut self.rates, key.1.clone())?;
        self.numbers.insert(key, number);
        Ok(number)
    }
}

fn not_markovian(net: &Net, transition: TransitionId, delay: Option<&Delay>) -> Error {
    let name = net.transition_name(transition);
    let cause = match delay {
        _ if !net.is_stochastic() => {
            return Error::invalid("the net has no rates, and so no Markov chain");
        }
        Some(Delay::Drawn { distribution, .. }) => format!("the delay `{distribution}`"),
        _ => "a fixed time among random delays".to_owned(),
    };
    Error::unsupported(format!(
        "transition `{name}` has {cause}, and only rates and immediate transitions are solved exactly: use `simulate`"
    ))
}
