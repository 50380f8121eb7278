//! The ready transitions, kept so that one is drawn in constant time.

use crate::timed::model::{Model, Rank, bits};
use crate::timed::packed::next_bit;

/// Transitions of one conflict set whose weights are within a factor of two.
#[derive(Clone, Default)]
struct Bucket {
    members: Vec<Rank>,
    total: u64,
    heaviest: u64,
}

#[derive(Clone, Default)]
struct ConflictSet {
    /// Its buckets begin here, the heaviest first and that of frequency 0 last.
    first_bucket: usize,
    ready: usize,
    total: u64,
}

#[derive(Clone, Copy, Default)]
struct Seat {
    set: usize,
    bucket: usize,
    weight: u64,
    position: Option<u32>,
}

#[derive(Clone)]
pub(super) struct Ready {
    seats: Vec<Seat>,
    buckets: Vec<Bucket>,
    sets: Vec<ConflictSet>,
    /// A bit for each set that has a ready member, and a bit for each word of those that is not 0.
    /// Every event searches these, which bitvec does several times as slowly.
    busy: [Vec<u64>; 2],
}

impl Ready {
    pub(super) fn new(model: &Model) -> Self {
        let (mut seats, mut buckets, mut sets) = (Vec::new(), Vec::<Bucket>::new(), Vec::new());
        for rules in model
            .rules
            .chunk_by(|left, right| left.set_end == right.set_end)
        {
            let sizes = rules
                .iter()
                .fold(0u128, |sizes, rule| sizes | 1 << bits(rule.weight));
            let first_bucket = buckets.len();
            buckets.resize(
                first_bucket + sizes.count_ones() as usize,
                Bucket::default(),
            );
            for rule in rules {
                let bucket = first_bucket + (sizes >> bits(rule.weight)).count_ones() as usize - 1;
                buckets[bucket].heaviest = buckets[bucket].heaviest.max(rule.weight);
                seats.push(Seat {
                    set: sets.len(),
                    bucket,
                    weight: rule.weight,
                    position: None,
                });
            }
            sets.push(ConflictSet {
                first_bucket,
                ..ConflictSet::default()
            });
        }
        let busy = [64, 64 * 64].map(|span| vec![0; sets.len().div_ceil(span)]);
        Self {
            seats,
            buckets,
            sets,
            busy,
        }
    }

    #[inline]
    pub(super) fn contains(&self, rank: Rank) -> bool {
        self.seats[rank].position.is_some()
    }

    #[inline]
    pub(super) fn insert(&mut self, rank: Rank) {
        let seat = &mut self.seats[rank];
        let (bucket, set) = (&mut self.buckets[seat.bucket], &mut self.sets[seat.set]);
        seat.position = Some(bucket.members.len() as u32);
        bucket.members.push(rank);
        bucket.total += seat.weight;
        set.total += seat.weight;
        set.ready += 1;
        self.busy[0][seat.set / 64] |= 1 << (seat.set % 64);
        self.busy[1][seat.set / 4096] |= 1 << (seat.set / 64 % 64);
    }

    #[inline]
    pub(super) fn remove(&mut self, rank: Rank) {
        let seat = self.seats[rank];
        let Some(position) = seat.position else {
            return;
        };
        let (bucket, set) = (&mut self.buckets[seat.bucket], &mut self.sets[seat.set]);
        self.seats[bucket.members[bucket.members.len() - 1]].position = Some(position);
        self.seats[rank].position = None;
        bucket.members.swap_remove(position as usize);
        bucket.total -= seat.weight;
        set.total -= seat.weight;
        set.ready -= 1;
        let word = &mut self.busy[0][seat.set / 64];
        *word &= !(u64::from(set.ready == 0) << (seat.set % 64));
        let is_idle = *word == 0;
        self.busy[1][seat.set / 4096] &= !(u64::from(is_idle) << (seat.set / 64 % 64));
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        next_bit(&self.busy[1], 0).is_none()
    }

    #[inline]
    fn first_set(&self) -> Option<usize> {
        next_bit(&self.busy[0], 64 * next_bit(&self.busy[1], 0)?)
    }

    /// The ready members of the first set that has any.
    pub(super) fn foremost(&self) -> impl Iterator<Item = Rank> {
        let set = self.first_set().map(|set| &self.sets[set]);
        let (first, count) = set.map_or((0, 0), |set| (set.first_bucket, set.ready));
        let members = self.buckets[first..]
            .iter()
            .flat_map(|bucket| &bucket.members);
        members.copied().take(count)
    }

    /// A ready member of the first set that has one, drawn by weight.
    #[inline]
    pub(super) fn draw(&self, random: &mut fastrand::Rng) -> Option<Rank> {
        let set = &self.sets[self.first_set()?];
        let mut buckets = self.buckets[set.first_bucket..]
            .iter()
            .filter(|bucket| !bucket.members.is_empty());
        let mut bucket = buckets.next()?;
        if set.ready == 1 {
            return Some(bucket.members[0]);
        }
        if bucket.total < set.total {
            let mut ticket = random.u64(..set.total);
            while ticket >= bucket.total {
                ticket -= bucket.total;
                bucket = buckets.next()?;
            }
        }
        // Each try succeeds more often than not.
        loop {
            let rank = bucket.members[random.u64(..bucket.members.len() as u64) as usize];
            let weight = self.seats[rank].weight;
            if weight == bucket.heaviest || random.u64(..bucket.heaviest) < weight {
                return Some(rank);
            }
        }
    }
}
