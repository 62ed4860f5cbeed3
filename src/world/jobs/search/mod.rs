//! Paths and text searches over a walk, with the shortcuts that make them cost little more than
//! inflating.

mod peek;

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::fmt;

use memchr::memmem::Finder;
use peek::Peeker;

use super::misses::MissLog;
use crate::diff::{Equality, equal};
use crate::error::{Error, Result};
use crate::file::Reader;
use crate::game::files::is_player_file;
use crate::game::folders::LEVEL_FILE;
use crate::game::level::{is_named_for, single_player, uuid_of};
use crate::memory;
use crate::path::{Condition, Found, Misses, NbtPath};
use crate::search::TextSearch;
use crate::store::{Loaded, Loader, RecordKey, Selection};
use crate::view::NbtRef;
use crate::world::engine::{self, Part};
use crate::world::source::Source;
use crate::world::{Event, Output, Visit, Walk};

/// What [`Walk::search`] looks for.
///
/// A chunk that lacks the text of a search or of a pattern is verified by its checksum alone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Query {
    /// The results of a path. Chunks get the path [`for_chunks`](NbtPath::for_chunks).
    Path(NbtPath),
    /// As `Path`, for plain keys, but inflating only as much of each chunk as it takes. **This skips
    /// the checksum**, and damage after the value goes unseen.
    Peek(NbtPath),
    /// Strings or keys that contain some text.
    Text(Box<TextSearch>),
}

/// The results in one document.
pub struct Hits<'h, 'a> {
    visit: &'h Visit<'a>,
    seek: Seek<'h>,
    selection: &'h Selection,
    /// The offsets of results that another file has too.
    repeated: Option<HashSet<usize>>,
    /// Taken by the first pass over the results, so that no miss counts twice.
    log: Cell<Option<&'h MissLog>>,
}

impl fmt::Debug for Hits<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Hits").field(self.visit).finish()
    }
}

