//! Memory for hash tables: zeroed lazily, on huge pages, and returned piece by piece.
//!
//! Page-table walks and cache misses dominate a large search, which is why this file is unsafe.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicU64;

use memmap2::{MmapOptions, MmapRaw};

use crate::base::{Meter, Stop};

const HUGE_PAGE: usize = 2 << 20;

pub(super) struct Words {
    map: MmapRaw,
    /// Bytes skipped so that the words start on a huge page.
    offset: usize,
    len: usize,
}

impl Words {
    pub(super) fn zeroed(len: usize, meter: &Meter) -> Result<Self, Stop> {
        let bytes = len.checked_mul(size_of::<u64>()).ok_or(Stop::Memory)?;
        meter.charge(bytes)?;
        let slack = if bytes >= HUGE_PAGE {
            HUGE_PAGE
        } else {
            size_of::<u64>()
        };
        let map = MmapRaw::from(
            MmapOptions::new()
                .len(bytes + slack)
                .map_anon()
                .map_err(|_| Stop::Memory)?,
        );
        let offset = map.as_ptr().align_offset(slack);
        #[cfg(target_os = "linux")]
        if bytes >= HUGE_PAGE {
            // Without huge pages the table is only slower.
            let _ = map.advise_range(memmap2::Advice::HugePage, offset, bytes);
        }
        Ok(Self { map, offset, len })
    }

    #[inline]
    pub(super) fn as_slice(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is ours, aligned, zeroed at first and `len` words long past `offset`.
        // It is only ever reached through atomics.
        unsafe {
            std::slice::from_raw_parts(self.map.as_mut_ptr().add(self.offset).cast(), self.len)
        }
    }

    /// Returns to the system the whole pages within `part`, which nobody will read again.
    pub(super) fn discard(&self, part: &[AtomicU64]) {
        /// A multiple of every system's page size.
        const PAGE: usize = 64 << 10;
        let (base, range) = (self.map.as_ptr().addr(), part.as_ptr_range());
        let (start, end) = (
            range.start.addr().next_multiple_of(PAGE),
            range.end.addr() / PAGE * PAGE,
        );
        #[cfg(unix)]
        if start < end && self.as_slice().as_ptr_range().contains(&range.start) {
            // SAFETY: the pages lie within `part`. They would read as zeros, which atomics allow.
            let _ = unsafe {
                self.map.unchecked_advise_range(
                    memmap2::UncheckedAdvice::DontNeed,
                    start - base,
                    end - start,
                )
            };
        }
    }
}

/// Asks the processor to start loading `words[at]`.
#[inline(always)]
pub(super) fn prefetch<T>(words: &[T], at: usize) {
    let address = words.as_ptr().wrapping_add(at);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, whatever the address, and every x86-64 has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults, whatever the address.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}
