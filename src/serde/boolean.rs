//! For `#[serde(with = "nbtkit::serde::boolean")]` on a [buffered](super#buffered-values) `bool`, or
//! on an `Option` or a sequence of them.
//!
//! It reads whether a Byte is not zero. It refuses a wider integer, so that an untagged enum can
//! have one in a later variant.

pub use super::convert::{deserialize, serialize};
