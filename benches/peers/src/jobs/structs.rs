//! `serde`: bytes to the same structs on both sides, with the other fields skipped. Against fastnbt
//! they borrow their strings. na_nbt lends none, so against it both sides own them.

use std::fmt::Debug;
use std::hint::black_box;

use nbtkit::Reader;
use serde::{Deserialize, Deserializer};

use crate::inputs::Group;
use crate::race::Race;

/// For na_nbt, which otherwise expects a compound around the value of an `Option`.
fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// The structs with `S` for a string, and with the attributes that a side needs for a `Vec` and for
/// an `Option`.
macro_rules! shapes {
    ($side:ident, $list:meta, $option:meta) => {
        // The fields are compared by their `Debug` form.
        #[allow(dead_code)]
        mod $side {
            use serde::Deserialize;

            #[derive(Debug, Deserialize)]
            #[serde(bound = "S: Deserialize<'de>")]
            pub struct Chunk<S> {
                #[serde(rename = "DataVersion", default)]
                #[$option]
                version: Option<i32>,
                #[serde(rename = "Status", default)]
                #[$option]
                status: Option<S>,
                #[serde(default)]
                #[$list]
                sections: Vec<Section<S>>,
            }

            #[derive(Debug, Deserialize)]
            #[serde(bound = "S: Deserialize<'de>")]
            struct Section<S> {
                #[serde(rename = "Y")]
                y: i8,
                #[serde(default)]
                #[$option]
                block_states: Option<Palette<Block<S>>>,
                #[serde(default)]
                #[$option]
                biomes: Option<Palette<S>>,
            }

            #[derive(Debug, Deserialize)]
            #[serde(bound = "T: Deserialize<'de>")]
            struct Palette<T> {
                #[$list]
                palette: Vec<T>,
            }

            #[derive(Debug, Deserialize)]
            struct Block<S> {
                #[serde(rename = "Name")]
                name: S,
            }

            #[derive(Debug, Deserialize)]
            #[serde(bound = "S: Deserialize<'de>")]
            pub struct Entities<S> {
                #[serde(rename = "Entities")]
                #[$list]
                entities: Vec<Entity<S>>,
            }

            #[derive(Debug, Deserialize)]
            struct Entity<S> {
                id: S,
                #[serde(rename = "Pos")]
                #[$list]
                position: Vec<f64>,
            }

            /// What a tool would want of a level, a player, a structure or a chunk, whichever a file is.
            #[derive(Debug, Deserialize)]
            #[serde(bound = "S: Deserialize<'de>")]
            pub struct File<S> {
                #[serde(rename = "DataVersion", default)]
                #[$option]
                version: Option<i32>,
                #[serde(rename = "Data", alias = "Player", alias = "Level", default)]
                #[$option]
                inner: Option<Box<File<S>>>,
                #[serde(rename = "LevelName", default)]
                name: String,
                #[serde(rename = "Pos", default)]
                #[$list]
                position: Vec<f64>,
                #[serde(rename = "Inventory", alias = "TileEntities", default)]
                #[$list]
                things: Vec<Thing<S>>,
                #[serde(default)]
                #[$list]
                palette: Vec<Block<S>>,
                #[serde(default)]
                #[$list]
                blocks: Vec<PlacedBlock>,
                #[serde(default)]
                #[$list]
                sections: Vec<Section<S>>,
            }

            #[derive(Debug, Deserialize)]
            #[serde(bound = "S: Deserialize<'de>")]
            struct Thing<S> {
                #[serde(default)]
                #[$option]
                id: Option<Id<S>>,
            }

            /// A number before 1.8.
            #[derive(Debug, Deserialize)]
            #[serde(untagged)]
            enum Id<S> {
                Name(S),
                Number(i16),
            }

            #[derive(Debug, Deserialize)]
            struct PlacedBlock {
                #[$list]
                pos: Vec<i32>,
                state: i32,
            }
        }
    };
}

shapes!(plain, serde(), serde());
shapes!(for_na_nbt, serde(with = "na_nbt::list"), serde(deserialize_with = "super::present"));

#[derive(Debug, Deserialize)]
#[allow(dead_code)]
struct Chat<S> {
    text: S,
    color: S,
    n: i32,
}

fn are_alike(ours: impl Debug, theirs: impl Debug) -> bool {
    format!("{ours:?}") == format!("{theirs:?}")
}

/// Our struct may borrow from the reader and cannot leave the call, so the check reads it again.
macro_rules! race_as {
    ($race:ident, $group:ident, $peer:literal, $shape:ty, $theirs:expr) => {{
        fn read<'a>(reader: &'a mut Reader, bytes: &'a [u8]) -> nbtkit::Result<$shape> {
            nbtkit::serde::from_node(reader.read(bytes)?.root()?)
        }
        let mut reader = Reader::default();
        let documents: Vec<_> = $group.documents.iter().filter(|bytes| read(&mut reader, bytes).is_ok()).collect();
        $race.left_out("nbtkit", $group.documents.len() - documents.len(), $group.documents.len());
        $race.each(
            $peer,
            &documents,
            |bytes| bytes.len(),
            |bytes| drop(black_box(read(&mut reader, bytes))),
            |bytes| $theirs(bytes).ok(),
            |bytes, (), theirs| are_alike(read(&mut Reader::default(), bytes).unwrap(), theirs),
        )
    }};
}

pub fn read(race: &Race, group: &Group) {
    macro_rules! race_both {
        ($($plain:ident)::+, $($for_na_nbt:ident)::+) => {{
            let na_nbt = na_nbt::from_slice_be::<$($for_na_nbt)::+<String>>;
            race_as!(race, group, "na_nbt", $($plain)::+<String>, na_nbt);
            #[cfg(feature = "others")]
            race_as!(race, group, "fastnbt", $($plain)::+<&'a str>, fastnbt::from_bytes::<$($plain)::+<&str>>);
        }};
    }
    match group.name {
        "terrain" => race_both!(plain::Chunk, for_na_nbt::Chunk),
        "entities" => race_both!(plain::Entities, for_na_nbt::Entities),
        "packet" => race_both!(Chat, Chat),
        _ => race_both!(plain::File, for_na_nbt::File),
    }
}
