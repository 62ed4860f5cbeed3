//! Puts a chunk into free sectors or its `.mcc` file, and changes the header in memory.

use std::io::{Read, Seek, Write};

use super::ChunkStore;
use crate::error::{Error, ErrorKind, InFile, Result};
use crate::save::Staged;
use crate::store::region::layout::{pad, sectors_at, write_prefix};
use crate::store::region::prefix::{PREFIX, Prefix, compression_byte, needs_external};
use crate::store::region::stored::{recompress, timestamp_now};
use crate::store::region::writer::{is_copy_beside_its_region, shared_externals};
use crate::store::region::{ChunkCompression, Region, SECTOR, Sectors};

impl<S: Read + Write + Seek> ChunkStore<S> {
    pub(super) fn put(&mut self, cell: usize, codec: ChunkCompression, stream: &[u8]) -> Result<()> {
        if stream.is_empty() {
            return Err(Error::invalid("a chunk cannot be empty"));
        }
        self.space()?;
        if !needs_external(stream.len()) || self.is_long(cell)? {
            let place = self.write_to_free_sectors(codec, Some(stream))?;
            return self.point(cell, Some(place));
        }
        // The file is replaced before its stub, so it must suit any stub that a crash could leave.
        match self.externals.get(&cell).map(|stub| stub.codec()).transpose()? {
            Some(kept) if kept != codec => self.put(cell, kept, &recompress(stream, codec, kept)?),
            _ => self.put_external(cell, codec, stream),
        }
    }

    fn is_long(&mut self, cell: usize) -> Result<bool> {
        let (place, mut start) = (self.table.place(cell), [0; PREFIX]);
        let Ok((offset, left)) = Region::extent(place, self.medium.len) else { return Ok(false) };
        self.medium.read(offset, &mut start)?;
        Ok(Region::parse_prefix(&start, offset, left).is_ok_and(|prefix| prefix.is_long(place)))
    }

    fn put_external(&mut self, cell: usize, codec: ChunkCompression, stream: &[u8]) -> Result<()> {
        let why = "the chunk needs a .mcc file, and the store has no folder for it";
        let file = self.table.external_path(cell).ok_or_else(|| Error::new(ErrorKind::UnsupportedFeature, why))?;
        if self.table.path.as_deref().is_some_and(is_copy_beside_its_region) {
            return Err(shared_externals());
        }
        let stub = self.write_to_free_sectors(codec, None)?;
        Staged::write(&file, self.table.path.as_deref(), |out| Ok(out.write_all(stream)?))
            .and_then(|staged| staged.commit(None))
            .in_file(&file)?;
        self.point(cell, Some(stub))?;
        let offset = stub.first as u64 * SECTOR as u64;
        self.externals.insert(cell, Prefix { offset, len: 0, codec_id: codec as u8, is_external: true });
        self.unused_externals.remove(&cell);
        Ok(())
    }

    /// The sectors stay free until a cell is pointed to them, so a failure leaves nothing to undo.
    fn write_to_free_sectors(&mut self, codec: ChunkCompression, stream: Option<&[u8]>) -> Result<Sectors> {
        let bytes = stream.unwrap_or_default();
        let size = (PREFIX + bytes.len()) as u64;
        let place = sectors_at(self.find_room(size.div_ceil(SECTOR as u64) as usize)?, size)?;
        let mut sectors = Vec::with_capacity(place.count * SECTOR);
        write_prefix(&mut sectors, bytes.len(), compression_byte(codec, stream))?;
        sectors.extend_from_slice(bytes);
        pad(&mut sectors, size)?;
        self.medium.write(place.first as u64 * SECTOR as u64, &sectors)?;
        Ok(place)
    }

    /// `None` removes the chunk.
    pub(super) fn point(&mut self, cell: usize, place: Option<Sectors>) -> Result<()> {
        self.place(cell, place)?;
        self.table.header.timestamps[cell].set(place.map_or(0, |_| timestamp_now()));
        self.unused_externals.extend(self.externals.contains_key(&cell).then_some(cell));
        Ok(())
    }

    pub(super) fn place(&mut self, cell: usize, place: Option<Sectors>) -> Result<()> {
        self.space()?.assign(cell, place.map_or(0..0, |place| place.first..place.first + place.count));
        self.table.header.places[cell].set(place.map_or(0, Sectors::entry));
        Ok(())
    }
}
