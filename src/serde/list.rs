//! For `#[serde(with = "nbtkit::serde::list")]` on a [buffered](super#buffered-values) `Vec`,
//! `[T; N]`, tuple or set, or on an `Option` of one.
//!
//! It reads any list or array, and writes a List. Elements are read as by [`boolean`](super::boolean),
//! [`unsigned`](super::unsigned) and this module, but the fields of a struct need their own attributes.

pub use super::convert::{deserialize, serialize};
