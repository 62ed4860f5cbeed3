//! Whole-world programs on other crates, which `peers` times in process and `programs` runs alone.

use std::fs;
use std::io::{Cursor, Read};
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

/// What a program counted, and how many regions it left out.
#[derive(Default)]
pub struct Tally {
    pub count: u64,
    pub left_out: usize,
}

/// The stream of each chunk, or `None` for one that is damaged, external or not zlib.
fn zlib_streams(region: &[u8]) -> impl Iterator<Item = Option<&[u8]>> {
    let number = |at: usize| Some(u32::from_be_bytes(*region.get(at..)?.first_chunk()?) as usize);
    (0..1024).map(move |slot| number(4 * slot)).filter(|&entry| entry != Some(0)).map(move |entry| {
        let start = (entry? >> 8) * 4096;
        region.get(start + 4..start + 4 + number(start)?)?.strip_prefix(&[2])
    })
}

/// Adds up what `count` gives for each region. One that it fails on is left out, and so is one with
/// any chunk but plain zlib, because mca panics on an external chunk.
fn tally(files: &[PathBuf], mut count: impl FnMut(&Path, &[u8]) -> Result<u64>) -> Result<Tally> {
    let (mut region, mut tally) = (Vec::new(), Tally::default());
    for file in files {
        region.clear();
        fs::File::open(file)?.read_to_end(&mut region)?;
        match zlib_streams(&region).all(|stream| stream.is_some()).then(|| count(file, &region)) {
            Some(Ok(count)) => tally.count += count,
            _ => tally.left_out += 1,
        }
    }
    Ok(tally)
}

/// The floor of any scan: reads the files and inflates each chunk with libdeflate, into buffers
/// that it reuses. Counts the decompressed bytes.
pub fn floor(files: &[PathBuf]) -> Result<Tally> {
    // Clearing a buffer that fits any chunk would outweigh a scan of a few small regions.
    let (mut libdeflate, mut chunk) = (libdeflater::Decompressor::new(), vec![0; 64 << 10]);
    let mut inflate = |stream: &[u8]| loop {
        match libdeflate.zlib_decompress(stream, &mut chunk) {
            Err(libdeflater::DecompressionError::InsufficientSpace) => chunk.resize(2 * chunk.len(), 0),
            size => return Ok(size? as u64),
        }
    };
    tally(files, |_, region| zlib_streams(region).flatten().map(&mut inflate).sum())
}

/// How many chunks have an `InhabitedTime`, by mca and na_nbt.
pub fn count_with_mca(files: &[PathBuf]) -> Result<Tally> {
    tally(files, |_, bytes| {
        let (mut region, mut count) = (mca::RegionReader::new(bytes)?, 0);
        for slot in 0..1024u16 {
            let Some(chunk) = region.chunk((slot % 32) as u8, (slot / 32) as u8)? else { continue };
            let document = na_nbt::read_borrowed::<BigEndian>(chunk)?;
            let root = document.root();
            count += u64::from(root.get("InhabitedTime").or_else(|| root.get("Level")?.get("InhabitedTime")).is_some());
        }
        Ok(count)
    })
}

/// How many chunks have an `InhabitedTime`, by fastanvil and fastnbt.
pub fn count_with_fastanvil(files: &[PathBuf]) -> Result<Tally> {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Chunk {
        inhabited_time: Option<i64>,
        level: Option<Box<Chunk>>,
    }
    tally(files, |_, bytes| {
        let mut count = 0;
        for chunk in fastanvil::Region::from_stream(Cursor::new(bytes))?.iter() {
            let chunk: Chunk = fastnbt::from_bytes(&chunk?.data)?;
            count += u64::from(chunk.inhabited_time.or_else(|| chunk.level?.inhabited_time).is_some());
        }
        Ok(count)
    })
}

/// Sets `InhabitedTime` wherever a root has it, by fastanvil and fastnbt, and counts how often.
/// Each region is built in memory and written once, without a sync.
pub fn set_with_fastanvil(files: &[PathBuf], ticks: i64) -> Result<Tally> {
    let mut saved = Ok(());
    let tally = tally(files, |file, bytes| {
        let (mut count, mut new) = (0, fastanvil::Region::create(Cursor::new(Vec::new()))?);
        for chunk in fastanvil::Region::from_stream(Cursor::new(bytes))?.iter() {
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
        if count > 0 && saved.is_ok() {
            saved = fs::write(file, new.into_inner()?.into_inner());
        }
        Ok(count)
    });
    saved?;
    tally
}
