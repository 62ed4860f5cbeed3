//! The blocks of structures and schematics.

use std::collections::HashMap;

use super::cells::{Cells, Halves, Ids, check_len};
use super::chunk::{DATA, byte_array};
use super::state::{Spelling, unknown_form};
use super::volume::{Convention, Shape, XYZ, YZX};
use super::{BlockState, Blocks, Form, Layer, Packed, Packing};
use crate::error::{Error, Result};
use crate::node::Node;
use crate::view::NbtRef;

pub(super) const STRUCTURE: Convention = Convention::new(&[], "palette", "blocks");
const STRUCTURE_TEXT: Convention = Convention { indices: "data", ..STRUCTURE };
/// Variants of a structure, which share its indices.
pub(super) const VARIANTS: &str = "palettes";
pub(super) const STATE: &str = "state";

const SPONGE_2: [Convention; 2] =
    [Convention::new(&[], "Palette", "BlockData"), Convention::new(&[], "BiomePalette", "BiomeData")];
const SPONGE_3: [Convention; 2] =
    [Convention::new(&["Blocks"], "Palette", DATA), Convention::new(&["Biomes"], "Palette", DATA)];
/// No game has a tenth as many states.
const LARGEST_SPONGE_INDEX: usize = 1 << 20;

const MCEDIT: Convention = Convention::new(&[], "AddBlocks", "Blocks");

pub(super) const REGIONS: &str = "Regions";
const LITEMATICA: Convention = Convention {
    least_bits: 2,
    packing: Packing::Spanning,
    ..Convention::new(&[], "BlockStatePalette", "BlockStates")
};

const MCSTRUCTURE: Convention = Convention::new(&["palette", "default"], "block_palette", "block_indices");

/// `None` if this is none of them.
pub(super) fn read(root: NbtRef<'_>, layer: Layer) -> Result<Option<Blocks<'_>>> {
    let (base, data): (&[_], _) = root.get("Schematic").map_or((&[], root), |inner| (&["Schematic"], inner));
    let has = |key| data.get(key).is_some();
    // A mod's own data may have `Regions` too, and must not pass for a damaged schematic.
    let is_litematica = |regions: NbtRef<'_>| {
        (has("Metadata") && has("MinecraftDataVersion"))
            || regions.entries().any(|(_, region)| region.get(LITEMATICA.palette).is_some())
    };
    let lists_blocks = || has(STRUCTURE.indices) || has(STRUCTURE_TEXT.indices);
    let form = match () {
        () if has("Width") && has("Height") && has("Length") => {
            if data.get(MCEDIT.indices).is_some_and(|blocks| blocks.as_compound().is_none()) {
                Form::McEdit
            } else {
                Form::Sponge
            }
        }
        () if data.get(REGIONS).is_some_and(is_litematica) => Form::Litematica,
        () if has("size") && has("structure") => Form::McStructure,
        () if has("size") && (has(STRUCTURE.palette) || has(VARIANTS)) && lists_blocks() => Form::Structure,
        () => return Ok(None),
    };
    let mut blocks = Blocks::empty(root, layer, form, if form == Form::McStructure { &["structure"] } else { base });
    match (form, layer) {
        (Form::Sponge, _) => sponge(&mut blocks, data)?,
        (_, Layer::Biomes) => {}
        (Form::McEdit, _) => mcedit(&mut blocks, data)?,
        (Form::Litematica, _) => {
            for (position, (_, region)) in required(data, REGIONS)?.entries().enumerate() {
                litematica_region(&mut blocks, region, position).map_err(|error| region.locate(error))?;
            }
        }
        (Form::McStructure, _) => mcstructure(&mut blocks, data)?,
        _ => structure(&mut blocks, data)?,
    }
    Ok(Some(blocks))
}

pub(super) fn required<'a>(holder: NbtRef<'a>, key: &str) -> Result<NbtRef<'a>> {
    holder.get(key).ok_or_else(|| Error::malformed(format_args!("`{key}` is missing")))
}

