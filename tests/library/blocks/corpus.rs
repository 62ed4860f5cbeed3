//! Real regions and schematics, from the folder that `NBT_CORPUS` names.

use std::collections::BTreeMap;
use std::path::PathBuf;

use nbtkit::blocks::{BlockFilter, Blocks, Replacement};
use nbtkit::region::Region;
use nbtkit::world::{BlockQuery, By, Event, Grouping, Walk};
use nbtkit::{NbtReadOptions, NbtRef, Reader};
use sha2::{Digest, Sha256};

use super::{java, listed};

/// Each file of `BLOCKS.tsv`, with the rest of its row.
fn rows() -> Vec<(PathBuf, String)> {
    let corpus = PathBuf::from(std::env::var_os("NBT_CORPUS").expect("NBT_CORPUS must name the corpus"));
    let table = std::fs::read_to_string(corpus.join("BLOCKS.tsv")).unwrap();
    let rows = table.lines().skip(1).map(|row| row.split_once('\t').unwrap());
    let rows = Vec::from_iter(rows.map(|(file, rest)| (corpus.join(file), rest.to_owned())));
    assert!(!rows.is_empty());
    rows
}

#[test]
#[ignore = "needs the corpus in NBT_CORPUS"]
fn every_tally_is_what_an_independent_reader_expects() {
    for ((file, expected), by) in rows().iter().flat_map(|row| [(row, None), (row, Some(By::Y))]) {
        let mut tally = BTreeMap::<String, u64>::new();
        let add = |event: Event<nbtkit::world::BlockCount>| {
            event.item().into_iter().flatten().for_each(|row| *tally.entry(row.name).or_default() += row.count);
            Ok(())
        };
        Walk::new([file]).count_blocks(&BlockQuery::default(), Grouping { by, ..Grouping::default() }, add).unwrap();
        let digest = Sha256::digest(String::from_iter(tally.iter().map(|(name, count)| format!("{count}\t{name}\n"))));
        assert_eq!(&format!("{}\t{}\t{digest:x}", tally.values().sum::<u64>(), tally.len()), expected, "{file:?}");
    }
}

/// Turns the commonest block into air, and the rarest into a new one. Returns whether there were any.
fn check_replacing(root: NbtRef<'_>) -> bool {
    let blocks = Blocks::of(root).unwrap();
    let (tally, before) = (blocks.tally(&BlockFilter::default()).unwrap(), listed(&blocks, &BlockFilter::default()));
    let ends = [tally.iter().max_by_key(|(_, count)| *count), tally.iter().min_by_key(|(_, count)| *count)];
    let targets = if blocks.has_numeric_ids() { ["0:0", "255:7"] } else { ["minecraft:air", "new:block[a=b]"] };
    for ((old, count), new) in ends.into_iter().flatten().zip(targets) {
        let (root, replaced) = Replacement::new(old.parse().unwrap(), new).unwrap().apply(root).unwrap();
        assert_eq!(replaced.blocks, BTreeMap::from([(old.clone(), *count)]));
        let document = java(&root.unwrap());
        let after = listed(&Blocks::of(document.root().unwrap()).unwrap(), &BlockFilter::default());
        let is_old =
            |state: &str| state.strip_prefix(old).is_some_and(|rest| rest.is_empty() || rest.starts_with(['[', ':']));
        let expected = before.iter().map(|(place, state)| (place, if is_old(state) { new } else { state }));
        let expected = expected.filter(|&(_, state)| state != targets[0]);
        assert!(after.iter().map(|(place, state)| (place, &**state)).eq(expected), "{old} to {new}");
    }
    !tally.is_empty()
}

#[test]
#[ignore = "needs the corpus in NBT_CORPUS"]
fn a_replacement_leaves_every_other_real_block() {
    let mut reader = Reader::new(NbtReadOptions::any());
    for (file, _) in rows().into_iter().filter(|(_, row)| !row.starts_with("0\t")) {
        println!("{}", file.display());
        let has_blocks = if file.extension().is_some_and(|extension| extension == "mca") {
            let region = Region::open(&file).unwrap();
            region.chunks().any(|at| reader.read_chunk(&region, at).is_ok_and(|it| check_replacing(it.root().unwrap())))
        } else {
            check_replacing(reader.read_file(&file).unwrap().root().unwrap())
        };
        assert!(has_blocks);
    }
}
