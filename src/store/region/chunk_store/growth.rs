//! Keeps the file small, though a replaced chunk holds its sectors until the next sync.
//!
//! A file that can be shortened grows meanwhile, and gives the room back at that sync. Any other stream
//! syncs early rather than grow.

use std::io::{Read, Seek, Write};

use super::ChunkStore;
use super::space::Run;
use crate::error::Result;
use crate::store::region::SECTOR;
use crate::store::region::layout::sectors_at;

/// The share of a file that may be wasted.
const SLACK_SHARE: usize = 32;

/// So many sectors are not worth more waits for a disk, until the store is dropped.
pub(super) const CHEAP_SLACK: usize = 16;

/// Chunks that fit no gap in one round fit those that the round has freed.
const MOST_ROUNDS: usize = 3;

impl<S: Read + Write + Seek> ChunkStore<S> {
    fn slack(&self, least: usize) -> usize {
        (self.medium.sectors() / SLACK_SHARE).max(least)
    }

    /// The first of `count` free sectors.
    pub(super) fn find_room(&mut self, count: usize) -> Result<usize> {
        let most_stale = match self.most_stale {
            Some(sectors) => sectors,
            None if self.medium.shorten.is_some() => usize::MAX,
            None => self.slack(if self.medium.make_durable.is_some() { CHEAP_SLACK } else { 0 }),
        };
        let (file_end, space) = (self.medium.sectors(), self.space()?);
        let first = space.find(count, file_end);
        if first + count <= file_end || space.stale() == 0 || space.stale() + count <= most_stale {
            return Ok(first);
        }
        self.commit()?;
        Ok(self.space()?.find(count, file_end))
    }

    /// Commits, and cuts off what the file has grown by in vain, if that is more than its slack.
    pub(super) fn settle(&mut self, least_slack: usize) -> Result<()> {
        self.commit()?;
        let Some(shorten) = self.medium.shorten.filter(|_| self.space.is_some()) else { return Ok(()) };
        for _ in 0..MOST_ROUNDS {
            let (file_end, opened_end) = (self.medium.sectors(), self.opened_end);
            let waste = self.space()?.free_before(file_end).min(file_end - opened_end);
            if waste <= self.slack(least_slack) {
                break;
            }
            for (cell, run) in self.space()?.written_past(file_end - waste) {
                self.move_forward(cell, run, file_end - waste).inspect_err(|_| self.has_failed = true)?;
            }
            self.commit()?;
            let end = self.space()?.used_end(file_end).max(opened_end);
            if end < file_end {
                let len = end as u64 * SECTOR as u64;
                // The chunks are saved, and a longer file is as good.
                let Ok(()) = shorten(&mut self.medium.stream, len) else { break };
                self.medium.len = len;
            }
        }
        Ok(())
    }

    /// Copies a chunk to an earlier gap, if one fits. That is a change like any other, and as safe.
    fn move_forward(&mut self, cell: usize, run: Run, wanted_end: usize) -> Result<()> {
        let first = self.space()?.find(run.len(), wanted_end);
        if first < run.start {
            let mut sectors = vec![0; run.len() * SECTOR];
            self.medium.read(run.start as u64 * SECTOR as u64, &mut sectors)?;
            self.medium.write(first as u64 * SECTOR as u64, &sectors)?;
            self.place(cell, Some(sectors_at(first, sectors.len() as u64)?))?;
        }
        Ok(())
    }
}
