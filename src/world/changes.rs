//! The changed chunks of the regions that an edit is at, and the files that wait for their commit.
//!
//! Several workers edit one region. Whichever of them finishes last takes the changes and stages the
//! file, so none waits for another. A source's last message comes after all of its parts, and so
//! finds the outcome here.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::saving::Prepared;
use crate::error::Result;
use crate::limits::Limits;
use crate::region::ChunkCompression;

/// What the changes to several regions may take together. One alone may reach the size limit.
const SHARED_BYTES: usize = 96 << 20;

pub(super) type ChangedChunk = (usize, ChunkCompression, Vec<u8>);

/// Sources go by the numbers of their entries.
pub(super) struct Changes {
    limits: Limits,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    under_way: HashMap<usize, Gathered>,
    staged: HashMap<usize, Result<Prepared>>,
}

#[derive(Default)]
struct Gathered {
    chunks: Vec<ChangedChunk>,
    /// Still counted while the region is staged.
    bytes: usize,
    steps_done: usize,
}

impl Changes {
    pub fn new(limits: Limits) -> Self {
        Self { limits, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the other regions leave room for this one's changes to grow.
    pub fn has_room(&self, entry: usize) -> bool {
        let state = self.state();
        let all: usize = state.under_way.values().map(|region| region.bytes).sum();
        all <= SHARED_BYTES || state.under_way.get(&entry).is_some_and(|own| own.bytes == all)
    }

    pub fn add(&self, entry: usize, chunk: ChangedChunk) {
        let mut state = self.state();
        let region = state.under_way.entry(entry).or_default();
        region.bytes += chunk.2.len();
        region.chunks.push(chunk);
        if region.bytes > self.limits.memory_unit() {
            region.chunks.clear();
        }
    }

    /// Records that `steps` of a region's `all` are done. After the last, it calls `stage`.
    pub fn advance(
        &self,
        entry: usize,
        steps: usize,
        all: usize,
        stage: impl FnOnce(Result<Vec<ChangedChunk>>) -> Result<Prepared>,
    ) {
        let mut state = self.state();
        let region = state.under_way.entry(entry).or_default();
        region.steps_done += steps;
        if region.steps_done < all {
            return;
        }
        let chunks = if region.bytes > self.limits.memory_unit() {
            Err(self.limits.too_large().reworded(|why| format!("in the region's changed chunks together, {why}")))
        } else {
            Ok(std::mem::take(&mut region.chunks))
        };
        drop(state);
        self.leave(entry, stage(chunks));
    }

    /// Leaves the outcome of staging a source for its turn.
    pub fn leave(&self, entry: usize, staged: Result<Prepared>) {
        let mut state = self.state();
        state.under_way.remove(&entry);
        state.staged.insert(entry, staged);
    }

    pub fn take(&self, entry: usize) -> Option<Result<Prepared>> {
        self.state().staged.remove(&entry)
    }
}

#[test]
fn only_a_region_that_is_alone_may_outgrow_the_shared_bytes() {
    let changes = Changes::new(Limits::default());
    changes.add(0, (0, ChunkCompression::None, vec![0; SHARED_BYTES + 1]));
    assert_eq!([0, 1].map(|entry| changes.has_room(entry)), [true, false]);
    changes.advance(0, 1, 2, |_| panic!("a step is missing"));
    changes.advance(0, 1, 2, |chunks| {
        assert!(!changes.has_room(1));
        chunks.map(|_| Prepared::default())
    });
    assert!(changes.has_room(1) && changes.take(0).is_some_and(|staged| staged.is_ok()));
}
