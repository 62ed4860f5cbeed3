//! `index`: check a document and make it ready for lookups. `index-bedrock`: the same in little
//! endian. `get`: `index`, and one lookup.

use std::hint::black_box;

use na_nbt::{BigEndian, LittleEndian, ValueBase, ValueRef, tag};
use nbtkit::{NbtFormat, NbtPath, NbtReadOptions, NbtWriteOptions, Reader, TagKind};

use super::tree;
use crate::inputs::Group;
use crate::race::Race;

pub fn index(race: &Race, group: &Group) {
    let mut reader = Reader::default();
    let mut ours = |bytes: &Vec<u8>| black_box(reader.read(bytes).unwrap()).root().unwrap().kind().id();
    let agree = |_: &Vec<u8>, a: u8, b: u8| a == b;
    let na_nbt =
        |bytes: &Vec<u8>| Some(black_box(&na_nbt::read_borrowed::<BigEndian>(bytes).ok()?).root().tag_id() as u8);
    race.each("na_nbt", &group.documents, Vec::len, &mut ours, na_nbt, agree);
    #[cfg(feature = "others")]
    {
        // fastnbt has no index. Skipping everything is its nearest work.
        let fastnbt = |bytes: &Vec<u8>| {
            fastnbt::from_bytes::<std::collections::HashMap<Skipped, serde::de::IgnoredAny>>(bytes)
                .ok()
                .map(|_| bytes[0])
        };
        race.each("fastnbt", &group.documents, Vec::len, &mut ours, fastnbt, agree);
    }
    #[cfg(feature = "simdnbt")]
    {
        let simdnbt = |bytes: &Vec<u8>| {
            black_box(&simdnbt::borrow::read(&mut std::io::Cursor::new(bytes)).ok()?).is_some().then_some(bytes[0])
        };
        race.each("simdnbt", &group.documents, Vec::len, &mut ours, simdnbt, agree);
    }
}

pub fn index_bedrock(race: &Race, group: &Group) {
    let little = NbtWriteOptions::uncompressed(NbtFormat::Bedrock);
    let documents: Vec<_> =
        group.documents.iter().filter_map(|bytes| nbtkit::write_bytes(&tree(bytes), &little).ok()).collect();
    race.left_out("nbtkit", group.documents.len() - documents.len(), group.documents.len());
    let mut reader = Reader::new(NbtReadOptions::new(NbtFormat::Bedrock));
    race.each(
        "na_nbt",
        &documents,
        Vec::len,
        |bytes| black_box(reader.read(bytes).unwrap()).root().unwrap().kind().id(),
        |bytes| Some(black_box(&na_nbt::read_borrowed::<LittleEndian>(bytes).ok()?).root().tag_id() as u8),
        |_, a, b| a == b,
    );
}

/// A key that is read and not kept.
#[cfg(feature = "others")]
#[derive(PartialEq, Eq, Hash)]
struct Skipped;

#[cfg(feature = "others")]
impl<'de> serde::Deserialize<'de> for Skipped {
    fn deserialize<D: serde::Deserializer<'de>>(key: D) -> Result<Self, D::Error> {
        key.deserialize_identifier(serde::de::IgnoredAny).map(|_| Self)
    }
}

/// A lookup asks for the first of these if the document has it, and else for the second.
#[cfg(feature = "others")]
#[derive(serde::Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Fields {
    inhabited_time: Option<i64>,
    data_version: Option<i32>,
}

#[cfg(feature = "others")]
#[derive(serde::Deserialize)]
struct PacketFields {
    n: i32,
}

struct Lookup<'d> {
    bytes: &'d [u8],
    key: &'static str,
    path: NbtPath,
}

pub fn get(race: &Race, group: &Group) {
    let lookup = |bytes| {
        let root = tree(bytes).tag;
        let (key, kind) = if root.contains_key("InhabitedTime") {
            ("InhabitedTime", TagKind::Long)
        } else {
            (group.int_key(), TagKind::Int)
        };
        root.get(key).is_none_or(|value| value.kind() == kind).then(|| Lookup {
            bytes,
            key,
            path: key.parse().unwrap(),
        })
    };
    let cases: Vec<_> = group.documents.iter().filter_map(|bytes| lookup(bytes)).collect();
    race.left_out("a typed lookup", group.documents.len() - cases.len(), group.documents.len());
    let (size, agree) = (|case: &Lookup| case.bytes.len(), |_: &Lookup, a: Option<i64>, b: Option<i64>| a == b);
    let mut reader = Reader::default();
    let mut ours = |case: &Lookup| case.path.first(reader.read(case.bytes).unwrap().root().unwrap())?.value().integer();
    let na_nbt = |case: &Lookup| {
        let document = na_nbt::read_borrowed::<BigEndian>(case.bytes).ok()?;
        let root = document.root();
        Some(if case.key != "InhabitedTime" {
            root.get_::<tag::Int>(case.key).map(i64::from)
        } else {
            root.get_::<tag::Long>(case.key)
        })
    };
    race.each("na_nbt", &cases, size, &mut ours, na_nbt, agree);
    #[cfg(feature = "others")]
    {
        let fastnbt = |case: &Lookup| {
            if case.key == "n" {
                return fastnbt::from_bytes::<PacketFields>(case.bytes).ok().map(|fields| Some(fields.n.into()));
            }
            fastnbt::from_bytes::<Fields>(case.bytes)
                .ok()
                .map(|fields| fields.inhabited_time.or(fields.data_version.map(i64::from)))
        };
        race.each("fastnbt", &cases, size, &mut ours, fastnbt, agree);
    }
    #[cfg(feature = "simdnbt")]
    {
        let simdnbt = |case: &Lookup| {
            let root = simdnbt::borrow::read(&mut std::io::Cursor::new(case.bytes)).ok()?.unwrap();
            Some(if case.key != "InhabitedTime" { root.int(case.key).map(i64::from) } else { root.long(case.key) })
        };
        race.each("simdnbt", &cases, size, &mut ours, simdnbt, agree);
    }
}
