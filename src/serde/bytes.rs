//! From and to a whole file's bytes in one call.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::from_node;
use super::ser::to_tag_within;
use crate::error::Result;
use crate::file::{NamedTag, NbtReadOptions, NbtWriteOptions, Reader, write_bytes};
use crate::limits::Limits;

/// Reads the root of a file. To borrow from it or to reuse buffers, pass the root from a [`Reader`]
/// to [`from_node`].
pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8], options: &NbtReadOptions) -> Result<T> {
    from_node(Reader::new(options.clone()).read(bytes)?.root()?)
}

/// Writes `value` as a root with an empty name. Anything but a Compound is `UnexpectedTagType`.
pub fn to_bytes<T: Serialize + ?Sized>(value: &T, options: &NbtWriteOptions) -> Result<Vec<u8>> {
    let root = to_tag_within(value, Limits::new(options.max_depth, -1))?;
    write_bytes(&NamedTag::new("", root.try_into()?), options)
}
