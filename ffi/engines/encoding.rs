//! Marking encodings that are written in C.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;

use crate::PlaceId;
use crate::explore::{Encoding, check_encoding};
use crate::ffi::base::boundary::{UserData, guard, read_table, required};
use crate::ffi::base::budget::placet_budget;
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::net::placet_net;

/// A way to write each marking of one net in a fixed number of bytes. Decoding a marking's code
/// must give that marking back, and one marking must always get the same code.
#[repr(C)]
pub struct placet_encoding_callbacks {
    /// `sizeof(placet_encoding_callbacks)`.
    pub size: usize,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Called when the encoding and every explorer that uses it are freed. May be NULL.
    pub destroy: Option<extern "C" fn(user: *mut c_void)>,
    /// The number of bytes in a code.
    pub code_size: usize,
    /// Writes `marking` to `code`, which starts as zeros, and returns `PLACET_OK`. Or stores in
    /// `place` a place whose tokens do not fit, and returns `PLACET_ERROR_OVERFLOW`.
    pub encode: Option<
        extern "C" fn(
            user: *mut c_void,
            marking: *const u64,
            places: usize,
            code: *mut u8,
            place: *mut usize,
        ) -> i32,
    >,
    /// Writes the tokens of every place to `marking`, and returns `PLACET_OK`.
    pub decode: Option<
        extern "C" fn(user: *mut c_void, code: *const u8, marking: *mut u64, places: usize) -> i32,
    >,
    /// Not 0 if several threads may call these at once.
    pub thread_safe: usize,
}

struct Foreign {
    user: UserData,
    code_size: usize,
    encode: extern "C" fn(*mut c_void, *const u64, usize, *mut u8, *mut usize) -> i32,
    decode: extern "C" fn(*mut c_void, *const u8, *mut u64, usize) -> i32,
    thread_safe: bool,
}

impl Encoding for Foreign {
    fn size(&self) -> usize {
        self.code_size
    }

    fn encode(&self, marking: &[u64], code: &mut [u8]) -> Result<(), PlaceId> {
        let mut place = usize::MAX;
        match (self.encode)(
            self.user.pointer(),
            marking.as_ptr(),
            marking.len(),
            code.as_mut_ptr(),
            &raw mut place,
        ) {
            0 => Ok(()),
            status if status == placet_status::PLACET_ERROR_OVERFLOW as i32 => {
                Err(PlaceId::new(place))
            }
            _ => Err(PlaceId::new(usize::MAX)),
        }
    }

    fn decode(&self, code: &[u8], marking: &mut [u64]) {
        if (self.decode)(
            self.user.pointer(),
            code.as_ptr(),
            marking.as_mut_ptr(),
            marking.len(),
        ) != 0
        {
            // No marking looks like this, so the explorer reports a broken encoding.
            marking.fill(u64::MAX);
        }
    }
}

/// A marking encoding of the caller's own.
pub struct placet_encoding(Arc<Foreign>);

impl placet_encoding {
    pub(crate) fn shared(&self) -> Arc<dyn Encoding> {
        self.0.clone()
    }

    pub(crate) fn is_thread_safe(&self) -> bool {
        self.0.thread_safe
    }
}

/// An encoding that calls `callbacks`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_encoding_new(
    callbacks: *const placet_encoding_callbacks,
    out: Option<&mut MaybeUninit<Box<placet_encoding>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller's table is valid, and its members are integers and nullable pointers.
        let table = unsafe { read_table(callbacks) }?;
        let user = UserData::new(table.user, table.destroy);
        let (encode, decode) = (required(table.encode)?, required(table.decode)?);
        let foreign = Foreign {
            user,
            code_size: table.code_size,
            encode,
            decode,
            thread_safe: table.thread_safe != 0,
        };
        required(out)?.write(Box::new(placet_encoding(Arc::new(foreign))));
        Ok(())
    })
}

/// Tests the encoding on the first 100,000 reachable markings of `net`. If it breaks its contract,
/// the status is `PLACET_ERROR_CALLBACK` and the error has the trace to the marking.
#[unsafe(no_mangle)]
pub extern "C" fn placet_encoding_check(
    encoding: Option<&placet_encoding>,
    net: Option<&placet_net>,
    budget: Option<&placet_budget>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        check_encoding(
            &*required(encoding)?.0,
            &required(net)?.0,
            &placet_budget::or_unlimited(budget),
        )
    })
}

/// Frees the encoding.
#[unsafe(no_mangle)]
pub extern "C" fn placet_encoding_free(encoding: Option<Box<placet_encoding>>) {
    drop(encoding);
}
