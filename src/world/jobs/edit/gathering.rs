//! The changed records of the stores that an edit is at, and the files that wait for their commit.
//!
//! Several workers edit one store. Whichever of them finishes last takes the changes and stages the
//! file, so none waits for another. The last batch's messages are delivered after all the batches are
//! done, and so find the outcome here.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};

use crate::error::Result;
use crate::limits::Limits;
use crate::store::NewRecord;
use crate::world::engine::Rank;
use crate::world::pool::lock;
use crate::world::transaction::Prepared;

/// What the changes to several stores may take together. One alone may reach the size limit.
const SHARED_BYTES: usize = 96 << 20;

/// Sources go by their numbers.
pub(super) struct Gathering {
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
    records: Vec<NewRecord>,
    roots: usize,
    /// Still counted while the store is staged.
    bytes: usize,
    is_too_large: bool,
    batches_done: usize,
}

impl Gathering {
    pub fn new(limits: Limits) -> Self {
        Self { limits, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Whether the other stores leave room for this one's changes to grow.
    pub fn has_room(&self, source: usize) -> bool {
        let state = self.state();
        let all: usize = state.under_way.values().map(|store| store.bytes).sum();
        all <= SHARED_BYTES || state.under_way.get(&source).is_some_and(|own| own.bytes == all)
    }

    /// Adds a record in which this many `roots` change.
    pub fn add(&self, source: usize, record: NewRecord, roots: usize) {
        let mut state = self.state();
        let store = state.under_way.entry(source).or_default();
        store.bytes += record.size();
        store.roots += roots;
        store.is_too_large |= !store.records.is_empty() && store.bytes > self.limits.memory_unit();
        if store.is_too_large { store.records.clear() } else { store.records.push(record) }
    }

    /// After a store's last batch to finish, calls `stage` with its records and the number of changed
    /// roots. Returns false if it is certain that there is nothing to commit.
    pub fn finish_batch(
        &self,
        rank: Rank,
        stage: impl FnOnce(Result<(Vec<NewRecord>, usize)>) -> Result<Option<Prepared>>,
    ) -> bool {
        let mut state = self.state();
        let store = state.under_way.entry(rank.source).or_default();
        store.batches_done += 1;
        if store.batches_done < rank.batches {
            return true;
        }
        let changes = match store.is_too_large {
            true => {
                Err(self.limits.too_large().reworded(|why| format!("in the changed chunks or records together, {why}")))
            }
            false => Ok((std::mem::take(&mut store.records), store.roots)),
        };
        drop(state);
        let staged = stage(changes).transpose();
        let mut state = self.state();
        state.under_way.remove(&rank.source);
        staged.map(|staged| state.staged.insert(rank.source, staged)).is_some()
    }

    pub fn take(&self, source: usize) -> Option<Result<Prepared>> {
        self.state().staged.remove(&source)
    }
}

#[test]
fn only_a_store_that_is_alone_may_outgrow_the_shared_bytes() {
    let gathering = Gathering::new(Limits::default());
    gathering.state().under_way.entry(0).or_default().bytes = SHARED_BYTES + 1;
    assert_eq!([0, 1].map(|source| gathering.has_room(source)), [true, false]);
    let rank = Rank { source: 0, batches: 2, is_last: false };
    gathering.finish_batch(rank, |_| panic!("a batch is missing"));
    gathering.finish_batch(rank, |changes| {
        assert!(!gathering.has_room(1));
        changes.map(|_| Some(Prepared::default()))
    });
    assert!(gathering.has_room(1) && gathering.take(0).is_some_and(|staged| staged.is_ok()));
}
