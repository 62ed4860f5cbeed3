//! What tells one state of a file from the next.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;
use std::time::SystemTime;

use super::os;
use crate::error::{Error, ErrorKind, InFile, Reason, Result};

/// The state of a file at one moment. Take it before you read the file, and hand it to
/// [`replace_unchanged_file`](crate::replace_unchanged_file).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    len: u64,
    modified: Option<SystemTime>,
    identity: (u64, i64, i64),
}

impl Stamp {
    /// The state of a file that is not there.
    pub(crate) const MISSING: Self = Self { len: u64::MAX, modified: None, identity: (0, 0, 0) };

    /// The file's state now. That it is not there is a state too.
    pub fn of_file(path: impl AsRef<Path>) -> Result<Self> {
        match fs::metadata(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::MISSING),
            other => other.map(|metadata| Self::of(&metadata)).in_file(path.as_ref()),
        }
    }

    pub(crate) fn of(metadata: &Metadata) -> Self {
        Self { len: metadata.len(), modified: metadata.modified().ok(), identity: os::identity(metadata) }
    }

    pub(crate) fn check(self, path: &Path) -> Result<()> {
        if Self::of_file(path)? == self {
            return Ok(());
        }
        let why = "the file changed after it was read, so it was left as it is; run again";
        Err(Error::new(ErrorKind::Io, why).because(Reason::ChangedMeanwhile).in_file(path))
    }
}

pub(crate) fn output_exists(path: &Path) -> Error {
    Error::new(ErrorKind::InvalidArgument, "the file exists").because(Reason::OutputExists).in_file(path)
}
