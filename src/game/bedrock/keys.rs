//! The keys, and the names that they go by.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use crate::game::folders::{NUMBERED_DIMENSIONS, numbered_dimension};
use crate::game::position::ChunkPos;

/// With an id, an entity.
pub(crate) const ACTOR: &[u8] = b"actorprefix";
/// With a chunk, the ids of its entities.
pub(crate) const ENTITY_LIST: &[u8] = b"digp";

/// How the keys of players start.
pub(crate) const PLAYERS: [&str; 2] = ["~local_player", "player_server_"];
/// The records of the dimensions 0, 1 and 2, which are there once someone has been.
pub(crate) const DIMENSION_RECORDS: [&str; 3] = ["Overworld", "Nether", "TheEnd"];
/// Those dimensions in a key's name.
const DIMENSION_NAMES: [&str; 3] = ["overworld", "nether", "end"];

/// How the other text keys start that hold NBT. A value cannot tell: binary ones can start as NBT does.
const HOLDING_NBT: [&str; 17] = [
    "player_",
    "map_",
    "structuretemplate_",
    "tickingarea_",
    "PosTrackDB-",
    "PositionTrackDB-",
    "chunk_loaded_request_",
    "VILLAGE_",
    "AutonomousEntities",
    "BiomeData",
    "portals",
    "scoreboard",
    "mobevents",
    "schedulerWT",
    "mVillages",
    "DynamicProperties",
    "WorldClocks",
];

const VERSION: u8 = 44;
const SUB_CHUNK: u8 = 47;
const LEGACY_TERRAIN: u8 = 48;
pub(super) const BLOCK_ENTITIES: u8 = 49;
pub(super) const ENTITIES: u8 = 50;
pub(super) const CHECKSUMS: u8 = 59;

/// A chunk's records by their tag. The first four hold NBT.
const TAGS: [(u8, &str); 12] = [
    (BLOCK_ENTITIES, "block_entities"),
    (ENTITIES, "entities"),
    (51, "pending_ticks"),
    (58, "random_ticks"),
    (43, "biomes"),
    (VERSION, "version"),
    (45, "flat_biomes"),
    (SUB_CHUNK, "blocks"),
    (LEGACY_TERRAIN, "legacy_blocks"),
    (54, "generation"),
    (CHECKSUMS, "checksums"),
    (118, "legacy_version"),
];

/// In Overworld chunks of these versions, a sub-chunk's key has a Y that is 4 too high.
const SHIFTED_VERSIONS: std::ops::RangeInclusive<u8> = 25..=28;

/// A key of a Bedrock world's database.
///
/// It displays as a text key is, such as `~local_player`; as `overworld/3,-4/block_entities` for a chunk's
/// record; and as `overworld/3,-4/entities/ID` for an entity, or `orphans/ID` if no chunk lists it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DatabaseKey {
    pub(super) home: Option<Home>,
    pub(super) kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Home {
    dimension: i32,
    pub chunk: ChunkPos,
    /// The name of a dimension that an add-on made.
    custom: Option<Arc<str>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Kind {
    Text(Arc<str>),
    Tagged(u8),
    /// Its Y as the key has it, and its true one.
    SubChunk(i8, i32),
    EntityList,
    Entity([u8; 8]),
    Unknown(Arc<[u8]>),
}

/// What a value is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    /// Compounds, back to back.
    Roots,
    Blocks,
    Opaque,
}

/// The first bytes of the keys of a chunk, in any dimension.
pub(crate) fn column_prefix(chunk: ChunkPos) -> Vec<u8> {
    [chunk.x, chunk.z].into_iter().flat_map(i32::to_le_bytes).collect()
}

