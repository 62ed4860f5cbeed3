//! Tables: sorted blocks of entries, and an index of the blocks.

use std::ops::Range;

use super::bytes::{Fields, has_checksum, split_key};
use crate::compress::{ChunkCompression, Inflater};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;
use crate::memory;
use crate::store::region::Storage;

const FOOTER: usize = 48;
const MAGIC: [u8; 8] = 0xDB47_7524_8B80_FB57u64.to_le_bytes();

/// The compression byte and the checksum.
const BLOCK_TRAILER: u64 = 5;

/// No key of a world is a hundredth as long. Shared prefixes would let longer ones multiply an index.
const LONGEST_KEY: usize = 1 << 16;

/// A scan reads this much at once, since some tools write blocks of a few hundred bytes.
const READ_AHEAD: u64 = 64 << 10;

/// Where a block lies.
#[derive(Clone, Copy)]
pub(super) struct Handle {
    pub offset: u64,
    pub size: u64,
}

impl Handle {
    fn take(fields: &mut Fields<'_>) -> Option<Self> {
        Some(Self { offset: fields.number()?, size: fields.number()? })
    }
}

/// A block that is read entry by entry. Its buffers serve one block after another.
#[derive(Default)]
pub(super) struct Block {
    stored: Vec<u8>,
    /// The part of the table that `stored` has, and where in that the block starts.
    window: Range<u64>,
    start: usize,
    inflater: Inflater,
    is_inflated: bool,
    /// Where the entries end, and the next one starts.
    end: usize,
    next: usize,
    /// The current entry's internal key.
    key: Vec<u8>,
    value: Range<usize>,
}

impl Block {
    /// Reads this block alone.
    pub fn load(&mut self, table: &Storage, handle: Handle, limits: Limits) -> Result<()> {
        self.window = 0..0;
        self.load_next(table, handle, limits)
    }

    /// As `load`, for a later block of the same table, after which more are likely to follow.
    pub fn load_next(&mut self, table: &Storage, handle: Handle, limits: Limits) -> Result<()> {
        (self.end, self.next) = (0, 0);
        self.read(table, handle, limits)
            .map_err(|error| error.reworded(|why| format!("the block at byte {}: {why}", handle.offset)))
    }

    fn read(&mut self, table: &Storage, Handle { offset, size }: Handle, limits: Limits) -> Result<()> {
        if offset.saturating_add(size).saturating_add(BLOCK_TRAILER) > table.len() {
            return Err(Error::malformed("it lies past the end of the file"));
        }
        let size = usize::try_from(size).unwrap_or(usize::MAX);
        limits.check_size(size)?;
        memory::will_hold(size);
        let len = size + BLOCK_TRAILER as usize;
        if offset < self.window.start || offset + len as u64 > self.window.end {
            let ahead =
                if std::mem::take(&mut self.window).is_empty() { 0 } else { READ_AHEAD.min(table.len() - offset) };
            let wanted = len.max(ahead as usize);
            self.stored.resize(self.stored.len().max(wanted), 0);
            table.read(offset, &mut self.stored[..wanted])?;
            self.window = offset..offset + wanted as u64;
        }
        self.start = (offset - self.window.start) as usize;
        let (checked, sum) = self.stored[self.start..][..len].split_at(size + 1);
        if !has_checksum(checked, sum) {
            return Err(Error::malformed("its checksum does not match"));
        }
        let (data, compression) = (&checked[..size], checked[size]);
        self.is_inflated = compression != 0;
        match compression {
            0 => {}
            2 => _ = self.inflater.file(ChunkCompression::Zlib, data, limits)?,
            4 => self.inflater.headerless(data, limits)?,
            other => {
                return Err(Error::new(
                    ErrorKind::UnsupportedFeature,
                    format_args!("it has the unknown compression {other}"),
                ));
            }
        }
        let block = if self.is_inflated { self.inflater.output() } else { data };
        let end = block.split_last_chunk().and_then(|(rest, &restarts)| {
            rest.len().checked_sub((u32::from_le_bytes(restarts) as usize).checked_mul(4)?)
        });
        self.end = end.ok_or_else(|| Error::malformed("it is shorter than its restart points"))?;
        self.rewind();
        Ok(())
    }

