//! `build`: make a tree value by value, write it and drop it.

use std::hint::black_box;

use na_nbt::{BigEndian, CompoundOwn, TypedListOwn, Writable, tag};
use nbtkit::{NamedTag, NbtCompound, NbtList};

use super::PLAIN;
use crate::race::Race;

const SLOTS: i8 = 36;
const IDS: [&str; 4] = ["minecraft:stone", "minecraft:diamond_pickaxe", "minecraft:oak_planks", "minecraft:torch"];

fn id(slot: i8) -> &'static str {
    black_box(IDS[slot as usize % IDS.len()])
}

fn race_building(race: &Race, ours: impl Fn() -> NamedTag, theirs: impl Fn() -> CompoundOwn<BigEndian>) {
    let ours = || nbtkit::write_bytes(&black_box(ours()), &PLAIN).unwrap();
    let theirs = || black_box(theirs()).write_to_vec::<BigEndian>();
    race.each("na_nbt", &[ours().len()], |size| *size, |_| ours(), |_| Some(theirs()), |_, a, b| a == b);
}

pub fn inventory(race: &Race) {
    let ours = || {
        let mut items = NbtList::new();
        for slot in 0..SLOTS {
            let mut item = NbtCompound::new();
            item.set_byte("Slot", slot);
            item.set_string("id", id(slot));
            item.set_int("count", i32::from(slot) + 1);
            items.push(item).unwrap();
        }
        let mut root = NbtCompound::new();
        root.set("Inventory", items);
        NamedTag::new("", root)
    };
    let theirs = || {
        let mut items = TypedListOwn::<BigEndian, tag::Compound>::default();
        for slot in 0..SLOTS {
            let mut item = CompoundOwn::default();
            item.insert("Slot", slot);
            item.insert("id", id(slot));
            item.insert("count", i32::from(slot) + 1);
            items.push(item);
        }
        let mut root = CompoundOwn::default();
        root.insert("Inventory", items);
        root
    };
    race_building(race, ours, theirs);
}

pub fn packet(race: &Race) {
    race_building(race, crate::inputs::packet, || {
        let mut chat = CompoundOwn::default();
        chat.insert("text", "Hello there");
        chat.insert("color", "gold");
        chat.insert("n", 3);
        chat
    });
}
