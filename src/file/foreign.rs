//! Files that are taken for NBT or SNBT, and are something else.

use std::path::Path;

use crate::error::{Error, ErrorKind};
use crate::game::files::PACK_EXTENSION;
use crate::node::Node;
use crate::print::is_bare_key;

/// What a file is, and what to do with it, if its decompressed bytes start in a known way.
#[cold]
pub(super) fn identify(bytes: &[u8]) -> Option<Error> {
    let text = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    let (kind, what) = match bytes {
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
            (ErrorKind::UnsupportedFeature, "a zip archive, not NBT; unpack it first")
        }
        [0x0A, 0xE5, 0xBB, 0x36, ..] => {
            (ErrorKind::UnsupportedFeature, "an Axiom blueprint, not NBT; export it from Axiom as a schematic")
        }
        [0x1F, 0x8B, 8, ..] => {
            (ErrorKind::MalformedData, "gzip inside compressed data: it was compressed twice; decompress it once first")
        }
        _ if text.starts_with(b"H4sI") => {
            (ErrorKind::MalformedData, "gzip written as base64; decode it first, as with `base64 -d`")
        }
        _ => return None,
    };
    Some(Error::new(kind, format_args!("this is {what}")))
}

/// Whether any of a file's extensions is one of JSON's, as in `pack.mcmeta` and `a.json5.bak`.
pub(super) fn has_json_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let mut extensions = name.split('.').skip(1);
    extensions.any(|part| part.starts_with("json") || part.ends_with("json") || part.starts_with(PACK_EXTENSION))
}

/// Whether the first key of a tree that could do without quotes is `key`, if there is one.
pub(super) fn first_bare_key_is<'a>(tag: impl Node<'a>, key: &str) -> Option<bool> {
    for (own, value) in tag.entries() {
        if own.held_bytes().is_some_and(is_bare_key) {
            return Some(own == key);
        }
        if let found @ Some(_) = first_bare_key_is(value, key) {
            return found;
        }
    }
    tag.elements().take_while(|element| element.kind().nests()).find_map(|element| first_bare_key_is(element, key))
}
