//! Questions about a net that choose their own engines.

mod front;
mod replay;
mod soundness;

pub use front::Checker;
pub use replay::{Replay, Replayer};
pub use soundness::{Condition, Soundness, SoundnessReport};
