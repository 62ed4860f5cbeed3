//! Writes a changed volume in the form that it had.

use std::collections::HashMap;

use super::cells::{Cells, Halves, Ids, put_varint};
use super::chunk::DATA;
use super::replace::descend_mut;
use super::schematics::{STATE, triple};
use super::state::{SPELLINGS, Spelling};
use super::volume::{Palette, Volume};
use super::{BlockState, Blocks, Form, Layer};
use crate::error::{Error, Result};
use crate::node::{AsNode, unwrapped};
use crate::tag::{NbtCompound, NbtList, NbtTag};

/// What a replacement does to one volume.
pub(super) struct Change<'c> {
    pub volume: &'c Volume<'c>,
    pub palette: Palette<'c, 'c>,
    /// How often each old index occurs in the area.
    pub counts: Vec<u64>,
    /// The old indices that give way to the target, in order.
    pub replaced: Vec<u32>,
    pub target: BlockState<'c>,
}

impl Change<'_> {
    pub fn replaces(&self, index: u32) -> bool {
        self.replaced.binary_search(&index).is_ok()
    }

    /// Whether the block with this index becomes one of another name.
    pub fn renames(&self, index: u32) -> bool {
        self.replaces(index) && self.palette.get(index).is_some_and(|state| !state.has_name_of(&self.target))
    }

    fn try_for_each(&self, each: impl FnMut(usize, u32) -> Result<()>) -> Result<()> {
        self.volume.cells.try_for_each(self.volume.shape.len(), each)
    }
}

/// A new palette, without repeats and without unused entries.
#[derive(Default)]
struct NewPalette<'c> {
    /// Each state, with its old index if it had one.
    entries: Vec<(BlockState<'c>, Option<u32>)>,
    by_text: HashMap<String, u32>,
}

impl<'c> NewPalette<'c> {
    fn add(&mut self, state: BlockState<'c>, old: Option<u32>) -> u32 {
        let index = *self.by_text.entry(state.to_string()).or_insert(self.entries.len() as u32);
        if index as usize == self.entries.len() {
            self.entries.push((state, old));
        }
        index
    }

    fn keep(&mut self, change: &Change<'c>, old: u32) -> Result<u32> {
        Ok(self.add(change.palette.get(old).ok_or_else(|| change.volume.past_palette(old))?, Some(old)))
    }
}

pub(super) fn repack(blocks: &Blocks<'_>, change: &Change<'_>, home: &mut NbtCompound) -> Result<()> {
    let convention = change.volume.convention;
    if let Cells::Numeric(ids) = change.volume.cells.stored() {
        return renumber(change, ids, home);
    }
    let mut palette = NewPalette::default();
    if blocks.form == Form::Litematica {
        palette.keep(change, 0)?;
    }
    let (cells, shape) = (&change.volume.cells, change.volume.shape);
    let stored = if let Cells::Clipped(_) = cells { &blocks.count_stored(change.volume)? } else { &change.counts };
    // What each old index becomes outside the area, and inside.
    let mut new_indices = Vec::with_capacity(stored.len());
    for ((old, &inside), &all) in (0..).zip(&change.counts).zip(stored) {
        let is_replaced = change.replaces(old);
        let kept = if all > inside || (all > 0 && !is_replaced) { palette.keep(change, old)? } else { 0 };
        new_indices.push([kept, if is_replaced { palette.add(change.target, None) } else { kept }]);
    }
    let remap = |cell: usize, old: u32| new_indices[old as usize][usize::from(cells.is_in_area(cell))];
    match (cells.stored(), blocks.form) {
        (Cells::Varints(old, _), _) => {
            let (holder, mut bytes) = (descend_mut(home, convention.within)?, Vec::with_capacity(old.len()));
            cells.stored().try_for_each(shape.len(), |cell, old| {
                put_varint(&mut bytes, remap(cell, old));
                Ok::<_, Error>(())
            })?;
            holder.set(convention.indices, NbtTag::ByteArray(bytes));
            let entries =
                palette.entries.iter().zip(0..).map(|((state, _), index)| (state.to_string(), NbtTag::Int(index)));
            holder.set(convention.palette, NbtCompound::from_iter(entries));
            holder
                .get_mut(&format!("{}Max", convention.palette))
                .into_iter()
                .for_each(|most| *most = NbtTag::Int(palette.entries.len() as i32));
            return Ok(());
        }
        (Cells::Ints(_), _) => {
            // The later layers share the palette, and keep their states.
            let mut layers = Vec::new();
            for (number, layer) in home.get_list(convention.indices)?.iter().enumerate() {
                let mut known = HashMap::new();
                let index = |(cell, old): (usize, &NbtTag)| match old.as_int().map(i32::cast_unsigned) {
                    None | Some(u32::MAX) => Ok(old.clone()),
                    Some(old) if number == 0 => Ok(NbtTag::Int(remap(cell, old) as i32)),
                    Some(old) => known
                        .entry(old)
                        .or_insert_with(|| palette.keep(change, old))
                        .clone()
                        .map(|new| NbtTag::Int(new as i32)),
                };
                layers.push(
                    NbtList::mixed(
                        layer.as_list().into_iter().flatten().enumerate().map(index).collect::<Result<_>>()?,
                    )
                    .into(),
                );
            }
            home.set(convention.indices, NbtList::mixed(layers));
        }
        (Cells::Sparse(_), _) => {
            let texts: HashMap<_, _> = home
                .get_list(convention.palette)?
                .iter()
                .zip(0..)
                .filter_map(|(entry, old)| Some((entry.as_str()?.to_owned(), old)))
                .collect();
            let entries = spell(blocks, change, &palette, home.get_list(convention.palette)?)?;
            for block in home.get_list_mut(convention.indices)?.compounds_mut() {
                let cell = block.get("pos").and_then(|pos| shape.cell_at(triple(pos.as_node())?)).unwrap_or(usize::MAX);
                let Some(state) = block.get_mut(STATE) else { continue };
                let Some(old) = state.as_int().map(i32::cast_unsigned).or_else(|| texts.get(state.as_str()?).copied())
                else {
                    continue;
                };
                *state = if state.as_int().is_some() {
                    NbtTag::Int(remap(cell, old) as i32)
                } else {
                    entries[remap(cell, old) as usize].clone()
                };
            }
        }
        (Cells::Packed(packed), _) if palette.entries.len() > 1 || !convention.omits_uniform => {
            let indices = packed.iter().enumerate().map(|(cell, old)| remap(cell, old));
            let longs = convention.packing.pack(indices, convention.bits_for(palette.entries.len()))?;
            descend_mut(home, convention.within)?.set(convention.indices, NbtTag::LongArray(longs));
        }
        (Cells::Uniform, _) if palette.entries.len() > 1 => {
            let indices = (0..shape.len()).map(|cell| remap(cell, 0));
            let longs = convention.packing.pack(indices, convention.bits_for(palette.entries.len()))?;
            descend_mut(home, convention.within)?.set(convention.indices, NbtTag::LongArray(longs));
        }
        _ => _ = descend_mut(home, convention.within)?.remove(convention.indices),
    }
    let holder = descend_mut(home, convention.within)?;
    let entries = spell(blocks, change, &palette, holder.get_list(convention.palette)?)?;
    holder.set(convention.palette, NbtList::mixed(entries));
    Ok(())
}

