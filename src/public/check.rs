//! Questions about a net that choose their own engines.

pub use crate::portfolio::Checker;
pub use crate::workflow::{Condition, Replay, Replayer, Soundness, SoundnessReport};
