//! Blocks: read, counted and replaced in every form.

mod corpus;
mod forms;
mod reading;
mod replacing;

use std::collections::BTreeMap;

use nbtkit::blocks::{BlockFilter, Blocks};
use nbtkit::{Document, NbtFormat, NbtTag};

fn java(root: &NbtTag) -> Document {
    crate::support::document(root, NbtFormat::Java)
}

fn every_block(blocks: &Blocks<'_>) -> BTreeMap<[i64; 3], String> {
    BTreeMap::from_iter(listed(blocks, &BlockFilter::all()))
}

fn listed(blocks: &Blocks<'_>, filter: &BlockFilter) -> Vec<([i64; 3], String)> {
    let mut all = Vec::new();
    let add = |place, state: nbtkit::blocks::BlockState<'_>| {
        all.push((place, state.to_string()));
        Ok(())
    };
    blocks.try_for_each(filter, add).unwrap();
    all
}

/// The same numbers below `limit` for each seed, of which each occurs if there is room.
fn scattered(len: usize, limit: u32, seed: u64) -> Vec<u32> {
    let next = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    let random = std::iter::successors(Some(seed), next).map(|state| (state >> 32) as u32 % limit);
    (0..limit).rev().chain(random).take(len).collect()
}
