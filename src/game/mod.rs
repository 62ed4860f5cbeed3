//! What Minecraft's data means. Every key, file name and folder name of the game is here, once.
//!
//! `folders` and `level::last_played` lie below `save`, which must refuse a world in use. Nothing here
//! reads a store or saves a file.

#[cfg(feature = "world")]
pub(crate) mod bedrock;
#[cfg(feature = "world")]
pub mod blocks;
pub(crate) mod chunk;
pub(crate) mod contents;
pub(crate) mod files;
pub(crate) mod folders;
pub(crate) mod holders;
pub(crate) mod kept;
pub(crate) mod level;
pub(crate) mod palette;
pub(crate) mod players;
pub(crate) mod position;
pub(crate) mod schematic;
