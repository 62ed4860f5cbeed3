//! Converts between NBT and your own types with [serde](https://serde.rs).
//!
//! [`from_node`] borrows strings and arrays, and skips an unused field in constant time.
//!
//! ```
//! use nbtkit::{ArrayRef, nbt};
//!
//! #[derive(serde::Deserialize, serde::Serialize)]
//! struct Mob<'a> {
//!     id: &'a str,
//!     uuid: ArrayRef<'a, i32>,
//!     baby: bool,
//!     name: Option<String>,
//! }
//!
//! let tag = nbt!({ "id": "minecraft:fox", "uuid": [I; 1, 2, 3, 4], "baby": true });
//! let mob: Mob = nbtkit::serde::from_node(&tag)?;
//! assert_eq!((mob.id, mob.uuid.get(3), mob.baby), ("minecraft:fox", Some(4), true));
//! assert_eq!(nbtkit::serde::to_tag(&mob)?, tag);
//! # Ok::<(), nbtkit::Error>(())
//! ```
//!
//! | Rust | Written as | Also read from |
//! |---|---|---|
//! | `bool` | Byte | any integer |
//! | `i8`, `i16`, `i32`, `i64` | Byte, Short, Int, Long | any integer that fits |
//! | `u8`, `u16`, `u32`, `u64` | the same, bit for bit | any integer that fits |
//! | `f32`, `f64` | Float, Double | any number |
//! | `String`, `&str`, `Cow<str>`, `char` | String | |
//! | `Vec`, tuple, `[T; N]` | List, [mixed](crate::NbtList::mixed) if the types differ | any array |
//! | [`ByteArray`], [`IntArray`], [`LongArray`] | that array | a List |
//! | [`ArrayRef`](crate::ArrayRef) | IntArray, LongArray | |
//! | `&[u8]` | List; ByteArray with `serde_bytes` | ByteArray only |
//! | struct; map with string or integer keys | Compound | |
//! | `()`, unit struct | empty Compound | |
//! | `Option` | the value, or no key at all | |
//! | enum | a unit variant's name, or `{Variant: value}` | |
//! | [`NbtTag`](crate::NbtTag), `NbtCompound`, `NbtList`, `NbtString` | exactly itself | |
//!
//! A `&str` cannot borrow a Java string with NUL or a character beyond U+FFFF; a `Cow<str>` with
//! `#[serde(borrow)]` takes any text. A repeated key gives its last value. An error names its path:
//! a missing field is `InvalidArgument`, and a wrong type is `UnexpectedTagType`.
//!
//! # `flatten`, untagged and internally tagged enums
//!
//! For these, serde buffers values before it knows the fields that they are for. The table still
//! holds, but a buffered `bool`, an unsigned integer with its top bit set, and a `Vec` that meets an
//! array or an empty list with a type each cost several more passes over the input. [`boolean`] and
//! the array types need none. The limits:
//!
//! - Buffered values at one path, list indexes aside, are all read alike: a `bool` in one variant and
//!   an `i8` of the same name in another need [`boolean`], and an `NbtTag` that shares its path with
//!   a `Vec` or a struct gets a List for an array.
//! - A `bool` takes only a Byte of 0 or 1, and a `String` also takes a ByteArray that is UTF-8.
//! - The passes find at most 64 such paths. They try stand-ins for small and negative integers and
//!   for byte arrays, and a type that refuses a stand-in ends the search with the first error.
//! - An error's path ends at the value that was buffered.

mod arrays;
mod buffer;
mod bytes;
mod de;
mod error;
mod exact;
mod key;
mod replay;
mod ser;
mod tags;

pub mod boolean;

pub use arrays::{ByteArray, IntArray, LongArray};
pub use bytes::{from_bytes, to_bytes};
pub use de::from_node;
pub use ser::to_tag;
