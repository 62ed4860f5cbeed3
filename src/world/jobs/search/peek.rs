//! Decides how much of a chunk to inflate when only one value near its start is wanted.

use crate::file::DocumentRef;
use crate::kind::TagKind;
use crate::path::NbtPath;
use crate::view::NbtRef;

/// Enough for the first entries of a chunk.
const FIRST_GUESS: usize = 192;

/// A peek of this length costs so little that it is tried before a whole chunk, however small.
const SECOND_GUESS: usize = 512;

/// Goes by where the value ended in the chunks before. Each job starts anew, so that the outcome
/// does not depend on the number of threads.
pub(super) struct Peeker {
    /// `None` while the value comes too late, or not at all, for a peek to pay.
    len: Option<usize>,
}

impl Peeker {
    pub fn new() -> Self {
        Self { len: Some(FIRST_GUESS) }
    }

    /// The lengths to try on the next chunk.
    pub fn guesses(&self) -> impl Iterator<Item = usize> + use<> {
        self.len.into_iter().chain(self.len.filter(|&len| len < SECOND_GUESS).map(|_| SECOND_GUESS))
    }

    /// Whether the start of a chunk holds the whole value.
    pub fn suffices(&mut self, path: &NbtPath, start: DocumentRef<'_>) -> bool {
        let value = start.root().ok().and_then(|root| path.first(root));
        let whole = value.filter(|value| value.kind() != TagKind::Compound || value.slot().is_finished());
        self.len = whole.map(guess_after).or(self.len);
        whole.is_some()
    }

    /// Learns from a chunk that was inflated whole.
    pub fn learn(&mut self, path: &NbtPath, chunk: DocumentRef<'_>) {
        let value = chunk.root().ok().and_then(|root| path.first(root));
        self.len = value.map(guess_after).filter(|&len| len <= SECOND_GUESS.max(chunk.size() / 4));
    }
}

fn guess_after(value: NbtRef<'_>) -> usize {
    let end = value.byte_range().end;
    FIRST_GUESS.max(end + end / 4)
}
