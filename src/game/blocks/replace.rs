//! Replacing blocks: what changes, and where in the document that is written.

use std::collections::BTreeMap;

use super::cells::Cells;
use super::pattern::{Fit, NewState};
use super::poi::ChangedSections;
use super::repack::{Change, repack};
use super::schematics::{REGIONS, VARIANTS};
use super::state::Spelling;
use super::volume::Volume;
use super::{BlockFilter, BlockPattern, BlockState, Blocks, Form, Layer, chunk, no_blocks, upkeep};
use crate::error::{Error, ErrorKind, Result};
use crate::game::position::ChunkPos;
use crate::tag::{NbtCompound, NbtTag};
use crate::view::NbtRef;

/// A change of every block, or biome, that matches a pattern into one state.
///
/// A document keeps its own spelling. Block entities go where the block's name changes. A chunk loses
/// its heightmaps and, from 1.14, its light, which the game works out again.
///
/// ```
/// use nbtkit::blocks::Replacement;
/// use nbtkit::{NbtReadOptions, Reader};
///
/// let text = r#"{size:[1,1,1], palette:[{Name:"oldmod:tin"}], blocks:[{pos:[0,0,0], state:0}]}"#;
/// let mut reader = Reader::new(NbtReadOptions::any());
/// let root = reader.read(text.as_bytes())?.root()?;
/// let (new_root, replaced) = Replacement::new("oldmod:*".parse()?, "stone")?.apply(root)?;
/// assert!(new_root.unwrap().to_string().contains("minecraft:stone"));
/// assert_eq!(replaced.blocks["oldmod:tin"], 1);
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Replacement {
    pub(crate) from: BlockFilter,
    to: NewState,
    pub(crate) layer: Layer,
}

/// What a [`Replacement`] changed, and what it left.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replaced {
    /// How many blocks changed, by their old name.
    pub blocks: BTreeMap<String, u64>,
    /// How many matched and had the new state already.
    pub unchanged: u64,
    /// How many block entities went with them.
    pub block_entities: u64,
    /// How many of those held items.
    pub with_items: u64,
    /// How many blocks stay because the pattern asks for a property, and they are stored without any.
    pub undecided: u64,
    /// How many chunks or schematics stay because they store numbers and a name was given, or the reverse.
    pub refused: u64,
    /// Whether a palette had the new name before. The game reads a name that it does not know as air.
    pub is_name_known: bool,
}

impl Replaced {
    pub(crate) fn add(&mut self, other: Self) {
        other.blocks.into_iter().for_each(|(name, count)| *self.blocks.entry(name).or_default() += count);
        self.unchanged += other.unchanged;
        self.block_entities += other.block_entities;
        self.with_items += other.with_items;
        self.undecided += other.undecided;
        self.refused += other.refused;
        self.is_name_known |= other.is_name_known;
    }
}

/// A document after a replacement.
#[derive(Default)]
pub(crate) struct Outcome {
    pub root: Option<NbtTag>,
    pub replaced: Replaced,
    /// Of a chunk.
    pub sections: ChangedSections,
}

impl Replacement {
    /// `to` is a state, such as `air`, `oak_log[axis=y]` or `35:14`. Properties that it leaves out take
    /// their defaults, not those of the old block.
    pub fn new(from: BlockPattern, to: &str) -> Result<Self> {
        Ok(Self {
            from: BlockFilter::only([from]),
            to: to.parse::<BlockPattern>()?.into_state()?,
            layer: Layer::Blocks,
        })
    }

    /// Replaces biomes, whose new name has no properties.
    pub fn of_biomes(from: BlockPattern, to: &str) -> Result<Self> {
        let replacement = Self { layer: Layer::Biomes, ..Self::new(from, to)? };
        let is_name = matches!(replacement.target().0, Spelling::Bare(_));
        if is_name { Ok(replacement) } else { Err(Error::invalid(format_args!("{to} is no biome's name"))) }
    }

