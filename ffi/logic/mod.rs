//! Formulas, properties and answers.

pub(super) mod answer;
pub(super) mod formula;
pub(super) mod kind;
pub(super) mod ltl;
pub(super) mod summary;
pub(super) mod syntax;
pub(super) mod view;
