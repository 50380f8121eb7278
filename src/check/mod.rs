//! Questions about a net that choose their own engines.

mod replay;
mod soundness;

pub use replay::{Replay, Replayer};
pub use soundness::{Condition, Soundness, SoundnessReport};
