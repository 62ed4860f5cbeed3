//! Bytes to bytes with one int changed. `edit` splices it in, and `read-set-write` goes through an
//! owned tree; a document that lacks the int gains it. `update` changes it in a closure. na_nbt reads
//! a tree, changes it and writes it in all three.

use na_nbt::{BigEndian, ValueMut, ValueOwn, Writable, tag};
use nbtkit::{Edit, NbtTag, Reader};

use super::{PLAIN, na_tree, tree};
use crate::inputs::Group;
use crate::race::Race;

const NEW: i32 = 7;

fn race_setting(race: &Race, group: &Group, ours: impl FnMut(&Vec<u8>) -> Vec<u8>) {
    let key = group.int_key();
    let na_nbt = |bytes: &Vec<u8>| {
        let ValueOwn::Compound(mut root) = na_tree(bytes)? else { return None };
        // `insert` would move a key that exists to the end.
        match root.get_mut(key) {
            Some(number) => number.into_::<tag::Int>()?.set(NEW),
            None => _ = root.insert(key, NEW),
        }
        Some(root.write_to_vec::<BigEndian>())
    };
    race.each("na_nbt", &group.documents, Vec::len, ours, na_nbt, |_, a, b| a == b);
}

pub fn edit(race: &Race, group: &Group) {
    let (mut reader, edit) = (Reader::default(), Edit::set(group.int_key().parse().unwrap(), NEW));
    race_setting(race, group, |bytes| reader.read(bytes).unwrap().splice(&edit).unwrap().unwrap());
}

pub fn read_set_write(race: &Race, group: &Group) {
    let key = group.int_key();
    race_setting(race, group, |bytes| {
        let mut root = tree(bytes);
        root.tag.set_int(key, NEW);
        nbtkit::write_bytes(&root, &PLAIN).unwrap()
    });
}

/// Adds one to the int. A document without it has nothing to hand to the closure.
pub fn update(race: &Race, group: &Group) {
    let key = group.int_key();
    let has_int = |bytes: &&Vec<u8>| matches!(tree(bytes).tag.get(key), Some(NbtTag::Int(_)));
    let documents: Vec<_> = group.documents.iter().filter(has_int).cloned().collect();
    race.left_out("a lookup of the int", group.documents.len() - documents.len(), group.documents.len());
    let edit = Edit::update(key.parse().unwrap(), |tag: &mut NbtTag| {
        if let NbtTag::Int(number) = tag {
            *number = number.wrapping_add(1);
        }
        Ok(())
    });
    let mut reader = Reader::default();
    let na_nbt = |bytes: &Vec<u8>| {
        let mut root = na_tree(bytes)?;
        let number = root.get_mut_::<tag::Int>(key)?;
        number.set(number.get().wrapping_add(1));
        Some(root.write_to_vec::<BigEndian>())
    };
    let ours = |bytes: &Vec<u8>| reader.read(bytes).unwrap().splice(&edit).unwrap().unwrap();
    race.each("na_nbt", &documents, Vec::len, ours, na_nbt, |_, a, b| a == b);
}