    /// The new state.
    pub fn target(&self) -> BlockState<'_> {
        match &self.to {
            NewState::Numeric(state) => BlockState(Spelling::Numeric(*state)),
            NewState::Named(text) => BlockState::of_str(text),
        }
    }

    /// The new root of a chunk or a schematic, if anything changes. A chunk's poi are in another file,
    /// which only [`Walk::replace_blocks`](crate::world::Walk::replace_blocks) keeps in step.
    pub fn apply(&self, root: NbtRef<'_>) -> Result<(Option<NbtTag>, Replaced)> {
        let outcome = self.apply_to(&Blocks::find(root, self.layer, None)?.ok_or_else(no_blocks)?)?;
        Ok((outcome.root, outcome.replaced))
    }

    /// The new state as these blocks can store it. Only air has both a name and a number everywhere.
    fn target_in(&self, blocks: &Blocks<'_>) -> Option<BlockState<'_>> {
        let target = self.target();
        match (blocks.has_numeric_ids, target.numeric().is_some()) {
            (true, true) | (false, false) => Some(target),
            (true, false) => target.is_air().then_some(BlockState(Spelling::Numeric(0))),
            (false, true) => target.is_air().then_some(BlockState::AIR),
        }
    }

    pub(crate) fn apply_to(&self, blocks: &Blocks<'_>) -> Result<Outcome> {
        let refusal = || Ok(Outcome { replaced: Replaced { refused: 1, ..Replaced::default() }, ..Outcome::default() });
        if blocks.has_numeric_ids && (self.from.misses_numeric_ids() || self.layer == Layer::Biomes) {
            return refusal();
        }
        let mut outcome = Outcome::default();
        let Some(target) = self.target_in(blocks) else {
            return if blocks.tally(&self.from)?.is_empty() { Ok(outcome) } else { refusal() };
        };
        outcome.replaced.is_name_known = target.is_air()
            || target.numeric().is_some()
            || blocks.states.iter().any(|state| state.has_name_of(&target));
        let changes = self.changes(blocks, target, &mut outcome.replaced)?;
        if changes.is_empty() {
            return Ok(outcome);
        }
        if blocks.form == Form::Structure && blocks.root.get(VARIANTS).is_some() {
            return Err(Error::new(
                ErrorKind::UnsupportedFeature,
                "the structure has several palettes, and stays; edit their entries by path",
            ));
        }
        // A chunk that the game would regenerate is not made to look sound.
        blocks.validate()?;
        let mut clipped = blocks.volumes.iter().filter(|volume| matches!(volume.cells, Cells::Clipped(_)));
        clipped.try_for_each(|volume| blocks.count_stored(volume).map(drop))?;
        let mut root = NbtCompound::try_from(blocks.root.to_tag()?)?;
        let base = descend_mut(&mut root, blocks.base)?;
        check_positions(blocks, base)?;
        changes.iter().try_for_each(|change| repack(blocks, change, home_of(blocks.form, base, change.volume)?))?;
        match (self.layer, blocks.form) {
            (Layer::Blocks, _) => upkeep::follow(blocks, &changes, base, &mut outcome)?,
            (Layer::Biomes, Form::Chunk(chunk)) => self.replace_noise_biomes(blocks, chunk, base)?,
            (Layer::Biomes, _) => {}
        }
        Ok(Outcome { root: Some(root.into()), ..outcome })
    }

    fn changes<'c>(
        &self,
        blocks: &'c Blocks<'c>,
        target: BlockState<'c>,
        replaced: &mut Replaced,
    ) -> Result<Vec<Change<'c>>> {
        let (mut changes, mut counts) = (Vec::new(), Vec::new());
        for volume in &blocks.volumes {
            let (mut indices, weight) = (Vec::new(), volume.shape.blocks_per_cell());
            blocks.count_in(volume, &self.from, &mut counts, |index, state, fit, count| match fit {
                Fit::Yes if state == target => replaced.unchanged += count * weight,
                Fit::Yes => {
                    *replaced.blocks.entry(state.name().into_owned()).or_default() += count * weight;
                    indices.push(index);
                }
                _ => replaced.undecided += count * weight,
            })?;
            if indices.is_empty() {
                continue;
            }
            check_room(blocks.form, volume, target)?;
            changes.push(Change {
                volume,
                palette: blocks.palette(volume),
                counts: counts.clone(),
                replaced: indices,
                target,
            });
        }
        Ok(changes)
    }

    /// The game finishes a chunk from these, so the old biome would come back.
    fn replace_noise_biomes(&self, blocks: &Blocks<'_>, chunk: ChunkPos, base: &mut NbtCompound) -> Result<()> {
        let Some(noise) = chunk::read(blocks.root, Layer::Biomes, &chunk::NOISE_BIOMES, Some(chunk))? else {
            return Ok(());
        };
        let noise = blocks.areas.iter().copied().fold(noise, Blocks::within);
        let changes = self.changes(&noise, self.target(), &mut Replaced::default())?;
        changes.iter().try_for_each(|change| repack(&noise, change, home_of(noise.form, base, change.volume)?))
    }
}

fn check_room(form: Form, volume: &Volume<'_>, target: BlockState<'_>) -> Result<()> {
    let is_section = matches!(form, Form::Chunk(_)) && volume.shape.is_section();
    let why = match (volume.cells.stored(), target.numeric()) {
        (Cells::Numeric(ids), Some((256.., _))) if ids.high.is_none() && !is_section => {
            "this form has no room for an id above 255"
        }
        (Cells::Numeric(_), _) | (_, None) => return Ok(()),
        (_, Some(_)) => "the chunk has both palettes and numeric ids, and stays",
    };
    Err(Error::new(ErrorKind::UnsupportedFeature, why))
}

/// Volumes are found again by their positions, which must mean the same in the tree as in the view.
fn check_positions(blocks: &Blocks<'_>, base: &NbtCompound) -> Result<()> {
    let mut sections = chunk::SECTIONS.iter().filter_map(|key| base.get_list(key).ok()).flatten();
    match blocks.form {
        Form::Litematica if base.get_compound(REGIONS)?.len() != blocks.volumes.len() => {
            Err(Error::malformed("two regions have one name, so their blocks cannot be told apart"))
        }
        Form::Chunk(_) if sections.any(|section| section.as_compound().is_none()) => {
            Err(Error::malformed("a section is no compound"))
        }
        _ => Ok(()),
    }
}

pub(super) fn descend_mut<'t>(compound: &'t mut NbtCompound, keys: &[&str]) -> Result<&'t mut NbtCompound> {
    keys.iter().try_fold(compound, |compound, key| compound.get_compound_mut(key))
}

/// The section or the region of a volume, or else the base itself.
pub(super) fn home_of<'t>(form: Form, base: &'t mut NbtCompound, volume: &Volume<'_>) -> Result<&'t mut NbtCompound> {
    let sections = chunk::SECTIONS.into_iter().find(|key| base.contains_key(key));
    let home = match (form, sections) {
        (Form::Chunk(_), Some(key)) => base.get_list_mut(key)?.compounds_mut().nth(volume.position),
        (Form::Litematica, _) => base
            .get_compound_mut(REGIONS)?
            .iter_mut()
            .nth(volume.position)
            .and_then(|(_, region)| region.as_compound_mut()),
        _ => Some(base),
    };
    home.ok_or_else(|| Error::malformed("a section or a region is no compound"))
}
