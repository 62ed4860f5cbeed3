//! Faults in how sectors are given out. They leave a chunk readable until the game next writes.

use super::chunk::{Prefix, Stored};
use super::{ChunkPos, MOST_SECTORS, Region, SLOTS, Sectors};

impl Stored {
    /// How many sectors the chunk has, if that is too few.
    pub(crate) fn too_few_sectors(self) -> Option<usize> {
        Some(self.place.count).filter(|&count| count < self.prefix.sectors() && count != MOST_SECTORS)
    }
}

impl Region {
    /// Another chunk with which this one shares a sector.
    pub(crate) fn sharer(&self, slot: usize) -> Option<ChunkPos> {
        self.sharers.get_or_init(|| self.find_sharers())[slot].map(|other| self.position(other.into()))
    }

    fn find_sharers(&self) -> Vec<Option<u16>> {
        let span = |slot: usize| {
            let Sectors { first, count } = self.place(slot);
            let long = (count == MOST_SECTORS).then(|| self.prefix(slot).ok()).flatten().map_or(0, Prefix::sectors);
            (first, first + count.max(long), slot)
        };
        let in_file = |first: usize| first >= 2 && ((first * super::SECTOR) as u64) < self.storage.len();
        let mut spans: Vec<_> =
            self.slots(0..SLOTS).map(span).filter(|&(first, end, _)| in_file(first) && end > first).collect();
        spans.sort_unstable();
        let mut sharers = vec![None; SLOTS];
        let (mut furthest_end, mut furthest) = (0, 0);
        for (first, end, slot) in spans {
            if first < furthest_end {
                sharers[slot] = Some(furthest as u16);
                sharers[furthest].get_or_insert(slot as u16);
            }
            if end > furthest_end {
                (furthest_end, furthest) = (end, slot);
            }
        }
        sharers
    }
}
