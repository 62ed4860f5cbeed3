//! Notices when a field refuses a value only because serde buffered it, and says what to do.
//!
//! Serde's buffer converts nothing, so a field can refuse there what it takes elsewhere. An untagged
//! enum then tries its next variant, and a flattened `Option` becomes `None`. Both drop the error,
//! which is why it is noted in a thread-local as it is made.

use std::cell::Cell;

use serde::de::Unexpected;

use super::exact::Mark;
use crate::error::{Error, ErrorKind, Result};

/// The `with` module that would have taken a refused value.
#[derive(Clone, Copy)]
enum Remedy {
    Boolean,
    Unsigned,
    List,
    IntArray,
}

thread_local! {
    static NEEDED: Cell<Option<Remedy>> = const { Cell::new(None) };
}

/// Runs one whole deserialization, which fails if a refusal was noted on the way.
#[inline]
pub(super) fn watch<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    let enclosing = NEEDED.replace(None);
    let result = read();
    match NEEDED.replace(enclosing) {
        None => result,
        Some(remedy) => Err(remedy.advise(result.err().unwrap_or_else(dropped))),
    }
}

/// Whether there was a refusal. Asking between values gives a dropped one its path.
#[inline]
pub(super) fn is_noted() -> bool {
    NEEDED.get().is_some()
}

/// Stands for the error of a refusal that serde dropped.
#[cold]
pub(super) fn dropped() -> Error {
    Error::new(ErrorKind::UnexpectedTagType, "a variant or an optional value may have been passed over wrongly")
}

/// Notes a value that was refused for its type.
pub(super) fn note_type(found: Unexpected<'_>, expected: &str) {
    match found {
        Unexpected::Signed(-128..=127) if expected == "a boolean" => Remedy::Boolean.note(),
        // NBT has no options, so this one is around a mark.
        Unexpected::Option | Unexpected::Bytes(_) if !takes_no_sequence(expected) => Remedy::List.note(),
        _ => note_value(found, expected),
    }
}

/// Notes a value that was refused for what it holds.
pub(super) fn note_value(found: Unexpected<'_>, expected: &str) {
    match (found, expected.trim_start_matches("a nonzero ")) {
        (Unexpected::Signed(-0x80..0), "u8")
        | (Unexpected::Signed(-0x8000..0), "u16")
        | (Unexpected::Signed(-0x8000_0000..0), "u32")
        | (Unexpected::Signed(..0), "u64" | "usize") => Remedy::Unsigned.note(),
        (Unexpected::Bytes(bytes), _) if Mark::parse(bytes).is_some() => Remedy::List.note(),
        _ => {}
    }
}

/// Notes a type that the buffer refuses whatever it holds.
pub(super) fn note_message(message: &str) {
    if matches!(message, "u128 is not supported" | "i128 is not supported") {
        Remedy::IntArray.note();
    }
}

/// Goes by the words of serde's own visitors. Any other visitor might take a sequence.
fn takes_no_sequence(expected: &str) -> bool {
    const WHOLE: [&str; 6] = ["a boolean", "a character", "a string", "a map", "string or map", "path string"];
    const STARTS: [&str; 7] =
        ["a borrowed ", "a nonzero ", "struct ", "unit", "enum ", "internally tagged ", "adjacently tagged "];
    let is_number =
        expected.strip_prefix(['i', 'u', 'f']).is_some_and(|bits| bits == "size" || bits.parse::<u8>().is_ok());
    is_number || WHOLE.contains(&expected) || STARTS.iter().any(|start| expected.starts_with(start))
}

impl Remedy {
    fn note(self) {
        NEEDED.set(NEEDED.get().or(Some(self)));
    }

    #[cold]
    fn advise(self, error: Error) -> Error {
        let (field, module) = match self {
            Self::Boolean => ("a bool", "boolean"),
            Self::Unsigned => ("an unsigned integer that is stored as a negative one", "unsigned"),
            Self::List => ("a sequence that is stored as an array or as an empty list with a type", "list"),
            Self::IntArray => ("an integer of 128 bits", "int_array"),
        };
        error.reworded(|message| {
            format!(
                "{message}: inside `flatten` or an untagged or tagged enum, {field} needs \
                 #[serde(with = \"nbtkit::serde::{module}\")] on its field, or the type NbtTag"
            )
        })
    }
}
