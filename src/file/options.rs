//! The options of reading and writing.

use crate::compress::Compression;
use crate::limits::{DEFAULT_DEPTH, DEFAULT_SIZE, Limits};
use crate::wire::NbtFormat;

/// How to read. The default is strict Java in any compression.
///
/// ```
/// use nbtkit::{ErrorKind, NbtFormat, NbtReadOptions, read_bytes};
///
/// let shallow = NbtReadOptions { max_depth: 1, ..NbtReadOptions::new(NbtFormat::Network) };
/// let nested = b"\x0a\x0a\0\x01a\0\0";
/// assert_eq!(read_bytes(nested, &shallow).unwrap_err().kind(), ErrorKind::LimitExceeded);
/// ```
#[derive(Clone, Debug)]
#[must_use]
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

    /// Lenient reading with detection, for a file of unknown origin.
    pub const fn any() -> Self {
        Self { lenient: true, detect: true, ..Self::new(NbtFormat::Java) }
    }

    /// These options, for input in `compression` and no other.
    pub const fn with_compression(self, compression: Compression) -> Self {
        Self { compression, ..self }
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
///
/// ```
/// use nbtkit::{Compression, NamedTag, NbtFormat, NbtWriteOptions, write_bytes};
///
/// let options = NbtWriteOptions::new(NbtFormat::Bedrock).with_compression(Compression::Gzip);
/// assert!(write_bytes(&NamedTag::default(), &options)?.starts_with(&[0x1F, 0x8B]));
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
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
        Self::new(format).with_compression(Compression::None)
    }

    /// These options, with `compression` in place of the encoding's usual one.
    pub const fn with_compression(self, compression: Compression) -> Self {
        Self { compression: Some(compression), ..self }
    }
}

impl Default for NbtWriteOptions {
    fn default() -> Self {
        Self::new(NbtFormat::Java)
    }
}
