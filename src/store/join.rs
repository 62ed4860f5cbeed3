//! The records of two stores, side by side.

use std::cmp::Ordering;

use super::{Batch, Loader, RecordKey, Selection, Store};
use crate::error::Result;

/// The keys under which each side has one record.
pub(crate) type Pair = [Option<RecordKey>; 2];

impl Store {
    /// Refuses a selection of one chunk that lies outside the first region of a join.
    pub fn check_covered(stores: &[Option<Self>], selection: &Selection) -> Result<()> {
        let region = stores.iter().flatten().find_map(Self::as_region);
        region.zip(selection.chunk).map_or(Ok(()), |(region, chunk)| region.cell(chunk).map(drop))
    }

    /// As `each_key`, for two stores. Chunks pair by their place in the region, so that a copy under any
    /// name will do, and a file pairs with the one chunk that was selected.
    pub fn each_pair(
        stores: &[Option<Self>; 2],
        batch: &Batch,
        loaders: &mut [Loader; 2],
        mut each: impl FnMut(Result<Pair>, &mut [Loader; 2]) -> Result<()>,
    ) -> Result<()> {
        let Batch::Keys(range) = batch else {
            let has_file = stores.iter().flatten().any(|store| matches!(store, Self::File(_)));
            let key = |store: &Option<Self>, cell| match store.as_ref()?.as_region() {
                Some(region) => (has_file || region.has(cell)).then(|| RecordKey::Chunk(region.position(cell))),
                None => Some(RecordKey::Whole),
            };
            let pairs = batch
                .cells()
                .take(if has_file { 1 } else { usize::MAX })
                .map(|cell| stores.each_ref().map(|store| key(store, cell)));
            return pairs.filter(|keys| keys.iter().any(Option::is_some)).try_for_each(|keys| each(Ok(keys), loaders));
        };
        let sides = stores.each_ref().map(|store| store.as_ref()?.as_database());
        sides
            .iter()
            .zip(&mut *loaders)
            .for_each(|(side, loader)| side.iter().for_each(|side| side.seek(&mut loader.cursor, range)));
        let (mut keys, mut is_due) = (Pair::default(), [true; 2]);
        loop {
            for side in (0..2).filter(|&side| is_due[side]) {
                keys[side] = loop {
                    match sides[side].map_or(Ok(None), |records| records.advance(&mut loaders[side].cursor)) {
                        Ok(key) => break key.map(RecordKey::Database),
                        Err(damage) => each(Err(damage), loaders)?,
                    }
                };
            }
            let order = match &keys {
                [None, None] => return Ok(()),
                [_, None] => Ordering::Less,
                [None, _] => Ordering::Greater,
                _ => loaders[0].cursor.raw_key().cmp(loaders[1].cursor.raw_key()),
            };
            is_due = [order.is_le(), order.is_ge()];
            each(Ok([0, 1].map(|side| keys[side].take_if(|_| is_due[side]))), loaders)?;
        }
    }
}
