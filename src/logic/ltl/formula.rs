//! The LTL formula: building one, and looking inside it.

use std::ops::{BitAnd, BitOr, Not};

use crate::logic::{Formula, Node};
use crate::net::Net;
use crate::{Error, Result, TransitionId};

/// An operator that speaks of one run. The last three take two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Modality {
    Next,
    Finally,
    Globally,
    Until,
    Release,
    WeakUntil,
}

impl Modality {
    pub(crate) fn letter(self) -> &'static str {
        ["X", "F", "G", "U", "R", "W"][self as usize]
    }

    pub(crate) fn of(self, operands: impl Into<Vec<Formula>>) -> Formula {
        Formula::from_node(Node::Linear(self, operands.into()))
    }

    /// [`Self::of`], with constant operands folded away.
    pub(crate) fn folded(self, mut operands: Vec<Formula>) -> Formula {
        let (first, last) = (&operands[0], &operands[operands.len() - 1]);
        match (self, first.as_constant(), last.as_constant()) {
            (Self::WeakUntil, _, Some(false)) => Self::Globally.folded(vec![operands.remove(0)]),
            (_, _, Some(value)) => Formula::constant(value),
            (Self::WeakUntil, Some(true), _) => Formula::constant(true),
            (Self::Until, Some(true), _) => Self::Finally.of([operands.remove(1)]),
            (Self::Release, Some(false), _) => Self::Globally.of([operands.remove(1)]),
            (_, Some(_), _) => operands.remove(1),
            _ => self.of(operands),
        }
    }
}

/// A formula of linear temporal logic. `!`, `&` and `|` combine formulas.
///
/// It holds of a net if every fair run from the initial marking satisfies it. Runs are infinite: a
/// dead marking repeats for ever, with nothing firing. The limits are those of a [`Formula`].
///
/// ```
/// use placet::logic::{Formula, Ltl, Property, Verdict};
/// use placet::{check::Checker, net::{Fairness, NetBuilder}, run::Budget};
///
/// let mut builder = NetBuilder::new();
/// let (asked, served) = (builder.place("asked", 1), builder.place("served", 0));
/// let (wait, serve) = (builder.transition("wait"), builder.transition("serve"));
/// builder.read(asked, wait, 1).input(asked, serve, 1).output(serve, served, 1);
/// let net = builder.build()?;
///
/// let answered = [Property::ltl(Ltl::from(Formula::marked(served)).finally())];
/// let answers = Checker::new(&net).check(&answered, &Budget::new());
/// assert_eq!(answers[0].witness().unwrap().steps(), [wait]);
///
/// let fair = net.with_fairness([(serve, Fairness::Weak)])?;
/// let answers = Checker::new(&fair).check(&answered, &Budget::new());
/// assert_eq!(answers[0].verdict(), &Verdict::True);
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Ltl(pub(crate) Formula);

/// The outermost operator of an [`Ltl`] formula, with its operands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LtlView {
    /// A formula about the current marking alone.
    Predicate(Formula),
    /// See [`Ltl::fires`].
    Fires(Vec<TransitionId>),
    /// The operand does not hold.
    Not(Ltl),
    /// Every operand holds.
    All(Vec<Ltl>),
    /// At least one operand holds.
    Any(Vec<Ltl>),
    /// See [`Ltl::next`].
    Next(Ltl),
    /// See [`Ltl::finally`].
    Finally(Ltl),
    /// See [`Ltl::globally`].
    Globally(Ltl),
    /// See [`Ltl::until`].
    Until(Ltl, Ltl),
    /// See [`Ltl::release`].
    Release(Ltl, Ltl),
    /// See [`Ltl::weak_until`].
    WeakUntil(Ltl, Ltl),
}

impl Ltl {
    /// The next step is a firing of one of `transitions`.
    pub fn fires(transitions: impl IntoIterator<Item = TransitionId>) -> Self {
        let mut transitions: Vec<TransitionId> = transitions.into_iter().collect();
        transitions.sort_unstable();
        transitions.dedup();
        Self(Formula::from_node(Node::Fires(transitions)))
    }

