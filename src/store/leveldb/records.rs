//! A database as a store: its batches, and the records that a selection takes from them.

use std::fmt::Write;
use std::sync::OnceLock;

use super::Database;
use super::cursor::{Cursor, KeyRange};
use super::table::{Block, BlockIndex};
use crate::error::{Error, Result};
use crate::game::bedrock::{
    ACTOR, Content, DatabaseKey, ENTITY_LIST, EntityHomes, KeyReader, Reach, column_prefix, reach_of,
};
use crate::store::{Selection, Wanted};
use crate::text::glob_matches;

/// Each batch inflates again the blocks in which its neighbours end, so it is several blocks long.
const BATCH_BYTES: std::ops::RangeInclusive<u64> = 96 << 10..=2 << 20;
const BATCHES_OF_A_SMALL_WORLD: u64 = 16;

/// A chunk's keys share this many bytes, and stay in one batch.
const COLUMN: usize = 8;

pub(crate) struct Records {
    pub database: Database,
    selection: Selection,
    /// Read when the first entity is reached, with the damage that may make orphans of some.
    homes: OnceLock<(EntityHomes, Option<Error>)>,
}

#[derive(Default)]
pub(crate) struct RecordCursor {
    pairs: Cursor,
    keys: KeyReader,
    name: String,
    /// Damage that concerns the whole range.
    untold: Vec<Error>,
    has_told_of_homes: bool,
}

impl RecordCursor {
    pub fn raw_key(&self) -> &[u8] {
        self.pairs.key()
    }
}

/// What the entity lists and the entities say of each other.
pub(crate) struct Census {
    pub orphans: u64,
    /// Ids that are listed, and have no entity.
    pub dangling: u64,
}

impl Records {
    pub fn new(database: Database, selection: Selection) -> Self {
        Self { database, selection, homes: OnceLock::new() }
    }

    /// The ranges of keys that can have a selected record, in order and apart.
    fn ranges(&self) -> Vec<KeyRange> {
        let entities = (self.selection.wanted != Wanted::Blocks).then(|| KeyRange::starting_with(ACTOR));
        let of = |reach| match reach {
            Reach::Anywhere => vec![KeyRange::default()],
            Reach::Key(key) => vec![KeyRange::only(key)],
            Reach::Prefix(prefix) => vec![KeyRange::starting_with(prefix)],
            Reach::Column(chunk) => {
                let column = column_prefix(chunk);
                [&column[..], &[ENTITY_LIST, &column].concat()]
                    .map(KeyRange::starting_with)
                    .into_iter()
                    .chain(entities.clone())
                    .collect()
            }
        };
        let mut ranges: Vec<_> = match (self.selection.chunk, &self.selection.keys[..]) {
            (Some(chunk), _) => of(Reach::Column(chunk)),
            (None, []) => of(Reach::Anywhere),
            (None, patterns) => patterns.iter().flat_map(|pattern| of(reach_of(pattern))).collect(),
        };
        ranges.sort();
        ranges.dedup_by(|later, earlier| {
            let overlaps = earlier.reaches(&later.start);
            if overlaps {
                earlier.end = earlier.end.take().zip(later.end.take()).map(|(a, b)| a.max(b));
            }
            overlaps
        });
        ranges
    }

    /// Cuts the ranges into batches of about equal size on disk.
    pub fn batches(&self) -> Vec<KeyRange> {
        let (database, mut batches) = (&self.database, Vec::new());
        let total: u64 = database.tables().map(|table| table.listed.size).fold(0, u64::saturating_add);
        let wanted = (total / BATCHES_OF_A_SMALL_WORLD).clamp(*BATCH_BYTES.start(), *BATCH_BYTES.end());
        for mut range in self.ranges() {
            let tables: Vec<_> = database
                .tables()
                .filter(|table| table.listed.largest >= range.start && range.reaches(&table.listed.smallest))
                .collect();
            let (mut marks, mut block) = (Vec::new(), Block::default());
            for table in
                tables.into_iter().filter(|_| range.end.as_ref().is_none_or(|end| end.len() <= range.start.len()))
            {
                // The batch that reaches a damaged table tells of it.
                let Ok(index) = database
                    .open_table(table)
                    .and_then(|file| BlockIndex::read(&file, table.listed.size, &mut block, database.limits))
                else {
                    continue;
                };
                let mut bytes = 0;
                for (key, handle) in index.iter().filter(|(key, _)| **key >= *range.start && range.reaches(key)) {
                    bytes = handle.size.saturating_add(bytes);
                    if bytes >= wanted / 4 {
                        marks.push((
                            key[..key.len().min(if key.starts_with(ACTOR) { usize::MAX } else { COLUMN })].to_vec(),
                            std::mem::take(&mut bytes),
                        ));
                    }
                }
            }
            marks.sort();
            let mut bytes = 0;
            for (key, more) in marks {
                bytes = more.saturating_add(bytes);
                if bytes >= wanted && key > range.start {
                    let rest = KeyRange { start: key.clone(), end: range.end.replace(key), is_continued: true };
                    batches.push(std::mem::replace(&mut range, rest));
                    bytes = 0;
                }
            }
            batches.push(range);
        }
        batches
    }