    pub fn rewind(&mut self) {
        self.next = 0;
        self.key.clear();
    }

    #[inline]
    fn bytes(&self) -> &[u8] {
        if self.is_inflated { self.inflater.output() } else { &self.stored[self.start..] }
    }

    /// Moves to the next entry, if there is one.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        if self.next >= self.end {
            return Ok(false);
        }
        let bytes = if self.is_inflated { self.inflater.output() } else { &self.stored[self.start..] };
        let mut fields = Fields(&bytes[self.next..self.end]);
        let mut entry = || {
            let (shared, fresh, value) = (fields.number()?, fields.number()?, fields.number()?);
            let (shared, fresh) =
                (usize::try_from(shared).ok().filter(|&shared| shared <= self.key.len())?, fields.take(fresh)?);
            Some((shared, fresh, fields.take(value)?.len()))
                .filter(|_| (8..LONGEST_KEY).contains(&(shared + fresh.len())))
        };
        let Some((shared, fresh, value_len)) = entry() else {
            self.next = self.end;
            return Err(Error::malformed("an entry of a block is malformed"));
        };
        self.key.truncate(shared);
        self.key.extend_from_slice(fresh);
        self.next = self.end - fields.0.len();
        self.value = self.next - value_len..self.next;
        Ok(true)
    }

    /// The current entry's key and stamp.
    #[inline]
    pub fn key(&self) -> (&[u8], u64) {
        split_key(&self.key).unwrap_or_default()
    }

    #[inline]
    pub fn value(&self) -> &[u8] {
        &self.bytes()[self.value.clone()]
    }
}

/// A table's blocks, each with a key that none of its own is past.
#[derive(Default)]
pub(super) struct BlockIndex {
    keys: Vec<u8>,
    blocks: Vec<(Range<usize>, Handle)>,
}

impl BlockIndex {
    /// The footer ends at the `size` that the manifest gives. `block` lends its buffers.
    pub fn read(table: &Storage, size: u64, block: &mut Block, limits: Limits) -> Result<Self> {
        let (mut footer, mut index) = ([0; FOOTER], Self::default());
        size.min(table.len()).checked_sub(FOOTER as u64).map_or(Ok(()), |at| table.read(at, &mut footer))?;
        let mut fields = Fields(&footer);
        let handle = Handle::take(&mut fields)
            .and_then(|_filters| Handle::take(&mut fields))
            .filter(|_| footer.ends_with(&MAGIC));
        block.load(table, handle.ok_or_else(|| Error::malformed("the table does not end in a footer"))?, limits)?;
        let mut free = 0;
        while block.advance()? {
            // Blocks that overlap could make a small file take any time.
            let handle = Handle::take(&mut Fields(block.value())).filter(|handle| handle.offset >= free);
            let (handle, start) =
                (handle.ok_or_else(|| Error::malformed("the table's index is malformed"))?, index.keys.len());
            free = handle.offset.saturating_add(handle.size).saturating_add(BLOCK_TRAILER);
            index.keys.extend_from_slice(block.key().0);
            limits.check_size(index.keys.len())?;
            index.blocks.push((start..index.keys.len(), handle));
        }
        Ok(index)
    }

    pub fn get(&self, number: usize) -> Option<(&[u8], Handle)> {
        self.blocks.get(number).map(|(key, handle)| (&self.keys[key.clone()], *handle))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u8], Handle)> {
        (0..self.blocks.len()).filter_map(|number| self.get(number))
    }

    /// The first block that can have `key` or a later one.
    pub fn seek(&self, key: &[u8]) -> usize {
        self.blocks.partition_point(|(last, _)| self.keys[last.clone()] < *key)
    }
}
