//! Edits over a walk. Workers splice, compress and stage; files take their places in order.

mod draft;
mod gathering;

use std::cell::Cell;
use std::path::PathBuf;

pub use draft::Draft;
use gathering::Gathering;

use super::misses::MissLog;
use crate::diff::{Equality, equal};
use crate::edit::{Change, Edit, Missing, Patch, Plan};
use crate::error::{Error, InFile, Result};
use crate::game::palette::check_palette;
use crate::limits::Budget;
use crate::memory;
use crate::node::AsNode;
use crate::path::{Found, Misses, NbtPath, QUOTES};
use crate::store::{Loader, RecordKey, Rewrite};
use crate::tag::NbtTag;
use crate::view::NbtRef;
use crate::world::engine::{self, Part};
use crate::world::event::{Consumer, Message};
use crate::world::pool::OPEN_FILE;
use crate::world::source::Source;
use crate::world::transaction::{OnCommit, Transaction};
use crate::world::{Destination, Event, Output, SaveOptions, Summary, Visit, Walk};

fn quotes_error() -> Error {
    Error::invalid(format_args!("{QUOTES}; to add such a key, write it in double quotes inside the path"))
}

pub(in crate::world) fn edit<T: Send>(
    walk: &Walk,
    edit: &Edit,
    save: &SaveOptions,
    describe: impl for<'a> Fn(&Visit<'a>, &Change<'_, NbtRef<'a>>, &mut Output<'_, '_, T>) -> Result<()> + Sync,
    mut consume: impl FnMut(Event<T>) -> Result<()> + Send,
) -> Result<Summary> {
    let walk = &walk.placing_results();
    let in_files = edit.clone().on_missing(if edit.creates() { Missing::Create } else { Missing::Skip });
    let (in_chunks, log) = (in_files.for_chunks(), MissLog::default());
    let may_plant_quotes = edit.creates() && edit.path().unquoted().is_some();
    // No document can tell whether another has the path without its quotes.
    if may_plant_quotes && !walk.is_single_file() {
        return Err(quotes_error());
    }
    let plan = |visit: &Visit<'_>, budget: &mut Budget, out: &mut Output<'_, '_, T>| {
        let (edit, root) = (if visit.chunk().is_some() { &in_chunks } else { &in_files }, visit.root());
        let has = |path: &NbtPath| path.first(root).is_some();
        if may_plant_quotes && !has(edit.path()) && edit.path().unquoted().as_ref().is_some_and(has) {
            return Err(quotes_error());
        }
        let (misses, has_left_out) = (Misses::default(), Cell::new(false));
        let admits = |found: &Found<'_, '_, _>| {
            let is_selected = visit.is_selected(&walk.settings.selection, found);
            has_left_out.set(has_left_out.get() || !is_selected);
            is_selected
        };
        let plan = edit.plan_watched(root, budget, &misses, &admits).and_then(|plan| {
            plan.touched(root, &mut |container| {
                misses.added(container.old, container.added_keys());
                check_palette(container)
            })?;
            Ok(plan)
        });
        log.record(
            visit,
            misses,
            plan.as_ref().is_ok_and(|plan| plan.matches == 0 && !has_left_out.get()).then(|| edit.path()),
        );
        let plan = plan?;
        if save.destination == Destination::Preview {
            plan.describe(root, &mut |change| memory::with_share(None, || describe(visit, change, out)))?;
        }
        Ok(plan)
    };
    let summary = patch_all(walk, save, plan, None, &mut consume)?;
    log.into_note(Some(edit.path())).filter(|_| !walk.settings.stop.is_stopped()).map_or(Ok(()), consume)?;
    Ok(summary)
}

pub(in crate::world) fn rewrite<T: Send>(
    walk: &Walk,
    save: &SaveOptions,
    rewrite: impl Fn(&Visit<'_>, &mut Output<'_, '_, T>) -> Result<Option<NbtTag>> + Sync,
    mut consume: impl FnMut(Event<T>) -> Result<()> + Send,
) -> Result<Summary> {
    let plan = |visit: &Visit<'_>, _: &mut Budget, out: &mut Output<'_, '_, T>| match memory::with_share(None, || {
        rewrite(visit, out)
    })? {
        Some(new) if new.kind() != visit.root().kind() => Err(Error::wrong_type(visit.root().kind(), new.kind())),
        new => {
            let matches = usize::from(new.is_some());
            let changed = new.filter(|new| !equal(visit.root(), new.as_node(), Equality::Exact));
            Ok(Plan { matches, patch: changed.map(Patch::Replace) })
        }
    };
    patch_all(walk, save, plan, None, &mut consume)
}

