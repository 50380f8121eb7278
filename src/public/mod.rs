//! The public modules that gather items from several folders. They hold no code.

pub mod backward;
pub mod check;
pub mod diagram;
pub mod explore;
pub mod run;
pub mod unfold;
