//! The rates, weights, delays and priorities of PIPE, ProM, pm4py and TAPAAL.

use std::ops::Range;

use super::draft::{Draft, Node};
use super::values::content;
use crate::base::Meter;
use crate::formats::terms::{Division, Names, Term, constant, number, parse};
use crate::formats::xml::Element;
use crate::net::{Aspect, Delay, Distribution, Rate, Servers};
use crate::{Error, ErrorKind, Fraction, Result, TransitionId};

/// TAPAAL's distributions: each with our name for it, and its attributes in our order.
const TAPAAL: [(&str, &str, &[&str]); 10] = [
    ("constant", "constant", &["value"]),
    ("uniform", "uniform", &["a", "b"]),
    ("exponential", EXPONENTIAL, &["rate"]),
    ("normal", "normal", &["mean", "stddev"]),
    ("gamma", "gamma", &["shape", "scale"]),
    ("erlang", "erlang", &["shape", "scale"]),
    ("discrete uniform", "discrete_uniform", &["a", "b"]),
    ("geometric", "geometric", &["p"]),
    ("triangular", "triangular", &["a", "c", "b"]),
    ("log normal", "lognormal", &["logMean", "logStddev"]),
];
const EXPONENTIAL: &str = "exponential";

/// What a file says of how long a transition waits.
#[derive(Clone, Default, PartialEq)]
pub(super) enum Law {
    #[default]
    Unstated,
    Immediate,
    /// PIPE's `<timed>`.
    Timed,
    /// The `distributionType` of ProM and pm4py, in upper case.
    Mined(String),
    /// Our name for a distribution of TAPAAL, or its own if we have none.
    Tapaal(String),
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Pace {
    pub(super) law: Law,
    /// Relative to the default of the tool that wrote it. The highest goes first.
    pub(super) priority: i64,
    /// A weight, or the rate of a timed transition of PIPE.
    pub(super) share: Option<String>,
    /// PIPE's named rate, which overrides that.
    pub(super) definition: Option<String>,
    pub(super) has_infinite_servers: bool,
    pub(super) parameters: Vec<String>,
}

impl Pace {
    /// Takes the `distribution` of a TAPAAL transition, if it has one.
    pub(super) fn of_attributes(transition: Element<'_>) -> Self {
        let Some(name) = transition.attribute("distribution").map(str::trim) else {
            return Self::default();
        };
        let known = TAPAAL
            .iter()
            .find(|known| known.0.eq_ignore_ascii_case(name));
        let (name, keys) = known.map_or((name, &[][..]), |known| (known.1, known.2));
        let value = |key: &&str| transition.attribute(key).unwrap_or_default().to_owned();
        Self {
            law: Law::Tapaal(name.to_owned()),
            share: transition.attribute("weight").map(str::to_owned),
            parameters: keys.iter().map(value).collect(),
            ..Self::default()
        }
    }

    /// Whether an attribute belongs to TAPAAL's `distribution`.
    pub(super) fn covers(&self, attribute: &str) -> bool {
        let others = ["distribution", "distributionName", "weight", "firingMode"];
        matches!(self.law, Law::Tapaal(_))
            && (others.contains(&attribute)
                || TAPAAL.iter().any(|known| known.2.contains(&attribute)))
    }

    /// Its priority, unless it takes time and so comes after all that take none.
    fn rank(&self) -> Option<i64> {
        (!matches!(self.law, Law::Timed | Law::Mined(_))).then_some(self.priority)
    }

    fn is_weighted(&self) -> bool {
        self.definition.is_some() || self.share.as_deref().is_some_and(differs_from_one)
    }
}

pub(super) fn differs_from_one(weight: &str) -> bool {
    !weight.trim().is_empty() && weight.trim().parse() != Ok(1.0)
}

/// What is settled at the end of the file.
#[derive(Default)]
pub(super) struct Paces {
    /// Those that are not the default, with their transitions' tags.
    pub(super) stated: Vec<(TransitionId, Pace, Range<usize>)>,
    pub(super) transitions: usize,
    /// What TAPAAL's `<feature>` says, which can disown the distributions.
    pub(super) is_stochastic: Option<bool>,
    /// Whether the file has a delay or a weight that cannot be used. Then none is.
    is_partial: bool,
    /// ProM marks a net that it writes. pm4py does not, and means other things by its parameters.
    is_from_prom: bool,
    /// ProM's `executionPolicy`, in lower case.
    policy: String,
}

impl Draft<'_> {
    pub(super) fn leave_out_rates(&mut self) {
        self.paces.is_partial = true;
        self.builder.dropped(Aspect::Rates);
    }

