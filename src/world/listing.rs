//! From inputs to the files of a walk.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use super::place::Place;
use crate::error::Error;
use crate::region::ChunkPos;
use crate::save::absolute;

const EXTENSIONS: [&str; 9] = ["mca", "mcr", "dat", "nbt", "schem", "schematic", "litematic", "mcstructure", "snbt"];

/// One file of a walk.
#[derive(Clone)]
pub(super) struct Source {
    /// As reached from the input.
    pub path: Arc<Path>,
    /// The folder input that led here; `None` for a file that was named itself.
    pub folder: Option<Arc<Path>>,
    pub size: u64,
    /// Whether an earlier source is the same file, which only a named file can be.
    pub is_repeat: bool,
    place: OnceLock<Place>,
}

impl Source {
    pub fn named(path: &Path) -> Self {
        Self { path: path.into(), folder: None, size: 0, is_repeat: false, place: OnceLock::new() }
    }

    pub fn is_stdin(&self) -> bool {
        self.folder.is_none() && self.path.as_os_str() == "-"
    }

    pub fn place(&self) -> &Place {
        self.place.get_or_init(|| if self.is_stdin() { Place::nowhere() } else { Place::of(&self.path) })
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
        self.place().world.clone().filter(|world| input.starts_with(world)).unwrap_or(input)
    }
}

pub(super) enum Entry {
    Source(Source),
    Failed(Error),
    Note(String),
}

#[derive(Default)]
pub(super) struct Listing {
    pub entries: Vec<Entry>,
    /// Real paths of files and folders, so that links lead to nothing twice.
    seen: HashSet<PathBuf>,
}

impl Listing {
    pub fn add(&mut self, input: &Path) {
        if input.as_os_str() == "-" {
            return self.entries.push(Entry::Source(Source::named(input)));
        }
        let real = fs::canonicalize(input).unwrap_or_else(|_| input.to_owned());
        match fs::metadata(input) {
            Ok(metadata) if metadata.is_dir() => {
                self.folder(input, real, &input.into());
                if self.entries.is_empty() {
                    self.entries.push(Entry::Note(format!("{}: the folder has no NBT files", input.display())));
                }
            }
            Ok(metadata) => {
                let is_repeat = !self.seen.insert(real);
                self.entries.push(Entry::Source(Source { size: metadata.len(), is_repeat, ..Source::named(input) }));
            }
            Err(error) => {
                let text = input.to_string_lossy();
                let chunk = text.rsplit_once(':').and_then(|(_, chunk)| chunk.parse::<ChunkPos>().ok());
                let hint =
                    chunk.map(|chunk| format!("; name the region alone, and add --chunk {chunk}")).unwrap_or_default();
                self.entries
                    .push(Entry::Failed(Error::from(error).reworded(|why| format!("{why}{hint}")).in_file(input)));
            }
        }
    }

    fn fail(&mut self, path: &Path, error: io::Error) {
        self.entries.push(Entry::Failed(Error::from(error).in_file(path)));
    }

    fn folder(&mut self, folder: &Path, real: PathBuf, input: &Arc<Path>) {
        if !self.seen.insert(real.clone()) {
            return;
        }
        let read = fs::read_dir(folder).and_then(|entries| {
            entries.map(|entry| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?)))).collect()
        });
        let mut children: Vec<_> = match read {
            Ok(children) => children,
            Err(error) => return self.fail(folder, error),
        };
        children.sort_by(|(a, _), (b, _)| a.cmp(b));
        let names: Vec<_> = children.iter().map(|(name, _)| name.to_string_lossy().to_ascii_lowercase()).collect();
        let present: HashSet<_> = names.iter().map(String::as_str).collect();
        if real.ends_with("db") && (real.with_file_name("level.dat").is_file() || present.contains("current")) {
            let note =
                "skipped: a Bedrock world's LevelDB, with its chunks, entities and players, is not supported yet";
            return self.entries.push(Entry::Note(format!("{}: {note}", folder.display())));
        }
        for ((name, file_type), lowercase) in children.iter().zip(&names) {
            let is_wanted = is_wanted(lowercase, &present);
            if file_type.is_file() && !is_wanted {
                continue;
            }
            let path = folder.join(name);
            let real = if file_type.is_symlink() { fs::canonicalize(&path) } else { Ok(real.join(name)) };
            match real.and_then(|real| Ok((fs::metadata(&real)?, real))) {
                Ok((metadata, real)) if metadata.is_dir() => self.folder(&path, real, input),
                Ok((metadata, real)) if is_wanted && metadata.is_file() && !self.seen.contains(&real) => {
                    self.seen.insert(real);
                    let source =
                        Source { folder: Some(Arc::clone(input)), size: metadata.len(), ..Source::named(&path) };
                    self.entries.push(Entry::Source(source));
                }
                Err(error) if is_wanted => self.fail(&path, error),
                _ => {}
            }
        }
    }
}

/// Leaves out what would give false errors or double counts. Names are in lower case.
fn is_wanted(name: &str, siblings: &HashSet<&str>) -> bool {
    let Some((stem, extension)) = name.rsplit_once('.') else { return false };
    let is_left_out = match extension {
        "dat" => stem == "uid" || stem.contains("_corrupted_"),
        "nbt" => stem.ends_with(".oversized"),
        "mcr" => siblings.contains(format!("{stem}.mca").as_str()),
        _ => false,
    };
    EXTENSIONS.contains(&extension) && !is_left_out && !name.starts_with("._")
}