#[derive(Clone, Copy)]
enum Seek<'q> {
    Path(&'q NbtPath),
    Text(&'q TextSearch),
}

impl<'h, 'a> Hits<'h, 'a> {
    /// The document.
    pub fn visit(&self) -> &'h Visit<'a> {
        self.visit
    }

    /// Calls `each` with every result in document order, until it fails.
    pub fn try_for_each(&self, each: impl FnMut(&Found<'_, 'a, NbtRef<'a>>) -> Result<()>) -> Result<()> {
        self.try_for_each_where(&[], each)
    }

    /// As [`try_for_each`](Self::try_for_each), for the results that meet all of `conditions`.
    pub fn try_for_each_where(
        &self,
        conditions: &[Condition],
        mut each: impl FnMut(&Found<'_, 'a, NbtRef<'a>>) -> Result<()>,
    ) -> Result<()> {
        let (root, misses, mut has_results) = (self.visit.root(), Misses::default(), false);
        let narrowed = |found: &Found<'_, 'a, NbtRef<'a>>| {
            has_results = true;
            let is_repeated = self.repeated.as_ref().is_some_and(|it| it.contains(&found.value().byte_range().start));
            if !is_repeated
                && self.visit.is_selected(self.selection, found)
                && Condition::all_hold(conditions, found.value(), &misses)
            {
                each(found)
            } else {
                Ok(())
            }
        };
        let (outcome, path) = match self.seek {
            Seek::Text(search) => (search.try_for_each(root, narrowed), None),
            Seek::Path(path) => (path.select(root, &misses, narrowed), Some(path)),
        };
        if let Some(log) = self.log.take() {
            log.record(self.visit, misses, path.filter(|_| !has_results));
        }
        outcome
    }
}

pub(in crate::world) fn search<T: Send>(
    walk: &Walk,
    query: &Query,
    visit: impl Fn(&Hits<'_, '_>, &mut Output<'_, '_, T>) -> Result<()> + Sync,
    mut consume: impl FnMut(Event<T>) -> Result<()> + Send,
) -> Result<()> {
    let visit = |hits: &Hits<'_, '_>, out: &mut Output<'_, '_, T>| memory::with_share(None, || visit(hits, out));
    let walk = &walk.placing_results();
    let chunk_path;
    let log = MissLog::default();
    let (in_files, in_chunks, needle) = match query {
        Query::Text(search) => (Seek::Text(search), Seek::Text(search), search.required.clone()),
        Query::Peek(path) if !path.is_plain_keys() => {
            return Err(Error::invalid(format_args!("peeking needs a path of plain keys, and {path} is not one")));
        }
        Query::Path(path) | Query::Peek(path) => {
            chunk_path = path.for_chunks();
            (Seek::Path(path), Seek::Path(&chunk_path), path.required_text().map(Finder::new))
        }
    };
    let sieve = needle.map(|needle| move |bytes: &[u8]| needle.find(bytes).is_some());
    let peeked = if let (Query::Peek(_), Seek::Path(path)) = (query, in_chunks) { Some(path) } else { None };
    // The start of a chunk may lack the position of a result.
    let peeked = peeked.filter(|_| walk.settings.selection.area.is_none());
    let search_root = |root: &Visit<'_>, out: &mut Output<'_, '_, T>| {
        let seek = if root.chunk().is_some() { in_chunks } else { in_files };
        let repeated = root.chunk().is_none().then(|| repeated_results(walk, root, seek)).flatten();
        visit(
            &Hits { visit: root, seek, selection: &walk.settings.selection, repeated, log: Cell::new(Some(&log)) },
            out,
        )
    };
    let work = |_: &Source, part: Result<Part<'_>>, loader: &mut Loader, out: &mut Output<'_, '_, T>| {
        let (part, mut peeker) = (part?, peeked.map(|path| (path, Peeker::new())));
        part.each_key(loader, out, |key, loader, out| {
            if let Some((path, peeker)) = &mut peeker {
                for len in peeker.guesses() {
                    let Some(start) = part.store.peek(key, len, loader) else { break };
                    if peeker.suffices(path, start) {
                        return part.each_root(key, start, out, search_root);
                    }
                }
            }
            let loaded = part.store.load(key, sieve.as_ref().map(|sieve| sieve as _), loader)?;
            if matches!(loaded, Loaded::Lacking) {
                log.skip();
            }
            let Some(record) = part.noted(key, loaded, out)? else { return Ok(()) };
            peeker.iter_mut().for_each(|(path, peeker)| peeker.learn(path, record.document));
            part.each_root(key, record.document, out, search_root)
        })
    };
    engine::run(walk, work, &mut consume, None)?;
    log.into_note(if let Seek::Path(path) = in_files { Some(path) } else { None }).map_or(Ok(()), consume)
}

/// In a `level.dat`, the results that the player's own file in this walk has too.
fn repeated_results(walk: &Walk, level: &Visit<'_>, seek: Seek<'_>) -> Option<HashSet<usize>> {
    let Seek::Path(path) = seek else { return None };
    if !path.descends() || !level.source.path.ends_with(LEVEL_FILE) {
        return None;
    }
    let player = single_player(level.root())?;
    let uuid = uuid_of(player)?;
    let is_player_file = |source: &&Source| {
        is_player_file(&source.path) && source.whereabouts().world == level.source.whereabouts().world
    };
    let is_named_for_it = |source: &Source| is_named_for(&source.path, uuid);
    let mut results = HashMap::new();
    path.for_each(player, |found| _ = results.insert(found.path(), found.value()));
    let files: Vec<_> = walk.sources().filter(|source| !results.is_empty() && is_player_file(source)).collect();
    let is_known_by_name = files.iter().any(|file| is_named_for_it(file));
    let (mut reader, mut repeated) = (Reader::new(walk.settings.options.clone()), HashSet::new());
    for file in files.into_iter().filter(|file| !is_known_by_name || is_named_for_it(file)) {
        // The walk reports a file that does not read.
        let Ok(root) = walk.open(file).and_then(|store| store.read_single(&RecordKey::Whole, &mut reader)?.root())
        else {
            continue;
        };
        if is_known_by_name || uuid_of(root) == Some(uuid) {
            path.for_each(root, |found| {
                let same = results.get(&found.path()).filter(|&&it| equal(it, found.value(), Equality::AnyOrder));
                repeated.extend(same.map(|result| result.byte_range().start));
            });
        }
    }
    Some(repeated)
}
