//! Where chunks kept their data before 1.18.

use crate::edit::Edit;
use crate::path::{Fallback, NbtPath};

/// `sections` is not among the names: the old `Sections` hold their blocks in another form.
const BEFORE_1_18: Fallback = Fallback {
    under: "Level",
    names: &[
        ("block_entities", "TileEntities"),
        ("entities", "Entities"),
        ("block_ticks", "TileTicks"),
        ("fluid_ticks", "LiquidTicks"),
        ("structures", "Structures"),
    ],
};

impl NbtPath {
    /// The path for chunks of any version: where the root lacks the first key, it is looked for
    /// under `Level`, where chunks kept their data before 1.18.
    ///
    /// There, `block_entities`, `entities`, `block_ticks`, `fluid_ticks` and `structures` also stand
    /// for their old names, such as `TileEntities`.
    pub fn for_chunks(&self) -> Self {
        self.falling_back(&BEFORE_1_18)
    }
}

impl Edit {
    /// The edit for chunks of any version, as [`NbtPath::for_chunks`] has it. A merge into the root
    /// reaches the keys under `Level` too.
    pub fn for_chunks(&self) -> Self {
        self.with_path(self.path().for_chunks())
    }
}
