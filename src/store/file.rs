//! A file of roots, as a store of one record.

use std::io;
use std::path::Path;

use super::{Form, Input, Loaded, Record};
use crate::error::{Error, InFile, Result};
use crate::file::{Document, Expect, Format, NbtReadOptions, Reader, starts_like_nbt};
use crate::game::files::{is_nbt_when_empty, may_be_foreign};
use crate::save::{Stamp, absolute};
use crate::view::NbtRef;

pub(crate) struct FileStore {
    pub input: Input,
    /// `None` detects it.
    pub format: Option<Format>,
    /// A file that was only found in a folder may be a mod's own, and no NBT at all.
    pub was_named: bool,
}

impl FileStore {
    /// Puts the bytes into the reader.
    pub(super) fn fill(&self, reader: &mut Reader) -> Result<Option<Stamp>> {
        if self.input.is_on_disk() {
            return Ok(Some(Stamp::of(&reader.fill_from(&self.input.path)?)));
        }
        self.input.read(|stream, size| reader.fill(stream, size)).map(|()| None)
    }

    pub(super) fn load<'r>(&self, reader: &'r mut Reader) -> Result<Loaded<'r>> {
        let (stamp, path) = (self.fill(reader)?, &*self.input.path);
        let is_nbt = |start: &[u8]| match start {
            [] => is_nbt_when_empty(&absolute(path)),
            [0x0A, 0, _, ..] | [0x0A, _, 0, ..] => true,
            [0x0A, ..] => false,
            _ => start.len() >= 11 && starts_like_nbt(start),
        };
        if !self.was_named && may_be_foreign(&absolute(path)) && reader.stored_file_starts(16, is_nbt) == Some(false) {
            return Ok(Loaded::Foreign);
        }
        let document = reader.decode_input(self.format.map_or(Expect::Options(Some(path)), Expect::Format))?;
        Ok(Loaded::Record(Record { document, form: Form::File(stamp), lacks_checksum: false }))
    }
}

/// Calls `look` with the root of one of a world's small files, if the file is there.
pub(crate) fn read_if_present(file: &Path, look: &mut dyn FnMut(NbtRef<'_>) -> Result<()>) -> Result<()> {
    match file.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound && !file.is_symlink() => Ok(()),
        Err(error) => Err(error.into()),
        Ok(metadata) if !metadata.is_file() => Err(Error::invalid("this is not a regular file")),
        Ok(_) => Document::open(file, &NbtReadOptions::any()).and_then(|document| look(document.root()?)),
    }
    .in_file(file)
}
