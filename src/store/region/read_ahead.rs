//! Reads the chunks of one job together: neighbours in one read, and the location table once.
//!
//! A batch only saves reads. Whatever it lacks, or has from sectors that a running server has since
//! given away, is read alone.

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::prefix::{PREFIX, bytes_needed};
use super::{Region, SECTOR};

/// Enough work to pay for taking it, and little enough to keep threads level on one region.
const SECTORS_PER_BATCH: usize = 32;

/// A longer read gains nothing from company.
const LARGEST_PIECE: usize = 32 * SECTOR;

/// Unfinished terrain and entities are runs of chunks that fill a small part of their one sector.
/// Copying the rest costs more than a read for each.
pub(super) const SHORT_READ: usize = 768;

/// Splits `cells` into batches, by the `sectors` of each, which are 0 where there is no chunk.
pub(crate) fn batches(mut cells: Range<usize>, sectors: impl Fn(usize) -> usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let mut taken = 0;
        let has_room = |&cell: &usize| {
            let before = taken;
            taken += sectors(cell);
            before < SECTORS_PER_BATCH
        };
        let last = cells.clone().filter(|&cell| sectors(cell) > 0).take_while(has_room).last()?;
        Some(std::mem::replace(&mut cells.start, last + 1)..last + 1)
    })
}

/// The start of one chunk's sectors.
struct Piece {
    cell: usize,
    in_file: Range<u64>,
    /// Where it is among the batch's bytes.
    at: usize,
}

impl Piece {
    fn len(&self) -> usize {
        (self.in_file.end - self.in_file.start) as usize
    }
}

/// Chunks that are about to be asked for. Nothing is read until the first one is.
#[derive(Default)]
pub(crate) struct ReadAhead {
    expected: Option<(Arc<Region>, Range<usize>)>,
    /// The most bytes that were read of each chunk.
    depth: usize,
    bytes: Vec<u8>,
    /// Whether a short read would not have held the last chunk, from which the next is guessed.
    was_long: bool,
    /// By cell.
    pieces: Vec<Piece>,
}

impl ReadAhead {
    /// Announces chunks that will be read in the order of their cells.
    pub fn expect(&mut self, region: &Arc<Region>, cells: Range<usize>) {
        (self.expected, self.depth) = (Some((Arc::clone(region), cells)), 0);
        self.pieces.clear();
    }

    /// Lets go of the region's file.
    pub fn end(&mut self) {
        self.expected = None;
    }

    /// The start of a chunk's sectors: `len` bytes, or up to the byte after the chunk, or all of them.
    pub(super) fn get(&mut self, region: &Region, cell: usize, len: usize) -> Option<&[u8]> {
        let (own, cells) = self.expected.as_ref()?;
        if !std::ptr::eq(&**own, region) || !cells.contains(&cell) {
            return None;
        }
        if self.depth < len.min(region.place(cell).count * SECTOR) {
            // Whoever wants more of one chunk is likely to want all of it next.
            self.depth = if self.depth == 0 { len } else { usize::MAX };
            let depth = self.depth;
            let is_member = |&cell: &usize| depth.min(region.place(cell).count * SECTOR) <= LARGEST_PIECE;
            let members = region.cells(cell..cells.end).filter(is_member);
            self.fill(region, members);
        }
        let piece = &self.pieces[self.pieces.binary_search_by_key(&cell, |piece| piece.cell).ok()?];
        Some(&self.bytes[piece.at..][..piece.len()])
    }

    fn fill(&mut self, region: &Region, cells: impl Iterator<Item = usize>) {
        let depth = self.depth;
        let piece = |cell| {
            let place = region.place(cell);
            let (start, left) = Region::extent(place, region.storage.len()).ok()?;
            Some(Piece { cell, in_file: start..start + left.min(depth.min(place.count * SECTOR) as u64), at: 0 })
        };
        self.pieces.clear();
        self.pieces.extend(cells.filter_map(piece));
        if self.read(region).is_err() {
            self.pieces.clear();
        }
        self.pieces.iter().for_each(|piece| region.remember_prefix(piece.cell, &self.bytes[piece.at..]));
    }

    fn read(&mut self, region: &Region) -> io::Result<()> {
        self.pieces.sort_unstable_by_key(|piece| piece.in_file.start);
        let (mut rest, mut filled) = (&mut self.pieces[..], 0);
        while let Some(first) = rest.first() {
            let (start, is_short) = (first.in_file.start, !self.was_long && first.len() <= SECTOR);
            let neighbours =
                rest.windows(2).take_while(|pair| !is_short && pair[0].in_file.end == pair[1].in_file.start);
            let run = rest.split_off_mut(..=neighbours.count()).unwrap_or_default();
            run.iter_mut().for_each(|piece| piece.at = filled + (piece.in_file.start - start) as usize);
            let Some(last) = run.last_mut() else { break };
            let whole = last.at + last.len();
            self.bytes.resize(self.bytes.len().max(whole), 0);
            let mut end = if is_short { whole.min(filled + SHORT_READ) } else { whole };
            region.storage.read(start, &mut self.bytes[filled..end])?;
            let needed = bytes_needed(&self.bytes[last.at..]);
            self.was_long = needed > SHORT_READ;
            if end < whole && needed > end - last.at {
                region.storage.read(start + (end - filled) as u64, &mut self.bytes[end..whole])?;
                end = whole;
            }
            last.in_file.end -= (whole - end) as u64;
            filled = end;
        }
        self.pieces.sort_unstable_by_key(|piece| piece.cell);
        let (Some(first), Some(last)) = (self.pieces.first(), self.pieces.last()) else { return Ok(()) };
        let is_in_place = region.still_in_place(first.cell..last.cell + 1)?;
        self.pieces.retain(|piece| is_in_place(piece.cell));
        Ok(())
    }
}

impl Region {
    /// Reads the prefixes that are not known yet, for a caller who will ask for most of them.
    pub(crate) fn read_prefixes(&self, cells: Range<usize>) {
        let unknown = self.cells(cells).filter(|&cell| self.prefixes[cell].load(Relaxed) == 0);
        ReadAhead { depth: PREFIX, ..ReadAhead::default() }.fill(self, unknown);
    }
}
