//! Bytes to bytes with one int set, which a document that lacks it gains. `edit` splices it in, and
//! `read-set-write` goes through an owned tree, as na_nbt does in both.

use na_nbt::{BigEndian, ValueOwn, Writable, tag};
use nbtkit::{Edit, Reader};

use super::{PLAIN, na_tree, tree};
use crate::inputs::Group;
use crate::race::Race;

const NEW: i32 = 7;

fn race_setting(race: &Race, group: &Group, ours: impl FnMut(&Vec<u8>) -> Vec<u8>) {
    let key = group.int_key();
    let na_nbt = |bytes: &Vec<u8>| {
        let ValueOwn::Compound(mut root) = na_tree(bytes)? else { return None };
        // `insert` would move a key that exists to the end.
        match root.get_mut_::<tag::Int>(key) {
            Some(number) => number.set(NEW),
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