    /// Reads ProM's `<toolspecific>` on a whole net.
    pub(super) fn stochastic_net(&mut self, data: Element<'_>) -> Result<()> {
        self.paces.is_from_prom = true;
        self.tool_data(data, |draft, name, detail| {
            if name == "executionPolicy" {
                draft.paces.policy = content(detail).to_ascii_lowercase();
            }
            Ok(name == "executionPolicy")
        })
    }

    pub(super) fn settle_paces(&mut self) -> Result<()> {
        let stated = std::mem::take(&mut self.paces.stated);
        self.settle_priorities(&stated)?;
        let any = |test: fn(&Pace) -> bool| stated.iter().any(|entry| test(&entry.1));
        let is_tapaal = (self.paces.is_stochastic)
            .unwrap_or_else(|| any(|pace| matches!(pace.law, Law::Tapaal(_))));
        if any(|pace| pace.law == Law::Unstated && pace.is_weighted()) {
            self.leave_out_rates();
        }
        let is_stochastic = is_tapaal
            || any(|pace| {
                pace.rank().is_none() || pace.law == Law::Immediate && pace.is_weighted()
            });
        if !is_stochastic || self.paces.is_partial {
            return Ok(());
        }
        if self.colours.is_some() || self.options.ignored.contains(&Aspect::Rates) {
            self.leave_out_rates();
            return Ok(());
        }
        if is_tapaal {
            for transition in (0..self.paces.transitions).map(TransitionId::new) {
                self.builder
                    .drawn(transition, Distribution::Constant(1.into()));
            }
        }
        for (transition, pace, tag) in stated {
            match self.delay(&pace, is_tapaal) {
                Ok(None) => {}
                Ok(Some(delay)) => {
                    self.builder.set_delay(transition, delay);
                    self.builder.check().map_err(|error| error.at_offset(tag))?;
                }
                Err(error) if matches!(error.kind(), ErrorKind::Stopped(_)) => return Err(error),
                // No verdict needs them, so the net still opens.
                Err(error) => {
                    let what = format!(
                        "a delay or weight that cannot be used ({})",
                        error.message()
                    );
                    self.builder.skipped(&what).remove(Aspect::Rates);
                    break;
                }
            }
        }
        Ok(())
    }

    fn settle_priorities(&mut self, stated: &[(TransitionId, Pace, Range<usize>)]) -> Result<()> {
        let unstated = (stated.len() < self.paces.transitions).then_some(Some(0));
        let ranks = stated.iter().map(|entry| entry.1.rank()).chain(unstated);
        if ranks.clone().min() == ranks.clone().max() {
            return Ok(());
        }
        if self.colours.is_some() {
            let what = "a priority or an immediate transition in a coloured net";
            let outcome = self.drop_or_refuse(Aspect::Priorities, what);
            return outcome.map_err(|error| error.at_offset(stated[0].2.clone()));
        }
        let lowest = ranks.flatten().min().unwrap_or(0);
        let mut stated = stated.iter().peekable();
        for transition in (0..self.paces.transitions).map(TransitionId::new) {
            let own = stated.next_if(|entry| entry.0 == transition);
            let level = own.map_or(Some(0), |entry| entry.1.rank());
            let level = level.map_or(0, |rank| rank.abs_diff(lowest).saturating_add(1));
            let level = u32::try_from(level).map_err(|_| {
                let error =
                    Error::too_large(format!("priorities differ by less than {}", u32::MAX));
                error.at_offset(own.map_or(0..0, |entry| entry.2.clone()))
            })?;
            self.builder.priority(transition, level);
        }
        Ok(())
    }

    fn delay(&self, pace: &Pace, is_tapaal: bool) -> Result<Option<Delay>> {
        let names = Lookup {
            draft: self,
            takes_constants: true,
        };
        let share = || match &pace.definition {
            Some(name) => number(&Term::Name(name), Division::Exact, &names),
            None => match pace.share.as_deref().filter(|text| !text.trim().is_empty()) {
                Some(text) => names.value(text),
                None => Ok(1.into()),
            },
        };
        let (name, parameters) = match &pace.law {
            Law::Unstated => return Ok(None),
            Law::Tapaal(_) if !is_tapaal => return Ok(None),
            Law::Immediate => return Ok(Some(Delay::Immediate { weight: share()? })),
            Law::Timed => {
                let servers = match pace.has_infinite_servers {
                    true => Servers::Infinite,
                    false => Servers::ONE,
                };
                return Ok(Some(Delay::Exponential {
                    rate: share()?,
                    servers,
                }));
            }
            Law::Tapaal(name) => (name.as_str(), pace.parameters.clone()),
            Law::Mined(name) => self.mined(name, &pace.parameters)?,
        };
        let value = |text: &String| constant(&parse(text)?, Division::Exact, &names);
        Ok(Some(
            match &parameters.iter().map(value).collect::<Result<Vec<_>>>()?[..] {
                [rate] if name == EXPONENTIAL => Delay::Exponential {
                    rate: rate.clone().into(),
                    servers: Servers::ONE,
                },
                values => Delay::Drawn {
                    distribution: Distribution::named(name, values).map_err(Error::invalid)?,
                    weight: share()?,
                },
            },
        ))
    }

