//! Reading beside a running server.
//!
//! The game writes a chunk to free sectors, points the header there, and later gives the old sectors
//! to another chunk. So bytes are a chunk's own only if its entry held from before the read to after.

use std::io;
use std::ops::Range;

use zerocopy::IntoBytes;

use super::storage::Storage;
use super::{Region, Sectors};
use crate::error::{Error, ErrorKind, Reason, Result};
use crate::save::Stamp;

pub(super) const MOST_ATTEMPTS: usize = 16;

pub(super) fn restless() -> Error {
    Error::new(ErrorKind::Io, "another program changed or removed the chunk while it was read; run again")
        .because(Reason::ChangedMeanwhile)
}

impl Region {
    /// Calls `read` with a chunk's sectors and the file's length, until both have held throughout.
    pub(super) fn while_in_place<T>(&self, cell: usize, mut read: impl FnMut(Sectors, u64) -> Result<T>) -> Result<T> {
        let mut seen = (self.place(cell), self.storage.len());
        for _ in 0..MOST_ATTEMPTS {
            let outcome = read(seen.0, seen.1);
            let place = self.current_place(cell)?;
            if place == seen.0 && outcome.is_ok() {
                return outcome;
            }
            match (place, self.storage.current_len()?) {
                now if now == seen => return outcome,
                _ if place.entry() == 0 => break,
                now => seen = now,
            }
        }
        Err(restless())
    }

    fn current_place(&self, cell: usize) -> io::Result<Sectors> {
        let mut entry = self.header.places[cell];
        self.read_entries(cell, entry.as_mut_bytes())?;
        Ok(Sectors::of(entry.get()))
    }

    /// Reads the table once, and tells for each of `cells` whether its entry is as it was opened.
    pub(super) fn still_in_place(&self, cells: Range<usize>) -> io::Result<impl Fn(usize) -> bool> {
        let mut now = self.header.places;
        self.read_entries(cells.start, now[cells].as_mut_bytes())?;
        Ok(move |cell: usize| now[cell] == self.header.places[cell])
    }

    /// Leaves `entries` as they are where the table cannot change.
    fn read_entries(&self, first: usize, entries: &mut [u8]) -> io::Result<()> {
        let is_live = matches!(self.storage, Storage::File(..)) && !self.is_rebuilt;
        if is_live { self.storage.read(4 * first as u64, entries) } else { Ok(()) }
    }

    /// Whether the open file has been written to.
    pub(super) fn has_changed(&self) -> bool {
        let Storage::File(file, _) = &self.storage else { return false };
        file.metadata().is_ok_and(|now| Some(Stamp::of(&now)) != self.stamp)
    }
}
