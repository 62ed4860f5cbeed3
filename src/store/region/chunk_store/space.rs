//! Which sectors may take new data.

use std::ops::Range;

use crate::store::region::{CELLS, DATA_SECTORS};

/// Sectors in a row. It is empty for a cell without a chunk.
pub(super) type Run = Range<usize>;

/// A sector is free if neither the header on disk nor the one in memory gives it to any chunk. In a damaged
/// region runs may overlap, or lie past the end of the file.
pub(super) struct Space {
    on_disk: Vec<Run>,
    current: Vec<Run>,
    /// In order, and not touching. The last has no end.
    free: Vec<Run>,
    /// How many sectors only the header on disk still holds.
    stale: usize,
}

impl Space {
    pub fn new(runs: Vec<Run>) -> Self {
        let mut space = Self { on_disk: Vec::new(), current: runs, free: Vec::new(), stale: 0 };
        space.header_was_synced();
        space
    }

    pub fn header_was_synced(&mut self) {
        self.on_disk.clone_from(&self.current);
        let mut used: Vec<_> = self.current.iter().filter(|run| !run.is_empty()).collect();
        used.sort_unstable_by_key(|run| run.start);
        let mut end = DATA_SECTORS.start;
        self.free.clear();
        for run in used {
            self.free.extend((end < run.start).then_some(end..run.start));
            end = end.max(run.end);
        }
        self.free.push(end..usize::MAX);
        self.stale = 0;
    }

    pub fn stale(&self) -> usize {
        self.stale
    }

    pub fn has_changed(&self) -> bool {
        self.on_disk != self.current
    }

    /// Whether some chunk is in both headers, so that no mixture of the two is blank.
    pub fn keeps_a_chunk(&self) -> bool {
        (0..CELLS).any(|cell| !self.on_disk[cell].is_empty() && !self.current[cell].is_empty())
    }

    /// The start of the tightest gap that a file of `file_end` sectors has, or else of the first that fits.
    pub fn find(&self, count: usize, file_end: usize) -> usize {
        let mut fitting = self.free.iter().filter(|gap| gap.len() >= count);
        let tightest = fitting.clone().filter(|gap| gap.start + count <= file_end).min_by_key(|gap| gap.len());
        tightest.or_else(|| fitting.next()).map_or(usize::MAX, |gap| gap.start)
    }

    /// `run` is empty, or starts where [`find`](Self::find) said.
    pub fn assign(&mut self, cell: usize, run: Run) {
        if !run.is_empty() {
            let at = self.free.partition_point(|gap| gap.start < run.start);
            self.free[at].start = run.end;
            if self.free[at].is_empty() {
                self.free.remove(at);
            }
        }
        match std::mem::replace(&mut self.current[cell], run) {
            old if old.is_empty() => {}
            old if old == self.on_disk[cell] => self.stale += old.len(),
            // No header on disk has ever pointed here.
            old => self.release(old),
        }
    }

    fn release(&mut self, mut run: Run) {
        let at = self.free.partition_point(|gap| gap.start < run.start);
        if self.free[at].start == run.end {
            run.end = self.free.remove(at).end;
        }
        match self.free[..at].last_mut().filter(|before| before.end == run.start) {
            Some(before) => before.end = run.end,
            None => self.free.insert(at, run),
        }
    }
}
