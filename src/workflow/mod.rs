//! Workflow nets: soundness, and replaying a sequence of labels.

mod replay;
mod soundness;

pub use replay::{Replay, Replayer};
pub use soundness::{Condition, Soundness, SoundnessReport};
