//! Memory for the hash tables, on huge pages: page faults and walks dominate a large diagram.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::base::{Meter, Stop};

/// A slice that starts on a page, and is all zeros at first.
pub(super) struct Pages<T>(MmapMut, PhantomData<T>);

impl<T: Pod> Pages<T> {
    pub(super) fn zeroed(len: usize, meter: &Meter) -> Result<Self, Stop> {
        let bytes = len.checked_mul(size_of::<T>()).ok_or(Stop::Memory)?;
        meter.charge(bytes)?;
        let Ok(map) = MmapMut::map_anon(bytes) else {
            meter.release(bytes);
            return Err(Stop::Memory);
        };
        #[cfg(target_os = "linux")]
        if bytes >= 2 << 20 {
            // Without huge pages the table is only slower.
            _ = map.advise(memmap2::Advice::HugePage);
        }
        Ok(Self(map, PhantomData))
    }

    pub(super) fn free(self, meter: &Meter) {
        meter.release(self.0.len());
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
