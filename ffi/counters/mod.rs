//! Counter machines and thread programs.

pub(super) mod cover;
pub(super) mod machine;
pub(super) mod machine_builder;
pub(super) mod region;
pub(super) mod sets;
