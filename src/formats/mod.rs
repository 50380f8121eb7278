//! Reading and writing nets and properties.
//!
//! Sketch, for `formats` to complete: `Reader::new().format(f).define("n", 9).ignore(aspect)` with
//! `.read_file(path, &budget)` and `.read_bytes(bytes, &budget)`, a `Format` enum, and a `Writer`.

mod file;
mod pnut;
mod reader;

pub use file::write_file;
pub use reader::Reader;
