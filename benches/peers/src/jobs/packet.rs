//! `packet-…`: each call of `nbtkit::packet`. na_nbt has no root without a name, so both sides use the
//! protocol before 1.20.2. Writing appends to a buffer that is reused.
//!
//! na_nbt cannot take one tag from a stream. It reads the stream to its end, which here is the tag's.

use std::hint::black_box;
use std::io::Read;

use na_nbt::{BigEndian, ValueBase, ValueOwn, Writable};
use nbtkit::NbtTag;
use nbtkit::packet::{Buffers, Protocol, Unbuffered};

use super::na_tree;
use super::payloads::Payload;
use crate::race::Race;

const PROTOCOL: Protocol = Protocol::JAVA_NAMED;

/// Built tag by tag.
fn tag<P: Payload>() -> NbtTag {
    nbtkit::serde::to_tag(&P::ours()).unwrap()
}

fn bytes<P: Payload>() -> Vec<u8> {
    let mut bytes = Vec::new();
    PROTOCOL.write(&mut bytes, &tag::<P>()).unwrap();
    bytes
}

fn race_views<P: Payload>(race: &Race, mut ours: impl FnMut(&[u8]) -> u8, mut theirs: impl FnMut(&[u8]) -> Option<u8>) {
    race.each("na_nbt", &[bytes::<P>()], Vec::len, |bytes| ours(bytes), |bytes| theirs(bytes), |_, a, b| a == b);
}

fn na_view(bytes: &[u8]) -> Option<u8> {
    Some(black_box(&na_nbt::read_borrowed::<BigEndian>(bytes).ok()?).root().tag_id() as u8)
}

pub fn view<P: Payload>(race: &Race) {
    let mut buffers = Buffers::new();
    let ours = |mut bytes: &[u8]| black_box(PROTOCOL.view(&mut bytes, &mut buffers).unwrap().unwrap()).kind().id();
    race_views::<P>(race, ours, na_view);
}

pub fn view_from<P: Payload>(race: &Race) {
    let (mut buffers, mut buffer) = (Buffers::new(), Vec::new());
    race_views::<P>(
        race,
        |mut stream| black_box(PROTOCOL.view_from(&mut stream, &mut buffers).unwrap().unwrap()).kind().id(),
        |mut stream| {
            buffer.clear();
            stream.read_to_end(&mut buffer).ok()?;
            na_view(&buffer)
        },
    );
}

fn race_trees<P: Payload>(
    race: &Race,
    ours: impl Fn(&[u8]) -> Option<NbtTag>,
    theirs: impl Fn(&[u8]) -> Option<ValueOwn<BigEndian>>,
) {
    let agree = |bytes: &Vec<u8>, a, b: ValueOwn<_>| a == Some(tag::<P>()) && b.write_to_vec::<BigEndian>() == *bytes;
    race.each("na_nbt", &[bytes::<P>()], Vec::len, |bytes| ours(bytes), |bytes| theirs(bytes), agree);
}

fn na_tree_from(stream: &[u8]) -> Option<ValueOwn<BigEndian>> {
    na_nbt::read_owned_from_reader::<BigEndian, BigEndian>(stream).ok()
}

pub fn read<P: Payload>(race: &Race) {
    race_trees::<P>(race, |mut bytes| PROTOCOL.read(&mut bytes).unwrap(), na_tree);
}

pub fn read_from<P: Payload>(race: &Race) {
    race_trees::<P>(race, |mut stream| PROTOCOL.read_from(&mut stream).unwrap(), na_tree_from);
}

pub fn read_unbuffered<P: Payload>(race: &Race) {
    race_trees::<P>(race, |stream| PROTOCOL.read_from(&mut Unbuffered(stream)).unwrap(), na_tree_from);
}

fn race_structs<P: Payload>(race: &Race, ours: impl Fn(&[u8]) -> P, theirs: impl Fn(&[u8]) -> Option<P::Theirs>) {
    let agree = |_: &_, a, b| a == P::ours() && b == P::theirs();
    race.each("na_nbt", &[bytes::<P>()], Vec::len, |bytes| ours(bytes), |bytes| theirs(bytes), agree);
}

pub fn deserialize<P: Payload>(race: &Race) {
    let ours = |mut bytes: &[u8]| PROTOCOL.deserialize::<P>(&mut bytes).unwrap();
    race_structs(race, ours, |bytes| na_nbt::from_slice_be(bytes).ok());
}

pub fn deserialize_from<P: Payload>(race: &Race) {
    let ours = |mut stream: &[u8]| PROTOCOL.deserialize_from::<P>(&mut stream).unwrap();
    race_structs(race, ours, |stream| na_nbt::from_reader_be(stream).ok());
}

fn race_writing<P: Payload, A, B>(
    race: &Race,
    values: (A, B),
    ours: impl Fn(&A, &mut Vec<u8>),
    theirs: impl Fn(&B, &mut Vec<u8>),
) {
    fn refill<T>(out: &mut Vec<u8>, value: &T, write: impl Fn(&T, &mut Vec<u8>)) -> usize {
        out.clear();
        write(value, black_box(out));
        out.len()
    }
    let (expected, mut a, mut b) = (bytes::<P>(), Vec::new(), Vec::new());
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

fn race_writing_trees<P: Payload>(race: &Race, ours: impl Fn(&NbtTag, &mut Vec<u8>)) {
    let trees = (tag::<P>(), na_tree(&bytes::<P>()).unwrap());
    race_writing::<P, _, _>(race, trees, ours, |tree, out| tree.write_to_writer::<BigEndian>(out).unwrap());
}

pub fn write<P: Payload>(race: &Race) {
    race_writing_trees::<P>(race, |tag, out| PROTOCOL.write(out, tag).unwrap());
}

pub fn write_to<P: Payload>(race: &Race) {
    race_writing_trees::<P>(race, |tag, out| PROTOCOL.write_to(out, tag).unwrap());
}

fn race_writing_structs<P: Payload>(race: &Race, ours: impl Fn(&P, &mut Vec<u8>)) {
    let theirs = |value: &P::Theirs, out: &mut Vec<u8>| na_nbt::to_writer_be(out, value).unwrap();
    race_writing::<P, _, _>(race, (P::ours(), P::theirs()), ours, theirs);
}

pub fn serialize<P: Payload>(race: &Race) {
    race_writing_structs::<P>(race, |value, out| PROTOCOL.serialize(out, value).unwrap());
}

pub fn serialize_to<P: Payload>(race: &Race) {
    race_writing_structs::<P>(race, |value, out| PROTOCOL.serialize_to(out, value).unwrap());
}
