//! Which sectors may take new data.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::mem;
use std::ops::Range;

use crate::store::region::{CELLS, DATA_SECTORS};

/// Sectors in a row. It is empty for a cell without a chunk.
pub(super) type Run = Range<usize>;

struct Claim {
    run: Run,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// The region came with it.
    Found,
    /// It overlaps another or the header, so its sectors are never reused.
    Shared,
    /// This store wrote it, and so may move it.
    Written,
}

/// A sector is free if neither the header on disk nor the one in memory gives it to any chunk. In a damaged
/// region runs may overlap, or lie past the end of the file.
pub(super) struct Space {
    /// By cell, as the header in memory has them.
    claims: Vec<Claim>,
    /// What the header on disk gives to the cells that have changed since.
    replaced: BTreeMap<usize, Claim>,
    /// In order, and not touching. The last has no end.
    free: Vec<Run>,
    /// How many sectors only the header on disk still holds.
    stale: usize,
}

impl Space {
    pub fn new(runs: Vec<Run>) -> Self {
        let mut claims: Vec<_> = runs.into_iter().map(|run| Claim { run, origin: Origin::Found }).collect();
        let mut used: Vec<_> = claims.iter_mut().filter(|claim| !claim.run.is_empty()).collect();
        used.sort_unstable_by_key(|claim| claim.run.start);
        let (mut free, mut end) = (Vec::new(), DATA_SECTORS.start);
        for at in 0..used.len() {
            let run = used[at].run.clone();
            if run.start < end || used.get(at + 1).is_some_and(|next| next.run.start < run.end) {
                used[at].origin = Origin::Shared;
            }
            free.extend((end < run.start).then_some(end..run.start));
            end = end.max(run.end);
        }
        free.push(end..usize::MAX);
        Self { claims, replaced: BTreeMap::new(), free, stale: 0 }
    }

    pub fn header_was_synced(&mut self) {
        mem::take(&mut self.replaced).into_values().for_each(|claim| self.release(claim));
        self.stale = 0;
    }

    pub fn stale(&self) -> usize {
        self.stale
    }

    pub fn has_changed(&self) -> bool {
        !self.replaced.is_empty()
    }

    /// Whether some chunk is in both headers, so that no mixture of the two is blank.
    pub fn keeps_a_chunk(&self) -> bool {
        let is_new = |cell| self.replaced.get(&cell).is_some_and(|old| old.run.is_empty());
        (0..CELLS).any(|cell| !self.claims[cell].run.is_empty() && !is_new(cell))
    }

    /// The start of the tightest gap that a file of `file_end` sectors has, or else of the first that fits.
    pub fn find(&self, count: usize, file_end: usize) -> usize {
        let mut tightest: Option<&Run> = None;
        for gap in self.free.iter().filter(|gap| gap.len() >= count) {
            if gap.start + count > file_end {
                return tightest.unwrap_or(gap).start;
            }
            if gap.len() == count {
                return gap.start;
            }
            tightest = tightest.filter(|tightest| tightest.len() <= gap.len()).or(Some(gap));
        }
        tightest.map_or(usize::MAX, |gap| gap.start)
    }

    /// How many of the sectors before `end` are free.
    pub fn free_before(&self, end: usize) -> usize {
        self.free.iter().map(|gap| gap.end.min(end).saturating_sub(gap.start)).sum()
    }

    /// Where the free sectors that reach `end` start.
    pub fn used_end(&self, end: usize) -> usize {
        self.free.iter().find(|gap| gap.end >= end).map_or(end, |gap| gap.start.min(end))
    }

    /// The cells and runs of the chunks that this store wrote and that reach past `end`, the last first.
    pub fn written_past(&self, end: usize) -> Vec<(usize, Run)> {
        let claims = self.claims.iter().enumerate();
        let past = claims.filter(|(_, claim)| claim.origin == Origin::Written && claim.run.end > end);
        let mut runs: Vec<_> = past.map(|(cell, claim)| (cell, claim.run.clone())).collect();
        runs.sort_unstable_by_key(|(_, run)| Reverse(run.start));
        runs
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
        let old = mem::replace(&mut self.claims[cell], Claim { run, origin: Origin::Written });
        match self.replaced.entry(cell) {
            Entry::Vacant(first_change) => self.stale += first_change.insert(old).run.len(),
            // No header on disk has ever pointed here.
            Entry::Occupied(_) => self.release(old),
        }
    }

    fn release(&mut self, Claim { mut run, origin }: Claim) {
        if run.is_empty() || origin == Origin::Shared {
            return;
        }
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
