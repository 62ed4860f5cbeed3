//! What pruning and restoring share: whole chunks change, region by region.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::store::Rewrite;
use crate::store::region::{RegionWriter, WhenEmpty};
use crate::world::pool::{self, OPEN_FILE, Outbox};
use crate::world::source::Whereabouts;
use crate::world::transaction::{Prepared, Transaction};
use crate::world::{Contents, Event, Location, Walk};

/// What a [`ChunkChange`] does. It displays as its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Action {
    /// The chunk is deleted.
    Remove,
    /// The chunk is copied from the backup.
    Restore,
    /// A sound chunk gets sectors of its own.
    Move,
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Remove => "remove",
            Self::Restore => "restore",
            Self::Move => "move",
        })
    }
}

/// A chunk that a job deletes or restores, or in a preview would.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ChunkChange {
    /// The chunk; only the file, for a region whose header is lost and for a file that changes whole.
    pub location: Location,
    /// What becomes of it.
    pub action: Action,
    /// Why.
    pub reason: String,
    /// The dimension that it lies in.
    pub dimension: String,
    /// What goes with a chunk that is pruned, as far as it can be read.
    pub contents: Contents,
}

impl ChunkChange {
    pub(super) fn of_file(file: &Arc<Path>, action: Action, reason: String) -> Self {
        Self { dimension: Whereabouts::of(file).dimension, ..Self::new(Location::of_file(file), action, reason) }
    }

    /// The dimension is filled in when a preview lists it.
    pub(super) fn new(location: Location, action: Action, reason: String) -> Self {
        Self { location, action, reason, dimension: String::new(), contents: Contents::default() }
    }
}

fn with_dimensions(mut changes: Vec<ChunkChange>) -> Vec<ChunkChange> {
    for of_file in changes.chunk_by_mut(|a, b| a.location.file == b.location.file) {
        let dimension = Whereabouts::of(&of_file[0].location.file).dimension;
        of_file.iter_mut().for_each(|change| change.dimension.clone_from(&dimension));
    }
    changes
}

/// Changes to regions that belong together.
#[derive(Default)]
pub(super) struct Proposal {
    /// In the order in which they are replaced.
    pub regions: Vec<RegionWriter>,
    pub changes: Vec<ChunkChange>,
    /// How many chunks the changes stand for.
    pub chunks: usize,
    /// What the removed chunks take on disk.
    pub bytes: u64,
}

/// With the changes that a preview lists.
type Staging = Result<(Prepared, Vec<ChunkChange>)>;

/// Proposes and stages each job's changes on the workers, and commits them in order. `propose`
/// may add failures that cost only a part of its job.
pub(super) fn change_chunks<J>(
    walk: &Walk,
    transaction: &Transaction<'_>,
    jobs: impl Iterator<Item = J> + Send,
    propose: impl Fn(J, &mut Vec<Error>) -> Result<Option<Proposal>> + Sync,
    consume: &mut (impl FnMut(Event<ChunkChange>) -> Result<()> + Send),
) -> Result<()> {
    let stage = |Proposal { regions, changes, chunks, bytes }: Proposal| {
        transaction.count_matches(chunks);
        let mut prepared =
            transaction.stage(regions.into_iter().map(|region| Rewrite::Region(region, WhenEmpty::Delete)), chunks)?;
        prepared.bytes = bytes;
        Ok((prepared, if transaction.is_preview() { with_dimensions(changes) } else { Vec::new() }))
    };
    let work = |job, outbox: &mut Outbox<'_, Staging>| {
        let mut failures = Vec::new();
        let staged = propose(job, &mut failures).transpose().map(|proposal| proposal.and_then(stage));
        // Sending fails only when the run has stopped, which the pool knows.
        let _ = failures.into_iter().map(Err).chain(staged).try_for_each(|staging: Staging| {
            let weigh = |(files, changes): &(Prepared, Vec<_>)| files.open_files() * OPEN_FILE + changes.len() * 128;
            let weight = staging.as_ref().map_or(256, weigh);
            outbox.push(staging, weight)
        });
    };
    let mut commit = |staging: Staging| {
        walk.settings.stop.check()?;
        let mut events = Vec::new();
        match staging.and_then(|(prepared, changes)| transaction.commit(prepared, &mut events).map(|()| changes)) {
            Ok(changes) => events.extend(changes.into_iter().map(Event::Item)),
            Err(error) => events.push(Event::Failed(error)),
        }
        events.into_iter().try_for_each(&mut *consume)
    };
    pool::run(walk.thread_count(), jobs, || &work, &mut commit)
}
