//! The live pairs of a range of keys: all tables and logs merged, and the newest write of each key.

use std::sync::Arc;

use super::bytes::PUT;
use super::table::{Block, BlockIndex};
use super::{Database, Table};
use crate::error::{Error, Result};
use crate::store::region::Storage;

/// Keys from `start`, up to and without `end`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct KeyRange {
    pub start: Vec<u8>,
    pub end: Option<Vec<u8>>,
    /// Whether another range ends where this starts, and has told of damage that reaches into both.
    pub is_continued: bool,
}

impl KeyRange {
    pub fn only(key: &[u8]) -> Self {
        Self { start: key.to_vec(), end: Some([key, &[0]].concat()), is_continued: false }
    }

    pub fn starting_with(prefix: &[u8]) -> Self {
        let end =
            prefix.iter().rposition(|&byte| byte < 0xFF).map(|last| [&prefix[..last], &[prefix[last] + 1]].concat());
        Self { start: prefix.to_vec(), end, is_continued: false }
    }

    #[inline]
    fn starts_after(&self, key: &[u8]) -> bool {
        // An empty vector points to no memory, where the masked load of `memcmp` is slow.
        !self.start.is_empty() && key < &self.start[..]
    }

    #[inline]
    pub fn reaches(&self, key: &[u8]) -> bool {
        self.end.as_deref().is_none_or(|end| key < end)
    }
}

/// A place in a chain of tables that do not overlap. It keeps its block from one range to the next.
#[derive(Default)]
struct ChainCursor {
    table: usize,
    /// That table, if it has been opened.
    opened: Option<(usize, Arc<Storage>, BlockIndex)>,
    next_block: usize,
    /// The table and the number of what `block` holds.
    loaded: Option<(usize, usize)>,
    block: Block,
    is_in_block: bool,
    has_entry: bool,
}

impl ChainCursor {
    fn seek(&mut self, chain: &[Table], range: &KeyRange) {
        self.table = chain.partition_point(|table| table.listed.largest < range.start);
        (self.next_block, self.is_in_block) = (0, false);
    }

    /// Moves to the next entry in the range, over any damage.
    #[inline]
    fn advance(&mut self, database: &Database, chain: &[Table], range: &KeyRange, damage: &mut Vec<Error>) {
        self.has_entry = loop {
            match self.is_in_block.then(|| self.block.advance()) {
                Some(Ok(true)) if range.starts_after(self.block.key().0) => {}
                Some(Ok(true)) => break range.reaches(self.block.key().0),
                Some(Err(error)) => damage.push(database.damaged(&chain[self.table].name, error)),
                _ if self.enter_next_block(database, chain, range, damage) => {}
                _ => break false,
            }
        };
    }

    /// Returns false at the end. Otherwise it has made a step, which need not be into a block.
    #[inline(never)]
    fn enter_next_block(
        &mut self,
        database: &Database,
        chain: &[Table],
        range: &KeyRange,
        damage: &mut Vec<Error>,
    ) -> bool {
        self.is_in_block = false;
        let Some(table) = chain.get(self.table).filter(|table| range.reaches(&table.listed.smallest)) else {
            return false;
        };
        let mut report = |from: &[u8], error| {
            let error = database.damaged(&table.name, error);
            damage.extend((!range.is_continued || from >= &range.start[..]).then_some(error));
        };
        if self.opened.as_ref().is_none_or(|(opened, ..)| *opened != self.table) {
            self.loaded = None;
            let opened = database.open_table(table).and_then(|file| {
                Ok((BlockIndex::read(&file, table.listed.size, &mut self.block, database.limits)?, file))
            });
            self.opened = opened
                .map(|(index, file)| (self.table, file, index))
                .map_err(|error| report(&table.listed.smallest, error))
                .ok();
        }
        let next = self.opened.as_ref().and_then(|(_, file, index)| {
            let number = self.next_block.max(index.seek(&range.start));
            let after = number
                .checked_sub(1)
                .and_then(|before| index.get(before))
                .map_or(&table.listed.smallest[..], |(key, _)| key);
            Some((file, number, after, index.get(number)?.1))
        });
        let Some((file, number, after, handle)) = next else {
            (self.table, self.next_block) = (self.table + 1, 0);
            return true;
        };
        if !range.reaches(after) {
            return false;
        }
        self.next_block = number + 1;
        if self.loaded == Some((self.table, number)) {
            self.block.rewind();
        } else {
            let is_in_table = self.loaded.is_some_and(|(table, _)| table == self.table);
            let load = if is_in_table { Block::load_next } else { Block::load };
            self.loaded = load(&mut self.block, file, handle, database.limits)
                .map_err(|error| report(after, error))
                .ok()
                .map(|()| (self.table, number));
        }
        self.is_in_block = self.loaded.is_some();
        true
    }
}

