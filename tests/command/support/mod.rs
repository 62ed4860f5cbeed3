//! What the tests share: a folder to run the command in, and regions built byte by byte.

mod raw_region;
mod sandbox;

use nbtkit::{NamedTag, NbtFormat, NbtTag, NbtWriteOptions};
pub use raw_region::{GZIP, PLAIN, RawRegion, SECTOR, ZLIB, gzip, zlib};
pub use sandbox::{Run, Sandbox, project};

/// Files of the sample world, as `Sandbox::with_world` has it.
pub const LEVEL: &str = "world/level.dat";
pub const TERRAIN: &str = "world/region/r.0.0.mca";
pub const GUEST: &str = "world/playerdata/00000000-0000-0001-0000-000000000002.dat";

pub fn encode(root: NbtTag, format: NbtFormat) -> Vec<u8> {
    nbtkit::write_bytes(&NamedTag::new("", root.try_into().unwrap()), &NbtWriteOptions::uncompressed(format)).unwrap()
}

/// Uncompressed Java NBT.
pub fn java(snbt: &str) -> Vec<u8> {
    encode(snbt.parse().unwrap(), NbtFormat::Java)
}

pub fn terrain(x: i32, z: i32, ticks: i64) -> Vec<u8> {
    java(&format!("{{xPos:{x},zPos:{z},InhabitedTime:{ticks}L}}"))
}

/// Bytes that do not compress.
pub fn noise(len: usize) -> Vec<i8> {
    let next = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    std::iter::successors(Some(1), next).map(|state| (state >> 56) as i8).take(len).collect()
}

/// A chunk of exactly `len` bytes, whose `InhabitedTime` is 1.
pub fn chunk_of_size(len: usize) -> Vec<u8> {
    let with_filler =
        |len| encode(nbtkit::nbt!({ "InhabitedTime": 1i64, "filler": NbtTag::ByteArray(noise(len)) }), NbtFormat::Java);
    with_filler(len - with_filler(0).len())
}

/// Too large for the 255 sectors that a slot can count.
pub const OVERSIZED: usize = 257 * SECTOR;