pub(super) fn descend<'a>(tag: NbtRef<'a>, keys: &[&str]) -> Option<NbtRef<'a>> {
    keys.iter().try_fold(tag, |tag, key| tag.get(key))
}

/// Three ints, in a list or an array, or as `x`, `y` and `z`.
pub(super) fn triple<'a>(tag: impl Node<'a>) -> Option<[i64; 3]> {
    let mut elements = tag.elements();
    let [x, y, z] = ["x", "y", "z"].map(|axis| {
        let number = elements.next().or_else(|| Some(tag.find(axis)?.1))?;
        i32::try_from(number.value().integer()?).ok().map(i64::from)
    });
    Some([x?, y?, z?])
}

fn triple_at(holder: NbtRef<'_>, key: &str) -> Result<[i64; 3]> {
    triple(required(holder, key)?).ok_or_else(|| Error::malformed(format_args!("`{key}` is not three ints")))
}

fn sides(data: NbtRef<'_>) -> Result<Shape> {
    let [x, y, z] = ["Width", "Height", "Length"].map(|key| {
        let side = required(data, key)?;
        let unsigned = side.as_short().map(|short| short.cast_unsigned().into());
        unsigned.or(side.value().integer()).ok_or_else(|| Error::malformed(format_args!("`{key}` is no whole number")))
    });
    Shape::new([0; 3], [x?, y?, z?], YZX)
}

fn sponge<'a>(blocks: &mut Blocks<'a>, data: NbtRef<'a>) -> Result<()> {
    let version = data.get("Version").and_then(|version| version.as_int());
    if let Some(version @ 4..) = version {
        return Err(unknown_form(format_args!("Sponge's version {version}")));
    }
    let is_third = version == Some(3) || data.get(SPONGE_3[0].within[0]).is_some();
    let is_biomes = blocks.layer == Layer::Biomes;
    let convention = &(if is_third { &SPONGE_3 } else { &SPONGE_2 })[usize::from(is_biomes)];
    let mut shape = sides(data)?;
    let holder =
        match descend(data, convention.within).filter(|holder| is_third || holder.get(convention.indices).is_some()) {
            Some(holder) => holder,
            None if is_third || is_biomes => return Ok(()),
            None => return Err(unknown_form("the schematic has a size, and neither `Blocks` nor `BlockData`")),
        };
    if is_biomes && !is_third {
        if shape.size[1] == 0 {
            return Ok(());
        }
        (shape.scale[1], shape.size[1]) = (shape.size[1], 1);
    }
    let (first, mut len) = (blocks.states.len(), 0);
    for (name, index) in required(holder, convention.palette)?.entries() {
        let index = index
            .value()
            .integer()
            .and_then(|index| usize::try_from(index).ok())
            .filter(|&index| index <= LARGEST_SPONGE_INDEX);
        let index = index.ok_or_else(|| {
            Error::malformed(format_args!("`{}` has an index outside 0 to {LARGEST_SPONGE_INDEX}", convention.palette))
        })?;
        len = len.max(index + 1);
        blocks.states.resize(first + len, BlockState(Spelling::Gap));
        let earlier = std::mem::replace(&mut blocks.states[first + index], BlockState::of_text(name)?);
        if !matches!(earlier.0, Spelling::Gap) {
            return Err(Error::malformed(format_args!("`{}` has the index {index} twice", convention.palette)));
        }
    }
    let cells = Cells::varints(convention.indices, byte_array(holder, convention.indices)?, shape.len())?;
    blocks.push(shape, cells, first..first + len, convention, 0);
    Ok(())
}

