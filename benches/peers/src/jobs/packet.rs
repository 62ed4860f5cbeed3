//! `packet-…`: each call of `nbtkit::packet` on a chat component. na_nbt has no root without a name,
//! so both sides use the protocol before 1.20.2. Writing appends to a buffer that is reused.

use std::hint::black_box;

use na_nbt::{BigEndian, ValueBase, ValueOwn, Writable};
use nbtkit::NbtTag;
use nbtkit::packet::{Buffers, Protocol, Unbuffered};

use super::na_tree;
use super::player::{Chat, chat};
use crate::race::Race;

const PROTOCOL: Protocol = Protocol::JAVA_NAMED;

fn tag() -> NbtTag {
    crate::inputs::packet().tag.into()
}

fn bytes() -> Vec<u8> {
    let mut bytes = Vec::new();
    PROTOCOL.write(&mut bytes, &tag()).unwrap();
    bytes
}

pub fn view(race: &Race) {
    let mut buffers = Buffers::new();
    race.each(
        "na_nbt",
        &[bytes()],
        Vec::len,
        |bytes| black_box(PROTOCOL.view(&mut &bytes[..], &mut buffers).unwrap().unwrap()).kind().id(),
        |bytes| Some(black_box(&na_nbt::read_borrowed::<BigEndian>(bytes).ok()?).root().tag_id() as u8),
        |_, a, b| a == b,
    );
}

fn race_trees(
    race: &Race,
    ours: impl Fn(&[u8]) -> Option<NbtTag>,
    theirs: impl Fn(&[u8]) -> Option<ValueOwn<BigEndian>>,
) {
    let agree = |bytes: &Vec<u8>, a, b: ValueOwn<_>| a == Some(tag()) && b.write_to_vec::<BigEndian>() == *bytes;
    race.each("na_nbt", &[bytes()], Vec::len, |bytes| ours(bytes), |bytes| theirs(bytes), agree);
}

fn na_tree_from(stream: &[u8]) -> Option<ValueOwn<BigEndian>> {
    na_nbt::read_owned_from_reader::<BigEndian, BigEndian>(stream).ok()
}

pub fn read(race: &Race) {
    race_trees(race, |mut bytes| PROTOCOL.read(&mut bytes).unwrap(), na_tree);
}

pub fn read_from(race: &Race) {
    race_trees(race, |mut stream| PROTOCOL.read_from(&mut stream).unwrap(), na_tree_from);
}

pub fn read_unbuffered(race: &Race) {
    race_trees(race, |stream| PROTOCOL.read_from(&mut Unbuffered(stream)).unwrap(), na_tree_from);
}

fn race_structs(race: &Race, ours: impl Fn(&[u8]) -> Chat, theirs: impl Fn(&[u8]) -> Option<Chat>) {
    race.each("na_nbt", &[bytes()], Vec::len, |bytes| ours(bytes), |bytes| theirs(bytes), |_, a, b| a == b);
}

pub fn deserialize(race: &Race) {
    race_structs(
        race,
        |mut bytes| PROTOCOL.deserialize(&mut bytes).unwrap(),
        |bytes| na_nbt::from_slice_be(bytes).ok(),
    );
}

pub fn deserialize_from(race: &Race) {
    let ours = |mut stream: &[u8]| PROTOCOL.deserialize_from(&mut stream).unwrap();
    race_structs(race, ours, |stream| na_nbt::from_reader_be(stream).ok());
}

fn race_writing<A, B>(race: &Race, values: (A, B), ours: impl Fn(&A, &mut Vec<u8>), theirs: impl Fn(&B, &mut Vec<u8>)) {
    fn refill<T>(out: &mut Vec<u8>, value: &T, write: impl Fn(&T, &mut Vec<u8>)) -> usize {
        out.clear();
        write(value, black_box(out));
        out.len()
    }
    let (expected, mut a, mut b) = (bytes(), Vec::new(), Vec::new());
    race.each(
        "na_nbt",
        &[values],
        |_| expected.len(),
        |values| refill(&mut a, &values.0, &ours),
        |values| Some(refill(&mut b, &values.1, &theirs)),
        |_, a, b| a == b,
    );
    assert!(a == expected && b == expected, "{}: na_nbt disagrees", race.job);
}

fn race_writing_trees(race: &Race, ours: impl Fn(&NbtTag, &mut Vec<u8>)) {
    let trees = (tag(), na_tree(&bytes()).unwrap());
    race_writing(race, trees, ours, |tree, out| tree.write_to_writer::<BigEndian>(out).unwrap());
}

pub fn write(race: &Race) {
    race_writing_trees(race, |tag, out| PROTOCOL.write(out, tag).unwrap());
}

pub fn write_to(race: &Race) {
    race_writing_trees(race, |tag, out| PROTOCOL.write_to(out, tag).unwrap());
}

pub fn serialize(race: &Race) {
    let ours = |chat: &Chat, out: &mut Vec<u8>| PROTOCOL.serialize(out, chat).unwrap();
    race_writing(race, (chat(), chat()), ours, |chat, out| na_nbt::to_writer_be(out, chat).unwrap());
}
