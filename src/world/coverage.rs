//! How much a walk has gone through.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Walk;
use crate::store::RecordKey;

/// What the jobs of a walk have gone through, which tells a clean result from an empty input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// The chunks, of which terrain, entities and poi each count.
    pub chunks: u64,
    /// The files, and any other records that belong to no chunk.
    pub others: u64,
}

#[derive(Default)]
pub(super) struct Counters {
    chunks: AtomicU64,
    others: AtomicU64,
}

impl Counters {
    pub fn add(&self, keys: impl Iterator<Item = RecordKey>) {
        let (mut chunks, mut others) = (0, 0);
        keys.for_each(|key| *if key.chunk().is_some() { &mut chunks } else { &mut others } += 1);
        self.chunks.fetch_add(chunks, Relaxed);
        self.others.fetch_add(others, Relaxed);
    }
}

impl Walk {
    /// What this walk's jobs have gone through so far, readable or not.
    pub fn coverage(&self) -> Coverage {
        let Counters { chunks, others } = &*self.settings.counters;
        Coverage { chunks: chunks.load(Relaxed), others: others.load(Relaxed) }
    }
}
