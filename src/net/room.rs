//! Growth that stops before the system refuses it, as it does under `ulimit -v`.
//!
//! A net under construction lies in many vectors and tables, any of which may double at the next
//! item. So it is enough to find out, now and then, that all of them could.

use memmap2::MmapMut;

use crate::base::Stop;

/// About what a node and an arc cost in a builder and in its net, beside their texts.
pub(crate) const NODE_BYTES: usize = 64;
pub(crate) const ARC_BYTES: usize = 16;
/// The system is asked each time that a size passes a multiple of this.
const STEP: usize = 1 << 20;

/// Stops if tables of `size` bytes, about to take `more`, might not be able to double.
#[inline]
pub(crate) fn check_growth(size: usize, more: usize) -> Result<(), Stop> {
    let grown = size.saturating_add(more);
    match grown / STEP == size / STEP {
        true => Ok(()),
        false => check_room(grown.saturating_add(more)),
    }
}

/// Stops if the process cannot have `bytes` more. Pages that are never touched cost nothing.
#[cold]
pub(crate) fn check_room(bytes: usize) -> Result<(), Stop> {
    if bytes < STEP {
        return Ok(());
    }
    let mapped = MmapMut::map_anon(bytes.saturating_add(4 * STEP));
    mapped.map(drop).map_err(|_| Stop::Memory)
}
