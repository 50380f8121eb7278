//! Reading and writing nets and properties.

mod file;
mod format;
mod greatspn;
mod lola;
mod loops;
mod names;
mod notes;
mod pep;
mod pnml;
mod pnut;
mod properties;
mod reader;
mod recognise;
mod scanner;
mod source;
mod stream;
mod terms;
mod tina;
mod writer;
pub(crate) mod xml;

pub use file::{check_writable, write_file};
pub use format::Format;
pub use names::{Renaming, Subject};
pub use properties::PropertyReader;
pub use reader::Reader;
pub(crate) use recognise::Content;
pub(crate) use source::{Source, read_to_end};
pub use stream::standard_input;
pub use writer::Writer;
