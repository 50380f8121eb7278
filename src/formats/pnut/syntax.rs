//! The statements of a `.pn` text, as written.

use std::borrow::Cow;
use std::collections::BTreeSet;

pub(super) use crate::base::expr::Name;
use crate::base::expr::{Quantity, Statement, Syntax, Written};
use crate::base::stack::Deep;
use crate::net::{ArcKind, Clauses, Fairness};

/// What a statement counts for in the size of an expansion, beside its text.
pub(super) const STATEMENT_SIZE: u64 = 32;

pub(super) const ARC_MARKS: [(&str, ArcKind); 3] = [
    ("?", ArcKind::Read),
    ("!", ArcKind::Inhibitor),
    ("~", ArcKind::Reset),
];

pub(super) type Text<'a> = Cow<'a, str>;

/// A place with a weight, a number of tokens or a capacity.
pub(super) struct Term<'a> {
    pub(super) place: Name<'a>,
    pub(super) count: Option<Box<Quantity<'a>>>,
}

pub(super) struct Transition<'a> {
    pub(super) name: Option<Name<'a>>,
    pub(super) label: Option<Text<'a>>,
    pub(super) arcs: Vec<(ArcKind, Term<'a>)>,
    pub(super) triple: Vec<Option<Quantity<'a>>>,
    pub(super) clauses: Option<Box<Clauses<'a>>>,
    pub(super) guard: Option<Syntax<'a>>,
    pub(super) action: Option<Vec<Statement<Written<'a>>>>,
}

pub(super) struct Declaration<'a> {
    pub(super) name: Name<'a>,
    pub(super) length: Option<Quantity<'a>>,
    pub(super) initial: Vec<Quantity<'a>>,
    /// Whether `initial` lists the elements, or gives one value for all.
    pub(super) listed: bool,
}

/// A statement that runs blocks of others.
pub(super) enum Control<'a> {
    Bind(Vec<(Text<'a>, Quantity<'a>)>, Body<'a>),
    Repeat(Text<'a>, [Quantity<'a>; 2], Body<'a>),
    If(Quantity<'a>, [Body<'a>; 2]),
}

pub(super) enum Item<'a> {
    Control(Deep<Box<Control<'a>>>),
    Transition(Box<Transition<'a>>),
    Arrays(Vec<(Name<'a>, Vec<Quantity<'a>>)>),
    Places(Vec<(Name<'a>, Option<Text<'a>>)>),
    Set(Text<'a>, Vec<Name<'a>>),
    Capacities(Vec<Term<'a>>),
    Marking(Vec<Term<'a>>),
    FinalMarking(Vec<Term<'a>>),
    Variables(Vec<Declaration<'a>>),
    Silent(Vec<Name<'a>>),
    Fair(Fairness, Vec<Name<'a>>),
    /// The higher transitions, and the lower ones.
    Priority([Vec<Name<'a>>; 2]),
    NetName(Text<'a>),
}

impl<'a> Item<'a> {
    pub(super) fn control(control: Control<'a>) -> Self {
        Self::Control(Box::new(control).into())
    }
}

#[derive(Default)]
pub(super) struct Body<'a> {
    pub(super) items: Vec<Item<'a>>,
    /// The size of one pass through the items, without their inner blocks.
    pub(super) size: u64,
}

pub(super) struct File<'a> {
    pub(super) body: Body<'a>,
    pub(super) constants: BTreeSet<Text<'a>>,
    /// Followed by a number, it spells no written name of a transition.
    pub(super) unnamed_stem: String,
}
