//! Room for recursion, since a host's thread may have as little as 128 KiB of stack.
//!
//! When the thread's stack runs low, the work goes on in a segment that is mapped for it, on the
//! same thread.

use std::fmt;
use std::ops::Deref;

use memmap2::MmapMut;

use super::Stop;

/// What one level of a recursion may use, with all that it calls, in a build without optimisation.
const LEVEL: usize = 64 << 10;
const LEAST_SEGMENT: usize = 1 << 20;
/// The guard pages around a segment, at the largest page size in use.
const GUARDS: usize = 3 * (64 << 10);

/// Runs `job` with at least `bytes` of stack, or stops if the process cannot have them.
#[inline]
pub(crate) fn with_room<T, E: From<Stop>>(
    bytes: usize,
    job: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    if has_room(bytes) {
        return job();
    }
    stacker::grow(segment_for(bytes).ok_or(Stop::Memory)?, job)
}

/// Runs one level of a recursion that can fail.
#[inline]
pub(crate) fn try_deeper<T, E: From<Stop>>(level: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    with_room(LEVEL, level)
}

/// Runs one level of a recursion that has no way to fail, such as printing or dropping. A process
/// that is out of memory carries on with the stack it has.
#[inline]
pub(crate) fn deeper<T>(level: impl FnOnce() -> T) -> T {
    match (!has_room(LEVEL)).then(|| segment_for(LEVEL)).flatten() {
        Some(size) => stacker::grow(size, level),
        None => level(),
    }
}

#[inline]
fn has_room(bytes: usize) -> bool {
    stacker::remaining_stack().is_some_and(|left| left >= bytes)
}

/// The size of a segment that holds `bytes`, if one can be mapped. `stacker` panics where it cannot.
#[cold]
fn segment_for(bytes: usize) -> Option<usize> {
    let size = bytes.saturating_add(LEVEL).max(LEAST_SEGMENT);
    MmapMut::map_anon(size.checked_add(GUARDS)?).ok()?;
    Some(size)
}

/// The children of a node in a tree, which are cloned, compared, shown and dropped one level [`deeper`].
#[derive(Eq)]
pub(crate) struct Deep<T>(Option<T>);

impl<T> From<T> for Deep<T> {
    fn from(children: T) -> Self {
        Self(Some(children))
    }
}

impl<T> Deep<T> {
    pub(crate) fn into_inner(mut self) -> T {
        self.0.take().expect("only dropping takes the children")
    }
}

impl<T> Deref for Deep<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0.as_ref().expect("only dropping takes the children")
    }
}

impl<T: Clone> Clone for Deep<T> {
    fn clone(&self) -> Self {
        Self(deeper(|| self.0.clone()))
    }
}

impl<T: PartialEq> PartialEq for Deep<T> {
    fn eq(&self, other: &Self) -> bool {
        deeper(|| self.0 == other.0)
    }
}

impl<T: fmt::Debug> fmt::Debug for Deep<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // With `{:#?}`, each level would write through all the levels above it, on one stack.
        deeper(|| write!(out, "{:?}", **self))
    }
}

impl<T> Drop for Deep<T> {
    fn drop(&mut self) {
        deeper(|| self.0 = None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn depth(levels: usize) -> usize {
        let frame = std::hint::black_box([1u8; 4096]);
        match levels {
            0 => 0,
            _ => deeper(|| depth(levels - 1)) + usize::from(frame[levels % 4096]),
        }
    }

    #[test]
    fn a_small_thread_goes_deep() {
        let thread = std::thread::Builder::new().stack_size(128 << 10);
        assert_eq!(thread.spawn(|| depth(1000)).unwrap().join().unwrap(), 1000);
    }

    #[test]
    fn a_stack_that_cannot_be_had_is_a_stop() {
        assert_eq!(with_room(usize::MAX / 4, || Ok(())), Err(Stop::Memory));
    }
}
