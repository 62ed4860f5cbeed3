//! Takes back the runs that made a backup, file by file.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, ErrorKind, InFile, Reason, Result};
use crate::game::files::{FileKind, classify, is_lock, is_region_name, region_of_external};
use crate::game::folders::{is_region_folder, name_of, starts_a_world, world_of};
use crate::save::{Fingerprint, History, JOURNAL, Journal, Stamp, absolute, folder_of, resolve, same_content};
use crate::store::Rewrite;
use crate::store::leveldb::check_undoable;
use crate::world::transaction::Transaction;
use crate::world::{Action, ChunkChange, Event, Note, SaveOptions, Summary};

/// A folder that [`SaveOptions::backup`] has filled, ready to take back the runs that did so.
///
/// ```no_run
/// use nbtkit::world::{SaveOptions, Undo};
///
/// let summary = Undo::open("before")?.restore("world", &SaveOptions::in_place(), |event| event.item().map(drop))?;
/// println!("{} files are as they were", summary.files);
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Undo {
    backup: PathBuf,
    journal: Journal,
}

/// One file to put back or to take away.
struct Step {
    /// In the backup; a file that was created has none.
    copy: PathBuf,
    target: PathBuf,
    history: History,
    /// The folder that the run changed, if it is still there and this is another.
    elsewhere: Option<PathBuf>,
}

/// A step that has something to do.
struct Due {
    step: Step,
    read: Stamp,
    has_changed_since: bool,
}

impl Undo {
    /// Reads the folder's record of its runs. A folder that has only copies will do too.
    pub fn open(backup: impl AsRef<Path>) -> Result<Self> {
        let backup = backup.as_ref();
        if !fs::metadata(backup).in_file(backup)?.is_dir() {
            return Err(Error::invalid("a whole run is undone from its backup folder, not a file").in_file(backup));
        }
        Ok(Self { backup: backup.to_owned(), journal: Journal::read(backup)? })
    }

    /// The absolute path of a folder that holds all that the last run changed, if the backup says.
    #[must_use]
    pub fn origin(&self) -> Option<&Path> {
        self.journal.last_base.as_deref()
    }

    /// Puts back each saved file that belongs in `place`, and deletes those that the runs created
    /// there. `place` is the [`origin`](Self::origin), where that has moved to, or a part of it.
    ///
    /// Nothing changes if a created file has changed since, or if it is unclear where a copy belongs.
    /// Later changes to a saved file are lost, with a note. A preview sends an item for each file,
    /// and the summary's documents are files.
    pub fn restore(
        &self,
        place: impl AsRef<Path>,
        save: &SaveOptions,
        mut consume: impl FnMut(Event<ChunkChange>) -> Result<()>,
    ) -> Result<Summary> {
        let (place, mut notes) = (place.as_ref(), Vec::new());
        let steps = self.steps(place, &mut notes)?;
        let targets: Vec<_> = steps.iter().map(|step| &*step.target).collect();
        let transaction = Transaction::of_files(save, &targets, &self.backup)?;
        transaction.count_matches(steps.len());
        let is_target = |file: &Path| targets.contains(&file);
        steps
            .iter()
            .filter(|step| step.history.was_created)
            .try_for_each(|step| check_undoable(&step.target, is_target))?;
        let due: Vec<_> = steps.into_iter().filter_map(|step| step.due().transpose()).collect::<Result<_>>()?;
        check_before_undo(&due)?;
        let changed = due.iter().filter(|due| due.has_changed_since).map(|due| due.step.target.clone());
        notes.extend(Some(changed.collect::<Vec<_>>()).filter(|files| !files.is_empty()).map(Note::ChangedSince));
        notes.into_iter().try_for_each(|note| consume(Event::Note(note)))?;
        for Due { step, read, .. } in due {
            let path = Arc::<Path>::from(step.target);
            let (from, action, reason) = match step.history.was_created {
                true => (None, Action::Remove, "created by the run".into()),
                false => (Some(step.copy.clone()), Action::Restore, format!("as in {}", step.copy.display())),
            };
            let change = ChunkChange::of_file(&path, action, reason);
            let mut events = Vec::from_iter(transaction.is_preview().then_some(Event::Item(change)));
            // Later files may depend on this one, so a failure ends the undo. Another run finishes it.
            let staged = transaction.stage([Rewrite::Whole { path, from, read: Some(read) }], 1)?;
            transaction.commit(staged, &mut events)?;
            events.into_iter().try_for_each(&mut consume)?;
        }
        transaction.finish()
    }

