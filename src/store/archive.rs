//! A zip, seen as the folder that it holds. Nothing is ever unpacked to disk.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use zip::ZipArchive;
use zip::result::ZipError;

use crate::error::{Error, ErrorKind, Result};
use crate::game::folders::LEVEL_FILE;
use crate::memory;

/// No world has a tenth as many folders inside each other.
const DEEPEST: usize = 64;

/// Paths start with the archive's own, as if it were a folder.
pub(super) struct Archive {
    zip: Mutex<ZipArchive<BufReader<File>>>,
    /// Each file's number and size.
    files: BTreeMap<PathBuf, (usize, u64)>,
    folders: BTreeMap<PathBuf, BTreeSet<OsString>>,
    /// The folder that stands for the archive: its own path, or a world's that is all it holds.
    pub top: PathBuf,
}

fn zip_error(error: ZipError) -> Error {
    match error {
        ZipError::Io(error) if error.raw_os_error().is_some() => error.into(),
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            Error::new(ErrorKind::UnsupportedFeature, error)
        }
        other => Error::malformed(format_args!("the archive is damaged: {other}")),
    }
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let mut zip = ZipArchive::new(BufReader::new(File::open(path)?)).map_err(zip_error)?;
        let (mut files, mut folders) = (BTreeMap::new(), BTreeMap::from([(path.to_owned(), BTreeSet::new())]));
        for number in 0..zip.len() {
            let member = zip.by_index_raw(number).map_err(zip_error)?;
            let name = member.name().map_err(zip_error)?.replace('\\', "/");
            let parts: Vec<_> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
            let is_plain =
                |part: &&str| matches!(Vec::from_iter(Path::new(part).components())[..], [Component::Normal(_)]);
            if !parts.iter().all(is_plain) || parts.len() > DEEPEST {
                return Err(Error::malformed(format_args!(
                    "the archive has a member whose path leads out of it or too deep: {name:.80}"
                )));
            }
            // macOS adds a folder of attributes.
            if name.ends_with('/') || member.is_symlink() || parts.first().is_none_or(|&top| top == "__MACOSX") {
                continue;
            }
            let file = parts.iter().fold(path.to_owned(), |folder, part| {
                folders.entry(folder.clone()).or_default().insert(part.into());
                folder.join(part)
            });
            files.insert(file, (number, member.size()));
        }
        let mut top = path.to_owned();
        while let Some([only]) = folders.get(&top).map(Vec::from_iter).as_deref()
            && files
                .keys()
                .any(|file| file.ends_with(LEVEL_FILE) && file.starts_with(top.join(only)) && *file != top.join(only))
        {
            top.push(only);
        }
        Ok(Self { zip: Mutex::new(zip), files, folders, top })
    }

    pub fn names_in(&self, folder: &Path) -> Option<&BTreeSet<OsString>> {
        self.folders.get(folder)
    }

    pub fn size_of(&self, file: &Path) -> Option<u64> {
        self.files.get(file).map(|&(_, size)| size)
    }

    /// Gives `read` a member's stream, which checks its CRC at the end, and its stated size.
    pub fn read<T>(&self, file: &Path, read: impl FnOnce(&mut dyn Read, u64) -> Result<T>) -> Result<T> {
        let &(number, size) = self
            .files
            .get(file)
            .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "the archive has no such file"))?;
        // Any wait for memory comes before the lock, which the thread whose turn it is may need.
        memory::will_hold(usize::try_from(size).unwrap_or(usize::MAX));
        let mut zip = self.zip.lock().unwrap_or_else(PoisonError::into_inner);
        let mut member = zip.by_index(number).map_err(zip_error)?;
        memory::with_share(None, || read(&mut member, size)).map_err(|error| match error.io_kind() {
            Some(io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput | io::ErrorKind::UnexpectedEof) => {
                Error::malformed(format_args!("the archive is damaged: {}", error.message()))
            }
            _ => error,
        })
    }
}
