//! `serde`: bytes to the same borrowing structs on both sides, with the other fields skipped.

use std::borrow::Cow;

use nbtkit::Reader;
use serde::Deserialize;

use crate::inputs::Group;
use crate::race::Race;

#[derive(Debug, Deserialize, PartialEq)]
struct Chunk<'a> {
    #[serde(rename = "DataVersion")]
    version: Option<i32>,
    #[serde(rename = "Status", borrow)]
    status: Option<&'a str>,
    #[serde(default, borrow)]
    sections: Vec<Section<'a>>,
}

#[derive(Debug, Deserialize, PartialEq)]
struct Section<'a> {
    #[serde(rename = "Y")]
    y: i8,
    #[serde(borrow)]
    block_states: Option<Palette<Block<'a>>>,
    #[serde(borrow)]
    biomes: Option<Palette<&'a str>>,
}

#[derive(Debug, Deserialize, PartialEq)]
struct Palette<T> {
    palette: Vec<T>,
}

#[derive(Debug, Deserialize, PartialEq)]
struct Block<'a> {
    #[serde(rename = "Name")]
    name: &'a str,
}

#[derive(Debug, Deserialize, PartialEq)]
struct Entities<'a> {
    #[serde(rename = "Entities", borrow)]
    entities: Vec<Entity<'a>>,
}

#[derive(Debug, Deserialize, PartialEq)]
struct Entity<'a> {
    id: &'a str,
    #[serde(rename = "Pos")]
    position: Vec<f64>,
}

/// What a tool would want of a level, a player, a structure or a loose chunk, whichever a file is.
#[derive(Debug, Deserialize, PartialEq)]
struct File<'a> {
    #[serde(rename = "DataVersion")]
    version: Option<i32>,
    #[serde(rename = "Data", alias = "Player", alias = "Level", borrow)]
    inner: Option<Box<File<'a>>>,
    #[serde(rename = "LevelName", borrow)]
    name: Option<Cow<'a, str>>,
    #[serde(rename = "Pos")]
    position: Option<Vec<f64>>,
    #[serde(rename = "Inventory", alias = "TileEntities", default, borrow)]
    things: Vec<Thing<'a>>,
    #[serde(default, borrow)]
    palette: Vec<Block<'a>>,
    #[serde(default)]
    blocks: Vec<PlacedBlock>,
    #[serde(default, borrow)]
    sections: Vec<Section<'a>>,
}

#[derive(Debug, Deserialize, PartialEq)]
struct Thing<'a> {
    #[serde(borrow)]
    id: Option<Id<'a>>,
}

/// A number before 1.8.
#[derive(Debug, Deserialize, PartialEq)]
#[serde(untagged)]
enum Id<'a> {
    Name(&'a str),
    Number(i16),
}

#[derive(Debug, Deserialize, PartialEq)]
struct PlacedBlock {
    pos: Vec<i32>,
    state: i32,
}

/// Our struct borrows from the reader and cannot leave the call, so the check reads it again.
macro_rules! race_as {
    ($shape:ty, $race:ident, $group:ident) => {{
        fn read<'a>(reader: &'a mut Reader, bytes: &'a [u8]) -> nbtkit::Result<$shape> {
            nbtkit::serde::from_node(reader.read(bytes)?.root()?)
        }
        let mut reader = Reader::default();
        let has_shape = |bytes: &&Vec<u8>| read(&mut reader, bytes).is_ok();
        let documents: Vec<_> = $group.documents.iter().filter(has_shape).collect();
        $race.each(
            "fastnbt",
            &documents,
            |bytes| bytes.len(),
            |bytes| drop(std::hint::black_box(read(&mut reader, bytes))),
            |bytes| fastnbt::from_bytes(bytes).ok(),
            |bytes, (), theirs| PartialEq::eq(&read(&mut Reader::default(), bytes).unwrap(), &theirs),
        )
    }};
}

pub fn read(race: &Race, group: &Group) {
    match group.name {
        "terrain" | "old-terrain" => race_as!(Chunk<'a>, race, group),
        "entities" => race_as!(Entities<'a>, race, group),
        _ => race_as!(File<'a>, race, group),
    }
}
