//! Which flag helps with an error or a note of the library, which knows no flags.

use std::io;

use nbtkit::region::ChunkPos;
use nbtkit::world::Note;
use nbtkit::{Error, Limit, Printable, Reason};

/// The error's text, in which the option that sets a limit is followed by its flag.
pub fn with_flags(error: &Error) -> String {
    let (option, flag) = match error.reason() {
        Some(Reason::Limit(Limit::Depth)) => ("max_depth", "--max-depth"),
        Some(Reason::Limit(Limit::Size | Limit::Tags | Limit::Memory)) => ("max_decompressed_size", "--max-size"),
        _ => return error.to_string(),
    };
    let message = Printable(error.message()).to_string();
    error.to_string().replacen(&message, &message.replacen(option, &format!("{option} ({flag})"), 1), 1)
}

/// What follows the error's own text.
pub fn on_error(error: &Error) -> String {
    let advice = match error.reason() {
        Some(Reason::RecentlyPlayed) => "; close the game, or add --force",
        Some(Reason::TypeChange { .. }) => "; add --retype to allow that",
        Some(Reason::OutputExists) => "; add --overwrite to replace it",
        Some(Reason::LostChunk) => "; repair it with `restore --damaged` or `prune --damaged`",
        Some(Reason::PaletteShift) => "; `nbtkit replace` changes blocks",
        Some(Reason::NeedsDimension) => ", or add --dimension NAME",
        Some(Reason::NeedsKey) => " with --key KEY",
        Some(Reason::NeedsChunk) => " with --chunk X,Z",
        _ => "",
    };
    match location_given_as_file(error) {
        Some(chunk) => format!("; name the region alone, and add --chunk {chunk}"),
        None => advice.to_owned(),
    }
}

/// Results name a chunk as `FILE:X,Z`, which is no input.
fn location_given_as_file(error: &Error) -> Option<ChunkPos> {
    let is_missing = matches!(error.io_kind(), Some(io::ErrorKind::NotFound | io::ErrorKind::InvalidFilename));
    error.file().filter(|_| is_missing)?.to_string_lossy().rsplit_once(':')?.1.parse().ok()
}

/// What follows the note's own text.
pub fn on_note(note: &Note) -> &'static str {
    match note {
        Note::OtherExtensions(_) => "; --ext adds an extension",
        Note::Unvisited(_) => "; --unvisited prunes it",
        _ => "",
    }
}
