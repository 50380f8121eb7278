//! Questions about a net that choose their own engines.

pub use crate::engines::Engine;
pub use crate::portfolio::Checker;
pub use crate::portfolio::{ModelAnswer, ModelChecker};
pub use crate::workflow::{Condition, Replay, Replayer, Soundness, SoundnessReport};
