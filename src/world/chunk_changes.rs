//! What pruning and restoring share: whole chunks change, region by region.

use super::pool::{self, OPEN_FILE, Outbox};
use super::saving::{Prepared, Saver};
use super::{Event, Location, Walk};
use crate::error::{Error, Result};
use crate::region::RegionWriter;

/// A chunk that a job deletes or restores, or in a preview would.
#[derive(Clone, Debug)]
pub struct ChunkChange {
    /// The chunk; only the file, for a region whose header is lost.
    pub location: Location,
    /// `remove`, `restore`, or `move` for a sound chunk that gets sectors of its own.
    pub action: &'static str,
    /// Why.
    pub reason: String,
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

impl Walk {
    /// Proposes and stages each job's changes on the workers, and commits them in order. `propose`
    /// may add failures that cost only a part of its job.
    pub(super) fn change_chunks<J>(
        &self,
        saver: &Saver<'_>,
        jobs: impl Iterator<Item = J> + Send,
        propose: impl Fn(J, &mut Vec<Error>) -> Result<Option<Proposal>> + Sync,
        consume: &mut (impl FnMut(Event<ChunkChange>) -> Result<()> + Send),
    ) -> Result<()> {
        let stage = |Proposal { regions, changes, chunks, bytes }| {
            saver.count_matches(chunks);
            let mut prepared = saver.stage_regions(regions, true, chunks)?;
            prepared.bytes = bytes;
            Ok((prepared, if saver.is_preview() { changes } else { Vec::new() }))
        };
        let work = |job, outbox: &mut Outbox<'_, Staging>| {
            let mut failures = Vec::new();
            let staged = propose(job, &mut failures).transpose().map(|proposal| proposal.and_then(stage));
            // Sending fails only when the run has stopped, which the pool knows.
            let _ = failures.into_iter().map(Err).chain(staged).try_for_each(|staging: Staging| {
                let weigh =
                    |(files, changes): &(Prepared, Vec<_>)| files.open_files() * OPEN_FILE + changes.len() * 128;
                let weight = staging.as_ref().map_or(256, weigh);
                outbox.push(staging, weight)
            });
        };
        let mut commit = |staging: Staging| {
            let mut events = Vec::new();
            match staging.and_then(|(prepared, changes)| saver.commit(prepared, &mut events).map(|()| changes)) {
                Ok(changes) => events.extend(changes.into_iter().map(Event::Item)),
                Err(error) => events.push(Event::Failed(error)),
            }
            events.into_iter().try_for_each(&mut *consume)
        };
        pool::run(self.thread_count(), jobs, || &work, &mut commit)
    }
}