impl Home {
    /// X, Z and, outside the Overworld, the dimension.
    fn read(bytes: &[u8]) -> Option<Self> {
        let (x, z, dimension) = match bytes.as_chunks() {
            (&[x, z], []) => (x, z, 0),
            (&[x, z, dimension], []) => (x, z, Some(i32::from_le_bytes(dimension)).filter(|&number| number > 0)?),
            _ => return None,
        };
        let custom = (dimension > 2).then(|| numbered_dimension(dimension.into()).into());
        Some(Self { dimension, chunk: ChunkPos::new(i32::from_le_bytes(x), i32::from_le_bytes(z)), custom })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = column_prefix(self.chunk);
        bytes.extend(self.dimension.to_le_bytes().into_iter().filter(|_| self.dimension != 0));
        bytes
    }
}

/// Reads keys in their order, in which a chunk's version comes before its blocks.
#[derive(Default)]
pub(crate) struct KeyReader {
    shifted: Option<ChunkPos>,
}

impl KeyReader {
    pub fn read(&mut self, key: &[u8], value: &[u8]) -> DatabaseKey {
        let alone = |kind| DatabaseKey { home: None, kind };
        if let Some(Ok(id)) = key.strip_prefix(ACTOR).map(<[u8; 8]>::try_from) {
            return alone(Kind::Entity(id));
        }
        if let home @ Some(_) = key.strip_prefix(ENTITY_LIST).and_then(Home::read) {
            return DatabaseKey { home, kind: Kind::EntityList };
        }
        // A chunk whose coordinates spell text would be 500 million chunks out.
        if let Some(Ok(text)) = key.iter().all(|&byte| byte >= b' ').then(|| str::from_utf8(key)) {
            return alone(Kind::Text(text.into()));
        }
        let (place, rest) = key.split_at(key.len() / 4 * 4);
        let kind = match (Home::read(place), rest) {
            (Some(home), &[SUB_CHUNK, y]) => {
                let shift = if home.dimension == 0 && self.shifted == Some(home.chunk) { 4 } else { 0 };
                Some((home, Kind::SubChunk(y as i8, i32::from(y as i8) - shift)))
            }
            (Some(home), &[tag @ (43..=65 | 118..=120)]) if tag != SUB_CHUNK => {
                if tag == VERSION && home.dimension == 0 {
                    self.shifted =
                        value.first().filter(|version| SHIFTED_VERSIONS.contains(version)).map(|_| home.chunk);
                }
                Some((home, Kind::Tagged(tag)))
            }
            _ => None,
        };
        kind.map_or_else(|| alone(Kind::Unknown(key.into())), |(home, kind)| DatabaseKey { home: Some(home), kind })
    }
}

impl DatabaseKey {
    pub(crate) const ORPHANS: &str = "orphans";

    /// The chunk that the record belongs to.
    pub fn chunk(&self) -> Option<ChunkPos> {
        self.home.as_ref().map(|home| home.chunk)
    }

    /// That chunk's dimension, such as `minecraft:the_nether`.
    pub fn dimension(&self) -> Option<&str> {
        let home = self.home.as_ref()?;
        home.custom.as_deref().or_else(|| NUMBERED_DIMENSIONS.get(home.dimension as usize).copied())
    }

