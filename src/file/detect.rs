//! Tells the binary encodings apart by reading, and binary from text.

use super::Frame;
use super::binary::{self, Extent, HEADER_LEN};
use crate::error::{Error, ErrorKind, Result};
use crate::game::files::REGION_EXTENSION;
use crate::index::Tape;
use crate::kind::TagKind;
use crate::node::Node;
use crate::view::Entries;
use crate::wire::NbtFormat;

/// A Bedrock header and the start of an unnamed compound, whatever the length field says.
fn has_header_shape(bytes: &[u8]) -> bool {
    matches!(bytes, [_, 0, 0, 0, _, _, _, _, 0x0A, 0, 0, ..])
}

/// Whether decompressed bytes begin as a game's `.dat` file does, or as a crash leaves one.
pub(crate) fn starts_like_nbt(bytes: &[u8]) -> bool {
    bytes.first() == Some(&TagKind::Compound.id()) || has_header_shape(bytes) || bytes.iter().all(|&byte| byte == 0)
}

/// Whether a file that no binary encoding reads to its end is meant as text.
pub(super) fn looks_like_text(bytes: &[u8]) -> bool {
    let has_controls = bytes.iter().take(256).any(|&byte| byte < b' ' && !byte.is_ascii_whitespace());
    !has_controls
        || matches!(bytes.trim_ascii_start(), [b'{' | b'[', ..]) && bytes[0] >= b' '
        || super::unicode::Mark::of(bytes).is_some()
}

/// The first encoding that reads to the exact end, or else the one that got furthest.
pub(super) fn index(tape: &mut Tape<'_>, bytes: &[u8], lenient: bool) -> Result<Frame> {
    if bytes.iter().all(|&byte| byte == 0) {
        return Err(Error::malformed(format_args!(
            "the file is {} bytes of zeros, as a crash can leave it",
            bytes.len()
        )));
    }
    if bytes[0] == 0 && bytes.len() >= 8192 {
        return Err(Error::malformed(format_args!(
            "this is not NBT; if it is a region, name it .{REGION_EXTENSION} or state its format"
        ))
        .at_offset(0));
    }
    if TagKind::from_id(bytes[0]).is_none() && !has_header_shape(bytes) {
        let start: Vec<_> = bytes.iter().take(4).map(|byte| format!("{byte:02X}")).collect();
        return Err(Error::malformed(format_args!("this is not NBT: it starts with the bytes {}", start.join(" ")))
            .at_offset(0));
    }
    let has_header =
        has_header_shape(bytes) || binary::header(bytes).is_some_and(|(_, len)| len == bytes.len() - HEADER_LEN);
    let formats =
        [NbtFormat::BedrockLevel, NbtFormat::Java, NbtFormat::Bedrock, NbtFormat::BedrockNetwork, NbtFormat::Network];
    let mut furthest: Option<(usize, NbtFormat, Result<()>)> = None;
    for format in formats.into_iter().skip(usize::from(!has_header)) {
        let (reach, outcome) = match binary::index(tape, bytes, format, Extent::All, lenient) {
            Err(error) if error.kind() == ErrorKind::LimitExceeded => return Err(error),
            // A header with the wrong length explains more than any reading of it as a root.
            Err(error) if format == NbtFormat::BedrockLevel && has_header_shape(bytes) => (bytes.len(), Err(error)),
            Err(error) => (error.offset().unwrap_or(0), Err(error)),
            Ok(frame) => match judge(tape, bytes, format, frame.end) {
                Trust::Whole => return Ok(frame),
                Trust::WithTrailingBytes => (frame.end, Ok(())),
                Trust::None => continue,
            },
        };
        let outcome = outcome.map_err(|error| error.reworded(|why| format!("{why}, read as {format}")));
        if furthest.as_ref().is_none_or(|(best, ..)| reach > *best) {
            furthest = Some((reach, format, outcome));
        }
    }
    match furthest {
        Some((_, format, Ok(()))) => binary::index(tape, bytes, format, Extent::All, lenient),
        Some((.., Err(error))) => Err(error),
        None => Err(Error::malformed("no encoding reads this as more than an empty root").at_offset(0)),
    }
}

enum Trust {
    Whole,
    WithTrailingBytes,
    /// The start of a cut file can read so by accident.
    None,
}

fn judge(tape: &Tape<'_>, bytes: &[u8], format: NbtFormat, end: usize) -> Trust {
    let indexed = tape.indexed(bytes);
    let Some((name, root)) = Entries::roots(&indexed).next() else { return Trust::None };
    let has_children = root.entries().next().is_some() || root.elements().next().is_some();
    let is_blank =
        name == "" && (root.kind().nests() && !has_children || root.as_string().is_some_and(|text| text == ""));
    let is_network = matches!(format, NbtFormat::Network | NbtFormat::BedrockNetwork);
    match (end == bytes.len(), root.kind()) {
        // A name that starts with a control character is a key's length in another encoding.
        _ if matches!(name.held_bytes(), Some([0..b' ', ..])) => Trust::None,
        // `0A 00` alone is the one spelling of an empty network root, and real files have it.
        _ if is_network && is_blank && bytes.len() > 2 => Trust::None,
        (true, kind) if kind != TagKind::Compound && has_header_shape(bytes) => Trust::None,
        (true, _) => Trust::Whole,
        (false, _) if has_children => Trust::WithTrailingBytes,
        (false, _) => Trust::None,
    }
}
