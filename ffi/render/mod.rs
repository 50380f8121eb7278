//! Pictures, plots and printed graphs.

pub(super) mod picture;
pub(super) mod plot;
pub(super) mod printer;
