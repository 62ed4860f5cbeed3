//! The jobs. Each gives a peer its fastest way to the same result.

mod borrowed;
mod owned;
mod structs;
mod text;
mod world;

use nbtkit::{NamedTag, NbtFormat, NbtReadOptions, NbtWriteOptions};
pub use world::scan;

use crate::inputs::Group;
use crate::race::Race;

type Job = (&'static str, fn(&Race, &Group));

pub const ON_DOCUMENTS: [Job; 8] = [
    ("index", borrowed::index),
    ("get", borrowed::get),
    ("owned", owned::read),
    ("write", owned::write),
    ("serde", structs::read),
    ("snbt-print", text::print),
    ("snbt-parse", text::parse),
    ("edit", owned::edit),
];

const PLAIN: NbtWriteOptions = NbtWriteOptions::uncompressed(NbtFormat::Java);

fn tree(bytes: &[u8]) -> NamedTag {
    nbtkit::read_bytes(bytes, &NbtReadOptions::default()).expect("a document that was loaded reads")
}

/// Whether two files have the same values, in any key order.
fn same_values(a: &[u8], b: &[u8]) -> bool {
    same_tags(&tree(a).tag.into(), &tree(b).tag.into())
}

fn same_tags(a: &nbtkit::NbtTag, b: &nbtkit::NbtTag) -> bool {
    let mut differences = 0;
    let count = |_: &str, _| {
        differences += 1;
        Ok(())
    };
    nbtkit::diff(a, b, false, count).is_ok() && differences == 0
}
