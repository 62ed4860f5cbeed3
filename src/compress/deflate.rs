//! Compression.

use super::ChunkCompression;
use crate::error::Result;

/// The level of the game's own files.
const FILE_LEVEL: u8 = 6;

/// Chunks are padded to sectors, which hide most of what a fast level loses: sirocco's fastest
/// gives about a tenth more bytes than the game's level, but regions grow by far less. That of zlib-rs has
/// fixed codes, and loses more.
const CHUNK_LEVEL: u8 = if cfg!(feature = "fast-deflate") { 1 } else { 2 };

/// With every header, so many bytes still fit in one sector. Compressing them would save no room.
const FITS_ONE_SECTOR: usize = 4050;

pub(crate) fn compress_file(codec: ChunkCompression, bytes: Vec<u8>) -> Result<Vec<u8>> {
    compress(codec, bytes, FILE_LEVEL)
}

pub(crate) fn compress_chunk(codec: ChunkCompression, bytes: Vec<u8>) -> Result<Vec<u8>> {
    let level = if bytes.len() <= FITS_ONE_SECTOR { 0 } else { CHUNK_LEVEL };
    compress(codec, bytes, level)
}

#[inline]
fn compress(codec: ChunkCompression, bytes: Vec<u8>, level: u8) -> Result<Vec<u8>> {
    match codec {
        ChunkCompression::None => Ok(bytes),
        #[cfg(feature = "world")]
        ChunkCompression::Lz4 => Ok(super::lz4::compress(&bytes)),
        _ => deflate(codec == ChunkCompression::Gzip, &bytes, level),
    }
}

// The encoder's tables are too large to set up for each chunk.
#[cfg(feature = "fast-deflate")]
crate::lent::per_thread!(Vec<u16>, |_| true);

#[cfg(feature = "fast-deflate")]
fn deflate(is_gzip: bool, bytes: &[u8], level: u8) -> Result<Vec<u8>> {
    use sirocco::Format;
    use sirocco::deflate::{Encoder, Flush, Level, TABLES_LEN, compress_bound};

    use crate::lent::Lent;

    let format = if is_gzip { Format::Gzip } else { Format::Zlib };
    let (mut out, mut tables) = (vec![0; compress_bound(format, bytes.len())], Lent::<Vec<u16>>::new());
    tables.get().resize(TABLES_LEN, 0);
    let progress =
        Encoder::with_tables(format, Level::new(level), tables.get()).compress(bytes, &mut out, Flush::Finish);
    let len = progress.done.then_some(progress.output.len());
    out.truncate(len.ok_or_else(|| std::io::Error::other("the compressed stream passed its stated bound"))?);
    out.shrink_to_fit();
    Ok(out)
}

#[cfg(not(feature = "fast-deflate"))]
fn deflate(is_gzip: bool, bytes: &[u8], level: u8) -> Result<Vec<u8>> {
    use std::io::Read;

    use flate2::bufread::{GzEncoder, ZlibEncoder};

    let level = flate2::Compression::new(level.into());
    let mut out = Vec::new();
    if is_gzip {
        GzEncoder::new(bytes, level).read_to_end(&mut out)
    } else {
        ZlibEncoder::new(bytes, level).read_to_end(&mut out)
    }?;
    Ok(out)
}
