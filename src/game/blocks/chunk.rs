//! The blocks and biomes of a Java chunk, from Alpha on.

use super::cells::{Cells, Halves, Ids, check_len};
use super::state::unknown_form;
use super::volume::{Convention, Shape, XZY, YZX};
use super::{Blocks, Form, Layer, Packed, Packing};
use crate::error::{Error, Result};
use crate::game::chunk::{LEVEL, terrain_position};
use crate::game::level::data_version;
use crate::game::position::ChunkPos;
use crate::node::Node;
use crate::text::same_bytes;
use crate::view::NbtRef;

/// From 20w17a, before 1.16, no index spans two longs.
const FIRST_PADDED: i32 = 2527;

pub(super) const DATA: &str = "Data";
const NUMERIC: Convention = Convention::new(&[], "Add", "Blocks");
const PADDED: Convention = Convention { least_bits: 4, ..Convention::new(&[], "Palette", "BlockStates") };
const SPANNING: Convention = Convention { packing: Packing::Spanning, ..PADDED };
pub(super) const BIOMES: Convention =
    Convention { omits_uniform: true, ..Convention::new(&["biomes"], "palette", "data") };
const BLOCK_STATES: Convention = Convention { within: &["block_states"], least_bits: 4, ..BIOMES };
/// What an unfinished chunk of 26.4 may have beside its biomes.
pub(super) const NOISE_BIOMES: Convention = Convention { within: &["noise_biomes"], ..BIOMES };

/// 4,096 biomes take at least this many longs, and 64 take at most 7.
const LONGS_OF_FINE_BIOMES: usize = 64;

/// The keys of the list of sections, from 1.18 and before.
pub(super) const SECTIONS: [&str; 2] = ["sections", "Sections"];

/// `None` if this is no terrain chunk. `position` overrides the one that it stores.
pub(super) fn read<'a>(
    root: NbtRef<'a>,
    layer: Layer,
    biomes: &'static Convention,
    position: Option<ChunkPos>,
) -> Result<Option<Blocks<'a>>> {
    let level = root.get(LEVEL).filter(|level| level.as_compound().is_some());
    let data = level.unwrap_or(root);
    let stored = terrain_position(root);
    // Poi have `Sections` too.
    let keys = if level.is_some() || stored.is_some() { &SECTIONS[..] } else { &SECTIONS[..1] };
    let sections = keys.iter().find_map(|key| data.get(key));
    if stored.is_none() && sections.is_none_or(|sections| sections.elements().all(|section| section.get("Y").is_none()))
    {
        return Ok(None);
    }
    let chunk = position.or(stored).unwrap_or_default();
    let [x, _, z] = chunk.corner();
    let mut blocks = Blocks::empty(root, layer, Form::Chunk(chunk), if level.is_some() { &[LEVEL] } else { &[] });
    match sections {
        Some(sections) if sections.as_list().is_none() => {
            return Err(sections.locate(unknown_form("the sections are no list")));
        }
        Some(sections) => {
            blocks.volumes.reserve(sections.elements().len());
            let old = if data_version(root) < Some(FIRST_PADDED) { &SPANNING } else { &PADDED };
            let new = if layer == Layer::Blocks { &BLOCK_STATES } else { biomes };
            for (position, section) in sections.elements().enumerate() {
                read_section(&mut blocks, section, position, [x, z], [old, new])
                    .map_err(|error| section.locate(error))?;
            }
        }
        None if layer == Layer::Biomes => {}
        None if data.get(NUMERIC.indices).is_some() => {
            let shape = Shape::new([x, 0, z], [16, 128, 16], XZY)?;
            blocks.push_numeric(shape, numeric(data, shape.len())?, &NUMERIC, 0);
        }
        None => check_nothing_is_stored(data, &["Biomes", "HeightMap"])?,
    }
    blocks.has_numeric_ids |= layer == Layer::Biomes && level.is_some() && blocks.volumes.is_empty();
    Ok(Some(blocks))
}

