//! Reads, searches and edits Minecraft's NBT data: Java and Bedrock files, packets, SNBT, regions
//! and whole worlds.
//!
//! One pass checks the bytes and indexes them. An [`NbtRef`] is a view that decodes only what you
//! ask for, and converts to an owned [`NbtTag`] when you want a tree.
//!
//! ```
//! use nbtkit::{Edit, NamedTag, NbtPath, NbtReadOptions, NbtWriteOptions, Reader, nbt};
//!
//! // Build a tree and write it.
//! let player = nbt!({ "Health": 20f32, "Items": [{ "id": "minecraft:diamond", "count": 3 }] });
//! let bytes = nbtkit::write_bytes(&NamedTag::new("", player.try_into()?), &NbtWriteOptions::default())?;
//!
//! // View it. A reader reuses its buffers from one document to the next.
//! let mut reader = Reader::new(NbtReadOptions::any());
//! let document = reader.read(&bytes)?;
//! let root = document.root()?;
//! assert_eq!(root.get("Health").and_then(|health| health.as_float()), Some(20.0));
//!
//! // Compile a path once, and run it on any number of views or trees.
//! let diamonds = NbtPath::parse(r#"..{id:"minecraft:diamond"}.count"#)?;
//! assert_eq!(diamonds.first(root).and_then(|count| count.as_int()), Some(3));
//!
//! // Edit an owned copy, and write it in the form that the file had.
//! let mut owned: nbtkit::NbtCompound = root.to_tag()?.try_into()?;
//! owned.set_float("Health", 7.5);
//! let rewritten = document.with_root(&owned)?;
//!
//! // Or splice the change into the bytes, without a tree.
//! let spliced = document.splice(&Edit::set("Health".parse()?, 7.5f32))?;
//! assert_eq!(spliced, Some(rewritten));
//! # Ok::<(), nbtkit::Error>(())
//! ```
//!
//! A server reads a tag from the front of a packet, and appends one to its answer:
//!
//! ```
//! use nbtkit::{nbt, packet::Protocol};
//!
//! let mut packet: &[u8] = b"\x08\x00\x02hi\x01";
//! assert_eq!(Protocol::JAVA.read(&mut packet)?, Some(nbt!("hi")));
//! assert_eq!(packet, [1]);
//!
//! let mut answer = vec![0x72];
//! Protocol::JAVA.write(&mut answer, &nbt!({ "text": "hello" }))?;
//! assert_eq!(answer, b"\x72\x0a\x08\x00\x04text\x00\x05hello\x00");
//! # Ok::<(), nbtkit::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | read an owned tree in one call | [`read_file`], [`read_bytes`] |
//! | keep or send a view's document | [`Document`] |
//! | save a file whole or not at all | [`write_file`], [`replace_file`] |
//! | read and write tags in packets and streams | [`packet`] |
//! | parse and print text | [`snbt`], [`json`], [`Layout`] |
//! | read and write chunks | [`region`] |
//! | read a Bedrock world's raw pairs | [`bedrock`] |
//! | count, locate and replace blocks | [`blocks`] |
//! | scan, check or edit a world in parallel | [`world`] |
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `world` (default) | the `bedrock`, `blocks`, `region` and `world` modules |
//! | `unicode-names` (default) | `\N{…}` escapes in SNBT |
//! | `serde` (default) | the `serde` module |
//! | `fast-deflate` (default) | faster gzip and zlib; `libdeflate` is another name for it |
//! | `cli` (default) | the `nbtkit` command, and the next one |
//! | `typed-json` | reading typed JSON |
//! | `uuid` | `uuid::Uuid` fields in serde |

#![warn(missing_debug_implementations)]
// Without worlds, what only they use of the layers below is left to the linker.
#![cfg_attr(not(feature = "world"), allow(dead_code, unused_imports))]

// Each group uses only those above it.

// Vocabulary
mod array;
mod error;
mod escape;
mod kind;
mod lent;
mod limits;
mod memory;
mod node;
mod step;
mod text;
mod wire;

// Trees
mod index;
mod tag;
mod view;

// Codecs
mod compress;
pub mod json;
mod print;
pub mod snbt;
mod write;

// Operations
mod diff;
mod edit;
mod path;
mod search;
mod usage;

// Storage
mod file;
mod game;
mod save;
#[cfg(feature = "world")]
mod store;
#[cfg(feature = "world")]
pub mod world;

// Adapters
pub mod packet;
#[cfg(feature = "serde")]
pub mod serde;

pub use array::{ArrayIter, ArrayRef};
pub use compress::Compression;
pub use diff::{Difference, KeyOrder, diff};
pub use edit::{Change, Edit, Missing};
pub use error::{Error, ErrorKind, Limit, Reason, Result};
pub use escape::Printable;
pub use file::{
    Document, DocumentRef, Format, Layout, NamedTag, NbtReadOptions, NbtReadResult, NbtWriteOptions, Reader,
    read_bytes, read_bytes_all, read_bytes_at, read_file, read_from, write_bytes, write_file, write_to,
};
#[cfg(feature = "world")]
pub use game::blocks;
pub use kind::TagKind;
pub use limits::DEPTH_CAP;
pub use node::{AsNode, Node, Value};
pub use path::{Condition, Found, NbtPath};
pub use save::{Stamp, WorldLock, replace_file, replace_file_with, replace_unchanged_file};
pub use search::{SearchOptions, TextSearch};
pub use snbt::Literal;
#[cfg(feature = "world")]
pub use store::{leveldb as bedrock, region};
pub use tag::{
    CompoundIntoIter, CompoundIter, Entry, NbtCompound, NbtList, NbtTag, OccupiedEntry, TagMut, TagRef, VacantEntry,
};
pub use text::{NbtString, StrRef};
pub use view::{CompoundRef, Elements, Entries, ListRef, NbtRef};
pub use wire::NbtFormat;

/// Runs the guide's examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Guide;