    /// Every one of `parts` holds.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self(Formula::all(parts.into_iter().map(|part| part.0)))
    }

    /// At least one of `parts` holds.
    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self(Formula::any(parts.into_iter().map(|part| part.0)))
    }

    /// `self -> other`.
    pub fn implies(self, other: Self) -> Self {
        !self | other
    }

    /// `X self`: it holds after one step.
    pub fn next(self) -> Self {
        Self(Modality::Next.of([self.0]))
    }

    /// `F self`: it holds now or later.
    pub fn finally(self) -> Self {
        Self(Modality::Finally.of([self.0]))
    }

    /// `G self`: it holds now and always.
    pub fn globally(self) -> Self {
        Self(Modality::Globally.of([self.0]))
    }

    /// `self U goal`: `goal` holds now or later, and `self` at every moment before that.
    pub fn until(self, goal: Self) -> Self {
        Self(Modality::Until.of([self.0, goal.0]))
    }

    /// `self R kept`: `kept` holds up to and including the first moment at which `self` does, or
    /// for ever if there is none.
    pub fn release(self, kept: Self) -> Self {
        Self(Modality::Release.of([self.0, kept.0]))
    }

    /// `self W goal`: it holds until `goal` does, or for ever.
    pub fn weak_until(self, goal: Self) -> Self {
        Self(Modality::WeakUntil.of([self.0, goal.0]))
    }

    /// The outermost operator and its operands.
    pub fn view(&self) -> LtlView {
        let wrap = |operand: &Formula| Self(operand.clone());
        match self.0.node() {
            _ if !self.0.is_temporal() => LtlView::Predicate(self.0.clone()),
            Node::Fires(transitions) => LtlView::Fires(transitions.clone()),
            Node::Not(inner) => LtlView::Not(wrap(inner)),
            Node::And(parts) => LtlView::All(parts.iter().map(wrap).collect()),
            Node::Or(parts) => LtlView::Any(parts.iter().map(wrap).collect()),
            Node::Linear(modality, operands) => {
                let operand = |position: usize| wrap(&operands[position]);
                match modality {
                    Modality::Next => LtlView::Next(operand(0)),
                    Modality::Finally => LtlView::Finally(operand(0)),
                    Modality::Globally => LtlView::Globally(operand(0)),
                    Modality::Until => LtlView::Until(operand(0), operand(1)),
                    Modality::Release => LtlView::Release(operand(0), operand(1)),
                    Modality::WeakUntil => LtlView::WeakUntil(operand(0), operand(1)),
                }
            }
            _ => LtlView::Predicate(self.0.clone()),
        }
    }

    /// Checks the limits, the ids, and that no part is CTL.
    pub(crate) fn validate(&self, net: &Net) -> Result<()> {
        self.0.validate(net)?;
        if self.0.has_node(Node::is_quantified) {
            let message = "an LTL formula cannot contain an operator of CTL, such as `EF` or `AG`";
            return Err(Error::invalid(message));
        }
        Ok(())
    }

    /// Whether its verdict on `net` depends on which transition is which.
    pub(crate) fn tells_transitions_apart(&self, net: &Net) -> bool {
        net.has_fairness() || self.0.has_node(|node| matches!(node, Node::Fires(_)))
    }

    /// What an engine says that does not check LTL.
    pub(crate) fn refusal() -> Error {
        Error::unsupported("LTL is checked by the engines `ltl`, `ltl-walks` and `symbolic`")
    }
}

/// The predicate holds in the current marking. Engines refuse a CTL formula here.
impl From<Formula> for Ltl {
    fn from(predicate: Formula) -> Self {
        Self(predicate)
    }
}

impl Not for Ltl {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl BitAnd for Ltl {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Ltl {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Node {
    /// Whether it is an operator of CTL.
    pub(crate) fn is_quantified(&self) -> bool {
        matches!(
            self,
            Self::Next(..) | Self::Finally(..) | Self::Globally(..) | Self::Until(..)
        )
    }
}

impl Formula {
    pub(crate) fn has_node(&self, wanted: impl Fn(&Node) -> bool) -> bool {
        let mut found = false;
        self.for_each_node(&mut |node| found |= wanted(node));
        found
    }
}
