//! How the explorer stores markings.

mod conformance;
mod layout;
mod sizing;
#[cfg(feature = "cluster")]
mod stored;

pub use conformance::check_encoding;
pub(super) use layout::{Field, Layout, WORD_BITS};
pub(super) use sizing::Sizing;
#[cfg(feature = "cluster")]
pub(super) use stored::StoredLayout;

use crate::base::{Budget, Meter};
use crate::net::Net;
use crate::{PlaceId, Result};

/// A way to write each marking of one net in a fixed number of bytes.
///
/// Decoding a marking's code must give that marking back, and one marking must always get the same
/// code. The explorer decodes every code that it stores, so an encoding that loses information
/// gives an error, not a wrong count. [`check_encoding`] tests the rest.
pub trait Encoding: Send + Sync {
    /// The number of bytes in a code.
    fn size(&self) -> usize;

    /// Writes `marking` to `code`, which starts as zeros, or names a place whose tokens do not fit.
    fn encode(&self, marking: &[u64], code: &mut [u8]) -> Result<(), PlaceId>;

    /// Writes the tokens of every place to `marking`.
    fn decode(&self, code: &[u8], marking: &mut [u64]);
}

/// The encodings that are built in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scheme {
    /// [`Self::Packed`] for short markings and [`Self::Tree`] for long ones.
    #[default]
    Auto,
    /// One bit for each place. A second token is an error.
    Bit,
    /// One byte for each place. More than 255 tokens is an error.
    Byte,
    /// A C `int` for each place. More than 2³¹ − 1 tokens is an error.
    Word,
    /// Fields sized from place invariants, without the places that those imply. A field whose
    /// size was a guess is widened when it overflows.
    Packed,
    /// Packed markings that are cut into pieces, each of which is stored once.
    Tree,
}

impl Scheme {
    /// The scheme's fields for `net`, as an [`Encoding`] to build on or compare with.
    ///
    /// Widening, dropping implied places and sharing pieces are the explorer's doing, so this
    /// encoding does none of them.
    pub fn encoding(self, net: &Net, budget: &Budget) -> Result<impl Encoding + use<>> {
        let meter = Meter::new(budget);
        Ok(Sizing::new(net, self, &meter)?.layout(&meter)?)
    }

    /// The width of every field, if the scheme fixes one.
    pub(super) fn fixed_bits(self) -> Option<u32> {
        match self {
            Self::Bit => Some(1),
            Self::Byte => Some(8),
            Self::Word => Some(31),
            Self::Auto | Self::Packed | Self::Tree => None,
        }
    }
}
