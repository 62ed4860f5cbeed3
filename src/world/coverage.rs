//! How much a walk has gone through.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Walk;
use crate::store::Passed;

/// What the jobs of a walk have gone through, which tells a clean result from an empty input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// The chunks, of which terrain, entities and poi each count.
    pub chunks: u64,
    /// The other files.
    pub others: u64,
    /// The records of Bedrock worlds.
    pub records: u64,
}

#[derive(Default)]
pub(super) struct Counters {
    chunks: AtomicU64,
    others: AtomicU64,
    records: AtomicU64,
}

impl Counters {
    pub fn add(&self, Passed { chunks, files: others, records }: Passed) {
        self.records.fetch_add(records, Relaxed);
        self.chunks.fetch_add(chunks, Relaxed);
        self.others.fetch_add(others, Relaxed);
    }
}

impl Walk {
    /// What this walk's jobs have gone through so far, readable or not.
    pub fn coverage(&self) -> Coverage {
        let Counters { chunks, others, records } = &*self.settings.counters;
        Coverage { chunks: chunks.load(Relaxed), others: others.load(Relaxed), records: records.load(Relaxed) }
    }
}