    /// In the order in which they are safe to take.
    fn steps(&self, place: &Path, notes: &mut Vec<Note>) -> Result<Vec<Step>> {
        let (whole, real) = (absolute(place), resolve(place));
        let bases: HashSet<_> = self.journal.files.keys().map(|(base, _)| base).collect();
        let is_related = |base: &&PathBuf| {
            whole.starts_with(base) || real.starts_with(resolve(base)) || resolve(base).starts_with(&real)
        };
        let has_moved = !bases.iter().any(is_related);
        let folder = if place.is_dir() { &whole } else { folder_of(&whole) };
        let root = world_of(&whole).unwrap_or(folder);
        if has_moved {
            fs::metadata(place)
                .map(drop)
                .or_else(|error| if is_region_name(place) { Ok(()) } else { Err(error) })
                .in_file(place)?;
        }
        let mut files: Vec<_> =
            self.journal.files.iter().map(|((base, file), &history)| (Some(&**base), file.clone(), history)).collect();
        let (unrecorded, strays) = self.unrecorded_copies()?;
        if bases.len() > 1 && (has_moved || !unrecorded.is_empty()) {
            let why = "the backup holds files from several places, and it is unclear which belong here";
            return Err(Error::invalid(why).in_file(place));
        }
        files.extend(unrecorded.into_iter().map(|file| (self.origin(), file, History::default())));

        let (mut steps, mut outside) = (Vec::new(), Vec::new());
        for (base, file, history) in files {
            let (copy, home) = (self.backup.join(&file), base.filter(|_| !has_moved));
            let routes =
                [(home.unwrap_or(root).join(&file), &whole), (resolve(home.unwrap_or(root)).join(&file), &real)];
            let Some((target, scope)) = routes.iter().find(|(target, scope)| belongs_to(target, scope)) else {
                outside.push(copy);
                continue;
            };
            if home.is_none() && !history.was_created && !has_a_place(target, root) {
                let why =
                    format!("cannot tell where this belongs in {}; name the folder that it came from", place.display());
                return Err(Error::invalid(why).in_file(&copy));
            }
            let target = match target.strip_prefix(scope) {
                Ok(below) => below.iter().fold(place.to_owned(), |path, name| path.join(name)),
                Err(_) => target.clone(),
            };
            let elsewhere = base.filter(|base| has_moved && base.exists()).map(Path::to_owned);
            steps.push(Step { copy, target, history, elsewhere });
        }
        if steps.is_empty() {
            let why = format!("the backup has nothing that belongs in {}", place.display());
            return Err(Error::invalid(why).in_file(&self.backup));
        }
        let left_out = [strays, outside].concat();
        notes.extend((!left_out.is_empty()).then_some(Note::NotRestored(left_out)));
        // No region may point to an external chunk that is not there.
        steps.sort_by_key(|step| {
            (step.history.was_created, region_of_external(&step.target).is_some() == step.history.was_created)
        });
        Ok(steps)
    }

    /// The relative paths of the game's files that the record does not name, and the whole paths of
    /// all other such files.
    fn unrecorded_copies(&self) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
        let recorded: HashSet<_> = self.journal.files.keys().map(|(_, file)| file).collect();
        let (mut folders, mut copies, mut strays) = (vec![PathBuf::new()], Vec::new(), Vec::new());
        while let Some(below) = folders.pop() {
            let folder = self.backup.join(&below);
            for entry in fs::read_dir(&folder).in_file(&folder)? {
                let entry = entry.in_file(&folder)?;
                let file = below.join(entry.file_name());
                let kind = classify(&folder, &name_of(&file).to_ascii_lowercase(), &HashSet::new());
                let is_known = matches!(kind, FileKind::Terrain | FileKind::Other | FileKind::IfNbt)
                    || region_of_external(&file).is_some();
                match entry.file_type().in_file(&folder)? {
                    it if it.is_dir() => folders.push(file),
                    _ if recorded.contains(&file) || file == Path::new(JOURNAL) || is_lock(&file) => {}
                    it if it.is_file() && is_known => copies.push(file),
                    _ => strays.push(entry.path()),
                }
            }
        }
        copies.sort();
        strays.sort();
        Ok((copies, strays))
    }
}

/// A region, or a folder of them, stands for the entities, poi and external chunks that go with it.
fn belongs_to(file: &Path, scope: &Path) -> bool {
    let region = region_of_external(file).unwrap_or_else(|| file.to_owned());
    let are_siblings = |a: &Path, b: &Path| {
        a == b || (a.parent() == b.parent() && is_region_folder(name_of(a)) && is_region_folder(name_of(b)))
    };
    file.starts_with(scope)
        || are_siblings(folder_of(file), scope)
        || (region.file_name() == scope.file_name() && are_siblings(folder_of(file), folder_of(scope)))
}

/// Whether a file could have come from here. A run deletes only chunks, and never a folder.
fn has_a_place(file: &Path, root: &Path) -> bool {
    let is_chunks = is_region_name(file) || region_of_external(file).is_some();
    file.exists() || (folder_of(file).is_dir() && (is_chunks || folder_of(file) != root || starts_a_world(root)))
}

impl Step {
    /// `None` if the file is as it was before the run.
    fn due(self) -> Result<Option<Due>> {
        let read = Stamp::of_file(&self.target)?;
        let is_done = if self.history.was_created {
            read == Stamp::MISSING
        } else if self.copy.is_file() {
            read != Stamp::MISSING && same_content(&self.copy, &self.target).in_file(&self.target)?
        } else if self.history.left.is_none() {
            // The run ended before it had made the copy, and so before it changed the file.
            true
        } else {
            return Err(Error::new(ErrorKind::Io, "the backup has lost this copy").in_file(&self.copy));
        };
        if is_done {
            return Ok(None);
        }
        let now = Fingerprint::of(&self.target)?;
        Ok(Some(Due { has_changed_since: self.history.left.is_some_and(|left| left != now), step: self, read }))
    }
}

/// Every reason to refuse an undo as a whole. It runs under the lock, and in a preview too.
fn check_before_undo(due: &[Due]) -> Result<()> {
    for Due { step, has_changed_since, .. } in due {
        let why = match (&step.elsewhere, step.history) {
            (Some(origin), _) if *has_changed_since => {
                format!("the backup is of {}, and this file is not as the run left it there", origin.display())
            }
            (_, History { was_created: true, left: None }) => {
                "the run was interrupted as it created this file, so it may be another's; move it away first".into()
            }
            (_, History { was_created: true, .. }) if *has_changed_since => {
                "the run created this file, and it has changed since; move it away first".into()
            }
            _ => continue,
        };
        let error = Error::new(ErrorKind::Io, format_args!("nothing was undone: {why}"));
        return Err(error.because(Reason::ChangedSinceBackup).in_file(&step.target));
    }
    Ok(())
}
