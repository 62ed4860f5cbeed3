//! Edits over a walk. Workers splice, compress and stage; files take their places in order.

use std::sync::Arc;

use super::changes::Changes;
use super::event::Message;
use super::listing::Source;
use super::misses::MissLog;
use super::pool::OPEN_FILE;
use super::saving::{Prepared, Saver};
use super::walk::Part;
use super::{Destination, Event, Output, SaveOptions, Summary, Visit, Walk};
use crate::compress::compress_chunk;
use crate::diff::{Equality, equal};
use crate::edit::{Change, Edit, Missing, Patch, Plan};
use crate::error::{Error, InFile, Result};
use crate::file::Reader;
use crate::game::palette::check_palette;
use crate::limits::Budget;
use crate::memory;
use crate::node::AsNode;
use crate::path::{Misses, NbtPath, QUOTES};
use crate::region::{Region, RegionWriter};
use crate::tag::NbtTag;
use crate::view::NbtRef;

fn quotes_error() -> Error {
    Error::invalid(format_args!("{QUOTES}; to add such a key, write it in double quotes inside the path"))
}

impl Walk {
    /// Makes an edit in every chunk and root. Only changed chunks are compressed again, and only
    /// changed files are written.
    ///
    /// In a preview, `describe` gets each change on the worker threads. Chunks get the edit
    /// [`for_chunks`](Edit::for_chunks). A missing key is added only with [`Missing::Create`].
    ///
    /// A document fails if the edit would resize or remove a palette of blocks or biomes, and keep
    /// the indices into it. A closing note tells of misses, as in [`search`](Self::search).
    pub fn edit<T: Send>(
        &self,
        edit: &Edit,
        save: &SaveOptions,
        describe: impl for<'a> Fn(&Visit<'a>, &Change<'_, NbtRef<'a>>, &mut Output<'_, '_, T>) -> Result<()> + Sync,
        mut consume: impl FnMut(Event<T>) -> Result<()> + Send,
    ) -> Result<Summary> {
        let in_files = edit.clone().on_missing(if edit.creates() { Missing::Create } else { Missing::Skip });
        let (in_chunks, log) = (in_files.for_chunks(), MissLog::default());
        let may_plant_quotes = edit.creates() && edit.path().unquoted().is_some();
        // No document can tell whether another has the path without its quotes.
        if may_plant_quotes && !self.is_single_file() {
            return Err(quotes_error());
        }
        let plan = |visit: &Visit<'_>, budget: &mut Budget, out: &mut Output<'_, '_, T>| {
            let (edit, root) = (if visit.chunk().is_some() { &in_chunks } else { &in_files }, visit.root());
            let has = |path: &NbtPath| path.first(root).is_some();
            if may_plant_quotes && !has(edit.path()) && edit.path().unquoted().as_ref().is_some_and(has) {
                return Err(quotes_error());
            }
            let misses = Misses::default();
            let plan = edit.plan_watched(root, budget, &misses).and_then(|plan| {
                plan.touched(root, &mut |container| {
                    misses.added(container.old, container.added_keys());
                    check_palette(container)
                })?;
                Ok(plan)
            });
            log.record(visit, misses, plan.as_ref().is_ok_and(|plan| plan.matches == 0).then(|| edit.path()));
            let plan = plan?;
            if save.destination == Destination::Preview {
                plan.describe(root, &mut |change| memory::with_share(None, || describe(visit, change, out)))?;
            }
            Ok(plan)
        };
        let summary = self.patch_all(save, plan, &mut consume)?;
        log.into_note(Some(edit.path())).map_or(Ok(()), consume)?;
        Ok(summary)
    }

    /// As [`edit`](Self::edit), with your own function. It returns a document's new root, such as
    /// a changed [`to_tag`](NbtRef::to_tag), or `None` to leave it.
    pub fn rewrite<T: Send>(
        &self,
        save: &SaveOptions,
        rewrite: impl Fn(&Visit<'_>, &mut Output<'_, '_, T>) -> Result<Option<NbtTag>> + Sync,
        consume: impl FnMut(Event<T>) -> Result<()> + Send,
    ) -> Result<Summary> {
        let plan =
            |visit: &Visit<'_>, _: &mut Budget, out: &mut Output<'_, '_, T>| match memory::with_share(None, || {
                rewrite(visit, out)
            })? {
                Some(new) if new.kind() != visit.root().kind() => {
                    Err(Error::wrong_type(visit.root().kind(), new.kind()))
                }
                new => {
                    let matches = usize::from(new.is_some());
                    let changed = new.filter(|new| !equal(visit.root(), new.as_node(), Equality::Exact));
                    Ok(Plan { matches, patch: changed.map(Patch::Replace) })
                }
            };
        self.patch_all(save, plan, consume)
    }

    fn patch_all<T: Send>(
        &self,
        save: &SaveOptions,
        plan: impl Fn(&Visit<'_>, &mut Budget, &mut Output<'_, '_, T>) -> Result<Plan> + Sync,
        mut consume: impl FnMut(Event<T>) -> Result<()> + Send,
    ) -> Result<Summary> {
        self.check_one_dimension()?;
        let saver = Saver::begin(self, save, &[])?;
        let (is_preview, is_copy) = (saver.is_preview(), save.destination.file().is_some());
        let plan = |visit: &Visit<'_>, budget: &mut Budget, out: &mut Output<'_, '_, T>| {
            let plan = plan(visit, budget, out).map_err(|error| visit.location().blame(error))?;
            saver.count_matches(plan.matches);
            Ok::<_, Error>(plan.patch)
        };
        let changes = Changes::new(self.settings.options.limits());
        // An output file is written whenever its one source has a match, even if nothing changes.
        let is_due = |changed: usize| changed > 0 || (is_copy && saver.summary().matches > 0);
        // A region's steps are its chunks and its end.
        let advance = |entry, source: &Source, region: Arc<Region>, steps| {
            changes.advance(entry, steps, region.slots(self.slot_range()).count() + 1, |chunks| {
                let (mut writer, chunks) = (RegionWriter::over(region, &source.path), chunks.in_file(&source.path)?);
                let changed = chunks.len();
                chunks.into_iter().for_each(|(slot, codec, stream)| writer.set_stream(slot, codec, stream));
                if is_due(changed) {
                    saver.stage_regions(vec![writer], false, changed)
                } else {
                    Ok(Prepared::default())
                }
            });
        };
        let work = |reader: &mut Reader, entry, source: &Source, part, out: &mut Output<'_, '_, T>| match part {
            _ if source.is_repeat => Ok(()),
            Part::Failed(error) => Err(error),
            Part::Chunks(region, slots) => {
                out.each_chunk(source, &region, slots.clone(), |slot, out| {
                    let stored = reader.load(&region, slot)?;
                    let chunk = out.chunk_visit(source, &region, slot, reader.unpack(&region, stored)?)?;
                    let budget = &mut chunk.document().indexed.budget();
                    let Some(patch) = plan(&chunk, budget, out)? else { return Ok(()) };
                    if !changes.has_room(entry) {
                        out.0.wait_for_turn()?;
                    }
                    let (nbt, codec) = (chunk.document().patched(&[Some(patch)])?, stored.prefix.codec()?);
                    let stream = if is_preview { Vec::new() } else { compress_chunk(codec, nbt)? };
                    changes.add(entry, (slot, codec, stream));
                    Ok(())
                })?;
                let steps = region.slots(slots).count();
                advance(entry, source, region, steps);
                Ok(())
            }
            Part::RegionEnd(region) => {
                advance(entry, source, region, 1);
                out.0.push(Message::Commit(entry), OPEN_FILE)
            }
            Part::File => {
                let Some((document, read)) = self.read_file(reader, source, out)? else { return Ok(()) };
                let budget = &mut document.indexed.budget();
                let patches = Visit::of_roots(source, document).map(|root| plan(&root, budget, out));
                let patches: Vec<_> = patches.collect::<Result<_>>()?;
                let roots = patches.iter().flatten().count();
                if !is_due(roots) {
                    return Ok(());
                }
                let patched = document.patched(&patches)?;
                let bytes = if is_preview { Vec::new() } else { document.pack(patched)? };
                changes.leave(entry, saver.stage_file(&source.path, bytes, read, roots));
                out.0.push(Message::Commit(entry), if is_preview { 0 } else { OPEN_FILE })
            }
        };
        let mut commit = |entry| {
            let mut saved = Vec::new();
            let outcome = changes.take(entry)?.and_then(|prepared| saver.commit(prepared, &mut saved));
            outcome.err().map(Event::Failed).or(saved.pop())
        };
        self.run(work, &mut consume, &mut commit)?;
        saver.notes().try_for_each(|note| consume(Event::Note(note)))?;
        Ok(saver.summary())
    }
}
