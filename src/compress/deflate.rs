//! Compression.

use super::ChunkCompression;
use crate::error::Result;

/// The level of the game's own files.
const FILE_LEVEL: u8 = 6;

/// Chunks are padded to sectors, which hide most of what a fast level loses: libdeflate's fastest
/// gives 9% more bytes than the game's level, but only 3.5% larger regions. That of zlib-rs has
/// fixed codes, and loses far more.
const CHUNK_LEVEL: u8 = if cfg!(feature = "libdeflate") { 1 } else { 2 };

pub(crate) fn compress_file(codec: ChunkCompression, bytes: Vec<u8>) -> Result<Vec<u8>> {
    compress(codec, bytes, FILE_LEVEL)
}

pub(crate) fn compress_chunk(codec: ChunkCompression, bytes: Vec<u8>) -> Result<Vec<u8>> {
    compress(codec, bytes, CHUNK_LEVEL)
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

#[cfg(feature = "libdeflate")]
fn deflate(is_gzip: bool, bytes: &[u8], level: u8) -> Result<Vec<u8>> {
    use std::cell::RefCell;

    use libdeflater::{CompressionLvl, Compressor};

    thread_local! {
        // Its tables take more than half a megabyte, too much to set up for each chunk.
        static COMPRESSOR: RefCell<Option<(u8, Compressor)>> = const { RefCell::new(None) };
    }
    COMPRESSOR.with_borrow_mut(|kept| {
        kept.take_if(|(kept_level, _)| *kept_level != level);
        let (_, compressor) =
            kept.get_or_insert_with(|| (level, Compressor::new(CompressionLvl::new(level.into()).unwrap_or_default())));
        let mut out = vec![0; compressor.gzip_compress_bound(bytes.len())];
        let len =
            if is_gzip { compressor.gzip_compress(bytes, &mut out) } else { compressor.zlib_compress(bytes, &mut out) };
        out.truncate(len.map_err(std::io::Error::other)?);
        out.shrink_to_fit();
        Ok(out)
    })
}

#[cfg(not(feature = "libdeflate"))]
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
