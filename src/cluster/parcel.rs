//! A batch of packed states on its way from one worker to another.

use std::io::Write;

use timely::Accountable;
use timely::bytes::arc::Bytes;
use timely::communication::Push;
use timely::dataflow::channels::pushers::exchange::Distributor;
use timely::dataflow::channels::{ContainerBytes, Message, Stamp};

/// What a parcel says besides its states.
#[derive(Clone, Copy)]
pub(super) struct Label {
    pub(super) from: usize,
    pub(super) to: usize,
    /// The states that the sender has, which is how all learn of the progress.
    pub(super) states: u64,
    /// Whether the sender asks all to stop expanding.
    pub(super) halts: bool,
}

const LABEL_WORDS: usize = 4;

/// The entries and then the label, as words that travel as they lie in memory.
#[derive(Default)]
pub(super) enum Parcel {
    #[default]
    Empty,
    Packed(Vec<u64>),
    /// Still in timely's buffer, where it lies on a word's boundary.
    Received(Bytes),
}

impl Parcel {
    pub(super) fn new(mut entries: Vec<u64>, label: Label) -> Self {
        entries.extend([
            label.from as u64,
            label.to as u64,
            label.states,
            label.halts.into(),
        ]);
        Self::Packed(entries)
    }

    fn words(&self) -> &[u64] {
        match self {
            Self::Empty => &[],
            Self::Packed(words) => words,
            Self::Received(bytes) => bytemuck::cast_slice(bytes),
        }
    }

    pub(super) fn open(&self) -> (&[u64], Label) {
        let (entries, label) = self.words().split_at(self.words().len() - LABEL_WORDS);
        let label = Label {
            from: label[0] as usize,
            to: label[1] as usize,
            states: label[2],
            halts: label[3] != 0,
        };
        (entries, label)
    }
}

impl Accountable for Parcel {
    fn record_count(&self) -> i64 {
        (!self.words().is_empty()).into()
    }
}

impl ContainerBytes for Parcel {
    fn from_bytes(bytes: Bytes) -> Self {
        match bytemuck::try_cast_slice::<u8, u64>(&bytes) {
            Ok(_) => Self::Received(bytes),
            Err(_) => Self::Packed(bytemuck::pod_collect_to_vec(&bytes)),
        }
    }

    fn length_in_bytes(&self) -> usize {
        size_of_val(self.words())
    }

    fn into_bytes<W: Write>(&self, writer: &mut W) {
        let written = writer.write_all(bytemuck::cast_slice(self.words()));
        written.expect("timely reserves the length in memory");
    }
}

/// Sends each parcel whole to the worker on its label.
pub(super) struct ByLabel;

impl Distributor<Parcel> for ByLabel {
    fn partition<T: Clone, P: Push<Message<T, Parcel>>>(
        &mut self,
        parcel: &mut Parcel,
        stamp: &Stamp<T>,
        pushers: &mut [P],
    ) {
        let (_, Label { to, .. }) = parcel.open();
        Message::push_at(&mut std::mem::take(parcel), stamp.clone(), &mut pushers[to]);
    }

    fn flush<T: Clone, P: Push<Message<T, Parcel>>>(&mut self, _: &Stamp<T>, _: &mut [P]) {}
}