/// The values of some keys in one pass, where a lookup of each would take a pass or two.
#[inline(always)]
fn pick<'a>(holder: NbtRef<'a>, keys: [&str; 2]) -> [Option<NbtRef<'a>>; 2] {
    let mut values = [None; 2];
    for (key, value) in holder.entries() {
        let key = key.held_bytes().unwrap_or_default();
        if let Some(at) = keys.iter().position(|own| same_bytes(key, own.as_bytes())) {
            values[at] = Some(value);
        }
    }
    values
}

fn read_section<'a>(
    blocks: &mut Blocks<'a>,
    section: NbtRef<'a>,
    position: usize,
    [x, z]: [i64; 2],
    [old, new]: [&'static Convention; 2],
) -> Result<()> {
    let [y, holder] = pick(section, ["Y", new.within[0]]);
    let origin = || match y.and_then(|y| i32::try_from(y.value().integer()?).ok()) {
        Some(y) => Ok([x, i64::from(y) * 16, z]),
        None => Err(Error::malformed("the section has no Y")),
    };
    let (holder, convention) = match holder {
        Some(holder) => (holder, new),
        None if blocks.layer == Layer::Biomes => return Ok(()),
        None if section.get(old.indices).is_some() => (section, old),
        None if section.get(NUMERIC.indices).is_some() => {
            check_nothing_is_stored(section, &[NUMERIC.indices, NUMERIC.palette, DATA])?;
            let shape = Shape::section(origin()?, 16, YZX);
            blocks.push_numeric(shape, numeric(section, shape.len())?, &NUMERIC, position);
            return Ok(());
        }
        None => return check_nothing_is_stored(section, &[]),
    };
    let [palette, longs] = pick(holder, [convention.palette, convention.indices]);
    let palette = blocks.add_entries(palette, convention.palette)?;
    let longs = longs.filter(|_| palette.len() > 1 || !convention.omits_uniform);
    let longs = longs
        .map(|longs| longs.as_long_array().ok_or_else(|| unknown_form("the indices are no LongArray")))
        .transpose()?;
    let is_coarse = blocks.layer == Layer::Biomes && longs.is_none_or(|longs| longs.len() < LONGS_OF_FINE_BIOMES);
    let shape = Shape::section(origin()?, if is_coarse { 4 } else { 16 }, YZX);
    let cells = match longs {
        Some(longs) => {
            Cells::Packed(Packed::new(longs, shape.len(), convention.bits_for(palette.len()), convention.packing)?)
        }
        None if palette.len() == 1 => Cells::Uniform,
        None => {
            return Err(Error::malformed(format_args!(
                "a palette of {} entries has no `{}`",
                palette.len(),
                convention.indices
            )));
        }
    };
    blocks.push(shape, cells, palette, convention, position);
    Ok(())
}

pub(super) fn byte_array<'a>(holder: NbtRef<'a>, key: &str) -> Result<&'a [i8]> {
    match holder.get(key) {
        Some(array) => array.as_byte_array().ok_or_else(|| unknown_form(format_args!("`{key}` is no ByteArray"))),
        None => Err(Error::malformed(format_args!("`{key}` is missing"))),
    }
}

fn numeric(holder: NbtRef<'_>, len: usize) -> Result<Ids<&[i8]>> {
    let array = |key, due| byte_array(holder, key).and_then(|bytes| check_len(key, bytes.len(), due).map(|()| bytes));
    let nibbles = |key| array(key, len / 2).map(|bytes| (bytes, Halves::LowFirst));
    let high = holder.get(NUMERIC.palette).map(|_| nibbles(NUMERIC.palette)).transpose()?;
    Ok(Ids { low: array(NUMERIC.indices, len)?, high, data: nibbles(DATA)? })
}

/// Mods and later versions store blocks under other keys, and those must not pass for air.
fn check_nothing_is_stored(holder: NbtRef<'_>, known: &[&str]) -> Result<()> {
    for (key, value) in holder.entries() {
        let is_array = value.kind().array_element().is_some() && value.elements().len() >= 64;
        if !is_array && value.as_compound().is_none() {
            continue;
        }
        let key = key.to_str_lossy();
        let has = |part: &str| key.to_ascii_lowercase().contains(part);
        if (is_array || has("block")) && !has("light") && !known.contains(&&*key) {
            return Err(unknown_form(format_args!("`{key:.40}`")));
        }
    }
    Ok(())
}
