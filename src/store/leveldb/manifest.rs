//! The manifest, which says what tables and logs make up the database.

use std::collections::BTreeMap;

use super::bytes::{Fields, split_key};
use super::framing::read_records;
use crate::error::{Error, ErrorKind, Result};

const BYTEWISE: &[u8] = b"leveldb.BytewiseComparator";

#[derive(Default)]
pub(super) struct Manifest {
    first_log: Option<u64>,
    previous_log: u64,
    pub next_file: u64,
    pub last_sequence: u64,
    /// By level and number.
    pub tables: BTreeMap<(u64, u64), ListedTable>,
    has_other_order: bool,
}

pub(super) struct ListedTable {
    pub size: u64,
    /// The first and the last of the user's keys.
    pub smallest: Vec<u8>,
    pub largest: Vec<u8>,
}

impl Manifest {
    pub fn read(file: &[u8]) -> Result<Self> {
        let mut manifest = Self::default();
        read_records(file, |record| {
            manifest
                .apply(Fields(record?))
                .ok_or_else(|| Error::malformed("a record has an unknown or unfinished field"))
        })?;
        if manifest.has_other_order {
            return Err(Error::new(
                ErrorKind::UnsupportedFeature,
                "the database does not sort its keys as bytes, so it is no world's",
            ));
        }
        if manifest.first_log.is_none() {
            Err(Error::malformed("the manifest is empty or cut short"))
        } else {
            Ok(manifest)
        }
    }

    fn apply(&mut self, mut fields: Fields<'_>) -> Option<()> {
        // A table can move between levels, so a record's removals come first.
        let mut added = Vec::new();
        while !fields.0.is_empty() {
            match fields.number()? {
                1 => self.has_other_order |= fields.string()? != BYTEWISE,
                2 => self.first_log = Some(fields.number()?),
                3 => self.next_file = fields.number()?,
                4 => self.last_sequence = fields.number()?,
                5 => _ = (fields.number()?, fields.string()?),
                6 => _ = self.tables.remove(&(fields.number()?, fields.number()?)),
                7 => {
                    let (place, size) = ((fields.number()?, fields.number()?), fields.number()?);
                    let mut key = || Some(split_key(fields.string()?)?.0.to_vec());
                    added.push((place, ListedTable { size, smallest: key()?, largest: key()? }));
                }
                9 => self.previous_log = fields.number()?,
                _ => return None,
            }
        }
        self.tables.extend(added);
        Some(())
    }

    /// An older log is in the tables already, and would bring old values back.
    pub fn needs_log(&self, number: u64) -> bool {
        Some(number) >= self.first_log || (number == self.previous_log && number != 0)
    }
}
