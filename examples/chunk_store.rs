//! Keeps a region open as a server does: loads a chunk, changes it and saves it, many times over.
//!
//!     cargo run --example chunk_store

use nbtkit::region::{ChunkCompression, ChunkPos, ChunkStore};
use nbtkit::{NamedTag, NbtCompound, NbtFormat, NbtWriteOptions, Reader, Result};

const PLAIN: NbtWriteOptions = NbtWriteOptions::uncompressed(NbtFormat::Java);

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join(ChunkPos::new(0, 0).region_file_name());
    let (mut store, mut reader) = (ChunkStore::open(&path)?, Reader::default());

    for save in 1..=1000 {
        let at = ChunkPos::new(save % 4, 0);
        let mut chunk = match store.read(at, &mut reader)? {
            Some(stored) => stored.root()?.to_tag()?.try_into()?,
            None => NbtCompound::new(),
        };
        chunk.set_long("InhabitedTime", chunk.opt_long("InhabitedTime")?.unwrap_or(0) + 20);
        store.write(at, nbtkit::write_bytes(&NamedTag::new("", chunk), &PLAIN)?, ChunkCompression::Zlib)?;
        if save % 250 == 0 {
            store.sync()?;
            println!("synced after {save} saves: the file has {} bytes", path.metadata()?.len());
        }
    }

    store.remove(ChunkPos::new(3, 0))?;
    store.sync()?;
    for at in (0..4).map(|x| ChunkPos::new(x, 0)) {
        match store.read(at, &mut reader)? {
            Some(chunk) => println!("chunk {at}: {}", chunk.root()?),
            None => println!("chunk {at}: removed"),
        }
    }
    Ok(())
}
