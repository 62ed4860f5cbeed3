//! Counts, for each block, the sections of a region (1.18 or later) that have it in their palette.
//!
//! `cargo run --example serde_read -- world/region/r.0.0.mca`

use std::collections::BTreeMap;

use nbtkit::region::Region;
use nbtkit::{ArrayRef, Reader};
use serde::Deserialize;

#[derive(Deserialize)]
struct Chunk<'a> {
    #[serde(rename = "Status")]
    status: &'a str,
    #[serde(default)]
    sections: Vec<Section<'a>>,
}

#[derive(Deserialize)]
struct Section<'a> {
    /// Missing where a section holds only light.
    #[serde(borrow)]
    block_states: Option<BlockStates<'a>>,
}

#[derive(Deserialize)]
struct BlockStates<'a> {
    #[serde(borrow)]
    palette: Vec<Block<'a>>,
    /// Missing where the whole section is one block.
    data: Option<ArrayRef<'a, i64>>,
}

#[derive(Deserialize)]
struct Block<'a> {
    #[serde(rename = "Name")]
    name: &'a str,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let region = Region::open(std::env::args_os().nth(1).ok_or("usage: serde_read REGION")?)?;
    let mut reader = Reader::default();
    let mut sections_with = BTreeMap::<String, usize>::new();
    for position in region.chunks() {
        let chunk: Chunk = nbtkit::serde::from_node(reader.read_chunk(&region, position)?.root()?)?;
        let mut longs = 0;
        for states in chunk.sections.iter().filter_map(|section| section.block_states.as_ref()) {
            longs += states.data.map_or(0, ArrayRef::len);
            let mut names: Vec<_> = states.palette.iter().map(|block| block.name).collect();
            names.sort_unstable();
            names.dedup();
            names.into_iter().for_each(|name| *sections_with.entry(name.to_owned()).or_default() += 1);
        }
        println!("{position}: {}, {longs} longs of block data", chunk.status);
    }
    sections_with.iter().for_each(|(name, count)| println!("{count:>6} {name}"));
    Ok(())
}
