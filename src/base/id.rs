//! Typed positions in a model.

/// Declares a public id that wraps a position counted from 0.
macro_rules! define_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            /// The id at position `index`. An index past `u32::MAX` gives an id that no model has.
            #[inline]
            pub const fn new(index: usize) -> Self {
                Self(if index > u32::MAX as usize { u32::MAX } else { index as u32 })
            }

            /// The position, counted from 0 in order of creation.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use define_id;

define_id! {
    /// A place of a net, and its position in a marking.
    PlaceId
}

define_id! {
    /// A transition of a net.
    TransitionId
}
