//! The jobs. Each gives a peer its fastest way to the same result.

mod borrowed;
mod build;
mod change;
#[cfg(feature = "others")]
mod chunk_store;
mod every_value;
mod owned;
mod packet;
mod payloads;
mod player;
mod structs;
#[cfg(feature = "others")]
mod text;
#[cfg(feature = "others")]
mod world;

pub use every_value::checksum;
use na_nbt::{BigEndian, ValueOwn};
use nbtkit::{NamedTag, NbtFormat, NbtReadOptions, NbtWriteOptions};
pub use owned::to_hold;

use self::payloads::{Chat, Item};
use crate::inputs::Group;
use crate::race::Race;

type Job = (&'static str, fn(&Race, &Group));

/// These run on every group.
pub const ON_DOCUMENTS: &[Job] = &[
    ("index", borrowed::index),
    ("index-bedrock", borrowed::index_bedrock),
    ("get", borrowed::get),
    ("view-all", every_value::of_views),
    ("read", owned::read),
    ("hold", owned::hold),
    ("read-set-write", change::read_set_write),
    ("read-all", every_value::of_trees),
    ("write", owned::write),
    ("write-built", owned::write_built),
    ("owned", owned::convert),
    ("edit", change::edit),
    ("update", change::update),
    ("serde", structs::read),
    #[cfg(feature = "others")]
    ("snbt-print", text::print),
    #[cfg(feature = "others")]
    ("snbt-parse", text::parse),
];

type MadeUpJob = (&'static str, &'static str, fn(&Race));

/// These make their own input, whose name comes second.
pub const ON_MADE_UP: &[MadeUpJob] = &[
    ("build", "inventory", build::inventory),
    ("build", "packet", build::packet),
    ("to-bytes", "player", player::write_player),
    ("to-bytes", "packet", player::write_packet),
    ("from-bytes", "player", player::read_player),
    ("from-bytes", "packet", player::read_packet),
    ("packet-view", "packet", packet::view::<Chat>),
    ("packet-view", "item", packet::view::<Item>),
    ("packet-view-from", "packet", packet::view_from::<Chat>),
    ("packet-view-from", "item", packet::view_from::<Item>),
    ("packet-read", "packet", packet::read::<Chat>),
    ("packet-read", "item", packet::read::<Item>),
    ("packet-read-from", "packet", packet::read_from::<Chat>),
    ("packet-read-from", "item", packet::read_from::<Item>),
    ("packet-read-unbuffered", "packet", packet::read_unbuffered::<Chat>),
    ("packet-read-unbuffered", "item", packet::read_unbuffered::<Item>),
    ("packet-deserialize", "packet", packet::deserialize::<Chat>),
    ("packet-deserialize", "item", packet::deserialize::<Item>),
    ("packet-deserialize-from", "packet", packet::deserialize_from::<Chat>),
    ("packet-deserialize-from", "item", packet::deserialize_from::<Item>),
    ("packet-write", "packet", packet::write::<Chat>),
    ("packet-write", "item", packet::write::<Item>),
    ("packet-write-to", "packet", packet::write_to::<Chat>),
    ("packet-write-to", "item", packet::write_to::<Item>),
    ("packet-serialize", "packet", packet::serialize::<Chat>),
    ("packet-serialize", "item", packet::serialize::<Item>),
    ("packet-serialize-to", "packet", packet::serialize_to::<Chat>),
    ("packet-serialize-to", "item", packet::serialize_to::<Item>),
];

type RegionJob = (&'static str, fn(&Race, &[std::path::PathBuf]) -> crate::Result<()>);

/// These run on the region files of each group of chunks.
pub const ON_REGIONS: &[RegionJob] = &[
    #[cfg(feature = "others")]
    ("scan", world::scan),
    #[cfg(feature = "others")]
    ("chunk-read", chunk_store::read),
    #[cfg(feature = "others")]
    ("chunk-read-file", chunk_store::read_files),
    #[cfg(feature = "others")]
    ("chunk-rewrite", chunk_store::rewrite),
    #[cfg(feature = "others")]
    ("chunk-rewrite-file", chunk_store::rewrite_files),
    #[cfg(feature = "others")]
    ("chunk-rewrite-synced", chunk_store::rewrite_synced),
    #[cfg(feature = "others")]
    ("chunk-rewrite-stored", chunk_store::rewrite_stored),
];

/// The jobs whose rows against na_nbt make the geometric mean.
pub const EVERYDAY: &[&str] = &[
    "index",
    "index-bedrock",
    "view-all",
    "read",
    "hold",
    "read-set-write",
    "read-all",
    "write",
    "build",
    "to-bytes",
    "from-bytes",
];

const PLAIN: NbtWriteOptions = NbtWriteOptions::uncompressed(NbtFormat::Java);

pub fn tree(bytes: &[u8]) -> NamedTag {
    nbtkit::read_bytes(bytes, &NbtReadOptions::default()).expect("a document that was loaded reads")
}

pub fn na_tree(bytes: &[u8]) -> Option<ValueOwn<BigEndian>> {
    na_nbt::read_owned::<BigEndian, BigEndian>(bytes).ok()
}

/// Whether two files have the same values, in any key order.
#[cfg(any(feature = "others", feature = "simdnbt"))]
fn same_values(a: &[u8], b: &[u8]) -> bool {
    same_tags(&tree(a).tag.into(), &tree(b).tag.into())
}

#[cfg(any(feature = "others", feature = "simdnbt"))]
fn same_tags(a: &nbtkit::NbtTag, b: &nbtkit::NbtTag) -> bool {
    let mut differences = 0;
    let count = |_: &str, _| {
        differences += 1;
        Ok(())
    };
    nbtkit::diff(a, b, nbtkit::KeyOrder::Ignored, count).is_ok() && differences == 0
}
