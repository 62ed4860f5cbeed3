//! Whole-world programs on other crates, which `peers` times in process and `programs` runs alone.

use std::collections::HashMap;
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

/// The floor of any scan: reads the files and inflates each chunk with sirocco, into buffers
/// that it reuses. Counts the decompressed bytes.
pub fn floor(files: &[PathBuf]) -> Result<Tally> {
    // Clearing a buffer that fits any chunk would outweigh a scan of a few small regions.
    let (mut decoder, mut chunk) = (sirocco::inflate::Decoder::new(sirocco::Format::Zlib), vec![0; 64 << 10]);
    let mut inflate = |mut stream: &[u8]| loop {
        let progress = decoder.decompress(stream, &mut chunk, true)?;
        if progress.done {
            return Ok(decoder.total_out());
        }
        stream = &stream[progress.consumed..];
        chunk.resize(2 * chunk.len(), 0);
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

/// How many blocks are not air, from a tally by name: by fastanvil, with a lean struct that borrows
/// its names and indices, and a count for each palette's entries. For chunks from 1.18 to 26.2.
pub fn blocks_with_fastanvil(files: &[PathBuf]) -> Result<Tally> {
    #[derive(serde::Deserialize)]
    struct Chunk<'a> {
        #[serde(borrow, default)]
        sections: Vec<Section<'a>>,
    }
    #[derive(serde::Deserialize)]
    struct Section<'a> {
        #[serde(borrow)]
        block_states: Option<States<'a>>,
    }
    #[derive(serde::Deserialize)]
    struct States<'a> {
        #[serde(borrow)]
        palette: Vec<State<'a>>,
        #[serde(borrow)]
        data: Option<fastnbt::borrow::LongArray<'a>>,
    }
    #[derive(serde::Deserialize)]
    struct State<'a> {
        #[serde(rename = "Name")]
        name: &'a str,
    }
    let (mut by_name, mut counts) = (HashMap::<String, u64>::new(), Vec::new());
    let regions = tally(files, |_, bytes| {
        for chunk in fastanvil::Region::from_stream(Cursor::new(bytes))?.iter() {
            let bytes = chunk?.data;
            let sections = fastnbt::from_bytes::<Chunk<'_>>(&bytes)?.sections;
            for States { palette, data } in sections.into_iter().filter_map(|section| section.block_states) {
                let (bits, mut left) = (palette.len().next_power_of_two().ilog2().max(4), 4096);
                counts.clear();
                counts.resize(1 << bits, 0);
                for long in data.iter().flat_map(|data| data.iter()) {
                    let fields = left.min(64 / bits);
                    (0..fields).for_each(|field| counts[(long >> (field * bits)) as usize & ((1 << bits) - 1)] += 1);
                    left -= fields;
                }
                counts[0] += u64::from(left);
                for (state, &count) in palette.iter().zip(&counts) {
                    match by_name.get_mut(state.name) {
                        Some(sum) => *sum += count,
                        None => _ = by_name.insert(state.name.to_owned(), count),
                    }
                }
            }
        }
        Ok(0)
    })?;
    by_name.retain(|name, _| !["minecraft:air", "minecraft:cave_air", "minecraft:void_air"].contains(&&**name));
    Ok(Tally { count: by_name.values().sum(), ..regions })
}

/// Writes an uncompressed Sponge schematic of 200 million blocks, a byte for each.
pub fn write_large_schematic(file: &Path) -> Result<Tally> {
    use nbtkit::{NamedTag, NbtCompound, NbtFormat, NbtTag, NbtWriteOptions, nbt};
    const BLOCKS: u32 = 200_000_000;
    let palette = NbtCompound::from_iter((0..100).map(|index| (format!("bench:b{index}"), NbtTag::Int(index))));
    let data =
        NbtTag::ByteArray((0..BLOCKS).map(|cell| ((cell / 5).wrapping_mul(2_654_435_761) % 100) as i8).collect());
    let root = nbt!({ "Version": 2, "Width": 1000i16, "Height": 200i16, "Length": 1000i16, "Palette": palette, "BlockData": data });
    nbtkit::write_file(
        file,
        &NamedTag::new("Schematic", root.try_into()?),
        &NbtWriteOptions::uncompressed(NbtFormat::Java),
    )?;
    Ok(Tally { count: BLOCKS.into(), left_out: 0 })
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
