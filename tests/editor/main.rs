//! Drawings, and the editor's server. The page has its own tests, in `editor/tests`.

#[path = "../common/command.rs"]
mod command;

mod drawings;
#[cfg(feature = "editor")]
mod guards;
#[cfg(feature = "editor")]
mod saving;
#[cfg(feature = "editor")]
mod server;
