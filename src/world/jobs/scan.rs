//! The plain job: a function of the caller's on every root.

use crate::error::Result;
use crate::game::position::ChunkPos;
use crate::memory;
use crate::store::Loader;
use crate::world::engine::{self, Part};
use crate::world::source::Source;
use crate::world::{Event, Output, Visit, Walk};

pub(super) fn scan<T: Send>(
    walk: &Walk,
    visit: impl Fn(&Visit<'_>, &mut Output<'_, '_, T>) -> Result<()> + Sync,
    mut consume: impl FnMut(Event<T>) -> Result<()> + Send,
) -> Result<()> {
    let visit = |document: &Visit<'_>, out: &mut Output<'_, '_, T>| memory::with_share(None, || visit(document, out));
    let work = |_: &Source, part: Result<Part<'_>>, loader: &mut Loader, out: &mut Output<'_, '_, T>| {
        let part = part?;
        part.each_key(loader, out, |key, loader, out| match part.read(key, loader, out)? {
            Some(record) => part.each_root(key, record.document, out, visit),
            None => Ok(()),
        })
    };
    engine::run(walk, work, &mut consume, None)
}

pub(super) fn chunks(
    walk: &Walk,
    mut consume: impl FnMut(Event<(String, ChunkPos)>) -> Result<()> + Send,
) -> Result<()> {
    let mut stored = walk.keeping(|source| !source.input.is_stream() && (source.size > 0 || source.folder.is_some()));
    stored.settings.counters = Default::default();
    let work = |source: &Source, part: Result<Part<'_>>, loader: &mut Loader, out: &mut Output<'_, '_, _>| {
        part?.each_key(loader, out, |key, _, out| {
            let dimension =
                key.in_database().and_then(|key| key.dimension()).unwrap_or(&source.whereabouts().dimension);
            key.chunk().map_or(Ok(()), |chunk| out.send((dimension.to_owned(), chunk)))
        })
    };
    engine::run(&stored, work, &mut consume, None)
}
