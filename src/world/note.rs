//! What a walk remarks on, without failing.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use super::Location;
use crate::escape::Printable;

/// Something that the user should know. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// This file in a folder was skipped, as a mod's own that is not NBT.
    NotNbt(PathBuf),
    /// This file was named and skipped, since it is a world's lock.
    Lock(PathBuf),
    /// This folder has no NBT files.
    EmptyFolder(PathBuf),
    /// This world has no terrain.
    NoTerrain(PathBuf),
    /// These files were left out, as copies that the game does not load.
    CopiesLeftOut(Vec<PathBuf>),
    /// This copy was read, because it was named.
    NamedCopy(PathBuf),
    /// By extension, how many files look like NBT and were left out. See
    /// [`Walk::extensions`](super::Walk::extensions).
    OtherExtensions(BTreeMap<String, usize>),
    /// The first record that is stored in a form that only lenient reading takes, and the form.
    LenientForm(Location, String),
    /// How a path or a condition missed, over the whole walk.
    Misses(String),
    /// This terrain was not pruned, since no chunk reaches the threshold. See
    /// [`Uninhabited::force`](super::Uninhabited::force).
    Unvisited(PathBuf),
    /// This terrain has so many tickets of mods' chunk loaders, whose chunks pruning cannot know.
    UnplacedTickets(PathBuf, usize),
    /// This file was not restored, since the backup does not have it.
    NotInBackup(PathBuf),
    /// So many chunks of the area were not restored, since the backup does not have them.
    ChunksNotInBackup(usize),
    /// No region is in the dimension of this name, and these are the dimensions that have some.
    NoSuchDimension(String, Vec<String>),
    /// These files of a backup were left out of an undo: they belong elsewhere, or no run saved them.
    NotRestored(Vec<PathBuf>),
    /// These files have changed since the run that is undone, and lose those changes too.
    ChangedSince(Vec<PathBuf>),
    /// This player's file changes in vain: the game reads the single player from `level.dat`.
    ShadowedPlayer(PathBuf),
    /// So many chunks or schematics were left out, as they store numbers where a name was asked for.
    NumericIds(u64),
    /// So many blocks were left out, as a pattern asks for a property and they are stored without any.
    DefaultStates(u64),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut about = |path: &Path, what: &str| write!(f, "{}: {what}", Printable(&path.to_string_lossy()));
        match self {
            Self::NotNbt(file) => about(file, "skipped: it does not start like NBT"),
            Self::Lock(file) => about(file, "skipped: this is the world's lock"),
            Self::EmptyFolder(folder) => about(folder, "the folder has no NBT files"),
            Self::NoTerrain(world) => about(world, "this world has no terrain"),
            Self::CopiesLeftOut(files) | Self::NotRestored(files) | Self::ChangedSince(files) => {
                let what = match self {
                    Self::NotRestored(_) => "not restored, as it is no copy of a file in this place",
                    Self::ChangedSince(_) => "warning: changed since the run, and is put back all the same",
                    _ => "left out, as a copy that the game does not load",
                };
                let more = match files.len().saturating_sub(1) {
                    0 => String::new(),
                    1 => ", and so is 1 more".into(),
                    more => format!(", and so are {more} more"),
                };
                files.iter().take(1).try_for_each(|first| about(first, &format!("{what}{more}")))
            }
            Self::NamedCopy(file) => {
                about(file, "warning: read because it was named, though it is a copy that the game does not load")
            }
            Self::OtherExtensions(counts) => {
                let counts: Vec<_> = counts.iter().map(|(extension, count)| format!("{count} .{extension}")).collect();
                write!(f, "left out files that look like NBT: {}", Printable(&counts.join(", ")))
            }
            Self::LenientForm(location, form) => write!(f, "{location}: warning: {form}"),
            Self::Misses(how) => f.write_str(how),
            Self::Unvisited(terrain) => {
                about(terrain, "kept whole: no chunk reaches the threshold, which is how a map made with tools looks")
            }
            Self::UnplacedTickets(terrain, count) => {
                let why = "tickets of chunk loaders, whose places only their mods know; keep those areas yourself";
                about(terrain, &format!("warning: there are {count} {why}"))
            }
            Self::NumericIds(count) => write!(
                f,
                "warning: {count} of the chunks or schematics store numeric ids, and are left out, since their names are unknown"
            ),
            Self::DefaultStates(count) => write!(
                f,
                "warning: {count} blocks are left out: they are stored in their default state, whose properties only the game knows"
            ),
            Self::ChunksNotInBackup(count) => {
                write!(f, "the backup lacks {count} of the area's chunks, which are left as they are")
            }
            Self::NoSuchDimension(name, known) => {
                write!(f, "there is no dimension {}, only {}", Printable(name), Printable(&known.join(", ")))
            }
            Self::NotInBackup(file) => about(file, "left as it is, since the backup does not have this file"),
            Self::ShadowedPlayer(file) => about(
                file,
                "warning: in single player the game reads this player from Data.Player in level.dat, which does not change",
            ),
        }
    }
}
