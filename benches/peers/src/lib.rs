//! Times nbtkit beside other NBT crates.

pub mod inputs;
pub mod jobs;
pub mod options;
#[cfg(feature = "others")]
pub mod programs;
pub mod race;

/// Any error; a benchmark only reports it.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
