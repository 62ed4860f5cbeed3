//! Writes a box of blocks in each form, and packs indices bit by bit, without the library's help.

use std::collections::BTreeMap;

use nbtkit::{NbtCompound, NbtList, NbtTag, nbt};

pub fn naive_pack(indices: &[u32], bits: usize, is_padded: bool) -> Vec<i64> {
    let mut longs = Vec::new();
    for (at, index) in indices.iter().enumerate() {
        for bit in 0..bits {
            let place = start(at, bits, is_padded) + bit;
            longs.resize(place / 64 + 1, 0);
            longs[place / 64] |= i64::from(index >> bit & 1) << (place % 64);
        }
    }
    longs
}

pub fn naive_unpack(longs: &[i64], at: usize, bits: usize, is_padded: bool) -> u32 {
    let bit = |place: usize| (longs[place / 64] >> (place % 64) & 1) as u32;
    (0..bits).map(|up| bit(start(at, bits, is_padded) + up) << up).sum()
}

fn start(at: usize, bits: usize, is_padded: bool) -> usize {
    if is_padded { at / (64 / bits) * 64 + at % (64 / bits) * bits } else { at * bits }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    McRegion,
    Anvil,
    Spanning,
    Padded,
    Modern,
    Respelled,
    Structure,
    StructureText,
    Sponge2,
    Sponge3,
    McEdit,
    Schematica,
    Litematica,
    McStructure,
}

pub const FORMS: [Form; 14] = {
    use Form::*;
    [
        McRegion,
        Anvil,
        Spanning,
        Padded,
        Modern,
        Respelled,
        Structure,
        StructureText,
        Sponge2,
        Sponge3,
        McEdit,
        Schematica,
        Litematica,
        McStructure,
    ]
};

fn list(elements: impl IntoIterator<Item = NbtTag>) -> NbtTag {
    NbtList::mixed(Vec::from_iter(elements)).into()
}

fn bytes(values: impl IntoIterator<Item = u32>) -> NbtTag {
    NbtTag::ByteArray(values.into_iter().map(|value| value as i8).collect())
}

fn nibbles(values: impl IntoIterator<Item = u32>, shifts: [u32; 2]) -> NbtTag {
    let values = Vec::from_iter(values);
    bytes(values.chunks(2).map(|pair| pair.iter().zip(shifts).map(|(value, shift)| value << shift).sum()))
}

fn varint(index: u32) -> Vec<u32> {
    if index < 128 { vec![index] } else { vec![index & 127 | 128, index >> 7] }
}

/// State 0 is air, and the odd states have a property.
fn name(state: u32) -> String {
    if state == 0 { "minecraft:air".into() } else { format!("mod:b{state}") }
}

