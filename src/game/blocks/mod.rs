//! The blocks and biomes inside chunks, structures and schematics.
//!
//! [`Blocks`] is one view over every form: chunks from Alpha to 26.4, structures, Sponge 1 to 3, MCEdit,
//! Litematica and `.mcstructure`. It reads the packed indices in place. A form that it does not know is
//! `UnsupportedFeature`, and never air.
//!
//! ```
//! use nbtkit::blocks::{BlockFilter, Blocks};
//! use nbtkit::{NbtReadOptions, Reader};
//!
//! let text = r#"{size:[1,2,1], palette:[{Name:"minecraft:stone"}], blocks:[{pos:[0,1,0], state:0}]}"#;
//! let mut reader = Reader::new(NbtReadOptions::any());
//! let blocks = Blocks::of(reader.read(text.as_bytes())?.root()?)?;
//! assert_eq!(blocks.get([0, 1, 0])?.unwrap().name(), "minecraft:stone");
//! assert_eq!(blocks.tally(&BlockFilter::default())?["minecraft:stone"], 1);
//! # Ok::<(), nbtkit::Error>(())
//! ```

mod cells;
mod chunk;
mod clip;
mod heights;
mod packed;
mod pattern;
pub(crate) mod poi;
mod repack;
mod replace;
mod schematics;
mod state;
mod sub_chunk;
mod upkeep;
mod volume;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use cells::{Cells, Ids};
pub(crate) use heights::Slab;
pub use packed::{Packed, Packing};
use pattern::Fit;
pub use pattern::{BlockFilter, BlockPattern};
pub(crate) use replace::Outcome;
pub use replace::{Replaced, Replacement};
pub use state::BlockState;
pub(crate) use sub_chunk::SubChunk;
use volume::{Convention, Palette, Shape, Volume};

use super::position::{Area, ChunkPos};
use crate::error::{Error, Result};
use crate::view::NbtRef;

/// What a view's cells hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layer {
    /// Block states.
    #[default]
    Blocks,
    /// Biomes, as chunks have them from 1.18, and Sponge from 2. They are counted in blocks, so a cell
    /// of 4 by 4 by 4 counts as 64.
    Biomes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Chunk(ChunkPos),
    Structure,
    Sponge,
    McEdit,
    Litematica,
    McStructure,
    SubChunk,
}

/// The blocks, or the biomes, of one chunk or schematic.
///
/// Coordinates are the world's for a chunk, and the schematic's own otherwise. Only what is stored is
/// counted and iterated: a chunk's missing sections are not. The [module](self) has an example.
pub struct Blocks<'a> {
    root: NbtRef<'a>,
    layer: Layer,
    form: Form,
    /// The keys from the root to the compound that has everything.
    base: &'static [&'static str],
    volumes: Vec<Volume<'a>>,
    /// All the palettes, one after the other.
    states: Vec<BlockState<'a>>,
    has_numeric_ids: bool,
    /// What it has been narrowed to.
    areas: Vec<Area>,
}

impl<'a> Blocks<'a> {
    /// The blocks of a chunk or a schematic. Any other root is `InvalidArgument`.
    pub fn of(root: NbtRef<'a>) -> Result<Self> {
        Self::find(root, Layer::Blocks, None)?.ok_or_else(no_blocks)
    }

    /// As [`of`](Self::of), for [biomes](Layer::Biomes).
    pub fn biomes_of(root: NbtRef<'a>) -> Result<Self> {
        Self::find(root, Layer::Biomes, None)?.ok_or_else(no_blocks)
    }

    /// The game takes a chunk's position from its place in the region, which `chunk` gives.
    pub(crate) fn find(root: NbtRef<'a>, layer: Layer, chunk: Option<ChunkPos>) -> Result<Option<Self>> {
        chunk::read(root, layer, &chunk::BIOMES, chunk)?
            .map_or_else(|| schematics::read(root, layer), |blocks| Ok(Some(blocks)))
    }

