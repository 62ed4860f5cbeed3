//! The options of reading and writing.

use crate::compress::Compression;
use crate::limits::{DEFAULT_DEPTH, DEFAULT_SIZE, Limits};
use crate::wire::NbtFormat;

/// How to read. The default is strict Java in any compression.
#[derive(Clone, Debug)]
pub struct NbtReadOptions {
    /// The encoding, unless `detect` is on.
    pub format: NbtFormat,
    /// The compression.
    pub compression: Compression,
    /// The deepest nesting, where the root is 1: 512 by default, and at most
    /// [`DEPTH_CAP`](crate::DEPTH_CAP).
    pub max_depth: i32,
    /// The most bytes after decompression: 512 MiB by default, and -1 for no limit. The limits on
    /// tags and memory rise with it.
    pub max_decompressed_size: i64,
    /// Also take what the game takes: any root type, bytes after the root, and Java strings that
    /// are not spelled canonically.
    pub lenient: bool,
    /// Let the content decide among the five encodings, SNBT and typed JSON.
    pub detect: bool,
}

impl NbtReadOptions {
    /// Strict reading of one encoding.
    pub const fn new(format: NbtFormat) -> Self {
        Self {
            format,
            compression: Compression::Auto,
            max_depth: DEFAULT_DEPTH as i32,
            max_decompressed_size: DEFAULT_SIZE as i64,
            lenient: false,
            detect: false,
        }
    }

    /// Lenient reading with detection, as the command reads.
    pub const fn any() -> Self {
        Self { lenient: true, detect: true, ..Self::new(NbtFormat::Java) }
    }

    #[inline]
    pub(crate) fn limits(&self) -> Limits {
        Limits::new(self.max_depth, self.max_decompressed_size)
    }
}

impl Default for NbtReadOptions {
    fn default() -> Self {
        Self::new(NbtFormat::Java)
    }
}

/// How to write. The default is Java with gzip.
#[derive(Clone, Debug)]
pub struct NbtWriteOptions {
    /// The encoding.
    pub format: NbtFormat,
    /// The compression. Unset, it is what the game uses: gzip for `Java`, and none for the rest.
    /// `Auto` is `InvalidArgument`.
    pub compression: Option<Compression>,
    /// The deepest nesting, as in [`NbtReadOptions::max_depth`].
    pub max_depth: i32,
}

impl NbtWriteOptions {
    /// One encoding, with its usual compression.
    pub const fn new(format: NbtFormat) -> Self {
        Self { format, compression: None, max_depth: DEFAULT_DEPTH as i32 }
    }

    /// One encoding, without compression.
    pub const fn uncompressed(format: NbtFormat) -> Self {
        Self { compression: Some(Compression::None), ..Self::new(format) }
    }
}

impl Default for NbtWriteOptions {
    fn default() -> Self {
        Self::new(NbtFormat::Java)
    }
}
