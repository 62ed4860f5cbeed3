//! The pages and fragments in which a manifest and a log keep their records.

use super::bytes::{checksum, has_checksum};
use crate::error::{Error, Result};

const PAGE: usize = 32_768;
/// The checksum, the length and the kind.
pub(super) const HEADER: usize = 7;

const WHOLE: u8 = 1;
const FIRST: u8 = 2;
const MIDDLE: u8 = 3;
const LAST: u8 = 4;

/// Calls `each` with every record, or with the damage that cost one or more. A write that never
/// finished is dropped without a word.
pub(super) fn read_records(file: &[u8], mut each: impl FnMut(Result<&[u8]>) -> Result<()>) -> Result<()> {
    // Some games lengthen the file with zeros ahead of their writes.
    let written = file.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let (mut at, mut pending, mut is_lost) = (0, None::<Vec<u8>>, false);
    while at < written {
        let page_end = (at / PAGE + 1) * PAGE;
        if page_end - at < HEADER {
            at = page_end;
            continue;
        }
        let Some(&[a, b, c, d, low, high, kind]) = file[at..].first_chunk() else { break };
        let end = at + HEADER + usize::from(u16::from_le_bytes([low, high]));
        let damage = |what| Err(Error::malformed(what).at_offset(at));
        let fragment =
            file.get(at + HEADER - 1..end).filter(|fragment| end <= page_end && has_checksum(fragment, &[a, b, c, d]));
        let Some([_, data @ ..]) = fragment else {
            let is_filler = file[at..page_end.min(file.len())].iter().all(|&byte| byte == 0) && pending.is_none();
            // NBT ends in a few zeros, and a write that stopped in space made ready for it in many.
            let is_torn = end <= page_end && (end > file.len() || (end < file.len() && written + 16 <= end));
            if is_torn && !hides_a_fragment(&file[at + 1..written]) {
                break;
            }
            if !is_filler && !std::mem::replace(&mut is_lost, true) {
                each(damage("a record does not match its checksum"))?;
            }
            (at, pending) = (page_end, None);
            continue;
        };
        match (kind, pending.take()) {
            (WHOLE | FIRST, unfinished) => {
                if unfinished.is_some_and(|start| !start.is_empty()) {
                    each(damage("a record lacks its end"))?;
                }
                is_lost = false;
                if kind == WHOLE { each(Ok(data))? } else { pending = Some(data.to_vec()) }
            }
            (MIDDLE | LAST, Some(mut record)) => {
                record.extend_from_slice(data);
                if kind == LAST { each(Ok(&record))? } else { pending = Some(record) }
            }
            _ if std::mem::replace(&mut is_lost, true) => {}
            _ => each(damage("a record lacks its start"))?,
        }
        at = end;
    }
    Ok(())
}

/// Whether what looks like a torn end, within one page, is a wrong length with a sound record after it.
fn hides_a_fragment(tail: &[u8]) -> bool {
    let ends_the_tail = |at: usize| {
        let end = at + HEADER + usize::from(u16::from_le_bytes([tail[at + 4], tail[at + 5]]));
        // The zeros that end a record are not in `tail`.
        let mut fragment = tail[at + HEADER - 1..].to_vec();
        fragment.resize(end - at - (HEADER - 1), 0);
        checksum(&fragment) == tail[at..at + 4]
    };
    let could_be_last = |&at: &usize| {
        let end = at + HEADER + usize::from(u16::from_le_bytes([tail[at + 4], tail[at + 5]]));
        tail[at + 6] == WHOLE && (tail.len()..tail.len() + 16).contains(&end)
    };
    (0..tail.len().saturating_sub(HEADER)).filter(could_be_last).any(ends_the_tail)
}

/// A file of one record.
pub(super) fn frame(record: &[u8]) -> Vec<u8> {
    let (pieces, mut file) = (record.chunks(PAGE - HEADER), Vec::new());
    let last = pieces.len() - 1;
    for (number, piece) in pieces.enumerate() {
        let kind = match (number == 0, number == last) {
            (true, true) => WHOLE,
            (true, false) => FIRST,
            (false, false) => MIDDLE,
            (false, true) => LAST,
        };
        let fragment = [&[kind], piece].concat();
        file.extend(checksum(&fragment).into_iter().chain((piece.len() as u16).to_le_bytes()).chain(fragment));
    }
    file
}
