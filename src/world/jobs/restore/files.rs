//! Restores the damaged files that are not regions, such as a world's settings.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, ErrorKind, Result};
use crate::save::{Stamp, absolute};
use crate::store::Rewrite;
use crate::world::jobs::check::{check, is_sound};
use crate::world::listing::Listed;
use crate::world::source::Source;
use crate::world::transaction::Transaction;
use crate::world::{Action, ChunkChange, Event, Walk};

pub(super) fn restore_files(
    walk: &Walk,
    backup: &Path,
    transaction: &Transaction<'_>,
    consume: &mut (impl FnMut(Event<ChunkChange>) -> Result<()> + Send),
) -> Result<()> {
    let is_due = |source: &Source| {
        // A file can stand only for the file that was named.
        !walk.is_region(source) && !source.is_repeat && (backup.is_dir() || source.folder.is_none())
    };
    let mut files = walk.keeping(is_due);
    files.listed.retain(|listed| matches!(listed, Listed::Source(_)));
    files.settings.options.lenient = true;
    let mut sources: HashMap<_, _> =
        files.sources().map(|source| (&source.path, (source, Stamp::of_file(&source.path).ok()))).collect();
    let mut findings = Vec::new();
    check(&files, |event| match event.try_retag() {
        Ok(event) => consume(event),
        Err(finding) => {
            findings.extend(finding.is_damage().then_some(finding));
            Ok(())
        }
    })?;
    for finding in findings {
        walk.settings.stop.check()?;
        let Some((source, read)) = sources.remove(&finding.location.file) else { continue };
        let copy = copy_of(source, backup);
        if !copy.as_ref().is_some_and(|copy| is_sound(walk, copy)) {
            let lack = if copy.is_some() { "the backup's copy is not sound" } else { "the backup does not have it" };
            let spare = finding.sound_copy.map(|spare| format!("; {} is sound", spare.display())).unwrap_or_default();
            let why = format!("{}; it cannot be restored, since {lack}{spare}", finding.cause);
            consume(Event::Failed(Error::new(ErrorKind::MalformedData, why).in_file(&source.path)))?;
            continue;
        }
        transaction.count_matches(1);
        let mut events = Vec::new();
        let staged = transaction.stage([Rewrite::Whole { path: Arc::clone(&source.path), from: copy, read }], 0);
        match staged.and_then(|staged| transaction.commit(staged, &mut events)) {
            Ok(()) if transaction.is_preview() => {
                events.push(Event::Item(ChunkChange::of_file(&source.path, Action::Restore, finding.cause)));
            }
            outcome => events.extend(outcome.err().map(Event::Failed)),
        }
        events.into_iter().try_for_each(&mut *consume)?;
    }
    Ok(())
}

/// By the file's path in its world, or else below the input.
fn copy_of(source: &Source, backup: &Path) -> Option<PathBuf> {
    if !backup.is_dir() {
        return Some(backup.to_owned());
    }
    let in_world = absolute(&source.path).strip_prefix(source.base()).map(|below| backup.join(below)).ok();
    in_world.into_iter().chain([backup.join(source.relative())]).find(|copy| copy.is_file())
}
