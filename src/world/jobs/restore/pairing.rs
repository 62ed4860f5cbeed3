//! Which region of a backup stands for which region of a world.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::game::files::origin_in_name;
use crate::game::folders::{OVERWORLD, REGION_FOLDERS, world_by_layout};
use crate::save::absolute;
use crate::world::Walk;
use crate::world::source::Source;

/// What a region is within its world, whichever folder layout that has.
pub(super) fn role(source: &Source) -> (&str, String, String) {
    let path = absolute(&source.path);
    let name =
        |path: Option<&Path>| path.and_then(Path::file_name).unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    (&source.whereabouts().dimension, name(path.parent()), name(Some(&path)))
}

/// Whether the names show two regions to be of different places or kinds.
fn contradict(a: &Source, b: &Source) -> bool {
    let kind = |source| REGION_FOLDERS.iter().position(|&folder| folder == role(source).1);
    origin_in_name(&a.path).zip(origin_in_name(&b.path)).is_some_and(|(a, b)| a != b)
        || kind(a).zip(kind(b)).is_some_and(|(a, b)| a != b)
}

/// A region's world, by the layout alone, since a backup may have no `level.dat`; and whether that
/// lies below the input, as on a server.
fn world_folder(source: &Source) -> (PathBuf, bool) {
    let (path, dimension) = (absolute(&source.path), &source.whereabouts().dimension);
    let mut world = world_by_layout(&path).to_owned();
    // A mod's dimension goes by its folder.
    if dimension != OVERWORLD && world.ends_with(dimension) {
        dimension.split('/').for_each(|_| _ = world.pop());
    }
    let is_below =
        source.folder.as_deref().map(absolute).is_some_and(|input| world != input && world.starts_with(input));
    (world, is_below)
}

/// Where an input may hold several worlds, only their names pair them.
pub(super) fn are_of_one_world(a: &Source, b: &Source) -> bool {
    let ((a, is_a_below), (b, is_b_below)) = (world_folder(a), world_folder(b));
    !(is_a_below || is_b_below) || a.file_name() == b.file_name()
}

/// One side's regions, ready to be looked up from the other side.
pub(super) struct Pairing<'w> {
    walk: &'w Walk,
    by_name: HashMap<Option<&'w OsStr>, Vec<&'w Source>>,
}

impl<'w> Pairing<'w> {
    pub fn new(walk: &'w Walk) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        walk.sources().for_each(|source| by_name.entry(source.path.file_name()).or_default().push(source));
        Self { walk, by_name }
    }

    /// This side's copy of the other side's region: the file that was named, the one at the same
    /// path, or else the only one in its role.
    pub fn counterpart(&self, other: &Source) -> Option<&'w Source> {
        let named = self.walk.sources().take(1).filter(|own| own.folder.is_none() && other.folder.is_none());
        let namesakes = || self.by_name.get(&other.path.file_name()).into_iter().flatten().copied();
        let at_same_path = namesakes().filter(|own| own.relative() == other.relative() && role(own).0 == role(other).0);
        named.chain(at_same_path).find(|own| !contradict(own, other)).or_else(|| {
            let mut alike = namesakes().filter(|own| role(own) == role(other) && are_of_one_world(own, other));
            alike.next().filter(|_| alike.next().is_none())
        })
    }

    /// Where a backup's region belongs in this world, which may have lost it.
    pub fn target_for(&self, copy: &Source, input: &Path) -> Result<PathBuf> {
        if let Some(own) = self.counterpart(copy) {
            return Ok(own.path.to_path_buf());
        }
        let (dimension, folder, name) = role(copy);
        let in_world: Vec<_> = self.walk.sources().filter(|own| are_of_one_world(own, copy)).collect();
        let mut homes = in_world
            .iter()
            .filter(|own| own.whereabouts().dimension == dimension && REGION_FOLDERS.contains(&role(own).1.as_str()))
            .filter_map(|own| own.path.parent()?.parent());
        let home = homes.next();
        let is_elsewhere = in_world.is_empty() && (self.walk.sources().next().is_some() || world_folder(copy).1);
        if !input.is_dir() && copy.folder.is_none() || is_elsewhere || homes.any(|other| Some(other) != home) {
            let why = format!("cannot tell where this belongs in {}; name one world on each side", input.display());
            return Err(Error::invalid(why).in_file(&copy.path));
        }
        Ok(home.map_or_else(|| input.join(copy.relative()), |home| home.join(folder).join(name)))
    }
}
