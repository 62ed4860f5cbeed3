//! What lies around the roots of a binary file: a header, further roots, trailing bytes.

use super::Frame;
use crate::error::{Error, Result};
use crate::index::Tape;
use crate::kind::TagKind;
use crate::wire::NbtFormat;

pub(super) const HEADER_LEN: usize = 8;
pub(super) const DEFAULT_HEADER_VERSION: u32 = 10;

/// How many roots to read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    All,
    /// One, which must be the whole input unless reading is lenient.
    One,
    /// One, whatever follows.
    Front,
}

/// The version and the length in a Bedrock header.
pub(super) fn header(bytes: &[u8]) -> Option<(u32, usize)> {
    let both = u64::from_le_bytes(*bytes.first_chunk()?);
    Some((both as u32, (both >> 32) as usize))
}

/// Makes the header count the rest of the file, but for its last `uncounted` bytes.
pub(super) fn set_header_length(file: &mut [u8], uncounted: usize) -> Result<()> {
    let len = u32::try_from(file.len() - HEADER_LEN - uncounted)
        .map_err(|_| Error::invalid("too large for a Bedrock header"))?;
    file[4..HEADER_LEN].copy_from_slice(&len.to_le_bytes());
    Ok(())
}

/// Indexes the roots. It leaves trailing bytes for the caller to judge.
pub(super) fn index(
    tape: &mut Tape<'_>,
    bytes: &[u8],
    format: NbtFormat,
    extent: Extent,
    lenient: bool,
) -> Result<Frame> {
    tape.restart(format.encoding());
    let mut layout = Frame::uncompressed(format).layout;
    let mut start = 0;
    let mut stated_end = bytes.len();
    if format == NbtFormat::BedrockLevel {
        let cut = || Error::cut_short("the Bedrock header is cut short").at_offset(start);
        let (version, len) = header(bytes).ok_or_else(cut)?;
        (layout.header_version, start) = (Some(version), HEADER_LEN);
        if len > bytes.len() - start {
            return Err(wrong_length(len, bytes.len() - start, start));
        }
        stated_end = start + len;
    }
    let judged = |error: Error| if format == NbtFormat::BedrockLevel { error.in_whole_input() } else { error };
    let mut end = match bytes.get(start).copied().and_then(TagKind::from_id) {
        Some(TagKind::End) if lenient && format == NbtFormat::Network => start + 1,
        Some(kind) if !lenient && kind != TagKind::Compound => return Err(not_a_compound(kind).at_offset(start)),
        _ => tape.push_root(bytes, start, format.names_its_root()).map_err(judged)?,
    };
    if extent == Extent::All && bytes[start] == TagKind::Compound.id() {
        end = push_more_roots(tape, bytes, format, end, stated_end).map_err(judged)?;
    }
    if end > stated_end {
        return Err(wrong_length(stated_end - start, end - start, start));
    }
    Ok(Frame { start, end, is_excerpt: extent == Extent::Front, ..Frame::new(layout) })
}

fn push_more_roots(
    tape: &mut Tape<'_>,
    bytes: &[u8],
    format: NbtFormat,
    mut end: usize,
    stated_end: usize,
) -> Result<usize> {
    // A lone 0A is likelier a newline that an editor added than the start of a root.
    while end < stated_end && matches!(bytes[end..], [0x0A, _, ..]) {
        end = tape.push_root(bytes, end, format.names_its_root())?;
    }
    Ok(end)
}

/// Deals with what follows a first root that is a compound, in a format without a header.
#[inline(never)]
pub(super) fn index_rest(
    tape: &mut Tape<'_>,
    bytes: &[u8],
    format: NbtFormat,
    extent: Extent,
    end: usize,
    lenient: bool,
) -> Result<usize> {
    let end = if extent == Extent::All { push_more_roots(tape, bytes, format, end, bytes.len())? } else { end };
    if end < bytes.len() && !lenient { Err(trailing_bytes(end, bytes.len())) } else { Ok(end) }
}

#[cold]
fn wrong_length(stated: usize, actual: usize, start: usize) -> Error {
    let why = format!("the Bedrock header gives a length of {stated} bytes, but there are {actual}");
    let error = if stated > actual {
        Error::cut_short(format_args!("the data is cut short: {why}"))
    } else {
        Error::malformed(why)
    };
    error.at_offset(start - 4)
}

#[cold]
pub(crate) fn not_a_compound(kind: TagKind) -> Error {
    Error::malformed(format_args!("the root is of type {kind}, not a Compound"))
}

#[cold]
pub(crate) fn trailing_bytes(end: usize, len: usize) -> Error {
    Error::malformed(format_args!("{} bytes follow the root", len - end)).at_offset(end)
}