    /// The key as the database has it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let home = self.home.as_ref().map(Home::to_bytes).unwrap_or_default();
        match &self.kind {
            Kind::Text(text) => text.as_bytes().to_vec(),
            Kind::Tagged(tag) => [&home[..], &[*tag]].concat(),
            Kind::SubChunk(y, _) => [&home[..], &[SUB_CHUNK, *y as u8]].concat(),
            Kind::EntityList => [ENTITY_LIST, &home].concat(),
            Kind::Entity(id) => [ACTOR, id].concat(),
            Kind::Unknown(bytes) => bytes.to_vec(),
        }
    }

    pub(crate) fn content(&self) -> Content {
        match &self.kind {
            Kind::Text(text)
                if [&PLAYERS[..], &DIMENSION_RECORDS, &HOLDING_NBT]
                    .into_iter()
                    .flatten()
                    .any(|start| text.starts_with(start)) =>
            {
                Content::Roots
            }
            Kind::Tagged(tag) if TAGS[..4].iter().any(|(own, _)| own == tag) => Content::Roots,
            Kind::Entity(_) => Content::Roots,
            Kind::SubChunk(..) | Kind::Tagged(LEGACY_TERRAIN) => Content::Blocks,
            _ => Content::Opaque,
        }
    }

    /// Whether this is an entity that no chunk lists, and that the game therefore ignores.
    pub(crate) fn is_orphan(&self) -> bool {
        matches!(self.kind, Kind::Entity(_)) && self.home.is_none()
    }

    /// The least corner of a sub-chunk.
    pub(crate) fn origin(&self) -> Option<[i64; 3]> {
        let ([x, _, z], Kind::SubChunk(_, y)) = (self.chunk()?.corner(), &self.kind) else { return None };
        Some([x, i64::from(*y) * 16, z])
    }

    /// For a sub-chunk, what stands for all those of its chunk.
    pub(crate) fn whole_column(&self) -> Self {
        if self.origin().is_some() { Self { kind: Kind::Tagged(SUB_CHUNK), ..self.clone() } } else { self.clone() }
    }
}

impl fmt::Display for DatabaseKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(home) = &self.home {
            write!(
                f,
                "{}/{}/",
                home.custom.as_deref().unwrap_or_else(|| DIMENSION_NAMES[home.dimension as usize]),
                home.chunk
            )?;
        }
        match &self.kind {
            Kind::Text(text) => f.write_str(text),
            Kind::Tagged(tag) => match TAGS.iter().find(|(own, _)| own == tag) {
                Some((_, name)) => f.write_str(name),
                None => write!(f, "tag_{tag}"),
            },
            Kind::SubChunk(_, y) => write!(f, "blocks/{y}"),
            Kind::EntityList => f.write_str("entity_list"),
            Kind::Entity(id) => write!(
                f,
                "{}/{:016x}",
                if self.is_orphan() { Self::ORPHANS } else { "entities" },
                u64::from_be_bytes(*id)
            ),
            Kind::Unknown(bytes) => {
                f.write_str("0x").and_then(|()| bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}")))
            }
        }
    }
}

/// The chunk that lists each entity; the first, if several do.
#[derive(Default)]
pub(crate) struct EntityHomes(HashMap<[u8; 8], Home>);

impl EntityHomes {
    pub fn add(&mut self, list_key: &[u8], ids: &[u8]) {
        let Some(home) = list_key.strip_prefix(ENTITY_LIST).and_then(Home::read) else { return };
        ids.as_chunks().0.iter().for_each(|&id| _ = self.0.entry(id).or_insert_with(|| home.clone()));
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn place(&self, key: &mut DatabaseKey) {
        if let Kind::Entity(id) = &key.kind {
            key.home = self.0.get(id).cloned();
        }
    }
}

/// Where the keys lie whose names can match a pattern.
pub(crate) enum Reach<'p> {
    Anywhere,
    Key(&'p [u8]),
    Prefix(&'p [u8]),
    /// Among this chunk's keys, or the entities.
    Column(ChunkPos),
}

pub(crate) fn reach_of(pattern: &str) -> Reach<'_> {
    let start = pattern.split('*').next().unwrap_or_default();
    let may_start = |name: &&str| name.starts_with(start) || start.starts_with(*name);
    let is_of_chunks = DIMENSION_NAMES.iter().chain(&["DIM", "0x"]).any(may_start);
    match Vec::from_iter(start.splitn(3, '/'))[..] {
        [DatabaseKey::ORPHANS, ..] => Reach::Prefix(ACTOR),
        [_, chunk, _] if is_of_chunks => chunk.parse().map_or(Reach::Anywhere, Reach::Column),
        _ if is_of_chunks => Reach::Anywhere,
        _ if start == pattern => Reach::Key(start.as_bytes()),
        _ => Reach::Prefix(start.as_bytes()),
    }
}
