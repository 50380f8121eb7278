//! Reading and writing nets and properties.

mod file;
mod format;
mod pnml;
mod pnut;
mod properties;
mod reader;
mod source;
pub(crate) mod xml;

pub use file::write_file;
pub use format::Format;
pub use properties::PropertyReader;
pub use reader::Reader;
pub(crate) use source::Source;