impl Form {
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::McRegion | Self::Anvil | Self::McEdit | Self::Schematica)
    }

    /// How many states it can tell apart, at most.
    pub fn most_states(self) -> u32 {
        if self == Self::McRegion { 256 } else { 4096 }
    }

    /// As the library prints it.
    pub fn state(self, state: u32) -> String {
        match () {
            () if self.is_numeric() => format!("{state}:{}", state % 16),
            () if state % 2 == 1 => format!("{}[axis=y]", name(state)),
            () => name(state),
        }
    }

    /// Each cell's place, in stored order.
    pub fn places(self) -> Vec<[i64; 3]> {
        let place = |cell: i64| match self {
            Self::McRegion => [cell / 2048 - 32, cell % 128, cell / 128 % 16 + 48],
            Self::Anvil | Self::Spanning | Self::Padded => [cell % 16 - 32, cell / 256 + 32, cell / 16 % 16 + 48],
            Self::Modern | Self::Respelled => [cell % 16 - 32, cell / 256 - 16, cell / 16 % 16 + 48],
            Self::McStructure => [cell / 95, cell / 5 % 19, cell % 5],
            Self::Litematica => [cell % 7 - 5, cell / 35 + 2, cell / 7 % 5 - 1],
            _ => [cell % 7, cell / 35, cell / 7 % 5],
        };
        let len = match self {
            Self::McRegion => 32768,
            Self::Anvil | Self::Spanning | Self::Padded | Self::Modern | Self::Respelled => 4096,
            _ => 7 * 19 * 5,
        };
        (0..len).map(place).collect()
    }

    fn entry(self, state: u32) -> NbtTag {
        match (self, name(state).as_str(), state % 2 == 1) {
            (Self::Respelled | Self::StructureText, name, false) => name.into(),
            (Self::Respelled, name, true) => nbt!({ "id": name, "properties": { "axis": "y" } }),
            (Self::StructureText, name, true) => format!("{name}{{axis:y}}").as_str().into(),
            (Self::McStructure, name, false) => nbt!({ "name": name, "states": {}, "version": 7 }),
            (Self::McStructure, name, true) => nbt!({ "name": name, "states": { "axis": "y" }, "version": 7 }),
            (_, name, false) => nbt!({ "Name": name }),
            (_, name, true) => nbt!({ "Name": name, "Properties": { "axis": "y" } }),
        }
    }

    /// A document with a palette of `states` entries, and a state for each of `places`.
    pub fn write(self, states: u32, cells: &[u32]) -> NbtTag {
        let palette = list((0..states).map(|state| self.entry(state)));
        let longs = |least: usize, is_padded| {
            NbtTag::LongArray(naive_pack(cells, (least..).find(|bits| 1 << bits >= states).unwrap(), is_padded))
        };
        let each = || cells.iter().copied();
        let (ids, data) = (bytes(each()), nibbles(each().map(|id| id % 16), [0, 4]));
        let high = |shifts| nibbles(each().map(|id| id >> 8), shifts);
        let old_chunk = |version: i32, section: NbtTag| nbt!({ "DataVersion": version, "Level": { "xPos": -2, "zPos": 3, "Sections": [section] } });
        let sponge = || NbtCompound::from_iter((0..states).map(|state| (self.state(state), NbtTag::Int(state as i32))));
        let placed = |state: &dyn Fn(u32) -> NbtTag| {
            let block = |(place, own): ([i64; 3], u32)| nbt!({ "pos": list(place.map(|at| NbtTag::Int(at as i32))), "state": state(own) });
            list(self.places().into_iter().zip(each()).map(block).rev())
        };
        let mut sized = nbt!({ "Width": 7i16, "Height": 19i16, "Length": 5i16 });
        let mut with_size = |rest: NbtTag| {
            let rest = NbtCompound::try_from(rest).unwrap();
            rest.iter().for_each(|(key, value)| _ = sized.as_compound_mut().unwrap().set(key, value.clone()));
            sized.clone()
        };
        match self {
            Self::McRegion => nbt!({ "Level": { "xPos": -2, "zPos": 3, "Blocks": ids, "Data": data } }),
            Self::Anvil if states <= 256 => old_chunk(1343, nbt!({ "Y": 2i8, "Blocks": ids, "Data": data })),
            Self::Anvil => old_chunk(1343, nbt!({ "Y": 2i8, "Blocks": ids, "Data": data, "Add": high([0, 4]) })),
            Self::Spanning => old_chunk(2526, nbt!({ "Y": 2i8, "Palette": palette, "BlockStates": longs(4, false) })),
            Self::Padded => old_chunk(2527, nbt!({ "Y": 2i8, "Palette": palette, "BlockStates": longs(4, true) })),
            Self::Modern | Self::Respelled => {
                let blocks = match states {
                    1 => nbt!({ "palette": palette }),
                    _ => nbt!({ "palette": palette, "data": longs(4, true) }),
                };
                let sections = nbt!([{ "Y": -2i8 }, { "Y": -1i8, "block_states": blocks }]);
                nbt!({ "DataVersion": 4082, "xPos": -2, "zPos": 3, "sections": sections })
            }
            Self::Structure => {
                nbt!({ "size": [7, 19, 5], "palette": palette, "blocks": placed(&|state| NbtTag::Int(state as i32)) })
            }
            Self::StructureText => {
                nbt!({ "size": [7, 19, 5], "palette": palette, "data": placed(&|state| self.entry(state)) })
            }
            Self::Sponge2 => with_size(nbt!({ "Palette": sponge(), "BlockData": bytes(each().flat_map(varint)) })),
            Self::Sponge3 => {
                let blocks = nbt!({ "Palette": sponge(), "Data": bytes(each().flat_map(varint)) });
                nbt!({ "Schematic": with_size(nbt!({ "Version": 3, "Blocks": blocks })) })
            }
            Self::McEdit | Self::Schematica => {
                let data = bytes(each().map(|id| id % 16));
                with_size(match self {
                    Self::McEdit => nbt!({ "Blocks": ids, "Data": data, "AddBlocks": high([0, 4]) }),
                    _ => nbt!({ "Blocks": ids, "Data": data, "AddBlocks": high([4, 0]), "SchematicaMapping": {} }),
                })
            }
            Self::Litematica => nbt!({ "Metadata": {}, "Regions": { "a": {
                "Position": { "x": 1, "y": 2, "z": 3 },
                "Size": { "x": -7, "y": 19, "z": -5 },
                "BlockStatePalette": palette,
                "BlockStates": longs(2, false),
            } } }),
            Self::McStructure => {
                let layers =
                    [list(each().map(|state| NbtTag::Int(state as i32))), list(each().map(|_| NbtTag::Int(-1)))];
                let palettes = nbt!({ "default": { "block_palette": palette } });
                nbt!({ "size": [7, 19, 5], "structure": { "block_indices": list(layers), "palette": palettes } })
            }
        }
    }

    pub fn expected(self, cells: &[u32]) -> BTreeMap<[i64; 3], String> {
        self.places().into_iter().zip(cells).map(|(place, &state)| (place, self.state(state))).collect()
    }
}