    fn empty(root: NbtRef<'a>, layer: Layer, form: Form, base: &'static [&'static str]) -> Self {
        Self {
            root,
            layer,
            form,
            base,
            volumes: Vec::new(),
            states: Vec::with_capacity(128),
            has_numeric_ids: false,
            areas: Vec::new(),
        }
    }

    fn add_palette(&mut self, holder: NbtRef<'a>, key: &str) -> Result<Range<usize>> {
        self.add_entries(holder.get(key), key)
    }

    fn add_entries(&mut self, palette: Option<NbtRef<'a>>, key: &str) -> Result<Range<usize>> {
        let entries = palette.ok_or_else(|| Error::malformed(format_args!("`{key}` is missing")))?.as_list();
        self.add_states(entries.ok_or_else(|| state::unknown_form(format_args!("`{key}` is no list")))?.iter())
    }

    fn add_states(&mut self, entries: impl Iterator<Item = NbtRef<'a>>) -> Result<Range<usize>> {
        let first = self.states.len();
        for entry in entries {
            self.states.push(BlockState::of_tag(entry)?);
        }
        Ok(first..self.states.len())
    }

    fn push(
        &mut self,
        shape: Shape,
        cells: Cells<'a>,
        palette: Range<usize>,
        convention: &'static Convention,
        position: usize,
    ) {
        self.volumes.push(Volume { shape, cells, palette, convention, position });
    }

    fn push_numeric(&mut self, shape: Shape, ids: Ids<&'a [i8]>, convention: &'static Convention, position: usize) {
        self.has_numeric_ids = true;
        self.push(shape, Cells::Numeric(ids), 0..0, convention, position);
    }

    fn palette(&self, volume: &Volume<'_>) -> Palette<'_, 'a> {
        match volume.cells.stored() {
            Cells::Numeric(ids) => Palette::Numeric(if ids.high.is_some() { 1 << 16 } else { 1 << 12 }),
            _ => Palette::Listed(&self.states[volume.palette.clone()]),
        }
    }

    /// Whether the blocks are numbers, as before 1.13. Biomes that are, before 1.18, are not read.
    pub fn has_numeric_ids(&self) -> bool {
        self.has_numeric_ids
    }

    /// The X, Y and Z that the stored blocks span.
    pub fn bounds(&self) -> [Range<i64>; 3] {
        let shapes = || self.volumes.iter().map(|volume| volume.shape);
        [0, 1, 2].map(|axis| {
            shapes().map(|shape| shape.origin[axis]).min().unwrap_or(0)
                ..shapes().map(|shape| shape.end()[axis]).max().unwrap_or(0)
        })
    }

    /// The state at X, Y and Z. It is air where a chunk has no section, and `None` outside, or where a
    /// structure has nothing.
    pub fn get(&self, block: [i64; 3]) -> Result<Option<BlockState<'a>>> {
        if !self.areas.iter().all(|area| area.contains(block)) {
            return Ok(None);
        }
        let index_in = |volume: &Volume<'_>| volume.cells.stored().get(volume.shape.cell_at(block)?);
        match (self.volumes.iter().rev().find_map(|volume| Some((volume, index_in(volume)?))), self.form) {
            (Some((volume, index)), _) => {
                self.palette(volume).get(index).map(Some).ok_or_else(|| volume.past_palette(index))
            }
            (None, Form::Chunk(chunk)) if self.layer == Layer::Blocks && ChunkPos::of_block(block) == Some(chunk) => {
                Ok(Some(if self.has_numeric_ids { BlockState(state::Spelling::Numeric(0)) } else { BlockState::AIR }))
            }
            _ => Ok(None),
        }
    }

