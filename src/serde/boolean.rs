//! For `#[serde(with = "nbtkit::serde::boolean")]` on a `bool` inside `flatten` or an untagged or
//! internally tagged enum. It takes any Byte, in a single pass.

use serde::{Deserialize, Deserializer, Serializer};

use crate::tag::NbtTag;

/// Writes a plain `bool`.
pub fn serialize<S: Serializer>(value: &bool, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(*value)
}

/// Reads a boolean, or whether an integer is not zero.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    let tag = NbtTag::deserialize(deserializer)?;
    let integer = tag.value().integer().ok_or_else(|| super::error::wrong_kind::<D::Error>(tag.kind(), &"a Byte"));
    integer.map(|value| value != 0)
}
