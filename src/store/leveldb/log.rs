//! Logs: the writes that are in no table yet.

use std::ops::Range;

use super::bytes::{DELETE, Fields, PUT, put_string};
use super::framing::{HEADER, frame, read_records};
use crate::error::{Error, Result};

/// Our batches start by deleting this key, which no world has. That tells our logs from a game's.
const SIGNATURE: &[u8] = b"nbtkit";

/// The sequence number and the count.
const BATCH_HEADER: usize = 12;

/// How much of a log [`is_ours`] needs.
pub(super) const SIGNED_START: usize = HEADER + BATCH_HEADER + 2 + SIGNATURE.len();

/// The sequence number has 56 bits.
const LAST_SEQUENCE: u64 = (1 << 56) - 1;

/// The writes of all the logs.
#[derive(Default)]
pub(super) struct Recent {
    batches: Vec<u8>,
    writes: Vec<Write>,
    pub last_sequence: u64,
}

struct Write {
    key: Range<usize>,
    stamp: u64,
    value: Range<usize>,
}

impl Recent {
    /// Returns the first damage, which costs only the batches that it is in.
    pub fn replay(&mut self, log: &[u8]) -> Option<Error> {
        let mut damage = None;
        let _ = read_records(log, |batch| {
            let added = batch
                .and_then(|batch| self.add(batch).ok_or_else(|| Error::malformed("a batch of writes is malformed")));
            damage = damage.take().or(added.err());
            Ok(())
        });
        damage
    }

    fn add(&mut self, batch: &[u8]) -> Option<()> {
        let (mut fields, end) = (Fields(batch), self.batches.len() + batch.len());
        let (first, count) = (u64::from_le_bytes(fields.fixed()?), u32::from_le_bytes(fields.fixed()?));
        let after = first.checked_add(count.into()).filter(|&after| after <= LAST_SEQUENCE)?;
        let string = |fields: &mut Fields<'_>| {
            fields.string().map(|string| end - fields.0.len() - string.len()..end - fields.0.len())
        };
        let write = |sequence: u64| {
            let ([kind], key) = (fields.fixed().filter(|[kind]| *kind <= PUT)?, string(&mut fields)?);
            Some(Write {
                key,
                stamp: sequence << 8 | u64::from(kind),
                value: if kind == PUT { string(&mut fields)? } else { 0..0 },
            })
        };
        let writes: Vec<_> = (first..after).map(write).collect::<Option<_>>()?;
        fields.0.is_empty().then(|| {
            self.writes.extend(writes);
            self.batches.extend_from_slice(batch);
            self.last_sequence = self.last_sequence.max(after.saturating_sub(1));
        })
    }

    /// Leaves the newest write of each key, in the order of the keys.
    pub fn sort(&mut self) {
        let key = |write: &Write| &self.batches[write.key.clone()];
        self.writes.sort_unstable_by(|a, b| key(a).cmp(key(b)).then(b.stamp.cmp(&a.stamp)));
        self.writes.dedup_by(|a, b| key(a) == key(b));
    }

    /// The position of the first write that is not before `key`.
    pub fn seek(&self, key: &[u8]) -> usize {
        self.writes.partition_point(|write| self.batches[write.key.clone()] < *key)
    }

    /// The key, the stamp and the value.
    #[inline]
    pub fn get(&self, position: usize) -> Option<(&[u8], u64, &[u8])> {
        self.writes
            .get(position)
            .map(|write| (&self.batches[write.key.clone()], write.stamp, &self.batches[write.value.clone()]))
    }
}

/// A log that puts all the values or none.
pub(super) fn log_of(first_sequence: u64, puts: &[(Vec<u8>, Vec<u8>)]) -> Result<Vec<u8>> {
    let count = u32::try_from(puts.len() + 1)
        .ok()
        .filter(|&count| first_sequence.saturating_add(count.into()) <= LAST_SEQUENCE);
    let count = count.ok_or_else(|| Error::malformed("the database has run out of sequence numbers"))?;
    let mut batch = [&first_sequence.to_le_bytes()[..], &count.to_le_bytes(), &[DELETE]].concat();
    put_string(&mut batch, SIGNATURE);
    for (key, value) in puts {
        batch.push(PUT);
        put_string(&mut batch, key);
        put_string(&mut batch, value);
    }
    Ok(frame(&batch))
}

pub(super) fn is_ours(start: &[u8]) -> bool {
    matches!(start.get(HEADER + BATCH_HEADER..SIGNED_START), Some([DELETE, len, key @ ..]) if usize::from(*len) == key.len() && key == SIGNATURE)
}
