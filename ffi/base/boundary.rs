//! Pointers, strings and panics at the boundary.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::ffi::base::error::{placet_error, placet_status};
use crate::{Error, ErrorKind, Result};

/// Lent UTF-8 text, which need not end in NUL. Print it with `printf("%.*s", (int)s.len, s.ptr)`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct placet_str {
    /// The first byte. It may be NULL if `len` is 0.
    pub ptr: *const c_char,
    /// The number of bytes.
    pub len: usize,
}

impl placet_str {
    pub(crate) fn new(text: &str) -> Self {
        Self {
            ptr: if text.is_empty() {
                c"".as_ptr()
            } else {
                text.as_ptr().cast()
            },
            len: text.len(),
        }
    }

    pub(crate) fn or_empty(text: Option<&str>) -> Self {
        Self::new(text.unwrap_or_default())
    }

    pub(crate) fn bytes(&self) -> Result<&[u8]> {
        // SAFETY: only C makes one from raw parts, and promises that they are valid for the call.
        unsafe { slice(self.ptr.cast(), self.len) }
    }

    pub(crate) fn text(&self) -> Result<&str> {
        std::str::from_utf8(self.bytes()?).map_err(|_| bad_argument("a string is not UTF-8"))
    }
}

/// The text of a NUL-terminated string, for passing to placet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_cstr(text: *const c_char) -> placet_str {
    let len = if text.is_null() {
        0
    } else {
        // SAFETY: the caller passes a terminated string.
        unsafe { std::ffi::CStr::from_ptr(text) }.count_bytes()
    };
    placet_str { ptr: text, len }
}

/// Text that the caller owns.
pub struct placet_text(pub(crate) String);

/// Lends the text.
#[unsafe(no_mangle)]
pub extern "C" fn placet_text_str(text: Option<&placet_text>) -> placet_str {
    placet_str::or_empty(text.map(|text| text.0.as_str()))
}

/// Frees the text.
#[unsafe(no_mangle)]
pub extern "C" fn placet_text_free(text: Option<Box<placet_text>>) {
    drop(text);
}

pub(crate) fn bad_argument(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

/// A pointer argument that must not be null.
pub(crate) fn required<T>(pointer: Option<T>) -> Result<T> {
    pointer.ok_or_else(|| bad_argument("a required pointer is null"))
}

/// An index argument that must be below `count`.
pub(crate) fn within(index: usize, count: usize, what: &str) -> Result<usize> {
    if index < count {
        Ok(index)
    } else {
        Err(bad_argument(format!("there is no {what} {index}")))
    }
}

/// # Safety
/// `items` is null or points to `len` items that outlive the result.
pub(crate) unsafe fn slice<'a, T>(items: *const T, len: usize) -> Result<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    // SAFETY: by this function's contract.
    required((!items.is_null()).then(|| unsafe { std::slice::from_raw_parts(items, len) }))
}

/// # Safety
/// As for [`slice`], and nothing else refers to the items.
pub(crate) unsafe fn slice_mut<'a, T>(items: *mut T, len: usize) -> Result<&'a mut [T]> {
    if len == 0 {
        return Ok(&mut []);
    }
    // SAFETY: by this function's contract.
    required((!items.is_null()).then(|| unsafe { std::slice::from_raw_parts_mut(items, len) }))
}

/// Runs the body of a call, turning its error or panic into a status.
pub(crate) fn guard(
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
    body: impl FnOnce() -> Result<()>,
) -> placet_status {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
        Err(Error::new(
            ErrorKind::Internal,
            text.unwrap_or("an internal check failed"),
        ))
    });
    let Err(failure) = outcome else {
        return placet_status::PLACET_OK;
    };
    let failure = placet_error::new(failure);
    let status = failure.status();
    if let Some(error) = error {
        error.write(Box::new(failure));
    }
    status
}

/// [`guard`] for a call with one output, which is written only on success.
pub(crate) fn produce<T>(
    out: Option<&mut MaybeUninit<T>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
    body: impl FnOnce() -> Result<T>,
) -> placet_status {
    guard(error, || {
        required(out)?.write(body()?);
        Ok(())
    })
}

/// [`produce`] for a call whose output is a new handle.
pub(crate) fn create<T>(
    out: Option<&mut MaybeUninit<Box<T>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
    body: impl FnOnce() -> Result<T>,
) -> placet_status {
    produce(out, error, || body().map(Box::new))
}

/// [`guard`] for a setter: replaces the options in `handle`, unless `edit` fails.
pub(crate) fn change<T: Clone>(
    handle: Option<&mut impl AsMut<T>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
    edit: impl FnOnce(T) -> Result<T>,
) -> placet_status {
    guard(error, || {
        let options = required(handle)?.as_mut();
        *options = edit(options.clone())?;
        Ok(())
    })
}

/// Whether there is a `value`, which goes to `out` unless that is null.
pub(crate) fn offer<T>(value: Option<T>, out: Option<&mut MaybeUninit<T>>) -> bool {
    let present = value.is_some();
    if let (Some(value), Some(out)) = (value, out) {
        out.write(value);
    }
    present
}

/// Copies a callback table whose first member is its size. Members that the caller's older header
/// lacks are zero.
///
/// # Safety
/// `table` is null or valid for the size that it states, and all zeros is a valid `T`.
pub(crate) unsafe fn read_table<T>(table: *const T) -> Result<T> {
    // SAFETY: by this function's contract; a table starts with a `size_t`.
    unsafe {
        let size = *required(table.cast::<usize>().as_ref())?;
        if size < size_of::<usize>() || !size.is_multiple_of(align_of::<usize>()) {
            return Err(bad_argument("the table's `size` is not set to its sizeof"));
        }
        let mut copy = MaybeUninit::<T>::zeroed();
        copy.as_mut_ptr()
            .cast::<u8>()
            .copy_from(table.cast(), size.min(size_of::<T>()));
        Ok(copy.assume_init())
    }
}

/// A callback table's `user` pointer, which is destroyed when this is dropped.
pub(crate) struct UserData {
    user: *mut c_void,
    destroy: Option<extern "C" fn(*mut c_void)>,
}

// SAFETY: the pointer is only handed back to the caller's functions, on the threads that the
// header allows for them.
unsafe impl Send for UserData {}
// SAFETY: as above.
unsafe impl Sync for UserData {}

impl UserData {
    pub(crate) fn new(user: *mut c_void, destroy: Option<extern "C" fn(*mut c_void)>) -> Self {
        Self { user, destroy }
    }

    pub(crate) fn pointer(&self) -> *mut c_void {
        self.user
    }
}

impl Drop for UserData {
    fn drop(&mut self) {
        if let Some(destroy) = self.destroy {
            destroy(self.user);
        }
    }
}

/// Turns the status that a callback returned into a result. It is an integer, not the enum, since
/// C may return any value.
pub(crate) fn callback_result(status: i32, name: &str) -> Result<()> {
    match status {
        0 => Ok(()),
        _ => Err(Error::new(
            ErrorKind::Callback,
            format!("the callback `{name}` returned status {status}"),
        )),
    }
}

/// Whether to go on after a callback that may ask to stop. Any other failure is kept in `failure`.
pub(crate) fn go_on(status: i32, name: &str, failure: &mut Result<()>) -> ControlFlow<()> {
    if status == placet_status::PLACET_OK as i32 {
        return ControlFlow::Continue(());
    }
    if status != placet_status::PLACET_STOPPED as i32 {
        *failure = callback_result(status, name);
    }
    ControlFlow::Break(())
}
