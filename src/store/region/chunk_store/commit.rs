//! The order of writes and syncs that leaves each chunk old or new.
//!
//! Between two syncs a disk may keep any of the writes, and any 512-byte blocks of each. So:
//!
//! 1. Data goes only to sectors that no header, on disk or in memory, gives to a chunk.
//! 2. The header is written only once that data is synced. An entry lies within one block, and so points to
//!    the whole old chunk or the whole new one.
//! 3. Old sectors and `.mcc` files are given up only once that header is synced.

use std::io::{Read, Seek, Write};

use zerocopy::IntoBytes;

use super::ChunkStore;
use super::space::{Run, Space};
use crate::error::{Error, ErrorKind, Result};
use crate::save::remove_file;
use crate::store::region::prefix::{PREFIX, bytes_needed};
use crate::store::region::wiped::MEANT_TO_BE_BLANK;
use crate::store::region::writer::is_copy_beside_its_region;
use crate::store::region::{CELLS, DATA_SECTORS, Header, Region, SECTOR, Sectors};

const LAST_TIMESTAMP: u64 = size_of::<Header>() as u64 - 4;

impl<S: Read + Write + Seek> ChunkStore<S> {
    /// The map of the sectors, which the first change makes. Only reading touches nothing.
    pub(super) fn space(&mut self) -> Result<&mut Space> {
        if self.has_failed {
            return Err(Error::new(ErrorKind::Io, "a sync has failed, so the region must be opened again"));
        }
        let space = self.space.take().map_or_else(|| self.survey(), Ok)?;
        Ok(self.space.insert(space))
    }

    fn survey(&mut self) -> Result<Space> {
        let runs = (0..CELLS).map(|cell| self.survey_chunk(cell)).collect::<Result<_>>()?;
        if self.table.has_unexplained_blank_table() {
            // In an empty file this also makes the header, in one step.
            self.medium.write(LAST_TIMESTAMP, &MEANT_TO_BE_BLANK.to_be_bytes())?;
        }
        // A killed process may have left the header that was read in the system's cache alone.
        self.or_fail_for_good(|store| Ok(store.medium.sync()?))?;
        Ok(Space::new(runs))
    }

    /// Every sector that a chunk's entry or its length lays claim to. That includes those past the end of
    /// the file, where a lost chunk would otherwise come to read as another.
    fn survey_chunk(&mut self, cell: usize) -> Result<Run> {
        if !self.table.has(cell) {
            return Ok(0..0);
        }
        let place = Sectors { count: self.table.sectors(cell), ..self.table.place(cell) };
        let listed = place.first..DATA_SECTORS.start.max(place.first + place.count);
        let Ok((offset, left)) = Region::extent(place, self.medium.len) else { return Ok(listed) };
        let mut start = [0; PREFIX];
        self.medium.read(offset, &mut start)?;
        let prefix = Region::parse_prefix(&start, offset, left).ok();
        // The length may be one byte short.
        let by_length = prefix.map_or(0, |prefix| (PREFIX + prefix.len + 1).div_ceil(SECTOR));
        let count = place.count.max(by_length);
        let is_cut_off = bytes_needed(&start) as u64 > left + 1 && (count * SECTOR) as u64 >= left;
        if is_cut_off {
            // Once the file grows, zeros would pass for the missing end.
            self.medium.write(offset, &(left as u32 - 4).to_be_bytes())?;
        }
        self.externals.extend(prefix.filter(|prefix| prefix.is_external).map(|stub| (cell, stub)));
        Ok(place.first..place.first + count)
    }

    /// After a failed sync the system may have dropped what was written, and still let the next one pass.
    fn or_fail_for_good(&mut self, step: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.has_failed = true;
        step(self)?;
        self.has_failed = false;
        Ok(())
    }

    pub(super) fn commit(&mut self) -> Result<()> {
        if (self.space.is_none() && !self.has_failed) || !self.space()?.has_changed() {
            self.remove_unused_externals();
            return Ok(());
        }
        let may_turn_blank = !self.space()?.keeps_a_chunk();
        self.or_fail_for_good(|store| {
            store.locks.iter().try_for_each(|(world, _)| world.confirm())?;
            if may_turn_blank { store.write_header_marked() } else { store.write_header() }
        })?;
        self.space()?.header_was_synced();
        self.remove_unused_externals();
        Ok(())
    }

    fn write_header(&mut self) -> Result<()> {
        self.medium.sync()?;
        if !self.table.has(CELLS - 1) {
            let is_blank = self.table.cells(0..CELLS).next().is_none();
            self.table.header.timestamps[CELLS - 1].set(if is_blank { MEANT_TO_BE_BLANK } else { 0 });
        }
        self.medium.write(0, self.table.header.as_bytes())?;
        Ok(self.medium.sync()?)
    }

    /// A blank table over stale sectors would look wiped, so the mark stands while the table changes.
    fn write_header_marked(&mut self) -> Result<()> {
        self.medium.write(LAST_TIMESTAMP, &MEANT_TO_BE_BLANK.to_be_bytes())?;
        self.medium.sync()?;
        self.medium.write(0, self.table.header.places.as_bytes())?;
        self.write_header()
    }

    /// The two headers must be the same.
    fn remove_unused_externals(&mut self) {
        while let Some(cell) = self.unused_externals.pop_first() {
            self.externals.remove(&cell);
            let is_own = |_: &_| !self.table.path.as_deref().is_some_and(is_copy_beside_its_region);
            // A stray file is harmless, and the chunk has been saved.
            let _ = self.table.external_path(cell).filter(is_own).map(|file| remove_file(&file));
        }
    }
}
