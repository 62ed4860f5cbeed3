//! From inputs to the files of a walk.

use std::collections::{BTreeMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Note;
use super::source::Source;
use crate::compress::{Compression, Inflater};
use crate::error::{Error, ErrorKind, Result};
use crate::game::files::{CUBIC_TERRAIN, FileKind, classify, is_lock};
use crate::game::folders::{BESIDE_TERRAIN, LEVEL_FILE, SESSION_LOCK, is_database, name_of};
use crate::save::folder_of;
use crate::store::{Input, Stat};

/// What listing found, in the order of the walk.
#[derive(Clone)]
pub(super) enum Listed<S = Source> {
    Source(S),
    Failed(Error),
    Note(Note),
}

impl<S> Listed<S> {
    pub fn and_then<'s, T>(&'s self, change: impl FnOnce(&'s S) -> Option<Listed<T>>) -> Option<Listed<T>> {
        match self {
            Self::Source(source) => change(source),
            Self::Failed(error) => Some(Listed::Failed(error.clone())),
            Self::Note(note) => Some(Listed::Note(note.clone())),
        }
    }
}

#[derive(Default)]
pub(super) struct Listing {
    listed: Vec<Listed>,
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

fn unsupported(path: &Path, what: impl std::fmt::Display) -> Listed {
    Listed::Failed(
        Error::new(ErrorKind::UnsupportedFeature, format_args!("{what}, which is not supported")).in_file(path),
    )
}

impl Listing {
    pub fn of(inputs: &[Input], extensions: &[String]) -> Vec<Listed> {
        let mut listing = Self { extensions: extensions.to_vec(), ..Self::default() };
        inputs.iter().for_each(|input| listing.add(input));
        listing.warn_of_named_copies();
        let copies = (!listing.copies.is_empty()).then_some(Note::CopiesLeftOut(listing.copies));
        let unread = (!listing.unread.is_empty()).then_some(Note::OtherExtensions(listing.unread));
        listing.listed.extend(copies.into_iter().chain(unread).map(Listed::Note));
        listing.listed
    }

    /// A pattern such as `region/*` names copies too, and whatever is named is read.
    fn warn_of_named_copies(&mut self) {
        let named = self.listed.iter().filter_map(|entry| match entry {
            Listed::Source(source) if source.folder.is_none() && self.listed.len() > 1 => Some(&*source.path),
            _ => None,
        });
        let is_copy = |file: &&Path| {
            classify(folder_of(file), &name_of(file).to_ascii_lowercase(), &HashSet::new()) == FileKind::Copy
        };
        let copies: Vec<_> = named.filter(is_copy).map(Path::to_owned).collect();
        copies.into_iter().for_each(|copy| self.note(Note::NamedCopy(copy)));
    }

    fn note(&mut self, note: Note) {
        self.listed.push(Listed::Note(note));
    }

    fn add(&mut self, input: &Input) {
        if input.is_stream() {
            return self.listed.push(Listed::Source(Source::of(input.clone())));
        }
        let entered = match input.entered() {
            Ok(entered) => entered,
            Err(error) => return self.fail(&input.path, error),
        };
        let input = &*entered.path;
        let real = entered.real_path().unwrap_or_else(|_| input.to_owned());
        let name = name_of(input).to_ascii_lowercase();
        match entered.stat() {
            Ok(Stat::Folder) => {
                self.folder(&entered, real, &entered.path);
                if self.listed.is_empty() {
                    self.note(Note::EmptyFolder(input.into()));
                }
            }
            Ok(_) if is_lock(&real) => self.note(Note::Lock(input.into())),
            Ok(_) if classify(input, &name, &HashSet::new()) == FileKind::Linear => {
                self.listed.push(unsupported(input, "this is terrain in the Linear format"));
            }
            Ok(stat) => {
                let size = if let Stat::File(size) = stat { size } else { 0 };
                let is_repeat = !self.seen.insert(real);
                self.listed.push(Listed::Source(Source { size, is_repeat, ..Source::named(input) }));
            }
            Err(error) => self.fail(input, error),
        }
    }

    fn fail(&mut self, path: &Path, error: impl Into<Error>) {
        self.listed.push(Listed::Failed(error.into().in_file(path)));
    }

    fn folder(&mut self, here: &Input, real: PathBuf, input: &Arc<Path>) {
        let folder = &*here.path;
        if !self.seen.insert(real.clone()) {
            return;
        }
        let mut children: Vec<_> = match here.children() {
            Ok(children) => children,
            Err(error) => return self.fail(folder, error),
        };
        children.sort_by(|a, b| a.name.cmp(&b.name));
        let names: Vec<_> = children.iter().map(|child| child.name.to_string_lossy().to_ascii_lowercase()).collect();
        let present: HashSet<_> = names.iter().map(String::as_str).collect();
        if is_database(&real, &present) {
            self.terrain_files += 1;
            let sizes = children.iter().filter_map(|child| {
                if let Ok(Stat::File(size)) = here.child(&child.name).stat() { Some(size) } else { None }
            });
            let source = Source {
                folder: Some(Arc::clone(input)),
                size: sizes.sum(),
                is_database: true,
                ..Source::of(here.clone())
            };
            // A new world has the folder before it has a database.
            return self.listed.extend((!children.is_empty()).then_some(Listed::Source(source)));
        }
        if real.ends_with(CUBIC_TERRAIN) && !children.is_empty() {
            self.terrain_files += 1;
            return self.listed.push(unsupported(folder, "this is terrain of the Cubic Chunks mod"));
        }
        let (terrain_before, mut linear) = (self.terrain_files, 0);
        for (child, lowercase) in children.iter().zip(&names) {
            let name = &child.name;
            let extension = lowercase.rsplit_once('.').map(|(_, extension)| extension);
            let kind = match classify(&real, lowercase, &present) {
                FileKind::Unknown | FileKind::Ignored | FileKind::IfNbt
                    if lowercase != SESSION_LOCK
                        && self.extensions.iter().any(|wanted| Some(&**wanted) == extension) =>
                {
                    FileKind::Other
                }
                // Where case counts, the game sees only the name in lower case.
                FileKind::Terrain if name != &**lowercase && children.iter().any(|other| other.name == **lowercase) => {
                    FileKind::Copy
                }
                kind => kind,
            };
            if child.is_file && kind == FileKind::Ignored {
                continue;
            }
            let next = here.child(name);
            let path = Arc::clone(&next.path);
            let real = if child.is_link { next.real_path() } else { Ok(real.join(name)) };
            match real.and_then(|real| Ok((next.stat()?, real))) {
                Ok((Stat::Folder, real)) => self.folder(&next, real, input),
                Ok(_) if kind == FileKind::Linear => linear += 1,
                Ok((stat, real)) => self.file(next, real, stat, kind, input),
                Err(_) if matches!(kind, FileKind::Ignored | FileKind::Copy) => {}
                // What a link without a target stood for may have been a folder.
                Err(error) if child.is_link => {
                    self.fail(&path, Error::from(error).reworded(|why| format!("the link leads nowhere: {why}")));
                }
                Err(error) => self.fail(&path, error),
            }
        }
        if linear > 0 {
            self.terrain_files += linear;
            self.listed
                .push(unsupported(folder, format_args!("{linear} of its files are terrain in the Linear format")));
        }
        if present.contains(LEVEL_FILE) && self.terrain_files == terrain_before && *folder == **input {
            self.note(Note::NoTerrain(folder.into()));
        }
    }

    fn file(&mut self, file: Input, real: PathBuf, stat: Stat, kind: FileKind, input: &Arc<Path>) {
        let (path, size) = (&*file.path, if let Stat::File(size) = stat { Some(size) } else { None });
        let is_wanted = match kind {
            FileKind::Terrain | FileKind::Other if size.is_none() => {
                return self.fail(path, Error::invalid("this is not a regular file"));
            }
            _ if size.is_none() || real.ends_with(SESSION_LOCK) => false,
            FileKind::Terrain | FileKind::Other => true,
            FileKind::IfNbt => self.looks_like_nbt(&file).unwrap_or(true),
            FileKind::Copy => return self.copies.push(path.into()),
            FileKind::Unknown if self.looks_like_nbt(&file).unwrap_or(false) => {
                let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
                *self.unread.entry(extension).or_default() += 1;
                false
            }
            _ => false,
        };
        let is_beside_terrain = real.parent().is_some_and(|folder| BESIDE_TERRAIN.contains(&name_of(folder)));
        self.terrain_files += usize::from(kind == FileKind::Terrain && !is_beside_terrain);
        if is_wanted && self.seen.insert(real) {
            let source = Source { folder: Some(Arc::clone(input)), size: size.unwrap_or(0), ..Source::of(file) };
            self.listed.push(Listed::Source(source));
        }
    }

    /// Whether a file starts as a compound with a short name does.
    fn looks_like_nbt(&mut self, file: &Input) -> Result<bool> {
        let mut start = Vec::with_capacity(1024);
        file.read(|stream, _| Ok(stream.take(1024).read_to_end(&mut start)?))?;
        let plain = match Compression::sniff(&start) {
            Compression::None => &start,
            compressed => self.inflater.prefix(compressed.codec(), &start, 128),
        };
        Ok(matches!(plain, [0x0A, 0, len @ 0..64, rest @ ..] if matches!(rest.get(usize::from(*len)), Some(0..=12))))
    }
}
