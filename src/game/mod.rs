//! What Minecraft's data means: its folders, its files and their keys.

mod chunk;
pub(crate) mod files;
pub(crate) mod folders;
pub(crate) mod kept;
pub(crate) mod level;
pub(crate) mod palette;
pub(crate) mod terrain;
