//! The input is a chunk or a schematic, as SNBT or in any encoding.
#![no_main]

use std::collections::BTreeMap;

use nbtkit::blocks::{BlockFilter, Blocks, Replacement};
use nbtkit::{Format, NbtFormat, NbtReadOptions, NbtRef, Reader, Result};
use nbtkit_fuzz::{encode, rereader, small};

const NEW: &str = "fuzz:new";

type Read = for<'a> fn(NbtRef<'a>) -> Result<Blocks<'a>>;

/// Each block's place and name, in stored order.
fn listed(blocks: &Blocks<'_>) -> Vec<([i64; 3], String)> {
    let mut all = Vec::new();
    let listing = blocks.try_for_each(&BlockFilter::all(), |place, state| {
        all.push((place, state.name().into_owned()));
        Ok(())
    });
    listing.map(|()| all).unwrap()
}

fn check(root: NbtRef<'_>, read: Read, is_biomes: bool) -> Option<()> {
    let blocks = read(root).ok()?;
    let tally = blocks.tally(&BlockFilter::all());
    assert_eq!(blocks.validate().is_ok(), tally.is_ok());
    let (mut tally, mut by_y) = (tally.ok()?, BTreeMap::<String, u64>::new());
    tally.retain(|_, count| *count > 0);
    // A few bytes make a section of one state, and many of those would make a run slow.
    (tally.values().sum::<u64>() <= 1 << 15).then_some(())?;
    blocks
        .count_by_y(&BlockFilter::all(), |state, _, count| *by_y.entry(state.name().into()).or_default() += count)
        .unwrap();
    assert_eq!(by_y, tally);
    let before = listed(&blocks);
    let (place, old) = before.last()?;
    assert!(is_biomes || blocks.get(*place).unwrap().is_some());

    let (pattern, new) = (old.parse().ok()?, if blocks.has_numeric_ids() { "7" } else { NEW });
    let replacement = if is_biomes { Replacement::of_biomes(pattern, new) } else { Replacement::new(pattern, new) };
    let (changed, replaced) = replacement.ok()?.apply(root).ok()?;
    let (format, mut reader) = (Format::Binary(NbtFormat::Java), rereader());
    let bytes = encode(&[changed?], format).ok()?;
    let after = match read(reader.read_as(&bytes, format).unwrap().root().unwrap()) {
        // A raw NUL is written in Java's spelling, which is not plain text.
        Err(error) if error.message().contains("not plain text") => return None,
        after => after.unwrap(),
    };
    for (name, count) in replaced.blocks {
        *tally.get_mut(&name).unwrap() -= count;
        *tally.entry(new.into()).or_default() += count;
    }
    let mut found = after.tally(&BlockFilter::all()).unwrap();
    [&mut tally, &mut found].into_iter().for_each(|tally| tally.retain(|_, count| *count > 0));
    assert_eq!(found, tally);
    // Fine biomes that end as one are read in coarse cells.
    let is_kept = |(old, now): (&(_, String), (_, String))| old.0 == now.0 && (old.1 == now.1 || now.1 == new);
    assert!(is_biomes || before.iter().zip(listed(&after)).all(is_kept));
    Some(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut reader = Reader::new(small(NbtReadOptions::any()));
    let Ok(root) = reader.read(bytes).and_then(|document| document.root()) else { return };
    check(root, |root| Blocks::of(root), false);
    check(root, |root| Blocks::biomes_of(root), true);
});