fn mcedit<'a>(blocks: &mut Blocks<'a>, data: NbtRef<'a>) -> Result<()> {
    let shape = sides(data)?;
    let array = |key| byte_array(data, key).and_then(|bytes| check_len(key, bytes.len(), shape.len()).map(|()| bytes));
    let halves = if data.get("SchematicaMapping").is_some() { Halves::HighFirst } else { Halves::LowFirst };
    let high = data.get(MCEDIT.palette).map(|_| byte_array(data, MCEDIT.palette)).transpose()?;
    // WorldEdit writes a byte more than it needs.
    high.map_or(Ok(()), |high| {
        check_len(MCEDIT.palette, high.len().min(shape.len().div_ceil(2)), shape.len().div_ceil(2))
    })?;
    if data.get("Add").is_some() {
        return Err(unknown_form("`Add`"));
    }
    let ids =
        Ids { low: array(MCEDIT.indices)?, high: high.map(|high| (high, halves)), data: (array(DATA)?, Halves::Whole) };
    blocks.push_numeric(shape, ids, &MCEDIT, 0);
    Ok(())
}

fn litematica_region<'a>(blocks: &mut Blocks<'a>, region: NbtRef<'a>, position: usize) -> Result<()> {
    let (corner, size) = (triple_at(region, "Position")?, triple_at(region, "Size")?);
    let shape = Shape::new([0, 1, 2].map(|axis| corner[axis] + (size[axis] + 1).min(0)), size.map(i64::abs), YZX)?;
    let palette = blocks.add_palette(region, LITEMATICA.palette)?;
    let longs = required(region, LITEMATICA.indices)?
        .as_long_array()
        .ok_or_else(|| unknown_form("the indices are no LongArray"))?;
    let packed = Packed::new(longs, shape.len(), LITEMATICA.bits_for(palette.len()), LITEMATICA.packing)?;
    blocks.push(shape, Cells::Packed(packed), palette, &LITEMATICA, position);
    Ok(())
}

fn mcstructure<'a>(blocks: &mut Blocks<'a>, root: NbtRef<'a>) -> Result<()> {
    let (shape, data) = (Shape::new([0; 3], triple_at(root, "size")?, XYZ)?, required(root, blocks.base[0])?);
    let first_layer = required(data, MCSTRUCTURE.indices)?.elements().next().and_then(NbtRef::as_list);
    let first_layer = first_layer.ok_or_else(|| unknown_form("the layers are no lists"))?;
    check_len(MCSTRUCTURE.indices, first_layer.len(), shape.len())?;
    // A structure of entities alone has no palette.
    let palette =
        descend(data, MCSTRUCTURE.within).map_or(Ok(0..0), |holder| blocks.add_palette(holder, MCSTRUCTURE.palette))?;
    blocks.push(shape, Cells::Ints(first_layer), palette, &MCSTRUCTURE, 0);
    Ok(())
}

fn structure<'a>(blocks: &mut Blocks<'a>, root: NbtRef<'a>) -> Result<()> {
    let shape = Shape::new([0; 3], triple_at(root, "size")?, YZX)?;
    let convention = if root.get(STRUCTURE.indices).is_some() { &STRUCTURE } else { &STRUCTURE_TEXT };
    let entries = root
        .get(VARIANTS)
        .and_then(|variants| variants.elements().next())
        .map_or_else(|| required(root, convention.palette), Ok)?;
    let palette = blocks.add_states(entries.elements())?;
    let by_text: HashMap<_, _> =
        entries.elements().zip(0..).filter_map(|(entry, index)| Some((entry.to_str().ok()?, index))).collect();
    let cell = |block: NbtRef<'_>| {
        let cell = shape
            .cell_at(triple_at(block, "pos")?)
            .ok_or_else(|| Error::malformed("the block lies outside the structure's size"))?;
        let state = required(block, STATE)?;
        let index = state.as_int().map(i32::cast_unsigned).or_else(|| by_text.get(&state.to_str().ok()?).copied());
        Ok((cell as u32, index.ok_or_else(|| Error::malformed("the block's state is not in the palette"))?))
    };
    let cells =
        required(root, convention.indices)?.elements().map(|block| cell(block).map_err(|error| block.locate(error)));
    let mut cells: Vec<_> = cells.collect::<Result<_>>()?;
    cells.sort_by_key(|&(cell, _)| cell);
    blocks.push(shape, Cells::Sparse(cells), palette, convention, 0);
    Ok(())
}
