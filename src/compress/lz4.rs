//! The block stream of lz4-java, which is not the LZ4 frame format.

use lz4_flex::block;
use twox_hash::XxHash32;
use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::ChunkCompression;
use super::inflate::cut_short;
use crate::error::{Error, Result};
use crate::limits::Limits;
use crate::memory;

const MAGIC: [u8; 8] = *b"LZ4Block";
const STORED: u8 = 0x10;
const COMPRESSED: u8 = 0x20;

/// The game's blocks hold 2^(10 + this) bytes.
const SIZE_CODE: u8 = 6;

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    token: u8,
    stored_len: U32,
    len: U32,
    checksum: U32,
}

fn checksum(bytes: &[u8]) -> u32 {
    XxHash32::oneshot(0x9747_B28C, bytes) & 0x0FFF_FFFF
}

/// Writes to `buffer` from `filled` on, and returns how much of the input was used.
pub(super) fn decompress(input: &[u8], buffer: &mut Vec<u8>, filled: &mut usize, limits: Limits) -> Result<usize> {
    let bad = |why: &str| Error::malformed(format_args!("bad lz4 stream: {why}"));
    let cut = || cut_short(ChunkCompression::Lz4);
    let mut rest = input;
    loop {
        let (header, body) = Header::ref_from_prefix(rest).map_err(|_| cut())?;
        let (method, len) = (header.token & 0xF0, header.len.get() as usize);
        if header.magic != MAGIC || !matches!(method, STORED | COMPRESSED) || len > 1024 << (header.token & 0x0F) {
            return Err(bad("a block has a bad header"));
        }
        let (stored, after) = body.split_at_checked(header.stored_len.get() as usize).ok_or_else(cut)?;
        rest = after;
        if len == 0 {
            let is_end = stored.is_empty() && header.checksum.get() == 0;
            return if is_end { Ok(input.len() - rest.len()) } else { Err(bad("the last block is not empty")) };
        }
        let end = *filled + len;
        limits.check_size(end)?;
        if buffer.len() < end {
            memory::will_hold(end);
            buffer.resize(end, 0);
        }
        let out = &mut buffer[*filled..end];
        match method {
            STORED if stored.len() == len => out.copy_from_slice(stored),
            COMPRESSED if block::decompress_into(stored, out).is_ok_and(|written| written == len) => {}
            _ => return Err(bad("a block does not decompress to its length")),
        }
        if checksum(out) != header.checksum.get() {
            return Err(bad("a block's checksum does not match"));
        }
        *filled = end;
    }
}

pub(super) fn compress(bytes: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    let mut put = |method: u8, stored: &[u8], len: usize, checksum: u32| {
        let (stored_len, len) = ((stored.len() as u32).into(), (len as u32).into());
        let header = Header { magic: MAGIC, token: method | SIZE_CODE, stored_len, len, checksum: checksum.into() };
        out.extend_from_slice(header.as_bytes());
        out.extend_from_slice(stored);
    };
    for piece in bytes.chunks(1024 << SIZE_CODE) {
        let packed = block::compress(piece);
        let (method, stored) = if packed.len() < piece.len() { (COMPRESSED, &packed[..]) } else { (STORED, piece) };
        put(method, stored, piece.len(), checksum(piece));
    }
    put(STORED, &[], 0, 0);
    out
}
