//! Copies of files, made before they change.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::{Staged, absolute, create_folders_for};
use crate::error::{Error, ErrorKind, InFile, Result};

pub(crate) struct Backup {
    folder: PathBuf,
    /// Copies keep their paths relative to this.
    base: PathBuf,
}

impl Backup {
    /// `bases` are absolute folders that hold every file that may change. The backup may not lie in
    /// one of the `inputs`, where the next run would edit it too.
    pub fn new<'p>(folder: &Path, bases: impl Iterator<Item = &'p Path>, inputs: &[PathBuf]) -> Result<Self> {
        let resolved = resolve(folder);
        if let Some(input) = inputs.iter().find(|input| resolved.starts_with(resolve(input))) {
            let why = format!("the backup folder lies inside the input {}; choose one outside it", input.display());
            return Err(Error::invalid(why).in_file(folder));
        }
        let common =
            |a: &'p Path, b: &'p Path| a.ancestors().find(|above| b.starts_with(above)).unwrap_or(Path::new(""));
        Ok(Self { folder: folder.to_owned(), base: bases.reduce(common).unwrap_or(Path::new("")).to_owned() })
    }

    /// Copies and syncs a file, if it exists. An equal copy, as an interrupted run leaves, will do.
    pub fn copy(&self, file: &Path) -> Result<()> {
        let whole = absolute(file);
        let relative = whole.strip_prefix(&self.base).ok().filter(|relative| relative.is_relative());
        let copy = self
            .folder
            .join(relative.ok_or_else(|| Error::invalid("one backup cannot hold files from several drives"))?);
        if !file.try_exists().in_file(file)? {
            return Ok(());
        }
        if copy.symlink_metadata().is_ok() {
            if resolve(&copy) != resolve(file) && same_content(file, &copy).in_file(&copy)? {
                return Ok(());
            }
            let why =
                format!("not saved, since the backup {} exists already; choose a new backup folder", copy.display());
            return Err(Error::new(ErrorKind::Io, why).in_file(file));
        }
        create_folders_for(&copy)?;
        let mut source = File::open(file).in_file(file)?;
        let staged = Staged::write(&copy, None, |out| Ok(io::copy(&mut source, out).map(drop)?));
        staged.and_then(|staged| staged.commit(None)).in_file(&copy)?;
        fs::set_permissions(&copy, source.metadata()?.permissions()).in_file(&copy)
    }
}

/// The real place of a path that may not exist yet.
fn resolve(path: &Path) -> PathBuf {
    let path = absolute(path);
    let real =
        path.ancestors().find_map(|above| Some(fs::canonicalize(above).ok()?.join(path.strip_prefix(above).ok()?)));
    real.unwrap_or(path)
}

fn same_content(a: &Path, b: &Path) -> io::Result<bool> {
    let (mut a, mut b) = (BufReader::new(File::open(a)?), BufReader::new(File::open(b)?));
    loop {
        let (left, right) = (a.fill_buf()?, b.fill_buf()?);
        let len = left.len().min(right.len());
        if len == 0 || left[..len] != right[..len] {
            return Ok(left.is_empty() && right.is_empty());
        }
        a.consume(len);
        b.consume(len);
    }
}
