//! The jobs of a walk. Each has a file or a folder; this one has their public doors.
//!
//! A job sees a record's key and its document. Only those that are about regions themselves ask a
//! store for one.

mod blocks;
mod check;
mod chunk_changes;
mod diff;
mod edit;
mod info;
mod misses;
mod prune;
mod replace;
mod restore;
mod scan;
mod search;
mod usage;

use std::path::Path;

pub use blocks::{BlockCount, BlockQuery, By, Grouping};
pub use check::{Finding, Verdict};
pub use chunk_changes::{Action, ChunkChange};
pub use diff::{Delta, DeltaKind};
pub use edit::Draft;
pub use info::{DatabaseInfo, FileInfo, Info, PlayerInfo, RegionInfo, WorldInfo};
pub use prune::Uninhabited;
pub use restore::Undo;
pub use search::{Hits, Query};
pub use usage::Usage;

use super::{Event, Output, SaveOptions, Summary, Visit, Walk};
use crate::diff::KeyOrder;
use crate::edit::{Change, Edit};
use crate::error::Result;
use crate::game::blocks::{Blocks, Layer, Replaced, Replacement};
use crate::game::position::{Area, ChunkPos};
use crate::tag::NbtTag;
use crate::view::NbtRef;

impl Walk {
    /// Calls `visit` with every chunk and root, on several threads, and `consume` with what it
    /// sends, in order. An error from `visit` becomes an [`Event::Failed`] that names the document.
    pub fn scan<T: Send>(
        &self,
        visit: impl Fn(&Visit<'_>, &mut Output<'_, '_, T>) -> Result<()> + Sync,
        consume: impl FnMut(Event<T>) -> Result<()> + Send,
    ) -> Result<()> {
        self.settings.stop.forgive(scan::scan(self, visit, consume))
    }

    /// As [`scan`](Self::scan), with each document's results. Documents that cannot have any may be
    /// left out.
    ///
    /// A path with `..` leaves out the results in `level.dat` that the single player's file has too.
    ///
    /// One closing [`Event::Note`] says how far a path without results got, that no result had a
    /// condition's path, or how often a key was missing beside one that differs only in case.
    pub fn search<T: Send>(
        &self,
        query: &Query,
        visit: impl Fn(&Hits<'_, '_>, &mut Output<'_, '_, T>) -> Result<()> + Sync,
        consume: impl FnMut(Event<T>) -> Result<()> + Send,
    ) -> Result<()> {
        self.settings.stop.forgive(search::search(self, query, visit, consume))
    }

    /// Makes an edit in every chunk and root. Only changed chunks are compressed again, and only
    /// changed files are written.
    ///
    /// In a preview, `describe` gets each change on the worker threads. Chunks get the edit
    /// [`for_chunks`](Edit::for_chunks). A missing key is added only with [`Missing::Create`](crate::Missing::Create).
    ///
    /// A document fails if the edit would resize or remove a palette of blocks or biomes, and keep
    /// the indices into it. A closing note tells of misses, as in [`search`](Self::search).
    pub fn edit<T: Send>(
        &self,
        edit: &Edit,
        save: &SaveOptions,
        describe: impl for<'a> Fn(&Visit<'a>, &Change<'_, NbtRef<'a>>, &mut Output<'_, '_, T>) -> Result<()> + Sync,
        consume: impl FnMut(Event<T>) -> Result<()> + Send,
    ) -> Result<Summary> {
        edit::edit(self, edit, save, describe, self.settings.stop.muting(consume))
    }

