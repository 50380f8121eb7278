//! The set of markings seen so far, under any encoding.

use std::sync::Arc;

use super::table::Table;
use super::tree::{Additions, Nodes, Tree};
use crate::base::{Meter, Stop};
use crate::engines::explicit::Encoding;
use crate::engines::explicit::encoding::Layout;
use crate::{Error, ErrorKind, PlaceId};

/// The bytes of a code that go in one word of a key.
const CODE_BYTES: usize = 7;

/// How a packed marking becomes a key.
#[derive(Clone)]
pub(in crate::engines::explicit) enum Keying {
    Prefix,
    Tree,
    Custom(Arc<dyn Encoding>),
}

pub(super) struct Store {
    pub(super) table: Table,
    tree: Option<Tree>,
    custom: Option<Arc<dyn Encoding>>,
    /// The most words that a transition changes.
    changed: usize,
}

/// Room in each table of a store.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Room {
    pub(super) keys: usize,
    nodes: Additions,
}

impl Room {
    pub(super) fn for_keys(keys: usize) -> Self {
        Self {
            keys,
            ..Self::default()
        }
    }

    pub(super) fn times(self, factor: usize) -> Self {
        Self {
            keys: self.keys * factor,
            nodes: self.nodes.map(|nodes| nodes * factor),
        }
    }
}

/// Why a marking has no key.
pub(super) enum Refusal {
    Overflow(PlaceId),
    Broken(Error),
}

/// One thread's buffers for making keys.
#[derive(Default)]
pub(super) struct Scratch {
    nodes: Nodes,
    prefix: Vec<u64>,
    marking: Vec<u64>,
    decoded: Vec<u64>,
    code: Vec<u8>,
}

impl Store {
    pub(super) fn new(
        keying: &Keying,
        layout: &Layout,
        changed: usize,
        numbered: bool,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let (key_words, tree, custom) = match keying {
            Keying::Prefix => (layout.key_words, None, None),
            Keying::Tree => (1, Some(Tree::new(layout.key_words, meter)?), None),
            Keying::Custom(encoding) => (
                encoding.size().div_ceil(CODE_BYTES).max(1),
                None,
                Some(Arc::clone(encoding)),
            ),
        };
        let mut table = Table::new(key_words, numbered, meter)?;
        if matches!(keying, Keying::Prefix) {
            table = table.grouped(layout.last_key_mask.count_ones());
        }
        Ok(Self {
            table,
            tree,
            custom,
            changed,
        })
    }

    /// Whether a key is simply the first words of the packed marking.
    pub(super) fn is_direct(&self) -> bool {
        self.tree.is_none() && self.custom.is_none()
    }

    /// The most room that `keys` successors of stored states can take, with one new state besides.
    pub(super) fn room_for(&self, keys: usize) -> Room {
        Room {
            keys,
            nodes: self
                .tree
                .as_ref()
                .map_or([0; 2], |tree| tree.worst_case(keys, self.changed)),
        }
    }

    pub(super) fn reserve(&self, room: Room) -> bool {
        self.table.reserve(room.keys) && {
            let reserved = self
                .tree
                .as_ref()
                .is_none_or(|tree| tree.reserve(room.nodes));
            self.table.refund(if reserved { 0 } else { room.keys });
            reserved
        }
    }

    /// Gives back what `added` keys left of `room`.
    pub(super) fn settle(
        &self,
        room: Room,
        added: usize,
        scratch: &mut Scratch,
    ) -> Result<(), Stop> {
        self.table.refund(room.keys - added);
        if let Some(tree) = &self.tree {
            tree.refund(room.nodes, std::mem::take(&mut scratch.nodes.added));
        }
        if scratch.nodes.exhausted {
            Err(Stop::States)
        } else {
            Ok(())
        }
    }

    pub(super) fn make_room(
        &mut self,
        room: Room,
        threads: usize,
        meter: &Meter,
    ) -> Result<(), Stop> {
        self.table.make_room(room.keys, threads, meter)?;
        self.tree
            .as_mut()
            .map_or(Ok(()), |tree| tree.make_room(room.nodes, threads, meter))
    }

    pub(super) fn key(
        &self,
        net_places: usize,
        layout: &Layout,
        state: &[u64],
        key: &mut [u64],
        scratch: &mut Scratch,
        contended: bool,
    ) -> Result<(), Refusal> {
        if let Some(encoding) = &self.custom {
            scratch.marking.resize(net_places, 0);
            layout.unpack(state, &mut scratch.marking);
            return encode(&**encoding, key, scratch);
        }
        self.built_in_key(layout, state, key, scratch, contended);
        Ok(())
    }

    /// [`Self::key`] for a store without a custom encoding.
    #[inline]
    pub(super) fn built_in_key(
        &self,
        layout: &Layout,
        state: &[u64],
        key: &mut [u64],
        scratch: &mut Scratch,
        contended: bool,
    ) {
        let prefix = &mut scratch.prefix;
        prefix.clear();
        prefix.extend_from_slice(&state[..layout.key_words]);
        prefix[layout.key_words - 1] &= layout.last_key_mask;
        match &self.tree {
            Some(tree) => key[0] = tree.root(prefix, &mut scratch.nodes, contended),
            None => key.copy_from_slice(prefix),
        }
    }
}

fn encode(encoding: &dyn Encoding, key: &mut [u64], scratch: &mut Scratch) -> Result<(), Refusal> {
    let Scratch {
        marking,
        decoded,
        code,
        ..
    } = scratch;
    let broken = |why: &str| Err(Refusal::Broken(Error::new(ErrorKind::Callback, why)));
    code.clear();
    code.resize(encoding.size().min(key.len() * CODE_BYTES), 0);
    match encoding.encode(marking, code) {
        Err(place) if place.index() < marking.len() => return Err(Refusal::Overflow(place)),
        Err(_) => return broken("the encoding failed, and named no place of the net"),
        Ok(()) => {}
    }
    decoded.resize(marking.len(), 0);
    encoding.decode(code, decoded);
    if decoded != marking {
        return broken("a marking's code decodes to another marking");
    }
    for (word, bytes) in key.iter_mut().zip(code.chunks(CODE_BYTES)) {
        *word = bytes
            .iter()
            .fold(0, |word, &byte| word << 8 | u64::from(byte));
    }
    Ok(())
}
