//! From inputs to the files of a walk.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::place::Place;
use crate::compress::{Compression, Inflater};
use crate::error::{Error, ErrorKind};
use crate::game::files::{CUBIC_TERRAIN, Listed, classify};
use crate::game::folders::{DATABASE, DATABASE_LOCK, LEVEL_FILE, REGION_FOLDERS, SESSION_LOCK, name_of};
use crate::region::ChunkPos;
use crate::save::{absolute, folder_of};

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

    /// The same file as part of the dimension that it is a copy of.
    pub fn in_dimension(&self, dimension: String) -> Self {
        Self { place: Place { dimension, ..self.place().clone() }.into(), ..self.clone() }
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

#[derive(Clone)]
pub(super) enum Entry {
    Source(Source),
    Failed(Error),
    Note(String),
}

#[derive(Default)]
pub(super) struct Listing {
    entries: Vec<Entry>,
    /// More extensions to take, in lower case and without a dot.
    extensions: Vec<String>,
    /// Real paths of files and folders, so that links lead to nothing twice.
    seen: HashSet<PathBuf>,
    copies: Vec<PathBuf>,
    /// By extension: how many files were left out though they look like NBT.
    unread: BTreeMap<String, usize>,
    terrain_files: usize,
    inflater: Inflater,
}

fn unsupported(path: &Path, what: impl std::fmt::Display) -> Entry {
    Entry::Failed(
        Error::new(ErrorKind::UnsupportedFeature, format_args!("{what}, which is not supported")).in_file(path),
    )
}

impl Listing {
    pub fn of(inputs: &[PathBuf], extensions: &[String]) -> Vec<Entry> {
        let mut listing = Self { extensions: extensions.to_vec(), ..Self::default() };
        inputs.iter().for_each(|input| listing.add(input));
        listing.warn_of_named_copies();
        if let Some(first) = listing.copies.first() {
            let more = match listing.copies.len() - 1 {
                0 => String::new(),
                1 => ", and so is 1 more".into(),
                more => format!(", and so are {more} more"),
            };
            let note = format!("{}: left out, as a copy that the game does not load{more}", first.display());
            listing.entries.push(Entry::Note(note));
        }
        if !listing.unread.is_empty() {
            let counts: Vec<_> =
                listing.unread.iter().map(|(extension, count)| format!("{count} .{extension}")).collect();
            let note = format!("left out files that look like NBT: {}; --ext adds an extension", counts.join(", "));
            listing.entries.push(Entry::Note(note));
        }
        listing.entries
    }

    /// A pattern such as `region/*` names copies too, and whatever is named is read.
    fn warn_of_named_copies(&mut self) {
        let named = self.entries.iter().filter_map(|entry| match entry {
            Entry::Source(source) if source.folder.is_none() && self.entries.len() > 1 => Some(&*source.path),
            _ => None,
        });
        let is_copy = |file: &&Path| {
            classify(folder_of(file), &name_of(file).to_ascii_lowercase(), &HashSet::new()) == Listed::Copy
        };
        let copies: Vec<_> = named.filter(is_copy).map(Path::to_owned).collect();
        for copy in copies {
            self.note(&copy, "warning: read because it was named, though it is a copy that the game does not load");
        }
    }

    fn note(&mut self, path: &Path, note: &str) {
        self.entries.push(Entry::Note(format!("{}: {note}", path.display())));
    }

    fn add(&mut self, input: &Path) {
        if input.as_os_str() == "-" {
            return self.entries.push(Entry::Source(Source::named(input)));
        }
        let real = fs::canonicalize(input).unwrap_or_else(|_| input.to_owned());
        let name = name_of(input).to_ascii_lowercase();
        match fs::metadata(input) {
            Ok(metadata) if metadata.is_dir() => {
                self.folder(input, real, &input.into());
                if self.entries.is_empty() {
                    self.note(input, "the folder has no NBT files");
                }
            }
            // Closing it would give up this process's lock on the world.
            Ok(_) if real.ends_with(SESSION_LOCK) || real.ends_with(DATABASE_LOCK) => {
                self.note(input, "skipped: this is the world's lock");
            }
            Ok(_) if classify(input, &name, &HashSet::new()) == Listed::Linear => {
                self.entries.push(unsupported(input, "this is terrain in the Linear format"));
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
                self.fail(input, Error::from(error).reworded(|why| format!("{why}{hint}")));
            }
        }
    }

    fn fail(&mut self, path: &Path, error: impl Into<Error>) {
        self.entries.push(Entry::Failed(error.into().in_file(path)));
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
        if real.ends_with(DATABASE) && (real.with_file_name(LEVEL_FILE).is_file() || present.contains("current")) {
            self.terrain_files += 1;
            return self.note(
                folder,
                "skipped: a Bedrock world's LevelDB, with its chunks, entities and players, is not supported yet",
            );
        }
        if real.ends_with(CUBIC_TERRAIN) && !children.is_empty() {
            self.terrain_files += 1;
            return self.entries.push(unsupported(folder, "this is terrain of the Cubic Chunks mod"));
        }
        let (terrain_before, mut linear) = (self.terrain_files, 0);
        for ((name, file_type), lowercase) in children.iter().zip(&names) {
            let extension = lowercase.rsplit_once('.').map(|(_, extension)| extension);
            let listed = match classify(&real, lowercase, &present) {
                Listed::Unknown | Listed::Ignored | Listed::IfNbt
                    if lowercase != SESSION_LOCK
                        && self.extensions.iter().any(|wanted| Some(&**wanted) == extension) =>
                {
                    Listed::Other
                }
                // Where case counts, the game sees only the name in lower case.
                Listed::Terrain if name != &**lowercase && children.iter().any(|(other, _)| other == &**lowercase) => {
                    Listed::Copy
                }
                listed => listed,
            };
            if file_type.is_file() && listed == Listed::Ignored {
                continue;
            }
            let path = folder.join(name);
            let real = if file_type.is_symlink() { fs::canonicalize(&path) } else { Ok(real.join(name)) };
            match real.and_then(|real| Ok((fs::metadata(&real)?, real))) {
                Ok((metadata, real)) if metadata.is_dir() => self.folder(&path, real, input),
                Ok(_) if listed == Listed::Linear => linear += 1,
                Ok((metadata, real)) => self.file(path, real, &metadata, listed, input),
                Err(_) if matches!(listed, Listed::Ignored | Listed::Copy) => {}
                // What a link without a target stood for may have been a folder.
                Err(error) if file_type.is_symlink() => {
                    self.fail(&path, Error::from(error).reworded(|why| format!("the link leads nowhere: {why}")));
                }
                Err(error) => self.fail(&path, error),
            }
        }
        if linear > 0 {
            self.terrain_files += linear;
            self.entries
                .push(unsupported(folder, format_args!("{linear} of its files are terrain in the Linear format")));
        }
        if present.contains(LEVEL_FILE) && self.terrain_files == terrain_before && *folder == **input {
            self.note(folder, "this world has no terrain");
        }
    }

    fn file(&mut self, path: PathBuf, real: PathBuf, metadata: &Metadata, listed: Listed, input: &Arc<Path>) {
        let is_wanted = match listed {
            Listed::Terrain | Listed::Other if !metadata.is_file() => {
                return self.fail(&path, Error::invalid("this is not a regular file"));
            }
            _ if !metadata.is_file() || real.ends_with(SESSION_LOCK) => false,
            Listed::Terrain | Listed::Other => true,
            Listed::IfNbt => self.looks_like_nbt(&path).unwrap_or(true),
            Listed::Copy => return self.copies.push(path),
            Listed::Unknown if self.looks_like_nbt(&path).unwrap_or(false) => {
                let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
                *self.unread.entry(extension).or_default() += 1;
                false
            }
            _ => false,
        };
        let is_beside_terrain = real.parent().is_some_and(|folder| REGION_FOLDERS[..2].contains(&name_of(folder)));
        self.terrain_files += usize::from(listed == Listed::Terrain && !is_beside_terrain);
        if is_wanted && self.seen.insert(real) {
            let source = Source { folder: Some(Arc::clone(input)), size: metadata.len(), ..Source::named(&path) };
            self.entries.push(Entry::Source(source));
        }
    }

    /// Whether a file starts as a compound with a short name does.
    fn looks_like_nbt(&mut self, file: &Path) -> io::Result<bool> {
        let mut start = Vec::with_capacity(1024);
        File::open(file)?.take(1024).read_to_end(&mut start)?;
        let plain = match Compression::sniff(&start) {
            Compression::None => &start,
            compressed => self.inflater.prefix(compressed.codec(), &start, 128),
        };
        Ok(matches!(plain, [0x0A, 0, len @ 0..64, rest @ ..] if matches!(rest.get(usize::from(*len)), Some(0..=12))))
    }
}