/// The entries of a new palette: the old tags, and the target in their spelling.
fn spell(blocks: &Blocks<'_>, change: &Change<'_>, palette: &NewPalette<'_>, old: &NbtList) -> Result<Vec<NbtTag>> {
    let entry = |index: u32| {
        old.get(index as usize)
            .map(|entry| unwrapped(entry.as_node()).to_tag())
            .ok_or_else(|| change.volume.past_palette(index))
    };
    let target = || spell_like(blocks, change.target, &entry(change.replaced[0])?);
    palette.entries.iter().map(|&(_, old)| old.map_or_else(target, entry)).collect()
}

fn spell_like(blocks: &Blocks<'_>, state: BlockState<'_>, example: &NbtTag) -> Result<NbtTag> {
    let (name, properties) = (NbtTag::from(&*state.name()), state.properties());
    // A bare string is the spelling of 26.3.
    let spelling = SPELLINGS.iter().position(|[name, _]| example.get(name).is_some()).unwrap_or(1);
    let may_be_bare = example.as_str().is_some() || (spelling == 1 && matches!(blocks.form, Form::Chunk(_)));
    if blocks.layer == Layer::Biomes || (may_be_bare && matches!(state.0, Spelling::Bare(_))) {
        return Ok(name);
    }
    if blocks.form == Form::Structure && example.as_str().is_some() {
        return Ok(state.to_string().replace('[', "{").replace(']', "}").replace('=', ":").as_str().into());
    }
    let is_bedrock = blocks.form == Form::McStructure;
    if is_bedrock && example.get("val").is_some() {
        return Err(super::state::unknown_form("states with `val` cannot be written"));
    }
    let value = |key: &str, text: &str| match (text, text.parse()) {
        _ if !is_bedrock => text.into(),
        ("true" | "false", _) => NbtTag::Byte((text == "true").into()),
        (_, Ok(flag @ (0 | 1))) if key.ends_with("_bit") => NbtTag::Byte(flag as i8),
        (_, number) => number.map_or_else(|_| text.into(), NbtTag::Int),
    };
    let (mut entry, [name_key, properties_key]) = (NbtCompound::new(), SPELLINGS[spelling]);
    entry.set(name_key, name);
    if is_bedrock || !properties.is_empty() {
        entry.set(
            properties_key,
            NbtCompound::from_iter(properties.iter().map(|(key, text)| (&**key, value(key, text)))),
        );
    }
    example.get("version").into_iter().for_each(|version| _ = entry.set("version", version.clone()));
    Ok(entry.into())
}

fn renumber(change: &Change<'_>, ids: &Ids<&[i8]>, home: &mut NbtCompound) -> Result<()> {
    let (id, data) = change.target.numeric().ok_or_else(|| Error::invalid("numeric ids cannot take a name"))?;
    let owned = |(bytes, halves): (&[i8], Halves)| (bytes.to_vec(), halves);
    let high = ids.high.map(owned).or_else(|| (id > 255).then(|| (vec![0; ids.low.len() / 2], Halves::LowFirst)));
    let mut new = Ids { low: ids.low.to_vec(), high, data: owned(ids.data) };
    let set = |(bytes, halves): &mut (Vec<i8>, Halves), cell, nibble: u8| {
        let (at, shift) = halves.place(cell);
        let kept = if *halves == Halves::Whole { 0 } else { bytes[at] as u8 & !(15 << shift) };
        bytes[at] = (kept | nibble << shift) as i8;
    };
    change.try_for_each(|cell, old| {
        if change.replaces(old) {
            new.low[cell] = id as i8;
            new.high.iter_mut().for_each(|high| set(high, cell, (id >> 8) as u8));
            set(&mut new.data, cell, data);
        }
        Ok(())
    })?;
    let convention = change.volume.convention;
    home.set(convention.indices, NbtTag::ByteArray(new.low));
    home.set(DATA, NbtTag::ByteArray(new.data.0));
    new.high.into_iter().for_each(|(high, _)| _ = home.set(convention.palette, NbtTag::ByteArray(high)));
    Ok(())
}
