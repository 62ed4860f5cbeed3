//! gzip, zlib and the LZ4 stream of regions, with buffers that are reused.

mod deflate;
mod inflate;
#[cfg(feature = "world")]
mod lz4;

use std::fmt;

pub(crate) use deflate::{compress_chunk, compress_file};
pub(crate) use inflate::{Ending, Inflater};

/// How a file is compressed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Compression {
    /// Not at all.
    None,
    /// RFC 1952, as in `level.dat`.
    Gzip,
    /// RFC 1950.
    Zlib,
    /// For reading only: decided by the first two bytes.
    #[default]
    Auto,
}

impl Compression {
    /// What the magic bytes say.
    #[inline]
    pub(crate) fn sniff(bytes: &[u8]) -> Self {
        match *bytes {
            [0x1F, 0x8B, ..] => Self::Gzip,
            [method, flags, ..] if method & 0x0F == 8 && u16::from_be_bytes([method, flags]) % 31 == 0 => Self::Zlib,
            _ => Self::None,
        }
    }

    #[inline]
    pub(crate) fn codec(self) -> ChunkCompression {
        match self {
            Self::Gzip => ChunkCompression::Gzip,
            Self::Zlib => ChunkCompression::Zlib,
            Self::None | Self::Auto => ChunkCompression::None,
        }
    }

    #[cfg(feature = "typed-json")]
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        [Self::None, Self::Gzip, Self::Zlib].into_iter().find(|known| known.to_string() == name)
    }
}

impl fmt::Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::Auto { f.pad("auto") } else { self.codec().fmt(f) }
    }
}

/// How a chunk in a region is compressed. The discriminant is the byte that the region stores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(u8)]
#[non_exhaustive]
pub enum ChunkCompression {
    /// RFC 1952.
    Gzip = 1,
    /// RFC 1950, the game's default.
    #[default]
    Zlib,
    /// Not at all.
    None,
    /// The block stream of lz4-java.
    Lz4,
}

impl ChunkCompression {
    pub(crate) fn from_id(id: u8) -> Option<Self> {
        [Self::Gzip, Self::Zlib, Self::None, Self::Lz4].into_iter().find(|&codec| codec as u8 == id)
    }
}

impl fmt::Display for ChunkCompression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Gzip => "gzip",
            Self::Zlib => "zlib",
            Self::None => "none",
            Self::Lz4 => "lz4",
        })
    }
}
