//! The low-level net format of the PEP tool, `.ll_net`, with the `RA` section for read arcs.

mod fields;
mod read;
mod write;

pub(super) use read::read;
pub(super) use write::{ABILITIES, write};

/// About how wide PEP draws a place.
const NODE_SIZE: f64 = 18.0;
