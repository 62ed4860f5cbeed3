//! `view-all` and `read-all`: fold every key and value into a checksum, through views or from an
//! owned tree. Both sides make a `str` of each key and string, and add up every array element.

use na_nbt::{BigEndian, CompoundRef as _, ListRef as _, ValueRef, VisitRef};
use nbtkit::{NbtCompound, NbtRef, NbtTag, Reader, Value};

use super::{na_tree, tree};
use crate::inputs::Group;
use crate::race::Race;

pub fn of_views(race: &Race, group: &Group) {
    let mut reader = Reader::default();
    race.each(
        "na_nbt",
        &group.documents,
        Vec::len,
        |bytes| view(reader.read(bytes).unwrap().root().unwrap()),
        |bytes| Some(na_value(&na_nbt::read_borrowed::<BigEndian>(bytes).ok()?.root())),
        |_, a, b| a == b,
    );
}

pub fn of_trees(race: &Race, group: &Group) {
    race.each(
        "na_nbt",
        &group.documents,
        Vec::len,
        |bytes| checksum(&tree(bytes).tag),
        |bytes| Some(na_value(&na_tree(bytes)?.to_ref())),
        |_, a, b| a == b,
    );
}

/// Order counts.
fn mix(sum: i64, value: i64) -> i64 {
    sum.rotate_left(1).wrapping_add(value)
}

fn text(text: &str) -> i64 {
    text.len() as i64 + i64::from(text.bytes().next_back().unwrap_or(0))
}

fn array(elements: impl Iterator<Item = impl Into<i64>>) -> i64 {
    elements.fold(0, |sum, element| sum.wrapping_add(element.into()))
}

/// One copy for all sides, which have the same slice. Widening each byte would take longer than
/// all that the libraries do.
#[inline(never)]
fn byte_array(bytes: &[i8]) -> i64 {
    bytes.iter().copied().fold(0, i8::wrapping_add).into()
}

fn view(value: NbtRef) -> i64 {
    match value.value() {
        Value::Byte(number) => number.into(),
        Value::Short(number) => number.into(),
        Value::Int(number) => number.into(),
        Value::Long(number) => number,
        Value::Float(number) => number.to_bits().into(),
        Value::Double(number) => number.to_bits() as i64,
        Value::ByteArray(bytes) => byte_array(bytes),
        Value::String(string) => text(&string.to_str().unwrap()),
        Value::List(list) => list.iter().fold(0, |sum, element| mix(sum, view(element))),
        Value::Compound(compound) => {
            compound.iter().fold(0, |sum, (key, value)| mix(sum ^ text(&key.to_str().unwrap()), view(value)))
        }
        Value::IntArray(ints) => array(ints.iter()),
        Value::LongArray(longs) => array(longs.iter()),
    }
}

pub fn checksum(compound: &NbtCompound) -> i64 {
    compound.iter().fold(0, |sum, (key, value)| mix(sum ^ text(key), owned(value)))
}

fn owned(value: &NbtTag) -> i64 {
    match value {
        NbtTag::Byte(number) => (*number).into(),
        NbtTag::Short(number) => (*number).into(),
        NbtTag::Int(number) => (*number).into(),
        NbtTag::Long(number) => *number,
        NbtTag::Float(number) => number.to_bits().into(),
        NbtTag::Double(number) => number.to_bits() as i64,
        NbtTag::ByteArray(bytes) => byte_array(bytes),
        NbtTag::String(string) => text(string.as_str().unwrap()),
        NbtTag::List(list) => list.iter().fold(0, |sum, element| mix(sum, owned(element))),
        NbtTag::Compound(compound) => checksum(compound),
        NbtTag::IntArray(ints) => array(ints.iter().copied()),
        NbtTag::LongArray(longs) => array(longs.iter().copied()),
    }
}

fn na_value<'s>(value: &impl ValueRef<'s>) -> i64 {
    value.visit(|value| match value {
        VisitRef::End(()) => 0,
        VisitRef::Byte(number) => (*number).into(),
        VisitRef::Short(number) => (*number).into(),
        VisitRef::Int(number) => (*number).into(),
        VisitRef::Long(number) => *number,
        VisitRef::Float(number) => number.to_bits().into(),
        VisitRef::Double(number) => number.to_bits() as i64,
        VisitRef::ByteArray(bytes) => byte_array(bytes),
        VisitRef::String(string) => text(&string.decode().unwrap()),
        VisitRef::List(list) => list.iter().fold(0, |sum, element| mix(sum, na_value(&element))),
        VisitRef::Compound(compound) => {
            compound.iter().fold(0, |sum, (key, value)| mix(sum ^ text(&key.decode().unwrap()), na_value(&value)))
        }
        VisitRef::IntArray(ints) => array(ints.iter().map(|int| int.get())),
        VisitRef::LongArray(longs) => array(longs.iter().map(|long| long.get())),
    })
}
