//! Multi-valued decision diagrams, for state spaces that are far too large to list.
//!
//! ```
//! use placet::{diagram::Symbolic, net::NetBuilder, run::Budget};
//!
//! let mut builder = NetBuilder::new();
//! for switch in 0..100 {
//!     let (off, flip) = (builder.place(&format!("off{switch}"), 1), builder.transition(&format!("flip{switch}")));
//!     builder.input(off, flip, 1);
//! }
//! let counts = Symbolic::new(&builder.build()?).count(&Budget::new())?;
//! assert_eq!(counts.states.to_string(), (1u128 << 100).to_string());
//! # Ok::<(), placet::Error>(())
//! ```

pub use crate::engines::diagram::Symbolic;
