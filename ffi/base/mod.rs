//! Conventions at the boundary, errors and budgets.

pub(super) mod boundary;
pub(super) mod budget;
pub(super) mod error;
pub(super) mod output;