/// Where a cursor's current pair is.
#[derive(Clone, Copy, Default)]
enum Holder {
    #[default]
    Logs,
    Chain(usize),
}

#[derive(Default)]
pub(crate) struct Cursor {
    /// The database whose blocks the chains hold.
    database: u64,
    chains: Vec<ChainCursor>,
    in_logs: usize,
    range: KeyRange,
    holder: Holder,
    /// The current key, if there is one yet.
    key: Vec<u8>,
    has_started: bool,
    damage: Vec<Error>,
}

impl Cursor {
    /// Goes to just before a range.
    pub fn seek(&mut self, database: &Database, range: &KeyRange) {
        if std::mem::replace(&mut self.database, database.identity) != database.identity {
            self.chains.resize_with(database.chains.len(), ChainCursor::default);
            self.chains.iter_mut().for_each(|chain| (chain.opened, chain.loaded) = (None, None));
        }
        self.range.clone_from(range);
        self.damage.clear();
        (self.in_logs, self.has_started) = (database.recent.seek(&range.start), false);
        for (cursor, chain) in self.chains.iter_mut().zip(&database.chains) {
            cursor.seek(chain, range);
            cursor.advance(database, chain, range, &mut self.damage);
        }
    }

    /// Moves to the next live pair, if there is one. An error is damage that was passed, and the
    /// cursor can go on.
    #[inline]
    pub fn advance(&mut self, database: &Database) -> Result<bool> {
        loop {
            if std::mem::take(&mut self.has_started) {
                self.leave_key(database);
            }
            if !self.damage.is_empty() {
                return Err(self.damage.remove(0));
            }
            let logged = database.recent.get(self.in_logs).filter(|(key, ..)| self.range.reaches(key));
            let mut least = logged.map(|(key, stamp, _)| (key, stamp, Holder::Logs));
            for (number, chain) in self.chains.iter().enumerate().filter(|(_, chain)| chain.has_entry) {
                let (key, stamp) = chain.block.key();
                if least.is_none_or(|(other, other_stamp, _)| key.cmp(other).then(other_stamp.cmp(&stamp)).is_lt()) {
                    least = Some((key, stamp, Holder::Chain(number)));
                }
            }
            let Some((key, stamp, holder)) = least else { return Ok(false) };
            self.key.clear();
            self.key.extend_from_slice(key);
            (self.holder, self.has_started) = (holder, true);
            if stamp as u8 == PUT {
                return Ok(true);
            }
        }
    }

    /// Steps over every write of the current key.
    #[inline]
    fn leave_key(&mut self, database: &Database) {
        self.in_logs += usize::from(database.recent.get(self.in_logs).is_some_and(|(key, ..)| key == self.key));
        for (cursor, chain) in self.chains.iter_mut().zip(&database.chains) {
            while cursor.has_entry && cursor.block.key().0 == self.key {
                cursor.advance(database, chain, &self.range, &mut self.damage);
            }
        }
    }

    #[inline]
    pub fn key(&self) -> &[u8] {
        &self.key
    }

    #[inline]
    pub fn value<'c>(&'c self, database: &'c Database) -> &'c [u8] {
        match self.holder {
            Holder::Logs => database.recent.get(self.in_logs).map_or(&[], |(.., value)| value),
            Holder::Chain(number) => self.chains[number].block.value(),
        }
    }
}