    /// As [`edit`](Self::edit), with your own function. It returns a document's new root, such as
    /// a changed [`to_tag`](NbtRef::to_tag), or `None` to leave it.
    pub fn rewrite<T: Send>(
        &self,
        save: &SaveOptions,
        rewrite: impl Fn(&Visit<'_>, &mut Output<'_, '_, T>) -> Result<Option<NbtTag>> + Sync,
        consume: impl FnMut(Event<T>) -> Result<()> + Send,
    ) -> Result<Summary> {
        edit::rewrite(self, save, rewrite, self.settings.stop.muting(consume))
    }

    /// Calls `describe`, on the worker threads, with each way in which `other` differs from this
    /// walk. Both must be one file, one region or one folder. `order` is as in [`diff`](crate::diff).
    ///
    /// Chunks, and files in folders, that are stored as the same bytes are not inflated.
    pub fn diff<T: Send>(
        &self,
        other: &Self,
        order: KeyOrder,
        describe: impl Fn(&Delta<'_, '_, '_>, &mut Output<'_, '_, T>) -> Result<()> + Sync,
        consume: impl FnMut(Event<T>) -> Result<()> + Send,
    ) -> Result<()> {
        self.settings.stop.forgive(diff::diff(self, other, order, describe, consume))
    }

    /// Reads everything, every string included, and reports each fault as an item.
    ///
    /// What could not be checked, for a limit, a mod's codec or an I/O error, is an
    /// [`Event::Failed`].
    pub fn check(&self, consume: impl FnMut(Event<Finding>) -> Result<()> + Send) -> Result<()> {
        self.settings.stop.forgive(check::check(self, consume))
    }

    /// The `count` largest chunks and roots, largest first; or the largest paths, if the walk is one
    /// document. `consume` gets only failures and notes.
    pub fn largest(&self, count: usize, consume: impl FnMut(Event<()>) -> Result<()> + Send) -> Result<Vec<Usage>> {
        usage::largest(self, count, consume)
    }

    /// As [`scan`](Self::scan), for the documents that have blocks: terrain, structures and schematics.
    /// A chunk without any block of the query may be left out, and so are the structure files of a world
    /// that is in the walk.
    pub fn scan_blocks<T: Send>(
        &self,
        query: &BlockQuery,
        visit: impl Fn(&Visit<'_>, &Blocks<'_>, &mut Output<'_, '_, T>) -> Result<()> + Sync,
        consume: impl FnMut(Event<T>) -> Result<()> + Send,
    ) -> Result<()> {
        self.settings.stop.forgive(blocks::scan_blocks(self, query, visit, consume))
    }

    /// Counts the blocks of the same documents. The rows come commonest first: at the end, or with
    /// [`By::Chunk`] for one chunk after another.
    pub fn count_blocks(
        &self,
        query: &BlockQuery,
        grouping: Grouping,
        consume: impl FnMut(Event<BlockCount>) -> Result<()> + Send,
    ) -> Result<()> {
        self.settings.stop.forgive(blocks::count_blocks(self, query, grouping, consume))
    }

    /// The state or the biome at X, Y and Z, from the one chunk that has it. Of several dimensions it
    /// takes the [walk's](Self::in_dimension), or else the overworld.
    pub fn block_at(&self, block: [i64; 3], layer: Layer) -> Result<Option<String>> {
        blocks::block_at(self, block, layer)
    }

    /// Replaces blocks in the documents of [`scan_blocks`](Self::scan_blocks), and takes the replaced
    /// ones out of the poi. Chunks without a match keep their bytes. The summary's matches are blocks.
    ///
    /// If any chunk had to stay, for its numeric ids, one closing [`Event::Failed`] counts them.
    pub fn replace_blocks(
        &self,
        replacement: &Replacement,
        save: &SaveOptions,
        consume: impl FnMut(Event<()>) -> Result<()> + Send,
    ) -> Result<(Summary, Replaced)> {
        replace::replace_blocks(self, replacement, save, self.settings.stop.muting(consume))
    }

    /// Lists the chunks that are stored, each with its dimension, and reads none of them. A chunk comes
    /// once for each file that has a part of it. Streams are left out.
    pub fn chunks(&self, consume: impl FnMut(Event<(String, ChunkPos)>) -> Result<()> + Send) -> Result<()> {
        self.settings.stop.forgive(scan::chunks(self, consume))
    }

    /// Describes each world in a folder with its players, and then each file and region. It inflates no chunks.
    pub fn info(&self, consume: impl FnMut(Event<Info>) -> Result<()> + Send) -> Result<()> {
        self.settings.stop.forgive(info::info(self, consume))
    }

    /// Deletes the chunks in which players have spent little time, with their entities and poi.
    ///
    /// A chunk whose `InhabitedTime` is missing or unreadable stays, as do force-loaded chunks and the
    /// spawn's. The margin and the guard for tool-made maps look at the whole dimension, even when the
    /// walk has only part of it. Where part of a dimension cannot be listed or opened, all of it stays.
    pub fn prune_uninhabited(
        &self,
        rule: &Uninhabited,
        save: &SaveOptions,
        consume: impl FnMut(Event<ChunkChange>) -> Result<()> + Send,
    ) -> Result<Summary> {
        prune::prune_uninhabited(self, rule, save, self.settings.stop.muting(consume))
    }

    /// Deletes every chunk of the walk that touches no area of `keep`, with its entities and poi. Of the
    /// walk's own [area](Self::in_area) it takes only the chunks that lie wholly inside.
    ///
    /// The spawn and force-loaded chunks go too. Chunks in several dimensions are refused, and so is an
    /// area with heights.
    ///
    /// ```no_run
    /// use nbtkit::world::{Area, SaveOptions, Walk};
    ///
    /// let island = Area::columns([-500, -500], [500, 500]);
    /// let end = Walk::new(["world"]).in_dimension("end");
    /// end.prune_all(&[island], &SaveOptions::in_place(), |event| event.item().map(drop))?;
    /// # Ok::<(), nbtkit::Error>(())
    /// ```
    pub fn prune_all(
        &self,
        keep: &[Area],
        save: &SaveOptions,
        consume: impl FnMut(Event<ChunkChange>) -> Result<()> + Send,
    ) -> Result<Summary> {
        prune::prune_all(self, keep, save, self.settings.stop.muting(consume))
    }

    /// Deletes the chunks that are unreadable even leniently, each from its own file only.
    ///
    /// It never deletes one for an I/O error, a limit, an unknown compression, or damage that leaves the
    /// chunk readable.
    pub fn prune_damaged(
        &self,
        save: &SaveOptions,
        consume: impl FnMut(Event<ChunkChange>) -> Result<()> + Send,
    ) -> Result<Summary> {
        prune::prune_damaged(self, save, self.settings.stop.muting(consume))
    }

    /// Copies one chunk's terrain, entities and poi from `backup`, another copy of this walk's
    /// world. `dimension` is a name such as `overworld`, `nether` or `mod:caves`.
    ///
    /// Entities or poi that the backup's region lacks are removed. Where the backup lacks that whole
    /// file they stay, with a note, since a backup may hold only the files that changed. But
    /// terrain from before 1.17 brings its own entities, and the others go.
    pub fn restore_chunk(
        &self,
        backup: impl AsRef<Path>,
        dimension: &str,
        chunk: ChunkPos,
        save: &SaveOptions,
        consume: impl FnMut(Event<ChunkChange>) -> Result<()> + Send,
    ) -> Result<Summary> {
        restore::restore_chunk(self, backup, dimension, chunk, save, self.settings.stop.muting(consume))
    }

    /// As [`restore_chunk`](Self::restore_chunk), for each chunk that `area` touches, at every height.
    ///
    /// The dimension is the [walk's](Self::in_dimension), or else the only one in which the backup has such
    /// chunks. A chunk that the backup lacks stays, with a note; one that it has damaged is an
    /// [`Event::Failed`].
    pub fn restore_area(
        &self,
        backup: impl AsRef<Path>,
        area: Area,
        save: &SaveOptions,
        consume: impl FnMut(Event<ChunkChange>) -> Result<()> + Send,
    ) -> Result<Summary> {
        restore::restore_area(self, backup.as_ref(), area, save, self.settings.stop.muting(consume))
    }

    /// Copies every damaged chunk back from `backup`, each into its own file only.
    ///
    /// A chunk whose data is sound, and which only has bad sectors, keeps its data and is moved, as
    /// does one that a wiped location table has lost. A
    /// chunk that the backup lacks, or has damaged too, is an [`Event::Failed`].
    ///
    /// Any other damaged file is replaced whole by its sound copy, and counts only among the summary's
    /// files. For one file that is named, `backup` may be that copy.
    pub fn restore_damaged(
        &self,
        backup: impl AsRef<Path>,
        save: &SaveOptions,
        consume: impl FnMut(Event<ChunkChange>) -> Result<()> + Send,
    ) -> Result<Summary> {
        restore::restore_damaged(self, backup, save, self.settings.stop.muting(consume))
    }
}
