//! Nets, graphs and runs for people to look at: as text, DOT and SVG.
//!
//! ```
//! use placet::{net::NetBuilder, render::Picture, run::Budget};
//!
//! let mut builder = NetBuilder::new();
//! let (idle, start) = (builder.place("idle", 2), builder.transition("start"));
//! builder.input(idle, start, 1);
//! let svg = Picture::net(&builder.build()?).svg(&Budget::new())?;
//! assert!(svg.contains(">idle<"));
//! # Ok::<(), placet::Error>(())
//! ```

mod animation;
mod coloured;
mod decisions;
mod dot;
mod drawing;
mod graph;
mod layout;
mod merged;
mod net;
mod paint;
mod part;
mod petri_graph;
mod picture;
mod placing;
mod plot;
mod prefix;
mod printer;
mod svg;
mod text;
mod witness;

pub use animation::Animation;
pub use picture::{Direction, Picture};
pub use placing::lay_out;
pub use plot::Plot;
pub use printer::Printer;
