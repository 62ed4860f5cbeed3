//! The closing note of a query or an edit: what its path missed, over the whole walk.

use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError};

use crate::path::{Misses, NbtPath, Progress, QUOTES};
use crate::world::pool::lock;
use crate::world::{Event, Location, Note, Visit};

/// The misses of a walk, whatever the order in which its documents are done.
#[derive(Default)]
pub(super) struct MissLog(Mutex<State>);

#[derive(Default)]
struct State {
    misses: Misses,
    has_results: bool,
    has_skipped: bool,
    documents: usize,
    /// The first document among those in which the path got furthest, and why it got no further.
    furthest: Option<((Progress, Reverse<Location>), String)>,
}

impl MissLog {
    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        change(&mut lock(&self.0))
    }

    /// `missed` is the path, if it has no result in the document.
    pub fn record(&self, visit: &Visit<'_>, misses: Misses, missed: Option<&NbtPath>) {
        let progress = misses.progress();
        self.change(|state| {
            state.misses.absorb(misses);
            state.documents += 1;
            state.has_results |= missed.is_none();
            let Some(path) = missed.filter(|_| !state.has_results) else { return };
            let rank = (progress, Reverse(visit.location()));
            if state.furthest.as_ref().is_none_or(|(best, _)| rank > *best) {
                // Among many, only a document in which the path got somewhere is worth a second look.
                let is_telling = state.documents == 1 || tells(path, progress);
                state.furthest = Some((rank, if is_telling { path.explain_miss(visit.root()) } else { String::new() }));
            }
        });
    }

    /// A document was left out, as it cannot have a result. The path may have got further in it.
    pub fn skip(&self) {
        self.change(|state| state.has_skipped = true);
    }

    pub fn into_note<T>(self, path: Option<&NbtPath>) -> Option<Event<T>> {
        let state = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut remarks = state.misses.remarks();
        if let (Some(path), Some(((progress, Reverse(location)), why)), false) =
            (path, state.furthest, state.has_results)
        {
            let is_furthest = !state.has_skipped || progress.nearest.is_some();
            if is_furthest && (state.documents == 1 || tells(path, progress)) {
                remarks.push(format!("{location}: nothing matches {path}: {why}"));
            } else if path.unquoted().is_some() {
                remarks.push(format!("nothing matches {path}: {QUOTES}"));
            }
        }
        (!remarks.is_empty()).then(|| Event::Note(Note::Misses(remarks.join("; "))))
    }
}

fn tells(path: &NbtPath, progress: Progress) -> bool {
    progress > Progress::default() && !path.ends_at(progress)
}