    pub fn seek(&self, cursor: &mut RecordCursor, range: &KeyRange) {
        cursor.pairs.seek(&self.database, range);
        (cursor.keys, cursor.has_told_of_homes) = (KeyReader::default(), false);
        cursor.untold = if range.is_continued { Vec::new() } else { self.database.log_damage.clone() };
    }

    /// The next record that is selected. An error is damage, and the cursor can go on.
    pub fn advance(&self, cursor: &mut RecordCursor) -> Result<Option<DatabaseKey>> {
        loop {
            cursor.untold.pop().map_or(Ok(()), Err)?;
            if !cursor.pairs.advance(&self.database)? {
                return Ok(None);
            }
            let (raw, value) = (cursor.pairs.key(), cursor.pairs.value(&self.database));
            let mut key = cursor.keys.read(raw, value);
            let is_wanted = match self.selection.wanted {
                Wanted::Documents => key.content() == Content::Roots,
                Wanted::Blocks => key.content() == Content::Blocks,
                Wanted::Everything => true,
            };
            if !is_wanted || value.is_empty() {
                continue;
            }
            if key.is_orphan() {
                let (homes, damage) = self.homes();
                homes.place(&mut key);
                if key.is_orphan() && !std::mem::replace(&mut cursor.has_told_of_homes, true) {
                    cursor.untold.extend(damage.clone());
                }
            }
            if self.takes(&key, &mut cursor.name) {
                return Ok(Some(key));
            }
        }
    }

    fn takes(&self, key: &DatabaseKey, name: &mut String) -> bool {
        if !self.selection.takes_record(key.dimension(), key.chunk()) {
            return false;
        }
        if self.selection.keys.is_empty() {
            return !key.is_orphan();
        }
        name.clear();
        let _ = write!(name, "{key}");
        self.selection.keys.iter().any(|pattern| {
            glob_matches(pattern, name) && (!key.is_orphan() || pattern.starts_with(DatabaseKey::ORPHANS))
        })
    }

    pub fn value<'c>(&'c self, cursor: &'c RecordCursor) -> &'c [u8] {
        cursor.pairs.value(&self.database)
    }

    /// Calls `each` with the pairs under a prefix, and returns the first damage among them.
    fn each_under(&self, prefix: &[u8], mut each: impl FnMut(&[u8], &[u8])) -> Option<Error> {
        let (mut cursor, mut damage) = (Cursor::default(), None);
        cursor.seek(&self.database, &KeyRange::starting_with(prefix));
        loop {
            match cursor.advance(&self.database) {
                Ok(true) => each(cursor.key(), cursor.value(&self.database)),
                Ok(false) => return damage,
                Err(error) => _ = damage.get_or_insert(error),
            }
        }
    }

    fn homes(&self) -> &(EntityHomes, Option<Error>) {
        self.homes.get_or_init(|| {
            let mut homes = EntityHomes::default();
            // Other threads wait for this, so it must not wait for them.
            let damage =
                crate::memory::with_share(None, || self.each_under(ENTITY_LIST, |key, ids| homes.add(key, ids)));
            (
                homes,
                damage.map(|error| {
                    error.reworded(|why| format!("entities may be left out, since their lists are damaged: {why}"))
                }),
            )
        })
    }

    pub fn census(&self) -> Census {
        let ((homes, _), mut orphans, mut listed) = (self.homes(), 0, 0);
        self.each_under(ACTOR, |raw, value| {
            let mut key = KeyReader::default().read(raw, value);
            homes.place(&mut key);
            if key.is_orphan() { orphans += 1 } else { listed += 1 }
        });
        Census { orphans, dangling: homes.len().saturating_sub(listed) as u64 }
    }

    pub fn count_under(&self, prefix: &str) -> usize {
        let mut count = 0;
        self.each_under(prefix.as_bytes(), |_, _| count += 1);
        count
    }

    pub fn table_count(&self) -> usize {
        self.database.tables().count()
    }
}
