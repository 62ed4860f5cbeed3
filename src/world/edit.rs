//! Edits over a walk. Workers splice and compress; files are saved in order as they complete.

use super::event::Message;
use super::listing::{Entry, Source};
use super::pool::OPEN_FILE;
use super::saving::{Rewrite, Saver, Waiting};
use super::walk::Part;
use super::{Destination, Event, Output, SaveOptions, Summary, Visit, Walk};
use crate::compress::compress_chunk;
use crate::diff::{Equality, equal};
use crate::edit::{Change, Edit, Patch, Plan};
use crate::error::{Error, InFile, Result};
use crate::file::Reader;
use crate::limits::Budget;
use crate::memory;
use crate::node::AsNode;
use crate::region::RegionWriter;
use crate::tag::NbtTag;
use crate::view::NbtRef;

impl Walk {
    /// Makes an edit in every chunk and root. Only changed chunks are compressed again, and only
    /// changed files are written.
    ///
    /// In a preview, `describe` gets each change on the worker threads. In a chunk, the path's
    /// first key may also be under `Level`. Unless the walk is one document, a missing last key is
    /// added only with [`Missing::Create`](crate::Missing::Create).
    pub fn edit<T: Send>(
        &self,
        edit: &Edit,
        save: &SaveOptions,
        describe: impl for<'a> Fn(&Visit<'a>, &Change<'_, NbtRef<'a>>, &mut Output<'_, '_, T>) -> Result<()> + Sync,
        consume: impl FnMut(Event<T>) -> Result<()> + Send,
    ) -> Result<Summary> {
        let among_many = edit.among_many();
        let in_chunks = if self.is_single_file() { edit } else { &among_many }.for_chunks();
        let plan = |visit: &Visit<'_>, budget: &mut Budget, out: &mut Output<'_, '_, T>| {
            let edit = match visit.chunk() {
                Some(_) => &in_chunks,
                None if self.is_single_file() && visit.location().root.is_none() => edit,
                None => &among_many,
            };
            let plan = edit.plan_within(visit.root(), budget)?;
            if save.destination == Destination::Preview {
                plan.describe(visit.root(), &mut |change| describe(visit, change, out))?;
            }
            Ok(plan)
        };
        self.patch_all(save, plan, consume)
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
        let mut saver = Saver::begin(self, save, &[])?;
        let (is_preview, is_copy) = (saver.is_preview(), save.destination.file().is_some());
        let plan = |visit: &Visit<'_>, budget: &mut Budget, out: &mut Output<'_, '_, T>| {
            let plan = plan(visit, budget, out).map_err(|error| visit.location().blame(error))?;
            if plan.matches > 0 {
                out.0.push(Message::Rewrite(Rewrite::Matches(plan.matches)), 0)?;
            }
            Ok::<_, Error>(plan.patch)
        };
        let work = |reader: &mut Reader, entry, source: &Source, part, out: &mut Output<'_, '_, T>| match part {
            _ if source.is_repeat => Ok(()),
            Part::Failed(error) => Err(error),
            Part::RegionEnd(region) => out.0.push(Message::Rewrite(Rewrite::RegionEnd { entry, region }), OPEN_FILE),
            Part::Chunks(region, slots) => out.each_chunk(source, &region, slots, |slot, out| {
                let stored = reader.load(&region, slot)?;
                let chunk = out.chunk_visit(source, &region, slot, reader.unpack(&region, stored)?)?;
                let Some(patch) = plan(&chunk, &mut chunk.document().indexed.budget(), out)? else { return Ok(()) };
                let (nbt, codec) = (chunk.document().patched(&[Some(patch)])?, stored.prefix.codec()?);
                let stream = if is_preview { Vec::new() } else { compress_chunk(codec, nbt)? };
                let len = stream.len();
                out.0.push(Message::Rewrite(Rewrite::Chunk(slot, codec, stream)), len)
            }),
            Part::File => {
                let Some((document, read)) = self.read_file(reader, source, out)? else { return Ok(()) };
                let budget = &mut document.indexed.budget();
                let patches = Visit::of_roots(source, document).map(|root| plan(&root, budget, out));
                let patches: Vec<_> = patches.collect::<Result<_>>()?;
                let roots = patches.iter().flatten().count();
                if roots == 0 && !is_copy {
                    return Ok(());
                }
                let patched = document.patched(&patches)?;
                let bytes = if is_preview { Vec::new() } else { document.pack(patched)? };
                let len = bytes.len();
                out.0.push(Message::Rewrite(Rewrite::File { entry, bytes, read, roots }), len)
            }
        };
        let mut chunks = Waiting::default();
        let mut save = |rewrite| {
            self.take_rewrite(&mut saver, &mut chunks, rewrite, is_copy)
                .unwrap_or_else(|error| Some(Event::Failed(error)))
        };
        self.run(work, &mut consume, &mut save)?;
        saver.notes().try_for_each(|note| consume(Event::Note(note)))?;
        Ok(saver.summary)
    }

    /// `chunks` collects the changes to the region that is under way.
    fn take_rewrite<T>(
        &self,
        saver: &mut Saver<'_>,
        chunks: &mut Waiting,
        rewrite: Rewrite,
        is_copy: bool,
    ) -> Result<Option<Event<T>>> {
        let path_of =
            |entry: usize| if let Entry::Source(source) = &self.entries[entry] { &*source.path } else { "".as_ref() };
        let is_unmatched = saver.summary.matches == 0;
        match rewrite {
            Rewrite::Matches(matches) => saver.summary.matches += matches,
            Rewrite::Chunk(slot, codec, stream) => chunks.push(slot, codec, stream, self.settings.options.limits()),
            Rewrite::File { .. } if is_unmatched => {}
            Rewrite::File { entry, bytes, read, roots } => {
                let event = saver.save_file(path_of(entry), &bytes, read)?;
                saver.summary.documents += roots;
                return Ok(event);
            }
            Rewrite::RegionEnd { .. } if chunks.is_empty() && (is_unmatched || !is_copy) => {}
            Rewrite::RegionEnd { entry, region } => {
                let (mut writer, chunks) =
                    (RegionWriter::over(region, path_of(entry)), chunks.take().in_file(path_of(entry))?);
                let changed = chunks.len();
                chunks.into_iter().for_each(|(slot, codec, stream)| writer.set_stream(slot, codec, stream));
                let mut saved = Vec::new();
                saver.save_regions(vec![writer], false, &mut saved)?;
                saver.summary.documents += changed;
                return Ok(saved.pop());
            }
        }
        Ok(None)
    }
}
