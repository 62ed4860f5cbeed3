//! Owned trees. `read`: bytes to a tree in one call. `owned`: the same with a reader that is kept.
//! `hold`: many trees at once. These include the drop. `write`: a tree that was read to bytes.
//! `write-built`: the same for a tree that was built value by value.

use std::hint::black_box;

use na_nbt::{BigEndian, Writable};
use nbtkit::{NamedTag, NbtCompound, NbtList, NbtTag, Reader};

use super::{PLAIN, na_tree, tree};
use crate::inputs::Group;
use crate::race::Race;

/// How many trees `hold` and `memory` keep.
pub const HELD: usize = 200;

#[cfg(feature = "others")]
fn fast_tree(bytes: &[u8]) -> Option<fastnbt::Value> {
    fastnbt::from_bytes(bytes).ok()
}

#[cfg(feature = "simdnbt")]
fn simd_tree(bytes: &[u8]) -> Option<simdnbt::owned::Nbt> {
    simdnbt::owned::read(&mut std::io::Cursor::new(bytes)).ok()
}

#[cfg(feature = "simdnbt")]
fn simd_bytes(tree: &simdnbt::owned::Nbt) -> Vec<u8> {
    let mut bytes = Vec::new();
    tree.write(&mut bytes);
    bytes
}

fn bytes_of(tree: &NamedTag) -> Vec<u8> {
    nbtkit::write_bytes(tree, &PLAIN).unwrap()
}

fn race_reading<T>(race: &Race, group: &Group, mut read: impl FnMut(&[u8]) -> T, write: impl Fn(T) -> Vec<u8>) {
    let documents = &group.documents;
    let mut ours = |bytes: &Vec<u8>| read(bytes);
    race.each(
        "na_nbt",
        documents,
        Vec::len,
        &mut ours,
        |bytes| na_tree(bytes),
        |_, a, b| write(a) == b.write_to_vec::<BigEndian>(),
    );
    #[cfg(feature = "others")]
    race.each(
        "fastnbt",
        documents,
        Vec::len,
        &mut ours,
        |bytes| fast_tree(bytes),
        |_, a, b| super::same_values(&write(a), &fastnbt::to_bytes(&b).unwrap()),
    );
    #[cfg(feature = "simdnbt")]
    race.each(
        "simdnbt",
        documents,
        Vec::len,
        &mut ours,
        |bytes| simd_tree(bytes),
        |_, a, b| super::same_values(&write(a), &simd_bytes(&b)),
    );
}

pub fn read(race: &Race, group: &Group) {
    race_reading(race, group, tree, |tree| bytes_of(&tree));
}

pub fn convert(race: &Race, group: &Group) {
    let mut reader = Reader::default();
    let read = |bytes: &[u8]| reader.read(bytes).unwrap().root().unwrap().to_tag().unwrap();
    race_reading(race, group, read, |tag| bytes_of(&NamedTag::new("", tag.try_into().unwrap())));
}

/// `HELD` documents that both sides read, evenly from the group, with repeats if it has fewer.
pub fn to_hold<'g>(race: &Race, group: &'g Group) -> Option<Vec<&'g [u8]>> {
    let shared: Vec<_> = group.documents.iter().filter(|bytes| na_tree(bytes).is_some()).collect();
    race.left_out("na_nbt", group.documents.len() - shared.len(), group.documents.len());
    (0..HELD).map(|number| Some(shared.get(number * shared.len() / HELD)?.as_slice())).collect()
}

pub fn hold(race: &Race, group: &Group) {
    race.each(
        "na_nbt",
        to_hold(race, group).as_slice(),
        |documents| documents.iter().map(|bytes| bytes.len()).sum(),
        |documents| documents.iter().map(|bytes| tree(black_box(bytes))).collect::<Vec<_>>(),
        |documents| Some(documents.iter().map(|bytes| na_tree(black_box(bytes)).unwrap()).collect::<Vec<_>>()),
        |_, a, b| a.iter().map(bytes_of).eq(b.iter().map(|tree| tree.write_to_vec::<BigEndian>())),
    );
}

fn race_writing(race: &Race, group: &Group, make: fn(&[u8]) -> NamedTag) {
    fn against<T>(
        (race, group, ours): (&Race, &Group, &[NamedTag]),
        peer: &str,
        read: impl Fn(&[u8]) -> Option<T>,
        write: impl Fn(&T) -> Vec<u8>,
        agree: fn(&[u8], &[u8]) -> bool,
    ) {
        let cases: Vec<_> =
            group.documents.iter().zip(ours).map(|(bytes, ours)| (bytes.len(), ours, read(bytes))).collect();
        race.each(
            peer,
            &cases,
            |case| case.0,
            |case| bytes_of(case.1),
            |case| case.2.as_ref().map(&write),
            |_, a, b| agree(&a, &b),
        );
    }
    // Each side's trees are built together, so that neither lies scattered among the other's.
    let ours: Vec<_> = group.documents.iter().map(|bytes| make(bytes)).collect();
    let shared = (race, group, &ours[..]);
    against(shared, "na_nbt", na_tree, |tree| tree.write_to_vec::<BigEndian>(), |a, b| a == b);
    #[cfg(feature = "others")]
    against(shared, "fastnbt", fast_tree, |tree| fastnbt::to_bytes(tree).unwrap(), super::same_values);
    #[cfg(feature = "simdnbt")]
    against(shared, "simdnbt", simd_tree, simd_bytes, super::same_values);
}

pub fn write(race: &Race, group: &Group) {
    race_writing(race, group, tree);
}

/// The peers keep none of their input, so a tree that they read is as one that was built.
pub fn write_built(race: &Race, group: &Group) {
    race_writing(race, group, |bytes| NamedTag::new("", rebuild_compound(&tree(bytes).tag)));
}

fn rebuild_compound(source: &NbtCompound) -> NbtCompound {
    let mut compound = NbtCompound::new();
    for (key, value) in source.iter() {
        compound.set(key, rebuild(value));
    }
    compound
}

fn rebuild(source: &NbtTag) -> NbtTag {
    match source {
        NbtTag::Compound(source) => rebuild_compound(source).into(),
        NbtTag::List(source) => {
            let mut list = NbtList::of_kind(source.element_kind());
            source.iter().for_each(|element| list.push(rebuild(element)).unwrap());
            list.into()
        }
        leaf => leaf.clone(),
    }
}
