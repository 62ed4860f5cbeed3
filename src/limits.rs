//! The bounds on depth, size and memory, and the refusals that name them.

use std::io;

use crate::error::{Error, Limit, Result};
use crate::memory;

/// The highest `max_depth` that takes effect; a larger value means this one.
///
/// Printing, comparing and dropping a tree recurse. The cap keeps them within a 2 MiB stack in an
/// optimised build. A debug build needs several times as much.
pub const DEPTH_CAP: usize = 1024;

pub(crate) const DEFAULT_DEPTH: usize = 512;
pub(crate) const DEFAULT_SIZE: usize = 512 << 20;

/// Offsets are 32 bits wide, and the first pass may step one string past the end.
const SIZE_CAP: usize = u32::MAX as usize - (1 << 17);

/// Decoding and escaping can each multiply a string's size, and neither can stream.
pub(crate) const LONGEST_STRING: usize = 64 << 20;

#[cold]
pub(crate) fn string_too_long() -> Error {
    Error::limit(Limit::StringLength, format_args!("a string is longer than the fixed limit of {LONGEST_STRING} bytes"))
}

const RAISE_SIZE: &str = "raise max_decompressed_size";

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub depth: usize,
    pub size: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { depth: DEFAULT_DEPTH, size: DEFAULT_SIZE }
    }
}

impl Limits {
    /// For trees that are already in memory, whose reader has applied the caller's limits.
    pub const WIDEST: Self = Self { depth: DEPTH_CAP, size: SIZE_CAP };

    /// From the options' values, where a negative size means no limit.
    #[inline]
    pub fn new(max_depth: i32, max_size: i64) -> Self {
        Self {
            depth: usize::try_from(max_depth).unwrap_or(0).min(DEPTH_CAP),
            size: usize::try_from(max_size).unwrap_or(SIZE_CAP).min(SIZE_CAP),
        }
    }

    #[inline]
    pub fn check_size(self, size: usize) -> Result<()> {
        if size > self.size { Err(self.too_large()) } else { Ok(()) }
    }

    #[cold]
    pub fn too_large(self) -> Error {
        let advice = if self.size == SIZE_CAP { "that is the most one document can hold" } else { RAISE_SIZE };
        Error::limit(
            Limit::Size,
            format_args!("the data is larger than the size limit of {} bytes; {advice}", self.size),
        )
    }

    /// The depth inside a list or compound that lies at `depth`.
    #[inline]
    pub fn descend(self, depth: usize) -> Result<usize> {
        if depth < self.depth { Ok(depth + 1) } else { Err(self.too_deep()) }
    }

    #[cold]
    pub fn too_deep(self) -> Error {
        let depth = self.depth;
        Error::limit(
            Limit::Depth,
            if depth == DEPTH_CAP {
                format!("nested deeper than the depth limit of {depth}, the most that max_depth allows")
            } else {
                format!("nested deeper than the depth limit of {depth}; raise max_depth, up to {DEPTH_CAP}")
            },
        )
    }

    /// Memory limits grow with a raised size limit, but do not shrink with a lowered one.
    #[inline]
    pub fn memory_unit(self) -> usize {
        self.size.max(DEFAULT_SIZE)
    }

    /// The most tags that one index holds, at 16 bytes each.
    #[inline]
    pub fn indexed_tags(self) -> usize {
        self.memory_unit() / 16
    }

    #[cold]
    pub fn too_many_tags(self) -> Error {
        Error::limit(
            Limit::Tags,
            format_args!("the data has more tags than the limit of {}; {RAISE_SIZE}", self.indexed_tags()),
        )
    }

    /// What a tree may take beside the `held` bytes that it is built from.
    #[inline]
    pub fn budget(self, held: usize) -> Budget {
        let total = self.memory_unit().saturating_mul(3);
        let all = total.saturating_sub(held);
        let left = all.min(memory::SMALL);
        Budget { left, granted: left, all, total }
    }
}

/// Collects output, and refuses to hold more than a document may.
pub(crate) struct Capped {
    bytes: Vec<u8>,
    most: usize,
}

impl Capped {
    /// Runs `write` on an empty buffer, and returns what it wrote.
    pub fn collect(limits: Limits, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<u8>> {
        let mut capped = Self { bytes: Vec::new(), most: limits.memory_unit() };
        write(&mut capped).map_err(|error| match error.io_kind() {
            Some(io::ErrorKind::FileTooLarge) => Error::limit(Limit::TextLength, format_args!(
                "the text is larger than the limit of {} bytes for text that is held whole; write it as a new, uncompressed file",
                capped.most
            )),
            _ => error,
        })?;
        Ok(capped.bytes)
    }
}

impl io::Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + bytes.len() > self.most {
            Err(io::ErrorKind::FileTooLarge.into())
        } else {
            self.bytes.write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Memory that a tree under construction may still take.
#[derive(Debug)]
pub(crate) struct Budget {
    /// What is left of `granted`, which grows in steps up to `all`.
    left: usize,
    granted: usize,
    all: usize,
    total: usize,
}

impl Budget {
    /// The allocator's own cost for one block, at its worst.
    pub const BLOCK: usize = 32;

    #[inline]
    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        match self.left.checked_sub(bytes) {
            Some(left) => {
                self.left = left;
                Ok(())
            }
            None => self.spend_more(bytes),
        }
    }

    #[cold]
    fn spend_more(&mut self, bytes: usize) -> Result<()> {
        let spent = (self.granted - self.left).saturating_add(bytes);
        if spent > self.all {
            return Err(self.exhausted());
        }
        self.granted = spent.saturating_mul(2).min(self.all);
        self.left = self.granted - spent;
        memory::will_hold(self.granted);
        Ok(())
    }

    #[cold]
    fn exhausted(&self) -> Error {
        Error::limit(
            Limit::Memory,
            format_args!("the data needs more than the memory limit of {} MiB; {RAISE_SIZE}", self.total >> 20),
        )
    }
}
