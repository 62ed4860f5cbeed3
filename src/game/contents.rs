//! What lives and stands in a chunk.

use std::collections::BTreeMap;

use super::chunk::LEVEL;
use crate::node::Node;
use crate::view::NbtRef;

/// The entities and block entities of some chunks, each counted by its id.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contents {
    /// Mobs, dropped items and the like, with their riders.
    pub entities: BTreeMap<String, u64>,
    /// Chests, signs and the like.
    pub block_entities: BTreeMap<String, u64>,
}

impl Contents {
    /// The contents of a chunk of terrain or of entities, of any version.
    #[must_use]
    pub fn of(chunk: NbtRef<'_>) -> Self {
        let (data, mut contents) = (chunk.get(LEVEL).unwrap_or(chunk), Self::default());
        let mut entities: Vec<_> = listed(data, &["Entities", "entities"]).collect();
        while let Some(entity) = entities.pop() {
            count(&mut contents.entities, entity);
            entities.extend(listed(entity, &["Passengers"]).chain(entity.get("Riding")));
        }
        listed(data, &["block_entities", "TileEntities"]).for_each(|it| count(&mut contents.block_entities, it));
        contents
    }

    /// Adds another chunk's.
    pub fn add(&mut self, other: &Self) {
        for (own, other) in [(&mut self.entities, &other.entities), (&mut self.block_entities, &other.block_entities)] {
            other.iter().for_each(|(id, count)| *own.entry(id.clone()).or_default() += count);
        }
    }
}

fn listed<'a>(holder: NbtRef<'a>, keys: &[&str]) -> impl Iterator<Item = NbtRef<'a>> {
    keys.iter().filter_map(move |key| holder.get(key)).flat_map(|list| list.elements())
}

fn count(counts: &mut BTreeMap<String, u64>, thing: NbtRef<'_>) {
    let id = thing.get("id").and_then(NbtRef::as_string).map_or_else(|| "(no id)".into(), |id| id.to_string());
    *counts.entry(id).or_default() += 1;
}