    /// Calls `each` with the states of a volume that occur and may fit, with their indices and how many
    /// cells have them. A palette without such a state rules its volume out unread.
    fn count_in(
        &self,
        volume: &Volume<'_>,
        filter: &BlockFilter,
        counts: &mut Vec<u64>,
        mut each: impl FnMut(u32, BlockState<'a>, Fit, u64),
    ) -> Result<()> {
        let palette = self.palette(volume);
        if matches!(palette, Palette::Listed(states @ [_, ..]) if states.iter().all(|state| filter.fit(state) == Fit::No))
        {
            return Ok(());
        }
        counts.resize(palette.len(), 0);
        volume.cells.count(volume.shape.len(), counts).map_err(|index| volume.past_palette(index))?;
        for (index, &count) in (0..).zip(&*counts).filter(|&(_, &count)| count > 0) {
            let state = palette.get(index).ok_or_else(|| volume.past_palette(index))?;
            match filter.fit(&state) {
                Fit::No => {}
                fit => each(index, state, fit, count),
            }
        }
        Ok(())
    }

    /// Calls `each` with states and their counts; a state may come several times. Returns the number of
    /// blocks of which the filter cannot tell, since they are stored without their properties.
    pub fn count(&self, filter: &BlockFilter, mut each: impl FnMut(BlockState<'a>, u64)) -> Result<u64> {
        let (mut counts, mut undecided) = (Vec::with_capacity(64), 0);
        for volume in &self.volumes {
            let weight = volume.shape.blocks_per_cell();
            self.count_in(volume, filter, &mut counts, |_, state, fit, count| {
                if fit == Fit::Yes { each(state, count * weight) } else { undecided += count * weight }
            })?;
        }
        Ok(undecided)
    }

    /// The number that [`count`](Self::count) returns.
    pub(crate) fn undecided(&self, filter: &BlockFilter) -> Result<u64> {
        if self.states.iter().any(|state| filter.fit(state) == Fit::Unknown) {
            self.count(filter, |_, _| {})
        } else {
            Ok(0)
        }
    }

    /// How many blocks have each name.
    pub fn tally(&self, filter: &BlockFilter) -> Result<BTreeMap<String, u64>> {
        let mut tally = BTreeMap::<String, u64>::new();
        self.count(filter, |state, count| match tally.get_mut(&*state.name()) {
            Some(sum) => *sum += count,
            None => _ = tally.insert(state.name().into_owned(), count),
        })?;
        Ok(tally)
    }

    /// Calls `each` with the cells of a volume that fit, and their indices.
    fn cells_in(
        &self,
        volume: &Volume<'_>,
        filter: &BlockFilter,
        mut each: impl FnMut(usize, u32) -> Result<()>,
    ) -> Result<()> {
        let mut fits = Vec::new();
        self.count_in(volume, filter, &mut Vec::new(), |index, _, fit, _| {
            fits.resize(index as usize, false);
            fits.push(fit == Fit::Yes);
        })?;
        if !fits.contains(&true) {
            return Ok(());
        }
        volume.cells.try_for_each(volume.shape.len(), |cell, index| {
            if fits.get(index as usize) == Some(&true) { each(cell, index) } else { Ok(()) }
        })
    }

    /// Calls `each` with the place and the state of every block that fits, until it fails. A cell of
    /// biomes comes once, with its least corner.
    pub fn try_for_each(
        &self,
        filter: &BlockFilter,
        mut each: impl FnMut([i64; 3], BlockState<'a>) -> Result<()>,
    ) -> Result<()> {
        self.volumes.iter().try_for_each(|volume| {
            let palette = self.palette(volume);
            self.cells_in(volume, filter, |cell, index| {
                palette.get(index).map_or(Ok(()), |state| each(volume.shape.corner_of(cell), state))
            })
        })
    }

    /// Fails on an index that its palette lacks. Entries that are unused or repeated are no fault.
    pub fn validate(&self) -> Result<()> {
        let (all, mut counts) = (BlockFilter::all(), Vec::new());
        let mut doubtful = self.volumes.iter().filter(|volume| !volume.cells.is_surely_below(volume.palette.len()));
        doubtful.try_for_each(|volume| self.count_in(volume, &all, &mut counts, |_, _, _, _| {}))
    }
}

/// Checks the blocks and the biomes of whatever has them in a known form.
pub(crate) fn check_blocks(root: NbtRef<'_>) -> Result<()> {
    for layer in [Layer::Blocks, Layer::Biomes] {
        match Blocks::find(root, layer, None) {
            Ok(Some(blocks)) => blocks.validate()?,
            Ok(None) => break,
            Err(error) if error.kind() == crate::ErrorKind::UnsupportedFeature => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

pub(crate) fn unknown_blocks() -> Error {
    state::unknown_form("none of the known keys is there")
}

pub(crate) fn no_blocks() -> Error {
    Error::invalid("this is neither a chunk of terrain nor a structure or schematic of a known form")
}

impl fmt::Debug for Blocks<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Blocks")
            .field("form", &self.form)
            .field("layer", &self.layer)
            .field("bounds", &self.bounds())
            .finish()
    }
}