    /// Our name and parameters for a distribution of ProM or pm4py.
    fn mined(&self, name: &str, parameters: &[String]) -> Result<(&'static str, Vec<String>)> {
        let (policy, is_from_prom) = (&self.paces.policy, self.paces.is_from_prom);
        // An exponential delay has no memory, so every kind of race is the same to it.
        if !(policy.is_empty()
            || policy.contains("enabling")
            || policy.contains("race") && name == "EXPONENTIAL")
        {
            return Err(Error::unsupported(format!(
                "the execution policy `{policy:.40}`"
            )));
        }
        let is_zero = |text: &str| text.trim().parse() == Ok(0.0);
        Ok(match (name, parameters) {
            ("EXPONENTIAL", [mean]) if is_from_prom => (EXPONENTIAL, vec![format!("1 / ({mean})")]),
            ("EXPONENTIAL", [_]) => (EXPONENTIAL, parameters.to_vec()),
            ("UNIFORM", [least, width]) if !is_from_prom => (
                "uniform",
                vec![least.clone(), format!("({least}) + ({width})")],
            ),
            ("UNIFORM", _) => ("uniform", parameters.to_vec()),
            ("DETERMINISTIC", _) => ("constant", parameters.to_vec()),
            ("NORMAL", _) => ("normal", parameters.to_vec()),
            ("GAMMA", [_, _]) => ("gamma", parameters.to_vec()),
            ("GAMMA", [shape, shift, scale]) if is_zero(shift) => {
                ("gamma", vec![shape.clone(), scale.clone()])
            }
            ("LOGNORMAL", [_, _]) => ("lognormal", parameters.to_vec()),
            ("LOGNORMAL", [sigma, shift, median]) if is_zero(shift) => {
                ("lognormal", vec![format!("Log[{median}]"), sigma.clone()])
            }
            _ => {
                let parameters = parameters.join(";");
                return Err(Error::unsupported(format!(
                    "the distribution `{name:.40}({parameters:.60})`"
                )));
            }
        })
    }
}

/// The names in PIPE's rates and in TAPAAL's parameters.
struct Lookup<'d, 'a> {
    draft: &'d Draft<'a>,
    /// A constant cannot name another.
    takes_constants: bool,
}

impl Lookup<'_, '_> {
    fn value(&self, text: &str) -> Result<Rate> {
        let value = parse(text).and_then(|term| number(&term, Division::Exact, self));
        value.map_err(|error| error.within(&format!("`{text:.60}`")))
    }
}

impl Names for Lookup<'_, '_> {
    fn meter(&self) -> &Meter {
        self.draft.meter
    }

    fn is_whole(&self, _: &str) -> bool {
        false
    }

    fn own(&self, term: &Term<'_>) -> Result<Option<Rate>> {
        let draft = self.draft;
        let (function, arguments) = match term {
            Term::Name(name)
                if self.takes_constants
                    && let Some(text) = draft.constants.get(*name) =>
            {
                let inner = Lookup {
                    draft,
                    takes_constants: false,
                };
                return inner.value(text).map(Some);
            }
            Term::Call(function @ ("#" | "cap"), arguments) => (*function, &arguments[..]),
            _ => return Ok(None),
        };
        let (Term::Name(id), class) = (&arguments[0], arguments.get(1)) else {
            return Err(Error::syntax("expected the id of a place"));
        };
        let Some(Node::Place(place)) = draft.node(id) else {
            return Err(Error::invalid(format!("no place has the id `{id}`")));
        };
        let is_unused = |class: &Term<'_>| matches!((class, &draft.token_class), (Term::Name(name), Some(used)) if *name != used);
        Ok(Some(match function {
            "cap" => Fraction(draft.builder.capacity_of(place).unwrap_or(0).into()).into(),
            _ if class.is_some_and(is_unused) => 0.into(),
            _ => Rate::tokens(place),
        }))
    }
}
