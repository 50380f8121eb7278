//! A layout as a checkpoint keeps it.

use serde::{Deserialize, Serialize};

use super::{Field, Layout};
use crate::PlaceId;

/// The bits of each field and its places, in order of position.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredLayout {
    key: Vec<(u32, Vec<usize>)>,
    implied: Vec<(u32, Vec<usize>)>,
}

impl Layout {
    pub(in crate::engines::explicit) fn stored(&self) -> StoredLayout {
        let key_end = (self.key_words - 1, self.last_key_mask.count_ones());
        let in_key = (self.fields).partition_point(|field| (field.word, field.shift) < key_end);
        let mut key = Vec::from_iter(self.fields.iter().map(|field| {
            let places = field.places.iter().map(|place| place.index());
            (field.bits, places.collect())
        }));
        let implied = key.split_off(in_key);
        StoredLayout { key, implied }
    }
}

impl StoredLayout {
    pub(in crate::engines::explicit) fn layout(&self, places: usize) -> Layout {
        let field = |(bits, places): &(u32, Vec<usize>)| {
            Field::new(places.iter().copied().map(PlaceId::new).collect(), *bits)
        };
        let [key, implied] =
            [&self.key, &self.implied].map(|list| list.iter().map(field).collect());
        Layout::new(places, key, implied)
    }
}
