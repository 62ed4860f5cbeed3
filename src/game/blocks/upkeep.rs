//! What else in a document must follow its blocks: block entities, heightmaps, light and counts.

use super::chunk::SECTIONS;
use super::repack::Change;
use super::replace::{Outcome, Replaced, descend_mut, home_of};
use super::schematics::triple;
use super::{Blocks, Form};
use crate::error::Result;
use crate::game::level::data_version;
use crate::node::{AsNode, Node};
use crate::tag::{NbtCompound, NbtTag};

/// From 18w43a, before 1.14, the game lights a chunk that has no light.
const FIRST_RELIGHTING: i32 = 1901;

/// Paper goes by the presence of these, whatever their values.
const LIGHT_FLAGS: [&str; 2] = ["isLightOn", "starlight.light_version"];
const SECTION_LIGHT: [&str; 4] = ["BlockLight", "SkyLight", "starlight.blocklight_state", "starlight.skylight_state"];
const BLOCK_ENTITIES: [&str; 3] = ["block_entities", "TileEntities", "BlockEntities"];

pub(super) fn follow(
    blocks: &Blocks<'_>,
    changes: &[Change<'_>],
    base: &mut NbtCompound,
    outcome: &mut Outcome,
) -> Result<()> {
    let replaced = &mut outcome.replaced;
    if let Form::Chunk(chunk) = blocks.form {
        let [west, _, north] = chunk.corner();
        let goes = |[x, y, z]: [i64; 3]| {
            changes.iter().any(|change| renames_at(change, [west + (x & 15), y, north + (z & 15)]))
        };
        remove_listed(base, goes, replaced);
        changes.iter().try_for_each(|change| outcome.sections.add(change))?;
        base.remove("Heightmaps");
        if data_version(blocks.root) >= Some(FIRST_RELIGHTING) {
            remove_light(base);
        }
        return Ok(());
    }
    for change in changes {
        let (home, convention, origin) =
            (home_of(blocks.form, base, change.volume)?, change.volume.convention, change.volume.shape.origin);
        match blocks.form {
            Form::Structure => {
                for block in home.get_list_mut(convention.indices)?.compounds_mut() {
                    let goes = block
                        .get("pos")
                        .and_then(|pos| triple(pos.as_node()))
                        .is_some_and(|pos| renames_at(change, pos));
                    goes.then(|| block.remove("nbt")).flatten().inspect(|entity| replaced.count_removed(entity));
                }
            }
            Form::McStructure => {
                let Ok(by_cell) = descend_mut(home, convention.within)?.get_compound_mut("block_position_data") else {
                    continue;
                };
                by_cell.retain(|cell, data| {
                    let goes = cell
                        .parse()
                        .ok()
                        .and_then(|cell| change.volume.cells.get(cell))
                        .is_some_and(|index| change.renames(index));
                    data.get("block_entity_data").filter(|_| goes).inspect(|entity| replaced.count_removed(entity));
                    !goes
                });
            }
            _ => remove_listed(
                descend_mut(home, convention.within)?,
                |pos| renames_at(change, [0, 1, 2].map(|axis| origin[axis] + pos[axis])),
                replaced,
            ),
        }
    }
    if let (Form::Litematica, Ok(metadata)) = (blocks.form, base.get_compound_mut("Metadata")) {
        let mut total = 0;
        for volume in &blocks.volumes {
            let is_solid = |index| blocks.palette(volume).get(index).is_some_and(|state| !state.is_air());
            total += (0..)
                .zip(blocks.count_stored(volume)?)
                .filter(|&(index, _)| is_solid(index))
                .map(|it| it.1)
                .sum::<u64>();
        }
        for change in changes {
            for &index in &change.replaced {
                let count = change.counts[index as usize];
                total += if change.target.is_air() { 0 } else { count };
                total -= if change.palette.get(index).is_some_and(|old| old.is_air()) { 0 } else { count };
            }
        }
        let is_long = metadata.get("TotalBlocks").is_some_and(|old| old.as_long().is_some());
        metadata.set(
            "TotalBlocks",
            if is_long { NbtTag::Long(total as i64) } else { NbtTag::Int(total.try_into().unwrap_or(i32::MAX)) },
        );
    }
    Ok(())
}

fn renames_at(change: &Change<'_>, block: [i64; 3]) -> bool {
    change
        .volume
        .shape
        .cell_at(block)
        .and_then(|cell| change.volume.cells.get(cell))
        .is_some_and(|index| change.renames(index))
}

fn remove_listed(holder: &mut NbtCompound, goes: impl Fn([i64; 3]) -> bool, replaced: &mut Replaced) {
    for key in BLOCK_ENTITIES {
        let Ok(entities) = holder.get_list_mut(key) else { continue };
        entities.retain(|entity| {
            let position = entity.get("Pos").and_then(|pos| triple(pos.as_node())).or_else(|| triple(entity.as_node()));
            position.filter(|&position| goes(position)).inspect(|_| replaced.count_removed(entity)).is_none()
        });
    }
}

fn remove_light(chunk: &mut NbtCompound) {
    chunk.retain(|key, _| !LIGHT_FLAGS.contains(&key));
    for key in SECTIONS {
        let Ok(sections) = chunk.get_list_mut(key) else { continue };
        sections.compounds_mut().for_each(|section| section.retain(|key, _| !SECTION_LIGHT.contains(&key)));
    }
}

impl Replaced {
    fn count_removed(&mut self, block_entity: &NbtTag) {
        self.block_entities += 1;
        self.with_items += u64::from(holds_items(block_entity.as_node()));
    }
}

/// Whether there is a stack of items at any depth, or loot that nobody has opened yet.
pub(crate) fn holds_items<'a>(tag: impl Node<'a>) -> bool {
    let has = |keys: &[&str]| keys.iter().any(|key| tag.find(key).is_some());
    (has(&["id", "Name"]) && has(&["count", "Count", "Slot"]))
        || has(&["LootTable"])
        || tag.entries().any(|(_, value)| holds_items(value))
        || tag.elements().take_while(|element| element.kind().nests()).any(holds_items)
}
