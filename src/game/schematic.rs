//! Structures and schematics.

use std::path::Path;

use super::files::SCHEMATIC_EXTENSIONS;
use crate::view::NbtRef;

/// Whether a file is a structure or a schematic, whose coordinates are no place in any world.
pub(crate) fn is_schematic(file: &Path, root: NbtRef<'_>) -> bool {
    let extension = file.extension().unwrap_or_default();
    SCHEMATIC_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        || (root.get("size").is_some() && ["blocks", "structure"].iter().any(|key| root.get(key).is_some()))
}
