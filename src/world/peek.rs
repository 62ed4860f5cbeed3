//! Decides how much of a chunk to inflate when only one value near its start is wanted.

use crate::file::DocumentRef;
use crate::kind::TagKind;
use crate::path::NbtPath;

/// Enough for the first entries of a chunk. zlib-rs needs room past them for its fast loop.
const FIRST_GUESS: usize = 512;

/// Goes by where the value ended in the chunks before. Each job starts anew, so that the outcome
/// does not depend on the number of threads.
pub(super) struct Peeker {
    /// `None` while the value comes too late, or not at all, for a peek to pay.
    pub len: Option<usize>,
}

impl Peeker {
    pub fn new() -> Self {
        Self { len: Some(FIRST_GUESS) }
    }

    /// Whether the start of a chunk holds the whole value.
    pub fn suffices(path: &NbtPath, start: DocumentRef<'_>) -> bool {
        let value = start.root().ok().and_then(|root| path.first(root));
        value.is_some_and(|value| value.kind() != TagKind::Compound || value.slot().is_finished())
    }

    /// Learns from a chunk that was inflated whole.
    pub fn learn(&mut self, path: &NbtPath, chunk: DocumentRef<'_>) {
        let end = chunk.root().ok().and_then(|root| path.first(root)).map(|value| value.byte_range().end);
        self.len =
            end.map(|end| FIRST_GUESS.max(end + end / 4)).filter(|&len| len <= FIRST_GUESS.max(chunk.size() / 4));
    }
}
