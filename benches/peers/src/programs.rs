//! Whole-world programs on other crates, which `peers` times in process and `programs` runs alone.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use na_nbt::{BigEndian, ValueRef};

use crate::Result;

/// The `.mca` files at or below `path` that have a header.
pub fn regions(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        let is_region = path.extension().is_some_and(|extension| extension == "mca") && path.metadata()?.len() >= 8192;
        return Ok(Vec::from_iter(is_region.then(|| path.to_owned())));
    }
    let mut all = Vec::new();
    for entry in fs::read_dir(path)? {
        all.extend(regions(&entry?.path())?);
    }
    all.sort();
    Ok(all)
}

fn read_into(buffer: &mut Vec<u8>, file: &Path) -> Result<()> {
    buffer.clear();
    std::io::Read::read_to_end(&mut fs::File::open(file)?, buffer)?;
    Ok(())
}

/// The floor of any scan: reads the files and inflates each zlib chunk with libdeflate, into
/// buffers that it reuses. Returns the decompressed bytes.
pub fn floor(files: &[PathBuf]) -> Result<u64> {
    let (mut region, mut chunk) = (Vec::new(), vec![0; 16 << 20]);
    let mut libdeflate = libdeflater::Decompressor::new();
    let mut total = 0;
    for file in files {
        read_into(&mut region, file)?;
        let number =
            |at: usize| u32::from_be_bytes([region[at], region[at + 1], region[at + 2], region[at + 3]]) as usize;
        for start in (0..1024).map(|slot| (number(4 * slot) >> 8) * 4096).filter(|&start| start > 0) {
            total += libdeflate.zlib_decompress(&region[start + 5..start + 4 + number(start)], &mut chunk)? as u64;
        }
    }
    Ok(total)
}

/// How many chunks have an `InhabitedTime`, by mca and na_nbt.
pub fn count_with_mca(files: &[PathBuf]) -> Result<u64> {
    let (mut bytes, mut count) = (Vec::new(), 0);
    for file in files {
        read_into(&mut bytes, file)?;
        let mut region = mca::RegionReader::new(&bytes)?;
        for slot in 0..1024u16 {
            let Some(chunk) = region.chunk((slot % 32) as u8, (slot / 32) as u8)? else { continue };
            let document = na_nbt::read_borrowed::<BigEndian>(chunk)?;
            let root = document.root();
            count += u64::from(root.get("InhabitedTime").or_else(|| root.get("Level")?.get("InhabitedTime")).is_some());
        }
    }
    Ok(count)
}

/// How many chunks have an `InhabitedTime`, by fastanvil and fastnbt.
pub fn count_with_fastanvil(files: &[PathBuf]) -> Result<u64> {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Chunk {
        inhabited_time: Option<i64>,
        level: Option<Box<Chunk>>,
    }
    let (mut bytes, mut count) = (Vec::new(), 0);
    for file in files {
        read_into(&mut bytes, file)?;
        for chunk in fastanvil::Region::from_stream(Cursor::new(&bytes))?.iter() {
            let chunk: Chunk = fastnbt::from_bytes(&chunk?.data)?;
            count += u64::from(chunk.inhabited_time.or_else(|| chunk.level?.inhabited_time).is_some());
        }
    }
    Ok(count)
}

/// Sets `InhabitedTime` wherever a root has it, by fastanvil and fastnbt, and returns how often.
/// Each region is built in memory and written once, without a sync.
pub fn set_with_fastanvil(files: &[PathBuf], ticks: i64) -> Result<u64> {
    let mut count = 0;
    for file in files {
        let (before, mut new) = (count, fastanvil::Region::create(Cursor::new(Vec::new()))?);
        for chunk in fastanvil::Region::from_stream(Cursor::new(fs::read(file)?))?.iter() {
            let chunk = chunk?;
            let mut root: fastnbt::Value = fastnbt::from_bytes(&chunk.data)?;
            if let fastnbt::Value::Compound(root) = &mut root
                && let Some(time) = root.get_mut("InhabitedTime")
            {
                *time = fastnbt::Value::Long(ticks);
                count += 1;
            }
            new.write_chunk(chunk.x, chunk.z, &fastnbt::to_bytes(&root)?)?;
        }
        if count > before {
            fs::write(file, new.into_inner()?.into_inner())?;
        }
    }
    Ok(count)
}