type Companion = (Option<Rewrite>, OnCommit);

/// Other stores that must change with a source's.
pub(super) struct Companions<'c> {
    /// The folders that they lie in.
    pub folders: &'c [PathBuf],
    /// Called when all of a source is planned. The rewrite is committed first, and the function is
    /// called if both are.
    pub of: &'c (dyn Fn(&Source) -> Result<Companion> + Sync),
}

/// Applies what `plan` gives for each root, and saves each store in which something changes.
pub(super) fn patch_all<T: Send>(
    walk: &Walk,
    save: &SaveOptions,
    plan: impl Fn(&Visit<'_>, &mut Budget, &mut Output<'_, '_, T>) -> Result<Plan> + Sync,
    companions: Option<Companions<'_>>,
    consume: Consumer<'_, T>,
) -> Result<Summary> {
    walk.check_one_dimension()?;
    Transaction::run(walk, save, companions.as_ref().map_or(&[], |companions| companions.folders), |transaction| {
        let gathering = Gathering::new(walk.settings.options.limits());
        // A copy is written whenever its one source has a match, even if nothing changes.
        let is_due = |changed: usize| changed > 0 || (save.destination.is_copy() && transaction.summary().matches > 0);
        let patch_record = |part: &Part<'_>, key: &RecordKey, loader: &mut Loader, out: &mut Output<'_, '_, T>| {
            let Some(record) = part.read(key, loader, out)? else { return Ok(()) };
            let budget = &mut record.document.indexed.budget();
            let patches = Visit::of_roots(part.source, key, record.document).map(|root| {
                let plan = plan(&root, budget, out).map_err(|error| root.location().blame(error))?;
                transaction.count_matches(plan.matches);
                Ok(plan.patch)
            });
            let patches: Vec<_> = patches.collect::<Result<_>>()?;
            let roots = patches.iter().flatten().count();
            if roots == 0 && !(*key == RecordKey::Whole && is_due(0)) {
                return Ok(());
            }
            if !gathering.has_room(part.rank.source) {
                out.0.wait_for_turn()?;
            }
            let patched = record.document.patched(&patches)?;
            gathering.add(part.rank.source, record.replaced(key, patched, transaction.is_preview())?, roots);
            Ok(())
        };
        let work = |source: &Source, part: Result<Part<'_>>, loader: &mut Loader, out: &mut Output<'_, '_, T>| {
            if source.is_repeat {
                return Ok(());
            }
            let part = part?;
            part.each_key(loader, out, |key, loader, out| patch_record(&part, key, loader, out))?;
            let may_be_staged = gathering.finish_batch(part.rank, |changes| {
                let (records, roots) = changes.in_file(&source.path)?;
                let rewrite = is_due(roots).then(|| part.store.rewrite(&source.path, records)).flatten();
                let Some(rewrite) = rewrite else { return Ok(None) };
                let (first, on_commit) =
                    companions.as_ref().map(|companions| (companions.of)(source)).transpose()?.unzip();
                let mut prepared = transaction.stage(first.flatten().into_iter().chain([rewrite]), roots)?;
                prepared.on_commit = on_commit;
                Ok(Some(prepared))
            });
            if part.rank.is_last && may_be_staged && !transaction.is_preview() {
                // The staged file stays open until its turn, and this holds the walk back for it.
                out.0.push(Message::Progress(0), OPEN_FILE)?;
            }
            Ok(())
        };
        let mut commit = |source| {
            let mut events = Vec::new();
            let outcome = gathering.take(source).map(|staged| transaction.commit(staged?, &mut events));
            events.extend(outcome.and_then(Result::err).map(Event::Failed));
            events
        };
        engine::run(walk, work, consume, Some(&mut commit))?;
        transaction.notes().try_for_each(|note| consume(Event::Note(note)))
    })
}
