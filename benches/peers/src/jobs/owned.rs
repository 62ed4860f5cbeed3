//! `owned`: bytes to a tree, drop included. `write`: a tree to bytes. `edit`: bytes to bytes with
//! one field changed.

use na_nbt::{BigEndian, ValueOwn, Writable, tag};
use nbtkit::{Edit, NamedTag, NbtTag, Reader};

use super::{PLAIN, same_values, tree};
use crate::inputs::Group;
use crate::race::Race;

fn na_tree(bytes: &[u8]) -> Option<ValueOwn<BigEndian>> {
    na_nbt::read_owned::<BigEndian, BigEndian>(bytes).ok()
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

pub fn read(race: &Race, group: &Group) {
    let mut reader = Reader::default();
    let mut ours = |bytes: &Vec<u8>| reader.read(bytes).unwrap().root().unwrap().to_tag().unwrap();
    let is = |ours: NbtTag, theirs: Vec<u8>| super::same_tags(&ours, &tree(&theirs).tag.into());
    race.each(
        "na_nbt",
        &group.documents,
        Vec::len,
        &mut ours,
        |bytes| na_tree(bytes),
        |_, a, b| is(a, b.write_to_vec::<BigEndian>()),
    );
    let fastnbt = |bytes: &Vec<u8>| fastnbt::from_bytes::<fastnbt::Value>(bytes).ok();
    race.each("fastnbt", &group.documents, Vec::len, &mut ours, fastnbt, |_, a, b| {
        is(a, fastnbt::to_bytes(&b).unwrap())
    });
    #[cfg(feature = "simdnbt")]
    race.each(
        "simdnbt",
        &group.documents,
        Vec::len,
        &mut ours,
        |bytes| simd_tree(bytes),
        |_, a, b| is(a, simd_bytes(&b)),
    );
}

pub fn write(race: &Race, group: &Group) {
    fn against<T>(
        race: &Race,
        group: &Group,
        peer: &str,
        read: impl Fn(&[u8]) -> Option<T>,
        write: impl Fn(&T) -> Vec<u8>,
    ) {
        // Each side's trees are built together, so that neither lies scattered among the other's.
        let ours: Vec<_> = group.documents.iter().map(|bytes| tree(bytes)).collect();
        let cases: Vec<(&Vec<u8>, NamedTag, _)> =
            group.documents.iter().zip(ours).map(|(bytes, ours)| (bytes, ours, read(bytes))).collect();
        let ours = |case: &(_, NamedTag, _)| nbtkit::write_bytes(&case.1, &PLAIN).unwrap();
        race.each(
            peer,
            &cases,
            |case| case.0.len(),
            ours,
            |case| case.2.as_ref().map(&write),
            |_, a, b| same_values(&a, &b),
        );
    }
    against(race, group, "na_nbt", na_tree, |tree| tree.write_to_vec::<BigEndian>());
    against(
        race,
        group,
        "fastnbt",
        |bytes| fastnbt::from_bytes::<fastnbt::Value>(bytes).ok(),
        |tree| fastnbt::to_bytes(tree).unwrap(),
    );
    #[cfg(feature = "simdnbt")]
    against(race, group, "simdnbt", simd_tree, simd_bytes);
}

/// Sets `DataVersion`, which a document that lacks it gains.
pub fn edit(race: &Race, group: &Group) {
    let (mut reader, edit) = (Reader::default(), Edit::set("DataVersion".parse().unwrap(), 7));
    let ours = |bytes: &Vec<u8>| reader.read(bytes).unwrap().splice(&edit).unwrap().unwrap();
    let na_nbt = |bytes: &Vec<u8>| {
        let ValueOwn::Compound(mut root) = na_tree(bytes)? else { return None };
        match root.get_mut_::<tag::Int>("DataVersion") {
            Some(version) => version.set(7),
            None => _ = root.insert("DataVersion", 7),
        }
        Some(ValueOwn::Compound(root).write_to_vec::<BigEndian>())
    };
    race.each("na_nbt", &group.documents, Vec::len, ours, na_nbt, |_, a, b| same_values(&a, &b));
}
