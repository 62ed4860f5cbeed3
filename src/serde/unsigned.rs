//! For `#[serde(with = "nbtkit::serde::unsigned")]` on a [buffered](super#buffered-values) `u8`,
//! `u16`, `u32` or `u64`, or on an `Option` or a sequence of them.
//!
//! It reads a tag of the same width bit for bit, and any other integer that fits.

pub use super::convert::{deserialize, serialize};
