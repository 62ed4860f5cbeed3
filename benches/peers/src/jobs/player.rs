//! `to-bytes` and `from-bytes`: serde in one call, between bytes and structs that own their data.

use na_nbt::{from_slice_be, to_vec_be};
use nbtkit::NbtReadOptions;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::PLAIN;
use super::payloads::{Chat, Payload};
use crate::race::Race;

const IDS: [&str; 4] = ["minecraft:stone", "minecraft:diamond_pickaxe", "minecraft:oak_planks", "minecraft:torch"];

/// The same player for each side. Without an attribute, na_nbt wraps every element of a `Vec`.
macro_rules! player {
    ($side:ident $(, $list:meta)?) => {
        mod $side {
            use serde::{Deserialize, Serialize};

            #[derive(Deserialize, PartialEq, Serialize)]
            #[serde(rename_all = "PascalCase")]
            pub struct Player {
                data_version: i32,
                dimension: String,
                $(#[$list])?
                pos: Vec<f64>,
                $(#[$list])?
                motion: Vec<f64>,
                $(#[$list])?
                rotation: Vec<f32>,
                health: f32,
                air: i16,
                on_ground: bool,
                xp_level: i32,
                last_played: i64,
                abilities: Abilities,
                $(#[$list])?
                inventory: Vec<Item>,
            }

            #[derive(Deserialize, PartialEq, Serialize)]
            #[serde(rename_all = "camelCase")]
            struct Abilities {
                flying: bool,
                may_build: bool,
                walk_speed: f32,
            }

            #[derive(Deserialize, PartialEq, Serialize)]
            struct Item {
                #[serde(rename = "Slot")]
                slot: i8,
                id: String,
                count: i32,
            }

            pub fn player() -> Player {
                let item = |slot| Item { slot, id: super::IDS[slot as usize % 4].into(), count: i32::from(slot) + 1 };
                Player {
                    data_version: 3953,
                    dimension: "minecraft:overworld".into(),
                    pos: vec![120.5, 64.0, -33.25],
                    motion: vec![0.0, -0.0784, 0.0],
                    rotation: vec![90.0, 12.5],
                    health: 20.0,
                    air: 300,
                    on_ground: true,
                    xp_level: 30,
                    last_played: 1_700_000_000_000,
                    abilities: Abilities { flying: false, may_build: true, walk_speed: 0.1 },
                    inventory: (0..32).map(item).collect(),
                }
            }
        }
    };
}

player!(plain);
player!(for_na_nbt, serde(with = "na_nbt::list"));

fn written(value: &impl Serialize) -> Vec<u8> {
    nbtkit::serde::to_bytes(value, &PLAIN).unwrap()
}

fn race_writing<T: Serialize, N: Serialize>(race: &Race, plain: T, for_na_nbt: N) {
    let (size, cases) = (written(&plain).len(), [(plain, for_na_nbt)]);
    let ours = |case: &(T, N)| written(&case.0);
    race.each("na_nbt", &cases, |_| size, ours, |case| to_vec_be(&case.1).ok(), |_, a, b| a == b);
    #[cfg(feature = "others")]
    race.each("fastnbt", &cases, |_| size, ours, |case| fastnbt::to_bytes(&case.0).ok(), |_, a, b| a == b);
}

fn race_reading<T, N>(race: &Race, plain: T, for_na_nbt: N)
where
    T: DeserializeOwned + PartialEq + Serialize,
    N: DeserializeOwned + PartialEq,
{
    let (cases, options) = ([written(&plain)], NbtReadOptions::default());
    let ours = |bytes: &Vec<u8>| nbtkit::serde::from_bytes::<T>(bytes, &options).unwrap();
    let na_nbt = |bytes: &Vec<u8>| from_slice_be::<N>(bytes).ok();
    race.each("na_nbt", &cases, Vec::len, ours, na_nbt, |_, a, b| a == plain && b == for_na_nbt);
    #[cfg(feature = "others")]
    race.each("fastnbt", &cases, Vec::len, ours, |bytes| fastnbt::from_bytes::<T>(bytes).ok(), |_, a, b| a == b);
}

pub fn write_player(race: &Race) {
    race_writing(race, plain::player(), for_na_nbt::player());
}

pub fn write_packet(race: &Race) {
    race_writing(race, Chat::ours(), Chat::theirs());
}

pub fn read_player(race: &Race) {
    race_reading(race, plain::player(), for_na_nbt::player());
}

pub fn read_packet(race: &Race) {
    race_reading(race, Chat::ours(), Chat::theirs());
}
