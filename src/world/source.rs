//! One file of a walk, and where it lies in its world.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::game::files::origin_in_name;
use crate::game::folders::{LEVEL_FILE, OVERWORLD, dimension_of, world_of};
use crate::save::{absolute, canonical};
use crate::store::Input;

#[derive(Clone)]
pub(super) struct Whereabouts {
    /// Absolute.
    pub world: Option<PathBuf>,
    pub dimension: String,
}

impl Whereabouts {
    fn nowhere() -> Self {
        Self { world: None, dimension: OVERWORLD.into() }
    }

    /// By the archive's own folders.
    fn in_archive(member: &Input) -> Self {
        let world =
            member.path.ancestors().find(|folder| member.at(&folder.join(LEVEL_FILE)).stat().is_ok()).map(absolute);
        Self { dimension: dimension_of(&absolute(&member.path), world.as_deref()), world }
    }

    pub fn of(file: &Path) -> Self {
        let by_name = absolute(file);
        let by_link = world_of(&by_name).is_none().then(|| canonical(file).ok()).flatten();
        let file = by_link.filter(|real| world_of(real).is_some()).unwrap_or(by_name);
        let world = world_of(&file);
        Self { dimension: dimension_of(&file, world), world: world.map(Path::to_owned) }
    }
}

/// One file of a walk.
#[derive(Clone)]
pub(super) struct Source {
    /// As reached from the input.
    pub path: Arc<Path>,
    pub input: Input,
    /// The folder input that led here; `None` for a file that was named itself.
    pub folder: Option<Arc<Path>>,
    pub size: u64,
    /// Whether an earlier source is the same file, which only a named file can be.
    pub is_repeat: bool,
    /// Whether it is the folder of a Bedrock world's database, and no file.
    pub is_database: bool,
    pub whereabouts: OnceLock<Whereabouts>,
}

impl Source {
    pub fn of(input: Input) -> Self {
        Self {
            path: Arc::clone(&input.path),
            input,
            folder: None,
            size: 0,
            is_repeat: false,
            is_database: false,
            whereabouts: OnceLock::new(),
        }
    }

    pub fn named(path: &Path) -> Self {
        Self::of(Input::path(path))
    }

    pub fn whereabouts(&self) -> &Whereabouts {
        self.whereabouts.get_or_init(|| {
            if self.input.is_stream() {
                Whereabouts::nowhere()
            } else if self.input.is_in_archive() {
                Whereabouts::in_archive(&self.input)
            } else {
                Whereabouts::of(&self.path)
            }
        })
    }

    /// The same file as part of the dimension that it is a copy of.
    pub fn in_dimension(&self, dimension: String) -> Self {
        Self { whereabouts: Whereabouts { dimension, ..self.whereabouts().clone() }.into(), ..self.clone() }
    }

    /// Whether the name tells which chunks of the world a region has.
    pub fn has_origin(&self) -> bool {
        origin_in_name(&self.path).is_some()
    }

    /// The path below the folder input, or the file's name.
    pub fn relative(&self) -> &Path {
        let below = self.folder.as_deref().and_then(|folder| self.path.strip_prefix(folder).ok());
        below.or_else(|| self.path.file_name().map(Path::new)).unwrap_or(&self.path)
    }

    /// The folder against which a backup keeps this file's path: the input or the world, whichever
    /// is higher.
    pub fn base(&self) -> PathBuf {
        let input = self.folder.as_deref().map_or_else(|| absolute(&self.path).with_file_name(""), absolute);
        self.whereabouts().world.clone().filter(|world| input.starts_with(world)).unwrap_or(input)
    }
}
