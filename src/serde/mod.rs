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
//! | `u128`, `i128` | IntArray of four, as the game stores a UUID | any integer that fits |
//! | `uuid::Uuid`, with the attribute `uuid` and that feature | IntArray of four | a List |
//! | `f32`, `f64` | Float, Double | any number |
//! | `String`, `&str`, `Cow<str>`, `char` | String | |
//! | `Vec`, tuple, `[T; N]` | List, [mixed](crate::NbtList::mixed) if the types differ | any array |
//! | the same, with the attribute [`byte_array`], [`int_array`] or [`long_array`] | that array | any array, or a List |
//! | [`ByteArray`], [`IntArray`], [`LongArray`] | that array | a List |
//! | [`ArrayRef`](crate::ArrayRef) | IntArray, LongArray | |
//! | `&[u8]` | List; ByteArray with `serde_bytes` | ByteArray; a String, undecoded; in a view, a List of Byte |
//! | struct; map with string or integer keys | Compound | |
//! | `()`, unit struct | empty Compound | any tag, which is skipped |
//! | `Option` | the value, or no key at all | |
//! | enum | a unit variant's name, or `{Variant: value}` | |
//! | [`NbtTag`](crate::NbtTag), `NbtCompound`, `NbtList`, `NbtString` | exactly itself | |
//!
//! A `&str` cannot borrow a Java string with NUL or a character beyond U+FFFF; a `Cow<str>` with
//! `#[serde(borrow)]` takes any text. A repeated key gives its last value. An error names its path:
//! a missing field is `InvalidArgument`, and a wrong type is `UnexpectedTagType`.
//!
//! # Buffered values
//!
//! For `flatten` and for untagged and internally tagged enums, serde buffers values before it knows
//! the fields that they are for. So it does for an adjacently tagged enum whose content comes first.
//! The buffer holds each tag in its exact type, so `#[serde(flatten)] rest: NbtCompound` loses
//! nothing. It also converts nothing, so four kinds of field need an attribute there:
//!
//! | Field | To read | `#[serde(with = "nbtkit::serde::…")]` |
//! |---|---|---|
//! | `bool` | a Byte | [`boolean`] |
//! | `u8`, `u16`, `u32`, `u64` | a value with its top bit set | [`unsigned`] |
//! | `Vec`, tuple, `[T; N]` | an array, or an empty list with a type | [`list`] |
//! | `u128`, `i128` | four ints | [`int_array`] |
//!
//! ```
//! use nbtkit::{NbtCompound, NbtTag, nbt};
//!
//! #[derive(serde::Deserialize)]
//! #[serde(tag = "id")]
//! enum Entity {
//!     Fox {
//!         #[serde(default, with = "nbtkit::serde::boolean")]
//!         sleeping: Option<bool>,
//!         #[serde(with = "nbtkit::serde::list")]
//!         uuid: [i32; 4],
//!         #[serde(flatten)]
//!         rest: NbtCompound,
//!     },
//! }
//!
//! let tag = nbt!({ "id": "Fox", "sleeping": true, "uuid": [I; 1, 2, 3, 4], "air": 300i16 });
//! let Entity::Fox { sleeping, uuid, rest } = nbtkit::serde::from_node(&tag)?;
//! assert_eq!((sleeping, uuid, NbtTag::from(rest)), (Some(true), [1, 2, 3, 4], nbt!({ "air": 300i16 })));
//! # Ok::<(), nbtkit::Error>(())
//! ```
//!
//! Without its attribute such a field gives an error that names the attribute. That holds where serde would
//! drop the error too: an untagged enum does not go on to a later variant, and a flattened `Option`
//! does not become `None`. The attributes also work on a field that is not buffered.
//!
//! - With an attribute, an `Option` also needs `default`, or its key must be there.
//! - For the values of a map, put the attribute in a newtype:
//!   `struct Flag(#[serde(with = "nbtkit::serde::boolean")] bool)`.
//! - A visitor of your own that refuses a buffered array counts as a `Vec` would. In an untagged
//!   enum, put the variant that takes the array before it.
//! - A buffered `String` also takes a ByteArray that is UTF-8.
//! - An error's path ends at the value that was buffered.

mod array_fields;
mod arrays;
mod buffer;
mod bytes;
mod convert;
mod de;
mod deserializer;
mod error;
mod exact;
mod key;
mod refusal;
mod repeats;
mod ser;
mod tags;
mod views;
mod wide;

pub mod boolean;
pub mod list;
pub mod unsigned;
#[cfg(feature = "uuid")]
pub mod uuid;

pub use array_fields::{byte_array, int_array, long_array};
pub use arrays::{ByteArray, IntArray, LongArray};
pub use bytes::{from_bytes, to_bytes, to_bytes_named};
pub use de::from_node;
pub use deserializer::Deserializer;
pub use ser::to_tag;
pub(crate) use ser::write_root_or_end;
