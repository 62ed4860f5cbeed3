//! Checks every key and string at once, which views otherwise do only when one is read.

use crate::error::Error;
use crate::index::{Indexed, Slot};
use crate::kind::TagKind;
use crate::text::is_plain;

/// An error, with its offset, for each entry or element whose key or string does not decode.
pub(crate) fn bad_strings<'a>(indexed: Indexed<'a>) -> impl Iterator<Item = Error> + 'a {
    indexed.slots.iter().filter_map(move |&slot| check(&indexed, slot))
}

#[inline]
fn check(indexed: &Indexed<'_>, slot: Slot) -> Option<Error> {
    if !is_plain(&indexed.bytes[slot.key()])
        && let Err(error) = indexed.text(slot.key()).decode_key()
    {
        return Some(error);
    }
    let string = (slot.kind() == TagKind::String).then(|| indexed.string_range(slot))?;
    if is_plain(&indexed.bytes[string.clone()]) { None } else { indexed.text(string).decode().err() }
}

/// Adds the path, which takes a walk from the root.
pub(crate) fn locate_bad_string(indexed: &Indexed<'_>, error: Error) -> Error {
    indexed.locate(error.offset().unwrap_or_default(), error)
}
